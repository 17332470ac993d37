"""What sort of thing each column of the data is, as far as its values tell."""

from collections.abc import Iterator

import numpy as np

from reta.data.columns import Column, Factor, Floats
from reta.formula.syntax import Name
from reta.inference.diagnostics.bench import MOST_LEVELS, Bench

_MOST_MISSING = 0.2
_FEW_CODES = 12


def values_of(column: Column) -> Floats:
    """Numbers, or a factor's codes; NaN where missing or infinite."""
    if isinstance(column, Factor):
        return np.where(column.codes < 0, np.nan, column.codes)
    return np.where(np.isfinite(column), column, np.nan)


def distinct(values: Floats) -> int:
    return len(np.unique(values[~np.isnan(values)]))


def could_be_groups(column: Column) -> bool:
    """Text with enough rows at each level, or whole numbers that may be codes for such levels."""
    values = values_of(column)
    count = distinct(values)
    if not 1 < count <= min(MOST_LEVELS, len(values) / 2):
        return False
    if isinstance(column, Factor):
        return True
    is_numbering = not np.nansum(values % 1) and np.nanmax(values) - np.nanmin(values) < 2 * count
    return bool(count > 2 and is_numbering and (count <= _FEW_CODES or is_in_runs(column)))


def is_in_runs(column: Column) -> bool:
    """Whether equal values lie together, more than they would in any order."""
    values = values_of(column)
    shares = np.unique(values, return_counts=True)[1] / len(values)
    changes = np.count_nonzero(np.diff(values)) / len(values)
    return bool(0 < changes <= 0.55 * (1 - shares.dot(shares)))


def is_row_number(bench: Bench, values: Floats) -> bool:
    return any(np.array_equal(values, bench.index + first) for first in (0, 1))


def unused(bench: Bench) -> Iterator[tuple[Name, Column]]:
    """The other columns, but for row numbers and restatements of the response."""
    y = bench.rows.y
    for name, column in bench.columns.items():
        values = values_of(column)
        present = ~np.isnan(values)
        if name in bench.fit.design.columns or present.mean() < 1 - _MOST_MISSING:
            continue
        is_factor = isinstance(column, Factor)
        if not is_row_number(bench, values) and not _restates(
            values[present], y[present], is_factor
        ):
            yield Name(name), column


def _restates(values: Floats, y: Floats, is_factor: bool) -> bool:
    """Whether the column is a function of the response alone, as log(y) or y > 5 is."""
    order = np.argsort(y, kind="stable")
    steps, ties = np.diff(values[order]), np.diff(y[order]) == 0
    if steps[ties].any() or not steps.any():
        return False
    if not (is_factor or (steps >= 0).all() or (steps <= 0).all()):
        return False
    # Groups that are far apart do not overlap either, but they leave a gap in the response.
    gaps, count = np.diff(y[order]), distinct(values)
    is_apart = count <= _FEW_CODES < distinct(y) and gaps[steps != 0].mean() > 8 * gaps.mean()
    return np.count_nonzero(steps) == count - 1 and not is_apart
