"""What sort of thing each column of the data is, as far as its values tell."""

from collections.abc import Iterator

import numpy as np

from reta.data.columns import Column, Factor, Floats, Ints
from reta.data.profile import kind_of
from reta.design.request import HIDDEN
from reta.fit import Fit
from reta.formula.syntax import Name
from reta.inference.diagnostics.codes import role_of
from reta.inference.sampling import RowSample

MOST_LEVELS = 200  # a text column with more is taken for a name or a code
_MOST_COLUMNS = 200
_MOST_MISSING = 0.2
_FEW_CODES = 12


def other_columns(fit: Fit) -> list[str]:
    """The first of the columns outside the model that hold numbers or text."""
    source, own = fit.source, fit.design.columns
    return [
        name
        for name in source.names
        if name not in (*own, *HIDDEN) and kind_of(source.dtype(name)) != "other"
        # Among numbers, 207a is a slip, unless they are the names of units.
        if source.reading is None or not source.reading.problem(name) or role_of(name) == "unit"
    ][:_MOST_COLUMNS]


def columns_to_read(fit: Fit) -> list[str]:
    """The model's own columns, and the others that could be a predictor."""
    others = other_columns(fit)
    head = fit.source.head(others).columns if others else {}
    many = [
        name
        for name, column in head.items()
        if isinstance(column, Factor) and len(np.unique(column.codes)) > MOST_LEVELS
    ]
    return [*fit.design.columns, *(name for name in others if name not in many)]


def values_of(column: Column) -> Floats:
    """Numbers, or a factor's codes; NaN where missing or infinite."""
    if isinstance(column, Factor):
        return np.where(column.codes < 0, np.nan, column.codes)
    return np.where(np.isfinite(column), column, np.nan)


def distinct(values: Floats) -> int:
    ordered = np.sort(values)  # NaN goes last, and is greater than nothing
    return int(np.count_nonzero(ordered[1:] > ordered[:-1]) + np.isfinite(ordered[:1]).sum())


def dummies(codes: Floats) -> Floats:
    """A row for each distinct value; NaN where the code is missing."""
    return np.where(np.isnan(codes), np.nan, np.unique(codes[~np.isnan(codes)])[:, None] == codes)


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


def is_row_number(index: Ints, values: Floats) -> bool:
    return values[0] - index[0] in (0, 1) and not np.ptp(values - index)


def unused(fit: Fit, rows: RowSample, columns: dict[str, Column]) -> Iterator[tuple[Name, Column]]:
    """Those outside the model, but for row numbers and restatements of the response."""
    for name, column in columns.items():
        if name in fit.design.columns or is_row_number(rows.index, values := values_of(column)):
            continue
        present, is_factor = ~np.isnan(values), isinstance(column, Factor)
        is_filled = np.count_nonzero(present) >= (1 - _MOST_MISSING) * len(values)
        if is_filled and not _restates(values[present], rows.y[present], is_factor):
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
