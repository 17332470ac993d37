"""R's model frame: evaluate a model's variables on a batch, and find the rows that can be used."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from reta.data.columns import Batch, Column, Factor, Floats, Ints, Mask, StackedColumns, is_missing
from reta.formula.evaluate import Knowledge, evaluate, misused
from reta.formula.syntax import Call, Constant, Expr, Name, columns_of, walk
from reta.formula.values import Matrix, Misuse, Value, as_factor, as_number
from reta.messages import DataError, _, number


@dataclass(slots=True)
class Frame:
    """A batch's variables, and which of its rows can be used.

    `values` cover the whole batch. `kept` is None when every row can be used.
    """

    values: list[list[Column]]  # the columns of each variable
    kept: Ints | None
    missing: int
    numbers: Floats  # the columns that were wanted, with the kept rows only
    lows: list[float]  # the least of each of those
    highs: list[float]
    matrix: Floats  # where those lie, as `Wanted.matrix` has them


def columns_in(expr: Expr, value: Value, size: int) -> list[Column]:
    """A variable's value as full columns. A constant is repeated."""
    if isinstance(value, np.ndarray):
        return [value]
    if isinstance(value, Matrix):
        return list(value.columns)
    try:
        if not isinstance(value, Factor | str | bool):
            return [np.full(size, as_number(value))]
    except Misuse as problem:
        raise misused(expr, problem) from None
    factor = as_factor(value)
    return [factor if factor.codes.ndim else Factor(np.zeros(size, np.intp), factor.levels)]


def numeric(expr: Expr, column: Column) -> Floats:
    try:
        return column if isinstance(column, np.ndarray) else as_number(column)
    except Misuse as problem:
        raise misused(expr, problem) from None


class Wanted:
    """The rows of `Frame.numbers`: each one of `variables`, and which of its columns."""

    def __init__(self, variables: tuple[Expr, ...], places: Sequence[tuple[int, int]]) -> None:
        self.variables, self.places = variables, places
        own = [variables[i] for i, _column in places]
        self._names = tuple([each.name if isinstance(each, Name) else None for each in own])
        # The row of each variable that is simply a column of the data.
        self.named = {
            places[row][0]: row for row, name in enumerate(self._names) if name is not None
        }
        self.others = [i for i in range(len(variables)) if i not in self.named]

    def matrix(self, values: list[list[Column]], batch: Batch) -> Floats:
        """A spare row, the wanted ones, and another spare if there is one."""
        columns, count = batch.columns, len(self.places)
        if isinstance(columns, StackedColumns) and columns.names[:count] == self._names:
            return columns.matrix[: count + 1 + (count == len(columns.names))]
        matrix = np.empty((count + 2, batch.size))
        for row, (i, column) in zip(matrix[1:-1], self.places, strict=True):
            row[:] = numeric(self.variables[i], values[i][column])
        return matrix


def frame_of(
    variables: tuple[Expr, ...],
    subset: Expr | None,
    batch: Batch,
    learned: Knowledge,
    wanted: Wanted | None = None,
    in_place: bool = False,
) -> Frame:
    """`in_place` is quicker, but spoils the batch and gives the kept rows in another order."""
    values = [
        [batch.columns[expr.name]]
        if isinstance(expr, Name)
        else columns_in(expr, evaluate(expr, batch, learned), batch.size)
        for expr in variables
    ]
    wanted = wanted or Wanted(variables, ())
    matrix, named = wanted.matrix(values, batch), wanted.named
    numbers = matrix[1 : len(wanted.places) + 1]
    flawed = [i for i in wanted.others if not all(map(_looks_whole, values[i]))]
    kept, missing, highs = None, 0, _highs(numbers)
    if (has_gaps := math.isnan(sum(highs))) or flawed or subset is not None:
        gaps = [_gaps(variables[i], values[i], batch) for i in flawed]
        if has_gaps:
            own = numbers if len(named) == len(numbers) else numbers[list(named.values())]
            gaps.append(np.logical_or.reduce(np.isnan(own)))
        usable, missing = _usable(gaps, subset, batch, learned)
        if not usable.all():
            kept = _close_up(numbers, usable) if in_place else np.flatnonzero(usable)
            numbers = numbers[:, : len(kept)] if in_place else numbers.take(kept, 1)
            highs = _highs(numbers)
    lows = np.minimum.reduce(numbers, 1, initial=math.inf).tolist()
    if not math.isfinite(sum(highs) - sum(lows)):
        flawed += [i for i, row in named.items() if not math.isfinite(highs[row] - lows[row])]
    for i in sorted(flawed):
        _require_finite(variables[i], values[i], kept, batch)
    return Frame(values, kept, missing, numbers, lows, highs, matrix)


def _close_up(numbers: Floats, usable: Mask) -> Ints:
    """Move the last usable rows into the places of the others, and say where each came from."""
    (width, size), count = numbers.shape, np.count_nonzero(usable)
    free, moved = (~usable[:count]).nonzero()[0], usable[count:].nonzero()[0] + count
    numbers.reshape(-1)[np.arange(width)[:, None] * size + free] = numbers.take(moved, 1)
    order = np.arange(count)
    order[free] = moved
    return order


def _highs(numbers: Floats) -> list[float]:
    """NaN for a row that has one."""
    highs: list[float] = np.maximum.reduce(numbers, 1, initial=-math.inf).tolist()
    return highs


def _usable(
    gaps: list[Mask], subset: Expr | None, batch: Batch, learned: Knowledge
) -> tuple[Mask, int]:
    """The rows to keep, and how many are left out as missing."""
    absent = reduce(np.logical_or, gaps) if gaps else np.zeros(batch.size, np.bool_)
    usable = ~absent
    if subset is not None:
        # As in R, a row whose condition is unknown counts as missing.
        chosen = _condition(subset, batch, learned)
        absent = (absent & (chosen.codes == 1)) | (chosen.codes < 0)
        usable &= chosen.codes == 1
    return usable, int(np.count_nonzero(absent))


@np.errstate(all="ignore")
def _looks_whole(column: Column) -> bool:
    """One quick pass that sees any NaN or infinity. Huge values are a false alarm."""
    if isinstance(column, Factor):
        return not len(column) or column.codes.min() >= 0
    return math.isfinite(column.dot(column))


def _gaps(expr: Expr, columns: list[Column], batch: Batch) -> Mask:
    """The rows where a variable is missing, and not merely undefined as log(-1) is."""
    gaps: Mask = reduce(np.logical_or, map(is_missing, columns))
    is_computed = not isinstance(expr, Name) and not isinstance(columns[0], Factor)
    if is_computed and not any(map(_declares_missing, walk(expr))):
        gaps &= np.logical_or.reduce([is_missing(batch.columns[name]) for name in columns_of(expr)])
    return gaps


def _require_finite(expr: Expr, columns: list[Column], kept: Ints | None, batch: Batch) -> None:
    numbers = [column for column in columns if not isinstance(column, Factor)]
    if numbers:
        finite = reduce(np.logical_and, map(np.isfinite, numbers))
        if not (finite := finite if kept is None else finite[kept]).all():
            raise _undefined(
                expr, batch, int(finite.argmin() if kept is None else kept[~finite].min())
            )


def _declares_missing(node: Expr) -> bool:
    if isinstance(node, Call):
        return node.function in ("cut", "factor", "ordered")
    return node == Constant("NA")


def _condition(subset: Expr, batch: Batch, learned: Knowledge) -> Factor:
    value = evaluate(subset, batch, learned)
    if isinstance(value, bool):
        return Factor(np.full(batch.size, int(value)), ("FALSE", "TRUE"))
    if not (isinstance(value, Factor) and value.role == "logical"):
        message = _("subset must be true or false for each row, as in x > 0. {subset} is not.")
        raise DataError(message.format(subset=subset))
    return value


def _undefined(expr: Expr, batch: Batch, row: int) -> DataError:
    if isinstance(expr, Name):
        message = _("{name} is infinite in row {row}. Correct that value, or make it missing.")
        return DataError(message.format(name=expr, row=batch.start + row + 1))
    inputs = ", ".join(
        f"{Name(name)} = {number(column[row], 7)}"
        for name in columns_of(expr)
        if not isinstance(column := batch.columns[name], Factor)
    )
    if any(isinstance(node, Call) and node.function.startswith("log") for node in walk(expr)):
        message = _(
            "{term} is undefined in row {row}, where {inputs}. A logarithm needs a positive number:"
            " leave such rows out with subset, or use another transformation, such as log1p."
        )
    else:
        message = _(
            "{term} is not a finite number in row {row}, where {inputs}. Correct the data, change"
            " the term, or leave such rows out with subset."
        )
    return DataError(message.format(term=expr, row=batch.start + row + 1, inputs=inputs))
