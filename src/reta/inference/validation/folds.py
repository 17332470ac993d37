"""Seeded folds, and the data with one fold given no weight."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import polars as pl

from reta.data.columns import Batch, Ints
from reta.data.source import BATCH_ROWS, Source
from reta.design.block import Block
from reta.design.request import Request
from reta.fit import Fit
from reta.formula.syntax import Chain, Expr, Name, Parens, columns_of
from reta.inference.groups import scrambled

T = TypeVar("T")
_PERIOD = 8191  # rows, after which the folds repeat: a prime, unlike any cycle of a calendar
_WEIGHTS = "(weights)"  # a name that the dot of a formula passes over


@dataclass(frozen=True)
class Folds:
    """Each row's fold, which follows from its number and the seed, and never from the batches.

    `labels` are those of the `rows` listed. With no list they repeat along the data.
    """

    count: int
    labels: Ints
    rows: Ints | None = None

    @classmethod
    def seeded(cls, fit: Fit, count: int, seed: int) -> "Folds":
        """The rows are shuffled and dealt, so the folds are of nearly one size."""
        start = scrambled(np.array([(seed + 1) % 2**64], np.uint64))
        numbers = np.arange(min(fit.nobs, _PERIOD), dtype=np.uint64)
        labels = np.argsort(scrambled(numbers * 0x9E3779B97F4A7C15 + start)) % count
        return cls(count, labels, rows_used(fit) if fit.nobs <= _PERIOD else None)

    @classmethod
    def of_rows(cls, rows: Ints) -> "Folds":
        """A fold for each of these rows."""
        return cls(len(rows), np.arange(len(rows)), rows)

    def of(self, rows: range | Ints) -> Ints:
        """-1 for a row that is in no fold."""
        if self.rows is None and isinstance(rows, range):
            first = rows.start % _PERIOD
            return np.tile(self.labels, (first + len(rows)) // _PERIOD + 1)[first:][: len(rows)]
        index = np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows
        if self.rows is None:
            return self.labels.take(index % _PERIOD)
        places = np.searchsorted(self.rows, index).clip(max=len(self.rows) - 1)
        return np.where(self.rows[places] == index, self.labels[places], -1)

    def members(self, rows: range | Ints) -> Iterator[Ints]:
        """For each fold, the places among `rows` of its own."""
        if self.rows is not None or not isinstance(rows, range):
            labels = self.of(rows).astype(np.int16)
            yield from (np.flatnonzero(labels == fold) for fold in range(self.count))
            return
        starts = np.arange(-(rows.start % _PERIOD), len(rows), _PERIOD)[:, None]
        for own in self._in_a_period:
            places = (starts + own).ravel()
            yield places[places.searchsorted(0) : places.searchsorted(len(rows))]

    @cached_property
    def _in_a_period(self) -> list[Ints]:
        return [np.flatnonzero(self.labels == fold) for fold in range(self.count)]


def rows_used(fit: Fit) -> Ints:
    return np.concatenate([*fit.sample.map(_weighty)])


def _weighty(block: Block) -> Ints:
    return block.index if block.weights is None else block.index[block.weights > 0]


class FoldSource(Source):
    """The data with a column of weights that is zero in one fold, or in all the others.

    Rows of weight zero keep their numbers and their levels, so every fold has the same design.
    """

    def __init__(self, whole: Source, folds: Folds, fold: int, is_training: bool) -> None:
        self._whole, self._weighed = whole, partial(_weighed, folds, fold, is_training)
        self.names = tuple(dict.fromkeys([*whole.names, _WEIGHTS]))
        self.reading, self.nrows, self.stored_index = whole.reading, whole.nrows, whole.stored_index

    def _own(self, columns: Sequence[str]) -> list[str]:
        return [name for name in columns if name in self._whole.names]

    def map(
        self, columns: Sequence[str], task: Callable[[Batch], T], rows: int = BATCH_ROWS
    ) -> Iterator[T]:
        return self._whole.map(self._own(columns), partial(_after, self._weighed, task), rows)

    def head(self, columns: Sequence[str]) -> Batch:
        return self._weighed(self._whole.head(self._own(columns)))

    def frames(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        return self._whole.frames(None if columns is None else self._own(columns))

    def dtype(self, name: str) -> pl.DataType:
        return pl.Float64() if name == _WEIGHTS else self._whole.dtype(name)


def _after(first: Callable[[Batch], Batch], task: Callable[[Batch], T], batch: Batch) -> T:
    return task(first(batch))


def _weighed(folds: Folds, fold: int, is_training: bool, batch: Batch) -> Batch:
    is_in = (folds.of(range(batch.start, batch.start + batch.size)) == fold) != is_training
    weights = is_in * np.asarray(batch.columns.get(_WEIGHTS, 1.0))
    return replace(batch, columns=batch.columns | {_WEIGHTS: weights})


def on_folds(request: Request) -> Request:
    """The same request, weighted as a `FoldSource` says."""
    weights: Expr = Name(_WEIGHTS)
    if request.weights is not None and _WEIGHTS not in columns_of(request.weights):
        weights = Chain((Parens(request.weights), weights), ("*",))
    return replace(request, weights=weights)
