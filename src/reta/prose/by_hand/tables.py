"""Tables with a line for each row fitted, cut short when long, and totals over every row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from reta.data.columns import Floats
from reta.document import Table, Text
from reta.document.maths import Math, num, sym
from reta.document.maths.text import linear
from reta.inference.interpretation.row_sums import FIRST_ROWS, RowSums
from reta.messages import _, pgettext
from reta.prose.by_hand.quantities import Quantities, W
from reta.prose.by_hand.sheet import (
    Item,
    Quantity,
    asked_digits,
    is_short,
    least_digits,
    rounded,
    written,
)

T = TypeVar("T")


@dataclass(frozen=True)
class WorkedColumn:
    """A column of a worksheet's table, with its total if it has one."""

    header: Math
    values: Floats
    total: Quantity | None = None

    @property
    def keeps_short(self) -> bool:
        """Whether entries of a few digits stay whole. Digits that were asked for round results."""
        return self.total is None or self.total.is_data or not asked_digits()


def summed(figures: Quantities, term: Math, values: Floats, total: Quantity) -> WorkedColumn:
    """The column whose total is `total`: each row's `term`, times its weight if it has one."""
    return WorkedColumn(figures.weighted(term), figures.rows.w * values, total)


def weight_column(figures: Quantities) -> list[WorkedColumn]:
    return [WorkedColumn(W, figures.rows.w, figures.weight)] if figures.is_weighted else []


def table(rows: RowSums, columns: Sequence[WorkedColumn]) -> Item:
    def written_out() -> Table:
        entries = [cells(column.values, column.keeps_short) for column in columns]
        lines: list[Sequence[Text]] = [
            *zip(map(str, rows.numbers), *(map(entry, each) for each in entries), strict=True)
        ]
        notes = []
        if rows.is_cut:
            message = _("Only {shown} of the {count} rows are shown. The totals cover them all.")
            notes.append(message.format(shown=len(lines), count=rows.count))
        are_short = all(is_short(value) for column in columns for value in column.values)
        if not are_short or entries != [cells(column.values) for column in columns]:
            notes.append(_("The entries are rounded, and were added before rounding."))
        return Table(
            header=[pgettext("of the data", "Row"), *(column.header for column in columns)],
            rows=with_gap(rows, lines, [sym("⋮")] * (len(columns) + 1)),
            align="r" * (len(columns) + 1),
            total=[
                pgettext("of a column", "Sum"),
                *(entry(c.total.shown) if c.total else "" for c in columns),
            ],
            note=" ".join(notes),
        )

    return written_out


def entry(number: Math) -> Text:
    """In the table's own font, which is narrower than that of maths, unless it has a power."""
    text = linear(number)
    return number if "×" in text else text


def with_gap(rows: RowSums, lines: list[T], gap: T) -> list[T]:
    return [*lines[:FIRST_ROWS], gap, *lines[FIRST_ROWS:]] if rows.is_cut else lines


def cells(values: Floats, keeps_short: bool = True) -> list[Math]:
    """A column with shared decimal places: all of them if few, else enough to show it vary."""
    largest = float(np.abs(values).max())
    if not largest:
        return [num(0)] * len(values)
    size = math.floor(math.log10(largest))
    spread = math.floor(math.log10(np.ptp(values) or largest))
    digits = min(max(least_digits(), size - spread + min(least_digits(), 4)), 15)
    if not -5 < size < 13:
        return [written(rounded(value, digits, keeps_short)) for value in values.tolist()]
    places = max(digits - 1 - size, 0)
    for exact in range(max(10 - size if keeps_short else 0, places + 1)):
        if np.abs(np.round(values, exact) - values).max() <= 1e-14 * largest:
            places = exact
            break
    return [num(f"{round(value, places) + 0.0:.{places}f}") for value in values.tolist()]
