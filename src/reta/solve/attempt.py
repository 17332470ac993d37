"""One solution from one set of cross-products, and the judgement of how many digits it kept."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reta.data.columns import Floats, Ints, Mask
from reta.solve.absorption import Absorption, centred
from reta.solve.basis import Basis, Derived
from reta.solve.cholesky import cholesky
from reta.solve.products import Counts

EPSILON = 2.0**-53
_UNRESOLVED = 1e-10  # a pivot below this share of its sum of squares says little
_PERFECT = 2.0**-51  # residuals below this share of the response are its own rounding
_MOST_CANCELLED = (1e-11 / EPSILON) ** 2  # of a sum of squares, with eleven digits left in its root
_MANY = 256
_LONG_SUMS = 5  # repeated values round one way along a long sum, which counts never do


@dataclass(frozen=True, slots=True)
class Tolerance:
    """How much error to accept. Weakness is the factor by which rounding error is magnified."""

    weakness: float
    error: float  # in a coefficient, against the larger of it and its standard error
    exact: bool


# Where a further pass costs next to nothing, it is taken sooner and done in full.
FEW_VALUES, MANY_VALUES = Tolerance(400, 1e-13, True), Tolerance(10_000, 4e-12, False)


class Attempt:
    """The least-squares solution from one pass's cross-products, with its rounding error."""

    def __init__(
        self,
        basis: Basis,
        gram: Floats,
        counts: Counts,
        shares: Floats,
        absorbed: "tuple[Floats, Absorption] | None" = None,
    ) -> None:
        """`absorbed` has the part of `gram` that absorbed factors explain, and their regression."""
        width = basis.width
        self.basis, self.counts, self.absorption = basis, counts, None
        self.squares = squares = gram.diagonal().copy()
        self.raw_norms = _raw_norms(basis, gram)
        self.free = counts.used
        if absorbed is not None:
            gram, self.absorption = gram - absorbed[0], absorbed[1]
            self.free -= self.absorption.rank
            if basis.derived is None:
                shifts = basis.free_shifts * math.sqrt(counts.weight)
                self.raw_norms = np.hypot(self.raw_norms, shifts)
            # The smaller factors' effects may be far larger than the column, and cancel.
            squares += (self.absorption.weights @ self.absorption.shares) @ self.absorption.coef**2
        self.limits = shares * self.raw_norms[:width]
        floor = np.maximum(_UNRESOLVED * squares[:width], self.limits**2)
        if basis.derived is not None:
            floor[basis.derived.aliased] = np.inf
        self.factor = factor = cholesky(gram[:width, :width], floor, basis.dummies)
        projections = factor.inverse.T @ gram[:width, width:]
        self.effects: Floats = projections[:, 1]
        self.step: Floats = factor.inverse @ projections[:, 0]
        self.rank = int(np.count_nonzero(factor.kept))
        self.free -= self.rank  # the residual degrees of freedom
        rss = max(float(gram[width, width] - projections[:, 0].dot(projections[:, 0])), 0.0)
        # The sum of squares that went into the residuals before cancelling.
        self.bulk = float(squares[width] + (self.step**2).dot(squares[:width]))
        # The same for a response that was derived in plain arithmetic, and rounded on the way.
        self.plain_bulk = 0.0
        if basis.derived is not None and not basis.derived.depth:
            shifted = np.append(squares[:width], squares[-1])
            self.plain_bulk = float((basis.derived.recipes[:, -1] ** 2).dot(shifted))
        noise = (_PERFECT * self.raw_norms[width]) ** 2
        self.is_perfect = rss + 64 * EPSILON * self.bulk <= noise and not self.plain_bulk
        self.rss = 0.0 if self.is_perfect or self.free <= 0 else rss

        self.coef: Floats = 0.0 - basis.to_raw(np.append(-self.step, 1)[:, None])[:width, 0]
        self.spread: Floats = np.sqrt(basis.raw_variances(factor.inverse))
        inverse = factor.inverse
        self.weakness: Floats = np.einsum("i,ij,ij->j", self._rounded_squares(), inverse, inverse)

    def _rounded_squares(self) -> Floats:
        """A product is rounded before it is shifted, so its error goes with its raw size."""
        squares = self.squares[:-2].copy()
        if not self.basis.short_sums:
            squares[self.basis.parts.numeric_columns] *= _LONG_SUMS
        products = self.basis.parts.product_columns
        if products and self.basis.derived is not None:
            products = np.setdiff1d(products, self.basis.derived.columns).tolist()
        if products:
            raw = np.sqrt(self.squares[products]) * self.raw_norms[products]
            squares[products] = np.maximum(squares[products], raw)
        return squares

    def has_suspect(self, share: float) -> bool:
        """Whether a column held to less than `share` of its norm may have less than that left."""
        limits = share * self.raw_norms[:-1]
        low = self.factor.pivots <= limits * limits
        if self.rank == len(limits) and not low.any():
            return False
        return bool(((low | ~self.factor.kept) & (self.limits < limits)).any())

    @cached_property
    def dependencies(self) -> Floats:
        """For each skipped column, the combination of working columns that vanishes."""
        return self.leftovers(np.flatnonzero(~self.factor.kept))

    def leftovers(self, columns: Ints) -> Floats:
        """Each of `columns` less its projection on the kept columns before it."""
        before = self.factor.triangle[:, columns]
        own = columns, np.arange(len(columns))
        before[own] = 0
        combinations = -self.factor.inverse @ before
        combinations[own] = 1
        return combinations

    @cached_property
    def aliased(self) -> Mask:
        """The skipped columns that are certainly aliased, whatever the rounding error."""
        skipped = ~self.factor.kept
        if not skipped.any():
            return skipped
        squares, pivots = self.squares[:-2], np.abs(self.factor.pivots[skipped])
        sizes = self.dependencies**2 * squares[:, None]
        bound = pivots + 16 * EPSILON * sizes.sum(0)
        certain = bound <= self.limits[skipped] ** 2
        # Among dummies, a column that is not aliased differs from the others by whole rows.
        numeric = np.zeros(len(squares), np.bool_)
        numeric[self.basis.parts.numeric_columns] = True
        only_dummies = ~numeric[skipped] & (sizes[numeric].sum(0) <= 1e-14 * squares[skipped])
        certain |= only_dummies & (bound <= 1e-5 * self.counts.lightest)
        skipped[skipped] = certain
        return skipped if self.basis.derived is None else skipped | self.basis.derived.aliased

    def weak_columns(self, tolerance: Tolerance) -> tuple[Ints, float]:
        """The columns to derive anew, and by what factor this attempt misses `tolerance`."""
        kept, width = self.factor.kept, self.basis.width
        worst = float(self.weakness.max(initial=1.0))
        weak = self.weakness > tolerance.weakness
        if worst > tolerance.weakness and np.count_nonzero(weak) > _MANY:
            # Deriving them all would make a factor dense. The coefficients are still refined.
            weak = self.weakness > 1000 * tolerance.weakness
        shortfall = worst / tolerance.weakness if weak.any() else 0.0
        if self.rank < width:
            leaning = self._leans_on_skipped()
            unsettled = (~kept & ~self.aliased) | (kept & leaning[:-1])
            if unsettled.any() or leaning[-1]:
                weak, shortfall = weak | unsettled, math.inf

        free = self.free
        if free > 0 and not self.is_perfect:
            shortfall = max(shortfall, self.bulk / (self.rss * tolerance.weakness or math.ulp(0)))
            shortfall = max(
                shortfall, self.plain_bulk / (self.rss * _MOST_CANCELLED or math.ulp(0))
            )
        elif not free and tolerance.exact and self.basis.derived is None:
            shortfall = math.inf  # so that the line through two points has its round numbers
        sigma = math.sqrt(self.rss / free) if free > 0 else 0.0
        error = EPSILON * math.sqrt(2 * (self.bulk + self.plain_bulk)) / tolerance.error
        # A coefficient's error and its standard error are both in proportion to its spread.
        if error > sigma and self.rank:
            yardstick = float((np.abs(self.coef[kept]) / self.spread[kept]).min())
            floor = EPSILON * self.raw_norms[width] / 16
            shortfall = max(shortfall, error / (max(yardstick, sigma, floor) or math.ulp(0)))
        return weak.nonzero()[0], shortfall

    def _leans_on_skipped(self) -> Mask:
        """The working columns, and lastly the response, whose recipe has a skipped column.

        That column must get no coefficient, which it would through the recipe.
        """
        leaning, skipped = np.zeros(self.basis.width + 1, np.bool_), ~self.factor.kept
        columns, parents, _shifts = self.basis.links
        leaning[columns] = skipped[parents]
        if (derived := self.basis.derived) is not None:
            leaning[derived.columns] = derived.recipes[:-1][skipped].any(0)
        return leaning

    def as_pilot(self, tolerance: Tolerance) -> Basis | None:
        """For an attempt on the first rows: a basis that spares a close fit its second pass.

        The response is taken less this fit, in plain arithmetic unless that would lose digits.
        """
        if self.rank < self.basis.width or self.weakness.max(initial=0) > tolerance.weakness / 2:
            return None
        if not 0 < self.rss * tolerance.weakness / 2 < self.bulk:
            return None
        basis = self.refined(np.empty(0, np.intp), False)
        assert basis.derived is not None
        # One slice keeps thirteen digits while the raw terms are under 2³⁰ times their sum.
        raw = float(self.raw_norms @ np.abs(basis.derived.recipes[:, 0]))
        depth = 1 if raw * raw < 2.0**60 * self.rss else 2
        # Plain arithmetic will not do for a coefficient that may be zero: see `weak_columns`.
        nearest = float((np.abs(self.coef) / self.spread).min()) - 5 * math.sqrt(
            self.rss / self.free
        )
        is_clear = nearest > 2 * EPSILON * math.sqrt(self.bulk) / tolerance.error
        if is_clear and self.bulk < self.rss * _MOST_CANCELLED / 2:
            depth = 0
        return replace(basis, derived=replace(basis.derived, depth=depth, raw_norms=np.empty(0)))

    def refined(self, weak: Ints, exact: bool) -> Basis:
        """The next basis: the weak columns and the response, less what earlier columns explain."""
        basis, width = self.basis, self.basis.width
        if exact:
            weak = np.arange(width)
        elif basis.derived is not None:
            weak = np.union1d(weak, basis.derived.columns[:-1])
        columns = np.append(weak, width)
        working = np.zeros((width + 1, len(columns)))
        working[:width, :-1], working[:width, -1] = self.leftovers(weak), -self.step
        working[width, -1] = 1
        recipes = basis.to_raw(working)
        recipes[:width][~self.factor.kept] = 0
        # A column far smaller than its shift, as where x is zero, starts again unshifted.
        is_lost = self.raw_norms[columns] ** 2 < _UNRESOLVED * self.squares[columns]
        recipes[:, is_lost] = working[:, is_lost] = 0
        recipes[columns, np.arange(len(columns))] = 1
        # One slice serves while the raw terms are under 2²⁰ times what is left of their sum.
        left = np.append(self.factor.pivots[weak], self.rss)
        cancels = (self.raw_norms @ np.abs(recipes)) ** 2 > 2.0**40 * left
        unknown = left < _UNRESOLVED * self.squares[columns]
        depth = 3 if exact else 2 if (cancels | unknown).any() else 1
        centres = () if self.absorption is None else centred(self.absorption, basis, working)
        derived = Derived(columns, recipes, depth, exact, self.raw_norms, self.aliased, centres)
        return replace(basis, derived=derived)


def _raw_norms(basis: Basis, gram: Floats) -> Floats:
    """The norm of each column of X and of the response, from the shifted cross-products."""
    if (derived := basis.derived) is not None and not len(derived.raw_norms):  # after a pilot fit
        shifted = [*range(basis.width), -1, -1]
        return _raw_norms(replace(basis, derived=None), gram[np.ix_(shifted, shifted)])
    if derived is not None:
        norms, whole = derived.raw_norms.copy(), np.count_nonzero(derived.recipes, axis=0) == 1
        whole &= not basis.absorbed
        norms[derived.columns[whole]] = np.sqrt(gram.diagonal()[derived.columns[whole]])
        return norms
    squares = gram.diagonal()[:-1].copy()
    columns, parents, shifts = basis.links
    squares[columns] += shifts * (2 * gram[columns, parents] + shifts * squares[parents])
    return np.sqrt(np.abs(squares))
