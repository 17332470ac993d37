"""Exact quantiles, R's default type 7, of more values than fit in memory."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from reta.data.columns import Floats, Ints

T = TypeVar("T")
HELD = 10_000_000  # values that may be gathered at once
_DIGIT = 16  # bits resolved by each pass
_REACH = 4.5  # standard errors of a sample's quantile, which the true one passes once in 150,000
# How many values there are, how many are below and up to each edge, and those inside, by batch.
_Windows = tuple[int, Ints, Ints, list[list[Floats]]]


class Reduction(Protocol):
    """One pass over some numbers, none of them missing: `task` of each batch, merged."""

    def __call__(self, task: Callable[[Floats], T], merge: Callable[[T, T], T], /) -> T: ...


def quantiles(
    scan: Reduction,
    probabilities: Sequence[float],
    size: int | None = None,
    sample: Floats | None = None,
) -> Floats:
    """`size` is an upper bound on the number of values, where one is known.

    With that and a random `sample` of the values, one pass nearly always does.
    """
    if size is not None and sample is not None and len(sample):
        found = _near_sample(scan, np.asarray(probabilities), size, np.sort(sample))
        if found is not None:
            return found
    if size is not None and size <= HELD:
        values = np.concatenate(scan(lambda batch: [batch], operator.add))
        values.sort()  # vectorised, and so quicker than partitioning at several ranks
        ranks, share = _ranks(len(values), probabilities)
        return _between(values[ranks], share)
    counts = scan(lambda batch: _histogram(_keys(batch), 0), operator.add)
    ranks, share = _ranks(int(counts.sum()), probabilities)
    selected = _select(scan, counts, set(ranks.ravel().tolist()))
    return _between(np.vectorize(selected.__getitem__)(ranks), share)


def _ranks(count: int, probabilities: Sequence[float] | Floats) -> tuple[Ints, Floats]:
    """The ranks on either side of each quantile, and how far it is from the lower."""
    place = (count - 1) * np.asarray(probabilities)
    ranks = np.array([np.floor(place), np.ceil(place)], np.intp)
    return ranks, place - ranks[0]


def _between(ends: Floats, share: Floats) -> Floats:
    low, high = ends
    return np.asarray(np.where(low == high, low, (1 - share) * low + share * high))


def _near_sample(
    scan: Reduction, probabilities: Floats, size: int, ordered: Floats
) -> Floats | None:
    """Keep only the values in a window about each of the sample's quantiles, and count the rest.

    This is the selection of Floyd and Rivest (1975). None if the windows would hold too much, or
    if one misses its quantile.
    """
    reach = _REACH * np.sqrt(probabilities * (1 - probabilities) / len(ordered)) + 2 / len(ordered)
    if 2 * reach.sum() * size > HELD:
        return None
    places = (np.array([probabilities - reach, probabilities + reach]) * len(ordered)).round()
    edges = np.r_[-np.inf, ordered, np.inf][places.clip(0, len(ordered) + 1).astype(np.intp)]
    count, below, upto, kept = scan(partial(_in_windows, edges), _merge_windows)
    ranks, share = _ranks(count, probabilities)
    if (ranks < below[0]).any() or (ranks >= upto[1]).any():
        return None
    ends = np.empty(ranks.shape)
    for i, parts in enumerate(zip(*kept, strict=True)):
        # Values equal to an edge were only counted, for there may be any number of them.
        window = np.concatenate([edges[:, i], *parts])
        window.sort()
        ends[:, i] = window.take(ranks[:, i] - upto[0, i] + 1, mode="clip")
    return _between(ends, share)


def _in_windows(edges: Floats, batch: Floats) -> _Windows:
    ordered = np.sort(batch)
    below, upto = ordered.searchsorted(edges), ordered.searchsorted(edges, "right")
    inside = [ordered[start:stop].copy() for start, stop in zip(upto[0], below[1], strict=True)]
    return len(batch), below, upto, [inside]


def _merge_windows(a: _Windows, b: _Windows) -> _Windows:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]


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
