"""Which of the four forms fits best.

R² and residual sums of different scales cannot be compared, but likelihoods of Y itself can: a fit
to log Y is a lognormal model of Y. A power or exponential is tried with errors that multiply (by
logarithms) and errors that add (by least squares on Y), as Xiao et al. (2011) advise, so that
neither form loses for the wrong kind of error.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

from reta.fit import Fit
from reta.inference.curves.curve import FORMS, CurveFit, Form, Method
from reta.inference.curves.fitting import RuledOut, Signs, fit_curve, signs_of
from reta.messages import _

CLOSE = 2.0  # a smaller difference in AIC is no evidence for either model
_EXACT = 1e-12  # residuals below this share of the variation in Y are rounding


@dataclass(frozen=True)
class Ranking:
    """The forms of curve in order of fit, and those that the data rule out."""

    curves: tuple[CurveFit, ...]  # the best first
    ruled_out: dict[Form, str]  # each with its reason

    @property
    def gaps(self) -> list[float]:
        """Each curve's AIC less that of the best."""
        first = _aic(self.curves[0])
        return [0.0 if _aic(curve) == first else _aic(curve) - first for curve in self.curves]

    @property
    def rivals(self) -> list[CurveFit]:
        """The forms that the data cannot tell from the best."""
        others = zip(self.curves[1:], self.gaps[1:], strict=True)
        return [curve for curve, gap in others if gap < CLOSE]


def ranking(line: Fit, degree: int, method: Method | None) -> Ranking:
    """With no `method`, a form must admit logarithms, and then takes the better of the two."""
    curves, signs = [], signs_of(line)
    ruled_out: dict[Form, str] = {}
    for form in FORMS:
        try:
            curves.append(_candidate(line, form, degree, method, signs))
        except RuledOut as problem:
            if form == "linear":
                raise
            ruled_out[form] = str(problem)
    return Ranking(tuple(sorted(curves, key=_score)), ruled_out)


def _candidate(line: Fit, form: Form, degree: int, method: Method | None, signs: Signs) -> CurveFit:
    count = degree + 1 if form == "polynomial" else 2
    if line.nobs <= count:
        message = _(
            "Judging a curve of {count} parameters takes more than {count} rows, and there are"
            " {rows}."
        )
        raise RuledOut(message.format(count=count, rows=line.nobs))
    if form in ("linear", "polynomial"):
        return fit_curve(line, form, count - 1, "ols", signs)
    curves = [fit_curve(line, form, 1, method or "log", signs)]
    if method is None:
        with suppress(RuledOut):
            curves.append(fit_curve(line, form, 1, "nls", signs))
    return min(curves, key=_aic)


def _aic(curve: CurveFit) -> float:
    is_exact = curve.residual_norm <= _EXACT * curve.total_norm or not curve.total_norm
    return -math.inf if is_exact else curve.information(2)


def _score(curve: CurveFit) -> float:
    """AIC, but a polynomial's extra terms must gain what an F test at 5% asks of them.

    AIC's own 2 for each would prefer a parabola to a true line in one large sample of six, and far
    more often in small ones.
    """
    from scipy.special import fdtri

    extra, df = curve.degree - 1, curve.linear.df_residual
    if not extra:
        return _aic(curve)
    needed = curve.linear.nobs * math.log1p(extra / df * fdtri(extra, df, 0.95))
    return _aic(curve) + max(needed - 2 * extra, 0)
