"""Robust locally weighted regression: Cleveland (1979), JASA 74, 829-836, with R's defaults."""

import numpy as np

from reta.data.columns import Floats


def lowess(x: Floats, y: Floats, span: float = 2 / 3, rounds: int = 3) -> tuple[Floats, Floats]:
    """The corners of the smooth, left to right. It is straight between them.

    Each corner is a line fitted to the nearest `span` of the points under tricube weights. Each of
    the `rounds` refits with bisquare weights, which fall to zero at six median residuals.
    """
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    corners = _corners(x)
    away = (x - corners[:, None]) / (x[-1] - x[0] or 1)
    distance = np.abs(away)
    neighbours = min(max(int(span * len(x) + 1e-7), 2), len(x))
    reach = np.partition(distance, neighbours - 1)[:, neighbours - 1, None]
    u = np.minimum(distance / np.where(reach > 0, reach, 1e-300), 1)
    near = 1 - u * u * u
    near *= near * near
    moments = near, near * away, near * away * away

    own = y[np.searchsorted(x, corners)]
    smooth = _local_lines(moments, y, np.ones(len(x)), own)
    for _round in range(rounds):
        residuals = np.abs(y - np.interp(x, corners, smooth))
        limit = 6 * np.median(residuals)
        if limit <= 1e-7 * residuals.mean():  # most points are already on the smooth
            break
        trust = (1 - np.minimum(residuals / limit, 1) ** 2) ** 2
        smooth = _local_lines(moments, y, trust, own)
    return corners, smooth


def _corners(x: Floats) -> Floats:
    """Section 5's saving: of the points within 1% of the range of a corner, fit only the last."""
    values, skip = np.unique(x), (x[-1] - x[0]) / 100
    chosen = [0]
    while (last := chosen[-1]) < len(values) - 1:
        chosen.append(max(int(np.searchsorted(values, values[last] + skip, "right")) - 1, last + 1))
    return values[chosen]


def _local_lines(moments: tuple[Floats, ...], y: Floats, trust: Floats, own: Floats) -> Floats:
    """Each corner's weighted line at the corner; its `own` y if no neighbour has any weight."""
    total, first, second = (moment @ trust for moment in moments)
    share = 1 / np.where(total > 0, total, 1)
    mean_x, mean_y = first * share, moments[0] @ (trust * y) * share
    variance = second * share - mean_x**2
    covariance = moments[1] @ (trust * y) * share - mean_x * mean_y
    # Neighbours that spread over less than a thousandth of the range give a level, not a slope.
    slope = np.divide(covariance, variance, out=np.zeros(len(own)), where=variance > 1e-6)
    return np.where(total > 0, mean_y - slope * mean_x, own)
