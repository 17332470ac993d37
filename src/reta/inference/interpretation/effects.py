"""What each term's coefficients compare, and under which conditions that reading holds."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reta.data.columns import Floats, Ints, Mask
from reta.design.coding import Coding
from reta.estimate import Estimate
from reta.formula.syntax import Expr, columns_of
from reta.inference.coefficients import Estimates
from reta.inference.combination import Combination
from reta.inference.hypotheses.sequential import term_tests
from reta.inference.interpretation.rounding import readable_coef
from reta.inference.interpretation.transformations import (
    Transformation,
    columns_at,
    is_quadratic,
    transformation_of,
)
from reta.inference.robust.sandwich import Sandwich
from reta.inference.submodel import Submodel, columns_in, norm


@dataclass(frozen=True)
class Effect:
    """A combination of coefficients. The interval and `p` are NaN where there is no error."""

    value: float
    low: float
    high: float
    p: float


@dataclass(frozen=True)
class TermEffects:
    """A model's terms as effects: slopes and contrasts, with their intervals and tests."""

    fit: Estimate
    level: float
    sandwich: Sandwich | None = None

    @cached_property
    def transformations(self) -> dict[Expr, Transformation]:
        design = self.fit.design
        return {
            v: transformation_of(self.fit, v) for v in design.variables if v not in design.factors
        }

    @cached_property
    def confounded(self) -> Mask:
        """The aliased columns, and those whose coefficients also stand in for one."""
        solution = self.fit.solution
        if solution.kept.all():
            return ~solution.kept
        alone = (
            solution.estimable(np.ones((1, 1)), np.array([c])) for c in range(len(solution.kept))
        )
        return np.asarray(~solution.kept | ~np.concatenate(list(alone)))

    @cached_property
    def _coef(self) -> Floats:
        return np.nan_to_num(readable_coef(self.fit))

    def effect(self, columns: Ints, weights: Floats) -> Effect | None:
        """None where the data cannot tell this combination from an aliased column."""
        columns, weights = columns[weights != 0], weights[weights != 0]
        combination = Combination(self.fit, weights[None], sandwich=self.sandwich, columns=columns)
        if not combination.estimable[0]:
            return None
        value = float(weights @ self._coef[columns])
        if not (self.fit.df_residual and self.fit.sigma and len(columns)):
            return Effect(value, math.nan, math.nan, math.nan)
        found = Estimates((), np.array([value]), combination.se, combination.df)
        low, high = found.interval(self.level)
        return Effect(value, float(low[0]), float(high[0]), float(found.p[0]))

    def coefficient(self, column: int, times: float = 1.0) -> Effect | None:
        return self.effect(np.array([column]), np.array([times]))

    def codings(self, term: int) -> dict[Expr, Coding]:
        design = self.fit.design
        factors = [v for v in design.formula.terms[term] if v in design.factors]
        return dict(zip(factors, self._codings[design.spans[term].start], strict=True))

    @cached_property
    def _codings(self) -> dict[int, tuple[Coding, ...]]:
        return {part.columns[0]: part.codings for part in self.fit.design.parts}

    def compared(self, term: int) -> list[Expr]:
        """The variables that the coefficients vary. One with every level's dummy only selects."""
        full = [v for v, coding in self.codings(term).items() if coding.kind == "full"]
        return [v for v in self.fit.formula.terms[term] if v not in full]

    @property
    def has_constant(self) -> bool:
        """Whether there is an intercept, or one for each level of a factor."""
        formula = self.fit.formula
        return formula.intercept or not all(map(self.compared, range(len(formula.terms))))

    @cached_property
    def _terms_of(self) -> dict[Expr, list[int]]:
        places: dict[Expr, list[int]] = {}
        for place, term in enumerate(self.fit.formula.terms):
            for variable in term:
                places.setdefault(variable, []).append(place)
        return places

    @cached_property
    def _variables_of(self) -> dict[str, list[Expr]]:
        users: dict[str, list[Expr]] = {}
        for variable in self.fit.formula.predictors:
            for column in columns_of(variable):
                users.setdefault(column, []).append(variable)
        return users

    def sharing(self, variable: Expr) -> list[Expr]:
        """The variables that share a column with this one, and so cannot be held fixed."""
        found = (other for column in columns_of(variable) for other in self._variables_of[column])
        return list(dict.fromkeys(found)) or [variable]

    def is_simple(self, variable: Expr) -> bool:
        is_curve = (
            variable in self.transformations and self.transformations[variable].kind == "curve"
        )
        return not is_curve and len(self.sharing(variable)) == 1

    def is_dummy(self, variable: Expr) -> bool:
        """Whether a term is a column of zeros and ones: within that range, Σx² = Σx only then."""
        fit, scale = self.fit, self.transformations[variable]
        is_unit = scale.subject == variable and (scale.low, scale.high) == (0, 1)
        if not (is_unit and fit.formula.intercept and (variable,) in fit.formula.terms):
            return False
        column = fit.design.spans[fit.formula.terms.index((variable,))].start
        total = fit.solution.triangle[0, 0] * fit.solution.triangle[0, column]
        return math.isclose(fit.solution.raw_norms[column] ** 2, total, rel_tol=1e-11)

    def conditions(self, term: int | None) -> list[Expr] | None:
        """The variables that must be at zero or at their baseline to read a term's coefficients.

        The term None is the intercept. The answer is None where no such setting exists.
        """
        terms, design = self.fit.formula.terms, self.fit.design
        own = () if term is None else terms[term]
        compared = [] if term is None else self.compared(term)
        if not all(map(self.is_simple, compared)):
            return None
        if term is not None and not compared and self.fit.formula.intercept:
            return None
        needed: dict[Expr, None] = {}
        for place in self._terms_of[compared[0]] if compared else range(len(terms)):
            if place != term and all(v in terms[place] for v in compared):
                if not (vanishing := [v for v in self.compared(place) if v not in own]):
                    return None
                needed |= dict.fromkeys(vanishing)
        for variable in needed:
            related = [other for other in self.sharing(variable) if other in needed or other in own]
            if variable in design.factors:
                if len(related) > 1:
                    return None
                continue
            scale = self.transformations[variable]
            points = {
                (s.subject, s.zero) if (s := self.transformations.get(v)) else None for v in related
            }
            if scale.zero is None or points != {(scale.subject, scale.zero)}:
                return None
        return list(needed)

    def curve(self, term: int) -> list[int]:
        """The terms that, with this one, draw a curve in one column, whatever the others are."""
        variable, *others = self.fit.formula.terms[term]
        if others or variable not in self.transformations or self.is_simple(variable):
            return []
        related, scale = self.sharing(variable), self.transformations[variable]
        places = sorted({place for v in related for place in self._terms_of[v]})
        is_alone = all(len(self.fit.formula.terms[place]) == 1 for place in places)
        is_numeric = all(v in self.transformations and len(columns_of(v)) == 1 for v in related)
        return places if is_alone and is_numeric and math.isfinite(scale.low) else []

    def _along(self, terms: list[int], values: list[float]) -> tuple[Ints, Floats]:
        variables = [self.fit.formula.terms[term][0] for term in terms]
        columns = np.concatenate([self.fit.design.spans[term] for term in terms])
        return columns, np.vstack([columns_at(self.fit, v, np.array(values)) for v in variables])

    def rise(self, terms: list[int], start: float, end: float) -> Effect | None:
        """How much a curve changes between two values of its column."""
        columns, at = self._along(terms, [start, end])
        return self.effect(columns, at[:, 1] - at[:, 0])

    def vertex(self, terms: list[int], low: float, high: float) -> tuple[float, bool] | None:
        """Where a parabola turns, and whether that is its top."""
        if not is_quadratic(self.fit, [self.fit.formula.terms[term][0] for term in terms]):
            return None
        middle = (low + high) / 2
        first, second = self.rise(terms, low, middle), self.rise(terms, middle, high)
        if first is None or second is None or not (bend := second.value - first.value):
            return None
        return middle - (high - low) / 4 * (first.value + second.value) / bend, bend < 0

    def joint_p(self, terms: list[int]) -> float:
        """The F test of these terms together. NaN if a higher-order term contains one."""
        all_terms = self.fit.formula.terms
        for term in terms:
            others = (all_terms[place] for place in self._terms_of[all_terms[term][0]])
            if any({*all_terms[term]} < {*other} for other in others):
                return math.nan
        if not (self.fit.df_residual and self.fit.sigma):
            return math.nan
        lost = self._whole.dropping(columns_in(self.fit, terms))
        if not lost.df:
            return math.nan
        return float(term_tests(self.fit, [""], [lost.df], [norm(lost.vector)]).p[0])

    @cached_property
    def _whole(self) -> Submodel:
        return Submodel.whole(self.fit)
