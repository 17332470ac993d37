"""Whatever the user gave as data, as a Source."""

import os
import sys
from collections.abc import Iterator, Mapping, Sized
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from reta.data.convert import to_series
from reta.data.files import Wanted, file_source
from reta.data.memory import COPIED_ROWS, MemorySource
from reta.data.source import Source
from reta.messages import DataError, _
from reta.reader.opening.inputs import record_analysed

if TYPE_CHECKING:
    from reta.reader.reading import FileTable, Reading

_COLLECTED_VALUES = 4_000_000  # a LazyFrame with more is streamed


def remember(table: "FileTable") -> pl.DataFrame:
    """A frame that carries the table it was read as. Frames derived from it do not."""
    frame = table.frame.clone()  # the two share their columns until one is edited
    vars(frame)["_read_as"] = table
    return frame


def _reading_of(frame: pl.DataFrame) -> "Reading | None":
    table: FileTable | None = vars(frame).get("_read_as")
    if table is None or _outline(frame) != _outline(table.frame):
        return None
    if table.reading.paths or frame.equals(table.frame):
        return table.reading
    return replace(table.reading, name="<data>")  # its address no longer gives these values


def _outline(frame: pl.DataFrame) -> object:
    return frame.height, frame.columns, frame.dtypes


def source_of(data: Any, options: Mapping[str, Any] | None = None, wanted: Wanted = None) -> Source:
    """`options` are the reader's. Of a large file, the `wanted` columns are read first."""
    if isinstance(data, str | os.PathLike) or hasattr(type(data), "read"):
        source = file_source(data, options or {}, wanted)
    elif options:
        message = _("{option} is not an option here. Options for reading apply only to a file.")
        raise DataError(message.format(option=next(iter(options))))
    else:
        source = _of_table(data)
    if source.reading is not None:
        record_analysed(source.reading.paths)
    return source


def _of_table(data: Any) -> Source:
    if isinstance(data, Source):
        return data
    if isinstance(data, pl.DataFrame):
        return MemorySource(data.clone(), data.height, _reading_of(data))
    if isinstance(data, Mapping):
        return _of_columns([(name, data[name]) for name in data])
    if isinstance(data, pl.LazyFrame):
        return _of_lazy(data)
    pandas, dask = sys.modules.get("pandas"), sys.modules.get("dask.dataframe")
    if pandas and isinstance(data, pandas.DataFrame):
        return MemorySource(_PandasColumns(data), len(data), index=data.index)
    if pandas and isinstance(data, pandas.Series) and data.index.inferred_type == "string":
        row = data.astype(object).where(data.notna(), None)  # one row, as from df.iloc[0]
        return _of_columns([(name, [value]) for name, value in row.items()])
    if dask and isinstance(data, dask.DataFrame):
        from reta.data.workers.dask_frame import DaskSource

        return DaskSource(data)
    if hasattr(data, "column_names") and hasattr(data, "columns"):  # an Arrow table or batch
        source = _of_columns(list(zip(data.column_names, data.columns, strict=True)))
        schema = getattr(data, "schema", None)
        index = (getattr(schema, "pandas_metadata", None) or {}).get("index_columns", ())
        source.stored_index = tuple(name for name in source.names if name in index)
        return source
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return _of_columns([(name, [row.get(name) for row in data]) for name in names])
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _of_columns([(name, data[name]) for name in data.dtype.names])
    message = _(
        "The data must be a file's path, a polars, pandas, Arrow or Dask table, or a dict of"
        " columns, not {kind}."
    )
    raise DataError(message.format(kind=type(data).__name__))


def _unique(names: list[Any]) -> list[str]:
    spelled = [str(name) for name in names]
    if len(set(spelled)) < len(spelled):
        twice = next(name for name in spelled if spelled.count(name) > 1)
        raise DataError(_("Two columns are called {name}. Rename one.").format(name=twice))
    return spelled


def snapshot(name: str, values: Any) -> Any:
    """A column that the caller can no longer change, or else a large array to be watched."""
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):
        values = np.asarray(values)[:, 0]
    is_sequence = isinstance(values, Sized) and not isinstance(values, str | bytes | Mapping | set)
    if not is_sequence or getattr(values, "ndim", 1) != 1:
        message = _("{name} must be a list or array with one value for each row.")
        raise DataError(message.format(name=name))
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "fiu" and not np.ma.isMaskedArray(values):
        return np.array(values) if len(values) <= COPIED_ROWS else np.asarray(values)
    if isinstance(values, pl.Series):
        return values.clone()
    return values.copy() if hasattr(values, "copy") else values


def _of_columns(columns: list[tuple[Any, Any]]) -> MemorySource:
    names = _unique([name for name, _values in columns])
    table = {name: snapshot(name, values) for name, (_, values) in zip(names, columns, strict=True)}
    rows = len(table[names[0]]) if names else 0
    for name in names:
        if len(table[name]) != rows:
            message = _("{name} has {count} values, but {first} has {rows}. They must be as many.")
            count = len(table[name])
            raise DataError(message.format(name=name, count=count, first=names[0], rows=rows))
    index = next((values.index for _name, values in columns if _has_index(values)), None)
    for name, values in columns:
        _check_order(name, values, index)
    return MemorySource(table, rows, index=index)


def _has_index(values: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(values, pandas.Series)


def _check_order(name: str, values: Any, index: Any) -> None:
    """Columns are matched by position, which a pandas user would not expect of shuffled labels."""
    if index is None or not _has_index(values) or values.index.equals(index):
        return
    if len(values) == len(index) and values.index.isin(index).all():
        message = _(
            "{option} has the data's index in another order. Reindex it to match by label, or"
            " pass its .to_numpy() to match by position."
        )
        raise DataError(message.format(option=name))


class _PandasColumns(Mapping[str, Any]):
    """A pandas frame as a mapping from names to columns."""

    def __init__(self, frame: Any) -> None:
        self._places = {name: i for i, name in enumerate(_unique(frame.columns.tolist()))}
        self._frame = frame.copy(deep=frame.size <= 16 * COPIED_ROWS)

    def __getitem__(self, name: str) -> Any:
        return self._frame[self._frame.columns[self._places[name]]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def _of_lazy(frame: pl.LazyFrame) -> Source:
    from reta.data.stream import LazyStream, StreamSource, collected

    stream = LazyStream(frame.clone())
    most = _COLLECTED_VALUES // max(len(stream.schema), 1)
    head = collected(frame.head(most + 1))
    return MemorySource(head, head.height) if head.height <= most else StreamSource(stream)


def with_column(source: Source, name: str, values: Any, option: str) -> MemorySource:
    """`source` with one more column, from an array that the user gave as `option`."""
    if not isinstance(source, MemorySource):
        message = _("With data that is not in memory, {option} must name a column.")
        raise DataError(message.format(option=option))
    if not isinstance(values, Sized):
        message = _('{option} must be text, such as "1 / x" or "x > 0", or an array.')
        raise DataError(message.format(option=option))
    _check_order(option, values, source.index)
    values = snapshot(option, values)
    if len(values) != source.nrows:
        message = _("{option} has {count} values, but the data has {rows} rows.")
        raise DataError(message.format(option=option, count=len(values), rows=source.nrows))
    is_array = isinstance(values, np.ndarray)
    return source.with_column(name, values if is_array else to_series(name, values))
