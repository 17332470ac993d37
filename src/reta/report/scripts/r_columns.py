"""The R steps that turn a column's cells into its values.

Each candidate is tried here on the cells themselves, and written only if it gives reta's values.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import product

import numpy as np
import polars as pl

from reta.reader.reading import Reading
from reta.reader.spelling import ALWAYS_MISSING, DASHES, MINUSES
from reta.report.scripts import r_syntax as r
from reta.report.scripts.datasets import Dataset, numbers_of
from reta.report.scripts.lines import WIDTH

_MOST_REWRITTEN = 20
Parser = Callable[[pl.Series], pl.Series]


@dataclass(frozen=True)
class Conversion:
    """Cells are rewritten first. `code` is then an R expression in `{x}`."""

    code: str = "{x}"
    rewritten: dict[str, str | None] = field(default_factory=dict)  # None is missing
    dec: str | None = None  # set if these are bare numbers, which read.csv converts by itself


AS_NUMBER = Conversion("as.numeric({x})")


@dataclass(frozen=True)
class Steps:
    lines: list[str]
    rows_tried: int | None = None  # if they were tried on only the first rows of a large file


def selection(table: str, places: Mapping[str, int], rows: str = "") -> list[str]:
    """Keep the columns at `places`, counted from 0, and name them."""
    columns = r.positions(at + 1 for at in places.values())
    return [
        f"{table} <- {table}[{rows and f'{rows}, '}{columns}]",
        f"names({table}) <- {r.vector(places)}",
    ]


def to_all(table: str, function: str) -> str:
    return f"{table}[] <- lapply({table}, {function})"


def converted(table: str, found: Mapping[str, Conversion]) -> list[str]:
    lines = []
    for name, steps in found.items():
        column, groups = f"{table}${r.name(name)}", dict[str | None, list[str]]()
        for cell, value in steps.rewritten.items():
            groups.setdefault(value, []).append(cell)
        for value, cells in groups.items():
            lines.append(f"{column}[{column} %in% {r.vector(cells)}] <- {r.constant(value)}")
        if steps.code != "{x}":
            code = steps.code.replace("{x}", column)
            gap = " " if len(f"{column} <- {code}") <= WIDTH else "\n    "
            lines.append(f"{column} <-{gap}{code}")
    return lines


def conversions(
    dataset: Dataset, cells: pl.DataFrame, reading: Reading, is_whole: bool
) -> dict[str, Conversion] | None:
    """For every column, given the `cells` of its first rows; or None if any has none."""
    frames, count = [], 0
    for frame in dataset.source.frames(dataset.columns):
        frames.append(frame)
        if (count := count + frame.height) >= cells.height:
            break
    values, found = pl.concat(frames).head(cells.height), {}
    for name in dataset.columns:
        if (steps := _conversion(cells[name], values[name], reading, is_whole)) is None:
            return None
        found[name] = steps
    return found


def _conversion(
    cells: pl.Series, values: pl.Series, reading: Reading, is_whole: bool
) -> Conversion | None:
    """If `cells` are not the whole column, the rest is taken to be spelled as the file is."""
    rewritten: dict[str, str | None] = dict.fromkeys(cells.filter(values.is_null()).unique().sort())
    if values.dtype in (pl.String, pl.Boolean):
        usual = {"", *reading.missing_words}.intersection(ALWAYS_MISSING)
        rewritten |= dict.fromkeys(
            [] if is_whole else sorted(usual.union(reading.options.missing_words))
        )
        return _of_words(cells, values, rewritten)
    if values.dtype.is_numeric():
        rewritten |= {} if is_whole else dict.fromkeys(reading.missing_words)
        zeros = DASHES if reading.dash_is_zero else ()
        rewritten |= {dash: "0" for dash in zeros if not is_whole or dash in cells}
        candidates = _numbers(cells, reading, is_whole)
    else:
        candidates = _dates(values.dtype != pl.Date)
    cells = cells.replace(rewritten) if rewritten else cells
    wanted = numbers_of(values)
    for found, parse in candidates:
        if np.allclose(numbers_of(parse(cells)), wanted, rtol=1e-14, atol=0, equal_nan=True):
            return Conversion(found.code, rewritten, found.dec)
    return None


def _of_words(
    cells: pl.Series, values: pl.Series, rewritten: dict[str, str | None]
) -> Conversion | None:
    is_logical = values.dtype == pl.Boolean
    words = values.cast(pl.String).str.to_uppercase() if is_logical else values
    pairs = pl.DataFrame({"cell": cells, "word": words}).filter(pl.col("cell") != pl.col("word"))
    rewritten |= dict(pairs.unique().sort("cell").rows())
    if len(rewritten) > _MOST_REWRITTEN:
        return None
    return Conversion("as.logical({x})" if is_logical else "{x}", rewritten)


def _numbers(
    cells: pl.Series, reading: Reading, is_whole: bool
) -> Iterator[tuple[Conversion, Parser]]:
    has_minus = cells.str.contains(f"[{MINUSES}]").any()
    signed = f'chartr({r.text(MINUSES)}, "--", {{x}})' if has_minus else "{x}"
    marks = ",." if reading.dec == "," else ".,"
    may_be_grouped = not is_whole and reading.thousands
    for is_stripped, dec in product([True, False] if may_be_grouped else [False, True], marks):
        code = f'gsub("[^-0-9eE{dec}]", "", {signed})' if is_stripped else "{x}"
        code = f'as.numeric(sub(",", ".", {code}))' if dec == "," else f"as.numeric({code})"
        # A sheet may mix true numbers with text, and read.csv takes only one mark.
        is_bare = not is_stripped and not (dec == "," and cells.str.contains("[0-9][.]").any())
        yield Conversion(code, dec=dec if is_bare else None), partial(_number, dec, is_stripped)


def _number(dec: str, is_stripped: bool, cells: pl.Series) -> pl.Series:
    if is_stripped:
        cells = cells.str.replace_all(f"[{MINUSES}]", "-").str.replace_all(f"[^-0-9eE{dec}]", "")
    return cells.str.replace(dec, ".", literal=True).cast(pl.Float64, strict=False)


def _dates(is_timed: bool) -> Iterator[tuple[Conversion, Parser]]:
    days = [mark.join(order) for order in ("Ymd", "dmY", "mdY") for mark in ("-%", "/%", ".%")]
    times = [gap + time for gap in " T" for time in ("%H:%M:%OS", "%H:%M")] if is_timed else [""]
    for day, time in product(days, times):
        form = f"%{day}{time}"
        code = f'as.numeric(as.Date({{x}}, "{form}"))'
        if is_timed:
            code = f'as.numeric(as.POSIXct({{x}}, "UTC", "{form}")) / 86400'
        yield Conversion(code), partial(_moment, form.replace("%OS", "%S%.f"))


def _moment(form: str, cells: pl.Series) -> pl.Series:
    return cells.str.to_datetime(form, time_unit="us", strict=False)
