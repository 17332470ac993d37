"""What a worksheet says before any arithmetic: the model, its symbols and the rows it used."""

import numpy as np

from reta.document import Block, Bullets, Equation, Heading, Paragraph, Text, fill
from reta.document.maths import Math, parens, row, sym, total
from reta.equation.linear import added, column_maths, net_response, notation
from reta.messages import _, listing
from reta.prose.by_hand.quantities import MOST_COEFFICIENTS, E, Quantities, W, X, Y


def opening(figures: Quantities) -> list[Block]:
    predictors = _predictors(figures)
    terms = [sym("β")[0]] if figures.has_intercept else []
    terms += [sym("β")[j] @ symbol for j, (symbol, _column) in enumerate(predictors, 1)]
    if len(figures.columns) > MOST_COEFFICIENTS:
        terms.append(sym("⋯"))
    mean = added(terms)
    error = Y - mean if len(terms) < 2 else row(Y, "−", parens(mean))
    criterion = total(figures.weighted(parens(error, pair="[]") ** 2))
    blocks: list[Block] = [
        Heading(_("The model and the data")),
        Equation([Y, mean + E]),
        Bullets(_legend(figures, predictors)),
        *([] if figures.sums else [Paragraph(" ".join(_rows_used(figures)))]),
        Paragraph(
            _(
                "Least squares chooses the coefficients that make the sum of squared residuals"
                " as small as it can be:"
            )
        ),
        Equation([figures.residual_ss.symbol, criterion]),
    ]
    if figures.has_intercept and len(predictors) == 1 == len(terms) - 1:
        message = _(
            "At the minimum both derivatives are zero. Solving them gives the formulas below."
        )
        blocks.append(Paragraph(message))
        for j, term in enumerate([parens(error, pair="[]"), X @ parens(error, pair="[]")]):
            slope = row(sym("∂"), figures.residual_ss.symbol) / (sym("∂") @ sym("β")[j])
            blocks.append(Equation([slope, row("−", 2, total(figures.weighted(term))), 0]))
    return blocks


def _predictors(figures: Quantities) -> list[tuple[Math, int]]:
    """The symbol and the column of each predictor that is written out."""
    columns = figures.columns[figures.has_intercept :]
    if len(columns) == 1:
        return [(X, columns[0])]
    shown = columns if len(figures.columns) <= MOST_COEFFICIENTS else columns[:2]
    return [(sym("x")[row("i", j)], column) for j, column in enumerate(shown, 1)]


def _legend(figures: Quantities, predictors: list[tuple[Math, int]]) -> list[Text]:
    fit = figures.fit
    if fit.formula.offsets:
        response = _(
            "{symbol} is {name}, the response less the offset. Add the offset back to the fitted"
            " values below to get those of fitted()."
        )
    else:
        response = _("{symbol} is {name}, the response.")
    items: list[Text] = [fill(response, symbol=Y, name=net_response(fit))]
    message = (
        _("{symbol} is {name}, the predictor.")
        if len(predictors) == 1
        else _("{symbol} is {name}.")
    )
    items += [fill(message, symbol=s, name=column_maths(fit.design, c)) for s, c in predictors]
    if figures.is_weighted:
        items.append(fill(_("{symbol} is the row's weight."), symbol=W))
    return [*items, *notation(fit)]


def _rows_used(figures: Quantities) -> list[str]:
    fit, counts = figures.fit, figures.fit.solution.counts
    sentences = [_("Every sum runs over the rows fitted: n = {count}.").format(count=fit.nobs)]
    if fit.design.request.subset is not None:
        sentences.append(_("Only the rows chosen by subset take part."))
    if counts.missing:
        message = _(
            "Rows with a missing value ({count} here) are left out whole: summing each column on"
            " its own would give a different, wrong answer."
        )
        sentences.append(message.format(count=counts.missing))
    if counts.rows > counts.used:
        message = _("Rows of weight zero ({count} here) add nothing and are left out.")
        sentences.append(message.format(count=counts.rows - counts.used))
    if aliased := [fit.design.names[c] for c in np.flatnonzero(~fit.solution.kept)]:
        message = _("Columns that add nothing to the earlier ones are left out: {names}.")
        sentences.append(message.format(names=listing(aliased)))
    return sentences
