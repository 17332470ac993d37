"""The points of scatter plots that have no model behind them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from reta.data.columns import Batch, Column, Factor, Floats
from reta.data.source import Source
from reta.design.block import Block
from reta.design.request import Request
from reta.fit import Fit, fit
from reta.formula.argument import Levels
from reta.formula.evaluate import Knowledge, evaluate
from reta.formula.syntax import Expr, Name, columns_of
from reta.formula.values import Matrix, as_factor
from reta.inference.grid import Predictor
from reta.inference.plot_data.cloud import (
    Cloud,
    Limits,
    cloud_of,
    jittered,
    merge_each,
    row_numbers,
)
from reta.inference.plot_data.effects import MOST_GROUPS
from reta.inference.plot_data.surface import column_of
from reta.messages import FormulaError, _, listing, warn

_FINE = (2**14, 2)  # the grid for a histogram, which has no y


@dataclass(frozen=True)
class Scatter:
    """With no `x`, rows are drawn against their number."""

    x: Predictor | None
    by: tuple[Predictor, ...]
    cloud: Cloud


def scatter_data(request: Request, source: Source, window: tuple[Limits, Limits]) -> Scatter:
    # The mean of y is a model of exactly the rows that the formula would use.
    formula, variables = request.formula, request.formula.predictors
    mean = replace(formula, terms=(), intercept=True, offsets=(), variables=(), crossed_alone=())
    rows = fit(replace(request, formula=mean, required=variables), source)
    learned, also = rows.design.learned, columns_of(*variables)
    values = {v: evaluate(v, source.head(also), learned) for v in variables}
    factors = _factors(rows, [v for v in variables if isinstance(values[v], Factor)])
    numbers = [v for v in variables if not isinstance(values[v], Factor)]
    x: Predictor | None
    if len(numbers) == 1 and not isinstance(values[numbers[0]], Matrix):
        x = Predictor(numbers[0])
    elif len(names := columns_of(*numbers)) == 1:
        x = Predictor(Name(names[0]))
    elif numbers:
        message = _(
            "A scatter plot has one numeric x, and this formula has {names}. To colour by one of"
            " them, put it in factor(). To see them all, use reta.pairs."
        )
        raise FormulaError(message.format(names=listing(numbers)))
    else:
        x = max(factors, key=lambda factor: len(factor.levels), default=None)
    by = _colouring([factor for factor in factors if factor != x])
    cloud = rows.sample.reduce(partial(_points, x, by, learned, window), Cloud.merge, also)
    return Scatter(x, by, cloud)


def _factors(rows: Fit, exprs: list[Expr]) -> list[Predictor]:
    if not exprs:
        return []
    task = partial(_levels, exprs, rows.design.learned)
    found = rows.sample.reduce(task, lambda a, b: [*map(Levels.merge, a, b)], columns_of(*exprs))
    return [_factor(expr, levels) for expr, levels in zip(exprs, found, strict=True)]


def _factor(expr: Expr, found: Levels) -> Predictor:
    return Predictor(expr, found.in_order(keep_unused=found.kind.role == "logical"))


def _levels(exprs: list[Expr], learned: Knowledge, block: Block) -> list[Levels]:
    return [Levels.of(as_factor(column_of(e, learned, block.columns, len(block)))) for e in exprs]


def _colouring(factors: list[Predictor]) -> tuple[Predictor, ...]:
    if math.prod(len(factor.levels) for factor in factors) <= MOST_GROUPS:
        return tuple(factors)
    message = _(
        "The groups of {names} share one colour, because no more than {limit} colours can be told"
        " apart. Plot a subset, or merge some levels."
    )
    warn(message.format(names=listing(factor.expr for factor in factors), limit=MOST_GROUPS))
    return ()


def _points(
    x: Predictor | None,
    by: tuple[Predictor, ...],
    learned: Knowledge,
    window: tuple[Limits, Limits],
    block: Block,
) -> Cloud:
    def values(predictor: Predictor) -> Floats:
        column = column_of(predictor.expr, learned, block.columns, len(block))
        return _numbers(column, predictor.levels)

    group, groups = np.zeros(len(block), np.intp), 1
    for factor in by:
        group = group * len(factor.levels) + values(factor).astype(np.intp)
        groups *= len(factor.levels)
    across = values(x) if x else row_numbers(block)
    if x and x.levels:
        across = jittered(across, block.index, group, groups)
    return cloud_of(across, block.y, block.index, group, window=window)


def _numbers(column: Column, levels: tuple[str, ...]) -> Floats:
    return as_factor(column).positions(levels).astype(np.float64) if levels else np.asarray(column)


def pair_clouds(
    source: Source, names: Sequence[str], by: str | None
) -> tuple[tuple[Predictor, ...], dict[tuple[int, int], Cloud]]:
    """What colours the rows, and a cloud for each two columns, on the rows that have both.

    A column's cloud with itself has y = 0, and is fine enough for a histogram.
    """
    factors: tuple[Predictor, ...] = ()
    if by is not None:
        found = source.reduce([by], lambda b: Levels.of(as_factor(b.columns[by])), Levels.merge)
        factors = _colouring([_factor(Name(by), found)] if found.counts else [])
    pairs = list(combinations_with_replacement(range(len(names)), 2))

    def task(batch: Batch) -> list[Cloud]:
        index, group = np.arange(batch.size) + batch.start, np.zeros(batch.size, np.intp)
        if by is not None and factors:
            group = as_factor(batch.columns[by]).positions(factors[0].levels).astype(np.intp)
        values = [np.where(group < 0, np.nan, np.asarray(batch.columns[name])) for name in names]
        return [
            cloud_of(values[i], np.zeros(batch.size), index, group, cells=_FINE)
            if i == j
            else cloud_of(values[i], values[j], index, group, cells=(96, 96))
            for i, j in pairs
        ]

    columns = list(dict.fromkeys([*names, *([] if by is None else [by])]))
    return factors, dict(zip(pairs, source.reduce(columns, task, merge_each), strict=True))
