"""The option `na`, applied to a column that already has its type."""

import math
from collections.abc import Sequence

import polars as pl

from reta.reader.options import as_number


def without_missing(values: pl.Series, missing: Sequence[str]) -> pl.Series:
    """Null for NaN, for the words `missing`, and for those numbers however they were written."""
    has_nan = values.dtype.is_float() and math.isnan(values.sum())
    if not (has_nan or missing):
        return values
    # Inside polars a name such as "*" or "^a$" is a pattern, so the work is done under another.
    name, values = values.name, values.alias("cell")
    if has_nan:
        values = values.fill_nan(None)
    if missing and values.dtype in (pl.String, pl.Enum):
        values = values.set(values.cast(pl.String).is_in(missing), None)
    for word in missing if values.dtype.is_numeric() else ():
        if (code := as_number(word)) is not None:
            values = values.set(values == code, None)
    return values.alias(name)
