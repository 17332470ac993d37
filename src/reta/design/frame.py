"""R's model frame: evaluate a model's variables on a batch, and find the rows that can be used."""

import math
from collections.abc import Container
from dataclasses import dataclass
from functools import reduce

import numpy as np

from reta.data.columns import Batch, Column, Factor, Floats, Ints, Mask, is_missing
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


def frame_of(
    variables: tuple[Expr, ...],
    subset: Expr | None,
    batch: Batch,
    learned: Knowledge,
    finite: Container[Expr] = (),
) -> Frame:
    values = [
        [batch.columns[expr.name]]
        if isinstance(expr, Name)
        else columns_in(expr, evaluate(expr, batch, learned), batch.size)
        for expr in variables
    ]
    with np.errstate(all="ignore"):
        flawed = [
            i
            for i, columns in enumerate(values)
            if variables[i] not in finite and not all(map(_looks_whole, columns))
        ]
    if not flawed and subset is None:
        return Frame(values, None, 0)

    absent = np.zeros(batch.size, np.bool_)
    undefined: list[tuple[Expr, Mask]] = []
    for i in flawed:
        gaps, faults = _flaws(variables[i], values[i], batch)
        absent |= gaps
        if faults is not None and faults.any():
            undefined.append((variables[i], faults))
    usable = ~absent
    if subset is not None:
        # As in R, a row whose condition is unknown counts as missing.
        chosen = _condition(subset, batch, learned)
        absent = (absent & (chosen.codes == 1)) | (chosen.codes < 0)
        usable &= chosen.codes == 1
    for expr, faults in undefined:
        if (rows := np.flatnonzero(faults & usable)).size:
            raise _undefined(expr, batch, int(rows[0]))
    kept = np.flatnonzero(usable)
    return Frame(values, None if len(kept) == batch.size else kept, int(np.count_nonzero(absent)))


def _looks_whole(column: Column) -> bool:
    """One quick pass that sees any NaN or infinity. Huge values are a false alarm."""
    if isinstance(column, Factor):
        return not len(column) or column.codes.min() >= 0
    return math.isfinite(column.dot(column))


def _flaws(expr: Expr, columns: list[Column], batch: Batch) -> tuple[Mask, Mask | None]:
    """The rows where a variable is missing, and those where it is infinite or undefined."""
    if isinstance(first := columns[0], Factor):
        return is_missing(first), None
    if isinstance(expr, Name):
        return np.isnan(first), np.isinf(first)
    numbers = [numeric(expr, column) for column in columns]
    gaps: Mask = reduce(np.logical_or, map(np.isnan, numbers))
    if not any(map(_declares_missing, walk(expr))):
        gaps &= np.logical_or.reduce([is_missing(batch.columns[name]) for name in columns_of(expr)])
    return gaps, ~(reduce(np.logical_and, map(np.isfinite, numbers)) | gaps)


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
