"""Where the table ends: totals, sources, notes and legends are not data."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from reta.reader.locating.layout import Layout
from reta.reader.locating.rows import Record
from reta.reader.locating.totals import first_gap, is_total, without_totals
from reta.reader.remarks import Remark, remark

_HEADING = r"(?:fontes?|sources?|notas?|notes?|legenda|legend|obs)\b\.?\s*(:|$)?"
_DASH_IS_ZERO = (
    r"(?m)(?:^|:)\W{0,3}[-–—]\W{0,4}(?:(?:dado|numérico|valor|igual|a|indica|significa|means) )*"
    r"zero\b"
)
_X_IS_WITHHELD = r"(?m)(?:^|:)\W{0,3}x\W{1,4}(?:valor inibido|dado numérico omitido)"


@dataclass(frozen=True)
class Footer:
    lines: tuple[str, ...] = ()
    notes: tuple[Remark, ...] = ()
    size: int = 0  # how many rows were left out at the end, totals included


def legend(lines: Iterable[str]) -> tuple[bool, bool]:
    """Whether the file says that "-" is zero, and that "X" is a value withheld, as IBGE's do."""
    if not (text := "\n".join(lines).lower()):
        return False, False
    return bool(re.search(_DASH_IS_ZERO, text)), bool(re.search(_X_IS_WITHHELD, text))


def split_footer(rows: list[Record], layout: Layout, file: str) -> tuple[list[Record], Footer]:
    """The rows of data among the last `rows` of a file, and what was below them."""
    rows = [row for row in rows if row.filled]
    whole = bool(rows) and rows[0].line <= layout.start
    end = len(rows)
    for at in range(len(rows) - 1, 0 if whole else -1, -1):
        if _is_note(rows[at], layout) and not _labelled_alike(rows[at], rows[at - 1], layout):
            end = at
        elif _is_data(rows[at], layout):
            break
    if (gap := first_gap(rows[:end])) and _are_results(rows[gap:end], layout):
        end = gap
    below = rows[end:]
    data, closing, notes = without_totals(rows[:end], layout, file, whole)
    if below and not (below[0].is_comment or _heading(below[0])):
        notes.append(remark("footer", below[0].quote(file)))
    lines = tuple(" ".join(row.filled) for row in below)
    return data, Footer(lines, tuple(notes), closing + len(below))


def _are_results(rows: list[Record], layout: Layout) -> bool:
    """Whether they are workings below the table, each with its own label among the numbers."""
    labels = {row.filled[0] for row in rows if row.filled[0] in row.strays(layout.kinds)}
    return sum(label[0].isalpha() for label in labels) == len(rows) > 1


def _heading(row: Record) -> re.Match[str] | None:
    return re.match(_HEADING, row.filled[0].lower())


def _labelled_alike(row: Record, above: Record, layout: Layout) -> bool:
    """Whether both are observations, with labels such as "Obs: 1" and "Obs: 2"."""
    return all(
        _heading(r) and r.tally(layout.kinds) == (len(layout.kinds), 0) for r in (row, above)
    )


def _is_data(row: Record, layout: Layout) -> bool:
    fitting, other = row.tally(layout.kinds)
    if not layout.kinds:
        return len(row.filled) >= len(layout.columns)
    in_legend = len(row.filled) == 2 and len(row.filled[1].split()) > 5 and len(layout.columns) > 2
    return fitting > 0 and not (in_legend and (other or len(row.cells) < layout.fields))


def _is_note(row: Record, layout: Layout) -> bool:
    first, heading = row.filled[0], _heading(row)
    fitting, other = row.tally(layout.kinds)
    if first.startswith("```") or (heading and heading[1] == ":"):
        return True
    if row.is_comment and layout.kinds:
        return not fitting or len(row.cells) != layout.fields
    if fitting or is_total(first):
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
    if heading and heading[1] is not None:  # the Banco Central ends with "Fonte;IBGE"
        return True
    # What is left has the shape of a row, and may be one whose numbers are all missing.
    words = row.strays(layout.kinds)
    opens_astray = first in words and not first[0].isdigit() and words.count(first) == 1
    is_alone = len(row.filled) == 1 and (":" in first or bool(heading) or _is_prose(first))
    return opens_astray or is_alone or any(":" in word or _is_prose(word) for word in words)


def _is_prose(text: str) -> bool:
    """Whether it reads as a sentence, and not as a name or a label."""
    words = text.split()
    long = sum(word.islower() and len(word) > 3 for word in words)
    return long > 2 or (len(words) > 2 and (text[0] in "*(" or text[-1] in ".;"))
