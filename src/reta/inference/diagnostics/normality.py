"""The Shapiro-Wilk test, by the approximations of Royston (1992), Stat. Comput. 2, 117-119.

scipy.stats has it too, but takes longer to import than the whole check takes to run.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.polynomial.polynomial import polyval

from reta.data.columns import Floats
from reta.inference.diagnostics.outcome import Grade, Outcome, graded
from reta.inference.sampling import RowSample

MOST_ROWS = 5000  # the approximations hold up to here
_LARGE_W = 0.985  # t on 7 degrees of freedom, or a skewness of 0.5, is about this far from normal
_OUTERMOST = (0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056)
_NEXT = (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633)

Look = Literal["right", "left", "heavy", "flat"]


@dataclass(frozen=True)
class Normality:
    test: Outcome
    look: Look  # how the residuals depart most from the normal curve

    @property
    def grade(self) -> Grade:
        return graded(self.test.p, self.test.statistic < _LARGE_W)


def tested_residuals(sample: RowSample, free: bool = False) -> Floats:
    """At most MOST_ROWS. If `free`, none of leverage 1, whose residual is always zero."""
    residuals = sample.weighted_residuals[sample.leverage < 1 if free else slice(None)]
    if len(residuals) > MOST_ROWS:
        residuals = np.random.default_rng(0).choice(residuals, MOST_ROWS, replace=False)
    return np.asarray(residuals / (np.abs(residuals).max(initial=0) or 1))


def normality(sample: RowSample) -> Normality | None:
    if len(z := tested_residuals(sample, free=True)) < 3:
        return None
    z = (z - z.mean()) / (z.std() or 1)
    skewness, excess = float(np.mean(z**3)), float(np.mean(z**4)) - 3
    look: Look = "heavy" if excess > 0 else "flat"
    # A skewed curve has heavy tails too: a gamma's excess is 1.5 times its squared skewness.
    if 4 * skewness**2 > abs(excess):
        look = "right" if skewness > 0 else "left"
    return Normality(shapiro_wilk(z), look)


def shapiro_wilk(values: Floats) -> Outcome:
    from scipy.special import ndtr

    n = len(values)
    ordered = np.sort(values - values.mean())
    if n < 3 or ordered[0] == ordered[-1]:
        return Outcome()
    weights = _weights(n)
    # 1 − W is what is left after the weights, and keeps its digits when W is near 1.
    left = ordered - weights * weights.dot(ordered)
    lack = max(float(left.dot(left) / ordered.dot(ordered)), 1e-300)
    if n == 3:
        return Outcome(1 - lack, max(6 / math.pi * math.acos(math.sqrt(lack)) - 2, 0))
    score = math.log(lack)
    if n <= 11:
        score = -math.log(max(0.459 * n - 2.273 - score, 1e-300))
        mean = polyval(n, (0.5440, -0.39978, 0.025054, -0.0006714))
        log_sd = polyval(n, (1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        mean = polyval(math.log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
        log_sd = polyval(math.log(n), (-0.4803, -0.082676, 0.0030302))
    return Outcome(1 - lack, float(ndtr((mean - score) / math.exp(log_sd))))


def _weights(n: int) -> Floats:
    """The normal scores as a unit vector, with the one or two outermost pairs corrected."""
    from scipy.special import ndtri

    scores = ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    weights: Floats = scores / math.sqrt(scores.dot(scores))
    if n == 3:
        return weights
    corrections = [polyval(n**-0.5, each) for each in (_NEXT, _OUTERMOST)[n <= 5 :]]
    count = len(corrections)
    ends, inner = weights[-count:] + corrections, weights[count:-count]
    inner = inner * math.sqrt((1 - 2 * ends.dot(ends)) / inner.dot(inner))
    return np.concatenate([-ends[::-1], inner, ends])
