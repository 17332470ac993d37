"""Names, text and expressions as R code that means what they mean here, and nothing more."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import polars as pl

from reta.formula import syntax
from reta.formula.learners import SUMMARIES
from reta.formula.syntax import Call, Chain, Constant, Expr, Name, Number, Parens, Text, Unary
from reta.formula.values import days
from reta.messages import quoted
from reta.report.lines import enclosed

_BARE = re.compile(r"[A-Za-z0-9._À-ÖØ-öø-ſ]+")
_COMPARISONS = {"==", "!=", "<", ">", "<=", ">=", "%in%"}
_FACTORS = {"factor", "as.factor", "relevel", "cut", "interaction"}


def text(value: str) -> str:
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else _escape(c) for c in escaped) + '"'


def _escape(character: str) -> str:
    return {"\t": "\\t", "\n": "\\n"}.get(character) or f"\\U{{{ord(character):x}}}"


def name(value: str) -> str:
    """Between backticks, R takes no Unicode escapes, only bytes."""
    if quoted(value) == value and _BARE.fullmatch(value) and not value.startswith("NA_"):
        return value
    escaped = value.replace("\\", "\\\\").replace("`", "\\`")
    spelled = (
        c if c.isprintable() else "".join(map("\\x{:02x}".format, c.encode())) for c in escaped
    )
    return f"`{''.join(spelled)}`"


def constant(value: object) -> str:
    if isinstance(value, str):
        return text(value)
    if isinstance(value, float) and math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    return {"None": "NA", "True": "TRUE", "False": "FALSE"}.get(repr(value), repr(value))


def vector(values: Iterable[object], indent: int = 0) -> str:
    spelled = list(map(constant, values))
    return spelled[0] if len(spelled) == 1 else enclosed("c(", spelled, ")", indent)


@dataclass(frozen=True)
class Translator:
    """A writer of reta's expressions as R code.

    In the R table, dates are days since 1970, and only the `factors` are not plain text.
    """

    types: Mapping[str, pl.DataType]
    factors: frozenset[str]
    incomplete: frozenset[str]  # the columns with missing values
    dot: tuple[str, ...] = ()  # the columns that a dot stands for

    def __call__(self, expr: Expr) -> str:
        return str(self._changed(expr))

    def _changed(self, expr: Expr) -> Expr:
        """A Constant prints as it is, so it carries whatever is already R."""
        match expr:
            case Name(".") if "." not in self.types:
                return Constant(f"({' + '.join(map(name, self.dot)) or 1})")
            case Name(column):
                return Constant(name(column))
            case Text(value):
                return Constant(text(value))
            case Parens(inner):
                return Parens(self._changed(inner))
            case Unary(sign, operand):
                return Unary(sign, self._changed(operand))
            case Chain(operands, signs):
                if {*signs} <= _COMPARISONS and any(map(self._is_number, operands)):
                    operands = tuple(map(_as_number, operands))
                elif {*signs} <= {"<", ">", "<=", ">="}:
                    operands = tuple(self._unfactored(each, "as.ordered") for each in operands)
                return Chain(tuple(map(self._changed, operands)), signs)
            case Call():
                return self._call(expr)
        return expr

    def _is_number(self, expr: Expr) -> bool:
        if isinstance(expr, Call) and expr.name in ("as.Date", "as.numeric"):
            return True
        if any(isinstance(n, Call) and n.name in _FACTORS for n in syntax.walk(expr)):
            return False
        kinds = [self.types[column] for column in syntax.columns_of(expr)]
        spells = any(isinstance(node, Text) for node in syntax.walk(expr))
        return bool(kinds) and not spells and all(k.is_numeric() or k == pl.Date for k in kinds)

    def _call(self, call: Call) -> Expr:
        function, arguments = call.name, list(call.arguments)
        keywords = list(call.keywords)
        if function == "relevel":  # R wants a factor
            arguments = [self._as_factor(a) if syntax.columns_of(a) else a for a in arguments]
        elif function == "ifelse":  # R would pick a factor's codes
            arguments = [self._unfactored(each, "as.character") for each in arguments]
        elif function == "as.numeric":
            arguments = [self._unfactored(each, None) for each in arguments]
        if function == "cut" and self._is_date(arguments[0]) and "right" not in keywords:
            arguments, keywords = [*arguments, Constant("FALSE")], [*keywords, "right"]
        elif function != "cut" and function in {*_FACTORS, "ordered", "as.character"}:
            arguments = [
                Constant(f'as.Date({self(a)}, origin = "1970-01-01")') if self._is_date(a) else a
                for a in arguments
            ]
        has_gaps = self.incomplete.intersection(syntax.columns_of(call))
        if function in SUMMARIES and has_gaps:
            if "na.rm" not in keywords:
                arguments, keywords = [*arguments, Constant("TRUE")], [*keywords, "na.rm"]
            arguments[keywords.index("na.rm")] = Constant("TRUE")
        changed = Call(function, tuple(map(self._changed, arguments)), tuple(keywords))
        return Call("as.numeric", (changed,), (None,)) if function == "as.Date" else changed

    def _is_date(self, expr: Expr) -> bool:
        return isinstance(expr, Name) and self.types.get(expr.name) == pl.Date

    def _unfactored(self, expr: Expr, if_declared: str | None) -> Expr:
        """Text that became a factor only to fix its order is text again."""
        if not (isinstance(expr, Name) and expr.name in self.factors):
            return expr
        function = "as.character" if self.types[expr.name] == pl.String else if_declared
        return Call(function, (expr,), (None,)) if function else expr

    def _as_factor(self, expr: Expr) -> Expr:
        is_one = isinstance(expr, Call) and expr.name in _FACTORS
        if is_one or (isinstance(expr, Name) and expr.name in self.factors):
            return expr
        return Call("factor", (expr,), (None,))


def _as_number(expr: Expr) -> Expr:
    """Beside a number, text is a number in quotes or a date."""
    if isinstance(expr, Call) and expr.name == "c":
        return Call("c", tuple(map(_as_number, expr.arguments)), expr.keywords)
    if not isinstance(expr, Text):
        return expr
    try:
        return Number(float(expr.value))
    except ValueError:
        if len(expr.value) <= len("2024-12-31"):
            return Call("as.Date", (expr,), (None,))
        return Constant(repr(days(expr.value)))
