"""Parquet and Arrow files.

polars reads the rows. It forgets the order of a column's categories, and which columns pandas
made of its index, so arro3 reads those from the start of the file.
"""

import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from reta.messages import ReadError
from reta.reader.opening.origin import Origin

if TYPE_CHECKING:
    from arro3.core import RecordBatchReader

FORMATS = ("parquet", "arrow")
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
_SCHEMA_BYTES = 1 << 24
_TRIAL = """
import io, itertools, sys
reader, path, count, *sys.path = sys.argv[1:]
import arro3.core, arro3.io
batches = getattr(arro3.io, reader)(path or io.BytesIO(sys.stdin.buffer.read()))
for batch in itertools.islice(batches, int(count) or None):
    for column in batch.columns:
        if arro3.core.DataType.is_dictionary(column.type):
            arro3.core.dictionary_dictionary(column).to_pylist()
"""


def _scan(content: Path | bytes, format: str) -> pl.LazyFrame:
    scan = pl.scan_parquet if format == "parquet" else pl.scan_ipc
    return scan(content, glob=False, hive_partitioning=False)


@contextmanager
def _passing_over_missing_codes() -> Iterator[None]:
    """pandas leaves the code -1 under a missing category, which polars does not accept in Arrow."""
    try:
        yield
    except pl.exceptions.ComputeError as error:
        if "dictionary key" not in str(error) or "but -1 " not in str(error):
            raise


def _aborts(content: Path | bytes, format: str, batches: int = 0) -> bool:
    """Whether an Arrow file, or its first `batches`, kill another Python as they would this one."""
    import subprocess

    reader = "read_ipc_stream" if format == "stream" else "read_ipc"
    path, data = ("", content) if isinstance(content, bytes) else (str(content), b"")
    command = [sys.executable, "-S", "-c", _TRIAL, reader, path, str(batches), *sys.path]
    return subprocess.run(command, input=data, capture_output=True).returncode not in (0, 1)


class ColumnarFile:
    """One file: a query for its rows, and what it declares about its columns."""

    def __init__(self, origin: Origin) -> None:
        content, self._format = origin.whole(), origin.format
        with origin.opened() as (file, _stored):
            if self._format == "arrow" and file.read(6) != b"ARROW1":
                self._format = "stream"
        self._dictionaries: dict[str, list[Any]] = {}
        self._pandas: dict[str, Any] = {}
        if self._format != "stream":
            _scan(content, self._format).collect_schema()  # arro3 would panic at a damaged file
        try:
            self._read_declarations(origin, content)
        except ReadError:
            raise
        except BaseException as error:  # a type that arro3 lacks, or no rows: polars may read it
            if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
                raise
        rows = self._rows(origin, content)
        names = rows.collect_schema().names()
        kept = [at for at, name in enumerate(names) if not _UNNAMED_INDEX.fullmatch(name)]
        self.rows = rows.select(pl.nth(kept)) if 0 < len(kept) < len(names) else rows
        stored_index = self._pandas.get("index_columns", ())
        self.index_columns = tuple(names[at] for at in kept if names[at] in stored_index)

    def _batches(self, content: Path | bytes) -> "RecordBatchReader":
        from arro3.io import read_ipc, read_ipc_stream, read_parquet

        file = io.BytesIO(content) if isinstance(content, bytes) else str(content)
        if self._format == "parquet":
            return read_parquet(file, batch_size=1)  # a longer one may join two dictionaries
        return read_ipc_stream(file) if self._format == "stream" else read_ipc(file)

    def _read_declarations(self, origin: Origin, content: Path | bytes) -> None:
        from arro3.core import DataType, dictionary_dictionary
        from arro3.io import read_ipc_stream

        if self._format == "parquet":
            schema = self._batches(content).schema
        else:  # a file holds a stream, which gives its schema before it touches any category
            with origin.opened() as (file, _stored):
                start = file.read(_SCHEMA_BYTES).removeprefix(b"ARROW1\0\0")
            schema = read_ipc_stream(io.BytesIO(start)).schema
        self._pandas = json.loads(schema.metadata.get(b"pandas", b"{}"))
        # polars marks its own columns: an Enum it restores, and a Categorical declares no order.
        coded = {
            field.name: field.type.value_type
            for field in map(schema.field, range(len(schema)))
            if DataType.is_dictionary(field.type)
            and not any(key.startswith(b"_PL_") for key in field.metadata)
        }
        # arro3 aborts the process at Parquet categories that are booleans, and at damaged rows.
        if not coded or (self._format == "parquet" and DataType.bool() in coded.values()):
            return
        if self._format == "parquet":
            _scan(content, self._format).head(1).collect()
        elif _aborts(content, self._format, batches=1):
            raise origin.damaged()
        first = self._batches(content).read_next_batch()
        self._dictionaries = {n: list(dictionary_dictionary(first[n]).to_pylist()) for n in coded}

    def _rows(self, origin: Origin, content: Path | bytes) -> pl.LazyFrame:
        if self._format == "parquet":
            return _scan(content, self._format)
        with _passing_over_missing_codes():
            if self._format == "stream":
                return pl.read_ipc_stream(content).lazy()
            rows = _scan(content, self._format)
            coded = pl.selectors.by_name(list(self._dictionaries))
            rows.select(coded.null_count()).collect(engine="streaming")
            return rows
        if _aborts(content, self._format):
            raise origin.damaged()
        return pl.concat(
            pl.DataFrame({name: self._decoded(name, batch[name]) for name in batch.column_names})
            for batch in self._batches(content)
        ).lazy()

    def _decoded(self, name: str, column: Any) -> pl.Series:
        from arro3.core import dictionary_dictionary, dictionary_indices

        if name not in self._dictionaries:
            return pl.Series(column)
        codes = pl.Series(dictionary_indices(column))
        return pl.Series(dictionary_dictionary(column)).gather(codes)

    def categories(self, name: str) -> list[Any] | None:
        """The categories of a column in their declared order, if it has any."""
        declared = self._dictionaries.get(name)
        if not declared or type(declared[0]) not in (str, int, float):
            return None
        keeps_order = isinstance(declared[0], str) or self._format != "parquet"
        columns = {each.get("field_name"): each for each in self._pandas.get("columns", ())}
        about = columns.get(name, {}).get("metadata") or {}
        if keeps_order and about.get("num_categories") == len(declared):
            return declared
        at = self.rows.collect_schema().names().index(name)
        present = self.rows.select(pl.nth(at).unique()).collect(engine="streaming").to_series()
        values = present.drop_nulls().to_list()
        if not keeps_order:
            return sorted(values)
        return declared if set(values) <= set(declared) else None
