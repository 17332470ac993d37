"""For x * z, the slope of x in each group or at each end of z: usually why it was fitted."""

import math
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats
from reta.document import Block, Bullets, Paragraph
from reta.formula.syntax import Expr
from reta.inference.interpretation.effects import Effect
from reta.messages import _, listing
from reta.prose.explain import sentences
from reta.prose.explain.contrasts import TermContrasts
from reta.prose.explain.wording import Wording, range_digits

_MOST_GROUPS = 8


@dataclass(frozen=True)
class SimpleSlopes:
    """The change for a `step` in `x` at each setting of `z`, or None where there is no estimate."""

    words: Wording
    x: Expr
    step: str
    z: Expr
    is_grouped: bool
    slopes: dict[str, Effect | None]

    @classmethod
    def of(cls, words: Wording, term: int) -> "SimpleSlopes | None":
        """None unless the term is the one interaction of a number that has a main effect."""
        effects, fit = words.effects, words.fit
        terms = effects.terms
        if len(effects.compared(term)) != 2 or len(terms[term]) != 2:
            return None
        if effects.conditions(term) != []:
            return None
        is_grouping = effects.is_grouping
        x, z = sorted(terms[term], key=is_grouping)
        if is_grouping(x) or (x,) not in terms or effects.conditions(terms.index((x,))) != [z]:
            return None
        if len(fit.design.spans[term]) >= _MOST_GROUPS:
            return None
        step, size = TermContrasts(words, term, []).steps()[x]
        columns = np.array([*fit.design.spans[terms.index((x,))], *fit.design.spans[term]])
        slopes = {
            setting: effects.effect(columns, size * np.append(1, values))
            for setting, values in _settings(words, term, z).items()
        }
        subject = effects.transformations[z].subject if z in effects.transformations else z
        return cls(words, effects.transformations[x].subject, step, subject, is_grouping(z), slopes)

    def blocks(self) -> list[Block]:
        words, items = self.words, []
        for setting, effect in self.slopes.items():
            if effect:
                slope = sentences.slope(words, effect, words.named(self.x), self.step)
                items.append(f"{setting}: {slope}")
        if self.is_grouped:
            lead = _("These are the slopes in each group:")
        else:
            lead = _("These are the slopes at the lowest and the highest observed value of {z}:")
        return [Paragraph(lead.format(z=words.label(self.z))), Bullets(items)] if items else []

    def directions(self) -> list[str]:
        """The sign of those that are significant."""
        words, settings = self.words, {True: list[str](), False: list[str]()}
        for setting, effect in self.slopes.items():
            if effect and words.is_significant(effect.p):
                settings[words.rises(effect)].append(setting)
        if len(self.slopes) not in map(len, settings.values()):
            positive = _("The relation with {x} is positive for {levels}.")
            negative = _("The relation with {x} is negative for {levels}.")
        elif self.is_grouped:
            positive = _("The relation with {x} is positive at every level of {group}.")
            negative = _("The relation with {x} is negative at every level of {group}.")
        else:
            positive = _("The relation with {x} is positive over the observed range of {group}.")
            negative = _("The relation with {x} is negative over the observed range of {group}.")
        names = {"x": words.label(self.x), "group": words.label(self.z)}
        return [
            (positive if rises else negative).format(levels=listing(own), **names)
            for rises, own in settings.items()
            if own
        ]


def _settings(words: Wording, term: int, z: Expr) -> dict[str, Floats | float]:
    """Each level of z, or each end of its range, and what its columns hold there."""
    if (scale := words.effects.transformations.get(z)) is None:
        matrix = words.effects.codings(term)[z].matrix
        return {words.level(z, place): values for place, values in enumerate(matrix.T)}
    settings: dict[str, Floats | float] = {}
    for end in scale.low, scale.high:
        shown = words.value(scale.subject, end, range_digits(scale.low, scale.high))
        distance = math.log(end) if scale.kind == "log" else end - (scale.zero or 0)
        settings[f"{words.title(scale.subject)} = {shown}"] = scale.slope * distance
    return settings
