"""The least-squares solution in the data's own units, and what it says about any block of rows."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reta.data.columns import Floats, Ints, Mask
from reta.solve.absorption import Absorption, rescaled
from reta.solve.attempt import EPSILON, Attempt
from reta.solve.basis import Basis
from reta.solve.products import Counts


@dataclass(frozen=True)
class Solution:
    """The coefficients of a least-squares problem, and the factorisation that gave them.

    Vectors and matrices cover every column of X. An aliased one has zeros, and NaN in `coef`.

    Norms stand where sums of squares might overflow. With weights, X and y are scaled by √w.
    """

    counts: Counts
    kept: Mask
    coef: Floats
    spread: Floats  # a standard error is sigma times this: the root of the diagonal of (XᵀX)⁻¹
    effects: Floats  # Qᵀy past the intercept's entry: squared, the sequential sums of squares
    residual_norm: float
    raw_norms: Floats  # of the columns of X
    limits: Floats  # a column with no more than this norm left over is aliased

    # The same in the working basis, where rows are evaluated without losing digits.
    basis: Basis
    step: Floats  # the working response's coefficients
    working_triangle: Floats
    working_inverse: Floats
    null_direction: Floats | None  # over 1 in size at a row that depends on aliased columns
    absorption: Absorption | None = None  # then X and y are taken within the absorbed factors

    @classmethod
    def of(cls, attempt: Attempt) -> "Solution":
        basis, factor = attempt.basis, attempt.factor
        coef = attempt.coef
        if attempt.is_perfect:  # a term below the response's last digit is only its rounding
            rounding = EPSILON * attempt.raw_norms[-1]
            coef[np.abs(coef) * attempt.raw_norms[:-1] <= rounding] = 0
            attempt.effects[np.abs(attempt.effects) <= 4 * rounding] = 0
        spread, effects, norms = attempt.spread, attempt.effects, attempt.raw_norms[:-1]
        limits, residual_norm, direction = attempt.limits, math.sqrt(attempt.rss), None
        if attempt.rank < basis.width:
            coef[~factor.kept] = spread[~factor.kept] = np.nan
            # One random mixture of the dependencies stands for them all.
            slack = 100 * limits[~factor.kept] / math.sqrt(attempt.counts.weight)
            mixture = np.random.default_rng(0).uniform(1, 2, len(slack))
            direction = attempt.dependencies @ (mixture / np.where(slack > 0, slack, 1e-9))
        absorption = attempt.absorption
        if basis.exponents is not None:
            x, y = _exponents(basis)
            coef, spread = np.ldexp(coef, y - x), np.ldexp(spread, -x)
            with np.errstate(over="ignore"):
                norms, limits, effects = *np.ldexp([norms, limits], x), np.ldexp(effects, y)
            residual_norm = math.ldexp(residual_norm, y)
            absorption = absorption and rescaled(absorption, y)
        if (derived := basis.derived) is not None and not derived.depth:
            basis = replace(basis, derived=replace(derived, depth=1))  # each residual in full
        data = coef, spread, effects, residual_norm, norms, limits
        working = basis, attempt.step, factor.triangle, factor.inverse, direction
        return cls(attempt.counts, factor.kept, *data, *working, absorption)

    @cached_property
    def rank(self) -> int:
        return int(np.count_nonzero(self.kept))

    @cached_property
    def parameters(self) -> int:
        """The rank of the whole model, absorbed factors included."""
        return self.rank + (0 if self.absorption is None else self.absorption.rank)

    @property
    def df_residual(self) -> int:
        return self.counts.used - self.parameters

    @cached_property
    def root(self) -> Floats:
        """R⁻¹ of X = QR, so that (XᵀX)⁻¹ = root · rootᵀ."""
        root = self.basis.to_raw(self.working_inverse)
        root[~self.kept] = 0
        if self.basis.exponents is not None:
            np.ldexp(root, -_exponents(self.basis)[0][:, None], out=root)
        return root

    @cached_property
    def triangle(self) -> Floats:
        """R of X = QR, aliased columns included. With `effects`, the whole problem in small."""
        triangle = self.basis.of_raw(self.working_triangle)
        if self.basis.exponents is not None:
            np.ldexp(triangle, _exponents(self.basis)[0], out=triangle)
        return triangle

    @property
    def is_multiple_of_first(self) -> Mask:
        """Which aliased columns need only the first, as a constant needs only the intercept."""
        rest = np.zeros(len(self.kept))
        rest[~self.kept] = np.abs(self.triangle[1:, ~self.kept]).max(0, initial=0)
        return ~self.kept & (rest <= self.limits)

    def estimable(self, matrix: Floats, columns: Ints | slice) -> Mask:
        """Whether each row, a combination of these coefficients, is free of the aliased ones.

        It is the test of `null_direction`, once the row is scaled to the size of a row of data.
        """
        if self.null_direction is None:
            return np.ones(len(matrix), np.bool_)
        direction, sizes = self._raw_null
        with np.errstate(all="ignore"):
            scale = np.abs(matrix / sizes[columns]).max(1, initial=0)
            return np.asarray(np.abs(matrix @ direction[columns]) <= scale)

    @cached_property
    def _raw_null(self) -> tuple[Floats, Floats]:
        """`null_direction` over the columns of X, and the root mean square of each column."""
        assert self.null_direction is not None
        raw = self.basis.to_raw(self.null_direction[:, None])[:, 0]
        total = math.ldexp(math.sqrt(self.counts.weight), self.weight_exponent // 2)
        sizes = np.where(self.raw_norms > 0, self.raw_norms / total, 1.0)
        return np.ldexp(raw, -self.basis.column_exponents[:-1]), sizes

    @property
    def weight_exponent(self) -> int:
        """The power of two that the working basis took out of the weights."""
        return 0 if self.basis.exponents is None else int(self.basis.exponents[-1])


def _exponents(basis: Basis) -> tuple[Ints, int]:
    """The powers of two taken out of the weighted columns of X, and out of the weighted y."""
    exponents = basis.column_exponents
    if basis.exponents is not None:
        exponents = exponents + basis.exponents[-1] // 2
    return exponents[:-1], int(exponents[-1])
