"""What each column of a table holds: its kind, missing values, range and levels."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import polars as pl

from reta.data.collation import collation_key
from reta.data.columns import Batch, Column, Factor
from reta.data.source import Source

MOST_LEVELS = 10_000
Kind = Literal["number", "integer", "text", "factor", "logical", "date", "other"]


@dataclass(frozen=True)
class Profile:
    """`low`, `high` and `total` are of numbers, with dates as days. `levels` are of the rest."""

    present: int = 0
    low: float = np.inf
    high: float = -np.inf
    total: float = 0.0
    levels: tuple[str, ...] = ()  # cut short just past MOST_LEVELS

    def merge(self, other: "Profile") -> "Profile":
        levels = self.levels
        if len(levels) <= MOST_LEVELS:
            levels = tuple(dict.fromkeys(levels + other.levels))
        ends = min(self.low, other.low), max(self.high, other.high)
        return Profile(self.present + other.present, *ends, self.total + other.total, levels)


def kind_of(dtype: pl.DataType) -> Kind:
    if dtype.is_integer():
        return "integer"
    if dtype.is_numeric() or dtype in (pl.Null, pl.Duration, pl.Time):
        return "number"
    if dtype.is_temporal():
        return "date"
    kinds: dict[object, Kind] = {pl.Boolean: "logical", pl.Enum: "factor"}
    kinds |= {pl.String: "text", pl.Categorical: "text"}
    return kinds.get(dtype.base_type(), "other")


def profiles(source: Source) -> tuple[int, dict[str, tuple[Kind, Profile]]]:
    """The number of rows, and each column's kind and profile, from one pass."""
    kinds = {name: kind_of(source.dtype(name)) for name in source.names}
    names = [name for name, kind in kinds.items() if kind != "other"]
    rows, found = source.reduce(names, partial(_of_batch, names), _merge) if names else (0, [])
    by_name = dict(zip(names, found, strict=True))
    return rows, {name: (kind, by_name.get(name, Profile(rows))) for name, kind in kinds.items()}


def first_levels(kind: Kind, profile: Profile, count: int) -> list[str]:
    levels = profile.levels
    return list(levels if kind != "text" else sorted(levels, key=collation_key))[:count]


def _of_batch(names: list[str], batch: Batch) -> tuple[int, list[Profile]]:
    return batch.size, [_of_column(batch.columns[name]) for name in names]


def _of_column(column: Column) -> Profile:
    if isinstance(column, Factor):
        counts = np.bincount(column.codes + 1, minlength=1)
        seen = np.flatnonzero(counts[1:])[: MOST_LEVELS + 1].tolist()
        return Profile(int(counts[1:].sum()), levels=tuple(column.levels[i] for i in seen))
    with np.errstate(all="ignore"):
        if np.isnan(total := column.sum()):
            column = column[~np.isnan(column)]
            total = column.sum()
    ends = float(column.min(initial=np.inf)), float(column.max(initial=-np.inf))
    return Profile(len(column), *ends, float(total))


def _merge(a: tuple[int, list[Profile]], b: tuple[int, list[Profile]]) -> tuple[int, list[Profile]]:
    return a[0] + b[0], [first.merge(second) for first, second in zip(a[1], b[1], strict=True)]
