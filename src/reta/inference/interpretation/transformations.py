"""How each numeric variable of a formula relates to the columns of the data."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reta.data.columns import Batch, Floats
from reta.design.derived import written_out
from reta.design.parts import Numeric
from reta.estimate import Estimate
from reta.formula.evaluate import constant, evaluate
from reta.formula.learners import SUMMARIES
from reta.formula.syntax import (
    Call,
    Chain,
    Expr,
    Name,
    Number,
    Unary,
    columns_of,
    unwrapped,
)
from reta.formula.values import Matrix, as_number


@dataclass(frozen=True)
class Transformation:
    """A variable as a function of `subject`, which is a column wherever it can be.

    It is `slope` times the subject (linear) or its natural logarithm (log), plus a constant.
    `zero` is the subject's value where all the variable's columns are 0, if one is known.
    """

    kind: Literal["linear", "log", "curve"]
    subject: Expr
    low: float
    high: float
    zero: float | None
    slope: float = 1.0


def logarithm(fit: Estimate, variable: Expr) -> tuple[Expr, float] | None:
    """What `variable` is the logarithm of, and the natural logarithm of its base."""
    match unwrapped(variable):
        case Call("log" | "log2" | "log10" as function, (inner,), _):
            return unwrapped(inner), math.log(float(function[3:] or math.e))
        case Call("log1p", (inner,), _):
            return Chain((inner, Number(1.0)), ("+",)), 1.0
        case Call("log", (inner, base), (None | "x", _)) if not columns_of(base):
            value = as_number(constant(base, fit.design.learned))
            return unwrapped(inner), math.log(value)
    return None


def transformation_of(fit: Estimate, variable: Expr) -> Transformation:
    kind, ranges = fit.design.variables[variable], fit.ranges
    assert isinstance(kind, Numeric)
    formula = written_out(variable, fit.derived)
    names = columns_of(formula)
    column = names[0] if len(names) == 1 and names[0] in ranges else None
    if found := logarithm(fit, formula):
        subject, base = found
        if column and subject == Name(column):
            return Transformation("log", subject, *ranges[column], 1.0, 1 / base)
        low, high = sorted(math.exp(end * base) for end in fit.observed.ranges[variable])
        return Transformation("log", subject, low, high, 1.0, 1 / base)
    if column is None:
        if len(kind.suffixes) > 1:
            return Transformation("curve", variable, -math.inf, math.inf, None)
        return Transformation("linear", unwrapped(variable), *fit.observed.ranges[variable], 0.0)
    low, high = ranges[column]
    reach = (max(abs(low), abs(high)) or 1.0) if math.isfinite(low) else 1.0
    at_zero, further = evaluated(fit, formula, {column: np.array([0.0, reach])}).T
    if _degree(formula) == 1 and (slope := float(further[0] - at_zero[0]) / reach):
        return Transformation(
            "linear", Name(column), low, high, float(-at_zero[0] / slope) + 0.0, slope
        )
    return Transformation("curve", Name(column), low, high, None if at_zero.any() else 0.0)


def evaluated(fit: Estimate, variable: Expr, columns: dict[str, Floats]) -> Floats:
    """The columns of a variable at these values of the data's, one to a row."""
    size = len(next(iter(columns.values())))
    value = evaluate(variable, Batch(0, size, dict(columns)), fit.design.learned)
    if not isinstance(value, Matrix):
        return as_number(value)[None]
    if value.powers:
        return np.array([value.columns[0] ** (k + 1) for k in range(len(value.suffixes))])
    return np.array(value.columns)


def degree_of(fit: Estimate, variable: Expr) -> float:
    """A numeric variable's highest degree in the data, and infinity if it is no polynomial."""
    kind, formula = fit.design.variables[variable], written_out(variable, fit.derived)
    if isinstance(formula, Call) and formula.name == "poly" and isinstance(kind, Numeric):
        return len(kind.suffixes) * _degree(formula.arguments[0])
    return _degree(formula)


def _degree(expr: Expr) -> float:
    """The degree of `expr` as a polynomial in the data, and infinity if it is not one."""
    match unwrapped(expr):
        case fixed if not columns_of(fixed):
            return 0
        case Call() as call if call.name in SUMMARIES:
            return 0
        case Name():
            return 1
        case Unary("-" | "+", inner) | Call("scale" | "as.numeric", (inner, *_), (None, *_)):
            return _degree(inner)
        case Chain((base, Number(power)), ("^",)) if power >= 1 and power.is_integer():
            return _degree(base) * power
        case Chain(operands, signs) if {*signs} <= {"+", "-"}:
            return max(map(_degree, operands))
        case Chain(operands, signs) if {*signs} <= {"*", "/"}:
            pairs = zip(("*", *signs), map(_degree, operands), strict=True)
            return sum(math.inf if sign == "/" and degree else degree for sign, degree in pairs)
    return math.inf
