"""Excel's zipped workbooks, xlsx (ECMA-376) and xlsb (MS-XLSB).

fastexcel parses the cells. It says nothing of merged cells or hidden rows, fails on the newer
errors such as #SPILL!, and allocates the whole rectangle around the cells: 550 GB for one stray
space in XFD1048576. So each sheet is looked over before fastexcel gets it.
"""

import io
import posixpath
import re
import struct
from collections.abc import Iterator
from typing import Literal
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import fastexcel
import numpy as np
import polars as pl

from reta.reader.opening.cells import (
    ERROR,
    SCHEMA,
    CellRange,
    Worksheet,
    check_size,
    column_letters,
    column_number,
    is_compact,
    worksheet,
)

_VALUE = re.compile(rb"<(?:\w+:)?(?:v|is)[ >]")
_ERROR = re.compile(rb""" t=["']e["']([^<>/]*)>.*?</c>""", re.DOTALL)
# A sheet formatted to its end has millions of these. Each goes only if the next says its place.
_EMPTY_CELLS = re.compile(rb'<c r="[^>/]*+/>(?:<c r="[^>/]*+/>)*(?=<c r="|</row>)')
_EMPTY_ROWS = re.compile(rb'<row r="[^>/]*+(?:/>|></row>)(?=<row r="|</sheetData>)')
_MERGED = re.compile(rb"""<mergeCell ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)""")
_HIDDEN = re.compile(rb""" hidden=["'](?:1|true)""")


class _ZippedBook:
    """The archive of a workbook, and which of its members holds each sheet."""

    def __init__(self, content: bytes, ending: str) -> None:
        self._archive = ZipFile(io.BytesIO(content))
        self._members = {_key(name): name for name in self._archive.namelist()}
        links = fromstring(self._read(f"xl/_rels/workbook.{ending}.rels"))
        self._targets = {
            link.attrib["Id"]: _key(posixpath.join("/xl", link.attrib["Target"])) for link in links
        }
        self._sheets: dict[str, str] = {}
        self.is_visible: dict[str, bool] = {}

    def _read(self, member: str) -> bytes:
        return self._archive.read(self._members[member])

    def _cells(self, name: str, content: bytes) -> pl.DataFrame:
        """The cells of a sheet whose member is replaced by `content`."""
        packed = io.BytesIO()
        with ZipFile(packed, "w") as archive:
            archive.writestr(self._members[self._sheets[name]], content)
            for key, member in self._members.items():
                if re.search(r"workbook\.|sharedstrings\.|styles\.|^_rels/|content_types", key):
                    archive.writestr(member, self._read(key))
        return _cells(fastexcel.read_excel(packed.getvalue()), name)


def _key(member: str) -> str:
    return posixpath.normpath(member.replace("\\", "/")).lstrip("/").lower()


def _cells(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """fastexcel gives a column one type, and as text it rounds numbers to nine decimals.

    So the sheet is read several ways. Only cells that are not text have a truth value.
    """

    def load(dtype: Literal["string", "float", "boolean", "duration"]) -> fastexcel.ExcelSheet:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)

    def stacked(sheet: fastexcel.ExcelSheet) -> pl.Series:
        return pl.concat(sheet.to_polars().get_columns(), rechunk=True)

    sheet = load("string")
    if not sheet.width:
        return pl.DataFrame(schema=SCHEMA)
    text = stacked(sheet)
    columns = np.array([each.absolute_index + 1 for each in sheet.selected_columns], np.int32)
    rows = np.arange(1, len(text) // len(columns) + 1, dtype=np.int32)
    is_number = stacked(load("boolean")).is_not_null() & ~text.is_in(["true", "false"])
    serial = pl.lit(None, pl.Float64)
    if text.str.contains(r"^(18[0-9]{2}|19[01][0-9])-[0-9]{2}-[0-9]{2} ").any():  # or a duration
        serial = pl.lit(stacked(load("duration")).dt.total_milliseconds() / 86_400_000)
    cells = pl.DataFrame({"row": np.tile(rows, len(columns)), "column": columns.repeat(len(rows))})
    number = pl.when(is_number).then(stacked(load("float")))
    return cells.with_columns(text=text, number=number, serial=serial)


class XlsxBook(_ZippedBook):
    """A workbook whose sheets are XML."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content, "xml")
        for sheet in fromstring(self._read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
            about = {name.rpartition("}")[2]: value for name, value in sheet.items()}
            if about.get("id") in self._targets:
                self._sheets[about["name"]] = self._targets[about["id"]]
                self.is_visible[about["name"]] = about.get("state", "visible") == "visible"

    def has_cells(self, name: str) -> bool:
        with self._archive.open(self._members[self._sheets[name]]) as file:
            return any(map(_VALUE.search, iter(lambda: file.read(1 << 16), b"")))

    def sheet(self, name: str) -> Worksheet:
        with self._archive.open(self._members[self._sheets[name]]) as file:
            pieces = iter(lambda: file.read(1 << 22), b"")
            xml = b"".join(_EMPTY_ROWS.sub(b"", _EMPTY_CELLS.sub(b"", each)) for each in pieces)
        if prefixed := re.search(rb"<(\w+:)worksheet\b", xml[:1000]):
            xml = xml.replace(b"<" + prefixed[1], b"<").replace(b"</" + prefixed[1], b"</")
        xml = _ERROR.sub(rb' t="str"\1><v>%b</v></c>' % ERROR.encode(), xml)
        start, end = xml.find(b"<sheetData>"), xml.rfind(b"</sheetData>")
        if start < 0 or end < 0:
            return worksheet(name, self._cells(name, xml), (), ())
        merged = [
            CellRange(int(top), column_number(a.decode()), int(bottom), column_number(z.decode()))
            for a, top, z, bottom in _MERGED.findall(xml, end)
        ]
        hidden = _hidden_rows(xml) if _HIDDEN.search(xml, start, end) else []
        if _is_compact(xml):
            return worksheet(name, self._cells(name, xml), merged, hidden)
        xml, rows, columns = _without_gaps(name, xml)
        cells = self._cells(name, xml).with_columns(
            row=pl.lit(rows).gather(pl.col("row") - 1),
            column=pl.lit(columns).gather(pl.col("column") - 1),
        )
        return worksheet(name, cells, merged, hidden)


def _hidden_rows(xml: bytes) -> list[int]:
    hidden, row = [], 0
    for tag in re.findall(rb"<row\b[^>]*", xml):
        given = re.search(rb"""\sr=["'](\d+)""", tag)
        row = int(given[1]) if given else row + 1
        if _HIDDEN.search(tag):
            hidden.append(row)
    return hidden


def _is_compact(xml: bytes) -> bool:
    """A quick look, which vouches only for a sheet whose every cell begins with its place."""
    letters = re.findall(rb'<c(?: r="([A-Z]+)|[\s>])', xml)
    height = max(map(int, re.findall(rb'<row r="(\d+)', xml)), default=0)
    distinct = set(letters)
    if b"" in distinct or re.search(rb'<c r="[A-Z]+\d{%d}' % (len(str(height)) + 1), xml):
        return False
    width = max((column_number(each.decode()) for each in distinct), default=0)
    return is_compact(height, width, xml.count(b"</c>"))


def _without_gaps(name: str, xml: bytes) -> tuple[bytes, pl.Series, pl.Series]:
    """The sheet without its empty rows and columns, and the places of those that remain."""
    tag, place = pl.col("tag"), r"""^<\w+(?:\s[^>]*?)?\sr=["']([A-Z]*)([0-9]+)"""
    tags = pl.Series("tag", [xml.decode(errors="replace")]).str.extract_all(
        r"(?s)<row\b[^>]*>|<c(?:\s[^>]*)?/>|<c(?:\s[^>]*)?>.*?</c>"
    )
    is_row, count = tag.str.starts_with("<row"), pl.int_range(pl.len())
    names = [column_letters(number) for number in range(1, 26**3 + 1)]
    own_row = tag.str.extract(place, 2).cast(pl.Int64)
    letters = tag.str.extract(place, 1)
    own_column = letters.replace_strict(names, range(1, len(names) + 1), default=None)
    # A row or cell that does not give its place follows the one before it.
    row = (pl.when(is_row).then(own_row) - is_row.cum_sum()).forward_fill().fill_null(0)
    column = (pl.when(is_row).then(0).otherwise(own_column) - count).forward_fill()
    cells = (
        pl.LazyFrame(tags.explode())
        .with_columns(row=own_row.fill_null(row + is_row.cum_sum()), column=column + count)
        .filter(tag.str.contains("<(v|is)[ >]"))
        .collect()
    )
    rows, columns = (cells[axis].unique().sort().cast(pl.Int32) for axis in ("row", "column"))
    check_size(name, len(rows), len(columns), cells.height)
    rewritten = pl.format(
        '<c r="{}{}"{}',
        pl.lit(pl.Series(names)).gather(pl.col("column").rank("dense") - 1),
        pl.col("row").rank("dense"),
        tag.str.replace(r"""^<c([^>]*?)(?:\sr=["']\w+["']([^>]*))?>""", "$1$2>"),
    )
    body = cells.select(rewritten.str.join("")).item()
    xml = f"<worksheet><sheetData><row>{body}</row></sheetData></worksheet>".encode()
    return xml, rows, columns


class XlsbBook(_ZippedBook):
    """A workbook whose sheets are binary records. One with a stray cell far off is refused."""

    _ROW, _VALUES, _SHEET, _MERGED = 0, range(2, 12), 156, 176

    def __init__(self, content: bytes) -> None:
        super().__init__(content, "bin")
        for kind, record in _records(self._read("xl/workbook.bin")):
            if kind == self._SHEET:
                state, _number, length = struct.unpack_from("<III", record)
                link = record[12 : 12 + 2 * length].decode("utf-16-le", "replace")
                if link in self._targets:
                    name = record[16 + 2 * length :].decode("utf-16-le")
                    self._sheets[name], self.is_visible[name] = self._targets[link], not state

    def has_cells(self, name: str) -> bool:
        return any(kind in self._VALUES for kind, _ in _records(self._read(self._sheets[name])))

    def sheet(self, name: str) -> Worksheet:
        content = self._read(self._sheets[name])
        merged, hidden, row, height, width, filled = [], [], 0, 0, 0, 0
        for kind, record in _records(content):
            if kind in self._VALUES:
                column = int.from_bytes(record[:4], "little") + 1
                height, width, filled = max(height, row), max(width, column), filled + 1
            elif kind == self._ROW:
                row = int.from_bytes(record[:4], "little") + 1
                if record[11] & 0x10:
                    hidden.append(row)
            elif kind == self._MERGED:
                top, bottom, left, right = struct.unpack("<4I", record)
                merged.append(CellRange(top + 1, left + 1, bottom + 1, right + 1))
        check_size(name, height, width, filled)
        return worksheet(name, self._cells(name, content), merged, hidden)


def _records(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Each record's type and data. The type and the size come first, seven bits to a byte."""
    at = 0
    while at < len(content):
        header = [0, 0]
        for field in (0, 1):
            for shift in range(0, 28, 7):
                header[field] |= (content[at] & 0x7F) << shift
                at += 1
                if content[at - 1] < 0x80:
                    break
        yield header[0], content[at : at + header[1]]
        at += header[1]
