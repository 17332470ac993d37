"""Linear combinations of the coefficients: their estimates, errors, tests and estimability.

A combination L is estimable when it is the same whichever columns are taken as aliased (Searle
1971, section 5.4). Means, slopes, contrasts and hypotheses are all combinations.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reta.data.columns import Floats, Ints, Mask
from reta.estimate import Estimate
from reta.inference.coefficients import Estimates
from reta.inference.distributions import f_p_value
from reta.inference.robust.sandwich import Sandwich
from reta.inference.submodel import norm


@dataclass(frozen=True)
class WaldTest:
    """The F test that several combinations are all zero."""

    df: int
    df_residual: int
    sum_sq: float  # what the restrictions add to the residual sum of squares
    f: float

    @property
    def p(self) -> float:
        return float(f_p_value(self.f, self.df, self.df_residual))


@dataclass(frozen=True, eq=False)
class Combination:
    """`matrix` · β + `offset`, a row for each combination, with classical or `sandwich` errors.

    `columns` names the coefficients that the matrix covers, when it is not all of them. An aliased
    coefficient counts as zero, which is right for the rows that are `estimable`.
    """

    fit: Estimate
    matrix: Floats
    offset: Floats | float = 0.0
    sandwich: Sandwich | None = None
    columns: Ints | None = None

    @property
    def _columns(self) -> Ints | slice:
        return slice(None) if self.columns is None else self.columns

    @cached_property
    def value(self) -> Floats:
        solution = self.fit.solution
        coef = np.where(solution.kept, solution.coef, 0)[self._columns]
        return self.matrix @ coef + self.offset

    @cached_property
    def estimable(self) -> Mask:
        is_defined = np.isfinite(self.matrix).all(1)
        return np.asarray(is_defined & self.fit.solution.estimable(self.matrix, self._columns))

    @property
    def df(self) -> int:
        return self.fit.df_residual if self.sandwich is None else self.sandwich.df

    @cached_property
    def directions(self) -> Floats:
        """Each combination as one of the effects Qᵀy, which are uncorrelated with variance σ²."""
        return self.matrix @ self.fit.solution.root[self._columns]

    @cached_property
    def se(self) -> Floats:
        if self.matrix.shape[1] == 1 and self.sandwich is None:  # spares forming the whole root
            spread = np.abs(self.matrix[:, 0]) * self.fit.solution.spread[self._columns]
            return self.fit.sigma * spread
        spread = np.hypot.reduce(self.directions, 1, initial=0)
        if self.sandwich is not None:
            unit = self.directions / np.where(spread > 0, spread, 1)[:, None]
            spread = spread * np.sqrt(self.sandwich.variances(unit))
        return np.asarray(self.fit.sigma * spread)

    @cached_property
    def covariance(self) -> Floats:
        scaled = self.fit.sigma * self.directions
        return scaled @ scaled.T if self.sandwich is None else self.sandwich.between(scaled)

    def estimates(self, names: tuple[str, ...] = ()) -> Estimates:
        """With their t tests and intervals, and NaN for those that are not estimable."""
        value, se = (np.where(self.estimable, each, np.nan) for each in (self.value, self.se))
        return Estimates(names, value, se, self.df)

    def effects(self) -> tuple[Floats, Floats]:
        """The combinations made uncorrelated, with variance σ², and the direction of each."""
        directions, triangle = np.linalg.qr(self.directions.T)
        return np.linalg.solve(triangle.T, self.value), directions.T

    def joint(self) -> WaldTest:
        """The test that all are zero. The rows must be linearly independent."""
        gaps, directions = self.effects()
        size, df, sigma = norm(gaps), len(gaps), self.fit.sigma
        if self.sandwich is not None:
            f = self.sandwich.wald(self.fit, gaps, directions)
        else:
            f = (size / sigma) * (size / sigma) / df if sigma else math.nan
        return WaldTest(df, self.df, size * size, f)
