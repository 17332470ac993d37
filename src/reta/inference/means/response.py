"""The way back from a transformed response, such as log(y + 1), to the response itself."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from reta.data.columns import Floats
from reta.estimate import Estimate
from reta.fit import Fit
from reta.formula.evaluate import constant
from reta.formula.syntax import Call, Chain, Expr, Name, Unary, columns_of, unwrapped
from reta.formula.values import as_number
from reta.inference.interpretation.transformations import logarithm
from reta.solve.rows import Rows

Undoing = Callable[[Floats], tuple[Floats, Floats]]  # the inverse at each value, and its derivative


def _linear(shift: float, times: float, value: Floats) -> tuple[Floats, Floats]:
    return (value - shift) / times, np.full_like(value, 1 / times)


def _logarithm(base: float, value: Floats) -> tuple[Floats, Floats]:
    return np.exp(value * base), base * np.exp(value * base)


def _power(power: float, value: Floats) -> tuple[Floats, Floats]:
    """An interval that passes zero stops there, unless the power is odd and positive."""
    is_odd = power > 0 and power % 2 == 1
    size = np.abs(value) if is_odd else np.maximum(value, 0)
    root = size ** (1 / power)
    return np.copysign(root, value) if is_odd else root, size ** (1 / power - 1) / power


def _arcsine(value: Floats) -> tuple[Floats, Floats]:
    angle = np.clip(value, -math.pi / 2, math.pi / 2)
    return np.sin(angle), np.cos(angle)


def _logit(value: Floats) -> tuple[Floats, Floats]:
    share = 1 / (1 + np.exp(-value))
    return share, share * (1 - share)


_UNDOINGS: dict[str, Undoing] = {
    "sqrt": partial(_power, 0.5),
    "asin": _arcsine,
    "qlogis": _logit,
    "exp": lambda value: (np.log(np.maximum(value, 0)), 1 / value),
    "asinh": lambda value: (np.sinh(value), np.cosh(value)),
}


@dataclass(frozen=True)
class ResponseScale:
    """What the means are shown as: `subject`, reached by undoing `steps`, the outermost first."""

    subject: Expr
    steps: tuple[Undoing, ...] = ()
    log_base: float | None = None  # if the response is just the subject's logarithm, log(its base)

    def back(self, value: Floats) -> tuple[Floats, Floats]:
        """The values on the subject's scale, and how fast they change with the model's."""
        rate = np.ones_like(value)
        with np.errstate(all="ignore"):
            for step in self.steps:
                value, own = step(value)
                rate = rate * own
        return value, rate


def original_scale(fit: Estimate) -> ResponseScale:
    """A mere change of units, as in I(y / 1000), is what the user wants to see, and stays."""
    expr, steps, is_curved = fit.formula.response, [], False
    while found := _outermost(fit, unwrapped(expr)):
        expr, own, curves = found
        steps += own
        is_curved |= curves
    if not is_curved:
        return ResponseScale(fit.formula.response)
    logged = logarithm(fit, fit.formula.response)
    base = logged[1] if logged and logged[0] == unwrapped(expr) else None
    return ResponseScale(unwrapped(expr), tuple(steps), base)


def _is_never_negative(fit: Estimate, expr: Expr) -> bool:
    if not (isinstance(fit, Fit) and isinstance(expr, Name)):
        return False
    return fit.reduce(partial(_least, expr.name), min, [expr.name]) >= 0


def _least(name: str, rows: Rows) -> float:
    return float(as_number(rows.block.columns[name]).min(initial=math.inf))


def _outermost(fit: Estimate, expr: Expr) -> tuple[Expr, list[Undoing], bool] | None:
    """What the last operation was applied to, how to undo it, and whether it is not linear."""

    def fixed(part: Expr) -> float:
        return float(as_number(constant(part, fit.design.learned)))

    if logged := logarithm(fit, expr):
        match logged[0]:
            case Chain((share, rest), ("/",)) if isinstance(rest := unwrapped(rest), Chain):
                whole = rest.operands[0]
                if rest == Chain((whole, share), ("-",)) and not columns_of(whole):
                    base, total = partial(_linear, 0, 1 / logged[1]), 1 / fixed(whole)
                    return share, [base, _logit, partial(_linear, 0, total)], True
        return logged[0], [partial(_logarithm, logged[1])], True
    match expr:
        case Call(name, (inner,)) if name in _UNDOINGS:
            return inner, [_UNDOINGS[name]], True
        case Unary("-", inner):
            return inner, [partial(_linear, 0, -1)], False
        case Chain((inner, power), ("^",)) if not columns_of(power) and fixed(power):
            if fixed(power) % 2 == 0 and not _is_never_negative(fit, unwrapped(inner)):
                return None  # an even power loses the sign
            return inner, [partial(_power, fixed(power))], fixed(power) != 1
        case Chain(operands, signs) if sum(bool(columns_of(each)) for each in operands) == 1:
            signed = list(zip((None, *signs), operands, strict=True))
            sign, inner = next(pair for pair in signed if columns_of(pair[1]))
            if {*signs} <= {"+", "-"}:
                shift = sum(fixed(e) * (-1 if s == "-" else 1) for s, e in signed if e is not inner)
                return inner, [partial(_linear, shift, -1 if sign == "-" else 1)], False
            if {*signs} <= {"*", "/"}:
                times = math.prod(
                    fixed(e) ** (-1 if s == "/" else 1) for s, e in signed if e is not inner
                )
                scaling: list[Undoing] = [partial(_linear, 0, times)]
                if sign == "/":
                    return inner, [*scaling, partial(_power, -1)], True
                return (inner, scaling, False) if times else None
    return None
