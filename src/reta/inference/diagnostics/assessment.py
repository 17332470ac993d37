"""The assumptions that any model of the sample can be judged on, so that two can be compared."""

from dataclasses import dataclass

from reta.inference.diagnostics.added_terms import AddedTerms, added_terms
from reta.inference.diagnostics.candidates import shapes
from reta.inference.diagnostics.homogeneity import Homogeneity
from reta.inference.diagnostics.normality import Normality, normality
from reta.inference.diagnostics.outcome import Grade
from reta.inference.diagnostics.sample_fit import SampleFit
from reta.inference.diagnostics.spread import SpreadTrend, spread
from reta.inference.sampling import RowSample


@dataclass(frozen=True)
class Assessment:
    """The evidence on one model's linearity, equal variance and normality."""

    shape: AddedTerms
    spread: SpreadTrend | Homogeneity | None
    normality: Normality | None

    def _graded(self, *grades: Grade) -> list[str]:
        found = {"linearity": self.shape, "variance": self.spread, "normality": self.normality}
        return [key for key, each in found.items() if each is not None and each.grade in grades]

    @property
    def faults(self) -> list[str]:
        return self._graded("fault")

    @property
    def concerns(self) -> list[str]:
        return self._graded("fault", "doubt")


def assessed(held: SampleFit, sample: RowSample | None = None) -> Assessment:
    """`sample` has the same rows under the model of all the data, if that is at hand."""
    if not held.fit.sigma > 0:
        return Assessment(AddedTerms([]), None, None)
    rows = held.rows if sample is None else sample
    return Assessment(added_terms(held, shapes(held)), spread(held, rows), normality(rows))
