"""Covariances of the form (XᵀX)⁻¹·M·(XᵀX)⁻¹, with White's and Newey and West's choices of M.

M is kept as the covariance of the effects Qᵀy in units of σ², which is near the identity matrix
however the columns of X are scaled.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from reta.data.columns import Floats, Mask
from reta.estimate import Estimate
from reta.fit import Fit
from reta.inference.coefficients import Estimates
from reta.solve import products
from reta.solve.cholesky import cholesky
from reta.solve.rows import Rows

_ZERO = 1e-13  # a variance below this share of the classical one is rounding error
_PIECE_VALUES = 2**22
_NAMED_ROWS = 1000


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
        solution = fit.solution
        ratios = self.variances(solution.root / solution.spread[:, None])
        se = fit.sigma * solution.spread * np.sqrt(ratios)
        return Estimates(fit.design.names, solution.coef, se, self.df)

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


def usual_lags(nobs: int) -> int:
    """The rule of Newey and West (1994)."""
    return min(int(4 * (nobs / 100) ** (2 / 9)), nobs - 1)


def newey_west(fit: Fit, lags: int) -> Sandwich:
    """Bartlett weights over the rows in their order, with no prewhitening or adjustment.

    Two rows l apart share lags + 1 − l windows of lags + 1 rows, so the weighted sum of their
    products is the sum of each window's total times itself, in one pass whatever the lags.
    """
    run = fit.reduce(partial(_runs, lags), partial(_joined, lags))
    return Sandwich(run.products / (lags + 1), fit.df_residual)


@dataclass(frozen=True)
class _Run:
    """Consecutive rows: their products, and the scores of those near enough to either end."""

    products: Floats
    head: Floats
    tail: Floats


def _runs(lags: int, rows: Rows) -> _Run:
    most = max(_PIECE_VALUES // max(len(rows.solution.kept), 1), 1)
    runs = (_run(lags, rows.evaluator(piece)) for piece in rows.block.pieces(most))
    return reduce(partial(_joined, lags), runs)


def _run(lags: int, rows: Rows) -> _Run:
    scores, weights = rows.q() * scaled_residuals(rows), rows.block.weights
    if weights is not None:
        scores = scores[:, weights > 0]
    size = scores.shape[1]
    reach = min(lags, size)  # every longer window adds only the run's whole total
    inside = products.gram_of(_window_sums(scores, reach + 1))
    if lags > reach:
        whole = scores.sum(1)
        inside += (lags - reach) * np.outer(whole, whole)
    return _Run(inside, scores[:, :reach].copy(), scores[:, size - reach :].copy())


def _window_sums(scores: Floats, window: int) -> Floats:
    """The total of every window that holds a row, by doubling: NumPy's running sums are slow."""
    sums, length = scores, 1
    for bit in f"{window:b}"[1:]:
        sums, length = _overlapped(sums, sums, length), 2 * length
        if bit == "1":
            sums, length = _overlapped(scores, sums, 1), length + 1
    return sums


def _overlapped(first: Floats, second: Floats, shift: int) -> Floats:
    """The sum of the two, with `second` moved `shift` places on."""
    size = first.shape[1]
    both = np.empty((len(first), shift + second.shape[1]))
    both[:, :shift] = first[:, :shift]
    np.add(first[:, shift:], second[:, : size - shift], out=both[:, shift:size])
    both[:, size:] = second[:, size - shift :]
    return both


def _joined(lags: int, a: _Run, b: _Run) -> _Run:
    """A window across the join has the last k rows of `a` and the first lags + 1 − k of `b`."""
    before, after = (
        np.pad(ends, [(0, 0), (0, lags - ends.shape[1])]).cumsum(1)
        for ends in (a.tail[:, ::-1], b.head)
    )
    across = before @ after[:, ::-1].T
    head, tail = np.hstack([a.head, b.head]), np.hstack([a.tail, b.tail])
    inside = a.products + b.products + across + across.T
    return _Run(inside, head[:, :lags], tail[:, max(tail.shape[1] - lags, 0) :])
