"""R's rounding, which decides ties otherwise than Python's and NumPy's do."""

from functools import cache
from math import ceil, floor, frexp, isfinite, log10

_LOG10_2 = log10(2)


def round_to(value: float, decimals: int) -> float:
    """R's round(): the nearer of the two candidates as float64 sees them, the even one at a tie.

    Python's round() works on the exact binary value, so it never sees 0.15 or 2.675 as a tie.
    """
    if not isfinite(value) or value == 0:
        return value
    size = abs(value)
    if decimals > 323 or decimals + (frexp(size)[1] - 0.5) * _LOG10_2 > 15:
        return value
    # Past 1e308 the scale would overflow, so it is applied in two steps.
    scale, rest = _power_of_ten(min(decimals, 308)), _power_of_ten(max(decimals - 308, 0))
    scaled = size * scale * rest
    units = floor(scaled)
    below, above = units / scale / rest, ceil(scaled) / scale / rest
    down, up = size - below, above - size
    nearest = below if down < up or (down == up and units % 2 == 0) else above
    return nearest if value > 0 else -nearest


def signif(value: float, digits: int) -> float:
    """R's signif(): scale, round to even and scale back."""
    if not isfinite(value) or value == 0:
        return value
    decimals = digits - 1 - floor(log10(abs(value)))
    if decimals > 308:
        return round(value, decimals)
    scale = _power_of_ten(abs(decimals))
    return round(value * scale) / scale if decimals > 0 else round(value / scale) * scale


@cache
def _power_of_ten(exponent: int) -> float:
    """By repeated squaring: past 1e22 its last bits differ from 10.0**n, and they decide ties."""
    power, square = 1.0, 10.0
    for bit in reversed(f"{abs(exponent):b}"):
        if bit == "1":
            power *= square
        square *= square
    return power if exponent >= 0 else 1 / power
