"""The prediction at given values, with the intervals for the mean and for a new observation."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from reta.data.columns import Batch
from reta.data.names import find_column
from reta.design.sample import blocks_of
from reta.document import Equation, Heading, Paragraph
from reta.document.maths import Math, hat, matrix, name, sym
from reta.estimate import Estimate
from reta.inference.interpretation.row_sums import columns_of_block
from reta.inference.new_rows import new_rows
from reta.inference.prediction import as_fitted, predictions
from reta.messages import DataError, _, listing, number, pgettext
from reta.prose.by_hand import decisions
from reta.prose.by_hand.matrices import dot, paired
from reta.prose.by_hand.quantities import Quantities, standard_error
from reta.prose.by_hand.sheet import Item, Quantity, Step, root, stated
from reta.prose.by_hand.significance import quadratic_form

_MOST_POINTS = 20


@dataclass(frozen=True)
class NewPoint:
    """Values of the predictors, their row of the model matrix, and what is predicted there."""

    label: str
    x: list[float]
    offset: float
    fit: float
    variance: float  # of the fitted value, over σ²


def new_points(fit: Estimate, columns: list[int], at: Any) -> list[NewPoint]:
    """`at` is as the new data of `predict`, or just the values if there is one predictor."""
    design = fit.design.for_prediction()
    if not (isinstance(at, Mapping) or hasattr(at, "columns")):
        if len(design.columns) != 1:
            message = _("at must give a value to each predictor by name: {names}.")
            raise DataError(message.format(names=listing(design.columns)))
        at = {design.columns[0]: at}
    given = new_rows(fit, at, None, {})
    assert given
    source = given[0]
    frame = pl.concat(source.frames())
    if not 0 < frame.height <= _MOST_POINTS:
        message = _("at takes from 1 to {limit} points. For more, use predict().")
        raise DataError(message.format(limit=_MOST_POINTS))
    spelled = {column: find_column(column, source.names) for column in design.columns}
    fitted = pl.concat(predictions(fit, source))["fit"]
    if fitted.null_count() or not fitted.is_finite().all():
        raise DataError(_("The model has no prediction at one of the points given in at."))

    def task(batch: Batch) -> list[list[float]]:
        own = {key: as_fitted(design, key, batch.columns[new]) for key, new in spelled.items()}
        rows: list[list[float]] = []
        for block in blocks_of(design, (), Batch(batch.start, batch.size, own)):
            offset = np.zeros(len(block)) if block.offset is None else block.offset
            x, variance = columns_of_block(design, columns, block), fit.evaluator(block)
            rows += np.column_stack([x, offset, variance.unscaled_variance]).tolist()
        return rows

    found = [row for rows in source.map([*spelled.values()] or source.names, task) for row in rows]
    labels = [
        listing(f"{key} = {_text(values[new])}" for key, new in spelled.items())
        for values in frame.iter_rows(named=True)
    ]
    return [
        NewPoint(label, row[:-2], row[-2], value, row[-1])
        for label, row, value in zip(labels, found, fitted, strict=True)
    ]


def _text(value: object) -> str:
    return number(value, 15) if isinstance(value, float) else str(value)


def prediction(
    figures: Quantities, point: NewPoint, level: float | None, is_logged: bool
) -> list[Item]:
    """Without a `level`, the prediction alone. `is_logged` takes each result back from log y."""
    fitted, start = Quantity(hat("y")[0], point.fit), int(figures.has_intercept)
    symbols = [sym("x")[0] if figures.line else sym("x")[j] for j in figures.indices[start:]]
    values = [Quantity(*each, is_data=True) for each in zip(symbols, point.x[start:], strict=True)]
    title = _("The prediction at {point}") if point.label else _("The prediction")
    items: list[Item] = [Heading(title.format(point=point.label))]
    inputs = [*figures.coefficients[:start], *paired(figures.coefficients[start:], values)]
    if not values or not figures.is_written_out:
        items.append(stated(fitted))
    elif figures.fit.formula.offsets:
        offset = Quantity(name("offset"), point.offset, is_data=True)
        items.append(Step(fitted, lambda o, *others: dot(*others) + o, [offset, *inputs]))
    else:
        items.append(Step(fitted, dot, inputs))
    if is_logged:
        items += [Paragraph(_("The exponential takes it back to the curve:")), _unlogged(fitted)]
    if level is None:
        return items
    critical, lines = decisions.critical_t(figures.fit.df_residual, level)
    before, of_mean, of_new = _errors(figures, point, values, fitted.symbol)
    mean = _("The {level} confidence interval for the mean response there is {interval}.")
    if is_logged:
        mean = _("The {level} confidence interval for the curve there is {interval}.")
    new = _("The {level} prediction interval for one new observation there is {interval}.")
    adds = _(
        "A new observation also has its own error about the mean, which adds 1 under the root."
    )
    if figures.is_weighted:
        adds = _(
            "A new observation of weight 1 also has its own error, which adds 1 under the root."
        )
    items += [*lines, *before]
    for opening, step, message in (
        ([Heading(_("The interval for the mean"), 2)], of_mean, mean),
        ([Heading(_("The interval for a new observation"), 2), Paragraph(adds)], of_new, new),
    ):
        items += [*opening, step]
        ends = decisions.limits(fitted, critical, step.result)
        if is_logged:
            items += ends
            ends = _unlogged(ends[0].result), _unlogged(ends[1].result)
        items += decisions.interval(message, ends, level)
    return items


def exponential(value: Math | Decimal) -> Math | Decimal:
    return sym("e") ** value if isinstance(value, Math) else value.exp()


def _unlogged(logged: Quantity) -> Step:
    if abs(logged.value) > 700:
        raise DataError(_("The model has no prediction at one of the points given in at."))
    result = Quantity(name("exp")(logged.symbol), math.exp(logged.value))
    return Step(result, exponential, [logged])


def _errors(
    figures: Quantities, point: NewPoint, values: list[Quantity], fitted: Math
) -> tuple[list[Item], Step, Step]:
    """What both standard errors need, that of the mean, and that of a new observation."""
    sigma, line = figures.sigma, figures.line
    mean = Quantity(standard_error(fitted), sigma.value * math.sqrt(point.variance))
    symbol = standard_error(name(pgettext("symbol", "new")))
    new = Quantity(symbol, sigma.value * math.sqrt(1 + point.variance))
    if line and line.mean_x:
        inputs = [sigma, figures.weight, values[0], line.mean_x, line.sxx]
        return (
            [],
            Step(mean, lambda s, n, x, m, xx: s * root(1 / n + (x - m) ** 2 / xx), inputs),
            Step(new, lambda s, n, x, m, xx: s * root(1 + 1 / n + (x - m) ** 2 / xx), inputs),
        )
    h, vector = Quantity(sym("h")[0], point.variance), sym("x", bold=True)[0]
    before: list[Item]
    if line:
        before = [Step(h, lambda x, xx: x**2 / xx, [values[0], line.sxx])]
    else:
        before = [stated(h, quadratic_form(figures, vector))]
        if figures.is_written_out:
            entries = [Quantity(vector, value, is_data=True).shown for value in point.x]
            before.insert(0, Equation([vector ** name("T"), matrix([entries])]))
    return (
        before,
        Step(mean, lambda s, h: s * root(h), [sigma, h]),
        Step(new, lambda s, h: s * root(1 + h), [sigma, h]),
    )
