"""The range, mean or levels of what predicts, over the rows of positive weight.

They are found in the fit's own first pass, so that nothing later needs the rows for them.
"""

import math
import operator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from reta.data.columns import Factor, Floats, Ints
from reta.design.block import Block
from reta.design.design import Design
from reta.design.parts import Monomial, Numeric, monomial_of
from reta.formula.argument import Levels
from reta.formula.syntax import Expr, Name, columns_of

Range = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Observed:
    """What the predictors were seen to hold."""

    ranges: dict[Expr, Range]  # of each numeric column, and each variable computed from columns
    sums: dict[str, float]  # of the numeric columns whose mean the cross-products do not give
    levels: dict[str, Levels]  # of the text columns that are not simply a factor of the model


@dataclass(frozen=True, slots=True)
class Tallies:
    """The values of an `Observed` for some of the rows, in its observer's order. They merge."""

    lows: list[float]
    highs: list[float]
    sums: list[float]
    levels: list[Levels]

    def merge(self, other: "Tallies") -> "Tallies":
        return Tallies(
            [*map(min, self.lows, other.lows)],
            [*map(max, self.highs, other.highs)],
            [*map(operator.add, self.sums, other.sums)],
            [*map(Levels.merge, self.levels, other.levels)],
        )


class Observer:
    """Finds the `Tallies` of a block, which must carry the data's `columns`."""

    def __init__(self, design: Design) -> None:
        formula = design.formula
        bases = {design.inputs[i]: (place,) for place, (i, _column) in enumerate(design.bases)}
        varied = [v for v in formula.predictors if v not in design.factors or design.is_shared(v)]
        names = columns_of(*varied, *formula.offsets)
        self._text = [name for name in names if name in design.roles]
        self._numbers: dict[Expr, Monomial | None] = {
            Name(name): bases.get(Name(name)) for name in names if name not in design.roles
        }
        for variable, kind in design.variables.items():
            if (
                isinstance(kind, Numeric)
                and len(kind.monomials) == 1
                and not isinstance(variable, Name)
            ):
                first, *others = {design.inputs[design.bases[b][0]] for b in kind.monomials[0]}
                if others or not isinstance(first, Name) or first.name in design.roles:
                    self._numbers[variable] = kind.monomials[0]
        # A block knows the ranges of its bases, so those come first.
        alone = {key: own for key, own in self._numbers.items() if own and len(own) == 1}
        self._numbers, self._bases = alone | self._numbers, [own[0] for own in alone.values()]
        has_means = formula.intercept and design.request.weights is None
        plain = {term[0] for term in formula.terms if len(term) == 1 and has_means}
        self._summed = [k for k in self._numbers if isinstance(k, Name) and k not in plain]
        unused = [key for key, monomial in self._numbers.items() if monomial is None]
        self.columns = (*self._text, *columns_of(*unused))

    @np.errstate(all="ignore")
    def __call__(self, block: Block) -> Tallies:
        used: slice | Ints = slice(None)
        known, weights = block.ranges, block.weights
        if weights is not None and not weights.all():
            known, used = None, np.flatnonzero(weights)
        lows, highs = ([ends[b] for b in self._bases] for ends in known) if known else ([], [])
        for key, monomial in islice(self._numbers.items(), len(lows), None):
            values = _values(block, key, monomial)[used]
            lows.append(float(np.fmin.reduce(values, initial=math.inf)))
            highs.append(float(np.fmax.reduce(values, initial=-math.inf)))
        levels = []
        sums = [float(_values(block, k, self._numbers[k])[used].sum()) for k in self._summed]
        for name in self._text:
            column = block.columns[name]
            assert isinstance(column, Factor)
            levels.append(Levels.of(column[used]))
        return Tallies(lows, highs, sums, levels)

    def observed(self, whole: Tallies) -> Observed:
        return Observed(
            dict(zip(self._numbers, zip(whole.lows, whole.highs, strict=True), strict=True)),
            {key.name: total for key, total in zip(self._summed, whole.sums, strict=True)},
            dict(zip(self._text, whole.levels, strict=True)),
        )


def _values(block: Block, key: Expr, monomial: Monomial | None) -> Floats:
    if monomial is None:
        return np.asarray(block.columns[columns_of(key)[0]])
    return monomial_of(monomial, block.numbers)
