"""What a solution says about each row of a block: residuals, leverage and sums of scores."""

from functools import cached_property
from itertools import combinations, combinations_with_replacement

import numpy as np

from reta.data.columns import Floats, Ints, Mask
from reta.design.block import Block
from reta.design.parts import Part
from reta.solve import products
from reta.solve.solution import Solution
from reta.solve.working import Working, dense_places, working_of

_STRIP = 512


class Evaluator:
    """A solution laid out as blocks are, once for a whole pass. Call it on each block."""

    def __init__(self, solution: Solution) -> None:
        self.solution = solution
        basis = solution.basis
        self.places = dense_places(basis)
        self.parts = basis.parts.coded
        self.residual = self.lay_out(-solution.step[:, None])
        self.residual[0][-1] = 1

    def __call__(self, block: Block) -> "Rows":
        return Rows(self, block)

    def _dense(self, by_column: Floats) -> Floats:
        dense, own = np.zeros((len(self.places), by_column.shape[1])), self.places < len(by_column)
        dense[own] = by_column[self.places[own]]
        return dense

    def _cells(self, part: Part, by_column: Floats) -> Floats:
        own = by_column[list(part.columns)]
        own[np.isin(part.columns, self.places)] = 0  # a derived column is among the dense rows
        return part.to_cells(own)

    def lay_out(self, by_column: Floats) -> list[Floats]:
        """Coefficients of the working columns, by dense row and then by each coded part's cell."""
        return [self._dense(by_column), *(self._cells(part, by_column) for part in self.parts)]

    @cached_property
    def inverse(self) -> list[Floats]:
        return self.lay_out(self.solution.working_inverse)

    @cached_property
    def covariance(self) -> dict[tuple[int, int], Floats]:
        """(WᵀW)⁻¹ between each two of the dense rows and the coded parts.

        A row is in one cell of a part, so of a part with itself only the diagonal is kept.
        """
        root = self.solution.working_inverse
        own = self._dense(root)
        coded = self.lay_out(root @ own.T)[1:]
        found = {(0, 0): own @ own.T} | {(0, i): table.T for i, table in enumerate(coded, 1)}
        for i, part in enumerate(self.parts, 1):
            if part.has_indicators:
                found[i, i] = self._cells(part, np.vecdot(root, root)[:, None])[:, 0]
            else:
                found[i, i] = np.vecdot(self.inverse[i], self.inverse[i])
        for i, j in combinations(range(1, len(coded) + 1), 2):
            found[i, j] = self.inverse[i] @ self.inverse[j].T
        return found

    def between(self, tables: products.Tables) -> Floats:
        """Qᵀ·diag(v)·Q, from the merged results of `Rows.tables(v)`."""
        solution = self.solution
        width, inverse = solution.basis.width, solution.working_inverse
        gram = products.assemble(solution.basis, tables)[:width, :width]
        # R⁻¹ is triangular and the result symmetric, so it can replace `gram` from the end.
        for start in reversed(range(0, width, _STRIP)):
            own, upto = slice(start, start + _STRIP), slice(start + _STRIP)
            strip = inverse[upto, upto].T @ (gram[upto, upto] @ inverse[upto, own])
            gram[own, upto], gram[upto, own] = strip.T, strip
        return gram


class Rows:
    """One block under a solution. Rows of weight zero are among them.

    Q is the orthonormal factor of √w·X = QR, with a zero column for each aliased one.
    """

    def __init__(self, evaluator: Evaluator, block: Block) -> None:
        self.evaluator, self.block = evaluator, block
        self.solution = evaluator.solution

    @cached_property
    def working(self) -> Working:
        return working_of(self.solution.basis, self.block)

    def times(self, laid_out: list[Floats]) -> Floats:
        """A row for each column of the coefficients that were laid out."""
        result = laid_out[0].T @ self.working.dense
        for coded, table in zip(self.working.coded, laid_out[1:], strict=True):
            values = table.T.take(coded.cell, axis=1)
            result += values if coded.value is None else values * coded.value
        return result

    @cached_property
    def residuals(self) -> Floats:
        residuals = self._unexplained()
        if self.solution.residual_norm == 0:
            weights = self.block.weights
            residuals[slice(None) if weights is None else weights > 0] = 0
        return residuals

    def _working_residuals(self) -> Floats:
        return np.asarray(self.times(self.evaluator.residual)[0])

    def _unexplained(self) -> Floats:
        residuals = self._working_residuals()
        exponent = self.solution.basis.column_exponents[-1]
        return np.ldexp(residuals, exponent) if exponent else residuals

    @cached_property
    def weighted_residuals(self) -> Floats:
        weights = self.block.weights
        return self.residuals if weights is None else self.residuals * np.sqrt(weights)

    @cached_property
    def fitted(self) -> Floats:
        return self.block.y - self.residuals

    def predicted(self) -> Floats:
        """The fitted values of new rows, whose response is taken as 0."""
        return self.block.y - self._unexplained()

    @cached_property
    def _quadratic(self) -> Floats:
        return self._sums_of_squares()

    def _sums_of_squares(self) -> Floats:
        """Of each row of W·R⁻¹."""
        dense, coded = self.working.dense, self.working.coded
        if not coded:
            whitened = self.times(self.evaluator.inverse)
            return np.asarray(np.einsum("ij,ij->j", whitened, whitened))
        covariance = self.evaluator.covariance
        total: Floats = np.einsum("ij,ij->j", covariance[0, 0] @ dense, dense)
        for i, one in enumerate(coded, 1):
            term = np.einsum("ij,ij->j", covariance[0, i].take(one.cell, axis=1), dense)
            total += 2 * (term if one.value is None else term * one.value)
        for (i, a), (j, b) in combinations_with_replacement(enumerate(coded, 1), 2):
            cells = a.cell if i == j else (a.cell, b.cell)
            term, values = covariance[i, j][cells], a.scaled(b.value)
            total += (1 + (i != j)) * (term if values is None else term * values)
        return np.maximum(total, 0)

    @property
    def unscaled_variance(self) -> Floats:
        """xᵀ(XᵀwX)⁻¹x: the variance of each fitted value, over sigma²."""
        return np.ldexp(self._quadratic, -self.solution.weight_exponent)

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the hat matrix. It is exactly 1 for a row that fits itself."""
        weights = self.working.weights
        leverage = self._quadratic if weights is None else self._quadratic * weights
        return np.where(leverage > 1 - 1e-11, 1.0, leverage)

    def q(self, laid_out: list[Floats] | None = None) -> Floats:
        """Qᵀ for these rows, which is dense, or (Q·M)ᵀ where R⁻¹·M is `laid_out`."""
        q, weights = self.times(laid_out or self.evaluator.inverse), self.working.weights
        return q if weights is None else q * np.sqrt(weights)

    def tables(self, values: Floats) -> products.Tables:
        """This block's share of Qᵀ·diag(values)·Q: merge by `products.add`, then `between`."""
        weights = self.working.weights
        return products.tables_of(self.working, values if weights is None else values * weights)

    def project(self, values: Floats, groups: Ints | None = None, count: int = 1) -> Floats:
        """Σ √w·W·values over these rows, with a row for each of `count` groups.

        These add across blocks, and the total times `working_inverse` is Σ Q·values.
        """
        working, places, width = self.working, self.evaluator.places, self.solution.basis.width
        if working.weights is not None:
            values = values * np.sqrt(working.weights)
        return products.column_sums(working, places, width, values, groups, count)[:-2].T

    def estimable(self) -> Mask:
        """Whether each row's fitted value is the same whichever columns are taken as aliased."""
        direction = self.solution.null_direction
        if direction is None:
            return np.ones(len(self.block), np.bool_)
        return np.asarray(np.abs(self.times(self.evaluator.lay_out(direction[:, None]))[0]) <= 1)
