"""A fitted model in words: its equation, what each coefficient means, and how strong it is."""

from collections.abc import Mapping
from dataclasses import dataclass

from reta.data.columns import Factor
from reta.document import Block, Document, Equation, Heading, Paragraph
from reta.equation.linear import MOST_TERMS, equation, notation
from reta.estimate import Estimate
from reta.formula.evaluate import evaluate
from reta.formula.syntax import Name, columns_of
from reta.messages import _
from reta.prose.explain import strength, terms
from reta.prose.explain.voice import Voice, paragraph

Names = Mapping[str, str]


@dataclass(frozen=True)
class Explanation:
    """The three parts of an explanation, of a model of any kind."""

    equation: list[Block]
    meaning: list[Block]
    strength: list[Block]

    def document(self, formula: str) -> Document:
        blocks = [
            *(Heading(_("The fitted equation")), *self.equation),
            *(Heading(_("What the coefficients mean")), *self.meaning),
            *(Heading(_("Strength and significance")), *self.strength),
        ]
        return Document(blocks, title=_("Interpretation: {formula}").format(formula=formula))


def explain(fit: Estimate, units: Names, labels: Names, level: float) -> Explanation:
    meaning = interpretation_blocks(fit, units, labels, level)
    return Explanation(equation_blocks(fit), meaning, strength_blocks(fit, units, labels, level))


def row_counts(fit: Estimate) -> list[str]:
    said = [_("Rows used in the fit: {count}.").format(count=fit.nobs)]
    if missing := fit.solution.counts.missing:
        said.append(_("Rows left out for a missing value: {count}.").format(count=missing))
    return said


def pointer_to_checks() -> str:
    return _("Examine them with check().")


def equation_blocks(fit: Estimate) -> list[Block]:
    said = [*row_counts(fit), *notation(fit)]
    if fit.solution.rank > MOST_TERMS:
        message = _("The equation shows the first {shown} of {count} coefficients.")
        said.append(message.format(shown=MOST_TERMS, count=fit.solution.rank))
    return [Equation([equation(fit)]), Paragraph(" ".join(said))]


def interpretation_blocks(
    fit: Estimate, units: Names, labels: Names, level: float = 0.95
) -> list[Block]:
    """A level-2 heading and a reading for each term."""
    voice = Voice.of(fit, units, labels, level)
    return [*paragraph(_ground_rules(voice)), *terms.sections(voice)]


def strength_blocks(fit: Estimate, units: Names, labels: Names, level: float = 0.95) -> list[Block]:
    voice = Voice.of(fit, units, labels, level)
    caution = _(
        "These are associations: a regression alone does not show what would happen if a predictor"
        " were changed. A large p-value means that the data cannot settle the question, and a small"
        " one does not mean that the difference matters in practice. The intervals and tests rest"
        " on the model's assumptions."
    )
    paragraphs = [
        [*strength.significance(voice), *strength.directions(voice)],
        [*strength.description(voice), *strength.details(voice)],
        [caution, pointer_to_checks()] if fit.formula.terms else [],
    ]
    return [Paragraph(" ".join(said)) for said in paragraphs if said]


def conclusion(fit: Estimate, labels: Names, level: float = 0.95) -> list[str]:
    """Whether there is a significant relation, of which sign, and how well it is described."""
    voice = Voice.of(fit, {}, labels, level)
    signs = [*strength.directions(voice), *strength.group_difference(voice)]
    return [*strength.significance(voice), *signs, *strength.description(voice)]


def _is_logical(fit: Estimate) -> bool:
    return isinstance(
        evaluate(fit.formula.response, fit.design.no_rows, fit.design.learned), Factor
    )


def _ground_rules(voice: Voice) -> list[str]:
    """What holds for every reading."""
    fit, said = voice.fit, []
    formula = fit.formula
    if len(formula.terms) > 1 and len(columns_of(*formula.predictors)) > 1:
        said.append(_("Each comparison holds the other predictors fixed."))
    if formula.offsets:
        message = _("The offset has its coefficient fixed at 1, so the readings are about {y}.")
        said.append(message.format(y=voice.y))
    if voice.is_ratio:
        message = _(
            "The response is on a log scale, so differences are percentages and refer to the"
            " geometric mean of {y}, which is below its ordinary mean."
        )
        said.append(message.format(y=voice.y))
    elif not formula.offsets and _is_logical(fit):
        message = _("The response is true or false, so the mean of {y} is the proportion of TRUE.")
        said.append(message.format(y=voice.y))
    elif voice.response and not isinstance(voice.response, Name):
        message = _("The readings are on the scale of {y}, not on that of the original data.")
        said.append(message.format(y=voice.y))
    if fit.design.request.weights is not None:
        message = _(
            "The fit is weighted: rows of greater weight count for more, in R² too, and the"
            " intervals take each row's variance to be inversely proportional to its weight."
        )
        said.append(message)
    return said
