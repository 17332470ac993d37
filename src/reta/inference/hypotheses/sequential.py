"""The sequential (type I) analysis of variance: what each term adds to those before it."""

import math
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats
from reta.estimate import Estimate
from reta.inference.distributions import f_p_value


@dataclass(frozen=True)
class TermTests:
    """A row for each term, and a last for the residuals, whose F and p are NaN."""

    terms: tuple[str, ...]
    df: tuple[int, ...]
    sum_sq: Floats
    mean_sq: Floats
    f: Floats
    p: Floats


def term_tests(fit: Estimate, terms: list[str], df: list[int], norms: list[float]) -> TermTests:
    """Test each term against the residuals. `norms` are the roots of their sums of squares."""
    roots, degrees = (
        np.array([*norms, fit.solution.residual_norm]),
        np.array([*df, fit.df_residual]),
    )
    with np.errstate(all="ignore"):
        sum_sq = roots**2
        f = np.append((roots[:-1] / roots[-1]) ** 2 * degrees[-1] / degrees[:-1], np.nan)
        mean_sq = sum_sq / degrees
    p = f_p_value(f, degrees, fit.df_residual)
    return TermTests((*terms, "Residuals"), tuple(degrees.tolist()), sum_sq, mean_sq, f, p)


def sequential(fit: Estimate) -> TermTests:
    """As in R, a term whose columns are all aliased has no row."""
    solution = fit.solution
    terms, df, norms = [], [], []
    for label, span in zip(fit.formula.labels, fit.design.spans, strict=True):
        if count := int(np.count_nonzero(solution.kept[span.start : span.stop])):
            terms.append(label)
            df.append(count)
            norms.append(math.hypot(*solution.effects[span.start : span.stop].tolist()))
    return term_tests(fit, terms, df, norms)
