"""Split delimited text into cells: with polars where it is regular, else with `csv`."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest
from mmap import ACCESS_READ, mmap

import numpy as np
import polars as pl

from reta.data.files.blocks import EDGE_BYTES, Block, blocks, count, decoded
from reta.data.files.footer import Footer, split_footer
from reta.data.files.grid import Piece, Request
from reta.data.files.layout import HEAD_ROWS, Layout, find_layout
from reta.data.files.options import ReadOptions
from reta.data.files.origin import Origin
from reta.data.files.regular import split_regular
from reta.data.files.remarks import remark, shortened
from reta.data.files.rows import Row
from reta.data.files.separator import separator
from reta.data.files.spelling import BLANKS
from reta.data.files.totals import below_opening_total
from reta.messages import ReadError, _

_NO_SEPARATOR = "\x1f"
# A field between blanks. A unit in brackets belongs to the name before it.
_WORD = r'"(?:[^"\\]|""|\\"?)*"|[^ \t\r(][^ \t\r]*(?: \([^\d\s()]+\))?|[^ \t\r]+'
# A field of aligned columns, which may hold single spaces.
_WORDS = r"[^ \t\r]+(?: [^ \t\r]+)*"


@dataclass(frozen=True)
class _Dialect:
    sep: str | None
    field: str | None = None  # what a field looks like, where blanks separate them

    @property
    def mark(self) -> str:
        """What stands between the fields of a `marked` block."""
        return _NO_SEPARATOR if self.sep in (" ", None) else self.sep

    def marked(self, block: Block, name: str) -> Block:
        if not self.field:
            return block
        lines = pl.Series([decoded(block, name)]).str.split("\n").explode(empty_as_null=False)
        fields = lines.str.extract_all(self.field).list.join(self.mark)
        # R writes a quote inside a field as \".
        text = fields.str.join("\n").str.replace_all(r'\\"', '""')
        return replace(block, data=text.item().encode())


@dataclass(frozen=True)
class TextGrid:
    origin: Origin
    layout: Layout
    dialect: _Dialect
    encoding: str | None
    quotes_numbers: bool
    pads: bool  # whether a line may leave out the empty fields at its end
    sheet: None = None

    @property
    def sep(self) -> str | None:
        return self.dialect.sep

    def pieces(self) -> Iterator[Callable[[Request], Piece]]:
        for block in blocks(self.origin, self.encoding, self.layout.start - 1, self.layout.fields):
            yield partial(self._split, block)

    def _split(self, block: Block, request: Request) -> Piece:
        name, layout, mark = self.origin.name, self.layout, self.dialect.mark
        block = self.dialect.marked(block, name)
        if not block.last:
            typed = [request] if any(request.values()) else []
            for attempt in (*typed, dict.fromkeys(request)):
                if piece := split_regular(block.data, block.line, layout, mark, self.pads, attempt):
                    return replace(piece, done=block.done, encoding=block.encoding)
        rows, footer = list(_rows(block, mark, name)), None
        if block.last:
            rows, footer = split_footer(rows, layout, name)
        rows = [row for row in rows if self._is_record(row)]
        columns = list(zip_longest(*(row.cells for row in rows), fillvalue=""))
        empty = [""] * len(rows)
        cells = [
            pl.Series(name, columns[at] if at < len(columns) else empty, pl.String)
            for name, at in ((name, layout.columns[name]) for name in request)
        ]
        lines = np.array([row.line for row in rows], np.int64)
        short = [row.line for row in rows if layout.is_short(row)]
        return Piece(pl.DataFrame(cells), lines, block.done, block.encoding, footer, short)

    def at_once(self, request: Request) -> Piece | None:
        path, layout = self.origin.path, self.layout
        unchanged = self.encoding is None or self.encoding.lower() in ("utf-8", "utf-8-sig")
        if not (path and unchanged) or self.origin.packing or self.dialect.field:
            return None
        self.origin.check_unchanged()
        with path.open("rb") as file:
            data = mmap(file.fileno(), 0, access=ACCESS_READ)
        if re.search(rb"\r[^\n]", data[:EDGE_BYTES]) or not self._ends_in_data(data):
            return None
        mark = self.dialect.mark
        piece = split_regular(data, layout.start, layout, mark, self.pads, request, path)
        return piece and replace(piece, encoding=self.encoding, footer=Footer())

    def _ends_in_data(self, data: mmap) -> bool:
        lines = data[-max(EDGE_BYTES, 200 * self.layout.fields) :].splitlines(keepends=True)
        block = Block(b"".join(lines[1:][-8:]), self.layout.start + 1, True, 1.0, self.encoding)
        try:
            rows = list(_rows(block, self.dialect.mark, self.origin.name))
        except ReadError:
            return False
        kept, footer = split_footer(rows, self.layout, self.origin.name)
        return len(kept) > 3 and not footer.size

    def _is_record(self, row: Row) -> bool:
        layout = self.layout
        if not row.filled or row.is_aside(self.sep):
            return False
        if row.extent > layout.width:
            key = "long line"
        elif not layout.is_short(row) or (self.pads and len(row.cells) > 1):
            return True
        else:
            key = "lone text" if row.kinds == ["word"] else "short line"
        text = (self.sep or "").join(row.cells)
        cell = row.quote(self.origin.name)._replace(value=text)
        raise ReadError(str(remark(key, cell, found=len(row.cells), expected=layout.width)))


def text_grid(origin: Origin, options: ReadOptions) -> TextGrid:
    head = _head(origin, options)
    text = decoded(head, origin.name)
    dialect, layout, rows = _table(head, options.sep or separator(text), origin.name, options)
    layout = below_opening_total(rows, layout, origin.name)
    quotes_numbers = bool(re.search(r'"-?\d{1,3}\.\d{3}"', text))
    # Between blanks nothing shows which field is missing. Nor does it if no line has them all.
    pads = not dialect.field and any(
        r.line >= layout.start and not layout.is_short(r) for r in rows
    )
    return TextGrid(origin, layout, dialect, head.encoding, quotes_numbers, pads)


def _table(
    head: Block, sep: str | None, name: str, options: ReadOptions
) -> tuple[_Dialect, Layout, list[Row]]:
    """Blanks may part the columns or stand inside a value: take the way that fits most rows."""
    spaced = [_Dialect(" ", _WORD), _Dialect(" ", _WORDS)]
    ways = spaced if sep == " " else [_Dialect(sep)]
    if not options.sep and sep in ("\t", " "):
        ways = [*ways, _Dialect(None)] if sep == " " else [*ways, *spaced]
    tables, errors = [], []
    for dialect in ways:
        try:
            rows = _first_rows(dialect.marked(head, name), dialect.mark, name)
            layout = find_layout(rows, name, options, dialect.sep or _NO_SEPARATOR)
        except ReadError as error:
            errors.append(error)
            continue
        if len(ways) == 1:
            return dialect, layout, rows
        if dialect.sep is None and "number" in layout.kinds.values():
            continue  # 100 200 is two numbers, and not one with a space between its thousands
        body = [row for row in rows if row.line >= layout.start and not row.is_aside(dialect.sep)]
        even = [row for row in body if row.extent <= layout.width and not layout.is_short(row)]
        sound = sum(bool(layout.kinds) and not row.strays(layout.kinds) for row in even)
        score = (sound + layout.header, 0) if sound else (0, len(even))
        tables.append((score, (dialect, layout, rows)))
        if sound == len(body) and layout.header:
            break
    if not tables:
        raise errors[0]
    return max(tables, key=lambda table: table[0])[1]


def _head(origin: Origin, options: ReadOptions) -> Block:
    """Enough of the start of a file to hold its titles, its header and some rows."""
    head = None
    for block in blocks(origin, options.encoding, options.skip or 0):
        head = replace(block, data=head.data + block.data, line=head.line) if head else block
        if count(head.data, "\n") > 30:
            break
    assert head is not None
    if head.last:
        return head
    return replace(head, data=b"\n".join(head.data.split(b"\n", 5 * HEAD_ROWS)[:-1]))


def _first_rows(head: Block, mark: str, name: str) -> list[Row]:
    rows = (row for row in _rows(head, mark, name, cut=not head.last) if row.filled)
    kept, cells = [], 0
    for row in islice(rows, 5 * HEAD_ROWS):
        kept.append(row)
        cells += 0 if row.is_comment else max(len(row.cells), 25)
        if cells > 25 * HEAD_ROWS and len(kept) > 30:
            break
    return kept


def _rows(block: Block, mark: str, name: str, cut: bool = False) -> Iterator[Row]:
    """The records of a block. If it was `cut` at any line, the last may be incomplete."""
    source = io.StringIO(decoded(block, name), newline="").readlines()
    # A quote in a comment opens nothing.
    source = [
        line.replace('"', "'") if re.match(r"#[# \x1f]", line) and line.count('"') % 2 else line
        for line in source
    ]
    # A quote left open swallows this last line too, which shows it.
    reader = csv.reader([*source, "\n"], delimiter=mark, skipinitialspace=True)
    closed_well = rf'(?:[^"]|"")*+" *(?:[{re.escape(mark)}\r\n]|$)'
    start = 0
    try:
        for cells in reader:
            if start < len(source) < reader.line_num and not cut:
                raise csv.Error
            if start < len(source) >= reader.line_num:
                swallowed = "".join(source[start + 1 : reader.line_num])
                if swallowed and not re.match(closed_well, swallowed):
                    raise csv.Error
                trimmed = [cell.strip(BLANKS) for cell in cells]
                yield Row(block.line + start, trimmed, source[start].startswith('"'))
            start = reader.line_num
    except csv.Error:
        message = _(
            "Line {line} of {file} opens a quote that is never closed, or has a field too long to"
            " read: {text}."
        )
        text = shortened(source[start])
        raise ReadError(message.format(line=block.line + start, file=name, text=text)) from None
