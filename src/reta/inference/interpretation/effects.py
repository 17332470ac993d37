"""What each term's coefficients compare, and under which conditions that reading holds."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reta.data.columns import Floats, Ints, Mask
from reta.design.coding import Coding
from reta.design.derived import written_out
from reta.design.parts import factors_of
from reta.estimate import Estimate
from reta.formula.syntax import Expr, columns_of
from reta.inference.combination import Combination, TTests, WaldTest
from reta.inference.interpretation.rounding import readable_coef
from reta.inference.interpretation.transformations import (
    Transformation,
    transformation_of,
)
from reta.inference.robust.sandwich import Sandwich
from reta.inference.submodel import Submodel, columns_in, norm


@dataclass(frozen=True)
class Effect:
    """A combination of coefficients. All but `value` are NaN where there is no error."""

    value: float
    se: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan


@dataclass(frozen=True)
class TermEffects:
    """A model's terms as effects: slopes and contrasts, with their intervals and tests."""

    fit: Estimate
    level: float
    sandwich: Sandwich | None = None

    @cached_property
    def terms(self) -> list[tuple[Expr, ...]]:
        """The formula's, with a product of its numeric variables taken as their interaction."""
        design = self.fit.design
        numeric = design.variables.keys() - design.factors.keys()

        def split(term: tuple[Expr, ...]) -> tuple[Expr, ...]:
            found: list[Expr] = []
            for variable in term:
                parts = factors_of(written_out(variable, self.fit.derived))
                found += parts if len({*parts}) > 1 and {*parts} <= numeric else [variable]
            return tuple(found) if len({*found}) == len(found) else term

        return [split(term) for term in design.formula.terms]

    @property
    def variables(self) -> list[Expr]:
        return list(self._terms_of)

    @cached_property
    def transformations(self) -> dict[Expr, Transformation]:
        numeric = (v for v in self.variables if v not in self.fit.design.factors)
        return {v: transformation_of(self.fit, v) for v in numeric}

    def columns(self, variable: Expr) -> tuple[str, ...]:
        """The columns that a variable depends on. One computed from others counts as those."""
        return columns_of(written_out(variable, self.fit.derived))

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
        if not (self.has_errors and len(columns) and combination.se[0] > 0):
            return Effect(value)
        test = TTests(np.array([value]), combination.se, combination.t_tests().df)
        figures = test.se, *test.interval(self.level), test.p
        return Effect(value, *(float(each[0]) for each in figures))

    @property
    def has_errors(self) -> bool:
        return bool(self.fit.df_residual and self.fit.sigma)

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
        return [v for v in self.terms[term] if v not in full]

    @property
    def has_constant(self) -> bool:
        """Whether there is an intercept, or one for each level of a factor."""
        formula = self.fit.formula
        has_own = formula.intercept or bool(formula.absorbed)
        return has_own or not all(map(self.compared, range(len(formula.terms))))

    @cached_property
    def _terms_of(self) -> dict[Expr, list[int]]:
        places: dict[Expr, list[int]] = {}
        for place, term in enumerate(self.terms):
            for variable in term:
                places.setdefault(variable, []).append(place)
        return places

    def terms_with(self, variables: list[Expr]) -> list[int]:
        return sorted({place for variable in variables for place in self._terms_of[variable]})

    @cached_property
    def _variables_of(self) -> dict[str, list[Expr]]:
        users: dict[str, list[Expr]] = {}
        for variable in self.variables:
            for column in self.columns(variable):
                users.setdefault(column, []).append(variable)
        return users

    def sharing(self, variable: Expr) -> list[Expr]:
        """The variables that share a column with this one, and so cannot be held fixed."""
        found = (other for column in self.columns(variable) for other in self._variables_of[column])
        return list(dict.fromkeys(found)) or [variable]

    def is_simple(self, variable: Expr) -> bool:
        is_curve = (
            variable in self.transformations and self.transformations[variable].kind == "curve"
        )
        return not is_curve and len(self.sharing(variable)) == 1

    def is_grouping(self, variable: Expr) -> bool:
        return variable not in self.transformations or self.is_dummy(variable)

    def is_dummy(self, variable: Expr) -> bool:
        """Whether a term is a column of two codes, such as 0 and 1 or 1 and 2.

        Only values at the two ends of a range have the variance (mean − low) · (high − mean).
        """
        fit, scale = self.fit, self.transformations[variable]
        is_unit = scale.subject == variable and (scale.low, scale.high) in ((0, 1), (1, 2))
        if not (is_unit and fit.formula.intercept and (variable,) in self.terms):
            return False
        triangle = fit.solution.triangle
        column = triangle[:, fit.design.spans[self.terms.index((variable,))].start] / triangle[0, 0]
        most = (column[0] - scale.low) * (scale.high - column[0])
        return math.isclose(norm(column[1:]) ** 2, most, rel_tol=1e-9)

    def code(self, variable: Expr, place: int) -> float:
        """What stands for a level: its place in a factor, or its value in a column of two codes."""
        numeric = self.transformations.get(variable)
        return place + (numeric.low if numeric else 0.0)

    def conditions(self, term: int | None) -> list[Expr] | None:
        """The variables that must be at zero or at their baseline to read a term's coefficients.

        The term None is the intercept. The answer is None where no such setting exists.
        """
        terms, design = self.terms, self.fit.design
        own = () if term is None else terms[term]
        compared = [] if term is None else self.compared(term)
        if not all(map(self.is_simple, compared)):
            return None
        if (
            term is not None
            and not compared
            and (self.fit.formula.intercept or self.fit.formula.absorbed)
        ):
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

    def inflation(self, column: int) -> float:
        """The variance inflation factor of a column, in a model with an intercept."""
        solution = self.fit.solution
        return (
            float(
                solution.spread[column]
                * norm(solution.triangle[int(self.fit.formula.intercept) :, column])
            )
            ** 2
        )

    def joint(self, terms: list[int]) -> WaldTest | None:
        """The F test of these terms together. None if another term contains one of them."""
        fit, inside = self.fit, [{*self.terms[term]} for term in terms]
        outside = {*self.terms_with([self.terms[term][0] for term in terms])} - {*terms}
        if not self.has_errors or any(own < {*self.terms[t]} for t in outside for own in inside):
            return None
        columns = columns_in(fit, terms)
        lost, kept = self._whole.dropping(columns), np.flatnonzero(columns & fit.solution.kept)
        if not lost.df:
            return None
        if self.sandwich is None:
            size = norm(lost.vector)
            return WaldTest(
                lost.df, fit.df_residual, size * size, (size / fit.sigma) ** 2 / lost.df
            )
        if lost.df != len(kept):  # an aliased column would take the place of one of them
            return None
        return Combination(fit, np.eye(len(kept)), sandwich=self.sandwich, columns=kept).joint()

    @cached_property
    def _whole(self) -> Submodel:
        return Submodel.whole(self.fit)
