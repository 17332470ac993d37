"""A calibration curve, with each reading carried across to it and down to its x."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from reta.equation.labels import ColumnLabels
from reta.formula.syntax import Expr
from reta.inference.calibration.readings import Calibrated, Calibrator
from reta.inference.distributions import t_critical
from reta.inference.plot_data.cloud import MOST_DOTS, cloud_of
from reta.inference.sampling import sample_rows
from reta.inference.times import is_dated
from reta.messages import _
from reta.plots.fits import FitOptions, band_key
from reta.plots.layout import FigureLayout
from reta.plots.points import draw_cloud
from reta.plots.style import GUIDE, LINE, AxisScale, dress, hattable, ink, signed

_MOST_GUIDES = 12


def calibration_plot(
    calibrator: Calibrator,
    found: Calibrated,
    level: float,
    labels: ColumnLabels,
    equation: tuple[str, Expr],
    ax: Any,
) -> Figure:
    fit, curve, layout = calibrator.model.with_rows(), calibrator.curve, FigureLayout.of(ax)
    ax, sample = layout.axes[0], sample_rows(fit, MOST_DOTS, [curve.x.name])
    standards, reading = np.asarray(sample.columns[curve.x.name]), calibrator.reading
    draw_cloud(layout, ax, cloud_of(standards, reading(sample.y), sample.index))
    x = np.linspace(*curve.standards, 200)
    signal, variance = curve.at(x)
    ax.plot(x, reading(signal), color=LINE, linewidth=1.8)
    if fit.df_residual:
        half = t_critical(level, fit.df_residual) * fit.sigma * np.sqrt(variance)
        ax.fill_between(
            x, reading(signal - half), reading(signal + half), color=LINE, alpha=0.22, linewidth=0
        )
        layout.key |= band_key(FitOptions.of("confidence", level))
    has_x = np.isfinite(found.x)
    if has_x.any():
        at, y = found.x[has_x], found.y[has_x]
        for beyond in (
            np.linspace(min(at.min(), x[0]), x[0]),
            np.linspace(x[-1], max(at.max(), x[-1])),
        ):
            ax.plot(beyond, reading(curve.at(beyond)[0]), ":", color=LINE, linewidth=1.6)
        ends = np.array([found.lwr[has_x], found.upr[has_x]])
        errors = np.where(np.isfinite(ends).all(0), np.abs(ends - at), np.nan)
        label = _("Reading, with its {percent}% limits").format(percent=signed(100 * level, 6))
        layout.key[label] = ax.errorbar(
            at, y, xerr=errors, fmt="D", color=ink(), ms=4, capsize=3, lw=1.1, zorder=4
        )
        left, bottom = ax.set_xlim(ax.get_xlim())[0], ax.set_ylim(ax.get_ylim())[0]
        for across, up in zip(at, y, strict=True) if len(at) <= _MOST_GUIDES else ():
            ax.plot([left, across, across], [up, up, bottom], "--", color=GUIDE, linewidth=0.8)
    across_scale = AxisScale(labels.name(curve.x), is_date=is_dated(fit, curve.x))
    dress(ax, across_scale, AxisScale(labels.name(calibrator.y)))
    layout.heading, layout.is_equation = [hattable(*equation)], True
    return layout.finish()
