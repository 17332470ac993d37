"""The analysis of variance between nested models."""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from reta.document import Code, Document, Paragraph, fill
from reta.estimate import Estimate
from reta.inference.hypotheses.nested import NestedTests, nested_tests
from reta.messages import _
from reta.tables import rtext
from reta.tables.f_tables import BETWEEN_MODELS, frame, printed, shown
from reta.tables.result import Result


class NestedAnova(Result):
    """R's `anova(m1, m2, ...)`: a row for each model, tested against the one before."""

    def __init__(self, formulas: Sequence[str], tests: NestedTests) -> None:
        self._formulas, self._tests = formulas, tests

    @cached_property
    def table(self) -> pl.DataFrame:
        tests = self._tests
        table = frame(
            formula=self._formulas,
            df_residual=tests.df_residual,
            rss=tests.rss.tolist(),
            df=[None, *tests.df],
            sum_sq=[None, *tests.sum_sq.tolist()],
            f=[None, *tests.f.tolist()],
            p=[None, *tests.p.tolist()],
        )
        return table.with_columns(pl.when(pl.col("df") != 0).then(pl.col("f", "p")))

    def __str__(self) -> str:
        numbers, width = range(1, len(self._formulas) + 1), len(str(len(self._formulas)))
        formulas = map(rtext.wrapped, self._formulas)
        models = [f"Model {i:{width}}: {text}" for i, text in enumerate(formulas, 1)]
        table = printed(self.table, numbers, BETWEEN_MODELS)
        return "\n".join(["Analysis of Variance Table", "", *models, table])

    def document(self) -> Document:
        table = self.table.drop("formula").with_row_index("model", 1)
        models = [
            Paragraph(fill(_("Model {number}: {formula}"), number=i, formula=Code(text)))
            for i, text in enumerate(self._formulas, 1)
        ]
        note = _("Each model is tested against the one before. A small p favours the larger.")
        return Document([*models, shown(table, _("Comparison of nested models"), note)])


def nested_anova(fits: Sequence[Estimate]) -> NestedAnova:
    return NestedAnova([fit.formula.dotless for fit in fits], nested_tests(fits))
