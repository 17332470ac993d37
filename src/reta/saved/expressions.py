"""Expressions, and what their functions learned from the data, as nested lists and records."""

from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np

from reta.formula.learners import FROZEN
from reta.formula.syntax import Call, Chain, Constant, Expr, Name, Number, Parens, Text, Unary

_NODES: dict[str, type[Expr]] = {
    "number": Number,
    "text": Text,
    "column": Name,
    "constant": Constant,
    "parentheses": Parens,
    "unary": Unary,
    "operators": Chain,
    "call": Call,
}
_NODE_NAMES = {node: name for name, node in _NODES.items()}
_FUNCTION_NAMES = {function: name for name, function in FROZEN.items()}


def encode(value: Any) -> Any:
    """An expression, a learned function, or tuples of them. Printed text would round numbers."""
    if isinstance(value, Expr):
        parts = [encode(getattr(value, field.name)) for field in fields(value)]
        return {_NODE_NAMES[type(value)]: parts}
    if isinstance(value, tuple | list):
        return [encode(each) for each in value]
    if isinstance(value, np.ndarray):
        return {"array": value}
    if callable(value):
        frozen = partial(value)
        options = {key: encode(each) for key, each in frozen.keywords.items()}
        return {"function": [_FUNCTION_NAMES[frozen.func], encode(frozen.args), options]}
    return value


def decode(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(decode, value))
    if not isinstance(value, dict):
        return value
    ((kind, parts),) = value.items()
    if kind == "array":
        return np.asarray(parts, np.float64)
    if kind == "function":
        name, constants, options = parts
        return partial(
            FROZEN[name], *decode(constants), **{k: decode(v) for k, v in options.items()}
        )
    return _NODES[kind](*decode(parts))
