"""For x * z, the slope of x in each group or at each end of z: usually why it was fitted."""

import math
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats
from reta.document import Block, Bullets, Paragraph
from reta.formula.syntax import Expr
from reta.inference.interpretation.meaning import Effect
from reta.messages import _, listing
from reta.prose.explain import sentences
from reta.prose.explain.comparisons import Reading
from reta.prose.explain.voice import Voice, range_digits

_MOST_GROUPS = 8


@dataclass(frozen=True)
class Slopes:
    """The change for a `step` in `x` at each setting of `z`, or None where there is no estimate."""

    voice: Voice
    x: Expr
    step: str
    z: Expr
    is_grouped: bool
    effects: dict[str, Effect | None]

    @classmethod
    def of(cls, voice: Voice, term: int) -> "Slopes | None":
        """None unless the term is the one interaction of a number that has a main effect."""
        meaning, fit = voice.meaning, voice.fit
        terms = fit.formula.terms
        if len(meaning.compared(term)) != 2 or len(terms[term]) != 2:
            return None
        if meaning.conditions(term) != []:
            return None

        def is_grouping(variable: Expr) -> bool:
            return variable not in meaning.scales or meaning.is_dummy(variable)

        x, z = sorted(terms[term], key=is_grouping)
        if is_grouping(x) or (x,) not in terms or meaning.conditions(terms.index((x,))) != [z]:
            return None
        if len(fit.design.spans[term]) >= _MOST_GROUPS:
            return None
        step, size = Reading(voice, term, []).steps()[x]
        columns = np.array([*fit.design.spans[terms.index((x,))], *fit.design.spans[term]])
        effects = {
            setting: meaning.effect(columns, size * np.append(1, values))
            for setting, values in _settings(voice, term, z).items()
        }
        subject = meaning.scales[z].subject if z in meaning.scales else z
        return cls(voice, meaning.scales[x].subject, step, subject, is_grouping(z), effects)

    def blocks(self) -> list[Block]:
        voice, items = self.voice, []
        for setting, effect in self.effects.items():
            if effect:
                slope = sentences.slope(voice, effect, voice.named(self.x), self.step)
                items.append(" ".join([f"{setting}:", slope, *voice.interval(effect)]))
        if self.is_grouped:
            lead = _("These are the slopes in each group:")
        else:
            lead = _("These are the slopes at the lowest and the highest observed value of {z}:")
        return [Paragraph(lead.format(z=voice.label(self.z))), Bullets(items)] if items else []

    def directions(self) -> list[str]:
        """The sign of those that are significant."""
        voice, settings = self.voice, {True: list[str](), False: list[str]()}
        for setting, effect in self.effects.items():
            if effect and voice.is_significant(effect.p):
                settings[voice.rises(effect)].append(setting)
        if len(self.effects) not in map(len, settings.values()):
            positive = _("The relation with {x} is positive for {levels}.")
            negative = _("The relation with {x} is negative for {levels}.")
        elif self.is_grouped:
            positive = _("The relation with {x} is positive at every level of {group}.")
            negative = _("The relation with {x} is negative at every level of {group}.")
        else:
            positive = _("The relation with {x} is positive over the observed range of {group}.")
            negative = _("The relation with {x} is negative over the observed range of {group}.")
        names = {"x": voice.label(self.x), "group": voice.label(self.z)}
        return [
            (positive if rises else negative).format(levels=listing(own), **names)
            for rises, own in settings.items()
            if own
        ]


def _settings(voice: Voice, term: int, z: Expr) -> dict[str, Floats | float]:
    """Each level of z, or each end of its range, and what its columns hold there."""
    if (scale := voice.meaning.scales.get(z)) is None:
        matrix = voice.meaning.codings(term)[z].matrix
        return {voice.level(z, place): values for place, values in enumerate(matrix.T)}
    settings: dict[str, Floats | float] = {}
    for end in scale.low, scale.high:
        shown = voice.value(scale.subject, end, range_digits(scale.low, scale.high))
        distance = math.log(end) if scale.kind == "log" else end - (scale.zero or 0)
        settings[f"{voice.label(scale.subject)} = {shown}"] = scale.slope * distance
    return settings
