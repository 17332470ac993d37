"""One column of any library's frame, made ready to be cut into batches.

Numbers are not copied: they stay the caller's memory until a batch needs them.
"""

import sys
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reta.data.chunks import Chunks, mark_nulls
from reta.data.columns import (
    Column,
    Factor,
    Floats,
    LongIntegers,
    StackedColumns,
    logical,
    with_remainders,
)
from reta.messages import DataError, _
from reta.threads import require_polars_threads

Stored: TypeAlias = NDArray[Any] | Chunks | Factor
_FORKABLE_ROWS = 500_000
_WIDEST = (pl.Int128, pl.UInt128)
_TICKS_A_DAY = {"ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}


def to_series(name: str, values: Any) -> pl.Series:
    """A list, array, or pandas or Arrow column as a polars series, declared categories in order."""
    if isinstance(values, pl.Series):
        return values.alias(name)
    pandas, arrow = sys.modules.get("pandas"), sys.modules.get("pyarrow")
    if pandas and isinstance(values, pandas.Series | pandas.Index | pandas.Categorical):
        return _from_pandas(name, pandas.Series(values))
    if arrow and isinstance(values, arrow.Array | arrow.ChunkedArray):
        if arrow.types.is_decimal256(values.type):  # which polars does not have
            return _from_objects(name, values.to_pylist())
        if not arrow.types.is_dictionary(values.type):
            return pl.Series(values).alias(name)
        whole = values.combine_chunks() if isinstance(values, arrow.ChunkedArray) else values
        return _categories(name, pl.Series(whole.indices), whole.dictionary.to_pylist())
    if isinstance(values, np.ma.MaskedArray):
        return _from_objects(name, values.tolist())
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        return pl.Series(name, values.astype(f"{values.dtype.kind}8[us]"))
    if isinstance(values, np.ndarray) and values.dtype.kind in "fiub":
        return pl.Series(name, values.astype(values.dtype.newbyteorder("="), copy=False))
    return _from_objects(name, values.tolist() if isinstance(values, np.ndarray) else list(values))


def _from_pandas(name: str, series: Any) -> pl.Series:
    if series.dtype == "category":
        return _categories(name, _positions(series.cat.codes), series.cat.categories.tolist())
    if series.dtype.name.startswith("period"):
        series = series.dt.start_time
    if isinstance(series.dtype, np.dtype) and series.dtype.kind != "O":
        return to_series(name, series.to_numpy())
    if series.dtype.kind in "fiu":
        floats = series.to_numpy(np.float64, na_value=np.nan)
        if series.dtype.kind == "f" or not _reaches_long(floats):
            return pl.Series(name, floats, nan_to_null=True)
    # Converting only the distinct values is quick, and needs no pyarrow.
    codes, distinct = series.factorize()
    values = _from_objects(name, distinct.tolist())
    if values.dtype == pl.Null:
        return pl.repeat(None, len(codes), dtype=pl.String, eager=True).alias(name)
    return values.gather(_positions(codes))


def _positions(codes: Any) -> pl.Series:
    """pandas' codes, in which -1 is missing."""
    require_polars_threads()
    return pl.Series(np.asarray(codes)).replace(-1, None)


def _categories(name: str, codes: pl.Series, categories: list[Any]) -> pl.Series:
    if categories and all(isinstance(category, bool) for category in categories):
        return pl.Series(name, categories).gather(codes)
    labels = _labels(categories)
    return pl.Series(name, labels, pl.Enum(list(dict.fromkeys(labels)))).gather(codes)


def _labels(categories: list[Any]) -> tuple[str, ...]:
    return tuple(f"{c:.15g}" if isinstance(c, float) else str(c) for c in categories)


def _from_objects(name: str, values: list[Any]) -> pl.Series:
    kinds = set(map(type, values))
    if len(kinds - {type(None)}) > 1:  # NaN stands for missing among text, dates and booleans too
        absent = getattr(sys.modules.get("pandas"), "NA", None)
        values = [None if value is absent or value != value else value for value in values]
    if any(issubclass(kind, np.generic) for kind in kinds):
        values = [value.item() if isinstance(value, np.generic) else value for value in values]
    # polars makes null of a number that does not fit the type it chose for the others.
    if kinds & {Decimal, Fraction}:
        values = [_plain_number(v) if isinstance(v, Decimal | Fraction) else v for v in values]
    series = pl.Series(name, values, strict=False)
    if series.dtype.is_numeric() and series.null_count() > values.count(None):
        return pl.Series(name, [None if value is None else float(value) for value in values])
    return series


def _plain_number(value: Decimal | Fraction) -> float | int:
    return int(value) if abs(float(value)) < 2**127 and value == int(value) else float(value)


def _pandas_factor(values: Any) -> Factor | None:
    """pandas' text and categories, coded without polars, which a forked process cannot use."""
    pandas = sys.modules.get("pandas")
    if not (pandas and isinstance(values, pandas.Series) and values.dtype.kind in "OU"):
        return None
    if values.dtype != "category":
        codes, distinct = values.factorize()
        levels = tuple(distinct.tolist())
        return Factor(codes, levels) if set(map(type, levels)) <= {str} else None
    categories = values.cat.categories
    labels = _labels(categories.tolist())
    if categories.inferred_type == "boolean" or len(set(labels)) < len(labels):
        return None
    return Factor(values.cat.codes.to_numpy(np.int32, copy=True), labels, "declared", "factor")


def store(name: str, values: Any) -> Stored:
    """Numbers as they are, dates as days since 1970 in UTC, and text and booleans as a Factor."""
    if not isinstance(values, pl.Series):
        dtype = getattr(values, "dtype", None)
        if isinstance(dtype, np.dtype) and dtype.kind in "fiu" and not np.ma.isMaskedArray(values):
            return np.asarray(values)
        if (factor := _pandas_factor(values)) is not None:
            return factor
    series = values if isinstance(values, pl.Series) else to_series(name, values)
    kind = series.dtype
    if isinstance(kind, _WIDEST):
        return _of_widest(series)
    if kind.is_float() or kind.is_integer():
        return Chunks(series) if series.n_chunks() > 1 or series.null_count() else series.to_numpy()
    if isinstance(kind, pl.Decimal) and not kind.scale:  # as databases export their identifiers
        return _of_widest(series.to_physical())
    if kind.is_decimal() or kind == pl.Null:
        return store(name, series.cast(pl.Float64))
    if kind == pl.Boolean and not series.has_nulls():
        return logical(series.to_numpy())
    if kind == pl.Boolean:
        require_polars_threads()
        return logical(series.fill_null(False).to_numpy(), series.is_null().to_numpy())
    if kind == pl.Date:
        return store(name, series.to_physical())
    if kind.is_temporal():
        ticks = _TICKS_A_DAY[getattr(kind, "time_unit", "ns")]
        return np.asarray(series.to_physical().cast(pl.Float64).to_numpy() / ticks)
    if isinstance(kind, pl.Enum):
        return Factor(_codes(series), tuple(kind.categories.to_list()), "declared", "factor")
    if isinstance(kind, pl.String | pl.Categorical):
        return _encode(series)
    message = _("Column {name} holds {kind} values. A model can use numbers, dates and text.")
    raise DataError(message.format(name=name, kind=kind))


def _encode(series: pl.Series) -> Factor:
    if isinstance(series.dtype, pl.Categorical):
        require_polars_threads()
        distinct = series.unique().drop_nulls()
        stored = distinct.to_physical().to_numpy()
        place = np.full(stored.max(initial=0) + 2, -1, np.int32)
        place[stored] = np.arange(len(stored))
        return Factor(place[_codes(series)], tuple(distinct.to_list()))
    if len(series) < 500:
        values = series.to_list()
        levels = tuple(level for level in dict.fromkeys(values) if level is not None)
        position = {level: i for i, level in enumerate(levels)}
        return Factor(np.array([position.get(value, -1) for value in values], np.intp), levels)
    # Categories of its own keep this column's codes small, and out of polars' global list.
    coded = series.cast(pl.Categorical(pl.Categories.random()))
    if len(series) > _FORKABLE_ROWS:
        codes = _codes(coded)
        rows = np.zeros(codes.max() + 2, np.intp)  # of each level, and lastly of a missing value
        rows[codes] = np.arange(len(codes))
        return Factor(codes, tuple(series.gather(rows[:-1]).to_list()))
    # Asking polars for the codes is quicker, but starts its threads, and then a fork hangs.
    from arro3.core import Array, dictionary_dictionary, dictionary_indices

    array = Array.from_arrow(coded.rechunk())
    codes = np.nan_to_num(pl.Series(dictionary_indices(array)).to_numpy(), nan=-1)
    return Factor(codes.astype(np.int32), tuple(dictionary_dictionary(array).to_pylist()))


def _codes(series: pl.Series) -> NDArray[Any]:
    if series.has_nulls():
        require_polars_threads()
    codes = series.to_physical().cast(pl.Int32)
    return (codes.fill_null(-1) if codes.has_nulls() else codes).to_numpy()


def _of_widest(series: pl.Series) -> Floats:
    """Integers of 128 bits, for which NumPy has no type."""
    floats = np.asarray(series.cast(pl.Float64).to_numpy())
    if not _reaches_long(floats):
        return floats
    pairs = zip(series.to_list(), floats.tolist(), strict=True)
    lost = [0 if whole is None else whole - int(near) for whole, near in pairs]
    return with_remainders(floats, np.array(lost, np.float64))


@np.errstate(all="ignore")
def _reaches_long(floats: Floats) -> bool:
    if floats.dot(floats) < 2.0**106:  # one quick pass settles most columns
        return False
    return bool(max(np.fmax.reduce(floats, initial=0), -np.fmin.reduce(floats, initial=0)) >= 2**53)


def cut(stored: Stored, start: int, stop: int) -> Column:
    """Rows `start` to `stop`, as a Factor, or as a copy in float64 with NaN for null."""
    return cut_all({"": stored}, start, stop)[""]


def cut_all(stored: Mapping[str, Stored], start: int, stop: int) -> StackedColumns:
    """`cut` of each column."""
    names = tuple([name for name, each in stored.items() if not isinstance(each, Factor)])
    columns = StackedColumns(names, np.empty((len(names) + 2, stop - start)))
    present, wide = {}, []
    for place, (name, row) in enumerate(zip(names, columns.numbers, strict=True)):
        each, columns[name] = stored[name], row
        if isinstance(each, Chunks):
            np.concatenate(pieces := each.pieces(start, stop), out=row)
            if each.present is not None:
                present[place] = each.present
        else:
            row[:] = values = cast("NDArray[Any]", each)[start:stop]
            pieces = [values]
            if isinstance(values, LongIntegers):
                columns[name] = values
        if pieces[0].dtype.char in "lLqQ":
            wide.append((name, row, pieces))
    if present:
        mark_nulls(columns.numbers, present, start)
    for name, row, pieces in wide:
        if _reaches_long(row):
            whole = np.concatenate(pieces)  # each half is exact as a float, and so is each step
            lost = (whole >> 32) * 2.0**32 - row + (whole & 0xFFFFFFFF)
            columns[name] = with_remainders(row, np.nan_to_num(lost))
    if len(names) < len(stored):
        columns |= {n: each[start:stop] for n, each in stored.items() if isinstance(each, Factor)}
    return columns
