"""A straight line made from the sums that an exercise gives."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from reta.formula.syntax import columns_of
from reta.inference.distributions import checked_level
from reta.inference.from_sums import EstimateFromSums
from reta.kinds.linear import LinearKind
from reta.messages import ModelError, _
from reta.tables.line_only import LineSummary

if TYPE_CHECKING:
    from reta.prose.explain.explanation import Explanation
    from reta.prose.explain.options import ExplainOptions
    from reta.tables.correlation import Correlation
    from reta.tables.summary import Errors


@dataclass(frozen=True, eq=False)
class SumsKind(LinearKind):
    """A linear model with no rows, which with too few sums is only a line."""

    estimate: EstimateFromSums

    def without_rows(self) -> SumsKind:
        return self

    @property
    def notes(self) -> list[str]:
        lacking = self.estimate.sums.lacking
        return [lacking] if lacking else super().notes

    @property
    def equation(self) -> str:
        return LinearKind(self.estimate.line).equation

    @cached_property
    def goodness(self) -> Any:
        """Without n there may still be R², which the summary has."""
        return self.summary() if self.estimate.sums.lacking else super().goodness

    def summary(self, errors: Errors | None = None) -> Any:
        return LineSummary(self.estimate) if self.estimate.sums.lacking else super().summary(errors)

    def correlation(self, method: str, level: float) -> Correlation:
        from reta.inference.correlation.pairs import Correlations
        from reta.tables.correlation import Correlation

        fit = self.estimate
        if (
            str(method).lower() != "pearson"
            or fit.df_residual < 1
            or math.isnan(self.goodness.r_squared)
        ):
            message = _("Sums give only Pearson's correlation, when n is 3 or more and y varies.")
            raise ModelError(message)
        r = math.copysign(math.sqrt(self.goodness.r_squared), fit.sums.slope)
        found = Correlations(np.array([[1, r], [r, 1]]), np.full((2, 2), float(fit.nobs)))
        names = columns_of(fit.formula.response, *fit.formula.predictors)
        return Correlation(names, found, "pearson", checked_level(level))

    def explanation(self, options: ExplainOptions) -> Explanation:
        if not self.estimate.sums.lacking:
            return super().explanation(options)
        from reta.prose.line_only import explain_line

        return explain_line(self.estimate, options)
