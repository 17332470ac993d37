"""Every figure. Importing this package imports matplotlib, so import it only to draw."""

from reta.plots.boxcox import boxcox_plot
from reta.plots.curves import add_curve, curve_plot, forms_plot
from reta.plots.display import offscreen
from reta.plots.fits import fit_plot
from reta.plots.histogram import histogram
from reta.plots.pairs import pairs_plot
from reta.plots.residuals import residual_panels
from reta.plots.scatter import add_line, scatter

__all__ = [
    "add_curve",
    "add_line",
    "boxcox_plot",
    "curve_plot",
    "fit_plot",
    "forms_plot",
    "histogram",
    "offscreen",
    "pairs_plot",
    "residual_panels",
    "scatter",
]
