"""The figure of the fit, with the place of each row in it so that a point can be picked."""

import base64
import io
import math
from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from reta.app.work.analysis import PageAnalysis
from reta.app.work.wording import markup
from reta.messages import ModelError, RetaError, _, listing, number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_OF_TREATMENTS = ("means", "trend", "optimum")
_MOST_PICKED = 2_000
_WIDE, _NARROW = (7.0, 4.1, 160), (3.7, 3.4, 230)  # inches, and dots to each


def fit_figure(analysis: PageAnalysis, narrow: bool) -> dict[str, Any]:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from PIL import Image

    model, asked = analysis.model, analysis.given.asked
    # With a line or a dot for every block, the treatments of a trial would be lost.
    is_trial = analysis.choice.block or len(analysis.predictors) == len(analysis.factors) > 1
    if is_trial and (found := Markup().join(_shown(analysis, n, narrow) for n in _OF_TREATMENTS)):
        return {"markup": found}
    wide, high, dots = _NARROW if narrow else _WIDE
    figure = Figure((wide, high), dots, layout="constrained")
    canvas, ax = FigureCanvasAgg(figure), figure.subplots()
    options: dict[str, Any] = {name: bool(asked.get(name)) for name in ("residuals", "intercept")}
    if analysis.choice.block and len(analysis.choice.x) == 1:
        options["predictor"] = analysis.choice.x[0]
    try:
        model.plot_fit(ax=ax, **options, **analysis.words)
    except RetaError:  # it takes several panels
        return {"markup": _shown(analysis, "plot", narrow)}
    pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    png = io.BytesIO()
    Image.frombuffer("RGBA", size, pixels).convert("RGB").save(png, "PNG", compress_level=2)
    alt = _("Plot of {y} against {x}, with the data and the fitted model {equation}.")
    names = {"y": model.formula.partition(" ~")[0], "x": listing(analysis.predictors)}
    return {
        "picture": base64.b64encode(png.getvalue()).decode(),
        "size": size,
        "alt": alt.format(equation=model.equation, **names),
        "points": _points(analysis, ax) if analysis.data.frame.height <= _MOST_PICKED else [],
        "is_simple": len(analysis.predictors) == 1 and not analysis.factors,
    }


def _shown(analysis: PageAnalysis, section: str, narrow: bool) -> Markup:
    try:
        document = analysis.section(section)
    except ModelError:
        return Markup()
    return markup(document, narrow) if document.blocks else Markup()


def _points(analysis: PageAnalysis, ax: "Axes") -> list[tuple[float, float, int, str]]:
    """Each drawn point that is plainly one row: its place as shares of the figure, and its row."""
    from matplotlib.collections import PathCollection

    frame, y = analysis.data.frame, analysis.response
    if y not in analysis.numbers:
        return []
    names, out = [y, *analysis.predictors], set(map(int, analysis.choice.out))
    by_height = defaultdict(list)
    for row, cells in enumerate(zip(*(frame[name] for name in names), strict=True), 1):
        values = dict(zip(names, cells, strict=True))
        if row not in out and None not in values.values():
            for height in _drawn_as(values[y]):
                by_height[height].append((row, values))
    found = []
    to_shares = ax.transData + ax.figure.transFigure.inverted()
    for dots in ax.collections:
        for place in np.asarray(dots.get_offsets()) if isinstance(dots, PathCollection) else ():
            across, height = (f"{end:.10g}" for end in place)
            rows = by_height[height]
            if len(rows) > 1:
                rows = [
                    (row, values)
                    for row, values in rows
                    if any(across in _drawn_as(values[name]) for name in analysis.predictors)
                ]
            if rows and all(values == rows[0][1] for _row, values in rows):
                (row, values), (left, up) = rows[0], to_shares.transform(place)
                said = "; ".join(f"{name} = {_written(value)}" for name, value in values.items())
                found.append((round(float(left), 4), round(1 - float(up), 4), row, said))
    return found


def _drawn_as(value: object) -> set[str]:
    if not isinstance(value, int | float):
        return set()
    return {f"{each:.10g}" for each in (value, math.log(value) if value > 0 else value)}


def _written(value: object) -> str:
    return number(value, 8) if isinstance(value, float) else str(value)
