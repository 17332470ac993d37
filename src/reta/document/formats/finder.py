"""The figure "Find the line yourself": a finished plot, which `finder.js` then brings to life.

Positions are percentages of the plot, so that its text keeps its size on a phone.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from reta.document.blocks import LineFinder, Sums
from reta.document.formats.html import attribute, element, inline
from reta.document.inline import Code, fill
from reta.messages import _, current_language, localized, number

_MOST_POINTS = 300
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PHONE_DIGITS = 44  # that fit across the figure on a phone, those of the upright axis included


@dataclass(frozen=True)
class _Axis:
    """The range of values along one side of the plot."""

    low: float
    span: float

    def percent(self, value: float) -> float:
        return 100 * (value - self.low) / self.span

    def ticks(self, is_date: bool = False, room: float = math.inf) -> list[tuple[float, str]]:
        """As many as can stand side by side in the `room` of so many digits."""
        ticks = self._dates() if is_date else self._numbers()
        if len(ticks) < 2 or math.isinf(room):
            return ticks
        gap = (ticks[1][0] - ticks[0][0]) * room / 100
        longest = max(len(label) for _at, label in ticks)
        # A label at the right edge may stand out by a digit and a half.
        ticks = [(at, label) for at, label in ticks if (100 - at) * room / 100 + 1.5 >= longest / 2]
        return ticks[:: max(math.ceil((longest + 1.5) / gap), 1)]

    def _dates(self) -> list[tuple[float, str]]:
        from matplotlib import dates

        ends = (_EPOCH + timedelta(day) for day in (self.low, self.low + self.span))
        locator = dates.AutoDateLocator(UTC, 3, 8)  # type: ignore[no-untyped-call]
        moments = dates.num2date(locator.tick_values(*ends))  # type: ignore[no-untyped-call]
        month, day = ("%m/%Y", "%d/%m/%Y") if current_language() == "pt" else ("%Y-%m", "%Y-%m-%d")
        if any(each.hour or each.minute or each.second for each in moments):
            pattern = f"{day} %H:%M"
        elif any(each.day > 1 for each in moments):
            pattern = day
        else:
            pattern = month if any(each.month > 1 for each in moments) else "%Y"
        ticks = [(self.percent((m - _EPOCH) / timedelta(1)), m.strftime(pattern)) for m in moments]
        return [(at, label) for at, label in ticks if 0 <= at <= 100]

    def _numbers(self) -> list[tuple[float, str]]:
        from matplotlib.ticker import MaxNLocator

        high = self.low + self.span
        size = max(abs(self.low), abs(high))
        locator = MaxNLocator(8, steps=[1, 2, 5, 10])
        values = [float(value) for value in locator.tick_values(self.low, high)]
        step = values[1] - values[0]
        digits = 1 + max(1, math.ceil(math.log10(size / step)))
        return [
            (self.percent(value), number(value if abs(value) > step / 2 else 0, digits))
            for value in values
            if self.low <= value <= high
        ]


def markup(block: LineFinder) -> str:
    x, y = np.asarray(block.x, dtype=float), np.asarray(block.y, dtype=float)
    sums = block.sums or _sums(x, y - block.intercept - block.slope * x)
    shown = np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS)).astype(int)
    x, y = x[shown], y[shown]
    across = _axis([x.min(), x.max()], margin=0.07)
    ends = [block.intercept + block.slope * (across.low + side * across.span) for side in (0, 1)]
    up = _axis([y.min(), y.max(), *ends], margin=0.1)
    facts = {
        "x": [across.low, across.span],
        "y": [up.low, up.span],
        "best": [up.percent(end) for end in ends],
        "centre": across.percent(sums.x_mean),
        "weight": sums.weight or sums.rows,
        "sxx": sums.sxx,
        "least": sums.residual_ss,
        "mark": localized("."),
    }
    is_crowded = len(x) > 60
    points = "".join(
        f'<circle cx="{across.percent(a):.2f}%" cy="{100 - up.percent(c):.2f}%" '
        f'r="{2.5 if is_crowded else 4}"/>'
        for a, c in zip(x, y, strict=True)
    )
    left, right = (f"{100 - up.percent(end):.2f}%" for end in ends)
    alt = _("Scatter plot of {y} against {x}, with a straight line through the points.")
    ticks, crowd = up.ticks(), " finder-crowd" if is_crowded else ""
    gutter = max((label for _at, label in ticks), key=len)
    along = across.ticks(block.x_is_date, _PHONE_DIGITS - 5 - len(gutter))
    return (
        f'<section class="finder" data-facts="{attribute(json.dumps(facts))}">{_introduction()}'
        f"{element('p', block.y_name, 'finder-y')}"
        f'<div class="finder-frame"><span class="finder-gutter" aria-hidden="true">'
        f'{gutter}</span><div class="finder-plot">'
        f'<svg role="img" aria-label="{attribute(fill(alt, x=block.x_name, y=block.y_name))}">'
        f'{_grid(along, ticks)}<svg><g class="finder-squares{crowd}"></g>'
        f'<line class="finder-line" x1="0" x2="100%" y1="{left}" y2="{right}"/></svg>'
        f'<g class="finder-points">{points}</g></svg>{_handles()}</div></div>'
        f"{element('p', block.x_name, 'finder-x')}{_readout(block, sums)}"
        f"{_notes(block, sums, len(x))}</section>"
    )


def _sums(x: np.ndarray, residuals: np.ndarray) -> Sums:
    return Sums(len(x), float(x.mean()), float(x.var() * len(x)), float(residuals @ residuals))


def _axis(values: Sequence[float], margin: float) -> _Axis:
    low, high = float(min(values)), float(max(values))
    if high - low <= 1e-13 * abs(high):
        room = abs(high) / 10 or 1.0
        low, high = low - room, high + room
    return _Axis(low - margin * (high - low), (1 + 2 * margin) * (high - low))


def _grid(across: Sequence[tuple[float, str]], up: Sequence[tuple[float, str]]) -> str:
    marks = [
        f'<line x1="{at:.2f}%" x2="{at:.2f}%" y1="0" y2="100%"/>'
        f'<text x="{at:.2f}%" y="100%" dy="1.3em" text-anchor="middle">{label}</text>'
        for at, label in across
    ] + [
        f'<line x1="0" x2="100%" y1="{100 - at:.2f}%" y2="{100 - at:.2f}%"/>'
        f'<text x="-6" y="{100 - at:.2f}%" dy=".35em" text-anchor="end">{label}</text>'
        for at, label in up
    ]
    return f'<g class="finder-grid">{"".join(marks)}</g>'


def _introduction() -> str:
    idea = _(
        "A residual is the vertical distance from a point to the line. Of all straight lines, the "
        "least-squares line is the one with the smallest sum of squared residuals."
    )
    task = _(
        "Each square below is a squared residual. Drag the three handles, or select one with Tab "
        "and press the arrow keys, and make the sum as small as you can."
    )
    title = element("h3", _("Find the line yourself"))
    return title + element("p", idea) + element("p", task, "finder-live")


def _handles() -> str:
    labels = (_("Left end of the line"), _("Height of the line"), _("Right end of the line"))
    return "".join(
        f'<div class="finder-handle finder-live" role="slider" tabindex="0" '
        f'aria-orientation="vertical" aria-label="{label}"></div>'
        for label in labels
    )


def _readout(block: LineFinder, sums: Sums) -> str:
    def equation(intercept: str, slope: str) -> str:
        y, x = element("code", block.y_name, "reta-hat"), inline(Code(block.x_name))
        return f"{y} = <span>{intercept}</span> <span>{slope}</span> · {x}"

    total = _("Weighted sum of squares") if sums.weight else _("Sum of squared residuals")
    best = equation(
        f"{'−' if block.intercept < 0 else ''}{number(abs(block.intercept))}",
        f"{'−' if block.slope < 0 else '+'} {number(abs(block.slope))}",
    )
    found = _("That is the least-squares line: no other has a smaller sum.")
    snap, reset = _("Show the least-squares line"), _("Start again")
    near = _("Very close: within 1% of the smallest sum.")
    return (
        f'<div class="finder-readout"><p class="finder-equation">{best}</p>'
        f'<p class="finder-sum">{total}: <strong>{number(sums.residual_ss, 5)}</strong></p></div>'
        f'<div class="finder-live"><div class="finder-meter"><div></div></div>'
        f'<p class="finder-verdict" role="status" data-found="{found}" data-near="{near}"></p>'
        f'<button type="button" class="finder-snap">{snap}</button> '
        f'<button type="button" class="finder-reset">{reset}</button></div>'
    )


def _notes(block: LineFinder, sums: Sums, shown: int) -> str:
    notes = []
    if block.x_is_date:
        notes.append(_("In the equation, a date is the number of days since 1 January 1970."))
    if shown < sums.rows:
        sample = _("The plot shows {shown} of the {rows} observations; the sum covers them all.")
        notes.append(sample.format(shown=shown, rows=sums.rows))
    if sums.weight:
        notes.append(
            _("In the sum, each squared residual is multiplied by its observation's weight.")
        )
    return element("p", " ".join(notes), "reta-note")
