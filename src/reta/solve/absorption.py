"""Take absorbed factors out of the cross-products, exactly (Frisch and Waugh 1933; Lovell 1963).

With D the dummies of the largest factor, DᵀD is diagonal, so regressing anything on D is taking
its mean in each level. What is left of the other absorbed factors' dummies, Z, is a small dense
problem. So a working column w, less what the factors explain, is

    w − means[level] − (z − shares[level]) · coef,

where `means` and `shares` are those of w and Z in each level, and `coef` regresses w on Z within
the levels. Time and memory are linear in the largest factor's levels.
"""

import math
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate, combinations_with_replacement
from typing import Any

import numpy as np

from reta.data.columns import Floats, Ints
from reta.design.parts import Part
from reta.solve import products
from reta.solve.basis import Basis
from reta.solve.cholesky import cholesky

Table = Any  # a matrix with a row for each level: a NumPy array, or sparse if most cells are empty


@dataclass(frozen=True, eq=False)
class Absorption:
    """The regression of the working columns on the absorbed factors, in the basis's units."""

    sizes: tuple[int, ...]  # each factor's levels, the largest first
    weights: Floats  # the total weight in each level of the largest
    means: Table
    shares: Table
    coef: Floats
    root: Floats  # R⁻¹ of Z within the levels
    null_direction: Floats  # Z within the levels, times this, is 0 in every row of the data
    counts: tuple[int, ...]  # the levels of each factor that have a row
    rank: int
    total_norm: float  # of the response about its mean

    def places(self, codes: list[Ints]) -> list[Ints]:
        """The columns of Z that are 1 in each row. `codes` are those of every absorbed factor."""
        starts = accumulate(self.sizes[1:], initial=0)
        return [start + own for start, own in zip(starts, codes[1:], strict=False)]

    def effects(self, combinations: Floats) -> tuple[Floats, Floats]:
        """What each level of D and of Z adds to these combinations of the working columns."""
        of_others = self.coef @ combinations
        return self.means @ combinations - self.shares @ of_others, of_others

    def of_others(self, codes: list[Ints], by_level: Floats) -> Floats:
        """(z − shares[level]) · `by_level`, for each row."""
        within: Floats = -(self.shares[codes[0]] @ by_level)
        for places in self.places(codes):
            within += by_level[places]
        return within


def as_array(table: Table) -> Floats:
    return np.asarray(table if isinstance(table, np.ndarray) else table.toarray())


def absorb(basis: Basis, tables: products.Tables) -> tuple[Floats, Floats, Absorption]:
    """From a pass's tables: the cross-products, the part of them that the factors explain, and how.

    The tables are those of `products.tables_of`, with the factors last among the coded parts.
    """
    listed = basis.parts.coded
    count = len(listed) + len(basis.absorbed)
    cells = combinations_with_replacement(range(count), 2)
    pairs = dict(zip(cells, tables[1 + count :], strict=True))
    own = [table for (_a, b), table in pairs.items() if b < len(listed)]
    gram = products.assemble(basis, [*tables[: 1 + len(listed)], *own])

    def sums_by(factor: int) -> Table:
        coded = [(part, pairs[place, factor].T) for place, part in enumerate(listed)]
        return _by_column(basis, tables[1 + factor].T, coded)

    largest, *others = range(len(listed), count)
    weights, sums = pairs[largest, largest].astype(np.float64), sums_by(largest)
    inverse = np.divide(1, weights, out=np.zeros(len(weights)), where=weights > 0)[:, None]
    means = _scaled(sums, inverse)
    explained = as_array(sums.T @ means)

    crossed = _side_by_side([pairs[largest, other] for other in others], len(weights))
    shares = _scaled(crossed, inverse)
    among = np.zeros((crossed.shape[1],) * 2)
    if others:
        among = np.block([[_crossed(pairs, a, b) for b in others] for a in others])
    # The last level of each factor is redundant, as is one more for each part of the data that
    # shares no level with the rest.
    floor = np.maximum(1e-10 * among.diagonal(), 1e-13 * weights.sum())
    factor = cholesky(among - as_array(crossed.T @ shares), floor)
    within = np.vstack([np.zeros((0, len(gram))), *(as_array(sums_by(each)) for each in others)])
    projections = factor.inverse.T @ (within - as_array(crossed.T @ means))
    explained += projections.T @ projections

    mixture = np.where(factor.kept, 0, np.random.default_rng(0).uniform(1, 2, len(among)))
    total = float(sums[:, [-1]].sum())
    absorption = Absorption(
        sizes=basis.absorbed,
        weights=weights,
        means=means,
        shares=shares,
        coef=factor.inverse @ projections,
        root=factor.inverse,
        null_direction=mixture - factor.inverse @ (factor.triangle @ mixture),
        counts=tuple(int(np.count_nonzero(pairs[each, each])) for each in (largest, *others)),
        rank=int(np.count_nonzero(weights) + np.count_nonzero(factor.kept)),
        total_norm=math.sqrt(max(gram[-1, -1] - total * total / (weights.sum() or 1), 0)),
    )
    return gram, explained, absorption


def _crossed(pairs: dict[tuple[int, int], Table], a: int, b: int) -> Floats:
    if a == b:
        return np.diag(pairs[a, a].astype(np.float64))
    return as_array(pairs[a, b] if a < b else pairs[b, a].T)


def _scaled(table: Table, by_row: Floats) -> Table:
    return table * by_row if isinstance(table, np.ndarray) else table.multiply(by_row).tocsr()


def _side_by_side(tables: list[Table], rows: int) -> Table:
    if all(isinstance(table, np.ndarray) for table in tables):
        return np.hstack([np.zeros((rows, 0)), *tables])
    from scipy.sparse import csr_array, hstack

    return hstack([csr_array(table, dtype=np.float64) for table in tables], format="csr")


def _by_column(basis: Basis, dense: Floats, coded: list[tuple[Part, Table]]) -> Table:
    """Sums by level of the dense rows and of each part's cells, as those of the working columns."""
    rows, places = products.dense_rows(basis)
    if not coded:
        return dense[:, rows[np.argsort(places)]]
    from scipy.sparse import csr_array

    tables, columns = [dense[:, rows]], [places]
    for part, by_cell in coded:
        own = np.flatnonzero(~np.isin(part.columns, places))  # a derived column is a dense row
        tables.append(csr_array(by_cell) @ _coding_matrix(part)[:, own])
        columns.append(np.array(part.columns)[own])
    return _side_by_side(tables, len(dense))[:, np.argsort(np.concatenate(columns))]


def _coding_matrix(part: Part) -> Table:
    """A row for each cell, with its value in each of the part's columns."""
    from scipy.sparse import csr_array, eye_array, kron

    matrices: list[Table] = [
        eye_array(c.levels, c.width, k=c.width - c.levels)
        if c.is_indicator
        else csr_array(c.matrix.T)
        for c in part.codings
    ]
    return csr_array(reduce(kron, matrices[::-1]))


def centred(absorption: Absorption, basis: Basis, combinations: Floats) -> tuple[Floats, ...]:
    """For each factor, what its levels add to these combinations of the raw columns.

    `combinations` are of the working columns, which have lost a shift or an earlier such table.
    """
    padded = np.vstack([combinations, np.zeros(combinations.shape[1])])
    first, others = absorption.effects(padded)
    first += basis.free_shifts @ combinations
    tables = [first, *np.split(others, list(accumulate(absorption.sizes[1:])))[:-1]]
    if (derived := basis.derived) is not None:
        own = combinations[derived.columns]
        tables = [new + old @ own for new, old in zip(tables, derived.centres, strict=True)]
    return tuple(tables)


def rescaled(absorption: Absorption, exponent: int) -> Absorption:
    """With `total_norm` in the response's own units."""
    return replace(absorption, total_norm=math.ldexp(absorption.total_norm, exponent))
