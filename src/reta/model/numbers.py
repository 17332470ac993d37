"""A model's coefficients and measures of fit, none of which reads a row."""

import math
from collections.abc import Sequence

from reta.data.columns import Floats
from reta.document import Shown
from reta.estimate import Estimate
from reta.fit import Fit
from reta.inference.variation import variation
from reta.kinds.linear import LinearKind
from reta.messages import ModelError, _
from reta.tables.result import Named


class ModelNumbers(Shown):
    """The properties of a `Model`, and the base of its other parts."""

    _kind: LinearKind

    @property
    def _estimate(self) -> Estimate:
        return self._kind.estimate

    @property
    def _typed(self) -> Estimate:
        """The fit of the terms as they were typed, for its rows and request, not for its error."""
        return self._kind.typed

    @property
    def _fit(self) -> Fit:
        """The estimate with its rows. A model that has none says so."""
        return self._kind.estimate.with_rows()

    @property
    def formula(self) -> str:
        return str(self._kind.typed.formula)

    @property
    def equation(self) -> str:
        """The fitted equation, as plain text."""
        return self._kind.equation

    @property
    def notes(self) -> list[str]:
        """Every note on the reading of the data and on the fit, in the current language."""
        return [*self._kind.data_notes, *self._kind.notes]

    @property
    def coef(self) -> Named:
        """The coefficients under R's names, NaN where aliased. A curve's are b0, b1, ..."""
        return Named(*self._kind.coef)

    @property
    def se(self) -> Named:
        found = self._kind.estimates
        return Named(found.names, found.se)

    @property
    def vcov(self) -> Floats:
        """The coefficients' covariance matrix, NaN where aliased."""
        return self._kind.covariance

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return self._kind.sigma

    @property
    def cv(self) -> float:
        """The coefficient of variation, in percent: sigma over the response's mean."""
        return variation(self._typed, self.sigma)

    @property
    def nobs(self) -> int:
        """The rows used, not counting those of weight zero."""
        return self._typed.nobs

    @property
    def df_residual(self) -> int:
        return self._estimate.df_residual

    @property
    def r_squared(self) -> float:
        return self._kind.goodness.r_squared

    @property
    def adj_r_squared(self) -> float:
        return self._kind.goodness.adj_r_squared

    @property
    def f_statistic(self) -> float:
        return self._kind.goodness.f_statistic

    @property
    def p_value(self) -> float:
        """That of the F test of the whole model."""
        return self._kind.goodness.p_value

    @property
    def loglik(self) -> float:
        """A curve's is that of y itself, so it compares with any other model of y."""
        return self._kind.log_likelihood

    @property
    def aic(self) -> float:
        return self._kind.information(2)

    @property
    def bic(self) -> float:
        return self._kind.information(math.log(self.nobs))


def kinds_of(models: Sequence[object]) -> list[LinearKind]:
    for model in models:
        if not isinstance(model, ModelNumbers):
            message = _("A model from reta.lm is needed here, not {kind}.")
            raise ModelError(message.format(kind=type(model).__name__))
    return [model._kind for model in models if isinstance(model, ModelNumbers)]
