"""`check()`: a verdict on each assumption, the tests behind them, and what to try next."""

from functools import cached_property

import polars as pl

from reta.document import (
    Block,
    Callout,
    Code,
    Document,
    Heading,
    Paragraph,
    Text,
    fill,
    table_of,
)
from reta.fit import Fit
from reta.inference.diagnostics.diagnosis import TESTS, Diagnosis, diagnose
from reta.inference.diagnostics.normality import MOST_ROWS
from reta.inference.diagnostics.outcome import Outcome
from reta.messages import _, current_language, language, ngettext, number
from reta.prose.check import errors, rows, terms
from reta.prose.check.steps import next_steps
from reta.prose.check.verdict import Status, Verdict, has_only_factors, sentences
from reta.tables.result import Result

__all__ = ["FEW_DF", "Check", "Verdict", "check"]

_JUDGES = (
    terms.linearity,
    terms.omitted,
    errors.variance,
    errors.normality,
    errors.independence,
    rows.outliers,
    rows.influence,
    terms.collinearity,
    rows.fragility,
)
FEW_DF = 20


class Check(Result):
    """It keeps the language it was made in. `suggestions` are formulas, the most promising first.

    `ok` says that the residuals could be judged and that no verdict is a warning.
    """

    def __init__(self, fit: Fit, found: Diagnosis | None) -> None:
        self._formula, self._nobs, self._df = str(fit.formula), fit.nobs, fit.df_residual
        self._weighted = fit.design.request.weights is not None
        self._only_factors = has_only_factors(fit)
        self._found, self.lang = found, current_language()
        if found is None:
            message = _("The model fits every row exactly, so there are no residuals to check.")
            self.verdicts: tuple[Verdict, ...] = (
                Verdict("residuals", "neutral", _("Residuals"), message),
            )
        else:
            self.verdicts = tuple(filter(None, (judge(fit, found) for judge in _JUDGES)))
        self.ok = found is not None and all(each.status != "warning" for each in self.verdicts)
        statuses = {each.status for each in self.verdicts}
        self.status: Status = "neutral" if "neutral" in statuses else "ok"
        if "warning" in statuses:
            self.status = "warning"
        self.suggestions = [each.candidate.formula for each in found.remedies] if found else []

    @cached_property
    def table(self) -> pl.DataFrame:
        tests = self._found.tests if self._found else (Outcome(),) * len(TESTS)
        numbers = {"statistic": [t.statistic for t in tests], "p": [t.p for t in tests]}
        return pl.DataFrame({"test": TESTS, **numbers})

    def headline(self) -> Text:
        """How many checks need attention, in a sentence or two."""
        count = sum(each.status == "warning" for each in self.verdicts)
        with language(self.lang):
            if self._found is None:
                return fill(_("{formula} cannot be checked."), formula=Code(self._formula))
            message = _("The checks found no clear problem with {formula}.")
            if count:
                message = ngettext(
                    "{count} check of {formula} needs attention.",
                    "{count} checks of {formula} need attention.",
                    count,
                )
            texts: list[Text] = [fill(message, count=count, formula=Code(self._formula))]
            if unsettled := sum(each.status == "neutral" for each in self.verdicts):
                message = ngettext(
                    "The data leave {count} question open.",
                    "The data leave {count} questions open.",
                    unsettled,
                )
                texts.append(fill(message, count=unsettled))
            if self._df < FEW_DF and not count:
                texts.append(_("With so few rows, only a gross fault would show."))
            return sentences(*texts)

    def verdict_blocks(self) -> list[Block]:
        """The headline, a callout for each verdict, and a note if they rest on a sample."""
        blocks: list[Block] = [Paragraph(self.headline())]
        blocks += [Callout(each.text, each.status, each.title) for each in self.verdicts]
        with language(self.lang):
            return [*blocks, *map(Paragraph, self._limits())]

    def _limits(self) -> list[Text]:
        found, notes = self._found, list[Text]()
        if found and _quotes_adjusted_p(found):
            message = _(
                "The p-values of curves, columns left out, the spread and outliers allow for how"
                " many were tried, so they are larger than a single test would give."
            )
            notes.append(message)
        if found and found.bench_rows < self._nobs:
            message = _(
                "Curves, columns left out and the spread were judged on a random sample of {rows}"
                " of the {total} rows. Every row was checked for outliers and influence."
            )
            notes.append(fill(message, rows=found.bench_rows, total=self._nobs))
        if found and found.is_cut_short:
            message = _(
                "The model is too large to try every curve, interaction and other column, so one"
                " may have been missed."
            )
            notes.append(message)
        return notes

    def table_blocks(self) -> list[Block]:
        """The table of tests, or nothing if there are no residuals."""
        if self._found is None:
            return []
        with language(self.lang):
            names = [
                _("Shapiro-Wilk (normality)"),
                _("Breusch-Pagan (equal variance)"),
                _("Durbin-Watson (independence)"),
                _("RESET (linearity)"),
                _("Largest studentized residual (Bonferroni)"),
            ]
            notes = list[Text]()
            if self._weighted:
                notes.append(_("The tests use the weighted residuals."))
            if self._nobs > MOST_ROWS:
                message = _("Shapiro-Wilk uses a random sample of {rows} rows, and the others all.")
                notes.append(fill(message, rows=MOST_ROWS))
            table = table_of(
                self.table.with_columns(test=pl.Series(names)),
                header={"test": _("Test"), "statistic": _("Statistic")},
                formats={"statistic": number},
                note=sentences(*notes),
            )
        return [table]

    def step_blocks(self) -> list[Block]:
        """The suggestions with what each did, or nothing if there are none."""
        with language(self.lang):
            return next_steps(self._found, self._nobs, self._only_factors) if self._found else []

    def document(self) -> Document:
        with language(self.lang):
            blocks = self.verdict_blocks()
            for title, more in (
                (_("What to try next"), self.step_blocks()),
                (_("Tests"), self.table_blocks()),
            ):
                blocks += [Heading(title, 2), *more] if more else []
            return Document(blocks)


def _quotes_adjusted_p(found: Diagnosis) -> bool:
    searches = found.assessment.shape, found.omitted, found.assessment.spread, found.scan.outliers
    return any(each is not None and each.grade != "clear" for each in searches)


def check(fit: Fit) -> Check:
    return Check(fit, diagnose(fit))
