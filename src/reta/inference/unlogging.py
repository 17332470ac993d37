"""From a prediction of log(y) back to y.

The antilog of a fitted logarithm is the median of y. Its mean is larger by the mean antilog of the
errors: Duan (1983), JASA 78, 605-610.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from reta.data.columns import Floats
from reta.estimate import Estimate
from reta.fit import Fit
from reta.formula.syntax import Chain, Expr, Name, Number
from reta.inference.curves.curve import CurveFit
from reta.inference.interpretation.transformations import logarithm
from reta.messages import ModelError, _, number
from reta.solve.rows import Rows


@dataclass(frozen=True)
class LoggedResponse:
    """A response that is the logarithm of `subject` + `shift`."""

    subject: Expr
    log_base: float = 1.0
    shift: float = 0.0

    def antilog(self, values: Floats, factor: float = 1.0) -> Floats:
        with np.errstate(over="ignore"):
            return factor * np.exp(self.log_base * values) - self.shift

    def errors(self, observed: Floats, errors: Floats) -> Floats:
        """Errors in the logarithm as errors in y, without subtracting two near numbers."""
        with np.errstate(over="ignore"):
            return -np.exp(self.log_base * observed) * np.expm1(-self.log_base * errors)


@dataclass(frozen=True)
class PredictionScale:
    """The scale that predictions are given on, with the sentence that says which it is."""

    name: Expr
    note: str = ""
    logged: LoggedResponse | None = None  # the logarithm to undo
    factor: float = 1.0  # the mean over the median

    def convert(self, frame: pl.DataFrame, interval: str | None) -> pl.DataFrame:
        """A new row's interval is the same about a mean. `se_fit` comes by the delta method."""
        if (logged := self.logged) is None:
            return frame
        found = {"fit": logged.antilog(frame["fit"].to_numpy(), self.factor)}
        if "se_fit" in frame.columns:
            for end in ("lwr", "upr"):
                factor = 1.0 if interval == "prediction" else self.factor
                found[end] = logged.antilog(frame[end].to_numpy(), factor)
            slope = abs(logged.log_base) * (found["fit"] + logged.shift)
            found["se_fit"] = frame["se_fit"].to_numpy() * slope
        return pl.DataFrame(found, nan_to_null=True)


def logged_response(fit: Estimate, curve: CurveFit | None) -> LoggedResponse | None:
    """The logarithm that a curve was fitted through, or else one that the user wrote."""
    if curve is not None and curve.method == "log":
        return LoggedResponse(curve.y)
    match logarithm(fit, fit.formula.response):
        case (Chain((Name() as y, Number(c)) | (Number(c), Name() as y), ("+",)), log_base):
            return LoggedResponse(y, log_base, c)
        case (subject, log_base):
            return LoggedResponse(subject, log_base)
    return None


def prediction_scale(fit: Estimate, curve: CurveFit | None, back: object) -> PredictionScale:
    """`back` is "median", "mean", or None for the response as it was typed."""
    if back not in (None, "median", "mean"):
        raise ModelError(_('back must be "median" or "mean", not {value!r}.').format(value=back))
    response, logged = fit.formula.response, logged_response(fit, curve)
    if curve is not None and curve.method == "log":
        back = back or "median"
    if logged is None:
        if back is not None:
            message = _("back undoes a logarithm, and the response {name} is not one.")
            raise ModelError(message.format(name=response))
        return PredictionScale(response)
    name = logged.subject
    if back is None:
        message = _(
            'These are values of {response}, not of {name}. For {name} itself, use back="median"'
            ' or back="mean" (--back in the command).'
        )
        return PredictionScale(response, message.format(response=response, name=name))
    if back == "median":
        message = _(
            "The model is of a logarithm, so each prediction is the median of {name}, not its mean."
        )
        return PredictionScale(name, message.format(name=name), logged)
    factor, message = _mean_factor(fit, curve, logged)
    return PredictionScale(name, message.format(name=name, factor=number(factor)), logged, factor)


def _mean_factor(
    fit: Estimate, curve: CurveFit | None, logged: LoggedResponse
) -> tuple[float, str]:
    if fit.design.request.weights is not None:
        message = _(
            "In a weighted model each row has its own variance, so no one factor turns the median"
            ' into the mean. Use back="median".'
        )
        raise ModelError(message)
    by_residuals = _(
        "Each prediction is the mean of {name}: the antilogarithm is multiplied by {factor}, Duan's"
        " smearing estimate."
    )
    if curve is not None and curve.method == "log":
        return curve.smearing, by_residuals
    if isinstance(fit, Fit):
        total = sum(fit.map(partial(_antilog_sum, logged.log_base)))
        return total / fit.nobs, by_residuals
    by_theory = _(
        "Each prediction is the mean of {name}: the antilogarithm is multiplied by {factor}, which"
        " takes the errors as normal, because this model has no residuals."
    )
    return math.exp((logged.log_base * fit.sigma) ** 2 / 2), by_theory


def _antilog_sum(log_base: float, rows: Rows) -> float:
    return float(np.exp(log_base * rows.residuals).sum())
