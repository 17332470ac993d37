"""The changes of formula that a check tries, the likeliest first."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from reta.data.columns import Factor, Floats
from reta.formula.syntax import Call, Expr, Name, columns_of
from reta.formula.terms import Formula
from reta.inference.diagnostics.bench import MOST_LEVELS, Bench

Kind = Literal["curve", "interaction", "group", "number", "response", "drop"]
_MOST_PAIRS = 45
_SPLINE_DF = (4, 8)


@dataclass(frozen=True)
class Candidate:
    kind: Kind
    about: tuple[Expr, ...]  # the variables concerned
    formula: str
    larger: str = ""  # a model that holds both this one and the old, if this one does not


def rewritten(formula: Formula, swaps: Mapping[Expr, str], added: tuple[str, ...] = ()) -> str:
    """`formula` with other text for some variables, the response among them, and further terms."""
    labels = [":".join(swaps.get(v, str(v)) for v in term) for term in formula.terms]
    right = formula.spelled([*labels, *added]).removeprefix(str(formula.response))
    return swaps.get(formula.response, str(formula.response)) + right


def distinct(values: Floats) -> int:
    return len(np.unique(values))


def measured(bench: Bench) -> dict[Expr, Floats]:
    """Each numeric column behind the predictors, as the model has it first: x, or else log(x)."""
    design, found = bench.fit.design, dict[str, Expr]()
    for variable in design.formula.predictors:
        names = columns_of(variable)
        if variable not in design.factors and len(names) == 1:
            is_rescaled = isinstance(variable, Call) and variable.function.startswith(("log", "sq"))
            found.setdefault(names[0], variable if is_rescaled else Name(names[0]))
    columns = {variable: bench.columns[name] for name, variable in found.items()}
    return {v: column for v, column in columns.items() if not isinstance(column, Factor)}


def loggable(bench: Bench) -> list[Name]:
    """The predictors that are positive numbers, and enter the model only as they are."""
    predictors = bench.fit.formula.predictors
    return [
        variable
        for variable, values in measured(bench).items()
        if isinstance(variable, Name) and bench.lowest[variable.name] > 0 and distinct(values) > 2
        if [other for other in predictors if variable.name in columns_of(other)] == [variable]
    ]


def curves(bench: Bench) -> Iterator[Candidate]:
    formula = bench.fit.formula
    counts = {v: count for v, values in measured(bench).items() if (count := distinct(values)) > 2}
    for v in counts:
        yield Candidate("curve", (v,), rewritten(formula, {}, (f"I({v}^2)",)))
    for name in loggable(bench):
        logged = f"log({name})"
        larger = rewritten(formula, {}, (logged,))
        yield Candidate("curve", (name,), rewritten(formula, {name: logged}), larger)
    for v, count in counts.items():
        if count > 3:
            yield Candidate("curve", (v,), rewritten(formula, {}, (f"I({v}^2)", f"I({v}^3)")))
    for v, count in counts.items():
        for df in _SPLINE_DF:
            if count > 5 * df and (v,) in formula.terms and formula.intercept:
                others = [
                    label
                    for label, term in zip(formula.labels, formula.terms, strict=True)
                    if len(term) > 1 or columns_of(*term) != columns_of(v)
                ]
                spline = f"ns({v}, df = {df})"
                larger = rewritten(formula, {}, (spline,))
                yield Candidate("curve", (v,), formula.spelled([*others, spline]), larger)


def interactions(bench: Bench) -> Iterator[Candidate]:
    design = bench.fit.design
    formula, widths = design.formula, dict[tuple[str, ...], tuple[Expr, int]]()
    for term, span in zip(formula.terms, design.spans, strict=True):
        if len(term) == 1:
            widths.setdefault(columns_of(*term), (term[0], len(span)))
    if math.comb(len(widths), 2) > _MOST_PAIRS:
        return
    present = {frozenset(term) for term in formula.terms}
    for (a, one), (b, other) in combinations(widths.values(), 2):
        if {a, b} not in present and one * other <= min(MOST_LEVELS, bench.fit.df_residual / 2):
            yield Candidate("interaction", (a, b), rewritten(formula, {}, (f"{a}:{b}",)))


def unused(bench: Bench) -> Iterator[Name]:
    """The other columns, but for row numbers, labels and restatements of the response."""
    y = bench.rows.y
    for name, column in bench.columns.items():
        if name in bench.fit.design.columns:
            continue
        values = column.codes if isinstance(column, Factor) else column
        present = values >= 0 if isinstance(column, Factor) else np.isfinite(values)
        if present.mean() < 0.8 or (count := distinct(values[present])) < 2:
            continue
        if isinstance(column, Factor):
            if count > min(MOST_LEVELS, len(y) / 3):
                continue
        elif is_row_number(bench, column):
            continue
        if not _restates(values[present], y[present], isinstance(column, Factor)):
            yield Name(name)


def is_row_number(bench: Bench, values: Floats) -> bool:
    return any(np.array_equal(values, bench.index + first) for first in (0, 1))


def _restates(values: Floats, y: Floats, is_factor: bool) -> bool:
    """Whether the column is the response rescaled or cut into classes, as log(y) or y > 5 is."""
    steps = np.diff(values[np.lexsort((values, y))])
    if is_factor:
        return np.count_nonzero(steps) == distinct(values) - 1
    falling = np.diff(values[np.lexsort((-values, y))])
    return bool((steps >= 0).all() or (falling <= 0).all())


def additions(bench: Bench) -> Iterator[Candidate]:
    for name in unused(bench):
        kind: Kind = "group" if isinstance(bench.columns[name.name], Factor) else "number"
        yield Candidate(kind, (name,), rewritten(bench.fit.formula, {}, (str(name),)))


def transformations(bench: Bench) -> Iterator[tuple[Candidate, float]]:
    """Each with the logarithm of its Jacobian, which puts its likelihood on the old scale."""
    formula = bench.fit.formula
    y = formula.response
    if not isinstance(y, Name) or formula.offsets or not formula.intercept:
        return
    if bench.lowest[y.name] < 0 or distinct(values := bench.rows.y) < 5:
        return
    if bench.lowest[y.name] == 0:
        yield (
            Candidate("response", (y,), rewritten(formula, {y: f"log1p({y})"})),
            -float(np.log1p(values).sum()),
        )
        return
    logs = float(np.log(values).sum())
    swaps: dict[Expr, str] = {y: f"log({y})"}
    yield Candidate("response", (y,), rewritten(formula, swaps)), -logs
    if names := loggable(bench):
        swaps |= {name: f"log({name})" for name in names}
        yield Candidate("response", (y, *names), rewritten(formula, swaps)), -logs
    root = rewritten(formula, {y: f"sqrt({y})"})
    yield Candidate("response", (y,), root), -logs / 2 - len(values) * math.log(2)
    yield Candidate("response", (y,), rewritten(formula, {y: f"I(1/{y})"})), -2 * logs
