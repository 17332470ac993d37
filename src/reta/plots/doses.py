"""The means at each dose, with the curve through them and its optimum."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from reta.equation.doses import short_equation
from reta.inference.doses.curve import Vertex
from reta.inference.doses.optimum import GroupCurve
from reta.messages import _, number
from reta.plots.layout import FigureLayout
from reta.plots.style import COLOURS, DASHES, MARKERS, AxisScale, dress, ink, proportion

_MOST_TICKS = 10


@dataclass(frozen=True)
class DoseSeries:
    """One group's part of the figure."""

    label: str
    found: GroupCurve
    vertex: Vertex
    r_squared: float = math.nan


def dose_plot(series: Sequence[DoseSeries], x: str, y: str, level: float, ax: Any) -> Figure:
    sheet = FigureLayout.of(ax)
    axes, shown = sheet.axes[0], series[: len(COLOURS)]
    scale = AxisScale(x, is_date=shown[0].found.is_dated)
    for place, each in enumerate(shown):
        handle = _draw(axes, each, place)
        words = [short_equation(each.found.curve)]
        if each.found.curve.degree and math.isfinite(each.r_squared):
            words.append(f"R² = {proportion(each.r_squared)}")
        if each.label:
            sheet.key[f"{each.label}:  {'   '.join(words)}"] = handle
        else:
            sheet.heading = words
            _draw_errors(sheet, each, level, scale)
    if any(len(each.found.doses) for each in shown):
        sheet.notes.append(_("The points are the adjusted means at each level."))
    if any(map(_is_marked, shown)) and shown[0].label:
        sheet.notes.append(_("A star marks each curve's maximum or minimum."))
    if len(shown) < len(series):
        message = _("Only the first {shown} of the {count} groups are drawn.")
        sheet.notes.append(message.format(shown=len(shown), count=len(series)))
    dress(axes, scale, AxisScale(y))
    doses = np.unique(np.concatenate([each.found.doses for each in shown]))
    if 1 < len(doses) <= _MOST_TICKS and np.diff(doses).min() > np.ptp(doses) / 14:
        axes.set_xticks(doses, [scale.written(dose, 6) for dose in doses])
    return sheet.finish()


def _is_marked(series: DoseSeries) -> bool:
    low, high = series.found.tried
    return low <= series.vertex.dose <= high


def _draw(axes: Axes, series: DoseSeries, place: int) -> Line2D:
    found, colour = series.found, COLOURS[place]
    line: dict[str, Any] = {"color": colour, "linestyle": DASHES[place % 4], "linewidth": 1.6}
    point: dict[str, Any] = {"marker": MARKERS[place], "markersize": 5.5}
    doses = np.linspace(*found.tried, 101)
    axes.plot(doses, found.curve.at(doses).value, **line)
    look = point if len(found.doses) <= 50 else point | {"markersize": 2.5, "alpha": 0.4}
    axes.plot(found.doses, found.means, linestyle="none", color=colour, zorder=3, **look)
    if _is_marked(series):
        star: dict[str, Any] = {"markersize": 11, "markeredgecolor": ink(), "markeredgewidth": 0.6}
        axes.plot(series.vertex.dose, series.vertex.fit, "*", color=colour, zorder=4, **star)
    return Line2D([], [], **line, **point)


def _draw_errors(sheet: FigureLayout, series: DoseSeries, level: float, scale: AxisScale) -> None:
    """A lone curve has room for its band, and for the interval of its optimum."""
    axes, found, vertex = sheet.axes[0], series.found, series.vertex
    doses, percent = np.linspace(*found.tried, 101), number(100 * level, 6)
    ends = found.curve.at(doses).t_tests().interval(level)
    if np.isfinite(ends).all():
        band = axes.fill_between(doses, *ends, color=COLOURS[0], alpha=0.15, linewidth=0)
        sheet.key[_("{percent}% confidence interval").format(percent=percent)] = band
    if _is_marked(series):
        is_maximum = vertex.kind == "maximum"
        message = _("Maximum at {dose}") if is_maximum else _("Minimum at {dose}")
        line = axes.axvline(vertex.dose, color=ink(), linewidth=0.8, linestyle=":")
        dose = round(vertex.dose) if scale.is_date else vertex.dose
        sheet.key[message.format(dose=scale.written(dose, 4))] = line
