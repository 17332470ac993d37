"""The rows on which other models are tried: all those used, or a sample of them, in memory."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from reta.data.columns import Batch, Column, Factor, Floats, Ints, Mask
from reta.data.memory import MemorySource
from reta.design.design import Design
from reta.design.frame import columns_in, numeric
from reta.design.sample import Sample
from reta.fit import Fit
from reta.fit import fit as fitted
from reta.formula.evaluate import evaluate
from reta.formula.syntax import Call, Expr, Name, columns_of
from reta.inference.diagnostics.codes import coded_predictors
from reta.inference.diagnostics.columns import dummies
from reta.inference.directions import Directions
from reta.inference.sampling import RowSample, sample_rows
from reta.inference.variants import absorbing, additive_factors, variant
from reta.messages import RetaError
from reta.solve.products import gram_of
from reta.solve.solver import solve

_MOST_DENSE = 100_000  # values of Q that are worth keeping
_RESCALINGS = ("log", "log2", "log10", "log1p", "sqrt")
_WORK = 1e9  # multiplications for one search; those of a fit run some eight times as fast
_ROUNDING = 1e-9


@dataclass(frozen=True)
class SampleFit:
    """A model fitted to rows held in memory. Rows of weight zero are in none of the arrays."""

    design: Design
    fit: Fit  # of that design, but a factor of very many levels may be absorbed
    columns: dict[str, Column]
    index: Ints  # each row's 0-based number in the data
    lowest: Mapping[str, float]  # over every row used, held or not: see AllRows
    clusters: Ints | None = None  # each row's unit, if the residuals of one unit are alike

    @cached_property
    def rows(self) -> RowSample:
        if self.fit.sample.is_small and len(first := self.fit.sample.first()) == self.fit.nobs:
            return RowSample(self.fit.evaluator(replace(first, columns=self.columns)), len(first))
        found = sample_rows(self.fit, self.fit.nobs)
        found.columns.update(self.columns)
        return found

    @cached_property
    def residuals(self) -> Floats:
        """Weighted, and scaled to a sum of squares of 1."""
        return self.rows.weighted_residuals / (self.fit.solution.residual_norm or 1)

    @cached_property
    def numbers(self) -> dict[Expr, Floats]:
        """Each numeric column behind the predictors, as the model has it first: x, or log(x)."""
        design, found = self.design, dict[str, Expr]()
        for variable in design.formula.predictors:
            names = columns_of(variable)
            if variable not in design.factors and len(names) == 1:
                is_rescaled = isinstance(variable, Call) and variable.function in _RESCALINGS
                found.setdefault(names[0], variable if is_rescaled else Name(names[0]))
        numbers = [v for name, v in found.items() if not isinstance(self.columns[name], Factor)]
        return {v: self.evaluated(v)[0] for v in numbers if self.is_complete([v])}

    @cached_property
    def codes(self) -> list[Name]:
        return coded_predictors(self.fit)

    def evaluated(self, variable: Expr) -> Floats:
        """A predictor's columns, one to a row; for a factor, a dummy for each level."""
        design, size = self.fit.design, len(self.index)
        if factor := design.factors.get(variable):
            return dummies(self.rows.rows.block.codes[factor.place].astype(np.float64))
        value = evaluate(variable, Batch(0, size, self.columns), design.learned)
        return np.array([numeric(variable, each) for each in columns_in(variable, value, size)])

    @property
    def refit_cost(self) -> float:
        """Of fitting the model again, as a share of what one search may spend."""
        return _refit_cost(self.design, len(self.index))

    def cost(self, columns: int) -> float:
        """Of `new_in`, in the same units."""
        each = len(self.index) * (self.design.dense_width + 20) + len(self.design.names) ** 2
        return columns * each / _WORK

    def is_complete(self, variables: Iterable[Expr]) -> bool:
        """Whether no row used lacks them."""
        return not any(math.isnan(self.lowest[name]) for name in columns_of(*variables))

    def new_in(self, columns: Floats) -> Floats:
        """An orthonormal basis of what weighted `columns` add to the model, one vector to a row."""
        weights = self.rows.weights
        z = columns if weights is None else columns * np.sqrt(weights / weights.max())
        z = z / np.maximum(np.abs(z).max(1, keepdims=True), 1e-300)
        left = z - self._projected(z)
        if self.fit.design.absorbed:
            left -= self._level_means(z)
        norms = np.sqrt(np.vecdot(left, left))
        real = norms > _ROUNDING * np.sqrt(np.vecdot(z, z))
        left = left[real]
        left /= norms[real, None]
        if len(left) < 2:
            return np.asarray(left)
        values, vectors = np.linalg.eigh(gram_of(left))
        real = values > _ROUNDING
        return np.asarray((vectors[:, real] / np.sqrt(values[real])).T @ left)

    @cached_property
    def _q(self) -> Floats:
        return self.rows.rows.q()

    def _projected(self, columns: Floats) -> Floats:
        rows, solution = self.rows.rows, self.fit.solution
        if len(self.index) * len(solution.kept) <= _MOST_DENSE:
            return columns @ self._q.T @ self._q
        along = np.vstack([rows.project(each) for each in columns]) @ solution.working_inverse
        return Directions.of(rows.evaluator, along.T).at(rows)

    def _level_means(self, columns: Floats) -> Floats:
        """The projection of weighted `columns` on the absorbed factor, which Q leaves out."""
        codes, weights = self.rows.rows.block.codes[-1], self.rows.weights
        root = np.ones(len(codes)) if weights is None else np.sqrt(weights / weights.max())
        unit = root / np.sqrt(np.bincount(codes, root * root))[codes]
        return np.array([np.bincount(codes, each * unit)[codes] * unit for each in columns])

    @cached_property
    def _trials(self) -> dict[str, "SampleFit | None"]:
        return {}

    def trial(self, formula: str) -> "SampleFit | None":
        """Another model of the same rows, if it can be fitted and leaves residuals to judge."""
        if formula not in self._trials:
            other = variant(self.fit, formula)
            self._trials[formula] = None
            if other is not None and other.df_residual > 1:
                self._trials[formula] = replace(self, design=other.design, fit=other)
        return self._trials[formula]

    def only(self, kept: Mask) -> "SampleFit":
        """The same model, fitted again to some of the rows."""
        places = np.flatnonzero(kept)
        columns = {name: column[places] for name, column in self.columns.items()}
        clusters = None if self.clusters is None else self.clusters[places]
        fit = _refitted(self.design, columns)
        return SampleFit(self.design, fit, columns, self.index[places], self.lowest, clusters)


def sample_fit(fit: Fit, sample: RowSample, lowest: Mapping[str, float]) -> SampleFit:
    is_at_hand = isinstance(fit.source, MemorySource) and fit.source.nrows <= 2 * len(sample)
    held = fit if sample.is_whole and is_at_hand else _refitted(fit.design, sample.columns)
    return SampleFit(fit.design, held, sample.columns, sample.index, lowest)


def _refit_cost(design: Design, rows: int) -> float:
    return (rows * design.dense_width**2 + len(design.names) ** 3) / (8 * _WORK)


def _refitted(design: Design, columns: Mapping[str, Column]) -> Fit:
    """The design is kept, so a level with no row left is aliased rather than an error."""
    table = {name: _series(column) for name, column in columns.items()}
    rows = len(next(iter(table.values())))
    sample = Sample(design, MemorySource(table, rows, private=True))
    large = [v for v, span in additive_factors(design).items() if 2 * len(span) > len(design.names)]
    if large and _refit_cost(design, rows) > 1:
        # Only residuals are asked of so costly a fit, and they are the same without the dummies.
        request = replace(design.request, formula=absorbing(design.formula, *large), contrasts=())
        with suppress(RetaError):  # another factor may have one level left
            return fitted(request, sample.source, design.learned)
    return Fit(sample, solve(sample))


def _series(column: Column) -> pl.Series:
    if not isinstance(column, Factor):
        return pl.Series(column)
    codes = pl.Series(column.codes)
    if column.codes.min(initial=0) < 0:
        codes = codes.replace(-1, None)
    if column.role == "logical":
        return codes.cast(pl.Boolean)
    kind = pl.String() if column.role == "text" else pl.Enum(column.levels)
    return pl.Series(values=column.levels, dtype=kind).gather(codes)
