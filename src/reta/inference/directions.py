"""Combinations of the columns of Q, for a pass that evaluates them on every block."""

from dataclasses import dataclass

from reta.data.columns import Floats
from reta.solve.rows import Evaluator, Rows


@dataclass(frozen=True)
class Directions:
    """Q times a matrix. The product with R⁻¹ is made once, for it can cost more than a block."""

    laid_out: list[Floats]

    @classmethod
    def of(cls, evaluator: Evaluator, matrix: Floats) -> "Directions":
        return cls(evaluator.lay_out(evaluator.solution.working_inverse @ matrix))

    def at(self, rows: Rows) -> Floats:
        """A row for each column of the matrix."""
        return rows.q(self.laid_out)
