"""The type II analysis of variance with terms joined, or with robust errors."""

from functools import cached_property
from typing import Any

import polars as pl

from reta.document import Code, Document, fill
from reta.estimate import Estimate
from reta.inference.hypotheses.adjusted import adjusted_tests, term_groups
from reta.inference.robust.sandwich import Sandwich
from reta.messages import ModelError, _
from reta.tables.errors import sandwich_if_asked
from reta.tables.f_tables import F_TEST, frame, printed, shown
from reta.tables.result import Result


class AdjustedAnova(Result):
    """Each term's test given the others. With a `sandwich` there are no sums of squares."""

    def __init__(self, fit: Estimate, joint: bool, sandwich: Sandwich | None, errors: str) -> None:
        self._fit, self._sandwich, self._errors = fit, sandwich, errors
        self.groups = term_groups(fit.formula, joint)
        self.tests = adjusted_tests(fit, self.groups, sandwich)

    @cached_property
    def table(self) -> pl.DataFrame:
        fit, tests, labels = self._fit, self.tests, self._fit.formula.labels
        names = [" + ".join(labels[place] for place in each.places) for each in self.groups]
        size = fit.solution.residual_norm
        table = frame(
            term=[*names, "Residuals"],
            df=[
                *(each.df for each in tests),
                (self._sandwich.df if self._sandwich else fit.df_residual),
            ],
            sum_sq=[*(each.sum_sq if each.df else None for each in tests), size * size],
            f=[*(each.f if each.df else None for each in tests), None],
            p=[*(each.p if each.df else None for each in tests), None],
        )
        if self._sandwich:
            return table.drop("sum_sq")
        return table.insert_column(3, (table["sum_sq"] / table["df"]).alias("mean_sq"))

    def __str__(self) -> str:
        headings = {"sum_sq": "Sum Sq", "df": "Df", **F_TEST}
        table = printed(self.table, self.table["term"].to_list(), headings)
        response = self._fit.formula.response_name
        return (
            f"Anova Table (Type II tests)\n\nResponse: {response}\n{table}\n{self._errors}".rstrip()
        )

    def document(self) -> Document:
        title = _("Type {type} analysis of variance of {response}")
        notes = [_("Each term is tested after all the others, except those that contain it.")]
        if any(len(each.places) > 1 for each in self.groups):
            notes.append(_("Terms in the same variables are tested together."))
        if self._sandwich:
            notes += [_("These are Wald tests."), self._errors]
        caption = fill(title, type="II", response=Code(self._fit.formula.response_name))
        return Document([shown(self.table, caption, " ".join(notes))])


def adjusted_anova(
    fit: Estimate, type: int | str, joint: bool, errors: tuple[str | None, Any, int | None]
) -> AdjustedAnova:
    """`errors` are `vcov`, `cluster` and `lags`."""
    if str(type).upper() not in ("2", "II"):
        raise ModelError(
            _("In an analysis of variance, joint, vcov, cluster and lags need type=2.")
        )
    return AdjustedAnova(fit, joint, *sandwich_if_asked(fit, *errors))
