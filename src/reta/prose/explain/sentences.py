"""One whole sentence for each kind of comparison, by the response's scale and the direction.

No adjective or verb agrees with a variable's name, whose gender and number are unknown.
"""

import math

from reta.inference.interpretation.effects import Effect
from reta.messages import _, listing
from reta.prose.explain.wording import Wording, f_test_text, p_text


def _said(
    words: Wording, effect: Effect, messages: tuple[str, ...], is_slope: bool = False, **names: str
) -> str:
    """`messages` are for a mean that rises and falls, then a geometric mean that does.

    The sentence has the direction and the amount its size, and so do the ends of the interval.
    """
    rises = words.rises(effect)
    amount, low, high = (
        words.change(value, effect.se, signed=False)
        for value in (effect.value, *words.ends(effect))
    )
    if not words.is_significant(effect.p) and is_slope:
        interval = _(
            "The {level} confidence interval runs from a fall of {low} to a rise of {high} ({p}),"
            " so the data leave the direction open."
        )
    elif not words.is_significant(effect.p):
        interval = _(
            "The {level} confidence interval runs from {low} lower to {high} higher ({p}), so the"
            " data leave the direction open."
        )
    elif not is_slope:
        interval = _(
            "The {level} confidence interval for this difference runs from {low} to {high} ({p})."
        )
    elif rises:
        interval = _("The {level} confidence interval runs from {low} to {high} ({p}).")
    else:
        interval = _(
            "The {level} confidence interval for this fall runs from {low} to {high} ({p})."
        )
    if words.is_significant(effect.p) and not rises:
        low, high = high, low
    said = messages[2 * words.is_ratio + (not rises)].format(y=words.y, amount=amount, **names)
    return _with_interval(words, effect, said, interval, low, high)


def _with_interval(
    words: Wording, effect: Effect, said: str, interval: str, low: str, high: str
) -> str:
    if not math.isnan(effect.p):
        ends = interval.format(level=words.confidence, low=low, high=high, p=p_text(effect.p))
        return f"{said} {ends}"
    if words.effects.has_errors and words.effects.sandwich is not None:
        return " ".join([said, _("The standard errors chosen give no interval for it.")])
    return said


def slope(words: Wording, effect: Effect, x: str, step: str) -> str:
    messages = (
        _(
            "Each increase of {step} in {x} goes with an estimated rise of {amount} in the"
            " mean of {y}."
        ),
        _(
            "Each increase of {step} in {x} goes with an estimated fall of {amount} in the"
            " mean of {y}."
        ),
        _(
            "Each increase of {step} in {x} goes with an estimated rise of {amount} in the"
            " geometric mean of {y}."
        ),
        _(
            "Each increase of {step} in {x} goes with an estimated fall of {amount} in the"
            " geometric mean of {y}."
        ),
    )
    return _said(words, effect, messages, True, x=x, step=step)


def contrast(words: Wording, effect: Effect, this: str, that: str) -> str:
    messages = (
        _("With {this}, the estimated mean of {y} is {amount} higher than with {that}."),
        _("With {this}, the estimated mean of {y} is {amount} lower than with {that}."),
        _("With {this}, the estimated geometric mean of {y} is {amount} higher than with {that}."),
        _("With {this}, the estimated geometric mean of {y} is {amount} lower than with {that}."),
    )
    return _said(words, effect, messages, this=this, that=that)


def deviation(words: Wording, effect: Effect, this: str) -> str:
    messages = (
        _("With {this}, the estimated mean of {y} is {amount} above the average of the levels."),
        _("With {this}, the estimated mean of {y} is {amount} below the average of the levels."),
        _("With {this}, the estimated geometric mean of {y} is {amount} above that of the levels."),
        _("With {this}, the estimated geometric mean of {y} is {amount} below that of the levels."),
    )
    return _said(words, effect, messages, this=this)


def mean(words: Wording, effect: Effect, conditions: str) -> str:
    if conditions and words.is_ratio:
        message = _("With {conditions}, the estimated geometric mean of {y} is {value}.")
    elif conditions:
        message = _("With {conditions}, the estimated mean of {y} is {value}.")
    elif words.is_ratio:
        message = _("The estimated geometric mean of {y} is {value}.")
    else:
        message = _("The estimated mean of {y} is {value}.")
    value, low, high = (words.height(at, effect.se) for at in (effect.value, *words.ends(effect)))
    said = message.format(conditions=conditions, y=words.y, value=value)
    interval = _("The {level} confidence interval runs from {low} to {high}.")
    return _with_interval(words, effect, said, interval, low, high)


def _twice(words: Wording, effect: Effect, messages: tuple[str, str, str], **names: str) -> str:
    """`messages` are for a difference that is larger and smaller, then for a ratio."""
    higher, lower, ratio = messages
    if not words.is_ratio:
        return _said(words, effect, (higher, lower), False, **names)
    if words.is_significant(effect.p):
        interval = _("The {level} confidence interval runs from {low} to {high} ({p}).")
    else:
        interval = _(
            "The {level} confidence interval runs from {low} to {high} ({p}), so the data leave"
            " the direction open."
        )
    amount, low, high = (words.ratio(at, effect.se) for at in (effect.value, *words.ends(effect)))
    said = ratio.format(y=words.y, amount=amount, **names)
    return _with_interval(words, effect, said, interval, low, high)


def slope_by_level(words: Wording, effect: Effect, **names: str) -> str:
    messages = (
        _(
            "With {this}, the estimated slope of {x} (the change in the mean of {y} for each"
            " increase of {step}) is {amount} higher than with {that}."
        ),
        _(
            "With {this}, the estimated slope of {x} (the change in the mean of {y} for each"
            " increase of {step}) is {amount} lower than with {that}."
        ),
        _(
            "With {this}, the estimated factor that multiplies the geometric mean of {y} for each"
            " increase of {step} in {x} is {amount} times that with {that}."
        ),
    )
    return _twice(words, effect, messages, **names)


def slope_by_slope(words: Wording, effect: Effect, **names: str) -> str:
    messages = (
        _(
            "For each increase of {other_step} in {z}, the estimated slope of {x} (the change in"
            " the mean of {y} for each increase of {step}) is {amount} higher."
        ),
        _(
            "For each increase of {other_step} in {z}, the estimated slope of {x} (the change in"
            " the mean of {y} for each increase of {step}) is {amount} lower."
        ),
        _(
            "For each increase of {other_step} in {z}, the estimated factor that multiplies the"
            " geometric mean of {y} for each increase of {step} in {x} is {amount} times as large."
        ),
    )
    return _twice(words, effect, messages, **names)


def level_by_level(words: Wording, effect: Effect, **names: str) -> str:
    messages = (
        _(
            "With {other_this}, the estimated difference in the mean of {y} ({this} minus {that})"
            " is {amount} higher than with {other_that}."
        ),
        _(
            "With {other_this}, the estimated difference in the mean of {y} ({this} minus {that})"
            " is {amount} lower than with {other_that}."
        ),
        _(
            "With {other_this}, the estimated ratio of geometric means of {y} ({this} over {that})"
            " is {amount} times that with {other_that}."
        ),
    )
    return _twice(words, effect, messages, **names)


def aliasing(words: Wording, terms: list[int]) -> list[str]:
    fit = words.fit
    columns = [c for term in terms for c in fit.design.spans[term] if words.effects.confounded[c]]
    said = []
    if lost := [fit.design.names[c] for c in columns if not fit.solution.kept[c]]:
        message = _(
            "There is no estimate for {names}: the data hold no information beyond that of the"
            " earlier terms. That is not evidence that there is no relation."
        )
        said.append(message.format(names=listing(lost)))
    if shared := [fit.design.names[c] for c in columns if fit.solution.kept[c]]:
        message = _(
            "What was estimated for {names} also stands in for a column with no estimate, which"
            " the data cannot tell apart. To read it, drop the redundant term and fit again."
        )
        said.append(message.format(names=listing(shared)))
    return said


def _joint(words: Wording, terms: list[int], yes: str, no: str, **names: str) -> list[str]:
    test = words.effects.joint(terms)
    if test is None or math.isnan(test.p):
        return []
    return [(yes if words.is_significant(test.p) else no).format(test=f_test_text(test), **names)]


def factor_test(words: Wording, name: str, terms: list[int]) -> list[str]:
    yes = _("Taken together, the levels of {name} differ significantly ({test}).")
    no = _("Taken together, the levels of {name} do not differ significantly ({test}).")
    return _joint(words, terms, yes, no, name=name)


def variable_test(words: Wording, name: str, terms: list[int]) -> list[str]:
    yes = _("Taken together, the terms with {name} are significant ({test}).")
    no = _("Taken together, the terms with {name} are not significant ({test}).")
    return _joint(words, terms, yes, no, name=name)


def interaction_test(words: Wording, names: list[str], terms: list[int]) -> list[str]:
    yes = _("Taken as a whole, the interaction between {names} is significant ({test}).")
    no = _("Taken as a whole, the interaction between {names} is not significant ({test}).")
    return _joint(words, terms, yes, no, names=listing(names))
