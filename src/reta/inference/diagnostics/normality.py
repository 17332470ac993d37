"""Whether the residuals look normal, by the test of Shapiro and Wilk (1965)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reta.data.columns import Floats
from reta.inference.diagnostics.outcome import Grade, Outcome, graded
from reta.inference.sampling import RowSample

MOST_ROWS = 5000  # the p-value's approximation holds up to here
_LARGE_W = 0.985  # t on 7 degrees of freedom, or a skewness of 0.5, is about this far from normal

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
    from scipy.stats import shapiro

    if len(values) > MOST_ROWS:
        values = np.random.default_rng(0).choice(values, MOST_ROWS, replace=False)
    if len(values) < 3 or not (extent := np.ptp(values)):
        return Outcome()
    return Outcome(*map(float, shapiro(values / extent)))
