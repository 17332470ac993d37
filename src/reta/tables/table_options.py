"""What a table of models shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from reta.inference.distributions import checked_level
from reta.messages import DataError, ModelError, _, listing


@dataclass(frozen=True)
class TableOptions:
    """The options of `compare`'s table. With none of them, coefficients keep R's names."""

    intervals: bool = False  # confidence intervals and p-values, in place of errors and stars
    level: float = 0.95
    crude: bool = False  # a first column, with each predictor fitted alone
    standardized: bool = False
    reference: bool | None = None  # a row for each reference level: unless given, with any option
    fold: str | Sequence[str] = ()  # the factors that take one line each
    labels: Mapping[str, str] | None = None
    units: Mapping[str, str] | None = None
    level_labels: Mapping[str, Mapping[Any, str]] | None = None

    @classmethod
    def of(cls, **given: Any) -> "TableOptions":
        known = [each.name for each in fields(cls)]
        if unknown := [name for name in given if name not in known]:
            message = _("{option} is not an option of the table. Its options are {options}.")
            raise ModelError(message.format(option=unknown[0], options=listing(known, 20)))
        options = cls(**given)
        checked_level(options.level)
        levels = options.level_labels or {}
        if not isinstance(levels, Mapping) or not all(
            isinstance(v, Mapping) for v in levels.values()
        ):
            raise DataError(_('level_labels must look like {"race": {1: "White", 2: "Black"}}.'))
        if not isinstance(options.fold or "", str | Sequence):
            raise DataError(_('fold names a factor or several, as in fold="state".'))
        return options

    @property
    def folded(self) -> list[str]:
        return [self.fold] if isinstance(self.fold, str) else [*map(str, self.fold or ())]

    @property
    def given(self) -> dict[str, Any]:
        """Those that differ from the defaults, as keywords for `compare`."""
        values = {each.name: (getattr(self, each.name), each.default) for each in fields(self)}
        return {
            name: value
            for name, (value, default) in values.items()
            if value != default and (value or value is False)
        }
