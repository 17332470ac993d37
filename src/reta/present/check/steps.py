"""The next steps: each formula that was tried and helped, and what it did."""

from reta.inference.diagnostics import Diagnosis
from reta.inference.diagnostics.remedies import Remedy
from reta.messages import _, listing, ngettext, number
from reta.present.check.verdict import sentences
from reta.present.document import Block, Bullets, Code, Paragraph, Text, fill


def next_steps(found: Diagnosis, nobs: int) -> list[Block]:
    if not found.remedies:
        return []
    message = ngettext(
        "This is exploratory: {count} other formula was fitted to the same rows.",
        "These are exploratory: {count} other formulas were fitted to the same rows, and the"
        " p-values of this check allow for that search.",
        found.tried,
    )
    if found.bench_rows < nobs:
        message = _(
            "These are exploratory: {count} other formulas were fitted to a random sample of {rows}"
            " of the same rows, and the p-values of this check allow for that search."
        )
    caution = _(
        "A model chosen after seeing the data gives p-values that are too small, so say how you"
        " chose it."
    )
    lead = sentences(fill(message, count=found.tried, rows=found.bench_rows), caution)
    return [Paragraph(lead), Bullets([_step(remedy) for remedy in found.remedies])]


def _step(remedy: Remedy) -> Text:
    kind, (before, after) = remedy.candidate.kind, remedy.sigma
    if kind == "response":
        message = _("{formula} puts the response on a scale that the model fits better.")
    elif kind == "drop":
        message = _(
            "{formula} fits about as well without the overlapping term: the residual standard error"
            " goes from {before} to {after}."
        )
    else:
        message = _("{formula} takes the residual standard error from {before} to {after}.")
    formula = Code(remedy.candidate.formula)
    texts: list[Text] = [
        fill(message, formula=formula, before=number(before, 3), after=number(after, 3))
    ]
    if remedy.mended:
        texts.append(_("It mends {checks}.").format(checks=_checks(remedy.mended)))
    if remedy.remaining:
        texts.append(_("It fails on {checks}.").format(checks=_checks(remedy.remaining)))
    return sentences(*texts)


def _checks(keys: list[str]) -> str:
    names = {
        "linearity": _("linearity"),
        "variance": _("equal variance"),
        "normality": _("normality"),
        "independence": _("independence"),
    }
    return listing(names[key] for key in keys)
