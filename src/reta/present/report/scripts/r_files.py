"""The R that reads a user's file as it is. Each function gives None where R has no such step."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from reta.data.columns import Ints
from reta.data.files import Reading
from reta.data.files.delimited import text_grid
from reta.data.files.origin import Origin, origins
from reta.data.files.sheets import sheet_grid
from reta.data.files.spelling import STORED
from reta.messages import RetaError
from reta.present.report.scripts import r_syntax as r
from reta.present.report.scripts.datasets import Dataset
from reta.present.report.scripts.lines import enclosed
from reta.present.report.scripts.r_columns import Conversion, conversion

_TRIED_BYTES = 8_000_000
_MOST_RUNS = 60
_READERS = {
    "parquet": "nanoparquet::read_parquet",
    "spss": "haven::read_sav",
    "stata": "haven::read_dta",
    "sas": "haven::read_sas",
    "xport": "haven::read_xpt",
}
_AUTOMATIC = (
    r"(?i)^(t|f|true|false|na|nan|[-+]?(inf(inity)?|0x[0-9a-f]+|[0-9.,]+([de][-+]?\d+)?i?))?$"
)


def file_lines(dataset: Dataset) -> list[str] | None:
    reading = dataset.reading
    if reading is None or dataset.path is None or len(reading.paths) > 1:
        return None
    if reading.format in _READERS:
        return _stored(dataset, reading, dataset.path)
    try:
        (origin,) = origins(reading.paths[0] if reading.paths else reading.name)
    except RetaError:
        return None
    if reading.format == "text" and origin.packing != "zip":
        return _delimited(dataset, reading, origin, dataset.path)
    if reading.format in ("xls", "xlsx") and not origin.packing and reading.paths:
        return _sheet(dataset, reading, origin, dataset.path)
    return None


@dataclass(frozen=True)
class _Record:
    lines: range
    cells: list[str]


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


def _delimited(dataset: Dataset, reading: Reading, origin: Origin, path: str) -> list[str] | None:
    layout, sep = text_grid(origin, reading.options).layout, reading.sep or "\t"
    with origin.opened() as (file, _stored):
        head = file.read(_TRIED_BYTES)
    is_whole, rows = len(head) < _TRIED_BYTES, reading.rows
    content = head.decode(reading.encoding or "utf-8", "replace").removeprefix("\ufeff")
    lines = io.StringIO(content, newline="").readlines()[: None if is_whole else -1]
    if not is_whole and rows and reading.line(rows - 1) - reading.line(0) >= rows:
        return None  # lines were passed over beyond those that can be tried
    try:
        records = list(_records(lines, layout.skip + 1, sep))
    except csv.Error:
        return None
    wanted = _row_lines(reading, min(rows or len(lines), len(lines)))
    starts = set(wanted[wanted <= len(lines)].tolist())
    kept = [record for record in records if record.lines[0] in starts]
    if not kept or len(kept) < len(starts):
        return None

    places = {name: layout.columns[name] for name in dataset.columns}
    header, widths = records[0].cells, {len(record.cells) for record in kept}
    if min(widths) <= max(places.values()):
        return None
    first, last = kept[0].lines[0], kept[-1].lines[-1]
    dropped = [
        line
        for record in records
        if record.lines[0] not in starts and first < record.lines[0] < last
        for line in record.lines
    ]
    is_named = reading.header and all(header) and records[1] is kept[0] and widths == {len(header)}
    is_named = is_named and all(header[at].strip(" \t") == name for name, at in places.items())
    first = layout.skip + 1 if is_named else first
    left_out = set(dropped)
    body = "".join(
        line for at, line in enumerate(lines[first - 1 : last], first) if at not in left_out
    )
    quoting = _quoting(body, sep)
    if quoting is None or len(r.runs(dropped)) > _MOST_RUNS:
        return None

    options = {} if is_named else {"header": "FALSE"}
    options |= {} if sep == "," else {"sep": r.text(sep.strip(" "))}
    options |= {"skip": str(first - 1)} if first > 1 else {}
    if rows and (records[-1] is not kept[-1] if is_whole else reading.footer_lines):
        options["nrows"] = str(rows)
    options |= quoting
    if is_named and any(r.name(cell) != cell for cell in header):
        options["check.names"] = "FALSE"
    if len(widths) > 1:  # R counts the columns in the first five lines only
        options["col.names"] = f"1:{max(widths)}"
    if sep != " " and re.search(f"(?m)(?:^|{re.escape(sep)}) ", body):
        options["strip.white"] = "TRUE"
    where, encoding = r.text(path), _encoding(reading, head)
    if dropped:
        where = f"file({where}, encoding = {encoding})" if encoding else where
        where = f"text = readLines({where})[-c({', '.join(r.runs(dropped))})]"
    elif encoding:
        options["fileEncoding"] = encoding

    cells = pl.DataFrame({name: [each.cells[at] for each in kept] for name, at in places.items()})
    trimmed = _trimmed(cells)
    if (found := _conversions(dataset, trimmed, reading, is_whole)) is None:
        return None
    after = [] if is_named else _selection(dataset, places, "")
    if cells.equals(trimmed) and (automatic := _automatic(found, cells)) is not None:
        options |= automatic
        found = {name: Conversion(each.code) for name, each in found.items() if not each.dec}
    else:
        options |= {"colClasses": '"character"'}
        after += [] if cells.equals(trimmed) else [_to_all(dataset, _TRIM)]
    arguments = [where, *(f"{key} = {value}" for key, value in options.items())]
    call = enclosed(f"{dataset.variable} <- read.csv(", arguments)
    return [call, *after, *converted(dataset.variable, found)]


_TRIM = r'trimws, whitespace = "[\\h\\v]"'


def _to_all(dataset: Dataset, function: str) -> str:
    return f"{dataset.variable}[] <- lapply({dataset.variable}, {function})"


def _trimmed(cells: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([column.str.strip_chars() for column in cells])


def _quoting(body: str, sep: str) -> dict[str, str] | None:
    """To R, a quote in the middle of a field, as in 5" pipe, opens a quotation too."""
    before = r"\s" if sep == " " else re.escape(sep) + r"\r\n"
    rest, quotations = re.subn(f'(?<![^{before}]) *"(?:[^"]|"")*"', "", body)
    if '"' not in rest:
        return {}
    return None if quotations else {"quote": '""'}


def _encoding(reading: Reading, head: bytes) -> str | None:
    name = codecs.lookup(reading.encoding or "utf-8").name
    if name.startswith("utf-8"):  # R's own since 4.2
        return '"UTF-8-BOM"' if head.startswith(codecs.BOM_UTF8) else None
    return r.text(re.sub(r"^ISO(?=\d)", "ISO-", re.sub("-(?=[LB]E)", "", name.upper())))


def _conversions(
    dataset: Dataset, cells: pl.DataFrame, reading: Reading, is_whole: bool
) -> dict[str, Conversion] | None:
    frames, count = [], 0
    for frame in dataset.source.frames(dataset.columns):
        frames.append(frame)
        if (count := count + frame.height) >= cells.height:
            break
    values, found = pl.concat(frames).head(cells.height), {}
    for name in dataset.columns:
        if (steps := conversion(cells[name], values[name], reading, is_whole)) is None:
            return None
        found[name] = steps
    return found


def _automatic(found: Mapping[str, Conversion], cells: pl.DataFrame) -> dict[str, str] | None:
    """The options with which read.csv does all the rewriting, and converts bare numbers."""
    numbers = {name: each for name, each in found.items() if each.dec}
    marks = {each.dec for name, each in numbers.items() if cells[name].str.contains("[.,]").any()}
    missing = {cell for each in found.values() for cell in each.rewritten}
    for name, each in found.items():
        own = cells[name].filter(~cells[name].is_in(list(each.rewritten)))
        is_misread = not each.dec and own.str.contains(_AUTOMATIC).all()
        if any(each.rewritten.values()) or own.is_in(list(missing)).any() or is_misread:
            return None
    if len(marks) > 1:
        return None
    options = {"dec": '","'} if "," in marks else {}
    are_usual = missing <= {"", "NA"} and not any(
        "" in each.rewritten for each in found.values() if not each.dec
    )
    return options if are_usual else options | {"na.strings": r.vector(sorted(missing | {"NA"}))}


def _selection(dataset: Dataset, places: Mapping[str, int], rows: str) -> list[str]:
    table, columns = dataset.variable, r.positions(at + 1 for at in places.values())
    return [
        f"{table} <- {table}[{rows and f'{rows}, '}{columns}]",
        f"names({table}) <- {r.vector(places)}",
    ]


def converted(table: str, found: Mapping[str, Conversion]) -> list[str]:
    lines = []
    for name, steps in found.items():
        column, groups = f"{table}${r.name(name)}", dict[str | None, list[str]]()
        for cell, value in steps.rewritten.items():
            groups.setdefault(value, []).append(cell)
        for value, cells in groups.items():
            lines.append(f"{column}[{column} %in% {r.vector(cells)}] <- {r.constant(value)}")
        if steps.code != "{x}":
            code = steps.code.replace("{x}", column)
            lines.append(f"{column} <-{' ' if len(column + code) < 77 else chr(10) + '    '}{code}")
    return lines


def _sheet(dataset: Dataset, reading: Reading, origin: Origin, path: str) -> list[str] | None:
    grid = sheet_grid(origin, reading.options)
    lines = grid.piece.lines.tolist()
    places = {name: grid.layout.columns[name] for name in dataset.columns}
    cells = pl.DataFrame([grid.piece.cells[name].str.strip_prefix(STORED) for name in places])
    found = _conversions(dataset, cells, reading, True)
    if found is None or len(r.runs(lines)) > _MOST_RUNS:
        return None
    reader = f"{dataset.variable} <- readxl::read_{reading.format}("
    options = ["range = readxl::cell_rows(c(1, NA))", "col_names = FALSE", 'col_types = "list"']
    return [
        enclosed(reader, [r.text(path), r.text(grid.sheet), *options, '.name_repair = "minimal"']),
        *_selection(dataset, places, r.positions(lines)),
        _to_all(dataset, 'vapply, as.character, ""'),
        *converted(dataset.variable, found),
    ]


def _stored(dataset: Dataset, reading: Reading, path: str) -> list[str] | None:
    if reading.options.na:
        return None
    found, is_labelled = {}, reading.format != "parquet"
    for name in dataset.columns:
        kind = dataset.source.dtype(name)
        if isinstance(kind, pl.Enum) and is_labelled:
            found[name] = Conversion("trimws(haven::as_factor({x}))")
        elif kind == pl.String and is_labelled:
            found[name] = Conversion("trimws({x})", dict.fromkeys(["", "NA"]))
        elif kind == pl.Date or (kind.is_numeric() and is_labelled):
            found[name] = Conversion("as.numeric({x})")
        elif isinstance(kind, pl.Datetime) and kind.time_zone in (None, "UTC"):
            found[name] = Conversion("as.numeric({x}) / 86400")
        elif kind.is_temporal():
            return None
    call = f"{dataset.variable} <- {_READERS[reading.format]}({r.text(path)})"
    return [call, *converted(dataset.variable, found)]
