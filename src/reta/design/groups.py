"""The levels of an absorbed factor, which may be millions, and the level of each row.

Nothing here names or sorts the levels, for no table lists them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reta.data.columns import Column, Factor, Floats, Ints, remainders_of
from reta.formula.syntax import Expr

_SPARE = 2**20  # entries that a table by value may have beyond four for each level


@dataclass(frozen=True, eq=False)
class Groups:
    """An absorbed factor. Some of its levels may have no row that is used."""

    variable: Expr
    levels: tuple[str, ...] | NDArray[Any]  # numbers are sorted, and complex with their remainders

    @classmethod
    def of(cls, variable: Expr, column: Column) -> "Groups":
        if isinstance(column, Factor):
            return cls(variable, column.levels)
        values = np.unique(_exact(column))
        return cls(variable, values[~np.isnan(values)])

    def merge(self, other: "Groups") -> "Groups":
        if self.levels is other.levels:
            return self
        if isinstance(self.levels, tuple) and isinstance(other.levels, tuple):
            return Groups(self.variable, tuple(dict.fromkeys(self.levels + other.levels)))
        return Groups(self.variable, np.union1d(self.levels, other.levels))

    def __len__(self) -> int:
        return len(self.levels)

    def codes(self, column: Column) -> Ints:
        """Each row's place among the levels, or -1. No row may be missing."""
        if isinstance(column, Factor):
            if column.levels is self.levels:
                return column.codes.astype(np.intp, copy=False)
            places = (self._places.get(level, -1) for level in column.levels)
            return np.fromiter(places, np.intp, len(column.levels))[column.codes]
        values, levels = _exact(column), np.asarray(self.levels)
        if self._by_value is None or values.dtype != np.float64:
            codes = np.minimum(np.searchsorted(levels, values), len(levels) - 1)
        else:
            with np.errstate(invalid="ignore"):
                codes = self._by_value.take((values - levels[0]).astype(np.intp), mode="clip")
        codes[levels.take(codes) != values] = -1
        return codes

    @cached_property
    def _places(self) -> dict[str, int]:
        return {level: place for place, level in enumerate(self.levels)}

    @cached_property
    def _by_value(self) -> Ints | None:
        """For whole numbers that lie close together, a table is far quicker than a search."""
        levels = np.asarray(self.levels)
        if levels.dtype != np.float64 or (levels % 1).any():
            return None
        if (span := levels[-1] - levels[0]) > 4 * len(levels) + _SPARE:
            return None
        table = np.zeros(int(span) + 1, np.intp)
        table[(levels - levels[0]).astype(np.intp)] = np.arange(len(levels))
        return table


def _exact(values: Floats) -> NDArray[Any]:
    remainders = remainders_of(values)
    return np.asarray(values + 1j * remainders if np.any(remainders) else values)
