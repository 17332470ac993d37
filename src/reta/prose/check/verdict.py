"""A verdict, and the small pieces that its sentences share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from reta.document import Code, Text, fill
from reta.formula.syntax import Name
from reta.inference.diagnostics.diagnosis import Diagnosis
from reta.inference.diagnostics.outcome import USUAL
from reta.messages import _, listing, localized, ngettext, number

Status = Literal["ok", "warning", "neutral"]
Assumption = Literal[
    "linearity",
    "omitted",
    "variance",
    "normality",
    "independence",
    "outliers",
    "influence",
    "collinearity",
    "fragility",
    "residuals",
]
FEWEST_DF = 4  # with fewer, the residuals mostly reflect the design


@dataclass(frozen=True)
class Verdict:
    """What a check says of one assumption.

    `finding` names in a few words what is wrong or deserves a look. A "neutral" verdict without one
    could not be judged.
    """

    assumption: Assumption
    status: Status
    title: str
    text: Text
    finding: Text = ""

    @property
    def statement(self) -> Text:
        """`text` without its advice, for a report that is handed in."""
        return _without_advice(self.text)


class Advice(tuple[Text, ...]):
    """Sentences that tell the analyst what to do, and say nothing about the data."""


def advised(*texts: Text) -> Text:
    return Advice(joined) if (joined := sentences(*texts)) else ""


def _without_advice(text: Text) -> Text:
    if not isinstance(text, tuple):
        return text
    kept = list[Text]()
    for piece in text:
        if not isinstance(piece, Advice):
            kept.append(_without_advice(piece))
        elif kept[-1:] == [" "]:
            kept.pop()
    return tuple(kept)


def sentences(*texts: Text) -> tuple[Text, ...]:
    """Whole sentences, one after another. Empty ones are passed over."""
    return tuple(piece for text in texts if text for piece in (" ", text))[1:]


def p_is(p: float) -> str:
    """`p = 0.045`, with the digits that it takes to tell which side of 0.05 it is on."""
    if p < 0.001:
        return localized("p < 0.001")
    digits = next((d for d in range(2, 8) if float(f"{p:.{d}g}") != USUAL), 2)
    return f"p = {number(p, digits)}"


def percent(share: float) -> str:
    """Never rounded to none or all."""
    places = 0 if 0.01 <= share <= 0.99 else 1
    return localized(f"{min(max(100 * share, 0.1), 99.9):.{places}f}%")


def listed(texts: Sequence[Text], most: int = 8) -> Text:
    """`a, b and c`, of pieces that may hold code."""
    slots = listing((f"{{n{i}}}" for i in range(len(texts))), most)
    return fill(slots, **{f"n{i}": text for i, text in enumerate(texts)})


def named(*things: object) -> Text:
    """A list of names, each set as code."""
    return listed([Code(each.name if isinstance(each, Name) else str(each)) for each in things])


def rows_named(indices: Iterable[int]) -> str:
    return listing(index + 1 for index in indices)


def robust_errors(found: Diagnosis, argument: str, option: str, covariance: str) -> Text:
    """Each call names its language, because R takes `summary(m, vcov=)` and ignores it."""
    if not found.has_robust_errors:
        return ""
    message = _(
        "For standard errors that allow for this, use {python} in Python, {command} in the reta"
        " command, or {r} in R."
    )
    python, r = Code(f"m.summary({argument})"), Code(f"lmtest::coeftest(m, {covariance})")
    return advised(fill(message, python=python, command=Code(option), r=r))


def doubt(assumption: Assumption, title: str, evidence: Text, finding: Text) -> Verdict:
    """For a departure that would matter, but whose evidence falls short of a warning."""
    caution = sentences(
        _("The evidence is not conclusive."), advised(_("Look at the residual plots."))
    )
    return Verdict(assumption, "neutral", title, sentences(evidence, caution), finding)


def cured(assumption: Assumption, found: Diagnosis) -> Text:
    """A symptom of the wrong formula is better cured than allowed for."""
    cures = [each.candidate.formula for each in found.remedies if assumption in each.mended]
    if cures:
        return fill(_("This goes away with {formula}."), formula=Code(cures[0]))
    if found.all_rows.outliers.is_gross and assumption in ("linearity", "variance", "normality"):
        message = _("Row {row} may be most of the cause.")
        return fill(message, row=found.far_rows[0] + 1)
    return ""


def slight() -> str:
    """Why a tick stands beside a small p-value."""
    return _("With this many rows, even a departure too small to matter can be detected.")


def too_few(assumption: Assumption, title: str) -> Verdict:
    return Verdict(assumption, "neutral", title, _("There are too few residuals to judge."))


def excused(assumption: Assumption, title: str, outliers: list[int]) -> Verdict:
    message = ngettext(
        "Row {rows} upsets this check. Without it, there is no clear departure.",
        "Rows {rows} upset this check. Without them, there is no clear departure.",
        len(outliers),
    )
    return Verdict(assumption, "neutral", title, fill(message, rows=rows_named(outliers)))
