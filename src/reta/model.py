"""`lm` and the Model it returns. Each method only delegates, and imports what it needs on use."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from reta import notes
from reta.data.columns import Floats
from reta.data.source import Source
from reta.design.request import changed_request, request_of
from reta.document import Document, Shown
from reta.fit import Fit, fit
from reta.inference import coefficients, goodness
from reta.inference.hypotheses.sequential import sequential
from reta.messages import ModelError, _, language, warn
from reta.tables import rtext
from reta.tables.anova import Anova
from reta.tables.result import Named, Result
from reta.tables.summary import Errors, Intervals, Summary

if TYPE_CHECKING:
    from pathlib import Path

    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from reta.document.output import PathLike
    from reta.prose.check.result import Check
    from reta.tables.boxcox import BoxCox

Limits = tuple[float, float] | None


def lm(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    subset: Any = None,
    contrasts: Mapping[str, str] | str | None = None,
    **reading: Any,
) -> Model:
    """Fit a linear model by least squares, as R's `lm` does.

    `data` is a path, a polars DataFrame or LazyFrame, a pandas or Dask DataFrame, an Arrow table or
    a dict of columns. `weights` and `subset` are a column, an expression such as `"1 / x"` or
    `"sexo == 'M'"`, or an array. `contrasts` maps a factor to "treatment", "sum", "helmert" or
    "poly". With a path, the options of `reta.read` apply too.
    """
    request, source = request_of(formula, data, weights, subset, contrasts, reading)
    model = Model(fit(request, source))
    notes.announce_file(source, data)
    return model._announced()


class Model(Shown):
    """A fitted linear model. `selection` holds the steps that led to it, if `step` did."""

    def __init__(self, fitted: Fit, selection: Result | None = None) -> None:
        self._fit, self.selection = fitted, selection

    def _announced(self) -> Model:
        for note in [*notes.reading_notes(self._fit), *notes.fit_notes(self._fit)]:
            warn(note)
        return self

    def __str__(self) -> str:
        return rtext.model_text(notes.call_of(self._fit), self.coef, self._fit.solution.coef)

    def document(self) -> Document:
        return self.summary().document()

    @property
    def formula(self) -> str:
        return str(self._fit.formula)

    @property
    def coef(self) -> Named:
        """The coefficients under R's names, NaN where aliased."""
        return Named(self._fit.design.names, self._fit.solution.coef)

    @property
    def se(self) -> Named:
        return Named(self._fit.design.names, coefficients.estimates(self._fit).se)

    @property
    def vcov(self) -> Floats:
        """The coefficients' covariance matrix, NaN where aliased."""
        return coefficients.covariance(self._fit)

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return self._fit.sigma

    @property
    def nobs(self) -> int:
        """The rows used, not counting those of weight zero."""
        return self._fit.nobs

    @property
    def df_residual(self) -> int:
        return self._fit.df_residual

    @cached_property
    def _goodness(self) -> goodness.Goodness:
        return goodness.goodness(self._fit)

    @property
    def r_squared(self) -> float:
        return self._goodness.r_squared

    @property
    def adj_r_squared(self) -> float:
        return self._goodness.adj_r_squared

    @property
    def f_statistic(self) -> float:
        return self._goodness.f_statistic

    @property
    def p_value(self) -> float:
        """That of the F test of the whole model."""
        return self._goodness.p_value

    @property
    def loglik(self) -> float:
        return goodness.log_likelihood(self._fit)

    @property
    def aic(self) -> float:
        return goodness.information(self._fit, 2)

    @property
    def bic(self) -> float:
        return goodness.information(self._fit, math.log(self.nobs))

    def fitted(self) -> Floats:
        """One value for each row used."""
        return self._fit.gather(lambda rows: rows.fitted)

    def residuals(self) -> Floats:
        """The response less the fitted value, for each row used."""
        return self._fit.gather(lambda rows: rows.residuals)

    def predict(
        self,
        /,
        new: Any = None,
        interval: str | None = None,
        level: float = 0.95,
        *,
        weights: Any = None,
        **reading: Any,
    ) -> pl.DataFrame:
        """`fit` for each row of `new`, or of the rows used; null where a predictor is missing.

        A "confidence" or "prediction" `interval` adds `lwr`, `upr` and `se_fit`. `weights`, as
        in `lm` or one number, are those of the new rows that a prediction interval is for.
        """
        from reta.inference.prediction import asked, own_predictions, predictions

        if (given := asked(new, weights, reading)) is None:
            return own_predictions(self._fit, interval, level)
        return pl.concat([*predictions(self._fit, given[0], interval, level, given[1])])

    def _predictions(
        self, new: Source, interval: str | None, level: float
    ) -> Iterator[pl.DataFrame]:
        """`predict` frame by frame, for the command to write as it goes."""
        from reta.inference.prediction import predictions

        return predictions(self._fit, new, interval, level)

    def augment(self) -> pl.DataFrame:
        """Every row of the data with `fitted` and `residual`, null where it was left out."""
        from reta.inference.influence import augmented

        return augmented(self._fit)

    def influence(self) -> pl.DataFrame:
        """Leverage, scaled residuals, Cook's distance, DFFITS, COVRATIO and DFBETAS by row."""
        from reta.inference.influence import influence

        return influence(self._fit)

    def _errors(self, vcov: str | None, cluster: Any, lags: int | None) -> Errors | None:
        if vcov is None and cluster is None and lags is None:
            return None
        from reta.tables.errors import errors_of

        return errors_of(self._fit, vcov, cluster, lags)

    def summary(
        self, vcov: str | None = None, *, cluster: Any = None, lags: int | None = None
    ) -> Summary:
        """The coefficient table and the measures of fit.

        `vcov` is "HC0" to "HC3" for robust errors, or "NW" for Newey-West's, with `lags`.
        `cluster` names the column of clusters, or two.
        """
        return Summary(self._fit, self._errors(vcov, cluster, lags))

    def confint(
        self,
        level: float = 0.95,
        *,
        vcov: str | None = None,
        cluster: Any = None,
        lags: int | None = None,
    ) -> Intervals:
        """An interval for each coefficient. The other options are those of `summary`."""
        errors = self._errors(vcov, cluster, lags)
        return Intervals(errors.estimates if errors else coefficients.estimates(self._fit), level)

    def anova(self, *others: Model, type: int | str = 1) -> Result:
        """The analysis of variance, of `type` 1, 2 or 3; or with `others`, of nested models."""
        is_sequential = str(type).upper() in ("1", "I")
        if others and not is_sequential:
            raise ModelError(_("type is for the terms of one model, not for comparing models."))
        if others:
            from reta.tables.nested import nested_anova

            return nested_anova(fits_of([self, *others]))
        if is_sequential:
            return Anova(self._fit.formula.response_name, sequential(self._fit))
        from reta.tables.marginal import marginal_anova

        return marginal_anova(self._fit, type)

    def drop1(self) -> Result:
        """The F test and AIC of dropping each term that no other term contains."""
        from reta.tables.marginal import drop1

        return drop1(self._fit)

    def test(
        self,
        *hypotheses: str,
        vcov: str | None = None,
        cluster: Any = None,
        lags: int | None = None,
    ) -> Result:
        """The joint F test of linear hypotheses on the coefficients, such as `"a = b"`."""
        from reta.tables.hypothesis import hypothesis_test

        return hypothesis_test(self._fit, hypotheses, vcov, cluster, lags)

    def lack_of_fit(self) -> Result:
        """The test of the model's shape against the pure error among repeated rows."""
        from reta.tables.lack_of_fit import lack_of_fit

        return lack_of_fit(self._fit)

    def vif(self) -> Result:
        """Variance inflation by term, generalised for a term of several columns."""
        from reta.tables.vif import vif

        return vif(self._fit)

    def boxcox(self, lambdas: Sequence[float] | None = None, level: float = 0.95) -> BoxCox:
        """The profile likelihood of a power of the response."""
        from reta.tables.boxcox import boxcox

        return boxcox(self._fit, lambdas, level)

    def update(self, formula: str = ". ~ .", data: Any = None, **changes: Any) -> Model:
        """Fit again with a changed formula, as in `". ~ . + z"`, or other arguments of `lm`."""
        old = self._fit.design.request, self._fit.source
        return Model(fit(*changed_request(*old, formula, data, changes)))._announced()

    def step(
        self,
        direction: str = "both",
        criterion: str = "aic",
        *,
        scope: str | None = None,
        keep: str | None = None,
    ) -> Model:
        """Add and drop terms while the "aic" or "bic" falls, on one fixed set of rows.

        `direction` is "both", "backward" or "forward". `scope` is the largest model, as in
        `"~ a + b * c"`, and `keep` the terms that must stay.
        """
        from reta.tables.stepwise import step

        return Model(*step(self._fit, direction, criterion, scope, keep))

    def check(self, lang: str | None = None) -> Check:
        """A verdict on each assumption, with next steps that were tried on the data."""
        from reta.prose.check.result import check

        with language(lang):
            return check(self._fit)

    def by_hand(self, lang: str | None = None) -> Document:
        """The calculation step by step, with the data's own numbers."""
        from reta.prose.by_hand.steps import by_hand

        with language(lang):
            return by_hand(self._fit)

    def explain(
        self,
        lang: str | None = None,
        *,
        units: Mapping[str, str] | None = None,
        labels: Mapping[str, str] | None = None,
        level: float = 0.95,
    ) -> Document:
        """The equation and each coefficient in words. `units` and `labels` are by column."""
        from reta.prose.explain.explanation import explain

        with language(lang):
            return explain(self._fit, units or {}, labels or {}, level)

    def plot(
        self,
        which: int | str | Sequence[int | str] = (1, 2, 3, 5),
        *,
        ax: Axes | Sequence[Axes] | None = None,
        xlim: Limits = None,
        ylim: Limits = None,
        lang: str | None = None,
    ) -> Figure:
        """R's residual panels, numbered 1 to 6 as there."""
        from reta.plots import residual_panels

        with language(lang):
            return residual_panels(self._fit, which, ax, xlim, ylim)

    def plot_fit(
        self,
        *,
        interval: str | None = "both",
        level: float = 0.95,
        residuals: bool = False,
        intercept: bool = False,
        ax: Axes | Sequence[Axes] | None = None,
        xlim: Limits = None,
        ylim: Limits = None,
        lang: str | None = None,
    ) -> Figure:
        """The points and the fit, or with several predictors a panel for each term.

        `interval` is "confidence", "prediction", "both" or None. `residuals` draws each as a
        segment, and `intercept` extends the line to x = 0 and marks it there.
        """
        from reta.plots import fit_plot

        with language(lang):
            return fit_plot(self._fit, interval, level, residuals, intercept, ax, xlim, ylim)

    def report(self, path: PathLike, lang: str | None = None, **options: Any) -> Path:
        """Write a whole report as .html, .pdf, .docx, .md, .tex, .qmd or .ipynb.

        The options are `title`, `author`, `sections`, `units`, `labels` and `force`.
        """
        from reta.report.writing import model_report

        with language(lang):
            return model_report(self._fit, path, **options)


def fits_of(models: Sequence[object]) -> list[Fit]:
    for model in models:
        if not isinstance(model, Model):
            message = _("A model from reta.lm is needed here, not {kind}.")
            raise ModelError(message.format(kind=type(model).__name__))
    return [model._fit for model in models if isinstance(model, Model)]
