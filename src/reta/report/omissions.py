"""Which rows of the data a fit left out, and why. One pass finds them, if there are any."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reta.data.columns import Batch, Mask, is_missing
from reta.design.design import Design
from reta.design.frame import frame_of
from reta.design.sample import batch_rows
from reta.fit import Fit
from reta.formula.syntax import Parens, Unary

_MOST_NAMED = 10


@dataclass(frozen=True)
class Tally:
    """How many rows were left out for one reason, and the first of them."""

    count: int = 0
    first: tuple[int, ...] = ()  # numbered from 1

    def __add__(self, later: "Tally") -> "Tally":
        return Tally(self.count + later.count, (self.first + later.first)[:_MOST_NAMED])


@dataclass(frozen=True)
class Omissions:
    """A row that lacks several values counts under each of their columns."""

    outside: Tally  # of the subset
    missing: dict[str, Tally]
    undefined: Tally  # with every column present, as when cut() has no interval for a value
    weightless: Tally


def omissions(fit: Fit) -> Omissions:
    counts, design = fit.solution.counts, fit.design
    if design.request.subset is None and not counts.missing and counts.used == counts.rows:
        return Omissions(Tally(), {}, Tally(), Tally())
    *missing, outside, undefined, weightless = fit.source.reduce(
        design.columns, partial(_of_batch, design), _merge, batch_rows(design)
    )
    return Omissions(
        outside, dict(zip(design.columns, missing, strict=True)), undefined, weightless
    )


def _of_batch(design: Design, batch: Batch) -> list[Tally]:
    block, subset = design.block(batch), design.request.subset
    outside, weightless = np.zeros((2, batch.size), np.bool_)
    if subset is not None:
        kept = frame_of((), Unary("!", Parens(subset)), batch, design.learned).kept
        outside[slice(None) if kept is None else kept] = True
    if block.weights is not None:
        weightless[block.index - batch.start] = block.weights == 0
    incomplete = ~outside
    incomplete[block.index - batch.start] = False
    missing = [incomplete & is_missing(batch.columns[name]) for name in design.columns]
    undefined = incomplete & ~np.logical_or.reduce(missing)
    return [_tally(rows, batch.start) for rows in (*missing, outside, undefined, weightless)]


def _tally(rows: Mask, start: int) -> Tally:
    found = np.flatnonzero(rows)
    return Tally(len(found), tuple((found[:_MOST_NAMED] + start + 1).tolist()))


def _merge(first: list[Tally], second: list[Tally]) -> list[Tally]:
    return [a + b for a, b in zip(first, second, strict=True)]
