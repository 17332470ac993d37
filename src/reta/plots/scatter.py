"""The scatter plot, and a model's line added to one."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from reta.data.columns import Floats
from reta.design.request import request_of
from reta.fit import Fit
from reta.formula.syntax import Call, Expr, unwrapped
from reta.inference.grid import Predictor
from reta.inference.plot_data.cloud import Limits, slots
from reta.inference.plot_data.effects import Trace, is_partial, trace, whole_view
from reta.inference.plot_data.scatter import scatter_data
from reta.inference.plot_data.surface import Surface
from reta.messages import FormulaError, ModelError, RetaError, _, listing, warn
from reta.notes import announce_file
from reta.plots.display import current_axes, drawn_on, is_own
from reta.plots.layout import FigureLayout, Key, key_inside
from reta.plots.points import draw_cloud, group_key, group_labels
from reta.plots.style import COLOURS, DASHES, LINE, AxisScale, dress, ink, window_of

_INVERSES: dict[str, Callable[[Floats], Floats]] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda y: 10**y,
    "log1p": np.expm1,
    "sqrt": lambda y: np.where(y < 0, np.nan, y * y),
}
_latest: list[Axes] = []  # of the last scatter plot, which a notebook closes as its cell ends


@dataclass
class DrawnAxes:
    """What reta has drawn on some axes, so that a line added later is on the same scales."""

    x: Predictor | None
    responses: list[Expr]
    groups: list[str]
    key: Key = field(default_factory=dict)
    lines: int = 0


def remember(ax: Axes, x: Predictor | None, y: Expr, groups: list[str]) -> DrawnAxes:
    earlier = scene_of(ax)
    scene = DrawnAxes(x, [*(earlier.responses if earlier else []), unwrapped(y)], groups)
    vars(ax)["_reta_scene"] = scene, ax.title
    return scene


def scene_of(ax: Axes) -> DrawnAxes | None:
    # Clearing the axes gives them a new title, and so ends the scene.
    scene, title = vars(ax).get("_reta_scene", (None, None))
    return scene if title is ax.title else None


def scatter(
    formula: Any,
    data: Any,
    subset: Any,
    reading: Mapping[str, Any],
    ax: Axes | None,
    xlim: Limits,
    ylim: Limits,
) -> Axes:
    window = window_of(xlim, ylim)
    request, source = request_of(formula, data, None, subset, None, reading)
    if request.formula.absorbed:
        raise FormulaError(
            _("A scatter plot takes no |. To colour by a factor, write y ~ x + group.")
        )
    found, y = scatter_data(request, source, window), request.formula.response
    announce_file(source, data)
    sheet, labels = FigureLayout.of(ax), group_labels(found.by, source)
    ax = sheet.axes[0]
    draw_cloud(sheet, ax, found.cloud)
    dress(ax, AxisScale.of(found.x, source), AxisScale.of(Predictor(y), source), *window)
    sheet.key = group_key(labels, found.cloud)
    remember(ax, found.x, y, labels).key = {} if sheet.is_own else dict(sheet.key)
    sheet.finish()
    if current_axes() is ax:
        _latest[:] = [ax]
    return ax


def target(ax: Axes | None) -> Axes:
    """The axes that a line is to go on."""
    if ax is not None:
        return FigureLayout.of(ax).axes[0]
    current = current_axes()
    if current is not None and (scene_of(current) or not is_own(current)):
        return current
    if _latest:
        return _latest[0]
    raise RetaError(
        _('There is no plot to add the line to. Draw one first: reta.plot("y ~ x", data).')
    )


def add_line(fit: Fit, ax: Axes | None, style: Mapping[str, Any]) -> Axes:
    ax = target(ax)
    scene = scene_of(ax)
    shown = scene.x.expr if scene and scene.x else None
    is_transformed = shown is None or shown in fit.formula.predictors
    surface = Surface.of(fit, is_transformed)
    view = whole_view(surface)
    if view is None or is_partial(surface, view):
        message = _(
            "{formula} is not one line, nor a line for each of a few groups. Use plot_fit(), which"
            " draws a panel for each predictor."
        )
        raise ModelError(message.format(formula=fit.formula))
    ends = min(ax.get_xlim()), max(ax.get_xlim())
    traces = [trace(surface, view, group, ends) for group in range(len(view.settings))]
    labels = group_labels(view.by, fit.source, view.stops)
    return add_traces(ax, view.predictor, fit.formula.response, traces, labels, style)


def add_traces(
    ax: Axes,
    x: Predictor | None,
    y: Expr,
    traces: Sequence[Trace],
    labels: Sequence[str],
    style: Mapping[str, Any],
) -> Axes:
    """A line for each group, across the axes and without moving their limits."""
    scene = scene_of(ax) or remember(ax, x, y, [""])
    traces = [_on_scales(scene, x, y, line) for line in traces]
    is_coloured = scene.groups != [""]
    for group, (line, label) in enumerate(zip(traces, labels, strict=True)):
        if not len(line.x):
            continue
        look: dict[str, Any] = {"linewidth": 1.8, "linestyle": DASHES[scene.lines % len(DASHES)]}
        if not label:
            look["color"] = ink() if is_coloured else LINE
        elif label in scene.groups:
            look["color"] = COLOURS[scene.groups.index(label)]
        else:
            look["color"] = COLOURS[group]
        across = line.x
        if x and x.levels:
            across = slots(line.x, group, len(traces))
            look |= {"linestyle": "none", "marker": "_", "markersize": 28 / len(traces) ** 0.5}
            look["markeredgewidth"] = 2
        drawn = _drawn(ax, across, line.fit, look, style)
        named = ", ".join(filter(None, [style.get("label"), label]))
        if named and named not in scene.groups:
            scene.key[named] = drawn
    scene.lines += 1
    if scene.key:
        key_inside(ax, scene.key)
    drawn_on(ax)
    return ax


def _drawn(ax: Axes, x: Any, y: Any, look: dict[str, Any], style: Mapping[str, Any]) -> Line2D:
    try:
        own = look | normalize_kwargs(dict(style), Line2D)
        return ax.plot(x, y, scalex=False, scaley=False, **own)[0]
    except (AttributeError, ValueError) as problem:
        message = _("matplotlib refused the line's style: {reason}")
        raise RetaError(message.format(reason=problem)) from None


def add_straight_line(numbers: Sequence[Any], ax: Axes | None, options: Mapping[str, Any]) -> Axes:
    """y = a + b·x in the axes' own units, from `numbers` or options `a` and `b`; or `h` or `v`."""
    style = dict(options)
    named = {key: style.pop(key) for key in "abhv" if key in style}
    given = dict(zip("ab", numbers, strict=False)) | named
    are_numbers = all(isinstance(each, Real) and math.isfinite(each) for each in given.values())
    is_whole = len(given) == len(numbers) + len(named) and "".join(sorted(given)) in (
        "ab",
        "h",
        "v",
    )
    if not (are_numbers and is_whole):
        message = _("abline takes a model, or an intercept and a slope, as in abline(8, -0.3).")
        raise RetaError(message)
    ax = target(ax)
    x = np.linspace(*ax.get_xlim(), 200)  # on logarithmic axes the line bends
    y = given.get("a", given.get("h", 0.0)) + given.get("b", 0.0) * x
    if "v" in given:
        x, y = np.full(2, given["v"]), np.array(ax.get_ylim())
    elif y.min() > max(ax.get_ylim()) or y.max() < min(ax.get_ylim()):
        warn(_("This line passes outside the plot. The intercept comes first, then the slope."))
    drawn = _drawn(ax, x, y, {"linewidth": 1.4, "linestyle": "--", "color": ink()}, style)
    if (scene := scene_of(ax)) and style.get("label"):
        scene.key[style["label"]] = drawn
        key_inside(ax, scene.key)
    drawn_on(ax)
    return ax


def _on_scales(scene: DrawnAxes, x: Predictor | None, y: Expr, line: Trace) -> Trace:
    """The line in the axes' own units: a model of log(y) can be drawn over y, but not over z."""
    y = unwrapped(y)
    shown = scene.x and unwrapped(scene.x.expr)
    if x is None or unwrapped(x.expr) == shown:
        if x and scene.x and x.levels != scene.x.levels:
            places = {level: float(i) for i, level in enumerate(scene.x.levels)}
            line = replace(line, x=np.array([places.get(x.levels[int(i)], np.nan) for i in line.x]))
        if y in scene.responses:
            return line
        match y:
            case Call(function, (inner,), _) if function in _INVERSES and inner in scene.responses:
                with np.errstate(over="ignore"):
                    return replace(line, fit=_INVERSES[function](line.fit))
    message = _(
        "The plot shows {shown}, but the model is of {model}, so its line does not belong there."
        " Plot the model's own variables, or use plot_fit()."
    )
    shows = f"{listing(scene.responses)} ~ {shown or 1}"
    raise ModelError(message.format(shown=shows, model=f"{y} ~ {x.expr if x else 1}"))
