"""Which factors are nested in which, found from the estimate alone.

A factor is nested in another when the formula has it only with that one, as in `a/b`, or when each
of its levels occurs with just one level of the other. An average over it then takes only the
combinations that occur (Searle, Speed and Milliken 1980).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from reta.data.columns import Floats, Mask
from reta.design.parts import Monomial
from reta.estimate import Estimate
from reta.formula.syntax import Expr

_ZERO = 1e-7


@dataclass(frozen=True, eq=False)
class Nest:
    """The factors that one is nested in, and the share of each of its levels within theirs."""

    parents: tuple[Expr, ...]
    shares: Floats  # an axis for each parent, then its own; 0 for a combination that never occurs


def nests(fit: Estimate) -> dict[Expr, Nest]:
    """Those of the nested factors."""
    design = fit.design
    sizes = {v: len(kind.levels) for v, kind in design.factors.items() if not design.is_shared(v)}
    beside = {
        v: set(sizes).intersection(*(term for term in fit.formula.terms if v in term))
        for v in sizes
    }
    parents = {v: {other for other in beside[v] if v not in beside[other]} for v in sizes}
    if not fit.solution.kept.all():
        for outer, inner in permutations(sizes, 2):
            may_be = sizes[inner] > sizes[outer] and inner not in beside[outer]
            if may_be and (_occurring(fit, (outer, inner)).sum(0) == 1).all():
                parents[inner].add(outer)
    found = {}
    for inner, own in parents.items():
        if outers := tuple(v for v in sizes if v in own):
            occurs = _occurring(fit, (*outers, inner))
            found[inner] = Nest(outers, occurs / np.maximum(occurs.sum(-1, keepdims=True), 1))
    return found


def column_along_effects(fit: Estimate, monomial: Monomial) -> Floats | None:
    """Qᵀ times a product of numbers, if the model holds it whole. That of none is the constant."""
    for part in fit.design.parts:
        if part.monomial == monomial and all(coding.kind == "full" for coding in part.codings):
            return np.asarray(fit.solution.triangle[:, list(part.columns)].sum(1))
    return None


def _occurring(fit: Estimate, factors: Sequence[Expr]) -> Mask:
    """Which combinations of levels the terms made of just these factors can estimate.

    A dependency among those terms' columns is zero in every row of the data, and a random mixture
    of the dependencies is zero at no other combination that matters.
    """
    kinds = [fit.design.factors[factor] for factor in factors]
    places = [kind.place for kind in kinds]
    total = np.zeros([len(kind.levels) for kind in kinds])
    parts = [
        part
        for part in fit.design.parts
        if part.codings and not part.monomial and all(c.factor in places for c in part.codings)
    ]
    columns = [column for part in parts for column in part.columns]
    constant = column_along_effects(fit, ())
    if constant is None or fit.solution.kept[columns].all():
        return np.ones(total.shape, np.bool_)
    matrix = np.column_stack([constant, fit.solution.triangle[:, columns]]) / np.hypot.reduce(
        constant
    )
    sizes = np.linalg.norm(matrix, axis=0)
    sizes[sizes == 0] = 1
    mixture = np.random.default_rng(0).uniform(1, 2, len(sizes))
    mixture -= np.linalg.lstsq(matrix / sizes, matrix @ mixture, _ZERO)[0] / sizes
    by_column = np.zeros(len(fit.design.names))
    by_column[columns] = mixture[1:]
    codes = [np.zeros(1, np.intp)] * (max(places) + 1)
    for axis, own in enumerate(np.ix_(*map(np.arange, total.shape))):
        codes[places[axis]] = own
    for part in parts:
        total += part.to_cells(by_column[list(part.columns)])[part.cell_of(codes), 0]
    return np.asarray(np.abs(total + mixture[0]) < _ZERO)
