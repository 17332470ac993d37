"""The R that gets the data: from a plain file, from listed values, or from a clean copy."""

import codecs
from collections.abc import Container, Mapping
from pathlib import Path

import polars as pl

from reta.report.lines import WIDTH, enclosed
from reta.report.scripts import r_syntax as r
from reta.report.scripts.datasets import Dataset

_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".gz")
_MOST_RECODED = 50_000_000  # bytes: a file that is not UTF-8 is tried in memory
_LOGICALS = {word: word[0] in "Tt" for word in ("TRUE", "True", "true", "FALSE", "False", "false")}
# A column of nothing else is not left as text by read.csv.
_NOT_TEXT = r"(?i)^\s*(t|f|true|false|na|nan|[-+]?(inf(inity)?|0x.+|[-+0-9.,de]+i?))?\s*$"


def from_file(dataset: Dataset, multiplied: Container[str]) -> list[str] | None:
    """One call of read.csv or read.csv2, or None if the file is not plain."""
    reading, path = dataset.reading, dataset.path
    if reading is None or path is None or reading.format != "text" or len(reading.paths) != 1:
        return None
    file, dec = reading.paths[0], reading.dec or "."
    sep = reading.sep or (";" if dec == "," else ",")
    encoding = codecs.lookup(reading.encoding or "utf-8").name.removesuffix("-sig")
    if reading.skip or reading.footer_lines or not reading.header or sep in (" ", dec):
        return None
    if file.suffix.lower() not in _SUFFIXES or encoding not in ("utf-8", "cp1252"):
        return None
    try:
        cells = _cells(file, sep, encoding)
        if cells is None or not _is_plain(cells, dataset, dec):
            return None
        words = [name for name, kind in dataset.types.items() if not kind.is_numeric()]
        has_blanks = any(_anywhere(cells, pl.col(name).is_null()) for name in words)
        with file.open("rb") as start:
            has_mark = start.read(3) == codecs.BOM_UTF8
    except (OSError, UnicodeError, pl.exceptions.PolarsError):
        return None
    is_csv2 = (sep, dec) == (";", ",")
    wanted = {
        f"sep = {r.text(sep)}": sep != "," and not is_csv2,
        'dec = ","': dec == "," and not is_csv2,
        'na.strings = c("", "NA")': has_blanks,
        "check.names = FALSE": _has_odd_names(dataset),
        'fileEncoding = "CP1252"': encoding == "cp1252",
        'fileEncoding = "UTF-8-BOM"': has_mark,
    }
    arguments = [r.text(path), *(argument for argument, is_needed in wanted.items() if is_needed)]
    call = enclosed(f"{dataset.variable} <- {'read.csv2' if is_csv2 else 'read.csv'}(", arguments)
    # read.csv makes integers of whole numbers, and their products overflow at 2³¹.
    types = {n: k for n, k in dataset.types.items() if k == pl.Date or n in multiplied}
    return [call, *_converted(dataset.variable, types)]


def _cells(file: Path, sep: str, encoding: str) -> pl.LazyFrame | None:
    """The file split at its separators, with none of the reader's repairs."""
    if encoding != "utf-8" and file.stat().st_size > _MOST_RECODED:
        return None
    source = file if encoding == "utf-8" else file.read_text(encoding).encode()
    return pl.scan_csv(
        source, separator=sep, infer_schema=False, null_values=["", "NA"], glob=False
    )


def _is_plain(cells: pl.LazyFrame, dataset: Dataset, dec: str) -> bool:
    """Whether the cells, taken at face value, are the very data that were fitted."""
    # R has rules of its own for these characters, in any column.
    names = cells.collect_schema().names()
    if {*"".join(names)} & {*'"\\\r'} or _anywhere(cells, pl.all().str.contains(r'["\\\r\x00]')):
        return False
    if "" in names and _has_odd_names(dataset):  # lm() fails beside a column left with no name
        return False
    words = [name for name, kind in dataset.types.items() if kind == pl.String]
    if not all(_anywhere(cells, ~pl.col(name).str.contains(_NOT_TEXT)) for name in words):
        return False
    values = cells.select(_value(name, kind, dec) for name, kind in dataset.types.items())
    return _digest(values) == sum(_digest(frame.lazy()) for frame in dataset.frames()) % 2**64


def _has_odd_names(dataset: Dataset) -> bool:
    return any(r.name(name) != name for name in dataset.columns)


def _anywhere(cells: pl.LazyFrame, condition: pl.Expr) -> bool:
    return any(cells.select(condition.any()).collect(engine="streaming").row(0))


def _value(name: str, kind: pl.DataType, dec: str) -> pl.Expr:
    """A cell that is not of its column's type raises an error."""
    cell = pl.col(name)
    if kind == pl.Boolean:
        return cell.replace_strict(_LOGICALS)
    if kind == pl.Date:
        return cell.str.to_date("%Y-%m-%d")
    if kind.is_numeric() and dec == ",":
        cell = cell.str.replace_many([",", "."], [".", ","])
    return cell.cast(kind)


def _digest(table: pl.LazyFrame) -> int:
    """The sum of the rows' hashes, which needs no more memory than a batch. R skips empty lines."""
    filled = table.filter(pl.any_horizontal(pl.all().is_not_null()))
    return int(filled.select(pl.struct(pl.all()).hash().sum()).collect(engine="streaming").item())


def from_values(variable: str, frame: pl.DataFrame) -> list[str]:
    columns = []
    for column in frame:
        opening, closing = "c(", ")"
        if column.dtype == pl.Date:
            opening, closing, column = "as.numeric(as.Date(c(", ")))", column.cast(pl.String)
        opening = f"{r.name(column.name)} = {opening}"
        columns.append(enclosed(opening, map(r.constant, column), closing, 4))
    return [enclosed(f"{variable} <- list2DF(list(", columns, "))")]


def from_copy(dataset: Dataset) -> list[str]:
    options = ['colClasses = "character"', 'na.strings = ""', "check.names = FALSE"]
    call = enclosed(f"{dataset.variable} <- read.csv(", [r.text(dataset.copy), *options])
    return [call, *_converted(dataset.variable, dataset.types)]


def _converted(table: str, types: Mapping[str, pl.DataType]) -> list[str]:
    """The lines that give these columns their types. Dates become days since 1970."""
    lines = []
    for name, kind in types.items():
        column = f"{table}${r.name(name)}"
        if kind == pl.Date:
            code = f"as.numeric(as.Date({column}))"
        elif kind == pl.Boolean:
            code = f"as.logical({column})"
        elif kind.is_numeric():
            code = f"as.numeric({column})"
        else:
            continue
        gap = " " if len(f"{column} <- {code}") <= WIDTH else "\n    "
        lines.append(f"{column} <-{gap}{code}")
    return lines
