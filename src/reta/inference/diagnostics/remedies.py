"""Other formulas to consider, each fitted to the same rows and judged as the model was."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from reta.inference.diagnostics.assessment import Assessment, assessed
from reta.inference.diagnostics.bench import Bench
from reta.inference.diagnostics.candidates import Candidate, transformations
from reta.inference.diagnostics.collinearity import Collinearity
from reta.inference.diagnostics.order import Order
from reta.inference.diagnostics.outcome import ALARM, USUAL, adjusted
from reta.inference.diagnostics.search import Gain, Search
from reta.inference.diagnostics.serial import serial_of
from reta.inference.distributions import f_p_value
from reta.inference.goodness import information, log_likelihood

_EACH = 2  # remedies of one sort
_MOST_DROPS = 6
_NEARLY = 0.9
_LARGE_GAIN = 0.5  # in twice the log-likelihood of a row: as if the error were a fifth smaller
_PER_FAULT = 6  # on the scale of Schwarz's criterion, where it is strong evidence


@dataclass(frozen=True)
class Remedy:
    candidate: Candidate
    sigma: tuple[float, float]  # the residual standard error before and after
    mended: list[str]
    remaining: list[str]
    score: float  # Schwarz's criterion, on the scale of the old response


@dataclass(frozen=True)
class Findings:
    """What is wrong with the model on the bench."""

    assessment: Assessment
    excused: list[str]  # the faults that go away without the few outliers
    omitted: Search
    overlap: Collinearity
    is_correlated: bool  # whether neighbours on the bench are, as they are in the data


def remedies(bench: Bench, found: Findings) -> tuple[list[Remedy], int]:
    """The most promising come first. Also how many formulas were tried."""
    before = found.assessment
    tried = len(before.shape.gains) + len(found.omitted.gains)
    shapes = [] if "linearity" in found.excused else before.shape.faults[:_EACH]
    shapes += [log for gain in shapes for log in _logs_near(gain, before.shape)]
    columns = _columns(found.omitted.faults)
    if bench.refit_cost > 1:
        return [_unjudged(bench, gain) for gain in [*columns, *shapes]], tried
    changes = list(transformations(bench)) if {*before.concerns} - {*found.excused} else []
    judged = (_remedy(bench, found, gain.candidate) for gain in [*columns, *shapes])
    pool = [*_rescalings(bench, found, changes), *filter(None, judged)]
    ranked = [each for each in pool if not any(_beats(other, each) for other in pool)]
    ranked.sort(key=lambda each: each.score + _PER_FAULT * len(each.remaining))
    drops = sorted(_drops(bench, found.overlap), key=lambda drop: -drop[1])
    ranked += filter(None, (_remedy(bench, found, each) for each, p in drops[:1] if p > USUAL))
    return ranked, tried + len(changes) + len(drops)


def _logs_near(best: Gain, shape: Search) -> list[Gain]:
    """A logarithm reads as a percentage, so it is offered beside a curve that is little better."""
    return [
        gain
        for gain in shape.gains
        if gain is not best and gain.candidate.added == (f"log({best.candidate.about[0]})",)
        if gain.grade == "fault" and gain.share > _NEARLY * best.share
    ]


def _remedy(
    bench: Bench, found: Findings, candidate: Candidate, jacobian: float = 0.0
) -> Remedy | None:
    if (trial := bench.trial(candidate.formula)) is None:
        return None
    after = assessed(trial)
    mended = [key for key in found.assessment.concerns if key not in after.concerns]
    if found.is_correlated and Order(serial_of(trial.fit)).grade in ("clear", "small"):
        mended.append("independence")
    score = information(trial.fit, math.log(trial.fit.nobs)) - 2 * jacobian
    return Remedy(candidate, (bench.fit.sigma, trial.fit.sigma), mended, after.faults, score)


def _beats(one: Remedy, other: Remedy) -> bool:
    """A curve and a transformation of the response are rival cures: the loser is not offered."""
    are_rivals = {one.candidate.kind, other.candidate.kind} == {"curve", "response"}
    spare = len(other.remaining) - len(one.remaining)
    if one.candidate.kind == "curve" and other.candidate.formula.startswith("log("):
        spare -= 1  # a log is simpler to read than a curve, so a tie keeps it
    return are_rivals and spare >= 0 and one.score + _PER_FAULT < other.score


def _unjudged(bench: Bench, gain: Gain) -> Remedy:
    """For a model too large to fit again: the search has its new residual error all the same."""
    sigma = bench.fit.sigma
    return Remedy(gain.candidate, (sigma, sigma * math.sqrt(1 - gain.share)), [], [], 0.0)


def _columns(faults: list[Gain]) -> list[Gain]:
    """Groups are ranked apart from numbers, so that a second measure of size does not hide them."""
    groups, numbers = (
        [gain for gain in faults if gain.is_complete and gain.candidate.kind == kind]
        for kind in ("group", "number")
    )
    return groups[:_EACH] + numbers[: _EACH - bool(groups)]


def _rescalings(
    bench: Bench, found: Findings, changes: list[tuple[Candidate, float]]
) -> list[Remedy]:
    """The likeliest transformation of the response that helps, favouring the log."""
    from scipy.special import chdtrc

    ranked = []
    for candidate, jacobian in changes:
        if trial := bench.trial(candidate.formula):
            gain = 2 * (log_likelihood(trial.fit) + jacobian - log_likelihood(bench.fit))
            if gain > 0 and adjusted(float(chdtrc(1, gain)), len(changes)) < ALARM:
                # A log reads as a percentage, so another power must be clearly better to win.
                ranked.append((gain + 4 * candidate.formula.startswith("log"), candidate, jacobian))
    faults, helpful = len(found.assessment.faults), []
    for gain, candidate, jacobian in sorted(ranked, key=lambda each: -each[0])[:_EACH]:
        if (remedy := _remedy(bench, found, candidate, jacobian)) is None:
            continue
        is_cure = remedy.mended and len(remedy.remaining) < max(faults, 1)
        if is_cure or (gain > _LARGE_GAIN * bench.fit.nobs and len(remedy.remaining) <= faults):
            helpful.append(remedy)
    return sorted(helpful, key=lambda each: len(each.remaining))[:1]


def _drops(bench: Bench, overlap: Collinearity) -> Iterator[tuple[Candidate, float]]:
    """The model without each term that the others repeat, and the p of what is lost."""
    old, formula = bench.fit, bench.fit.formula
    for label in [*overlap.aliased, *overlap.inflated][:_MOST_DROPS]:
        about = formula.terms[formula.labels.index(label)]
        others = [
            other
            for other, term in zip(formula.labels, formula.terms, strict=True)
            if not {*about} <= {*term}
        ]
        if trial := bench.trial(formula.spelled(others)):
            df = trial.fit.df_residual - old.df_residual
            lost = max((trial.fit.solution.residual_norm / old.solution.residual_norm) ** 2 - 1, 0)
            p = float(f_p_value(lost * old.df_residual / df, df, old.df_residual)) if df else 1.0
            yield Candidate("drop", about, formula.spelled(others)), p
