"""Text to a tree, with R's precedence."""

import re
from dataclasses import dataclass
from functools import lru_cache

from reta.data.columns import split_number
from reta.formula.syntax import Call, Chain, Constant, Expr, Name, Number, Parens, Text, Unary
from reta.messages import FormulaError, _

MAX_NESTING = 100

_LETTER = r"[\w.\u0300-\u036f]"
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?(?!{_LETTER}))
    | (?P<name>(?:(?:base|splines|stats)::)?{_LETTER}+)
    | (?P<backticked>`(?:[^`\\]|\\.)+`)
    | (?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    | (?P<sign>%in%|%%|%/%|\*\*|[<>=!]=|[-+*/^:~()<>!&|,=])
    | (?P<end>\Z)
    | (?P<stray>.)
    )""",
    re.VERBOSE | re.DOTALL,
)
_COMPARING = 4
_BINARY = {
    operator: power
    for power, operators in {
        1: "|",
        2: "&",
        _COMPARING: "== != < > <= >=",
        5: "+ -",
        6: "* /",
        7: "%in% %% %/%",
        8: ":",
        10: "^",
    }.items()
    for operator in operators.split()
}
_UNARY = {"!": 3, "+": 9, "-": 9}
_CONSTANTS = frozenset({"TRUE", "FALSE", "NA", "NULL", "Inf"})


@dataclass(frozen=True, slots=True)
class _Token:
    """A word, number, string or sign of a formula."""

    kind: str
    text: str
    position: int


class _Parser:
    """A parser of R's expressions, by operator precedence."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[_Token] = []
        for match in _TOKEN.finditer(text):
            kind = match.lastgroup or "end"
            spelled = "^" if match[kind] == "**" else match[kind]
            self.tokens.append(_Token(kind, spelled, match.start(kind)))
        self.tokens.reverse()
        self.depth = -1

    @property
    def next(self) -> _Token:
        return self.tokens[-1]

    def accept(self, sign: str) -> bool:
        if found := self.next.text == sign:
            self.tokens.pop()
        return found

    def fail(self, message: str, token: _Token | None = None) -> FormulaError:
        position = (token or self.next).position
        start = max(0, position - 60)
        line = re.sub(r"\s", " ", self.text[start : position + 40])
        return FormulaError(f"{message}\n  {line}\n  {' ' * (position - start)}^")

    def unexpected(self) -> FormulaError:
        token = self.next
        if token.kind == "end":
            message = _("The formula ends too early: a column or a number must come here.")
        elif token.text in ("and", "or", "not", "&", "|"):
            message = _("Write & for and, | for or, and ! for not.")
        elif token.text == "in":
            message = _('To test for one of several values, write g %in% c("a", "b").')
        elif token.text in ("$", "["):
            message = _(
                "Name each column alone, as in y ~ x, and choose rows with subset. If {token} is"
                " part of a column's name, type the whole name as the data has it."
            )
        elif token.kind in ("name", "number", "backticked"):
            message = _(
                "An operator such as + is missing before {token}. If a column's name has spaces"
                " or symbols, type it just as the data has it."
            )
        elif token.text in ("`", '"', "'"):
            message = _("This {token} is never closed.")
        elif token.text == "=":
            message = _("Write ~ between the response and the predictors, and == to compare.")
        elif token.text == ",":
            message = _("Join predictors with +, and write decimals with a point, as in 0.5.")
        else:
            message = _(
                "{token} does not belong here. If it is part of a column's name, type the whole"
                " name as the data has it."
            )
        return self.fail(message.format(token=token.text))

    def expression(self, floor: int = 0) -> Expr:
        """The longest expression whose operators all bind tighter than `floor`."""
        self.depth += 1
        if self.depth > MAX_NESTING:
            message = _("The formula is nested more than {limit} levels deep. Simplify it.")
            raise self.fail(message.format(limit=MAX_NESTING))
        left = self.operand()
        while (power := _BINARY.get(self.next.text, 0)) > floor:
            operands = [left]
            operators: list[str] = []
            while _BINARY.get(self.next.text) == power:
                if operators and power == _COMPARING:
                    raise self.fail(_("Join two comparisons with &, as in x > 2 & x < 5."))
                operators.append(self.tokens.pop().text)
                # Only ^ groups to the right: 2^3^2 is 2^(3^2).
                operands.append(self.expression(power - (operators[-1] == "^")))
            left = Chain(tuple(operands), tuple(operators))
        self.depth -= 1
        return left

    def operand(self) -> Expr:
        token = self.next
        if token.kind in ("end", "stray") or (token.kind == "sign" and token.text not in "(!+-"):
            raise self.unexpected()
        self.tokens.pop()
        if token.text in _UNARY:
            return Unary(token.text, self.expression(_UNARY[token.text]))
        if token.text == "(":
            inner = self.expression()
            self.close(token)
            return Parens(inner)
        if token.kind == "number":
            return Number(*split_number(token.text.rstrip("L")))
        if token.kind != "name":
            inside = re.sub(r"\\(.)", _unescape, token.text[1:-1], flags=re.DOTALL)
            return Text(inside) if token.kind == "text" else Name(inside)
        if self.next.text == "(":
            return self.call(token.text)
        return Constant(token.text) if token.text in _CONSTANTS else Name(token.text)

    def call(self, function: str) -> Call:
        opening = self.tokens.pop()
        arguments: list[Expr] = []
        keywords: list[str | None] = []
        while self.next.text != ")" and (not arguments or self.accept(",")):
            named = self.next.kind == "name" and self.tokens[-2].text == "="
            keywords.append(self.tokens.pop().text if named else None)
            if named:
                self.tokens.pop()
            arguments.append(self.expression())
        self.close(opening)
        return Call(function, tuple(arguments), tuple(keywords))

    def close(self, opening: _Token) -> None:
        if self.next.kind == "end":
            raise self.fail(_("This {token} is never closed.").format(token="("), opening)
        if not self.accept(")"):
            raise self.unexpected()

    def finish(self) -> None:
        if self.next.kind != "end":
            raise self.unexpected()


def _unescape(match: re.Match[str]) -> str:
    return {"n": "\n", "t": "\t"}.get(match[1], match[1])


@lru_cache(256)
def parse_formula(text: str) -> tuple[Expr | None, Expr]:
    """The two sides of `y ~ x`. The left one may be absent."""
    parser = _Parser(text)
    left = None if parser.next.text == "~" else parser.expression()
    if parser.next.kind == "end":
        raise parser.fail(_("A formula needs a ~ between the response and the predictors: y ~ x."))
    if not parser.accept("~"):
        raise parser.unexpected()
    right = parser.expression()
    parser.finish()
    return left, right


@lru_cache(256)
def parse_expression(text: str) -> Expr:
    parser = _Parser(text)
    expr = parser.expression()
    parser.finish()
    return expr
