"""The report's opening answer, in a few sentences."""

from reta.messages import _, listing
from reta.present.check import _FEW_DF
from reta.present.check.verdict import Assumption, sentences
from reta.present.document import Block, Callout, Code, Paragraph, Strong, Text, fill
from reta.present.report.subject import Subject


def conclusion(subject: Subject) -> list[Block]:
    findings = [*subject.findings, *(subject.notes if subject.opens_with_notes else ())]
    answers = {
        _("Is there a relation, and does the model describe it?"): " ".join(findings),
        _("Do the residuals agree with the model?"): _residuals(subject),
    }
    said = [Paragraph(sentences(Strong(question), text)) for question, text in answers.items()]
    is_flagged = any(verdict.status == "warning" for verdict in subject.check.verdicts)
    return [Callout(said, "warning" if is_flagged else "neutral")]


def _residuals(subject: Subject) -> Text:
    check = subject.check
    status = {verdict.assumption: verdict.status for verdict in check.verdicts}
    if "residuals" in status:
        return check.verdicts[0].text
    faults = [text for key, text in _faults().items() if status.get(key) == "warning"]
    cautions = [text for key, text in _cautions().items() if status.get(key) == "warning"]
    said: list[Text] = [_("Not entirely."), *faults]
    if not faults:
        said = [_("They show no clear departure from its assumptions.")]
    if unsettled := [v.title.lower() for v in check.verdicts if v.status == "neutral"]:
        said.append(_("Left in doubt: {checks}.").format(checks=listing(unsettled)))
    if not faults and subject.fit.df_residual < _FEW_DF:
        said.append(_("With so few rows, only a gross fault would show."))
    said += [] if subject.opens_with_notes else cautions
    if check.suggestions:
        message = _("The most promising alternative is {formula}.")
        said.append(fill(message, formula=Code(check.suggestions[0])))
    return sentences(*said)


def _faults() -> dict[Assumption, str]:
    return {
        "linearity": _("They follow a pattern that the model's shape does not capture."),
        "omitted": _("They are related to a column that the model leaves out."),
        "variance": _("Their spread is not constant, which distorts the tests and intervals."),
        "normality": _("They do not look normal."),
        "independence": _("Neighbouring ones are correlated, which distorts the tests."),
        "outliers": _("At least one row lies unusually far from the fit."),
    }


def _cautions() -> dict[Assumption, str]:
    """What may be wrong even when the residuals look right."""
    return {
        "influence": _("The estimates depend heavily on very few rows."),
        "collinearity": _(
            "The predictors overlap so much that their effects are hard to separate."
        ),
        "fragility": _("Leaving out a single row can change what is significant."),
    }
