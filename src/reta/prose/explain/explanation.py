"""A fitted model in words: its equation, what each coefficient means, and how strong it is."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from reta.data.columns import Factor
from reta.document import Block, Bullets, Document, Equation, Heading, Paragraph
from reta.document.maths.text import linear
from reta.equation.linear import MOST_TERMS, equation, notation, variable_maths
from reta.estimate import Estimate
from reta.formula.evaluate import evaluate
from reta.formula.syntax import Name
from reta.messages import _
from reta.prose.explain import strength, terms
from reta.prose.explain.options import ExplainOptions
from reta.prose.explain.wording import Wording, contracted, paragraph


@dataclass(frozen=True)
class Explanation:
    """The parts of the explanation of a model of any kind. A report takes those it has not said."""

    equation: list[Block]
    counts: list[str]  # of the observations used and left out, and notes on the data
    notation: list[str]
    terms: list[Block]  # a level-2 heading and an interpretation for each
    findings: list[str]  # what a conclusion also says
    details: list[str]
    cautions: list[str]
    advice: list[str]  # to check the assumptions

    def equation_blocks(self, *, counts: bool = True) -> list[Block]:
        return [*self.equation, *paragraph([*(self.counts if counts else []), *self.notation])]

    def strength_blocks(self, *, findings: bool = True, advise_check: bool = True) -> list[Block]:
        closing = [*self.cautions, *(self.advice if advise_check else [])]
        parts = self.findings if findings else [], self.details, closing
        return [block for said in parts for block in paragraph(said)]

    def with_contractions(self, words: Wording) -> "Explanation":
        """With each preposition joined to the article of a label that follows it."""

        def joined(texts: Iterable[object]) -> list[str]:
            return [contracted(str(text), words.labels.values()) for text in texts]

        def changed(block: Block) -> Block:
            if isinstance(block, Paragraph):
                return Paragraph(*joined([block.text]))
            return Bullets(joined(block.items)) if isinstance(block, Bullets) else block

        terms = [changed(block) for block in self.terms]
        findings, details = joined(self.findings), joined(self.details)
        return replace(self, terms=terms, findings=findings, details=details)

    def document(self, formula: str) -> Document:
        blocks = [
            *(Heading(_("The fitted equation")), *self.equation_blocks()),
            *(Heading(_("What the coefficients mean")), *self.terms),
            *(Heading(_("Strength and significance")), *self.strength_blocks()),
        ]
        return Document(blocks, title=_("Interpretation: {formula}").format(formula=formula))


def explain(fit: Estimate, options: ExplainOptions) -> Explanation:
    words = Wording.of(fit, options)
    se = options.sandwich.estimates(fit).se if options.sandwich else None
    is_tested = bool(fit.formula.terms) and words.effects.has_errors
    return Explanation(
        [Equation([equation(fit, se=se)])],
        observation_counts(fit),
        _notation(fit),
        [*paragraph([*_preamble(words), *_errors(options)]), *terms.sections(words)],
        [*strength.significance(words), *strength.directions(words), *strength.description(words)],
        strength.details(words),
        cautions(options) if is_tested else [],
        advice(fit) if is_tested else [],
    ).with_contractions(words)


def conclusion(fit: Estimate, options: ExplainOptions) -> list[str]:
    """Whether there is a significant relation, of which sign, and how well it is described."""
    words = Wording.of(fit, options)
    signs = [*strength.directions(words), *strength.group_difference(words)]
    said = [*strength.significance(words), *signs, *strength.description(words), *_errors(options)]
    return [contracted(each, words.labels.values()) for each in said]


def _errors(options: ExplainOptions) -> list[str]:
    return [options.errors] if options.errors else []


def observation_counts(fit: Estimate) -> list[str]:
    said = [_("Observations used in the fit: {count}.").format(count=fit.nobs)]
    if missing := fit.solution.counts.missing:
        said.append(_("Observations left out for a missing value: {count}.").format(count=missing))
    return said


def cautions(options: ExplainOptions) -> list[str]:
    association = _(
        "A regression shows associations. Whether changing a predictor would change the response"
        " depends on how the data were obtained, as in a randomized experiment. A large p-value"
        " means that the data cannot settle the question, and a small one does not mean that the"
        " difference matters in practice."
    )
    if options.sandwich is None:
        basis = _(
            "The intervals and tests use the classical standard errors, and rest on the model's"
            " assumptions."
        )
    else:
        basis = _("With these standard errors too, the results rest on the model's assumptions.")
    return [association, basis]


def advice(fit: Estimate) -> list[str]:
    """None for a model made from sums, which never had rows to check, or with absorbed factors."""
    is_from_sums = any(math.isinf(low) for low, _high in fit.ranges.values())
    return [] if is_from_sums or fit.formula.absorbed else [_("Examine them with check().")]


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
    for column, source in fit.derived.items():
        message = _("In these data, {name} equals {formula}, and is read as such.")
        said.append(message.format(name=column, formula=linear(variable_maths(source))))
    columns = {column for v in words.effects.variables for column in words.effects.columns(v)}
    if len(formula.terms) > 1 and len(columns) > 1:
        said.append(_("Each comparison holds the other predictors fixed."))
    if formula.offsets:
        message = _("The offset has its coefficient fixed at 1, so the readings are about {y}.")
        said.append(message.format(y=words.y))
    if words.is_ratio:
        message = _(
            "The response is on a log scale, so differences are percentages and refer to the"
            " geometric mean of {y}, which is below its ordinary mean. The linear equation, R² and"
            " the residual standard deviation are on the scale of {logged}."
        )
        said.append(message.format(y=words.y, logged=words.modelled))
    elif not formula.offsets and _is_logical(fit):
        message = _("The response is true or false, so the mean of {y} is the proportion of TRUE.")
        said.append(message.format(y=words.y))
    elif words.response and not isinstance(words.response, Name):
        message = _("The readings are on the scale of {y}, not on that of the original data.")
        said.append(message.format(y=words.y))
    if fit.design.request.weights is not None:
        said.append(
            _("The fit is weighted: observations of greater weight count for more, in R² too.")
        )
        if words.effects.sandwich is None:
            message = _(
                "The intervals take the variance of each observation to be inversely proportional"
                " to its weight."
            )
            said.append(message)
    return said
