"""Whether the residuals look normal, by the test of Shapiro and Wilk (1965).

Its weights and p-value are those of Royston (1992), Statistics and Computing 2, 117-119. SciPy has
the same test, but importing `scipy.stats` takes as long as the rest of a small check's process.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from reta.data.columns import Floats
from reta.inference.diagnostics.outcome import Grade, Outcome, graded
from reta.inference.sampling import RowSample

MOST_ROWS = 5000  # the p-value's approximation holds up to here
_LARGE_W = 0.985  # t on 7 degrees of freedom, or a skewness of 0.5, is about this far from normal

# Polynomials, the constant first. In 1/√n, what is added to the last weight and the one before:
_ENDS = (
    (0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)
# The transformed statistic's mean and the log of its standard deviation, in log n and in n:
_MOMENTS = (-1.5861, -0.31082, -0.083751, 0.0038915), (-0.4803, -0.082676, 0.0030302)
_MOMENTS_OF_FEW = (0.5440, -0.39978, 0.025054, -0.0006714), (1.3822, -0.77857, 0.062767, -0.0020322)

Look = Literal["right", "left", "heavy", "flat"]


@dataclass(frozen=True)
class Normality:
    """Shapiro and Wilk's test, and how the residuals depart most from the normal curve."""

    test: Outcome
    look: Look

    @property
    def grade(self) -> Grade:
        return graded(self.test.p, self.test.statistic < _LARGE_W)


def normality(sample: RowSample) -> Normality | None:
    """Rows of leverage 1 are left out, since their residual is always zero."""
    residuals = sample.weighted_residuals[sample.leverage < 1]
    if len(residuals) < 3:
        return None
    z = residuals / (np.abs(residuals).max() or 1)
    z = (z - z.mean()) / (z.std() or 1)
    skewness, excess = float(np.mean(z * z * z)), float(np.mean((z * z) ** 2)) - 3
    look: Look = "heavy" if excess > 0 else "flat"
    # A skewed curve has heavy tails too: a gamma's excess is 1.5 times its squared skewness.
    if 4 * skewness**2 > abs(excess):
        look = "right" if skewness > 0 else "left"
    return Normality(shapiro_wilk(z), look)


def shapiro_wilk(values: Floats) -> Outcome:
    """Of a seeded sample, if there are more than MOST_ROWS."""
    if len(values) > MOST_ROWS:
        values = np.random.default_rng(0).choice(values, MOST_ROWS, replace=False)
    if len(values) < 3 or not (extent := np.ptp(values)):
        return Outcome()
    ordered, weights = np.sort(values - values.mean()) / extent, _weights(len(values))
    ordered -= ordered.mean()
    left = ordered - weights.dot(ordered) * weights
    shortfall = float(left.dot(left) / ordered.dot(ordered))  # 1 − W, with all its digits
    return Outcome(1 - shortfall, _p_value(shortfall, len(values)))


@lru_cache(4)
def _weights(n: int) -> Floats:
    """Blom's normal scores, scaled to a norm of 1 once the outermost are corrected."""
    from scipy.special import ndtri

    scores: Floats = ndtri((np.arange(1, n + 1) - 3 / 8) / (n + 1 / 4))
    scores /= np.linalg.norm(scores)
    if n == 3:
        return scores
    count = 1 if n <= 5 else 2
    ends = scores[::-1][:count] + [_polynomial(each, n**-0.5) for each in _ENDS[:count]]
    inner = scores[count:-count]
    inner *= math.sqrt((1 - 2 * ends.dot(ends)) / inner.dot(inner))
    return np.concatenate([-ends, inner, ends[::-1]])


def _p_value(shortfall: float, n: int) -> float:
    """Exact for three values. For more, a function of 1 − W is nearly normal."""
    if n == 3:
        return max(1 - 6 / math.pi * math.asin(math.sqrt(shortfall)), 0.0)
    if not shortfall:
        return 1.0
    value = math.log(shortfall)
    if n <= 11:
        value = -math.log(0.459 * n - 2.273 - value)
        mean, log_sd = (_polynomial(each, n) for each in _MOMENTS_OF_FEW)
    else:
        mean, log_sd = (_polynomial(each, math.log(n)) for each in _MOMENTS)
    return math.erfc((value - mean) / math.exp(log_sd) / math.sqrt(2)) / 2


def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    return sum(each * x**power for power, each in enumerate(coefficients))
