"""The test of Durbin and Watson (1950, 1971), on the weighted residuals in the data's order.

With D the first differences of rows and A = DᵀD, the statistic is eᵀAe / eᵀe. Its law depends on X
through QᵀAQ and ‖AQ‖², which add up over blocks once the rows at each seam are known.
"""

import math
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from reta.data.columns import Floats
from reta.fit import Fit
from reta.inference.diagnostics.outcome import Outcome
from reta.inference.directions import Directions
from reta.inference.sampling import sample_rows
from reta.solve.rows import Rows

EXACT_ROWS = 100  # lmtest's limit for the exact p-value
_MOST_WORK = 1e10  # rows × columns²
_PROBES = 32
_PIECE_VALUES = 2**21


@dataclass(frozen=True)
class Differences:
    """Sums over a run of rows of V = [e | Q], each row of which is a column here."""

    gram: Floats  # (DV)ᵀ(DV)
    total: float  # of e
    bends: float  # the sum of squared second differences of Q
    head: Floats  # the first two rows, or as many as there are
    tail: Floats

    @classmethod
    def of(cls, values: Floats) -> "Differences":
        steps = np.diff(values)
        bends = np.diff(steps[1:]).ravel()
        ends = values[:, :2].copy(), values[:, -2:].copy()
        return cls(steps @ steps.T, float(values[0].sum()), float(bends.dot(bends)), *ends)

    def merge(self, other: "Differences") -> "Differences":
        seam = Differences.of(np.hstack([self.tail, other.head]))
        step = Differences.of(np.hstack([self.tail[:, -1:], other.head[:, :1]]))
        return Differences(
            self.gram + other.gram + step.gram,
            self.total + other.total,
            self.bends + other.bends + seam.bends,
            np.hstack([self.head, other.head])[:, :2],
            np.hstack([self.tail, other.tail])[:, -2:],
        )


def probes_for(fit: Fit) -> Directions | None:
    """Random signs that stand in for Q's columns when they are many (Hutchinson, 1989).

    The traces that they estimate only correct the statistic's mean and variance for the fit.
    """
    width = len(fit.solution.kept)
    if width <= 2 * _PROBES or fit.nobs * width**2 <= _MOST_WORK:
        return None
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (width, _PROBES))
    return Directions.of(fit.evaluator, signs)


def differences_of(probes: Directions | None, rows: Rows) -> Differences:
    most = _PIECE_VALUES // (len(rows.solution.kept) + 1 if probes is None else _PROBES)
    pieces = [rows] if len(rows.block) <= most else map(rows.evaluator, rows.block.pieces(most))
    return reduce(Differences.merge, (Differences.of(_values(probes, piece)) for piece in pieces))


def _values(probes: Directions | None, rows: Rows) -> Floats:
    q = rows.q() if probes is None else probes.at(rows)
    values = np.vstack([rows.weighted_residuals / rows.solution.residual_norm, q])
    weights = rows.block.weights
    return values if weights is None or weights.all() else values[:, weights > 0]


@dataclass(frozen=True)
class Serial:
    """The Durbin-Watson test. `test.p` is one-sided, against positive correlation, as in lmtest."""

    test: Outcome
    correlation: float = 0.0  # Pearson's, of each residual with the one before
    excess: float = 0.0  # the correlation beyond what fitting the model causes by itself


def serial_of(fit: Fit) -> Serial:
    """The test in a pass of its own, for comparing formulas: p is the normal approximation."""
    if not fit.sigma > 0:
        return Serial(Outcome())
    probes = probes_for(fit)
    steps = fit.reduce(partial(differences_of, probes), Differences.merge)
    return durbin_watson(fit, steps, probes is not None, exact=False)


def durbin_watson(fit: Fit, steps: Differences, probed: bool, exact: bool = True) -> Serial:
    from scipy.special import ndtr

    n, df, statistic = fit.nobs, fit.df_residual, float(steps.gram[0, 0])
    if df < 2:
        return Serial(Outcome(statistic))
    gram = steps.gram[1:, 1:]
    ends = np.hstack([np.diff(steps.head[1:]), np.diff(steps.tail[1:])])
    trace, bends, square = np.trace(gram), steps.bends + np.sum(ends**2), np.sum(gram**2)
    if probed:
        square = (square - np.sum(gram.diagonal() ** 2)) / (_PROBES * (_PROBES - 1))
        trace, bends = trace / _PROBES, bends / _PROBES
    mean = float(2 * (n - 1) - trace) / df
    if exact and n < EXACT_ROWS:
        p = _below_zero(_eigenvalues(fit) - statistic)
    else:
        variance = 2 * (2 * (3 * n - 4) - 2 * bends + square - df * mean**2) / (df * (df + 2))
        p = float(ndtr((statistic - mean) / math.sqrt(max(variance, 1e-30))))
    return Serial(Outcome(statistic, p), _correlation(steps, n), 1 - statistic / mean)


def _correlation(steps: Differences, n: int) -> float:
    """The residuals have a sum of squares of 1. One series lacks the first, and one the last."""
    ends = np.array([steps.head[0, 0], steps.tail[0, -1]])
    sums, squares = steps.total - ends, 1 - ends**2
    products = (squares.sum() - steps.gram[0, 0]) / 2 - sums.prod() / (n - 1)
    return float(products / math.sqrt(max((squares - sums**2 / (n - 1)).prod(), 1e-300)))


def _eigenvalues(fit: Fit) -> Floats:
    """Those of A within the space of the residuals."""
    q = sample_rows(fit, EXACT_ROWS).rows.q()[fit.solution.kept]
    steps = np.diff(np.linalg.qr(q.T, mode="complete").Q[:, len(q) :], axis=0)
    return np.asarray(np.linalg.eigvalsh(steps.T @ steps), np.float64)


def _below_zero(weights: Floats) -> float:
    """P(Σ weights·χ²₁ < 0), by inverting the moment generating function M.

    It is the integral of M(s)/(−s) up a vertical line. Imhof's (1961) line is the imaginary axis;
    one through the saddle point has no cancellation, so a tiny probability keeps its digits.
    """
    if weights.min() > -1e-12 or weights.max() < 1e-12:
        return float(weights.max() < 1e-12)
    if weights.sum() < 0:
        return 1 - _below_zero(-weights)

    def log_integrand(s: np.typing.NDArray[np.inexact]) -> np.typing.NDArray[np.inexact]:
        return np.asarray(-np.log(1 - 2 * s[:, None] * weights).sum(1) / 2 - np.log(-s))

    places = np.linspace(0.01, 0.99, 99) / (2 * weights.min())
    saddle = places[np.argmin(log_integrand(places))]
    step = 0.125
    heights = -saddle * np.exp(np.arange(-32, 40, step))
    return float((np.exp(log_integrand(saddle + 1j * heights)).real @ heights) * step / math.pi)
