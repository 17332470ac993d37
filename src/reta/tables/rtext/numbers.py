"""Columns of numbers and of p-values, by the rules that R's manual pages and printouts show.

- A column has one notation and one width. It has the fewest decimals that show every number to
  `digits` significant digits, not counting trailing zeros. It is fixed unless scientific notation
  is narrower. Its width leaves room for 9.9999 to be rounded to 10.
- P-values from 0.0001 up are one such column, and smaller ones another. Those under the machine
  epsilon are shown as a bound, "< 2.2e-16", with two digits fewer. Beside narrower p-values the
  bound gives up digits, and then its space.
- Rounding is Python's, of the exact binary value, so at a decimal tie R's last digit may differ.
"""

import sys
from collections.abc import Iterable
from math import isfinite, isnan, log10

_EPSILON = sys.float_info.epsilon
_STARS = {0.001: "***", 0.01: "**", 0.05: "*", 0.1: "."}


def floats(values: Iterable[float]) -> list[float]:
    return list(map(float, values))


def format_numbers(values: Iterable[float], digits: int = 7, *, nan: str = "NA") -> list[str]:
    column = [float(x) + 0.0 for x in values]  # adding zero drops the sign of -0.0
    width, style = _notation([x for x in column if isfinite(x)], digits)
    cells = [format(x, style) if isfinite(x) else _word(x, nan) for x in column]
    width = max([width, *map(len, cells)])
    return [cell.rjust(width) for cell in cells]


def format_number(value: float, digits: int = 7, *, nan: str = "NA") -> str:
    return format_numbers([value], digits, nan=nan)[0]


def _notation(column: list[float], digits: int) -> tuple[int, str]:
    """The width and the format specification for a column of finite numbers."""
    if not column:
        return 0, ""
    in_fixed = in_scientific = 0  # the decimals that each notation needs
    for x in column:
        mantissa, _e, exponent = f"{abs(x):.{digits - 1}e}".partition("e")
        decimals = len(mantissa[2:].rstrip("0"))
        in_scientific = max(in_scientific, decimals)
        in_fixed = max(in_fixed, decimals - int(exponent))
    ends = (min(column), max(column))
    low, high = (float(f"{x:.{digits}g}") if abs(x) < 10**digits else x for x in ends)
    fixed, scientific = (
        (max(len(format(low, style)), len(format(high, style))), style)
        for style in (f".{in_fixed}f", f".{in_scientific}e")
    )
    return fixed if fixed[0] <= scientific[0] else scientific


def _word(value: float, nan: str) -> str:
    if isnan(value):
        return nan
    return "Inf" if value > 0 else "-Inf"


def format_pvalues(values: Iterable[float], digits: int = 5, *, nan: str = "NA") -> list[str]:
    column, cells = floats(values), dict[float, str]()
    small = 1e-4 if digits > 1 else 1e-3
    for group in ([p for p in column if p >= small], [p for p in column if _EPSILON <= p < small]):
        if group:
            cells.update(zip(group, format_numbers(group, digits), strict=True))
    if tiny := [p for p in column if p < _EPSILON]:
        cells |= dict.fromkeys(tiny, _bound(digits - 2, max(map(len, cells.values()), default=0)))
    return [cells.get(p, nan) for p in column]


def _bound(digits: int, room: int) -> str:
    """`room` is the width of the other p-values, or 0 if there are none."""
    if room and len(f"{_EPSILON:.{max(digits - 1, 0)}e}") >= room:
        digits = room - len("< .e-16")
    if digits <= 1 and room < len("< 2e-16"):
        return "<2e-16"
    return f"< {format_number(_EPSILON, max(digits, 1))}"


def stars(p: float) -> str:
    return next((code for limit, code in _STARS.items() if p <= limit), "")


def zap_small(values: list[float], digits: int) -> list[float]:
    """Rounded so that the largest keeps about `digits` digits, and far smaller ones become 0."""
    largest = max((abs(x) for x in values if not isnan(x)), default=0.0)
    decimals = round(max(digits - log10(largest), 0)) if largest else 0
    return [round(x, decimals) for x in values]
