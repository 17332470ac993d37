"""Covariances of the form (XᵀX)⁻¹·M·(XᵀX)⁻¹, and White's choices of M.

M is kept as the covariance of the effects Qᵀy in units of σ², which is near the identity matrix
however the columns of X are scaled.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reta.data.columns import Floats, Mask
from reta.estimate import Estimate
from reta.fit import Fit
from reta.inference.coefficients import Estimates
from reta.solve import products
from reta.solve.cholesky import cholesky
from reta.solve.rows import Rows
from reta.solve.working import Coded

_ZERO = 1e-13  # a variance below this share of the classical one is rounding error
_NAMED_ROWS = 1000
_STRIP = 512


Product = Callable[[Floats, Floats], Floats]  # a bilinear form, from its two sides' rows


def by_row(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", left, right))


def by_pair(left: Floats, right: Floats) -> Floats:
    """The same of each row less each later one, without forming those differences."""
    gram = left @ right.T
    first, second = np.triu_indices(len(gram), 1)
    own = gram.diagonal()
    return np.asarray(own[first] + own[second] - gram[first, second] - gram[second, first])


@dataclass(frozen=True)
class Sandwich:
    """A covariance of the effects other than σ²I: a robust one, or that of error strata.

    With a `basis`, M is basisᵀ·meat·basis: of low rank, and far cheaper left unmultiplied.
    """

    meat: Floats
    df: int  # of the t tests, and of the denominator of F
    blind: Floats | None = None  # projects on the effects whose variance no residual can tell
    basis: Floats | None = None

    def variances(self, directions: Floats, product: Product = by_row) -> Floats:
        """Along each direction, over the classical variance. NaN if negative or not estimable."""
        reduced = directions if self.basis is None else directions @ self.basis.T
        lengths = product(directions, directions)
        lengths[~(lengths > 0)] = 1
        ratios = product(reduced @ self.meat, reduced) / lengths
        ratios[np.abs(ratios) <= _ZERO] = 0
        ratios[ratios < 0] = np.nan
        if self.blind is not None:
            ratios[product(directions @ self.blind, directions) > 1e-11 * lengths] = np.nan
        return ratios

    def dfs(self, directions: Floats, product: Product = by_row) -> Floats | float:
        """The degrees of freedom of the variance along each direction."""
        return self.df

    def joint_df(self, directions: Floats) -> float:
        """Those of the denominator of F, for orthonormal `directions`."""
        return self.df

    def between(self, directions: Floats) -> Floats:
        """The covariance matrix of the effects along `directions`."""
        reduced = directions if self.basis is None else directions @ self.basis.T
        return reduced @ self.meat @ reduced.T

    def estimates(self, fit: Estimate) -> Estimates:
        solution, ratios = fit.solution, np.empty(len(fit.design.names))
        for start in range(0, len(ratios), _STRIP):  # R⁻¹ has only zeros left of its diagonal
            own, later = slice(start, start + _STRIP), slice(start, None)
            directions = solution.root[own, later] / solution.spread[own, None]
            ratios[own] = self._among(later).variances(directions)
        se = fit.sigma * solution.spread * np.sqrt(ratios)
        return Estimates(fit.design.names, solution.coef, se, self.df)

    def _among(self, effects: slice) -> "Sandwich":
        blind = None if self.blind is None else self.blind[effects, effects]
        if self.basis is None:
            return Sandwich(self.meat[effects, effects], self.df, blind)
        return Sandwich(self.meat, self.df, blind, self.basis[:, effects])

    def wald(self, fit: Estimate, gaps: Floats, directions: Floats | Mask) -> float:
        """F for the effects along orthonormal `directions`, which miss the hypothesis by `gaps`.

        A mask stands for those axes. F is NaN unless their covariance is positive definite.
        """

        def within(matrix: Floats) -> Floats:
            if directions.ndim == 1:
                return matrix[np.ix_(*[np.flatnonzero(directions)] * 2)]
            return np.asarray(directions @ matrix @ directions.T)

        if not (0 < len(gaps) <= len(self.meat) and fit.sigma > 0):
            return math.nan
        if self.blind is not None and within(self.blind).trace() > 1e-11:
            return math.nan
        if self.basis is None:
            covariance = within(self.meat)
        else:
            is_mask = directions.ndim == 1
            own = (
                self.basis[:, np.flatnonzero(directions)] if is_mask else self.basis @ directions.T
            )
            covariance = own.T @ self.meat @ own
        factor = cholesky(covariance, _ZERO + 1e-10 * np.abs(covariance.diagonal()))
        whitened = factor.inverse.T @ (gaps / fit.sigma)
        return float(whitened @ whitened) / len(gaps) if factor.kept.all() else math.nan

    def model_f(self, fit: Estimate) -> float:
        """The Wald F of every coefficient but the intercept."""
        tested = fit.solution.kept.copy()
        tested[: int(fit.formula.intercept)] = False
        return self.wald(fit, fit.solution.effects[tested], tested)


def scaled_residuals(rows: Rows) -> Floats:
    """The weighted residuals over σ, or zeros where there is no σ."""
    solution = rows.solution
    scale = math.sqrt(solution.df_residual) / (solution.residual_norm or math.inf)
    return rows.weighted_residuals * scale


def score_factors(rows: Rows) -> Floats:
    """What each row's working columns are multiplied by to give its scores."""
    values, weights = scaled_residuals(rows), rows.working.weights
    return values if weights is None else values * np.sqrt(weights)


def coded_scores(coded: list[Coded], values: Floats) -> Any:
    """A sparse matrix with a row for each of the data's, and a column for each cell."""
    from scipy.sparse import csr_array, hstack

    starts = np.arange(len(values) + 1)
    parts: list[Any] = [
        ((one.scaled(values), one.cell, starts), (len(values), one.part.cells)) for one in coded
    ]
    return hstack([csr_array(*part) for part in parts], format="csr")


def white(fit: Fit, kind: int) -> tuple[Sandwich, list[int]]:
    """HC0 to HC3 (MacKinnon and White 1985), and the first rows of leverage 1 that spoil them."""
    tables, alone = fit.reduce(partial(_squares, max(kind - 1, 0)), _merge_squares)
    meat = fit.evaluator.between(tables)
    if kind == 1:
        meat *= fit.nobs / max(fit.df_residual, 1)
    blind = None
    if alone:
        marks = fit.reduce(lambda rows: rows.tables((rows.leverage == 1) * 1.0), products.add)
        blind = fit.evaluator.between(marks)
    return Sandwich(meat, fit.df_residual, blind), alone


def _squares(power: int, rows: Rows) -> tuple[products.Tables, list[int]]:
    squares, alone = scaled_residuals(rows) ** 2, []
    if power:
        slack = 1 - rows.leverage
        if not slack.all():
            alone = (rows.block.index[slack == 0] + 1)[:_NAMED_ROWS].tolist()
            slack[slack == 0] = np.inf
        squares /= slack**power
    return rows.tables(squares), alone


def _merge_squares(
    a: tuple[products.Tables, list[int]], b: tuple[products.Tables, list[int]]
) -> tuple[products.Tables, list[int]]:
    return products.add(a[0], b[0]), (a[1] + b[1])[:_NAMED_ROWS]
