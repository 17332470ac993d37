"""The tests of equal variance among groups: Bartlett's (1937), and Levene's (1960) about the
medians, as Brown and Forsythe (1974) have it."""

import math
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats, Ints
from reta.design.design import Design
from reta.formula.syntax import Expr, columns_of
from reta.inference.diagnostics.codes import role_of
from reta.inference.diagnostics.outcome import ALARM, Grade, Outcome, graded, severity
from reta.inference.distributions import f_p_value
from reta.inference.sampling import RowSample

LARGE_RATIO = 1.4  # of standard deviations: twice the variance
FEWEST = 3  # rows in a group; two are always equally far from their median
_ROUNDING = 1e-10  # of the largest residual


@dataclass(frozen=True)
class Homogeneity:
    """The spread of the residuals among the combinations of some factors' levels."""

    factors: tuple[Expr, ...]
    levene: Outcome
    bartlett: Outcome
    widest: tuple[str, float]  # a group, and its standard deviation
    narrowest: tuple[str, float]
    tried: int = 1

    @property
    def p(self) -> float:
        return float(np.fmin(self.levene.p, self.bartlett.p))

    @property
    def grade(self) -> Grade:
        """Long tails mislead Bartlett's test, so it makes a fault only with some support."""
        is_large = self.widest[1] >= LARGE_RATIO * self.narrowest[1]
        bartlett = graded(self.bartlett.p, is_large, 2 * self.tried)
        if bartlett == "fault" and not self.levene.p < 10 * ALARM:
            bartlett = "doubt"
        return max(graded(self.levene.p, is_large, self.tried), bartlett, key=severity)


def groupings(design: Design, rows: RowSample) -> list[tuple[Expr, ...]]:
    """First the treatments, then each other factor alone.

    The treatments are the combinations of all the factors, if those are replicated. If not, they
    are those of the factors that are not named as blocks, or else the last factor's levels.
    """
    factors = tuple(design.factors)
    if len(factors) < 2:
        return [factors] if factors else []
    unblocked = tuple(v for v in factors if role_of(columns_of(v)[0]) not in ("block", "unit"))
    replicated = (
        each
        for each in (factors, unblocked)
        if each and np.median(np.bincount(_cells(design, rows, each))) >= FEWEST
    )
    first = next(replicated, (unblocked or factors)[-1:])
    return list(dict.fromkeys([first, *((factor,) for factor in factors)]))


def _cells(design: Design, rows: RowSample, factors: tuple[Expr, ...]) -> Ints:
    cells = np.zeros(len(rows), np.intp)
    for factor in map(design.factors.__getitem__, factors):
        cells = cells * len(factor.levels) + rows.rows.block.codes[factor.place]
        cells = np.unique(cells, return_inverse=True)[1]
    return cells


def homogeneity(
    design: Design, rows: RowSample, factors: tuple[Expr, ...], tried: int = 1
) -> Homogeneity | None:
    """Groups of one row have no spread, and are left out."""
    cells = _cells(design, rows, factors)
    places = np.flatnonzero(np.bincount(cells)[cells] > 1)
    _cell, firsts, group, counts = np.unique(
        cells[places], return_index=True, return_inverse=True, return_counts=True
    )
    scale = float(np.abs(rows.weighted_residuals[places]).max(initial=0))
    if len(counts) < 2 or not scale:
        return None
    values = rows.weighted_residuals[places] / scale
    variances = sums_of_squares(values, group, counts)[1] / (counts - 1)
    variances[variances < _ROUNDING**2] = 0
    if not variances.any():
        return None

    def described(which: np.intp) -> tuple[str, float]:
        row, codes = places[firsts[which]], rows.rows.block.codes
        kinds = (design.factors[factor] for factor in factors)
        label = ":".join(kind.levels[codes[kind.place][row]] for kind in kinds)
        return label, math.sqrt(variances[which]) * scale

    tests = _levene(values, group, counts), _bartlett(variances, counts - 1)
    ends = described(variances.argmax()), described(variances.argmin())
    return Homogeneity(factors, *tests, *ends, tried)


def sums_of_squares(values: Floats, group: Ints, counts: Ints) -> tuple[float, Floats]:
    """Between the groups, and within each."""
    means = np.bincount(group, values) / counts
    within = np.bincount(group, (values - means[group]) ** 2).astype(np.float64)
    return float(counts @ (means - values.mean()) ** 2), within


def _levene(values: Floats, group: Ints, counts: Ints) -> Outcome:
    order = np.argsort(values)  # and then by group: NumPy sorts small integers by their digits
    order = order[np.argsort(group[order].astype(np.min_scalar_type(len(counts))), kind="stable")]
    ordered, starts = values[order], np.cumsum(counts) - counts
    medians = (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2
    between, within = sums_of_squares(np.abs(values - medians[group]), group, counts)
    if np.median(counts) < FEWEST or within.sum() < _ROUNDING**2:
        return Outcome()
    df, df_within = len(counts) - 1, len(values) - len(counts)
    f = between / df / float(within.sum() / df_within)
    return Outcome(f, float(f_p_value(f, df, df_within)))


def _bartlett(variances: Floats, df: Ints) -> Outcome:
    """It is undefined if a group has no spread at all, as rounded data often have."""
    from scipy.special import chdtrc

    if not variances.all():
        return Outcome()
    total = int(df.sum())
    ratio = max(total * math.log(df @ variances / total) - float(df @ np.log(variances)), 0)
    statistic = float(ratio / (1 + (np.sum(1 / df) - 1 / total) / (3 * (len(df) - 1))))
    return Outcome(statistic, float(chdtrc(len(df) - 1, statistic)))
