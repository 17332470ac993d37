"""A small table with a line for each variable, as books print it, turned upright.

    Hours    2    3   5    6
    Grade    4.5  5   6.5  6

Every line must be a name and then nothing but numbers. Read in columns, such a table would have no
names, or numbers for names.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from reta.reader.locating.blocks import blocks, decoded
from reta.reader.locating.footer import Footer
from reta.reader.locating.grid import HeldGrid, Piece
from reta.reader.locating.layout import Layout, find_layout
from reta.reader.locating.rows import Record
from reta.reader.opening.origin import Origin
from reta.reader.options import ReadOptions
from reta.reader.remarks import remark
from reta.reader.spelling import kind_of

MOST_LINES, _MOST_BYTES = 6, 20_000
_YEAR = re.compile(r"(18|19|20)\d\d")
_NAME_OF_YEARS = re.compile(r"(?i)(anos?|years?|x|t|tempo|time|per[ií]odo|period)\b")
_RULE = re.compile(r"[\s|:+=-]*")
_SEPARATORS = (r"\t", ";", r"\|", r",\s+", r"\s+", ",")  # tried in this order


def upright(rows: Sequence[Record], file: str, options: ReadOptions) -> tuple[Layout, Piece] | None:
    """The table that all of `rows` make, if it is on its side and `header` was not given."""
    if options.header is not None or not _is_sideways(rows := [r for r in rows if r.filled]):
        return None
    width = max(row.extent for row in rows)
    cells = [[row.cells[0].rstrip(" :="), *map(row.cell, range(1, width))] for row in rows]
    turned = [Record(place, each) for place, each in enumerate(zip(*cells, strict=True), 1)]
    layout = find_layout(turned, file, replace(options, header=True), "\t")
    columns = [pl.Series(name, cells[at][1:], pl.String) for name, at in layout.columns.items()]
    piece = Piece(pl.DataFrame(columns), np.arange(2, width + 1), footer=Footer())
    return replace(layout, notes=(remark("sideways", file=file),)), piece


def _is_sideways(rows: Sequence[Record]) -> bool:
    if not 2 <= len(rows) <= MOST_LINES:
        return False
    values = min(row.extent for row in rows) - 1
    least = 3 if rows[0].cell(0).lower().rstrip(" :=") == "x" else 4  # fewer may be a header's
    if values < max(least, len(rows) + 1) or len({len(row.cells) for row in rows}) > 1:
        return False
    if any(row.kinds[0] != "word" or {*row.kinds[1:]} - {None} != {"number"} for row in rows):
        return False
    # Years over several lines are the header of a wide table, unless their line is called so.
    has_years = all(map(_YEAR.fullmatch, rows[0].filled[1:]))
    return len(rows) == 2 or not has_years or bool(_NAME_OF_YEARS.match(rows[0].cells[0]))


def sideways_grid(origin: Origin, options: ReadOptions) -> HeldGrid | None:
    if origin.unpacked_size > _MOST_BYTES or options.area.left or options.area.right:
        return None
    above = (options.area.top or 1) - 1
    block = next(iter(blocks(origin, options.encoding, above, options.area.bottom)))
    lines = [line for line in decoded(block, origin.name).splitlines() if not _RULE.fullmatch(line)]
    if not block.last or len(lines) > MOST_LINES:
        return None
    given = options.sep and (r"\s+" if options.sep == " " else re.escape(options.sep))
    for pattern in [given] if given else _SEPARATORS:
        rows = [Record(1, _cells(line, pattern)) for line in lines]
        if found := upright(rows, origin.name, options):
            mark = re.findall(pattern, lines[0])[-1].strip(" ") or " "
            piece = replace(found[1], encoding=block.encoding)
            return HeldGrid(origin, found[0], piece, sep=mark[0])
    return None


def _cells(line: str, separator: str) -> list[str]:
    """The name is all that comes before a colon or an equals sign, or else before the numbers."""
    line = line.strip(" \r|")
    name, *rest = re.split(r"\s*[:=][\s|;]*(?=[-+−\d])", line, maxsplit=1)
    values = rest[0] if rest else line
    parts = next(csv.reader([values])) if separator == "," else re.split(separator, values)
    cells = [cell.strip(' \t"') for cell in parts]
    if rest:
        return [name, *cells]
    if separator != r"\s+":
        return cells
    count = next((at for at, cell in enumerate(cells) if kind_of(cell) == "number"), 1)
    return [" ".join(cells[:count]), *cells[count:]]
