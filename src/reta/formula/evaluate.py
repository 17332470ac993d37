"""Evaluate an expression on a batch, after learning from the data what its functions need."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from reta.data.columns import Batch
from reta.data.source import Source
from reta.formula.argument import Argument
from reta.formula.functions import FUNCTIONS
from reta.formula.learners import LEARNERS, Learned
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
    columns_of,
    walk,
)
from reta.formula.values import OPERATORS, Misuse, Value, unary
from reta.messages import FormulaError, _, listing, nearest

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
        case Number(constant) | Text(constant):
            return constant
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
    function, positional, named = _bind(expr)
    if expr in learned:
        known = learned[expr]
        return known(_evaluate(named["x"], batch, learned)) if callable(known) else known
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
            if not isinstance(call, Call) or call in learned:
                continue
            function, _positional, named = _bind(call)
            if _bare(call) in LEARNERS:
                value = partial(evaluate, named["x"], learned=dict(learned))
                try:
                    options = {
                        key: _evaluate(each, _NO_ROWS, learned)
                        for key, each in named.items()
                        if key != "x"
                    }
                    x = Argument(source, columns_of(named["x"]), value)
                    learned[call] = function(x, **options)
                except Misuse as problem:
                    raise misused(call, problem) from None
    return learned


def _bare(call: Call) -> str:
    return call.function.rpartition("::")[2]


@cache
def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())


def _bind(call: Call) -> tuple[Callable[..., Any], list[Expr], dict[str, Expr]]:
    """Match arguments as R does: names first, even abbreviated, then the rest by position."""
    function = FUNCTIONS.get(_bare(call)) or LEARNERS.get(_bare(call))
    if function is None:
        raise _unknown(call.function)
    parameters = _parameters(function)
    names = [p.name for p in parameters if p.kind != p.VAR_POSITIONAL]
    named: dict[str, Expr] = {}
    rest: list[Expr] = []
    for keyword, argument in zip(call.keywords, call.arguments, strict=True):
        if keyword is None:
            rest.append(argument)
            continue
        key = keyword.replace(".", "_")
        matches = [key] if key in names else [name for name in names if name.startswith(key)]
        if len(matches) != 1 or matches[0] in named:
            raise _wrong_arguments(call, parameters)
        named[matches[0]] = argument
    for parameter in parameters:
        if parameter.kind == parameter.VAR_POSITIONAL and rest:
            return function, rest, named
        if (
            parameter.kind == parameter.POSITIONAL_OR_KEYWORD
            and parameter.name not in named
            and rest
        ):
            named[parameter.name] = rest.pop(0)
    if rest or any(p.default is p.empty and p.name not in named for p in parameters):
        raise _wrong_arguments(call, parameters)
    return function, [], named


def _wrong_arguments(call: Call, parameters: list[inspect.Parameter]) -> FormulaError:
    names = ["..." if p.kind == p.VAR_POSITIONAL else p.name.replace("_", ".") for p in parameters]
    message = _("The arguments of {term} do not fit. The function is {function}({parameters}).")
    return FormulaError(
        message.format(term=call, function=call.function, parameters=", ".join(names))
    )


def _unknown(name: str) -> FormulaError:
    known = sorted([*FUNCTIONS, *LEARNERS])
    habits = {"C": "factor", "ln": "log", "np.log": "log", "raiz": "sqrt"}
    if guess := habits.get(name) or nearest(name, known):
        message = _("There is no function {name}() in formulas. Did you mean {guess}()?")
        return FormulaError(message.format(name=name, guess=guess))
    message = _("There is no function {name}() in formulas. The functions are {functions}.")
    return FormulaError(message.format(name=name, functions=listing(known, len(known))))
