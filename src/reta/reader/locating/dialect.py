"""How the lines of a text file part into fields, and their splitting by `csv`."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl

from reta.messages import ReadError, _
from reta.reader.locating.blocks import TextBlock, decoded
from reta.reader.locating.layout import HEAD_ROWS, Layout, TableInDoubt, find_layout
from reta.reader.locating.rows import Record
from reta.reader.opening.cells import column_number
from reta.reader.options import ReadOptions
from reta.reader.remarks import shortened
from reta.reader.spelling import BLANKS

_NO_SEPARATOR = "\x1f"
_WORD = r'"(?:[^"\\]|""|\\"?)*"|[^ \t\r]+'
_WORD_AND_UNIT = _WORD + r"(?: \([^\d\s()]+\))?"
# A field of aligned columns, which may hold single spaces.
_WORDS = r"[^ \t\r]+(?: [^ \t\r]+)*"
_FLAGS = re.compile(rb" (?<=[0-9:] )[a-z@CN]{0,5}(?=[\t\r\n]|$)")


@dataclass(frozen=True)
class Dialect:
    """What parts the fields of a line."""

    sep: str | None
    field: str | None = None  # what a field looks like, where blanks separate them
    has_flags: bool = False  # Eurostat's letters after a value, as in "6.3 p"

    @property
    def mark(self) -> str:
        """What stands between the fields of a `marked` block."""
        return _NO_SEPARATOR if self.sep in (" ", None) else self.sep

    def marked(self, block: TextBlock, name: str) -> TextBlock:
        if self.has_flags:
            return replace(block, data=_FLAGS.sub(b"", block.data))
        if not self.field:
            return block
        lines = pl.Series([decoded(block, name)]).str.split("\n").explode(empty_as_null=False)
        fields = lines.str.extract_all(self.field).list.join(self.mark)
        # R writes a quote inside a field as \".
        text = fields.str.join("\n").str.replace_all(r'\\"', '""')
        return replace(block, data=text.item().encode())


def find_dialect(
    head: TextBlock, sep: str | None, name: str, options: ReadOptions
) -> tuple[Dialect, Layout, list[Record]]:
    """Blanks may part the columns or stand inside a value: take the way that fits most rows."""
    spaced = [Dialect(" ", field) for field in (_WORD, _WORD_AND_UNIT, _WORDS)]
    is_eurostat = sep == "\t" and bool(re.match(rb"(?i)[\w,]+\\time(?:_period)?\t", head.data))
    ways = spaced if sep == " " else [Dialect(sep, has_flags=is_eurostat)]
    if not (options.sep or is_eurostat) and sep in ("\t", " "):
        ways = [*ways, Dialect(None)] if sep == " " else [*ways, *spaced]
    tables, errors = [], []
    for dialect in ways:
        try:
            rows = _first_rows(dialect.marked(head, name), dialect.mark, name)
            layout = _layout(rows, name, options, dialect.sep or _NO_SEPARATOR)
        except TableInDoubt:
            raise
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


def _layout(rows: list[Record], name: str, options: ReadOptions, sep: str) -> Layout:
    """The letters of a range count the fields, as a spreadsheet would show them."""
    _top, _bottom, left, right = options.area
    if not (left or right):
        return find_layout(rows, name, options, sep)
    first, last = max(column_number(left) - 1, 0), column_number(right) or None
    inside = [replace(row, cells=[*[""] * first, *row.cells[first:last]]) for row in rows]
    layout = find_layout(inside, name, options, sep)
    fields = max(len(row.cells) for row in rows)
    return replace(layout, width=fields, fields=max(fields, layout.fields))


def _first_rows(head: TextBlock, mark: str, name: str) -> list[Record]:
    lines = head.data.split(b"\n", 5 * HEAD_ROWS)
    quoted = {head.line + at for at, line in enumerate(lines) if line.startswith(b'"')}
    records = records_of(head, mark, name, cut=not head.last)
    rows = (row for line, cells in records if (row := row_of(line, cells, line in quoted)).filled)
    kept, cells = [], 0
    for row in islice(rows, 5 * HEAD_ROWS):
        kept.append(row)
        cells += 0 if row.is_comment else max(len(row.cells), 12)
        if cells > 12 * HEAD_ROWS and len(kept) > (30 if len(row.cells) < 1000 else 10):
            break
    return kept


def row_of(line: int, cells: Sequence[str], quoted: bool = False) -> Record:
    return Record(line, [cell.strip(BLANKS) for cell in cells], quoted)


def records_of(
    block: TextBlock, mark: str, name: str, cut: bool = False
) -> Iterator[tuple[int, Sequence[str]]]:
    """Each record with its line. In a block `cut` at any line, the last may be incomplete."""
    source = io.StringIO(decoded(block, name), newline="").readlines()
    # A quote in a comment opens nothing.
    source = [
        line.replace('"', "'")
        if line.startswith(("# ", "##", "#\x1f")) and line.count('"') % 2
        else line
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
                if reader.line_num > start + 1 and not re.match(
                    closed_well, "".join(source[start + 1 : reader.line_num])
                ):
                    raise csv.Error
                yield block.line + start, cells
            start = reader.line_num
    except csv.Error:
        message = _(
            "Line {line} of {file} opens a quote that is never closed, or has a field too long to"
            " read: {text}."
        )
        text = shortened(source[start])
        raise ReadError(message.format(line=block.line + start, file=name, text=text)) from None
