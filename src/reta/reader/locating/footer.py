"""Where the table ends: sources, notes and legends are not data."""

import re
from dataclasses import dataclass
from itertools import pairwise

from reta.reader.locating.layout import Layout
from reta.reader.locating.rows import Record
from reta.reader.reading import LeftOut
from reta.reader.remarks import Remark, remark

_HEADING = r"(?:fontes?|sources?|notas?|notes?|legenda|legend|obs)\b\.?\s*(:|$)"
_FOOTNOTE = r"(?:\*+|\(\d\)) ?[^\W\d]+ \w+ \w"


@dataclass(frozen=True)
class Footer:
    """The lines below a table."""

    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[Remark, ...] = ()


def split_footer(rows: list[Record], layout: Layout, file: str) -> tuple[list[Record], Footer]:
    """The rows of data among the last `rows` of a file, and what was below them."""
    rows = [row for row in rows if row.filled]
    if layout.area.bottom:
        return rows, Footer()
    whole = bool(rows) and rows[0].line <= layout.start
    end = len(rows)
    for at in range(len(rows) - 1, 0 if whole else -1, -1):
        if _is_note(rows[at], rows[at - 1], layout):
            end = at
        elif _is_data(rows[at], layout):
            break
    if gap := _first_gap(rows[:end]):
        is_heading = gap + 1 == end < len(rows) and rows[gap].kinds[: rows[gap].extent] == ["word"]
        end = gap if is_heading or _are_results(rows[gap:end], layout) else end
    below = rows[end:]
    is_plain = not below or below[0].is_comment or _heading(below[0])
    notes = () if is_plain else (remark("footer", below[0].quote(file)),)
    left_out = tuple(LeftOut(file, row.line, row.line, "footer", row.text) for row in below)
    return rows[:end], Footer(left_out, notes)


def _first_gap(rows: list[Record]) -> int | None:
    """The position of the first row with an empty line above it, if it follows two without."""
    for at, (above, row) in enumerate(pairwise(rows), 1):
        if row.line > above.line + "".join(above.cells).count("\n") + 1:
            return at if at > 1 else None
    return None


def _are_results(rows: list[Record], layout: Layout) -> bool:
    """Whether they are workings below the table, each with its own label among the numbers."""
    labels = {row.filled[0] for row in rows if row.filled[0] in row.strays(layout.kinds)}
    return sum(label[0].isalpha() for label in labels) == len(rows) > 1


def _heading(row: Record) -> re.Match[str] | None:
    return re.match(_HEADING, row.filled[0].lower())


def _is_footnote(row: Record) -> bool:
    return bool(re.match(_FOOTNOTE, row.text))


def _is_citation(row: Record, above: Record, layout: Layout) -> bool:
    """The comma of "Fonte: IBGE, 2020" may cut it into a label and a number."""
    places = layout.kinds or [row.extent - 1]

    def years(row: Record) -> list[bool]:
        return [bool(re.fullmatch(r"(?:19|20)\d\d", row.cell(at))) for at in places]

    opens = [bool(_heading(each)) or _is_footnote(each) for each in (above, row)]
    return all(years(row)) and not any(years(above)) and opens == [False, True]


def _is_data(row: Record, layout: Layout) -> bool:
    fitting, other = row.tally(layout.kinds)
    if not layout.kinds:
        return len(row.filled) >= len(layout.columns)
    in_legend = len(row.filled) == 2 and len(row.filled[1].split()) > 5 and len(layout.columns) > 2
    return fitting > 0 and not (in_legend and (other or len(row.cells) < layout.fields))


def _is_note(row: Record, above: Record, layout: Layout) -> bool:
    first, heading = row.filled[0], _heading(row)
    fitting, other = row.tally(layout.kinds)
    if row.is_complete(layout.kinds, layout.last + 1):
        return _is_citation(row, above, layout)
    if first.startswith("```") or _is_footnote(row) or (heading and heading[1] == ":"):
        return True
    if row.is_comment and layout.kinds:
        return not fitting or len(row.cells) != layout.fields
    if fitting:
        return False
    if len(layout.columns) == 1:
        return bool(other) and len(first.split()) > 2
    if layout.is_short(row) or row.extent > layout.width:
        return (
            len(row.filled) == 1
            or first in row.strays(layout.kinds)
            or bool(heading)
            or _is_prose(" ".join(row.filled))
        )
    if heading:  # the Banco Central ends with "Fonte;IBGE"
        return True
    # What is left has the shape of a row, and may be one whose numbers are all missing.
    words = row.strays(layout.kinds)
    opens_astray = first in words and not first[0].isdigit() and words.count(first) == 1
    opens_astray |= bool(words) and not re.search(r"\w", first)  # a symbol, and what it means
    is_alone = len(row.filled) == 1 and (":" in first or _is_prose(first))
    return opens_astray or is_alone or any(":" in word or _is_prose(word) for word in words)


def _is_prose(text: str) -> bool:
    """Whether it reads as a sentence, and not as a name or a label."""
    words = text.split()
    long = sum(word.islower() and len(word) > 3 for word in words)
    return long > 2 or (len(words) > 2 and (text[0] in "*(" or text[-1] in ".;"))
