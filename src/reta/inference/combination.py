"""Linear combinations of the coefficients: their estimates, errors, tests and estimability.

A combination L is estimable when it is the same whichever columns are taken as aliased (Searle
1971, section 5.4). Means, slopes, contrasts and hypotheses are all combinations.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reta.data.columns import Floats, Ints, Mask
from reta.estimate import Estimate
from reta.inference.coefficients import Estimates
from reta.inference.distributions import checked_level, f_p_value
from reta.inference.robust.sandwich import Sandwich, by_pair
from reta.inference.submodel import norm

_CANCELLED = 1e-13  # a sum this far below its terms is their rounding error
_PAIRS_AT_ONCE = 4096


@dataclass(frozen=True)
class WaldTest:
    """The F test that several combinations are all zero."""

    df: int
    df_residual: float  # Satterthwaite's, if error strata are combined
    sum_sq: float  # what the restrictions add to the residual sum of squares
    f: float

    @property
    def p(self) -> float:
        return float(f_p_value(self.f, self.df, self.df_residual))


@dataclass(frozen=True, eq=False)
class TTests:
    """Estimates that each have their own degrees of freedom. All is NaN for one not estimable."""

    value: Floats
    se: Floats
    df: Floats

    @classmethod
    def of(cls, value: Floats, se: Floats, df: Floats | float, estimable: Mask) -> "TTests":
        return cls(*(np.where(estimable, each, np.nan) for each in (value, se, df)))

    @cached_property
    def t(self) -> Floats:
        return self.value / np.where(self.se > 0, self.se, np.nan)

    @cached_property
    def p(self) -> Floats:
        """Two-sided, and not adjusted."""
        from scipy.special import stdtr

        return np.asarray(2 * stdtr(self.df, -np.abs(self.t)))

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        from scipy.special import stdtrit

        distinct, places = np.unique(self.df, return_inverse=True)
        half = -stdtrit(distinct, (1 - checked_level(level)) / 2)[places] * self.se
        return self.value - half, self.value + half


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
        """Those of a model with one error. `t_tests` has each row's own, which strata need."""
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

    def t_tests(self) -> TTests:
        df = self.df if self.sandwich is None else self.sandwich.dfs(self.directions)
        return TTests.of(self.value, self.se, df, self.estimable)

    def combined(self, weights: Floats) -> "Combination":
        """`weights` times the rows: contrasts or averages of them. An unused row may be NaN."""
        used = np.flatnonzero(weights.any(0))
        offset = np.broadcast_to(self.offset, len(self.matrix))[used]
        matrix = weights[:, used] @ self.matrix[used]
        size = np.abs(weights[:, used]) @ np.abs(self.matrix[used])
        matrix[np.abs(matrix) <= _CANCELLED * size] = 0
        return replace(self, matrix=matrix, offset=weights[:, used] @ offset)

    def differences(self) -> TTests:
        """Each row less each later one, in the order of `np.triu_indices(rows, 1)`."""
        first, second = np.triu_indices(len(self.matrix), 1)
        is_defined = np.asarray(np.isfinite(self.matrix).all(1))
        matrix = np.where(is_defined[:, None], self.matrix, 0)
        # What the rows share would cancel, and take digits with it.
        centred = replace(self, matrix=matrix - matrix[is_defined.argmax()])
        scale = np.abs(centred.directions).max(initial=0) or 1.0
        directions = centred.directions / scale
        variances = np.maximum(by_pair(directions, directions), 0)
        df: Floats | float = self.df
        if self.sandwich is not None:
            variances *= self.sandwich.variances(directions, by_pair)
            df = self.sandwich.dfs(directions, by_pair)
        estimable = self.estimable[first] & self.estimable[second]
        either = self.estimable[first] | self.estimable[second]
        doubtful = np.flatnonzero(~either & is_defined[first] & is_defined[second])
        for start in range(0, len(doubtful), _PAIRS_AT_ONCE):
            some = doubtful[start : start + _PAIRS_AT_ONCE]
            rows = matrix[first[some]] - matrix[second[some]]
            estimable[some] = self.fit.solution.estimable(rows, self._columns)
        value = centred.value[first] - centred.value[second]
        return TTests.of(value, self.fit.sigma * scale * np.sqrt(variances), df, estimable)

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
            return WaldTest(df, self.sandwich.joint_df(directions), size * size, f)
        f = (size / sigma) * (size / sigma) / df if sigma else math.nan
        return WaldTest(df, self.df, size * size, f)
