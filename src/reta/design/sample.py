"""The rows a design uses from a source, visited in blocks that fit the processor's cache."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

from reta.data.columns import Batch
from reta.data.source import Source
from reta.design.block import Block
from reta.design.design import Design
from reta.design.observed import Observed, Observer, Tallies
from reta.threads import merge_pairwise

T = TypeVar("T")
_BLOCK_VALUES = 5 * 2**17
_BATCH_VALUES = 2**22
_LEAST_ROWS = 8192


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
            self._first = self.design.block(self.source.head(self.design.columns))
        return self._first

    def map(self, task: Callable[[Block], T], also: Sequence[str] = ()) -> Iterator[T]:
        if self.is_small and not also:
            return iter([task(self.first())])
        each = partial(_each_block, self.design, also, task)
        columns = self._columns(also)
        return chain.from_iterable(self.source.map(columns, each, batch_rows(self.design)))

    def reduce(
        self, task: Callable[[Block], T], merge: Callable[[T, T], T], also: Sequence[str] = ()
    ) -> T:
        if self.is_small and not also:
            return task(self.first())
        each = partial(_merged_blocks, self.design, also, task, merge)
        return self.source.reduce(self._columns(also), each, merge, batch_rows(self.design))

    def sums(self, task: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        """`reduce` for the solver, which takes rows in any order and may use `Block.scratch`.

        Its first pass also finds what `observed` gives.
        """
        if self.is_small:
            return task(self.first())
        design = self.design
        observer = Observer(design) if self._observed is None else None
        each, both = partial(_sums, design, observer, task, merge), partial(_merge_both, merge)
        result: T
        result, tallies = self.source.reduce(design.columns, each, both, batch_rows(design))
        if observer and tallies:
            self._observed = observer.observed(tallies)
        return result

    def observed(self) -> Observed:
        if self._observed is None:
            observer = Observer(self.design)
            tallies = self.reduce(observer, Tallies.merge, observer.columns)
            self._observed = observer.observed(tallies)
        return self._observed

    def _columns(self, also: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.design.columns, *also]))


def blocks_of(design: Design, also: Sequence[str], batch: Batch) -> Iterator[Block]:
    for piece in batch.pieces(batch_rows(design)):
        yield from design.block(piece, also).pieces(_block_rows(design))


def batch_rows(design: Design) -> int:
    """One block, which stays in the cache, or more where matching each batch's levels is slow."""
    width, absorbed = len(design.bases) + 4, sum(map(len, design.absorbed))
    levels = absorbed + sum(len(factor.levels) for factor in design.factors.values())
    by_levels = min(64 * levels, _BATCH_VALUES // width, 2**18)
    return max(_block_rows(design), by_levels, min(4 * absorbed, 2**24 // width))


def _block_rows(design: Design) -> int:
    if design.absorbed:  # within the absorbed factors, every column is dense
        return max(_BLOCK_VALUES // (len(design.names) + 1), 512)
    width = max(design.dense_width, len(design.bases)) + 1
    # Each block gives a table with an entry for every cell of a factor, so it must outweigh that.
    # And short blocks make many short calls, for which the threads queue at the interpreter's lock.
    is_narrow = design.parts.coded and width <= 32
    least = 65_536 if is_narrow else min(max(_BATCH_VALUES // width, 4096), _LEAST_ROWS)
    return min(max(_BLOCK_VALUES // width, least), 2**18)


def _each_block(
    design: Design, also: Sequence[str], task: Callable[[Block], T], batch: Batch
) -> list[T]:
    return [task(block) for block in blocks_of(design, also, batch)]


def _merged_blocks(
    design: Design,
    also: Sequence[str],
    task: Callable[[Block], T],
    merge: Callable[[T, T], T],
    batch: Batch,
) -> T:
    return merge_pairwise(map(task, blocks_of(design, also, batch)), merge)


def _sums(
    design: Design,
    observer: Observer | None,
    task: Callable[[Block], T],
    merge: Callable[[T, T], T],
    batch: Batch,
) -> tuple[T, Tallies | None]:
    block = design.block(batch, observer.columns if observer else (), in_place=True)
    tallies = observer(block) if observer else None
    block.columns = {}
    # A block gives a sum for each absorbed level, so it must be as long as it can.
    pieces = [block] if design.absorbed else block.pieces(_block_rows(design))
    return merge_pairwise(map(task, pieces), merge), tallies


def _merge_both(
    merge: Callable[[T, T], T], first: tuple[T, Tallies | None], second: tuple[T, Tallies | None]
) -> tuple[T, Tallies | None]:
    return merge(first[0], second[0]), first[1] and second[1] and first[1].merge(second[1])
