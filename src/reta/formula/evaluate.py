"""Evaluate an expression on a batch, after learning from the data what its functions need."""

import math
from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np

from reta.data.columns import Batch
from reta.data.source import Source
from reta.formula.argument import Argument, Learned
from reta.formula.calls import bind
from reta.formula.learners import LEARNERS, SUMMARIES
from reta.formula.syntax import (
    Call,
    Chain,
    Constant,
    Expr,
    Name,
    Number,
    Parens,
    Text,
    Unary,
    children,
    columns_of,
    walk,
)
from reta.formula.values import OPERATORS, Misuse, Value, number_of, unary
from reta.messages import FormulaError, _

Knowledge = Mapping[Call, Learned]
_CONSTANTS: dict[str, Value] = {
    "TRUE": True,
    "T": True,
    "FALSE": False,
    "F": False,
    "NA": math.nan,
    "NULL": None,
    "Inf": math.inf,
    "pi": math.pi,
}
_NO_ROWS = Batch(0, 0, {})


def evaluate(expr: Expr, batch: Batch, learned: Knowledge) -> Value:
    """The value of `expr`. Where it is undefined, as in log(-1), that is NaN or infinite."""
    if isinstance(expr, Name):
        return _evaluate(expr, batch, learned)
    try:
        with np.errstate(all="ignore"):
            return _evaluate(expr, batch, learned)
    except Misuse as problem:
        raise misused(expr, problem) from None


def constant(expr: Expr, learned: Knowledge) -> Value:
    """The value of an expression that is the same in every row."""
    return evaluate(expr, _NO_ROWS, learned)


def misused(expr: Expr, problem: Misuse) -> FormulaError:
    message = _("{term} cannot be computed. {reason}")
    return FormulaError(message.format(term=expr, reason=problem))


def _evaluate(expr: Expr, batch: Batch, learned: Knowledge) -> Value:
    match expr:
        case Name(name):
            if name not in batch.columns:
                message = _("A fixed value is needed here, such as 2 or c(1, 2), not a column.")
                raise Misuse(message)
            return batch.columns[name]
        case Number(literal, remainder):
            return number_of(literal, remainder)
        case Text(text):
            return text
        case Constant(name):
            return _CONSTANTS[name]
        case Parens(inner):
            return _evaluate(inner, batch, learned)
        case Unary(sign, operand):
            return unary(sign, _evaluate(operand, batch, learned))
        case Chain(operands, signs):
            value = _evaluate(operands[0], batch, learned)
            for sign, operand in zip(signs, operands[1:], strict=True):
                value = OPERATORS[sign](value, _evaluate(operand, batch, learned))
            return value
    function, positional, named = bind(expr)
    if expr in learned:
        if not callable(known := learned[expr]):
            return known
        variables = [named["x"], *filter(_varies, positional)]
        return known(*(_evaluate(each, batch, learned) for each in variables))
    result: Value = function(
        *(_evaluate(each, batch, learned) for each in positional),
        **{key: _evaluate(each, batch, learned) for key, each in named.items()},
    )
    return result


def learn(exprs: Iterable[Expr], source: Source, known: Knowledge | None = None) -> Knowledge:
    """Freeze each call that depends on all the data, such as `poly`, inner ones first."""
    learned = dict(known or {})
    for expr in exprs:
        for call in walk(expr):
            if isinstance(call, Call) and call not in learned:
                function, positional, named = bind(call)
                if call.name in LEARNERS:
                    given = partial(_given, source, dict(learned))
                    try:
                        learned[call] = function(
                            given(named.pop("x"), True),
                            *(given(each, _varies(each)) for each in positional),
                            **{key: given(each, False) for key, each in named.items()},
                        )
                    except Misuse as problem:
                        raise misused(call, problem) from None
    return learned


def _varies(expr: Expr) -> bool:
    """Whether it has a value for each row."""
    if isinstance(expr, Call) and expr.name in SUMMARIES:
        return False
    return isinstance(expr, Name) or any(map(_varies, children(expr)))


def _given(source: Source, learned: Knowledge, expr: Expr, is_column: bool) -> Argument | Value:
    if is_column:
        return Argument(source, columns_of(expr), partial(evaluate, expr, learned=learned), expr)
    return _evaluate(expr, _NO_ROWS, learned)
