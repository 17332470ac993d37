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


def cholesky(gram: Floats, floor: Floats, dummies: range = range(0)) -> Cholesky:
    """Skip each column whose pivot is at most its `floor`. Never pivoting keeps R's choice.

    `dummies` are columns that are orthogonal to one another, as the levels of a factor are.
    """
    size = len(gram)
    triangle, inverse, pivots = np.zeros((size, size)), np.zeros((size, size)), np.empty(size)
    is_worthwhile = len(dummies) > 4 * max(dummies.start, _LEAF)
    _factor(gram, floor, triangle, inverse, pivots, dummies if is_worthwhile else range(0))
    return Cholesky(triangle, inverse, pivots, pivots > floor)


def _factor(
    gram: Floats,
    floor: Floats,
    triangle: Floats,
    inverse: Floats,
    pivots: Floats,
    dummies: range = range(0),
) -> None:
    """Halving keeps nearly all the work in matrix products, however many columns are skipped."""
    size = len(gram)
    if not size:
        return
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
    half = size // 2 if not dummies else dummies.stop if dummies.stop < size else dummies.start
    a, b = slice(half), slice(half, size)
    is_before = half == dummies.stop
    _factor(
        gram[a, a],
        floor[a],
        triangle[a, a],
        inverse[a, a],
        pivots[a],
        dummies if is_before else range(0),
    )
    triangle[a, b] = corner = _times_upper(gram[a, b].T, inverse[a, a]).T
    rest = floor[b], triangle[b, b], inverse[b, b], pivots[b]
    if dummies and not is_before:
        _factor_dummies(gram.diagonal()[b], corner, *rest)
    else:
        _factor(gram[b, b] - corner.T @ corner, *rest)
    inverse[a, b] = _upper_times(inverse[a, a], _times_upper(-corner, inverse[b, b]))


def _factor_dummies(
    counts: Floats, corner: Floats, floor: Floats, triangle: Floats, inverse: Floats, pivots: Floats
) -> None:
    """`_factor` of diag(counts) − cornerᵀ·corner, in time that goes with its size squared.

    Eliminating some of the columns leaves diag(counts) − cornerᵀ·`inner`·corner of the others.
    """
    inner, means = np.eye(len(corner)), np.zeros(corner.T.shape)
    for start in range(0, len(counts), _LEAF):
        own, later = slice(start, start + _LEAF), slice(start + _LEAF, None)
        through = inner @ corner[:, own]
        left = np.diag(counts[own]) - corner[:, own].T @ through
        _factor(left, floor[own], triangle[own, own], inverse[own, own], pivots[own])
        step = through @ inverse[own, own]
        np.matmul(-step.T, corner[:, later], out=triangle[own, later])
        np.matmul(means[:start], step, out=inverse[:start, own])
        inner += step @ step.T
        is_kept = pivots[own] > floor[own]
        np.divide(corner[:, own].T, counts[own, None], out=means[own], where=is_kept[:, None])


def _times_upper(matrix: Floats, upper: Floats) -> Floats:
    """In strips, so as not to multiply by the triangle's zeros."""
    product = np.empty((len(matrix), len(upper)))
    for start in range(0, len(upper), _STRIP):
        stop = start + _STRIP
        np.matmul(matrix[:, :stop], upper[:stop, start:stop], out=product[:, start:stop])
    return product


def _upper_times(upper: Floats, matrix: Floats) -> Floats:
    starts = range(0, len(upper), _STRIP)
    return np.vstack([matrix[:0], *(upper[i : i + _STRIP, i:] @ matrix[i:] for i in starts)])
