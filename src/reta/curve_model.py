"""`curve`, the Curve it returns, and `compare_forms`. Each method only delegates."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from reta import notes
from reta.data.columns import Floats
from reta.data.source import Source
from reta.design.request import request_of
from reta.document import Document, Shown
from reta.equation import curves as wording
from reta.fit import Fit
from reta.inference.curves.curve import CurveFit
from reta.inference.curves.fitting import fit_curve, fit_line
from reta.inference.curves.options import degree_of, form_of, method_of
from reta.inference.curves.ranking import ranking
from reta.inference.prediction import asked
from reta.messages import ModelError, _, language, warn
from reta.model import Limits, Model
from reta.tables import rtext
from reta.tables.anova import Anova
from reta.tables.curve_summary import CurveSummary
from reta.tables.forms import FormComparison
from reta.tables.result import Named, Result
from reta.tables.summary import Intervals

if TYPE_CHECKING:
    from pathlib import Path

    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from reta.document.output import PathLike
    from reta.prose.check.result import Check


def curve(
    formula: str,
    data: Any,
    form: str = "linear",
    *,
    degree: int | None = None,
    method: str | None = None,
    weights: Any = None,
    subset: Any = None,
    **reading: Any,
) -> Curve:
    """Fit a curve to `"y ~ x"`.

    `form` is "linear", "power" (b0·x^b1), "exponential" (b0·exp(b1·x)) or "polynomial", of `degree`
    2 unless given; or the same in Portuguese. A power or exponential is fitted as a straight line
    through logarithms, as courses and spreadsheets do, or with `method="nls"` by least squares on
    y itself. The other arguments are those of `lm`.
    """
    chosen = form_of(form)
    options = degree_of(chosen, degree), method_of(chosen, method)
    return _announced(fit_curve(_line(formula, data, weights, subset, reading), chosen, *options))


def compare_forms(
    formula: str,
    data: Any,
    *,
    degree: int | None = None,
    method: str | None = None,
    weights: Any = None,
    subset: Any = None,
    **reading: Any,
) -> FormComparison[Curve]:
    """Fit the four forms to the same rows, and rank them on the scale of y.

    The power and the exponential each take the better method, unless `method` names one.
    """
    order = degree_of("polynomial", degree)
    only = None if method is None else method_of("power", method)
    found = ranking(_line(formula, data, weights, subset, reading), order, only)
    _announced(found.curves[0])
    return FormComparison(found, order, Curve)


def _line(formula: str, data: Any, weights: Any, subset: Any, reading: Mapping[str, Any]) -> Fit:
    line = fit_line(*request_of(formula, data, weights, subset, None, reading))
    notes.announce_file(line.source, data)
    for note in notes.reading_notes(line):
        warn(note)
    return line


def _announced(fitted: CurveFit) -> Curve:
    for note in wording.curve_notes(fitted):
        warn(note)
    return Curve(fitted)


class Curve(Shown):
    """A fitted curve. Every figure is on the scale of y, unless its name ends in `_log`."""

    def __init__(self, fitted: CurveFit) -> None:
        self._curve, self._fit = fitted, fitted.line

    def __str__(self) -> str:
        text = rtext.model_text(wording.call_of(self._curve), self.coef, self._curve.parameters)
        return f"{text}\n\n{self.equation}"

    def document(self) -> Document:
        return self.summary().document()

    @property
    def formula(self) -> str:
        return str(self._curve.formula)

    @property
    def form(self) -> str:
        return self._curve.form

    @property
    def method(self) -> str:
        """How it was fitted: "log" or "nls", and "ols" for a line or polynomial."""
        return self._curve.method

    @property
    def equation(self) -> str:
        return wording.equation_text(self._curve)

    @property
    def coef(self) -> Named:
        """b0, b1, ..., numbered as in the form's equation."""
        return Named(self._curve.names, self._curve.parameters)

    @property
    def se(self) -> Named:
        return Named(self._curve.names, self._curve.estimates.se)

    @property
    def vcov(self) -> Floats:
        return self._curve.covariance

    @property
    def sigma(self) -> float:
        """The residual standard error of y."""
        return self._curve.sigma

    @property
    def sigma_log(self) -> float:
        """That of log y in a fit by logarithms, and NaN in any other."""
        return self._curve.linear.sigma if self.method == "log" else math.nan

    @property
    def r_squared(self) -> float:
        """The share of the variation in y itself that the curve accounts for."""
        return self._curve.r_squared

    @property
    def r_squared_log(self) -> float:
        """That of log y in a fit by logarithms, as a spreadsheet reports it, and else NaN."""
        return self._curve.r_squared_log

    @property
    def p_value(self) -> float:
        """That of the F test against a flat line."""
        return self._curve.p_value

    @property
    def nobs(self) -> int:
        return self._curve.linear.nobs

    @property
    def df_residual(self) -> int:
        return self._curve.linear.df_residual

    @property
    def loglik(self) -> float:
        """The likelihood of y itself, so it compares with any other curve or model of y."""
        return self._curve.log_likelihood

    @property
    def aic(self) -> float:
        return self._curve.information(2)

    @property
    def bic(self) -> float:
        return self._curve.information(math.log(self.nobs))

    def fitted(self) -> Floats:
        """One value for each row used."""
        return self._curve.fitted()

    def residuals(self) -> Floats:
        """y less the fitted value, for each row used."""
        return self._curve.residuals()

    def predict(
        self,
        new: Any = None,
        interval: str | None = None,
        level: float = 0.95,
        *,
        weights: Any = None,
        **reading: Any,
    ) -> pl.DataFrame:
        """As `Model.predict`. A fit by logarithms predicts the geometric mean of y."""
        if (given := asked(new, weights, reading)) is None:
            return self._curve.own_predictions(interval, level)
        frames = self._curve.predictions(given[0], interval, level, given[1])
        return pl.concat(list(frames))  # outside polars, so that a warning names the user's line

    def _predictions(
        self, new: Source, interval: str | None, level: float
    ) -> Iterator[pl.DataFrame]:
        return self._curve.predictions(new, interval, level)

    def summary(self) -> CurveSummary:
        """The parameters with their tests, and the measures of fit."""
        return CurveSummary(self._curve)

    def confint(self, level: float = 0.95) -> Intervals:
        """An interval for each parameter. With "nls" they are profile intervals, as in R."""
        return Intervals(self._curve.estimates, level)

    def anova(self, *others: Curve | Model) -> Result:
        """The analysis of variance, on the scale of the fit; or with `others`, of nested ones."""
        if not others:
            return Anova(self._curve.linear.formula.response_name, self._curve.tests)
        first, *rest = map(_as_model, [self, *others])
        return first.anova(*rest)

    def check(self, lang: str | None = None) -> Check:
        """A verdict on each assumption, on the scale of the fit."""
        from reta.prose.curves.check import CurveCheck

        with language(lang):
            return CurveCheck(self._curve)

    def by_hand(self, lang: str | None = None) -> Document:
        """The calculation step by step, with the data's own numbers."""
        from reta.prose.curves.by_hand import by_hand

        with language(lang):
            return by_hand(self._curve)

    def explain(
        self,
        lang: str | None = None,
        *,
        units: Mapping[str, str] | None = None,
        labels: Mapping[str, str] | None = None,
        level: float = 0.95,
    ) -> Document:
        """The equation and each parameter in words. `units` and `labels` are by column."""
        from reta.prose.curves.explain import explain

        with language(lang):
            return explain(self._curve, units or {}, labels or {}, level)

    def plot(
        self,
        which: int | str | Sequence[int | str] = (1, 2, 3, 5),
        *,
        ax: Axes | Sequence[Axes] | None = None,
        xlim: Limits = None,
        ylim: Limits = None,
        lang: str | None = None,
    ) -> Figure:
        """R's residual panels, on the scale of the fit."""
        return Model(self._curve.linear).plot(which, ax=ax, xlim=xlim, ylim=ylim, lang=lang)

    def plot_fit(
        self,
        *,
        interval: str | None = "both",
        level: float = 0.95,
        residuals: bool = False,
        intercept: bool = False,
        ax: Axes | None = None,
        xlim: Limits = None,
        ylim: Limits = None,
        lang: str | None = None,
    ) -> Figure:
        """The points and the curve. The options are those of `Model.plot_fit`."""
        from reta.plots import curve_plot

        with language(lang):
            return curve_plot(self._curve, interval, level, residuals, intercept, ax, xlim, ylim)

    def report(self, path: PathLike, lang: str | None = None, **options: Any) -> Path:
        """Write a whole report. The formats and options are those of `Model.report`."""
        from reta.report.writing import curve_report

        with language(lang):
            return curve_report(self._curve, path, **options)


def _as_model(fitted: Curve | Model) -> Model:
    if not isinstance(fitted, Curve):
        return fitted
    if fitted.method == "nls":
        message = _(
            'A curve fitted with method="nls" is not nested in another, so no F test compares them.'
            " Use reta.compare_forms."
        )
        raise ModelError(message)
    return Model(fitted._curve.linear)
