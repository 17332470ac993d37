"""A model as a function of one predictor, with the others held still."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reta.data.columns import Batch, Column, Factor, Floats
from reta.design.block import Block
from reta.design.design import Design
from reta.design.frame import columns_in
from reta.design.parts import Categorical
from reta.fit import Fit
from reta.formula.evaluate import Knowledge, evaluate
from reta.formula.syntax import Expr, Name, columns_of, unwrapped
from reta.formula.values import as_factor, as_number
from reta.inference.plot_data.cloud import MOST_DOTS
from reta.inference.sampling import RowSample, sample_rows


@dataclass(frozen=True)
class Focus:
    """What an axis can show: a column of the data, or a variable that shares its columns with none.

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
        for place in self.places:
            block.numbers[place] = np.ones(len(values))
        power = self.places.count(first)
        sign = np.where(values < 0, -1 if power % 2 else np.nan, 1)
        block.numbers[first] = sign * np.abs(values) ** (1 / power)


@dataclass(frozen=True)
class Prediction:
    """At those of the values asked for where the model is defined."""

    x: Floats
    fit: Floats
    se_fit: Floats


def column_of(expr: Expr, learned: Knowledge, columns: dict[str, Column], size: int) -> Column:
    """The values of an expression, or of its first column."""
    return columns_in(expr, evaluate(expr, Batch(0, size, columns), learned), size)[0]


@dataclass(frozen=True)
class Surface:
    """The fitted function. A predictor not named is held at its median or commonest level."""

    fit: Fit
    sample: RowSample
    foci: tuple[Focus, ...]  # everything the function depends on

    @classmethod
    def of(cls, fit: Fit, transformed: bool) -> "Surface":
        """With `transformed`, a term such as log(x) is a focus itself, and otherwise x is."""
        sample = sample_rows(fit, MOST_DOTS, fit.design.columns)
        return cls(fit, sample, _foci(fit.design, sample.columns, transformed))

    @cached_property
    def predictors(self) -> list[Focus]:
        """The foci, without the columns that only an offset uses."""
        used = columns_of(*self.fit.formula.predictors)
        return [focus for focus in self.foci if {*columns_of(focus.expr)} & {*used}]

    @cached_property
    def typical(self) -> dict[Focus, float]:
        values = {focus: focus.of(self.sample.rows.block) for focus in self.foci}
        return {
            focus: float(np.bincount(each[each >= 0].astype(np.intp), minlength=1).argmax())
            if focus.levels
            else float(np.nanquantile(each, 0.5, method="lower"))
            for focus, each in values.items()
        }

    @cached_property
    def _design(self) -> Design:
        return self.fit.design.for_prediction()

    def along(self, focus: Focus | None, x: Floats, held: Mapping[Focus, float]) -> Prediction:
        """With no focus, x changes nothing.

        If every focus is given, what the data cannot determine is left out. Otherwise aliased
        coefficients count as zero, because no one predictor can move while its alias stays still.
        """
        values = {f: np.full(len(x), value) for f, value in {**self.typical, **held}.items()}
        if focus is not None:
            values[focus] = x
        # A real row supplies the columns of the variables that are set directly.
        first = np.zeros(len(x), np.intp)
        columns = {name: column[first] for name, column in self.sample.columns.items()}
        for each, given in values.items():
            if not each.places:
                old = columns[name := columns_of(each.expr)[0]]
                columns[name] = (
                    replace(old, codes=given.astype(np.intp)) if isinstance(old, Factor) else given
                )
        defined = np.flatnonzero(self._is_defined(columns, len(x)))
        columns = {name: column[defined] for name, column in columns.items()}
        block = self._design.block(Batch(0, len(defined), columns))
        for each, given in values.items():
            if each.places:
                each.put(block, given[defined])
        rows = self.fit.evaluator(block)
        fit, se_fit = rows.predicted(), self.fit.sigma * np.sqrt(rows.unscaled_variance)
        known = np.isfinite(fit)
        if {*self.foci} <= {focus, *held}:
            known &= rows.estimable()
        return Prediction(x[defined][known], fit[known], se_fit[known])

    def held_weight(self, focus: Focus | None) -> float | None:
        """The median weight, unless there are no weights or they follow from x, as 1 / x does."""
        expr, weights = self.fit.design.request.weights, self.sample.weights
        if expr is None or weights is None:
            return None
        is_column = focus is not None and not focus.places and not focus.levels
        if focus and is_column and columns_of(expr) == columns_of(focus.expr):
            return None
        return float(np.median(weights))

    def weights_at(self, focus: Focus | None, x: Floats) -> Floats | float:
        """The weight of a new row at each x, for a prediction band."""
        expr, held = self.fit.design.request.weights, self.held_weight(focus)
        if expr is None or held is not None:
            return held or 1.0
        found = column_of(expr, self._design.learned, {columns_of(expr)[0]: x}, len(x))
        weights = as_number(found)
        return np.where(weights > 0, weights, np.nan)

    def _is_defined(self, columns: dict[str, Column], size: int) -> Floats:
        design, defined = self._design, np.ones(size)
        for expr in design.inputs:
            column = column_of(expr, design.learned, columns, size)
            if factor := design.factors.get(expr):
                defined *= as_factor(column).positions(factor.levels) >= 0
            elif not isinstance(column, Factor):
                defined *= np.isfinite(column)
        return defined


def _foci(design: Design, columns: Mapping[str, Column], transformed: bool) -> tuple[Focus, ...]:
    variables: Sequence[Expr] = (*design.formula.predictors, *design.formula.offsets)
    uses = Counter(name for variable in variables for name in columns_of(variable))
    foci: list[Focus] = []
    for variable in variables:
        names, kind = columns_of(variable), design.variables.get(variable)
        if kind is not None and all(uses[name] == 1 for name in names):
            if isinstance(kind, Categorical):
                foci.append(Focus(variable, kind.levels, (kind.place,)))
                continue
            is_column = isinstance(unwrapped(variable), Name)
            has_one_number = len(names) == 1 and not isinstance(columns[names[0]], Factor)
            if len(kind.monomials) == 1 and not is_column and (transformed or not has_one_number):
                foci.append(Focus(variable, (), kind.monomials[0]))
                continue
        for name in names:
            column = columns[name]
            foci.append(Focus(Name(name), column.levels if isinstance(column, Factor) else ()))
    return tuple(dict.fromkeys(foci))
