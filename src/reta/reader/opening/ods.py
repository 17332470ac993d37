"""OpenDocument spreadsheets, as LibreOffice saves them (OpenDocument 1.3, part 3, section 9)."""

import io
import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

import polars as pl

from reta.reader.opening.cells import (
    ERROR,
    SCHEMA,
    CellRange,
    CellValues,
    Worksheet,
    check_size,
    worksheet,
)
from reta.reader.spelling import DURATION

_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")


@dataclass
class _OdsSheet:
    """What has been found of one sheet. A run of equal cells is kept as its range."""

    height: int = 0
    runs: list[tuple[CellRange, CellValues]] = field(default_factory=list)
    merged: list[CellRange] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)

    def add(self, row: Element) -> None:
        about, filled = _attributes(row), len(self.runs)
        top, right = self.height + 1, 0
        self.height += int(about.get("number-rows-repeated", 1))
        for cell in row:
            own = _attributes(cell)
            left, right = right + 1, right + int(own.get("number-columns-repeated", 1))
            down, across = (int(own.get(f"number-{x}-spanned", 1)) for x in ("rows", "columns"))
            if down * across > 1:
                self.merged.append(CellRange(top, left, top + down - 1, left + across - 1))
            if values := _values(cell, own):
                self.runs.append((CellRange(top, left, self.height, right), values))
        if about.get("visibility", "visible") != "visible" and len(self.runs) > filled:
            self.hidden_rows += range(top, min(self.height, top + 2**20) + 1)


class OdsBook:
    """An ods workbook. One file inside it holds all the sheets, so all are parsed at once."""

    def __init__(self, content: bytes) -> None:
        self.is_visible: dict[str, bool] = {}
        self._sheets: dict[str, _OdsSheet] = {}
        self._sheet, self._hiding_styles = _OdsSheet(), set[str]()
        tree, parser = TreeBuilder(), ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = tree.start, tree.data
        parser.EndElementHandler = lambda tag: self._add(tree.end(tag))
        with ZipFile(io.BytesIO(content)) as archive, archive.open("content.xml") as file:
            parser.ParseFile(file)

    def _add(self, element: Element) -> None:
        tag = _local(element.tag)
        if tag == "table-row":
            self._sheet.add(element)
            element.clear()
        elif tag == "style":
            if any(_attributes(part).get("display") == "false" for part in element):
                self._hiding_styles.add(_attributes(element)["name"])
        elif tag == "table":
            about = _attributes(element)
            self.is_visible[about["name"]] = about.get("style-name") not in self._hiding_styles
            self._sheets[about["name"]], self._sheet = self._sheet, _OdsSheet()

    def has_cells(self, name: str) -> bool:
        return bool(self._sheets[name].runs)

    def sheet(self, name: str) -> Worksheet:
        sheet = self._sheets[name]
        areas = ((run.bottom - run.top + 1) * (run.right - run.left + 1) for run, _ in sheet.runs)
        width = max((run.right for run, _ in sheet.runs), default=1)
        check_size(name, sum(areas) // width, width, len(sheet.runs))
        cells = [
            (row, column, *values)
            for run, values in sheet.runs
            for row in range(run.top, run.bottom + 1)
            for column in range(run.left, run.right + 1)
        ]
        frame = pl.DataFrame(cells, SCHEMA, orient="row")
        return worksheet(name, frame, sheet.merged, sheet.hidden_rows)


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _attributes(element: Element) -> dict[str, str]:
    return {_local(name): value for name, value in element.items()}


def _values(cell: Element, about: dict[str, str]) -> CellValues | None:
    if about.get("value-type") == "error":
        return ERROR, None, None
    if "value" in about and about.get("value-type") != "string":
        return None, float(about["value"]), None
    if "time-value" in about and (found := _DURATION.fullmatch(about["time-value"])):
        days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
        length = days + (3600 * hours + 60 * minutes + seconds) / 86_400
        return f"{DURATION}{-length if found[1] else length}", None, None
    text = (
        about.get("date-value", "").replace("T", " ")
        or about.get("boolean-value")
        or about.get("string-value")
        or "\n".join(_text(part) for part in cell if _local(part.tag) == "p")
    )
    return (text, None, None) if text.strip() else None


def _text(element: Element) -> str:
    own = " " if _local(element.tag) in ("s", "tab", "line-break") else element.text or ""
    return own + "".join(_text(part) + (part.tail or "") for part in element)
