"""The option `na`, applied to a column that already has its type."""

import math
from collections.abc import Sequence
from contextlib import suppress

import polars as pl


def without_missing(values: pl.Series, missing: Sequence[str]) -> pl.Series:
    """Null for NaN, for the words `missing`, and for those numbers however they were written."""
    # Inside polars a name such as "*" or "^a$" is a pattern, so the work is done under another.
    name, values = values.name, values.alias("cell")
    if values.dtype.is_float() and math.isnan(values.sum()):
        values = values.fill_nan(None)
    if missing and values.dtype in (pl.String, pl.Enum):
        values = values.set(values.cast(pl.String).is_in(missing), None)
    for word in missing if values.dtype.is_numeric() else ():
        with suppress(ValueError):
            values = values.set(values == float(word.replace(",", ".")), None)
    return values.alias(name)
