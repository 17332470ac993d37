"""The coefficient of variation, by which field trials state their precision."""

import math
import operator

from reta.estimate import Estimate
from reta.solve.rows import Rows


def response_mean(fit: Estimate) -> float:
    """Unweighted. It needs the rows only with weights, an offset or no intercept."""
    formula, solution = fit.formula, fit.solution
    if formula.intercept and not formula.offsets and fit.design.request.weights is None:
        along_intercept = solution.triangle[0, solution.kept]
        return float(along_intercept / along_intercept[0] @ solution.coef[solution.kept])
    return float(fit.with_rows().reduce(_total, operator.add)) / fit.nobs


def _total(rows: Rows) -> float:
    response, weights = rows.fitted + rows.residuals, rows.block.weights
    return float(response.sum() if weights is None else response[weights > 0].sum())


def variation(fit: Estimate, sigma: float) -> float:
    """`sigma` as a percentage of the response's mean. NaN unless that mean is positive."""
    mean = response_mean(fit)
    return 100 * sigma / mean if mean > 0 else math.nan
