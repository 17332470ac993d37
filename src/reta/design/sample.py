"""The rows a design uses from a source, visited in blocks that fit the processor's cache."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from reta.data.columns import Batch
from reta.data.source import Source
from reta.design.block import Block
from reta.design.design import Design
from reta.design.observed import Observed, Observer
from reta.threads import merge_pairwise

T = TypeVar("T")
_BLOCK_VALUES = 2**19
_BATCH_VALUES = 2**22


class Sample:
    """The rows of a source that a design uses.

    `also` names further columns of the data to carry along in `Block.columns`.
    """

    def __init__(self, design: Design, source: Source) -> None:
        self.design = design
        self.source = source
        self._first: Block | None = None
        self._observed: Observed | None = None

    @property
    def is_small(self) -> bool:
        """Whether the first block is the only one."""
        return self.source.is_small

    def first(self) -> Block:
        """The usable rows among the first few."""
        if self._first is None:
            head = self.source.head(self.design.columns)
            # A large table's columns stay the caller's, who may change them.
            self._first = self.design.block(head if self.is_small else _copied(head))
        return self._first

    def map(self, task: Callable[[Block], T], also: Sequence[str] = ()) -> Iterator[T]:
        if self.is_small and not also:
            return iter([task(self.first())])
        each = partial(_each_block, self.design, also, task)
        columns = self._columns(also)
        return chain.from_iterable(self.source.map(columns, each, self._batch_rows()))

    def reduce(
        self, task: Callable[[Block], T], merge: Callable[[T, T], T], also: Sequence[str] = ()
    ) -> T:
        return self._reduce(task, merge, also, _block_rows(self.design))

    def sums(self, task: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        """`reduce` for the solver. Its first pass also finds what `observed` gives."""
        # A block gives a sum for each absorbed level, so it must be as long as it can.
        rows = sys.maxsize if self.design.absorbed else _block_rows(self.design)
        if self.is_small or self._observed is not None:
            return self._reduce(task, merge, (), rows)
        each = partial(_observing, self.design, Observer(self.design), rows, task, merge)
        both = partial(_merge_both, merge)
        result: T
        result, self._observed = self.source.reduce(
            self.design.columns, each, both, self._batch_rows()
        )
        return result

    def _reduce(
        self, task: Callable[[Block], T], merge: Callable[[T, T], T], also: Sequence[str], rows: int
    ) -> T:
        if self.is_small and not also:
            return task(self.first())
        each = partial(_merged_blocks, self.design, also, rows, task, merge)
        return self.source.reduce(self._columns(also), each, merge, self._batch_rows())

    def observed(self) -> Observed:
        if self._observed is None:
            observer = Observer(self.design)
            self._observed = self.reduce(observer, Observed.merge, observer.columns)
        return self._observed

    def _columns(self, also: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.design.columns, *also]))

    def _batch_rows(self) -> int:
        width = len(self.design.bases) + 4
        levels = sum(map(len, self.design.absorbed))
        return max(min(max(_BATCH_VALUES // width, 8192), 2**18), min(4 * levels, 2**24 // width))


def blocks_of(design: Design, also: Sequence[str], batch: Batch) -> Iterator[Block]:
    return design.block(batch, also).pieces(_block_rows(design))


def _block_rows(design: Design) -> int:
    if design.absorbed:  # within the absorbed factors, every column is dense
        return max(_BLOCK_VALUES // (len(design.names) + 1), 512)
    # Each block gives a table with an entry for every cell of a factor, so it must outweigh that.
    cells = sum(part.cells for part in design.parts if not part.is_dense)
    width = design.dense_width + 1
    # Short blocks make many short calls, for which the threads queue at the interpreter's lock.
    least = 65_536 if cells and width <= 32 else min(max(_BATCH_VALUES // width, 4096), 16_384)
    return min(max(_BLOCK_VALUES // width, least), 2**17)


def _each_block(
    design: Design, also: Sequence[str], task: Callable[[Block], T], batch: Batch
) -> list[T]:
    return [task(block) for block in blocks_of(design, also, batch)]


def _merged_blocks(
    design: Design,
    also: Sequence[str],
    rows: int,
    task: Callable[[Block], T],
    merge: Callable[[T, T], T],
    batch: Batch,
) -> T:
    return merge_pairwise(map(task, design.block(batch, also).pieces(rows)), merge)


def _observing(
    design: Design,
    observer: Observer,
    rows: int,
    task: Callable[[Block], T],
    merge: Callable[[T, T], T],
    batch: Batch,
) -> tuple[T, Observed]:
    ranges = observer.whole_columns(batch)  # which shows that they are finite, too
    block = design.block(batch, observer.columns, ranges)
    observed = observer(block, ranges if len(block) == batch.size else {})
    block.columns = {}
    return merge_pairwise(map(task, block.pieces(rows)), merge), observed


def _merge_both(
    merge: Callable[[T, T], T], first: tuple[T, Observed], second: tuple[T, Observed]
) -> tuple[T, Observed]:
    return merge(first[0], second[0]), first[1].merge(second[1])


def _copied(batch: Batch) -> Batch:
    """Only plain floats can be the caller's own memory."""
    columns = {k: c.copy() if type(c) is np.ndarray else c for k, c in batch.columns.items()}
    return replace(batch, columns=columns)
