"""Fit one of the four forms on the rows of a straight line, or say why the data rule it out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reta.data.columns import Floats
from reta.data.source import Source
from reta.design.learning import design_of
from reta.design.parts import Numeric, factors_of
from reta.design.request import Request
from reta.fit import Fit, fit
from reta.formula.evaluate import Knowledge
from reta.formula.syntax import (
    Call,
    Chain,
    Constant,
    Expr,
    Name,
    Number,
    Parens,
    columns_of,
    unwrapped,
)
from reta.formula.terms import Formula
from reta.inference.curves.curve import CurveFit, Form, Method, unlogged, values_of
from reta.inference.curves.growth import Bins, Growth, moments
from reta.messages import DataError, FormulaError, _, number
from reta.solve.rows import Rows


class RuledOut(DataError):
    """These data cannot take this form, or not by this method."""


def fit_line(request: Request, source: Source) -> Fit:
    """`y ~ x` itself, which fixes the rows of every form."""
    formula = request.formula
    if len(formula.predictors) != 1 or not formula.intercept or formula.offsets:
        message = _(
            "A curve takes one response and one predictor, as in y ~ x, and form gives its shape."
            " Fit {formula} with reta.lm."
        )
        raise FormulaError(message.format(formula=formula))
    (x,) = formula.predictors
    design = design_of(request, source)
    if not isinstance(kind := design.variables[x], Numeric) or len(kind.monomials) > 1:
        message = _(
            "A curve needs one number in each row as its predictor, and {name} is not that. Fit"
            " {formula} with reta.lm."
        )
        raise DataError(message.format(name=x, formula=formula))
    line = fit(request, source, design.learned)
    if line.solution.rank < 2:
        message = _("{name} is the same in every row used, so there is no curve to fit.")
        raise DataError(message.format(name=x))
    return line


def fit_curve(
    line: Fit, form: Form, degree: int, method: Method, signs: "Signs | None" = None
) -> CurveFit:
    """`signs` are those of `line`, if a pass has found them already."""
    signs = signs or signs_of(line)
    made = partial(CurveFit, form, method, line, x_range=(signs.low, signs.high))
    if method == "ols":
        linear = line if form == "linear" else _polynomial(line, degree)
        return made(linear, residual_norm=linear.solution.residual_norm)
    x, y = line.formula.predictors[0], line.formula.response
    _check_signs(signs, form, method, x, y)
    if method == "nls":
        growth = _growth(line, signs, form == "power")
        linear = _tangent_plane(line, growth)
        return made(linear, residual_norm=linear.solution.residual_norm, growth=growth)
    linear = _refit(line, _call("log", y), [_call("log", x) if form == "power" else x])
    if linear.solution.rank < 2:
        raise _too_narrow(x)
    norm, logs, ratios = linear.reduce(_on_y, _merge_on_y)
    smearing = ratios / linear.solution.counts.weight
    return made(linear, residual_norm=norm, log_jacobian=-logs, smearing=smearing)


Place = tuple[int, float] | None  # a row's number and its value


@dataclass(frozen=True)
class Signs:
    """The range of x over the rows of positive weight, and the first rows that trouble a log."""

    low: float
    high: float
    least_positive: float
    x_negative: Place
    x_zero: Place
    y_not_positive: Place

    def merge(self, later: "Signs") -> "Signs":
        return Signs(
            min(self.low, later.low),
            max(self.high, later.high),
            min(self.least_positive, later.least_positive),
            self.x_negative or later.x_negative,
            self.x_zero or later.x_zero,
            self.y_not_positive or later.y_not_positive,
        )


def signs_of(line: Fit) -> Signs:
    x = line.formula.predictors[0]
    return line.reduce(partial(_signs_in, x, line.design.learned), Signs.merge, columns_of(x))


def _signs_in(expr: Expr, learned: Knowledge, rows: Rows) -> Signs:
    block = rows.block
    x = values_of(expr, block, learned)

    def first(values: Floats, test: np.ufunc) -> Place:
        if not (found := test(values, 0)).any():
            return None
        at = int(np.argmax(found))
        return int(block.rows[at]) + 1, float(values[at])

    used = x if block.weights is None else x[block.weights > 0]
    low, high = float(used.min(initial=math.inf)), float(used.max(initial=-math.inf))
    positive = low if low > 0 else float(used[used > 0].min(initial=math.inf))
    places = first(x, np.less), first(x, np.equal), first(block.y, np.less_equal)
    return Signs(low, high, positive, *places)


def _check_signs(signs: Signs, form: Form, method: Method, x: Expr, y: Expr) -> None:
    if form == "power" and signs.x_negative:
        message = _(
            "{name} is {value} in row {row}, and a power of a negative number is undefined. Use"
            " another form, or leave such rows out with subset."
        )
        row, value = signs.x_negative
        raise RuledOut(message.format(name=x, value=number(value, 7), row=row))
    for name, place in [(y, signs.y_not_positive), (x, form == "power" and signs.x_zero)]:
        if place and method == "log":
            message = _(
                '{name} is {value} in row {row}, which has no logarithm. Use method="nls"'
                " (--nls in the command), which takes no logarithms, or another form."
            )
            raise RuledOut(message.format(name=name, value=number(place[1], 7), row=place[0]))


def _too_narrow(x: Expr) -> RuledOut:
    message = _("The positive values of {name} vary too little to determine a power.")
    return RuledOut(message.format(name=x))


def _call(function: str, *arguments: Expr) -> Call:
    return Call(function, tuple(map(unwrapped, arguments)), (None,) * len(arguments))


def _operation(left: Expr, sign: str, right: Expr) -> Chain:
    sides = map(unwrapped, (left, right))
    return Chain(
        tuple(e if isinstance(e, Name | Call | Number) else Parens(e) for e in sides), (sign,)
    )


def _refit(line: Fit, y: Expr, terms: Sequence[Expr], text: str | None = None) -> Fit:
    """Other terms on the same rows. With a `text` to stand for them, there is no intercept."""
    old = line.design.request
    spelled = text or f"{y} ~ {' + '.join(map(str, terms))}"
    formula = Formula(spelled, y, tuple((term,) for term in terms), not text, (), tuple(terms))
    removed = [each for each in old.formula.variables if each not in old.formula.predictors]
    request = replace(old, formula=formula, required=(*old.required, *removed))
    return fit(request, line.source, line.design.learned)


def _polynomial(line: Fit, degree: int) -> Fit:
    (x,) = line.formula.predictors
    terms = [x, *(_call("I", _operation(x, "^", Number(float(k)))) for k in range(2, degree + 1))]
    if len(factors_of(x)) > 1:  # keeps a product whole, so that the powers have one base
        arguments = unwrapped(x), Number(float(degree)), Constant("TRUE")
        terms = [Call("poly", arguments, (None, None, "raw"))]
    linear = _refit(line, line.formula.response, terms)
    if linear.solution.rank <= degree:
        message = _(
            "The values of {name} are too few, or too close together for their size, to determine a"
            " polynomial of degree {degree}. Lower the degree, or measure {name} from a nearer"
            " origin, as in I(x - 2000)."
        )
        raise RuledOut(message.format(name=x, degree=degree))
    return linear


def _on_y(rows: Rows) -> tuple[float, float, float]:
    """From a fit of log y: the norm of y − ŷ, Σ log y, and Σ w·y/ŷ."""
    from scipy.linalg import norm  # which scales, so that the squares cannot overflow

    weights = np.ones(len(rows.block)) if rows.block.weights is None else rows.block.weights
    used = weights > 0
    with np.errstate(all="ignore"):
        errors, ratios = unlogged(rows)[used], np.exp(rows.residuals[used])
    size = norm(errors * np.sqrt(weights[used]), check_finite=False)
    return float(size), float(rows.block.y[used].sum()), float(weights[used] @ ratios)


def _merge_on_y(
    a: tuple[float, float, float], b: tuple[float, float, float]
) -> tuple[float, float, float]:
    return math.hypot(a[0], b[0]), a[1] + b[1], a[2] + b[2]


def _growth(line: Fit, signs: Signs, is_power: bool) -> Growth:
    (x,) = line.formula.predictors
    ends = signs.least_positive if is_power else signs.low, signs.high
    if not ends[0] < ends[1]:
        raise _too_narrow(x)
    task = partial(_moments, x, line.design.learned, is_power, ends)
    bins = Bins.of(line.reduce(task, np.add, columns_of(x)))
    least = 0.0 if is_power and signs.x_zero else -math.inf  # 0 has only positive powers
    if (t := bins.best(least)) is None:
        raise _no_solution(line)
    return Growth(is_power, ends, t, bins, least)


def _moments(
    expr: Expr, learned: Knowledge, is_power: bool, ends: tuple[float, float], rows: Rows
) -> Floats:
    block, (low, high) = rows.block, ends
    x, y, weights = values_of(expr, block, learned), block.y, block.weights
    # What is outside has weight zero, or is a zero under a power: no parameter changes its fit.
    if not (inside := (x >= low) & (x <= high)).all():
        x, y, weights = x[inside], y[inside], None if weights is None else weights[inside]
    s = np.log(x / low) / math.log(high / low) if is_power else (x - low) / (high - low)
    return moments(s, y, weights)


def _tangent_plane(line: Fit, growth: Growth) -> Fit:
    """The columns of `Growth.tangent` as terms. Fitting them is a last Gauss-Newton step."""
    x, y, anchor = line.formula.predictors[0], line.formula.response, Number(growth.anchor)
    distance: Expr = _operation(x, "-", anchor)
    if growth.is_power:
        distance = _call("log", _operation(x, "/", anchor))
    value = _call("exp", _operation(Number(growth.rate), "*", distance))
    zero = Number(0.0)
    derivative = _call(
        "ifelse", _operation(value, ">", zero), _operation(value, "*", distance), zero
    )
    text = f"{y} ~ b0 * " + (
        f"{_operation(x, '^', Name('b1'))}"
        if growth.is_power
        else f"exp({_operation(Name('b1'), '*', x)})"
    )
    plane = _refit(line, y, [value, derivative], text)
    if plane.solution.rank < 2 or not plane.solution.coef[0]:
        raise _no_solution(line)
    return plane


def _no_solution(line: Fit) -> RuledOut:
    message = _(
        "No value of b1 is best: the fit of {formula} only improves as this curve turns into a"
        " step. Plot the data, and use another form."
    )
    return RuledOut(message.format(formula=line.formula))
