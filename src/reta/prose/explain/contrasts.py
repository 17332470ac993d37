"""A term's coefficients as comparisons: slopes, differences, and differences of those."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from reta.data.columns import Floats
from reta.design.coding import Coding
from reta.document import Block, Bullets, Paragraph, Table, p_value
from reta.formula.syntax import Expr
from reta.inference.interpretation.effects import Effect
from reta.messages import _, listing, pgettext
from reta.prose.explain import sentences
from reta.prose.explain.wording import Wording

MOST_SENTENCES = 4
MOST_LINES = 30
_EXTREMES = 5


@dataclass(frozen=True)
class LevelContrast:
    """One comparison of a term. `levels` has the place of a level of each of its factors."""

    levels: dict[Expr, int]
    effect: Effect


@dataclass(frozen=True)
class TermContrasts:
    """The comparisons in a term that varies one or two variables, under its `conditions`."""

    words: Wording
    term: int
    conditions: list[str]

    def steps(self) -> dict[Expr, tuple[str, float]]:
        """Each numeric variable keeps one step throughout, sized by its first coefficient."""
        fit, scales = self.words.fit, self.words.effects.transformations
        steps = {}
        for variable in self.words.effects.terms[self.term]:
            if variable in scales:
                first = next(
                    i for i, term in enumerate(self.words.effects.terms) if variable in term
                )
                size = np.fmax.reduce(np.abs(fit.solution.coef[fit.design.spans[first]]))
                steps[variable] = self.words.step(scales[variable], float(size))
        return steps

    @property
    def is_deviation(self) -> bool:
        """Whether the levels are compared with their average, as sum contrasts do."""
        effects = self.words.effects
        compared, codings = effects.compared(self.term), effects.codings(self.term)
        return len(compared) == 1 and compared[0] in codings and codings[compared[0]].kind == "sum"

    def comparisons(self) -> Iterator[LevelContrast]:
        effects = self.words.effects
        codings, is_deviation = effects.codings(self.term), self.is_deviation
        columns = np.array(self.words.fit.design.spans[self.term])
        times = math.prod(size for _text, size in self.steps().values())
        ranges = [
            range(coding.kind != "full" and not is_deviation, coding.levels)
            for coding in codings.values()
        ]
        for backwards in product(*ranges[::-1]):  # the first factor's columns vary fastest
            pairs = zip([*codings.values()][::-1], backwards, strict=True)
            vectors = [_weights(coding, level, is_deviation) for coding, level in pairs]
            weights = reduce(np.multiply.outer, vectors, np.array([times])).ravel()
            if effect := effects.effect(columns, weights):
                yield LevelContrast(dict(zip(codings, backwards[::-1], strict=True)), effect)

    def said(self, comparison: LevelContrast) -> str:
        words, effect, levels = self.words, comparison.effect, comparison.levels
        compared, steps = words.effects.compared(self.term), self.steps()
        within = [words.level(v, place) for v, place in levels.items() if v not in compared]
        if not compared:
            return sentences.mean(words, effect, listing([*within, *self.conditions]))
        slopes, pairs = [], []
        for v in compared:
            if v in levels:
                pairs.append((words.level(v, levels[v]), words.level(v, 0)))
            elif words.effects.is_dummy(v):
                pairs.append((words.level(v, 1), words.level(v, 0)))
            else:
                slopes.append((words.named(words.effects.transformations[v].subject), steps[v][0]))
        match slopes, pairs:
            case [(x, step)], []:
                said = sentences.slope(words, effect, x, step)
            case [], [(this, _that)] if self.is_deviation:
                said = sentences.deviation(words, effect, this)
            case [], [(this, that)]:
                said = sentences.contrast(words, effect, this, that)
            case [(x, step)], [(this, that)]:
                said = sentences.slope_by_level(words, effect, x=x, step=step, this=this, that=that)
            case [(x, step), (z, other)], []:
                said = sentences.slope_by_slope(
                    words, effect, x=x, step=step, z=z, other_step=other
                )
            case _:
                (this, that), (other_this, other_that) = pairs
                said = sentences.level_by_level(
                    words,
                    effect,
                    this=this,
                    that=that,
                    other_this=other_this,
                    other_that=other_that,
                )
        return f"{listing(within)}: {said}" if within else said

    def blocks(self, comparisons: list[LevelContrast]) -> list[Block]:
        """A sentence for each comparison. Where they are many, one as an example and a table."""
        if len(comparisons) == 1:
            return [Paragraph(self.said(comparisons[0]))]
        if len(comparisons) <= MOST_SENTENCES:
            return [Bullets([self.said(each) for each in comparisons])] if comparisons else []
        note = ""
        if len(comparisons) > MOST_LINES:
            message = _(
                "These are the {shown} lowest and the {shown} highest of {count} estimates, and"
                " summary() has every coefficient. Extremes picked from so many tend to exaggerate."
            )
            note = message.format(shown=_EXTREMES, count=len(comparisons))
            ordered = sorted(comparisons, key=lambda each: each.effect.value)
            comparisons = ordered[:_EXTREMES] + ordered[-_EXTREMES:]
        words, compared = self.words, self.words.effects.compared(self.term)
        write: Callable[[float, float], str] = words.change if compared else words.height
        if words.is_ratio and len(compared) == 2:
            write = words.ratio
        labels = [words.title(v) for v in comparisons[0].levels]
        rows = [([words.level_name(*e) for e in c.levels.items()], c.effect) for c in comparisons]
        lead = _("The other lines of the table are read in the same way.")
        if write == words.change and not all(words.rises(each.effect) for each in comparisons):
            lead = " ".join([lead, _("There, a minus sign means lower.")])
        table = estimate_table(words, labels, rows, write, note, is_tested=bool(compared))
        return [Paragraph(f"{self.said(comparisons[0])} {lead}"), table]


def estimate_table(
    words: Wording,
    labels: list[str],
    rows: list[tuple[list[str], Effect]],
    write: Callable[[float, float], str],
    note: str = "",
    is_tested: bool = True,
) -> Table:
    """Each row's names under `labels`, and its estimate, interval and p-value."""
    header = [
        pgettext("explain", "Estimate"),
        _("Lower limit ({level})").format(level=words.confidence),
        _("Upper limit ({level})").format(level=words.confidence),
        *([pgettext("explain", "p-value")] if is_tested else []),
    ]
    width, lines = len(header) if words.effects.has_errors else 1, []
    for names, effect in rows:
        figures = [write(effect.value, effect.se), "", "", ""]
        if not math.isnan(effect.p):
            figures[1:] = [
                *(write(end, effect.se) for end in words.ends(effect)),
                p_value(effect.p),
            ]
        lines.append([*names, *figures[:width]])
    return Table([*labels, *header[:width]], lines, "l" * len(labels) + "r" * width, note=note)


def _weights(coding: Coding, level: int, is_deviation: bool) -> Floats:
    """What picks a level out of a factor's columns, against the first level or the average."""
    if coding.is_indicator:
        return np.eye(1, coding.width, level - (coding.levels - coding.width)).ravel()
    return coding.matrix[:, level] - (0 if is_deviation else coding.matrix[:, 0])
