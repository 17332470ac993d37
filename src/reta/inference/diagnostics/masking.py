"""Outliers that hide one another, found by the least median of squares (Rousseeuw, 1984).

Together they pull the fit towards themselves, so no deletion of a single row shows them.
"""

import math
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats, Ints
from reta.inference.diagnostics.sample_fit import SampleFit

_MOST_COLUMNS = 4
_FEWEST_ROWS = 15
_STARTS = 60
_FAR = 5  # residual standard deviations of the other rows
_GAP = 2  # times as far as the farthest of the other rows
_RIVAL = 1.05  # a bend this near in residual standard deviation explains the rows as well
_KNOTS = 24


@dataclass(frozen=True)
class MaskedOutliers:
    """A few rows that lie far from the fit of all the others."""

    rows: list[int]
    sigma: tuple[float, float]  # the residual standard deviation with them and without


def masked_outliers(held: SampleFit) -> MaskedOutliers | None:
    """Only for a few numeric predictors, where random subsets soon find the majority's fit."""
    fit, n, residuals = held.fit, len(held.index), held.residuals
    if fit.design.factors or not 0 < fit.solution.rank <= _MOST_COLUMNS or n < _FEWEST_ROWS:
        return None
    q = held.rows.rows.q()[fit.solution.kept].T
    subsets = np.random.default_rng(0).integers(n, size=(_STARTS, q.shape[1]))
    subsets = subsets[np.abs(np.linalg.det(q[subsets] * math.sqrt(n))) > 1e-8]
    if not len(subsets):
        return None
    changes = np.linalg.solve(q[subsets], residuals[subsets][..., None])[..., 0]
    sizes = np.abs(residuals - changes @ q.T)
    half = (n + q.shape[1]) // 2
    core = np.argsort(sizes[np.argmin(np.partition(sizes, half)[:, half])])[: n - n // 3]

    def distances(kept: Ints) -> Floats:
        return np.asarray(np.abs(residuals - q @ np.linalg.lstsq(q[kept], residuals[kept])[0]))

    sizes = distances(core) + 1e-12
    order = np.argsort(-sizes)
    count = int(np.argmax(sizes[order[: n // 3]] / sizes[order[1 : n // 3 + 1]])) + 1
    far, kept, sizes = np.sort(order[:count]), order[count:], distances(order[count:])
    sigma = math.sqrt(sizes[kept].dot(sizes[kept]) / (fit.df_residual - count))
    if count < 2 or sizes[far].min() < max(_FAR * sigma, _GAP * sizes[kept].max()):
        return None
    if sizes[far].max() > _GAP * sizes[far].min():  # they trail away, as the end of a curve does
        return None
    if _bent(held, far) < _RIVAL * sigma:
        return None
    return MaskedOutliers(held.index[far].tolist(), (fit.sigma, sigma * fit.solution.residual_norm))


def _bent(held: SampleFit, far: Ints) -> float:
    """The least residual standard deviation of a line that breaks just before the far rows."""
    gain = 0.0
    for x in (sign * values for values in held.numbers.values() for sign in (1, -1)):
        others, start = np.sort(np.delete(x, far)), x[far].min()
        if start >= others[-1]:
            for knot in np.linspace(others[-3], start, _KNOTS, endpoint=False):
                along = held.new_in(np.maximum(x - knot, 0)[None]) @ held.residuals
                gain = max(gain, float(along.dot(along)))
    return math.sqrt(max(1 - gain, 0) / (held.fit.df_residual - 2))
