"""Partitions on Dask workers: each is reduced where it lies, and only small results travel."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any, TypeVar

import polars as pl
from dask import compute, delayed
from dask.base import get_scheduler
from xxhash import xxh3_64

from reta.data.columns import Batch
from reta.data.memory import MemorySource
from reta.data.source import changed
from reta.data.stream import fingerprints
from reta.messages import DataError, current_language, language
from reta.messages.progress import Progress
from reta.threads import merge_pairwise, single_threaded_blas

T = TypeVar("T")
_AT_ONCE = 8  # partitions whose row-by-row results are fetched together
Stamp = tuple[int, list[int]]  # a partition's rows, and a digest of each column
Reader = Callable[[Any, Sequence[str]], Iterator[pl.DataFrame]]
Work = Callable[[pl.DataFrame, int], list[T]]  # given a frame and the number of its first row


@dataclass(frozen=True)
class _Job:
    """What a worker does with one partition."""

    read: Reader
    columns: Sequence[str]
    work: Work[Any]
    finish: Callable[[Iterator[Any]], Any]
    lang: str

    def run(self, partition: Any, start: int) -> tuple[Any, list[Stamp]]:
        digests, rows = [xxh3_64() for _name in self.columns], 0

        def results() -> Iterator[Any]:
            nonlocal rows
            for frame in self.read(partition, self.columns):
                for digest, column in zip(digests, frame, strict=True):
                    digest.update(fingerprints(column))
                yield from self.work(frame, start + rows)
                rows += frame.height

        with language(self.lang), single_threaded_blas():
            result = self.finish(results())
        return result, [(rows, [digest.intdigest() for digest in digests])]


def each_batch(task: Callable[[Batch], T], rows: int, frame: pl.DataFrame, start: int) -> list[T]:
    source = MemorySource(frame, frame.height, private=True)
    return [task(batch()) for batch in source.batches(frame.columns, rows, start)]


def _join(merge: Callable[[T, T], T], a: tuple[T, Any], b: tuple[T, Any]) -> tuple[T, Any]:
    return merge(a[0], b[0]), a[1] + b[1]


def _computed(whole: Any, jobs: list[Any]) -> Any:
    """The value of `whole`, showing what share of the `jobs` behind it is done."""
    with Progress() as progress:

        def count(is_job: bool = True) -> None:
            progress.share = (progress.share or 0) + is_job / len(jobs)

        client = getattr(get_scheduler(), "__self__", None)
        if client is None:
            keys = {job.key for job in jobs}
            after = None, None, None, lambda key, *_state: count(key in keys), None
            return whole.compute(callbacks=[after])
        from distributed import as_completed

        # A job's own future would keep its result on the cluster, so a trivial task stands for it.
        result, *marks = client.compute([whole, *map(delayed(len), jobs)])
        finished = as_completed([result, *marks])
        del marks
        try:
            while next(finished) is not result:
                count()
            return result.result()
        finally:
            client.cancel([result, *finished.futures])


class Cluster:
    """Passes over the `partitions` that hold some columns, which a worker opens with `read`."""

    def __init__(self, partitions: Callable[[Sequence[str]], list[Any]], read: Reader) -> None:
        self._partitions, self._read = partitions, read
        self._sizes: dict[int, int] = {}
        self._digests: dict[tuple[int, str], int] = {}

    @property
    def nrows(self) -> int | None:
        return sum(self._sizes.values()) if self._sizes else None

    def _jobs(self, columns: Sequence[str], work: Work[Any], finish: Any) -> list[Any]:
        """Until a pass has counted the partitions' rows, each is taken to start at row 0."""
        job = delayed(_Job(self._read, columns, work, finish, current_language()), traverse=False)
        partitions = self._partitions(columns)
        starts = accumulate((self._sizes.get(i, 0) for i in range(len(partitions))), initial=0)
        return list(map(partial(delayed(_Job.run), job), partitions, starts))

    def _check(self, columns: Sequence[str], stamps: list[Stamp], first: int = 0) -> None:
        for i, (size, digests) in enumerate(stamps, first):
            for name, digest in zip(columns, digests, strict=True):
                same_size = self._sizes.setdefault(i, size) == size
                if self._digests.setdefault((i, name), digest) != digest or not same_size:
                    raise changed(name)

    def _merged(self, columns: Sequence[str], work: Work[T], merge: Callable[[T, T], T]) -> T:
        jobs = self._jobs(columns, work, partial(merge_pairwise, merge=merge))
        result: T
        result, stamps = _computed(merge_pairwise(jobs, delayed(partial(_join, merge))), jobs)
        self._check(columns, stamps)
        return result

    def _count_rows(self, columns: Sequence[str]) -> None:
        if not self._sizes:
            self._merged(columns[:1], lambda _frame, _start: [0], max)

    def reduce(self, columns: Sequence[str], work: Work[T], merge: Callable[[T, T], T]) -> T:
        """Merged as a tree whose shape depends only on the number of partitions."""
        try:
            return self._merged(columns, work, merge)
        except DataError:
            if self._sizes:
                raise
        self._count_rows(columns)  # so that the error comes again, with the right row number
        return self._merged(columns, work, merge)

    def map(self, columns: Sequence[str], work: Work[T]) -> Iterator[T]:
        self._count_rows(columns)
        jobs = self._jobs(columns, work, list)

        def results(progress: Progress) -> Iterator[T]:
            for first in range(0, len(jobs), _AT_ONCE):
                for i, (found, stamps) in enumerate(compute(*jobs[first:][:_AT_ONCE]), first):
                    self._check(columns, stamps, i)
                    progress.share = (i + 1) / len(jobs)
                    yield from found

        yield from (progress := Progress()).over(results(progress))
