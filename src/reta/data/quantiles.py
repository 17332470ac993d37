"""Exact quantiles, R's default type 7, of more values than fit in memory."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from reta.data.columns import Floats

T = TypeVar("T")
HELD = 10_000_000  # values that may be gathered at once
_DIGIT = 16  # bits resolved by each pass


class Reduction(Protocol):
    """One pass over some numbers, none of them missing: `task` of each batch, merged."""

    def __call__(self, task: Callable[[Floats], T], merge: Callable[[T, T], T], /) -> T: ...


def quantiles(scan: Reduction, probabilities: Sequence[float], size: int | None = None) -> Floats:
    """`size` is an upper bound on the number of values, where one is known."""
    if size is not None and size <= HELD:
        values = np.concatenate(scan(lambda batch: [batch], operator.add))
        count = len(values)
    else:
        values, counts = None, scan(lambda batch: _histogram(_keys(batch), 0), operator.add)
        count = int(counts.sum())
    place = (count - 1) * np.asarray(probabilities)
    ranks = np.stack([np.floor(place), np.ceil(place)]).astype(np.intp)
    if values is None:
        found = _select(scan, counts, set(ranks.ravel().tolist()))
        low, high = np.vectorize(found.__getitem__)(ranks)
    else:
        values.sort()  # vectorised, and so quicker than partitioning at several ranks
        low, high = values[ranks]
    share = place - ranks[0]
    return np.asarray(np.where(low == high, low, (1 - share) * low + share * high))


def _keys(values: Floats) -> NDArray[np.uint64]:
    """Unsigned integers that sort as the floats do."""
    bits = np.ascontiguousarray(values).view(np.int64)
    return (bits ^ ((bits >> 63) | np.int64(-(2**63)))).view(np.uint64)


def _value(key: int) -> float:
    return float(np.uint64(key ^ 2**63 if key >> 63 else 2**64 - 1 - key).view(np.float64))


def _histogram(keys: NDArray[np.uint64], known: int) -> NDArray[Any]:
    digits = (keys >> (64 - known - _DIGIT)) & (2**_DIGIT - 1)
    return np.bincount(digits.view(np.int64), minlength=2**_DIGIT)


def _select(scan: Reduction, counts: NDArray[Any], ranks: set[int]) -> dict[int, float]:
    """Radix selection: narrow each rank to a bin of leading bits, until the bin can be sorted."""
    found: dict[int, float] = {}
    wanted = {rank: (0, rank) for rank in ranks}  # the rank's bin, and its place inside
    histograms = {0: counts}
    for known in range(_DIGIT, 65, _DIGIT):
        small: dict[int, bool] = {}
        for rank, (prefix, place) in wanted.items():
            running = np.cumsum(histograms[prefix])
            digit = int(np.searchsorted(running, place, "right"))
            size = int(histograms[prefix][digit])
            wanted[rank] = (prefix << _DIGIT | digit, place - int(running[digit]) + size)
            small[wanted[rank][0]] = size <= HELD // 4
        if known == 64:
            break
        histograms = _look_inside(scan, small, known)
        for rank, (prefix, place) in list(wanted.items()):
            if small[prefix]:
                found[rank] = _value(int(np.partition(histograms[prefix], place)[place]))
                del wanted[rank]
        if not wanted:
            break
    return found | {rank: _value(key) for rank, (key, _place) in wanted.items()}


def _look_inside(scan: Reduction, small: dict[int, bool], known: int) -> dict[int, NDArray[Any]]:
    """The keys of each small bin, and a histogram of the next digit for each large one."""

    def task(batch: Floats) -> dict[int, NDArray[Any]]:
        keys = _keys(batch)
        leading = keys >> (64 - known)
        inside = {prefix: keys[leading == prefix] for prefix in small}
        return {p: keys if small[p] else _histogram(keys, known) for p, keys in inside.items()}

    def merge(a: dict[int, NDArray[Any]], b: dict[int, NDArray[Any]]) -> dict[int, NDArray[Any]]:
        return {p: np.concatenate([a[p], b[p]]) if small[p] else a[p] + b[p] for p in small}

    return scan(task, merge)
