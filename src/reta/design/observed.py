"""The range, mean or levels of what predicts, over the rows of positive weight.

They are found in the fit's own first pass, so that nothing later needs the rows for them.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Batch, Factor, Floats, Ints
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
        ranges = {}
        for key, (low, high) in self.ranges.items():
            later = other.ranges[key]
            ranges[key] = min(low, later[0]), max(high, later[1])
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
            if (
                isinstance(kind, Numeric)
                and len(kind.monomials) == 1
                and not isinstance(variable, Name)
            ):
                first, *others = {design.inputs[design.bases[b][0]] for b in kind.monomials[0]}
                if others or not isinstance(first, Name) or first.name in design.roles:
                    self._numbers[variable] = kind.monomials[0]
        has_means = formula.intercept and design.request.weights is None
        plain = {term[0] for term in formula.terms if len(term) == 1 and has_means}
        self._summed = [k for k in self._numbers if isinstance(k, Name) and k not in plain]
        unused = [key for key, monomial in self._numbers.items() if monomial is None]
        self.columns = (*self._text, *columns_of(*unused))

    def whole_columns(self, batch: Batch) -> dict[Expr, Range]:
        """The range in all of a batch's rows of each numeric column, until one is not finite."""
        ranges: dict[Expr, Range] = {}
        for key in (each for each in self._numbers if isinstance(each, Name)):
            values = np.asarray(batch.columns[key.name])
            low = float(np.minimum.reduce(values, initial=math.inf))
            if not (math.isfinite(low) and math.isfinite(high := float(np.maximum.reduce(values)))):
                break
            ranges[key] = low, high
        return ranges

    def __call__(self, block: Block, known: Mapping[Expr, Range] | None = None) -> Observed:
        """`known` are ranges over all the block's rows."""
        used: slice | Ints = slice(None)
        weights = block.weights
        if weights is not None and not weights.all():
            known, used = None, np.flatnonzero(weights)
        ranges, sums, levels = dict(known or {}), {}, {}
        if len(ranges) < len(self._numbers):
            for key, monomial in self._numbers.items():
                if key not in ranges:
                    ranges[key] = _range(_values(block, key, monomial)[used])
        for key in self._summed:
            with np.errstate(all="ignore"):
                sums[key.name] = float(_values(block, key, self._numbers[key])[used].sum())
        for name in self._text:
            column = block.columns[name]
            assert isinstance(column, Factor)
            levels[name] = Levels.of(column[used])
        return Observed(ranges, sums, levels)


def _range(values: Floats) -> Range:
    low = np.fmin.reduce(values, initial=math.inf)
    return float(low), float(np.fmax.reduce(values, initial=-math.inf))


def _values(block: Block, key: Expr, monomial: Monomial | None) -> Floats:
    if monomial is None:
        return np.asarray(block.columns[columns_of(key)[0]])
    values = block.numbers[monomial[0]]
    with np.errstate(all="ignore"):
        for base in monomial[1:]:
            values = values * block.numbers[base]
    return values
