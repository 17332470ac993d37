"""The rows and the fit: one picture where it can hold every predictor, else a panel for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from reta.equation.labels import UNLABELLED, ColumnLabels
from reta.equation.linear import date_notation, plain_equation
from reta.fit import Fit
from reta.formula.syntax import Expr, Name
from reta.inference.distributions import checked_level
from reta.inference.goodness import goodness
from reta.inference.grid import Predictor
from reta.inference.plot_data import effects
from reta.inference.plot_data.cloud import MOST_DOTS, Cloud, Limits, slots
from reta.inference.plot_data.effects import EffectPanel, Trace
from reta.inference.plot_data.surface import Surface
from reta.inference.robust.sandwich import Sandwich
from reta.messages import ModelError, _
from reta.plots.layout import FigureLayout, Key, key_inside
from reta.plots.points import draw_cloud, group_key
from reta.plots.scatter import remember
from reta.plots.style import (
    COLOURS,
    GUIDE,
    LINE,
    AxisScale,
    counted,
    dress,
    hattable,
    proportion,
    signed,
    window_of,
)

Tracer = Callable[[int, tuple[float, float]], Trace]  # a group's line between two values of x


@dataclass(frozen=True)
class FitOptions:
    """What `plot_fit` was asked to draw."""

    confidence: bool
    prediction: bool
    level: float
    residuals: bool
    intercept: bool
    window: tuple[Limits, Limits]
    labels: ColumnLabels
    predictor: str | None  # the one to draw, among several
    sandwich: Sandwich | None = None  # for a confidence band with robust errors

    @classmethod
    def of(
        cls,
        interval: Any = "confidence",
        level: float = 0.95,
        residuals: bool = False,
        intercept: bool = False,
        xlim: Any = None,
        ylim: Any = None,
        labels: ColumnLabels = UNLABELLED,
        predictor: str | None = None,
    ) -> "FitOptions":
        word = str(interval or "none").lower()
        kinds = [k for k in ("confidence", "prediction", "both", "none") if k.startswith(word)]
        if not kinds:
            message = _(
                'interval must be "confidence", "prediction", "both" or None, not {value!r}.'
            )
            raise ModelError(message.format(value=interval))
        bands = kinds[0] in ("confidence", "both"), kinds[0] in ("prediction", "both")
        window = window_of(xlim, ylim)
        return cls(*bands, checked_level(level), residuals, intercept, window, labels, predictor)


def fit_plot(fit: Fit, options: FitOptions, ax: Axes | Sequence[Axes] | None) -> Figure:
    intercept, level = options.intercept, options.level
    # A transformed response keeps the picture on the model's scale, where its line is straight.
    transformed = intercept or not isinstance(fit.formula.response, Name)
    surface = Surface.of(fit, transformed, options.sandwich)
    views = effects.views_of(surface, options.predictor)
    is_partial = effects.is_partial(surface, views[0])
    if intercept and (is_partial or views[0].predictor is None or views[0].levels):
        message = _(
            "The intercept can be marked only on a line against one numeric predictor, and"
            " {formula} is not one. Leave out intercept."
        )
        raise ModelError(message.format(formula=fit.formula))
    clouds = effects.clouds(surface, views, options.window)

    layout = FigureLayout.of(ax, len(views))
    y = AxisScale.of(Predictor(fit.formula.response), fit.source, options.labels)
    for own, view, cloud in zip(layout.axes, views, clouds, strict=True):
        labels = _group_names(view, fit, options.labels)
        tracer = partial(effects.trace, surface, view, level=level)
        draw_fit(layout, own, view, cloud, tracer, options)
        dress(own, AxisScale.of(view.predictor, fit.source, options.labels), y, *options.window)
        key = group_key(labels, cloud, lines=not view.levels)
        if len({each.by for each in views}) == 1:
            layout.key = key | layout.key
        elif key:
            key_inside(own, key)
    if len(views) == 1 and not is_partial:
        remember(layout.axes[0], views[0].predictor, fit.formula.response, labels).lines = 1
    if layout.is_own and len(views) > 1 and options.window[1] is None:
        _share_y(layout.axes)
    if fit.df_residual:
        layout.key |= band_key(options, any(view.by for view in views))
    equation = plain_equation(fit, 200)
    if "⋯" in equation:  # if it must be cut short anyway, one line will do
        equation = plain_equation(fit, 62)
    set_equation(layout, equation, fit.formula.response, goodness(fit).r_squared)
    layout.notes[:0] = _notes(surface, views, options)
    return layout.finish()


def _group_names(view: EffectPanel, fit: Fit, labels: ColumnLabels) -> list[str]:
    """`sexo = F` and so on for each line of a panel."""
    scales = {each: AxisScale.of(each, fit.source, labels) for each in view.by}
    return [
        ", ".join(f"{scales[each].label} = {scales[each].written(at)}" for each, at in own.items())
        for own in view.settings
    ]


def set_equation(layout: FigureLayout, equation: str, response: Expr, r_squared: float) -> None:
    layout.heading = [hattable(equation, response), *r_squared_text(r_squared)]
    layout.is_equation = True


def r_squared_text(value: float) -> list[str]:
    return [] if np.isnan(value) else [f"R² = {proportion(value)}"]


def _share_y(axes: Sequence[Axes]) -> None:
    """One scale for every panel lets the effects be compared, and needs labels only on the left."""
    ends = [end for ax in axes for end in ax.get_ylim()]
    for ax in axes:
        ax.set_ylim(min(ends), max(ends))
        if (spec := ax.get_subplotspec()) is not None and not spec.is_first_col():
            ax.set_ylabel("")
            ax.tick_params(labelleft=False)


def _notes(surface: Surface, views: Sequence[EffectPanel], options: FitOptions) -> list[str]:
    notes = []
    if effects.is_partial(surface, views[0]):
        message = _(
            "The other variables are held at their median or commonest level. Points are partial"
            " residuals: the line plus each row's residual."
        )
        notes.append(message)
        if not surface.fit.solution.kept.all():
            notes.append(_("Coefficients that the data could not determine are taken as zero."))
        if not surface.sample.is_whole:
            message = _("The values held come from a random sample of {count} rows.")
            notes.append(message.format(count=counted(len(surface.sample))))
    count = len(surface.predictors)
    if len(views) == effects.MOST_PANELS < count:
        message = _(
            "Of {count} predictors, the {shown} with the largest sums of squares are shown."
        )
        notes.append(message.format(count=count, shown=len(views)))
    return notes + model_notes(surface, views, options)


def model_notes(surface: Surface, views: Sequence[EffectPanel], options: FitOptions) -> list[str]:
    """What the band and the equation take for granted."""
    fit, notes = surface.fit, []
    weight = next(filter(None, (surface.held_weight(view.predictor) for view in views)), None)
    if weight is not None and options.prediction and fit.df_residual:
        message = _("The prediction interval is for a row of weight {weight}.")
        notes.append(message.format(weight=signed(weight)))
    return notes + date_notation(fit)


def band_key(options: FitOptions, is_grouped: bool = False) -> Key:
    colour, percent = GUIDE if is_grouped else LINE, signed(100 * options.level, 6)
    key: Key = {}
    if options.confidence:
        label = _("{percent}% confidence interval").format(percent=percent)
        key[label] = Patch(color=colour, alpha=0.25, linewidth=0)
    if options.prediction:
        label = _("{percent}% prediction interval").format(percent=percent)
        key[label] = Line2D([], [], color=colour, linestyle="--", linewidth=1)
    return key


def draw_fit(
    layout: FigureLayout,
    ax: Axes,
    view: EffectPanel,
    cloud: Cloud,
    tracer: Tracer,
    options: FitOptions,
) -> None:
    """Each group's line covers its own rows, and is dotted where it is extended past them."""
    draw_cloud(layout, ax, cloud)
    groups = len(view.settings)
    for group in np.unique(cloud.group).tolist() if groups > 1 else [0]:
        own = cloud if groups == 1 else cloud[cloud.group == group]
        colour = LINE if groups == 1 else COLOURS[group]
        if view.levels:
            line = _draw_levels(ax, tracer(group, (0, 0)), own, (group, groups), colour, options)
        else:
            seen = _extent(cloud, own, options.window[0])
            ends = [*seen, *(options.window[0] or ()), *([0] if options.intercept else [])]
            line = tracer(group, seen)
            drawn = _draw_line(ax, line, colour, options, 1 if groups < 3 else 0.6)
            if cloud.rows > 500:  # an edge sets the line off from a crowd of its own colour
                drawn.set_path_effects([withStroke(linewidth=3.2, foreground=ax.get_facecolor())])
            for beyond in (min(ends), seen[0]), (seen[1], max(ends)):
                if beyond[0] < beyond[1]:
                    more = tracer(group, beyond)
                    ax.plot(more.x, more.fit, color=colour, linestyle=":", linewidth=1.6)
            if options.intercept:
                layout.key |= _mark_intercept(ax, tracer(group, (0, 0)), line, colour)
        if options.residuals and cloud.is_dense:
            message = _("Residuals are drawn as segments only up to {limit} rows.")
            layout.notes.append(message.format(limit=counted(MOST_DOTS)))
        elif options.residuals and len(line.x):
            heights = np.interp(np.rint(own.x) if view.levels else own.x, line.x, line.fit)
            ax.vlines(own.x, heights, own.y, color=GUIDE, linewidth=0.8, zorder=0.9)


def _extent(cloud: Cloud, own: Cloud, xlim: Limits) -> tuple[float, float]:
    if not own.rows:
        return (min(xlim), min(xlim)) if xlim else (0, 0)
    if own is cloud:
        return cloud.low[0], cloud.high[0]
    return own.x.min(), own.x.max()


def _draw_line(ax: Axes, line: Trace, colour: str, options: FitOptions, strength: float) -> Line2D:
    (drawn,) = ax.plot(line.x, line.fit, color=colour, linewidth=1.8, zorder=3)
    if options.confidence and line.confidence is not None:
        ax.fill_between(line.x, *line.confidence, color=colour, alpha=0.22 * strength, linewidth=0)
    if options.prediction and line.prediction is not None:
        ax.plot(line.x, line.prediction.T, "--", color=colour, linewidth=0.9, alpha=strength)
    return drawn


def _draw_levels(
    ax: Axes, line: Trace, own: Cloud, slot: tuple[int, int], colour: str, options: FitOptions
) -> Trace:
    """The same line and bands as a short level stretch at each level that has rows."""
    present = np.isin(line.x, np.rint(own.x))
    middle, half = slots(line.x[present], *slot), 0.32 / slot[1]
    left, right = middle - half, middle + half
    thin = len(middle) > 40
    ax.hlines(line.fit[present], left, right, color=colour, linewidth=2, zorder=3, capstyle="round")
    if options.confidence and line.confidence is not None:
        low, high = line.confidence[:, present]
        corners = np.array([[left, low], [right, low], [right, high], [left, high]])
        boxes = PolyCollection([*corners.transpose(2, 0, 1)], color=colour, alpha=0.22, linewidth=0)
        ax.add_collection(boxes)
    if options.prediction and line.prediction is not None:
        for end in line.prediction[:, present]:
            ax.hlines(
                end, left, right, color=colour, linestyle="-" if thin else "--", linewidth=0.9
            )
    return line


def _mark_intercept(ax: Axes, at_zero: Trace, line: Trace, colour: str) -> Key:
    """The value goes in the key, where it covers no row and no other group's."""
    if not len(at_zero.x):
        raise ModelError(_("The curve is undefined at x = 0, so it has no intercept to mark."))
    ax.axvline(0, color=GUIDE, linewidth=0.8, zorder=0.5)
    (mark,) = ax.plot(0, at_zero.fit[0], "o", c=colour, mfc=ax.get_facecolor(), mew=1.6, zorder=4)
    message = _("Intercept: {value}") if line.is_straight else _("At zero: {value}")
    return {message.format(value=signed(at_zero.fit[0])): mark}
