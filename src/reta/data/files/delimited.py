"""Split delimited text into cells: with polars where it is regular, else with `csv`."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from mmap import ACCESS_READ, mmap

import polars as pl

from reta.data.files.blocks import EDGE_BYTES, Block, blocks, count, decoded
from reta.data.files.footer import Footer, split_footer
from reta.data.files.grid import Piece, Request, cells_of
from reta.data.files.layout import HEAD_ROWS, Layout, Row, find_layout
from reta.data.files.options import ReadOptions
from reta.data.files.origin import Origin
from reta.data.files.regular import split_regular
from reta.data.files.remarks import shortened
from reta.data.files.separator import separator
from reta.data.files.spelling import BLANKS
from reta.messages import ReadError, _

_NO_SEPARATOR = "\x1f"
_BLANK_SEPARATED = r'"(?:[^"]|"")*"|[^ \t\r]+'


@dataclass(frozen=True)
class TextGrid:
    origin: Origin
    layout: Layout
    sep: str | None
    encoding: str | None
    quotes_numbers: bool
    sheet: None = None

    def pieces(self) -> Iterator[Callable[[Request], Piece]]:
        for block in blocks(self.origin, self.encoding, self.layout.start - 1):
            yield partial(self._split, block)

    def _split(self, block: Block, request: Request) -> Piece:
        block = _single_spaced(block, self.origin.name) if self.sep == " " else block
        if not block.last:
            sep = self.sep or _NO_SEPARATOR
            typed = [request] if any(request.values()) else []
            for attempt in (*typed, dict.fromkeys(request)):
                if found := split_regular(block.data, self.layout, sep, attempt):
                    return Piece(found[0], found[1] + block.line, block.done, block.encoding)
        rows, footer = list(_rows(block, self.sep, self.origin.name)), None
        if block.last:
            rows, footer = split_footer(rows, self.layout, self.origin.name)
        cells, lines = cells_of([row for row in rows if self._is_record(row)], self.layout)
        return Piece(cells[list(request)], lines, block.done, block.encoding, footer)

    def at_once(self, request: Request) -> Piece | None:
        path, sep = self.origin.path, self.sep or _NO_SEPARATOR
        unchanged = self.encoding is None or self.encoding.lower() in ("utf-8", "utf-8-sig")
        if not (path and unchanged) or self.origin.packing or sep == " ":
            return None
        self.origin.check_unchanged()
        with path.open("rb") as file:
            data = mmap(file.fileno(), 0, access=ACCESS_READ)
        if re.search(rb"\r[^\n]", data[:EDGE_BYTES]) or not self._ends_in_data(data[-EDGE_BYTES:]):
            return None
        if found := split_regular(data, self.layout, sep, request, path):
            return Piece(found[0], found[1] + self.layout.start, 1.0, self.encoding, Footer())
        return None

    def _ends_in_data(self, end: bytes) -> bool:
        lines = end.splitlines(keepends=True)[1:][-20:]
        block = Block(b"".join(lines), self.layout.start + 1, True, 1.0, self.encoding)
        try:
            rows = list(_rows(block, self.sep, self.origin.name))
        except ReadError:
            return False
        data, footer = split_footer(rows, self.layout, self.origin.name)
        return len(data) > 3 and not footer.size

    def _is_record(self, row: Row) -> bool:
        layout = self.layout
        if not row.filled or row.is_aside(self.sep):
            return False
        if row.extent > layout.width:
            message = _(
                "Line {line} of {file} has {found} fields where the table has {expected}: {text}."
                " Look for a decimal comma or a separator inside a value, and put that value in"
                " quotes."
            )
        elif len(row.cells) <= max(layout.columns.values()):
            message = _(
                "Line {line} of {file} has only {found} of the table's {expected} fields: {text}."
                " The file may be cut short. If a value is missing, write NA in its place."
            )
        else:
            return True
        raise ReadError(
            message.format(
                line=row.line,
                file=self.origin.name,
                found=len(row.cells),
                expected=layout.width,
                text=shortened((self.sep or "").join(row.cells)),
            )
        )


def text_grid(origin: Origin, options: ReadOptions) -> TextGrid:
    name = origin.name
    head = _head(origin, options)
    text = decoded(head, name)
    sep = options.sep or separator(text)
    rows = _first_rows(head, sep, name)
    if sep == "\t" and not options.sep and _is_aligned(rows):
        sep, rows = " ", _first_rows(head, " ", name)
    layout = find_layout(rows, name, options, sep or _NO_SEPARATOR)
    quotes_numbers = bool(re.search(r'"-?\d{1,3}\.\d{3}"', text))
    return TextGrid(origin, layout, sep, head.encoding, quotes_numbers)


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


def _first_rows(head: Block, sep: str | None, name: str) -> list[Row]:
    head = _single_spaced(head, name) if sep == " " else head
    rows = (row for row in _rows(head, sep, name, cut=not head.last) if row.filled)
    kept, cells = [], 0
    for row in islice(rows, 5 * HEAD_ROWS):
        kept.append(row)
        cells += 0 if row.is_comment else max(len(row.cells), 25)
        if cells > 25 * HEAD_ROWS and len(kept) > 30:
            break
    return kept


def _is_aligned(rows: list[Row]) -> bool:
    """Whether tabs were doubled to line the columns up, rather than to leave cells empty."""
    wide = [row for row in rows if len(row.filled) > 1 and not row.is_comment]
    spaced = any(" " in cell for row in wide for cell in row.cells)
    even = len({len(row.filled) for row in wide}) == 1
    return even and not spaced and len({row.extent for row in wide}) > 1


def _single_spaced(block: Block, name: str) -> Block:
    lines = pl.Series([decoded(block, name)]).str.split("\n").explode(empty_as_null=False)
    fields = lines.str.extract_all(_BLANK_SEPARATED).list.join(" ")
    return replace(block, data=fields.str.join("\n").item().encode())


def _rows(block: Block, sep: str | None, name: str, cut: bool = False) -> Iterator[Row]:
    """The records of a block. If it was `cut` at any line, the last may be incomplete."""
    source = io.StringIO(decoded(block, name), newline="").readlines()
    # A quote in a comment opens nothing.
    source = [
        line.replace('"', "'") if re.match(r"#[# ]", line) and line.count('"') % 2 else line
        for line in source
    ]
    # A quote left open swallows this last line too, which shows it.
    reader = csv.reader(
        [*source, "\n"], delimiter=sep or _NO_SEPARATOR, skipinitialspace=sep != " "
    )
    closed_well = re.compile(rf'(?:[^"]|"")*+" *(?:[{re.escape(sep or "")}\r\n]|$)')
    start = 0
    try:
        for cells in reader:
            if start < len(source) < reader.line_num and not cut:
                raise csv.Error
            if start < len(source) >= reader.line_num:
                swallowed = "".join(source[start + 1 : reader.line_num])
                if swallowed and not closed_well.match(swallowed):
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
