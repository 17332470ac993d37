"""One whole sentence for each kind of comparison, by the response's scale and the direction.

No adjective or verb agrees with a variable's name, whose gender and number are unknown.
"""

from reta.inference.interpretation.effects import Effect
from reta.messages import _
from reta.prose.explain.wording import Wording


def _said(words: Wording, effect: Effect, messages: tuple[str, ...], **names: str) -> str:
    """`messages` are for a mean that rises and falls, then a geometric mean that does."""
    message = messages[2 * words.is_ratio + (not words.rises(effect))]
    amount = words.change(effect.value, words.digits(effect, words.change), signed=False)
    return message.format(y=words.y, amount=amount, **names)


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
    return _said(words, effect, messages, x=x, step=step)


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


def mean(words: Wording, effect: Effect, conditions: str) -> list[str]:
    if conditions and words.is_ratio:
        message = _("With {conditions}, the estimated geometric mean of {y} is {value}.")
    elif conditions:
        message = _("With {conditions}, the estimated mean of {y} is {value}.")
    elif words.is_ratio:
        message = _("The estimated geometric mean of {y} is {value}.")
    else:
        message = _("The estimated mean of {y} is {value}.")
    value, low, high = words.told_apart(effect, words.height)
    said = [message.format(conditions=conditions, y=words.y, value=value)]
    if effect.low < effect.high:
        message = _("The {level} confidence interval runs from {low} to {high}.")
        said.append(message.format(level=words.confidence, low=low, high=high))
    return said


def _twice(words: Wording, effect: Effect, messages: tuple[str, str, str], **names: str) -> str:
    """`messages` are for a difference that is larger and smaller, then for a ratio."""
    higher, lower, ratio = messages
    if not words.is_ratio:
        return _said(words, effect, (higher, lower), **names)
    return ratio.format(y=words.y, amount=words.told_apart(effect, words.ratio)[0], **names)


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
