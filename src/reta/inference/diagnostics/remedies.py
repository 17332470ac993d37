"""Other formulas to consider, each fitted to the same rows and judged as the model was."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from reta.inference.diagnostics.assessment import Assessment, assessed
from reta.inference.diagnostics.bench import Bench
from reta.inference.diagnostics.candidates import Candidate, transformations
from reta.inference.diagnostics.collinearity import Collinearity
from reta.inference.diagnostics.outcome import ALARM, USUAL, adjusted
from reta.inference.diagnostics.search import Gain, Search
from reta.inference.distributions import f_p_value
from reta.inference.goodness import information, log_likelihood

_EACH = 2  # remedies of one sort


@dataclass(frozen=True)
class Remedy:
    candidate: Candidate
    sigma: tuple[float, float]  # the residual standard error before and after
    mended: list[str]
    remaining: list[str]
    score: float  # Schwarz's criterion, on the scale of the old response


def remedies(
    bench: Bench, before: Assessment, omitted: Search, overlap: Collinearity
) -> tuple[list[Remedy], int]:
    """Those that leave the fewest faults come first. Also how many formulas were tried."""
    changes = list(transformations(bench)) if before.faults and bench.most_trials else []
    tried = len(before.shape.gains) + len(omitted.gains) + len(changes)
    chosen = [*_shapes(before.shape.faults), *_columns(omitted.faults)]
    found = [_remedy(bench, before, gain.candidate) for gain in chosen]
    found += _rescalings(bench, before, changes)
    ranked = sorted(filter(None, found), key=lambda each: (len(each.remaining), each.score))
    drops = list(_drops(bench, overlap))
    spare = [candidate for candidate, p in sorted(drops, key=lambda d: -d[1]) if p > USUAL][:1]
    ranked += filter(None, (_remedy(bench, before, each) for each in spare))
    return ranked, tried + len(drops)


def _remedy(
    bench: Bench, before: Assessment, candidate: Candidate, jacobian: float = 0.0
) -> Remedy | None:
    if (trial := bench.trial(candidate.formula)) is None:
        return None
    remaining = assessed(trial).faults
    mended = [key for key in before.faults if key not in remaining]
    score = information(trial.fit, math.log(trial.fit.nobs)) - 2 * jacobian
    return Remedy(candidate, (bench.fit.sigma, trial.fit.sigma), mended, remaining, score)


def _shapes(faults: list[Gain]) -> list[Gain]:
    """The best change for each of the variables that need one most."""
    best = {gain.candidate.about: gain for gain in reversed(faults)}
    return [gain for gain in faults if best[gain.candidate.about] is gain][:_EACH]


def _columns(faults: list[Gain]) -> list[Gain]:
    """Groups are ranked apart from numbers, so that a second measure of size does not hide them."""
    groups, numbers = (
        [gain for gain in faults if gain.is_complete and gain.candidate.kind == kind]
        for kind in ("group", "number")
    )
    return groups[:_EACH] + numbers[: _EACH - bool(groups)]


def _rescalings(
    bench: Bench, before: Assessment, changes: list[tuple[Candidate, float]]
) -> list[Remedy]:
    """The likeliest transformation of the response that mends something, favouring the log."""
    from scipy.special import chdtrc

    ranked = []
    for candidate, jacobian in changes:
        if trial := bench.trial(candidate.formula):
            gain = 2 * (log_likelihood(trial.fit) + jacobian - log_likelihood(bench.fit))
            if gain > 0 and adjusted(float(chdtrc(1, gain)), len(changes)) < ALARM:
                # A log reads as a percentage, so another power must be clearly better to win.
                ranked.append((gain + 4 * candidate.formula.startswith("log"), candidate, jacobian))
    ranked.sort(key=lambda each: -each[0])
    found = filter(None, (_remedy(bench, before, *each[1:]) for each in ranked[:_EACH]))
    helpful = [each for each in found if len(each.remaining) < len(before.faults)]
    return sorted(helpful, key=lambda each: len(each.remaining))[:1]


def _drops(bench: Bench, overlap: Collinearity) -> Iterator[tuple[Candidate, float]]:
    """The model without each term that the others repeat, and the p of what is lost."""
    old, formula = bench.fit, bench.fit.formula
    for label in [*overlap.aliased, *overlap.inflated][: min(bench.most_trials, 8)]:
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
