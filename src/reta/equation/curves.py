"""A curve's name, equation and call, and what a person should know about it."""

import math
import sys
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from reta import notes
from reta.document.maths import Math, hat, num, row, sym
from reta.document.maths.text import linear
from reta.equation.linear import factor_maths, right_side, variable_maths
from reta.formula.syntax import Text
from reta.inference.curves.curve import CurveFit, Form
from reta.inference.interpretation.rounding import digits_for
from reta.messages import _, pgettext


def plain_form_name(form: Form, degree: int) -> str:
    if form == "polynomial":
        return _("polynomial of degree {degree}").format(degree=degree)
    return {
        "linear": pgettext("curve", "linear"),
        "power": pgettext("curve", "power"),
        "exponential": pgettext("curve", "exponential"),
    }[form]


def form_name(curve: CurveFit) -> str:
    return plain_form_name(curve.form, curve.degree)


def heading(curve: CurveFit) -> str:
    """The form and the method, in a sentence."""
    return {
        ("linear", "ols"): _("A straight line, fitted by least squares."),
        ("polynomial", "ols"): _("A polynomial of degree {degree}, fitted by least squares."),
        ("power", "log"): _("A power curve, fitted as a straight line in log({y}) and log({x})."),
        ("exponential", "log"): _(
            "An exponential curve, fitted as a straight line in log({y}) and {x}."
        ),
        ("power", "nls"): _("A power curve, fitted by least squares on {y}."),
        ("exponential", "nls"): _("An exponential curve, fitted by least squares on {y}."),
    }[curve.form, curve.method].format(degree=curve.degree, x=curve.x, y=curve.y)


def exponent_digits(curve: CurveFit) -> int:
    """Enough digits of b1 to give the curve to a thousandth. Calendar years need more than four."""
    b1, (low, high) = float(curve.parameters[1]), curve.x_range
    ends = [math.log(x) for x in (low, high) if x > 0] if curve.form == "power" else [low, high]
    reach = max(map(abs, ends))
    return next((d for d in range(4, 15) if abs(float(f"{b1:.{d}g}") - b1) * reach < 5e-4), 15)


def b0_maths(curve: CurveFit, digits: int = 4) -> Math:
    """Right even when b0 is beyond the range of a float."""
    b0 = float(curve.parameters[0])
    if can_hold(b0):
        return num(b0, digits)
    context = Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    size = context.exp(Context(17).create_decimal(curve.log_b0))
    return num(f"{size.copy_sign(Decimal(b0)):e}")


def can_hold(b0: float) -> bool:
    return sys.float_info.min <= abs(b0) < math.inf


def shape(curve: CurveFit, b0: Math, b1: Math, x: Math) -> Math:
    """b0·x^b1 or b0·e^(b1·x)."""
    return b0 * (x**b1 if curve.form == "power" else sym("e") ** (b1 * x))


def _right_side(curve: CurveFit) -> Math:
    if curve.method == "ols":
        return right_side(curve.linear, curve.degree + 1)
    (b0, b1), se = curve.parameters.tolist(), curve.estimates.se
    rate = num(b1, digits_for(b1, se[1], exponent_digits(curve)))
    return shape(curve, b0_maths(curve, digits_for(b0, se[0], 4)), rate, factor_maths(curve.x))


def equation(curve: CurveFit) -> Math:
    """The fitted curve on the scale of Y, in the data's own names."""
    return row(hat(variable_maths(curve.y)), "=", _right_side(curve))


def equation_text(curve: CurveFit) -> str:
    return f"{linear(variable_maths(curve.y))} = {linear(_right_side(curve))}"


def call_of(curve: CurveFit) -> str:
    options = [f"form = {Text(curve.form)}"]
    if curve.form == "polynomial":
        options.append(f"degree = {curve.degree}")
    if curve.method != "ols":
        options.append(f"method = {Text(curve.method)}")
    arguments = notes.call_of(curve.line).removeprefix("lm(").removesuffix(")")
    return f"curve({', '.join([arguments, *options])})"


def curve_notes(curve: CurveFit) -> list[str]:
    found = notes.fit_notes(curve.linear if curve.total_norm else curve.line)
    if curve.method != "ols" and not can_hold(float(curve.parameters[0])):
        message = _(
            "b0 is {value}, too extreme for a floating-point number, because {name} is far from"
            " zero. The equation and the predictions are right. For a usable b0, measure {name}"
            " from a nearer origin."
        )
        found.append(message.format(value=linear(b0_maths(curve)), name=curve.x))
    return found
