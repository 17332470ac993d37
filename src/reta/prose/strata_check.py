"""The checks of a model with Error(), which are made on the residuals of its smallest plots."""

from dataclasses import replace

from reta.document import Block, Code, Paragraph, fill
from reta.fit import Fit
from reta.inference.diagnostics.diagnosis import diagnose
from reta.inference.diagnostics.outcome import Outcome
from reta.messages import _, language
from reta.prose.check import errors, rows
from reta.prose.check.result import Check


class StrataCheck(Check):
    """Variance, normality and outliers in `subplots`, the fit with the larger plots as terms.

    Nothing is suggested, for any formula tried would be that fit's and not the user's.
    """

    _judges = (errors.variance, errors.normality, rows.outliers)

    def __init__(self, subplots: Fit, formula: str) -> None:
        if (found := diagnose(subplots)) is not None:
            serial = replace(found.all_rows.serial, test=Outcome())
            reset = replace(found.all_rows.reset, test=Outcome())
            whole = replace(found.all_rows, serial=serial, reset=reset)
            found = replace(found, all_rows=whole, remedies=[], tried=0, has_robust_errors=False)
        super().__init__(subplots, found)
        self._formula, self._subplots = formula, str(subplots.formula)

    def verdict_blocks(self) -> list[Block]:
        with language(self.lang):
            message = _(
                "These are the residuals of the smallest plots, those of {formula}. Not checked:"
                " the errors of the larger plots, and whether every two measures on one plot are"
                " equally correlated, which measures repeated over time often are not."
            )
        return [*super().verdict_blocks(), Paragraph(fill(message, formula=Code(self._subplots)))]

    def step_blocks(self) -> list[Block]:
        return []
