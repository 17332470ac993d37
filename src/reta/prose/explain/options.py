"""What a person may choose about an explanation."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reta.inference.robust.sandwich import Sandwich


@dataclass(frozen=True)
class ExplainOptions:
    """The units and labels by column, the confidence level, and the standard errors."""

    units: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    level: float = 0.95
    sandwich: Sandwich | None = None  # None for the classical errors
    errors: str = ""  # the sentence that names any others
