"""What a paper sets beside a coefficient: its crude and standardized values, and a term's test."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reta.data.columns import Floats
from reta.design.request import changed_request
from reta.estimate import Estimate
from reta.fit import Fit, fit
from reta.formula.syntax import columns_of
from reta.inference.combination import Combination, WaldTest
from reta.inference.goodness import explained_norm
from reta.inference.robust.sandwich import Sandwich
from reta.inference.submodel import Submodel, column_norms, columns_in, norm


def crude_fits(adjusted: Fit) -> Iterator[Fit]:
    """Each predictor alone, on the rows of `adjusted`. x goes with x², and interactions go."""
    formula, old = adjusted.formula, adjusted.design.request
    groups: dict[frozenset[str], list[str]] = {}
    for term, label in zip(formula.terms, formula.labels, strict=True):
        if len(term) == 1:
            groups.setdefault(frozenset(columns_of(*term)), []).append(label)
    required = tuple(dict.fromkeys([*old.required, *formula.variables]))
    for labels in groups.values():
        request, source = changed_request(old, adjusted.source, formula.spelled(labels), None, {})
        yield fit(replace(request, required=required), source, adjusted.design.learned)


def standardized(model: Estimate) -> Floats:
    """b·sd(column)/sd(y), weighted as the fit is. The model must have an intercept."""
    solution = model.solution
    spreads = column_norms(solution.triangle[1:])
    total = math.hypot(explained_norm(model), solution.residual_norm) or math.nan
    return np.concatenate([[math.nan], (solution.coef * (spreads / total))[1:]])


def term_test(model: Estimate, place: int, sandwich: Sandwich | None) -> WaldTest | None:
    """The term after all the others, unless an interaction contains it or no test exists."""
    terms, columns = model.formula.terms, columns_in(model, [place])
    has_mean = not model.formula.intercept and columns[0]
    if has_mean or any({*terms[place]} < {*other} for other in terms) or not model.sigma > 0:
        return None
    lost = Submodel.whole(model).dropping(columns)
    if not lost.df:
        return None
    if sandwich is None:
        size = norm(lost.vector)
        return WaldTest(
            lost.df, model.df_residual, size * size, (size / model.sigma) ** 2 / lost.df
        )
    if any(1 in model.design.factors[v].counts for v in terms[place] if v in model.design.factors):
        return None  # a lone row has no residual, so a robust test would take its level as exact
    kept = np.flatnonzero(columns & model.solution.kept)
    found = Combination(model, np.eye(len(kept)), 0.0, sandwich, kept).joint()
    return found if len(kept) == lost.df and math.isfinite(found.f) else None
