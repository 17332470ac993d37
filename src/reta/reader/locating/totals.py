"""Rows that sum up the others: totals, means and other statistics."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from reta.reader.locating.layout import Layout
from reta.reader.locating.rows import Record
from reta.reader.remarks import Remark, remark
from reta.reader.spelling import STORED

# Labels in lower case, without the punctuation at their end.
_TOTAL = r"(?:sub-?|grand )?tota(?:l|is|ls)(?: geral| gerais| d[aeo]s? .*)?"
# These may be real levels, so the arithmetic has to agree.
_SUM = r"soma|sum|somatório|brasil|all|geral|todos|tota(?:l|is).*|[σ∑]|"  # or no label at all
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


def first_gap(rows: list[Record]) -> int | None:
    """The position of the first row with an empty line above it, if it follows two without."""
    for at, (above, row) in enumerate(pairwise(rows), 1):
        if row.line > above.line + "".join(above.cells).count("\n") + 1:
            return at if at > 1 else None
    return None


def without_totals(
    rows: list[Record], layout: Layout, file: str, whole: bool
) -> tuple[list[Record], int, list[Remark]]:
    """The observations, how many rows closed them, and notes. `whole` says no row is missing."""
    closing = 0
    while closing < min(10, len(rows) - 1) and _could_sum_up(rows[-closing - 1], layout):
        closing += 1
    # A mean may stand below a total, so each closing row is compared with what is above both.
    size = next((n for n in range(closing, 0, -1) if _close(rows, n, layout, whole)), 0)
    data = rows[: len(rows) - size]
    notes = [remark("total", row.quote(file)) for row in rows[len(data) :]]
    is_bare = whole and len(data) > 4 and not size and not _label(data[-1])
    if is_bare and len(_numbers(data[-1], layout)) > 1 and all(_agree(data[-1], data[:-1], layout)):
        notes.append(remark("like a total", data[-1].quote(file)))
    if whole and _opens(data):
        if _mostly(_agree(data[0], data[1:], layout)):
            notes.insert(0, remark("total", data.pop(0).quote(file)))
        elif any(_mostly(_agree(data[0], data[1:], layout, tiers)) for tiers in (2, 3)):
            notes.insert(0, remark("nested totals", data[0].quote(file)))
    return data, size, notes


def below_opening_total(head: list[Record], layout: Layout, file: str) -> Layout:
    """Leave out the Brasil that opens a long table, known by outweighing all the next rows."""
    rows = [row for row in head if row.line >= layout.start]
    if len(rows) < _MANY_ROWS or not _opens(rows):
        return layout
    if not _mostly(_outweighs(rows[0], rows[1:_MANY_ROWS], at) for at in _numbers(rows[0], layout)):
        return layout
    note = remark("total", rows[0].quote(file))
    return replace(layout, start=rows[1].line, notes=(*layout.notes, note))


def _says(pattern: str, label: str) -> bool:
    return bool(re.fullmatch(pattern, label.lower().rstrip(" .:*=()")))


def _label(row: Record) -> str:
    """Its first word, unless a later one makes it a total, as in BR, 1, Brasil."""
    words = [cell for cell, kind in zip(row.cells, row.kinds, strict=True) if kind == "word"]
    return next((word for word in words if _says(_SUM, word)), words[0] if words else "")


def _could_sum_up(row: Record, layout: Layout) -> bool:
    label = _label(row)
    return bool(layout.kinds) and any(_says(p, label) for p in (_SUM, _TOTAL, _MEAN, _STATISTIC))


def _opens(rows: list[Record]) -> bool:
    label = _label(rows[0]) if len(rows) > 3 else ""
    return bool(label) and _says(_SUM, label) and not _is_level(rows[0], rows[1:])


def _is_level(row: Record, rows: list[Record]) -> bool:
    """Whether another row has its label."""
    if not (label := _label(row)):
        return False
    at = row.cells.index(label)
    return any(other.cell(at) == label for other in rows if other is not row)


def _close(rows: list[Record], size: int, layout: Layout, whole: bool) -> bool:
    """Whether the last `size` rows sum up those above them."""
    data, closing, first = rows[:-size], rows[-size:], min(layout.columns.values())
    is_apart = first_gap(rows) == len(data)

    def is_proved(row: Record) -> bool:
        if label := _label(row):
            # Alone, N or Média may be one more group.
            is_clear = size > 1 or not whole or (len(label) > 2 and _says(_STATISTIC, label))
            is_named = is_total(label) and label == row.filled[0]
            if is_named or label in row.strays(layout.kinds) or (is_apart and is_clear):
                return True
        else:  # bare numbers could as well be an observation far from the rest
            lacks_label = not row.cell(first) and all(other.cell(first) for other in data)
            if not (is_apart or lacks_label) or len(_numbers(row, layout)) < 2:
                return False
        return whole and _mostly(_agree(row, data, layout))

    proofs = [row for row in closing if is_apart or not _says(_STATISTIC, _label(row))]
    is_summary = bool(proofs) and all(map(is_proved, proofs))
    return is_summary and not any(_is_level(row, rows) for row in closing)


def _mostly(answers: Iterable[bool]) -> bool:
    return sum(1 if answer else -1 for answer in answers) > 0


def _numbers(row: Record, layout: Layout) -> list[int]:
    return [at for at in layout.kinds if row.kinds[at : at + 1] == ["number"]]


def _agree(row: Record, others: list[Record], layout: Layout, tiers: int = 1) -> Iterator[bool]:
    """Whether each number in `row` is the mean of its column, or the sum of each of its `tiers`."""
    is_mean = _says(_MEAN, _label(row))

    def agrees(at: int, dec: str) -> bool:
        values = _values(others, at, dec)
        expected = sum(values) / (len(values) if is_mean and values else tiers)
        # A mean is shown rounded. With no decimals, in a narrow column, it could be any value.
        decimals = len(row.cell(at).partition(dec)[2])
        is_telling = decimals or max(values, default=0) - min(values, default=0) > 50
        rounding = 0.51 * 10.0**-decimals if is_telling else 0
        tolerance = rounding + 1e-9 * abs(expected) if is_mean else 2e-3 * abs(expected)
        is_close = any(v and abs(v - expected) <= tolerance for v in _values([row], at, dec))
        return is_close and len(others) > 2 and sum(map(bool, values)) > 1

    return (agrees(at, ".") or agrees(at, ",") for at in _numbers(row, layout))


def _outweighs(row: Record, others: list[Record], at: int) -> bool:
    """By either decimal mark that can read its cell."""
    readings = [(v, sum(_values(others, at, dec))) for dec in ".," for v in _values([row], at, dec)]
    return all(value > rest > 0 for value, rest in readings)


def _values(rows: list[Record], at: int, dec: str) -> list[float]:
    values = []
    for cell in (row.cell(at) for row in rows):
        mark = "." if cell.startswith(STORED) else dec
        with suppress(ValueError):
            values.append(float(re.sub(rf"[^-\d{mark}]", "", cell).replace(",", ".")))
    return values
