"""Type II tests that may join the terms in the same columns, and may take robust errors.

The test of x alone beside x² changes with the origin of x, and their joint test does not (Nelder
1977, JRSS A 140, 48-77).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reta.estimate import Estimate
from reta.formula.syntax import columns_of
from reta.formula.terms import Formula
from reta.inference.combination import Combination, WaldTest
from reta.inference.robust.sandwich import Sandwich
from reta.inference.submodel import Submodel, columns_in, norm


@dataclass(frozen=True)
class TermGroup:
    """Terms that are tested together, and those `above` that contain them, by their places."""

    columns: tuple[str, ...]
    places: tuple[int, ...]
    above: tuple[int, ...]


def term_groups(formula: Formula, joint: bool) -> list[TermGroup]:
    """Each term alone or, if `joint`, with the others that use the same columns."""
    keys = [frozenset[object](columns_of(*term) if joint else term) for term in formula.terms]
    return [
        TermGroup(
            columns_of(*formula.terms[keys.index(key)]),
            tuple(place for place, other in enumerate(keys) if other == key),
            tuple(place for place, other in enumerate(keys) if other > key),
        )
        for key in dict.fromkeys(keys)
    ]


def adjusted_tests(
    fit: Estimate, groups: Sequence[TermGroup], sandwich: Sandwich | None = None
) -> list[WaldTest]:
    """Each group after all the other terms, except those that contain it."""
    found = _classical(fit, groups)
    if sandwich is None:
        return found
    return [_robust(fit, *pair, sandwich) for pair in zip(groups, found, strict=True)]


def _classical(fit: Estimate, groups: Sequence[TermGroup]) -> list[WaldTest]:
    whole, solution, found = None, fit.solution, []
    for group in groups:
        own = columns_in(fit, group.places)
        if not group.above and group.places[0] + len(group.places) == len(fit.formula.terms):
            df, size = int(solution.kept[own].sum()), norm(solution.effects[own & solution.kept])
        else:  # only the last terms are already adjusted
            whole = whole or Submodel.whole(fit)
            above = columns_in(fit, group.above)
            with_it, without = whole.dropping(above), whole.dropping(above | own)
            df, size = without.df - with_it.df, norm(without.vector - with_it.vector)
        f = (size / fit.sigma) * (size / fit.sigma) / df if df and fit.sigma > 0 else math.nan
        found.append(WaldTest(df, fit.df_residual, size * size if df else math.nan, f))
    return found


def _robust(fit: Estimate, group: TermGroup, plain: WaldTest, sandwich: Sandwich) -> WaldTest:
    """What the group adds to Wald's statistic for the terms above it."""

    def statistic(places: Sequence[int]) -> tuple[float, int]:
        columns = np.flatnonzero(columns_in(fit, places) & fit.solution.kept)
        if not len(columns):
            return 0.0, 0
        test = Combination(fit, np.eye(len(columns)), 0.0, sandwich, columns).joint()
        return test.f * test.df, test.df

    both, above = statistic([*group.places, *group.above]), statistic(group.above)
    # Where an aliased column would take the place of these, their coefficients do not test them.
    is_tested = plain.df == both[1] - above[1] > 0
    f = max(both[0] - above[0], 0) / plain.df if is_tested else math.nan
    return WaldTest(plain.df, sandwich.df, plain.sum_sq, f)
