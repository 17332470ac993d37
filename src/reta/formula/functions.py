"""The functions of a formula that work row by row. Their parameters have R's names."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from reta.data.columns import Factor, is_missing, logical
from reta.formula.values import (
    Misuse,
    Value,
    as_factor,
    as_number,
    constants,
    days,
    label,
    plain,
)
from reta.messages import _


def _elementwise(function: Callable[..., Any]) -> Callable[[Value], Value]:
    return lambda x: plain(function(as_number(x)))


def _log(x: Value, base: Value = None) -> Value:
    if base is None:
        return plain(np.log(as_number(x)))
    if isinstance(base, float) and base in (2, 10):
        return plain((np.log2 if base == 2 else np.log10)(as_number(x)))
    return plain(np.log(as_number(x)) / np.log(as_number(base)))


def _round(x: Value, digits: Value = 0.0) -> Value:
    return plain(np.round(as_number(x), int(as_number(constants(digits)[0]))))


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    truth = as_number(test)
    kinds = {v.role if isinstance(v, Factor) else type(v) for v in (yes, no) if not _is_na(v)}
    if kinds <= {"logical", bool} or kinds & {"text", "factor", "ordered", str}:
        a, b = as_factor(yes), as_factor(no)
        is_logical = kinds <= {"logical", bool}
        levels = ("FALSE", "TRUE") if is_logical else tuple(dict.fromkeys(a.levels + b.levels))
        chosen = np.where(truth != 0, a.positions(levels), b.positions(levels))
        codes = np.where(np.isnan(truth), -1, chosen)
        return logical(codes == 1, codes < 0) if is_logical else Factor(codes, levels)
    picked = np.where(truth != 0, as_number(yes), as_number(no))
    return plain(np.where(np.isnan(truth), np.nan, picked))


def _is_na(value: Value) -> bool:
    return isinstance(value, float) and bool(np.isnan(value))


def _extreme(strict: np.ufunc, lenient: np.ufunc) -> Callable[..., Value]:
    def extreme(*values: Value, na_rm: Value = False) -> Value:
        return plain(reduce(lenient if na_rm is True else strict, map(as_number, values)))

    return extreme


def _relevel(x: Value, ref: Value) -> Value:
    factor = as_factor(x)
    role = "ordered" if factor.role == "ordered" else "factor"
    return replace(factor, role=role, reference=label(constants(ref)[0]))  # type: ignore[arg-type]


def _as_character(x: Value) -> Value:
    factor = as_factor(x)
    return Factor(factor.codes, factor.levels)


def _as_date(x: Value) -> Value:
    if isinstance(x, Factor):
        return x.lookup([days(level) for level in x.levels])
    return days(x) if isinstance(x, str) else plain(np.floor(as_number(x)))


def _missing(x: Value) -> Value:
    return plain(logical(is_missing(x if isinstance(x, Factor) else as_number(x))))


def _combine(*values: Value) -> Value:
    return tuple(each for value in values for each in constants(value))


def _cbind(*_values: Value) -> Value:
    raise Misuse(_("reta fits one response at a time. Fit a model for each."))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "I": lambda x: x,
    "offset": _elementwise(np.asarray),
    "c": _combine,
    "cbind": _cbind,
    "log": _log,
    "round": _round,
    "ifelse": _ifelse,
    "pmin": _extreme(np.minimum, np.fmin),
    "pmax": _extreme(np.maximum, np.fmax),
    "relevel": _relevel,
    "is.na": _missing,
    "as.character": _as_character,
    "as.Date": _as_date,
    "ceiling": _elementwise(np.ceil),
    "atan2": lambda y, x: plain(np.atan2(as_number(y), as_number(x))),
}
FUNCTIONS |= {
    name: _elementwise(getattr(np, name))
    for names in (
        ("log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sign", "floor", "trunc"),
        ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
    )
    for name in names
}
