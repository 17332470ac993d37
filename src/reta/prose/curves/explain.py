"""A curve in words: its linear model's explanation, and what is particular to a curve.

The tangent plane of "nls" has no reading of its own, so those parameters are read here.
"""

import math
from dataclasses import replace

import numpy as np

from reta.document import Block, Equation, Heading, Paragraph
from reta.document.maths.text import linear
from reta.equation.curves import b0_maths, can_hold, equation, heading
from reta.equation.linear import date_notation
from reta.formula.syntax import unwrapped
from reta.inference.curves.curve import CurveFit
from reta.inference.interpretation.rounding import digits_for
from reta.messages import _
from reta.prose.explain import explanation as of_model
from reta.prose.explain.explanation import Explanation
from reta.prose.explain.options import ExplainOptions
from reta.prose.explain.strength import direction_message, relation_message
from reta.prose.explain.wording import (
    Wording,
    contracted,
    days_text,
    figure,
    p_text,
    paragraph,
    percentage,
    share,
)


def explain(curve: CurveFit, options: ExplainOptions) -> Explanation:
    words = Wording.of(curve.line, options)
    opening: list[Block] = [Paragraph(heading(curve)), Equation([equation(curve)])]
    if curve.method == "nls":
        start, rate = _start(curve, words), [*_rate(curve, words), *_doubling(curve, words)]
        terms = [Heading("b0", 2), *paragraph(start), Heading("b1", 2), *paragraph(rate)]
        counts, findings = of_model.observation_counts(curve.linear), conclusion(curve, options)
        notation = date_notation(curve.line)
        closing = of_model.cautions(options), of_model.advice(curve.linear)
        found = Explanation(opening, counts, notation, terms, findings, [], *closing)
        return found.with_contractions(words)
    line = of_model.explain(curve.linear, options)
    if curve.method == "ols":
        return replace(line, equation=opening)
    said, details = _doubling(curve, words), line.details
    if curve.linear.sigma > 0:
        message = _("The ordinary mean of {y} lies about {change} above the curve.")
        change = f"{figure(100 * (curve.smearing - 1), 2)}%"
        said.append(message.format(y=_y(curve, words), change=change))
        details = [_("A spreadsheet's trend line reports the R² of the logarithms."), *details]
    return replace(
        line,
        equation=[*opening, *line.equation],
        terms=[*line.terms, *paragraph(said)],
        findings=[*line.findings, *_on_y(curve, words)],
        details=details,
    ).with_contractions(words)


def conclusion(curve: CurveFit, options: ExplainOptions) -> list[str]:
    """Whether there is a significant relation, and how well the curve describes it."""
    words = Wording.of(curve.line, options)
    is_linear = curve.method != "nls"
    said = of_model.conclusion(curve.linear, options) if is_linear else _relation(curve, words)
    return [contracted(each, words.labels.values()) for each in (*said, *_on_y(curve, words))]


def _relation(curve: CurveFit, words: Wording) -> list[str]:
    if not curve.sigma > 0:
        return [_("The model passes through every point, so there are no intervals or tests.")]
    messages = [relation_message(is_clear := words.is_significant(curve.p_value))]
    if is_clear:
        b0, b1 = np.signbit(curve.parameters)  # b0 may be too small to hold, but keeps its sign
        messages.append(direction_message(bool(b0 == b1)))
    names = {"x": words.label(curve.x), "y": _y(curve, words), "test": p_text(curve.p_value)}
    return [each.format(alpha=words.alpha, **names) for each in messages]


def _y(curve: CurveFit, words: Wording) -> str:
    return words.named(unwrapped(curve.y))


def _on_y(curve: CurveFit, words: Wording) -> list[str]:
    if curve.method == "ols" or not curve.linear.sigma > 0:
        return []
    if curve.r_squared > 0:
        message = _("On the scale of {y} itself, the curve has R² = {r2}.")
    else:
        message = _("The curve predicts {y} no better than its mean does (R² = {r2}).")
    return [message.format(y=_y(curve, words), r2=share(curve.r_squared))]


def _doubling(curve: CurveFit, words: Wording) -> list[str]:
    """Left unsaid when the data leave even the direction open."""
    b1, x = float(curve.parameters[1]), unwrapped(curve.x)
    if not 0 < abs(b1) < math.inf or curve.p_value >= 1 - words.effects.level:
        return []
    names = {"x": words.named(x), "y": _y(curve, words)}
    if curve.form == "power":
        message = _("Twice the value of {x} goes with {times} times that of {y}.")
        with np.errstate(over="ignore"):
            return [message.format(times=figure(float(np.exp2(b1))), **names)]
    if b1 > 0:
        message = _("Along the curve, {y} doubles with each increase of {distance} in {x}.")
    else:
        message = _("Along the curve, {y} halves with each increase of {distance} in {x}.")
    distance = math.log(2) / abs(b1)
    shown = days_text(distance) if words.is_time(x) else words.difference(x, distance)
    return [message.format(distance=shown, **names)]


def _interval(words: Wording, low: str, high: str) -> str:
    message = _("The {level} confidence interval runs from {low} to {high}.")
    return message.format(level=words.confidence, low=low, high=high)


def _change(logarithm: float, se: float) -> str:
    return f"+{percentage(logarithm, se)}" if logarithm > 0 else percentage(logarithm, se)


def _rate(curve: CurveFit, words: Wording) -> list[str]:
    b1, subject = float(curve.parameters[1]), unwrapped(curve.x)
    shown, step = ("1%", math.log(1.01)) if curve.form == "power" else ("1", 1.0)
    if curve.form == "exponential" and (scale := words.effects.transformations.get(curve.x)):
        # Times 10, as a rate of 0.1% still reads well where a slope of 0.001 does not.
        (shown, step), subject = words.step(scale, 10 * b1), scale.subject
    message = _("Each increase of {step} in {x} goes with a change of {change} in the mean of {y}.")
    names = {"x": words.named(subject), "y": _y(curve, words)}
    se = float(curve.estimates.se[1]) * abs(step)
    said = [message.format(step=shown, change=_change(b1 * step, se), **names)]
    low, high = (float(ends[1]) for ends in curve.estimates.interval(words.effects.level))
    if low < high:
        said.append(
            _interval(words, *(_change(end, se) for end in sorted([low * step, high * step])))
        )
    return said


def _start(curve: CurveFit, words: Wording) -> list[str]:
    """b0 is the curve's value at x = 1 in a power, and at x = 0 in an exponential."""
    at, x, y = float(curve.form == "power"), unwrapped(curve.x), unwrapped(curve.y)
    message = _("With {x} = {at}, the curve gives {value} for the mean of {y}.")
    se = float(curve.estimates.se[0])
    value = words.quantity(y, linear(b0_maths(curve, digits_for(curve.parameters[0], se))))
    said = [message.format(x=words.title(x), at=words.value(x, at), value=value, y=words.named(y))]
    if not curve.x_range[0] <= at <= curve.x_range[1]:
        message = _(
            "That is outside the data, where {x} runs from {low} to {high}, so this value only"
            " positions the curve."
        )
        least, most = (words.value(x, end) for end in curve.x_range)
        return [*said, message.format(x=words.label(x), low=least, high=most)]
    low, high = (float(ends[0]) for ends in curve.estimates.interval(words.effects.level))
    if low < high and can_hold(low) and can_hold(high):
        said.append(_interval(words, words.value(y, low, 3, se), words.value(y, high, 3, se)))
    return said
