"""A model as a function of one predictor, with the others held still."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reta.data.columns import Batch, Column, Floats
from reta.design.frame import columns_in
from reta.design.parts import Numeric
from reta.fit import Fit
from reta.formula.evaluate import Knowledge, evaluate
from reta.formula.syntax import Expr, Name, columns_of, unwrapped
from reta.formula.values import as_number
from reta.inference.grid import Predictor, ReferenceGrid
from reta.inference.plot_data.cloud import MOST_DOTS
from reta.inference.robust.sandwich import Sandwich
from reta.inference.robust_fitted import fitted_errors
from reta.inference.sampling import RowSample, sample_rows


@dataclass(frozen=True)
class Prediction:
    """Fitted values and their errors, at those of the values asked for that have one."""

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
    grid: ReferenceGrid
    sandwich: Sandwich | None = None  # for robust errors

    @classmethod
    def of(cls, fit: Fit, transformed: bool, sandwich: Sandwich | None = None) -> "Surface":
        """With `transformed`, a term such as log(x) is a predictor itself, and otherwise x is."""
        design, whole = fit.design, []
        for variable, kind in design.variables.items():
            is_one = isinstance(kind, Numeric) and len(kind.monomials) == 1
            if is_one and not (design.is_shared(variable) or isinstance(unwrapped(variable), Name)):
                first, *others = columns_of(variable) or ("",)
                if transformed or others or first not in fit.ranges:
                    whole.append(variable)
        return cls(
            fit, sample_rows(fit, MOST_DOTS, design.columns), ReferenceGrid(fit, whole), sandwich
        )

    @cached_property
    def predictors(self) -> list[Predictor]:
        """The grid's, without the columns that only an offset uses."""
        used = columns_of(*self.fit.formula.predictors)
        return [
            predictor
            for predictor in self.grid.predictors
            if {*columns_of(predictor.expr)} & {*used}
        ]

    @cached_property
    def typical(self) -> dict[Predictor, float]:
        values = {
            predictor: predictor.of(self.sample.rows.block) for predictor in self.grid.predictors
        }
        return {
            predictor: float(np.bincount(each[each >= 0].astype(np.intp), minlength=1).argmax())
            if predictor.levels
            else float(np.nanquantile(each, 0.5, method="lower"))
            for predictor, each in values.items()
        }

    def along(
        self, predictor: Predictor | None, x: Floats, held: Mapping[Predictor, float]
    ) -> Prediction:
        """With no predictor, x changes nothing.

        If every predictor is given, what the data cannot determine is left out. Otherwise aliased
        coefficients count as zero, because no one predictor can move while its alias stays still.
        """
        values = {f: np.full(len(x), value) for f, value in {**self.typical, **held}.items()}
        if predictor is not None:
            values[predictor] = x
        block = self.grid.block(values, len(x))
        defined = block.index
        rows = self.fit.evaluator(block)
        fit, se_fit = rows.predicted(), self.fit.sigma * np.sqrt(rows.unscaled_variance)
        if self.sandwich is not None:
            se_fit = fitted_errors(self.fit, block, self.sandwich)
        known = np.isfinite(fit)
        if {*self.grid.predictors} <= {predictor, *held}:
            known &= rows.estimable()
        return Prediction(x[defined][known], fit[known], se_fit[known])

    def held_weight(self, predictor: Predictor | None) -> float | None:
        """The median weight, unless there are no weights or they follow from x, as 1 / x does."""
        expr, weights = self.fit.design.request.weights, self.sample.weights
        if expr is None or weights is None:
            return None
        is_column = predictor is not None and not predictor.places and not predictor.levels
        if predictor and is_column and columns_of(expr) == columns_of(predictor.expr):
            return None
        return float(np.median(weights))

    def weights_at(self, predictor: Predictor | None, x: Floats) -> Floats | float:
        """The weight of a new row at each x, for a prediction band."""
        expr, held = self.fit.design.request.weights, self.held_weight(predictor)
        if expr is None or held is not None:
            return held or 1.0
        found = column_of(expr, self.fit.design.learned, {columns_of(expr)[0]: x}, len(x))
        weights = as_number(found)
        return np.where(weights > 0, weights, np.nan)
