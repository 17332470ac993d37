"""How many digits a number gets, and whether in fixed or scientific notation."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from fractions import Fraction
from math import floor, frexp, isfinite, isnan, log10

from reta.formula.rounding import round_to

EPSILON = sys.float_info.epsilon
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


def floats(values: Iterable[float]) -> list[float]:
    """Python floats, which format several times faster than NumPy's."""
    return list(map(float, values))


def format_numbers(values: Iterable[float], digits: int = 7, *, nan: str = "NA") -> list[str]:
    """R's format(): one width and one notation, giving each value `digits` significant digits."""
    numbers = floats(values)
    notation = _notation(numbers, digits)
    # Adding zero turns -0.0 into 0.0.
    cells = [notation % (x + 0.0) if isfinite(x) else _not_finite(x, nan) for x in numbers]
    width = max(map(len, cells), default=0)
    return [cell.rjust(width) for cell in cells]


def format_number(value: float, digits: int = 7, *, nan: str = "NA") -> str:
    """R's format() of one number."""
    return format_numbers((value,), digits, nan=nan)[0]


def format_pvalues(values: Iterable[float], digits: int = 5, *, nan: str = "NA") -> list[str]:
    """R's format.pval(): a value below the machine epsilon is shown as a bound."""
    numbers = floats(values)
    cells = [nan] * len(numbers)
    # Small and large p-values are formatted apart, so that the large ones stay in fixed notation.
    fixed: list[int] = []
    scientific: list[int] = []
    bounded: list[int] = []
    for i, p in enumerate(numbers):
        if p < EPSILON:
            bounded.append(i)
        elif not isnan(p):
            (fixed if log10(p) >= (-4 if digits > 1 else -3) else scientific).append(i)
    width = 0
    for group in (fixed, scientific):
        if group:
            texts = format_numbers([numbers[i] for i in group], digits)
            width = max(width, len(texts[0]))
            for i, text in zip(group, texts, strict=True):
                cells[i] = text
    if bounded:
        bound = _bound(max(1, digits - 2), width)
        for i in bounded:
            cells[i] = bound
    return cells


def stars(p: float) -> str:
    """The significance code of a p-value: "***", "**", "*", "." or nothing."""
    for limit, code in _STARS:
        if p <= limit:
            return code
    return ""


def zap_small(values: list[float], digits: int) -> list[float]:
    """R's zapsmall(): round away what is negligible beside the largest value."""
    largest = max((abs(x) for x in values if not isnan(x)), default=0.0)
    decimals = floor(max(0.0, digits - log10(largest)) + 0.5) if largest else digits
    return [round_to(x, decimals) for x in values]


def _not_finite(value: float, nan: str) -> str:
    return nan if isnan(value) else "Inf" if value > 0 else "-Inf"


def _notation(values: list[float], digits: int) -> str:
    """The printf format for these values: fixed, unless scientific is narrower."""
    probe = f"%#.{digits - 1}e"
    significant, decimals, whole, sign, exponent_width = 1, 0, 1, 0, 4
    for x in filter(isfinite, values):
        negative = x < 0
        size = abs(x)
        text = probe % size
        # A tie changes the count only where one way of breaking it leaves a trailing zero.
        if text[digits] in "019." and f"{size:.14e}"[digits + 1 : 16].rstrip("0") == "5":
            text = _round_tie(size, digits)
        mantissa, _, power = text.partition("e")
        exponent = int(power)
        needed = len(mantissa.rstrip("0")) - 1
        left = exponent + 1 if exponent > 0 else 1
        # 99997 is 1e+05 to four digits, yet takes only five places in fixed notation.
        if exponent >= digits and mantissa[0] == "1" and needed == 1:
            left = len(f"{size:.0f}")
        if needed > significant:
            significant = needed
        if needed - exponent - 1 > decimals:
            decimals = needed - exponent - 1
        if left + negative > whole:
            whole = left + negative
        if negative:
            sign = 1
        if len(power) > 3:
            exponent_width = 5
    fixed_width = whole + (decimals + 1 if decimals else 0)
    scientific_width = sign + significant + (significant > 1) + exponent_width
    if fixed_width <= scientific_width:
        return f"%{fixed_width}.{decimals}f"
    return f"%{scientific_width}.{significant - 1}e"


def _round_tie(size: float, digits: int) -> str:
    """A decimal tie such as 25.951905, in e-notation, broken as R breaks it to count digits.

    R's answers on x86-64 are those of scaling in 80-bit arithmetic and then rounding to even.
    """
    power = int(f"{size:.14e}".partition("e")[2]) - digits + 1
    if abs(power) < 28:
        scale = Fraction(float(10 ** abs(power))) ** (1 if power > 0 else -1)
    else:
        scale = _to_64_bits(Fraction(10) ** power)
    units = round(_to_64_bits(Fraction(size) / scale))
    return f"{float(f'{units}e{power}'):#.{digits - 1}e}"


def _to_64_bits(value: Fraction) -> Fraction:
    unit = Fraction(2) ** (frexp(value)[1] - 64)
    return round(value / unit) * unit


def _bound(digits: int, width: int) -> str:
    """The text "< 2.2e-16", squeezed towards the width of the other p-values, if there are any."""
    if width:
        if digits > 1 and digits + 6 > width:
            digits = max(1, width - 7)
        tight = digits == 1 and width <= 6
    else:
        tight = digits == 1
    return f"<{'' if tight else ' '}{format_number(EPSILON, digits)}"
