"""A table held in memory: a polars, pandas or Arrow frame, or a dict of columns."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

from reta.data.columns import Batch, Factor, Floats, StackedColumns, equal_runs
from reta.data.convert import Stored, cut, cut_all, store, to_series
from reta.data.source import BATCH_ROWS, HEAD_ROWS, Source, changed
from reta.reader.end_totals import is_total_of_the_rest
from reta.threads import ordered_map, require_polars_threads

if TYPE_CHECKING:
    from reta.reader.reading import Reading

T = TypeVar("T")
COPIED_ROWS = 8192  # up to here, a private copy of a column costs next to nothing
_THREADED_VALUES = 2**20  # with fewer, starting a thread costs more than it saves
_MOST_VALUES = 2**24  # in a batch, which is a copy
_SEARCHED_FORMATS = ("text", "xlsx", "xlsb", "xls", "ods")  # the reader has looked for their totals


class MemorySource(Source):
    """Large numeric columns stay the caller's, so each batch is checked against its first digest.

    `private` says that no one else can reach the columns, as when reta read the file itself.
    `index` is that of the pandas data they came from.
    """

    nrows: int

    def __init__(
        self,
        table: pl.DataFrame | Mapping[str, Any],
        nrows: int,
        reading: "Reading | None" = None,
        private: bool = False,
        index: Any = None,
    ) -> None:
        self.names = tuple(table.columns if isinstance(table, pl.DataFrame) else table)
        self.nrows = nrows
        self.reading, self.index = reading, index
        self._table = table
        self._series_of = table.get_column if isinstance(table, pl.DataFrame) else table.__getitem__
        self._shared = not private and nrows > COPIED_ROWS
        self._stored: dict[str, Stored] = {}
        self._digests: dict[tuple[int, int], dict[str, int]] = {}
        self._head: tuple[tuple[str, ...], StackedColumns] | None = None

    def with_column(self, name: str, values: Any) -> "MemorySource":
        table = {other: self._table[other] for other in self.names} | {name: values}
        wider = MemorySource(table, self.nrows, self.reading, not self._shared, self.index)
        wider.stored_index = self.stored_index
        wider._stored = {key: value for key, value in self._stored.items() if key != name}
        for rows, digests in list(self._digests.items()):
            wider._digests[rows] = {key: value for key, value in digests.items() if key != name}
        return wider

    def unchecked(self) -> "MemorySource":
        same = copy(self)
        same._shared, same._digests = False, {}
        return same

    def _column(self, name: str) -> Stored:
        if (stored := self._stored.get(name)) is None:
            stored = store(name, self._series_of(name))
            if self.nrows <= COPIED_ROWS and not isinstance(stored, Factor):
                stored = stored.copy() if type(stored) is np.ndarray else cut(stored, 0, self.nrows)
            self._stored[name] = stored
        return stored

    def _checked(self, stored: Mapping[str, Stored], start: int, stop: int) -> StackedColumns:
        columns = cut_all(stored, start, stop)
        if self._shared:
            digests = dict(zip(columns.names, map(xxh3_64_intdigest, columns.numbers), strict=True))
            first = self._digests.setdefault((start, stop), digests)
            for name in () if first is digests else digests:
                if first.setdefault(name, digests[name]) != digests[name]:
                    raise changed(name)
        return columns

    def _verify(self, names: Sequence[str]) -> None:
        """Check these columns against every digest that was taken of them."""
        for (start, stop), digests in list(self._digests.items()):
            if known := {name: self._column(name) for name in names if name in digests}:
                self._checked(known, start, stop)

    def batches(
        self, columns: Sequence[str], rows: int, offset: int = 0
    ) -> list[Callable[[], Batch]]:
        """Each batch as a call that cuts it, so that the cutting is threaded too."""

        def batch(start: int) -> Batch:
            stop = min(start + rows, self.nrows)
            return Batch(offset + start, stop - start, self._checked(stored, start, stop))

        rows = min(rows, max(_MOST_VALUES // max(len(columns), 1), HEAD_ROWS))
        if (count := -(-self.nrows // rows)) > 1:
            if self._is_threaded(columns):  # equal batches, which two or four threads share evenly
                count += -count % 4
            rows = -(-self.nrows // count)
        stored = {name: self._column(name) for name in columns}
        # Batches of a new size have no digests of their own yet.
        known = self._digests.get((0, min(rows, self.nrows)), ())
        self._verify([name for name in columns if name not in known])
        return [partial(batch, start) for start in range(0, max(self.nrows, 1), rows)]

    def map(
        self, columns: Sequence[str], task: Callable[[Batch], T], rows: int = BATCH_ROWS
    ) -> Iterator[T]:
        batches = self.batches(columns, rows)
        if len(batches) == 1 and self.is_small:
            return iter([task(batches[0]())])
        is_threaded = len(batches) > 1 and self._is_threaded(columns)
        return ordered_map(lambda batch: task(batch()), batches, is_threaded)

    def _is_threaded(self, columns: Sequence[str]) -> bool:
        return self.nrows > BATCH_ROWS or self.nrows * len(columns) > _THREADED_VALUES

    @property
    def is_small(self) -> bool:
        return self.nrows <= COPIED_ROWS

    def head(self, columns: Sequence[str]) -> Batch:
        return Batch(0, self.nrows if self.is_small else HEAD_ROWS, self._first_rows(columns))

    def _first_rows(self, columns: Sequence[str]) -> StackedColumns:
        if (head := self._head) is not None and head[0] == columns:
            return head[1]
        if self.nrows > BATCH_ROWS:  # coding text is slow, so its columns share the cores
            new = [name for name in columns if name not in self._stored]
            if len(text := [name for name in new if _may_be_text(self._series_of(name))]) > 1:
                list(ordered_map(self._column, text))
        stored = {name: self._column(name) for name in columns}
        first = cut_all(stored, 0, self.nrows if self.is_small else HEAD_ROWS)
        self._head = tuple(columns), first
        return first

    @np.errstate(all="ignore")
    def end_totals(self, columns: Sequence[str]) -> list[int]:
        if self.nrows < 4 or (self.reading and self.reading.format in _SEARCHED_FORMATS):
            return []
        head = self._first_rows(columns)
        if self.is_small:
            firsts, lasts, sums = head.numbers[:, 0], head.numbers[:, -1], _sums(head.numbers)
        else:  # a total outdoes the other rows, which saves a pass over most columns
            stored = {name: self._column(name) for name in head.names}
            last = cut_all(stored, self.nrows - 1, self.nrows).numbers
            ends, others = np.hstack([head.numbers[:, :1], last]), head.numbers[:, 1:]
            largest = np.fmax(np.fmax.reduce(others, 1), -np.fmin.reduce(others, 1))
            places = np.flatnonzero((np.abs(ends) > largest[:, None]).any(1))
            if not len(places):
                return []
            stored = {head.names[place]: stored[head.names[place]] for place in places}
            runs = equal_runs(self.nrows, BATCH_ROWS // len(stored) + HEAD_ROWS)
            firsts, lasts = ends[places].T
            sums = np.sum([_sums(cut_all(stored, r.start, r.stop).numbers) for r in runs], 0)
        rows, totals = {1: firsts.tolist(), self.nrows: lasts.tolist()}, sums.tolist()
        return [at for at, row in rows.items() if is_total_of_the_rest(row, totals, self.nrows)]

    def frames(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        require_polars_threads()
        yield pl.DataFrame([self._series(name) for name in columns or self.names])

    def _series(self, name: str) -> pl.Series:
        self._verify([name])
        series, kept = to_series(name, self._table[name]), self._stored.get(name)
        if self.nrows <= COPIED_ROWS and isinstance(kept, np.ndarray) and series.dtype.is_numeric():
            now = series.cast(pl.Float64).to_numpy()
            if not np.array_equal(now, kept, equal_nan=True):  # a polars frame over a NumPy array
                series = pl.Series(name, kept)
        may_have_nan = series.dtype.is_float() and math.isnan(series.sum())  # filling is slow
        return series.fill_nan(None) if may_have_nan else series

    def dtype(self, name: str) -> pl.DataType:
        values = self._series_of(name)
        return values.dtype if isinstance(values, pl.Series) else to_series(name, values).dtype


def _sums(numbers: Floats) -> Floats:
    """Of each row's values that are not missing."""
    sums: Floats = np.add.reduce(numbers, 1)
    return np.nansum(numbers, 1) if math.isnan(sum(sums.tolist())) else sums


def _may_be_text(values: Any) -> bool:
    dtype = getattr(values, "dtype", None)
    return (
        dtype == pl.String if isinstance(values, pl.Series) else getattr(dtype, "kind", "O") in "OU"
    )
