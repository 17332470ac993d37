"""Everything learned before the fit, frozen: it turns any batch into a Block, new data included."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import numpy as np

from reta.data.columns import Batch, Column, Factor, Floats, Ints, Mask, as_level, logical
from reta.design.block import Block
from reta.design.frame import Wanted, frame_of
from reta.design.groups import Groups
from reta.design.parts import Categorical, Numeric, Parts
from reta.design.request import Request
from reta.formula.evaluate import Knowledge
from reta.formula.syntax import Expr, columns_of
from reta.formula.terms import Formula
from reta.formula.values import as_factor
from reta.messages import DataError, _, listing, number


@dataclass(frozen=True)
class Design:
    """The columns of a model matrix, and how each is computed from the data."""

    request: Request
    learned: Knowledge
    variables: Mapping[Expr, Numeric | Categorical]  # each predictor of the formula
    inputs: tuple[Expr, ...]  # what is evaluated on a batch, each once
    bases: tuple[tuple[int, int], ...]  # an input, and which of its columns
    parts: Parts
    names: tuple[str, ...]  # of the columns of the model matrix
    spans: tuple[range, ...]  # the columns of each term
    roles: Mapping[str, str]  # the columns of the data that are not numbers, as `Factor.role`
    absorbed: tuple[Groups, ...] = ()  # the largest first. Their codes are a block's last
    predicting: bool = False  # then the response is taken as 0, and every row has weight 1

    @property
    def formula(self) -> Formula:
        return self.request.formula

    @cached_property
    def factors(self) -> dict[Expr, Categorical]:
        return {v: kind for v, kind in self.variables.items() if isinstance(kind, Categorical)}

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns of the data that a batch must hold."""
        subset = None if self.predicting else self.request.subset
        return columns_of(*self.inputs, *([subset] if subset else []))

    @property
    def no_rows(self) -> Batch:
        """An empty batch of the data, to see what kind of value an expression has."""
        columns: dict[str, Column] = dict.fromkeys(self.columns, np.empty(0))
        for name, role in self.roles.items():
            is_logical = role == "logical"
            columns[name] = (
                logical(np.empty(0, np.bool_)) if is_logical else Factor(np.empty(0, np.intp), ())
            )
        return Batch(0, 0, columns)

    @cached_property
    def _uses(self) -> Counter[str]:
        variables = *self.formula.predictors, *self.formula.offsets
        return Counter(name for variable in variables for name in columns_of(variable))

    def is_shared(self, variable: Expr) -> bool:
        """Whether another predictor or an offset uses one of this variable's columns."""
        return any(self._uses[name] > 1 for name in columns_of(variable))

    @property
    def dense_width(self) -> int:
        return len(self.parts.dense_columns)

    def for_prediction(self) -> "Design":
        """The same columns, from data that has only the predictors."""
        needed = [*(self.inputs[i] for i, _column in self.bases), *self.factors]
        inputs = tuple(dict.fromkeys([*needed, *self.formula.offsets, *self.formula.absorbed]))
        bases = tuple((inputs.index(self.inputs[i]), column) for i, column in self.bases)
        layout = self.parts, self.names, self.spans, self.roles, self.absorbed
        return Design(self.request, self.learned, self.variables, inputs, bases, *layout, True)

    @cached_property
    def _wanted(self) -> Wanted:
        """The bases, the response, the offsets and the weights, in the order of `columns`."""
        formula, weights = self.formula, self.request.weights
        fitted = [formula.response, *formula.offsets, *filter(None, [weights])]
        places = map(self.inputs.index, formula.offsets if self.predicting else fitted)
        return Wanted(self.inputs, (*self.bases, *((place, 0) for place in places)))

    def block(self, batch: Batch, also: Sequence[str] = (), in_place: bool = False) -> Block:
        """With `in_place`, the batch is of no further use, and the rows come in any order."""
        request, inputs, count = self.request, self.inputs, len(self.bases)
        subset = None if self.predicting else request.subset
        frame = frame_of(inputs, subset, batch, self.learned, self._wanted, in_place)
        kept, values, numbers = frame.kept, frame.values, frame.numbers
        rows = range(batch.start, batch.start + batch.size) if kept is None else kept + batch.start

        def used(column: Column) -> Column:
            return column if kept is None else column[kept]

        weights = None
        if request.weights is not None and not self.predicting:
            weights = numbers[-1]
            if frame.lows[-1] < 0:
                _refuse_weights(weights, rows)
        offsets = numbers[count + (not self.predicting) :][: len(request.formula.offsets)]
        return Block(
            rows,
            frame.missing,
            numbers[:count],
            [
                _codes(variable, as_factor(used(values[inputs.index(variable)][0])), factor, rows)
                for variable, factor in self.factors.items()
            ]
            + [
                _group_codes(g, used(values[inputs.index(g.variable)][0]), rows)
                for g in self.absorbed
            ],
            np.zeros(len(rows)) if self.predicting else numbers[count],
            offsets.sum(0) if len(offsets) else None,
            weights,
            {name: used(batch.columns[name]) for name in also},
            (frame.lows, frame.highs),
            frame.matrix[: count + 2 + (weights is None)]
            if in_place and not len(offsets)
            else None,
        )


def _earliest(is_wrong: Mask, rows: range | Ints) -> int:
    return int(min(np.flatnonzero(is_wrong), key=rows.__getitem__))


def _refuse_weights(weights: Floats, rows: range | Ints) -> NoReturn:
    first = _earliest(weights < 0, rows)
    message = _("The weight in row {row} is {value}. Weights must be zero or positive.")
    raise DataError(message.format(row=rows[first] + 1, value=number(weights[first], 7)))


def _codes(variable: Expr, found: Factor, factor: Categorical, rows: range | Ints) -> Ints:
    codes = found.positions(factor.levels).astype(np.intp, copy=False)
    if len(codes) and codes.min() < 0:
        first = _earliest(codes < 0, rows)
        raise _new_level(variable, found.levels[found.codes[first]], rows[first], factor.levels)
    return codes


def _group_codes(groups: Groups, column: Column, rows: range | Ints) -> Ints:
    codes = groups.codes(column)
    if len(codes) and codes.min() < 0:
        first, known = np.array([_earliest(codes < 0, rows)]), groups.levels
        found = as_factor(column[first])
        names = (
            known
            if isinstance(known, tuple)
            else [as_level(x.real, x.imag) for x in known.tolist()]
        )
        raise _new_level(groups.variable, found.levels[found.codes[0]], rows[first[0]], names)
    return codes


def _new_level(variable: Expr, level: str, row: int, levels: Sequence[str]) -> DataError:
    message = _(
        'Row {row} has the level "{level}" of {name}, which the model was not fitted with. Its'
        " levels are {levels}."
    )
    return DataError(
        message.format(row=row + 1, level=level, name=variable, levels=listing(levels))
    )
