"""A model's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from reta.messages import language
from reta.model.numbers import ModelNumbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Limits = tuple[float, float] | None


class ModelFigures(ModelNumbers):
    """The methods of a `Model` that draw."""

    def plot(
        self,
        which: int | str | Sequence[int | str] = (1, 2, 3, 5),
        *,
        labels: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
        ax: Axes | Sequence[Axes] | None = None,
        xlim: Limits = None,
        ylim: Limits = None,
        lang: str | None = None,
    ) -> Figure:
        """R's residual panels, numbered 1 to 6 as there."""
        from reta.equation.labels import ColumnLabels
        from reta.plots import residual_panels

        with language(lang):
            return residual_panels(
                self._fit,
                which,
                ax,
                xlim,
                ylim,
                ColumnLabels.of(self._kind.typed.column_names, labels, units),
            )

    def plot_fit(
        self,
        predictor: str | None = None,
        *,
        interval: str | None = "confidence",
        level: float = 0.95,
        residuals: bool = False,
        intercept: bool = False,
        vcov: str | None = None,
        cluster: Any = None,
        lags: int | None = None,
        labels: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
        ax: Axes | Sequence[Axes] | None = None,
        xlim: Limits = None,
        ylim: Limits = None,
        lang: str | None = None,
    ) -> Figure:
        """The points and the fit, or with several predictors a panel for each or the one named.

        `interval` is "confidence", "prediction", "both" or None. `residuals` draws each as a
        segment, and `intercept` extends the line to x = 0 and marks it there. `labels` and
        `units` name the axes, as in `explain`. `vcov`, `cluster` and `lags` give the confidence
        band the errors of `summary`.
        """
        from reta.equation.labels import ColumnLabels
        from reta.kinds.errors import interval_sandwich
        from reta.plots.fits import FitOptions

        with language(lang):
            drawing = interval, level, residuals, intercept, xlim, ylim
            options = FitOptions.of(
                *drawing, ColumnLabels.of(self._kind.typed.column_names, labels, units), predictor
            )
            sandwich = interval_sandwich(self._kind, options.prediction, vcov, cluster, lags)
            return self._kind.plot_fit(replace(options, sandwich=sandwich), ax)
