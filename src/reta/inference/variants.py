"""Other formulas made from a model's own, and their fits to the same rows."""

from collections.abc import Mapping
from dataclasses import replace

from reta.design.design import Design
from reta.design.request import HIDDEN
from reta.fit import Fit
from reta.fit import fit as fitted
from reta.formula.syntax import Expr, Name, columns_of
from reta.formula.terms import Formula, formula_of
from reta.messages import RetaError


def rewritten(formula: Formula, swaps: Mapping[Expr, str], added: tuple[str, ...] = ()) -> str:
    """`formula` with other text for some variables, the response among them, and further terms."""
    labels = [":".join(swaps.get(v, str(v)) for v in term) for term in formula.terms]
    right = formula.spelled(dict.fromkeys([*labels, *added])).removeprefix(str(formula.response))
    return swaps.get(formula.response, str(formula.response)) + right


def with_factors(design: Design, names: set[str]) -> str:
    """The formula with a factor in place of each numeric predictor made only of these columns."""
    swaps = {
        variable: ":".join(f"factor({Name(name)})" for name in columns_of(variable))
        for variable in design.formula.predictors
        if variable not in design.factors and names.issuperset(columns_of(variable))
    }
    return rewritten(design.formula, swaps)


def additive_factors(design: Design) -> dict[Expr, range]:
    """The columns of each factor that is in no interaction, if the model has an intercept."""
    terms = design.formula.terms
    return {
        term[0]: span
        for term, span in zip(terms, design.spans, strict=True)
        if design.formula.intercept and len(term) == 1 and term[0] in design.factors
        if sum(term[0] in other for other in terms) == 1
    }


def absorbing(formula: Formula, factor: Expr) -> Formula:
    """The same model, with a factor that is in no interaction put after a `|`."""
    labels = [label for label in formula.labels if label != str(factor)]
    text = replace(formula, absorbed=(factor,)).spelled(labels)
    columns = columns_of(formula.response, *formula.variables, *formula.offsets)
    return formula_of(text, columns, HIDDEN)


def variant(fit: Fit, formula: str) -> Fit | None:
    """Another model on the same rows, unless it cannot be fitted to them all."""
    old = fit.design.request
    required = (*old.required, old.formula.response, *old.formula.variables)
    try:
        new = formula_of(formula, fit.source.names, HIDDEN)
        # Contrasts change no fitted value, and may name a factor that has gone.
        request = replace(old, formula=new, required=required, contrasts=())
        other = fitted(request, fit.source, fit.design.learned)
    except RetaError:
        return None
    return other if other.nobs == fit.nobs and other.df_residual else None
