"""The Box-Cox profile likelihood."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from reta.inference.plot_data.cloud import Limits
from reta.messages import _
from reta.plots.layout import FigureLayout
from reta.plots.style import LINE, POINT, AxisScale, dress, signed, window_of


def boxcox_plot(
    lambdas: ArrayLike,
    loglik: ArrayLike,
    best: float,
    interval: tuple[float, float],
    level: float,
    ax: Axes | None,
    xlim: Limits,
    ylim: Limits,
) -> Figure:
    window, order = window_of(xlim, ylim), np.argsort(np.asarray(lambdas))
    x, y = np.asarray(lambdas, np.float64)[order], np.asarray(loglik, np.float64)[order]
    sheet = FigureLayout.of(ax)
    ax = sheet.axes[0]
    ax.plot(x, y, color=POINT, linewidth=1.8, marker="o" if len(x) < 15 else "none", markersize=4)
    label = _("Best λ = {value}").format(value=signed(round(best, 3)))
    sheet.key[label] = ax.axvline(best, color=LINE, linewidth=1.5)

    low, high = interval
    if x[0] < low and high < x[-1]:  # otherwise it was cut at the last power tried
        message = _("{percent}% confidence interval: {low} to {high}")
    else:
        message = _("{percent}% confidence interval")
    ends = {"low": signed(round(low, 3)), "high": signed(round(high, 3))}
    label = message.format(percent=signed(100 * level, 6), **ends)
    sheet.key[label] = ax.axvspan(low, high, color=LINE, alpha=0.18, linewidth=0)
    sheet.heading = [_("Box-Cox profile")]
    sheet.notes = [
        _("λ = 1 leaves the response as it is, 0.5 is its square root and 0 its logarithm.")
    ]
    dress(ax, AxisScale("λ"), AxisScale(_("Log-likelihood")), *window)
    return sheet.finish()
