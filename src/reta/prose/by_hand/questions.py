"""What an exercise asks, beyond the line itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reta.inference.distributions import checked_confidence
from reta.inference.hypotheses.t_test import Alternative, alternative_of
from reta.messages import ModelError, _

_MOST_DIGITS = 12


@dataclass(frozen=True)
class Questions:
    """The arguments of `Model.by_hand`."""

    test: str | Sequence[str] | None = None
    alternative: str | None = None
    at: Any = None
    level: float = 0.95
    digits: int | None = None

    def __post_init__(self) -> None:
        checked_confidence(self.level)
        if self.alternative is not None:
            alternative_of(self.alternative)
        digits = self.digits
        if digits is not None and not (type(digits) is int and 1 <= digits <= _MOST_DIGITS):
            message = _("digits counts significant digits, from 1 to {limit}, not {value!r}.")
            raise ModelError(message.format(limit=_MOST_DIGITS, value=digits))

    @property
    def hypotheses(self) -> list[Any]:
        """Each is tested on its own."""
        if self.test is None:
            return []
        return list(self.test) if isinstance(self.test, list | tuple) else [self.test]

    @property
    def default_side(self) -> Alternative:
        """That of the tests which no one wrote out: of each slope, and of r."""
        if self.hypotheses or self.alternative is None:
            return "two.sided"
        return alternative_of(self.alternative)
