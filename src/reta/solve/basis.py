"""The working columns W = [X | y]·T, which span what X does but lose no digits when squared.

T is unit upper triangular, so every leading set of columns keeps its span, and with it the
sequential sums of squares and R's choice of aliased columns.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from reta.data.columns import Floats, Ints, Mask
from reta.design.block import Block
from reta.design.parts import Monomial, Parts, monomial_of
from reta.design.sample import Sample

_STRIP = 256
_UNHURRIED = 200_000  # values in the model matrix


@dataclass(frozen=True)
class Derived:
    """Columns replaced by what is left of them after the earlier ones, evaluated precisely.

    The response is always among them, last, under the number that follows the last column of X.
    """

    columns: Ints
    recipes: Floats  # their columns of T
    depth: int  # slices of extra precision that the cancellation calls for. 0 is plain arithmetic
    exact: bool  # whether the cross-products are summed in extra precision too
    raw_norms: Floats  # of every column, which the derived ones no longer show. A pilot has none
    aliased: Mask  # the columns of X that earlier passes found to be aliased
    centres: tuple[Floats, ...] = ()  # for each absorbed factor, what each level takes from them


@dataclass(frozen=True)
class Basis:
    """The matrix T, as the shifts and the derived columns that it is made of."""

    parts: Parts
    width: int
    shifts: tuple[float, ...]  # taken from each part's monomial, and lastly from the response
    exponents: Ints | None = None  # powers of two taken out of each base, y and the weights
    short_sums: bool = False  # whether there is time to spare for a slower, better sum
    derived: Derived | None = None
    absorbed: tuple[int, ...] = ()  # the levels of each absorbed factor

    @property
    def derives_only_response(self) -> bool:
        return self.derived is not None and len(self.derived.columns) == 1

    @cached_property
    def links(self) -> tuple[Ints, Ints, Floats]:
        """Each shifted column that is not derived, its parent column, and the shift."""
        links = self.parts.links
        shifts = np.array(self.shifts)[links[2]]
        if self.derived is not None:
            shifts[np.isin(links[0], self.derived.columns)] = 0
        if np.count_nonzero(shifts) < len(shifts):
            links, shifts = links[:, shifts != 0], shifts[shifts != 0]
        return links[0], links[1], shifts

    @property
    def dummies(self) -> range:
        """The longest run of working columns that have no row in common: a factor's levels."""
        if not self.parts.coded:
            return range(0)
        runs = [p.columns for p in self.parts.coded if p.has_indicators]
        columns = max(runs, key=len, default=())
        if not columns or self.absorbed or columns[-1] - columns[0] >= len(columns):
            return range(0)
        derived = () if self.derived is None else self.derived.columns.tolist()
        return range(columns[0], min([columns[-1] + 1, *(c for c in derived if c >= columns[0])]))

    @cached_property
    def free_shifts(self) -> Floats:
        """By column and lastly the response, the shifts that the absorbed factors take up."""
        shifts = np.zeros(self.width + 1)
        own = [*(part.columns for part in self.parts), (self.width,)]
        for columns, parent, shift in zip(own, self.parts.parents, self.shifts, strict=True):
            if parent is None:
                shifts[list(columns)] = shift
        if self.derived is not None:
            shifts[self.derived.columns] = 0
        return shifts

    @cached_property
    def shifted_recipe(self) -> Floats:
        """The derived response from the shifted dense rows, when it alone is derived."""
        assert self.derived is not None
        recipe = [*map(Fraction, self.derived.recipes[:, -1].tolist())]
        for column, parent, shift in zip(*replace(self, derived=None).links, strict=True):
            recipe[parent] += recipe[column] * Fraction(shift)  # exactly, for these cancel
        return np.array(recipe, np.float64)[[*self.parts.dense_columns, self.width]]

    def to_raw(self, working: Floats) -> Floats:
        """T @ `working`: combinations of the working columns, as combinations of the raw ones.

        `working` has a row for each column of X, and may have one more for the response.
        """
        raw, size = working.copy(), len(working)
        if (derived := self.derived) is not None:
            count = len(derived.columns) - (size == self.width)
            raw[derived.columns[:count]] = 0
            raw += derived.recipes[:size, :count] @ working[derived.columns[:count]]
        columns, parents, shifts = self.links
        count = len(columns) - bool(len(columns) and columns[-1] == size)
        moved = shifts[:count, None] * working[columns[:count]]
        np.subtract.at(raw, parents[:count], moved)
        return raw

    def raw_variances(self, root: Floats) -> Floats:
        """The sum of squares of each row of `to_raw(root)`, without a copy of a wide `root`."""
        if self.derived is not None and not self.derives_only_response:
            strips = (self.to_raw(root[:, at : at + _STRIP]) for at in range(0, len(root), _STRIP))
            return np.asarray(sum(np.vecdot(strip, strip) for strip in strips))
        variances: Floats = np.vecdot(root, root)
        for parent, (columns, shifts) in self._shifted_by.items():  # T changes no other row
            row = root[parent] - np.dot(shifts, root.take(columns, 0))
            variances[parent] = row.dot(row)
        return variances

    @property
    def _shifted_by(self) -> dict[int, tuple[list[int], list[float]]]:
        """For each parent, the columns of X whose shifts it absorbs, and those shifts."""
        found: dict[int, tuple[list[int], list[float]]] = {}
        for column, parent, shift in zip(*(each.tolist() for each in self.links), strict=True):
            if column < self.width:
                columns, shifts = found.setdefault(parent, ([], []))
                columns.append(column)
                shifts.append(shift)
        return found

    def of_raw(self, by_working: Floats) -> Floats:
        """`by_working` @ T⁻¹: linear images of the working columns of X, as those of the raw."""
        raw = by_working.copy()
        columns, parents, shifts = self.links
        steps = {int(c): (p, s) for c, p, s in zip(columns, parents, shifts, strict=True)}
        recipes = {}
        if (derived := self.derived) is not None:
            recipes = dict(zip(derived.columns.tolist(), derived.recipes.T, strict=True))
        for column in sorted({*steps, *recipes} - {self.width}):
            if column in steps:
                raw[:, column] += steps[column][1] * raw[:, steps[column][0]]
            else:
                raw[:, column] -= raw[:, :column] @ recipes[column][:column]
        return raw

    @cached_property
    def column_exponents(self) -> Ints:
        """The power of two taken out of each raw column, and lastly of the response."""
        exponents = np.zeros(self.width + 1, np.intp)
        if self.exponents is not None:
            for part in self.parts:
                exponents[list(part.columns)] = self.exponents[list(part.monomial)].sum()
            exponents[-1] = self.exponents[-2]
        return exponents


def inputs_of(block: Block, exponents: Ints | None) -> tuple[Floats, Floats, Floats | None]:
    """The bases, the response less its offset, and the weights, in the units of a basis."""
    y = block.y if block.offset is None else block.y - block.offset
    if exponents is None:
        return block.numbers, y, block.weights
    numbers, y = np.ldexp(block.numbers, -exponents[:-2, None]), np.ldexp(y, -exponents[-2])
    return numbers, y, None if block.weights is None else np.ldexp(block.weights, -exponents[-1])


def shifted_basis(sample: Sample, exponents: Ints | None = None) -> Basis:
    """Centre each monomial on its mean in the first rows, where an earlier part can absorb that."""
    design, rows = sample.design, sample.source.nrows
    parents, absorbed = design.parts.parents, tuple(map(len, design.absorbed))
    numbers, y, _weights = inputs_of(sample.first(), exponents)
    share = np.full(len(y), 1 / max(len(y), 1))
    means = numbers.dot(share).tolist()

    def mean(monomial: Monomial) -> float:
        is_base = len(monomial) == 1
        return float(means[monomial[0]] if is_base else monomial_of(monomial, numbers).dot(share))

    shifts = [
        mean(part.monomial)
        if parent is not None or (absorbed and part.monomial and not part.codings)
        else 0.0
        for part, parent in zip(design.parts, parents, strict=False)
    ]
    shifts.append(float(y.dot(share)) if parents[-1] is not None or absorbed else 0.0)
    width = len(design.names)
    short_sums = rows is not None and width < 32 and rows * width < _UNHURRIED
    return Basis(design.parts, width, tuple(shifts), exponents, short_sums, None, absorbed)
