"""Read linear hypotheses such as `2 * a = b + 1`, or `a > 1`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from reta.data.columns import Floats
from reta.estimate import Estimate
from reta.inference.combination import Combination
from reta.inference.hypotheses.t_test import Alternative, TTest, alternative_of
from reta.messages import ModelError, _, listing, nearest

_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_WORD = re.compile(r"[^\s=<>!;+*/-]+|.")
_GREEK = re.compile(r"(?:β|beta|b)_?([0-9]{1,4}|[₀-₉])")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_MOST_NESTING = 50
# As in textbooks, a relation that allows equality is the null hypothesis, and any other is the
# alternative. The longer signs come first.
_RELATIONS: dict[str, Alternative] = {
    **dict.fromkeys(["!=", "<>", "≠"], "two.sided"),
    **dict.fromkeys([">=", "≥"], "less"),
    **dict.fromkeys(["<=", "≤", ">"], "greater"),
    "<": "less",
}
_OPPOSITE: dict[Alternative, Alternative] = {"less": "greater", "greater": "less"}


class _HypothesisParser:
    """A parser of one hypothesis.

    A value is a vector: a multiple of each coefficient, and lastly a constant.

    Coefficients have names such as `I(x - 1):gb`, so the longest name that fits is tried first.
    """

    def __init__(self, text: str, fit: Estimate) -> None:
        names = fit.design.names
        self.text, self.names, self.at = text, names, 0
        self.estimated = np.flatnonzero(fit.solution.kept).tolist()
        self.alternative: Alternative | None = None  # if the text has an inequality
        self.longest_first = sorted(range(len(names)), key=lambda i: -len(names[i]))

    def equations(self) -> list[Floats]:
        """Vectors whose value is zero under the hypothesis."""
        sides = [self.sum(0)]
        if relation := self.take(*_RELATIONS):
            self.alternative = _RELATIONS[relation]
            sides.append(self.sum(0))
        while not relation and self.take("==", "="):
            sides.append(self.sum(0))
        if self.text[self.at :].strip():
            raise self.unreadable()
        return [a - b for a, b in pairwise(sides)] or sides

    def take(self, *signs: str) -> str:
        self.at = len(self.text) - len(self.text[self.at :].lstrip())
        found = next((sign for sign in signs if self.text.startswith(sign, self.at)), "")
        self.at += len(found)
        return found

    def sum(self, depth: int) -> Floats:
        total = self.product(depth)
        while sign := self.take("+", "-", "−"):
            total = total + self.product(depth) * (1 if sign == "+" else -1)
        return total

    def product(self, depth: int) -> Floats:
        value = self.factor(depth)
        while True:
            if sign := self.take("*", "/"):
                other = self.factor(depth)
            elif value[:-1].any() or (named := self.name()) is None:  # as in 2 x
                return value
            else:
                other = named
            if other[:-1].any() and (sign == "/" or value[:-1].any()):
                message = _(
                    'The hypothesis "{text}" is not linear. Coefficients may be added, and'
                    " multiplied by numbers, but not by each other."
                )
                raise ModelError(message.format(text=self.text))
            if sign == "/":
                value = value / other[-1]
            else:
                value = other * value[-1] if other[:-1].any() else value * other[-1]

    def factor(self, depth: int) -> Floats:
        if depth > _MOST_NESTING:
            raise self.unreadable()
        if sign := self.take("+", "-", "−"):
            return self.factor(depth + 1) * (1 if sign == "+" else -1)
        if (named := self.name()) is not None:
            return named
        if found := _NUMBER.match(self.text, self.at):
            self.at = found.end()
            return np.append(np.zeros(len(self.names)), float(found[0]))
        if self.take("("):
            inner = self.sum(depth + 1)
            if self.take(")"):
                return inner
        raise self.unreadable()

    def name(self) -> Floats | None:
        for end_of in (self._exactly, self._loosely):
            ends = [(end_of(self.names[i]), i) for i in self.longest_first]
            whole = [(end, i) for end, i in ends if end and not self._goes_on(end)]
            if whole:
                self.at, column = whole[0]
                return np.eye(1, len(self.names) + 1, column).ravel()
        return self._greek()

    def _greek(self) -> Floats | None:
        """β1, beta1 or b1, numbered as in the worked steps: only an intercept is β0."""
        if (found := _GREEK.match(self.text, self.at)) and not self._goes_on(found.end()):
            place = int(found[1].translate(_SUBSCRIPTS)) - (self.names[:1] != ("(Intercept)",))
            if 0 <= place < len(self.estimated):
                self.at = found.end()
                return np.eye(1, len(self.names) + 1, self.estimated[place]).ravel()
        return None

    def _exactly(self, name: str) -> int:
        return self.at + len(name) if self.text.startswith(name, self.at) else 0

    def _loosely(self, name: str) -> int:
        """Where `name` ends if spaces and backticks do not count, or 0."""
        at = self.at
        for character in name:
            if character not in " `":
                while self.text[at : at + 1] in (" ", "`"):
                    at += 1
                if self.text[at : at + 1] != character:
                    return 0
                at += 1
        if _NUMBER.fullmatch(self.text[self.at : at]):
            return 0  # 2020 is a number, even beside a column `2020`
        return at + self.text.startswith("`", at)

    def _goes_on(self, end: int) -> bool:
        return self.text[end : end + 1] not in " \t\n=<>≠≤≥!,;+-−*/)"

    def unreadable(self) -> ModelError:
        self.take()
        found = _WORD.match(self.text, self.at)
        if found and any(map(str.isalpha, found[0])) and found[0] not in self.names:
            if guess := nearest(found[0], self.names):
                message = _("There is no coefficient {name}. Did you mean {guess}?")
            else:
                message = _("There is no coefficient {name}. The coefficients are {names}.")
            return ModelError(message.format(name=found[0], guess=guess, names=listing(self.names)))
        message = _(
            'The hypothesis "{text}" cannot be read at character {place}. Write one equation to a'
            ' string, with a point for decimals, as in "a = 2.5 * b".'
        )
        return ModelError(message.format(text=self.text, place=self.at + 1))


@dataclass(frozen=True)
class Restrictions:
    """Combinations that are zero under the null hypothesis, and the side of the alternative."""

    combination: Combination
    alternative: Alternative
    names_alternative: bool  # whether the user did, and so asked for a t test

    @property
    def is_single(self) -> bool:
        return len(self.combination.matrix) == 1

    def upright(self) -> "Restrictions":
        """`1 > x` as `x < 1`, so that what is estimated is x and not its negative."""
        own = self.combination
        if (own.matrix > 0).any():
            return self
        turned = replace(own, matrix=0.0 - own.matrix, offset=0.0 - np.asarray(own.offset))
        side = _OPPOSITE.get(self.alternative, self.alternative)
        return replace(self, combination=turned, alternative=side)

    def t_test(self, level: float) -> TTest:
        """Of a single restriction, with its constant moved to the right side."""
        own = self.combination
        estimate, null = replace(own, offset=0.0).value[0], 0.0 - np.ravel(own.offset)[0]
        return TTest(
            float(estimate), float(null), float(own.se[0]), own.df, self.alternative, level
        )


def _are_independent(rows: Floats) -> bool:
    used = rows[:, rows.any(0)]
    used = used / np.abs(used).max(0)
    return bool(np.linalg.matrix_rank(used / np.abs(used).max(1)[:, None]) == len(used))


def restrictions_of(
    fit: Estimate, hypotheses: Sequence[object], alternative: str | None = None
) -> Restrictions:
    """A term's label alone, such as a factor's name, says that all its coefficients are zero."""
    texts = [each for each in hypotheses if isinstance(each, str)]
    if not texts or len(texts) < len(hypotheses):
        raise ModelError(_('Give each hypothesis as text, as in test("a = b", "c = 0").'))
    sides = set() if alternative is None else {alternative_of(alternative)}
    names, kept = fit.design.names, fit.solution.kept
    spans = dict(zip(fit.formula.labels, fit.design.spans, strict=True))
    spans = {label.replace("`", ""): span for label, span in spans.items()} | spans
    equations: list[Floats] = []
    for text in texts:
        if columns := [column for column in spans.get(text.strip(), ()) if kept[column]]:
            equations += [np.eye(1, len(names) + 1, column).ravel() for column in columns]
            continue
        parser = _HypothesisParser(text, fit)
        with np.errstate(all="ignore"):
            found = parser.equations()
        if parser.alternative:
            sides.add(parser.alternative)
        if not all(each[:-1].any() and np.isfinite(each).all() for each in found):
            message = _('The hypothesis "{text}" says nothing about a coefficient.')
            raise ModelError(message.format(text=text))
        equations += found
    both = np.array(equations)
    matrix = both[:, :-1]
    if (aliased := matrix.any(0) & ~kept).any():
        message = _("A coefficient that is NA cannot be tested: {names}.")
        raise ModelError(message.format(names=listing(np.array(names)[aliased])))
    if len(matrix) > 1 and not _are_independent(matrix):
        raise ModelError(_("One hypothesis repeats or contradicts the others. Take it out."))
    if len(matrix) > 1 and sides - {"two.sided"}:
        raise ModelError(_("A one-sided test is of one hypothesis. Test each on its own."))
    if len(sides) > 1:
        message = _(
            'The sign in "{text}" and alternative ask for different tests. Write the hypothesis'
            " with =, or leave alternative out."
        )
        raise ModelError(message.format(text=texts[0]))
    side: Alternative = next(iter(sides), "two.sided")
    return Restrictions(Combination(fit, matrix, both[:, -1]), side, bool(sides))
