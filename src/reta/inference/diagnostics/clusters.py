"""Whether a column names units that were measured repeatedly, and whose residuals are alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from reta.data.columns import Column, Factor, Floats, Ints
from reta.fit import Fit
from reta.formula.syntax import Name
from reta.inference.diagnostics.codes import role_of
from reta.inference.diagnostics.columns import (
    MOST_LEVELS,
    is_in_runs,
    other_columns,
    unused,
    values_of,
)
from reta.inference.diagnostics.homogeneity import sums_of_squares
from reta.inference.diagnostics.outcome import Grade, graded
from reta.inference.diagnostics.sample_fit import SampleFit
from reta.inference.distributions import f_p_value
from reta.inference.sampling import RowSample, taken

_FEWEST_UNITS = 5  # fewer groups are a factor left out
_MANY_UNITS = 10
_LARGE_CORRELATION = 0.05


@dataclass(frozen=True)
class Clusters:
    """The one-way analysis of variance of the residuals by a column that the model leaves out."""

    name: Name
    count: int
    correlation: float  # intraclass
    p: float
    tried: int
    first_rows: int | None  # how many, if it rests on the first rows and not on the sample
    groups: Ints = field(repr=False)  # of each of those rows
    formula: str | None = None  # whose residuals were used, if not the model's own

    @property
    def grade(self) -> Grade:
        return graded(self.p, self.correlation >= _LARGE_CORRELATION, self.tried)


def clusters(fit: Fit, sample: RowSample) -> Clusters | None:
    """A sample seldom draws two rows of one unit, and has no column of very many levels.

    So the first rows are looked at too.
    """
    found = list(_tested(fit, sample, None))
    if not found and fit.nobs > MOST_LEVELS and (others := other_columns(fit)):
        names = [name for name in others if not sample.is_whole or name not in sample.columns]
        head = fit.design.block(fit.source.head([*fit.design.columns, *names]), names)
        if head.weights is not None:
            head = taken(head, np.flatnonzero(head.weights))
        if names and len(head):
            found = list(_tested(fit, RowSample(fit.evaluator(head), fit.nobs), len(head)))
    return min(found, key=lambda each: each.p, default=None)


def under_a_curve(held: SampleFit, formula: str) -> Clusters | None:
    """A curve that the model lacks can hide the units, so look in the residuals of a better one."""
    if (
        next(_units(held.fit, held.rows), None)
        and (trial := held.trial(formula))
        and trial.fit.sigma
    ):
        found = min(_tested(trial.fit, trial.rows, None), key=lambda each: each.p, default=None)
        return found and replace(found, formula=formula)
    return None


def units_in_runs(held: SampleFit) -> Name | None:
    """A column named as units, whose rows lie together: neighbours are then of the same unit."""
    names = (name for name, _values in _units(held.fit, held.rows) if role_of(name.name) == "unit")
    return next((name for name in names if is_in_runs(held.columns[name.name])), None)


def _units(fit: Fit, rows: RowSample) -> Iterator[tuple[Name, Floats]]:
    named = {name: column for name, column in rows.columns.items() if _could_be_units(name, column)}
    return ((name, values_of(column)) for name, column in unused(fit, rows, named))


def _tested(fit: Fit, rows: RowSample, first_rows: int | None) -> Iterator[Clusters]:
    units, residuals = list(_units(fit, rows)), rows.weighted_residuals / fit.sigma
    for name, values in units:
        _unit, groups, counts = np.unique(
            values, return_inverse=True, return_counts=True, equal_nan=False
        )
        between, within = sums_of_squares(residuals, groups, counts)
        n, df = len(groups), len(counts) - 1
        f = between / df / max(float(within.sum()) / (n - df - 1), 1e-30)
        size = float(n - counts.dot(counts) / n) / df
        correlation, p = (f - 1) / (f + size - 1), float(f_p_value(f, df, n - df - 1))
        found = Clusters(name, len(counts), correlation, p, len(units), first_rows, groups)
        if found.grade in ("doubt", "fault"):
            yield found


def _could_be_units(name: str, column: Column) -> bool:
    """Text or whole numbers, that are named as units, lie in runs, or are equally frequent."""
    role, is_text, values = role_of(name), isinstance(column, Factor), values_of(column)
    if role == "quantity" or (values % 1 > 0).any():
        return False
    counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    if not _FEWEST_UNITS <= len(counts) <= counts.sum() / 1.5:
        return False
    is_regular = counts.min() == counts.max() or (is_text and len(counts) > MOST_LEVELS)
    # A measurement that changes slowly lies in runs too, but it comes back to its old values.
    is_label = (
        is_text or is_regular or role or np.count_nonzero(np.diff(values)) < 1.1 * len(counts)
    )
    if role == "unit" or (is_label and is_in_runs(column)):
        return True
    return is_regular and len(counts) >= _MANY_UNITS
