"""A fitted linear model as plain data, which answers whatever needs no rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from reta.design.design import Design
from reta.design.observed import Observed, Range
from reta.formula.syntax import Expr, Name, columns_of
from reta.formula.terms import Formula
from reta.messages import ModelError, _
from reta.solve.absorbed_rows import AbsorbedEvaluator
from reta.solve.rows import Evaluator
from reta.solve.solution import Solution

if TYPE_CHECKING:
    from reta.fit import Fit

TimeKind = Literal["date", "datetime", "duration"]


@dataclass(eq=False, repr=False)
class Estimate:
    """A design, its least-squares solution, and what was learned of the data on the way."""

    design: Design
    solution: Solution
    observed: Observed
    times: Mapping[str, TimeKind]  # the columns whose numbers stand for times
    file: str | None  # the name of the file that the data came from
    spelling: Mapping[str, Any]  # how that file wrote its values
    data_notes: Mapping[str, Sequence[str]]  # by language, what was noticed in the rows
    derived: Mapping[str, Expr] = field(default_factory=dict)  # columns computed from others

    def with_rows(self) -> "Fit":
        """For a question that only the rows can answer."""
        message = _(
            "This needs the rows of the data, and this model holds only its estimates. Fit it to"
            " the data again, as with model.update(data=...)."
        )
        raise ModelError(message)

    @property
    def formula(self) -> Formula:
        return self.design.formula

    @property
    def column_names(self) -> tuple[str, ...]:
        """The columns of the data that this model knows of."""
        return self.design.columns

    @property
    def nobs(self) -> int:
        return self.solution.counts.used

    @property
    def df_residual(self) -> int:
        return self.solution.df_residual

    @property
    def sigma(self) -> float:
        df = self.df_residual
        return self.solution.residual_norm / math.sqrt(df) if df else math.nan

    @cached_property
    def evaluator(self) -> Evaluator:
        if (absorption := self.solution.absorption) is not None:
            return AbsorbedEvaluator(self.solution, absorption)
        return Evaluator(self.solution)

    @cached_property
    def ranges(self) -> dict[str, Range]:
        """The least and greatest value of each numeric column that a numeric predictor uses."""
        numeric = [v for v in self.formula.predictors if v not in self.design.factors]
        names = [name for name in columns_of(*numeric) if name not in self.design.roles]
        return {name: self.observed.ranges[Name(name)] for name in names}

    def mean(self, column: str) -> float:
        """The unweighted mean of a numeric column that predicts."""
        if column in self.observed.sums:
            return self.observed.sums[column] / self.nobs
        own = self.design.spans[self.formula.terms.index((Name(column),))].start
        along_intercept = self.solution.triangle[0]
        return float(along_intercept[own] / along_intercept[0])
