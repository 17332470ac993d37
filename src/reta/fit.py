"""The one fit path: a request and a source become a Fit, which is an Estimate with its rows."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import PurePath
from typing import Any, TypeVar

import numpy as np
import polars as pl

from reta.data.columns import Floats
from reta.data.source import Source
from reta.design.block import Block
from reta.design.derived import derived_columns
from reta.design.learning import design_of
from reta.design.observed import Observed
from reta.design.request import Request
from reta.design.sample import Sample
from reta.estimate import Estimate, TimeKind
from reta.formula.evaluate import Knowledge
from reta.formula.syntax import Expr
from reta.solve.rows import Evaluator, Rows
from reta.solve.solution import Solution
from reta.solve.solver import solve

T = TypeVar("T")
_TIMES: dict[object, TimeKind] = {
    pl.Date: "date",
    pl.Datetime: "datetime",
    pl.Duration: "duration",
    pl.Time: "duration",
}


class Fit(Estimate):
    """An estimate that still has its rows, and can visit them.

    A task given to `map` or `reduce` may run on another machine, so it should hold no Fit.
    """

    def __init__(self, sample: Sample, solution: Solution) -> None:
        self.sample, self.design, self.solution = sample, sample.design, solution
        self.data_notes = {}

    @property
    def source(self) -> Source:
        return self.sample.source

    def with_rows(self) -> "Fit":
        return self

    @cached_property
    def observed(self) -> Observed:  # type: ignore[override]
        return self.sample.observed()

    @cached_property
    def times(self) -> dict[str, TimeKind]:  # type: ignore[override]
        types = {name: self.source.dtype(name).base_type() for name in self.design.columns}
        return {name: _TIMES[dtype] for name, dtype in types.items() if dtype in _TIMES}

    @cached_property
    def file(self) -> str | None:  # type: ignore[override]
        reading = self.source.reading
        return None if reading is None else PurePath(reading.name).name

    @cached_property
    def spelling(self) -> dict[str, Any]:  # type: ignore[override]
        reading = self.source.reading
        return {} if reading is None else reading.spelling()

    @cached_property
    def derived(self) -> dict[str, Expr]:  # type: ignore[override]
        return derived_columns(self.sample)

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.source.names

    def map(self, task: Callable[[Rows], T], also: Sequence[str] = ()) -> Iterator[T]:
        """`task` of each block of the rows used, in order. `also` fills `Block.columns`."""
        return self.sample.map(partial(_visit, self.evaluator, task), also)

    def reduce(
        self, task: Callable[[Rows], T], merge: Callable[[T, T], T], also: Sequence[str] = ()
    ) -> T:
        return self.sample.reduce(partial(_visit, self.evaluator, task), merge, also)

    def gather(self, task: Callable[[Rows], Floats]) -> Floats:
        """One value for each row used."""
        values, filled = np.empty(self.solution.counts.rows), 0
        for part in self.map(task):
            values[filled : filled + len(part)] = part
            filled += len(part)
        return values


def _visit(evaluator: Evaluator, task: Callable[[Rows], T], block: Block) -> T:
    return task(evaluator(block))


def fit(request: Request, source: Source, known: Knowledge | None = None) -> Fit:
    """`known` is another design's `learned`, from the same source, to save learning it again."""
    sample = Sample(design_of(request, source, known), source)
    return Fit(sample, solve(sample))
