"""The lack-of-fit test."""

from functools import cached_property

import polars as pl

from reta.document import Code, Document, Text, fill
from reta.fit import Fit
from reta.inference.hypotheses.pure_error import pure_error
from reta.inference.hypotheses.sequential import TermTests
from reta.messages import _
from reta.tables.f_tables import F_TEST, printed, shown, term_frame
from reta.tables.result import Result


class LackOfFit(Result):
    """The test of a model against one with a mean for each setting of its predictors."""

    def __init__(self, formula: str, tests: TermTests, against: str | None) -> None:
        self._formula, self._tests, self._against = formula, tests, against
        self.f, self.p = float(tests.f[0]), float(tests.p[0])

    @cached_property
    def table(self) -> pl.DataFrame:
        return term_frame(self._tests, untested=2)

    def __str__(self) -> str:
        headings = {"df": "Df", "sum_sq": "Sum Sq", "mean_sq": "Mean Sq", **F_TEST}
        table = printed(self.table, self._tests.terms, headings)
        against = f"Against: {self._against}\n" if self._against else ""
        return f"Lack of Fit Test\n\nModel: {self._formula}\n{against}{table}"

    def document(self) -> Document:
        caption = fill(_("Lack of fit of {formula}"), formula=Code(self._formula))
        note: Text = _(
            "Pure error is the spread among rows with the same predictors. A small p says that the"
            " model misses their means by more than that spread explains."
        )
        if self._against:
            message = _(
                "No two rows have the same predictors, so the pure error is the residual of"
                " {formula}. A small p says that the means at each value depart from the model."
            )
            note = fill(message, formula=Code(self._against))
        return Document([shown(self.table, caption, note)])


def lack_of_fit(fit: Fit) -> LackOfFit:
    return LackOfFit(str(fit.formula), *pure_error(fit))
