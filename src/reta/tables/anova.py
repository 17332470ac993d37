"""The sequential analysis of variance."""

from functools import cached_property

import polars as pl

from reta.document import Code, Document, Text, fill, table_of
from reta.inference.hypotheses.sequential import TermTests
from reta.messages import _
from reta.tables import rtext
from reta.tables.result import Result


def anova_header() -> dict[str, Text]:
    """The headings of a table of sums of squares, in the current language."""
    return {
        "term": _("Source"),
        "df": _("df"),
        "sum_sq": _("Sum of squares"),
        "mean_sq": _("Mean square"),
        "f": "F",
    }


class Anova(Result):
    """R's `anova(model)`: each term tested after those before it."""

    def __init__(self, response: str, tests: TermTests) -> None:
        self._response, self._tests = response, tests

    @cached_property
    def table(self) -> pl.DataFrame:
        tests = self._tests
        columns = {"sum_sq": tests.sum_sq, "mean_sq": tests.mean_sq}
        tested = {"f": [*tests.f[:-1].tolist(), None], "p": [*tests.p[:-1].tolist(), None]}
        return pl.DataFrame(
            {"term": tests.terms, "df": tests.df, **columns, **tested},
            schema_overrides=dict.fromkeys(tested, pl.Float64),
        )

    def __str__(self) -> str:
        tests = self._tests
        columns = {"Df": tests.df, "Sum Sq": tests.sum_sq, "Mean Sq": tests.mean_sq}
        table = rtext.anova_table(tests.terms, {**columns, "F value": tests.f, "Pr(>F)": tests.p})
        return f"Analysis of Variance Table\n\nResponse: {self._response}\n{table}"

    def document(self) -> Document:
        terms = pl.Series("term", [*self._tests.terms[:-1], _("Residuals")])
        caption = fill(_("Analysis of variance of {response}"), response=Code(self._response))
        table = table_of(self.table.with_columns(terms), header=anova_header(), caption=caption)
        return Document([table])
