"""Bases for a curve in one variable: orthogonal polynomials, B-splines and natural splines."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from reta.data.columns import Floats
from reta.formula.argument import Argument
from reta.formula.terms import MAX_COLUMNS, too_wide
from reta.formula.values import Matrix, Misuse, Value, as_number, numbers, switch, whole
from reta.messages import _

MAX_DEGREE = 30
MAX_SPLINE_COLUMNS = 500


def _numbered(columns: Floats) -> Matrix:
    return Matrix(tuple(columns), tuple(str(i + 1) for i in range(len(columns))))


def poly(
    x: Argument, *more: Argument | Value, degree: Value = 1.0, raw: Value = False
) -> Callable[..., Value]:
    """After `x` come either its degree or further variables."""
    variables = [each for each in (x, *more) if isinstance(each, Argument)]
    if len(more) == 1 and not isinstance(more[0], Argument):
        degree = more[0]
    elif len(variables) <= len(more):
        raise Misuse(_("Name the options, as in poly(x, z, degree = 2, raw = TRUE)."))
    order = whole(degree, 1, MAX_DEGREE)
    if math.comb(order + len(variables), order) > MAX_COLUMNS:
        raise too_wide()
    bases = [
        partial(raw_powers, order) if switch(raw) else _learn(each, order) for each in variables
    ]
    return bases[0] if len(bases) == 1 else partial(polynomial_surface, bases, order)


def polynomial_surface(bases: list[partial[Matrix]], order: int, *values: Value) -> Matrix:
    """Products of the variables' polynomials up to a total degree, the first varying fastest."""
    products: dict[tuple[int, ...], Floats] = {(): np.ones(1)}
    for basis, x in zip(bases, values, strict=True):
        own = basis(x)
        columns = [own.columns[0] ** (k + 1) for k in range(order)] if own.powers else own.columns
        products = {
            (*degrees, k): product * columns[k - 1] if k else product
            for k in range(order + 1)
            for degrees, product in products.items()
            if sum(degrees) + k <= order
        }
    names = [".".join(map(str, degrees)) for degrees in products]
    return Matrix(tuple(products.values())[1:], tuple(names[1:]))


def _learn(x: Argument, order: int) -> partial[Matrix]:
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
    return partial(orthogonal_polynomials, middle, half, np.linalg.inv(factor)[:, 1:])


def _r_factor(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def raw_powers(order: int, x: Value) -> Matrix:
    return Matrix((as_number(x),), tuple(str(i + 1) for i in range(order)), powers=True)


def orthogonal_polynomials(middle: float, half: float, weights: Floats, x: Value) -> Matrix:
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
        shares = [(k + 1) / (inner + 1) for k in range(inner)]
        middle = _off_the_boundary(x.quantiles(shares, (low, high)), low, high)
    else:
        middle = np.empty(0)
    return np.concatenate([[low] * (degree + 1), middle, [high] * (degree + 1)])


def _off_the_boundary(knots: Floats, low: float, high: float) -> Floats:
    """With many ties a quantile falls on a boundary, which would give a column of zeros.

    The knots that R reports for such data stand an eighth of the way to the next knot inwards.
    """
    for end in (low, high):
        others = np.setdiff1d([low, *knots, high], end)
        nearest = others[np.abs(others - end).argmin()]
        knots = np.where(knots == end, end + (nearest - end) / 8, knots)
    return knots


def bs(
    x: Argument,
    df: Value = None,
    knots: Value = None,
    degree: Value = 3.0,
    intercept: Value = False,
    Boundary_knots: Value = None,
) -> Callable[[Value], Value]:
    order, first = whole(degree, 1, MAX_DEGREE), int(not switch(intercept))
    least = order + 1 - first
    inner = None if df is None else whole(df, least, MAX_SPLINE_COLUMNS) - least
    vector = _knots(x, inner, knots, Boundary_knots, order)
    return partial(spline_basis, vector, order, np.eye(len(vector) - order - 1)[:, first:], False)


def ns(
    x: Argument,
    df: Value = None,
    knots: Value = None,
    intercept: Value = False,
    Boundary_knots: Value = None,
) -> Callable[[Value], Value]:
    from scipy.interpolate import BSpline

    first = int(not switch(intercept))
    inner = None if df is None else whole(df, 2 - first, MAX_SPLINE_COLUMNS) - 2 + first
    vector = _knots(x, inner, knots, Boundary_knots, 3)
    weights = np.eye(len(vector) - 4)[:, first:]
    # Keep the combinations of cubic B-splines that have no curvature at either boundary.
    curvature = BSpline(vector, weights, 3)(vector[[0, -1]], nu=2)
    straight = np.linalg.qr(curvature.T, mode="complete").Q[:, 2:]
    return partial(spline_basis, vector, 3, weights @ straight, True)


def spline_basis(knots: Floats, degree: int, weights: Floats, natural: bool, x: Value) -> Matrix:
    from scipy.interpolate import BSpline

    spline, values = BSpline(knots, weights, degree), as_number(x)
    inside = np.clip(values, knots[0], knots[-1]) if natural else values
    columns = spline(inside)
    if natural and (beyond := abs(values - inside) > 0).any():  # a straight line past the ends
        columns[beyond] += spline(inside[beyond], nu=1) * (values - inside)[beyond, None]
    return _numbered(np.ascontiguousarray(columns.T))
