"""The model or curve that a report is about."""

from dataclasses import dataclass
from functools import cached_property

from reta.document import Block
from reta.equation.curves import curve_notes
from reta.fit import Fit
from reta.inference.curves.curve import CurveFit
from reta.notes import fit_notes
from reta.prose.check.result import Check, check
from reta.prose.curves import explain as explain_curve
from reta.prose.curves.check import CurveCheck
from reta.prose.explain import explanation as explain
from reta.report.options import Options


@dataclass(frozen=True, eq=False)
class Subject:
    """`fit` is the linear model that gives the residuals and the tests, a curve's too."""

    fit: Fit
    options: Options
    variable: str  # what the scripts call it
    curve: CurveFit | None = None
    name: str = ""  # among the models of a comparison

    @property
    def typed(self) -> Fit:
        """The fit whose formula the user wrote."""
        return self.fit if self.curve is None else self.curve.line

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
    def notes(self) -> list[str]:
        """What is undefined, and why."""
        return fit_notes(self.fit) if self.curve is None else curve_notes(self.curve)

    @property
    def opens_with_notes(self) -> bool:
        """Whether the notes belong in the conclusion, because they are why there is no test."""
        is_tested = self.has_residuals and self.fit.solution.rank > self.fit.formula.intercept
        return not is_tested and "conclusion" in self.options.sections

    @cached_property
    def check(self) -> Check:
        return check(self.fit) if self.curve is None else CurveCheck(self.curve)

    @cached_property
    def findings(self) -> list[str]:
        """Whether there is a relation, of which sign, and how well the model describes it."""
        if self.curve is None:
            return explain.conclusion(self.fit, self.options.labels)
        return explain_curve.conclusion(self.curve, self.options.labels)

    def explanation(self) -> tuple[list[Block], list[Block], list[Block]]:
        """The equation, its interpretation and its strength."""
        names = self.options.units, self.options.labels
        if (curve := self.curve) is None:
            return (
                explain.equation_blocks(self.fit),
                explain.interpretation_blocks(self.fit, *names),
                explain.strength_blocks(self.fit, *names),
            )
        return (
            explain_curve.equation_blocks(curve),
            explain_curve.interpretation_blocks(curve, *names),
            explain_curve.strength_blocks(curve, *names),
        )
