"""The analyses of variance of types II and III, and single term deletions."""

from functools import cached_property

import polars as pl

from reta.document import Code, Document, fill
from reta.estimate import Estimate
from reta.inference.hypotheses.marginal import Deletions, deletions, type_three, type_two
from reta.inference.hypotheses.sequential import TermTests
from reta.messages import ModelError, _
from reta.tables import rtext
from reta.tables.f_tables import F_TEST, frame, printed, shown, term_frame
from reta.tables.result import Result

DELETION = {"df": "Df", "sum_sq": "Sum of Sq", "rss": "RSS", "aic": "AIC"}


class MarginalAnova(Result):
    """car's `Anova`. `type` is "II" or "III"."""

    def __init__(self, response: str, type: str, tests: TermTests) -> None:
        self._response, self.type, self._tests = response, type, tests

    @cached_property
    def table(self) -> pl.DataFrame:
        return term_frame(self._tests)

    def __str__(self) -> str:
        table = printed(self.table, self._tests.terms, {"sum_sq": "Sum Sq", "df": "Df", **F_TEST})
        return f"Anova Table (Type {self.type} tests)\n\nResponse: {self._response}\n{table}"

    def document(self) -> Document:
        title = _("Type {type} analysis of variance of {response}")
        if self.type == "II":
            note = _("Each term is tested after all the others, except those that contain it.")
        else:
            note = _("Each term is tested after all the others, with contrasts that sum to zero.")
        caption = fill(title, type=self.type, response=Code(self._response))
        return Document([shown(self.table, caption, note)])


def marginal_anova(fit: Estimate, type: int | str) -> MarginalAnova:
    kind = {"2": "II", "3": "III"}.get(str(type), str(type).upper())
    if kind not in ("II", "III"):
        message = _("The type of an analysis of variance is 1, 2 or 3, not {type!r}.")
        raise ModelError(message.format(type=type))
    if fit.formula.intercept and not fit.formula.terms:
        kind = "III"  # as in car: the intercept is all there is to test
    tests = type_two(fit) if kind == "II" else type_three(fit)
    return MarginalAnova(fit.formula.response_name, kind, tests)


class Drop1(Result):
    """R's `drop1(model, test = "F")`. The first row, `<none>`, is the model as it is."""

    def __init__(self, formula: str, found: Deletions) -> None:
        self._formula, self._found = formula, found

    @cached_property
    def table(self) -> pl.DataFrame:
        found, tests = self._found, self._found.tests
        table = frame(
            term=["<none>", *tests.terms[:-1]],
            df=[None, *tests.df[:-1]],
            sum_sq=[None, *tests.sum_sq[:-1].tolist()],
            rss=found.rss.tolist(),
            aic=found.aic.tolist(),
            f=[None, *tests.f[:-1].tolist()],
            p=[None, *tests.p[:-1].tolist()],
        )
        return table.with_columns(pl.when(pl.col("df") > 0).then(pl.col("f", "p")))

    def __str__(self) -> str:
        table = printed(self.table, self.table["term"].to_list(), DELETION | F_TEST)
        return f"Single term deletions\n\nModel:\n{rtext.wrapped(self._formula)}\n{table}"

    def document(self) -> Document:
        caption = fill(_("Dropping one term from {formula}"), formula=Code(self._formula))
        note = _("Where the AIC is below the first row's, the model is better without that term.")
        return Document([shown(self.table, caption, note, term=_("Term dropped"))])


def drop1(fit: Estimate) -> Drop1:
    return Drop1(fit.formula.dotless, deletions(fit))
