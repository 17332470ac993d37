"""How unlikely it is that a row equals a statistic of other rows by chance.

Evidence is counted in digits: d digits is a chance of 10⁻ᵈ. A value that equals a sum to its last
place has a digit for each place, since an observation of that size could as well have had any
other. It has more for being larger than all it adds up, as judged under a tail as heavy as that of
the sizes of cities (Pareto's, with index 1). Columns may be correlated, so each further one that
agrees counts for less.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reta.reader.locating.figures import Figures, Flags, Floats, Ints

ROUNDING = 0.005  # the most, as a share of a sum, that rounding its terms is taken to explain
_FURTHER_COLUMN = 0.7
_NAMED_SUM = 0.5  # the digits of a sum however small, in a row that is named like one


class GroupSums(NamedTuple):
    """Of some groups of rows, by column."""

    total: Floats
    size: Ints
    nonzero: Ints
    low: Floats
    high: Floats


class Agreement(NamedTuple):
    """Of each row with its group."""

    digits: Floats
    is_sum: Flags  # some column is a sum, and not only a mean
    nearly: Floats  # the digits of its best column as a sum, to within a tenth
    holds: Flags  # most columns agree, however likely that is


class RunningSums:
    """The sums of any run of rows, not counting those `without`."""

    def __init__(self, figures: Figures, without: Ints | None = None) -> None:
        values, counts = np.nan_to_num(figures.values), figures.counts.copy()
        if without is not None:
            values[without], counts[without] = 0, 0
        each = np.where(counts > 0, values / np.maximum(counts, 1), np.nan)
        self.total, self._count = _from_zero(values), _from_zero(counts)
        self._nonzero = _from_zero(counts * (values != 0))
        self._low, self._high = np.fmin.accumulate(each), np.fmax.accumulate(each)

    def between(self, starts: Ints | int, stops: Ints) -> GroupSums:
        """The extremes are those of all the rows so far, which can only weaken the evidence."""
        total, count, nonzero = (
            run[stops] - run[starts] for run in (self.total, self._count, self._nonzero)
        )
        return GroupSums(total, count, nonzero, self._low[stops - 1], self._high[stops - 1])


def sums_without(figures: Figures, rows: Ints) -> GroupSums:
    """Of all the other rows, as one group."""
    return RunningSums(figures, rows).between(0, np.array([len(figures)]))


def _from_zero(values: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])


def last_place(values: Floats) -> Floats:
    """0.01 for 2.25, and 100 for 1,500. Past ten digits, what is left may be rounding error."""
    size = np.abs(np.where(np.isfinite(values) & (values != 0), values, 1))
    tenth = 10.0 ** (np.floor(np.log10(size)) - 9)
    common = np.gcd(np.round(size / tenth).astype(np.int64), 10**9)
    twos = np.log2(common & -common).round()
    fives = (np.log(common / 2**twos) / np.log(5)).round()
    return np.asarray(tenth * 10 ** np.minimum(twos, fives))


def steps(values: Floats) -> Floats:
    """The unit of which each column's values are multiples, or most are: 25 for 0, 50 and 75."""
    values = np.nan_to_num(values[:200])
    places = np.sort(np.where(values != 0, last_place(values), np.inf), axis=0)
    usual = places[(values != 0).sum(axis=0) // 3, np.arange(values.shape[1])]
    finest = np.maximum(np.minimum(places[0], 1), 1e-15 * np.abs(values).max(axis=0))
    common = finest * np.gcd.reduce(np.round(values / finest).astype(np.int64), axis=0)
    return np.asarray(np.maximum(common, np.nan_to_num(usual, posinf=1)))


def agreement(values: Floats, groups: GroupSums, step: Floats, labels: Ints | int = 0) -> Agreement:
    """Each row of `values` against the sums or the means of its group, column by column."""
    total, count, nonzero, low, high = groups
    size, place = np.abs(values), last_place(values)
    shown = 0.51 * np.minimum(place, 1)
    peak, error = np.fmax(-low, high), np.abs(values - total)
    # In 1, 2, 3 and in a doubling series, a term is all but the sum of those before it.
    is_series = (np.abs(size / peak - 2) < 0.01) | (
        (count < 4) & (np.abs(size / peak - 1.5) < 0.07)
    )
    is_named, is_named_mean = (np.reshape(np.sign(labels) == sign, (-1, 1)) for sign in (1, -1))
    telling = (nonzero > 1) & (size != peak) & (is_named | ~is_series)
    as_sum = np.log10(size / np.maximum(step, 2 * error)) + np.log10(np.fmax(size / peak, 1))
    as_sum = np.where(telling, np.fmax(as_sum, 0), 0)
    is_sum = error <= np.minimum(shown + 0.6 * step * np.sqrt(count), ROUNDING * size)
    as_sum = np.maximum(as_sum, _NAMED_SUM * (is_named & is_sum & (size > 0) & (count > 1)))

    mean = total / count
    off_mean = np.abs(values - mean)
    is_mean = off_mean <= shown + 1e-9 * size + is_named_mean * 0.6 * step / np.sqrt(count)
    spread = np.fmin((high - low) / 2, 3 * np.fmin(mean - low, high - mean))
    # The centre point of a design is the mean of its other points.
    telling = (count > 2) & (np.abs(values - (low + high) / 2) > shown)
    on_grid = np.abs(values / step - np.round(values / step)) < 1e-6
    window = np.maximum(np.maximum(step * on_grid, place), 2 * off_mean)
    as_mean = np.where(is_mean & telling, np.fmax(np.log10(spread / window), 0), 0)

    columns = -np.sort(-np.maximum(as_sum * is_sum, as_mean))
    differing = (~np.isnan(values) & ~is_sum & ~is_mean).sum(axis=1)
    digits = columns @ _FURTHER_COLUMN ** np.arange(values.shape[1]) - np.log10(1 + differing)
    holds = (is_sum | is_mean).sum(axis=1) > differing
    nearly = np.where(error < 0.1 * (np.abs(total) - peak), as_sum, 0).max(axis=1)
    return Agreement(digits, (as_sum * is_sum > as_mean).any(axis=1), nearly, holds)


def other_statistics(values: Floats, data: Floats) -> Ints:
    """In how many columns each row is one statistic of `data`, if it is in most; else 0."""
    found = np.full((9, data.shape[1]), np.nan)
    for at, column in enumerate(data.T):
        if (n := len(column := column[~np.isnan(column)])) > 1 and np.ptp(column):
            variance, plain = column.var(ddof=1), column.var()
            spreads = [variance, plain, *np.sqrt([variance, plain, variance / n])]
            found[:, at] = [n, column.min(), column.max(), np.median(column), *spreads]
    shown = 0.51 * np.minimum(last_place(values), 1)
    agreeing = (np.abs(values - found[:, None]) <= shown).sum(axis=2).max(axis=0)
    return np.where(2 * agreeing > (~np.isnan(values)).sum(axis=1), agreeing, 0)
