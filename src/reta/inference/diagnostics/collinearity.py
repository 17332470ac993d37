"""Predictors that repeat one another."""

from dataclasses import dataclass

from reta.fit import Fit
from reta.formula.syntax import columns_of
from reta.inference.diagnostics.sample_fit import SampleFit
from reta.inference.vif import inflation

LARGE_VIF = 10


@dataclass(frozen=True)
class Collinearity:
    """The overlap among a model's main effects."""

    inflation: list[tuple[str, float]]  # GVIF^(1/df) by term, the largest first
    aliased: list[str]  # terms of one column that the others determine exactly

    @property
    def inflated(self) -> list[str]:
        return [label for label, vif in self.inflation if vif > LARGE_VIF]


def collinearity(fit: Fit, held: SampleFit) -> Collinearity:
    """Powers and interactions overlap with their own variable by design, so they are left out."""
    formula, first = fit.formula, dict[tuple[str, ...], str]()
    aliased = []
    for label, term, span in zip(formula.labels, formula.terms, fit.design.spans, strict=True):
        if len(span) == 1 and not fit.solution.kept[span.start]:
            aliased.append(label)
        elif len(term) == 1:
            first.setdefault(columns_of(*term), label)
    if len(first) < 2:
        return Collinearity([], aliased)
    if len(first) + len(aliased) < len(formula.terms) or not formula.intercept:
        text = f"{formula.response} ~ {' + '.join(first.values())}"
        if held.refit_cost > 1 or (plain := held.trial(text)) is None:
            return Collinearity([], aliased)
        fit = plain.fit
    found = [(label, gvif ** (1 / df)) for label, gvif, df in inflation(fit)]
    if any(len(s) > 1 and not fit.solution.kept[s.start : s.stop].all() for s in fit.design.spans):
        # One factor is nested in another, so their overlap is by design too.
        factors = {str(variable) for variable in fit.design.factors}
        found = [each for each in found if each[0] not in factors]
    return Collinearity(sorted(found, key=lambda each: -each[1]), aliased)
