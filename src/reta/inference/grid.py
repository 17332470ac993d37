"""The reference grid: rows of the design at chosen values of the predictors.

Whatever is not chosen is averaged over: a number is held at its mean, and the levels of a factor
get equal weights (Searle, Speed and Milliken 1980).
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reta.data.columns import Batch, Column, Factor, Floats, Ints
from reta.design.block import Block
from reta.design.design import Design
from reta.design.frame import columns_in, numeric
from reta.design.parts import Categorical, Part
from reta.estimate import Estimate
from reta.formula.evaluate import evaluate
from reta.formula.syntax import Expr, Name, columns_of
from reta.formula.values import as_factor
from reta.inference.combination import Combination
from reta.inference.robust.sandwich import Sandwich
from reta.inference.sampling import taken


@dataclass(frozen=True)
class Predictor:
    """What can be set on its own: a column of the data, or a variable that shares none.

    A factor's values are its codes.
    """

    expr: Expr
    levels: tuple[str, ...] = ()
    places: tuple[int, ...] = ()  # a variable's, in a block's codes or as a product of its numbers

    def of(self, block: Block) -> Floats:
        if self.places:
            held = block.codes if self.levels else block.numbers
            return np.asarray(math.prod(held[place] for place in self.places), np.float64)
        column = block.columns[columns_of(self.expr)[0]]
        if isinstance(column, Factor):
            return column.positions(self.levels).astype(np.float64)
        return column

    def put(self, block: Block, values: Floats) -> None:
        """Give a variable these values. An even power is NaN where they are negative."""
        first = self.places[0]
        if self.levels:
            block.codes[first] = values.astype(np.intp)
            return
        power = self.places.count(first)
        sign = np.where(values < 0, -1 if power % 2 else np.nan, 1)
        block.numbers[first] = sign * np.abs(values) ** (1 / power)


Settings = Mapping[Predictor, Floats]  # each with a value for every row


@dataclass(frozen=True, eq=False)
class ReferenceGrid:
    """A model as a function of its predictors.

    Numbers are set by column, so that x moves log(x) and x² together. A variable among `whole`,
    such as log(x), is instead set directly.
    """

    fit: Estimate
    whole: Collection[Expr] = ()

    @cached_property
    def _design(self) -> Design:
        return self.fit.design.for_prediction()

    @cached_property
    def predictors(self) -> tuple[Predictor, ...]:
        """Everything that the fitted value depends on, the columns of offsets included."""
        design, text = self.fit.design, self.fit.observed.levels
        found: list[Predictor] = []
        for variable in (*design.formula.predictors, *design.formula.offsets):
            kind = design.variables.get(variable)
            if isinstance(kind, Categorical) and not design.is_shared(variable):
                found.append(Predictor(variable, kind.levels, (kind.place,)))
            elif kind and not isinstance(kind, Categorical) and variable in self.whole:
                found.append(Predictor(variable, (), kind.monomials[0]))
            else:
                for name in columns_of(variable):
                    is_logical = design.roles.get(name) == "logical"
                    levels = text[name].in_order(is_logical) if name in text else ()
                    found.append(Predictor(Name(name), levels))
        return tuple(dict.fromkeys(found))

    def block(self, values: Settings, size: int) -> Block:
        """The rows where the model is defined, under their own numbers. Give every predictor."""
        design = self._design
        columns = {
            columns_of(each.expr)[0]: self._column(each, given)
            for each, given in values.items()
            if not each.places
        }
        batch = Batch(0, size, columns)
        inputs = {
            expr: columns_in(expr, evaluate(expr, batch, design.learned), size)
            for expr in design.inputs
            if all(name in columns for name in columns_of(expr))
        }
        bases = [(design.inputs[i], column) for i, column in design.bases]
        numbers = [numeric(e, inputs[e][c]) if e in inputs else np.ones(size) for e, c in bases]
        codes = [
            as_factor(inputs[v][0]).positions(factor.levels) if v in inputs else _zeros(size)
            for v, factor in design.factors.items()
        ]
        offset = sum((numeric(e, inputs[e][0]) for e in design.formula.offsets), np.zeros(size))
        block = Block(range(size), 0, numbers, codes, np.zeros(size), offset, None, {})
        for each, given in values.items():
            if each.places:
                each.put(block, given)
        checks = [*map(np.isfinite, [offset, *numbers]), *(each >= 0 for each in codes)]
        return taken(block, np.flatnonzero(np.logical_and.reduce(checks)))

    def _column(self, predictor: Predictor, values: Floats) -> Column:
        if not predictor.levels:
            return values
        kind = self.fit.observed.levels[columns_of(predictor.expr)[0]].kind
        return replace(kind, codes=values.astype(np.intp), levels=predictor.levels)

    def at(self, chosen: Settings, sandwich: Sandwich | None = None) -> Combination:
        """The fitted value at each row of `chosen`, averaged over the other predictors."""
        size = max(map(len, chosen.values()), default=1)
        others = [each for each in self.predictors if each not in chosen]
        # A factor of the model is averaged term by term. A column of text can reach a term in any
        # way, so its levels are listed.
        listed = [each for each in others if each.levels and not each.places]
        count = math.prod(len(each.levels) for each in listed)
        cells = np.indices([len(each.levels) for each in listed], np.float64).reshape(-1, count)
        values = {each: np.repeat(given, count) for each, given in chosen.items()}
        values |= {each: np.tile(codes, size) for each, codes in zip(listed, cells, strict=True)}
        for each in others:
            if not each.levels:
                values[each] = np.full(size * count, self.fit.mean(columns_of(each.expr)[0]))
        block = self.block(values, size * count)
        averaged = {each.places[0] for each in others if each.levels and each.places}
        rows = np.full((size * count, len(self._design.names) + 1), np.nan)
        for part in self._design.parts:
            rows[block.index[:, None], list(part.columns)] = part_rows(part, block, averaged)
        rows[block.index, -1] = block.offset
        means = rows.reshape(size, count, -1).mean(1)
        return Combination(self.fit, means[:, :-1], means[:, -1], sandwich)


def _zeros(size: int) -> Ints:
    return np.zeros(size, np.intp)


def part_rows(part: Part, block: Block, averaged: Collection[int] = ()) -> Floats:
    """A part's columns of the model matrix, averaged over the factors at the places `averaged`."""
    size = len(block)
    rows = np.ones((size, 1))
    for base in part.monomial:
        rows = rows * block.numbers[base][:, None]
    for coding in part.codings:
        if coding.factor in averaged:
            weights = np.full((size, coding.levels), 1 / coding.levels)
        else:
            weights = np.equal.outer(block.codes[coding.factor], np.arange(coding.levels)) * 1.0
        coded = coding.to_columns(weights, 1)
        rows = (coded[:, :, None] * rows[:, None, :]).reshape(size, coding.width * rows.shape[1])
    return rows
