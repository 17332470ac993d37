"""A block in the working basis. Numbers are dense rows; factors with many levels stay codes."""

from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats, Ints
from reta.design.block import Block
from reta.design.parts import Monomial, Part
from reta.solve import exact
from reta.solve.basis import Basis, Derived, inputs_of, monomial_of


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
    numbers, y, weights = inputs_of(block, basis.exponents)
    derived = basis.derived
    plain = len(basis.dense_columns) + 1
    dense = np.empty((plain + (0 if derived is None else len(derived.columns)), len(y)))
    coded, row = [], 0
    for part, shift in zip(basis.parts, basis.shifts, strict=False):
        value = monomial_of(part.monomial, numbers) if part.monomial else None
        if not part.codings:
            if value is None:
                dense[row] = 1.0
            else:
                np.subtract(value, shift, out=dense[row])
            row += 1
            continue
        value = None if value is None else value - shift
        if part.is_dense:
            dummies = part.dummies(block.codes)
            dense[row : row + len(dummies)] = dummies if value is None else dummies * value
            row += len(dummies)
        else:
            coded.append(Coded(part, part.cell_of(block.codes), value))
    np.subtract(y, basis.shifts[-1], out=dense[row])
    if derived is None:
        return Working(dense, coded, weights)
    if not derived.depth:
        np.dot(basis.shifted_recipe, dense[:plain], out=dense[plain])
        return Working(dense, coded, weights)
    terms = _derived_terms(basis, derived, numbers, block.codes, y)
    if derived.exact or coded or basis.absorbed:
        dense[plain:], low = exact.total(terms)
        return Working(dense, coded, weights, low if derived.exact else None)
    # The leading terms cancel exactly, so plain sums in this order lose nothing.
    np.add(terms[0], terms[1], out=dense[plain:])
    for term in terms[2:]:
        dense[plain:] += term
    return Working(dense, coded, weights)


def dense_places(basis: Basis) -> Ints:
    """The column that each dense row stands for. One that is derived elsewhere gets width + 1."""
    places = np.array([*basis.dense_columns, basis.width])
    if basis.derived is None:
        return places
    places[np.isin(places, basis.derived.columns)] = basis.width + 1
    return np.concatenate([places, basis.derived.columns])


def _derived_terms(
    basis: Basis, derived: Derived, numbers: list[Floats], codes: list[Ints], y: Floats
) -> list[Floats]:
    """Matrices that add up to the derived columns, from the raw ones in extra precision."""
    known: dict[Monomial, tuple[Floats, Floats | None]] = {}

    def precise(monomial: Monomial) -> tuple[Floats, Floats | None]:
        if len(monomial) < 2:
            return (numbers[monomial[0]] if monomial else np.ones(len(y))), None
        if monomial not in known:
            known[monomial] = exact.times(*precise(monomial[:-1]), numbers[monomial[-1]])
        return known[monomial]

    raw, row = np.empty((len(basis.dense_columns) + 1, len(y))), 0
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
    recipes = derived.recipes[[*basis.dense_columns, basis.width]].T
    terms = exact.product_terms(recipes, raw, exact.power_above(raw, 1), derived.depth)
    levels = codes[len(codes) - len(derived.centres) :]
    further += [-table[own].T for table, own in zip(derived.centres, levels, strict=True)]
    if lows:
        columns = [column for some, _low in lows for column in some]
        terms[-1] += derived.recipes[columns].T @ np.vstack([low for _some, low in lows])
    return terms + further
