"""The size of the errors, beside those of predicting the mean of the rows that were fitted."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from reta.data.columns import Floats
from reta.design.block import Block
from reta.fit import Fit
from reta.inference.unlogging import LoggedResponse
from reta.inference.validation.folds import Folds
from reta.inference.validation.held_out import HeldOut, values_at, weighted_sums


@dataclass(frozen=True)
class Score:
    """Weighted as the fit is. `r_squared` is 1 − SSE/SST of the rows judged."""

    rmse: float
    mae: float
    r_squared: float


@dataclass(frozen=True)
class Baseline:
    """The mean that predicts a row: of the other folds, of the other rows, or of the fit's rows."""

    means: Floats  # one for each fold, or one in all
    weight: float | None = None  # of all rows, when each is left out of that one mean

    @classmethod
    def of_rows(cls, fit: Fit, logged: LoggedResponse | None, leaves_one: bool) -> "Baseline":
        ((weight, total),) = fold_sums(fit, logged, None)
        return cls(np.array([total / weight]), weight if leaves_one else None)

    @classmethod
    def of_folds(cls, sums: Floats) -> "Baseline":
        """From each fold's Σw and Σw·y."""
        weights, totals = ((1 - np.eye(len(sums))) @ sums).T
        return cls(totals / weights)

    def errors(self, y: Floats, held: HeldOut) -> Floats:
        if len(self.means) > 1 and held.fold is not None:
            return y - self.means.take(held.fold, mode="clip")
        if self.weight is None:
            return np.asarray(y - self.means[0])
        own = 1.0 if held.weights is None else held.weights
        return np.asarray((y - self.means[0]) * (self.weight / (self.weight - own)))


def fold_sums(fit: Fit, logged: LoggedResponse | None, folds: Folds | None) -> Floats:
    return fit.sample.reduce(partial(_sums, logged, folds), np.add)


def _sums(logged: LoggedResponse | None, folds: Folds | None, block: Block) -> Floats:
    y, weights = block.y if logged is None else logged.antilog(block.y), block.weights
    if folds is None:
        return weighted_sums(y, weights)[None]
    members = folds.members(block.rows)
    return np.array([weighted_sums(y[own], values_at(weights, own)) for own in members])


def on_scale(logged: LoggedResponse | None, held: HeldOut) -> tuple[Floats, Floats]:
    """The responses and their errors."""
    if logged is None:
        return held.y, held.errors
    return logged.antilog(held.y), logged.errors(held.y, held.errors)


@dataclass(frozen=True)
class Scorer:
    """Sums the errors of a block, in a `unit` that keeps their squares within a float's range."""

    logged: LoggedResponse | None
    baseline: Baseline
    unit: float
    centre: float  # near the mean of y, so that SST loses no digits

    def __call__(self, held: HeldOut) -> Floats:
        unpredicted = 0
        if (is_lost := np.isnan(held.errors)).any():
            held, unpredicted = held[~is_lost], int(is_lost.sum())
        (y, errors), weights = on_scale(self.logged, held), held.weights
        away = y - self.centre
        sums = [len(y), unpredicted, len(y) if weights is None else weights.sum()]
        sums += [*self._sums(errors, True, weights), *self._sums(away, False, weights)]
        return np.array([*sums, *self._sums(self.baseline.errors(y, held), True, weights)])

    def _sums(self, values: Floats, by_size: bool, weights: Floats | None) -> tuple[float, float]:
        """Σw·v², and Σw·|v| or Σw·v."""
        values = values if self.unit == 1 else values / self.unit
        weighted = values if weights is None else values * weights
        with np.errstate(over="ignore"):
            return float(weighted.dot(values)), float(
                (np.abs(weighted) if by_size else weighted).sum()
            )

    def scores(self, sums: Floats) -> tuple[Score, Score]:
        """The model's and the mean's, from the total of the blocks' sums."""
        weight, *model, squares, first, mean_squares, mean_sizes = sums[2:].tolist()
        total = squares - first * first / weight

        def score(sse: float, sizes: float) -> Score:
            r_squared = 1 - sse / total if total > 1e-14 * squares else math.nan
            return Score(self.unit * math.sqrt(sse / weight), self.unit * sizes / weight, r_squared)

        return score(*model), score(mean_squares, mean_sizes)
