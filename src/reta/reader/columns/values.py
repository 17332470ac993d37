"""Turn cells of text into values by a column's rule."""

from collections.abc import Sequence

import polars as pl

from reta.reader import spelling
from reta.reader.columns.counts import is_missing
from reta.reader.columns.rules import Rule
from reta.reader.opening.missing import without_missing
from reta.reader.spelling import DURATION, STORED, matches

_CELL = pl.col("cell")
_TIMES: tuple[str, ...] = ("%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M", "%Y-%m-%d")
_TIMES += ("%Y-%m-%d %I:%M:%S %p", "%Y-%m-%d %I:%M %p")
_ZONED = ("%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%d %H:%M%#z")


def dtype_of(rule: Rule) -> pl.DataType:
    if rule.kind == "date":
        return pl.Datetime("us") if rule.timed else pl.Date()
    if rule.kind == "duration":
        return pl.Duration("us")
    if rule.kind in ("number", "empty"):
        integer = pl.Int128() if rule.wide else pl.Int64()
        return integer if rule.whole else pl.Float64()
    return pl.Boolean() if rule.kind == "logical" else pl.String()


def convert(cells: pl.Series, rule: Rule, missing: Sequence[str]) -> tuple[pl.Series, pl.Series]:
    """The values, and the positions of the cells that the rule cannot read."""
    # Inside polars a name such as "*" or "^a$" is a pattern, so the work is done under another.
    name, cells, nowhere = cells.name, cells.alias("cell"), pl.Series(dtype=pl.UInt32)
    if rule.kind == "text":
        return tidied(cells, cells.unique(), missing).alias(name), nowhere
    values = _plain(cells, rule)
    if values.null_count() > cells.null_count():
        at = _unread(cells, values)
        rest = pl.LazyFrame(cells.gather(at) if values.count() else cells)
        value = _expression(rule).cast(values.dtype, strict=False)
        if missing:
            value = pl.when(~_CELL.is_in(missing)).then(value)
        trimmed = rest.select(_CELL.str.strip_chars(spelling.BLANKS))
        found = trimmed.with_columns(cell=value).collect(engine="streaming").to_series()
        values = values.scatter(at, found) if values.count() else found
        at = _unread(cells, values)
        left = cells.gather(at).str.strip_chars(spelling.BLANKS).to_frame()
        dash_is_known = rule.kind in ("date", "duration") or rule.dash_is_zero is not None
        is_gap = is_missing(_CELL, missing) | (_CELL.is_in(spelling.DASHES) & dash_is_known)
        nowhere = at.filter(left.select(~is_gap).to_series())
    return without_missing(values.alias(name), missing), nowhere


def _unread(cells: pl.Series, values: pl.Series) -> pl.Series:
    return (values.is_null() & cells.is_not_null()).arg_true()


def tidied(cells: pl.Series, levels: pl.Series, missing: Sequence[str]) -> pl.Series:
    """Text trimmed, with single spaces and composed accents, by way of its distinct `levels`."""
    levels = levels.drop_nulls()
    tidy = levels.str.strip_chars(spelling.BLANKS + STORED + DURATION).str.normalize("NFC")
    tidy = tidy.str.replace_all(f"[{spelling.SPACES}]+", " ")
    absent = tidy.is_in([*spelling.ALWAYS_MISSING, *missing])
    changed = absent | (tidy != levels)
    if not changed.any():
        return cells
    return cells.replace(levels.filter(changed), tidy.set(absent, None).filter(changed))


def _plain(cells: pl.Series, rule: Rule) -> pl.Series:
    """The cells that need no pattern to be read, and null for the others."""
    if rule.bare:
        if rule.dec == "," and not rule.whole:
            cells = cells.str.replace(".", "!", literal=True).str.replace(",", ".", literal=True)
        return cells.str.strip_prefix(STORED).cast(dtype_of(rule), strict=False)
    return pl.Series(cells.name, dtype=dtype_of(rule)).extend_constant(None, len(cells))


def _expression(rule: Rule) -> pl.Expr:
    if rule.kind == "logical":
        return _CELL.str.to_lowercase().replace_strict(spelling.LOGICALS, default=None)
    if rule.kind == "date":
        return _dates(rule)
    if rule.kind == "duration":
        days = _CELL.str.extract(f"^{DURATION}(.*)").cast(pl.Float64, strict=False)
        return (days * 86_400e6).round().cast(pl.Int64, strict=False)
    return _numbers(rule) if rule.kind == "number" else pl.lit(None)


def _numbers(rule: Rule) -> pl.Expr:
    swaps = dict.fromkeys(f"RUS$€£%'’{spelling.SPACES}{rule.thousands or ''}", "")
    swaps |= dict.fromkeys(spelling.MINUSES, "-") | {rule.dec or ".": "."}
    written = matches(_CELL, spelling.number_pattern(rule.dec, rule.thousands))
    digits = pl.when(written).then(_CELL.str.replace_many(list(swaps), list(swaps.values())))
    stored = digits.when(_CELL.str.starts_with(STORED)).then(_CELL.str.strip_prefix(STORED))
    is_zero = matches(_CELL, spelling.ZERO_AMOUNT)
    if rule.dash_is_zero:
        is_zero |= _CELL.is_in(spelling.DASHES)
    return stored.when(is_zero).then(pl.lit("0"))


def _dates(rule: Rule) -> pl.Expr:
    gap = spelling.MONTH_GAP
    named = _CELL
    for number, month in enumerate(spelling.MONTHS, 1):
        pattern = f"^([0-9]{{1,2}}){gap}(?i:{month}){gap}([0-9]{{4}})"
        named = named.str.replace(pattern, f"$2-{number}-$1")
    iso = (
        named.str.replace(
            "^([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})",
            "$3-$1-$2" if rule.month_first else "$3-$2-$1",
        )
        .str.replace("^([0-9]{4})[/.]([0-9]{1,2})[/.]", "$1-$2-")
        .str.replace("([0-9]) UTC$", "${1}Z")
        .str.replace(" ([-+])", "$1")
        .str.replace("[T ]+", " ")
    )
    iso = pl.when(iso.str.contains("^[12][0-9]{3}-")).then(iso)
    if not rule.timed:
        return iso.str.to_date("%Y-%m-%d", strict=False)
    local = [iso.str.to_datetime(form, time_unit="us", strict=False) for form in _TIMES]
    zoned = [iso.str.to_datetime(form, time_unit="us", strict=False) for form in _ZONED]
    return pl.coalesce(*local, *(moment.dt.replace_time_zone(None) for moment in zoned))
