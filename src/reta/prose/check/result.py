"""`check()`: a verdict on each assumption, the tests behind them, and what to try next."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar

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
from reta.messages import _, current_language, language, listing, ngettext, number
from reta.prose.check import errors, independence, rows, terms
from reta.prose.check.steps import next_steps
from reta.prose.check.verdict import Status, Verdict, listed, named, sentences
from reta.tables.result import Result

__all__ = ["Check", "Verdict", "check"]

_FEW_DF = 20
_TOO_FEW_DF = 8  # with fewer, finding nothing says nothing


class Check(Result):
    """The verdicts on a model's assumptions, in the language that they were made in.

    `status` is "warning" if something is wrong, "neutral" if something deserves a look or there are
    too few rows to tell, and "ok" if nothing was found. `ok` says only that the residuals could be
    judged and that no verdict is a warning. `suggestions` are formulas, the most promising first.
    """

    _judges: ClassVar[Sequence[Callable[[Fit, Diagnosis], Verdict | None]]] = (
        terms.linearity,
        terms.omitted,
        errors.variance,
        errors.normality,
        independence.independence,
        rows.outliers,
        rows.influence,
        terms.collinearity,
        rows.fragility,
    )

    def __init__(self, fit: Fit, found: Diagnosis | None) -> None:
        self._formula, self._nobs, self._df = str(fit.formula), fit.nobs, fit.df_residual
        self._weighted = fit.design.request.weights is not None
        self._found, self.lang = found, current_language()
        if found is None:
            message = _("The model fits every row exactly, so there are no residuals to check.")
            self.verdicts: tuple[Verdict, ...] = (
                Verdict("residuals", "neutral", _("Residuals"), message),
            )
        else:
            self.verdicts = tuple(filter(None, (judge(fit, found) for judge in self._judges)))
        self.ok = found is not None and all(each.status != "warning" for each in self.verdicts)
        self.status: Status = "ok"
        if self._findings("warning"):
            self.status = "warning"
        elif found is None or self._findings("neutral") or self._df < _TOO_FEW_DF:
            self.status = "neutral"
        self.suggestions = [each.candidate.formula for each in found.remedies] if found else []

    @cached_property
    def table(self) -> pl.DataFrame:
        tests = self._found.tests if self._found else dict.fromkeys(TESTS, Outcome())
        rows = [(name, test.statistic, test.p) for name, test in tests.items()]
        return pl.DataFrame(rows, ["test", "statistic", "p"], orient="row")

    def _findings(self, status: Status) -> list[Text]:
        return [each.finding for each in self.verdicts if each.status == status and each.finding]

    def headline(self) -> Text:
        """What `status` stands for, in a sentence or two that name each finding."""
        wrong, doubtful = self._findings("warning"), self._findings("neutral")
        with language(self.lang):
            values: dict[str, Text | int] = {"formula": Code(self._formula), "count": self._nobs}
            values |= {"wrong": listed(wrong, 9), "doubtful": listed(doubtful, 9)}
            return sentences(*(fill(each, **values) for each in self._headlines(wrong, doubtful)))

    def _headlines(self, wrong: list[Text], doubtful: list[Text]) -> list[str]:
        if self._found is None:
            return [_("{formula} cannot be checked, because it fits every row exactly.")]
        if wrong:
            first = ngettext(
                "The checks found a problem with {formula}: {wrong}.",
                "The checks found problems with {formula}: {wrong}.",
                len(wrong),
            )
            return [first]
        if doubtful:
            first = _("Something in {formula} deserves a look: {doubtful}.")
        elif self._df < _TOO_FEW_DF:
            return [_("With only {count} rows, there are too few residuals to check {formula}.")]
        else:
            first = _("The checks found no clear problem with {formula}.")
        few = _("With so few rows, only a gross fault would show.") if self._df < _FEW_DF else ""
        unjudged = [
            v.title.lower() for v in self.verdicts if v.status == "neutral" and not v.finding
        ]
        left = _("Could not be judged: {checks}.").format(checks=listing(unjudged))
        return [first, left if unjudged else "", few]

    def verdict_blocks(self) -> list[Block]:
        """The headline, a callout for each verdict, and a note if they rest on a sample."""
        blocks: list[Block] = [Paragraph(self.headline())]
        blocks += [Callout(each.text, each.status, each.title) for each in self.verdicts]
        with language(self.lang):
            return [*blocks, *map(Paragraph, self._limits())]

    def _limits(self) -> list[Text]:
        found, notes = self._found, list[Text]()
        if self._findings("warning") or self._findings("neutral"):
            notes.append(
                _(
                    "Each p-value quoted is that of one test alone. The verdicts allow for how"
                    " many tests were made."
                )
            )
        if found and found.sample_size < self._nobs:
            message = _(
                "Curves, omitted variables and the spread were judged on a random sample of {rows}"
                " of the {total} rows. Every row was checked for outliers and influence."
            )
            notes.append(fill(message, rows=found.sample_size, total=self._nobs))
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
            groups = self._found.homogeneity
            names = {
                "shapiro_wilk": _("Shapiro-Wilk (normality)"),
                "breusch_pagan": _("Breusch-Pagan (equal variance)"),
                "levene": _("Levene (equal variance)"),
                "bartlett": _("Bartlett (equal variance)"),
                "durbin_watson": _("Durbin-Watson (independence, one-sided)"),
                "reset": _("RESET (linearity)"),
                "outlier": _("Largest studentized residual (Bonferroni)"),
            }
            tests = self._found.tests
            rows = [
                (name, test.statistic, test.p)
                for key, name in names.items()
                if not math.isnan((test := tests.get(key, Outcome())).p)
            ]
            notes = list[Text]()
            if groups and not math.isnan(groups.p):
                message = _(
                    "Levene's test (about the medians) and Bartlett's compare the residuals by"
                    " {names}."
                )
                notes.append(fill(message, names=named(*groups.factors)))
            if self._weighted:
                notes.append(_("The tests use the weighted residuals."))
            if self._nobs > MOST_ROWS:
                message = _(
                    "Breusch-Pagan, Durbin-Watson, RESET and the largest residual use every row,"
                    " and the other tests a random sample."
                )
                notes.append(message)
            table = table_of(
                pl.DataFrame(rows, ["test", "statistic", "p"], orient="row"),
                header={"test": _("Test"), "statistic": _("Statistic")},
                formats={"statistic": lambda value: number(value).replace("inf", "∞")},
                note=sentences(*notes),
            )
        return [table] if rows else []

    def step_blocks(self) -> list[Block]:
        """The suggestions with what each did, or nothing if there are none."""
        with language(self.lang):
            return next_steps(self._found, self._nobs) if self._found else []

    def document(self) -> Document:
        with language(self.lang):
            blocks = self.verdict_blocks()
            for title, more in (
                (_("What to try next"), self.step_blocks()),
                (_("Tests"), self.table_blocks()),
            ):
                blocks += [Heading(title, 2), *more] if more else []
            return Document(blocks)


def check(fit: Fit) -> Check:
    return Check(fit, diagnose(fit))
