"""What a calculation by hand starts from: a few of the rows fitted, and the sums over them all."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reta.data.columns import Floats, Ints
from reta.design.block import Block
from reta.design.design import Design
from reta.design.parts import Part
from reta.fit import Fit
from reta.solve.rows import Rows

MOST_ROWS = 30
FIRST_ROWS, LAST_ROWS = 8, 2


@dataclass(frozen=True)
class RowSums:
    """The sums over the rows of positive weight, and the rows to show.

    Those are all of them up to MOST_ROWS, and otherwise the first and the last.
    `y` is the response less any offset. `sums` holds the weighted cross-products of [1 | x | y]
    over every row.
    """

    count: int
    numbers: Ints  # from 1, in the data
    w: Floats
    residuals: Floats
    y: Floats
    x: Floats  # a column for each one asked for
    sums: Floats

    @property
    def is_cut(self) -> bool:
        return self.count > len(self.numbers)


@dataclass(frozen=True)
class _RowsAndSums:
    """The rows that a block may show, and its cross-products."""

    rows: Floats  # number, weight, residual, y, and then x
    sums: Floats


def row_sums(fit: Fit, columns: list[int]) -> RowSums:
    """One pass over the rows, for a few `columns` of the model matrix."""
    chosen = _chosen(fit.design, columns)
    found = fit.reduce(partial(_block_sums, chosen), _merge)
    rows = found.rows
    if fit.nobs > MOST_ROWS:
        rows = np.vstack([rows[:FIRST_ROWS], rows[-LAST_ROWS:]])
    numbers, w, residuals, y = rows[:, :4].T
    # A sum that is zero but for rounding, as that of a centred column, is zero.
    sizes = np.sqrt(np.diag(found.sums))
    sums = np.where(np.abs(found.sums) <= 1e-14 * np.outer(sizes, sizes), 0.0, found.sums)
    return RowSums(fit.nobs, numbers.astype(np.intp), w, residuals, y, rows[:, 4:], sums)


def columns_of_block(design: Design, columns: list[int], block: Block) -> Floats:
    """A few `columns` of the model matrix, at the rows of a block."""
    return np.column_stack([_column(block, *each) for each in _chosen(design, columns)])


def _chosen(design: Design, columns: list[int]) -> list[tuple[Part, Floats]]:
    parts = [next(part for part in design.parts if c in part.columns) for c in columns]
    return [(part, _by_cell(part, c)) for part, c in zip(parts, columns, strict=True)]


def _by_cell(part: Part, column: int) -> Floats:
    """The coded column's value at each combination of levels."""
    return part.to_cells(np.equal(part.columns, column).astype(np.float64))[:, 0]


def _column(block: Block, part: Part, by_cell: Floats) -> Floats:
    values = by_cell[part.cell_of(block.codes)] if part.codings else np.ones(len(block))
    for base in part.monomial:
        values = values * block.numbers[base]
    return values


def _block_sums(chosen: list[tuple[Part, Floats]], rows: Rows) -> _RowsAndSums:
    block, ones = rows.block, np.ones(len(rows.block))
    w = ones if block.weights is None else block.weights
    y = block.y if block.offset is None else block.y - block.offset
    x = [_column(block, *each) for each in chosen]
    columns = np.array([ones, *x, y])
    # Pairwise summation keeps the last digits, which a calculation by hand may need.
    sums = np.array([(columns * (w * column)).sum(axis=1) for column in columns])
    ends = _ends(np.flatnonzero(w > 0)[:, None])[:, 0].astype(np.intp)
    shown = [values[ends] for values in (block.index + 1, w, rows.residuals, y, *x)]
    return _RowsAndSums(np.column_stack(shown), sums)


def _merge(first: _RowsAndSums, second: _RowsAndSums) -> _RowsAndSums:
    return _RowsAndSums(_ends(np.vstack([first.rows, second.rows])), first.sums + second.sums)


def _ends(rows: Floats | Ints) -> Floats:
    return np.vstack([rows[:MOST_ROWS], rows[MOST_ROWS:][-LAST_ROWS:]]).astype(np.float64)
