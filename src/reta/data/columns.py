"""What a column is once it has left its frame: floats with NaN, or codes with levels."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Factor:
    """Categories as positions in `levels`, with -1 for missing.

    `levels` may differ from batch to batch and hold unused ones. `order` says how to sort their
    union.
    """

    codes: Ints
    levels: tuple[str, ...]
    order: Literal["text", "number", "declared"] = "text"
    role: Literal["text", "logical", "factor", "ordered"] = "text"

    def __getitem__(self, rows: slice | Ints) -> "Factor":
        return Factor(self.codes[rows], self.levels, self.order, self.role)

    def __len__(self) -> int:
        return len(self.codes)

    def lookup(self, by_level: "Floats | list[float] | list[bool]") -> Floats:
        """Each row's entry of `by_level`, and NaN where the row is missing."""
        return np.append(np.asarray(by_level, np.float64), np.nan)[self.codes]

    def positions(self, levels: tuple[str, ...]) -> Ints:
        """The codes against another list of levels: -1 where missing or not in that list."""
        if levels == self.levels:
            return self.codes
        place = {level: i for i, level in enumerate(levels)}
        return np.array([*(place.get(level, -1) for level in self.levels), -1], np.intp)[self.codes]


class LongIntegers(np.ndarray[Any, np.dtype[np.float64]]):
    """Floats that stand for integers past 2⁵³, such as identifiers, with what rounding took away.

    A selection of rows keeps its remainders. Arithmetic gives plain floats.
    """

    remainders: Floats | float = 0.0

    def __getitem__(self, rows: Any) -> Any:
        part: Any = super().__getitem__(rows)
        if isinstance(part, LongIntegers) and isinstance(self.remainders, np.ndarray):
            part.remainders = self.remainders[rows]
        return part

    def take(self, indices: Any, *_axis: Any, **_mode: Any) -> Any:
        return self[indices]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)


def with_remainders(values: Floats, remainders: Floats) -> Floats:
    column = values.view(LongIntegers)
    column.remainders = remainders
    return column


def remainders_of(values: Floats) -> Floats | float:
    return values.remainders if isinstance(values, LongIntegers) else 0.0


def split_number(text: str) -> tuple[float, int]:
    """The nearest float, and what it lacks of a long integer."""
    value = float(text)
    is_long = 2**53 <= abs(value) < 2**127 and text.strip().lstrip("+-").isdecimal()
    return value, int(text) - int(value) if is_long else 0


Column: TypeAlias = Floats | Factor


class StackedColumns(dict[str, Column]):
    """Columns of which the numeric ones, `names`, are the rows of one matrix.

    A NumPy call on the matrix serves them all. `matrix` has a spare row on either side of those
    `numbers`, for the solver's intercept and residuals.
    """

    __slots__ = ("matrix", "names", "numbers")

    def __init__(self, names: tuple[str, ...], matrix: Floats) -> None:
        self.names, self.matrix, self.numbers = names, matrix, matrix[1:-1]


@dataclass(frozen=True, slots=True)
class Batch:
    """Consecutive rows of a source. `start` is the 0-based number of the first."""

    start: int
    size: int
    columns: dict[str, Column]

    def pieces(self, most: int) -> Iterator["Batch"]:
        """Equal runs of at most `most` rows, and always at least one."""
        if self.size <= most:
            yield self
            return
        whole = self.columns
        for run in equal_runs(self.size, most):
            columns: dict[str, Column] = {}
            if isinstance(whole, StackedColumns):
                columns = StackedColumns(whole.names, whole.matrix[:, run])
            columns |= {name: column[run] for name, column in whole.items()}
            yield Batch(self.start + run.start, run.stop - run.start, columns)


def equal_runs(count: int, most: int) -> list[slice]:
    """`count` rows, at least one, in runs of at most `most`."""
    size = -(-count // -(-count // most))
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def logical(truth: Mask, missing: Mask | None = None) -> Factor:
    codes = np.asarray(truth).astype(np.intp)
    if missing is not None:
        codes = np.where(missing, -1, codes)
    return Factor(codes, ("FALSE", "TRUE"), "declared", "logical")


def is_missing(column: Column) -> Mask:
    return column.codes < 0 if isinstance(column, Factor) else np.isnan(column)


def as_level(value: float, remainder: float = 0) -> str:
    """`as_character`, but with every digit of an integer that fifteen would not tell apart."""
    text = as_character(value)
    if remainder or (1e15 <= abs(value) < 2**127 and value % 1 == 0 and float(text) != value):
        return str(int(value) + int(remainder))
    return text


def as_character(value: float, digits: int = 15) -> str:
    """A number as R writes it in a name: its shortest form, fixed unless scientific is shorter."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    mantissa, exponent = f"{value + 0.0:.{digits - 1}e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    significant = sum(character.isdigit() for character in mantissa)
    fixed = f"{value + 0.0:.{max(0, significant - 1 - int(exponent))}f}"
    scientific = f"{mantissa}e{exponent}"
    return fixed if len(fixed) <= len(scientific) else scientific
