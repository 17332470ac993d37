"""Read formats that store the type of each column: Parquet, Arrow, SPSS, Stata and SAS."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import polars as pl

from reta.messages import ReadError, _, quoted
from reta.reader.columns.rules import TEXT
from reta.reader.columns.values import convert, without_codes
from reta.reader.opening.origin import Origin
from reta.reader.options import ReadOptions
from reta.reader.reading import Places, Reading, Table, check_same_columns
from reta.reader.remarks import Remark, remark

BATCH_CELLS = 4_000_000
_READSTAT = {"spss": "read_sav", "stata": "read_dta", "sas": "read_sas7bdat", "xport": "read_xport"}
FORMATS = ("parquet", "arrow", *_READSTAT)


class StoredFiles:
    """Files with the same columns, of types that agree."""

    def __init__(self, name: str, origins: Sequence[Origin], options: ReadOptions) -> None:
        self.name, self.origins, self.options = name, origins, options
        self.scans: list[pl.LazyFrame] = []
        self.heights: list[int] = []
        self.notes: dict[str, tuple[Remark, ...]] = {}
        schemas = []
        for origin in origins:
            with _guarded(origin):
                if origin.format in _READSTAT:
                    frame, notes = _labelled(origin, options.missing_words)
                    self.scans.append(frame.lazy())
                    self.notes |= notes
                else:
                    self.scans.append(_scan(origin))
                self.heights.append(self.scans[-1].select(pl.len()).collect().item())
                schemas.append(self.scans[-1].collect_schema())
        files = {origin.name: schema for origin, schema in zip(origins, schemas, strict=True)}
        check_same_columns({file: schema.names() for file, schema in files.items()})
        self.names = schemas[0].names()
        self.types = {
            column: _common_type(column, {file: schema[column] for file, schema in files.items()})
            for column in self.names
        }

    def schema(self, names: Sequence[str]) -> dict[str, pl.DataType]:
        return dict(self.types)

    def table(self, names: Sequence[str]) -> Table:
        frames = []
        for origin, scan in zip(self.origins, self.scans, strict=True):
            with _guarded(origin):
                frames.append(self._read(scan, names))
        return Table(pl.concat(frames), self.reading(names))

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
        )

    def _read(self, scan: pl.LazyFrame, names: Sequence[str]) -> pl.DataFrame:
        own = scan.collect_schema().names()  # by position, since a name may look like a pattern
        frame = scan.select(pl.nth([own.index(name) for name in names])).collect()
        columns = [frame[name].cast(self.types[name]) for name in names]
        if missing := self.options.missing_words:
            columns = [
                column.set(column.is_in(missing), None)
                if column.dtype == pl.String
                else without_codes(column, missing)
                for column in columns
            ]
        return pl.DataFrame(columns)


@contextmanager
def _guarded(origin: Origin) -> Iterator[None]:
    origin.check_unchanged()
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        origin.check_unchanged()
        raise origin.damaged() from error
    origin.check_unchanged()


def _scan(origin: Origin) -> pl.LazyFrame:
    content = origin.whole()
    if origin.format == "parquet":
        return pl.scan_parquet(content, glob=False, hive_partitioning=False)
    with origin.opened() as (file, _stored):
        is_stream = file.read(6) != b"ARROW1"
    if is_stream:
        return pl.read_ipc_stream(content).lazy()
    return pl.scan_ipc(content, glob=False, hive_partitioning=False)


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


def _labelled(
    origin: Origin, missing: Sequence[str]
) -> tuple[pl.DataFrame, dict[str, tuple[Remark, ...]]]:
    """A statistical package's file, with value labels as levels in the order of their codes."""
    try:
        import pyreadstat
    except ImportError:
        message = _("Reading {file} needs one more package. Run: pip install {package}")
        raise ReadError(message.format(file=origin.name, package='"reta[stats-files]"')) from None
    content = origin.whole()
    source = io.BytesIO(content) if isinstance(content, bytes) else str(content)
    try:
        frame, about = getattr(pyreadstat, _READSTAT[origin.format])(source, output_format="polars")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise origin.damaged() from error
    columns, notes = [], dict[str, tuple[Remark, ...]]()
    for stored in frame:
        is_text = stored.dtype == pl.String
        column = convert(stored, TEXT, missing)[0] if is_text else without_codes(stored, missing)
        labels = about.variable_value_labels.get(column.name, {})
        codes = column.drop_nulls().unique().sort().to_list() if labels else []
        if codes and all(code in labels for code in codes):
            levels = [labels[code].strip() for code in codes]
            dtype = pl.Enum(list(dict.fromkeys(levels)))
            column = column.replace_strict(codes, levels, default=None, return_dtype=dtype)
        # Labels on only some values, such as 99 = "no answer", leave a measurement a number.
        elif not is_text and (some := [f"{c:g} = {labels[c]}" for c in codes if c in labels]):
            notes[column.name] = (remark("labels", name=quoted(column.name), labels=some),)
        columns.append(column)
    return pl.DataFrame(columns), notes
