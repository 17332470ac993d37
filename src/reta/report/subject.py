"""The model that a report is about."""

from dataclasses import dataclass
from functools import cached_property

from reta.fit import Fit
from reta.inference.curves.curve import CurveFit
from reta.kinds.linear import LinearKind
from reta.prose.check.result import Check
from reta.prose.explain.options import ExplainOptions
from reta.report.options import ReportOptions


@dataclass(frozen=True, eq=False)
class Subject:
    """A model of any kind, with the options of its report and what several sections share."""

    kind: LinearKind
    options: ReportOptions
    variable: str  # what the scripts call it
    name: str = ""  # among the models of a comparison

    @property
    def fit(self) -> Fit:
        """The linear model that gives the residuals and the tests."""
        return self.kind.estimate.with_rows()

    @property
    def typed(self) -> Fit:
        """The fit whose formula the user wrote."""
        return self.kind.typed.with_rows()

    @property
    def curve(self) -> CurveFit | None:
        return self.kind.curve

    @property
    def has_residuals(self) -> bool:
        return self.fit.sigma > 0

    @property
    def is_line(self) -> bool:
        """Whether `fit` has an intercept, one numeric slope and nothing else."""
        formula, design = self.fit.formula, self.fit.design
        has_two = formula.intercept and len(design.names) == self.fit.solution.rank == 2
        return has_two and not design.factors and not formula.offsets

    @property
    def opens_with_notes(self) -> bool:
        """Whether the notes belong in the conclusion, because they are why there is no test."""
        is_tested = self.has_residuals and self.fit.solution.rank > self.fit.formula.intercept
        return not is_tested and "conclusion" in self.options.sections

    @cached_property
    def check(self) -> Check:
        return self.kind.check()

    @property
    def explain_options(self) -> ExplainOptions:
        return ExplainOptions(self.options.units, self.options.labels)

    @cached_property
    def findings(self) -> list[str]:
        return self.kind.conclusion(self.explain_options)
