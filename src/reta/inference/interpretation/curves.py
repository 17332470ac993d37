"""The fitted curve in a column that enters by several terms, or by one that is not straight."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.polynomial import Polynomial

from reta.data.columns import Floats
from reta.formula.syntax import Expr, Name, columns_of
from reta.inference.combination import Combination
from reta.inference.grid import Predictor, ReferenceGrid
from reta.inference.interpretation.effects import Effect, TermEffects
from reta.inference.interpretation.transformations import degree_of, evaluated

_MOST_DEGREE = 4
Group = dict[Expr, int]  # the place of a level of each variable that makes groups


@dataclass(frozen=True)
class TurningPoint:
    """A parabola's vertex. It `is_clear` if the slope is significant at both ends of the data."""

    at: float
    is_top: bool
    is_clear: bool


@dataclass(frozen=True, eq=False)
class PartialCurve:
    """The fitted value along one column, with the others at their means or averaged over."""

    effects: TermEffects
    column: str
    variables: list[Expr]  # those computed from the column
    terms: list[int]  # all that hold one of them

    @classmethod
    def of(cls, effects: TermEffects, variable: Expr) -> "PartialCurve | None":
        """None for a variable that is straight, or that mixes its column with another."""
        variables, numeric = effects.sharing(variable), effects.transformations
        if effects.is_simple(variable) or not all(v in numeric for v in variables):
            return None
        column, *others = {name for v in variables for name in effects.columns(v)}
        terms = effects.terms_with(variables)
        if others or column not in effects.fit.ranges or column in effects.fit.derived:
            return None
        if any(len({*effects.terms[term]} & {*variables}) > 1 for term in terms):
            return None
        curve = cls(effects, column, variables, terms)
        factors = [v for v in curve.moderators if v not in numeric]
        return None if any(map(effects.fit.design.is_shared, factors)) else curve

    @property
    def range(self) -> tuple[float, float]:
        return self.effects.fit.ranges[self.column]

    @cached_property
    def moderators(self) -> list[Expr]:
        """The other variables of its interactions."""
        found = (v for term in self.terms for v in self.effects.terms[term])
        return [v for v in dict.fromkeys(found) if v not in self.variables]

    @cached_property
    def levels(self) -> dict[Expr, int]:
        """How many groups are made by each moderator that makes any."""
        factors = self.effects.fit.design.factors
        grouping = filter(self.effects.is_grouping, self.moderators)
        return {v: len(factors[v].levels) if v in factors else 2 for v in grouping}

    def groups(self) -> list[Group]:
        cells = product(*map(range, self.levels.values()))
        return [dict(zip(self.levels, cell, strict=True)) for cell in cells]

    @cached_property
    def degree(self) -> float:
        """Infinite unless it is a polynomial."""
        return max(degree_of(self.effects.fit, v) for v in self.variables)

    @cached_property
    def _grid(self) -> ReferenceGrid:
        return ReferenceGrid(self.effects.fit)

    def _at(self, values: Floats, group: Group) -> Combination:
        fit, predictors = self.effects.fit, {each.expr: each for each in self._grid.predictors}
        chosen = {
            v: np.full(len(values), self.effects.code(v, place)) for v, place in group.items()
        }
        chosen[Name(self.column)] = values
        for name, formula in fit.derived.items():
            means = {c: np.full(len(values), fit.mean(c)) for c in columns_of(formula)}
            sources = {c: chosen.get(Name(c), mean) for c, mean in means.items()}
            chosen[Name(name)] = evaluated(fit, formula, sources)[0]
        return self._grid.at({predictors.get(v, Predictor(v)): at for v, at in chosen.items()})

    def _contrasts(
        self, values: list[float], weights: list[list[int]], group: Group
    ) -> list[Effect | None]:
        rows = self._at(np.array(values), group).combined(np.array(weights, np.float64)).matrix
        return [self.effects.effect(np.arange(len(row)), row) for row in rows]

    def change(self, start: float, end: float, group: Group) -> Effect | None:
        return self._contrasts([start, end], [[-1, 1]], group)[0]

    def turning_point(self, group: Group) -> TurningPoint | None:
        """None unless it is a parabola that turns within the data.

        A fitted parabola always turns somewhere. That the relation does is shown by slopes of
        opposite signs at the two ends.
        """
        if self.degree != 2:
            return None
        low, high = self.range
        at = [low, (low + high) / 2, high]
        first, last = self._contrasts(at, [[-3, 4, -1], [1, -4, 3]], group)
        if first is None or last is None or first.value * last.value >= 0:
            return None
        is_open = any(end.p >= 1 - self.effects.level for end in (first, last))
        share = first.value / (first.value - last.value)
        return TurningPoint(low + share * (high - low), first.value > 0, not is_open)

    def polynomial(self, group: Group) -> tuple[Floats, int] | None:
        """The coefficients of 1, x, x²…, and the digits they need to give the curve back."""
        if self.degree > _MOST_DEGREE or not 1e-60 < max(map(abs, self.range)) < 1e60:
            return None
        nodes = np.linspace(*self.range, int(self.degree) + 1)
        heights = self._at(nodes, group)
        if not heights.estimable.all() or not np.ptp(nodes):
            return None
        values = heights.value - heights.offset
        coef = Polynomial.fit(nodes, values, len(nodes) - 1).convert().coef
        sizes = np.abs(coef) * np.abs(nodes).max() ** np.arange(len(coef))
        cancelled = sizes.max() / np.ptp(values) if np.ptp(values) else 1.0
        digits = min(max(4, 3 + math.ceil(math.log10(cancelled))), 12)
        return np.where(sizes > 1e-12 * sizes.max(), coef, 0), digits
