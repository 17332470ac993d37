"""The changes of formula that a check tries, the likeliest first."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Literal, get_args

import numpy as np

from reta.data.columns import Factor, Floats
from reta.formula.syntax import Expr, Name, columns_of
from reta.inference.diagnostics.codes import are_codes, role_of
from reta.inference.diagnostics.columns import (
    MOST_LEVELS,
    could_be_groups,
    distinct,
    dummies,
    unused,
    values_of,
)
from reta.inference.diagnostics.sample_fit import SampleFit
from reta.inference.variants import rewritten, with_factors

# The simplest first. "codes" and "levels" both make a factor of a number: one that looks like
# labels, or a quantity with replicates.
Kind = Literal[
    "codes",
    "intercept",
    "response",
    "log",
    "square",
    "levels",
    "cubic",
    "spline",
    "interaction",
    "group",
    "number",
    "drop",
]
CURVES = ("log", "square", "levels", "cubic", "spline")
_MOST_PAIRS = 120
_MOST_REPLICATED = 50  # values of a quantity that are each given a mean
FEW_LEVELS = 14
_SPLINE_DF = (4, 8)
_WIDE_RANGE = 1.25  # over a narrower ratio of values, a logarithm is nearly a straight line


@dataclass(frozen=True)
class Candidate:
    """A change of formula."""

    kind: Kind
    about: tuple[Expr, ...]  # the variables concerned
    formula: str
    added: tuple[str, ...] = ()  # the terms that it brings

    @property
    def complexity(self) -> int:
        return get_args(Kind).index(self.kind)


Offer = tuple[Candidate, Floats]  # with the columns that it adds, one to a row


def shapes(held: SampleFit) -> Iterator[Offer]:
    """The changes that need no other column."""
    return chain(codes_as_factors(held), _intercept(held), _curves(held), _interactions(held))


def _adding(held: SampleFit, kind: Kind, about: tuple[Expr, ...], *terms: str) -> Candidate:
    return Candidate(kind, about, rewritten(held.design.formula, {}, terms), terms)


def _as_factors(held: SampleFit, kind: Kind, *variables: Expr) -> Offer:
    names = columns_of(*variables)
    added = tuple(f"factor({Name(name)})" for name in names)
    candidate = Candidate(kind, variables, with_factors(held.design, {*names}), added)
    return candidate, np.vstack([dummies(values_of(held.columns[name])) for name in names])


def codes_as_factors(held: SampleFit) -> Iterator[Offer]:
    """All at once, since each one's effects hide the others'."""
    if codes := [v for v in held.codes if distinct(held.numbers[v]) <= MOST_LEVELS]:
        yield _as_factors(held, "codes", *codes)


def _intercept(held: SampleFit) -> Iterator[Offer]:
    formula = held.design.formula
    if not formula.intercept:
        text = formula.spelled().removesuffix(" - 1")
        yield Candidate("intercept", (), text, ("1",)), np.ones((1, len(held.index)))


def _quantities(held: SampleFit) -> dict[Expr, Floats]:
    """The numbers that can have a curve. Codes can only if their name does not call them labels."""
    labels = [code for code in held.codes if role_of(code.name)]
    return {v: x for v, x in held.numbers.items() if v not in labels and distinct(x) > 2}


def _loggable(held: SampleFit, quantities: dict[Expr, Floats]) -> list[Name]:
    """The predictors that are positive numbers, and enter the model only as they are."""
    predictors = held.design.formula.predictors
    return [
        variable
        for variable, values in quantities.items()
        if isinstance(variable, Name) and held.lowest[variable.name] > 0
        if variable not in held.codes
        if [other for other in predictors if variable.name in columns_of(other)] == [variable]
    ]


def _is_wide(values: Floats) -> bool:
    return bool(values.max() > _WIDE_RANGE * values.min())


def _curves(held: SampleFit) -> Iterator[Offer]:
    formula, numbers = held.design.formula, _quantities(held)
    # Centring keeps the digits of a date's cube, and the span too if the lower powers are there.
    scaled = {v: (x - x.mean() if formula.intercept else x) / np.ptp(x) for v, x in numbers.items()}
    for v, t in scaled.items():
        yield _adding(held, "square", (v,), *_lacking(held, v, t, 2)), np.array([t, t * t])
    for name in _loggable(held, numbers):
        if not _is_wide(numbers[name]):
            continue
        log = f"log({name})"
        swap = Candidate("log", (name,), rewritten(formula, {name: log}), (log,))
        yield swap, np.log(numbers[name])[None]
    counts = {v: distinct(t) for v, t in scaled.items() if v not in held.codes}
    # Ties among many values are rounding, not replicates, unless every value tends to have one.
    most = max(min(len(held.index) / 2, _MOST_REPLICATED), min(len(held.index) / 1.25, FEW_LEVELS))
    for v, count in counts.items():
        t = scaled[v]
        is_replicated = count <= most and not _is_of_units(held, t)
        if count > 3 and is_replicated:
            yield _as_factors(held, "levels", v)
        if count > (4 if is_replicated else 3):
            cube = _adding(held, "cubic", (v,), *_lacking(held, v, t, 3))
            yield cube, np.array([t, t * t, t * t * t])
    for df in _SPLINE_DF if formula.intercept else ():
        for v, count in counts.items():
            if count > 5 * df:
                others = [
                    label
                    for label, term in zip(formula.labels, formula.terms, strict=True)
                    if len(term) > 1 or columns_of(*term) != columns_of(v)
                ]
                spline = f"ns({v}, df = {df})"
                text = formula.spelled([*others, spline])
                yield Candidate("spline", (v,), text, (spline,)), _natural_spline(scaled[v], df)


def _is_of_units(held: SampleFit, values: Floats) -> bool:
    """Whether its repeats are only those of each unit, which are not true replicates."""
    if held.clusters is None:
        return False
    of_unit = np.zeros(held.clusters.max() + 1)
    of_unit[held.clusters] = values
    return np.array_equal(of_unit[held.clusters], values)


def _lacking(held: SampleFit, variable: Expr, t: Floats, degree: int) -> list[str]:
    """The powers up to `degree` that the model does not have in some form."""
    names = {1: str(variable), 2: f"I({variable}^2)", 3: f"I({variable}^3)"}
    terms = held.design.formula.terms
    if [term for term in terms if columns_of(*term) == columns_of(variable)] == [(variable,)]:
        return [names[power] for power in range(2, degree + 1)]
    return [names[k] for k in range(1, degree + 1) if len(held.new_in(t[None] ** k))]


def _natural_spline(t: Floats, df: int) -> Floats:
    """The span of `ns`, as truncated powers: Hastie, Tibshirani and Friedman (2009), eq. 5.4."""
    quantiles = np.interp(np.arange(df + 1) * (len(t) - 1) / df, np.arange(len(t)), np.sort(t))
    knots = quantiles[:-1][quantiles[:-1] < quantiles[1:], None]
    beyond = np.maximum(t - knots, 0)
    cubes = beyond * beyond * beyond / (quantiles[-1] - knots)
    return np.vstack([t, cubes[:-1] - cubes[-1]])


def _interactions(held: SampleFit) -> Iterator[Offer]:
    design = held.design
    formula, widths = design.formula, dict[tuple[str, ...], tuple[Expr, int]]()
    for term, span in zip(formula.terms, design.spans, strict=True):
        if len(term) == 1 and term[0] not in held.codes:
            widths.setdefault(columns_of(*term), (term[0], len(span)))
    if math.comb(len(widths), 2) > _MOST_PAIRS:
        return
    present = {frozenset(term) for term in formula.terms}
    for (a, one), (b, other) in combinations(widths.values(), 2):
        if {a, b} not in present and one * other <= min(MOST_LEVELS / 4, held.fit.df_residual / 2):
            first, second = (held.evaluated(each) for each in (a, b))
            first, second = (each / (np.abs(each).max() or 1) for each in (first, second))
            products = (first[:, None] * second).reshape(-1, len(held.index))
            yield _adding(held, "interaction", (a, b), f"{a}:{b}"), products


def additions(held: SampleFit) -> Iterator[Offer]:
    for name, column in unused(held.fit, held.rows, held.columns):
        values, is_text = values_of(column), isinstance(column, Factor)
        is_label = is_text or (role_of(name.name) and are_codes(name.name, values))
        if not is_label:
            yield _adding(held, "number", (name,), str(name)), values[None]
        if could_be_groups(column) or (
            is_label and not is_text and distinct(values) <= MOST_LEVELS
        ):
            term = str(name) if is_text else f"factor({name})"
            yield _adding(held, "group", (name,), term), dummies(values)


def transformations(held: SampleFit) -> Iterator[tuple[Candidate, float]]:
    """Each with the logarithm of its Jacobian, which puts its likelihood on the old scale."""
    formula = held.design.formula
    y = formula.response
    if not isinstance(y, Name) or formula.offsets or not formula.intercept:
        return
    if held.lowest[y.name] < 0 or distinct(values := held.rows.y) < 5:
        return

    def as_response(text: str, log_slopes: Floats) -> tuple[Candidate, float]:
        return Candidate("response", (y,), rewritten(formula, {y: text})), float(log_slopes.sum())

    if held.lowest[y.name] == 0:
        yield as_response(f"log1p({y})", -np.log1p(values))
        if not (values % 1).any():  # counts (Bartlett, 1936)
            yield as_response(f"sqrt({y} + 0.5)", -np.log(4 * values + 2) / 2)
        return
    logs, names = np.log(values), _loggable(held, _quantities(held))
    yield as_response(f"log({y})", -logs)
    if any(_is_wide(held.numbers[name]) for name in names):
        swaps: dict[Expr, str] = {name: f"log({name})" for name in (y, *names)}
        yield Candidate("response", (y, *names), rewritten(formula, swaps)), -float(logs.sum())
    yield as_response(f"sqrt({y})", -logs / 2 - math.log(2))
    yield as_response(f"I(1/{y})", -2 * logs)
