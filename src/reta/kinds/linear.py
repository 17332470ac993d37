"""A linear model, which is also what every other kind of model falls back on.

What is slow to import is imported on use, so that a plain fit starts quickly.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from reta import notes
from reta.data.columns import Floats
from reta.estimate import Estimate
from reta.inference import coefficients, goodness
from reta.inference.hypotheses.sequential import TermTests, sequential
from reta.messages import _
from reta.solve.rows import Rows
from reta.tables import rtext
from reta.tables.anova import Anova
from reta.tables.result import Result
from reta.tables.summary import Errors, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from reta.document import Block
    from reta.inference.curves.curve import CurveFit
    from reta.plots.fits import FitOptions
    from reta.prose.check.result import Check
    from reta.prose.explain.explanation import Explanation
    from reta.prose.explain.options import ExplainOptions


@dataclass(frozen=True, eq=False)
class LinearKind:
    """A model fitted by `lm`. `estimate` gives the residuals and the tests of any kind of model."""

    estimate: Estimate

    @property
    def typed(self) -> Estimate:
        """The fit of the formula as the user wrote it."""
        return self.estimate

    @property
    def curve(self) -> CurveFit | None:
        return None

    def plain(self, question: str) -> Estimate:
        """The estimate, for a `question` that takes its terms and residual error as they stand."""
        return self.estimate

    def nestable(self) -> Estimate:
        """The linear model that an F test compares with another."""
        return self.estimate

    def without_rows(self) -> LinearKind:
        return LinearKind(notes.without_rows(self.estimate))

    @property
    def coef(self) -> tuple[tuple[str, ...], Floats]:
        return self.estimate.design.names, self.estimate.solution.coef

    @property
    def estimates(self) -> coefficients.Estimates:
        return coefficients.estimates(self.estimate)

    @property
    def covariance(self) -> Floats:
        return coefficients.covariance(self.estimate)

    @property
    def sigma(self) -> float:
        return self.estimate.sigma

    @cached_property
    def goodness(self) -> goodness.Goodness:
        return goodness.goodness(self.estimate)

    @property
    def log_likelihood(self) -> float:
        return goodness.log_likelihood(self.estimate)

    def information(self, penalty: float) -> float:
        return goodness.information(self.estimate, penalty)

    @property
    def tests(self) -> TermTests:
        return sequential(self.estimate)

    def fitted(self, rows: Rows) -> Floats:
        return rows.fitted

    def residuals(self, rows: Rows) -> Floats:
        return rows.residuals

    @property
    def is_logged(self) -> bool:
        """Whether `estimate` is of the logarithm of the response that the user asked for."""
        return False

    @property
    def data_notes(self) -> list[str]:
        return notes.data_notes(self.estimate)

    @property
    def notes(self) -> list[str]:
        """What is undefined, and why."""
        return notes.fit_notes(self.estimate)

    @property
    def title(self) -> str:
        return _("Linear regression: {formula}").format(formula=self.estimate.formula)

    @property
    def label(self) -> str:
        """What tells it from other models of the same data."""
        return str(self.estimate.formula)

    @property
    def equation(self) -> str:
        from reta.equation.linear import plain_equation

        return plain_equation(self.estimate)

    def __str__(self) -> str:
        return rtext.model_text(notes.call_of(self.estimate), *self.coef)

    def summary(self, errors: Errors | None = None) -> Any:
        return Summary(self.estimate, errors)

    def anova(self) -> Result:
        return Anova(self.estimate.formula.response_name, self.tests)

    def check(self) -> Check:
        from reta.prose.check.result import check

        return check(self.estimate.with_rows())

    def explanation(self, options: ExplainOptions) -> Explanation:
        from reta.prose.explain.explanation import explain

        found = explain(self.estimate, options)
        return replace(found, counts=[*found.counts, *self.data_notes])

    def conclusion(self, options: ExplainOptions) -> list[str]:
        """Whether there is a relation, of which sign, and how well the model describes it."""
        from reta.prose.explain.explanation import conclusion

        return conclusion(self.estimate, options)

    def worked_steps(self) -> list[Block]:
        from reta.prose.by_hand.steps import worked_steps

        return worked_steps(self.estimate.with_rows())

    def alternatives(self) -> list[Block]:
        """Other models of this kind that a report should set beside it."""
        return []

    def plot_fit(self, options: FitOptions, ax: Any = None) -> Figure:
        from reta.plots import fit_plot

        return fit_plot(self.estimate.with_rows(), options, ax)

    def abline(self, ax: Axes | None, style: Mapping[str, Any]) -> Axes:
        from reta.plots import add_line

        return add_line(self.estimate.with_rows(), ax, style)
