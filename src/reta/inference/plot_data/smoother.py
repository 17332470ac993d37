"""Robust locally weighted regression: Cleveland (1979), JASA 74, 829-836.

The defaults are those on the manual page of R's `lowess`: neighbourhoods of two thirds of the
points, rounded down, three robust refits, and no fit within 1% of the range of the last one.
"""

import numpy as np

from reta.data.columns import Floats

_REFITS = 3
_NOISE = 1e-10  # residuals under this share of y may be only rounding error
_LEAST_SPREAD = 1e-3  # of the range: closer neighbours give a level, as R's smooths show


def lowess(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The corners of the smooth, left to right. It is straight between them."""
    corners = _corners(x)
    away = (x - corners[:, None]) / (np.ptp(x) or 1)
    near = _tricube(np.abs(away), min(max(2 * len(x) // 3, 2), len(x)))
    moments = near, near * away, near * away * away
    # Where every neighbour loses its weight, the smooth keeps its last value.
    smooth = _local_lines(moments, y, np.ones(len(x)), np.zeros(len(corners)))
    for _refit in range(_REFITS):
        residuals = np.abs(y - np.interp(x, corners, smooth))
        limit = 6 * np.median(residuals)
        if limit <= _NOISE * np.abs(y).mean():  # most points are already on the smooth
            break
        bisquare = (1 - np.minimum(residuals / limit, 1) ** 2) ** 2
        smooth = _local_lines(moments, y, bisquare, smooth)
    return corners, smooth


def _corners(x: Floats) -> Floats:
    """From each corner, the next is the farthest x within 1% of the range, or else the nearest."""
    values = np.unique(x)
    farthest = np.searchsorted(values, values + np.ptp(values) / 100, "right") - 1
    chosen = [0]
    while chosen[-1] < len(values) - 1:
        chosen.append(max(farthest[chosen[-1]], chosen[-1] + 1))
    return values[chosen]


def _tricube(distances: Floats, neighbours: int) -> Floats:
    """For each corner, weights that fall to zero at the last of its neighbours."""
    reach = np.partition(distances, neighbours - 1)[:, neighbours - 1, None]
    u = np.minimum(distances / np.maximum(reach, 1e-300), 1)
    root = 1 - u * u * u
    return np.asarray(root * root * root)


def _local_lines(moments: tuple[Floats, ...], y: Floats, weights: Floats, last: Floats) -> Floats:
    """Each corner's weighted line at the corner."""
    total, first, second = (moment @ weights for moment in moments)
    share = 1 / np.where(total > 0, total, 1)
    mean_x, mean_y = first * share, moments[0] @ (weights * y) * share
    variance = second * share - mean_x**2
    covariance = moments[1] @ (weights * y) * share - mean_x * mean_y
    has_slope = variance > _LEAST_SPREAD**2
    slope = np.divide(covariance, variance, out=np.zeros(len(last)), where=has_slope)
    return np.where(total > 0, mean_y - slope * mean_x, last)
