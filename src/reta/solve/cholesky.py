"""Cholesky factorisation from left to right, passing over the columns that add nothing new."""

from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats, Mask

_LEAF = 96
_STRIP = 256


@dataclass(frozen=True, slots=True)
class Cholesky:
    """A skipped column has a zero row in `triangle`, and a zero row and column in `inverse`."""

    triangle: Floats
    inverse: Floats
    pivots: Floats  # the sum of squares each column has left after the kept ones before it
    kept: Mask


def cholesky(gram: Floats, floor: Floats) -> Cholesky:
    """Skip each column whose pivot is at most its `floor`. Never pivoting keeps R's choice."""
    size = len(gram)
    triangle, inverse, pivots = np.zeros((size, size)), np.zeros((size, size)), np.empty(size)
    _factor(gram, floor, triangle, inverse, pivots)
    return Cholesky(triangle, inverse, pivots, pivots > floor)


def _factor(gram: Floats, floor: Floats, triangle: Floats, inverse: Floats, pivots: Floats) -> None:
    """Halving keeps nearly all the work in matrix products, however many columns are skipped."""
    size = len(gram)
    if size == 1:
        pivots[0] = gram[0, 0]
        if pivots[0] > floor[0]:
            triangle[0, 0] = pivots[0] ** 0.5
            inverse[0, 0] = 1 / triangle[0, 0]
        return
    if size <= _LEAF:
        try:
            upper = np.linalg.cholesky(gram).T
        except np.linalg.LinAlgError:
            pass
        else:
            np.square(upper.diagonal(), out=pivots)
            if (pivots > floor).all():
                triangle[:], inverse[:] = upper, np.linalg.inv(upper)
                return
    a, b = slice(size // 2), slice(size // 2, size)
    _factor(gram[a, a], floor[a], triangle[a, a], inverse[a, a], pivots[a])
    triangle[a, b] = corner = _times_upper(gram[a, b].T, inverse[a, a]).T
    _factor(gram[b, b] - corner.T @ corner, floor[b], triangle[b, b], inverse[b, b], pivots[b])
    inverse[a, b] = _upper_times(inverse[a, a], _times_upper(-corner, inverse[b, b]))


def _times_upper(matrix: Floats, upper: Floats) -> Floats:
    """In strips, so as not to multiply by the triangle's zeros."""
    product = np.empty((len(matrix), len(upper)))
    for start in range(0, len(upper), _STRIP):
        stop = start + _STRIP
        np.matmul(matrix[:, :stop], upper[:stop, start:stop], out=product[:, start:stop])
    return product


def _upper_times(upper: Floats, matrix: Floats) -> Floats:
    starts = range(0, len(upper), _STRIP)
    return np.vstack([upper[i : i + _STRIP, i:] @ matrix[i:] for i in starts])
