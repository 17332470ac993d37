"""The significant interactions that an average hides."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats
from reta.estimate import Estimate
from reta.formula.syntax import columns_of
from reta.formula.terms import Term
from reta.inference.combination import Combination
from reta.inference.grid import Predictor, ReferenceGrid
from reta.inference.robust.sandwich import Sandwich
from reta.inference.submodel import Submodel, columns_in


@dataclass(frozen=True)
class HiddenInteraction:
    """A term in which what is compared interacts with `others`, which were averaged over."""

    term: Term
    others: tuple[Predictor, ...]
    p: float


def predictors_in(grid: ReferenceGrid, term: Term) -> list[Predictor]:
    return [each for each in grid.predictors if {*columns_of(each.expr)} & {*columns_of(*term)}]


def hidden_interactions(
    grid: ReferenceGrid,
    sandwich: Sandwich | None,
    compared: Collection[Predictor],
    fixed: Collection[Predictor],
    alpha: float,
) -> list[HiddenInteraction]:
    """Those of the `compared` predictors with any not `fixed`. Nesting is no interaction."""
    found: list[HiddenInteraction] = []
    for place, term in enumerate(grid.fit.formula.terms):
        inside = predictors_in(grid, term)
        outer = {p for each in inside if each in grid.nests for p in grid.nests[each].parents}
        crossed = [each for each in inside if each.expr not in outer]
        others = tuple(each for each in crossed if each not in compared and each not in fixed)
        is_new = all(others != each.others for each in found)
        if others and is_new and any(each in compared for each in crossed):
            rows = _hypothesis(grid.fit, place)
            if len(rows) and (p := Combination(grid.fit, rows, 0, sandwich).joint().p) < alpha:
                found.append(HiddenInteraction(term, others, p))
    return found


def _hypothesis(fit: Estimate, place: int) -> Floats:
    """The combinations that a term's type II test takes, so that any errors can test them."""
    terms, whole = [frozenset(term) for term in fit.formula.terms], Submodel.whole(fit)
    above = [i for i, other in enumerate(terms) if terms[place] < other]

    def projection(without: list[int]) -> Floats:
        q = whole.only(~columns_in(fit, without)).q
        return np.diag(1.0 * fit.solution.kept) if q is None else q @ q.T

    values, vectors = np.linalg.eigh(projection(above) - projection([place, *above]))
    return np.asarray(vectors[:, values > 0.5].T @ fit.solution.triangle)
