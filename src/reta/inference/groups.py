"""Name groups of rows by 64-bit keys that are the same in every batch and on every machine."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from reta.data.columns import Column, Factor, Ints, remainders_of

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
            if isinstance(remainders := remainders_of(column), np.ndarray):
                own = own + scrambled(remainders.view(np.uint64))  # which leaves 0 as it is
        keys = scrambled(keys) + own if place else own
    return keys


def grouped(columns: Sequence[Column], size: int) -> tuple[Keys, Ints]:
    """The distinct keys, in no set order, and each row's place among them."""
    if len(columns) == 1 and isinstance(only := columns[0], Factor) and len(only.levels) <= size:
        codes = only.codes + np.intp(1)  # counting them is far quicker than sorting keys
        seen = np.bincount(codes, minlength=len(only.levels) + 1) > 0
        return np.roll(_level_keys(only.levels), 1)[seen], (seen.cumsum() - 1)[codes]
    return np.unique(keys_of(columns, size), return_inverse=True)


@lru_cache(8)
def _level_keys(levels: tuple[str, ...]) -> Keys:
    """The last is that of a missing value."""
    return np.array([*(xxh3_64_intdigest(level.encode()) for level in levels), 0], np.uint64)


def scrambled(keys: Keys) -> Keys:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014), which is one to one."""
    keys = (keys ^ (keys >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(keys ^ (keys >> 31), np.uint64)
