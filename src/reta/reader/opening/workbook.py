"""The sheets of a workbook, as text that keeps every digit of their numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl

from reta.reader.opening.cells import STORED, Sheet
from reta.reader.opening.origin import Origin

if TYPE_CHECKING:
    from fastexcel import ExcelReader

FORMATS = ("xlsx", "xlsb", "xls", "ods")
_BLANKS = " \u00a0\u202f\u2009\t\r\n\0\x1a\u200b\ufeff"


class Workbook:
    """An open workbook. `names` has all its sheets in order, and `sheet` reads one."""

    def __init__(self, origin: Origin) -> None:
        import fastexcel

        self.origin = origin
        with origin.opened() as (file, _stored):
            content = file.read()  # given a path, fastexcel would trust its ending
        with self._guarded():
            self._book = fastexcel.read_excel(content)
        self.names: list[str] = self._book.sheet_names

    def visible(self) -> list[str]:
        """The names of the sheets that are neither hidden nor without cells."""
        with self._guarded():
            peeks = [
                self._book.load_sheet(name, header_row=None, n_rows=1, dtypes="string")
                for name in self.names
            ]
        return [sheet.name for sheet in peeks if sheet.width and sheet.visible == "visible"]

    def sheet(self, name: str) -> Sheet:
        with self._guarded():
            cells, left = _cells(self._book, name)
        return _trimmed(name, cells, left)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        from fastexcel import FastExcelError

        try:
            yield
        except FastExcelError as error:
            raise self.origin.damaged() from error


def _cells(book: "ExcelReader", name: str) -> tuple[pl.DataFrame, int]:
    """fastexcel gives a column one type, and as text it rounds numbers to nine decimals.

    So the sheet is read three ways. Only cells that are not text have a truth value.
    """

    def load(dtype: Literal["string", "float", "boolean"]) -> pl.DataFrame:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype).to_polars()

    text, number = pl.col("text"), pl.col("number")
    is_number = pl.col("truth").is_not_null() & ~text.is_in(["true", "false"])
    is_whole = (number == number.round()) & (number.abs() < 2**53)
    cell = (
        pl.when(is_number & is_whole)
        .then(number.cast(pl.Int64, strict=False).cast(pl.String))
        .when(is_number)
        .then(STORED + number.cast(pl.String))
        .otherwise(text.str.strip_chars(_BLANKS).str.strip_suffix(" 00:00:00"))
        .fill_null("")
    )
    first = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    texts = first.to_polars()
    if not texts.width:
        return texts, 1
    # The columns go through one query end to end, so that width costs nothing.
    ways = {"text": texts, "number": load("float"), "truth": load("boolean")}
    stacked = pl.DataFrame({way: pl.concat(frame.get_columns()) for way, frame in ways.items()})
    cells, height = stacked.rechunk().select(cell).to_series(), texts.height
    frame = pl.DataFrame({str(at): cells.slice(at * height, height) for at in range(texts.width)})
    return frame, first.selected_columns[0].absolute_index + 1


def _trimmed(name: str, cells: pl.DataFrame, left: int) -> Sheet:
    filled = cells.select(pl.all() != "").to_numpy().astype(bool)
    rows, used = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    columns = np.union1d(used, used[:-1] + 1)
    kept = pl.DataFrame({str(i): cells.to_series(at) for i, at in enumerate(columns.tolist())})
    return Sheet(name, kept[rows], rows + 1, columns + left)
