"""The one fit path: a request and a source become a Fit."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from reta.data.columns import Floats
from reta.data.source import Source
from reta.design.block import Block
from reta.design.design import Design
from reta.design.learning import design_of
from reta.design.request import Request
from reta.design.sample import Sample
from reta.formula.evaluate import Knowledge
from reta.formula.terms import Formula
from reta.solve.rows import Evaluator, Rows
from reta.solve.solution import Solution
from reta.solve.solver import solve

T = TypeVar("T")


@dataclass(frozen=True)
class Fit:
    """A task given to `map` or `reduce` may run on another machine, so it should hold no Fit."""

    sample: Sample
    solution: Solution
    memo: dict[str, Any] = field(default_factory=dict, repr=False)  # what cost a pass to find

    @property
    def design(self) -> Design:
        return self.sample.design

    @property
    def source(self) -> Source:
        return self.sample.source

    @property
    def formula(self) -> Formula:
        return self.sample.design.formula

    @property
    def nobs(self) -> int:
        return self.solution.counts.used

    @property
    def df_residual(self) -> int:
        return self.nobs - self.solution.rank

    @property
    def sigma(self) -> float:
        df = self.df_residual
        return self.solution.residual_norm / math.sqrt(df) if df else math.nan

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.solution)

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
