"""Name groups of rows by 64-bit keys that are the same in every batch and on every machine."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from reta.data.columns import Column, Factor

Keys: TypeAlias = NDArray[np.uint64]


def keys_of(columns: Sequence[Column], size: int) -> Keys:
    """Rows share a key when they agree in every column.

    Among ten million groups, the chance that any two others share one is three in a million.
    """
    keys = np.zeros(size, np.uint64)
    for place, column in enumerate(columns):
        if isinstance(column, Factor):
            own = _level_keys(column.levels)[column.codes]
        else:
            own = (column + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
        keys = scrambled(keys) + own if place else own
    return keys


@lru_cache(8)
def _level_keys(levels: tuple[str, ...]) -> Keys:
    """The last is that of a missing value."""
    return np.array([*(xxh3_64_intdigest(level.encode()) for level in levels), 0], np.uint64)


def scrambled(keys: Keys) -> Keys:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014), which is one to one."""
    keys = (keys ^ (keys >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(keys ^ (keys >> 31), np.uint64)
