"""The report's opening answer, in a few sentences."""

from reta.document import Block, Callout, Code, Paragraph, Strong, Text, fill
from reta.messages import _
from reta.prose.check.verdict import sentences
from reta.report.subject import Subject


def conclusion(subject: Subject) -> list[Block]:
    findings = [*subject.findings, *(subject.kind.notes if subject.opens_with_notes else ())]
    relation = Strong(_("Is there a relation, and does the model describe it?"))
    check = subject.check
    judged: list[Text] = [Strong(_("Do the residuals agree with the model?")), check.headline()]
    if check.suggestions:
        message = _("The most promising alternative is {formula}.")
        judged.append(fill(message, formula=Code(check.suggestions[0])))
    said: list[Block] = [Paragraph(sentences(relation, *findings)), Paragraph(sentences(*judged))]
    return [Callout(said, "warning" if check.status == "warning" else "neutral")]
