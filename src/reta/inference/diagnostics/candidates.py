"""The changes of formula that a check tries, the likeliest first."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from reta.data.columns import Batch, Factor, Floats
from reta.design.frame import columns_in, numeric
from reta.formula.evaluate import evaluate
from reta.formula.syntax import Call, Expr, Name, columns_of
from reta.formula.terms import Formula
from reta.inference.diagnostics.bench import MOST_LEVELS, Bench
from reta.inference.diagnostics.columns import could_be_groups, distinct, unused, values_of

Kind = Literal["curve", "interaction", "group", "number", "response", "drop"]
_MOST_PAIRS = 120
_SPLINE_DF = (4, 8)
_RESCALINGS = ("log", "log2", "log10", "log1p", "sqrt")
_WIDE_RANGE = 1.25  # over a narrower ratio of values, a logarithm is nearly a straight line


@dataclass(frozen=True)
class Candidate:
    kind: Kind
    about: tuple[Expr, ...]  # the variables concerned
    formula: str
    added: tuple[str, ...] = ()  # the terms that it brings
    is_swap: bool = False  # whether they take the place of others


Offer = tuple[Candidate, Floats]  # with the columns that it adds, one to a row


def rewritten(formula: Formula, swaps: Mapping[Expr, str], added: tuple[str, ...] = ()) -> str:
    """`formula` with other text for some variables, the response among them, and further terms."""
    labels = [":".join(swaps.get(v, str(v)) for v in term) for term in formula.terms]
    right = formula.spelled([*labels, *added]).removeprefix(str(formula.response))
    return swaps.get(formula.response, str(formula.response)) + right


def _adding(bench: Bench, kind: Kind, about: tuple[Expr, ...], *terms: str) -> Candidate:
    return Candidate(kind, about, rewritten(bench.fit.formula, {}, terms), terms)


def _columns(bench: Bench, variable: Expr) -> Floats:
    """A predictor's values, or for a factor a dummy for each level."""
    design, size = bench.fit.design, len(bench.index)
    if factor := design.factors.get(variable):
        return _dummies(bench.rows.rows.block.codes[factor.place].astype(np.float64))
    value = evaluate(variable, Batch(0, size, dict(bench.columns)), design.learned)
    return np.array([numeric(variable, each) for each in columns_in(variable, value, size)])


def _dummies(codes: Floats) -> Floats:
    return np.where(np.isnan(codes), np.nan, np.unique(codes[~np.isnan(codes)])[:, None] == codes)


def measured(bench: Bench) -> dict[Expr, Floats]:
    """Each numeric column behind the predictors, as the model has it first: x, or else log(x)."""
    design, found = bench.fit.design, dict[str, Expr]()
    for variable in design.formula.predictors:
        names = columns_of(variable)
        if variable not in design.factors and len(names) == 1:
            is_rescaled = isinstance(variable, Call) and variable.function in _RESCALINGS
            found.setdefault(names[0], variable if is_rescaled else Name(names[0]))
    numbers = [v for name, v in found.items() if not isinstance(bench.columns[name], Factor)]
    return {v: _columns(bench, v)[0] for v in numbers if bench.is_complete([v])}


def loggable(bench: Bench) -> list[Name]:
    """The predictors that are positive numbers, and enter the model only as they are."""
    predictors = bench.fit.formula.predictors
    return [
        variable
        for variable, values in measured(bench).items()
        if isinstance(variable, Name) and bench.lowest[variable.name] > 0
        if values.max() > _WIDE_RANGE * values.min() and distinct(values) > 2
        if [other for other in predictors if variable.name in columns_of(other)] == [variable]
    ]


def curves(bench: Bench) -> Iterator[Offer]:
    formula = bench.fit.formula
    numbers = {v: values for v, values in measured(bench).items() if distinct(values) > 2}
    # Centring keeps the digits of a date's cube, and the span too if the lower powers are there.
    scaled = {
        v: (values - values.mean() * formula.intercept) / np.ptp(values)
        for v, values in numbers.items()
    }
    for v, t in scaled.items():
        yield _adding(bench, "curve", (v,), *_lacking(bench, v, t, 2)), np.array([t, t * t])
    for name in loggable(bench):
        log = f"log({name})"
        swap = Candidate("curve", (name,), rewritten(formula, {name: log}), (log,), True)
        yield swap, np.log(numbers[name])[None]
    for v, t in scaled.items():
        if distinct(t) > 3:
            cube = _adding(bench, "curve", (v,), *_lacking(bench, v, t, 3))
            yield cube, np.array([t, t * t, t * t * t])
    for df in _SPLINE_DF if formula.intercept else ():
        for v, t in scaled.items():
            if distinct(t) > 5 * df:
                others = [
                    label
                    for label, term in zip(formula.labels, formula.terms, strict=True)
                    if len(term) > 1 or columns_of(*term) != columns_of(v)
                ]
                spline = f"ns({v}, df = {df})"
                text = formula.spelled([*others, spline])
                yield Candidate("curve", (v,), text, (spline,), True), _natural_spline(t, df)


def _lacking(bench: Bench, variable: Expr, t: Floats, degree: int) -> list[str]:
    """The powers up to `degree` that the model does not have in some form."""
    names = {1: str(variable), 2: f"I({variable}^2)", 3: f"I({variable}^3)"}
    terms = bench.fit.formula.terms
    if [term for term in terms if columns_of(*term) == columns_of(variable)] == [(variable,)]:
        return [names[power] for power in range(2, degree + 1)]
    return [names[k] for k in range(1, degree + 1) if len(bench.new_in(t[None] ** k))]


def _natural_spline(t: Floats, df: int) -> Floats:
    """The span of `ns`, as truncated powers: Hastie, Tibshirani and Friedman (2009), eq. 5.4."""
    *knots, last = np.unique(np.quantile(t, np.linspace(0, 1, df + 1)))
    beyond = [np.maximum(t - knot, 0) for knot in knots]
    cubes = [each * each * each / (last - knot) for each, knot in zip(beyond, knots, strict=True)]
    return np.array([t, *(cube - cubes[-1] for cube in cubes[:-1])])


def interactions(bench: Bench) -> Iterator[Offer]:
    design = bench.fit.design
    formula, widths = design.formula, dict[tuple[str, ...], tuple[Expr, int]]()
    for term, span in zip(formula.terms, design.spans, strict=True):
        if len(term) == 1:
            widths.setdefault(columns_of(*term), (term[0], len(span)))
    if math.comb(len(widths), 2) > _MOST_PAIRS:
        return
    present = {frozenset(term) for term in formula.terms}
    for (a, one), (b, other) in combinations(widths.values(), 2):
        if {a, b} not in present and one * other <= min(MOST_LEVELS / 4, bench.fit.df_residual / 2):
            first, second = (_columns(bench, each) for each in (a, b))
            first, second = (each / (np.abs(each).max() or 1) for each in (first, second))
            products = (first[:, None] * second).reshape(-1, len(bench.index))
            yield _adding(bench, "interaction", (a, b), f"{a}:{b}"), products


def additions(bench: Bench) -> Iterator[Offer]:
    for name, column in unused(bench):
        values = values_of(column)
        if not isinstance(column, Factor):
            yield _adding(bench, "number", (name,), str(name)), values[None]
        if could_be_groups(column):
            term = str(name) if isinstance(column, Factor) else f"factor({name})"
            yield _adding(bench, "group", (name,), term), _dummies(values)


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
