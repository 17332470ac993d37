"""Turn cells of text into values by a column's rule."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import polars as pl

from reta.reader import spelling
from reta.reader.columns.counts import is_missing, plain_words
from reta.reader.columns.rules import Rule
from reta.reader.opening.missing import without_missing
from reta.reader.spelling import DURATION, STORED, matches

_CELL = pl.col("cell")
_SYMBOLS = f"RUS$€£%'’{spelling.SPACES}"
_TIMES: tuple[str, ...] = ("%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M", "%Y-%m-%d")
_TIMES += ("%Y-%m-%d %I:%M:%S %p", "%Y-%m-%d %I:%M %p")
_USUAL_TIMES = (" %H:%M", *(gap + "%H:%M:%S" + rest for gap in " T" for rest in ("", "%.f")))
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


@dataclass(frozen=True)
class Group:
    """Columns that share a rule, end to end. In a small or wide table each call is the cost."""

    rule: Rule
    places: dict[str, int]  # of each column that the rule can read
    height: int
    cells: pl.Series
    values: pl.Series

    def columns(self, joined: pl.Series) -> dict[str, pl.Series]:
        height = self.height
        return {n: joined.slice(at * height, height).alias(n) for n, at in self.places.items()}

    def having(self, flags: pl.Series) -> list[str]:
        """The columns in which some cell is flagged."""
        flagged = set((flags.arg_true() // self.height).unique()) if flags.any() else set()
        return [name for name, at in self.places.items() if at in flagged]


def converted_groups(
    cells: pl.DataFrame, rules: dict[str, Rule], missing: Sequence[str]
) -> Iterator[Group]:
    alike = defaultdict(list)
    for name, rule in rules.items():
        alike[rule, rule.bare].append(name)
    for (rule, _bare), names in alike.items():
        joined = pl.concat(cells[names].get_columns()).alias("cell")
        values, bad = convert(joined, rule, missing)
        broken = set((bad // cells.height).unique()) if len(bad) else set()
        places = {name: at for at, name in enumerate(names) if at not in broken}
        yield Group(rule, places, cells.height, joined, values)


def parsed_without_missing(cells: pl.DataFrame, missing: Sequence[str]) -> pl.DataFrame:
    """`without_missing` of the columns that the parser gave as numbers."""
    floats = [c for c, dtype in zip(cells, cells.dtypes, strict=True) if dtype == pl.Float64]
    if not (missing or (floats and math.isnan(pl.concat(floats).sum()))):
        return cells
    return pl.DataFrame([c if c.dtype == pl.String else without_missing(c, missing) for c in cells])


def convert(cells: pl.Series, rule: Rule, missing: Sequence[str]) -> tuple[pl.Series, pl.Series]:
    """The values, and the positions of the cells that the rule cannot read."""
    # Inside polars a name such as "*" or "^a$" is a pattern, so the work is done under another.
    name, cells, nowhere = cells.name, cells.alias("cell"), pl.Series(dtype=pl.UInt32)
    if rule.kind == "text":
        return tidied(cells, plain_words(cells, missing)[1], missing).alias(name), nowhere
    values = _plain(cells, rule, missing)
    if values.null_count() > cells.null_count():
        at = _unread(cells, values)
        rest = cells.gather(at) if values.count() else cells
        found = _evaluated(rest.str.strip_chars(spelling.BLANKS), _expression(rule), rule, missing)
        values = values.scatter(at, found) if values.count() else found
        at = _unread(cells, values)
        left = cells.gather(at).str.strip_chars(spelling.BLANKS).to_frame()
        dash_is_known = rule.kind in ("date", "duration") or rule.dash_is_zero is not None
        is_gap = is_missing(_CELL, missing) | (_CELL.is_in(spelling.DASHES) & dash_is_known)
        nowhere = at.filter(left.select(~is_gap).to_series())
    return without_missing(values.alias(name), missing), nowhere


def _evaluated(cells: pl.Series, value: pl.Expr, rule: Rule, missing: Sequence[str]) -> pl.Series:
    value = value.cast(dtype_of(rule), strict=False)
    if missing:
        value = pl.when(~_CELL.is_in(missing)).then(value)
    return pl.LazyFrame(cells).with_columns(cell=value).collect(engine="streaming").to_series()


def _unread(cells: pl.Series, values: pl.Series) -> pl.Series:
    return (values.is_null() & cells.is_not_null()).arg_true()


def tidied(cells: pl.Series, levels: pl.Series, missing: Sequence[str]) -> pl.Series:
    """Text trimmed, with single spaces and composed accents, by way of the `levels` to tidy."""
    if levels.is_empty():
        return cells
    tidy = levels.str.strip_chars(spelling.BLANKS + STORED + DURATION).str.normalize("NFC")
    tidy = tidy.str.replace_all(f"[{spelling.SPACES}]+", " ")
    absent = tidy.is_in([*spelling.ALWAYS_MISSING, *missing])
    changed = absent | (tidy != levels)
    if not changed.any():
        return cells
    return cells.replace(levels.filter(changed), tidy.set(absent, None).filter(changed))


def _plain(cells: pl.Series, rule: Rule, missing: Sequence[str]) -> pl.Series:
    """The cells that are written in the usual way, which is quick to read, and null for others."""
    if rule.bare:
        if rule.dec == "," and not rule.whole:
            cells = cells.str.replace(".", "!", literal=True).str.replace(",", ".", literal=True)
        return cells.str.strip_prefix(STORED).cast(dtype_of(rule), strict=False)
    if rule.kind == "number":
        return _evaluated(cells, _usual_numbers(rule), rule, missing)
    if (
        rule.kind == "date"
        and (usual := _usual_dates(cells.drop_nulls().first(), rule)) is not None
    ):
        return _evaluated(cells, usual, rule, missing)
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


def _is_number(rule: Rule) -> pl.Expr:
    return matches(_CELL, spelling.number_pattern(rule.dec, rule.thousands))


def _usual_numbers(rule: Rule) -> pl.Expr:
    """The numbers whose only symbols are at their ends, as in R$ 1.234,50."""
    digits = _CELL.str.strip_chars(_SYMBOLS)
    if rule.thousands:
        digits = digits.str.replace_all(rule.thousands, "", literal=True)
    if rule.dec == ",":
        digits = digits.str.replace(",", ".", literal=True)
    return pl.when(_is_number(rule)).then(digits)


def _numbers(rule: Rule) -> pl.Expr:
    swaps = dict.fromkeys(_SYMBOLS + (rule.thousands or ""), "")
    swaps |= dict.fromkeys(spelling.MINUSES, "-") | {rule.dec or ".": "."}
    swapped = _CELL.str.replace_many(list(swaps), list(swaps.values()))
    digits = pl.when(_is_number(rule)).then(swapped)
    stored = digits.when(_CELL.str.starts_with(STORED)).then(_CELL.str.strip_prefix(STORED))
    is_zero = matches(_CELL, spelling.ZERO_AMOUNT)
    if rule.dash_is_zero:
        is_zero |= _CELL.is_in(spelling.DASHES)
    return stored.when(is_zero).then(pl.lit("0"))


def _usual_dates(first: object, rule: Rule) -> pl.Expr | None:
    """The dates that are laid out as the `first` is, if it has all its digits in a usual order."""
    days = ("%Y-%m-%d", "%m/%d/%Y" if rule.month_first else "%d/%m/%Y")
    for form in map("".join, product(days, _USUAL_TIMES if rule.timed else [""])):
        pattern = form.replace("%Y", "[12][0-9]{3}").replace("%.f", r"\.[0-9]+")
        if re.fullmatch(pattern := re.sub("%.", "[0-9]{2}", pattern), str(first)):
            text = pl.when(matches(_CELL, pattern)).then(_CELL).str
            dtype = pl.Datetime("us") if rule.timed else pl.Date()
            return text.strptime(dtype, form, strict=False, cache=False)
    return None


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
