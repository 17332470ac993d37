"""The rows on which other models are tried: all those used, or a sample of them, in memory."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from reta.data.columns import Column, Factor, Floats, Ints, Mask
from reta.data.memory import MemorySource
from reta.data.profile import kind_of
from reta.design.request import HIDDEN
from reta.design.sample import Sample
from reta.fit import Fit
from reta.fit import fit as fitted
from reta.formula.syntax import Expr, columns_of
from reta.formula.terms import formula_of
from reta.inference.sampling import RowSample, sample_rows
from reta.messages import RetaError
from reta.solve.solver import solve

MOST_LEVELS = 200  # a text column with more is taken for a name or a code
_MOST_COLUMNS = 200
_WORK = 1e9  # multiplications for one search; those of a fit run some eight times as fast
_ROUNDING = 1e-9


def columns_to_read(fit: Fit) -> list[str]:
    """The model's own columns, and the first of the others that could be a predictor."""
    source, own = fit.source, fit.design.columns
    others = [
        name
        for name in source.names
        if name not in (*own, *HIDDEN) and kind_of(source.dtype(name)) != "other"
        if source.reading is None or not source.reading.problem(name)
    ][:_MOST_COLUMNS]
    head = source.head(others).columns if others else {}
    many = [
        name
        for name, column in head.items()
        if isinstance(column, Factor) and len(np.unique(column.codes)) > MOST_LEVELS
    ]
    return [*own, *(name for name in others if name not in many)]


@dataclass(frozen=True)
class Bench:
    """A model on the bench's rows. Rows of weight zero are in none of the arrays."""

    fit: Fit
    columns: Mapping[str, Column]
    index: Ints  # each row's 0-based number in the data
    lowest: Mapping[str, float]  # over every row used, on the bench or not: see Scan

    @cached_property
    def rows(self) -> RowSample:
        return sample_rows(self.fit, self.fit.nobs)

    @cached_property
    def residuals(self) -> Floats:
        """Weighted, and scaled to a sum of squares of 1."""
        return self.rows.weighted_residuals / (self.fit.solution.residual_norm or 1)

    @property
    def refit_cost(self) -> float:
        """Of fitting the model again, as a share of what one search may spend."""
        design = self.fit.design
        return (len(self.index) * design.dense_width**2 + len(design.names) ** 3) / (8 * _WORK)

    def cost(self, columns: int) -> float:
        """Of `new_in`, in the same units."""
        design = self.fit.design
        each = len(self.index) * (design.dense_width + 20) + len(design.names) ** 2
        return columns * each / _WORK

    def is_complete(self, variables: Iterable[Expr]) -> bool:
        """Whether no row used lacks them."""
        return not any(math.isnan(self.lowest[name]) for name in columns_of(*variables))

    def new_in(self, columns: Floats) -> Floats:
        """An orthonormal basis of what weighted `columns` add to the model, one vector to a row."""
        rows, weights = self.rows.rows, self.rows.weights
        z = columns if weights is None else columns * np.sqrt(weights / weights.max())
        z = z / np.maximum(np.abs(z).max(1, keepdims=True), 1e-300)
        along = np.vstack([rows.project(each) for each in z]) @ self.fit.solution.working_inverse
        left = z - rows.q(along.T)
        norms = np.linalg.norm(left, axis=1)
        real = norms > _ROUNDING * np.linalg.norm(z, axis=1)
        left = left[real] / norms[real, None]
        values, vectors = np.linalg.eigh(left @ left.T)
        real = values > _ROUNDING
        return np.asarray((vectors[:, real] / np.sqrt(values[real])).T @ left)

    def trial(self, formula: str) -> "Bench | None":
        other = variant(self.fit, formula)
        return None if other is None else replace(self, fit=other)

    def only(self, kept: Mask) -> "Bench":
        """The same model, fitted again to some of the rows."""
        places = np.flatnonzero(kept)
        columns = {name: column[places] for name, column in self.columns.items()}
        return Bench(_refitted(self.fit, columns), columns, self.index[places], self.lowest)


def variant(fit: Fit, formula: str) -> Fit | None:
    """Another model on the same rows, unless it cannot be fitted to them all."""
    old = fit.design.request
    required = (*old.required, old.formula.response, *old.formula.variables)
    try:
        new = formula_of(formula, fit.source.names, HIDDEN)
        # Contrasts change no fitted value, and may name a factor that has gone.
        request = replace(old, formula=new, required=required, contrasts=())
        other = fitted(request, fit.source, fit.design.learned)
    except RetaError:
        return None
    return other if other.nobs == fit.nobs and other.df_residual > 1 else None


def bench_of(fit: Fit, sample: RowSample, lowest: Mapping[str, float]) -> Bench:
    is_at_hand = isinstance(fit.source, MemorySource) and fit.source.nrows <= 2 * len(sample)
    if not (sample.is_whole and is_at_hand):
        fit = _refitted(fit, sample.columns)
    return Bench(fit, sample.columns, sample.index, lowest)


def _refitted(fit: Fit, columns: Mapping[str, Column]) -> Fit:
    """The design is kept, so a level with no row left is aliased rather than an error."""
    table = {name: _series(column) for name, column in columns.items()}
    sample = Sample(fit.design, MemorySource(table, len(next(iter(table.values()))), private=True))
    return Fit(sample, solve(sample))


def _series(column: Column) -> pl.Series:
    if not isinstance(column, Factor):
        return pl.Series(column)
    codes = pl.Series(column.codes).replace(-1, None)
    if column.role == "logical":
        return codes.cast(pl.Boolean)
    kind = pl.String() if column.role == "text" else pl.Enum(column.levels)
    return pl.Series(values=column.levels, dtype=kind).gather(codes)
