"""A table that can be visited in batches, wherever it lives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from reta.data.columns import Batch
from reta.messages import DataError, _
from reta.reader.opening.inputs import record_analysed
from reta.threads import merge_pairwise

if TYPE_CHECKING:
    from reta.reader.reading import Reading

T = TypeVar("T")
BATCH_ROWS = 131_072
HEAD_ROWS = 4096


class Source(ABC):
    """Every pass over a source sees the same rows in the same order, or fails.

    There is always at least one batch, which may be empty. A task may run in any thread or on
    another machine, so it should hold no source of its own.
    """

    names: tuple[str, ...]
    reading: "Reading | None" = None  # how the file was read, if there was one
    stored_index: tuple[str, ...] = ()  # the columns of an Arrow table that were pandas' index
    nrows: int | None = None  # unknown for a stream until it has been read to its end

    @property
    def index_columns(self) -> tuple[str, ...]:
        """Those that only name the rows, as pandas' index does, so that `y ~ .` leaves them out."""
        unnamed = tuple(name for name in self.names if name.startswith("__index_level_"))
        return unnamed + (self.reading.index_columns if self.reading else self.stored_index)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        record_analysed(self.reading.paths if self.reading else ())

    @property
    def is_small(self) -> bool:
        """Whether `head` is known to give every row."""
        return self.nrows is not None and self.nrows <= HEAD_ROWS

    @abstractmethod
    def map(
        self, columns: Sequence[str], task: Callable[[Batch], T], rows: int = BATCH_ROWS
    ) -> Iterator[T]:
        """`task` of each batch of at most `rows` rows, in order."""

    @abstractmethod
    def head(self, columns: Sequence[str]) -> Batch:
        """The first HEAD_ROWS rows, or all of a small table: enough to see what a column holds."""

    @abstractmethod
    def frames(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """The rows as polars frames with their own types, in order."""

    @abstractmethod
    def dtype(self, name: str) -> pl.DataType: ...

    def unchecked(self) -> "Source":
        """The same rows, perhaps with no check that they are unchanged: a later pass must check."""
        return self

    def end_totals(self, columns: Sequence[str]) -> list[int]:
        """The numbers, from 1, of the first and the last row if they are the sum of the rest."""
        return []

    def reduce(
        self,
        columns: Sequence[str],
        task: Callable[[Batch], T],
        merge: Callable[[T, T], T],
        rows: int = BATCH_ROWS,
    ) -> T:
        """The results of `map`, merged. `merge` always gets the earlier rows first."""
        return merge_pairwise(self.map(columns, task, rows), merge)

    def collect(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        return pl.concat(self.frames(columns), how="vertical_relaxed")


def changed(name: str) -> DataError:
    message = _(
        "Column {name} has changed since reta first read it, so the answer would mix two versions"
        " of the data. Fit the model again."
    )
    return DataError(message.format(name=name))
