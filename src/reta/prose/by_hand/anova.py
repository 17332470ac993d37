"""The analysis of variance with its F test, and why t² is F."""

import operator

from reta.document import Equation, Heading, Paragraph, Table, Text, fill, p_value
from reta.document.maths import name, row, sym
from reta.inference.goodness import goodness
from reta.messages import _, pgettext
from reta.prose.by_hand.decisions import f_decision, hypotheses
from reta.prose.by_hand.quantities import LineSums, Quantities
from reta.prose.by_hand.sheet import Item, Quantity, Step
from reta.prose.by_hand.tables import entry


def _mean_squares(figures: Quantities) -> tuple[Quantity, Quantity, Quantity]:
    """That of the model, that of the residuals, and F."""
    good, model, left = goodness(figures.fit), figures.model_ss, figures.residual_ss
    return (
        Quantity(name(pgettext("symbol", "MSMod")), model.value / good.df_model),
        Quantity(name(pgettext("symbol", "MSRes")), left.value / good.df_residual),
        Quantity(sym("F"), good.f_statistic if model.value else 0.0),
    )


def _hypotheses(figures: Quantities) -> Item:
    slopes = [sym("β")[j] for j in figures.indices if j]
    if len(slopes) == 1:
        return hypotheses(row(slopes[0], "=", 0), row(slopes[0], "≠", 0))
    shown = slopes if len(slopes) < 4 else [slopes[0], sym("⋯"), slopes[-1]]
    null = row(*(each for slope in shown for each in (slope, "=")), 0)
    return hypotheses(null, _("at least one of them is not zero"))


def analysis_of_variance(figures: Quantities, level: float) -> list[Item]:
    good, model, left = goodness(figures.fit), figures.model_ss, figures.residual_ss
    model_ms, left_ms, f = _mean_squares(figures)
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
        " the residuals', to test:"
    )
    return [
        Heading(_("The analysis of variance")),
        Paragraph(message),
        _hypotheses(figures),
        Step(model_ms, lambda ss: ss / good.df_model, [model]),
        Step(left_ms, lambda ss, n: ss / (n - count), [left, figures.n]),
        Step(f, operator.truediv, [model_ms, left_ms]),
        summary,
        *f_decision(f, good.df_model, good.df_residual, good.p_value, level),
    ]


def t_and_f(figures: Quantities, line: LineSums) -> list[Item]:
    model_ms, left_ms, f = _mean_squares(figures)
    slope, sigma = figures.coefficients[-1], figures.sigma.symbol
    b, t = slope.symbol, Quantity(sym("t"), slope.value / figures.errors[-1].value)
    message = _(
        "With one predictor, F and the slope's two-sided t both test whether the slope is zero."
        " They must agree, because {model} and {error}:"
    )
    reasons = {
        "model": row(model_ms.symbol, "=", b**2 * line.sxx.symbol),
        "error": row(left_ms.symbol, "=", sigma**2),
    }
    ratio = model_ms.symbol / left_ms.symbol
    return [
        Heading(_("Why t² equals F")),
        Paragraph(fill(message, **reasons)),
        Equation([t.symbol**2, b**2 * line.sxx.symbol / sigma**2, ratio, f.symbol]),
        Step(f, lambda t: t**2, [t]),
    ]
