"""From the coefficients to the residuals, the sums of squares, σ and R²."""

import operator

from reta.document import Heading, Paragraph, fill
from reta.document.maths import bar, hat, name, num, row, sym, total
from reta.inference.goodness import goodness
from reta.messages import _, pgettext
from reta.prose.by_hand.matrices import dot, paired
from reta.prose.by_hand.quantities import FITTED, E, Quantities, X, Y, deviations
from reta.prose.by_hand.sheet import Item, Quantity, Step, root, stated
from reta.prose.by_hand.tables import WorkedColumn, summed, table, weight_column


def residuals(figures: Quantities) -> list[Item]:
    rows, line = figures.rows, figures.line
    e = rows.residuals * (abs(rows.residuals) > 1e-14 * abs(rows.residuals).max())
    fitted = deviations(rows.y, e)
    adds_to_zero = figures.has_intercept and not figures.is_weighted
    columns = [
        *weight_column(figures),
        *([WorkedColumn(X, rows.x[:, -1])] if line else []),
        WorkedColumn(Y, rows.y),
        WorkedColumn(FITTED, fitted),
        WorkedColumn(E, e, Quantity(num(0), 0.0) if adds_to_zero else None),
        summed(figures, E**2, e**2, figures.residual_ss),
    ]
    if line is None or line.mean_x is None:  # otherwise it is known already, as Syy
        squares = figures.y_deviations**2
        columns.append(summed(figures, figures.total_term, squares, figures.total_ss))
    number = int(rows.numbers[0])
    first = Quantity(hat("y")[number], float(fitted[0]))
    observed = Quantity(sym("y")[number], float(rows.y[0]), is_data=True)
    message = _(
        "The equation gives each row's fitted value, and the residual is the observed value minus"
        " the fitted one. For row {row}:"
    )
    return [
        Heading(_("Fitted values and residuals")),
        Paragraph(message.format(row=number)),
        *_fitted_value(figures, first, number),
        Step(Quantity(sym("e")[number], float(e[0])), operator.sub, [observed, first]),
        table(rows, columns),
    ]


def _fitted_value(figures: Quantities, fitted: Quantity, number: int) -> list[Item]:
    values, coefficients = figures.rows.x[0].tolist(), figures.coefficients
    start = int(figures.has_intercept)
    if len(values) <= start:
        return [stated(fitted)]
    symbols = [sym("x")[j] for j in figures.indices[start:]]
    if len(symbols) == 1:
        symbols = [sym("x")[number]]
    inputs = paired(
        coefficients[start:],
        [Quantity(*each, is_data=True) for each in zip(symbols, values[start:], strict=True)],
    )
    return [Step(fitted, dot, [*coefficients[:start], *inputs])]


def sums_of_squares(figures: Quantities) -> list[Item]:
    whole, model, left = figures.total_ss, figures.model_ss, figures.residual_ss
    if figures.has_intercept:
        message = _(
            "The variation of the response about its mean splits into the part the model accounts"
            " for and the part left in the residuals."
        )
    else:
        message = _(
            "With no intercept, the variation is measured from zero, not from the mean. It splits"
            " into the part the model accounts for and the part left in the residuals."
        )
    items: list[Item] = [Heading(_("The sums of squares")), Paragraph(message)]
    squares, line = total(figures.weighted(E**2)), figures.line
    also = [figures.syy.symbol] if line and line.mean_x else []
    items.append(stated(whole, total(figures.weighted(figures.total_term)), *also))
    if line is None:
        return [*items, stated(left, squares), Step(model, operator.sub, [whole, left])]
    slope = figures.coefficients[-1]
    explained = (FITTED - bar("y")) ** 2 if figures.has_intercept else FITTED**2
    formula = row(total(figures.weighted(explained)), "=", slope.symbol * line.sxy.symbol)
    rest = Step(left, operator.sub, [whole, model], row(squares, "=", whole.symbol - model.symbol))
    return [
        *items,
        Step(model, operator.mul, [slope, line.sxy], formula),
        rest if rest.can_be_redone else stated(left, squares),
    ]


def quality(figures: Quantities) -> list[Item]:
    """σ and R², as far as they are defined."""
    fit, n, count = figures.fit, figures.n, len(figures.columns)
    items: list[Item] = []
    if fit.df_residual:
        message = _(
            "Each estimated coefficient costs one degree of freedom, which leaves {df} for the"
            " residual standard deviation."
        )
        items += [
            Paragraph(message.format(df=fit.df_residual)),
            Step(figures.sigma, lambda ss, n: root(ss / (n - count)), [figures.residual_ss, n]),
        ]
    good, start = goodness(fit), int(figures.has_intercept)
    if good.df_model and figures.total_ss.value:
        r2 = Quantity(sym("R") ** 2, good.r_squared if figures.model_ss.value else 0.0)
        message = _("The coefficient of determination, {r2}, is the model's share of the total.")
        items += [
            Paragraph(fill(message, r2=r2.symbol)),
            Step(r2, operator.truediv, [figures.model_ss, figures.total_ss]),
        ]
        if fit.df_residual:
            symbol = r2.symbol[name(pgettext("symbol", "adj"))]
            items.append(
                Step(
                    Quantity(symbol, round(good.adj_r_squared, 14) + 0.0),
                    lambda left, whole, n: (
                        1 - (left / (n - count)) / (whole / (n - 1 if start else n))
                    ),
                    [figures.residual_ss, figures.total_ss, n],
                )
            )
    return [Heading(_("How closely the model fits")), *items] if items else []
