"""Coefficients for a person to read, in which a zero is not written as 4 × 10⁻¹⁷."""

import math

import numpy as np

from reta.data.columns import Floats
from reta.estimate import Estimate


def digits_for(value: float, se: float, least: int = 3) -> int:
    """The significant digits that take an estimate to the second of its standard error's."""
    if not (0 < se < math.inf and 0 < abs(value) < math.inf):
        return least
    return max(least, min(2 + math.floor(math.log10(abs(value))) - math.floor(math.log10(se)), 10))


def readable_coef(fit: Estimate) -> Floats:
    """The coefficients, with 0 for any that is below the last digit of the response.

    Rounding the response by a relative ε moves a coefficient by up to ε · |y| · spread. One that
    small is kept where it is not also negligible beside its standard error.
    """
    solution = fit.solution
    terms = np.abs(solution.coef * solution.raw_norms)[solution.kept]
    last_digit = 2e-15 * max(terms.max(initial=0), solution.residual_norm)
    if solution.residual_norm:
        last_digit = min(last_digit, 1e-6 * fit.sigma)
    return np.where(np.abs(solution.coef) < last_digit * solution.spread, 0.0, solution.coef)
