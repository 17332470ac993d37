"""A seeded uniform sample of the rows used, in one pass and bounded memory."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from reta.data.columns import Column, Factor, Floats, Ints
from reta.design.block import Block
from reta.fit import Fit
from reta.formula.argument import Levels
from reta.inference.groups import Keys, scrambled
from reta.solve.rows import Rows


@dataclass(frozen=True)
class RowSample:
    """Rows of positive weight, in the data's order. Each quantity is computed when first asked for.

    `rows` serves wherever a block's Rows does, as in `Deletion(sample.rows).cooks`.
    """

    rows: Rows
    total: int  # the rows it was drawn from

    def __len__(self) -> int:
        return len(self.rows.block)

    @property
    def is_whole(self) -> bool:
        return len(self) == self.total

    @property
    def index(self) -> Ints:
        """Each row's 0-based number in the data."""
        return self.rows.block.index

    @property
    def y(self) -> Floats:
        return self.rows.block.y

    @property
    def weights(self) -> Floats | None:
        return self.rows.block.weights

    @property
    def columns(self) -> dict[str, Column]:
        """The columns asked for. A Factor has the levels found in the sample, in R's order."""
        return self.rows.block.columns

    @property
    def fitted(self) -> Floats:
        return self.rows.fitted

    @property
    def residuals(self) -> Floats:
        return self.rows.residuals

    @property
    def weighted_residuals(self) -> Floats:
        return self.rows.weighted_residuals

    @property
    def leverage(self) -> Floats:
        return self.rows.leverage


def sample_rows(fit: Fit, size: int, also: Sequence[str] = (), seed: int = 0) -> RowSample:
    """`size` of the rows used, or all if there are no more. `also` names columns of the data.

    Each row draws a ticket from its number alone and the lowest tickets win, so the sample does not
    depend on the batches, and a smaller sample is part of a larger one.
    """
    # Eight standard deviations to spare: too few tickets pass once in 10¹⁵ seeds.
    share = (size + 8 * math.sqrt(size) + 64) / max(fit.nobs, 1)
    highest = int(min(share, 1) * 2**64) - 1
    task = partial(_entrants, highest, seed)
    block = joined(fit.sample.reduce(task, operator.add, also))
    if len(block) > size:
        block = taken(block, np.sort(np.argpartition(_tickets(block.index, seed), size)[:size]))
    return RowSample(fit.evaluator(block), fit.nobs)


def _tickets(index: Ints, seed: int) -> Keys:
    """They are one to one with the rows, so no two tie."""
    start = np.uint64(((seed << 40) + 1) % 2**64)
    return scrambled((index.astype(np.uint64) + start) * 0x9E3779B97F4A7C15)


def _entrants(highest: int, seed: int, block: Block) -> list[Block]:
    chosen = _tickets(block.index, seed) <= highest
    if block.weights is not None:
        chosen &= block.weights > 0
    return [taken(block, np.flatnonzero(chosen))]


def taken(block: Block, places: Ints) -> Block:
    """A copy of some rows of a block."""
    return Block(
        block.index[places],
        0,
        block.numbers.take(places, 1),
        [codes[places] for codes in block.codes],
        block.y[places],
        None if block.offset is None else block.offset[places],
        None if block.weights is None else block.weights[places],
        {name: column[places] for name, column in block.columns.items()},
    )


def joined(blocks: Sequence[Block]) -> Block:
    """Blocks of one design, end to end."""
    offsets = [block.offset for block in blocks if block.offset is not None]
    weights = [block.weights for block in blocks if block.weights is not None]
    return Block(
        np.concatenate([block.index for block in blocks]),
        0,
        np.hstack([block.numbers for block in blocks]),
        [np.concatenate(each) for each in zip(*(block.codes for block in blocks), strict=True)],
        np.concatenate([block.y for block in blocks]),
        np.concatenate(offsets) if offsets else None,
        np.concatenate(weights) if weights else None,
        {name: stacked([block.columns[name] for block in blocks]) for name in blocks[0].columns},
    )


def stacked(parts: Sequence[Column]) -> Column:
    """Pieces of one column, end to end. A factor's levels may differ from piece to piece."""
    factors = [part for part in parts if isinstance(part, Factor)]
    if not factors:
        return np.concatenate([np.asarray(part) for part in parts])
    found = reduce(Levels.merge, map(Levels.of, factors))
    levels = found.in_order(keep_unused=found.kind.role == "logical")
    codes = np.concatenate([factor.positions(levels) for factor in factors])
    return replace(factors[0], codes=codes.astype(np.intp), levels=levels)
