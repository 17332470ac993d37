"""Other formulas to consider, each fitted to the same rows and judged as the model was."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reta.inference.diagnostics.added_terms import AddedTerm, AddedTerms, added_terms, simplest
from reta.inference.diagnostics.assessment import Assessment, assessed
from reta.inference.diagnostics.candidates import (
    CURVES,
    FEW_LEVELS,
    Candidate,
    additions,
    codes_as_factors,
    transformations,
)
from reta.inference.diagnostics.collinearity import Collinearity
from reta.inference.diagnostics.order import RowOrder
from reta.inference.diagnostics.outcome import ALARM, USUAL
from reta.inference.diagnostics.sample_fit import SampleFit
from reta.inference.diagnostics.serial import serial_of
from reta.inference.diagnostics.unusual import NOTABLE_COOKS
from reta.inference.distributions import f_p_value, t_critical
from reta.inference.goodness import information, log_likelihood
from reta.inference.influence import Deletion

_EACH = 2  # remedies of one sort
_MOST = 0.6  # of what an elaborate curve gains, for a plain one to be offered first
_MOST_DROPS = 6
_LARGE_GAIN = 0.5  # in twice the log-likelihood of a row: as if the error were a fifth smaller
_STRONG_EVIDENCE = 6  # on the scale of Schwarz's criterion (Kass and Raftery, 1995)
_ELABORATE = ("levels", "cubic", "spline")


@dataclass(frozen=True)
class Remedy:
    """Another formula, and what it does to each assumption."""

    candidate: Candidate
    sigma: tuple[float, float]  # the residual standard error before and after
    mended: list[str]
    faults: list[str]
    doubts: list[str]  # among the assumptions that were in question before
    score: float  # Schwarz's criterion, on the scale of the old response


@dataclass(frozen=True)
class Findings:
    """What is wrong with the model of the sample."""

    assessment: Assessment
    excused: list[str]  # the faults that go away without the few outliers
    hidden: AddedTerms  # the curves that show only without the farthest row
    omitted: AddedTerms
    overlap: Collinearity
    others: list[str]  # those of "independence", "outliers" and "influence" that are in question


def remedies(held: SampleFit, found: Findings) -> tuple[list[Remedy], int]:
    """The simplest cures come first. Also how many formulas were tried."""
    before, shape = found.assessment, found.assessment.shape
    tried = max(len(shape.terms) + len(found.omitted.terms), 1)
    shapes = [] if "linearity" in found.excused else shape.faults[:_EACH]
    basic, columns = shape.basic, _columns(found.omitted.faults)
    if held.refit_cost > 1:
        return [_unjudged(held, term) for term in ([basic] if basic else columns + shapes)], tried
    for candidate in [basic.candidate] if basic else [each[0] for each in codes_as_factors(held)]:
        if (first := _remedy(held, found, candidate)) and (base := held.trial(candidate.formula)):
            further, more = _built_on(base, found)
            return [
                first,
                *(replace(r, sigma=(first.sigma[0], r.sigma[1])) for r in further),
            ], tried + more
    changes = list(transformations(held)) if {*before.concerns} - {*found.excused} else []
    added = [*columns, *(cure for term in shapes for cure in _cures(held, shape, term))]
    added += found.hidden.faults[:1]
    judged = (_remedy(held, found, term.candidate) for term in added)
    pool = [*_rescalings(held, found, changes), *filter(None, judged)]
    ranked = [each for each in pool if not any(_beats(other, each) for other in pool)]
    ranked.sort(
        key=lambda r: (_is_elaborate(r.candidate), r.score + _STRONG_EVIDENCE * len(r.faults))
    )
    drops = sorted(_drops(held, found.overlap), key=lambda drop: -drop[1])
    ranked += filter(None, (_remedy(held, found, each) for each, p in drops[:1] if p > USUAL))
    return ranked, tried + len(changes) + len(drops)


def _built_on(base: SampleFit, found: Findings) -> tuple[list[Remedy], int]:
    """The remedies for what is still wrong once the intercept or the factors are in."""
    omitted = added_terms(base, additions(base)) if found.omitted.faults else AddedTerms([])
    further = assessed(base), found.excused, AddedTerms([]), omitted, Collinearity([], [])
    return remedies(base, Findings(*further, found.others))


def _is_elaborate(candidate: Candidate) -> bool:
    return candidate.kind in _ELABORATE or candidate.formula.startswith("I(1/")


def _cures(held: SampleFit, shape: AddedTerms, fault: AddedTerm) -> list[AddedTerm]:
    """The simplest that suffices for one variable, after a plainer one that does most of the job.

    A log was tested beside x, but is judged in its place.
    """
    rivals = []
    for term in shape.terms:
        if term.candidate.about != fault.candidate.about or term.p >= USUAL:
            continue
        if term.candidate.kind == "levels" and term.df > FEW_LEVELS:
            continue
        if term.candidate.kind != "log":
            rivals.append(term)
        elif trial := held.trial(term.candidate.formula):
            rivals.append(replace(term, share=1 - (trial.fit.sigma / held.fit.sigma) ** 2, df=0))
    cure = simplest(rivals or [fault], held.fit.df_residual)
    plain = [t for t in rivals if not _is_elaborate(t.candidate) and t.share > _MOST * cure.share]
    if plain and _is_elaborate(cure.candidate):
        return [max(plain, key=lambda term: term.share), cure]
    return [cure]


def _remedy(
    held: SampleFit, found: Findings, candidate: Candidate, jacobian: float = 0.0
) -> Remedy | None:
    if (trial := held.trial(candidate.formula)) is None:
        return None
    after, known = assessed(trial), found.assessment.concerns
    mended = [key for key in known if key not in after.concerns]
    mended += [key for key in found.others if _is_free_of(key, trial)]
    doubts = [key for key in known if key in after.concerns and key not in after.faults]
    score = information(trial.fit, math.log(trial.fit.nobs), jacobian)
    sigma = held.fit.sigma, trial.fit.sigma
    return Remedy(candidate, sigma, mended, after.faults, doubts, score)


def _is_free_of(fault: str, trial: SampleFit) -> bool:
    fit, deletion = trial.fit, Deletion(trial.rows.rows)
    if fault == "independence":
        return RowOrder(serial_of(fit)).grade in ("clear", "small")
    if fault == "influence":
        return not (deletion.cooks > NOTABLE_COOKS).any()
    limit = t_critical(1 - USUAL / fit.nobs, fit.df_residual - 1)
    return not (np.abs(deletion.studentized) > limit).any()


def _beats(one: Remedy, other: Remedy) -> bool:
    """Curves and transformations of the response are rival cures: the loser is not offered."""
    first, second = one.candidate, other.candidate
    if not {first.kind, second.kind} <= {"response", *CURVES}:
        return False
    if _is_elaborate(first) != _is_elaborate(second):
        is_enough = "linearity" not in one.faults
        if second.kind == "response":  # an inverse, which may cure the spread too
            is_enough &= len(one.faults) <= len(other.faults)
        return _is_elaborate(second) and is_enough
    if (first.kind == "response") == (second.kind == "response"):
        return False
    spare = len(other.faults) - len(one.faults)
    if second.formula.startswith("log("):
        spare -= 1  # a log is simpler to read than a curve, so a tie keeps it
    return spare >= 0 and one.score + _STRONG_EVIDENCE < other.score


def _unjudged(held: SampleFit, term: AddedTerm) -> Remedy:
    """For a model too large to fit again: the test has its new residual error all the same."""
    sigma = held.fit.sigma
    return Remedy(term.candidate, (sigma, sigma * math.sqrt(1 - term.share)), [], [], [], 0.0)


def _columns(faults: list[AddedTerm]) -> list[AddedTerm]:
    """Groups are ranked apart from numbers, so that a second measure of size does not hide them."""
    groups, numbers = (
        [term for term in faults if term.is_complete and term.candidate.kind == kind]
        for kind in ("group", "number")
    )
    return groups[:_EACH] + numbers[: 1 if groups else _EACH]


def _rescalings(
    held: SampleFit, found: Findings, changes: list[tuple[Candidate, float]]
) -> list[Remedy]:
    """The likeliest transformation of the response that helps, favouring the log."""
    from scipy.special import chdtrc

    ranked = []
    for candidate, jacobian in changes:
        if trial := held.trial(candidate.formula):
            gain = 2 * (log_likelihood(trial.fit) + jacobian - log_likelihood(held.fit))
            if gain > 0 and chdtrc(1, gain) * len(changes) < ALARM:
                # A log reads as a percentage, so another power must be clearly better to win.
                bonus = 4 if candidate.formula.startswith("log") else 0
                ranked.append((gain + bonus, candidate, jacobian))
    faults, helpful = len(found.assessment.faults), []
    for gain, candidate, jacobian in sorted(ranked, key=lambda each: -each[0])[:_EACH]:
        if (remedy := _remedy(held, found, candidate, jacobian)) is None:
            continue
        is_cure = len(remedy.faults) < faults or (remedy.mended and not remedy.faults)
        if is_cure or (gain > _LARGE_GAIN * held.fit.nobs and len(remedy.faults) <= faults):
            helpful.append((gain - _STRONG_EVIDENCE * len(remedy.faults), remedy))
            if not remedy.faults:
                break
    return [max(helpful, key=lambda each: each[0])[1]] if helpful else []


def _drops(held: SampleFit, overlap: Collinearity) -> Iterator[tuple[Candidate, float]]:
    """The model without each term that the others repeat, and the p of what is lost."""
    old, formula = held.fit, held.fit.formula
    for label in [*overlap.aliased, *overlap.inflated][:_MOST_DROPS]:
        about = formula.terms[formula.labels.index(label)]
        others = [
            other
            for other, term in zip(formula.labels, formula.terms, strict=True)
            if not {*about} <= {*term}
        ]
        if trial := held.trial(formula.spelled(others)):
            df = trial.fit.df_residual - old.df_residual
            lost = max((trial.fit.solution.residual_norm / old.solution.residual_norm) ** 2 - 1, 0)
            p = float(f_p_value(lost * old.df_residual / df, df, old.df_residual)) if df else 1.0
            yield Candidate("drop", about, formula.spelled(others)), p
