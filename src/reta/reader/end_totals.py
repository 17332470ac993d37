"""A row of totals at either end of a table that the user built, known from its column sums."""

import math
from collections.abc import Sequence


def is_total_of_the_rest(row: Sequence[float], sums: Sequence[float], count: int) -> bool:
    """Whether `row`, one of the `count` rows that make up `sums`, is the sum of the others.

    Each column that agrees counts for as many digits as it agrees in, and the rows' number for
    up to two more. Five digits are wanted, so that 1 + 2 = 3 goes unremarked.
    """
    digits = set()
    for value, total in zip(row, sums, strict=True):
        error = abs(total - 2 * value)
        if error < 2e-3 * abs(value):
            own = len(f"{abs(value):.12e}".partition("e")[0].rstrip("0")) - 1
            leading = abs(value) / 10 ** math.floor(math.log10(abs(value)))
            size = own - 1 + math.log10(leading)
            digits.add(min(size, math.log10(abs(value) / (2 * error))) if error else size)
    if not digits or count < 4:
        return False
    return sum(digits) + len(digits) * min(math.log10(count / 2), 2) >= 5
