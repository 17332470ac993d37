"""The quantities of R's six residual panels, for any number of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reta.data.columns import Floats, Ints
from reta.fit import Fit
from reta.inference.influence import Deletion
from reta.inference.plot_data.cloud import MOST_DOTS, Cloud, Limits, cloud_of, row_numbers
from reta.inference.plot_data.smoother import lowess
from reta.inference.sampling import sample_rows
from reta.solve.rows import Rows

FITTED, NORMAL, SCALE, COOK, LEVERAGE, COOK_LEVERAGE = range(1, 7)
LEVELS = 7  # what stands for LEVERAGE when every row has the same
_LABELLED = 3
_FINE = (2, 2**16)  # the grid for quantiles, which have no x


@dataclass(frozen=True)
class Flagged:
    """The rows of highest `score`, highest first."""

    index: Ints
    x: Floats
    y: Floats
    score: Floats

    def top(self) -> "Flagged":
        places = np.flatnonzero(self.score > 0)
        if len(places) > _LABELLED:
            scores = self.score[places]
            places = places[scores >= np.partition(scores, -_LABELLED)[-_LABELLED]]
        places = places[np.argsort(-self.score[places], kind="stable")[:_LABELLED]]
        return Flagged(self.index[places], self.x[places], self.y[places], self.score[places])

    def merge(self, other: "Flagged") -> "Flagged":
        return Flagged(
            np.concatenate([self.index, other.index]),
            np.concatenate([self.x, other.x]),
            np.concatenate([self.y, other.y]),
            np.concatenate([self.score, other.score]),
        ).top()


@dataclass(frozen=True)
class Panel:
    """`line` is the lowess smooth, or for NORMAL the two quartiles that its line goes through."""

    kind: int
    cloud: Cloud
    flagged: Flagged
    line: tuple[Floats, Floats] | None


@dataclass(frozen=True)
class Panels:
    """The data of the residual plots."""

    panels: list[Panel]
    self_fitted: Ints  # the first rows of leverage 1, which have no standardized residual
    self_fitted_count: int
    smoothed: int  # the rows that the smooths come from


_Found = tuple[dict[int, tuple[Cloud, Flagged]], Ints, int]


def residual_data(fit: Fit, kinds: Sequence[int], window: tuple[Limits, Limits]) -> Panels:
    sample = sample_rows(fit, MOST_DOTS)
    sizes = [len(factor.levels) for factor in fit.design.factors.values()]
    wanted = {*kinds}
    if LEVERAGE in wanted and sizes and _is_constant(sample.leverage):
        wanted.add(LEVELS)
    if sample.is_whole:
        found, alone, count = _measure(wanted, sizes, (None, None), sample.rows)
    else:
        found, alone, count = fit.reduce(partial(_measure, wanted, sizes, window), _merge)
    if LEVELS in wanted and _is_constant(found[LEVERAGE][0].x):
        kinds = [LEVELS if kind == LEVERAGE else kind for kind in kinds]

    deletion, panels = Deletion(sample.rows), []
    for kind in kinds:
        cloud, flagged = found[kind]
        if not cloud.rows or kind == COOK:
            panels.append(Panel(kind, cloud, flagged, None))
        elif kind == NORMAL:
            panels.append(_normal_panel(cloud, flagged))
        else:
            x, y, _score = _quantities(kind, sizes, deletion)
            known = np.isfinite(x) & np.isfinite(y)
            smooth = lowess(_retied(x[known]), y[known]) if known.any() else None
            panels.append(Panel(kind, cloud, flagged, smooth))
    return Panels(panels, alone, count, len(sample))


def _retied(x: Floats) -> Floats:
    """Rows with the same predictors differ in x only by rounding, which would bend the smooth."""
    values, place = np.unique(x, return_inverse=True)
    is_new = np.diff(values, prepend=-np.inf) > 1e-13 * np.abs(values).max()
    return np.asarray(values[is_new][np.cumsum(is_new) - 1][place])


def _is_constant(leverage: Floats) -> bool:
    return bool(len(leverage) and np.ptp(leverage) <= 1e-10 * leverage.max())


def _quantities(kind: int, sizes: list[int], deletion: Deletion) -> tuple[Floats, Floats, Floats]:
    """A panel's x and y, and what its rows are labelled for."""
    rows = deletion.rows
    if kind == FITTED:
        return rows.fitted, rows.residuals, np.abs(rows.residuals)
    standardized = deletion.standardized
    if kind == NORMAL:
        return np.zeros(len(standardized)), standardized, np.abs(standardized)
    if kind == SCALE:
        return rows.fitted, np.sqrt(np.abs(standardized)), np.abs(standardized)
    cooks = deletion.cooks
    if kind == COOK:
        return row_numbers(rows.block), cooks, cooks
    if kind == LEVERAGE:
        return rows.leverage, standardized, cooks
    if kind == COOK_LEVERAGE:
        return rows.leverage / deletion.slack, cooks, cooks
    # The first factor's levels are a unit apart, and each later factor divides that room.
    place, room = rows.block.codes[0].astype(np.float64), 0.8
    for codes, size in zip(rows.block.codes[1:], sizes[1:], strict=True):
        room /= size
        place += (codes - (size - 1) / 2) * room
    return place, standardized, np.abs(standardized)


def _measure(
    kinds: set[int], sizes: list[int], window: tuple[Limits, Limits], rows: Rows
) -> _Found:
    deletion, index, weights = Deletion(rows), rows.block.index, rows.block.weights
    found = {}
    for kind in kinds:
        x, y, score = _quantities(kind, sizes, deletion)
        if kind == NORMAL:
            cloud = cloud_of(x, y, index, None, weights, cells=_FINE)
        else:
            cloud = cloud_of(x, y, index, None, weights, window)
        score = score if weights is None else score * (weights > 0)
        found[kind] = cloud, Flagged(index, x, y, score).top()
    alone = index[:0] if kinds == {FITTED} else index[rows.leverage == 1]
    return found, alone[:_LABELLED], len(alone)


def _merge(first: _Found, second: _Found) -> _Found:
    merged = {
        kind: (cloud.merge(second[0][kind][0]), flagged.merge(second[0][kind][1]))
        for kind, (cloud, flagged) in first[0].items()
    }
    return merged, np.r_[first[1], second[1]][:_LABELLED], first[2] + second[2]


def _normal_panel(cloud: Cloud, flagged: Flagged) -> Panel:
    """Residuals against normal scores. Of many rows: every rank in the tails, and some between."""
    from scipy.special import ndtr, ndtri

    n = cloud.rows
    cloud = cloud[np.argsort(cloud.y, kind="stable")]
    reached = np.cumsum(cloud.count)

    def score(rank: Ints) -> Floats:
        offset = 3 / 8 if n <= 10 else 1 / 2  # as R's ppoints
        return np.asarray(ndtri((rank + 1 - offset) / (n + 1 - 2 * offset)))

    def at(rank: Ints) -> Ints:
        return np.searchsorted(reached, rank, "right")

    ranks = np.arange(min(n, MOST_DOTS))
    if cloud.is_dense:
        ranks = np.unique((ndtr(np.linspace(-7, 7, 2001)) * n).astype(np.intp).clip(0, n - 1))
    points = cloud_of(score(ranks), cloud.y[at(ranks)], cloud.index[at(ranks)])

    place = (n - 1) * np.array([0.25, 0.75])
    below, above = (cloud.y[at(end(place).astype(np.intp))] for end in (np.floor, np.ceil))
    quartiles = np.asarray(ndtri([0.25, 0.75])), below + (above - below) * (place % 1)

    is_high = flagged.y > 0
    rank = np.where(is_high, n - np.cumsum(is_high), np.cumsum(~is_high) - 1)
    return Panel(
        NORMAL, points, Flagged(flagged.index, score(rank), flagged.y, flagged.score), quartiles
    )
