"""The coefficients of a straight line, of a line through the origin, and of a mean alone."""

import operator
from dataclasses import dataclass

from reta.document import Heading, Paragraph, fill
from reta.document.maths import Math, bar, name, num, sym, total
from reta.messages import _
from reta.prose.by_hand.figures import Figures, X, Y, deviations
from reta.prose.by_hand.sheet import Item, Quantity, Step, root, stated
from reta.prose.by_hand.tables import Column, summed, table, weight_column


@dataclass(frozen=True)
class Line:
    """What the later steps of a simple regression need. Through the origin, there is no mean."""

    sxx: Quantity
    sxy: Quantity
    mean_x: Quantity | None


def _plain_columns(figures: Figures, *columns: Column) -> list[Column]:
    """With weights, x and y get columns of their own beside the weighted ones."""
    bare = [Column(column.header, column.values) for column in columns]
    return [*weight_column(figures), *bare] if figures.is_weighted else []


def mean_alone(figures: Figures) -> list[Item]:
    rows = figures.rows
    columns = [
        *_plain_columns(figures, Column(Y, rows.y)),
        summed(figures, Y, rows.y, figures.sum_y),
    ]
    return [
        Heading(_("The mean")),
        Paragraph(_("With no predictor, the least-squares estimate is the mean of the response.")),
        table(rows, columns),
        Step(figures.coefficients[0], operator.truediv, [figures.sum_y, figures.weight]),
    ]


def through_origin(figures: Figures) -> tuple[list[Item], Line]:
    rows, x = figures.rows, figures.rows.x[:, 0]
    sxx, sxy = figures.sum_of(X**2, rows.sums[1, 1]), figures.sum_of(X @ Y, rows.sums[1, 2])
    columns = [
        *weight_column(figures),
        Column(X, x),
        Column(Y, rows.y),
        summed(figures, X @ Y, x * rows.y, sxy),
        summed(figures, X**2, x * x, sxx),
    ]
    return [
        Heading(_("The table of sums")),
        table(rows, columns),
        Heading(_("The slope")),
        Paragraph(_("The line must pass through the origin, so no mean is subtracted.")),
        Step(figures.coefficients[0], operator.truediv, [sxy, sxx]),
    ], Line(sxx, sxy, None)


def straight_line(figures: Figures) -> tuple[list[Item], Line]:
    rows, x, y = figures.rows, figures.rows.x[:, 1], figures.rows.y
    intercept, slope = figures.coefficients
    n, sum_y, mean_y = figures.weight, figures.sum_y, figures.mean_y
    sum_x = figures.sum_of(X, rows.sums[0, 2])
    sum_xx, sum_xy = figures.sum_of(X**2, rows.sums[2, 2]), figures.sum_of(X @ Y, rows.sums[2, 3])
    mean_x = Quantity(bar("x"), sum_x.value / n.value)
    # The slope's standard error is σ / √Sxx, so the model holds Sxx with none of its digits lost.
    sxx = Quantity(_centred("xx"), float(figures.fit.solution.spread[figures.columns[1]]) ** -2)
    sxy = Quantity(_centred("xy"), slope.value * sxx.value)
    sums = [
        *_plain_columns(figures, Column(X, x), Column(Y, y)),
        summed(figures, X, x, sum_x),
        summed(figures, Y, y, sum_y),
        summed(figures, X @ Y, x * y, sum_xy),
        summed(figures, X**2, x * x, sum_xx),
    ]
    from_sums = Step(
        slope,
        lambda xy, x, y, xx, n: (xy - x * y / n) / (xx - x**2 / n),
        [sum_xy, sum_x, sum_y, sum_xx, n],
    )
    cancels = _(
        "With these numbers the subtractions in the formula of the sums cancel more digits than a"
        " calculator holds. The deviations from the means, below, avoid that."
    )
    line = Line(sxx, sxy, mean_x)
    return [
        Heading(_("The table of sums")),
        table(rows, sums),
        Step(mean_x, operator.truediv, [sum_x, n]),
        Step(mean_y, operator.truediv, [sum_y, n]),
        Heading(_("The slope, from the sums")),
        from_sums if from_sums.can_be_redone else Paragraph(cancels),
        *_from_deviations(figures, line, mean_x.value),
        Heading(_("The intercept")),
        Paragraph(_("The line passes through the point of the two means.")),
        Step(intercept, lambda y, b, x: y - b * x, [mean_y, slope, mean_x]),
    ], line


def _centred(letters: str) -> Math:
    return sym("S")[name(letters)]


def _from_deviations(figures: Figures, line: Line, mean_x: float) -> list[Item]:
    dx, dy = deviations(figures.rows.x[:, 1], mean_x), figures.y_deviations
    across, up = X - bar("x"), Y - bar("y")
    zero = None if figures.is_weighted else Quantity(num(0), 0.0)
    columns = [
        Column(across, dx, zero),
        Column(up, dy, zero),
        summed(figures, across @ up, dx * dy, line.sxy),
        summed(figures, across**2, dx * dx, line.sxx),
        summed(figures, up**2, dy * dy, figures.total_ss),
    ]
    return [
        Heading(_("The slope, from the deviations")),
        Paragraph(_("Measuring each value from its mean leads to the same slope.")),
        table(figures.rows, columns),
        stated(line.sxy, total(figures.weighted(across @ up))),
        stated(line.sxx, total(figures.weighted(across**2))),
        Step(figures.coefficients[1], operator.truediv, [line.sxy, line.sxx]),
    ]


def correlation(figures: Figures, line: Line) -> list[Item]:
    inputs = [line.sxy, line.sxx, figures.total_ss]
    r = Quantity(sym("r"), line.sxy.value / line.sxx.value**0.5 / figures.total_ss.value**0.5)
    message = _("The correlation coefficient has the sign of the slope, and its square is {r2}.")
    return [
        Paragraph(fill(message, r2=sym("R") ** 2)),
        Step(r, lambda xy, xx, yy: xy / root(xx * yy), inputs),
    ]
