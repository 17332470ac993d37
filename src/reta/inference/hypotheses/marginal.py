"""Tests of each term given the others: types II and III, and single term deletions."""

from dataclasses import dataclass, replace

import numpy as np

from reta.data.columns import Floats
from reta.fit import Fit, fit
from reta.inference.hypotheses.sequential import TermTests, term_tests
from reta.inference.submodel import Submodel, columns_in, criterion, norm
from reta.messages import ModelError, _, listing


def _containing(model: Fit) -> list[list[int]]:
    """For each term, the places of the higher-order terms that contain it."""
    terms = [frozenset(term) for term in model.formula.terms]
    return [[i for i, other in enumerate(terms) if term < other] for term in terms]


def type_two(model: Fit) -> TermTests:
    """Each term after all the others, except those that contain it."""
    whole, df, norms = Submodel.whole(model), [], []
    for term, above in enumerate(_containing(model)):
        with_it = whole.dropping(columns_in(model, above))
        without = whole.dropping(columns_in(model, [term, *above]))
        df.append(without.df - with_it.df)
        norms.append(norm(without.vector - with_it.vector) if df[-1] else np.nan)
    return term_tests(model, list(model.formula.labels), df, norms)


def type_three(model: Fit) -> TermTests:
    """Each term after all the others, under contrasts that sum to zero.

    Any such contrasts give the same tests. Treatment contrasts do not, so they cost a second fit.
    """
    if not (kept := model.solution.kept).all():
        message = _(
            "Type III tests are not defined when a coefficient is NA, as with an empty cell:"
            " {names}. Use type=2, or take the redundant term out."
        )
        raise ModelError(message.format(names=listing(np.array(model.design.names)[~kept])))
    design = model.design
    if any(factor.contrasts == "treatment" for factor in design.factors.values()):
        request = replace(design.request, contrasts=((None, "sum"),))
        model = fit(request, model.source, design.learned)
    whole, labels = Submodel.whole(model), list(model.formula.labels)
    changes = [whole.dropping(columns_in(model, [term])) for term in range(len(labels))]
    df, norms = [change.df for change in changes], [norm(change.vector) for change in changes]
    if model.formula.intercept:
        own = abs(model.solution.coef[0]) / model.solution.spread[0]
        labels, df, norms = ["(Intercept)", *labels], [1, *df], [own, *norms]
    return term_tests(model, labels, df, norms)


@dataclass(frozen=True)
class Deletions:
    """`rss` and `aic` start with the whole model's, and then follow the terms of `tests`."""

    tests: TermTests
    rss: Floats
    aic: Floats


def deletions(model: Fit) -> Deletions:
    """Drop in turn each term that no other contains."""
    whole = Submodel.whole(model)
    terms = [term for term, above in enumerate(_containing(model)) if not above]
    changes = [whole.dropping(columns_in(model, [term])) for term in terms]
    labels, df = [model.formula.labels[term] for term in terms], [c.df for c in changes]
    tests = term_tests(model, labels, df, [norm(c.vector) if c.df else 0.0 for c in changes])
    left = [whole.residual_norm(), *(whole.residual_norm(c.vector) for c in changes)]
    aic = [criterion(model.nobs, r, whole.rank - d, 2) for r, d in zip(left, [0, *df], strict=True)]
    with np.errstate(over="ignore"):
        return Deletions(tests, np.square(left), np.array(aic))
