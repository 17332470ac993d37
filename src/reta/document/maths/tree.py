"""The nodes of a formula and the functions that build them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from reta.document.characters import one_line
from reta.messages import localized, number

Operand: TypeAlias = "Math | str | float"


class Math:
    """A formula. It can stand in a sentence or a table cell, or be a side of an Equation."""

    # Subscripts use indexing, which must not make a formula look like an endless sequence.
    __iter__ = None
    __array_ufunc__ = None

    def __add__(self, other: Operand) -> "Math":
        return row(self, "+", parens(other) if _signed(formula(other)) else other)

    def __sub__(self, other: Operand) -> "Math":
        return row(self, "−", _factor(other))

    def __mul__(self, other: Operand) -> "Math":
        return row(_factor(self, first=True), "·", _factor(other))

    def __matmul__(self, other: Operand) -> "Math":
        return row(_factor(self, first=True), _factor(other))

    def __truediv__(self, other: Operand) -> "Math":
        return Fraction(self, formula(other))

    def __pow__(self, other: Operand) -> "Math":
        if isinstance(self, Script) and self.above is None:
            return Script(self.base, self.below, formula(other))
        compound = isinstance(self, MathRow | Fraction | Sum | Script | Root)
        return Script(parens(self) if compound else self, None, formula(other))

    def __getitem__(self, index: Operand) -> "Math":
        if isinstance(self, Script) and self.below is None:
            return Script(self.base, formula(index), self.above)
        compound = isinstance(self, MathRow | Fraction | Sum | Script)
        return Script(parens(self) if compound else self, formula(index), None)

    def __call__(self, *argument: Operand) -> "Math":
        return MathRow((self, parens(*argument)))

    def __neg__(self) -> "Math":
        return row("−", _factor(self))

    def __radd__(self, other: Operand) -> "Math":
        return formula(other) + self

    def __rsub__(self, other: Operand) -> "Math":
        return formula(other) - self

    def __rmul__(self, other: Operand) -> "Math":
        return formula(other) * self

    def __rmatmul__(self, other: Operand) -> "Math":
        return formula(other) @ self

    def __rtruediv__(self, other: Operand) -> "Math":
        return formula(other) / self

    def __rpow__(self, other: Operand) -> "Math":
        return formula(other) ** self


@dataclass(frozen=True)
class Atom(Math):
    """One letter, name, number or operator.

    A `sign` is a + or − with nothing before it; a `space` parts two factors.
    """

    kind: Literal[
        "symbol", "bold", "name", "number", "relation", "binary", "sign", "comma", "space"
    ]
    text: str


@dataclass(frozen=True)
class MathRow(Math):
    """Formulas side by side in a line."""

    items: tuple[Math, ...]


@dataclass(frozen=True)
class Fraction(Math):
    """One formula over another."""

    top: Math
    bottom: Math


@dataclass(frozen=True)
class Root(Math):
    """A square root."""

    body: Math


@dataclass(frozen=True)
class Script(Math):
    """A base with a subscript, a superscript or both."""

    base: Math
    below: Math | None
    above: Math | None


@dataclass(frozen=True)
class Accent(Math):
    """A base under a hat or a bar."""

    base: Math
    mark: Literal["hat", "bar"]


@dataclass(frozen=True)
class Sum(Math):
    """A summation sign with its limits and its terms."""

    body: Math
    below: Math | None
    above: Math | None


@dataclass(frozen=True)
class Fenced(Math):
    """A formula in parentheses, brackets or bars."""

    body: Math
    pair: Literal["()", "[]", "||"]


@dataclass(frozen=True)
class MathMatrix(Math):
    """A matrix of formulas, in brackets."""

    rows: tuple[tuple[Math, ...], ...]


SPACE = Atom("space", " ")
OPERATORS = {
    **{text: Atom("relation", text) for text in "=≈≠<>≤≥∼⇒→"},
    **{text: Atom("binary", text) for text in "+−±·×"},
    **{text: Atom("comma", text) for text in ",;"},
    "-": Atom("binary", "−"),
    "~": Atom("relation", "∼"),
}


def sym(letter: str, *, bold: bool = False) -> Math:
    """An italic Latin or Greek letter, `sym("β")`, or one of `… ⋯ ⋮ ⋱ ∞ ∂`; bold for a matrix."""
    if len(letter) != 1 or not (letter.isalpha() or letter in "…⋯⋮⋱∞∂"):
        return name(letter)
    return Atom("bold" if bold else "symbol", letter)


def name(text: str) -> Math:
    """Upright, literal text: a user's column, `SQRes`, `log`."""
    return Atom("name", one_line(text))


def num(value: float | str, digits: int = 4) -> Math:
    """A number to `digits` significant digits, or a formatted one such as "-1.50" or "2e-08".

    It gets the current language's decimal mark, a true minus, and × 10ⁿ for an exponent.
    """
    text = localized(value.strip()) if isinstance(value, str) else number(value, digits)
    found = re.fullmatch(r"([-−]?)([0-9]+(?:[.,][0-9]+)*)(?:e([-+]?[0-9]+))?", text)
    if found is None:
        return name(text)
    sign, figures, exponent = found.groups()
    power = ("×", num(10) ** num(int(exponent))) if exponent else ()
    return row(*(["−"] if sign else []), Atom("number", figures), *power)


def row(*parts: Operand) -> Math:
    """Parts in a line, with no parentheses added: `row("p", "<", 0.05)`."""
    items: list[Math] = []
    for item in (item for part in parts for item in items_of(formula(part))):
        after_operand = bool(items) and not is_operator(items[-1])
        if isinstance(item, Atom) and item.kind in ("binary", "sign") and item.text in "+−±":
            item = Atom("binary" if after_operand else "sign", item.text)
        elif after_operand and not is_operator(item) and _need_space(items[-1], item):
            items.append(SPACE)
        items.append(item)
    return items[0] if len(items) == 1 else MathRow(tuple(items))


def hat(base: Operand) -> Math:
    """An estimate: `hat("β")[1]`."""
    return Accent(formula(base), "hat")


def bar(base: Operand) -> Math:
    """A mean: `bar("x")`."""
    return Accent(formula(base), "bar")


def sqrt(body: Operand) -> Math:
    """A square root."""
    return Root(formula(body))


def total(body: Operand, start: "Operand | None" = None, end: "Operand | None" = None) -> Math:
    """Σ, with or without limits: `total(x["i"], row("i", "=", 1), "n")`."""
    below, above = (None if limit is None else formula(limit) for limit in (start, end))
    return Sum(_factor(body), below, above)


def parens(*parts: Operand, pair: Literal["()", "[]", "||"] = "()") -> Math:
    """Parts in parentheses, brackets or bars that grow with them."""
    return Fenced(row(*parts), pair)


def matrix(rows: Iterable[Iterable[Operand]]) -> Math:
    """A matrix in brackets, row by row."""
    return MathMatrix(tuple(tuple(map(formula, cells)) for cells in rows))


def formula(value: Operand) -> Math:
    if isinstance(value, Math):
        return value
    return (OPERATORS.get(value) or sym(value)) if isinstance(value, str) else num(value)


def items_of(math: Math) -> tuple[Math, ...]:
    return math.items if isinstance(math, MathRow) else (math,)


def is_kind(math: Math, *kinds: str) -> bool:
    return isinstance(math, Atom) and math.kind in kinds


def is_operator(math: Math) -> bool:
    return is_kind(math, "relation", "binary", "sign", "comma", "space")


def starts_term(math: Math) -> bool:
    """Whether this operator binds less tightly than a product."""
    return is_kind(math, "relation") or (math in (OPERATORS["+"], OPERATORS["−"], OPERATORS["±"]))


def _signed(math: Math) -> bool:
    return any(is_kind(item, "sign") for item in items_of(math)[:1])


def _factor(value: Operand, *, first: bool = False) -> Math:
    math = formula(value)
    loose = any(map(starts_term, items_of(math))) or (_signed(math) and not first)
    return parens(math) if loose else math


def _need_space(left: Math, right: Math) -> bool:
    """Letters touch, as in βx, and so does a function's argument; words and numbers do not."""
    left, right = _core(left), _core(right)
    if isinstance(left, Sum | Fraction) or isinstance(right, Sum | Fraction):
        return True
    return is_kind(right, "name", "number") or (
        is_kind(left, "name") and not isinstance(right, Fenced)
    )


def _core(math: Math) -> Math:
    return _core(math.base) if isinstance(math, Script | Accent) else math
