"""The assumptions that any model on the bench can be judged on, so that two can be compared."""

from dataclasses import dataclass
from itertools import chain

from reta.inference.diagnostics import candidates
from reta.inference.diagnostics.bench import Bench
from reta.inference.diagnostics.normality import Normality, normality
from reta.inference.diagnostics.outcome import Grade
from reta.inference.diagnostics.search import Search, search
from reta.inference.diagnostics.spread import Spread, spread
from reta.inference.sampling import RowSample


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


def assessed(bench: Bench, sample: RowSample | None = None) -> Assessment:
    """`sample` has the bench's rows under the model of all the data, if that is at hand."""
    if not bench.fit.sigma > 0:
        return Assessment(Search([]), None, None)
    rows = bench.rows if sample is None else sample
    shape = search(bench, chain(candidates.curves(bench), candidates.interactions(bench)))
    return Assessment(shape, spread(bench, rows), normality(rows))
