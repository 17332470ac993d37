"""A curve's summary."""

import textwrap
from functools import cached_property

import numpy as np
import polars as pl

from reta.data.columns import Floats
from reta.document import Block, Code, Document, Equation, Paragraph, Table, table_of
from reta.equation.curves import call_of, curve_notes, equation, equation_text, heading
from reta.inference.curves.curve import CurveFit
from reta.messages import _, number
from reta.tables import rtext
from reta.tables.result import Result


class CurveSummary(Result):
    """Laid out as R's `summary(nls)`. `coefficients` is the estimate, standard error, t and p."""

    def __init__(self, curve: CurveFit) -> None:
        self._curve = curve
        self.sigma, self.r_squared = curve.sigma, curve.r_squared
        self.nobs, self.df_residual = curve.linear.nobs, curve.linear.df_residual

    @property
    def coefficients(self) -> Floats:
        found = self._curve.estimates
        return np.array([found.estimate, found.se, found.t, found.p]).T

    @cached_property
    def table(self) -> pl.DataFrame:
        columns = dict(zip(("estimate", "se", "t", "p"), self.coefficients.T, strict=True))
        return pl.DataFrame({"term": self._curve.names, **columns})

    def __str__(self) -> str:
        curve, digits = self._curve, rtext.format_number
        table = rtext.coefficient_table(curve.names, *self.coefficients.T)
        lines = ["Call:", call_of(curve), "", equation_text(curve), "", "Parameters:", table, ""]
        scales = [(curve.y, curve.sigma, curve.r_squared)]
        if curve.method == "log":
            scales.append((curve.linear.formula.response, curve.linear.sigma, curve.r_squared_log))
        for name, sigma, r_squared in scales:
            lines.append(
                f"Residual standard error of {name}: {digits(sigma, 4)} on {self.df_residual}"
                f" degrees of freedom,  R-squared: {digits(r_squared, 4)}"
            )
        if missing := curve.linear.solution.counts.missing:
            rows = "observation" if missing == 1 else "observations"
            lines.append(f"  ({missing} {rows} deleted due to missingness)")
        return "\n".join(
            [*lines, *(["", *textwrap.wrap(note, 80)] if (note := self._note()) else [])]
        )

    def _note(self) -> str:
        if self._curve.method != "log":
            return ""
        return _(
            "The tests are those of the line through the logarithms, so the one for b0 asks whether"
            " it is 1. A spreadsheet's trend line reports the R² of the logarithms."
        )

    def document(self) -> Document:
        curve = self._curve
        header = {"term": _("Term"), "estimate": _("Estimate"), "se": _("Std. error")}
        caption = Code(str(curve.formula))
        blocks: list[Block] = [Paragraph(heading(curve)), Equation([equation(curve)])]
        blocks.append(table_of(self.table, header=header, caption=caption, note=self._note()))
        return Document([*blocks, self._measures(), *map(Paragraph, curve_notes(curve))])

    def _measures(self) -> Table:
        curve, rows = self._curve, str(self.nobs)
        header = [_("Scale"), _("Observations"), _("Residual std. deviation"), "R²"]
        cells = [[str(curve.y), rows, number(curve.sigma), number(curve.r_squared)]]
        if curve.method == "log":
            logged = number(curve.linear.sigma), number(curve.r_squared_log)
            cells.append([str(curve.linear.formula.response), rows, *logged])
        return Table(header, cells)
