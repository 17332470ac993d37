"""Data too large to hold, read again frame by frame for each pass."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import polars as pl
from xxhash import xxh3_64

from reta.data.columns import Batch
from reta.data.memory import MemorySource
from reta.data.random_rows import RandomRows
from reta.data.source import BATCH_ROWS, HEAD_ROWS, Source, changed
from reta.messages import DataError, _
from reta.messages.progress import Progress
from reta.threads import ordered_map, require_polars_threads

if TYPE_CHECKING:
    from reta.reader.reading import Reading

T = TypeVar("T")


class Stream(Protocol):
    """Rows that can be read again from their start, a frame at a time."""

    @property
    def schema(self) -> Mapping[str, pl.DataType]: ...

    @property
    def reading(self) -> "Reading | None": ...

    def frames(self, columns: Sequence[str]) -> Iterator[tuple[pl.DataFrame, float | None]]:
        """Each frame, with the share of the whole that has then been read, if that is known."""


class StreamSource(Source):
    """If the columns of a pass fit in `room` bytes, they are kept for the passes that follow."""

    def __init__(self, stream: Stream, room: int = 0) -> None:
        self.names, self.reading = tuple(stream.schema), stream.reading
        self._stream, self._room = stream, room
        self._heads: dict[str, pl.Series] = {}
        self._kept: list[pl.DataFrame] = []
        self._drawn: RandomRows | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_kept": [], "_drawn": None}

    def map(
        self, columns: Sequence[str], task: Callable[[Batch], T], rows: int = BATCH_ROWS
    ) -> Iterator[T]:
        def batches() -> Iterator[Callable[[], Batch]]:
            start = 0
            for frame in self.frames(columns):
                part = MemorySource(frame, frame.height, private=True)
                yield from part.batches(columns, rows, start)
                start += frame.height

        return ordered_map(lambda batch: task(batch()), batches())

    def head(self, columns: Sequence[str]) -> Batch:
        if lacking := [name for name in columns if name not in self._heads]:
            first = self._empty(lacking)
            frames: Any = self._stream.frames(lacking)
            with Progress(), closing(frames):
                for frame, _share in frames:
                    first = pl.concat([first, frame], how="vertical_relaxed")
                    if first.height >= HEAD_ROWS:
                        break
            rows = range(min(first.height, HEAD_ROWS))  # a slice would keep the whole frame alive
            self._heads |= {name: first[name].gather(list(rows)) for name in lacking}
        frame = pl.DataFrame([self._heads[name] for name in columns])
        return MemorySource(frame, frame.height, private=True).head(columns)

    def _empty(self, columns: Sequence[str]) -> pl.DataFrame:
        return pl.DataFrame(schema={name: self.dtype(name) for name in columns})

    def frames(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        columns = columns or self.names
        known = set(self._kept[0].columns) if self._kept else set()
        progress = Progress()
        if known.issuperset(columns):
            kept = (pl.DataFrame([frame[name] for name in columns]) for frame in self._kept)
            return progress.over(kept, len(self._kept))
        room = self._room if known.issubset(columns) else 0
        return progress.over(self._read(columns, room, progress))

    def _read(
        self, columns: Sequence[str], room: int, progress: Progress
    ) -> Iterator[pl.DataFrame]:
        require_polars_threads()
        rows, size, kept = 0, 0.0, list[pl.DataFrame]()
        drawn = None if self._drawn and self._drawn.has(columns) else RandomRows(columns)
        for frame, share in self._stream.frames(columns):
            rows += frame.height
            # polars does not count the 16 bytes that point to each text.
            size += frame.estimated_size() + 16 * frame.height * frame.dtypes.count(pl.String())
            if size < room * (share or 1):
                kept.append(frame)
            else:
                room, kept = 0, []
            if drawn:
                drawn.add(frame)
            progress.rows, progress.share = rows, rows / self.nrows if self.nrows else share
            yield frame
        if not rows:
            yield self._empty(columns)
        self.nrows, self.reading, self._kept = rows, self._stream.reading, kept or self._kept
        self._drawn = drawn or self._drawn

    def random_rows(self, columns: Sequence[str]) -> Batch | None:
        """Rows drawn from the whole stream, if a pass has been through these columns."""
        return self._drawn.batch(columns) if self._drawn and self._drawn.has(columns) else None

    def dtype(self, name: str) -> pl.DataType:
        return self._stream.schema[name]


def collected(frame: pl.LazyFrame) -> pl.DataFrame:
    require_polars_threads()
    try:
        with Progress():
            return frame.collect(engine="streaming")
    except (pl.exceptions.PolarsError, OSError) as error:
        raise _failed(error) from error


def _failed(error: Exception) -> DataError:
    return DataError(_("polars could not run the LazyFrame: {reason}").format(reason=error))


class LazyStream:
    """A query may give other rows each time it runs, so each column's digest is compared."""

    reading = None

    def __init__(self, frame: pl.LazyFrame) -> None:
        self._frame = frame
        self._digests: dict[str, int] = {}
        try:
            self.schema: Mapping[str, pl.DataType] = dict(frame.collect_schema())
        except (pl.exceptions.PolarsError, OSError) as error:
            raise _failed(error) from error

    def frames(self, columns: Sequence[str]) -> Iterator[tuple[pl.DataFrame, float | None]]:
        digests = {name: xxh3_64() for name in columns}
        try:
            for frame in self._frame.select(pl.selectors.by_name(columns)).collect_batches(
                engine="streaming"
            ):
                for name, digest in digests.items():
                    digest.update(fingerprints(frame[name]))
                yield frame, None
        except (pl.exceptions.PolarsError, OSError) as error:
            raise _failed(error) from error
        for name, digest in digests.items():
            if self._digests.setdefault(name, digest.intdigest()) != digest.intdigest():
                raise changed(name)


def fingerprints(series: pl.Series) -> memoryview:
    """Bytes that stand for the values, however the column is cut into frames."""
    if series.dtype.is_numeric():
        return series.cast(pl.Float64).to_numpy().data
    return series.cast(pl.String, strict=False).hash().to_numpy().data
