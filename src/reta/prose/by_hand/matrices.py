"""The coefficients of a multiple regression, from the normal equations in matrix form."""

import math
from typing import Any

import numpy as np

from reta.data.columns import Floats
from reta.document import Equation, Heading, Paragraph, fill
from reta.document.maths import Math, hat, matrix, name, row, sym, total
from reta.equation.linear import added
from reta.messages import _
from reta.prose.by_hand.quantities import MOST_COEFFICIENTS, Quantities
from reta.prose.by_hand.sheet import MOST_DIGITS, Item, Quantity, Step, rounded, written
from reta.prose.by_hand.tables import cells, with_gap

_X, _Y, _W, _C, _V = (sym(letter, bold=True) for letter in "XyWCv")


def _products(figures: Quantities) -> tuple[Math, Math]:
    """XᵀX and Xᵀy, with W between where there are weights."""
    left = _X ** name("T") @ _W if figures.is_weighted else _X ** name("T")
    return left @ _X, left @ _Y


def general_solution(figures: Quantities) -> list[Item]:
    gram, moments = _products(figures)
    beta = hat(sym("β", bold=True))
    message = _(
        "Put the predictors in the columns of a matrix {X} and the response in a vector {y}."
        " Setting every derivative to zero gives the normal equations, and their solution:"
    )
    weights = _("{W} is the diagonal matrix of the weights.")
    return [
        Heading(_("The matrix form")),
        Paragraph(fill(message, X=_X, y=_Y)),
        Equation([row(gram @ beta, "=", moments, "⇒", beta, "=", gram**-1 @ moments)]),
        *([Paragraph(fill(weights, W=_W))] if figures.is_weighted else []),
    ]


def too_large(figures: Quantities) -> list[Item]:
    message = _(
        "The matrices are written out for up to {limit} coefficients, and this model has {count}."
        " summary() lists the estimates and their tests. The steps that need no matrix follow."
    )
    sentence = message.format(limit=MOST_COEFFICIENTS, count=len(figures.columns))
    return [*general_solution(figures), Paragraph(sentence)]


def dot(*values: Any) -> Any:
    """The rule a₁·b₁ + a₂·b₂ + ⋯, from a₁, b₁, a₂, b₂ and so on. An odd first value is added."""
    start = len(values) % 2
    pairs = zip(values[start::2], values[start + 1 :: 2], strict=True)
    terms = [*values[:start], *(a * b for a, b in pairs)]
    return added(terms) if isinstance(terms[0], Math) else sum(terms)


def paired(first: list[Quantity], second: list[Quantity]) -> list[Quantity]:
    return [each for pair in zip(first, second, strict=True) for each in pair]


def matrix_form(figures: Quantities) -> list[Item]:
    rows, indices = figures.rows, figures.indices
    gram_symbol, moments_symbol = _products(figures)
    gram, inverse = rows.sums[1:-1, 1:-1], figures.inverse
    values = np.array([[entry.value for entry in line] for line in inverse])
    moments = [
        Quantity(sym("v")[k], value, is_data=True)
        for k, value in zip(indices, rows.sums[1:-1, -1].tolist(), strict=True)
    ]
    steps = [
        Step(b, dot, paired(line, moments), total(sym("c")[row(j, "k")] @ sym("v")["k"]))
        for j, b, line in zip(indices, figures.coefficients, inverse, strict=True)
    ]

    def inverse_digits() -> int:
        return max(max(entry.least, entry.taken) for line in inverse for entry in line)

    def gram_block() -> Equation:
        # Inverting loses about as many digits as the largest variance inflation has.
        lost = math.ceil(math.log10(np.max(np.diag(gram) * np.diag(values)))) + 1
        return Equation([gram_symbol, _matrix(gram, min(inverse_digits() + lost, MOST_DIGITS))])

    data = [*zip(*map(cells, rows.x.T), strict=True)]
    gap = (sym("⋮"),)
    inverting = _(
        "Invert the first with a calculator's matrix mode or a spreadsheet. Each coefficient is"
        " then one row of {C} times {v}."
    )
    return [
        *general_solution(figures),
        Equation([_X, matrix(with_gap(rows, data, gap * len(indices)))]),
        Equation([_Y, matrix(with_gap(rows, [*zip(cells(rows.y))], gap))]),
        Paragraph(_("Each entry of the two products is a sum over all the rows.")),
        gram_block,
        lambda: Equation([_V, moments_symbol, matrix([written(v.to(v.taken))] for v in moments)]),
        Heading(_("The coefficients")),
        Paragraph(fill(inverting, C=_C, v=_V)),
        lambda: Equation([_C, gram_symbol**-1, _matrix(values, inverse_digits())]),
        *steps,
    ]


def _matrix(values: Floats, digits: int) -> Math:
    return matrix([written(rounded(value, digits)) for value in line] for line in values.tolist())
