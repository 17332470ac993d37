"""The functions of a formula that work row by row. Their parameters have R's names."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from reta.data.columns import Factor, is_missing, logical
from reta.formula.rounding import rounded
from reta.formula.terms import MAX_COLUMNS
from reta.formula.values import (
    Misuse,
    Value,
    as_factor,
    as_number,
    constants,
    days,
    is_na,
    numbers,
    plain,
    switch,
    whole,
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
    return plain(rounded(as_number(x), whole(digits, -22, 22)))


def _seq(from_: Value = 1.0, to: Value = None, by: Value = None, length_out: Value = None) -> Value:
    start, step = float(numbers(from_)[0]), None if by is None else float(numbers(by)[0])
    if length_out is not None:
        count = whole(length_out, 2, MAX_COLUMNS)
        end = start + (step or 1) * (count - 1) if to is None else float(numbers(to)[0])
        return tuple(np.linspace(start, end, count).tolist())
    end = math.nan if to is None else float(numbers(to)[0])
    step = math.copysign(1, end - start) if step is None else step
    if not (step and 0 <= (steps := (end - start) / step) < 1e6):
        raise Misuse(_("seq makes a short run of numbers, as in seq(0, 10, by = 2)."))
    run = start + step * np.arange(int(steps + 1e-10) + 1)
    return tuple(np.clip(run, min(start, end), max(start, end)).tolist())


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    truth = as_number(test)
    kinds = {v.role if isinstance(v, Factor) else type(v) for v in (yes, no) if not is_na(v)}
    if kinds <= {"logical", bool} or kinds & {"text", "factor", "ordered", str}:
        a, b = as_factor(yes), as_factor(no)
        is_logical = kinds <= {"logical", bool}
        levels = ("FALSE", "TRUE") if is_logical else tuple(dict.fromkeys(a.levels + b.levels))
        chosen = np.where(truth != 0, a.positions(levels), b.positions(levels))
        codes = np.where(np.isnan(truth), -1, chosen)
        return logical(codes == 1, codes < 0) if is_logical else Factor(codes, levels)
    picked = np.where(truth != 0, as_number(yes), as_number(no))
    return plain(np.where(np.isnan(truth), np.nan, picked))


def _extreme(strict: np.ufunc, lenient: np.ufunc) -> Callable[..., Value]:
    def extreme(*values: Value, na_rm: Value = False) -> Value:
        return plain(reduce(lenient if switch(na_rm) else strict, map(as_number, values)))

    return extreme


def _as_date(x: Value) -> Value:
    if isinstance(x, Factor):
        return x.lookup([days(level) for level in x.levels])
    if isinstance(x, tuple):
        return tuple(each for value in x for each in constants(_as_date(value)))
    return days(x) if isinstance(x, str) else plain(np.floor(as_number(x)))


def _missing(x: Value) -> Value:
    return plain(logical(is_missing(x if isinstance(x, Factor) else as_number(x))))


def _combine(*values: Value) -> Value:
    if len(values) == 1 and isinstance(values[0], np.ndarray):
        return values[0]  # c(scale(x)) is a habit, to make R's matrix a plain column
    return tuple(each for value in values for each in constants(value))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "I": lambda x: x,
    "offset": _elementwise(np.asarray),
    "c": _combine,
    "seq": _seq,
    "log": _log,
    "round": _round,
    "ifelse": _ifelse,
    "pmin": _extreme(np.minimum, np.fmin),
    "pmax": _extreme(np.maximum, np.fmax),
    "is.na": _missing,
    "is.finite": lambda x: plain(logical(np.isfinite(as_number(x)))),
    "qlogis": _elementwise(lambda p: np.log(p / (1 - p))),
    "as.Date": _as_date,
    "ceiling": _elementwise(np.ceil),
    "atan2": lambda y, x: plain(np.atan2(as_number(y), as_number(x))),
}
FUNCTIONS |= {
    name: _elementwise(getattr(np, name))
    for names in (
        ("log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sign", "floor", "trunc"),
        ("sin", "cos", "tan", "asin", "acos", "atan"),
        ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
    )
    for name in names
}
