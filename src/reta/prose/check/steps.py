"""The next steps: each formula that was tried and helped, and what it did."""

from reta.document import Block, Bullets, Code, Paragraph, Text, fill
from reta.inference.diagnostics.diagnosis import Diagnosis
from reta.inference.diagnostics.remedies import Remedy
from reta.messages import _, listing, ngettext, number
from reta.prose.check.verdict import sentences


def next_steps(found: Diagnosis, nobs: int) -> list[Block]:
    if not found.remedies:
        return []
    message = ngettext(
        "This is exploratory: {count} other formula was tried on the same rows.",
        "This is exploratory: {count} other formulas were tried on the same rows.",
        found.tried,
    )
    if found.sample_size < nobs:
        message = _(
            "This is exploratory: {count} other formulas were tried on a random sample of {rows}"
            " of the same rows."
        )
    caution = _(
        "A model chosen after seeing the data gives p-values that are too small, so say how you"
        " chose it."
    )
    lead = sentences(fill(message, count=found.tried, rows=found.sample_size), caution)
    steps = [_step(remedy, found) for remedy in found.remedies]
    return [Paragraph(lead), Bullets(steps)]


def _step(remedy: Remedy, found: Diagnosis) -> Text:
    kind, (before, after) = remedy.candidate.kind, remedy.sigma
    if kind == "response":
        message = _("{formula} puts the response on a scale that the model fits better.")
    elif kind == "drop":
        message = _(
            "{formula} fits about as well without {term}: the residual standard deviation"
            " goes from {before} to {after}."
        )
    else:
        message = _("{formula} takes the residual standard deviation from {before} to {after}.")
    term = Code(":".join(map(str, remedy.candidate.about)))
    sizes = {"before": number(before, 3), "after": number(after, 3)}
    texts: list[Text] = [fill(message, formula=Code(remedy.candidate.formula), term=term, **sizes)]
    known = found.assessment.concerns
    outcomes = {
        _("With it, the signs of {faults} disappear."): remedy.mended,
        _("Weak signs of {faults} remain."): remedy.doubts,
        _("Clear signs of {faults} remain."): [key for key in remedy.faults if key in known],
        _("However, signs of {faults} appear."): [key for key in remedy.faults if key not in known],
    }
    names = {
        "linearity": _("lack of fit") if found.has_quantities else _("non-additivity"),
        "variance": _("unequal variance"),
        "normality": _("non-normality"),
        "independence": _("correlated residuals"),
        "outliers": _("outliers"),
        "influence": _("influential rows"),
    }
    for said, keys in outcomes.items():
        if keys:
            texts.append(said.format(faults=listing(names[key] for key in keys)))
    return sentences(*texts)
