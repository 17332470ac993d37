"""The coefficients of a straight line, of a line through the origin, and of a mean alone."""

import operator
from collections.abc import Mapping

from reta.document import Equation, Heading, Paragraph
from reta.document.maths import bar, hat, name, num, sym, total
from reta.equation.linear import added, coefficient_digits, equation
from reta.inference.given_sums import GivenSums
from reta.messages import _
from reta.prose.by_hand.quantities import LineSums, Quantities, X, Y, deviations
from reta.prose.by_hand.sheet import Item, Quantity, Step, asked_digits, given, root, stated
from reta.prose.by_hand.tables import WorkedColumn, summed, table, weight_column

_SYMBOLS = {
    "x": total(X),
    "y": total(Y),
    "xx": total(X**2),
    "xy": total(X @ Y),
    "yy": total(Y**2),
    "sd_x": sym("s")[name("x")],
    "sd_y": sym("s")[name("y")],
    "r": sym("r"),
}


def fitted_equation(figures: Quantities) -> Equation:
    """In the data's own names, or with the digits that were asked for in the worksheet's."""
    if (digits := asked_digits()) is None or not figures.is_written_out:
        return Equation([equation(figures.fit)])
    digits = coefficient_digits(figures.fit, min(digits, 14))
    terms = [num(b.value, digits) for b in figures.coefficients]
    for place, j in enumerate(figures.indices):
        if j:
            terms[place] = terms[place] * (sym("x") if figures.line else sym("x")[j])
    return Equation([hat("y"), added(terms)])


def _plain_columns(figures: Quantities, *columns: WorkedColumn) -> list[WorkedColumn]:
    """With weights, x and y get columns of their own beside the weighted ones."""
    return [*weight_column(figures), *columns] if figures.is_weighted else []


def mean_alone(figures: Quantities) -> list[Item]:
    rows = figures.rows
    columns = [
        *_plain_columns(figures, WorkedColumn(Y, rows.y)),
        summed(figures, Y, rows.y, figures.sum_y),
    ]
    return [
        Heading(_("The mean")),
        Paragraph(_("With no predictor, the least-squares estimate is the mean of the response.")),
        table(rows, columns),
        Step(figures.coefficients[0], operator.truediv, [figures.sum_y, figures.weight]),
    ]


def through_origin(figures: Quantities, line: LineSums) -> list[Item]:
    rows, x = figures.rows, figures.rows.x[:, 0]
    columns = [
        *weight_column(figures),
        WorkedColumn(X, x),
        WorkedColumn(Y, rows.y),
        summed(figures, X @ Y, x * rows.y, line.sxy),
        summed(figures, X**2, x * x, line.sxx),
        summed(figures, Y**2, rows.y**2, figures.sum_of(Y**2, rows.sums[2, 2])),
    ]
    return [
        Heading(_("The table of sums")),
        table(rows, columns),
        Heading(_("The slope")),
        Paragraph(_("The line must pass through the origin, so no mean is subtracted.")),
        Step(figures.coefficients[0], operator.truediv, [line.sxy, line.sxx]),
    ]


def from_rows(figures: Quantities, line: LineSums) -> tuple[list[Item], list[Item]]:
    """The steps to the line, and its sums again by the deviations, unless they needed those."""
    rows, x, y = figures.rows, figures.rows.x[:, 1], figures.rows.y
    terms = {"x": X, "y": Y, "xy": X @ Y, "xx": X**2, "yy": Y**2}
    values = x, y, x * y, x * x, y * y
    totals = rows.sums[[0, 0, 2, 2, 3], [2, 3, 3, 2, 3]]
    sums = {key: figures.sum_of(terms[key], each) for key, each in zip(terms, totals, strict=True)}
    columns = [
        *_plain_columns(figures, WorkedColumn(X, x), WorkedColumn(Y, y)),
        *(summed(figures, terms[k], v, sums[k]) for k, v in zip(terms, values, strict=True)),
    ]
    sums["n"] = figures.weight
    squares = _centred_sums(figures, line, sums)
    items: list[Item] = [Heading(_("The table of sums")), table(rows, columns)]
    items += [*_means(figures, line, sums), Heading(_("The sums about the means"))]
    again: list[Item] = []
    if all(step.can_be_redone for step in squares):
        items += squares
        message = _("Measuring each value from its mean leads to the same sums, and the same line.")
        again = [Heading(_("The same sums, from the deviations")), Paragraph(message)]
        again += _deviations(figures, line)
    else:
        message = _(
            "With these numbers the subtractions in the formula of the sums cancel more digits than"
            " a calculator holds. The deviations from the means, below, avoid that."
        )
        items += [Paragraph(message), *_deviations(figures, line)]
    slope = Step(figures.coefficients[1], operator.truediv, [line.sxy, line.sxx])
    return [*items, *_coefficients(figures, line, slope)], again


def from_given(figures: Quantities, line: LineSums, typed: GivenSums) -> list[Item]:
    assert line.mean_x
    own = {"n": figures.n, "mean_x": line.mean_x, "mean_y": figures.mean_y}
    own |= {"sxx": line.sxx, "sxy": line.sxy, "syy": figures.syy}
    sums = {
        key: own.get(key) or given(_SYMBOLS[key], float(value))
        for key, value in typed.given.items()
    }
    items: list[Item] = [Heading(_("What is given")), *map(stated, sums.values())]
    items += _means(figures, line, sums)
    if typed.n and (squares := _centred_sums(figures, line, sums)):
        items += [Heading(_("The sums about the means")), *squares]
    slope = Step(figures.coefficients[1], operator.truediv, [line.sxy, line.sxx])
    if sums.keys() >= {"r", "sd_x", "sd_y"}:
        inputs = [sums["r"], sums["sd_y"], sums["sd_x"]]
        slope = Step(slope.result, lambda r, y, x: r * (y / x), inputs)
    elif "r" in sums and not typed.n:
        items += _centred_sums(figures, line, sums)
    return [*items, *_coefficients(figures, line, slope)]


def _means(figures: Quantities, line: LineSums, sums: Mapping[str, Quantity]) -> list[Step]:
    assert line.mean_x
    means = {"x": line.mean_x, "y": figures.mean_y}
    return [Step(means[a], operator.truediv, [sums[a], sums["n"]]) for a in "xy" if a in sums]


def _centred_sums(figures: Quantities, line: LineSums, sums: Mapping[str, Quantity]) -> list[Step]:
    """Sxx, Syy and Sxy, each from whichever `sums` there are."""
    assert line.mean_x
    means, steps = {"x": line.mean_x, "y": figures.mean_y}, []
    for a, result in (("x", line.sxx), ("y", figures.syy)):
        if f"sd_{a}" in sums:
            steps.append(Step(result, lambda n, s: (n - 1) * s**2, [sums["n"], sums[f"sd_{a}"]]))
        elif a + a in sums and a in sums:
            inputs = [sums[a + a], sums[a], sums["n"]]
            steps.append(Step(result, lambda xx, x, n: xx - x**2 / n, inputs))
        elif a + a in sums:
            inputs = [sums[a + a], sums["n"], means[a]]
            steps.append(Step(result, lambda xx, n, x: xx - n * x**2, inputs))
    if "r" in sums:
        inputs = [sums["r"], line.sxx, figures.syy]
        steps.append(Step(line.sxy, lambda r, xx, yy: r * root(xx * yy), inputs))
    elif sums.keys() >= {"xy", "x", "y"}:
        inputs = [sums[key] for key in ("xy", "x", "y", "n")]
        steps.append(Step(line.sxy, lambda xy, x, y, n: xy - x * y / n, inputs))
    elif "xy" in sums:
        inputs = [sums["xy"], sums["n"], *means.values()]
        steps.append(Step(line.sxy, lambda xy, n, x, y: xy - n * x * y, inputs))
    return steps


def _coefficients(figures: Quantities, line: LineSums, slope: Step) -> list[Item]:
    assert line.mean_x
    inputs = [figures.mean_y, slope.result, line.mean_x]
    return [
        Heading(_("The slope")),
        slope,
        Heading(_("The intercept")),
        Paragraph(_("The line passes through the point of the two means.")),
        Step(figures.coefficients[0], lambda y, b, x: y - b * x, inputs),
    ]


def _deviations(figures: Quantities, line: LineSums) -> list[Item]:
    assert line.mean_x
    dx, dy = deviations(figures.rows.x[:, 1], line.mean_x.value), figures.y_deviations
    across, up = X - bar("x"), Y - bar("y")
    zero = None if figures.is_weighted else Quantity(num(0), 0.0)
    products = [
        (across**2, dx * dx, line.sxx),
        (up**2, dy * dy, figures.syy),
        (across @ up, dx * dy, line.sxy),
    ]
    columns = [WorkedColumn(across, dx, zero), WorkedColumn(up, dy, zero)]
    return [
        table(figures.rows, [*columns, *(summed(figures, *each) for each in products)]),
        *(stated(result, total(figures.weighted(term))) for term, _values, result in products),
    ]
