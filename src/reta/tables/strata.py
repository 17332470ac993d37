"""The analysis of variance of a model with Error(): a table for each stratum."""

import math
from functools import cached_property

import numpy as np
import polars as pl

from reta.document import Code, Document, fill
from reta.estimate import Estimate
from reta.inference.distributions import f_p_value
from reta.inference.strata.covariance import StrataSandwich, Stratum
from reta.messages import _
from reta.tables import rtext
from reta.tables.f_tables import F_TEST, frame, shown
from reta.tables.result import Result
from reta.tables.variation import cv_text, stratum_name, variations

_HEADINGS = {"df": "Df", "sum_sq": "Sum Sq", "mean_sq": "Mean Sq"}


class StrataAnova(Result):
    """R's `summary` of an `aov` with Error(). `cv` has each stratum's, in percent."""

    def __init__(self, fit: Estimate, errors: StrataSandwich) -> None:
        self._fit, self._errors = fit, errors

    @cached_property
    def table(self) -> pl.DataFrame:
        return pl.concat(map(_rows, self._errors.strata))

    @cached_property
    def cv(self) -> dict[str, float]:
        return variations(self._fit, {e.name: e.sigma for e in self._errors.strata if e.df})

    def __str__(self) -> str:
        pieces = []
        for stratum in self._errors.strata:
            rows, headings = _rows(stratum), _HEADINGS | F_TEST if stratum.df else _HEADINGS
            columns = {heading: rows[name].to_numpy() for name, heading in headings.items()}
            text = rtext.anova_table(rows["term"], columns, digits=4)
            pieces.append(f"Error: {stratum.name}\n{text}")
        values = (f"CV ({k}) = {v:.2f}%" for k, v in self.cv.items() if math.isfinite(v))
        return "\n\n".join(filter(None, [*pieces, "; ".join(values)]))

    def document(self) -> Document:
        names = [stratum_name(name) for name in self.table["stratum"]]
        first = self.table["stratum"].is_first_distinct()
        table = self.table.with_columns(stratum=pl.when(first).then(pl.Series(names)))
        response = Code(self._fit.formula.response_name)
        caption = fill(_("Analysis of variance of {response}"), response=response)
        note = cv_text(self._fit, self._errors)
        return Document([shown(table, caption, note, stratum=_("Stratum"))])


def _rows(stratum: Stratum) -> pl.DataFrame:
    """A term has no test in a stratum with no residual."""
    rows = [*stratum.terms]
    if stratum.df:
        rows.append(("Residuals", stratum.df, stratum.residual_norm))
    terms, df, norms = zip(*rows, strict=True)
    with np.errstate(all="ignore"):
        sum_sq, f = np.square(norms), np.square(np.divide(norms, stratum.sigma)) / df
    tested = len(stratum.terms) if stratum.df else 0
    blanks = [None] * (len(rows) - tested)
    table = frame(
        term=terms,
        df=df,
        sum_sq=sum_sq.tolist(),
        mean_sq=(sum_sq / df).tolist(),
        f=[*f[:tested].tolist(), *blanks],
        p=[*f_p_value(f, df, stratum.df)[:tested].tolist(), *blanks],
    )
    return table.select(pl.lit(stratum.name).alias("stratum"), pl.all())
