"""A fitted model in words: its equation, what each coefficient means, and how strong it is."""

from dataclasses import dataclass

from reta.data.columns import Factor
from reta.document import Block, Document, Equation, Heading
from reta.equation.linear import MOST_TERMS, equation, notation
from reta.estimate import Estimate
from reta.formula.evaluate import evaluate
from reta.formula.syntax import Name, columns_of
from reta.messages import _
from reta.prose.explain import strength, terms
from reta.prose.explain.options import ExplainOptions
from reta.prose.explain.wording import Wording, paragraph


@dataclass(frozen=True)
class Explanation:
    """The parts of the explanation of a model of any kind. A report takes those it has not said."""

    equation: list[Block]
    counts: list[str]  # of the observations used and left out
    notation: list[str]
    terms: list[Block]  # a level-2 heading and an interpretation for each
    findings: list[str]  # what a conclusion also says
    details: list[str]
    cautions: list[str]

    def equation_blocks(self, *, counts: bool = True) -> list[Block]:
        return [*self.equation, *paragraph([*(self.counts if counts else []), *self.notation])]

    def strength_blocks(self, *, findings: bool = True, advise_check: bool = True) -> list[Block]:
        advice = [_("Examine them with check().")] if advise_check and self.cautions else []
        parts = self.findings if findings else [], self.details, [*self.cautions, *advice]
        return [block for said in parts for block in paragraph(said)]

    def document(self, formula: str) -> Document:
        blocks = [
            *(Heading(_("The fitted equation")), *self.equation_blocks()),
            *(Heading(_("What the coefficients mean")), *self.terms),
            *(Heading(_("Strength and significance")), *self.strength_blocks()),
        ]
        return Document(blocks, title=_("Interpretation: {formula}").format(formula=formula))


def explain(fit: Estimate, options: ExplainOptions) -> Explanation:
    words = Wording.of(fit, options)
    return Explanation(
        [Equation([equation(fit)])],
        observation_counts(fit),
        _notation(fit),
        [*paragraph(_preamble(words)), *terms.sections(words)],
        [*strength.significance(words), *strength.directions(words), *strength.description(words)],
        strength.details(words),
        [caution()] if fit.formula.terms else [],
    )


def conclusion(fit: Estimate, options: ExplainOptions) -> list[str]:
    """Whether there is a significant relation, of which sign, and how well it is described."""
    words = Wording.of(fit, options)
    signs = [*strength.directions(words), *strength.group_difference(words)]
    return [*strength.significance(words), *signs, *strength.description(words)]


def observation_counts(fit: Estimate) -> list[str]:
    said = [_("Rows used in the fit: {count}.").format(count=fit.nobs)]
    if missing := fit.solution.counts.missing:
        said.append(_("Rows left out for a missing value: {count}.").format(count=missing))
    return said


def caution() -> str:
    return _(
        "These are associations: a regression alone does not show what would happen if a predictor"
        " were changed. A large p-value means that the data cannot settle the question, and a small"
        " one does not mean that the difference matters in practice. The intervals and tests rest"
        " on the model's assumptions."
    )


def _notation(fit: Estimate) -> list[str]:
    said = notation(fit)
    if fit.solution.rank > MOST_TERMS:
        message = _("The equation shows the first {shown} of {count} coefficients.")
        said.append(message.format(shown=MOST_TERMS, count=fit.solution.rank))
    return said


def _is_logical(fit: Estimate) -> bool:
    return isinstance(
        evaluate(fit.formula.response, fit.design.no_rows, fit.design.learned), Factor
    )


def _preamble(words: Wording) -> list[str]:
    """What holds for every term."""
    fit, said = words.fit, []
    formula = fit.formula
    if len(formula.terms) > 1 and len(columns_of(*formula.predictors)) > 1:
        said.append(_("Each comparison holds the other predictors fixed."))
    if formula.offsets:
        message = _("The offset has its coefficient fixed at 1, so the readings are about {y}.")
        said.append(message.format(y=words.y))
    if words.is_ratio:
        message = _(
            "The response is on a log scale, so differences are percentages and refer to the"
            " geometric mean of {y}, which is below its ordinary mean."
        )
        said.append(message.format(y=words.y))
    elif not formula.offsets and _is_logical(fit):
        message = _("The response is true or false, so the mean of {y} is the proportion of TRUE.")
        said.append(message.format(y=words.y))
    elif words.response and not isinstance(words.response, Name):
        message = _("The readings are on the scale of {y}, not on that of the original data.")
        said.append(message.format(y=words.y))
    if fit.design.request.weights is not None:
        message = _(
            "The fit is weighted: rows of greater weight count for more, in R² too, and the"
            " intervals take each row's variance to be inversely proportional to its weight."
        )
        said.append(message)
    return said
