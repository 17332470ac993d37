"""What the factors, levels and numbers of a table of means are called, in the user's words."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reta.data.columns import Floats
from reta.document import fixed
from reta.equation.labels import ColumnLabels
from reta.equation.linear import level_text, without_factor
from reta.formula.syntax import Expr
from reta.inference.grid import Predictor
from reta.inference.means.choices import Grouping
from reta.inference.means.marginal import Marginal
from reta.inference.times import value_text
from reta.messages import localized, number

_LONG_RUN = 6  # so many consecutive letters are written as their first and last


@dataclass(frozen=True, eq=False)
class MeansNames:
    """The wording of `found`, in the current language."""

    found: Marginal
    columns: ColumnLabels

    def label(self, variable: Expr) -> str:
        return self.columns.name(variable, with_unit=False)

    def unit(self, variable: Expr) -> str:
        return self.columns.unit(without_factor(variable))

    def heading(self, variable: Expr) -> str:
        return self.columns.name(variable)

    def factors(self, groupings: Sequence[Grouping]) -> str:
        return " × ".join(self.label(each.predictor.expr) for each in groupings)

    def headings(self, groupings: Sequence[Grouping]) -> str:
        return " × ".join(self.heading(each.predictor.expr) for each in groupings)

    def value(self, predictor: Predictor, value: float, digits: int = 15) -> str:
        """A level, a number or a day."""
        if predictor.levels:
            return level_text(predictor.expr, predictor.levels[int(value)])
        return value_text(self.found.grid.fit, predictor.expr, value, digits)

    def levels(self, cell: int, groupings: Sequence[Grouping]) -> list[str]:
        codes = dict(zip(self.found.groupings, self.found.codes[:, cell], strict=True))
        return [self.value(each.predictor, each.values[codes[each]]) for each in groupings]

    def setting(self, predictor: Predictor, text: str) -> str:
        """`dose = 40 kg`."""
        return f"{self.label(predictor.expr)} = {text} {self.unit(predictor.expr)}".rstrip()

    def where(self, cell: int, groupings: Sequence[Grouping]) -> str:
        pairs = zip(groupings, self.levels(cell, groupings), strict=True)
        return ", ".join(self.setting(each.predictor, level) for each, level in pairs)

    def treatment(self, cell: int) -> str:
        """A mean's name in a sentence, where a bare number or truth value would be a riddle."""
        naming = self.found.naming
        return " / ".join(
            self.setting(each.predictor, level)
            if re.fullmatch(r"[-\d.,]+|TRUE|FALSE|[\[(].*[\])]", level)
            else level
            for each, level in zip(naming, self.levels(cell, naming), strict=True)
        )

    @cached_property
    def _places(self) -> int | None:
        """Enough for four digits of the largest mean, and two of a typical error."""
        value, se = (np.abs(each[np.isfinite(each) & (each != 0)]) for each in self.found.shown[:2])
        places = 3 - math.floor(math.log10(value.max())) if len(value) else 0
        if len(se):
            places = min(max(places, 1 - math.floor(math.log10(np.median(se)))), places + 6)
        return max(places, 0) if places < 10 else None

    def amount(self, value: float) -> str:
        """A mean or its like, all to the same decimal place. One that has no number is a dash."""
        if math.isnan(value):
            return "–"
        if self._places is None or 0 < abs(value) < 10.0**-self._places / 2:
            return number(value, 4 if self._places is None else 2)
        return fixed(value, self._places)

    def quantity(self, value: float) -> str:
        """With the response's unit, where that is the unit of the value."""
        unit = "" if self.found.along else self.unit(self.found.scale.subject)
        text = self.amount(value).replace("-", "−")
        return f"{unit} {text}" if unit.endswith(("$", "€", "£")) else f"{text} {unit}".rstrip()

    @property
    def percentages(self) -> dict[str, str]:
        level = self.found.level
        return {"level": f"{number(100 * level, 6)}%", "alpha": f"{number(100 - 100 * level, 6)}%"}

    @property
    def order(self) -> list[int]:
        """Highest first within each family, but quantities such as doses stay in their order."""
        found = self.found
        if len(found.by) or (len(found.naming) == 1 and _is_quantity(found.naming[0])):
            return list(range(found.codes.shape[1]))
        return list(np.argsort(-found.shown[0], kind="stable").tolist())


def _is_quantity(grouping: Grouping) -> bool:
    """Whether its levels are numbers, and more than a count from 1."""
    levels = grouping.levels
    are_numbers = all(re.fullmatch(r"-?[\d.]+", level) for level in levels)
    return are_numbers and levels != tuple(str(place + 1) for place in range(len(levels)))


def degrees(df: float) -> str:
    """Satterthwaite's need not be whole."""
    return "–" if math.isnan(df) else localized(f"{df:.1f}".removesuffix(".0"))


def is_constant(values: Floats) -> bool:
    known = values[np.isfinite(values)]
    return bool(len(known)) and bool(np.ptp(known) <= 1e-7 * np.abs(known).max())


def shortened(mark: str | None) -> str:
    """`c–k` for `cdefghijk`."""
    runs: list[list[str]] = []
    last = -2
    for letter in re.findall(r"[a-z]\d*", mark or ""):
        place = ord(letter[0]) + 26 * int(letter[1:] or 0)
        if place != last + 1:
            runs.append([])
        runs[-1].append(letter)
        last = place
    written = (f"{run[0]}–{run[-1]}" if len(run) >= _LONG_RUN else "".join(run) for run in runs)
    return "".join(written) or mark or ""
