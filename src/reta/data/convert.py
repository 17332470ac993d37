"""One column of any library's frame, made ready to be cut into batches.

Numbers are not copied: they stay the caller's array or polars series until a batch needs them.
"""

import sys
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reta.data.columns import Column, Factor, Floats, logical, with_remainders
from reta.messages import DataError, _
from reta.threads import require_polars_threads

Stored: TypeAlias = NDArray[Any] | pl.Series | Factor
_FORKABLE_ROWS = 500_000
_VIEWED = (pl.Float64, pl.Int64, pl.Float32, pl.Int32, pl.Int16, pl.Int8, pl.UInt32, pl.UInt8)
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
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "fiu" and not np.ma.isMaskedArray(values):
        return np.asarray(values)
    if isinstance(dtype, _VIEWED) and values.n_chunks() == 1 and not values.has_nulls():
        return np.asarray(values.to_numpy())  # slicing a view is quicker than slicing a series
    if (factor := _pandas_factor(values)) is not None:
        return factor
    series = values if isinstance(values, pl.Series) else to_series(name, values)
    kind = series.dtype
    if kind.is_float() or kind.is_integer():
        return series
    if isinstance(kind, pl.Decimal) and not kind.scale:  # as databases export their identifiers
        return series.to_physical()
    if kind.is_decimal() or kind == pl.Null:
        return series.cast(pl.Float64)
    if kind == pl.Boolean and not series.has_nulls():
        return logical(series.to_numpy())
    if kind == pl.Boolean:
        require_polars_threads()
        return logical(series.fill_null(False).to_numpy(), series.is_null().to_numpy())
    if kind == pl.Date:
        return series.to_physical()
    if kind.is_temporal():
        ticks = _TICKS_A_DAY[getattr(kind, "time_unit", "ns")]
        return np.asarray(series.to_physical().cast(pl.Float64).to_numpy() / ticks)
    if isinstance(kind, pl.Enum):
        return replace(_coded(series, kind.categories), order="declared", role="factor")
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
        return Factor(place[_coded(series, distinct).codes], tuple(distinct))
    if len(series) < 500:
        values = series.to_list()
        levels = tuple(level for level in dict.fromkeys(values) if level is not None)
        position = {level: i for i, level in enumerate(levels)}
        return Factor(np.array([position.get(value, -1) for value in values], np.intp), levels)
    # Categories of its own keep this column's codes small, and out of polars' global list.
    categories = pl.Categories.random()
    coded = series.cast(pl.Categorical(categories))
    if len(series) > _FORKABLE_ROWS:
        return _coded(coded, categories.to_series())
    # Asking polars for the codes is quicker, but starts its threads, and then a fork hangs.
    from arro3.core import Array, dictionary_dictionary, dictionary_indices

    array = Array.from_arrow(coded.rechunk())
    codes = np.nan_to_num(pl.Series(dictionary_indices(array)).to_numpy(), nan=-1)
    return Factor(codes.astype(np.int32), tuple(dictionary_dictionary(array).to_pylist()))


def _coded(series: pl.Series, levels: pl.Series) -> Factor:
    if series.has_nulls():
        require_polars_threads()
    codes = series.to_physical().cast(pl.Int32)
    return Factor((codes.fill_null(-1) if codes.has_nulls() else codes).to_numpy(), tuple(levels))


def cut(stored: Stored, start: int, stop: int) -> Column:
    """Rows `start` to `stop`, as contiguous float64 with NaN for null, or as a Factor."""
    if isinstance(stored, Factor):
        return stored[start:stop]
    if type(stored) is np.ndarray and stored.dtype == np.float64:
        return np.ascontiguousarray(stored[start:stop])
    if isinstance(stored, pl.Series):
        part = stored if stop - start == len(stored) else stored.slice(start, stop - start)
        needs_cast = part.dtype in _WIDEST or (part.has_nulls() and part.dtype != pl.Float64)
        floats = (part.cast(pl.Float64) if needs_cast else part).to_numpy()
        return _exact(np.ascontiguousarray(floats, np.float64), part)
    return _exact(np.ascontiguousarray(stored[start:stop], np.float64), stored[start:stop])


def _may_be_long(values: NDArray[Any] | pl.Series) -> bool:
    if isinstance(values, pl.Series):
        return values.dtype in (pl.Int64, pl.UInt64, *_WIDEST)
    return values.dtype.kind in "iu" and values.itemsize == 8


@np.errstate(all="ignore")
def _reaches_long(floats: Floats) -> bool:
    if floats.dot(floats) < 2.0**106:  # one quick pass settles most columns
        return False
    return bool(max(np.fmax.reduce(floats, initial=0), -np.fmin.reduce(floats, initial=0)) >= 2**53)


def _exact(floats: Floats, original: NDArray[Any] | pl.Series) -> Floats:
    """`floats`, with their remainders if they are rounded integers."""
    if not (_may_be_long(original) and _reaches_long(floats)):
        return floats
    if (
        isinstance(original, pl.Series)
        and original.dtype not in _WIDEST
        and not original.has_nulls()
    ):
        original = original.to_numpy()
    if isinstance(original, pl.Series):
        pairs = zip(original.to_list(), floats.tolist(), strict=True)
        lost = np.array([0 if whole is None else whole - int(near) for whole, near in pairs], float)
    else:  # each half is exact as a float, and so is each step
        lost = (original >> 32) * 2.0**32 - floats + (original & 0xFFFFFFFF)
    return with_remainders(floats, lost)


def cut_all(stored: Mapping[str, Stored], start: int, stop: int) -> dict[str, Column]:
    """`cut` of each. Nulls are filled together, as a call into polars costs like 20,000 values."""
    gapped = {n: s for n, s in stored.items() if isinstance(s, pl.Series) and s.has_nulls()}
    columns = {name: cut(each, start, stop) for name, each in stored.items() if name not in gapped}
    if gapped:
        require_polars_threads()
        frame = pl.DataFrame(gapped).slice(start, stop - start)
        originals = frame.get_columns()
        if set(frame.dtypes) != {pl.Float64}:
            frame = pl.DataFrame([part.cast(pl.Float64) for part in frame])
        if frame.height > 32_768:  # quicker for each value, but slower for each column
            filled: Any = frame.select_seq(pl.all().fill_null(np.nan))
        else:
            filled = frame.to_numpy().T
        for name, part, original in zip(gapped, filled, originals, strict=True):
            columns[name] = _exact(np.ascontiguousarray(part, np.float64), original)
    return columns
