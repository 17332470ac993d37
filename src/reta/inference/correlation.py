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
from reta.inference.distributions import checked_level, t_p_value
from reta.inference.spearman import ranks, spearman_p_value
from reta.messages import DataError, _

MOST_RANKED = 100_000_000
_BATCH_VALUES = 2**19


@dataclass(frozen=True)
class Variables:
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
        values = np.full((len(self.exprs), batch.size), np.nan)
        for row, expr in zip(values, self.exprs, strict=True):
            frame = frame_of((expr,), self.subset, batch, self.learned)
            kept = slice(None) if frame.kept is None else frame.kept
            row[kept] = numeric(expr, frame.values[0][0])[kept]
        return values


@dataclass(frozen=True)
class _Moments:
    """Entry (i, j) is about variable i, in its `unit` and from its `origin`, where j is present."""

    origin: Floats
    unit: Floats
    n: Floats
    mean: Floats
    squares: Floats
    products: Floats

    @classmethod
    def of(cls, values: Floats) -> "_Moments":
        present = ~np.isnan(values)
        is_whole = bool(present.all())
        origin = np.zeros((len(values), 1))
        for i, row in enumerate(values):
            early = np.sort((row if is_whole else row[present[i]])[:101])
            origin[i] = early[len(early) // 2] if len(early) else 0
        centred = values - origin if is_whole else np.where(present, values - origin, 0)
        largest = np.abs(centred).max(1, initial=0, keepdims=True)
        unit = np.ldexp(1.0, np.frexp(np.maximum(largest, 1e-300))[1] - 1)
        centred /= unit
        products, square = centred @ centred.T, np.ones((len(values), len(values)))
        if is_whole:
            n, sums = square * values.shape[1], square * centred.sum(1, keepdims=True)
            raw = square * products.diagonal()[:, None]
        else:
            marks = present.T.astype(np.float64)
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
    """Square matrices. `r` is NaN where a variable does not vary, and `tied` is for ranks only."""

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
    return values[:, np.count_nonzero(~np.isnan(values), axis=0) > 1]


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
    present, ties = ~np.isnan(values), np.zeros(len(values), np.bool_)
    for i, row in enumerate(values):
        row[present[i]], ties[i] = ranks(row[present[i]])
    found, tied = _Moments.of(values), ties | ties[:, None]
    r, n = found.r, found.n
    for i, j in combinations(range(len(values)), 2):
        if n[i, j] < max(n[i, i], n[j, j]):
            (x, x_ties), (y, y_ties) = map(ranks, values[[i, j]][:, present[i] & present[j]])
            r[i, j] = r[j, i] = _Moments.of(np.array([x, y])).r[0, 1]
            tied[i, j] = tied[j, i] = x_ties or y_ties
    return Correlations(r, n, tied)
