"""What a test gives, and how its evidence and its size together make a grade."""

import math
from dataclasses import dataclass
from typing import Literal

Grade = Literal["clear", "small", "doubt", "fault"]

# Several assumptions are each tested at this level, so few correct models get a warning.
ALARM = 0.01
USUAL = 0.05
_LENIENT = 0.075  # for a doubt, after the allowance


@dataclass(frozen=True)
class Outcome:
    """A test's statistic and p-value. Both are NaN where the test is undefined."""

    statistic: float = math.nan
    p: float = math.nan


def graded(p: float, is_large: bool, tried: float = 1) -> Grade:
    """A fault is a departure that is both beyond chance and large enough to matter.

    `p` is that of a single test, and `tried` is Bonferroni's allowance for having made several.
    """
    if not (p < USUAL and p * tried < _LENIENT):
        return "clear"
    if not is_large:
        return "small"
    return "fault" if p * tried < ALARM else "doubt"


def severity(grade: Grade) -> int:
    return ("clear", "small", "doubt", "fault").index(grade)
