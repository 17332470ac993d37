"""The cross-products of a block: small, and mergeable by addition."""

import math
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from reta.data.columns import Floats, Ints
from reta.design.block import Block
from reta.design.coding import Coding
from reta.design.parts import Part
from reta.solve import exact
from reta.solve.basis import Basis
from reta.solve.working import Coded, Working, dense_places, working_of

_NARROW = 10
_RUN = 32
_DENSE_CELLS = 2**19  # a larger table of two factors is mostly empty, and is kept sparse


@dataclass(frozen=True, slots=True)
class Counts:
    """How many rows a pass used, and their weights."""

    rows: int  # complete rows, those of weight zero included
    missing: int
    used: int  # rows of positive weight
    weight: float  # their total weight
    log_weight: float  # and the total of its logarithm, for the likelihood
    lightest: float
    heaviest: float

    def merge(self, other: "Counts") -> "Counts":
        return Counts(
            self.rows + other.rows,
            self.missing + other.missing,
            self.used + other.used,
            self.weight + other.weight,
            self.log_weight + other.log_weight,
            min(self.lightest, other.lightest),
            max(self.heaviest, other.heaviest),
        )


Tables = list[Any]  # dense × dense, each coded part × dense, then each pair of coded parts


def add(first: Tables, second: Tables) -> Tables:
    return [a + b for a, b in zip(first, second, strict=True)]


def merge(first: tuple[Counts, Tables], second: tuple[Counts, Tables]) -> tuple[Counts, Tables]:
    with np.errstate(all="ignore"):
        return first[0].merge(second[0]), add(first[1], second[1])


def reduce_block(basis: Basis, block: Block) -> tuple[Counts, Tables]:
    # An overflow shows in the result, and the solver then rescales.
    with np.errstate(all="ignore"):
        working = working_of(basis, block)
        for place, levels in enumerate(basis.absorbed, -len(basis.absorbed)):
            dummies = Part((), (Coding(place, levels, "full"),), ())
            working.coded.append(Coded(dummies, block.codes[place], None))
        return _counts(block, working.weights), tables_of(
            working, working.weights, basis.short_sums
        )


def response_sums(basis: Basis, block: Block) -> Floats:
    """The working response against each column of X, itself and the shifted response.

    These are all that change from one pass to the next when only the response is derived.
    """
    with np.errstate(all="ignore"):
        working = working_of(basis, block)
        response = working.dense[-1]
        values = response if working.weights is None else response * working.weights
        return column_sums(working, dense_places(basis), basis.width, values)[:, 0]


def column_sums(
    working: Working,
    places: Ints,
    width: int,
    values: Floats,
    groups: Ints | None = None,
    count: int = 1,
) -> Floats:
    """Σ column·values, in the order of `assemble`, with a column for each of `count` groups."""
    sums = np.zeros((width + 2, count))
    for coded in working.coded:
        cell = coded.cell if groups is None else coded.cell * count + groups
        table = np.bincount(cell, coded.scaled(values), coded.part.cells * count)
        sums[list(coded.part.columns)] = coded.part.to_columns(table.astype(np.float64))
    if groups is None:
        sums[places, 0] = working.dense.dot(values)
    else:
        sums[places] = [np.bincount(groups, row * values, count) for row in working.dense]
    return sums


def _counts(block: Block, weights: Floats | None) -> Counts:
    """`weights` are in the basis's units, as is every count but the logarithms."""
    size = len(block)
    if weights is None or block.weights is None or not size:
        return Counts(size, block.missing, size, size, 0.0, 1.0 if size else math.inf, size > 0)
    given = block.weights
    if not (lightest := float(weights.min())):
        positive = given > 0
        weights, given = weights[positive], given[positive]
        lightest = float(weights.min(initial=math.inf))
    heaviest = float(weights.max(initial=0))
    if weights is block.weights and lightest > 1e-18 and heaviest < 1e18:
        whole = size - size % 16  # logarithms are slow, and a product of 16 cannot overflow
        given = np.concatenate([given[:whole].reshape(16, -1).prod(0), given[whole:]])
    sums = float(weights.sum()), float(np.log(given).sum())
    return Counts(size, block.missing, len(weights), *sums, lightest, heaviest)


def tables_of(working: Working, weights: Floats | None, short_sums: bool = False) -> Tables:
    dense, coded = working.dense, working.coded
    tables: Tables = [(_gram_by_runs if short_sums else gram_of)(dense, weights)]
    if (low := working.low) is not None:
        derived = slice(len(dense) - len(low), None)
        tables[0][derived, derived] = _exact_gram(dense[derived], low, weights)
    weighted = dense * weights if coded and weights is not None else dense
    for one in coded:
        sums = [np.bincount(one.cell, one.scaled(row), one.part.cells) for row in weighted]
        tables.append(np.array(sums, np.float64))
    tables += [_pair(a, b, weights) for a, b in combinations_with_replacement(coded, 2)]
    return tables


def gram_of(dense: Floats, weights: Floats | None = None) -> Floats:
    """`dot`, unlike `@`, lets other threads run however small its result is."""
    width, size = dense.shape
    # BLAS is quick at a long A·Aᵀ only in whole tiles of four rows, and with several of them.
    loose = 0 if size <= 1000 else width if width <= _NARROW else width % 4
    if weights is not None and loose < width:
        if weights.min(initial=0) < 0:
            return np.asarray((dense * weights).dot(dense.T))
        dense, weights = dense * np.sqrt(weights), None
    if not loose:
        return np.asarray(dense.dot(dense.T))
    gram = np.empty((width, width))
    gram[loose:, loose:] = dense[loose:].dot(dense[loose:].T)
    for i, row in enumerate(dense[:loose]):
        gram[i, i:] = gram[i:, i] = dense[i:].dot(row if weights is None else row * weights)
    return gram


def _gram_by_runs(dense: Floats, weights: Floats | None) -> Floats:
    """Slower, but a last digit better: repeated values all round one way along a long sum."""
    width, size = dense.shape
    if size < 8 * _RUN:
        return gram_of(dense, weights)
    whole, weighted = size - size % _RUN, dense if weights is None else dense * weights
    left, right = (each[:, :whole].reshape(width, -1, _RUN) for each in (weighted, dense))
    by_run = left.transpose(1, 0, 2) @ right.transpose(1, 2, 0)
    # Along the last axis, NumPy adds pairwise.
    gram: Floats = by_run.transpose(1, 2, 0).copy().sum(-1)
    gram += weighted[:, whole:].dot(dense[:, whole:].T)
    return gram


def _exact_gram(high: Floats, low: Floats, weights: Floats | None) -> Floats:
    left, left_low = (high, low) if weights is None else exact.times(high, low, weights)
    unit = exact.power_above(high, 1)
    terms = exact.product_terms(left, (high / unit).T, np.ones((high.shape[1], 1)), 2)
    return exact.total([*terms, (left_low @ high.T + left @ low.T) / unit.T])[0] * unit.T


def _same_cells(a: Part, b: Part) -> bool:
    return [coding.factor for coding in a.codings] == [coding.factor for coding in b.codings]


def _pair(a: Coded, b: Coded, weights: Floats | None) -> Any:
    values = a.scaled(b.scaled(weights))
    shape = a.part.cells, b.part.cells
    if _same_cells(a.part, b.part):
        return np.bincount(a.cell, values, shape[0])
    if math.prod(shape) <= max(_DENSE_CELLS, 4 * len(a.cell)):
        return np.bincount(a.cell * shape[1] + b.cell, values, math.prod(shape)).reshape(shape)
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(a.cell)) if values is None else values, (a.cell, b.cell)), shape)


def dense_rows(basis: Basis) -> tuple[Ints, Ints]:
    """The dense rows that count, and their places in `assemble`.

    Rows that a derived column replaces are passed over, except for the shifted response.
    """
    places = dense_places(basis)
    rows = np.flatnonzero(places <= basis.width)
    return np.append(rows, len(basis.parts.dense_columns)), np.append(places[rows], basis.width + 1)


def assemble(basis: Basis, tables: Tables) -> Floats:
    """WᵀW for the columns of X, the working response, and lastly the shifted response."""
    if len(tables) == 1 and basis.derived is None and basis.parts.is_in_order:
        twice = [*range(basis.width + 1), basis.width]
        return np.asarray(tables[0].take(twice, 0).take(twice, 1))
    size = basis.width + 2
    parts = basis.parts.coded
    gram = np.zeros((size, size))
    pairs = combinations_with_replacement(parts, 2)
    for (a, b), table in zip(pairs, tables[1 + len(parts) :], strict=True):
        if a is b and a.has_indicators:
            gram[a.columns, a.columns] = a.to_columns(table.astype(np.float64))[:, 0]
            continue
        if _same_cells(a, b):
            table = np.diag(table.astype(np.float64))
        elif not isinstance(table, np.ndarray):
            table = table.toarray()
        table = a.to_columns(b.to_columns(table.T).T)
        gram[np.ix_(a.columns, b.columns)] = table
        if a is not b:
            gram[np.ix_(b.columns, a.columns)] = table.T
    rows, places = dense_rows(basis)
    for part, table in zip(parts, tables[1:], strict=False):
        columns = np.array(part.columns)
        own = ~np.isin(columns, places)
        table = part.to_columns(table[rows].T)[own]
        gram[np.ix_(columns[own], places)] = table
        gram[np.ix_(places, columns[own])] = table.T
    gram[places[:, None], places] = tables[0][rows[:, None], rows]
    return gram
