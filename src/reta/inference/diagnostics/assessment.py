"""The assumptions that any model on the bench can be judged on, so that two can be compared."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from reta.data.columns import Floats
from reta.inference.diagnostics import candidates
from reta.inference.diagnostics.bench import Bench
from reta.inference.diagnostics.normality import MOST_ROWS, Normality, normality
from reta.inference.diagnostics.outcome import Grade
from reta.inference.diagnostics.search import Search, search
from reta.inference.diagnostics.spread import Spread, spread


@dataclass(frozen=True)
class Assessment:
    shape: Search
    spread: Spread | None
    normality: Normality | None

    @property
    def grades(self) -> dict[str, Grade]:
        found = {"linearity": self.shape, "variance": self.spread, "normality": self.normality}
        return {key: each.grade for key, each in found.items() if each is not None}

    @property
    def faults(self) -> list[str]:
        return [key for key, grade in self.grades.items() if grade == "fault"]

    @property
    def concerns(self) -> list[str]:
        """The faults and the doubts."""
        return [key for key, grade in self.grades.items() if grade in ("fault", "doubt")]


def assessed(bench: Bench) -> Assessment:
    if not bench.fit.sigma > 0:
        return Assessment(Search([]), None, None)
    shape = search(bench, chain(candidates.curves(bench), candidates.interactions(bench)))
    return Assessment(shape, spread(bench), normality(_at_most(bench, MOST_ROWS)))


def _at_most(bench: Bench, size: int) -> Floats:
    """The residuals that are free to vary: that of a row of leverage 1 is always zero."""
    residuals = bench.residuals[bench.rows.leverage < 1]
    if len(residuals) <= size:
        return residuals
    return np.random.default_rng(0).choice(residuals, size, replace=False)
