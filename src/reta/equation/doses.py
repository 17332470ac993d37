"""The equation of a response to a dose."""

import numpy as np
from numpy.polynomial.polynomial import polyval

from reta.document.maths import Math, hat, num, row, sym
from reta.document.maths.text import linear
from reta.equation.linear import added, factor_maths, variable_maths, without_factor
from reta.inference.doses.curve import DoseCurve
from reta.inference.doses.study import DoseStudy


def dose_equation(study: DoseStudy, curve: DoseCurve) -> Math:
    response = hat(variable_maths(study.fit.formula.response))
    return row(response, "=", _right_side(curve, factor_maths(without_factor(study.dose.expr))))


def dose_equation_text(study: DoseStudy, curve: DoseCurve) -> str:
    right = _right_side(curve, factor_maths(without_factor(study.dose.expr)))
    return f"{linear(variable_maths(study.fit.formula.response))} = {linear(right)}"


def short_equation(curve: DoseCurve) -> str:
    """In ŷ and x, as it is written on a figure whose axes name them."""
    return f"ŷ = {linear(_right_side(curve, sym('x')))}".replace(" · ", " ")


def _right_side(curve: DoseCurve, x: Math) -> Math:
    digits = _digits(curve)
    constant, *others = (num(value, digits) for value in curve.coef.tolist())
    terms = [value * (x**power if power > 1 else x) for power, value in enumerate(others, 1)]
    return added([constant, *terms])


def _digits(curve: DoseCurve) -> int:
    """Enough for the printed equation to follow the curve within a 200th of its rise."""
    doses = np.linspace(curve.low, curve.high, 9)
    rise = np.ptp(curve.at(doses).value)
    for digits in range(4, 16):
        rounding = np.array([float(f"{value:.{digits}g}") for value in curve.coef]) - curve.coef
        if not rise or np.abs(polyval(doses, rounding)).max() <= rise / 200:
            break
    return digits
