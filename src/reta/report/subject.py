"""The model that a report is about."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from reta.document import Block, Live
from reta.equation.labels import ColumnLabels
from reta.estimate import Estimate
from reta.fit import Fit
from reta.formula.syntax import Expr, columns_of
from reta.formula.terms import expression
from reta.inference.combination import WaldTest
from reta.inference.curves.curve import CurveFit
from reta.inference.hypotheses.adjusted import TermGroup, term_groups
from reta.inference.robust.sandwich import Sandwich
from reta.kinds.absorbed import AbsorbedKind
from reta.kinds.errors import ErrorModel, error_model
from reta.kinds.linear import LinearKind
from reta.kinds.strata import StrataKind
from reta.kinds.sums import SumsKind
from reta.prose.check.result import Check
from reta.prose.explain.options import ExplainOptions
from reta.report.calls import MethodCall
from reta.report.options import ReportOptions
from reta.report.treatments import Treatment, named_treatments, treatments
from reta.tables.adjusted import AdjustedAnova
from reta.tables.errors import errors_of
from reta.tables.summary import Errors

if TYPE_CHECKING:
    from reta.model.numbers import ModelNumbers


@dataclass(frozen=True, eq=False)
class Subject:
    """A model with one residual, with the options of its report and what several sections share."""

    model: ModelNumbers
    kind: LinearKind
    options: ReportOptions
    variable: str  # what the scripts call it
    name: str = ""  # among the models of a comparison

    # The sections that this kind of model has, besides those of the analyses asked of it.
    own_sections: ClassVar[tuple[str, ...]] = (
        *("conclusion", "data", "plot", "equation", "coefficients", "anova", "diagnostics"),
        *("next", "steps", "code"),
    )
    may_be_experiment: ClassVar[bool] = True

    @property
    def estimate(self) -> Estimate:
        """That of the terms which are tested."""
        return self.kind.estimate

    @property
    def fit(self) -> Fit:
        return self.estimate.with_rows()

    @property
    def typed(self) -> Fit:
        """The fit whose formula the user wrote."""
        return self.kind.typed.with_rows()

    @property
    def residual_fit(self) -> Fit:
        """The fit whose residuals are checked and drawn."""
        return self.fit

    @property
    def plots(self) -> Expr | None:
        """What stands in Error()."""
        return None

    @property
    def curve(self) -> CurveFit | None:
        return self.kind.curve

    @property
    def has_residuals(self) -> bool:
        return self.estimate.sigma > 0

    @property
    def is_line(self) -> bool:
        """Whether `fit` has an intercept, one numeric slope and nothing else."""
        formula, design = self.estimate.formula, self.estimate.design
        has_two = formula.intercept and len(design.names) == self.estimate.solution.rank == 2
        return has_two and not design.factors and not formula.offsets

    @property
    def is_tested(self) -> bool:
        return self.has_residuals and self.estimate.solution.rank > self.estimate.formula.intercept

    def shows(self, section: str) -> bool:
        """Whether the report has this one of the sections that every default has."""
        is_asked = not self.options.sections.isdisjoint([section, "default", "all"])
        return is_asked and section in self.own_sections

    @cached_property
    def labels(self) -> ColumnLabels:
        return ColumnLabels.of(self.estimate.column_names, self.options.labels, self.options.units)

    @cached_property
    def check(self) -> Check:
        return self.kind.check()

    @cached_property
    def errors(self) -> ErrorModel:
        if not self.options.errors:
            return ErrorModel(self.estimate)
        return error_model(self.kind, "vcov", **self.options.errors)

    @property
    def sandwich(self) -> Sandwich | None:
        """What the tests take in place of the one residual, if anything."""
        return self.errors.sandwich

    @cached_property
    def robust(self) -> Errors | None:
        """The coefficients' tests with the errors asked for, unless those are classical."""
        options = self.options
        if not options.errors:
            return None
        return errors_of(self.fit, options.vcov, options.cluster, options.lags)

    @cached_property
    def clusters(self) -> tuple[str, ...]:
        """The columns that the errors are clustered by. There are none if values were given."""
        given = self.options.cluster
        texts = [given] if isinstance(given, str) else given
        if not isinstance(texts, list | tuple) or len(texts) > 2:
            return ()
        names = self.fit.source.names
        return columns_of(*(expression(t if t in names else t.lstrip(" ~"), names) for t in texts))

    @property
    def written_errors(self) -> dict[str, Any]:
        """The options of robust errors that code can repeat."""
        return {} if self.options.cluster is not None and not self.clusters else self.options.errors

    @property
    def explain_options(self) -> ExplainOptions:
        options = self.options
        given = options.units, options.labels, options.level
        return ExplainOptions(*given, self.sandwich, self.errors.label)

    @cached_property
    def treatments(self) -> list[Treatment]:
        """None unless the report is on an experiment."""
        if self.options.treatment is not None:
            return named_treatments(self.estimate, self.options.treatment)
        if self.name or self.curve or not self.may_be_experiment:
            return []
        return treatments(self.fit, has_strata=self.plots is not None)

    @cached_property
    def _adjusted(self) -> AdjustedAnova:
        return AdjustedAnova(self.estimate, True, self.sandwich, self.errors.label)

    @property
    def term_tests(self) -> dict[TermGroup, WaldTest]:
        """The test of each variable and interaction, given the others."""
        return dict(zip(self._adjusted.groups, self._adjusted.tests, strict=True))

    @cached_property
    def anova(self) -> tuple[MethodCall, Any]:
        """The sequential table, unless adjusting each term for the others would change it."""
        formula = self.estimate.formula
        if not formula.terms or (self.sandwich is None and self._is_orthogonal()):
            return MethodCall("anova"), self.kind.anova()
        asked: dict[str, Any] = {"type": 2}
        if term_groups(formula, True) != term_groups(formula, False):
            asked["joint"] = True
        return MethodCall("anova", (), asked | self.options.errors), self._adjusted

    def _is_orthogonal(self) -> bool:
        if self.curve or not self.has_residuals:
            return True
        tests, labels = self.kind.tests, self.estimate.formula.labels
        rows = dict(zip(tests.terms, zip(tests.df, tests.f, strict=True), strict=True))
        for group, test in self.term_tests.items():
            own = [rows[labels[place]] for place in group.places if labels[place] in rows]
            if sum(df for df, _f in own) != test.df:
                return False
            if own and abs(sum(df * f for df, f in own) / test.df - test.f) > 1e-8 * (1 + test.f):
                return False
        return True

    def live(self, call: MethodCall, blocks: Sequence[Block]) -> list[Block]:
        """`blocks`, which a notebook gets by `call` if code can repeat that."""
        if not call.is_literal or ("cluster" in call.keywords and not self.clusters):
            return list(blocks)
        return [Live(call.code(self.variable), blocks)]

    @property
    def checked(self) -> str:
        """The Python for the model of `residual_fit`."""
        return self.variable


@dataclass(frozen=True, eq=False)
class StrataSubject(Subject):
    """A model with Error(), whose assumptions are judged on its smallest plots."""

    kind: StrataKind

    own_sections = ("conclusion", "data", "anova", "diagnostics", "code")

    @property
    def estimate(self) -> Estimate:
        return self.kind.pooled

    @property
    def typed(self) -> Fit:
        return self.fit

    @cached_property
    def residual_fit(self) -> Fit:
        return self.kind.subplot_fit()

    @property
    def plots(self) -> Expr:
        return self.kind.plots

    @cached_property
    def errors(self) -> ErrorModel:
        return error_model(self.kind, "vcov", **self.options.errors)

    @cached_property
    def term_tests(self) -> dict[TermGroup, WaldTest]:
        """Each in the last stratum that has it. The terms of a balanced design are orthogonal."""
        found, labels = {}, self.estimate.formula.labels
        for group in term_groups(self.estimate.formula, joint=True):
            for stratum in (each for each in self.kind.errors.strata if each.df):
                own = [row for row in stratum.terms if row[0] in (labels[p] for p in group.places)]
                if df := sum(df for _label, df, _norm in own):
                    f = sum((size / stratum.sigma) ** 2 for _label, _df, size in own) / df
                    found[group] = WaldTest(df, stratum.df, f * df * stratum.sigma**2, f)
        return found

    @cached_property
    def anova(self) -> tuple[MethodCall, Any]:
        return MethodCall("anova"), self.kind.anova()

    @property
    def checked(self) -> str:
        return f"{self.variable}_residual"


@dataclass(frozen=True, eq=False)
class AbsorbedSubject(Subject):
    """A model with absorbed factors, which has neither checks nor a figure."""

    own_sections = ("conclusion", "data", "equation", "coefficients", "anova")
    may_be_experiment = False


@dataclass(frozen=True, eq=False)
class SumsSubject(Subject):
    """A line made from an exercise's sums, which has no rows to show."""

    own_sections = ("conclusion", "equation", "coefficients", "anova", "steps")
    may_be_experiment = False


_SUBJECTS: dict[type, type[Subject]] = {
    StrataKind: StrataSubject,
    AbsorbedKind: AbsorbedSubject,
    SumsKind: SumsSubject,
}


def subject_of(
    model: ModelNumbers, kind: LinearKind, options: ReportOptions, variable: str, name: str = ""
) -> Subject:
    """A saved model, or a label or option that does not suit, is refused before any work."""
    subject = _SUBJECTS.get(type(kind), Subject)(model, kind, options, variable, name)
    if "data" in subject.own_sections:
        subject.estimate.with_rows()
    _checked = subject.labels, subject.errors
    return subject
