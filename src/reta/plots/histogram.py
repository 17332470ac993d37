"""A histogram under the normal curve."""

import math
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from reta.data.columns import Factor, Floats
from reta.data.convert import cut, store
from reta.data.opening import snapshot
from reta.inference.plot_data.cloud import Limits
from reta.messages import DataError, RetaError, _
from reta.plots.layout import HEIGHT, FigureLayout
from reta.plots.style import LINE, POINT, AxisScale, dress, window_of

MOST_BINS = 1000
_BLOCK = 32_768


def histogram(
    values: Any,
    bins: int | None,
    label: str | None,
    ax: Axes | None,
    xlim: Limits,
    ylim: Limits,
    height: float = HEIGHT,
) -> Axes:
    window, numbers = window_of(xlim, ylim), _numbers(values)
    name = getattr(values, "name", None)
    low, high = numbers.min(), numbers.max()
    edges = bin_edges(low, high, len(numbers), None if bins is None else _count(bins))
    counts, mean, spread = _tally(numbers, edges)

    sheet = FigureLayout.of(ax, height=height)
    ax, width = sheet.axes[0], edges[1] - edges[0]
    if len(counts) <= 60:
        ax.bar(
            edges[:-1],
            counts,
            width,
            align="edge",
            color=(POINT, 0.55),
            ec=ax.get_facecolor(),
            lw=0.8,
        )
    else:
        ax.stairs(counts, edges, fill=True, color=POINT, alpha=0.55, linewidth=0)
    if (faint := (counts > 0) & (counts < counts.max() / 200)).any():
        ax.plot((edges[:-1] + width / 2)[faint], 0 * counts[faint], "|", color=POINT, clip_on=False)
        sheet.notes.append(_("Marks on the axis stand for bars too low to see."))
    if _varies(low, high):
        low, high = min(edges[0], mean - 3 * spread), max(edges[-1], mean + 3 * spread)
        x = np.union1d(np.linspace(low, high, 100), mean + spread * np.linspace(-3, 3, 121))
        density = np.exp(-(((x - mean) / spread) ** 2) / 2) / (spread * math.sqrt(2 * math.pi))
        (curve,) = ax.plot(x, len(numbers) * width * density, color=LINE, linewidth=1.8)
        if sheet.is_own:  # inside the user's axes, a key would cover the bars
            sheet.key[_("Normal curve of the same mean and standard deviation")] = curve
    x_label = label if label is not None else name if name and isinstance(name, str) else _("Value")
    dress(ax, AxisScale(str(x_label)), AxisScale(_("Frequency"), is_count=True), *window)
    sheet.finish()
    return ax


def _tally(values: Floats, edges: Floats) -> tuple[Floats, float, float]:
    """The counts, mean and standard deviation. As in R, a bin holds its upper edge."""
    mean, width = float(values.mean()), edges[1] - edges[0]
    upto, squares = np.zeros(len(edges) - 1), 0.0
    for start in range(0, len(values), _BLOCK):  # a block at a time stays in the cache
        block = np.sort(values[start : start + _BLOCK])
        upto += block.searchsorted(edges[1:], "right")
        block -= mean
        block /= width
        squares += np.einsum("i,i", block, block)
    return np.diff(upto, prepend=0), mean, width * math.sqrt(squares / max(len(values) - 1, 1))


def _varies(low: float, high: float) -> bool:
    return high - low > 1e-12 * max(abs(low), abs(high))


def bin_edges(low: float, high: float, rows: int, count: int | None = None) -> Floats:
    """Round edges for about Sturges's number of bins, as in R, or Rice's for many rows."""
    if not _varies(low, high):
        half = abs(low) / 20 or 0.5
        return np.array([low - half, low + half])
    if count is not None:
        return np.linspace(low, high, count + 1)
    bins = math.ceil(math.log2(rows) + 1) if rows <= 200 else min(2 * rows ** (1 / 3), 100)
    # The round width nearest to the ideal one, where the locator alone would take the next larger.
    ticks = MaxNLocator(int(bins * 1.45), steps=[1, 2, 5, 10]).tick_values(low, high)
    edges = np.array([float(f"{edge:.14g}") for edge in ticks])  # so that 0.3 is on its edge
    first, last = np.searchsorted(edges, low, "right") - 1, np.searchsorted(edges, high)
    return edges[first : last + 1] if 0 <= first < last < len(edges) else np.array([low, high])


def _count(bins: object) -> int:
    if not isinstance(bins, int | np.integer) or not 1 <= bins <= MOST_BINS:
        message = _("bins must be a whole number from 1 to {limit}, not {value!r}.")
        raise RetaError(message.format(limit=MOST_BINS, value=bins))
    return int(bins)


def _numbers(values: Any) -> Floats:
    if isinstance(values, pl.DataFrame) and values.width == 1:
        values = values.to_series()
    stored = store("values", snapshot("values", values))
    numbers = cut(stored, 0, len(stored))
    if isinstance(numbers, Factor) or not (finite := np.isfinite(numbers)).any():
        raise DataError(_("A histogram needs numbers, such as m.residuals(), and there are none."))
    return numbers if finite.all() else numbers[finite]
