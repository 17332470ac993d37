"""Correlations between each two variables, over the rows that have both."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from reta.data.columns import Batch, Floats, Mask
from reta.data.source import Source
from reta.design.frame import Wanted, frame_of, numeric
from reta.formula.evaluate import Knowledge
from reta.formula.syntax import Expr, columns_of
from reta.inference.correlation.spearman import ranks, spearman_p_value
from reta.inference.distributions import checked_level, t_p_value
from reta.messages import DataError, _
from reta.solve.products import gram_of
from reta.threads import ordered_map

MOST_RANKED = 100_000_000
_BATCH_VALUES = 2**19
_SAFE = 1e30  # values within this of their unit leave room for the product of two sums of squares
_STRIP = 64  # rows of a matrix of all pairs, to keep its temporaries in the cache
_EARLY = 101  # values whose median is a batch's origin


@dataclass(frozen=True)
class Variables:
    """The columns or expressions to be correlated."""

    exprs: tuple[Expr, ...]
    subset: Expr | None
    learned: Knowledge

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return columns_of(*self.exprs, *filter(None, [self.subset]))

    @property
    def batch_rows(self) -> int:
        return max(_BATCH_VALUES // (len(self.exprs) + 2), 4096)

    @cached_property
    def _wanted(self) -> Wanted:
        return Wanted(self.exprs, [(place, 0) for place in range(len(self.exprs))])

    def whole(self, batch: Batch) -> Floats | None:
        """A row for each variable, perhaps in the batch's own memory, or None if any has a gap."""
        frame = frame_of(self.exprs, self.subset, batch, self.learned, self._wanted)
        return frame.numbers if frame.kept is None else None

    def values(self, batch: Batch) -> Floats:
        """A row for each variable, with NaN where it is missing or outside the subset."""
        values = np.empty((len(self.exprs), batch.size))
        for row, expr in zip(values, self.exprs, strict=True):
            frame = frame_of((expr,), self.subset, batch, self.learned)
            column = numeric(expr, frame.values[0][0])
            if frame.kept is None:
                row[:] = column
            else:
                row[:] = np.nan
                row[frame.kept] = column[frame.kept]
        return values


@dataclass(frozen=True)
class _Moments:
    """Mergeable sums for each pair of variables.

    Entry (i, j) is about variable i, in its `unit` and from its `origin`, where j is present.
    While nothing is missing, j does not matter: `n` is 1 × 1, and `mean` and `squares` are columns.
    """

    origin: Floats
    unit: Floats
    n: Floats
    mean: Floats
    squares: Floats
    products: Floats

    @classmethod
    def of(cls, values: Floats) -> "_Moments":
        """`values` is overwritten."""
        absent = np.isnan(values)
        if not absent.any():
            return cls.of_whole(values)
        origin = np.vstack(
            [_middle(row[~gaps][None]) for row, gaps in zip(values, absent, strict=True)]
        )
        values -= origin
        values[absent] = 0
        return cls._of_centred(origin, values, absent)

    @classmethod
    def of_whole(cls, values: Floats) -> "_Moments":
        """Nothing is missing from `values`, which is overwritten."""
        values -= (origin := _middle(values))
        return cls._of_centred(origin, values, None)

    @classmethod
    def _of_centred(cls, origin: Floats, centred: Floats, absent: Mask | None) -> "_Moments":
        unit = np.ones_like(origin)
        with np.errstate(all="ignore"):
            products = gram_of(centred)
        if not all(_SAFE**-2 < each < _SAFE**2 for each in products.diagonal().tolist()):
            largest = np.abs(centred).max(1, initial=0, keepdims=True)
            unit = np.ldexp(1.0, np.frexp(np.maximum(largest, 1e-300))[1] - 1)
            centred /= unit
            products = gram_of(centred)
        if absent is None:
            n, sums = np.array([[centred.shape[1]]], np.float64), centred.sum(1, keepdims=True)
            raw = products.diagonal()[:, None]
        else:
            has_gaps = absent.any(1)  # the other variables share one row of marks
            marks = np.vstack([np.ones(absent.shape[1]), ~absent[has_gaps]])
            own = has_gaps.cumsum() * has_gaps
            n, sums = (marks @ marks.T)[np.ix_(own, own)], (centred @ marks.T)[:, own]
            raw = (np.square(centred, out=centred) @ marks.T)[:, own]
        mean = sums / np.maximum(n, 1)
        squares = raw - sums * mean
        squares[squares <= 1e-14 * raw] = 0
        _add_product(products, -sums, mean)
        return cls(origin, unit, n, mean, squares, products)

    def _in(self, origin: Floats, unit: Floats) -> tuple[Floats, Floats, Floats]:
        ratio = self.unit / unit
        mean = np.where(self.n > 0, self.mean * ratio + (self.origin - origin) / unit, 0)
        if (ratio == 1).all():
            return mean, self.squares, self.products
        return mean, self.squares * ratio**2, self.products * ratio * ratio.T

    def merge(self, other: "_Moments") -> "_Moments":
        """The update of Chan, Golub and LeVeque (1979)."""
        mine, theirs = (each.n.diagonal()[:, None] > 0 for each in (self, other))
        origin = np.where(mine, self.origin, other.origin)
        unit = np.maximum.reduce(
            [self.unit, other.unit, theirs * np.abs(other.origin - origin) / _SAFE]
        )
        with np.errstate(over="ignore"):
            a, b = self._in(origin, unit), other._in(origin, unit)
        n, gap = self.n + other.n, b[0] - a[0]
        share = other.n / np.maximum(n, 1)
        weighted = self.n * share * gap
        squares, products = a[1] + b[1] + weighted * gap, a[2] + b[2]
        _add_product(products, weighted, gap)
        return _Moments(origin, unit, n, a[0] + share * gap, squares, products)

    @property
    def counts(self) -> Floats:
        return np.broadcast_to(self.n, self.products.shape)

    @property
    def r(self) -> Floats:
        r = self.squares * self.squares.T
        np.sqrt(r, out=r)
        r[r == 0] = np.nan
        np.divide(self.products, r, out=r)
        return np.sign(r, out=r, where=(r > 1 - 4e-16) | (r < 4e-16 - 1))


def _add_product(total: Floats, left: Floats, right: Floats) -> None:
    """`total += left * right.T`, where each may be a column."""
    for start in range(0, len(total), _STRIP):
        strip = slice(start, start + _STRIP)
        total[strip] += left[strip] * (right if right.shape[1] == 1 else right[:, strip]).T


def _middle(values: Floats) -> Floats:
    """A column of typical values, one from each row."""
    early = np.sort(values[:, :_EARLY])
    return early[:, [early.shape[1] // 2]] if early.size else np.zeros((len(values), 1))


@dataclass(frozen=True)
class Correlations:
    """The correlation of each pair of variables, in square matrices.

    `r` is NaN where a variable does not vary, and `tied` is for ranks only.
    """

    r: Floats
    n: Floats
    tied: Mask | None = None

    @cached_property
    def t(self) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self.r * np.sqrt((self.n - 2) / ((1 - self.r) * (1 + self.r))))

    @property
    def s(self) -> Floats:
        """Spearman's sum of squared differences of ranks."""
        s = (self.n**3 - self.n) * (1 - self.r) / 6
        return s if self.tied is None else np.where(self.tied, s, s.round())

    @cached_property
    def p(self) -> Floats:
        p = t_p_value(self.t, self.n - 2)  # type: ignore[arg-type]
        if self.tied is not None:
            s = self.s
            for i, j in np.argwhere(~self.tied & ~np.isnan(self.r)):
                exact = spearman_p_value(int(s[i, j]), int(self.n[i, j]))
                p[i, j] = p[i, j] if exact is None else exact
        return p

    def interval(self, level: float) -> tuple[Floats, Floats]:
        """By Fisher's z, which needs four rows."""
        from scipy.special import ndtri

        half = -ndtri((1 - checked_level(level)) / 2) / np.sqrt(
            np.where(self.n > 3, self.n - 3, np.nan)
        )
        with np.errstate(divide="ignore"):
            z = np.arctanh(self.r)
        return np.tanh(z - half), np.tanh(z + half)


def _moments(variables: Variables, batch: Batch) -> _Moments:
    if (rows := variables.whole(batch)) is None:
        return _Moments.of(variables.values(batch))
    return _Moments.of_whole(rows)


def pearson(variables: Variables, source: Source) -> Correlations:
    """One pass, in memory that does not grow with the rows."""
    task = partial(_moments, variables)
    found = source.reduce(variables.columns, task, _Moments.merge, variables.batch_rows)
    return Correlations(found.r, found.counts)


def _paired(variables: Variables, batch: Batch) -> Floats:
    values = variables.values(batch)
    absent = np.isnan(values)
    return values[:, len(values) - np.count_nonzero(absent, axis=0) > 1] if absent.any() else values


def _ranked(row: Floats) -> bool:
    """Replace the values that are present by their ranks, and say whether any are tied."""
    absent = np.isnan(row)
    present = ~absent if absent.any() else slice(None)
    row[present], has_ties = ranks(row[present])
    return has_ties


def spearman(variables: Variables, source: Source) -> Correlations:
    """Ranks need every value at once. A pair with missing values is ranked on its own rows."""
    parts, size = [], 0
    for part in source.map(variables.columns, partial(_paired, variables), variables.batch_rows):
        parts.append(part)
        if (size := size + part.size) > MOST_RANKED:
            message = _(
                "Spearman's correlation ranks the data in memory, up to {limit} values. Use fewer"
                " rows or variables, or Pearson's, which has no limit."
            )
            raise DataError(message.format(limit=MOST_RANKED))
    values = np.hstack(parts)
    del parts
    ties = np.array([*(ordered_map if values.shape[1] > 20_000 else map)(_ranked, values)])
    present = ~np.isnan(values)
    found, tied = _Moments.of(values if present.all() else values.copy()), ties | ties[:, None]
    r, n = found.r, found.counts
    own = n.diagonal()
    for i, j in np.argwhere(n < np.maximum(own, own[:, None])).tolist():
        if i < j:
            (x, x_ties), (y, y_ties) = map(ranks, values[[i, j]][:, present[i] & present[j]])
            r[i, j] = r[j, i] = _Moments.of(np.array([x, y])).r[0, 1]
            tied[i, j] = tied[j, i] = x_ties or y_ties
    return Correlations(r, n, tied)
