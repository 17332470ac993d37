"""Files that the workers of a running Dask cluster read for themselves, by reta's own rules."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from reta.data.columns import Batch
from reta.data.files import read_options
from reta.data.source import BATCH_ROWS
from reta.data.stream import StreamSource
from reta.messages import ReadError, RetaError, _
from reta.reader.files import FileStream, stream_files
from reta.reader.options import ReadOptions

T = TypeVar("T")
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class _File:
    """One file of a cluster's data, as a worker reads it."""

    path: Path
    options: ReadOptions
    types: Mapping[str, pl.DataType]

    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        stream = stream_files(self.path, self.options, columns.__contains__)
        for name in columns:
            if problem := stream.reading.problem(name):
                raise ReadError(problem)
        for frame, _share in stream.frames(columns):
            yield pl.DataFrame([self._typed(column) for column in frame])

    def _typed(self, column: pl.Series) -> pl.Series:
        dtype = self.types[column.name]
        if column.null_count() < len(column) and dtype.is_numeric() != column.dtype.is_numeric():
            message = _("Column {name} is not of the same type in {file} as in the other files.")
            raise ReadError(message.format(name=column.name, file=self.path))
        if dtype.is_numeric():  # a long integer would be rounded as a float
            return column if column.dtype.is_integer() else column.cast(pl.Float64)
        return column.cast(dtype)


class RemoteFiles(StreamSource):
    """Each file is a partition. Results with a value for every row are still computed here."""

    def __init__(self, stream: FileStream) -> None:
        from reta.data.workers.cluster import Cluster

        super().__init__(stream)
        reading = stream.reading
        files = [_File(path.resolve(), reading.options, stream.schema) for path in reading.paths]
        self._cluster = Cluster(lambda _columns: files, _File.frames)

    def reduce(
        self,
        columns: Sequence[str],
        task: Callable[[Batch], T],
        merge: Callable[[T, T], T],
        rows: int = BATCH_ROWS,
    ) -> T:
        from reta.data.workers.cluster import each_batch

        result = self._cluster.reduce(columns, partial(each_batch, task, rows), merge)
        self.nrows = self._cluster.nrows
        return result


@contextmanager
def remote_source(address: str, path: str, options: Mapping[str, Any]) -> Iterator[RemoteFiles]:
    if not (find_spec("dask") and find_spec("distributed")):
        message = _('A cluster needs more packages. Run: pip install "dask[dataframe,distributed]"')
        raise RetaError(message)
    from distributed import Client

    stream = stream_files(path, read_options(options), lambda _name: False)
    if not stream.reading.paths or stream.reading.format not in ("text", "parquet", "arrow"):
        message = _(
            "Workers read the data themselves, so it must be CSV, Parquet or Arrow files that they"
            " can all reach under the same path."
        )
        raise RetaError(message)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        message = _("No Dask scheduler answered at {address}. Start one with: dask scheduler")
        raise RetaError(message.format(address=address)) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            message = _(
                "The scheduler at {address} has no workers. Start one with: dask worker {address}"
            )
            raise RetaError(message.format(address=address)) from None
        yield RemoteFiles(stream)
