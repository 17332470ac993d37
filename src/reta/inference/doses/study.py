"""What a trend and an optimum share: the dose, the groups, and the model's values at them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from reta.data.columns import Floats
from reta.estimate import Estimate
from reta.formula.syntax import Name
from reta.inference.combination import Combination
from reta.inference.distributions import checked_confidence
from reta.inference.grid import Predictor, ReferenceGrid
from reta.inference.means.choices import (
    Grouping,
    find_predictor,
    find_predictors,
    grouping_of,
    plain_name,
)
from reta.inference.means.interactions import HiddenInteraction, hidden_interactions
from reta.inference.robust.sandwich import Sandwich
from reta.inference.strata.decomposition import no_residual
from reta.messages import ModelError, _, listing

MOST_GROUPS = 1000
_AMOUNT = re.compile(r"(-?\d+(?:[.,]\d+)?(?:e[-+]\d\d)?) ?([^\d\s+.,:-]\D*(?:\^?-\d)?|)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # or a decimal mark: text cannot tell
Group = tuple[int, ...]  # the place of a level in each factor of `by`


@dataclass(frozen=True, eq=False)
class DoseStudy:
    """A model as a function of its `dose` within each group of `by`, averaged over all else."""

    grid: ReferenceGrid
    sandwich: Sandwich | None
    dose: Predictor
    by: tuple[Grouping, ...]
    level: float

    @classmethod
    def of(
        cls, fit: Estimate, sandwich: Sandwich | None, dose: object, by: object, level: float
    ) -> "DoseStudy":
        grid = ReferenceGrid(fit)
        grid = grid.along(predictor := find_predictor(grid, dose))
        within = find_predictors(grid, by)
        if predictor in within:
            message = _("{name} is the dose, so it cannot also make the groups. Take it out of by.")
            raise ModelError(message.format(name=plain_name(predictor)))
        for each in within:
            if not each.levels and grid.coded_values(each) is None:
                message = _(
                    "{name} is a number in this model, so it makes no groups. Write factor({term})"
                    " in the formula."
                )
                raise ModelError(message.format(name=plain_name(each), term=each.expr))
        if not fit.df_residual:
            raise no_residual()
        groupings = tuple(grouping_of(grid, each, None) for each in within)
        if np.prod([float(len(each.levels)) for each in groupings]) > MOST_GROUPS:
            message = _("by may make at most {limit} groups. Name fewer factors.")
            raise ModelError(message.format(limit=MOST_GROUPS))
        return cls(grid, sandwich, predictor, groupings, checked_confidence(level))

    @property
    def fit(self) -> Estimate:
        return self.grid.fit

    @property
    def name(self) -> str:
        return plain_name(self.dose)

    @property
    def alpha(self) -> float:
        return 1 - self.level

    @cached_property
    def amounts(self) -> Floats:
        """A factor's levels as numbers. They may all end in one unit, as in "50 kg"."""
        levels = self.dose.levels
        found = [match for level in levels if (match := _AMOUNT.fullmatch(level))]
        amounts = np.array([match[1].replace(",", ".") for match in found], np.float64)
        is_typed = isinstance(self.dose.expr, Name) or any(match[2] for match in found)
        is_unclear = is_typed and any(_THOUSANDS.fullmatch(match[1]) for match in found)
        units = {match[2] for match, amount in zip(found, amounts, strict=True) if amount}
        if is_unclear or len(units) > 1 or len(np.unique(amounts)) < len(levels):
            message = _(
                "A trend needs levels that are numbers, and those of {name} are {levels}. Write the"
                " doses as plain numbers in the data, or compare the levels with means."
            )
            raise ModelError(message.format(name=self.name, levels=listing(levels)))
        return amounts

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The least and greatest dose."""
        if not self.dose.levels:
            return self.grid.span(self.dose)
        return float(self.amounts.min()), float(self.amounts.max())

    @cached_property
    def groups(self) -> list[Group]:
        """The first factor varies fastest, and a nested one stays within its own parent."""
        backwards = product(*(range(len(each.levels)) for each in self.by[::-1]))
        groups = [group[::-1] for group in backwards]
        chosen = [each.predictor.expr for each in self.by]
        nests = [self.grid.nests.get(each.predictor) for each in self.by]
        if not any(nests) or any(p not in chosen for nest in nests if nest for p in nest.parents):
            return groups
        return [group for group in groups if self.grid.weights(self._settings(group, 1), 1)[0]]

    def levels(self, group: Group) -> tuple[str, ...]:
        return tuple(each.levels[place] for each, place in zip(self.by, group, strict=True))

    def _settings(self, group: Group, size: int) -> dict[Predictor, Floats]:
        pairs = zip(self.by, group, strict=True)
        return {each.predictor: np.full(size, each.values[place]) for each, place in pairs}

    def at(self, values: Floats, group: Group) -> Combination:
        """The adjusted means at these values of the dose, which for a factor are its codes."""
        settings = {self.dose: values, **self._settings(group, len(values))}
        found = self.grid.at(settings, self.sandwich)
        return replace(found, offset=np.broadcast_to(found.offset, len(values)))

    @cached_property
    def interactions(self) -> list[HiddenInteraction]:
        fixed = [each.predictor for each in self.by]
        return hidden_interactions(self.grid, self.sandwich, [self.dose], fixed, self.alpha)

    @property
    def held(self) -> dict[Predictor, float]:
        """The other numbers, and where they are held."""
        chosen = [self.dose, *(each.predictor for each in self.by)]
        others = (each for each in self.grid.predictors if each not in chosen and not each.levels)
        values = {each: self.grid.usual(each) for each in others}
        return {each: float(usual[0]) for each, usual in values.items() if len(usual) == 1}
