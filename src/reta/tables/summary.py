"""A model's summary, and its coefficients' intervals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from reta.data.columns import Floats
from reta.document import Block, Code, Document, Paragraph, Table, f_name, p_value, table_of
from reta.estimate import Estimate
from reta.fit import Fit
from reta.inference.coefficients import Estimates, covariance, estimates
from reta.inference.goodness import goodness
from reta.inference.residuals import residual_quartiles
from reta.messages import _, ngettext, number
from reta.notes import call_of, fit_notes
from reta.tables import rtext
from reta.tables.f_tables import named
from reta.tables.result import Result


@dataclass(frozen=True)
class Errors:
    """Standard errors other than the classical ones, with the test of the model that they give."""

    label: str  # one sentence that says which they are
    estimates: Estimates
    f_statistic: float
    p_value: float


class Summary(Result):
    """R's `summary(lm)`. `coefficients` is its matrix: estimate, standard error, t and p."""

    def __init__(self, fit: Estimate, errors: Errors | None = None) -> None:
        self._fit, self._errors = fit, errors
        self._estimates = estimates(fit) if errors is None else errors.estimates
        whole = goodness(fit)
        self.sigma, self.nobs = fit.sigma, fit.nobs
        self.df_model, self.df_residual = whole.df_model, whole.df_residual
        self.r_squared, self.adj_r_squared = whole.r_squared, whole.adj_r_squared
        self.f_statistic, self.p_value = (errors or whole).f_statistic, (errors or whole).p_value

    @cached_property
    def table(self) -> pl.DataFrame:
        columns = dict(zip(("estimate", "se", "t", "p"), self.coefficients.T, strict=True))
        return pl.DataFrame({"term": pl.Series(self._estimates.names, dtype=pl.String), **columns})

    @property
    def coefficients(self) -> Floats:
        found = self._estimates
        return np.array([found.estimate, found.se, found.t, found.p]).T

    @property
    def cov_unscaled(self) -> Floats:
        return covariance(self._fit, sigma=1.0)

    @cached_property
    def residual_quartiles(self) -> Floats:
        """The least, the quartiles and the greatest of the weighted residuals."""
        return residual_quartiles(self._fit.with_rows())

    def __str__(self) -> str:
        fit, found, counts = self._fit, self._estimates, self._fit.solution.counts
        labels: list[str] = []
        residuals: Floats | None
        if not isinstance(fit, Fit):
            residuals = None
        elif self.df_residual > 5:
            residuals = self.residual_quartiles
        else:
            residuals = fit.gather(lambda rows: rows.weighted_residuals)
            labels = [str(row + 1) for rows in fit.map(lambda r: r.block.rows) for row in rows]
        text = rtext.summary_text(
            call=call_of(fit),
            residuals=residuals,
            residual_labels=labels,
            names=found.names,
            estimate=found.estimate,
            se=found.se,
            t=found.t,
            p=found.p,
            sigma=self.sigma,
            df_residual=self.df_residual,
            r_squared=self.r_squared,
            adj_r_squared=self.adj_r_squared,
            f_statistic=self.f_statistic,
            df_model=self.df_model,
            p_value=self.p_value,
            df_f=found.df,
            weighted=counts.lightest != counts.heaviest or counts.used < counts.rows,
            n_missing=counts.missing,
        )
        return text if self._errors is None else f"{text}\n{self._errors.label}"

    def document(self) -> Document:
        header = {"term": _("Term"), "estimate": _("Estimate"), "se": _("Std. error")}
        caption = Code(str(self._fit.formula))
        note = "" if self._errors is None else self._errors.label
        blocks: list[Block] = [
            table_of(named(self.table), header=header, caption=caption, note=note)
        ]
        blocks.append(self._measures())
        if missing := self._fit.solution.counts.missing:
            message = ngettext(
                "{count} observation was left out for a missing value.",
                "{count} observations were left out for missing values.",
                missing,
            )
            blocks.append(Paragraph(message.format(count=missing)))
        return Document([*blocks, *map(Paragraph, fit_notes(self._fit))])

    def _measures(self) -> Table:
        cells = {
            _("Observations"): str(self.nobs),
            _("Residual std. deviation"): number(self.sigma),
        }
        if self.df_model:
            cells |= {
                "R²": number(self.r_squared),
                _("Adjusted R²"): number(self.adj_r_squared),
                f_name(self.df_model, self._estimates.df): number(self.f_statistic),
                "p": p_value(self.p_value),
            }
        return Table(list(cells), [list(cells.values())], "r" * len(cells))


class Intervals(Result):
    """R's `confint`. `np.asarray` gives its matrix."""

    def __init__(self, found: Estimates, level: float) -> None:
        self._names, self._ends = found.names, np.array(found.interval(level)).T
        self._tails = [100 * (1 - level) / 2, 100 * (1 + level) / 2]
        self.level = level

    @cached_property
    def table(self) -> pl.DataFrame:
        terms = pl.Series(self._names, dtype=pl.String)
        return pl.DataFrame({"term": terms, "lwr": self._ends[:, 0], "upr": self._ends[:, 1]})

    def __array__(self, dtype: None = None, copy: bool | None = None) -> Floats:
        return np.array(self._ends, dtype)

    def __str__(self) -> str:
        headings = [f"{tail.strip()} %" for tail in rtext.format_numbers(self._tails, 3)]
        return rtext.matrix(self._names, headings, self._ends)

    def document(self) -> Document:
        low, high = (f"{number(tail)}%" for tail in self._tails)
        header = {"term": _("Term"), "lwr": low, "upr": high}
        return Document([table_of(named(self.table), header=header)])
