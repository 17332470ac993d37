"""A Dask DataFrame as a Source, on whichever scheduler is in use."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import polars as pl

from reta.data.columns import Batch
from reta.data.convert import to_series
from reta.data.memory import MemorySource
from reta.data.source import BATCH_ROWS, HEAD_ROWS, Source
from reta.data.workers.cluster import Cluster, each_batch
from reta.messages.progress import Progress

T = TypeVar("T")


def _partitions(frame: Any, columns: Sequence[str]) -> list[Any]:
    return list(frame[list(columns)].to_delayed())


def _read(partition: Any, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    series = [to_series(name, partition[name]) for name in columns]
    yield pl.DataFrame([s.fill_nan(None) if s.dtype.is_float() else s for s in series])


class DaskSource(Source):
    """A Dask DataFrame, whose workers reduce their own partitions."""

    def __init__(self, frame: Any) -> None:
        frame = frame.rename(columns=str) if set(map(type, frame.columns)) - {str} else frame.copy()
        # Each partition has its own unknown categories, so they declare no order.
        categories = [name for name, dtype in frame.dtypes.items() if dtype == "category"]
        if unknown := [name for name in categories if not frame[name].cat.known]:
            frame = frame.astype(dict.fromkeys(unknown, "string"))
        self.names, self._frame = tuple(frame.columns), frame
        self._cluster = Cluster(partial(_partitions, frame), _read)
        self._heads: dict[tuple[str, ...], pl.DataFrame] = {}

    def reduce(
        self,
        columns: Sequence[str],
        task: Callable[[Batch], T],
        merge: Callable[[T, T], T],
        rows: int = BATCH_ROWS,
    ) -> T:
        result = self._cluster.reduce(columns, partial(each_batch, task, rows), merge)
        self.nrows = self._cluster.nrows
        return result

    def map(
        self, columns: Sequence[str], task: Callable[[Batch], T], rows: int = BATCH_ROWS
    ) -> Iterator[T]:
        return self._cluster.map(columns, partial(each_batch, task, rows))

    def frames(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        return self._cluster.map(columns or self.names, lambda frame, _start: [frame])

    def head(self, columns: Sequence[str]) -> Batch:
        key = next((key for key in self._heads if {*columns} <= {*key}), tuple(columns))
        if key not in self._heads:
            frames: list[pl.DataFrame] = []
            with Progress():
                for partition in _partitions(self._frame, columns):
                    frames += _read(partition.head(HEAD_ROWS).compute(), columns)
                    if sum(map(len, frames)) >= HEAD_ROWS:
                        break
            self._heads[key] = pl.concat(frames, how="vertical_relaxed")
        frame = self._heads[key]
        return MemorySource(frame, frame.height, private=True).head(columns)

    def dtype(self, name: str) -> pl.DataType:
        kind = to_series(name, self._frame._meta[name]).dtype
        return pl.String() if kind in (pl.Object, pl.Null) else kind
