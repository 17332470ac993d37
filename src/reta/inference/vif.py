"""Generalised variance inflation, by Fox and Monette (1992), JASA 87, 178-183."""

import math

import numpy as np

from reta.estimate import Estimate


def inflation(fit: Estimate) -> list[tuple[str, float, int]]:
    """Each term's label, GVIF and number of columns. Aliased columns are left out.

    With C the cross-products of the centred columns, GVIF = det C₁₁ · det (C⁻¹)₁₁ over a term's
    own block. Without an intercept nothing is centred. A term that is wholly aliased has no entry.
    """
    solution, first = fit.solution, int(fit.formula.intercept)
    found = []
    for label, span in zip(fit.formula.labels, fit.design.spans, strict=True):
        own = slice(span.start, span.stop)  # an aliased column's row of R⁻¹ is zero
        if not (df := int(np.count_nonzero(solution.kept[own]))):
            continue
        # R's own diagonal block D cancels: the factors are det(I + AᵀA) with A = (above)·D⁻¹, and
        # likewise with the part of R⁻¹ to the right of its block. Neither can lose digits.
        above = solution.triangle[first : span.start, own] @ solution.root[own, own]
        right = solution.triangle[own, own] @ solution.root[own, span.stop :]
        stretch = np.concatenate([np.linalg.svd(a, compute_uv=False) for a in (above, right)])
        log = float(np.log1p(stretch**2).sum())
        found.append((label, math.exp(log) if log < 709 else math.inf, df))
    return found
