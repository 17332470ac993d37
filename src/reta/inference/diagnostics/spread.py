"""Whether the residuals are as spread out everywhere.

Along a number, their absolute standardized values are regressed on its ranks, after Glejser
(1969). For a spread that turns, they are regressed on which third of its range each row is in.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reta.data.columns import Floats, Ints
from reta.formula.syntax import Expr
from reta.inference.diagnostics.homogeneity import (
    FEWEST,
    LARGE_RATIO,
    Homogeneity,
    groupings,
    homogeneity,
)
from reta.inference.diagnostics.outcome import Grade, graded, severity
from reta.inference.diagnostics.sample_fit import SampleFit
from reta.inference.distributions import f_p_value
from reta.inference.sampling import RowSample

_TREND_ALLOWANCE = 2  # absolute residuals are skewed, so in small samples p runs low
_TURN_ALLOWANCE = 3  # a spread that turns is the less likely fault


@dataclass(frozen=True)
class Stretch:
    """A range of a number, and the standard deviation of the residuals within it."""

    low: float
    high: float
    rows: int
    sd: float


@dataclass(frozen=True)
class SpreadTrend:
    """How the spread changes along a predictor, or the fitted values if `variable` is None."""

    variable: Expr | None
    stretches: tuple[Stretch, ...]  # the outer thirds of the rows, or the thirds of the range
    p: float
    grade: Grade

    @property
    def pattern(self) -> Literal["rises", "falls", "peaks", "dips"]:
        first, second = self.stretches[:2]
        if len(self.stretches) == 2:
            return "rises" if second.sd > first.sd else "falls"
        return "peaks" if second.sd > first.sd else "dips"


def spread(held: SampleFit, rows: RowSample) -> SpreadTrend | Homogeneity | None:
    """The clearest change of spread."""
    design, numbers = held.design, dict[Expr | None, Floats](held.numbers.items())
    if len(design.formula.predictors) > 1 or not numbers:
        # Rounded, so that rows with equal predictors stay tied.
        unit = np.ptp(rows.fitted) + held.fit.sigma
        numbers[None] = rows.fitted[0] + unit * np.round((rows.fitted - rows.fitted[0]) / unit, 9)
    groups, free = groupings(design, rows), rows.leverage < 1 - 1e-8
    tried = len(numbers) + len(groups)
    residuals = rows.weighted_residuals[free] / held.fit.sigma
    sizes = np.abs(residuals) / np.sqrt(1 - rows.leverage[free])
    found: list[SpreadTrend | Homogeneity | None] = [
        *(homogeneity(design, rows, each, tried if i else 1) for i, each in enumerate(groups)),
        *(
            _trend(variable, values[free], residuals, sizes, held.fit.sigma, tried)
            for variable, values in numbers.items()
        ),
    ]
    tested = [each for each in found if each is not None and not math.isnan(each.p)]
    return min(tested, key=lambda each: (-severity(each.grade), each.p), default=None)


def _trend(
    variable: Expr | None, x: Floats, residuals: Floats, sizes: Floats, sigma: float, tried: int
) -> SpreadTrend | None:
    """`residuals` are in units of `sigma`."""
    n, centred = len(x), sizes - sizes.mean()
    if n < 2 * FEWEST or (total := centred.dot(centred)) < 1e-20 * sizes.dot(sizes):
        return None

    def stretches(parts: Ints) -> Iterator[Stretch]:
        for part in np.flatnonzero(np.bincount(parts) >= FEWEST):
            own = np.flatnonzero(parts == part)  # quicker than a mask, for scattered rows
            values, within = x[own], residuals[own]
            within -= within.sum() / len(within)
            sd = sigma * math.sqrt(within.dot(within) / (len(within) - 1))
            yield Stretch(float(values.min()), float(values.max()), len(values), sd)

    def p_of(share: float, df: int) -> float:
        return float(f_p_value(share / max(1 - share, 1e-16) * (n - df - 1) / df, df, n - df - 1))

    _values, place, counts = np.unique(x, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[place] / n
    if len(thirds := list(stretches((3 * ranks).astype(np.intp)))) < 2:
        return None
    p = p_of((ranks - 0.5).dot(centred) ** 2 / (ranks.var() * n * total), 1)
    narrow, wide = sorted((thirds[0].sd, thirds[-1].sd))
    grade = graded(p, wide >= LARGE_RATIO * narrow, _TREND_ALLOWANCE * tried)
    steady = SpreadTrend(variable, (thirds[0], thirds[-1]), p, grade)
    parts = np.searchsorted([1 / 3, 2 / 3], (x - x.min()) / np.ptp(x))
    if np.bincount(parts).min() < FEWEST or not _turns(*(three := tuple(stretches(parts)))):
        return steady
    p = p_of(float(np.sum(np.bincount(parts, centred) ** 2 / np.bincount(parts))) / total, 2)
    turning = SpreadTrend(variable, three, p, graded(p, True, _TURN_ALLOWANCE * tried))
    return turning if severity(turning.grade) >= severity(grade) else steady


def _turns(first: Stretch, middle: Stretch, last: Stretch) -> bool:
    """Whether the middle is well outside both ends. A few rows must differ by more."""
    ratio = max(LARGE_RATIO, 1 + 2 / math.sqrt(min(first.rows, middle.rows, last.rows)))
    narrow, wide = sorted((first.sd, last.sd))
    return middle.sd >= ratio * wide or narrow >= ratio * middle.sd
