"""Whether neighbouring residuals are alike only because of how the file is sorted."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reta.data.columns import Column, Factor, Floats
from reta.formula.syntax import Expr, Name, columns_of
from reta.inference.diagnostics.bench import MOST_LEVELS, Bench
from reta.inference.diagnostics.candidates import distinct, is_row_number, measured, rewritten
from reta.inference.diagnostics.outcome import Grade, graded
from reta.inference.diagnostics.search import Gain
from reta.inference.diagnostics.serial import Serial

_LARGE_CORRELATION = 0.15  # standard errors are then some 15% too small


@dataclass(frozen=True)
class Order:
    """`cause` is "response" if the file is sorted by it, and "terms" if missing terms explain it."""

    correlation: float
    p: float  # two-sided
    cause: Literal["response", "terms"] | None = None
    sorted_by: tuple[Expr, ...] = ()

    @property
    def grade(self) -> Grade:
        return graded(self.p, abs(self.correlation) >= _LARGE_CORRELATION)


def order(bench: Bench, serial: Serial, nobs: int, faults: list[Gain]) -> Order:
    """`faults` are the terms that the model was found to lack."""
    p = min(2 * serial.test.p, 2 * (1 - serial.test.p), 1.0)
    found = Order(serial.correlation, p)
    if found.grade != "fault":
        return found
    if _is_sorted_by_response(bench):
        return Order(serial.correlation, p, "response", (bench.fit.formula.response,))
    terms, causes = _ordered_terms(bench, faults)
    if terms and (mended := bench.trial(rewritten(bench.fit.formula, {}, tuple(terms)))):
        # The terms take a share of the residuals, and with it their part of the correlation.
        ratio = mended.fit.solution.residual_norm / bench.fit.solution.residual_norm
        taken = bench.residuals - ratio * mended.residuals
        left = (serial.correlation - taken[1:].dot(taken[:-1])) / max(ratio**2, 1e-12)
        bar = max(_LARGE_CORRELATION, 2.6 / np.sqrt(nobs))
        if left * np.sign(serial.correlation) < bar or ratio < 0.01:
            return Order(serial.correlation, p, "terms", tuple(causes))
    predictors = [v for v, values in measured(bench).items() if _turns(values) == 0]
    return Order(serial.correlation, p, None, tuple(predictors[:1]))


def _turns(values: Floats) -> int:
    """The steps that go against the column's main direction."""
    steps = np.diff(values)
    return int(min(np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)))


def _is_sorted_by_response(bench: Bench) -> bool:
    """As a whole or within groups. A series that grows is in order too, but so is its time."""
    y = bench.rows.y
    if distinct(y) < 3 or (turns := _turns(y)) > len(y) / 8:
        return False
    response = columns_of(bench.fit.formula.response)
    return not any(
        _turns(column) <= turns and distinct(column) > max(turns + 1, 2)
        for name, column in bench.columns.items()
        if not isinstance(column, Factor) and name not in response
        if name in bench.fit.design.columns or not is_row_number(bench, column)
    )


def _is_in_runs(column: Column) -> bool:
    """Whether rows of one group lie together."""
    values = column.codes if isinstance(column, Factor) else column
    count, changes = distinct(values), np.count_nonzero(np.diff(values))
    return 1 < count <= min(MOST_LEVELS, len(values) / 3) and changes <= len(values) / 3


def _ordered_terms(bench: Bench, faults: list[Gain]) -> tuple[list[str], list[Expr]]:
    """Terms for the groups that come in runs, and for each fault that follows the rows' order."""
    terms, causes = [], dict[Expr, None]()
    formula = bench.fit.formula
    for name, column in bench.columns.items():
        is_new = name not in bench.fit.design.columns and not np.isnan(bench.lowest[name])
        if is_new and isinstance(column, Factor) and _is_in_runs(column):
            terms.append(str(Name(name)))
            causes[Name(name)] = None
    for gain in faults:
        candidate = gain.candidate
        if gain.is_complete and (trial := bench.trial(candidate.larger or candidate.formula)):
            terms += [label for label in trial.fit.formula.labels if label not in formula.labels]
            causes |= {v: None for v in candidate.about if _follows_order(bench, v)}
        if len(terms) >= 8:
            break
    return (terms, list(causes)) if causes else ([], [])


def _follows_order(bench: Bench, variable: Expr) -> bool:
    column = bench.columns[columns_of(variable)[0]]
    if isinstance(column, Factor):
        return _is_in_runs(column) or np.array_equal(column.codes[2:], column.codes[:-2])
    centred = (column - column.mean()) / np.ptp(column)
    return bool(abs(centred[1:].dot(centred[:-1])) > 0.5 * centred.dot(centred))
