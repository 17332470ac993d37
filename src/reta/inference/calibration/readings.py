"""Each reading's x, with its error and interval, and the limits of detection and quantification.

The interval holds every x at which the reading lies in the prediction band, which for a line is
Fieller's (1954). The standard error is the delta method's, as in textbooks of analytical chemistry.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reta.data.columns import Batch, Column, Floats, Mask
from reta.design.frame import columns_in, numeric
from reta.estimate import Estimate
from reta.fit import Fit
from reta.formula.evaluate import evaluate
from reta.formula.syntax import Expr, Name, columns_of
from reta.inference.calibration.curve import CalibrationCurve
from reta.inference.distributions import t_critical
from reta.inference.means.response import ResponseScale, original_scale
from reta.inference.plot_data.cloud import MOST_DOTS
from reta.inference.sampling import sample_rows
from reta.inference.times import is_dated
from reta.inference.unlogging import LoggedResponse

DETECTION, QUANTIFICATION = 3.3, 10.0  # standard deviations, as in the ICH Q2 guideline
WeightRule = Literal["equal", "given", "formula", "interpolated", "unknown"]


@dataclass(frozen=True)
class Calibrated:
    """Readings and what they measure. NaN where there is no answer, and ±∞ at an open end."""

    y: Floats
    replicates: Floats
    x: Floats
    se: Floats
    lwr: Floats
    upr: Floats


class Calibrator:
    """A model of an instrument's reading, read backwards. `y` is what a reading is a value of."""

    def __init__(self, model: Estimate, logged: LoggedResponse | None) -> None:
        self.model, self.logged, self.curve = model, logged, CalibrationCurve.of(model)
        scale = original_scale(model)
        is_column = isinstance(scale.subject, Name)
        self._scale = scale if is_column else ResponseScale(model.formula.response)
        self.y: Expr = self._scale.subject if logged is None else logged.subject

    @property
    def is_straight(self) -> bool:
        formula = self.model.formula
        return formula.terms == ((self.curve.x,),) and not (self.logged or formula.offsets)

    @property
    def weight_rule(self) -> WeightRule:
        """How a reading gets its weight, when the user gives none."""
        if (weights := self.model.design.request.weights) is None:
            return "equal"
        if {*map(Name, columns_of(weights))} <= {self.curve.x, self.y}:
            return "formula"
        return "interpolated" if isinstance(self.model, Fit) else "unknown"

    def _weights(self, x: Floats, y: Floats) -> Floats:
        """Outside the standards, the variance is held at the nearest one's if it has no formula."""
        expr, rule, name = self.model.design.request.weights, self.weight_rule, self.curve.x.name
        if expr is None or rule == "unknown":
            return np.full(len(x), 1.0 if expr is None else np.nan)
        if rule == "formula":
            found = self._value(expr, x, y)
            return np.where(np.isfinite(found) & (found > 0), found, np.nan)
        sample = sample_rows(self.model.with_rows(), MOST_DOTS, [name])
        levels, level = np.unique(numeric(self.curve.x, sample.columns[name]), return_inverse=True)
        assert sample.weights is not None
        variances = np.bincount(level, 1 / sample.weights) / np.bincount(level)
        return np.asarray(1 / np.interp(x, levels, variances))

    def _value(self, expr: Expr, x: Floats, y: Floats) -> Floats:
        """That of an expression in the two columns."""
        name = self.curve.x.name
        columns: dict[str, Column] = {own: x if own == name else y for own in columns_of(expr)}
        with np.errstate(all="ignore"):
            value = evaluate(expr, Batch(0, len(x), columns), self.model.design.learned)
        return np.asarray(columns_in(expr, value, len(x))[0])

    def signal(self, y: Floats) -> Floats:
        """Readings on the model's scale."""
        if self.logged is None:
            return self._value(self.model.formula.response, y, y) if self._scale.steps else y
        with np.errstate(all="ignore"):
            return np.log(y + self.logged.shift) / self.logged.log_base

    def reading(self, signal: Floats) -> Floats:
        """The reverse of `signal`."""
        return self._scale.back(signal)[0] if self.logged is None else self.logged.antilog(signal)

    def calibrated(
        self, y: Floats, replicates: Floats, weights: Floats | None, level: float, is_wald: bool
    ) -> Calibrated:
        """Each of `y` is the mean of its `replicates`, each of them of that weight."""
        curve, sigma, signal = self.curve, self.model.sigma, self.signal(y)
        critical, x = t_critical(level, self.model.df_residual), curve.inverse(signal)
        own = 1 / (replicates * (self._weights(x, y) if weights is None else weights))

        def is_outside(x: Floats) -> Mask:
            fitted, variance = curve.at(x)
            return np.asarray(np.abs(signal - fitted) > critical * sigma * np.sqrt(own + variance))

        with np.errstate(all="ignore"):
            se = sigma * np.sqrt(own + curve.at(x)[1]) / np.abs(curve.slope(x))
            lwr, upr = x - critical * se, x + critical * se
            if not is_wald:
                ends = [curve.band_end(is_outside, x, side * critical * se) for side in (-0.7, 0.7)]
                if self.may_be_flat(level):  # the x that fit are two rays, or the whole line
                    ends = [np.full(len(x), -np.inf), np.full(len(x), np.inf)]
                lwr, upr = np.where(np.isnan(se), np.nan, ends)
        return Calibrated(y, replicates, x, se, lwr, upr)

    def may_be_flat(self, level: float) -> bool:
        """Whether the model has one slope, which could be zero."""
        model, solution = self.model, self.model.solution
        critical = t_critical(level, model.df_residual)
        is_line = len(solution.coef) == 1 + model.formula.intercept and not model.formula.offsets
        return is_line and bool(
            abs(solution.coef[-1]) < critical * model.sigma * solution.spread[-1]
        )

    def limit(self, deviations: float) -> float:
        """The x whose signal is so many standard deviations of a blank away from the blank's."""
        curve, lowest = self.curve, np.array([max(self.curve.standards[0], 0)])
        if is_dated(self.model, curve.x) or not curve.knots[0] <= 0 <= curve.knots[-1]:
            return math.nan
        weight = self._weights(lowest, self.reading(curve.at(lowest)[0]))
        gap = curve.sign * deviations * self.model.sigma / np.sqrt(weight)
        return float(curve.inverse(curve.at(np.zeros(1))[0] + gap)[0]) if gap[0] else 0.0
