"""The joint test of linear hypotheses, and the t test of one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from reta.data.columns import Floats, as_character
from reta.document import Block, Bullets, Code, Document, Paragraph, fill, table_of
from reta.inference.distributions import checked_level
from reta.inference.hypotheses.restrictions import Restrictions
from reta.inference.hypotheses.t_test import SIGNS
from reta.messages import _, number, warn
from reta.tables import rtext
from reta.tables.errors import sandwich_if_asked
from reta.tables.f_tables import BETWEEN_MODELS, frame, printed, shown
from reta.tables.result import Result

_OF_ONE = ("estimate", "se", "t", "lwr", "upr")


class Hypothesis(Result):
    """car's `linearHypothesis`: a row for the restricted model, and one for the model itself.

    A single hypothesis adds `estimate`, `se`, `t`, `lwr` and `upr`, as attributes and in the second
    row. They are of its left side, once the constant is alone on the right, and `p` is that of the
    `alternative`. They are printed if an alternative was named: otherwise the text is car's.
    """

    def __init__(self, found: Restrictions, level: float, errors: str | None) -> None:
        combination, fit = found.combination, found.combination.fit
        pairs = zip(combination.matrix, 0.0 - np.asarray(combination.offset), strict=True)
        self._equations = [_equation(fit.design.names, *pair) for pair in pairs]
        self._formula = fit.formula.dotless
        self._rss = fit.solution.residual_norm * fit.solution.residual_norm
        self._test, self._errors = combination.joint(), errors
        self.f, self.p = self._test.f, self._test.p
        upright = found.upright()
        self._one = one = upright.t_test(level) if found.is_single else None
        self.alternative, self._prints_t = upright.alternative, found.names_alternative
        if one is not None:
            self.estimate, self.se, self.t, self.p = one.estimate, one.se, one.t, one.p
            self.lwr, self.upr = one.interval
            own = _equation(fit.design.names, upright.combination.matrix[0], one.null)
            self._left, self._right = " ".join(own.split()).replace("= - ", "= -").rsplit(" = ", 1)

    def _frame(self, **more: list[float | None]) -> pl.DataFrame:
        test = self._test
        table = frame(
            df_residual=[test.df_residual + test.df, test.df_residual],
            rss=[self._rss + test.sum_sq, self._rss],
            df=[None, test.df],
            sum_sq=[None, test.sum_sq],
            f=[None, self.f],
            p=[None, self.p],
            **more,
        )
        return table if self._errors is None else table.drop("rss", "sum_sq")

    @cached_property
    def table(self) -> pl.DataFrame:
        return self._frame(**{name: [None, getattr(self, name)] for name in _OF_ONE if self._one})

    def __str__(self) -> str:
        lines = ["Linear hypothesis test:", *self._equations, ""]
        if self.alternative == "two.sided":  # F has no sides
            lines += ["Model 1: restricted model", f"Model 2: {rtext.wrapped(self._formula)}", ""]
            if self._errors is not None:
                lines += ["Note: Coefficient covariance matrix supplied.", ""]
            lines += [printed(self._frame(), [1, 2], BETWEEN_MODELS), ""]
        if (one := self._one) is not None and self._prints_t:
            estimate, se, lwr, upr = (
                rtext.format_numbers([value], 7)[0].strip()
                for value in (one.estimate, one.se, *one.interval)
            )
            sign = SIGNS[one.alternative].replace("≠", "!=")
            p = "< 2.2e-16" if one.p < 2.2e-16 else f"= {one.p:.4g}"
            lines += [
                f"estimate = {estimate}, std. error = {se}",
                f"t = {one.t:.5g}, df = {one.df}, p-value {p}",
                f"alternative hypothesis: {self._left} {sign} {self._right}",
                f"{100 * one.level:.10g} percent confidence interval: {lwr} {upr}",
            ]
        text = "\n".join(lines).rstrip("\n")
        return text if self._errors is None else f"{text}\n{self._errors}"

    def document(self) -> Document:
        blocks: list[Block] = [
            Paragraph(fill(_("Null hypothesis, in {formula}:"), formula=_plain(self._formula))),
            Bullets([_plain(equation) for equation in self._equations]),
        ]
        note = self._errors or ""
        if self.alternative == "two.sided":
            models = pl.Series("term", [_("Restricted"), _("Unrestricted")])
            table = self._frame().select(models, pl.all())
            blocks.append(shown(table, _("Linear hypothesis test"), note, term=_("Model")))
        if (one := self._one) is not None:
            other = _plain(f"{self._left} {SIGNS[one.alternative]} {self._right}")
            percent = number(100 * one.level, 10)
            header = {"estimate": _("Estimate"), "se": _("Std. error")}
            header["lwr"] = _("Lower {percent}% limit").format(percent=percent)
            header["upr"] = _("Upper {percent}% limit").format(percent=percent)
            ends = [end for end in ("lwr", "upr") if not math.isinf(getattr(self, end))]
            table = self.table.tail(1).select("estimate", "se", "t", "p", *ends)
            caption = fill(_("t test against the alternative {other}"), other=other)
            blocks.append(table_of(table, header=header, caption=caption, note=note))
        return Document(blocks)


def _plain(text: str) -> Code:
    return Code(" ".join(text.replace("`", "").split()))


def _equation(names: Sequence[str], multiples: Floats, value: float) -> str:
    """Spaced as car spaces it."""
    text = ""
    for column in np.flatnonzero(multiples).tolist():
        multiple = multiples[column]
        sign = "  + " if multiple > 0 else " - "
        size = "" if abs(multiple) == 1 else f"{as_character(abs(multiple))} "
        text += f"{sign}{size}{names[column]}"
    return f"{text.lstrip(' +')} = {'- ' if value < 0 else ''}{as_character(abs(value))}"


def hypothesis_test(
    found: Restrictions, level: float, vcov: str | None, cluster: Any, lags: int | None
) -> Hypothesis:
    sandwich, label = sandwich_if_asked(found.combination.fit, vcov, cluster, lags)
    found = replace(found, combination=replace(found.combination, sandwich=sandwich))
    result = Hypothesis(found, checked_level(level), label or None)
    if math.isnan(result.f):
        message = _(
            "The test is undefined, because the variance of what it tests cannot be estimated. The"
            " fit may be perfect, or there may be too few rows or clusters."
        )
        warn(message)
    return result
