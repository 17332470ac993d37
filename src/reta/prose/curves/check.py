"""The checks of a curve, which are those of the linear model it stands on."""

from dataclasses import replace

from reta.document import Block, Code, Paragraph, fill
from reta.inference.curves.curve import CurveFit
from reta.inference.curves.growth import Shape
from reta.inference.diagnostics.diagnosis import Diagnosis, diagnose
from reta.messages import _, language, number
from reta.prose.check.result import Check


class CurveCheck(Check):
    """The check of a curve's linear model, with a note on how it stands for the curve."""

    def __init__(self, curve: CurveFit) -> None:
        found = diagnose(curve.linear.with_rows())
        if found is not None and curve.growth is not None:
            found = _of_tangent_plane(found, curve, curve.growth)
        super().__init__(curve.linear.with_rows(), found)
        self._curve = curve

    def verdict_blocks(self) -> list[Block]:
        with language(self.lang):
            if self._curve.method == "nls":
                message = _(
                    "These checks take the curve as linear in its parameters near the estimates, so"
                    " they are approximate. A curve has no robust errors: for a spread that grows"
                    ' with it, use weights or method="log". For other shapes, see {compare}.'
                )
            else:
                message = _(
                    "The curve was checked as the linear model {formula}, so any formula or option"
                    " suggested here is for {lm}. For other shapes, see {compare}."
                )
        formula = Code(str(self._curve.linear.formula))
        note = fill(
            message, formula=formula, lm=Code("reta.lm"), compare=Code("reta.compare_forms")
        )
        return [*super().verdict_blocks(), Paragraph(note)]


def _of_tangent_plane(found: Diagnosis, curve: CurveFit, growth: Shape) -> Diagnosis:
    """Keep what is said of the residuals. The plane's own terms mean nothing to a user."""
    plane, row = curve.linear, found.all_rows.influence
    if row is not None and row.name == plane.design.names[0]:
        row = replace(row, name=f"{curve.y}({curve.x} = {number(growth.anchor, 7)})")
    elif row is not None:
        height = float(plane.solution.coef[0])
        before, after = (growth.rate + each / height for each in (row.estimate, row.without))
        row = replace(row, name="b1", estimate=before, without=after, significance=None)
    whole = replace(found.all_rows, influence=row, sensitivities=[])
    overlap = replace(found.collinearity, aliased=[], inflation=[])
    shape = found.assessment.shape
    shape = replace(shape, terms=[t for t in shape.terms if t.candidate.kind != "intercept"])
    found = replace(found, assessment=replace(found.assessment, shape=shape), confounding=None)
    return replace(
        found, all_rows=whole, collinearity=overlap, remedies=[], has_robust_errors=False
    )
