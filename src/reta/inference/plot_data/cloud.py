"""The points of a scatter plot, from any number of rows, in one pass and bounded memory.

Rows that fall in one cell of a grid are kept as one of them and a count. A cell's sides are powers
of two, so a grid that grows with the data only ever joins whole cells, and the counts stay exact.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from reta.data.columns import Floats, Ints, Mask
from reta.design.block import Block

Limits = tuple[float, float] | None
MOST_DOTS = 10_000  # past this many rows, a plot shows their density
_HELD = 50_000  # points that may wait to be thinned


@dataclass(frozen=True)
class Cloud:
    """The points of a scatter plot, or their counts on a grid if they are many."""

    x: Floats
    y: Floats
    index: Ints  # each point's 0-based row in the data
    group: Ints
    count: Floats  # how many rows each point stands for
    low: Floats  # the least x and y of all those rows
    high: Floats
    cells: tuple[int, int]  # the most that the grid may have, across and up

    @property
    def rows(self) -> int:
        return int(self.count.sum())

    @property
    def is_dense(self) -> bool:
        return self.rows > MOST_DOTS

    def __getitem__(self, chosen: Ints | Mask) -> "Cloud":
        x, y, index, group = self.x[chosen], self.y[chosen], self.index[chosen], self.group[chosen]
        return replace(self, x=x, y=y, index=index, group=group, count=self.count[chosen])

    def side(self, axis: int) -> float:
        """A cell's width or height."""
        low, high = float(self.low[axis]), float(self.high[axis])
        least = max(
            (high - low) / (self.cells[axis] - 1), math.ulp(max(abs(low), abs(high), 1e-290))
        )
        return math.ldexp(1, math.frexp(least)[1])

    def cell(self, axis: int) -> Ints:
        """Each point's column or row of the grid."""
        side = self.side(axis)
        place = np.floor((self.y if axis else self.x) / side) - math.floor(self.low[axis] / side)
        return np.asarray(place, np.intp)

    def thinned(self) -> "Cloud":
        """One point for each group in each cell that holds any."""
        key = (self.group * self.cells[0] + self.cell(0)) * self.cells[1] + self.cell(1)
        counts = np.asarray(np.bincount(key, self.count), np.float64)
        standing = np.empty(len(counts), np.intp)
        standing[key] = np.arange(len(key))
        held = np.flatnonzero(counts > 0)
        return replace(self[standing[held]], count=counts[held])

    def merge(self, other: "Cloud") -> "Cloud":
        both = Cloud(
            np.concatenate([self.x, other.x]),
            np.concatenate([self.y, other.y]),
            np.concatenate([self.index, other.index]),
            np.concatenate([self.group, other.group]),
            np.concatenate([self.count, other.count]),
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
            self.cells,
        )
        return both.thinned() if len(both.x) > _HELD else both


def cloud_of(
    x: Floats,
    y: Floats,
    index: Ints,
    group: Ints | None = None,
    weights: Floats | None = None,
    window: tuple[Limits, Limits] = (None, None),
    cells: tuple[int, int] = (320, 256),
) -> Cloud:
    """The rows of positive weight whose x and y are finite and inside the `window`."""
    shown = np.isfinite(x) & np.isfinite(y)
    if weights is not None:
        shown &= weights > 0
    for values, limits in zip((x, y), window, strict=True):
        if limits is not None:
            shown &= (values >= min(limits)) & (values <= max(limits))
    group = np.zeros(len(x), np.intp) if group is None else group
    if not shown.all():
        x, y, index, group = x[shown], y[shown], index[shown], group[shown]
    low = np.array([x.min(initial=np.inf), y.min(initial=np.inf)])
    high = np.array([x.max(initial=-np.inf), y.max(initial=-np.inf)])
    cloud = Cloud(x, y, index, group, np.ones(len(x)), low, high, cells)
    return cloud.thinned() if len(x) > _HELD else cloud


def merge_each(first: list[Cloud], second: list[Cloud]) -> list[Cloud]:
    return [a.merge(b) for a, b in zip(first, second, strict=True)]


def row_numbers(block: Block) -> Floats:
    return np.asarray(block.index + 1, np.float64)


def slots(codes: Floats, group: Ints | int, groups: int) -> Floats:
    """Where each group stands on a factor's axis: side by side around the level's own place."""
    return codes + (group - (groups - 1) / 2) * 0.8 / groups


def jittered(codes: Floats, index: Ints, group: Ints, groups: int) -> Floats:
    """Rows spread across their slot by the golden ratio: evenly, and the same in every drawing."""
    return slots(codes, group, groups) + (index * 0.6180339887498949 % 1 - 0.5) * 0.4 / groups
