"""The summary of a line whose standard errors are unknown."""

from functools import cached_property
from typing import Any

import polars as pl

from reta.document import Document, Paragraph, table_of
from reta.inference.from_sums import EstimateFromSums
from reta.inference.goodness import goodness
from reta.messages import ModelError, _, number
from reta.tables.result import Result

_UNKNOWN = ("sigma", "r_squared", "adj_r_squared", "f_statistic", "p_value", "coefficients")


class LineSummary(Result):
    """The coefficients that too few sums give, with R² if they give it, and what is missing."""

    def __init__(self, fit: EstimateFromSums) -> None:
        self._fit = fit
        if fit.sums.syy:
            self.r_squared = goodness(fit.line).r_squared

    def __getattr__(self, name: str) -> Any:
        if name in _UNKNOWN:
            raise ModelError(self._fit.sums.lacking)
        raise AttributeError(name)

    @cached_property
    def table(self) -> pl.DataFrame:
        return pl.DataFrame({"term": self._fit.design.names, "estimate": self._fit.solution.coef})

    def document(self) -> Document:
        header, sums = {"term": _("Term"), "estimate": _("Estimate")}, self._fit.sums
        note = f"R² = {number(self.r_squared)}" if sums.syy else ""
        table = table_of(self.table, header=header, note=note)
        return Document([table, Paragraph(sums.lacking or "")])
