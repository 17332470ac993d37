"""The tree of an expression. `str()` of a node is how R prints it, which is what names a term."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from reta.data.columns import as_level
from reta.messages import quoted


@dataclass(frozen=True, slots=True)
class Number:
    """A number as typed."""

    value: float
    remainder: int = 0  # what a float cannot hold of a long integer

    def __str__(self) -> str:
        return as_level(self.value, self.remainder)


@dataclass(frozen=True, slots=True)
class Text:
    """A quoted string."""

    value: str

    def __str__(self) -> str:
        escaped = self.value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        return f'"{escaped}"'


@dataclass(frozen=True, slots=True)
class Name:
    """A column, or the dot that stands for all the others."""

    name: str

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return quoted(self.name)


@dataclass(frozen=True, slots=True)
class Constant:
    """TRUE, FALSE, T, F, NA, NULL, Inf or pi."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Parens:
    """An expression in parentheses."""

    inner: "Expr"

    def __str__(self) -> str:
        return f"({self.inner})"


@dataclass(frozen=True, slots=True)
class Unary:
    """A sign or a negation, and what it applies to."""

    operator: str
    operand: "Expr"

    def __str__(self) -> str:
        return f"{self.operator}{self.operand}"


@dataclass(frozen=True, slots=True)
class Chain:
    """Operators of one precedence, applied left to right. Flat, so a long sum is not deep."""

    operands: tuple["Expr", ...]
    operators: tuple[str, ...]

    def __str__(self) -> str:
        signs = [op if op in _TIGHT else f" {op} " for op in self.operators]
        return "".join(f"{a}{b}" for a, b in zip(self.operands, [*signs, ""], strict=True))


@dataclass(frozen=True, slots=True)
class Call:
    """A function and its arguments."""

    function: str
    arguments: tuple["Expr", ...]
    keywords: tuple[str | None, ...]  # one for each argument

    @property
    def name(self) -> str:
        """The function's, without a package before it."""
        return self.function.rpartition("::")[2]

    def __str__(self) -> str:
        pairs = zip(self.keywords, self.arguments, strict=True)
        inside = ", ".join(f"{key} = {value}" if key else str(value) for key, value in pairs)
        return f"{self.function}({inside})"


Expr: TypeAlias = Number | Text | Name | Constant | Parens | Unary | Chain | Call
_TIGHT = frozenset({"^", ":", "/", "%%", "%/%"})
DOT = Name(".")


def children(expr: Expr) -> tuple[Expr, ...]:
    match expr:
        case Parens(inner) | Unary(_, inner):
            return (inner,)
        case Chain(inside, _) | Call(_, inside, _):
            return inside
    return ()


def walk(expr: Expr) -> Iterator[Expr]:
    """Every node, the inner ones first."""
    for child in children(expr):
        yield from walk(child)
    yield expr


def columns_of(*exprs: Expr) -> tuple[str, ...]:
    if len(exprs) == 1 and isinstance(exprs[0], Name):  # asked of each pair of terms, in places
        return (exprs[0].name,)
    names = (node.name for expr in exprs for node in walk(expr) if isinstance(node, Name))
    return tuple(dict.fromkeys(names))


def substitute(expr: Expr, change: Callable[[Name], Expr]) -> Expr:
    """`expr` with every name replaced by `change` of it."""
    match expr:
        case Name():
            return change(expr)
        case Parens(inner):
            return Parens(substitute(inner, change))
        case Unary(operator, operand):
            return Unary(operator, substitute(operand, change))
        case Chain(operands, operators):
            return Chain(tuple(substitute(each, change) for each in operands), operators)
        case Call(function, arguments, keywords):
            return Call(function, tuple(substitute(each, change) for each in arguments), keywords)
    return expr


def unwrapped(expr: Expr) -> Expr:
    """`expr` without the parentheses or `I()` around it."""
    while isinstance(expr, Parens) or (isinstance(expr, Call) and expr.function == "I"):
        if len(children(expr)) != 1:
            break
        (expr,) = children(expr)
    return expr
