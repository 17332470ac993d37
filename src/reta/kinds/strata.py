"""A model with Error(): a split-plot, strip or repeated-measures design.

Its `estimate` is refused, so whatever assumes one residual is refused too, today's questions and
tomorrow's alike. Only what is written out here, or asks `kinds.errors.error_model`, is answered.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from reta import notes
from reta.data.columns import Floats
from reta.data.source import Source
from reta.design.request import HIDDEN, Request
from reta.estimate import Estimate
from reta.fit import Fit, fit
from reta.formula.syntax import Call, Expr, Name
from reta.formula.terms import formula_of, resolve
from reta.inference.coefficients import Estimates
from reta.inference.combination import Combination, TTests
from reta.inference.hypotheses.sequential import TermTests
from reta.inference.strata.covariance import StrataSandwich
from reta.inference.strata.decomposition import stratified
from reta.inference.strata.error_term import error_terms
from reta.kinds.linear import LinearKind
from reta.messages import ModelError, _, listing
from reta.tables.strata import StrataAnova
from reta.tables.summary import Errors

if TYPE_CHECKING:
    from reta.prose.check.result import Check


@dataclass(frozen=True)
class StrataEstimates(Estimates):
    """Coefficients that each have their own degrees of freedom, which `tests` holds."""

    tests: TTests

    @cached_property
    def p(self) -> Floats:
        return self.tests.p

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        return self.tests.interval(level)


class StrataKind(LinearKind):
    """A model fitted by `lm` with an Error() term, which holds `plots`.

    `pooled` is the fit of the other terms. Its coefficients are right, and its residual is not:
    every test takes `errors` instead.
    """

    def __init__(self, pooled: Estimate, plots: Expr, errors: StrataSandwich) -> None:
        self.pooled, self.plots, self.errors = pooled, plots, errors

    @classmethod
    def of(cls, request: Request, source: Source, plots: Expr) -> StrataKind:
        error = error_terms(plots, request.formula.response, source.names)
        pooled = fit(replace(request, required=error.predictors), source)
        return cls(pooled, resolve(plots, source.names), stratified(pooled, error))

    def __repr__(self) -> str:
        return f"StrataKind({self.label!r})"

    @property
    def estimate(self) -> NoReturn:
        message = _(
            "This needs a single residual, and a model with Error() has one for each stratum. Use"
            " anova, means, slopes, trend or optimum, which take the right one."
        )
        raise ModelError(message)

    def plain(self, question: str) -> NoReturn:
        message = _(
            "{question} needs a single residual, and a model with Error() has one for each stratum."
            " Use anova, means, slopes, trend or optimum, which take the right one."
        )
        raise ModelError(message.format(question=question))

    def without_rows(self) -> StrataKind:
        return StrataKind(notes.without_rows(self.pooled), self.plots, self.errors)

    @property
    def coef(self) -> tuple[tuple[str, ...], Floats]:
        return self.pooled.design.names, self.pooled.solution.coef

    @cached_property
    def _coefficients(self) -> Combination:
        return Combination(self.pooled, np.diag(self.pooled.solution.kept * 1.0), 0.0, self.errors)

    @cached_property
    def estimates(self) -> Estimates:
        each, (names, coef) = self._coefficients, self.coef
        df = self.errors.dfs(each.directions)
        tests = TTests.of(coef, each.se, df, self.pooled.solution.kept)
        return StrataEstimates(names, coef, tests.se, self.errors.df, tests)

    @property
    def covariance(self) -> Floats:
        matrix, undefined = self._coefficients.covariance.copy(), np.isnan(self.estimates.se)
        matrix[undefined] = matrix[:, undefined] = np.nan
        return matrix

    @property
    def tests(self) -> TermTests:
        """Each term's test in its own stratum, and then the last residual."""
        table = self.anova().table
        rows = np.flatnonzero(table["term"].to_numpy() != "Residuals").tolist()
        table = table[[*rows, max({*range(len(table))} - {*rows})]]
        numbers = (table[name].to_numpy() for name in ("sum_sq", "mean_sq", "f", "p"))
        return TermTests(tuple(table["term"]), tuple(table["df"]), *numbers)

    @property
    def data_notes(self) -> list[str]:
        return notes.data_notes(self.pooled)

    @property
    def notes(self) -> list[str]:
        said = notes.fit_notes(self.pooled)
        for stratum in self.errors.strata:
            terms = [label for label, _df, _norm in stratum.terms]
            is_block = stratum is self.errors.strata[0] and {*terms} <= {
                stratum.name,
                f"factor({stratum.name})",
            }
            if not (stratum.df or is_block):
                message = _(
                    "The stratum {name} has no residual degrees of freedom, so {terms} cannot be"
                    " tested. Error() should name the plots, which repeat the treatments, as in"
                    " Error(block:a)."
                )
                said.append(message.format(name=stratum.name, terms=listing(terms)))
        return said

    @property
    def title(self) -> str:
        return _("Analysis of variance by strata: {formula}").format(formula=self.label)

    @property
    def label(self) -> str:
        return f"{self.pooled.formula} + Error({self.plots})"

    @property
    def equation(self) -> str:
        return LinearKind(self.pooled).equation

    def __str__(self) -> str:
        call = notes.call_of(self.pooled).replace(str(self.pooled.formula), self.label, 1)
        return f"Call:\n{call}\n\n{self.anova()}"

    def summary(self, errors: Errors | None = None) -> Any:
        return self.anova()

    def anova(self) -> StrataAnova:
        return StrataAnova(self.pooled, self.errors)

    def subplot_formula(self) -> str:
        """The model with the larger plots as fixed terms: its residuals are the last stratum's."""
        formula, last = self.pooled.formula, [s for s in self.errors.strata if s.df][-1]
        error = error_terms(self.plots, formula.response, self.pooled.design.columns)
        before = [each.name for each in self.errors.strata[: self.errors.strata.index(last)]]
        terms = [
            ":".join(str(self._as_factor(variable)) for variable in term)
            for label, term in zip(error.labels, error.terms, strict=True)
            if label in before
        ]
        return formula.spelled(dict.fromkeys([*formula.labels, *terms]))

    def _as_factor(self, variable: Expr) -> Expr:
        design = self.pooled.design
        is_text = variable in (*design.factors, *map(Name, design.roles))
        is_wrapped = isinstance(variable, Call) and variable.function in ("factor", "as.factor")
        return variable if is_text or is_wrapped else Call("factor", (variable,), (None,))

    def subplot_fit(self) -> Fit:
        """The fit of `subplot_formula`, on which the assumptions are judged."""
        rows = self.pooled.with_rows()
        formula = formula_of(self.subplot_formula(), rows.source.names, HIDDEN)
        return fit(replace(rows.design.request, formula=formula), rows.source)

    def check(self) -> Check:
        from reta.prose.strata_check import StrataCheck

        return StrataCheck(self.subplot_fit(), self.label)
