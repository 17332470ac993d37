"""A fitted curve in one variable, on the scale of Y.

Each curve stands on a linear Fit, which gives its rows, errors and intervals:

    linear, polynomial          method "ols"    the model itself
    power, exponential          method "log"    log(y) ~ log(x), or log(y) ~ x
    power, exponential          method "nls"    the plane tangent to the curve at its solution

The tangent plane has the curve's own fitted values and residuals, and its standard errors are those
of nonlinear least squares (Bates and Watts 1988, section 2.3).
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from reta.data.columns import Batch, Floats
from reta.design.block import Block
from reta.design.frame import columns_in, numeric
from reta.estimate import Estimate
from reta.formula.evaluate import Knowledge, evaluate
from reta.formula.syntax import Expr
from reta.formula.terms import Formula
from reta.inference import goodness
from reta.inference.coefficients import Estimates, covariance, estimates
from reta.inference.curves.growth import Growth, TabulatedShape
from reta.inference.distributions import t_critical
from reta.inference.hypotheses.sequential import TermTests, sequential, term_tests
from reta.messages import ModelError, _, listing, number
from reta.solve.rows import Rows

Form: TypeAlias = Literal["linear", "power", "exponential", "polynomial"]
Method: TypeAlias = Literal["ols", "log", "nls"]
FORMS: tuple[Form, ...] = ("linear", "power", "exponential", "polynomial")
TABULATED_LEVELS = (0.8, 0.9, 0.95, 0.98, 0.99, 0.999)


@dataclass(frozen=True)
class Band:
    """The curve at each x, and the lower and upper ends of its two bands. NaN where undefined."""

    fit: Floats
    confidence: tuple[Floats, Floats]
    prediction: tuple[Floats, Floats]


@dataclass(frozen=True)
class _Multiplicative(Estimates):
    """b0 and b1 of a power or exponential. The error of b0 comes by the delta method."""

    logged: Estimates  # log |b0| and b1
    growth: Growth | TabulatedShape | None
    plane: Estimate

    @cached_property
    def t(self) -> Floats:
        """By logarithms, the line's own tests; with "nls", each estimate over its error."""
        logged = self.logged
        if self.growth is None:
            return logged.t
        ratios = np.array([math.copysign(1, self.estimate[0]), logged.estimate[1]])
        return replace(logged, estimate=ratios).t

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """With "nls" they are profile intervals."""
        ends = None if self.growth is None else _profile(self.growth, level, self.plane)
        if ends is None:
            ends = np.array(self.logged.interval(level))
            with np.errstate(over="ignore"):
                ends[:, 0] = np.sort(np.copysign(np.exp(ends[:, 0]), self.estimate[0]))
        return ends[0], ends[1]


def _profile(growth: Growth | TabulatedShape, level: float, plane: Estimate) -> Floats | None:
    margin = t_critical(level, plane.df_residual) * plane.sigma
    if isinstance(growth, Growth):
        return growth.profile(margin)
    if level not in growth.profiles:
        message = _(
            "Without its rows, this curve has intervals only at the levels {levels}. For another,"
            " fit it to the data again."
        )
        raise ModelError(message.format(levels=listing(map(number, growth.profiles))))
    return growth.profiles[level]


@dataclass(frozen=True, eq=False)
class CurveFit:
    """A curve and the linear models it stands on.

    Norms are the roots of weighted sums of squares of Y itself, whatever the method.
    """

    form: Form
    method: Method
    line: Estimate  # y ~ x as typed, on the same rows
    linear: Estimate
    x_range: tuple[float, float]
    residual_norm: float
    log_jacobian: float = 0.0  # −Σ log y, which turns a likelihood of log Y into one of Y
    smearing: float = 1.0  # the mean of Y over the curve (Duan 1983)
    growth: Growth | TabulatedShape | None = None  # with "nls", the point of tangency

    @property
    def formula(self) -> Formula:
        return self.line.formula

    @property
    def x(self) -> Expr:
        return self.formula.predictors[0]

    @property
    def y(self) -> Expr:
        return self.formula.response

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"b{i}" for i in range(len(self.linear.design.names)))

    @property
    def degree(self) -> int:
        return len(self.names) - 1

    @property
    def parameters(self) -> Floats:
        """b0, b1, ... of Y = b0·X^b1, Y = b0·exp(b1·X) or Y = b0 + b1·X + b2·X² + ..."""
        return self.linear.solution.coef if self.method == "ols" else self._parameters[0]

    @cached_property
    def log_b0(self) -> float:
        """log |b0| of a power or exponential, which is finite even when b0 is too small to hold."""
        first, second = self.linear.solution.coef
        if self.growth is None:
            return float(first)
        return math.log(abs(first)) - float(self.growth.rate + second / first) * self.growth.origin

    @cached_property
    def _parameters(self) -> tuple[Floats, Floats]:
        """A power's or exponential's, and a root of the covariance of log |b0| and b1."""
        coef, root = self.linear.solution.coef, self.linear.solution.root * self.linear.sigma
        with np.errstate(over="ignore"):
            b0, b1 = np.exp(self.log_b0), coef[1]
        if self.growth is not None:
            b0, b1 = np.copysign(b0, coef[0]), self.growth.rate + coef[1] / coef[0]
            root = np.array([root[0] - self.growth.origin * root[1], root[1]]) / coef[0]
        return np.array([b0, b1]), root

    @cached_property
    def estimates(self) -> Estimates:
        if self.method == "ols":
            return replace(estimates(self.linear), names=self.names)
        (b0, b1), root = self._parameters
        se, df = np.hypot(*root.T), self.linear.df_residual
        logged = Estimates(self.names, np.array([self.log_b0, b1]), se, df)
        with np.errstate(invalid="ignore"):
            values = self.names, self.parameters, se * [abs(b0), 1], df
        return _Multiplicative(*values, logged, self.growth, self.linear)

    @property
    def covariance(self) -> Floats:
        if self.method == "ols":
            return covariance(self.linear)
        with np.errstate(all="ignore"):
            root = self._parameters[1] * [[self.parameters[0]], [1]]
            return np.asarray(root @ root.T)

    @property
    def total_norm(self) -> float:
        return math.hypot(goodness.explained_norm(self.line), self.line.solution.residual_norm)

    @property
    def r_squared(self) -> float:
        """1 − SSE/SST on the scale of Y. It is negative if the curve does worse than the mean."""
        if self.method == "ols":
            return goodness.goodness(self.linear).r_squared
        return 1 - (self.residual_norm / self.total_norm) ** 2 if self.total_norm else math.nan

    @property
    def r_squared_log(self) -> float:
        """That of the line through the logarithms, as a spreadsheet shows it; else NaN."""
        return goodness.goodness(self.linear).r_squared if self.method == "log" else math.nan

    @property
    def sigma(self) -> float:
        df = self.linear.df_residual
        return self.residual_norm / math.sqrt(df) if df else math.nan

    @property
    def log_likelihood(self) -> float:
        return goodness.log_likelihood(self.linear) + self.log_jacobian

    def information(self, penalty: float) -> float:
        return goodness.information(self.linear, penalty, self.log_jacobian)

    @property
    def tests(self) -> TermTests:
        """The linear model's analysis of variance, or with "nls" the F test against a constant."""
        if self.method != "nls":
            return sequential(self.linear)
        explained = self.total_norm * math.sqrt(max(self.r_squared, 0))
        return term_tests(self.linear, [str(self.x)], [1], [explained])

    @property
    def goodness(self) -> goodness.Goodness:
        """R² on the scale of Y, and the F test of the whole curve against a flat line."""
        whole, r_squared = goodness.goodness(self.linear), self.r_squared
        if self.method == "ols":
            return whole
        df = whole.df_residual
        adjusted = 1 - (1 - r_squared) * (df + 1) / df if df else math.nan
        f = float(self.tests.f[0]) if self.method == "nls" else whole.f_statistic
        return goodness.Goodness(1, df, r_squared, adjusted, f)

    @property
    def p_value(self) -> float:
        return self.goodness.p_value

    def tabulated(self) -> TabulatedShape | None:
        """`growth`, for a curve that is to keep no rows."""
        if (growth := self.growth) is None:
            return None
        profiles = {level: _profile(growth, level, self.linear) for level in TABULATED_LEVELS}
        return TabulatedShape(growth.is_power, growth.ends, growth.t, profiles)

    def bands(self, x: ArrayLike, level: float = 0.95, weight: float | Floats = 1.0) -> Band:
        """At these values of `self.x`. The prediction band is for rows of `weight`."""
        x = np.asarray(x, np.float64)
        sigma, critical = self.linear.sigma, t_critical(level, self.linear.df_residual)
        with np.errstate(all="ignore"):
            middle, variance = self._on_linear_scale(x)
            near, far = (critical * sigma * np.sqrt(variance + own) for own in (0, 1 / weight))
            ends = np.array([middle, middle - near, middle + near, middle - far, middle + far])
            ends = np.exp(ends) if self.method == "log" else ends
        ends[~np.isfinite(ends)] = np.nan
        return Band(ends[0], (ends[1], ends[2]), (ends[3], ends[4]))

    def _on_linear_scale(self, x: Floats) -> tuple[Floats, Floats]:
        solution = self.linear.solution
        if self.degree > 1:  # raw powers cancel, so use the solver's own basis
            block = Block(range(len(x)), 0, x[None], [], np.zeros(len(x)), None, None, {})
            rows = self.linear.evaluator(block)
            return rows.predicted(), rows.unscaled_variance
        if self.growth is not None:
            columns = self.growth.tangent(x)
        else:
            columns = np.array([np.ones(len(x)), np.log(x) if self.form == "power" else x])
        return solution.coef @ columns, ((solution.root.T @ columns) ** 2).sum(0)


def unlogged(rows: Rows) -> Floats:
    """y − ŷ from a fit of log y, without subtracting two near numbers."""
    return np.exp(rows.fitted) * np.expm1(rows.residuals)


def values_of(expr: Expr, block: Block, learned: Knowledge) -> Floats:
    """`expr` on a block that carries its columns."""
    value = evaluate(expr, Batch(0, len(block), block.columns), learned)
    return numeric(expr, columns_in(expr, value, len(block))[0])
