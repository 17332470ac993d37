"""The t test of one combination of the coefficients, on one side or both."""

import math
from dataclasses import dataclass
from typing import Literal

from reta.inference.distributions import checked_level, t_p_value
from reta.messages import ModelError, _

Alternative = Literal["two.sided", "less", "greater"]
_ALTERNATIVES: dict[str, Alternative] = {
    **dict.fromkeys(["two.sided", "two-sided", "two_sided", "bilateral", "!="], "two.sided"),
    **dict.fromkeys(["less", "menor", "<"], "less"),
    **dict.fromkeys(["greater", "maior", ">"], "greater"),
}
SIGNS: dict[Alternative, str] = {"two.sided": "≠", "less": "<", "greater": ">"}


def alternative_of(word: object) -> Alternative:
    if (found := _ALTERNATIVES.get(str(word).lower())) is None:
        message = _('alternative must be "two.sided", "less" or "greater", not {value!r}.')
        raise ModelError(message.format(value=word))
    return found


@dataclass(frozen=True)
class TTest:
    """The test of `estimate` against the value `null`, at a significance of 1 − `level`."""

    estimate: float
    null: float
    se: float
    df: int
    alternative: Alternative
    level: float

    @property
    def t(self) -> float:
        return (self.estimate - self.null) / self.se if self.se > 0 else math.nan

    @property
    def p(self) -> float:
        both = float(t_p_value(self.t, self.df))
        if self.alternative == "two.sided":
            return both
        return both / 2 if (self.t > 0) == (self.alternative == "greater") else 1 - both / 2

    @property
    def tail(self) -> float:
        """The area beyond a critical value."""
        return (1 - checked_level(self.level)) / (2 if self.alternative == "two.sided" else 1)

    @property
    def critical(self) -> float:
        """The upper critical value. The lower one is its negative."""
        from scipy.special import stdtrit

        return float(-stdtrit(self.df, self.tail))

    @property
    def interval(self) -> tuple[float, float]:
        """The values that the test would not reject. A one-sided test leaves one end open."""
        margin = self.critical * self.se
        lower = -math.inf if self.alternative == "less" else self.estimate - margin
        return lower, math.inf if self.alternative == "greater" else self.estimate + margin
