"""Least squares in exact rational arithmetic."""

import math
from fractions import Fraction

import numpy as np


def exact_fit(columns, y, weights=None):
    """Coefficients and standard errors as floats, or None if the columns are dependent."""
    columns = [
        [Fraction(value) for value in np.array(column, object).tolist()] for column in [*columns, y]
    ]
    weights = [Fraction(float(w)) for w in weights] if weights is not None else [1] * len(y)
    size = len(columns) - 1
    gram = [
        [sum(w * a * b for w, a, b in zip(weights, u, v, strict=True)) for v in columns]
        for u in columns
    ]
    # Goodnight's sweep leaves the inverse, the coefficients and the residual sum of squares.
    for k in range(size):
        if not (pivot := gram[k][k]):
            return None
        gram[k] = [value / pivot for value in gram[k]]
        for i in range(size + 1):
            if i != k:
                factor = gram[i][k]
                gram[i] = [a - factor * b for a, b in zip(gram[i], gram[k], strict=True)]
                gram[i][k] = -factor / pivot
        gram[k][k] = 1 / pivot
    variance = gram[size][size] / (sum(w > 0 for w in weights) - size)
    coef = [float(gram[k][size]) for k in range(size)]
    return coef, [_root(variance * gram[k][k]) for k in range(size)]


def _root(value):
    """Of a fraction that may be beyond the range of floats."""
    half = (value.numerator.bit_length() - value.denominator.bit_length()) // 2
    return math.ldexp(math.sqrt(value / Fraction(4) ** half), half)
