"""Find the function that a call names and match its arguments, or say what to write instead."""

import inspect
from collections.abc import Callable
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

from reta.formula.functions import FUNCTIONS
from reta.formula.learners import LEARNERS
from reta.formula.syntax import Call, Expr, walk
from reta.messages import FormulaError, _, listing

_KNOWN = FUNCTIONS | LEARNERS
# What does the job of a function from R, Python or a spreadsheet.
_INSTEAD = {
    "addNA": 'ifelse(is.na(g), "none", g)',
    "as.logical": "I(x != 0)",
    "as.vector": "as.numeric(x)",
    "center": "scale(x, scale = FALSE)",
    "complete.cases": "!is.na(x) & !is.na(z)",
    "droplevels": "factor(g)",
    "ln": "log(x)",
    "logb": "log(x, base = 2)",
    "logit": "qlogis(p)",
    "paste": "interaction(g, h)",
    "paste0": "interaction(g, h)",
    "polym": "poly(x, z, degree = 2)",
    "Q": "`my column`",
    "raiz": "sqrt(x)",
    "rcs": "ns(x, df = 4)",
    "reorder": 'factor(g, levels = c("b", "a"))',
    "s": "ns(x, df = 4)",
    "signif": "round(x, 2)",
}


@lru_cache(256)
def check_functions(*exprs: Expr) -> None:
    """Before any name is looked up, so that C(g, sum) is not blamed on a column called sum."""
    for node in (node for expr in exprs for node in walk(expr)):
        if isinstance(node, Call):
            _function(node)


def _function(call: Call) -> Callable[..., Any]:
    name = call.name
    if name in _KNOWN:
        return _KNOWN[name]
    close = get_close_matches(name.lower().removeprefix("np."), _KNOWN, 1, 0.76)
    instead = _INSTEAD.get(name) or "".join(f"{guess}()" for guess in close)
    if name == "C":
        message = _(
            'Write factor(g) in place of C(g), and choose its coding with contrasts={{"g": "sum"}}'
            ' or its baseline with relevel(g, ref = "b").'
        )
    elif name == "Error":
        message = _("Error() gives a model its strata, so it is for reta.lm, as a term of its own.")
    elif name == "cbind":
        message = _(
            "reta fits one response at a time, so it has no cbind(). Fit a model for each response,"
            " and join predictors with +."
        )
    elif instead:
        message = _("There is no function {name}() in formulas. Did you mean {guess}?")
    else:
        message = _(
            "There is no function {name}() in formulas. Compute it as a column of the data first."
            " The functions are {functions}."
        )
    known = listing(sorted(_KNOWN), len(_KNOWN))
    raise FormulaError(message.format(name=name, guess=instead, functions=known))


@cache
def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())


def bind(call: Call) -> tuple[Callable[..., Any], list[Expr], dict[str, Expr]]:
    """Match arguments as R does: names first, even abbreviated, then the rest by position."""
    function = _function(call)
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
    for p in parameters:
        if p.kind == p.POSITIONAL_OR_KEYWORD and p.name not in named and rest:
            named[p.name] = rest.pop(0)
    takes_more = any(p.kind == p.VAR_POSITIONAL for p in parameters)
    lacks = any(p.default is p.empty and p.name not in named for p in parameters if p.name in names)
    if lacks or (rest and not takes_more) or (not rest and parameters[0].name not in names):
        raise _wrong_arguments(call, parameters)
    return function, rest, named


def _wrong_arguments(call: Call, parameters: list[inspect.Parameter]) -> FormulaError:
    names = [
        "..." if p.kind == p.VAR_POSITIONAL else p.name.strip("_").replace("_", ".")
        for p in parameters
    ]
    message = _("The arguments of {term} do not fit. The function is {function}({parameters}).")
    return FormulaError(
        message.format(term=call, function=call.function, parameters=", ".join(names))
    )
