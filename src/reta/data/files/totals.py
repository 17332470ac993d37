"""Rows that sum up the others: totals, means and other statistics."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from reta.data.files.layout import Layout
from reta.data.files.remarks import Remark, remark
from reta.data.files.rows import Row
from reta.data.files.spelling import STORED

# Labels in lower case, without the punctuation at their end.
_TOTAL = r"(?:sub-?|grand )?tota(?:l|is|ls)(?: geral| gerais| d[aeo]s? .*)?"
# These may be real levels, so the arithmetic has to agree.
_SUM = r"soma|sum|somatório|brasil|all|geral|todos|tota(?:l|is).*|[σ∑]|"
_MEAN = r"m[ée]dias?(?: .*)?|mean|average"
# These are left out only in the company of a total or a mean, or below an empty line.
_STATISTIC = (
    r"desv.*|dp|sd|st(?:andard|d)? ?dev.*|erro padrão|vari[aâ]nc(?:ia|e)|mediana?|moda|cv|n"
    r"|m[aá]x(?:imo|imum)?|m[ií]n(?:imo|imum)?|amplitude|contagem|count"
    r"|correla.*|covari.*|coef.*|inclinação|slope|intercepto?|r ?(?:²|\^?2|-quadrado)?|b[01]"
)
_MANY_ROWS = 100


def is_total(label: str) -> bool:
    return "tota" in label.lower() and _says(_TOTAL, label)


def first_gap(rows: list[Row]) -> int | None:
    """The position of the first row with an empty line above it, if it follows two without."""
    for at, (above, row) in enumerate(pairwise(rows), 1):
        if row.line > above.line + "".join(above.cells).count("\n") + 1:
            return at if at > 1 else None
    return None


def without_totals(
    rows: list[Row], layout: Layout, file: str, whole: bool
) -> tuple[list[Row], int, list[Remark]]:
    """The observations, how many rows closed them, and notes. `whole` says no row is missing."""
    closing = 0
    while closing < min(10, len(rows) - 1) and _could_sum_up(rows[-closing - 1], layout):
        closing += 1
    # A mean may stand below a total, so each closing row is compared with what is above both.
    size = next((n for n in range(closing, 0, -1) if _close(rows, n, layout, whole)), 0)
    data = rows[: len(rows) - size]
    notes = [remark("total", row.quote(file)) for row in rows[len(data) :]]
    if whole and closing and not size and _agreement(data[-1], data[:-1], layout) == 1:
        is_unlabelled = not _label(data[-1]) and len(layout.kinds) > 1 and len(data) > 4
        notes += [remark("like a total", data[-1].quote(file))] * is_unlabelled
    if whole and _opens(data) and _agreement(data[0], data[1:], layout) > 0.5:
        notes.insert(0, remark("total", data.pop(0).quote(file)))
    return data, size, notes


def below_opening_total(head: list[Row], layout: Layout, file: str) -> Layout:
    """Leave out the Brasil that opens a long table, known by outweighing all the next rows."""
    rows = [row for row in head if row.line >= layout.start]
    if len(rows) < _MANY_ROWS or not _opens(rows):
        return layout
    places = _numbers(rows[0], layout)
    if 2 * sum(_outweighs(rows[0], rows[1:_MANY_ROWS], at) for at in places) <= len(places):
        return layout
    note = remark("total", rows[0].quote(file))
    return replace(layout, start=rows[1].line, notes=(*layout.notes, note))


def _says(pattern: str, label: str) -> bool:
    return bool(re.fullmatch(pattern, label.lower().rstrip(" .:*=()")))


def _label(row: Row) -> str:
    """Its first word, unless a later one makes it a total, as in BR, 1, Brasil."""
    words = [cell for cell, kind in zip(row.cells, row.kinds, strict=True) if kind == "word"]
    return next((word for word in words if _says(_SUM, word)), words[0] if words else "")


def _could_sum_up(row: Row, layout: Layout) -> bool:
    label = _label(row)
    return bool(layout.kinds) and any(_says(p, label) for p in (_SUM, _TOTAL, _MEAN, _STATISTIC))


def _opens(rows: list[Row]) -> bool:
    label = _label(rows[0]) if len(rows) > 3 else ""
    return bool(label) and _says(_SUM, label) and not _is_level(rows[0], rows[1:])


def _is_level(row: Row, others: list[Row]) -> bool:
    """Whether other rows have its label, or its lack of one."""
    label = _label(row)
    at = row.cells.index(label) if label in row.cells else None
    return at is not None and any(other.cell(at) == label for other in others if other is not row)


def _close(rows: list[Row], size: int, layout: Layout, whole: bool) -> bool:
    """Whether the last `size` rows sum up those above them."""
    data, closing = rows[:-size], rows[-size:]
    if any(_is_level(row, rows) for row in closing):
        return False
    is_apart = first_gap(rows) == len(data)

    def is_proved(row: Row) -> bool:
        label = _label(row)
        share = _agreement(row, data, layout) if whole else 0
        if not label:  # only numbers could as well be an observation far from the rest
            has_gap = not row.cell(min(layout.columns.values()))
            return (is_apart or has_gap) and share > 0.5 and row.tally(layout.kinds)[0] > 1
        at = row.cells.index(label)
        leads = row.kinds.index("word") == at
        return (is_total(label) and leads) or at in layout.kinds or is_apart or share > 0.5

    proofs = [row for row in closing if is_apart or not _says(_STATISTIC, _label(row))]
    return bool(proofs) and all(map(is_proved, proofs))


def _numbers(row: Row, layout: Layout) -> list[int]:
    return [at for at in layout.kinds if row.kinds[at : at + 1] == ["number"]]


def _agreement(row: Row, others: list[Row], layout: Layout) -> float:
    """The share of the numbers in `row` that are the sum, or the mean, of their column."""
    places, is_mean = _numbers(row, layout), _says(_MEAN, _label(row))
    if len(others) < 3 or not places:
        return 0

    def agrees(at: int, dec: str) -> bool:
        values = _values(others, at, dec)
        expected = sum(values) / (len(values) if is_mean and values else 1)
        # A mean is shown rounded. With no decimals, in a narrow column, it could be any value.
        decimals = len(row.cell(at).partition(dec)[2])
        is_telling = decimals or max(values, default=0) - min(values, default=0) > 50
        rounding = 0.51 * 10.0**-decimals if is_telling else 0
        tolerance = rounding + 1e-9 * abs(expected) if is_mean else 2e-3 * abs(expected)
        is_close = any(v and abs(v - expected) <= tolerance for v in _values([row], at, dec))
        return is_close and sum(map(bool, values)) > 1

    return sum(agrees(at, ".") or agrees(at, ",") for at in places) / len(places)


def _outweighs(row: Row, others: list[Row], at: int) -> bool:
    return any(sum(_values([row], at, d)) > sum(_values(others, at, d)) > 0 for d in ".,")


def _values(rows: list[Row], at: int, dec: str) -> list[float]:
    values = []
    for cell in (row.cell(at) for row in rows):
        mark = "." if cell.startswith(STORED) else dec
        with suppress(ValueError):
            values.append(float(re.sub(rf"[^-\d{mark}]", "", cell).replace(",", ".")))
    return values
