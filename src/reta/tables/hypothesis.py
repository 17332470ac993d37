"""The joint test of linear hypotheses."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from reta.data.columns import Floats, as_character
from reta.document import Bullets, Code, Document, Paragraph, fill
from reta.estimate import Estimate
from reta.inference.combination import WaldTest
from reta.inference.hypotheses.restrictions import restrictions_of
from reta.messages import ModelError, _, warn
from reta.tables import rtext
from reta.tables.errors import sandwich_of
from reta.tables.f_tables import BETWEEN_MODELS, frame, printed, shown
from reta.tables.result import Result


class Hypothesis(Result):
    """car's `linearHypothesis`: a row for the restricted model, and one for the model itself."""

    def __init__(
        self, fit: Estimate, equations: list[str], test: WaldTest, errors: str | None
    ) -> None:
        self._formula, self._equations = fit.formula.dotless, equations
        self._rss = fit.solution.residual_norm * fit.solution.residual_norm
        self._test, self._errors = test, errors
        self.f, self.p = test.f, test.p

    @cached_property
    def table(self) -> pl.DataFrame:
        test = self._test
        table = frame(
            df_residual=[test.df_residual + test.df, test.df_residual],
            rss=[self._rss + test.sum_sq, self._rss],
            df=[None, test.df],
            sum_sq=[None, test.sum_sq],
            f=[None, self.f],
            p=[None, self.p],
        )
        return table if self._errors is None else table.drop("rss", "sum_sq")

    def __str__(self) -> str:
        lines = ["Linear hypothesis test:", *self._equations, ""]
        lines += ["Model 1: restricted model", f"Model 2: {rtext.wrapped(self._formula)}", ""]
        if self._errors is not None:
            lines += ["Note: Coefficient covariance matrix supplied.", ""]
        lines.append(printed(self.table, [1, 2], BETWEEN_MODELS))
        return "\n".join(lines if self._errors is None else [*lines, self._errors])

    def document(self) -> Document:
        models = pl.Series("term", [_("Restricted"), _("Unrestricted")])
        table = self.table.select(models, pl.all())
        return Document(
            [
                Paragraph(fill(_("Null hypothesis, in {formula}:"), formula=Code(self._formula))),
                Bullets([Code(" ".join(equation.split())) for equation in self._equations]),
                shown(table, _("Linear hypothesis test"), self._errors or "", term=_("Model")),
            ]
        )


def _equation(names: Sequence[str], multiples: Floats, value: float) -> str:
    """Spaced as car spaces it."""
    text = ""
    for column in np.flatnonzero(multiples).tolist():
        multiple = multiples[column]
        sign = "  + " if multiple > 0 else " - "
        size = "" if abs(multiple) == 1 else f"{as_character(abs(multiple))} "
        text += f"{sign}{size}{names[column]}"
    return f"{text.lstrip(' +')} = {'- ' * bool(value < 0)}{as_character(abs(value))}"


def hypothesis_test(
    fit: Estimate, hypotheses: Sequence[Any], vcov: str | None, cluster: Any, lags: int | None
) -> Hypothesis:
    if len(hypotheses) == 1 and isinstance(hypotheses[0], list | tuple):
        hypotheses = hypotheses[0]
    if not hypotheses or not all(isinstance(each, str) for each in hypotheses):
        raise ModelError(_('Give each hypothesis as text, as in test("a = b", "c = 0").'))
    found = restrictions_of(fit, hypotheses)
    sandwich, label = None, None
    if not (vcov is None and cluster is None and lags is None):
        sandwich, label = sandwich_of(fit.with_rows(), vcov, cluster, lags)
    test = replace(found, sandwich=sandwich).joint()
    if math.isnan(test.f):
        message = _(
            "The test is undefined, because the variance of what it tests cannot be estimated. The"
            " fit may be perfect, or there may be too few rows or clusters."
        )
        warn(message)
    pairs = zip(found.matrix, 0.0 - np.asarray(found.offset), strict=True)
    return Hypothesis(fit, [_equation(fit.design.names, *pair) for pair in pairs], test, label)
