"""The cells of a spreadsheet, as text that keeps every digit of its numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl

from reta.messages import ReadError, _, listing
from reta.reader.locating.footer import split_footer
from reta.reader.locating.grid import ColumnHints, Piece
from reta.reader.locating.layout import HEAD_ROWS, Layout, find_layout
from reta.reader.locating.rows import Record
from reta.reader.locating.totals import below_opening_total
from reta.reader.opening.origin import Origin
from reta.reader.options import ReadOptions
from reta.reader.remarks import remark
from reta.reader.spelling import BLANKS, STORED

if TYPE_CHECKING:
    from fastexcel import ExcelReader

FORMATS = ("xlsx", "xlsb", "xls", "ods")
_TAIL_CELLS = 50_000


@dataclass(frozen=True)
class SheetGrid:
    origin: Origin
    layout: Layout
    sheet: str
    piece: Piece
    sep: None = None
    quotes_numbers: bool = True

    def pieces(self) -> Iterator[Callable[[ColumnHints], Piece]]:
        yield lambda request: replace(self.piece, cells=self.piece.cells[list(request)])

    def at_once(self, request: ColumnHints) -> None:
        return None


def sheet_grid(origin: Origin, options: ReadOptions) -> SheetGrid:
    """The sheet asked for, else the first that holds a table with numbers."""
    import fastexcel

    try:
        book = fastexcel.read_excel(origin.whole())
        if options.sheet is not None:
            name = _sheet_name(book.sheet_names, options.sheet, origin.name)
            return _grid(book, name, origin, options)
        peeks = (
            book.load_sheet(name, header_row=None, n_rows=1, dtypes="string")
            for name in book.sheet_names
        )
        names = [sheet.name for sheet in peeks if sheet.width and sheet.visible == "visible"]
        grids, errors = [], []
        for name in names:
            try:
                grids.append(_grid(book, name, origin, options))
            except ReadError as error:
                errors.append(error)
            if grids and _has_measurements(grids[-1]):
                break
    except fastexcel.FastExcelError as error:
        raise origin.damaged() from error
    if not grids:
        raise errors[0] if errors else ReadError(_("{file} is empty.").format(file=origin.name))
    grid = grids[-1] if _has_measurements(grids[-1]) else grids[0]
    if others := [name for name in names if name != grid.sheet]:
        note = remark("sheets", file=origin.name, sheet=grid.sheet, others=others)
        return replace(grid, layout=replace(grid.layout, notes=(note, *grid.layout.notes)))
    return grid


def _has_measurements(grid: SheetGrid) -> bool:
    return len(grid.layout.columns) > 1 and "number" in grid.layout.kinds.values()


def _sheet_name(names: list[str], wanted: str | int, file: str) -> str:
    by_key = {str(at): name for at, name in enumerate(names, 1)}
    if isinstance(wanted, str):
        by_key |= {name.strip().casefold(): name for name in names}
    if found := by_key.get(str(wanted).strip().casefold()):
        return found
    message = _("{file} has no sheet {sheet!r}. Its sheets are {sheets}.")
    raise ReadError(message.format(file=file, sheet=wanted, sheets=listing(map(repr, names), 20)))


def _grid(book: "ExcelReader", name: str, origin: Origin, options: ReadOptions) -> SheetGrid:
    cells = _cells(book, name)
    lines = np.arange(1, cells.height + 1)
    if cells.width:
        kept = cells.select(pl.any_horizontal(pl.all() != "")).to_series().to_numpy()
        kept = kept & (lines > (options.skip or 0))
        cells, lines = cells.filter(pl.Series(kept)), lines[kept]

    def rows(start: int, end: int) -> list[Record]:
        return list(map(Record, lines[start:end].tolist(), cells[start:end].rows()))

    head = rows(0, HEAD_ROWS)
    layout = below_opening_total(head, find_layout(head, origin.name, options, None), origin.name)
    first = int(np.searchsorted(lines, layout.start))
    tail = max(first, cells.height - max(_TAIL_CELLS // cells.width, HEAD_ROWS))
    data, footer = split_footer(rows(tail, cells.height), layout, origin.name)
    kept = (lines >= layout.start) & (np.arange(len(lines)) < tail)
    kept |= np.isin(lines, [row.line for row in data])
    named = pl.DataFrame([cells.to_series(at).alias(n) for n, at in layout.columns.items()])
    piece = Piece(named.filter(pl.Series(kept)), lines[kept], footer=footer)
    return SheetGrid(origin, layout, name, piece)


def _cells(book: "ExcelReader", name: str) -> pl.DataFrame:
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
        .otherwise(text.str.strip_chars(BLANKS).str.strip_suffix(" 00:00:00"))
        .fill_null("")
    )
    texts = load("string")
    if not texts.width:
        return texts
    # The columns go through one query end to end, so that width costs nothing.
    ways = {"text": texts, "number": load("float"), "truth": load("boolean")}
    stacked = pl.DataFrame({way: pl.concat(frame.get_columns()) for way, frame in ways.items()})
    cells, height = stacked.rechunk().select(cell).to_series(), texts.height
    return pl.DataFrame({str(at): cells.slice(at * height, height) for at in range(texts.width)})
