"""Estimated marginal means and slopes (Searle, Speed and Milliken 1980), in families to compare."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reta.data.columns import Floats, Ints
from reta.formula.syntax import Name
from reta.inference.combination import Combination, TTests, WaldTest
from reta.inference.grid import Predictor, ReferenceGrid, Settings
from reta.inference.means.choices import Grouping, find_level
from reta.inference.means.family import Family, Procedure
from reta.inference.means.interactions import HiddenInteraction, hidden_interactions
from reta.inference.means.response import ResponseScale, original_scale
from reta.inference.robust.sandwich import Sandwich
from reta.messages import ModelError, _

MOST_MEANS = 10_000
MOST_PAIRS = 2_000_000


@dataclass(frozen=True, eq=False)
class Marginal:
    """The mean at each combination of `of` and `by`, or there the slope of `along`.

    Those at one combination of `by` are a family. The first grouping varies fastest.
    """

    grid: ReferenceGrid
    sandwich: Sandwich | None
    of: tuple[Grouping, ...]
    by: tuple[Grouping, ...]
    at: Settings
    procedure: Procedure
    level: float
    control: object = None
    along: Predictor | None = None
    implied: int = (
        0  # how many of the last of `of` are there only because others are nested in them
    )

    @property
    def groupings(self) -> tuple[Grouping, ...]:
        return *self.of, *self.by

    @property
    def alpha(self) -> float:
        return 1 - self.level

    def _settings(self, codes: Ints) -> dict[Predictor, Floats]:
        return {g.predictor: g.values[own] for g, own in zip(self.groupings, codes, strict=True)}

    @cached_property
    def codes(self) -> Ints:
        """A row for each grouping, with its level's place in each combination that exists."""
        sizes = [len(each.levels) for each in self.groupings]
        if (count := math.prod(sizes)) <= MOST_PAIRS:
            codes = np.indices(sizes[::-1]).reshape(len(sizes), count)[::-1]
            codes = codes[:, self.grid.weights(self._settings(codes), count) > 0]
            count = codes.shape[1]
        if not count:
            raise ModelError(_("No observation has the levels chosen in at."))
        if count > MOST_MEANS:
            message = _("That would be {count} means, and the limit is {most}. Name fewer factors.")
            raise ModelError(message.format(count=count, most=MOST_MEANS))
        return codes

    def levels(self, cell: int, groupings: Sequence[Grouping]) -> list[str]:
        return [g.levels[self.codes[self.groupings.index(g), cell]] for g in groupings]

    @cached_property
    def naming(self) -> tuple[Grouping, ...]:
        """The fewest of `of` that tell the means of a family apart."""
        typed = self.of[: len(self.of) - self.implied]
        rows = [*range(len(typed)), *range(len(self.of), len(self.groupings))]
        is_enough = (
            not self.implied or len({*map(tuple, self.codes[rows].T)}) == self.codes.shape[1]
        )
        return typed if is_enough else self.of

    @cached_property
    def names(self) -> list[str]:
        """Each mean's, within its family."""
        return [" ".join(self.levels(cell, self.naming)) for cell in range(self.codes.shape[1])]

    @cached_property
    def held(self) -> dict[Predictor, Floats]:
        """The values of each predictor that is averaged over or held fixed."""
        chosen = [each.predictor for each in self.groupings]
        others = (each for each in self.grid.predictors if each not in chosen)
        return {e: self.at[e] if e in self.at else self.grid.usual(e) for e in others}

    @cached_property
    def combination(self) -> Combination:
        chosen = self._settings(self.codes)
        if self.along is None:
            return self.grid.at(chosen, self.sandwich, self.at)
        return _slopes(self.grid, self.along, chosen, self.sandwich, self.held | chosen, self.at)

    @cached_property
    def estimates(self) -> TTests:
        """On the model's scale. A robust error of zero means that no residual bears on it."""
        found = self.combination.t_tests()
        is_known = (found.se > 0) | (self.sandwich is None)
        return replace(found, se=np.where(is_known, found.se, np.nan))

    @cached_property
    def scale(self) -> ResponseScale:
        """The model's own for slopes, and where a mean has no way back, as 1/y has none from 0."""
        fit, value = self.grid.fit, self.estimates.value
        if self.along is None:
            scale = original_scale(fit)
            if np.isfinite(scale.back(value[np.isfinite(value)])[0]).all():
                return scale
        return ResponseScale(fit.formula.response)

    @cached_property
    def shown(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Each mean on the subject's scale, its error by the delta method, and its interval."""
        value, rate = self.scale.back(self.estimates.value)
        ends = [self.scale.back(end)[0] for end in self.estimates.interval(self.level)]
        with np.errstate(invalid="ignore"):
            return value, np.abs(rate) * self.estimates.se, np.minimum(*ends), np.maximum(*ends)

    @cached_property
    def cells(self) -> list[Ints]:
        """The places of each family's means."""
        starts = np.flatnonzero(np.diff(self.codes[len(self.of) :]).any(0)) + 1
        return np.split(np.arange(self.codes.shape[1]), starts)

    @cached_property
    def families(self) -> list[Family]:
        sizes = np.array([len(cells) for cells in self.cells])
        if (count := int(sizes @ (sizes - 1)) // 2) > MOST_PAIRS:
            message = _(
                "That would be {count} pairs of means, and the limit is {most}. Name fewer factors,"
                " or move one to by."
            )
            raise ModelError(message.format(count=count, most=MOST_PAIRS))
        whole, rates = self.combination, self.scale.back(self.estimates.value)[1]
        sign, offset = -1 if (rates < 0).any() else 1, np.broadcast_to(whole.offset, len(rates))
        return [
            Family(
                replace(whole, matrix=whole.matrix[cells], offset=offset[cells]),
                self.procedure,
                self.alpha,
                self._control_among(cells),
                sign,
            )
            for cells in self.cells
        ]

    def _control_among(self, cells: Ints) -> int | None:
        if self.control is None:
            return 0 if self.procedure == "dunnett" else None
        control = self.control
        if isinstance(control, list | tuple):
            control = " ".join(map(str, control))
        name = ":".join(each.name for each in self.naming)
        return find_level([self.names[cell] for cell in cells], control, name)

    @cached_property
    def slope_tests(self) -> list[WaldTest | None]:
        """That each is zero."""
        found, spread = self.estimates, np.hypot.reduce(self.combination.directions, 1, initial=0)
        with np.errstate(all="ignore"):
            each = zip(found.df, (found.value / spread) ** 2, found.t**2, strict=True)
        return [None if np.isnan(f) else WaldTest(1, df, sum_sq, f) for df, sum_sq, f in each]

    @cached_property
    def across(self) -> "Marginal | None":
        """The same means compared the other way, across `by`, if they fill a two-way table."""
        is_full = self.codes.shape[1] == math.prod(len(each.levels) for each in self.groupings)
        if (
            not (self.by and is_full and len(self.cells) > 1)
            or self.families[0].control is not None
        ):
            return None
        return replace(self, of=self.by, by=self.of, implied=0)

    @cached_property
    def interactions(self) -> list[HiddenInteraction]:
        fixed = [each.predictor for each in self.groupings]
        fixed += [each for each, values in self.at.items() if len(values) == 1]
        compared = [self.along] if self.along else [each.predictor for each in self.naming]
        return hidden_interactions(self.grid, self.sandwich, compared, fixed, self.alpha)


def _slopes(
    grid: ReferenceGrid,
    along: Predictor,
    chosen: Settings,
    sandwich: Sandwich | None,
    values: Mapping[Predictor, Floats],
    at: Settings,
) -> Combination:
    """By central differences, extrapolated so that they are exact up to the fourth degree."""
    low, high = grid.span(along)
    step = ((high - low) or abs(high) or 1.0) / 1024
    is_plain = isinstance(along.expr, Name) and along.expr in grid.fit.design.variables
    if is_plain and not (grid.tied or grid.fit.design.is_shared(along.expr)):
        step *= 1024  # a straight line is exact at any step, and a long one loses fewer digits
    elif low > 0:
        step = min(step, np.abs(values[along]).min() / 1024 or step)
    step = 2.0 ** math.floor(math.log2(step))

    def moved(steps: int) -> Floats:
        there = {along: values[along] + steps * step}
        found = (
            grid.at({**chosen, **there})
            if along in chosen
            else grid.at(chosen, None, {**at, **there})
        )
        return np.column_stack([found.matrix, np.broadcast_to(found.offset, len(found.matrix))])

    rows = (8 * (moved(1) - moved(-1)) - (moved(2) - moved(-2))) / (12 * step)
    return Combination(grid.fit, rows[:, :-1], rows[:, -1], sandwich)
