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
from reta.inference.interpretation.tally import FIRST_ROWS, Tally
from reta.messages import _, pgettext
from reta.prose.by_hand.figures import Figures, W
from reta.prose.by_hand.sheet import LEAST_DIGITS, Item, Quantity, is_short, rounded, written

T = TypeVar("T")


@dataclass(frozen=True)
class Column:
    header: Math
    values: Floats
    total: Quantity | None = None


def summed(figures: Figures, term: Math, values: Floats, total: Quantity) -> Column:
    """The column whose total is `total`: each row's `term`, times its weight if it has one."""
    return Column(figures.weighted(term), figures.rows.w * values, total)


def weight_column(figures: Figures) -> list[Column]:
    return [Column(W, figures.rows.w, figures.weight)] if figures.is_weighted else []


def table(rows: Tally, columns: Sequence[Column]) -> Item:
    def written_out() -> Table:
        lines: list[Sequence[Text]] = [
            *zip(
                map(str, rows.numbers), *(map(entry, cells(c.values)) for c in columns), strict=True
            )
        ]
        notes = []
        if rows.is_cut:
            message = _("Only {shown} of the {count} rows are shown. The totals cover them all.")
            notes.append(message.format(shown=len(lines), count=rows.count))
        if not all(is_short(value) for column in columns for value in column.values):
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


def with_gap(rows: Tally, lines: list[T], gap: T) -> list[T]:
    return [*lines[:FIRST_ROWS], gap, *lines[FIRST_ROWS:]] if rows.is_cut else lines


def cells(values: Floats) -> list[Math]:
    """A column with shared decimal places: all of them if few, else enough to show it vary."""
    largest = float(np.abs(values).max())
    if not largest:
        return [num(0)] * len(values)
    size = math.floor(math.log10(largest))
    spread = math.floor(math.log10(np.ptp(values) or largest))
    digits = min(max(LEAST_DIGITS, size - spread + 4), 15)
    if not -5 < size < 13:
        return [written(rounded(value, digits)) for value in values.tolist()]
    places = max(digits - 1 - size, 0)
    for exact in range(max(10 - size, places + 1)):
        if np.abs(np.round(values, exact) - values).max() <= 1e-14 * largest:
            places = exact
            break
    return [num(f"{round(value, places) + 0.0:.{places}f}") for value in values.tolist()]
