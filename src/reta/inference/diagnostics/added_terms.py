"""Test what each candidate adds to the model, allowing for how many were tried.

By the theorem of Frisch and Waugh (1933), the larger model's residuals are the old ones less their
projection on what is new in the added columns. So a candidate costs far less than a fit.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reta.data.columns import Floats, Ints
from reta.formula.syntax import Expr
from reta.inference.diagnostics.candidates import CURVES, Candidate, Offer
from reta.inference.diagnostics.outcome import ALARM, USUAL, Grade, graded, severity
from reta.inference.diagnostics.sample_fit import SampleFit
from reta.inference.distributions import f_p_value

# The share of the residual variance that a change must remove to be worth making.
LARGE_CURVE = 0.03
_LARGE_TERM = 0.05  # for a fault; a smaller interaction or column is only a doubt
_LARGE_SHIFT = 0.1  # the epidemiologists' rule for a confounder: a change of 10% in an estimate
# These mostly repeat the test of a square, so each counts as several tries.
_ALLOWANCE = {"log": 4, "cubic": 8, "spline": 8}


@dataclass(frozen=True)
class AddedTerm:
    """The F test of the model against itself with a candidate's terms added."""

    candidate: Candidate
    share: float  # by which the residual variance falls
    df: int
    p: float
    cautious_p: float  # allowing for unequal variance and for correlated residuals
    is_complete: bool  # False if its column has gaps, so that it was tried on fewer rows
    tried: int = 1

    def _grade_of(self, p: float) -> Grade:
        least = LARGE_CURVE if self.candidate.kind in CURVES else _LARGE_TERM
        grade = graded(p, self.share >= LARGE_CURVE, self.tried)
        return "doubt" if grade == "fault" and self.share < least else grade

    @cached_property
    def is_confounded(self) -> bool:
        """Whether only the allowance for variance and correlation keeps it from being a fault."""
        return self._grade_of(self.p) == "fault" and self._grade_of(self.cautious_p) != "fault"

    @cached_property
    def grade(self) -> Grade:
        return "doubt" if self.is_confounded else self._grade_of(self.p)

    def criterion(self, rows: int) -> float:
        """The change in Schwarz's criterion, which orders terms even when p underflows."""
        return rows * math.log(max(1 - self.share, 1e-24)) + self.df * (math.log(rows) - 1)


@dataclass(frozen=True)
class AddedTerms:
    """The tests of a family of candidates, the strongest evidence first."""

    terms: list[AddedTerm]
    is_cut_short: bool = False  # whether there were more candidates than could be afforded

    @property
    def grade(self) -> Grade:
        return max((term.grade for term in self.terms), key=severity, default="clear")

    @property
    def worst(self) -> list[AddedTerm]:
        """The strongest term for each variable, or pair, that has the family's grade."""
        best, grade = dict[tuple[Expr, ...], AddedTerm](), self.grade
        for term in self.terms:
            if term.grade == grade:
                best.setdefault(term.candidate.about, term)
        return list(best.values())

    @property
    def faults(self) -> list[AddedTerm]:
        return self.worst if self.grade == "fault" else []

    def of_kind(self, kind: str) -> AddedTerm | None:
        return next((term for term in self.terms if term.candidate.kind == kind), None)

    @property
    def basic(self) -> AddedTerm | None:
        """A missing intercept or factor, which would pass for any other fault of shape."""
        basics = filter(None, map(self.of_kind, ("codes", "intercept")))
        return next((term for term in basics if term.grade in ("doubt", "fault")), None)


@dataclass(frozen=True)
class Confounding:
    """A coefficient, before and after a column left out is added."""

    term: AddedTerm
    name: str
    estimates: tuple[float, float]


def confounding(held: SampleFit, term: AddedTerm) -> Confounding | None:
    """The coefficient that it moves most, if by two standard errors and by a tenth."""
    if held.refit_cost > 1 or (trial := held.trial(term.candidate.formula)) is None:
        return None
    fit, after = held.fit, dict(zip(trial.fit.design.names, trial.fit.solution.coef, strict=True))
    shifts = [
        (abs(after[name] - before) / (fit.sigma * spread), name, before)
        for name, before, spread in list(
            zip(fit.design.names, fit.solution.coef, fit.solution.spread, strict=True)
        )[fit.formula.intercept :]
        if abs(after.get(name, before) - before) > _LARGE_SHIFT * abs(before)
    ]
    errors, name, before = max(shifts, default=(0, "", 0))
    return Confounding(term, name, (float(before), float(after[name]))) if errors > 2 else None


def simplest(rivals: list[AddedTerm], df_residual: int) -> AddedTerm:
    """The simplest that the best does not improve on by enough to make a fault."""
    best = min(rivals, key=lambda term: term.criterion(df_residual))

    def is_adequate(term: AddedTerm) -> bool:
        ratio, df = (1 - term.share) / max(1 - best.share, 1e-24), max(best.df - term.df, 1)
        left = df_residual - best.df
        f = (ratio * (left + df) - left) / df
        return ratio < 1 + LARGE_CURVE or bool(f_p_value(f, df, left) > ALARM)

    return min(filter(is_adequate, rivals), key=lambda term: (term.candidate.complexity, term.df))


def added_terms(held: SampleFit, candidates: Iterator[Offer]) -> AddedTerms:
    terms, spent = list[AddedTerm](), 0.0
    for candidate, columns in candidates:
        is_gappy = bool(np.isnan(columns).any())
        spent += held.cost(len(columns)) + (held.refit_cost if is_gappy else 0)
        if spent > 1:
            break
        terms += filter(None, [_tested(held, candidate, columns, is_gappy)])

    # Interactions are many, and must not dilute the test of each predictor's own curve.
    kinds = [term.candidate.kind for term in terms if term.candidate.kind not in _ALLOWANCE]
    own = max(len(kinds) - kinds.count("interaction"), 1)
    for place, term in enumerate(terms):
        kind = term.candidate.kind
        tried = len(kinds) if kind == "interaction" else own * _ALLOWANCE.get(kind, 1)
        terms[place] = replace(term, tried=tried)
    return AddedTerms(sorted(terms, key=lambda term: term.criterion(len(held.index))), spent > 1)


def _tested(
    held: SampleFit, candidate: Candidate, columns: Floats, is_gappy: bool
) -> AddedTerm | None:
    if is_gappy:
        complete = ~np.isnan(columns.sum(0))
        held, columns = held.only(complete), columns[:, complete]
    basis, old_df = held.new_in(columns), held.fit.df_residual
    df = len(basis)
    if not df or old_df - df < 2 or not held.fit.sigma:
        return None
    added = (basis @ held.residuals) @ basis
    left = held.residuals - added
    rest = max(float(left.dot(left)), 1e-30)
    if candidate.kind == "number" and rest < 1e-12:
        return None  # the column is an identity with the response, as a total is with its parts
    f = added.dot(added) / df / (rest / (old_df - df))
    p = cautious = float(f_p_value(f, df, old_df - df))
    if p < USUAL:
        cautious = float(f_p_value(f / _inflation(added, left, held.clusters), df, old_df - df))
    is_complete = candidate.kind not in ("group", "number") or held.is_complete(candidate.about)
    return AddedTerm(candidate, 1 - rest * old_df / (old_df - df), df, p, cautious, is_complete)


def _inflation(added: Floats, left: Floats, clusters: Ints | None) -> float:
    """How many times the classical variance along `added` is too small, and at least 1.

    Without it a fan of residuals (White, 1980), a few odd units (Liang and Zeger, 1986) or a slow
    wave of correlated residuals (Bartlett, 1935) would often pass for a curve.
    """
    if not (norms := added.dot(added) * left.dot(left)):
        return 1.0
    scores = added * left if clusters is None else np.bincount(clusters, added * left)
    uneven = max(len(added) * float(scores.dot(scores) / norms), 1)
    if clusters is not None:
        return uneven
    alike = min(added[1:].dot(added[:-1]) * left[1:].dot(left[:-1]) / norms, 0.9)
    return uneven * float(max((1 + alike) / (1 - alike), 1))
