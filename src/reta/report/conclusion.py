"""The report's opening answer, in a few sentences."""

from reta.document import Block, Bullets, Callout, Code, Paragraph, Strong, Text, fill
from reta.messages import _, listing
from reta.prose.check.result import FEW_DF
from reta.prose.check.verdict import Verdict, sentences
from reta.report.subject import Subject

_MANY_FAULTS = 3


def conclusion(subject: Subject) -> list[Block]:
    findings = [*subject.findings, *(subject.notes if subject.opens_with_notes else ())]
    question = Strong(_("Is there a relation, and does the model describe it?"))
    said = [Paragraph(sentences(question, *findings)), *_residuals(subject)]
    is_flagged = any(verdict.status == "warning" for verdict in subject.check.verdicts)
    return [Callout(said, "warning" if is_flagged else "neutral")]


def _residuals(subject: Subject) -> list[Block]:
    check, question = subject.check, Strong(_("Do the residuals agree with the model?"))
    if check.verdicts[0].assumption == "residuals":
        return [Paragraph(sentences(question, check.verdicts[0].text))]
    warnings = [verdict for verdict in check.verdicts if verdict.status == "warning"]
    faults, after = [*filter(None, map(_fault, warnings))], list[Text]()
    if unsettled := [v.title.lower() for v in check.verdicts if v.status == "neutral"]:
        after.append(_("Left in doubt: {checks}.").format(checks=listing(unsettled)))
    if not faults and subject.fit.df_residual < FEW_DF:
        after.append(_("With so few rows, only a gross fault would show."))
    if not subject.opens_with_notes:
        after += filter(None, map(_caution, warnings))
    if check.suggestions:
        message = _("The most promising alternative is {formula}.")
        after.append(fill(message, formula=Code(check.suggestions[0])))
    if len(faults) >= _MANY_FAULTS:
        opening = Paragraph(sentences(question, _("No, for several reasons:")))
        return [opening, Bullets(faults), *([Paragraph(sentences(*after))] if after else [])]
    answer = (
        _("Not entirely.") if faults else _("They show no clear departure from its assumptions.")
    )
    return [Paragraph(sentences(question, answer, *faults, *after))]


def _fault(verdict: Verdict) -> Text:
    faults = {
        "linearity": _("They follow a pattern that the model's shape does not capture."),
        "omitted": _("They are related to {column}, which the model leaves out."),
        "variance": _("Their spread is not constant, which distorts the tests and intervals."),
        "normality": _("They do not look normal."),
        "independence": _("Neighbouring ones are correlated, which distorts the tests."),
        "outliers": _("At least one row lies unusually far from the fit."),
    }
    return fill(faults.get(verdict.assumption, ""), column=verdict.column)


def _caution(verdict: Verdict) -> str:
    """What may be wrong even when the residuals look right."""
    cautions = {
        "influence": _("The estimates depend heavily on very few rows."),
        "collinearity": _(
            "The predictors overlap so much that their effects are hard to separate."
        ),
        "fragility": _("Leaving out a single row can change what is significant."),
    }
    return cautions.get(verdict.assumption, "")
