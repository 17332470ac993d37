"""Which sheet of a workbook holds the table, and where on it the table is."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from reta.messages import ReadError, _, listing
from reta.reader.locating.footer import split_footer
from reta.reader.locating.grid import HeldGrid, Piece
from reta.reader.locating.layout import HEAD_ROWS, Layout, TableInDoubt, find_layout
from reta.reader.locating.rows import Record
from reta.reader.locating.sideways import MOST_LINES, upright
from reta.reader.opening.cells import Worksheet, column_letters, column_number
from reta.reader.opening.origin import Origin
from reta.reader.opening.workbook import Workbook
from reta.reader.options import ReadOptions
from reta.reader.remarks import Remark, remark
from reta.reader.spelling import DASHES


def sheet_grid(origin: Origin, options: ReadOptions) -> HeldGrid:
    """The sheet asked for, else the first that holds a table with numbers."""
    book = Workbook(origin)
    asked = options.sheet and _sheet_name(book.names, options.sheet, origin.name)
    names = [asked] if asked else book.visible()
    grids, errors = [], []
    for name in names:
        try:
            grids.append(_grid(book.sheet(name), origin, options))
        except TableInDoubt:
            raise
        except ReadError as error:
            errors.append(error)
        if grids and _has_measurements(grids[-1]):
            break
    if not grids:
        raise errors[0] if errors else ReadError(_("{file} is empty.").format(file=origin.name))
    grid = grids[-1] if _has_measurements(grids[-1]) else grids[0]
    layout = replace(grid.layout, titles=(*grid.layout.titles, *_legend_elsewhere(book, grid)))
    if others := [name for name in names if name != grid.sheet]:
        note = remark("sheets", file=origin.name, sheet=grid.sheet, others=others)
        layout = replace(layout, notes=(note, *layout.notes))
    return replace(grid, layout=layout)


def _legend_elsewhere(book: Workbook, grid: HeldGrid) -> Iterator[str]:
    """SIDRA explains its symbols on a sheet of notes."""
    notes = [name for name in book.names if re.match(r"(?i)\s*(not[ae]|legend)", name)]
    if notes and any(column.is_in([*DASHES, "X"]).any() for column in grid.piece.cells):
        for name in (name for name in notes if name != grid.sheet):
            rows = book.sheet(name).cells.head(HEAD_ROWS).rows()
            yield from (" ".join(filter(None, row)) for row in rows)


def _has_measurements(grid: HeldGrid) -> bool:
    return len(grid.layout.columns) > 1 and "number" in grid.layout.kinds.values()


def _sheet_name(names: list[str], wanted: str | int, file: str) -> str:
    by_key = {str(at): name for at, name in enumerate(names, 1)}
    if isinstance(wanted, str):
        by_key |= {name.strip().casefold(): name for name in names}
    if found := by_key.get(str(wanted).strip().casefold()):
        return found
    message = _("{file} has no sheet {sheet!r}. Its sheets are {sheets}.")
    raise ReadError(message.format(file=file, sheet=wanted, sheets=listing(map(repr, names), 20)))


def _grid(whole: Worksheet, origin: Origin, options: ReadOptions) -> HeldGrid:
    top, bottom, left, right = options.area
    rows = (whole.rows >= (top or 1)) & (whole.rows <= (bottom or np.inf))
    sheet = _within(whole, rows, column_number(left), column_number(right or "XFD"))
    notes = []
    if not (left or right) and (sides := _main_columns(sheet)):
        sheet = _within(sheet, np.ones(len(sheet.rows), np.bool_), *sides)
        first, last = map(column_letters, sides)
        notes.append(remark("beside", file=origin.name, left=first, right=last))
    cells, lines = sheet.cells, sheet.rows

    def records(start: int, end: int) -> list[Record]:
        return list(map(Record, lines[start:end].tolist(), cells[start:end].rows()))

    if cells.height <= MOST_LINES and (
        turned := upright(records(0, MOST_LINES), origin.name, options)
    ):
        layout, piece = turned
        return HeldGrid(origin, replace(layout, notes=(*layout.notes, *notes)), piece, sheet.name)
    letters = [column_letters(int(at)) for at in sheet.columns]
    layout = find_layout(records(0, HEAD_ROWS), origin.name, options, None, letters)
    tail = max(int(np.searchsorted(lines, layout.start)), cells.height - HEAD_ROWS)
    data, footer = split_footer(records(tail, cells.height), layout, origin.name)
    kept = (lines >= layout.start) & (np.arange(len(lines)) < tail + len(data))
    named = pl.DataFrame([cells.to_series(at).alias(n) for n, at in layout.columns.items()])
    piece = Piece(named.filter(pl.Series(kept)), lines[kept], footer=footer)
    notes += _on_unseen_cells(sheet, layout, piece, origin.name)
    is_known = any(note.key == "merged" for note in notes)
    guessed = [note for note in layout.notes if not (is_known and note.key == "labels once")]
    return HeldGrid(origin, replace(layout, notes=(*guessed, *notes)), piece, sheet.name)


def _within(sheet: Worksheet, rows: np.ndarray, left: int, right: int) -> Worksheet:
    inside = np.flatnonzero((sheet.columns >= left) & (sheet.columns <= right))
    if len(inside) == len(sheet.columns) and rows.all():
        return sheet
    cells = pl.DataFrame([sheet.cells.to_series(at) for at in inside.tolist()])
    if not cells.width:
        return replace(sheet, cells=cells, rows=sheet.rows[:0], columns=inside)
    rows = rows & cells.select(pl.any_horizontal(pl.all() != "")).to_series().to_numpy()
    cells = cells.filter(pl.Series(rows))
    return replace(sheet, cells=cells, rows=sheet.rows[rows], columns=sheet.columns[inside])


def _main_columns(sheet: Worksheet) -> tuple[int, int] | None:
    """The sides of the fullest table, if an empty column parts it from cells on other rows."""
    if not sheet.cells.width:
        return None
    filled = sheet.cells.head(HEAD_ROWS).select(pl.all() != "").to_numpy().astype(np.bool_)
    gaps = [-1, *np.flatnonzero(~filled.any(axis=0)).tolist(), filled.shape[1]]
    blocks = [slice(a + 1, b) for a, b in pairwise(gaps) if b > a + 1]
    if len(blocks) < 2:
        return None
    main = filled[:, max(blocks, key=lambda block: filled[:, block].sum())].sum(axis=1)
    rows = np.flatnonzero(2 * main > main.max())

    def belongs(block: slice) -> bool:
        own = np.asarray(filled[rows, block].any(axis=1))
        return bool(own.mean() > 0.8 or (own[0] and block.stop - block.start == 1))

    joined = list(filter(belongs, blocks))
    if (joined[0], joined[-1]) == (blocks[0], blocks[-1]):
        return None
    return int(sheet.columns[joined[0].start]), int(sheet.columns[joined[-1].stop - 1])


def _on_unseen_cells(sheet: Worksheet, layout: Layout, piece: Piece, file: str) -> list[Remark]:
    """Merged cells and hidden rows make the table differ from what its owner sees."""
    notes, lines = [], piece.lines
    places = {int(sheet.columns[at]): name for name, at in layout.columns.items()}
    numeric = {int(sheet.columns[at]) for at in layout.kinds}
    merged = [
        (cells.top, places[cells.left])
        for cells in sheet.merged
        if cells.left in places and len(lines) and lines[0] <= cells.top <= lines[-1]
        if cells.bottom > cells.top or cells.left in numeric
    ]
    if merged:
        names = list(dict.fromkeys(name for _line, name in merged))
        notes.append(remark("merged", file=file, line=min(merged)[0], names=names))
    if sheet.hidden_rows and (hidden := sheet.hidden_rows.intersection(lines.tolist())):
        notes.append(remark("hidden", file=file, line=min(hidden), count=len(hidden)))
    return notes
