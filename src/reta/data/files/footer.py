"""Where the table ends: totals, sources, notes and legends are not data."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from reta.data.files.layout import Layout, Row
from reta.data.files.remarks import Remark, remark
from reta.data.files.spelling import STORED

TOTAL = re.compile(r"(?i)(?:sub-?|grand )?tota(?:l|is|ls)(?: geral| gerais| d[aeo]s? .*)?\W*")
# These may be real levels, so the arithmetic has to agree.
_SUMMARY = re.compile(
    r"(?i)(?:soma|sum|somatório|brasil|total .*|m[ée]dias?( .*)?|mean|average|Σ)?\W*"
)
# These are left out only in the company of a total or a mean.
_STATISTIC = re.compile(
    r"(?i)(?:desv.*|dp|sd|st(?:andard|d)? ?dev.*|erro padrão|vari[aâ]nc(?:ia|e)|mediana?|moda|cv|n"
    r"|m[aá]x(?:imo|imum)?|m[ií]n(?:imo|imum)?|amplitude|contagem|count)\W*"
)
_NOTE = re.compile(r"(?i)(?:fontes?|sources?|notas?|notes?|legenda|legend|obs)\b\.?\s*(:|$)?")
_DASH_IS_ZERO = re.compile(
    r"(?im)(?:^|:)\W{0,3}[-–—]\W{0,4}(?:(?:dado|numérico|valor|igual|a|indica|significa|means) )*"
    r"zero\b"
)
_X_IS_WITHHELD = re.compile(r"(?im)(?:^|:)\W{0,3}x\W{1,4}(?:valor inibido|dado numérico omitido)")


@dataclass(frozen=True)
class Footer:
    lines: tuple[str, ...] = ()
    notes: tuple[Remark, ...] = ()
    size: int = 0  # how many rows were left out at the end, totals included


def legend(lines: Iterable[str]) -> tuple[bool, bool]:
    """Whether the file says that "-" is zero, and that "X" is a value withheld, as IBGE's do."""
    text = "\n".join(lines)
    return bool(_DASH_IS_ZERO.search(text)), bool(_X_IS_WITHHELD.search(text))


def split_footer(rows: list[Row], layout: Layout, file: str) -> tuple[list[Row], Footer]:
    """The rows of data among the last `rows` of a file, and what was below them."""
    rows = [row for row in rows if row.filled]
    whole = bool(rows) and rows[0].line <= layout.start
    end = len(rows)
    for at in range(len(rows) - 1, -1, -1):
        if _is_note(rows[at], layout):
            end = at
        elif _is_data(rows[at], layout):
            break
    data, below = rows[:end], rows[end:]
    notes = []
    if below and not (below[0].is_comment or _NOTE.match(below[0].filled[0])):
        notes.append(remark("footer", below[0].quote(file)))
    # A mean may stand below a total, so each closing row is compared with what is above both.
    closing = 0
    while closing < min(10, len(data) - 1) and _could_sum_up(data[-closing - 1], layout):
        closing += 1
    for size in range(closing, 0, -1):
        proofs = [row for row in data[-size:] if not _STATISTIC.fullmatch(_label(row))]
        if proofs and all(_sums_up(row, data[:-size], layout, whole) for row in proofs):
            notes = [remark("total", row.quote(file)) for row in data[-size:]] + notes
            data = data[:-size]
            break
    left_out = len(rows) - len(data)
    opens = whole and len(data) > 2 and _label(data[0]) and _could_sum_up(data[0], layout)
    if opens and _agrees(data[0], data[1:], layout):
        notes.insert(0, remark("total", data.pop(0).quote(file)))
    return data, Footer(tuple(" ".join(row.filled) for row in below), tuple(notes), left_out)


def _is_data(row: Row, layout: Layout) -> bool:
    fitting, other = row.tally(layout.kinds)
    if not layout.kinds:
        return len(row.filled) >= len(layout.columns)
    in_legend = len(row.filled) == 2 and len(row.filled[1].split()) > 5 and len(layout.columns) > 2
    return fitting > 0 and not (in_legend and (other or len(row.cells) < layout.fields))


def _is_note(row: Row, layout: Layout) -> bool:
    first = row.filled[0]
    fitting, other = row.tally(layout.kinds)
    marked = _NOTE.match(first)
    if (
        (row.is_comment and (not fitting or len(row.cells) != layout.fields) and layout.kinds)
        or first.startswith("```")
        or (marked and marked[1] == ":")
    ):
        return True
    if not re.search(r"[^\W\d_]{2}", first) or TOTAL.fullmatch(first):
        return False
    if len(layout.columns) == 1:
        return bool(other) and len(first.split()) > 2
    if fitting:
        return False
    short = len(row.cells) <= max(layout.columns.values())
    if len(row.filled) > 1:
        prose = len(" ".join(row.filled).split()) > 4 and (short or other > 1)
        return (prose and not any(cell[0].isdigit() for cell in row.filled[1:-1])) or (
            bool(marked) and short
        )
    astray = bool(other) and not first[0].isdigit()
    return short or astray or bool(marked) or ":" in first or len(first.split()) > 5


def _label(row: Row) -> str:
    return next((c for c, kind in zip(row.cells, row.kinds, strict=True) if kind == "word"), "")


def _could_sum_up(row: Row, layout: Layout) -> bool:
    label = _label(row)
    return bool(layout.kinds) and any(p.fullmatch(label) for p in (TOTAL, _SUMMARY, _STATISTIC))


def _sums_up(row: Row, others: list[Row], layout: Layout, whole: bool) -> bool:
    label = _label(row)
    if not label:
        unlabelled = len(layout.kinds) > 1 and not row.cell(min(layout.columns.values()))
        return (
            whole and unlabelled and row.tally(layout.kinds)[0] > 1 and _agrees(row, others, layout)
        )
    at = row.cells.index(label)
    if any(other.cell(at) == label for other in others):
        return False  # one level among others
    return (
        bool(TOTAL.fullmatch(label))
        or at in layout.kinds
        or (whole and _agrees(row, others, layout))
    )


def _agrees(row: Row, others: list[Row], layout: Layout) -> bool:
    """Whether most numbers in `row` are the sum, or the mean, of the column above them."""
    places = [at for at in layout.kinds if row.kinds[at : at + 1] == ["number"]]
    is_mean = bool(re.match("(?i)m|av", _label(row)))
    if len(others) < 3 or not places:
        return False

    def agrees(at: int, dec: str) -> bool:
        values = [_value(other.cell(at), dec) for other in others]
        values = [value for value in values if math.isfinite(value)]
        expected = sum(values) / (len(values) if is_mean and values else 1)
        # A mean is shown rounded. One shown with no decimals could be any row's value.
        decimals = len(row.cell(at).partition(dec)[2])
        rounding = 0.51 * 10.0**-decimals if is_mean and decimals else 0
        given = _value(row.cell(at), dec)
        return bool(expected) and math.isclose(given, expected, rel_tol=2e-3, abs_tol=rounding)

    return 2 * sum(agrees(at, ".") or agrees(at, ",") for at in places) > len(places)


def _value(cell: str, dec: str) -> float:
    dec = "." if cell.startswith(STORED) else dec
    with suppress(ValueError):
        return float(re.sub(rf"[^-\d{dec}]", "", cell).replace(",", "."))
    return math.nan
