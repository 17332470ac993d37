"""Whether neighbouring residuals are alike only because of how the file is sorted."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reta.data.columns import Factor, Floats
from reta.fit import Fit
from reta.formula.syntax import Expr, Name, columns_of
from reta.inference.diagnostics.added_terms import AddedTerm
from reta.inference.diagnostics.clusters import units_in_runs
from reta.inference.diagnostics.codes import role_of
from reta.inference.diagnostics.columns import could_be_groups, is_in_runs, is_row_number, values_of
from reta.inference.diagnostics.outcome import Grade, graded
from reta.inference.diagnostics.sample_fit import SampleFit
from reta.inference.diagnostics.serial import Serial, serial_of
from reta.inference.variants import rewritten, variant

_LARGE_CORRELATION = 0.15  # standard errors are then some 15% too small
_LITTLE_LEFT = 0.15  # of the residual variance
_SORTED = 0.9  # allows for a few rows out of place
_MOST_FAULTS = 4


@dataclass(frozen=True)
class RowOrder:
    """The correlation of neighbouring residuals, and whether the sorting of the file causes it.

    `cause` says if the file is sorted by the "response", or by "terms" that the model lacks.
    """

    serial: Serial
    cause: Literal["response", "terms"] | None = None
    sorted_by: tuple[Expr, ...] = ()
    units: Name | None = None  # if the rows are a short series for each of these

    @property
    def is_positive(self) -> bool:
        return self.serial.test.p <= 0.5

    @property
    def p(self) -> float:
        """One-sided for positive correlation, the usual fault, and two-sided for negative."""
        return self.serial.test.p if self.is_positive else 2 * (1 - self.serial.test.p)

    @property
    def grade(self) -> Grade:
        is_large = abs(self.serial.excess) >= _LARGE_CORRELATION
        return graded(self.p, is_large, 2 if self.is_positive else 5)


def order(fit: Fit, held: SampleFit, serial: Serial, tested: list[AddedTerm]) -> RowOrder:
    """`tested` are the terms that the model is likeliest to lack."""
    found, faults = RowOrder(serial), [term for term in tested if _could_explain(term)]
    if found.grade not in ("doubt", "fault"):
        return found
    if _is_sorted_by_response(held):
        return RowOrder(serial, "response", (fit.formula.response,))
    if found.grade == "doubt" and not faults:
        return found
    terms, causes = _missing_terms(held, faults)
    if causes and held.refit_cost > 1:
        return RowOrder(serial, "terms", causes)
    # A sample has lost its neighbours, so this model is fitted to every row.
    if causes and (mended := variant(fit, rewritten(fit.formula, {}, terms))):
        if (mended.sigma / fit.sigma) ** 2 < _LITTLE_LEFT:
            return RowOrder(serial, "terms", causes)
        after = RowOrder(serial_of(mended))
        is_halved = after.serial.excess / serial.excess < 0.5
        if is_halved or (after.grade != "fault" and faults):
            return RowOrder(serial, "terms", causes)
    predictors = [v for v, values in held.numbers.items() if _steadiness(np.diff(values)) == 1]
    return replace(found, sorted_by=tuple(predictors[:1]), units=units_in_runs(held))


def _could_explain(term: AddedTerm) -> bool:
    """Not a doubtful spline, nor a mean for each year: those would follow any slow wave."""
    kind, about = term.candidate.kind, term.candidate.about
    if kind == "group" and role_of(columns_of(*about)[0]) == "quantity":
        return False
    return term.grade == "fault" or (term.is_confounded and kind != "spline")


def _steadiness(steps: Floats) -> float:
    """The share of the steps, ties aside, that go in the main direction."""
    rises, falls = int(np.sum(steps > 0)), int(np.sum(steps < 0))
    return max(rises, falls) / max(rises + falls, 1)


def _is_sorted_by_response(held: SampleFit) -> bool:
    """As a whole or within groups. A series that grows is in order too, but so is its time."""
    response, y = columns_of(held.design.formula.response), held.rows.y
    others = {name: column for name, column in held.columns.items() if name not in response}
    within, rises = np.ones(len(y) - 1, np.bool_), np.diff(y)
    if _steadiness(rises) < 1:
        for column in filter(is_in_runs, others.values()):
            within &= np.diff(values_of(column)) == 0
        if np.count_nonzero(rises[within]) < 8 or _steadiness(rises[within]) < _SORTED:
            return False
    return not any(
        _steadiness(steps := np.diff(values_of(column))[within]) >= _steadiness(rises[within])
        and np.count_nonzero(steps) > len(steps) / 2
        for name, column in others.items()
        if not isinstance(column, Factor)
        if name in held.design.columns or not is_row_number(held.index, column)
    )


def _missing_terms(
    held: SampleFit, faults: list[AddedTerm]
) -> tuple[tuple[str, ...], tuple[Expr, ...]]:
    """Terms for each fault and each group in runs, and the variables that the order follows."""
    groups: list[Expr] = [
        Name(name)
        for name, column in held.columns.items()
        if isinstance(column, Factor) and name not in held.design.columns
        if held.is_complete([Name(name)]) and could_be_groups(column) and is_in_runs(column)
    ]
    chosen = [term.candidate for term in faults if term.is_complete]
    chosen = sorted(chosen, key=lambda candidate: candidate.kind == "number")[:_MOST_FAULTS]
    terms = [*(term for candidate in chosen for term in candidate.added), *map(str, groups[:2])]
    followed = [v for candidate in chosen for v in candidate.about if _follows_order(held, v)]
    return tuple(terms), tuple(dict.fromkeys(followed or groups))[:2]


def _follows_order(held: SampleFit, variable: Expr) -> bool:
    """Whether it is in runs, moves slowly, or goes round in a cycle."""
    column = held.columns[columns_of(variable)[0]]
    values = values_of(column)
    if is_in_runs(column) or np.array_equal(values[2:], values[:-2]):
        return True
    centred = (values - values.mean()) / (np.ptp(values) or 1)
    is_slow = abs(centred[1:].dot(centred[:-1])) > 0.4 * centred.dot(centred)
    return bool(is_slow or abs(np.sign(np.diff(values)).mean()) > 0.5)
