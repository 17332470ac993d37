"""Bases for a curve in one variable: orthogonal polynomials, B-splines and natural splines."""

from collections.abc import Callable
from functools import partial

import numpy as np

from reta.data.columns import Floats
from reta.formula.argument import Argument
from reta.formula.values import Matrix, Misuse, Value, as_number, numbers
from reta.messages import _

MAX_DEGREE = 30
MAX_SPLINE_COLUMNS = 500


def _count(value: Value, least: int, most: int) -> int:
    count, *more = numbers(value)
    if more or not least <= count <= most or count % 1:
        message = _("The degree or df must be a whole number from {least} to {most}.")
        raise Misuse(message.format(least=least, most=most))
    return int(count)


def _numbered(columns: Floats) -> Matrix:
    return Matrix(tuple(columns), tuple(str(i + 1) for i in range(len(columns))))


def poly(x: Argument, degree: Value = 1.0, *, raw: Value = False) -> Callable[[Value], Value]:
    order = _count(degree, 1, MAX_DEGREE)
    if raw is True:
        return partial(_powers, order)
    low, high = x.range()
    middle, half = low / 2 + high / 2, high / 2 - low / 2 or 1.0

    def triangle(values: Floats) -> tuple[Floats, Floats]:
        chebyshev = np.polynomial.chebyshev.chebvander((values - middle) / half, order)
        distinct = np.unique(values[: 8 * order])
        distinct = distinct if len(distinct) > order else np.unique(values)
        return _r_factor(np.asarray(chebyshev, np.float64)), distinct[: order + 1]

    def stack(a: tuple[Floats, Floats], b: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        return _r_factor(np.vstack([a[0], b[0]])), np.union1d(a[1], b[1])[: order + 1]

    # The QR factor of Chebyshev polynomials merges across batches and stays well conditioned.
    factor, distinct = x.scan(triangle, stack)
    if len(distinct) <= order:
        message = _("Degree {degree} needs more than {degree} different values. Lower the degree.")
        raise Misuse(message.format(degree=order))
    factor *= np.sign(np.diag(factor))[:, None]
    return partial(_orthogonal, middle, half, np.linalg.inv(factor)[:, 1:])


def _r_factor(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def _powers(order: int, x: Value) -> Matrix:
    return Matrix((as_number(x),), tuple(str(i + 1) for i in range(order)), powers=True)


def _orthogonal(middle: float, half: float, weights: Floats, x: Value) -> Matrix:
    chebyshev = np.polynomial.chebyshev.chebvander((as_number(x) - middle) / half, len(weights) - 1)
    return _numbered(weights.T @ chebyshev.T)


def _knots(x: Argument, inner: int | None, knots: Value, boundary: Value, degree: int) -> Floats:
    """The full knot vector: inner knots at quantiles unless given, and repeated boundaries."""
    ends = np.array(x.range()) if boundary is None else np.sort(numbers(boundary))
    if len(ends) != 2 or not ends[0] < ends[1]:
        raise Misuse(_("A spline needs two different boundary knots, and values that vary."))
    low, high = ends
    if knots is not None:
        middle = np.sort(numbers(knots))
        if not ((middle > low) & (middle < high)).all():
            message = _("The knots must lie between {low:g} and {high:g}.")
            raise Misuse(message.format(low=low, high=high))
    elif inner:
        middle = x.quantiles(np.linspace(0, 1, inner + 2)[1:-1].tolist(), (low, high))
        inside = middle[(middle > low) & (middle < high)]
        # With many ties a quantile falls on a boundary. R moves it an eighth of the way inwards.
        middle[middle == low] += (inside.min(initial=high) - low) / 8
        middle[middle == high] -= (high - middle[middle < high].max(initial=low)) / 8
    else:
        middle = np.empty(0)
    return np.concatenate([[low] * (degree + 1), middle, [high] * (degree + 1)])


def bs(
    x: Argument,
    df: Value = None,
    knots: Value = None,
    degree: Value = 3.0,
    intercept: Value = False,
    Boundary_knots: Value = None,
) -> Callable[[Value], Value]:
    order, first = _count(degree, 1, MAX_DEGREE), int(intercept is not True)
    least = order + 1 - first
    inner = None if df is None else _count(df, least, MAX_SPLINE_COLUMNS) - least
    vector = _knots(x, inner, knots, Boundary_knots, order)
    return partial(_spline, vector, order, np.eye(len(vector) - order - 1)[:, first:], False)


def ns(
    x: Argument,
    df: Value = None,
    knots: Value = None,
    intercept: Value = False,
    Boundary_knots: Value = None,
) -> Callable[[Value], Value]:
    from scipy.interpolate import BSpline

    first = int(intercept is not True)
    inner = None if df is None else _count(df, 2 - first, MAX_SPLINE_COLUMNS) - 2 + first
    vector = _knots(x, inner, knots, Boundary_knots, 3)
    weights = np.eye(len(vector) - 4)[:, first:]
    # Keep the combinations of cubic B-splines that have no curvature at either boundary.
    curvature = BSpline(vector, weights, 3)(vector[[0, -1]], nu=2)
    straight = np.linalg.qr(curvature.T, mode="complete").Q[:, 2:]
    return partial(_spline, vector, 3, weights @ straight, True)


def _spline(knots: Floats, degree: int, weights: Floats, natural: bool, x: Value) -> Matrix:
    from scipy.interpolate import BSpline

    spline, values = BSpline(knots, weights, degree), as_number(x)
    inside = np.clip(values, knots[0], knots[-1]) if natural else values
    columns = spline(inside)
    if natural and (beyond := abs(values - inside) > 0).any():  # a straight line past the ends
        columns[beyond] += spline(inside[beyond], nu=1) * (values - inside)[beyond, None]
    return _numbered(np.ascontiguousarray(columns.T))
