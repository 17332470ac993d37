"""Split delimited text into cells: with polars where it is regular, else with `csv`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import starmap
from mmap import ACCESS_READ, mmap

import numpy as np
import polars as pl

from reta.messages import ReadError
from reta.reader.locating.blocks import EDGE_BYTES, TextBlock, blocks, count, decoded
from reta.reader.locating.dialect import Dialect, find_dialect, records_of, row_of
from reta.reader.locating.footer import Footer, split_footer
from reta.reader.locating.grid import ColumnHints, Piece
from reta.reader.locating.layout import HEAD_ROWS, Layout
from reta.reader.locating.regular import split_regular
from reta.reader.locating.rows import Record
from reta.reader.locating.separator import separator
from reta.reader.opening.origin import Origin
from reta.reader.options import ReadOptions
from reta.reader.questions import UnsettledFile
from reta.reader.reading import LeftOut
from reta.reader.remarks import Cell, remark

_TAIL_ROWS = 12


@dataclass(frozen=True)
class TextGrid:
    """The table of one text file, read a block at a time."""

    origin: Origin
    layout: Layout
    dialect: Dialect
    encoding: str | None
    quotes_numbers: bool
    pads: bool  # whether a line may leave out the empty fields at its end
    sheet: None = None

    @property
    def sep(self) -> str | None:
        return self.dialect.sep

    def pieces(self) -> Iterator[Callable[[ColumnHints], Piece]]:
        start, bottom, fields = self.layout.start, self.layout.area.bottom, self.layout.fields
        for block in blocks(self.origin, self.encoding, start - 1, bottom, fields):
            yield partial(self._split, block)

    def _split(self, block: TextBlock, hints: ColumnHints) -> Piece:
        name, layout, mark = self.origin.name, self.layout, self.dialect.mark
        block = self.dialect.marked(block, name)
        if not block.last:
            typed = [hints] if any(hints.values()) else []
            for attempt in (*typed, dict.fromkeys(hints)):
                if piece := split_regular(block.data, block.line, layout, mark, self.pads, attempt):
                    return replace(piece, done=block.done, encoding=block.encoding)
        records, footer = list(records_of(block, mark, name)), None
        rows: list[Record] = []
        if block.last:
            rows, footer = split_footer(list(starmap(row_of, records)), layout, name)
            records = [(row.line, row.cells) for row in rows]
        # A full line that is no comment needs no closer look.
        odd = [
            row_of(line, cells)
            for line, cells in records
            if len(cells) != layout.width or not cells[-1].strip() or "#" in cells[0]
        ]
        asides = {row.line: row.text for row in odd if not self._is_record(row)}
        records = [record for record in records if record[0] not in asides]
        comments = [LeftOut(name, at, at, "comment", text) for at, text in asides.items() if text]
        tail = [row for row in rows[-_TAIL_ROWS:] if row.line not in asides]
        texts = [
            pl.Series(name, [row[at] if at < len(row) else "" for _line, row in records], pl.String)
            for name, at in ((name, layout.columns[name]) for name in hints)
        ]
        lines = np.array([line for line, _cells in records], np.int64)
        short = [line for line, cells in records if len(cells) <= layout.last]
        cells = pl.DataFrame(texts)
        return Piece(cells, lines, block.done, block.encoding, footer, short, comments, tail)

    def at_once(self, hints: ColumnHints) -> Piece | None:
        path, layout = self.origin.path, self.layout
        unchanged = self.encoding is None or self.encoding.lower() in ("utf-8", "utf-8-sig")
        if (
            not (path and unchanged)
            or self.origin.packing
            or self.dialect != Dialect(self.sep)
            or layout.area.bottom
        ):
            return None
        self.origin.check_unchanged()
        with path.open("rb") as file:
            data = mmap(file.fileno(), 0, access=ACCESS_READ)
        if re.search(rb"\r[^\n]", data[:EDGE_BYTES]) or not (tail := self._last_rows(data)):
            return None
        mark = self.dialect.mark
        piece = split_regular(data, layout.start, layout, mark, self.pads, hints, path)
        return piece and replace(piece, encoding=self.encoding, footer=Footer(), tail=tail)

    def _last_rows(self, data: mmap) -> list[Record]:
        """None, unless the file ends in rows of data."""
        lines = data[-max(EDGE_BYTES, 200 * self.layout.fields) :].splitlines(keepends=True)
        block = TextBlock(
            b"".join(lines[1:][-_TAIL_ROWS:]), self.layout.start + 1, True, 1.0, self.encoding
        )
        try:
            rows = list(starmap(row_of, records_of(block, self.dialect.mark, self.origin.name)))
        except ReadError:
            return []
        kept, footer = split_footer(rows, self.layout, self.origin.name)
        return kept if len(kept) > 3 and not footer.left_out else []

    def _is_record(self, row: Record) -> bool:
        layout = self.layout
        if not row.filled:
            return False
        if row.is_aside(self.sep):
            return row.is_complete(layout.kinds, layout.fields)
        if row.extent > layout.width:
            key = "long line"
        elif not layout.is_short(row) or (self.pads and len(row.cells) > 1):
            return True
        else:
            key = "lone text" if row.kinds == ["word"] else "short line"
        text = (self.sep or "").join(row.cells)
        cell = Cell(self.origin.name, row.line, text)
        is_typo = row.tally(layout.kinds)[0] > 0  # and no heading of what lies below the table
        said = remark(key, cell, found=len(row.cells), expected=layout.width, is_typo=is_typo)
        raise UnsettledFile.of(said.then(layout.advice(row.line)))


def text_grid(origin: Origin, options: ReadOptions) -> TextGrid:
    head = _head(origin, options)
    text = decoded(head, origin.name)
    dialect, layout, rows = find_dialect(head, options.sep or separator(text), origin.name, options)
    quotes_numbers = bool(re.search(r'"-?\d{1,3}\.\d{3}"', text))
    # Between blanks nothing shows which field is missing. Nor does it if no line has them all.
    pads = not dialect.field and any(
        r.line >= layout.start and not layout.is_short(r) for r in rows
    )
    return TextGrid(origin, layout, dialect, head.encoding, quotes_numbers, pads)


def _head(origin: Origin, options: ReadOptions) -> TextBlock:
    """Enough of the start of a file to hold its titles, its header and some rows."""
    head = None
    for block in blocks(origin, options.encoding, (options.area.top or 1) - 1, options.area.bottom):
        head = replace(block, data=head.data + block.data, line=head.line) if head else block
        if count(head.data, "\n") > 30:
            break
    assert head is not None
    if head.last:
        return head
    return replace(head, data=b"\n".join(head.data.split(b"\n", 5 * HEAD_ROWS)[:-1]))
