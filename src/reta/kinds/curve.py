"""A curve in one variable: a linear model underneath, with its figures on the scale of y."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from reta import notes
from reta.data.columns import Floats
from reta.document import Block, Heading
from reta.equation.curves import call_of, curve_notes, equation_text, form_name
from reta.estimate import Estimate
from reta.inference.coefficients import Estimates
from reta.inference.curves.curve import CurveFit, unlogged
from reta.inference.curves.ranking import ranking
from reta.inference.goodness import Goodness
from reta.inference.hypotheses.sequential import TermTests
from reta.kinds.linear import LinearKind
from reta.messages import ModelError, _
from reta.solve.rows import Rows
from reta.tables import rtext
from reta.tables.curve_summary import CurveSummary
from reta.tables.forms import FormComparison
from reta.tables.summary import Errors

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from reta.plots.fits import FitOptions
    from reta.prose.check.result import Check
    from reta.prose.explain.explanation import Explanation
    from reta.prose.explain.options import ExplainOptions

_MOST_ROWS_REFITTED = 100_000


@dataclass(frozen=True, eq=False)
class CurveKind(LinearKind):
    """A model fitted by `curve`."""

    found: CurveFit

    @classmethod
    def of(cls, curve: CurveFit) -> CurveKind:
        return cls(curve.linear, curve)

    @property
    def typed(self) -> Estimate:
        return self.found.line

    @property
    def curve(self) -> CurveFit:
        return self.found

    def plain(self, question: str) -> Estimate:
        if self.found.method == "nls":
            message = _('{question} does not apply to a curve fitted with method="nls".')
        else:
            message = _(
                "{question} is for a linear model. This curve is the linear model {formula}: fit"
                " that with reta.lm, or in the command without --form."
            )
        raise ModelError(message.format(question=question, formula=self.estimate.formula))

    def nestable(self) -> Estimate:
        if self.found.method == "nls":
            message = _(
                'A curve fitted with method="nls" is not nested in another, so no F test compares'
                " them. Use reta.compare_forms."
            )
            raise ModelError(message)
        return self.estimate

    def without_rows(self) -> CurveKind:
        curve = self.found
        line = notes.without_rows(curve.line, False)
        linear = line if curve.linear is curve.line else notes.without_rows(curve.linear, False)
        return CurveKind.of(replace(curve, line=line, linear=linear, growth=curve.tabulated()))

    @property
    def coef(self) -> tuple[tuple[str, ...], Floats]:
        return self.found.names, self.found.parameters

    @property
    def estimates(self) -> Estimates:
        return self.found.estimates

    @property
    def covariance(self) -> Floats:
        return self.found.covariance

    @property
    def sigma(self) -> float:
        return self.found.sigma

    @cached_property
    def goodness(self) -> Goodness:
        return self.found.goodness

    @property
    def log_likelihood(self) -> float:
        return self.found.log_likelihood

    def information(self, penalty: float) -> float:
        return self.found.information(penalty)

    @property
    def tests(self) -> TermTests:
        return self.found.tests

    @property
    def is_logged(self) -> bool:
        return self.found.method == "log"

    def fitted(self, rows: Rows) -> Floats:
        return np.exp(rows.fitted) if self.is_logged else rows.fitted

    def residuals(self, rows: Rows) -> Floats:
        return unlogged(rows) if self.is_logged else rows.residuals

    @property
    def data_notes(self) -> list[str]:
        return notes.data_notes(self.typed, takes_factors=False)

    @property
    def notes(self) -> list[str]:
        return curve_notes(self.found)

    @property
    def title(self) -> str:
        title = _("Regression curve ({form}): {formula}")
        return title.format(form=form_name(self.found), formula=self.found.formula)

    @property
    def label(self) -> str:
        return f"{self.found.formula} ({form_name(self.found)})"

    @property
    def equation(self) -> str:
        return equation_text(self.found)

    def __str__(self) -> str:
        return f"{rtext.model_text(call_of(self.found), *self.coef)}\n\n{self.equation}"

    def summary(self, errors: Errors | None = None) -> CurveSummary:
        return CurveSummary(self.found)

    def check(self) -> Check:
        from reta.prose.curves.check import CurveCheck

        return CurveCheck(self.found)

    def explanation(self, options: ExplainOptions) -> Explanation:
        from reta.prose.curves.explain import explain

        return explain(self.found, options)

    def conclusion(self, options: ExplainOptions) -> list[str]:
        from reta.prose.curves.explain import conclusion

        return conclusion(self.found, options)

    def worked_steps(self) -> list[Block]:
        from reta.prose.curves.by_hand import worked_steps

        return worked_steps(self.found)

    def alternatives(self) -> list[Block]:
        if not self.estimate.sigma > 0 or self.estimate.nobs > _MOST_ROWS_REFITTED:
            return []
        degree = max(self.found.degree, 2)
        ranked = ranking(self.typed.with_rows(), degree, None)
        forms = FormComparison(ranked, degree, lambda each: each)
        return [Heading(_("The four forms side by side"), 2), *forms.document().blocks]

    def plot_fit(self, options: FitOptions, ax: Any = None) -> Figure:
        from reta.plots import curve_plot

        return curve_plot(self.found, options, ax)

    def abline(self, ax: Axes | None, style: Mapping[str, Any]) -> Axes:
        from reta.plots import add_curve

        return add_curve(self.found, ax, style)
