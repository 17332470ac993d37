"""The values that a numeric column of the original can take: its rounding and its range."""

import math
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats

_WRITTEN_DIGITS = 11  # numbers with more were computed, and never rounded
_DIGITS_OF_SPREAD = 4  # such numbers are rounded to so many digits of their quartiles' distance
_USUAL_SHARE = 0.9  # a few values with more decimals, such as a mean put in a gap, do not count


@dataclass(frozen=True)
class ColumnScale:
    """The multiples of `step` units of the last decimal place, from `low` to `high` steps."""

    places: int
    step: int
    low: int
    high: int

    @classmethod
    def of(cls, values: Floats) -> "ColumnScale":
        places, step = _rounding(values)
        ends = [round(end * 10.0**places / step, 6) for end in (values.min(), values.max())]
        return cls(places, step, math.ceil(ends[0]), math.floor(ends[1]))

    def nearest(self, value: float) -> float:
        steps = min(max(round(value * 10.0**self.places / self.step), self.low), self.high)
        return float(f"{steps * self.step}e-{self.places}")


def _rounding(values: Floats) -> tuple[int, int]:
    """The decimal places, and the greatest step, such as 0.5 or 100, that the values share."""
    size = math.floor(math.log10(np.abs(values).max() or 1)) + 1
    for places in range(max(_WRITTEN_DIGITS - size, 0) + 1 if size < 16 else 0):
        scaled = values * 10.0**places
        whole = np.round(scaled)
        is_written = np.abs(scaled - whole) <= 1e-14 * np.abs(scaled)
        if is_written[values != 0].mean() >= _USUAL_SHARE and np.ptp(whole[is_written]):
            return places, int(np.gcd.reduce(whole[is_written].astype(np.int64)))
    spread = np.ptp(np.quantile(values, [0.25, 0.75])) or np.ptp(values)
    places = _DIGITS_OF_SPREAD - 1 - math.floor(math.log10(spread))
    return max(places, 0), 10 ** max(-places, 0)
