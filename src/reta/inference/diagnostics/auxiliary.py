"""Tests that regress something on X again. Each needs only sums that add up over blocks."""

import math
from dataclasses import dataclass

import numpy as np

from reta.fit import Fit
from reta.inference.diagnostics.outcome import Outcome
from reta.inference.directions import Directions
from reta.inference.distributions import f_p_value
from reta.inference.goodness import explained_norm
from reta.solve import products
from reta.solve.rows import Rows

_NOTHING_LEFT = 1e-20  # the share of a column's sum of squares that is only rounding
_FEW_DIGITS = 1e-5


def variance_sums(rows: Rows) -> products.Tables:
    """Of u = e²/mean(e²) − 1: Σu², Xᵀu, Xᵀ1, and with weights the unweighted cross-products."""
    solution, weights = rows.solution, rows.block.weights
    u = solution.counts.used * (rows.weighted_residuals / solution.residual_norm) ** 2 - 1
    if weights is None:
        return [u.dot(u), rows.project(u)[0]]
    inverse = np.divide(1, weights, out=np.zeros(len(u)), where=weights > 0)
    u[weights == 0] = 0
    return [u.dot(u), rows.project(u * np.sqrt(inverse))[0], *rows.tables(inverse)]


def breusch_pagan(fit: Fit, sums: products.Tables) -> Outcome:
    """Koenker's (1981) form: n·R² of the squared weighted residuals on the unweighted X."""
    from scipy.special import chdtrc

    solution, (total, projected, *tables) = fit.solution, sums
    if solution.rank < 2 or total < _NOTHING_LEFT * fit.nobs:
        return Outcome()
    along = solved = (projected @ solution.working_inverse)[solution.kept]
    if tables:
        gram = fit.evaluator.between(tables)[np.ix_(solution.kept, solution.kept)]
        solved = np.linalg.solve(gram, along)
    statistic = float(fit.nobs * along.dot(solved) / total)
    return Outcome(statistic, float(chdtrc(solution.rank - 1, statistic)))


@dataclass(frozen=True)
class Powers:
    """The square and cube of the fitted values, less `taken`, their known part along Q."""

    centre: float
    scale: float
    taken: Directions | None = None

    @classmethod
    def of(cls, fit: Fit) -> "Powers":
        """Centring keeps the span only if a constant is in the model."""
        solution = fit.solution
        weight = math.ldexp(solution.counts.weight, solution.weight_exponent)
        scale = explained_norm(fit) / math.sqrt(weight) or math.inf
        if not fit.formula.intercept:
            return cls(0.0, scale)
        means = solution.triangle[0] / solution.triangle[0, 0]
        return cls(float(means[solution.kept] @ solution.coef[solution.kept]), scale)

    def sums(self, rows: Rows) -> products.Tables:
        block = rows.block
        fitted = rows.fitted if block.offset is None else rows.fitted - block.offset
        t = (fitted - self.centre) / self.scale
        z = np.array([t * t, t * t * t])
        if block.weights is not None:
            z *= np.sqrt(np.ldexp(block.weights, -rows.solution.weight_exponent))
        if self.taken is not None:
            z -= self.taken.at(rows)
        residuals = rows.weighted_residuals / rows.solution.residual_norm
        return [z @ z.T, z @ residuals, np.vstack([rows.project(each) for each in z])]


@dataclass(frozen=True)
class Reset:
    """The outcome of the RESET test, and the size of what it finds."""

    test: Outcome
    share: float  # of the residual sum of squares that the two powers explain


def reset(fit: Fit, powers: Powers, sums: products.Tables) -> Reset:
    """Ramsey's (1969) test. As in lmtest, an aliased power keeps its degree of freedom."""
    if (df := fit.df_residual - 2) < 1:
        return Reset(Outcome(), 0.0)
    inverse = fit.solution.working_inverse
    sizes = np.sqrt(np.where(sums[0].diagonal() > 0, sums[0].diagonal(), 1))
    along = sums[2] @ inverse
    left = (sums[0] - along @ along.T) / np.outer(sizes, sizes)
    if np.linalg.eigvalsh(left)[0] < _FEW_DIGITS:
        # The subtraction cancelled, so make it row by row instead.
        again = Powers(powers.centre, powers.scale, Directions.of(fit.evaluator, along.T))
        sums = fit.reduce(again.sums, products.add)
        along = sums[2] @ inverse
        left = (sums[0] - along @ along.T) / np.outer(sizes, sizes)
    values, vectors = np.linalg.eigh(left)
    real = values > max(_NOTHING_LEFT, 1e-13 * values[-1])
    if not real.any():  # as with one factor: the fitted values have no shape to test
        return Reset(Outcome(), 0.0)
    share = min(float(np.sum(((sums[1] / sizes) @ vectors[:, real]) ** 2 / values[real])), 1.0)
    f = share / (1 - share) * df / 2 if share < 1 else math.inf
    return Reset(Outcome(f, float(f_p_value(f, 2, df))), share)
