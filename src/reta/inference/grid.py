"""The reference grid: rows of the design at chosen values of the predictors.

Whatever is not chosen is averaged over: a number is held at its mean, and the levels of a factor
get equal weights (Searle, Speed and Milliken 1980). A number that takes only two values stands for
a factor, so they get equal weights too.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from reta.data.columns import Batch, Column, Factor, Floats, Ints
from reta.design.block import Block
from reta.design.design import Design
from reta.design.frame import columns_in, numeric
from reta.design.parts import Categorical, Numeric, Part
from reta.estimate import Estimate
from reta.formula.evaluate import evaluate
from reta.formula.syntax import Call, Expr, Name, columns_of
from reta.formula.values import as_factor, days
from reta.inference.combination import Combination
from reta.inference.nesting import Nest, column_along_effects, nests
from reta.inference.robust.sandwich import Sandwich
from reta.inference.sampling import taken
from reta.messages import ModelError, _

_MOST_VALUES = 120_000_000
_TWO_VALUES = 1e-11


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
    such as log(x), is instead set directly. The columns in `tied` are computed from the others.
    """

    fit: Estimate
    whole: Collection[Expr] = ()
    tied: Mapping[str, Expr] = field(default_factory=dict)

    def along(self, predictor: Predictor) -> "ReferenceGrid":
        """For moving this number: a column that the user computed from it, as x², moves too."""
        derived = () if predictor.places else self.fit.derived.items()
        tied = {k: v for k, v in derived if columns_of(predictor.expr)[0] in columns_of(v)}
        return replace(self, tied=tied) if tied else self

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
                found.append(self.factor(variable))
            elif kind and not isinstance(kind, Categorical) and variable in self.whole:
                found.append(Predictor(variable, (), kind.monomials[0]))
            else:
                for name in columns_of(variable):
                    is_logical = design.roles.get(name) == "logical"
                    levels = text[name].in_order(is_logical) if name in text else ()
                    found.append(Predictor(Name(name), levels))
        tied = {*map(Name, self.tied)}
        return tuple(each for each in dict.fromkeys(found) if each.expr not in tied)

    def block(self, values: Settings, size: int) -> Block:
        """The rows where the model is defined, under their own numbers. Give every predictor."""
        design = self._design
        columns = {
            columns_of(each.expr)[0]: self._column(each, given)
            for each, given in values.items()
            if not each.places
        }
        for name, formula in self.tied.items():
            value = evaluate(formula, Batch(0, size, columns), design.learned)
            columns[name] = columns_in(formula, value, size)[0]
        batch = Batch(0, size, columns)
        inputs = {
            expr: columns_in(expr, evaluate(expr, batch, design.learned), size)
            for expr in design.inputs
            if all(name in columns for name in columns_of(expr))
        }
        bases = [(design.inputs[i], column) for i, column in design.bases]
        found = [numeric(e, inputs[e][c]) if e in inputs else np.ones(size) for e, c in bases]
        numbers = np.reshape(found, (len(bases), size))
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

    @cached_property
    def nests(self) -> dict[Predictor, Nest]:
        return {self.factor(variable): nest for variable, nest in nests(self.fit).items()}

    def span(self, predictor: Predictor) -> tuple[float, float]:
        """A number's least and greatest value. A model made from sums has a stretch by its mean."""
        low, high = self.fit.observed.ranges[predictor.expr]
        if math.isfinite(low):
            return low, high
        middle = self.fit.mean(columns_of(predictor.expr)[0])
        return middle - (abs(middle) or 1), middle + (abs(middle) or 1)

    def factor(self, variable: Expr) -> Predictor:
        """The predictor of a factor that shares no column."""
        kind = self.fit.design.factors[variable]
        return Predictor(variable, kind.levels, (kind.place,))

    def coded_values(self, predictor: Predictor) -> Floats | None:
        """The values of a numeric column that the model also takes as a factor."""
        for variable, kind in self.fit.design.factors.items():
            match variable:
                case Call("factor" | "as.factor" | "ordered", (inner,)) if (
                    inner == predictor.expr and not predictor.levels
                ):
                    is_day = columns_of(inner)[0] in self.fit.times and "-" in kind.levels[0][1:]
                    return np.array([*map(days if is_day else float, kind.levels)])
        return None

    def usual(self, predictor: Predictor) -> Floats:
        """The values that a predictor is averaged over when none is chosen."""
        if predictor.levels:
            return np.arange(len(predictor.levels), dtype=np.float64)
        if predictor.places:
            names = columns_of(predictor.expr)
            columns: dict[str, Column] = {name: np.array([self.fit.mean(name)]) for name in names}
            value = evaluate(predictor.expr, Batch(0, 1, columns), self._design.learned)
            return numeric(predictor.expr, columns_in(predictor.expr, value, 1)[0])
        if (coded := self.coded_values(predictor)) is not None:
            return coded
        (name,) = columns_of(predictor.expr)
        if not self.has_two_values(name):
            return np.array([self.fit.mean(name)])
        ends = np.array(self.fit.observed.ranges[predictor.expr])
        is_linear = predictor.expr in self.fit.design.variables
        is_linear &= not self.fit.design.is_shared(predictor.expr)
        return ends.mean(keepdims=True) if is_linear else ends

    def has_two_values(self, name: str) -> bool:
        """Only then is Σ(x − least)(greatest − x) zero, and the cross-products give that sum."""
        fit = self.fit
        constant = column_along_effects(fit, ())
        for variable, kind in fit.design.variables.items():
            if isinstance(kind, Numeric) and _is_monotone_in(variable, name):
                column = column_along_effects(fit, kind.monomials[0])
                low, high = fit.observed.ranges.get(variable, (0, 0))
                if constant is not None and column is not None and 0 < high - low < math.inf:
                    size = np.hypot.reduce(constant)
                    share = (column / size - low * (constant / size)) / (high - low)
                    return bool(share @ (constant / size - share) < _TWO_VALUES)
        return False

    def at(
        self, chosen: Settings, sandwich: Sandwich | None = None, over: Settings | None = None
    ) -> Combination:
        """The fitted value at each row of `chosen`, averaged over the other predictors.

        `over` has the values to average some of those over, in place of their usual ones.
        """
        size, over = max(map(len, chosen.values()), default=1), over or {}
        others = [each for each in self.predictors if each not in chosen]
        outer = {self.factor(parent) for nest in self.nests.values() for parent in nest.parents}
        # A factor of the model is averaged term by term. Anything else can reach a term in any way,
        # and the shares of a nested factor follow its parents, so those are listed.
        averaged = [e for e in others if e.levels and e.places and e not in outer and e not in over]
        listed = {e: over[e] if e in over else self.usual(e) for e in others if e not in averaged}
        count = math.prod(map(len, listed.values()))
        if size * count * len(self._design.names) > _MOST_VALUES:
            message = _(
                "That takes the model at {count} combinations of its predictors, which is too many."
                " Ask for fewer factors or fewer values."
            )
            raise ModelError(message.format(count=size * count))
        values = {each: np.repeat(given, count) for each, given in chosen.items()}
        repeats = count
        for each, given in listed.items():
            repeats //= len(given)
            values[each] = np.resize(np.repeat(given, repeats), size * count)
        block = self.block(values, size * count)
        shares = {each.places[0]: self._shares(each, values, block.index) for each in averaged}
        rows = np.full((size * count, len(self._design.names) + 1), np.nan)
        for part in self._design.parts:
            rows[block.index[:, None], list(part.columns)] = part_rows(part, block, shares)
        rows[block.index, -1] = block.offset
        if count > 1:
            weights = self.weights(values, size * count).reshape(size, count, 1)
            with np.errstate(invalid="ignore"):
                rows = (weights * rows.reshape(size, count, -1)).sum(1) / weights.sum(1)
        return Combination(self.fit, rows[:, :-1], rows[:, -1], sandwich)

    def weights(self, values: Settings, size: int) -> Floats:
        """Each row's weight in an average: 0 where a nested factor is not in its own parent."""
        weights, rows = np.ones(size), np.arange(size)
        for each in self.nests:
            if each in values:
                weights *= self._shares(each, values, rows)[rows, values[each].astype(np.intp)]
        return weights

    def _shares(self, factor: Predictor, values: Settings, rows: Ints) -> Floats:
        """The weight of each level of a factor in each of these rows."""
        if (nest := self.nests.get(factor)) is None:
            return np.full((len(rows), len(factor.levels)), 1 / len(factor.levels))
        return nest.shares[
            tuple(values[self.factor(p)][rows].astype(np.intp) for p in nest.parents)
        ]


def _is_monotone_in(variable: Expr, name: str) -> bool:
    match variable:
        case Call("I" | "log" | "log2" | "log10" | "log1p" | "sqrt" | "scale", (inner,)):
            return _is_monotone_in(inner, name)
    return variable == Name(name)


def _zeros(size: int) -> Ints:
    return np.zeros(size, np.intp)


def part_rows(part: Part, block: Block, shares: Mapping[int, Floats] | None = None) -> Floats:
    """A part's columns of the model matrix, averaged over the factors at the places in `shares`."""
    size = len(block)
    rows = np.ones((size, 1))
    for base in part.monomial:
        rows = rows * block.numbers[base][:, None]
    for coding in part.codings:
        if shares and coding.factor in shares:
            weights = shares[coding.factor]
        else:
            weights = np.equal.outer(block.codes[coding.factor], np.arange(coding.levels)) * 1.0
        coded = coding.to_columns(weights, 1)
        rows = (coded[:, :, None] * rows[:, None, :]).reshape(size, coding.width * rows.shape[1])
    return rows
