"""Standard errors, the t tests, the analysis of variance, and why t² is F."""

import operator

from reta.document import Equation, Heading, Paragraph, Table, Text, fill, p_value
from reta.document.maths import name, row, sym
from reta.equation.linear import p_maths
from reta.inference.coefficients import estimates
from reta.inference.goodness import goodness
from reta.messages import _, ngettext, pgettext
from reta.prose.by_hand.figures import Figures
from reta.prose.by_hand.line import Line
from reta.prose.by_hand.sheet import Item, Quantity, Rule, Step, root
from reta.prose.by_hand.tables import entry

Error = tuple[Rule, list[Quantity]]
"""How a standard error follows from σ and further quantities."""


def errors_of_line(figures: Figures, line: Line) -> list[Error]:
    slope: Error = (lambda s, xx: s / root(xx), [line.sxx])
    if line.mean_x is None:
        return [slope]
    inputs = [figures.weight, line.mean_x, line.sxx]
    return [(lambda s, n, x, xx: s * root(1 / n + x**2 / xx), inputs), slope]


def error_of_mean(figures: Figures) -> list[Error]:
    return [(lambda s, n: s / root(n), [figures.weight])]


def errors_of_matrix(diagonal: list[Quantity]) -> list[Error]:
    return [(lambda s, c: s * root(c), [each]) for each in diagonal]


def tests(figures: Figures, errors: list[Error], line: Line | None) -> list[Item]:
    """`errors` has an entry for each coefficient, or is empty to leave the t tests out."""
    fit, found = figures.fit, estimates(figures.fit)
    message = ngettext(
        "To test whether a coefficient is zero, divide it by its standard error. The p-value is the"
        " area in both tails of Student's t distribution with {df} degree of freedom.",
        "To test whether a coefficient is zero, divide it by its standard error. The p-value is the"
        " area in both tails of Student's t distribution with {df} degrees of freedom.",
        fit.df_residual,
    )
    items: list[Item] = []
    if errors:
        items += [Heading(_("The t tests")), Paragraph(message.format(df=fit.df_residual))]
    statistics = []
    for place, (rule, inputs) in enumerate(errors):
        b, column = figures.coefficients[place], figures.columns[place]
        se = Quantity(name(pgettext("symbol", "SE"))(b.symbol), float(found.se[column]))
        t = Quantity(sym("t")[figures.indices[place]], b.value / se.value)
        statistics.append(t)
        items += [
            Step(se, rule, [figures.sigma, *inputs]),
            Step(t, operator.truediv, [b, se]),
            Equation([p_maths(float(found.p[column]))]),
        ]
    if goodness(fit).df_model:
        items += _analysis_of_variance(figures, (line, statistics[-1]) if line else None)
    return items


def _analysis_of_variance(figures: Figures, slope: tuple[Line, Quantity] | None) -> list[Item]:
    good, model, left = goodness(figures.fit), figures.model_ss, figures.residual_ss
    model_ms = Quantity(name(pgettext("symbol", "MSMod")), model.value / good.df_model)
    left_ms = Quantity(name(pgettext("symbol", "MSRes")), left.value / good.df_residual)
    f = Quantity(sym("F"), good.f_statistic if model.value else 0.0)
    count = len(figures.columns)

    def shown(*quantities: Quantity) -> list[Text]:
        return [entry(each.shown) for each in quantities]

    def summary() -> Table:
        df_model, df = good.df_model, good.df_residual
        return Table(
            header=[
                pgettext("anova", "Source"),
                pgettext("anova", "df"),
                pgettext("anova", "Sum of squares"),
                pgettext("anova", "Mean square"),
                sym("F"),
                sym("p"),
            ],
            rows=[
                [
                    *(pgettext("anova", "Model"), str(df_model), *shown(model, model_ms, f)),
                    p_value(good.p_value),
                ],
                [pgettext("anova", "Residuals"), str(df), *shown(left, left_ms), "", ""],
            ],
            total=[
                *(pgettext("anova", "Total"), str(df_model + df), *shown(figures.total_ss)),
                *("", "", ""),
            ],
        )

    message = _(
        "A mean square is a sum of squares over its degrees of freedom. F compares the model's with"
        " the residuals', and its p-value is the area in the upper tail of the F distribution."
    )
    items: list[Item] = [
        Heading(_("The analysis of variance")),
        Paragraph(message),
        Step(model_ms, lambda ss: ss / good.df_model, [model]),
        Step(left_ms, lambda ss, n: ss / (n - count), [left, figures.n]),
        Step(f, operator.truediv, [model_ms, left_ms]),
        summary,
    ]
    if slope is None:
        return items
    (line, t), b, sigma = slope, figures.coefficients[-1].symbol, figures.sigma.symbol
    message = _(
        "With one predictor, both tests ask whether the slope is zero. They must agree, because"
        " {model} and {error}:"
    )
    reasons = {
        "model": row(model_ms.symbol, "=", b**2 * line.sxx.symbol),
        "error": row(left_ms.symbol, "=", sigma**2),
    }
    ratio = model_ms.symbol / left_ms.symbol
    return [
        *items,
        Heading(_("Why t² equals F")),
        Paragraph(fill(message, **reasons)),
        Equation([t.symbol**2, b**2 * line.sxx.symbol / sigma**2, ratio, f.symbol]),
        Step(f, lambda t: t**2, [t]),
    ]
