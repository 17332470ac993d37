"""A Dask DataFrame: workers reduce their own partitions, and only the small results travel."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any, TypeVar

import polars as pl
from dask import compute, delayed
from xxhash import xxh3_64_intdigest

from reta.data.columns import Batch
from reta.data.convert import to_series
from reta.data.memory import MemorySource
from reta.data.source import BATCH_ROWS, HEAD_ROWS, Source, changed
from reta.data.stream import fingerprints, progress
from reta.data.threads import merge_pairwise, single_threaded_blas
from reta.messages import DataError, current_language, language

T = TypeVar("T")
_AT_ONCE = 8  # partitions whose row-by-row results are fetched together
Stamp = tuple[int, list[int]]  # a partition's rows, and a digest of each column


@dataclass(frozen=True)
class _Job:
    """What a worker does with one partition."""

    columns: Sequence[str]
    work: Callable[[pl.DataFrame, int], Any]
    lang: str

    def run(self, partition: Any, start: int) -> tuple[Any, list[Stamp]]:
        with language(self.lang), single_threaded_blas():
            frame = _as_polars(partition, self.columns)
            digests = [xxh3_64_intdigest(fingerprints(column)) for column in frame]
            return self.work(frame, start), [(frame.height, digests)]


def _as_polars(partition: Any, columns: Sequence[str]) -> pl.DataFrame:
    series = [to_series(name, partition[name]) for name in columns]
    return pl.DataFrame([s.fill_nan(None) if s.dtype.is_float() else s for s in series])


def _each_batch(task: Callable[[Batch], T], rows: int, frame: pl.DataFrame, start: int) -> list[T]:
    source = MemorySource(frame, frame.height, private=True)
    return [task(batch()) for batch in source.batches(frame.columns, rows, start)]


def _reduced(each: Callable[..., list[T]], merge: Callable[[T, T], T], *partition: Any) -> T:
    return merge_pairwise(each(*partition), merge)


def _join(merge: Callable[[T, T], T], a: tuple[T, Any], b: tuple[T, Any]) -> tuple[T, Any]:
    return merge(a[0], b[0]), a[1] + b[1]


class DaskSource(Source):
    def __init__(self, frame: Any) -> None:
        frame = (
            frame.rename(columns=str) if any(type(c) is not str for c in frame) else frame.copy()
        )
        # Each partition has its own unknown categories, so they declare no order.
        unknown = [
            c for c in frame.columns if frame[c].dtype == "category" and not frame[c].cat.known
        ]
        self._frame = frame.astype(dict.fromkeys(unknown, object)) if unknown else frame
        self.names = tuple(frame.columns)
        self._sizes: dict[int, int] = {}
        self._digests: dict[tuple[int, str], int] = {}
        self._heads: dict[tuple[str, ...], pl.DataFrame] = {}

    def _partitions(self, columns: Sequence[str]) -> list[Any]:
        return list(self._frame[list(columns)].to_delayed())

    def _jobs(self, columns: Sequence[str], work: Callable[[pl.DataFrame, int], Any]) -> list[Any]:
        """Until a pass has counted the partitions' rows, each is taken to start at row 0."""
        job = delayed(_Job(columns, work, current_language()), traverse=False)
        partitions = self._partitions(columns)
        starts = accumulate((self._sizes.get(i, 0) for i in range(len(partitions))), initial=0)
        run = delayed(_Job.run)
        return [
            run(job, partition, start) for partition, start in zip(partitions, starts, strict=False)
        ]

    def _check(self, columns: Sequence[str], stamps: list[Stamp], first: int = 0) -> None:
        for i, (size, digests) in enumerate(stamps, first):
            for name, digest in zip(columns, digests, strict=True):
                same_size = self._sizes.setdefault(i, size) == size
                if self._digests.setdefault((i, name), digest) != digest or not same_size:
                    raise changed(name)

    def _count_rows(self, columns: Sequence[str]) -> None:
        if self.nrows is None:
            self._sizes = dict(enumerate(compute(*map(delayed(len), self._partitions(columns)))))
            self.nrows = sum(self._sizes.values())

    def reduce(
        self,
        columns: Sequence[str],
        task: Callable[[Batch], T],
        merge: Callable[[T, T], T],
        rows: int = BATCH_ROWS,
    ) -> T:
        jobs = self._jobs(columns, partial(_reduced, partial(_each_batch, task, rows), merge))
        try:
            result: T
            result, stamps = merge_pairwise(jobs, delayed(partial(_join, merge))).compute()
        except DataError:
            if self.nrows is not None:
                raise
            self._count_rows(columns)  # so that the error comes again with the right row number
            return self.reduce(columns, task, merge, rows)
        self._check(columns, stamps)
        self.nrows = sum(self._sizes.values())
        return result

    def _fetch(self, columns: Sequence[str], work: Callable[[pl.DataFrame, int], T]) -> Iterator[T]:
        self._count_rows(columns)
        jobs = self._jobs(columns, work)
        with progress() as bar:
            for first in range(0, len(jobs), _AT_ONCE):
                for i, (result, stamps) in enumerate(
                    compute(*jobs[first : first + _AT_ONCE]), first
                ):
                    self._check(columns, stamps, i)
                    bar.update((i + 1) / len(jobs) - bar.n)
                    yield result

    def map(
        self, columns: Sequence[str], task: Callable[[Batch], T], rows: int = BATCH_ROWS
    ) -> Iterator[T]:
        for results in self._fetch(columns, partial(_each_batch, task, rows)):
            yield from results

    def frames(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        return self._fetch(columns or self.names, lambda frame, _start: frame)

    def head(self, columns: Sequence[str]) -> Batch:
        key = next((key for key in self._heads if {*columns} <= {*key}), tuple(columns))
        if key not in self._heads:
            frames: list[pl.DataFrame] = []
            for partition in self._partitions(columns):
                frames.append(_as_polars(partition.head(HEAD_ROWS).compute(), columns))
                if sum(map(len, frames)) >= HEAD_ROWS:
                    break
            self._heads[key] = pl.concat(frames, how="vertical_relaxed")
        frame = self._heads[key]
        return MemorySource(frame, frame.height, private=True).head(columns)

    def dtype(self, name: str) -> pl.DataType:
        kind = to_series(name, self._frame._meta_nonempty[name]).dtype
        return pl.String() if kind == pl.Object else kind
