"""Sums and products with about twice the digits of a float, as pairs of a high and a low part."""

from typing import TypeAlias

import numpy as np

from reta.data.columns import Floats

Pair: TypeAlias = tuple[Floats, Floats]


def two_sum(a: Floats, b: Floats) -> Pair:
    """a + b and its rounding error (Knuth)."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _halves(a: Floats) -> Pair:
    spread = a * (2.0**27 + 1)
    high = spread - (spread - a)
    return high, a - high


def times(high: Floats, low: Floats | None, factor: Floats) -> Pair:
    """(high + low) · factor (Dekker, 1971)."""
    product = high * factor
    (a, b), (c, d) = _halves(high), _halves(factor)
    error = ((a * c - product) + a * d + b * c) + b * d
    return product, error if low is None else error + low * factor


def total(terms: list[Floats]) -> Pair:
    high, low = terms[0], np.zeros_like(terms[0])
    for term in terms[1:]:
        high, error = two_sum(high, term)
        low += error
    return two_sum(high, low)


def power_above(values: Floats, axis: int) -> Floats:
    """The least power of two above every magnitude along `axis`."""
    top = values.max(axis, keepdims=True, initial=0.0)
    bottom = values.min(axis, keepdims=True, initial=0.0)
    return np.asarray(np.ldexp(1.0, np.frexp(np.maximum(top, -bottom))[1]))


def product_terms(left: Floats, right: Floats, right_bound: Floats, depth: int) -> list[Floats]:
    """Matrices, largest first, that add up to `left @ right` with about 20·depth more bits.

    Both sides are cut into slices so short that BLAS multiplies them without rounding (Ozaki,
    Ogita, Oishi and Rump, 2012). `right_bound` is a power of two above each row of `right`.
    """
    bits = (53 - (len(right) * depth).bit_length()) // 2
    left_bound = power_above(left * right_bound.T, 1) / right_bound.T
    left_slices, left_rests = [], [left]
    for level in range(depth):
        left_slices.append(_leading(left_rests[-1], left_bound, bits * (level + 1)))
        left_rests.append(left_rests[-1] - left_slices[-1])
    terms: list[Floats] = []
    for level in range(depth):
        piece = _leading(right, right_bound, bits * (level + 1))
        for place, factor in enumerate([*left_slices[: depth - level], left_rests[depth - level]]):
            if level:
                terms[level + place] += factor @ piece
            else:
                terms.append(factor @ piece)
        right = np.subtract(right, piece, out=piece)
    terms[-1] += left @ right
    return terms


def _leading(values: Floats, bound: Floats, bits: int) -> Floats:
    """The values rounded to `bits` bits below their bound."""
    rounder = bound * (1.5 * 2.0 ** (52 - bits))
    piece = values + rounder
    piece -= rounder
    return piece
