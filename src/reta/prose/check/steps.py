"""The next steps: each formula that was tried and helped, and what it did."""

from reta.document import Block, Bullets, Code, Paragraph, Text, fill
from reta.inference.diagnostics.diagnosis import Diagnosis
from reta.inference.diagnostics.remedies import Remedy
from reta.messages import _, listing, ngettext, number
from reta.prose.check.verdict import sentences


def next_steps(found: Diagnosis, nobs: int, is_additivity: bool) -> list[Block]:
    if not found.remedies:
        return []
    message = ngettext(
        "This is exploratory: {count} other formula was tried on the same rows.",
        "This is exploratory: {count} other formulas were tried on the same rows, and a suggestion"
        " has to stand out among that many.",
        found.tried,
    )
    if found.bench_rows < nobs:
        message = _(
            "This is exploratory: {count} other formulas were tried on a random sample of {rows}"
            " of the same rows, and a suggestion has to stand out among that many."
        )
    caution = _(
        "A model chosen after seeing the data gives p-values that are too small, so say how you"
        " chose it."
    )
    lead = sentences(fill(message, count=found.tried, rows=found.bench_rows), caution)
    steps = [_step(remedy, found, is_additivity) for remedy in found.remedies]
    return [Paragraph(lead), Bullets(steps)]


def _step(remedy: Remedy, found: Diagnosis, is_additivity: bool) -> Text:
    kind, (before, after) = remedy.candidate.kind, remedy.sigma
    if kind == "response":
        message = _("{formula} puts the response on a scale that the model fits better.")
    elif kind == "drop":
        message = _(
            "{formula} fits about as well without {term}: the residual standard error"
            " goes from {before} to {after}."
        )
    else:
        message = _("{formula} takes the residual standard error from {before} to {after}.")
    term = Code(":".join(map(str, remedy.candidate.about)))
    sizes = {"before": number(before, 3), "after": number(after, 3)}
    texts: list[Text] = [fill(message, formula=Code(remedy.candidate.formula), term=term, **sizes)]
    known = found.assessment.concerns
    outcomes = {
        _("It mends {checks}."): remedy.mended,
        _("It still fails on {checks}."): [key for key in remedy.remaining if key in known],
        _("But it then fails on {checks}."): [key for key in remedy.remaining if key not in known],
    }
    for said, keys in outcomes.items():
        texts += [said.format(checks=_checks(keys, is_additivity))] * bool(keys)
    return sentences(*texts)


def _checks(keys: list[str], is_additivity: bool) -> str:
    names = {
        "linearity": _("additivity") if is_additivity else _("linearity"),
        "variance": _("equal variance"),
        "normality": _("normality"),
        "independence": _("independence"),
    }
    return listing(names[key] for key in keys)
