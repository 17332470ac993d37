"""What a test gives, and how its evidence and its size together make a grade."""

import math
from dataclasses import dataclass
from typing import Literal

Grade = Literal["clear", "small", "doubt", "fault"]

# Six assumptions are each tested at this level, so a correct model is flagged about 1 time in 20.
ALARM = 0.01
USUAL = 0.05


@dataclass(frozen=True)
class Outcome:
    """Both are NaN where the test is undefined."""

    statistic: float = math.nan
    p: float = math.nan


def graded(p: float, is_large: bool) -> Grade:
    """A fault is a departure that is both beyond chance and large enough to matter."""
    if p < ALARM:
        return "fault" if is_large else "small"
    return "doubt" if p < USUAL and is_large else "clear"


def adjusted(p: float, tried: int) -> float:
    """Bonferroni's allowance for having picked the best of several."""
    return min(p * tried, 1.0)
