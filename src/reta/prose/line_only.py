"""The meaning of a line whose standard errors are unknown."""

from reta.document import Equation, Paragraph
from reta.equation.linear import equation
from reta.formula.syntax import columns_of
from reta.inference.from_sums import EstimateFromSums
from reta.inference.goodness import goodness
from reta.messages import _, number
from reta.prose.explain.explanation import Explanation
from reta.prose.explain.options import ExplainOptions


def explain_line(fit: EstimateFromSums, options: ExplainOptions) -> Explanation:
    units, labels = options.units, options.labels
    sums, (y, x) = fit.sums, columns_of(fit.formula.response, *fit.formula.predictors)

    def amount(value: float, column: str) -> str:
        return f"{number(value)} {units.get(column, '')}".strip()

    if sums.slope > 0:
        slope = _("For each increase of {step} in {x}, the estimated mean of {y} rises by {b}.")
    elif sums.slope < 0:
        slope = _("For each increase of {step} in {x}, the estimated mean of {y} falls by {b}.")
    else:
        slope = _("The estimated mean of {y} does not change with {x}.")
    intercept = _(
        "Where {x} is zero, the line gives {a}. That has a meaning only if the data came near zero,"
        " which the sums do not tell."
    )
    words = {"x": labels.get(x, x), "y": labels.get(y, y), "step": amount(1, x)}
    words |= {"a": amount(float(sums.intercept), y), "b": amount(abs(float(sums.slope)), y)}
    findings = []
    if sums.syy:
        share = _("The line accounts for {percent}% of the variation in {y}.")
        findings.append(share.format(percent=number(100 * goodness(fit.line).r_squared), **words))
    return Explanation(
        equation=[Equation([equation(fit.line)])],
        counts=[],
        notation=[],
        terms=[Paragraph(each.format(**words)) for each in (slope, intercept)],
        findings=findings,
        details=[sums.lacking or ""],
        cautions=[],
        advice=[],
    )
