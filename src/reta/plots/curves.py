"""Fitted curves over their points, on the scale of Y."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reta.equation.curves import equation_text, form_name
from reta.equation.labels import UNLABELLED, ColumnLabels
from reta.inference.curves.curve import CurveFit
from reta.inference.grid import Predictor
from reta.inference.plot_data import effects
from reta.inference.plot_data.cloud import Limits
from reta.inference.plot_data.effects import EffectPanel, Trace
from reta.inference.plot_data.surface import Surface
from reta.plots.fits import (
    FitOptions,
    band_key,
    draw_fit,
    model_notes,
    r_squared_text,
    set_equation,
)
from reta.plots.layout import FigureLayout
from reta.plots.points import draw_cloud
from reta.plots.scatter import add_traces, remember, target
from reta.plots.style import COLOURS, DASHES, LINE, AxisScale, dress, ink, window_of


def curve_plot(curve: CurveFit, options: FitOptions, ax: Axes | None) -> Figure:
    surface, view = _view(curve)
    effects.views_of(surface, options.predictor)  # refuses any predictor but the curve's own
    (cloud,) = effects.clouds(surface, [view], options.window)

    def tracer(_group: int, ends: tuple[float, float]) -> Trace:
        line = _trace(curve, ends)
        band = curve.bands(line.x, options.level, surface.weights_at(view.predictor, line.x))
        return Trace(line.x, line.fit, np.array(band.confidence), np.array(band.prediction))

    layout = FigureLayout.of(ax)
    draw_fit(layout, layout.axes[0], view, cloud, tracer, options)
    _dress(layout.axes[0], curve, options.window, options.labels)
    if curve.linear.df_residual:
        layout.key |= band_key(options)
    layout.notes += model_notes(surface, [view], options)
    set_equation(layout, equation_text(curve), curve.y, curve.r_squared)
    return layout.finish()


def add_curve(curve: CurveFit, ax: Axes | None, style: Mapping[str, Any]) -> Axes:
    ax = target(ax)
    line = _trace(curve, ax.get_xlim())
    return add_traces(ax, Predictor(curve.x), curve.y, [line], [""], style)


def forms_plot(curves: Sequence[CurveFit], ax: Axes | None, xlim: Limits, ylim: Limits) -> Figure:
    """Curves that were fitted to the same rows."""
    window, (surface, view) = window_of(xlim, ylim), _view(curves[0])
    (cloud,) = effects.clouds(surface, [view], window)
    layout = FigureLayout.of(ax)
    ax, colours = layout.axes[0], (LINE, ink(), *COLOURS[2:5], COLOURS[1])
    draw_cloud(layout, ax, cloud)
    for place, curve in enumerate(curves):
        line = _trace(curve, window[0] or curve.x_range)
        look: dict[str, Any] = {
            "color": colours[place % len(colours)],
            "linestyle": DASHES[place % len(DASHES)],
        }
        (drawn,) = ax.plot(line.x, line.fit, linewidth=1.7, zorder=3, **look)
        layout.key[": ".join([form_name(curve), *r_squared_text(curve.r_squared)])] = drawn
    _dress(ax, curves[0], window)
    return layout.finish()


def _view(curve: CurveFit) -> tuple[Surface, EffectPanel]:
    surface = Surface.of(curve.line.with_rows(), transformed=True)
    return surface, EffectPanel(surface.predictors[0])


def _trace(curve: CurveFit, ends: tuple[float, float]) -> Trace:
    """Where the curve is defined, with shorter steps near zero, where a power bends the most."""
    low, high = sorted(ends)
    x = effects.grid(low, high, np.geomspace(low, high, 100) if low > 0 else np.zeros(1))
    fit = curve.bands(x).fit
    return Trace(x[np.isfinite(fit)], fit[np.isfinite(fit)])


def _dress(
    ax: Axes, curve: CurveFit, window: tuple[Limits, Limits], labels: ColumnLabels = UNLABELLED
) -> None:
    source = curve.line.with_rows().source
    x, y = (AxisScale.of(Predictor(expr), source, labels) for expr in (curve.x, curve.y))
    dress(ax, x, y, *window)
    remember(ax, Predictor(curve.x), curve.y, [""]).lines = 1
