"""Ranks, and the null distribution of Spearman's statistic when there are no ties."""

import math
from functools import cache

import numpy as np

from reta.data.columns import Floats

_MOST_COUNTED = 9
_MOST_EXPANDED = 1290  # R's limit, past which Student's t serves as well


def ranks(values: Floats) -> tuple[Floats, bool]:
    """Ranks from 1, equal values sharing their mean, and whether any are equal."""
    order, found = values.argsort(), np.empty(len(values))
    ordered = values[order]
    rises = ordered[1:] != ordered[:-1]
    if rises.all():
        found[order] = np.arange(1.0, len(values) + 1)
        return found, False
    edges = np.flatnonzero(np.concatenate([[True], rises, [True]]))
    found[order] = np.repeat((edges[:-1] + edges[1:] + 1) / 2, np.diff(edges))
    return found, True


def spearman_p_value(s: int, n: int) -> float | None:
    """Two-sided, for a sum `s` of squared rank differences. None when n is too large."""
    if n > _MOST_EXPANDED:
        return None
    top = (n**3 - n) // 3
    s = max(s, top - s)  # the distribution is symmetric
    tail = _frequencies(n)[s:].sum() / math.factorial(n) if n <= _MOST_COUNTED else _edgeworth(s, n)
    return min(max(2 * float(tail), 0.0), 1.0)


@cache
def _frequencies(n: int) -> Floats:
    """How many permutations give each sum, built up over the sets of ranks already placed."""
    counts = np.zeros((2**n, (n**3 - n) // 3 + 1))
    counts[0, 0] = 1
    for taken in range(2**n - 1):
        for rank in range(n):
            if not taken >> rank & 1:
                counts[taken | 1 << rank] += np.roll(counts[taken], (rank - taken.bit_count()) ** 2)
    return np.array(counts[-1])


def _edgeworth(s: int, n: int) -> float:
    """P(S ≥ s) by the series of Best and Roberts (1975), Applied Statistics 24, 377-379."""
    b, x = 1 / n, (6 * (s - 1) / (n**3 - n) - 1) * math.sqrt(n - 1)
    by_power = (
        0.2274 + 0.2531 * b + 0.1745 * b**2,
        -0.0758 + 0.1033 * b + 0.3932 * b**2,
        -0.0879 * b - 0.0151 * b**2,
        0.0072 * b - 0.0831 * b**2,
        0.0131 * b**2,
        -0.00046 * b**2,
    )
    series = sum(c * x ** (2 * k + 1) for k, c in enumerate(by_power))
    return b * series * math.exp(-x * x / 2) + math.erfc(x / math.sqrt(2)) / 2
