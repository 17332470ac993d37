"""Fit each candidate, and test what it adds, allowing for how many were tried."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from reta.data.columns import is_missing
from reta.formula.syntax import columns_of
from reta.inference.diagnostics.bench import Bench
from reta.inference.diagnostics.candidates import Candidate
from reta.inference.diagnostics.outcome import ALARM, Grade, adjusted, graded
from reta.inference.distributions import f_p_value

# The share of the residual variance that a change must explain to be worth making.
LARGE_CURVE = 0.03
_LARGE_TERM = 0.05


@dataclass(frozen=True)
class Gain:
    """What a candidate does for the model."""

    candidate: Candidate
    share: float  # of the residual variance that it explains, net of its degrees of freedom
    p: float
    df: int
    is_complete: bool = True  # False if its column has gaps, so that it was tried on fewer rows

    @property
    def grade(self) -> Grade:
        least = LARGE_CURVE if self.candidate.kind == "curve" else _LARGE_TERM
        return graded(self.p, self.share >= least)


@dataclass(frozen=True)
class Search:
    gains: list[Gain]  # the strongest evidence first, with p allowing for their number
    is_cut_short: bool = False  # whether some candidates were more than could be afforded

    @property
    def faults(self) -> list[Gain]:
        return [gain for gain in self.gains if gain.grade == "fault"]

    @property
    def best(self) -> Gain | None:
        return next(iter(self.faults or self.gains), None)

    @property
    def grade(self) -> Grade:
        return "clear" if self.best is None else self.best.grade


def search(bench: Bench, candidates: Iterator[Candidate]) -> Search:
    tried = (_gain(bench, each) for each in islice(candidates, bench.most_trials))
    gains = [gain for gain in tried if gain is not None]
    n = len(bench.index)
    # Schwarz's criterion ranks them, since p underflows.
    gains.sort(key=lambda g: n * math.log(max(1 - g.share, 1e-24)) + g.df * (math.log(n) - 1))
    gains = [replace(gain, p=adjusted(gain.p, len(gains))) for gain in gains]
    return Search(gains, next(candidates, None) is not None)


def _gain(bench: Bench, candidate: Candidate) -> Gain | None:
    names = columns_of(*candidate.about)
    if not (is_complete := not any(math.isnan(bench.lowest[name]) for name in names)):
        bench = bench.only(~np.logical_or.reduce([is_missing(bench.columns[n]) for n in names]))
    old, larger = bench.fit, bench.trial(candidate.larger or candidate.formula)
    if larger is None or (df := old.df_residual - larger.fit.df_residual) < 1 or not old.sigma:
        return None
    ratio = larger.fit.solution.residual_norm / old.solution.residual_norm
    if candidate.kind == "number" and ratio < 1e-6:
        return None  # the column is an identity with the response, as a total is with its parts
    f = max(1 - ratio**2, 0) / max(ratio**2, 1e-300) * larger.fit.df_residual / df
    p = float(f_p_value(f, df, larger.fit.df_residual))
    new: Bench | None = larger
    if p < ALARM:
        p = float(f_p_value(f / _unevenness(bench, larger, ratio), df, larger.fit.df_residual))
        new = bench.trial(candidate.formula) if candidate.larger else larger
    if new is None:
        return None
    share = 1 - (new.fit.sigma / old.sigma) ** 2
    return Gain(candidate, share, p, old.df_residual - new.fit.df_residual, is_complete)


def _unevenness(old: Bench, new: Bench, ratio: float) -> float:
    """White's (1980) variance along what was added, over the classical one, and at least 1.

    Without it, a fan of residuals or one wild row would often pass for a curve.
    """
    added = (old.residuals - ratio * new.residuals) ** 2
    return max(len(added) * float(added.dot(new.residuals**2) / added.sum()), 1.0)
