"""What a function may ask about its first argument, over all the rows of the data.

As in R, that is before `subset` and before rows with other missing values are dropped.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias, TypeVar

import numpy as np
import polars as pl

from reta.data.collation import collation_key
from reta.data.columns import Batch, Factor, Floats, split_number
from reta.data.quantiles import quantiles
from reta.data.source import Source
from reta.formula.syntax import Call, Expr, Name, unwrapped
from reta.formula.terms import MAX_COLUMNS
from reta.formula.values import Misuse, Value, as_factor, as_number
from reta.messages import _

T = TypeVar("T")
Learned: TypeAlias = float | tuple[float, ...] | Callable[..., Value]


@dataclass(frozen=True)
class Levels:
    """The levels seen so far, with how many rows hold each. Merges across batches."""

    counts: dict[str, int]
    kind: Factor  # without rows: says how the levels are ordered

    @classmethod
    def of(cls, factor: Factor) -> "Levels":
        counts = np.bincount(factor.codes + 1, minlength=len(factor.levels) + 1)[1:]
        seen = np.flatnonzero(counts)[: MAX_COLUMNS + 1]
        declared = factor.levels if factor.order == "declared" else ()
        kind = Factor(np.empty(0, np.intp), declared, factor.order, factor.role)
        names = map(factor.levels.__getitem__, seen.tolist())
        return cls(dict(zip(names, counts[seen].tolist(), strict=True)), kind)

    def merge(self, other: "Levels") -> "Levels":
        if not other.counts or len(self.counts) > MAX_COLUMNS:  # already too many to fit
            return self
        counts = dict(self.counts)
        for level, count in other.counts.items():
            counts[level] = counts.get(level, 0) + count
        if not self.counts or self.kind.levels == other.kind.levels:
            return Levels(counts, other.kind)
        # Batches that declare different orders declare none.
        kind = self.kind
        return Levels(counts, Factor(kind.codes, (), "text", kind.role))

    def in_order(self, keep_unused: bool = False) -> tuple[str, ...]:
        kind = self.kind
        if kind.order == "declared":
            return tuple(level for level in kind.levels if keep_unused or level in self.counts)
        key = split_number if kind.order == "number" else collation_key
        return tuple(sorted(self.counts, key=key))


@dataclass(frozen=True)
class Argument:
    """A function's first argument, which can be summarised over all the rows."""

    source: Source
    columns: tuple[str, ...]
    value: Callable[[Batch], Value]
    expr: Expr | None = None

    @property
    def is_date(self) -> bool:
        """Dates are days in arithmetic, but keep their spelling as categories."""
        expr = self.expr and unwrapped(self.expr)
        if not isinstance(expr, Name):
            return isinstance(expr, Call) and expr.name == "as.Date"
        is_text = isinstance(self.peek(), Factor)
        return not is_text and self.source.dtype(expr.name) in (pl.Date, pl.Datetime)

    def peek(self) -> Value:
        return self.value(self.source.head(self.columns))

    def scan(self, task: Callable[[Floats], T], merge: Callable[[T, T], T], /) -> T:
        """One pass over the finite values."""
        value = self.value

        def each(batch: Batch) -> T:
            x = np.broadcast_to(as_number(value(batch)), batch.size)
            finite = np.isfinite(x)
            return task(x if finite.all() else x[finite])

        return self.source.reduce(self.columns, each, merge)

    def levels(self) -> Levels:
        value = self.value
        return self.source.reduce(
            self.columns, lambda batch: Levels.of(as_factor(value(batch))), Levels.merge
        )

    def range(self) -> tuple[float, float]:
        low, high = self.scan(
            lambda x: (float(x.min(initial=np.inf)), float(x.max(initial=-np.inf))),
            lambda a, b: (min(a[0], b[0]), max(a[1], b[1])),
        )
        if low > high:
            raise Misuse(_("All its values are missing."))
        return low, high

    def moments(self) -> tuple[int, float, float]:
        """The count, the mean, and the root of the sum of squares about the mean."""
        count, mean, spread = self.scan(_moments, _pool)
        if not count:
            raise Misuse(_("All its values are missing."))
        return count, float(mean), spread

    def quantiles(
        self, probabilities: Sequence[float], within: tuple[float, float] = (-np.inf, np.inf)
    ) -> Floats:
        def inside(task: Callable[[Floats], T], merge: Callable[[T, T], T], /) -> T:
            return self.scan(lambda x: task(x[(x >= within[0]) & (x <= within[1])]), merge)

        return quantiles(inside, probabilities, self.source.nrows)


# The mean is a fraction, so that it rounds the same way however the rows were cut into batches.
_Moments = tuple[int, Fraction, float]


def _moments(x: Floats) -> _Moments:
    if not len(x):
        return 0, Fraction(0), 0.0
    rough = float((x / len(x)).sum())
    deviations = x - rough
    deviations -= (correction := float(deviations.mean()))
    unit = float(np.abs(deviations).max()) or 1.0
    spread = unit * float(np.linalg.norm(deviations / unit))
    return len(x), Fraction(rough) + Fraction(correction), spread


def _pool(a: _Moments, b: _Moments) -> _Moments:
    """Chan, Golub and LeVeque (1979)."""
    if not (a[0] and b[0]):
        return a if a[0] else b
    count, gap = a[0] + b[0], b[1] - a[1]
    between = float(gap) * math.sqrt(a[0] * b[0] / count)
    return count, a[1] + gap * b[0] / count, math.hypot(a[2], b[2], between)
