"""A table held in memory: a polars, pandas or Arrow frame, or a dict of columns."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from reta.data.columns import Batch, Column, Factor, LongIntegers
from reta.data.convert import Stored, cut, cut_all, store, to_series
from reta.data.source import BATCH_ROWS, HEAD_ROWS, Source, changed
from reta.reader.end_totals import is_total_of_the_rest
from reta.threads import ordered_map, require_polars_threads, single_threaded_blas

if TYPE_CHECKING:
    from reta.reader.reading import Reading

T = TypeVar("T")
COPIED_ROWS = 8192  # up to here, a private copy of a column costs next to nothing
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
        self._digests: dict[str, dict[tuple[int, int], int]] = {}

    def with_column(self, name: str, values: Any) -> "MemorySource":
        table = {other: self._table[other] for other in self.names} | {name: values}
        wider = MemorySource(table, self.nrows, self.reading, not self._shared, self.index)
        wider.stored_index = self.stored_index
        wider._stored = {key: value for key, value in self._stored.items() if key != name}
        wider._digests = {key: value for key, value in self._digests.items() if key != name}
        return wider

    def _column(self, name: str) -> Stored:
        if (stored := self._stored.get(name)) is None:
            stored = store(name, self._series_of(name))
            if self.nrows <= COPIED_ROWS and not isinstance(stored, Factor):
                floats = cut(stored, 0, self.nrows)
                stored = deepcopy(stored) if isinstance(floats, LongIntegers) else np.array(floats)
            self._stored[name] = stored
        return stored

    def _checked(self, stored: Mapping[str, Stored], start: int, stop: int) -> dict[str, Column]:
        columns = cut_all(stored, start, stop)
        for name, column in columns.items() if self._shared else ():
            if not isinstance(column, Factor):
                digest = xxh3_64_intdigest(column.data)
                if self._digests.setdefault(name, {}).setdefault((start, stop), digest) != digest:
                    raise changed(name)
        return columns

    def _verify(self, name: str) -> None:
        for start, stop in list(self._digests.get(name, ())):
            self._checked({name: self._column(name)}, start, stop)

    def batches(
        self, columns: Sequence[str], rows: int, offset: int = 0
    ) -> list[Callable[[], Batch]]:
        """Each batch as a call that cuts it, so that the cutting is threaded too."""

        def batch(start: int) -> Batch:
            stop = min(start + rows, self.nrows)
            return Batch(offset + start, stop - start, self._checked(stored, start, stop))

        count = -(-self.nrows // rows)
        if count > 1:  # equal batches, in a number that two or four threads share evenly
            rows = -(-self.nrows // (count + -count % 4))
        stored = {name: self._column(name) for name in columns}
        for name in columns:
            if name in self._digests and (0, min(rows, self.nrows)) not in self._digests[name]:
                self._verify(name)  # batches of a new size have no digests of their own yet
        return [partial(batch, start) for start in range(0, max(self.nrows, 1), rows)]

    def map(
        self, columns: Sequence[str], task: Callable[[Batch], T], rows: int = BATCH_ROWS
    ) -> Iterator[T]:
        batches = self.batches(columns, rows)
        if len(batches) > 1:
            return ordered_map(lambda batch: task(batch()), batches)
        if self.nrows <= COPIED_ROWS:
            return iter([task(batches[0]())])
        with single_threaded_blas():
            return iter([task(batches[0]())])

    @property
    def is_small(self) -> bool:
        return self.nrows <= COPIED_ROWS

    def head(self, columns: Sequence[str]) -> Batch:
        size = self.nrows if self.is_small else HEAD_ROWS
        if self.nrows > BATCH_ROWS:  # coding text is slow, so its columns share the cores
            new = [name for name in columns if name not in self._stored]
            if len(text := [name for name in new if _may_be_text(self._table[name])]) > 1:
                list(ordered_map(self._column, text))
        return Batch(0, size, cut_all({name: self._column(name) for name in columns}, 0, size))

    @np.errstate(all="ignore")
    def end_totals(self, columns: Sequence[str]) -> list[int]:
        if self.nrows < 4 or (self.reading and self.reading.format in _SEARCHED_FORMATS):
            return []
        firsts, lasts, sums = [], [], []
        for stored in map(self._column, columns):
            if isinstance(stored, Factor):
                continue
            first, last = float(stored[0] or 0), float(stored[-1] or 0)
            if self.nrows > COPIED_ROWS:  # a total outdoes the other rows, which saves a pass
                largest = np.fmax.reduce(np.abs(np.asarray(cut(stored, 1, HEAD_ROWS))))
                if not (abs(first) > largest or abs(last) > largest):
                    continue
            if math.isfinite(total := _sum(stored)):
                firsts.append(first)
                lasts.append(last)
                sums.append(total)
        ends = {1: firsts, self.nrows: lasts}
        return [at for at, row in ends.items() if is_total_of_the_rest(row, sums, self.nrows)]

    def frames(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        require_polars_threads()
        yield pl.DataFrame([self._series(name) for name in columns or self.names])

    def _series(self, name: str) -> pl.Series:
        self._verify(name)
        series, kept = to_series(name, self._table[name]), self._stored.get(name)
        if self.nrows <= COPIED_ROWS and isinstance(kept, np.ndarray) and series.dtype.is_numeric():
            now = series.cast(pl.Float64).to_numpy()
            if not np.array_equal(now, kept, equal_nan=True):  # a polars frame over a NumPy array
                series = pl.Series(name, kept)
        may_have_nan = series.dtype.is_float() and math.isnan(series.sum())  # filling is slow
        return series.fill_nan(None) if may_have_nan else series

    def dtype(self, name: str) -> pl.DataType:
        values = self._table[name]
        return values.dtype if isinstance(values, pl.Series) else to_series(name, values).dtype


def _sum(stored: NDArray[Any] | pl.Series) -> float:
    """Of the values that are not missing."""
    values = stored.cast(pl.Float64).to_numpy() if isinstance(stored, pl.Series) else stored
    total = float(np.add.reduce(values, dtype=np.float64))
    return float(np.nansum(values, dtype=np.float64)) if math.isnan(total) else total


def _may_be_text(values: Any) -> bool:
    dtype = getattr(values, "dtype", None)
    return (
        dtype == pl.String if isinstance(values, pl.Series) else getattr(dtype, "kind", "O") in "OU"
    )
