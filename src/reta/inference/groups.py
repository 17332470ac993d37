"""Name groups of rows by 64-bit keys that are the same in every batch and on every machine."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from reta.data.columns import Column, Factor, Ints, remainders_of

Keys: TypeAlias = NDArray[np.uint64]
_SPARSEST = 8  # possible values for each row, up to which counting is quicker than sorting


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
    only = columns[0] if len(columns) == 1 else None
    if isinstance(only, Factor) and len(only.levels) <= _SPARSEST * size:
        seen, group = _counted(only.codes + np.intp(1))
        return _level_keys(only.levels)[seen - 1], group
    return distinct(keys_of(columns, size))


def distinct(keys: Keys) -> tuple[Keys, Ints]:
    """As `np.unique`, but in no set order. Whole numbers in a narrow range need no sorting."""
    if len(keys) > 500:
        values = keys.view(np.float64)
        with np.errstate(all="ignore"):  # the keys of text are any bits
            low, high = values.min(), values.max()
        if low > -(2.0**52) and high < 2.0**52 and high - low < _SPARSEST * len(keys):
            whole = values.astype(np.intp)
            if (whole.astype(np.float64).view(np.uint64) == keys).all():
                seen, group = _counted(np.subtract(whole, int(low), out=whole))
                return (seen + low).view(np.uint64), group
    return np.unique(keys, return_inverse=True)


def _counted(codes: Ints) -> tuple[Ints, Ints]:
    """The codes that occur, and the place of each row's among them."""
    places = np.bincount(codes)
    seen = np.flatnonzero(places)
    places[seen] = np.arange(len(seen))
    return seen, places.take(codes, mode="clip")


@lru_cache(8)
def _level_keys(levels: tuple[str, ...]) -> Keys:
    """The last is that of a missing value."""
    return np.array([*(xxh3_64_intdigest(level.encode()) for level in levels), 0], np.uint64)


def scrambled(keys: Keys) -> Keys:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014), which is one to one."""
    keys = (keys ^ (keys >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(keys ^ (keys >> 31), np.uint64)
