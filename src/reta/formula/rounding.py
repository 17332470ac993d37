"""`round()` in a formula.

R's manual page says that it measures, and rounds to the nearest, even if there is a tie. So of the
two numbers of that many decimals around x, the answer is the one at the smaller distance as
computed in floating point, and at equal distances the one whose last digit is even. That gives the
observed 0.1 for 0.15, 0.4 for 0.45 and 0.7 for 0.65.
"""

import numpy as np

from reta.data.columns import Floats


def rounded(values: Floats, decimals: int) -> Floats:
    """Negative `decimals` round to tens, hundreds and so on."""
    scale = 10.0 ** abs(decimals)
    to_units, back = (np.multiply, np.divide) if decimals >= 0 else (np.divide, np.multiply)
    with np.errstate(over="ignore", invalid="ignore"):
        units = np.floor(to_units(values, scale))
        below, above = back(units, scale), back(units + 1, scale)
        down, up = values - below, above - values
        nearest = np.where((down < up) | ((down == up) & (units % 2 == 0)), below, above)
    return np.where(abs(units) < 2.0**52, nearest, values)  # the others have no such decimal
