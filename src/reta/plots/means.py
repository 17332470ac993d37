"""Means as points, with their intervals and letters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reta.data.columns import Floats, Ints
from reta.inference.plot_data.cloud import Limits
from reta.messages import _
from reta.plots.layout import FigureLayout
from reta.plots.style import COLOURS, GUIDE, MARKERS, SMALL, AxisScale, dress, room, window_of


@dataclass(frozen=True, eq=False)
class MeansChart:
    """Each mean stands at one of `places` along `x`, in the colour of one of the `series`."""

    x: AxisScale
    y: AxisScale
    series: Sequence[str]
    places: Ints
    colours: Ints
    value: Floats
    lwr: Floats
    upr: Floats
    marks: Sequence[str]
    notes: Sequence[str]
    has_zero: bool


def means_plot(chart: MeansChart, ax: Axes | None, ylim: Limits) -> Figure:
    window, sheet = window_of(None, ylim), FigureLayout.of(ax, height=3.5)
    ax, count = sheet.axes[0], max(len(chart.series), 1)
    gap = min(0.84 / count, 0.26) if count > 1 else 1.0
    inches = gap * room(ax)[0] / (len(chart.x.levels) + 0.2)  # between neighbouring means
    x, size = chart.places + gap * (chart.colours - (count - 1) / 2), np.clip(50 * inches, 1.5, 6)
    for colour in range(count):
        own, paint = chart.colours == colour, COLOURS[colour]
        ax.vlines(x[own], chart.lwr[own], chart.upr[own], paint, linewidth=size / 4.5)
        style = {"color": paint, "marker": MARKERS[colour], "markersize": size}
        (points,) = ax.plot(x[own], chart.value[own], linestyle="none", **style)
        if chart.series:
            sheet.key[chart.series[colour]] = points
    if chart.has_zero:
        ax.axhline(0, color=GUIDE, linewidth=0.8, linestyle=":", zorder=0)
    sheet.notes = list(chart.notes)
    longest = max(map(len, chart.marks))
    is_upright = longest * 0.56 * SMALL / 72 > inches
    if inches > 0.07:
        tops = np.where(np.isfinite(chart.upr), chart.upr, chart.value)
        for place, top, mark in zip(x, tops, chart.marks, strict=True):
            if mark and np.isfinite(top):
                ax.annotate(
                    mark,
                    (place, top),
                    (0, 3),
                    textcoords="offset points",
                    ha="center",
                    va="bottom",
                    size=min(SMALL, 72 * inches) if is_upright else SMALL,
                    rotation=90 if is_upright else 0,
                )
        low, high = ax.get_ylim()
        ax.set_ylim(low, high + (high - low) * (0.025 * min(longest, 10) if is_upright else 0.04))
    elif longest:
        sheet.notes[1:] = [_("There is no room for the letters, which are in the table.")]
    dress(ax, chart.x, chart.y, *window)
    return sheet.finish()
