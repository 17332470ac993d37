"""A sheet's cells, and what the workbook says of them besides their values."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reta.messages import ReadError, _
from reta.reader.spelling import BLANKS, DURATION
from reta.reader.spelling import STORED as STORED

ERROR = "#N/A"

MOST_CELLS = 100_000_000
_FEW_CELLS = 2_000_000  # a rectangle that is cheap to hold, however empty
_LONGEST_DURATION = 3653  # days

# What each format's reader gives for its cells. A number outranks the text. A cell formatted as a
# date or a time has the text of a date, and its serial: the days since the workbook's day zero.
SCHEMA = pl.Schema(
    {
        "row": pl.Int32,
        "column": pl.Int32,
        "text": pl.String,
        "number": pl.Float64,
        "serial": pl.Float64,
    }
)
CellValues = tuple[str | None, float | None, float | None]  # its text, number and serial


class CellRange(NamedTuple):
    """A rectangle of cells. Rows and columns count from 1, and both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class Worksheet:
    """The cells of one sheet as trimmed text, with "" where there is nothing.

    Empty rows are left out, and so are empty columns, but for one in each gap between filled
    ones. `rows` and `columns` give the place on the sheet, from 1, of those that remain. A date
    is written 2024-03-15 or 2024-03-15 12:00:00, and any error #N/A.
    """

    name: str
    cells: pl.DataFrame
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    merged: tuple[CellRange, ...] = ()
    hidden_rows: frozenset[int] = frozenset()


def worksheet(
    name: str, cells: pl.DataFrame, merged: Iterable[CellRange], hidden_rows: Iterable[int]
) -> Worksheet:
    """Lay out `cells`, which follow SCHEMA."""
    cells = (
        cells.lazy().select("row", "column", text=_text()).filter(pl.col("text") != "").collect()
    )
    row, column = cells["row"].to_numpy(), cells["column"].to_numpy()
    rows, used = np.flatnonzero(np.bincount(row)), np.flatnonzero(np.bincount(column))
    columns = np.union1d(used, used[:-1] + 1)
    check_size(name, len(rows), len(columns), cells.height)
    places = np.full((len(columns), len(rows)), cells.height, np.uint32)
    places[np.searchsorted(columns, column), np.searchsorted(rows, row)] = np.arange(cells.height)
    texts = cells["text"].extend_constant("", 1).gather(places.ravel())
    frame = pl.DataFrame(
        {str(i): texts.slice(i * len(rows), len(rows)) for i in range(len(places))}
    )
    return Worksheet(name, frame, rows, columns, tuple(merged), frozenset(hidden_rows))


def _text() -> pl.Expr:
    number, serial = pl.col("number"), pl.col("serial")
    # A workbook stores 36:00 as it does noon on 1 January 1900. Real dates that early have no
    # hours, or have later dates below them.
    is_early = serial < _LONGEST_DURATION
    has_hours = is_early & ((serial % 1 != 0) | (serial < 1))
    is_duration = is_early & (has_hours.any() & (is_early.mean() >= 0.5)).over("column")
    return (
        pl.when((number == number.round()) & (number.abs() < 2**53))
        .then(number.cast(pl.Int64, strict=False).cast(pl.String))
        .when(number.is_not_null())
        .then(STORED + number.cast(pl.String))
        .when(is_duration)
        .then(DURATION + serial.cast(pl.String))
        .otherwise(pl.col("text").str.strip_chars(BLANKS).str.strip_suffix(" 00:00:00"))
    )


def is_compact(height: int, width: int, filled: int) -> bool:
    """Whether a rectangle may be held whole, at a cost in proportion to its `filled` cells."""
    return height * width <= max(_FEW_CELLS, 4 * filled)


def check_size(sheet: str, height: int, width: int, filled: int) -> None:
    if height * width > MOST_CELLS or not is_compact(height, width, 10 * filled):
        message = _(
            'The cells of sheet "{sheet}" spread over {rows} rows and {columns} columns, which is'
            " too much to read. Delete any stray cells far from the table, or save it as CSV."
        )
        raise ReadError(message.format(sheet=sheet, rows=height, columns=width))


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
