"""The call of read.csv that finds a text file's table, and the steps that follow it."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from reta.data.columns import Ints
from reta.reader.delimited import text_grid
from reta.reader.opening.origin import Origin
from reta.reader.reading import Reading
from reta.report.scripts import r_syntax as r
from reta.report.scripts.datasets import Dataset
from reta.report.scripts.lines import enclosed
from reta.report.scripts.r_columns import (
    Conversion,
    Steps,
    conversions,
    converted,
    selection,
    to_all,
)

_TRIED_BYTES = 2_000_000
_TRIM = r'trimws, whitespace = "[\\h\\v]"'
# A column of nothing else is not left as text by read.csv.
_NOT_TEXT = r"(?i)^(t|f|true|false|na|nan|[-+]?(inf(inity)?|0x\w+|[0-9.,]+([de][-+]?\d+)?i?))?$"


class _Record(NamedTuple):
    lines: range
    cells: list[str]


@dataclass(frozen=True)
class _Start:
    """The start of a file, from its header on, as R will split it."""

    lines: list[str]
    records: list[_Record]
    rows: list[_Record]  # the records that are data
    is_whole: bool
    has_mark: bool  # of byte order

    @property
    def dropped(self) -> list[int]:
        """The lines among the rows that hold something else, such as a comment."""
        starts, first, last = {row.lines[0] for row in self.rows}, self.rows[0], self.rows[-1]
        between = (r for r in self.records if first.lines[0] < r.lines[0] < last.lines[0])
        return [
            line for record in between if record.lines[0] not in starts for line in record.lines
        ]


def delimited(dataset: Dataset, reading: Reading, origin: Origin, path: str) -> Steps | None:
    columns, table = text_grid(origin, reading.options).layout.columns, dataset.variable
    places = {name: columns[name] for name in dataset.columns}
    start = _start(reading, origin)
    if start is None or min(len(row.cells) for row in start.rows) <= max(places.values()):
        return None
    is_named = reading.header and _names_match(start, places)
    cells = pl.DataFrame(
        {name: [row.cells[at] for row in start.rows] for name, at in places.items()}
    )
    trimmed = pl.DataFrame([column.str.strip_chars() for column in cells])
    found = conversions(dataset, trimmed, reading, start.is_whole)
    arguments = _arguments(start, reading, path, is_named)
    if found is None or arguments is None:
        return None
    after = [] if is_named else selection(table, places)
    if cells.equals(trimmed) and (automatic := _automatic(found, cells)) is not None:
        arguments += automatic
        found = {name: Conversion(each.code) for name, each in found.items() if not each.dec}
    else:
        arguments.append('colClasses = "character"')
        after += [] if cells.equals(trimmed) else [to_all(table, _TRIM)]
    lines = [enclosed(f"{table} <- read.csv(", arguments), *after, *converted(table, found)]
    return Steps(lines, None if start.is_whole else cells.height)


def _start(reading: Reading, origin: Origin) -> _Start | None:
    with origin.opened() as (file, _stored):
        head = file.read(_TRIED_BYTES)
    is_whole, count = len(head) < _TRIED_BYTES, reading.rows
    if not is_whole and count and reading.line(count - 1) - reading.line(0) >= count:
        return None  # some lines are not rows, and they may lie beyond those tried
    content = head.decode(reading.encoding or "utf-8", "replace").removeprefix("\ufeff")
    lines = io.StringIO(content, newline="").readlines()[: None if is_whole else -1]
    try:
        records = list(_records(lines, reading.skip + 1, reading.sep or "\t"))
    except csv.Error:
        return None
    wanted = _row_lines(reading, min(count or len(lines), len(lines)))
    starts = set(wanted[wanted <= len(lines)].tolist())
    rows = [record for record in records if record.lines[0] in starts]
    if not rows or len(rows) < len(starts):
        return None
    return _Start(lines, records, rows, is_whole, head.startswith(codecs.BOM_UTF8))


def _records(lines: Sequence[str], start: int, sep: str) -> Iterator[_Record]:
    """From line `start` on, without empty lines, which R skips."""
    if sep == " ":
        for number, line in enumerate(lines[start - 1 :], start):
            if found := re.findall(r'"([^"]*)"|([^ \t\r\n]+)', line):
                yield _Record(range(number, number + 1), ["".join(each) for each in found])
        return
    reader, first = csv.reader(lines[start - 1 :], delimiter=sep, skipinitialspace=True), start
    for cells in reader:
        if cells:
            yield _Record(range(first, start + reader.line_num), cells)
        first = start + reader.line_num


def _row_lines(reading: Reading, rows: int) -> Ints:
    """`reading.line` of the first `rows` rows at once."""
    if reading.places is None:
        return reading.line(0) + np.arange(rows)
    starts, lines = np.concatenate(reading.places.runs, axis=1)
    run = np.searchsorted(starts, np.arange(rows), "right") - 1
    return np.asarray(lines[run] + np.arange(rows) - starts[run])


def _names_match(start: _Start, places: Mapping[str, int]) -> bool:
    """Whether R, told that there is a header, would give these columns their names."""
    header = [cell.strip(" \t") for cell in start.records[0].cells]
    is_regular = all(header) and {len(row.cells) for row in start.rows} == {len(header)}
    is_next = start.rows[0] in start.records[1:2]
    return is_regular and is_next and all(header[at] == name for name, at in places.items())


def _arguments(start: _Start, reading: Reading, path: str, is_named: bool) -> list[str] | None:
    """Those that find the table and split its lines."""
    sep, dropped = reading.sep or "\t", start.dropped
    first = (start.records if is_named else start.rows)[0].lines[0]
    numbers = sorted({*range(first, start.rows[-1].lines[-1] + 1)}.difference(dropped))
    body = "".join(start.lines[number - 1] for number in numbers)
    quoting = _quoting(body, sep)
    if quoting is None or len(r.runs(dropped)) > r.MOST_RUNS:
        return None
    file, encoding = r.text(path), _encoding(reading, start.has_mark)
    if dropped:
        file = f"file({file}, encoding = {encoding})" if encoding else file
        file = f"text = readLines({file})[-c({', '.join(r.runs(dropped))})]"
    has_more = start.records[-1] is not start.rows[-1] if start.is_whole else reading.footer_lines
    widths, header = {len(row.cells) for row in start.rows}, start.records[0].cells
    wanted = {
        "header = FALSE": not is_named,
        f"sep = {r.text(sep.strip(' '))}": sep != ",",
        f"skip = {first - 1}": first > 1,
        f"nrows = {reading.rows}": reading.rows and has_more,
        "check.names = FALSE": is_named and any(r.name(cell) != cell for cell in header),
        f"col.names = 1:{max(widths)}": len(widths) > 1,  # R would count them in five lines only
        "strip.white = TRUE": sep != " " and re.search(f"(?m)(?:^|{re.escape(sep)}) ", body),
        f"fileEncoding = {encoding}": encoding and not dropped,
    }
    return [file, *(argument for argument, is_needed in wanted.items() if is_needed), *quoting]


def _quoting(body: str, sep: str) -> list[str] | None:
    """To R, a quote in the middle of a field, as in 5" pipe, opens a quotation too."""
    before = r"\s" if sep == " " else re.escape(sep) + r"\r\n"
    rest, quotations = re.subn(f'(?<![^{before}]) *+"(?:[^"]|"")*+"', "", body)
    if '"' not in rest:
        return []
    return None if quotations else ['quote = ""']


def _encoding(reading: Reading, has_mark: bool) -> str | None:
    name = codecs.lookup(reading.encoding or "utf-8").name
    if name.startswith("utf-8"):  # R's own since 4.2
        return '"UTF-8-BOM"' if has_mark else None
    return r.text(re.sub(r"^ISO(?=\d)", "ISO-", re.sub("-(?=[LB]E)", "", name.upper())))


def _automatic(found: Mapping[str, Conversion], cells: pl.DataFrame) -> list[str] | None:
    """The arguments with which read.csv does all the rewriting, and converts bare numbers."""
    marks = {c.dec for name, c in found.items() if c.dec and cells[name].str.contains("[.,]").any()}
    missing = {cell for each in found.values() for cell in each.rewritten}
    for name, each in found.items():
        own = cells[name].filter(~cells[name].is_in(list(each.rewritten)))
        is_misread = not each.dec and own.str.contains(_NOT_TEXT).all()
        if any(each.rewritten.values()) or own.is_in(list(missing)).any() or is_misread:
            return None
    if len(marks) > 1:
        return None
    # An empty cell is missing among numbers, but not among words.
    has_empty_words = any("" in each.rewritten for each in found.values() if not each.dec)
    is_usual = missing <= {"", "NA"} and not has_empty_words
    words = [] if is_usual else [f"na.strings = {r.vector(sorted(missing | {'NA'}))}"]
    return [*['dec = ","'] * ("," in marks), *words]
