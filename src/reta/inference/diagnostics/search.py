"""Test what each candidate adds to the model, allowing for how many were tried.

By the theorem of Frisch and Waugh (1933), the larger model's residuals are the old ones less their
projection on what is new in the added columns. So a candidate costs far less than a fit.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reta.data.columns import Floats
from reta.formula.syntax import Expr
from reta.inference.diagnostics.bench import Bench
from reta.inference.diagnostics.candidates import Candidate, Offer
from reta.inference.diagnostics.outcome import USUAL, Grade, adjusted, graded
from reta.inference.distributions import f_p_value
from reta.threads import single_threaded_blas

# The share of the residual variance that a change must explain to be worth making.
LARGE_CURVE = 0.03
_LARGE_TERM = 0.05
_MOST_SWAPS = 4  # candidates that replace a term, and so need a fit of their own


@dataclass(frozen=True)
class Gain:
    """What a candidate does for the model."""

    candidate: Candidate
    share: float  # of the residual variance that it explains, net of its degrees of freedom
    p: float
    df: int
    is_complete: bool  # False if its column has gaps, so that it was tried on fewer rows

    @property
    def grade(self) -> Grade:
        least = LARGE_CURVE if self.candidate.kind == "curve" else _LARGE_TERM
        return graded(self.p, self.share >= least)


@dataclass(frozen=True)
class Search:
    gains: list[Gain]  # the strongest evidence first, with p allowing for their number
    is_cut_short: bool = False  # whether there were more candidates than could be afforded

    @property
    def faults(self) -> list[Gain]:
        """The best change for each variable, or pair, that needs one."""
        best: dict[tuple[Expr, ...], Gain] = {}
        for gain in self.gains:
            if gain.grade == "fault":
                best.setdefault(gain.candidate.about, gain)
        return list(best.values())

    @property
    def best(self) -> Gain | None:
        doubts = [gain for gain in self.gains if gain.grade == "doubt"]
        return next(iter(self.faults or doubts), min(self.gains, key=lambda g: g.p, default=None))

    @property
    def grade(self) -> Grade:
        return "clear" if self.best is None else self.best.grade


@single_threaded_blas()  # the products are small and many, and threads only slow them
def search(bench: Bench, candidates: Iterator[Offer]) -> Search:
    gains, spent = list[Gain](), 0.0
    for candidate, columns in candidates:
        is_gappy = np.isnan(columns).any()
        if (spent := spent + bench.cost(len(columns)) + is_gappy * bench.refit_cost) > 1:
            break
        gains += filter(None, [_gain(bench, candidate, columns)])

    def evidence(gain: Gain) -> float:
        """Schwarz's criterion, since p underflows."""
        n = len(bench.index)
        return n * math.log(max(1 - gain.share, 1e-24)) + gain.df * (math.log(n) - 1)

    gains = sorted((replace(g, p=adjusted(g.p, len(gains))) for g in gains), key=evidence)
    swaps = [i for i, gain in enumerate(gains) if gain.candidate.is_swap and gain.p < USUAL]
    for i in swaps[:_MOST_SWAPS] if _MOST_SWAPS * bench.refit_cost < 1 else []:
        trial = bench.trial(gains[i].candidate.formula)
        old, new = bench.fit, (trial or bench).fit
        share, df = 1 - (new.sigma / old.sigma) ** 2, old.df_residual - new.df_residual
        gains[i] = replace(gains[i], share=share, df=df)
    return Search(sorted(gains, key=evidence), spent > 1)


def _gain(bench: Bench, candidate: Candidate, columns: Floats) -> Gain | None:
    if not (complete := ~np.isnan(columns.sum(0))).all():
        bench, columns = bench.only(complete), columns[:, complete]
    basis, old_df = bench.new_in(columns), bench.fit.df_residual
    df = len(basis)
    if not df or old_df - df < 2 or not bench.fit.sigma:
        return None
    added = (basis @ bench.residuals) @ basis
    left = bench.residuals - added
    rest = max(float(left.dot(left)), 1e-30)
    if candidate.kind == "number" and rest < 1e-12:
        return None  # the column is an identity with the response, as a total is with its parts
    f = added.dot(added) / df / (rest / (old_df - df))
    p = float(f_p_value(f / _caution(added, left), df, old_df - df))
    is_complete = candidate.kind not in ("group", "number") or bench.is_complete(candidate.about)
    return Gain(candidate, 1 - rest * old_df / (old_df - df), p, df, is_complete)


def _caution(added: Floats, left: Floats) -> float:
    """How many times the classical variance along `added` is too small, and at least 1.

    Without it a fan of residuals (White, 1980), or a slow wave of correlated ones (Bartlett, 1935),
    would often pass for a curve.
    """
    if not (norms := added.dot(added) * left.dot(left)):
        return 1.0
    uneven = len(added) * (added**2).dot(left**2) / norms
    alike = min(added[1:].dot(added[:-1]) * left[1:].dot(left[:-1]) / norms, 0.9)
    return float(max(uneven, 1) * max((1 + alike) / (1 - alike), 1))
