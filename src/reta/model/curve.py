"""`curve`, the Curve that it returns, and `compare_forms`."""

from __future__ import annotations

import math
from typing import Any

from reta.data.source import Source
from reta.design.request import Request, request_of
from reta.inference.curves.curve import CurveFit
from reta.inference.curves.fitting import fit_curve, fit_line
from reta.inference.curves.options import degree_of, form_of, method_of
from reta.inference.curves.ranking import ranking
from reta.kinds.curve import CurveKind
from reta.model.linear import Model
from reta.tables.forms import FormComparison


def curve(
    formula: str,
    data: Any,
    form: str = "linear",
    *,
    degree: int | None = None,
    method: str | None = None,
    weights: Any = None,
    subset: Any = None,
    **reading: Any,
) -> Curve:
    """Fit a curve to `"y ~ x"`.

    `form` is "linear", "power" (b0·x^b1), "exponential" (b0·exp(b1·x)) or "polynomial", of `degree`
    2 unless given; or the same in Portuguese. A power or exponential is fitted as a straight line
    through logarithms, as courses and spreadsheets do, or with `method="nls"` by least squares on
    y itself. The other arguments are those of `lm`.
    """
    chosen = form_of(form)
    options = degree_of(chosen, degree), method_of(chosen, method)
    line = fit_line(*request_of(formula, data, weights, subset, None, reading))
    return _public(fit_curve(line, chosen, *options))._announced(data)


def compare_forms(
    formula: str,
    data: Any,
    *,
    degree: int | None = None,
    method: str | None = None,
    weights: Any = None,
    subset: Any = None,
    **reading: Any,
) -> FormComparison[Curve]:
    """Fit the four forms to the same rows, and rank them on the scale of y.

    The power and the exponential each take the better method, unless `method` names one.
    """
    order = degree_of("polynomial", degree)
    only = None if method is None else method_of("power", method)
    line = fit_line(*request_of(formula, data, weights, subset, None, reading))
    found = FormComparison(ranking(line, order, only), order, _public)
    found.best._announced(data)
    return found


def _public(fitted: CurveFit) -> Curve:
    return Curve(CurveKind.of(fitted))


class Curve(Model):
    """A Model of a curve. Every figure is on the scale of y, unless its name ends in `_log`."""

    _kind: CurveKind

    @property
    def form(self) -> str:
        return self._kind.curve.form

    @property
    def method(self) -> str:
        """How it was fitted: "log" or "nls", and "ols" for a line or polynomial."""
        return self._kind.curve.method

    @property
    def sigma_log(self) -> float:
        """That of log y in a fit by logarithms, and NaN in any other."""
        return self._estimate.sigma if self._kind.is_logged else math.nan

    @property
    def r_squared_log(self) -> float:
        """That of log y in a fit by logarithms, as a spreadsheet reports it, and else NaN."""
        return self._kind.curve.r_squared_log

    def _refitted(self, request: Request, source: Source, plots: object) -> Model:
        old = self._kind.curve
        return _public(fit_curve(fit_line(request, source), old.form, old.degree, old.method))
