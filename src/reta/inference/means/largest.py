"""The distribution of the largest of several |t| that share an error: Tukey's and Dunnett's.

Each is that of M / s, where M is the largest of some correlated |z|. The tail of M is tabulated
once, by quadrature on SciPy's normal distribution, and then averaged over s for all the statistics
at once. `scipy.stats.studentized_range` does both integrals anew for each value, thousands of times
slower. Every integrand is smooth and vanishes at both ends, where the trapezoid rule is best.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri, stdtrit

from reta.data.columns import Floats

_STEP = 0.025
_POINTS = np.arange(481) * _STEP  # past 12, one |z| has a tail under 1e-32
_NEGLIGIBLE = 46  # a density this far below its peak, in logarithms
_AT_ONCE = 2**16
_MOST_LOADING = 0.995
_BINS = 400


@dataclass(frozen=True, eq=False)
class LargestT:
    """The largest of `count` statistics |t|, from the `tail` of the largest |z| at `_POINTS`."""

    tail: Floats
    count: int

    @cached_property
    def _cubics(self) -> Floats:
        """The coefficients of log(tail) between each two points, from the four nearest."""
        logs = np.log(self.tail)
        before = 4 * logs[0] - 6 * logs[1] + 4 * logs[2] - logs[3]
        a, b, c, d = np.append(before, logs[:-3]), logs[:-2], logs[1:-1], logs[2:]
        cubics = [(d - a) / 6 + (b - c) / 2, (a + c) / 2 - b, c - a / 3 - b / 2 - d / 6, b]
        return np.column_stack([cubics, [0, 0, 0, -np.inf]])

    def p(self, t: Floats, df: float) -> Floats:
        """The chance that it exceeds each |t|."""
        scales, weights = _error_scales(df)
        found, most = np.empty(len(t)), max(_AT_ONCE // len(scales), 1)
        for start in range(0, len(t), most):
            places = np.outer(np.abs(t[start : start + most]), scales / _STEP)
            places = np.minimum(places, self._cubics.shape[1] - 1)
            whole = places.astype(np.intp)
            cubic, square, linear, constant = self._cubics.take(whole, 1)
            x = places - whole
            logs = ((cubic * x + square) * x + linear) * x + constant
            found[start : start + most] = np.exp(logs) @ weights
        return np.minimum(found, 1)

    def critical(self, alpha: float, df: float) -> float:
        """The |t| whose p is `alpha`. It lies between that of one test and Bonferroni's."""
        low, high = -stdtrit(df, [alpha / 2, alpha / (2 * self.count)])
        for _narrowing in range(3):
            tried = np.geomspace(low, high, 33)
            p = self.p(tried, df)
            last = min(max(int(np.count_nonzero(p > alpha)), 1), 32)
            low, high = tried[last - 1], tried[last]
        return float(np.interp(alpha, p[::-1], tried[::-1]))


def _error_scales(df: float) -> tuple[Floats, Floats]:
    """Values of s = √(χ²/df), equally spaced in their logarithm, and their weights."""
    spread = 1 / math.sqrt(2 * df)
    step = min(0.6 * spread, 0.04)
    logs = np.arange(-_NEGLIGIBLE / df - 10 * spread, 10 * spread, step)
    density = df * (logs - np.expm1(2 * logs) / 2)
    matters = density > -_NEGLIGIBLE
    weights = np.exp(density[matters])
    return np.exp(logs[matters]), weights / weights.sum()


@lru_cache(32)
def among_pairs(means: int) -> LargestT:
    """Of the differences of all pairs of independent means: the studentized range over √2.

    Given that the greatest mean is z, the range exceeds w unless all the others are above z − w.
    """
    z = np.arange(-7, 15, 0.1)
    below = ndtr(z)
    density = np.exp(-z * z / 2) * below ** (means - 1)
    beyond = np.minimum(ndtr(z - math.sqrt(2) * _POINTS[:, None]) / below, 1)
    with np.errstate(divide="ignore"):
        tail = -np.expm1((means - 1) * np.log1p(-beyond)) @ density / density.sum()
    return LargestT(tail, means * (means - 1) // 2)


def among_correlated(correlation: Floats) -> LargestT:
    """Of statistics with this correlation, as the differences from one control have.

    Where it is a product λᵢλⱼ, as with independent means, the statistics are independent given one
    common normal (Dunnett 1955). Otherwise the nearest such product (Hsu 1992) is corrected by
    comparing the two on the same quasi-random directions.
    """
    loadings = _loadings(correlation)
    product = np.outer(loadings, loadings)
    np.fill_diagonal(product, 1)
    tail = _product_tail(loadings)
    if np.abs(product - correlation).max() > 1e-7:
        own, near = _sampled_tails(correlation, product)
        single = 2 * ndtr(-_POINTS)
        with np.errstate(all="ignore"):
            corrected = np.where((own > 0) & (near > 0), tail * own / near, tail)
        tail = np.clip(corrected, single, np.minimum(len(loadings) * single, 1))
    return LargestT(tail, len(loadings))


def _loadings(correlation: Floats) -> Floats:
    """The λ whose products are nearest the correlations, by damped least squares."""
    apart = correlation - np.eye(len(correlation))
    loadings = np.full(len(apart), math.sqrt(np.abs(apart).sum() / max(apart.size - len(apart), 1)))
    for _round in range(500):
        best = apart @ loadings / np.maximum(loadings @ loadings - loadings**2, 1e-12)
        change = (np.clip(best, -_MOST_LOADING, _MOST_LOADING) - loadings) / 2
        loadings = np.clip(loadings + change, -_MOST_LOADING, _MOST_LOADING)
        if np.abs(change).max() < 1e-11:
            break
    return loadings


def _product_tail(loadings: Floats) -> Floats:
    distinct, counts = np.unique(np.abs(loadings).round(9), return_counts=True)
    rests = np.sqrt(1 - distinct**2)
    z = np.arange(0, 15, rests.min() / 4)
    density = np.exp(-z * z / 2) * np.where(z > 0, 2, 1)
    inside, points = np.zeros((len(_POINTS), len(z))), _POINTS[:, None]
    for loading, rest, count in zip(distinct, rests, counts, strict=True):
        outside = ndtr((loading * z - points) / rest) + ndtr((-loading * z - points) / rest)
        with np.errstate(divide="ignore"):
            inside += count * np.log1p(-np.minimum(outside, 1))
    return np.asarray(-np.expm1(inside) @ density / density.sum())


def _sampled_tails(*correlations: Floats) -> list[Floats]:
    """A normal vector is a direction times a length, and only the direction is sampled."""
    from scipy.stats.qmc import Sobol

    size = len(correlations[0])
    roots = []
    for correlation in correlations:
        values, vectors = np.linalg.eigh(correlation)
        roots.append(vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T)
    sampler, reaches = Sobol(size, seed=0), []
    for _batch in range(min(max(2**11 // size, 2), 128)):
        normal = ndtri(sampler.random(2**12) + 2.0**-31)
        lengths = np.linalg.norm(normal, axis=1)
        reaches.append([np.abs(normal @ root).max(1) / lengths for root in roots])
    places = np.hstack(reaches)
    low, high = places.min(), places.max() + 1e-9
    places = (places - low) * (_BINS / (high - low))
    exceeds = chdtrc(size, (_POINTS[:, None] / np.linspace(low, high, _BINS + 1)) ** 2)
    tails = []
    for own in places:  # each direction is shared between the two nearest of the tabulated reaches
        whole = own.astype(np.intp)
        counts = np.bincount(whole, whole + 1 - own, _BINS + 1)
        tails.append(exceeds @ (counts + np.bincount(whole + 1, own - whole, _BINS + 1)))
    return tails
