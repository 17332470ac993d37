"""The numbers behind `check()`.

One pass visits every row, for the formal tests and the unusual rows. The rest happens on a sample
held in memory, where other formulas are fitted to see what the model lacks.
"""

from dataclasses import dataclass, replace

import numpy as np

from reta.fit import Fit
from reta.formula.syntax import Name
from reta.inference.diagnostics.added_terms import AddedTerms, Confounding, added_terms, confounding
from reta.inference.diagnostics.all_rows import AllRows, all_rows
from reta.inference.diagnostics.assessment import Assessment, assessed
from reta.inference.diagnostics.candidates import CURVES, additions, shapes
from reta.inference.diagnostics.clusters import Clusters, clusters, under_a_curve
from reta.inference.diagnostics.collinearity import Collinearity, collinearity
from reta.inference.diagnostics.columns import columns_to_read, distinct
from reta.inference.diagnostics.homogeneity import Homogeneity, groupings, homogeneity
from reta.inference.diagnostics.masking import MaskedOutliers, masked_outliers
from reta.inference.diagnostics.normality import MOST_ROWS, shapiro_wilk
from reta.inference.diagnostics.order import RowOrder, order
from reta.inference.diagnostics.outcome import Outcome
from reta.inference.diagnostics.remedies import Findings, Remedy, remedies
from reta.inference.diagnostics.sample_fit import SampleFit, sample_fit
from reta.inference.diagnostics.unusual import Outliers
from reta.inference.sampling import sample_rows
from reta.threads import single_threaded_blas

TESTS = ("shapiro_wilk", "breusch_pagan", "durbin_watson", "reset", "outlier")
_FEW_OUTLIERS = 3
_MANY_DF = 20  # with fewer, a true curve without its last row may show only as a doubt
_MUCH_SMALLER = 0.75
_ROWS_A_COLUMN = 5
_SWOLLEN = 0.25  # the share of the residual sum of squares in one row


@dataclass(frozen=True)
class Diagnosis:
    """Everything that a check finds, before it is put into words."""

    all_rows: AllRows
    shapiro_wilk: Outcome
    homogeneity: Homogeneity | None  # among the treatments, if the model has factors
    sample_size: int
    response_values: int  # how many different ones
    has_quantities: bool  # or only factors and dummies, which cannot miss a curve
    codes: list[Name]  # the numeric predictors that look like labels
    assessment: Assessment
    excused: list[str]  # the assumptions that hold without the few outliers
    masked: MaskedOutliers | None
    hidden: AddedTerms  # the curves that show only without the farthest row
    omitted: AddedTerms
    confounding: Confounding | None
    order: RowOrder
    clusters: Clusters | None
    collinearity: Collinearity
    remedies: list[Remedy]
    tried: int
    has_robust_errors: bool = True  # a nonlinear curve has none to advise

    @property
    def is_cut_short(self) -> bool:
        return self.assessment.shape.is_cut_short or self.omitted.is_cut_short

    @property
    def far_rows(self) -> list[int]:
        return self.masked.rows if self.masked else self.all_rows.outliers.rows

    @property
    def tests(self) -> dict[str, Outcome]:
        found = self.all_rows
        others = found.breusch_pagan, found.serial.test, found.reset.test, found.outliers.test
        tests = dict(zip(TESTS, (self.shapiro_wilk, *others), strict=True))
        if groups := self.homogeneity:
            tests |= {"levene": groups.levene, "bartlett": groups.bartlett}
        return tests


@single_threaded_blas()  # the products are small and many, and threads only slow them
def diagnose(fit: Fit) -> Diagnosis | None:
    """None if there are no residuals to judge."""
    if not fit.sigma > 0:
        return None
    whole = all_rows(fit, columns_to_read(fit))
    size = max(MOST_ROWS, _ROWS_A_COLUMN * fit.solution.rank)
    sample = sample_rows(fit, size, list(whole.lowest))
    held, units = sample_fit(fit, sample, whole.lowest), clusters(fit, sample)
    if units and units.grade == "fault" and not units.first_rows:
        held = replace(held, clusters=units.groups)
    assessment = assessed(held, sample)
    shape, overlap = assessment.shape, collinearity(fit, held)
    if units is None and shape.faults:
        units = under_a_curve(held, shape.faults[0].candidate.formula)
    excused, omitted = _without_outliers(held, whole.outliers, assessment, _omitted(held, units))
    ordered = order(fit, held, whole.serial, [*omitted.faults, *shape.worst])
    grades = {"independence": ordered.grade, "outliers": whole.outliers.grade}
    grades["influence"] = whole.influence.grade if whole.influence else "clear"
    others = [key for key in grades if sample.is_whole and grades[key] in ("doubt", "fault")]
    hidden = _hidden(held, whole.outliers, assessment)
    findings = Findings(assessment, excused, hidden, omitted, overlap, others)
    cures, tried = remedies(held, findings)
    if (
        whole.outliers.is_gross and not hidden.faults
    ):  # a curve that only chases that row is no cure
        cures = [r for r in cures if r.candidate.kind not in CURVES or "outliers" in r.mended]
    masked = None
    if assessment.faults and sample.is_whole and (group := _masked(held, whole.outliers, cures)):
        after = assessed(held.only(~np.isin(held.index, group.rows)))
        is_curved = any(t.grade == "fault" or t.is_confounded for t in after.shape.terms)
        if not is_curved:
            masked, excused = group, [k for k in assessment.concerns if k not in after.faults]
            cures = [each for each in cures if each.candidate.kind not in (*CURVES, "response")]
    numbers = [t for t in omitted.faults if t.candidate.kind == "number" and t.is_complete]
    dummies = [x for x in held.numbers.values() if distinct(x) == 2 and np.ptp(x) == 1]
    treatments = groupings(fit.design, sample)
    return Diagnosis(
        whole,
        shapiro_wilk(sample.weighted_residuals),
        homogeneity(fit.design, sample, treatments[0]) if treatments else None,
        len(sample),
        distinct(sample.y),
        len(fit.formula.predictors) > len(fit.design.factors) + len(dummies),
        held.codes,
        assessment,
        excused,
        masked,
        hidden,
        omitted,
        next(filter(None, (confounding(held, term) for term in numbers[:2])), None),
        ordered,
        units,
        overlap,
        cures,
        tried,
    )


def _masked(held: SampleFit, outliers: Outliers, cures: list[Remedy]) -> MaskedOutliers | None:
    """Unless they are already known, or another formula accounts for them as well."""
    others = (r for r in cures if r.candidate.kind not in CURVES)
    if any(not r.faults or "normality" in r.mended for r in others):
        return None
    if (found := masked_outliers(held)) is None or len(found.rows) <= outliers.count:
        return None
    rivals = (each.sigma[1] for each in cures if each.candidate.kind not in ("response", "spline"))
    return found if all(found.sigma[1] < _MUCH_SMALLER * sigma for sigma in rivals) else None


def _hidden(held: SampleFit, outliers: Outliers, found: Assessment) -> AddedTerms:
    """One far row can swell the residual variance enough to hide a curve among the others."""
    is_suspect = outliers.grade in ("doubt", "fault") and outliers.share > _SWOLLEN
    if not is_suspect or {"linearity", "variance"} & {*found.faults} or held.refit_cost > 1:
        return AddedTerms([])
    rest = held.only(held.index != outliers.farthest)
    return added_terms(rest, (each for each in shapes(rest) if each[0].kind == "square"))


def _omitted(held: SampleFit, units: Clusters | None) -> AddedTerms:
    """The units are no cure if they would take the place of a predictor, as chicks do of diets."""
    found = added_terms(held, additions(held))
    if units is None:
        return found
    terms = [
        t for t in found.terms if t.candidate.about != (units.name,) or t.df + 1 == units.count
    ]
    return replace(found, terms=terms)


def _without_outliers(
    held: SampleFit, outliers: Outliers, assessment: Assessment, omitted: AddedTerms
) -> tuple[list[str], AddedTerms]:
    """One wild row fails several tests at once, and should be reported as one problem.

    Gives the faults that go away without it, and `omitted` less the columns that fit only it.
    """
    if outliers.grade != "fault" or outliers.count > _FEW_OUTLIERS or held.refit_cost > 1:
        return [], omitted
    if not (assessment.concerns or omitted.faults):
        return [], omitted
    rest = held.only(~np.isin(held.index, outliers.rows))
    after = assessed(rest)
    is_gross = outliers.is_gross
    if is_gross and omitted.grade in ("doubt", "fault"):
        real = {term.candidate.about for term in added_terms(rest, additions(rest)).faults}
        terms = [t for t in omitted.terms if t.grade == "clear" or t.candidate.about in real]
        omitted = replace(omitted, terms=terms)
    # While other faults remain, the far rows may as well be the end of a true curve.
    kept = [*after.concerns, "linearity"] if after.faults and not is_gross else after.concerns
    if is_gross and rest.fit.df_residual > _MANY_DF:
        kept = after.faults
    return [key for key in assessment.concerns if key not in kept], omitted
