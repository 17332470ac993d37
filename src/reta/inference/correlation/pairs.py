"""Correlations between each two variables, over the rows that have both."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from reta.data.columns import Batch, Floats, Mask
from reta.data.source import Source
from reta.design.frame import frame_of, numeric
from reta.formula.evaluate import Knowledge
from reta.formula.syntax import Expr, columns_of
from reta.inference.correlation.spearman import ranks, spearman_p_value
from reta.inference.distributions import checked_level, t_p_value
from reta.messages import DataError, _
from reta.solve.products import gram_of
from reta.threads import ordered_map

MOST_RANKED = 100_000_000
_BATCH_VALUES = 2**18


@dataclass(frozen=True)
class Variables:
    """The columns or expressions to be correlated."""

    exprs: tuple[Expr, ...]
    subset: Expr | None
    learned: Knowledge

    @property
    def columns(self) -> tuple[str, ...]:
        return columns_of(*self.exprs, *filter(None, [self.subset]))

    @property
    def batch_rows(self) -> int:
        return max(_BATCH_VALUES // (len(self.exprs) + 2), 4096)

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
        is_whole = not absent.any()
        origin = np.zeros((len(values), 1))
        for i, row in enumerate(values):
            early = np.sort((row if is_whole else row[~absent[i]])[:101])
            origin[i] = early[len(early) // 2] if len(early) else 0
        centred = np.subtract(values, origin, out=values)
        if not is_whole:
            centred[absent] = 0
        unit, square = np.ones((len(values), 1)), np.ones((len(values), len(values)))
        with np.errstate(all="ignore"):
            products = gram_of(centred)
        if not all(1e-60 < each < 1e60 for each in products.diagonal().tolist()):
            largest = np.abs(centred).max(1, initial=0, keepdims=True)
            unit = np.ldexp(1.0, np.frexp(np.maximum(largest, 1e-300))[1] - 1)
            centred /= unit
            products = gram_of(centred)
        if is_whole:
            n, sums = square * values.shape[1], square * centred.sum(1, keepdims=True)
            raw = square * products.diagonal()[:, None]
        else:
            marks = (~absent).T.astype(np.float64)
            n, sums, raw = marks.T @ marks, centred @ marks, centred**2 @ marks
        mean = sums / np.maximum(n, 1)
        squares = raw - sums * mean
        squares[squares <= 1e-14 * raw] = 0
        return cls(origin, unit, n, mean, squares, products - sums * mean.T)

    def _in(self, origin: Floats, unit: Floats) -> tuple[Floats, Floats, Floats]:
        ratio = self.unit / unit
        mean = np.where(self.n > 0, self.mean * ratio + (self.origin - origin) / unit, 0)
        return mean, self.squares * ratio**2, self.products * ratio * ratio.T

    def merge(self, other: "_Moments") -> "_Moments":
        """The update of Chan, Golub and LeVeque (1979)."""
        mine, theirs = (each.n.diagonal()[:, None] > 0 for each in (self, other))
        origin = np.where(mine, self.origin, other.origin)
        unit = np.maximum.reduce([self.unit, other.unit, theirs * np.abs(other.origin - origin)])
        with np.errstate(over="ignore"):
            a, b = self._in(origin, unit), other._in(origin, unit)
        n, gap = self.n + other.n, b[0] - a[0]
        share = other.n / np.maximum(n, 1)
        weighted = self.n * share * gap
        sums = a[1] + b[1] + weighted * gap, a[2] + b[2] + weighted * gap.T
        return _Moments(origin, unit, n, a[0] + share * gap, *sums)

    @property
    def r(self) -> Floats:
        spread = np.sqrt(self.squares * self.squares.T)
        r = np.clip(self.products / np.where(spread > 0, spread, np.nan), -1, 1)
        return np.where(np.abs(r) > 1 - 4e-16, np.sign(r), r)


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
    return _Moments.of(variables.values(batch))


def pearson(variables: Variables, source: Source) -> Correlations:
    """One pass, in memory that does not grow with the rows."""
    task = partial(_moments, variables)
    found = source.reduce(variables.columns, task, _Moments.merge, variables.batch_rows)
    return Correlations(found.r, found.n)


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
    r, n = found.r, found.n
    for i, j in combinations(range(len(values)), 2):
        if n[i, j] < max(n[i, i], n[j, j]):
            (x, x_ties), (y, y_ties) = map(ranks, values[[i, j]][:, present[i] & present[j]])
            r[i, j] = r[j, i] = _Moments.of(np.array([x, y])).r[0, 1]
            tied[i, j] = tied[j, i] = x_ties or y_ties
    return Correlations(r, n, tied)
