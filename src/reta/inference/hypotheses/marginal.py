"""Tests of each term given the others: types II and III, and single term deletions."""

from dataclasses import dataclass, replace

import numpy as np

from reta.data.columns import Floats
from reta.estimate import Estimate
from reta.fit import fit
from reta.inference.combination import Combination
from reta.inference.hypotheses.recoding import to_sum_contrasts
from reta.inference.hypotheses.sequential import TermTests, term_tests
from reta.inference.submodel import Submodel, columns_in, criterion, norm
from reta.messages import ModelError, _, listing


def _containing(model: Estimate) -> list[list[int]]:
    """For each term, the places of the higher-order terms that contain it."""
    terms = [frozenset(term) for term in model.formula.terms]
    return [[i for i, other in enumerate(terms) if term < other] for term in terms]


def type_two(model: Estimate) -> TermTests:
    """Each term after all the others, except those that contain it."""
    whole, df, norms = Submodel.whole(model), [], []
    for term, above in enumerate(_containing(model)):
        with_it = whole.dropping(columns_in(model, above))
        without = whole.dropping(columns_in(model, [term, *above]))
        df.append(without.df - with_it.df)
        norms.append(norm(without.vector - with_it.vector) if df[-1] else np.nan)
    return term_tests(model, list(model.formula.labels), df, norms)


def type_three(model: Estimate) -> TermTests:
    """Each term after all the others, under contrasts that sum to zero.

    Any such contrasts give the same tests. Treatment contrasts do not, so they are recoded.
    """
    if not (kept := model.solution.kept).all():
        message = _(
            "Type III tests are not defined when a coefficient is NA, as with an empty cell:"
            " {names}. Use type=2, or take the redundant term out."
        )
        raise ModelError(message.format(names=listing(np.array(model.design.names)[~kept])))
    design, change = model.design, None
    has_treatment = any(factor.contrasts == "treatment" for factor in design.factors.values())
    if has_treatment and (change := to_sum_contrasts(design)) is None:
        request = replace(design.request, contrasts=((None, "sum"),))
        model = fit(request, model.with_rows().source, design.learned)
    labels, spans = list(model.formula.labels), list(design.spans)
    if model.formula.intercept:
        labels, spans = ["(Intercept)", *labels], [range(1), *spans]
    df = [len(span) for span in spans]
    whole, norms = Submodel.whole(model), []
    for span in spans:
        own = np.isin(np.arange(len(kept)), span)
        is_recoded = change is not None and change[span.start : span.stop, ~own].any()
        if span.start and not is_recoded:  # a submodel always keeps the intercept
            norms.append(norm(whole.dropping(own).vector))
        else:
            rows = np.eye(len(span), len(kept)) if change is None else change[span]
            norms.append(norm(Combination(model, rows).effects()[0]))
    return term_tests(model, labels, df, norms)


@dataclass(frozen=True)
class Deletions:
    """`rss` and `aic` start with the whole model's, and then follow the terms of `tests`."""

    tests: TermTests
    rss: Floats
    aic: Floats


def deletions(model: Estimate) -> Deletions:
    """Drop in turn each term that no other contains."""
    whole = Submodel.whole(model)
    terms = [term for term, above in enumerate(_containing(model)) if not above]
    changes = [whole.dropping(columns_in(model, [term])) for term in terms]
    labels, df = [model.formula.labels[term] for term in terms], [c.df for c in changes]
    tests = term_tests(model, labels, df, [norm(c.vector) if c.df else 0.0 for c in changes])
    left = [whole.residual_norm(), *(whole.residual_norm(c.vector) for c in changes)]
    aic = [
        criterion(model.nobs, r, model.solution.parameters - d, 2)
        for r, d in zip(left, [0, *df], strict=True)
    ]
    with np.errstate(over="ignore"):
        return Deletions(tests, np.square(left), np.array(aic))
