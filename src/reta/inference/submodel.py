"""Models made of some of a fit's columns, solved from its triangle without reading a row.

With X = QR, regressing y on some columns of X is regressing the effects Qᵀy on those columns of R.
Every vector here lives in that small space. Differences between models are taken as vectors and
only then squared, so a small sum of squares keeps its digits beside a large one.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reta.data.columns import Floats, Ints, Mask
from reta.estimate import Estimate
from reta.solve.solution import Solution

_NEW = 1e-7  # the share of a column's spread that must be left over for it to add a dimension
_ROUNDING = 1e-13


def norm(vector: Floats) -> float:
    """Safe from overflow."""
    return math.hypot(*vector.tolist())


def column_norms(matrix: Floats) -> Floats:
    """Safe from overflow too, by a slower way for the columns that need it."""
    with np.errstate(all="ignore"):
        norms: Floats = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
    unsafe = ~((norms > 1e-140) & (norms < 1e140))
    norms[unsafe] = np.hypot.reduce(matrix[:, unsafe], 0, initial=0)
    return norms


@dataclass(frozen=True)
class Change:
    """The part of the effects that a step between two nested models gains or loses."""

    vector: Floats
    df: int


@dataclass(frozen=True)
class Submodel:
    """The model made of some of a fit's columns."""

    solution: Solution
    floors: Floats  # a column with no more than this left over adds nothing
    members: Mask
    basis: Ints  # the members that are not aliased here
    q: Floats | None  # an orthonormal basis of their span, or None if that is the whole fit's

    @classmethod
    def whole(cls, fit: Estimate) -> "Submodel":
        solution, kept = fit.solution, fit.solution.kept
        spreads = column_norms(solution.triangle[int(fit.formula.intercept) :])
        floors = np.maximum(solution.limits, _NEW * spreads)
        # The other columns never leave less of a kept one than 1 / spread, however ill-conditioned.
        floors[kept] = np.minimum(floors[kept], 0.5 / solution.spread[kept])
        floors[floors == 0] = np.inf
        return cls(solution, floors, np.ones_like(kept), np.flatnonzero(kept), None)

    @property
    def rank(self) -> int:
        return len(self.basis)

    @cached_property
    def leftover(self) -> Floats:
        return self._outside(self.solution.effects)

    def residual_norm(self, leftover: Floats | None = None) -> float:
        """This model's, or that of one that leaves `leftover` of the effects."""
        extra = norm(self.leftover if leftover is None else leftover)
        if self.solution.residual_norm:
            return math.hypot(self.solution.residual_norm, extra)
        return extra if extra > _ROUNDING * norm(self.solution.effects) else 0.0

    def only(self, members: Mask) -> "Submodel":
        """The model of these columns of the fit."""
        triangle, kept = self.solution.triangle, self.solution.kept
        basis = np.flatnonzero(members & kept)
        if len(basis) == self.solution.rank:
            return replace(self, members=members, basis=basis, q=None)
        model = replace(self, members=members, basis=basis, q=np.linalg.qr(triangle[:, basis])[0])
        aliased = np.flatnonzero(members & ~kept)
        revived, directions = self._independent(aliased, model._outside(triangle[:, aliased]))
        if model.q is None or not len(revived):
            return model
        return replace(model, basis=np.append(basis, revived), q=np.hstack([model.q, directions]))

    def adding(self, columns: Mask) -> Change:
        new = np.flatnonzero(columns)
        _new, directions = self._independent(new, self._outside(self.solution.triangle[:, new]))
        return Change(directions @ (directions.T @ self.leftover), directions.shape[1])

    def dropping(self, columns: Mask) -> Change:
        """The work grows with the fewer of the columns that go and those that stay."""
        rest, gone = self.members & ~columns, columns[self.basis]
        if 2 * np.count_nonzero(gone) > self.rank:
            smaller = self.only(rest)
            return Change(smaller.leftover - self.leftover, self.rank - smaller.rank)
        # What is lost lies along the duals of the dropped columns, unless aliased ones step in.
        duals = self.solution.root[self.basis[gone]].T if self.q is None else self._duals[:, gone]
        directions = _orthonormal(duals)
        rest[self.basis] = False
        spare = np.flatnonzero(rest)
        _revived, back = self._independent(spare, directions.T @ self.solution.triangle[:, spare])
        lost = directions.T @ self.solution.effects
        df = len(lost) - back.shape[1]
        return Change(directions @ (lost - back @ (back.T @ lost)) * bool(df), df)

    @cached_property
    def _duals(self) -> Floats:
        """For each column of the basis, a vector in the span that is orthogonal to the others."""
        assert self.q is not None
        triangle = np.triu(self.q.T @ self.solution.triangle[:, self.basis])
        return self.q @ np.linalg.inv(triangle).T

    def _outside(self, vectors: Floats) -> Floats:
        if self.q is None:
            return np.zeros_like(vectors)
        for _twice in range(2):
            vectors = vectors - self.q @ (self.q.T @ vectors)
        return vectors

    def _independent(self, columns: Ints, leftovers: Floats) -> tuple[Ints, Floats]:
        """Which columns add a dimension, given what is left of each, and a basis of those."""
        scaled = leftovers / self.floors[columns]
        sizes = np.linalg.norm(scaled, axis=0)
        columns, scaled = columns[sizes > 1], scaled[:, sizes > 1]
        if len(columns) < 2:
            return columns, scaled / sizes[sizes > 1]
        from scipy.linalg import qr

        q, triangle, order = qr(scaled, mode="economic", pivoting=True)
        count = np.count_nonzero(np.abs(triangle.diagonal()) > 1)
        return columns[order[:count]], np.asarray(q[:, :count], np.float64)


def _orthonormal(vectors: Floats) -> Floats:
    """Rows of zeros stay exactly zero, so a huge effect there, as of the mean, cannot leak in."""
    used, q = vectors.any(1), np.zeros_like(vectors)
    q[used] = np.linalg.qr(vectors[used])[0]
    return q


def columns_in(fit: Estimate, terms: Iterable[int]) -> Mask:
    """The columns of the terms at these places in the formula."""
    columns, spans = np.zeros(len(fit.design.names), np.bool_), fit.design.spans
    for term in terms:
        columns[spans[term].start : spans[term].stop] = True
    return columns


def criterion(nobs: int, residual_norm: float, rank: int, penalty: float) -> float:
    """n·log(RSS / n) + penalty·rank, as R's `extractAIC`. It is the AIC less a constant."""
    if not residual_norm:
        return -math.inf
    return nobs * (2 * math.log(residual_norm) - math.log(nobs)) + penalty * rank
