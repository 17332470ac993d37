"""Each coefficient's standard error, test and interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reta.data.columns import Floats
from reta.estimate import Estimate
from reta.inference.distributions import t_critical, t_p_value


@dataclass(frozen=True)
class Estimates:
    """An entry for every column of the model matrix, NaN where it is aliased."""

    names: tuple[str, ...]
    estimate: Floats
    se: Floats
    df: int

    @cached_property
    def t(self) -> Floats:
        """Undefined in a perfect fit, which has no error to compare with."""
        return self.estimate / np.where(self.se > 0, self.se, np.nan)

    @cached_property
    def p(self) -> Floats:
        return t_p_value(self.t, self.df)

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        half = t_critical(level, self.df) * self.se
        return self.estimate - half, self.estimate + half


def estimates(fit: Estimate) -> Estimates:
    solution = fit.solution
    return Estimates(fit.design.names, solution.coef, fit.sigma * solution.spread, fit.df_residual)


def covariance(fit: Estimate, sigma: float | None = None) -> Floats:
    """σ²(XᵀX)⁻¹, with NaN in the rows and columns of aliased coefficients."""
    root, aliased = fit.solution.root * (fit.sigma if sigma is None else sigma), ~fit.solution.kept
    with np.errstate(over="ignore"):
        matrix = root @ root.T
    matrix[aliased] = matrix[:, aliased] = np.nan
    return matrix
