"""The range, mean or levels of what predicts, over the rows of positive weight.

They are found in the fit's own first pass, so that nothing later needs the rows for them.
"""

import math
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Factor, Floats
from reta.design.block import Block
from reta.design.design import Design
from reta.design.parts import Monomial, Numeric
from reta.formula.argument import Levels
from reta.formula.syntax import Expr, Name, columns_of

Range = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Observed:
    """What the predictors were seen to hold. Those of several blocks merge."""

    ranges: dict[Expr, Range]  # of each numeric column, and each variable computed from columns
    sums: dict[str, float]  # of the numeric columns whose mean the cross-products do not give
    levels: dict[str, Levels]  # of the text columns that are not simply a factor of the model

    def merge(self, other: "Observed") -> "Observed":
        ranges = {
            key: (min(low, other.ranges[key][0]), max(high, other.ranges[key][1]))
            for key, (low, high) in self.ranges.items()
        }
        sums = {name: total + other.sums[name] for name, total in self.sums.items()}
        levels = {name: own.merge(other.levels[name]) for name, own in self.levels.items()}
        return Observed(ranges, sums, levels)


class Observer:
    """Finds the `Observed` of a block, which must carry the data's `columns`."""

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
            if isinstance(kind, Numeric) and len(kind.monomials) == 1:
                first, *others = {design.inputs[design.bases[b][0]] for b in kind.monomials[0]}
                if others or not isinstance(first, Name) or first.name in design.roles:
                    self._numbers[variable] = kind.monomials[0]
        has_means = formula.intercept and design.request.weights is None
        plain = {term[0] for term in formula.terms if len(term) == 1 and has_means}
        self._summed = {key for key in self._numbers if isinstance(key, Name)} - plain
        unused = [key for key, monomial in self._numbers.items() if monomial is None]
        self.columns = (*self._text, *columns_of(*unused))

    def __call__(self, block: Block) -> Observed:
        weights = block.weights
        used = slice(None) if weights is None or weights.all() else np.flatnonzero(weights)
        ranges: dict[Expr, Range] = {}
        sums, levels = {}, {}
        for key, monomial in self._numbers.items():
            values = _values(block, key, monomial)[used]
            low = np.fmin.reduce(values, initial=math.inf)
            ranges[key] = float(low), float(np.fmax.reduce(values, initial=-math.inf))
            if key in self._summed and isinstance(key, Name):
                with np.errstate(all="ignore"):
                    sums[key.name] = float(values.sum())
        for name in self._text:
            column = block.columns[name]
            assert isinstance(column, Factor)
            levels[name] = Levels.of(column[used])
        return Observed(ranges, sums, levels)


def _values(block: Block, key: Expr, monomial: Monomial | None) -> Floats:
    if monomial is None:
        return np.asarray(block.columns[columns_of(key)[0]])
    values = block.numbers[monomial[0]]
    with np.errstate(all="ignore"):
        for base in monomial[1:]:
            values = values * block.numbers[base]
    return values
