"""A block in the working basis. Numbers are dense rows; factors with many levels stay codes."""

from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats, Ints
from reta.design.block import Block
from reta.design.parts import Monomial, Part, monomial_of
from reta.solve import exact
from reta.solve.basis import Basis, Derived, inputs_of


@dataclass(frozen=True, slots=True)
class Coded:
    """A part with many levels: each row's cell, and its shifted monomial if it has one."""

    part: Part
    cell: Ints
    value: Floats | None

    def scaled(self, values: Floats | None) -> Floats | None:
        if self.value is None or values is None:
            return values if self.value is None else self.value
        return self.value * values


@dataclass(frozen=True, slots=True)
class Working:
    """`dense` has the dense parts, the shifted response, and then the derived columns.

    A derived column takes the place of its shifted form, and the last row is the working response.
    """

    dense: Floats
    coded: list[Coded]
    weights: Floats | None
    low: Floats | None = None  # what rounding took from the derived rows


def working_of(basis: Basis, block: Block) -> Working:
    """With `Block.scratch`, the result may end in rows of zeros, which add nothing to any sum."""
    numbers, y, weights = inputs_of(block, basis.exponents)
    derived, plain, size = basis.derived, len(basis.parts.dense_columns) + 1, len(y)
    count = plain + (0 if derived is None else len(derived.columns))
    own = _own_memory(basis, block)
    terms = []
    if derived is not None and derived.depth:  # before the shift, which may overwrite the raw rows
        if own is None:
            terms = _derived_terms(basis, derived, numbers, block.codes, y)
        else:
            terms = _plain_terms(derived, block, own[:plain, :size])
    whole = np.empty((count, size)) if own is None or len(own) < count else own[:count]
    whole[:, size:] = 0
    dense = whole[:, :size]
    coded = _shift(basis, numbers, block.codes, dense)
    np.subtract(y, basis.shifts[-1], out=dense[plain - 1])
    if derived is None:
        return Working(whole, coded, weights)
    if not derived.depth:
        np.dot(basis.shifted_recipe, whole[:plain], out=whole[plain])
        return Working(whole, coded, weights)
    if derived.exact or coded or basis.absorbed:
        dense[plain:], low = exact.total(terms)
        return Working(whole, coded, weights, low if derived.exact else None)
    # The leading terms cancel exactly, so plain sums in this order lose nothing.
    np.add(terms[0], terms[1], out=dense[plain:])
    for term in terms[2:]:
        dense[plain:] += term
    return Working(whole, coded, weights)


def _plain_terms(derived: Derived, block: Block, raw: Floats) -> list[Floats]:
    """`_derived_terms` where `raw` already holds a spare row, the bases and the response."""
    assert block.ranges is not None
    raw[0] = 1
    ends = np.array([[1.0, *each[: len(raw) - 1]] for each in block.ranges])
    return exact.product_terms(derived.recipes.T, raw, exact.power_above(ends.T, 1), derived.depth)


def _own_memory(basis: Basis, block: Block) -> Floats | None:
    """The block's scratch if it holds X and y in order. Unlike a new array, it is cached."""
    own = block.scratch
    if own is None or basis.exponents is not None or not basis.parts.is_plain:
        return None
    is_full = len(block) >= own.shape[1] * (0.75 if block.weights is None else 1)
    return own if is_full and len(block.numbers) == basis.width - 1 and len(block) else None


def _shift(basis: Basis, numbers: Floats, codes: list[Ints], dense: Floats) -> list[Coded]:
    """Write the dense parts in the first rows of `dense`, and give the others."""
    coded, row = [], 0
    for place, count in basis.parts.runs:
        part, shift = basis.parts[place], basis.shifts[place]
        if not part.codings:
            if count > 1:
                bases, shifts = numbers[part.monomial[0] :], basis.shifts[place : place + count]
                np.subtract(bases[:count], np.array(shifts)[:, None], out=dense[row : row + count])
            elif part.monomial:
                np.subtract(monomial_of(part.monomial, numbers), shift, out=dense[row])
            else:
                dense[row] = 1.0
            row += count
            continue
        value = monomial_of(part.monomial, numbers) - shift if part.monomial else None
        if part.is_dense:
            dummies = part.dummies(codes)
            dense[row : row + len(dummies)] = dummies if value is None else dummies * value
            row += len(dummies)
        else:
            coded.append(Coded(part, part.cell_of(codes), value))
    return coded


def dense_places(basis: Basis) -> Ints:
    """The column that each dense row stands for. One that is derived elsewhere gets width + 1."""
    places = np.array([*basis.parts.dense_columns, basis.width])
    if basis.derived is None:
        return places
    places[np.isin(places, basis.derived.columns)] = basis.width + 1
    return np.concatenate([places, basis.derived.columns])


def _derived_terms(
    basis: Basis, derived: Derived, numbers: Floats, codes: list[Ints], y: Floats
) -> list[Floats]:
    """Matrices that add up to the derived columns, from the raw ones in extra precision."""
    known: dict[Monomial, tuple[Floats, Floats | None]] = {}

    def precise(monomial: Monomial) -> tuple[Floats, Floats | None]:
        if len(monomial) < 2:
            return (numbers[monomial[0]] if monomial else np.ones(len(y))), None
        if monomial not in known:
            known[monomial] = exact.times(*precise(monomial[:-1]), numbers[monomial[-1]])
        return known[monomial]

    raw, row = np.empty((len(basis.parts.dense_columns) + 1, len(y))), 0
    raw[-1] = y
    further: list[Floats] = []
    lows: list[tuple[tuple[int, ...], Floats]] = []
    for part in basis.parts:
        high, low = precise(part.monomial)
        if not part.is_dense:
            table = part.to_cells(derived.recipes[list(part.columns)]).T
            values = table.take(part.cell_of(codes), axis=1)
            further += exact.times(high, low, values) if part.monomial else [values]
            continue
        if part.codings:
            dummies = part.dummies(codes)
            if not part.monomial or (low is None and part.has_indicators):
                high = dummies * high
            else:
                high, low = exact.times(high, low, dummies)
        raw[row : row + len(part.columns)] = high
        row += len(part.columns)
        if low is not None:
            lows.append((part.columns, low))
    recipes = derived.recipes[[*basis.parts.dense_columns, basis.width]].T
    terms = exact.product_terms(recipes, raw, exact.power_above(raw, 1), derived.depth)
    levels = codes[len(codes) - len(derived.centres) :]
    further += [-table[own].T for table, own in zip(derived.centres, levels, strict=True)]
    if lows:
        columns = [column for some, _low in lows for column in some]
        terms[-1] += derived.recipes[columns].T @ np.vstack([low for _some, low in lows])
    return terms + further
