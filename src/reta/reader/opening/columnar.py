"""Parquet and Arrow files.

polars reads the rows. It forgets the order of a column's categories, and which columns pandas
made of its index, so arro3 reads those from the start of the file.
"""

import io
import json
import re
from contextlib import suppress
from typing import Any

import polars as pl

from reta.reader.opening.origin import Origin

FORMATS = ("parquet", "arrow")
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


class ColumnarFile:
    """One file: a query for its rows, and what it declares about its columns."""

    def __init__(self, origin: Origin) -> None:
        content = origin.whole()
        with origin.opened() as (file, _stored):
            is_stream = origin.format == "arrow" and file.read(6) != b"ARROW1"
        if origin.format == "parquet":
            rows = pl.scan_parquet(content, glob=False, hive_partitioning=False)
        elif is_stream:
            rows = pl.read_ipc_stream(content).lazy()
        else:
            rows = pl.scan_ipc(content, glob=False, hive_partitioning=False)
        names = rows.collect_schema().names()
        kept = [at for at, name in enumerate(names) if not _UNNAMED_INDEX.fullmatch(name)]
        self.rows = rows.select(pl.nth(kept)) if 0 < len(kept) < len(names) else rows
        self._is_parquet = origin.format == "parquet"
        self._dictionaries: dict[str, list[Any]] = {}
        self._pandas: dict[str, Any] = {}
        # arro3 has no class of errors. If the rows are damaged too, polars will say so.
        with suppress(Exception):
            self._read_declarations(
                content if isinstance(content, bytes) else str(content), is_stream
            )
        stored_index = self._pandas.get("index_columns", ())
        self.index_columns = tuple(names[at] for at in kept if names[at] in stored_index)

    def _read_declarations(self, content: bytes | str, is_stream: bool) -> None:
        from arro3.core import DataType, dictionary_dictionary
        from arro3.io import read_ipc, read_ipc_stream, read_parquet

        file = io.BytesIO(content) if isinstance(content, bytes) else content
        if self._is_parquet:
            batches = read_parquet(file, batch_size=1)  # a longer one may join two dictionaries
        else:
            batches = (read_ipc_stream if is_stream else read_ipc)(file)
        self._pandas = json.loads(batches.schema.metadata.get(b"pandas", b"{}"))
        # polars marks its own columns: an Enum it restores, and a Categorical declares no order.
        coded = [
            field.name
            for field in map(batches.schema.field, range(len(batches.schema)))
            if DataType.is_dictionary(field.type)
            and not any(key.startswith(b"_PL_") for key in field.metadata)
        ]
        if coded:
            first = batches.read_next_batch()
            self._dictionaries = {
                n: list(dictionary_dictionary(first[n]).to_pylist()) for n in coded
            }

    def categories(self, name: str) -> list[Any] | None:
        """The categories of a column in their declared order, if it has any."""
        declared = self._dictionaries.get(name)
        if not declared or type(declared[0]) not in (str, int, float):
            return None
        is_text = isinstance(declared[0], str)
        columns = {each["field_name"]: each for each in self._pandas.get("columns", ())}
        about = columns.get(name, {}).get("metadata") or {}
        if about.get("num_categories") == len(declared) and (is_text or not self._is_parquet):
            return declared
        at = self.rows.collect_schema().names().index(name)
        present = self.rows.select(pl.nth(at).unique()).collect(engine="streaming").to_series()
        values = present.drop_nulls().to_list()
        if not is_text and self._is_parquet:  # it keeps the order only of text
            return sorted(values)
        return declared if set(values) <= set(declared) else None
