"""Rows under a solution with absorbed factors: each column is taken less what the factors explain.

To the rest of reta they are the rows of an ordinary model with only dense columns, but for a
leverage that also counts the factors.
"""

from functools import cached_property

import numpy as np

from reta.data.columns import Floats, Ints, Mask
from reta.design.block import Block
from reta.solve import products
from reta.solve.absorption import Absorption, as_array
from reta.solve.rows import Evaluator, Rows
from reta.solve.solution import Solution
from reta.solve.working import Working

_PIECE_VALUES = 2**21
_ROUNDING = 1e-6  # of the null direction, whose entries are near 1


class AbsorbedEvaluator(Evaluator):
    """Evaluates the listed columns within the absorbed factors, and `listed` as they are."""

    def __init__(self, solution: Solution, absorption: Absorption) -> None:
        self.solution, self.absorption, self.listed = solution, absorption, Evaluator(solution)
        self.places, self.parts = np.arange(solution.basis.width + 1), []
        self.residual = [np.append(-solution.step, 1)[:, None]]

    def __call__(self, block: Block) -> "AbsorbedRows":
        return AbsorbedRows(self, block)

    @cached_property
    def residual_effects(self) -> tuple[Floats, Floats]:
        return self.absorption.effects(np.append(self.residual[0], 0))

    @cached_property
    def identity(self) -> list[Floats]:
        """Lays out each working column, and lastly the response, as itself."""
        width = self.solution.basis.width
        laid_out = self.listed.lay_out(np.eye(width, width + 1))
        laid_out[0][-1, -1] = 1
        return laid_out

    def between(self, tables: products.Tables) -> Floats:
        inverse = self.solution.working_inverse
        return np.asarray(inverse.T @ tables[0][:-1, :-1] @ inverse)


class AbsorbedRows(Rows):
    """One block under a solution with absorbed factors, whose codes are the block's last."""

    evaluator: AbsorbedEvaluator

    @cached_property
    def _listed(self) -> Rows:
        return self.evaluator.listed(self.block)

    @property
    def _codes(self) -> list[Ints]:
        return self.block.codes[-len(self.evaluator.absorption.sizes) :]

    @cached_property
    def working(self) -> Working:
        absorption, codes = self.evaluator.absorption, self._codes
        dense = self._listed.times(self.evaluator.identity)
        dense -= as_array(absorption.means[codes[0]])[:, :-1].T
        if len(codes) > 1:
            dense -= absorption.of_others(codes, absorption.coef[:, :-1]).T
        return Working(dense, [], self._listed.working.weights)

    def _working_residuals(self) -> Floats:
        first, others = self.evaluator.residual_effects
        residuals = self._listed._working_residuals() - first[self._codes[0]]
        for places in self.evaluator.absorption.places(self._codes):
            residuals -= others[places]
        return np.asarray(residuals)

    def _sums_of_squares(self) -> Floats:
        absorption, codes = self.evaluator.absorption, self._codes
        with np.errstate(divide="ignore"):
            total = super()._sums_of_squares() + 1 / absorption.weights[codes[0]]
        if len(codes) > 1:
            step = max(_PIECE_VALUES // len(absorption.root), 1)
            for cut in (slice(start, start + step) for start in range(0, len(total), step)):
                whitened = absorption.of_others([each[cut] for each in codes], absorption.root)
                total[cut] += np.einsum("ij,ij->i", whitened, whitened)
        return np.where(np.isfinite(total), total, 0.0)  # a level with no weight has no estimate

    def estimable(self) -> Mask:
        """Also false for a level with no row, or for levels that no chain of rows connects."""
        absorption, codes = self.evaluator.absorption, self._codes
        is_known = absorption.weights[codes[0]] > 0
        is_connected = np.abs(absorption.of_others(codes, absorption.null_direction)) < _ROUNDING
        return np.asarray(super().estimable() & is_known & is_connected)
