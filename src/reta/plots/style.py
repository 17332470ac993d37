"""Colours, names and scales. Everything is set on the artist, so no global style changes."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

import matplotlib as mpl
import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from reta.data.profile import kind_of
from reta.data.source import Source
from reta.document import fixed
from reta.document.maths.text import linear
from reta.equation.labels import UNLABELLED, ColumnLabels
from reta.equation.linear import level_text, variable_maths
from reta.formula.syntax import Expr, Name, unwrapped
from reta.formula.values import Misuse, days
from reta.inference.grid import Predictor
from reta.inference.plot_data.cloud import Limits
from reta.messages import RetaError, _, current_language, number

# Okabe and Ito's palette. Groups differ in shape too, so they survive printing in grey.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#5B5B5B", "#A89F00")
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":")
POINT, LINE, GUIDE = COLOURS[0], COLOURS[5], "#808080"
SMALL, NORMAL = 8.5, 10.0  # sizes of text, in points
_RESPONSE = re.compile(r"((?:(?:log\d*|sqrt)\()?)([\w. ]{1,14}?)\)?\s=")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def ink() -> Any:
    """The colour of text in the user's style, which may be a dark one."""
    return mpl.rcParams["text.color"]


def literal(text: str) -> str:
    """`text` as matplotlib must be given it, where two dollar signs would start maths."""
    is_safe = text.count("$") < 2 and "\\$" not in text
    return text if is_safe or not mpl.rcParams["text.parse_math"] else text.replace("$", r"\$")


def fitted_to(text: str, inches: float, size: float = NORMAL, lines: int = 3) -> str:
    """`text` wrapped to a width, and cut short only past that many `lines`."""
    capitals = sum(map(str.isupper, text)) / max(len(text), 1)
    width = max(int(inches * 72 / (size * (0.55 + 0.15 * capitals))), 4)
    wrapped = textwrap.wrap(text, width, break_on_hyphens=False)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [" ".join(wrapped[lines - 1 :])[: width - 1] + "…"]
    return literal("\n".join(wrapped))


def with_hat(heading: str) -> str:
    """A `literal` equation with a hat over its response, which `hattable` has let through."""
    found = _RESPONSE.match(heading)
    if found is None or found[2] == "ŷ":
        return heading
    name = found[2]
    accent = r"\hat" if len(name) == 1 else r"\widehat"
    rest = re.sub(r"(?<!\\)\$", r"\\$", heading[found.end(2) :])
    return rf"{found[1]}${accent}{{\text{{{name}}}}}${rest}"


def hattable(equation: str, response: Expr) -> str:
    """The equation, with ŷ for a response too long or intricate for a hat. The axis names it."""
    left = f"{linear(variable_maths(response))} ="
    found = _RESPONSE.match(left)
    can_draw = mpl.rcParams["text.parse_math"] and not mpl.rcParams["text.usetex"]
    return equation if found and can_draw else equation.replace(left, "ŷ =", 1)


def name_of(expr: Expr) -> str:
    return expr.name if isinstance(expr, Name) else linear(variable_maths(expr))


def signed(value: float, digits: int = 4) -> str:
    return number(value, digits).replace("-", "−")


def proportion(value: float, decimals: int = 3) -> str:
    """A correlation or an R², with more decimals where it would otherwise round up to 1."""
    decimals = next((d for d in range(decimals, 8) if abs(round(value, d)) != 1), 0)
    return fixed(value, decimals).replace("-", "−")


def counted(rows: int) -> str:
    return f"{rows:,}".replace(",", "." if current_language() == "pt" else ",")


@dataclass(frozen=True)
class AxisScale:
    """What an axis shows. Dates are days since 1970, and levels stand at 0, 1, 2..."""

    label: str
    levels: tuple[str, ...] = ()
    is_date: bool = False
    is_count: bool = False

    @classmethod
    def of(
        cls, predictor: Predictor | None, source: Source, labels: ColumnLabels = UNLABELLED
    ) -> "AxisScale":
        if predictor is None:
            return cls(_("Row"), is_count=True)
        inner = unwrapped(predictor.expr)
        is_date = isinstance(inner, Name) and kind_of(source.dtype(inner.name)) == "date"
        if predictor.levels:
            levels = tuple(level_text(predictor.expr, level) for level in predictor.levels)
            return cls(labels.name(predictor.expr), levels)
        return cls(labels.name(predictor.expr), is_date=is_date)

    def written(self, value: float, digits: int = 3) -> str:
        if self.levels:
            return self.levels[int(value)]
        return _Dates().format_data_short(value) if self.is_date else signed(value, digits)


class _Numbers(ticker.Formatter):
    """Ticks are written as the figure is drawn, so the language is kept from when it was made."""

    def __init__(self) -> None:
        self.mark = "," if current_language() == "pt" else "."

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x + 0.0:.7g}".replace(".", self.mark).replace("-", "−")

    def format_ticks(self, values: list[float]) -> list[str]:
        """All to the same decimal place, each with its own power of ten if they are extreme."""
        largest = max(map(abs, values), default=0) or 1
        step = abs(values[1] - values[0]) if len(values) > 1 else largest / 1000
        power = 0 if 1e-4 <= largest < 1e9 or step < 1e-5 * largest else int(np.log10(largest) // 1)
        scaled, step = np.divide(values, 10.0**power), step / 10.0**power
        errors = (np.abs(scaled.round(places) - scaled).max(initial=0) for places in range(20))
        places = next((i for i, error in enumerate(errors) if error <= step / 1000), 20)
        grouping = "_" if largest > 10_000 else ""
        suffix = "×10" + str(power).translate(_SUPERSCRIPTS) if power else ""
        marks = str.maketrans({".": self.mark, "-": "−", "_": "\N{THIN SPACE}"})
        texts = [f"{value:z{grouping}.{places}f}" for value in scaled]
        return [(text + suffix if float(text) else "0").translate(marks) for text in texts]


class _Dates(ticker.Formatter):
    """In figures, as coarsely as the ticks allow: the names of months depend on the system."""

    def __init__(self) -> None:
        is_day_first = current_language() == "pt"
        self.month, self.day = ("%m/%Y", "%d/%m/%Y") if is_day_first else ("%Y-%m", "%Y-%m-%d")

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_data_short(self, value: float) -> str:
        return self.format_ticks([value], coarsest=self.day)[0]

    def format_ticks(self, values: list[float], coarsest: str = "%Y") -> list[str]:
        moments = [dates.num2date(value) for value in values]  # type: ignore[no-untyped-call]
        if any(moment.second for moment in moments):
            pattern = f"%H:%M:%S\n{self.day}"
        elif any(moment.hour or moment.minute for moment in moments):
            pattern = f"%H:%M\n{self.day}"
        elif coarsest == self.day or any(moment.day > 1 for moment in moments):
            pattern = self.day
        else:
            pattern = self.month if any(moment.month > 1 for moment in moments) else coarsest
        return [moment.strftime(pattern) for moment in moments]


def room(ax: Axes) -> tuple[float, float]:
    """About how many inches wide and high the axes will be."""
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


def dress(ax: Axes, x: AxisScale, y: AxisScale, xlim: Limits = None, ylim: Limits = None) -> None:
    """Label the axes and set their ticks and limits. Call it once everything is drawn."""
    for side in ("top", "right"):
        ax.spines[side].set_visible(False)
    ax.tick_params(labelsize=SMALL)
    if xlim is not None or x.levels:
        ax.set_xlim(xlim or (-0.6, len(x.levels) - 0.4))
    if ylim is not None:
        ax.set_ylim(ylim)
    for axis, scale, inches in zip((ax.xaxis, ax.yaxis), (x, y), room(ax), strict=True):
        size = NORMAL if min(room(ax)) > 2.8 else NORMAL - 1
        axis.set_label_text(
            fitted_to(scale.label, inches * (0.9 if inches > 4 else 1.1), size), fontsize=size
        )
        set_ticks(axis, scale, inches)


def set_ticks(axis: Axis, scale: AxisScale, inches: float) -> None:
    if scale.levels:
        _set_levels(axis, scale.levels, inches)
    elif scale.is_date:
        axis.axis_date()
        most = max(int(inches / 0.8), 3)
        locator = dates.AutoDateLocator(minticks=most // 3, maxticks=most)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(_Dates())
    elif axis.get_scale() == "linear":
        low, high = axis.get_view_interval()
        size, span = max(abs(low), abs(high)), abs(high - low) / 5
        digits = max(math.log10(size), 0) + max(-math.log10(span), 0) + 2
        gap = max(0.36, 0.075 * min(digits, 14) + 0.12) if axis is axis.axes.xaxis else 0.3
        bins = min(max(int(inches / gap), 2), 9)
        steps = [1, 2, 5, 10]
        axis.set_major_locator(ticker.MaxNLocator(bins, steps=steps, integer=scale.is_count))
        axis.set_major_formatter(_Numbers())


def _set_levels(axis: Axis, levels: Sequence[str], inches: float) -> None:
    """Names lie flat if their words fit, and otherwise stand, as many as there is room for."""
    each = inches / (len(levels) + 0.2)
    longest = max(len(word) for level in levels for word in level.split() or [""])
    if longest * 0.6 * SMALL / 72 < each:
        axis.set_ticks(range(len(levels)), [fitted_to(level, each, SMALL) for level in levels])
        return
    places = range(0, len(levels), 1 if each > 0.085 else math.ceil(0.2 / each))
    labels = [fitted_to(levels[i], 1.2, SMALL, 1 + (each > 0.5)) for i in places]
    if each > 0.22:
        axis.set_ticks(places, labels, rotation=40, ha="right", rotation_mode="anchor")
    else:
        axis.set_ticks(places, labels, rotation=90, size=min(SMALL, 68 * each * places.step))


def checked_limits(limits: Any, option: Literal["xlim", "ylim"]) -> Limits:
    """Two numbers, from two numbers or two dates."""
    if limits is None:
        return None
    try:
        ends = [
            days(str(end))
            if isinstance(end, date | np.datetime64) or _is_dated(end)
            else float(end)
            for end in ([] if isinstance(limits, str) else limits)
        ]
    except (TypeError, ValueError, Misuse):
        ends = []
    if len(ends) != 2 or ends[0] == ends[1] or not np.isfinite(ends).all():
        message = _(
            "{option} must be two different numbers or dates, as in (0, 50), not {value!r}."
        )
        raise RetaError(message.format(option=option, value=limits))
    return ends[0], ends[1]


def _is_dated(end: object) -> bool:
    return isinstance(end, str) and end.count("-") == 2


def window_of(xlim: Any, ylim: Any) -> tuple[Limits, Limits]:
    return checked_limits(xlim, "xlim"), checked_limits(ylim, "ylim")
