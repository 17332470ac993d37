"""A curve's parameters in words. A line or polynomial is explained as the linear model it is."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reta.formula.syntax import Expr, Name, unwrapped
from reta.inference.curves import CurveFit
from reta.inference.diagnostics.outcome import USUAL
from reta.messages import _, number
from reta.present.check.verdict import p_is, percent, sentences
from reta.present.curves.wording import b0_maths, can_hold, equation, heading
from reta.present.document import Block, Bullets, Code, Document, Equation, Paragraph, Text, fill


def explain(
    curve: CurveFit, units: Mapping[str, str], labels: Mapping[str, str], level: float = 0.95
) -> Document:
    if curve.method == "ols":
        from reta.present.explain import explain as of_model

        return of_model(curve.linear, units, labels, level)
    blocks = [*equation_blocks(curve), *interpretation_blocks(curve, units, labels, level)]
    return Document(blocks)


def equation_blocks(curve: CurveFit) -> list[Block]:
    """How the curve was fitted, and its equation."""
    return [Paragraph(heading(curve)), Equation([equation(curve)])]


@dataclass(frozen=True)
class _Variable:
    name: Text
    unit: str

    @classmethod
    def of(cls, expr: Expr, units: Mapping[str, str], labels: Mapping[str, str]) -> "_Variable":
        inner = unwrapped(expr)
        key = inner.name if isinstance(inner, Name) else str(inner)
        return cls(labels.get(key) or Code(key), units.get(key, ""))

    def amount(self, value: Text) -> Text:
        return (value, " ", self.unit) if self.unit else value


def interpretation_blocks(
    curve: CurveFit, units: Mapping[str, str], labels: Mapping[str, str], level: float = 0.95
) -> list[Block]:
    """What the parameters of a power or exponential say, and how well it fits."""
    x, y = (_Variable.of(expr, units, labels) for expr in (curve.x, curve.y))
    readings = [_rate(curve, x, y, level), _start(curve, x, y, level)]
    return [Bullets(readings), Paragraph(_strength(curve, x, y)), Paragraph(_cautions(curve, y))]


def _interval(level: float, low: Text, high: Text) -> Text:
    message = _("The {level}% confidence interval is {low} to {high}.")
    return fill(message, level=number(100 * level), low=low, high=high)


def _change(logarithm: float) -> str:
    with np.errstate(over="ignore"):
        change = 100 * float(np.expm1(logarithm))
    return f"{'+' * (change > 0)}{number(change, 4 if change < -99 else 3)}%"


def _rate(curve: CurveFit, x: _Variable, y: _Variable, level: float) -> Text:
    b1, span = float(curve.parameters[1]), curve.x_range[1] - curve.x_range[0]
    if curve.form == "power":
        step, shown = math.log(1.1), "10%"
        lead = _("A value of {x} that is {step} higher goes with a change of {change} in {y}.")
        more = fill(
            _("Twice the {x} goes with {times} times the {y}."),
            x=x.name,
            y=y.name,
            times=number(float(np.exp2(min(b1, 1023)))),
        )
    else:
        # One unit, unless the data span less than that or thousands of them.
        step = 1.0 if 1 <= span <= 1000 else 10.0 ** math.floor(math.log10(span) - 1)
        shown, more = number(step), ()
        lead = _("Each increase of {step} in {x} goes with a change of {change} in {y}.")
        if b1 and not curve.p_value > USUAL:
            message = _("At that rate it doubles over every {distance} of {x}.")
            if b1 < 0:
                message = _("At that rate it halves over every {distance} of {x}.")
            more = fill(message, x=x.name, distance=x.amount(number(math.log(2) / abs(b1), 3)))
    size = shown if curve.form == "power" else x.amount(shown)
    text = fill(lead, x=x.name, y=y.name, step=size, change=_change(b1 * step))
    low, high = (float(ends[1]) for ends in curve.estimates.interval(level))
    interval = _interval(level, _change(low * step), _change(high * step)) if low < high else ""
    return sentences(text, interval, more)


def _start(curve: CurveFit, x: _Variable, y: _Variable, level: float) -> Text:
    """b0 is the curve's value at x = 1 in a power, and at x = 0 in an exponential."""
    at, (least, most) = int(curve.form == "power"), curve.x_range
    message = _("Where {x} is {at}, the curve gives {value} for {y}.")
    text = fill(message, x=x.name, y=y.name, at=x.amount(str(at)), value=y.amount(b0_maths(curve)))
    if not least <= at <= most:
        message = _(
            "That is outside the data, where {x} runs from {low} to {high}, so this value only"
            " positions the curve."
        )
        ends = {"low": number(least, 7), "high": x.amount(number(most, 7))}
        return sentences(text, fill(message, x=x.name, **ends))
    low, high = (float(ends[0]) for ends in curve.estimates.interval(level))
    is_known = low < high and can_hold(low) and can_hold(high)
    return sentences(
        text, _interval(level, number(low), y.amount(number(high))) if is_known else ""
    )


def _strength(curve: CurveFit, x: _Variable, y: _Variable) -> Text:
    if math.isnan(curve.r_squared):
        return fill(_("{y} is the same in every row, so there is nothing to explain."), y=y.name)
    if not curve.linear.sigma > 0:
        return _("The curve passes through every point, so there is no error to test it with.")
    if curve.p_value < USUAL:
        test = _("The relation between {y} and {x} is significant at the 5% level ({p}).")
    else:
        test = _(
            "These data do not establish a relation between {y} and {x} ({p}), which is not to say"
            " that there is none."
        )
    if curve.r_squared > 0:
        share = _("The curve accounts for {share} of the variation in {y} (R² = {r_squared}).")
    else:
        share = _("The curve predicts {y} no better than its mean does (R² = {r_squared}).")
    figures = {"share": percent(curve.r_squared), "r_squared": number(curve.r_squared)}
    texts = [
        fill(test, x=x.name, y=y.name, p=p_is(curve.p_value)),
        fill(share, y=y.name, **figures),
    ]
    if curve.method == "log":
        message = _(
            "On the log scale, which is the one that a spreadsheet's trend line reports, R² is"
            " {r_squared}."
        )
        texts.append(fill(message, r_squared=number(curve.r_squared_log)))
    return sentences(*texts)


def _cautions(curve: CurveFit, y: _Variable) -> Text:
    texts: list[Text] = []
    if curve.method == "log" and curve.linear.sigma > 0:
        message = _(
            "A fit by logarithms follows the median of {y}. The mean lies about {change} above the"
            " curve."
        )
        change = number(100 * (curve.smearing - 1), 2)
        texts.append(fill(message, y=y.name, change=f"{change}%"))
    if curve.linear.design.request.weights is not None:
        texts.append(_("Rows of greater weight count for more in the curve and in R²."))
    return sentences(*texts, _("The curve describes an association, and does not show a cause."))
