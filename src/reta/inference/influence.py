"""How much each row matters, by the deletion formulas of Belsley, Kuh and Welsch (1980)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np
import polars as pl

from reta.data.columns import Floats, Ints, Mask
from reta.design.request import HIDDEN
from reta.fit import Fit
from reta.inference.directions import Directions
from reta.inference.prediction import beside
from reta.messages import ModelError, _, listing, warn
from reta.solve.rows import Rows

_MOST_VALUES = 500_000_000


@dataclass(frozen=True)
class Deletion:
    """Measures for each row of a block. They are NaN at leverage 1, and at weight zero."""

    rows: Rows

    @property
    def _df(self) -> int:
        return self.rows.solution.df_residual

    @cached_property
    def slack(self) -> Floats:
        """1 − leverage."""
        slack, weights = 1 - self.rows.leverage, self.rows.block.weights
        slack[slack == 0 if weights is None else (slack == 0) | (weights == 0)] = np.nan
        return slack

    @cached_property
    def standardized(self) -> Floats:
        norm = self.rows.solution.residual_norm or np.nan
        return self.rows.weighted_residuals / norm * np.sqrt(self._df / self.slack)

    @cached_property
    def _variance_ratio(self) -> Floats:
        """σ² without the row, over σ² with it."""
        return np.maximum(self._df - self.standardized**2, 0) / (self._df - 1 or np.nan)

    @cached_property
    def studentized(self) -> Floats:
        with np.errstate(divide="ignore"):
            return self.standardized / np.sqrt(self._variance_ratio)

    @property
    def cooks(self) -> Floats:
        rank = self.rows.solution.parameters or np.nan
        return self.standardized**2 * self.rows.leverage / (self.slack * rank)

    @property
    def dffits(self) -> Floats:
        with np.errstate(invalid="ignore"):
            return self.studentized * np.sqrt(self.rows.leverage / self.slack)

    @property
    def covratio(self) -> Floats:
        return self._variance_ratio**self.rows.solution.parameters / self.slack

    def dfbetas(self, directions: Directions) -> Floats:
        """A row for each of the `directions`, which `coefficient_directions` gives."""
        shifts = directions.at(self.rows)
        with np.errstate(invalid="ignore"):
            shifts *= self.studentized / np.sqrt(self.slack)
        return shifts


def coefficient_directions(fit: Fit, columns: Ints | Mask) -> Directions:
    """For each of these coefficients, its weights on the rows, scaled to a norm of 1."""
    solution = fit.solution
    return Directions.of(fit.evaluator, (solution.root[columns] / solution.spread[columns, None]).T)


def influence(fit: Fit) -> pl.DataFrame:
    """As in R, rows of weight zero are left out."""
    if fit.nobs * fit.solution.rank > _MOST_VALUES:
        message = _(
            "The influence table would hold more than {limit} numbers, which is the limit. check()"
            " names the influential rows at any size."
        )
        raise ModelError(message.format(limit=_MOST_VALUES))
    names = [f"dfbetas_{n}" for n, k in zip(fit.design.names, fit.solution.kept, strict=True) if k]
    parts = fit.map(partial(_measures, names, coefficient_directions(fit, fit.solution.kept)))
    table = reduce(pl.DataFrame.vstack, parts)  # pl.concat would hang in a forked process
    if (alone := table["row"].filter(table["hat"] == 1)).len():
        message = _(
            "A row of leverage 1 is fitted exactly whatever its response, so its measures are"
            " undefined. Rows of leverage 1: {rows}."
        )
        warn(message.format(rows=listing(alone)))
    return table


def _measures(names: list[str], directions: Directions, rows: Rows) -> pl.DataFrame:
    deletion = Deletion(rows)
    table = pl.DataFrame(
        {
            "row": rows.block.index + 1,
            "hat": rows.leverage,
            "std_residual": deletion.standardized,
            "stud_residual": deletion.studentized,
            "cooks": deletion.cooks,
            "dffits": deletion.dffits,
            "covratio": deletion.covratio,
            **dict(zip(names, deletion.dfbetas(directions), strict=True)),
        }
    )
    weights = rows.block.weights
    return table if weights is None or weights.all() else table.filter(weights > 0)


def augmented(
    fit: Fit, fitted: Callable[[Rows], Floats], residuals: Callable[[Rows], Floats]
) -> pl.DataFrame:
    """Every row of the data, with `fitted` and `residual`."""
    data = fit.source.collect([name for name in fit.source.names if name not in HIDDEN])
    added = np.full((2, data.height), np.nan)
    for index, values in fit.map(lambda rows: (rows.block.index, [fitted(rows), residuals(rows)])):
        added[:, index] = values
    columns = pl.DataFrame({"fitted": added[0], "residual": added[1]}, nan_to_null=True)
    return next(beside(iter([data]), iter([columns])))
