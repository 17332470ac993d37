"""A uniform sample of a stream's rows, drawn while a pass reads them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from reta.data.columns import Batch
from reta.data.memory import MemorySource

MOST_VALUES = 2**20


class RandomRows:
    """Rows that each had the same chance, which is halved whenever they become too many."""

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns, self._chance = set(columns), 1 / 16
        self._frames: list[pl.DataFrame] = []
        self._rows = 0
        self._random = np.random.default_rng(0)

    def has(self, columns: Sequence[str]) -> bool:
        return bool(self._rows) and self._columns.issuperset(columns)

    def add(self, frame: pl.DataFrame) -> None:
        self._keep(frame, self._chance)
        if self._rows * len(self._columns) > MOST_VALUES:
            frames, self._frames, self._rows = self._frames, [], 0
            self._chance /= 2
            self._keep(pl.concat(frames, how="vertical_relaxed"), 0.5)

    def _keep(self, frame: pl.DataFrame, chance: float) -> None:
        if count := self._random.binomial(frame.height, chance):
            chosen = self._random.choice(frame.height, count, replace=False, shuffle=False)
            self._frames.append(frame[np.sort(chosen)])
            self._rows += count

    def batch(self, columns: Sequence[str]) -> Batch:
        frame = pl.concat(self._frames, how="vertical_relaxed")
        (whole,) = MemorySource(frame, frame.height, private=True).batches(columns, frame.height)
        return whole()
