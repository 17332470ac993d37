"""R's six panels of residuals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reta.data.columns import Floats
from reta.equation.labels import UNLABELLED, ColumnLabels
from reta.fit import Fit
from reta.inference.grid import Predictor
from reta.inference.plot_data import panels
from reta.inference.plot_data.cloud import Limits
from reta.inference.plot_data.panels import Panel, residual_data
from reta.messages import RetaError, _, listing, ngettext
from reta.plots.layout import FigureLayout, set_title
from reta.plots.points import draw_cloud
from reta.plots.style import (
    GUIDE,
    LINE,
    NORMAL,
    POINT,
    SMALL,
    AxisScale,
    counted,
    dress,
    fitted_to,
    room,
    signed,
    window_of,
)

NAMES = ("fitted", "qq", "scale", "cook", "leverage", "cook-leverage")
_DOTTED: dict[str, Any] = {"color": GUIDE, "linestyle": ":", "linewidth": 1}
_DASHED: dict[str, Any] = {"color": GUIDE, "linestyle": "--", "linewidth": 0.8}


def residual_panels(
    fit: Fit,
    which: int | str | Sequence[int | str] = (1, 2, 3, 5),
    ax: Axes | Sequence[Axes] | None = None,
    xlim: Limits = None,
    ylim: Limits = None,
    labels: ColumnLabels = UNLABELLED,
) -> Figure:
    window = window_of(xlim, ylim)
    found = residual_data(fit, _kinds(which), window)
    layout = FigureLayout.of(ax, len(found.panels))
    for panel, own in zip(found.panels, layout.axes, strict=True):
        _draw(layout, own, fit, panel, window, labels)
    if found.smoothed < fit.nobs and any(p.line and p.kind != panels.NORMAL for p in found.panels):
        message = _("The smooth lines come from a random sample of {count} of the {total} rows.")
        layout.notes.append(message.format(count=counted(found.smoothed), total=counted(fit.nobs)))
    if found.self_fitted_count and fit.solution.residual_norm:
        message = ngettext(
            "Row {rows} has leverage 1, so it has no standardized residual and is left out.",
            "Rows of leverage 1 have no standardized residual and are left out: {rows}.",
            found.self_fitted_count,
        )
        rows = ", ".join(map(str, found.self_fitted + 1))
        if more := found.self_fitted_count - len(found.self_fitted):
            rows = _("{items} and {count} more").format(items=rows, count=counted(more))
        layout.notes.append(message.format(rows=rows))
    return layout.finish()


def _kinds(which: Any) -> list[int]:
    known = {name: kind for kind, word in enumerate(NAMES, 1) for name in (word, str(kind))}
    asked = [str(each).strip().lower() for each in np.ravel(which)]
    if asked == ["all"]:
        asked = list(NAMES)
    if not asked or not {*asked} <= {*known}:
        message = _(
            'which takes numbers from 1 to 6, their names ({names}) or "all", not {value!r}.'
        )
        raise RetaError(message.format(names=listing(NAMES), value=which))
    return list(dict.fromkeys(known[name] for name in asked))


def _wording(kind: int, fit: Fit, labels: ColumnLabels) -> tuple[str, AxisScale, AxisScale]:
    response, cook = fit.formula.response, AxisScale(_("Cook's distance"))
    fitted, residuals = AxisScale(_("Fitted values")), _("Residuals")
    if (name := labels.name(response)) != UNLABELLED.name(response):
        fitted = AxisScale(_("Fitted values of {name}").format(name=name))
    if unit := labels.unit(response):
        residuals += f" ({unit})"
    standardized = AxisScale(_("Standardized residuals"))
    match kind:
        case panels.FITTED:
            return _("Residuals vs fitted"), fitted, AxisScale(residuals)
        case panels.NORMAL:
            return _("Normal Q-Q"), AxisScale(_("Theoretical quantiles")), standardized
        case panels.SCALE:
            return _("Scale-location"), fitted, AxisScale(f"√|{standardized.label}|")
        case panels.COOK:
            return cook.label, AxisScale.of(None, fit.source), cook
        case panels.LEVERAGE:
            return _("Residuals vs leverage"), AxisScale(_("Leverage")), standardized
        case panels.COOK_LEVERAGE:
            return _("Cook's distance vs leverage"), AxisScale(_("Leverage / (1 − leverage)")), cook
    variable, factor = next(iter(fit.design.factors.items()))
    levels = AxisScale.of(Predictor(variable, factor.levels), fit.source, labels)
    return _("Residuals vs factor levels"), levels, standardized


def _draw(
    layout: FigureLayout,
    ax: Axes,
    fit: Fit,
    panel: Panel,
    window: tuple[Limits, Limits],
    labels: ColumnLabels,
) -> None:
    kind, cloud = panel.kind, panel.cloud
    title, x, y = _wording(kind, fit, labels)
    size = NORMAL if room(ax)[0] > 2.1 else NORMAL - 1
    set_title(ax, fitted_to(title, room(ax)[0] * 1.1, size), size)
    if kind != panels.FITTED and not fit.solution.residual_norm:
        text = fitted_to(_("Undefined, because every residual is zero."), room(ax)[0], SMALL)
        ax.text(0.5, 0.5, text, transform=ax.transAxes, ha="center", va="center", size=SMALL)
        ax.set_axis_off()
        return
    if kind == panels.COOK:
        _draw_bars(ax, panel)
    else:
        draw_cloud(layout, ax, cloud)
    if panel.line is not None and kind != panels.NORMAL:
        ax.plot(*panel.line, color=LINE, linewidth=1.5)
    if kind in (panels.FITTED, panels.LEVERAGE, panels.LEVELS):
        ax.axhline(0, **_DOTTED)
    ax.margins(0.05, 0.08)
    if kind in (panels.LEVERAGE, panels.COOK_LEVERAGE) and cloud.rows:
        ax.set_xlim(0, 1.08 * cloud.high[0] or 1)
    if kind in (panels.SCALE, panels.COOK, panels.COOK_LEVERAGE) and cloud.rows:
        top = 1.1 * cloud.high[1] or 1
        ax.set_ylim(0 if kind == panels.COOK else -0.02 * top, top)
    if not fit.solution.residual_norm:
        ax.set_ylim(-1, 1)
    dress(ax, x, y, *window)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())  # the guides run past the data

    if kind == panels.NORMAL and panel.line is not None:
        (left, right), (low, high), ends = *panel.line, np.array(ax.get_xlim())
        ax.plot(
            ends, low + (ends - left) * (high - low) / (right - left), color=LINE, linewidth=1.2
        )
    elif kind == panels.LEVERAGE and _draw_cook_contours(ax, fit.solution.parameters):
        layout.notes.append(_("Dashed curves mark Cook's distances of 0.5 and 1."))
    elif kind == panels.COOK_LEVERAGE and cloud.rows:
        _draw_residual_contours(ax, fit.solution.parameters, panel)
        layout.notes.append(_("Each dashed straight line marks one size of standardized residual."))
    _label_rows(ax, panel)


def _draw_bars(ax: Axes, panel: Panel) -> None:
    """Of many rows, only the tallest bar in each column of the grid can be seen."""
    cloud = panel.cloud
    x, y = cloud.x, cloud.y
    if cloud.is_dense:
        column = cloud.cell(0)
        order = np.lexsort((-y, column))
        tallest = order[np.unique(column[order], return_index=True)[1]]
        x, y = np.r_[x[tallest], panel.flagged.x], np.r_[y[tallest], panel.flagged.y]
    ax.vlines(x, 0, y, color=POINT, linewidth=1.6 if len(x) <= 60 else 0.9)


def _draw_cook_contours(ax: Axes, rank: int) -> bool:
    """D = r²·h / (p·(1 − h)), solved for r. Returns whether any is in view."""
    (bottom, top), right = sorted(ax.get_ylim()), min(max(ax.get_xlim()), 1)
    if right <= 0 or not rank:
        return False
    leverage, is_seen = right * np.geomspace(1e-3, 1, 120), False
    for distance in (0.5, 1):
        size = np.sqrt(distance * rank * (1 - leverage) / leverage)
        for residual in (size, -size):
            if bottom < residual[-1] < top:
                ax.plot(leverage, residual, **_DASHED)
                at = -1 if right < 0.9 else int(np.searchsorted(leverage, 0.6))
                _label_guide(ax, distance, leverage[at], residual[at])
                is_seen = True
    return is_seen


def _draw_residual_contours(ax: Axes, rank: int, panel: Panel) -> None:
    """D = r²·x / p is a straight line for each r, where x = h / (1 − h)."""
    cloud, (left, right), (bottom, top) = panel.cloud, sorted(ax.get_xlim()), sorted(ax.get_ylim())
    largest = np.sqrt(rank * cloud.y[cloud.x > 0] / cloud.x[cloud.x > 0]).max(initial=1)
    if right <= 0 or top <= 0:
        return
    placed = np.array([[1.0, 0]])
    for size in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, largest)[1:]:
        slope = size**2 / (rank or 1)
        x = min(right, top / slope)
        end = np.array([x / right, slope * x / top])
        if x > left and slope * x > bottom and np.abs(placed - end).sum(1).min() > 0.11:
            ax.plot([0, x], [0, slope * x], **_DASHED)
            _label_guide(ax, size, x, slope * x, is_inside=x < right)
            placed = np.vstack([placed, end])


def _label_guide(ax: Axes, value: float, x: float, y: float, is_inside: bool = False) -> None:
    offset, side = ((2, -1), "top") if is_inside else ((2, 0), "center")
    options: dict[str, Any] = {"textcoords": "offset points", "va": side, "annotation_clip": False}
    ax.annotate(signed(value), (x, y), offset, color=GUIDE, size=SMALL - 1.5, **options)


def _label_rows(ax: Axes, panel: Panel) -> None:
    """Each number goes beside its dot, where it covers the least. Lengths are in points."""
    flagged, size, frame = panel.flagged, SMALL - 1, np.array(room(ax)) * 72
    places = ax.transLimits.transform(np.c_[flagged.x, flagged.y]) * frame
    dots = ax.transLimits.transform(np.c_[panel.cloud.x, panel.cloud.y]) * frame
    taken = [(place, np.zeros(2)) for place in places]
    sides = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
    if panel.kind == panels.COOK:
        sides = sides[[2, 0, 1, 4, 5]]
    backing = {"facecolor": ax.get_facecolor(), "alpha": 0.6, "linewidth": 0, "pad": 0.3}
    for row, x, y, place in zip(flagged.index + 1, flagged.x, flagged.y, places, strict=True):
        if np.all((place >= 0) & (place <= frame)):
            half = np.array([0.64 * len(str(row)), 1]) * size / 2
            shifts = sides * (half + np.array([4, 3]))
            others = dots[np.abs(dots - place).sum(1) > 0.5]
            costs = [_cost(place + shift, half, frame, others, taken) for shift in shifts]
            shift = shifts[np.argmin(costs)]
            taken.append((place + shift, half))
            label = ax.annotate(str(row), (x, y), shift, textcoords="offset points", size=size)
            label.set(ha="center", va="center", bbox=backing, in_layout=False)


def _cost(
    centre: Floats, half: Floats, frame: Floats, dots: Floats, taken: list[tuple[Floats, Floats]]
) -> int:
    """A label should not leave the frame or cover another, and may lie near a few dots."""
    is_outside = np.any(centre < half) or np.any(centre + half > frame + 3)
    covered = sum(np.all(np.abs(centre - other) < half + size + 1) for other, size in taken)
    near = np.count_nonzero(np.all(np.abs(dots - centre) < half + np.array([6, 2.5]), axis=1))
    return 1000 * int(is_outside + covered) + min(int(near), 20)
