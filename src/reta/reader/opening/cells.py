"""A sheet's cells, and what the workbook says of them besides their values."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

# Invisible characters that open the text of a cell whose type the workbook stores.
STORED = "\u2063"  # a true number, which no decimal convention can change
DURATION = "\u2064"  # a duration or a time of day, as a number of days


class CellRange(NamedTuple):
    """A rectangle of cells. Rows and columns count from 1, and both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class Sheet:
    """The cells of one sheet as trimmed text, with "" where there is nothing.

    Empty rows are left out, and so are empty columns, but for one in each gap between filled
    ones. `rows` and `columns` give the place on the sheet, from 1, of those that remain. A date
    is written 2024-03-15 or 2024-03-15 12:00:00, and an error as the sheet shows it, or as "".
    """

    name: str
    cells: pl.DataFrame
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    merged: tuple[CellRange, ...] = ()
    hidden_rows: frozenset[int] = frozenset()


def column_number(letters: str) -> int:
    """1 for A, 27 for AA."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def column_letters(number: int) -> str:
    """A for 1, AA for 27."""
    before, last = divmod(number - 1, 26)
    return (column_letters(before) if before else "") + chr(ord("A") + last)
