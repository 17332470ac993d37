"""Read formats that store the type of each column: Parquet, Arrow, SPSS, Stata and SAS."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

from reta.messages import ReadError, _, quoted
from reta.reader.opening import columnar, labelled
from reta.reader.opening.missing import without_missing
from reta.reader.opening.origin import Origin
from reta.reader.options import ReadOptions
from reta.reader.reading import FileTable, Places, Reading, check_same_columns
from reta.reader.remarks import Remark

BATCH_CELLS = 4_000_000
FORMATS = (*columnar.FORMATS, *labelled.READERS)


class StoredFiles:
    """Files with the same columns, of types that agree."""

    def __init__(self, name: str, origins: Sequence[Origin], options: ReadOptions) -> None:
        self.name, self.origins, self.options = name, origins, options
        self.scans: list[pl.LazyFrame] = []
        self.heights: list[int] = []
        self.notes: dict[str, tuple[Remark, ...]] = {}
        self._columnar: dict[str, columnar.ColumnarFile] = {}
        schemas = []
        for origin in origins:
            with _guarded(origin):
                if origin.format in labelled.READERS:
                    frame, notes = labelled.read_labelled(origin, options)
                    self.scans.append(frame.lazy())
                    self.notes |= notes
                else:
                    self._columnar[origin.name] = file = columnar.ColumnarFile(origin)
                    self.scans.append(file.rows)
                self.heights.append(self.scans[-1].select(pl.len()).collect().item())
                schemas.append(self.scans[-1].collect_schema())
        files = {origin.name: schema for origin, schema in zip(origins, schemas, strict=True)}
        check_same_columns({name: schema.names() for name, schema in files.items()})
        self.names = schemas[0].names()
        self.types = {
            column: _common_type(column, {file: schema[column] for file, schema in files.items()})
            for column in self.names
        }
        self._categories: dict[str, list[Any] | None] = {}

    def schema(self, names: Sequence[str]) -> dict[str, pl.DataType]:
        """Finding a column's categories may take a pass, so it is done only for `names`."""
        for name in names if len(self._columnar) == len(self.origins) else ():
            if name not in self._categories:
                self._categories[name] = categories = self._common_categories(name)
                if categories:
                    self.types[name] = pl.Enum(list(map(_level, categories)))
        return dict(self.types)

    def _common_categories(self, name: str) -> list[Any] | None:
        """Text has an order if every file declares the same. Numbers always have their own."""
        declared = []
        for origin in self.origins:
            with _guarded(origin):
                declared.append(self._columnar[origin.name].categories(name) or [])
        if all(each == declared[0] for each in declared):
            return [category for category in dict.fromkeys(declared[0]) if category is not None]
        if all(declared) and self.types[name].is_numeric():
            return sorted(set().union(*declared))
        return None

    def table(self, names: Sequence[str]) -> FileTable:
        self.schema(names)
        frames = []
        for origin, scan in zip(self.origins, self.scans, strict=True):
            with _guarded(origin):
                frames.append(self._read(scan, names))
        return FileTable(pl.concat(frames), self.reading(names))

    def frames(self, types: dict[str, pl.DataType]) -> Iterator[tuple[pl.DataFrame, float]]:
        step, done, total = max(BATCH_CELLS // max(len(types), 4), 1), 0, sum(self.heights)
        for origin, scan, height in zip(self.origins, self.scans, self.heights, strict=True):
            for start in range(0, max(height, 1), step):
                with _guarded(origin):
                    frame = self._read(scan.slice(start, step), list(types))
                done += frame.height
                yield frame, done / total if total else 1.0
        for origin in self.origins:
            origin.check_unchanged()

    def reading(self, names: Sequence[str]) -> Reading:
        places = Places()
        for origin, height in zip(self.origins, self.heights, strict=True):
            places.add(origin.name, np.arange(1, 1 + min(height, 1)))
            places.rows += max(height - 1, 0)
        return Reading(
            self.name,
            self.origins[0].format,
            self.options,
            names=tuple(self.names),
            paths=tuple(filter(None, (origin.path for origin in self.origins))),
            rows=places.rows,
            missing_words=self.options.missing_words,
            column_remarks=self.notes,
            places=places,
            index_columns=next((file.index_columns for file in self._columnar.values()), ()),
        )

    def _read(self, scan: pl.LazyFrame, names: Sequence[str]) -> pl.DataFrame:
        # By position, since a name may look like a pattern.
        places = {name: at for at, name in enumerate(scan.collect_schema())}
        frame = scan.select(pl.nth([places[name] for name in names])).collect()
        return pl.DataFrame(list(map(self._typed, frame)))

    def _typed(self, column: pl.Series) -> pl.Series:
        dtype, missing = self.types[column.name], self.options.missing_words
        if column.dtype.is_numeric() and (codes := self._categories.get(column.name)):
            levels = list(map(_level, codes))
            column = column.replace_strict(codes, levels, default=None, return_dtype=dtype)
        column = column.cast(dtype)
        return without_missing(column, missing) if missing else column


def _level(category: str | float) -> str:
    return f"{category:.15g}" if isinstance(category, float) else str(category)


@contextmanager
def _guarded(origin: Origin) -> Iterator[None]:
    origin.check_unchanged()
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        origin.check_unchanged()
        raise origin.damaged() from error
    origin.check_unchanged()


def _common_type(name: str, types: dict[str, pl.DataType]) -> pl.DataType:
    # A Categorical's order is an accident of how it was built, so it is plain text here.
    types = {file: pl.String() if t == pl.Categorical else t for file, t in types.items()}
    known = {file: dtype for file, dtype in types.items() if dtype != pl.Null} or types
    (first, dtype), *others = known.items()
    for file, other in others:
        if other == dtype:
            continue
        if dtype.is_numeric() and other.is_numeric():
            dtype = pl.Int64() if dtype.is_integer() and other.is_integer() else pl.Float64()
        elif {dtype.base_type(), other.base_type()} <= {pl.String, pl.Enum}:
            dtype = pl.String()
        else:
            message = _("Column {name} is {one} in {first} but {other} in {file}.")
            facts = {"one": known[first], "first": first, "other": other, "file": file}
            raise ReadError(message.format(name=quoted(name), **facts))
    return dtype
