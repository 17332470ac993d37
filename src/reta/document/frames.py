"""A polars frame as a Table to read, or as CSV to open in a spreadsheet."""

import codecs
import io
import math
from collections.abc import Callable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any

from reta.document.blocks import Table
from reta.document.inline import Text
from reta.messages import _, current_language, localized, number

if TYPE_CHECKING:
    import polars as pl

_CELLS_AT_ONCE = 2_000_000


def table_of(
    frame: "pl.DataFrame",
    *,
    header: Mapping[str, Text] | None = None,
    formats: Mapping[str, Callable[[Any], Text]] | None = None,
    digits: int = 4,
    caption: Text = "",
    note: Text = "",
) -> Table:
    """`frame` with its numbers written in the current language; null is blank and NaN is NA.

    The numbers of a column share their decimal places, enough to give them `digits` significant
    digits, and a column named `p` is written by `p_value`. `header` replaces the names of some
    columns, and `formats` the way their values are written.
    """
    writers = {"p": p_value} if "p" in frame.columns and frame["p"].dtype.is_float() else {}
    columns = []
    for series in frame:
        values = series.to_list()
        write = {**writers, **(formats or {})}.get(series.name) or (
            _decimals(values, digits) if series.dtype.is_float() else str
        )
        columns.append(["" if value is None else write(value) for value in values])
    return Table(
        header=[(header or {}).get(name, name) for name in frame.columns],
        rows=list(zip(*columns, strict=True)),
        align="".join("r" if dtype.is_numeric() else "l" for dtype in frame.dtypes),
        caption=caption,
        note=note,
    )


def p_value(p: float) -> str:
    """A p-value to four decimal places, or `< 0.0001`."""
    return "NA" if math.isnan(p) else localized("< 0.0001" if p < 1e-4 else f"{p:.4f}")


def f_name(df_model: int, df_residual: int) -> str:
    """`F(1, 23)`, with a semicolon where the comma is the decimal mark."""
    return _("F({model}, {residual})").format(model=df_model, residual=df_residual)


def fixed(value: float, places: int) -> str:
    """`value` to so many decimal places, unless it is too large for them or is no number."""
    if math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    return localized(f"{value:z.{places}f}") if abs(value) < 1e15 else number(value)


def _decimals(values: Sequence[float | None], digits: int) -> Callable[[float], str]:
    sizes = [abs(value) for value in values if value and math.isfinite(value)]
    if all(size.is_integer() for size in sizes):
        places = 0
    else:
        # Small values ask for places, but may not drown the largest in digits.
        wanted, room = (digits - 1 - math.floor(math.log10(end(sizes))) for end in (min, max))
        places = max(0, min(wanted, room + 3, digits + 2))
        while places and all(round(size, places - 1) == round(size, places) for size in sizes):
            places -= 1

    def write(value: float) -> str:
        fits = value == 0 or round(value, places) == value or abs(value) >= 10.0 ** (1 - places)
        return fixed(value, places) if fits else number(value, digits)

    return write


def write_csv(
    frame: "pl.DataFrame", file: IO[bytes], *, header: bool = True, for_spreadsheet: bool = False
) -> None:
    """Write `frame` at full precision. For batch after batch, give `header` only to the first.

    Text that a spreadsheet would run as a formula gets an apostrophe in front, in the header too.
    `for_spreadsheet` follows the language: Excel in Brazil expects semicolons and decimal commas,
    and reads accents as UTF-8 only after a byte order mark.
    """
    import polars as pl

    is_brazilian = for_spreadsheet and current_language() == "pt"
    if header:
        file.write(codecs.BOM_UTF8 if is_brazilian else b"")
        names = pl.DataFrame([frame.columns], orient="row")
        write_csv(names, file, header=False, for_spreadsheet=for_spreadsheet)
    columns = [_writable(pl.nth(at), kind, is_brazilian) for at, kind in enumerate(frame.dtypes)]
    for rows in frame.select(columns).iter_slices(_CELLS_AT_ONCE // max(frame.width, 1) + 1):
        # Python does the writing, because polars' errors do not say that the disk is full.
        text = io.BytesIO()
        separator = ";" if is_brazilian else ","
        rows.write_csv(text, include_header=False, separator=separator, decimal_comma=is_brazilian)
        file.write(text.getbuffer())


def _writable(column: "pl.Expr", dtype: "pl.DataType", is_brazilian: bool) -> "pl.Expr":
    import polars as pl

    if isinstance(dtype, pl.String | pl.Categorical | pl.Enum):
        return _as_text(column)
    if isinstance(dtype, pl.Duration):  # in days, as models and spreadsheets count them
        return column.dt.total_microseconds() / 86_400e6
    if is_brazilian and isinstance(dtype, pl.Datetime) and not dtype.time_zone:
        return column.dt.to_string("%Y-%m-%d %H:%M:%S%.f")  # Excel takes ISO's "T" for text
    return column


def _as_text(column: "pl.Expr") -> "pl.Expr":
    import polars as pl

    text = column.cast(pl.String)
    negative_number = text.str.contains(r"^-[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?$")
    runs = text.str.contains(r"^(\s*[-=+@]|[\t\r])") & ~negative_number
    return pl.when(runs).then("'" + text).otherwise(text).name.keep()
