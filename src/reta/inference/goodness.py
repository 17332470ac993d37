"""How well the model fits as a whole."""

import math
from dataclasses import dataclass, replace

from reta.estimate import Estimate
from reta.inference.distributions import f_p_value


@dataclass(frozen=True)
class Goodness:
    """R² and the F test of the whole model.

    With no intercept, the model is compared with zero rather than with the mean, as in R. With
    absorbed factors, R² counts them, and F tests the listed terms given them.
    """

    df_model: int
    df_residual: int
    r_squared: float
    adj_r_squared: float
    f_statistic: float
    r_squared_within: float = math.nan  # of what the absorbed factors leave

    @property
    def p_value(self) -> float:
        return float(f_p_value(self.f_statistic, self.df_model, self.df_residual))


def explained_norm(fit: Estimate) -> float:
    """The root of the model's sum of squares."""
    return math.hypot(*fit.solution.effects[int(fit.formula.intercept) :].tolist())


def goodness(fit: Estimate) -> Goodness:
    listed = _of_listed_terms(fit)
    if (absorption := fit.solution.absorption) is None:
        return listed
    total, df = absorption.total_norm, fit.df_residual
    left = min(fit.solution.residual_norm / total, 1) ** 2 if total else math.nan
    adjusted = 1 - left * (fit.nobs - 1) / df if df else math.nan
    return replace(
        listed, r_squared=1 - left, adj_r_squared=adjusted, r_squared_within=listed.r_squared
    )


def _of_listed_terms(fit: Estimate) -> Goodness:
    df_model, df = fit.solution.rank - fit.formula.intercept, fit.df_residual
    if not df_model:
        return Goodness(0, df, 0.0, 0.0, math.nan)
    explained, left = explained_norm(fit), fit.solution.residual_norm
    if not (total := math.hypot(explained, left)):
        return Goodness(df_model, df, math.nan, math.nan, math.nan)
    r_squared = (explained / total) ** 2
    if not df:
        return Goodness(df_model, df, r_squared, math.nan, math.nan)
    adjusted = 1 - (left / total) ** 2 * (df_model + df) / df
    f = (explained / left) ** 2 * df / df_model if left else math.inf
    return Goodness(df_model, df, r_squared, adjusted, f)


def log_likelihood(fit: Estimate) -> float:
    solution, n = fit.solution, fit.nobs
    if not solution.residual_norm:
        return math.inf
    spread = math.log(2 * math.pi / n) + 1 + 2 * math.log(solution.residual_norm)
    return (solution.counts.log_weight - n * spread) / 2


def information(fit: Estimate, penalty: float, log_jacobian: float = 0.0) -> float:
    """AIC with a penalty of 2, BIC with log n. Sigma counts as a parameter.

    The Jacobian takes a transformed response's likelihood back to the original scale.
    """
    return penalty * (fit.solution.parameters + 1) - 2 * (log_likelihood(fit) + log_jacobian)
