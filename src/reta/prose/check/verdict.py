"""A verdict, and the small pieces that its sentences share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from reta.document import Code, Text, fill
from reta.fit import Fit
from reta.formula.syntax import Name
from reta.inference.diagnostics.outcome import USUAL, Outcome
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


@dataclass(frozen=True)
class Verdict:
    """`status` is "neutral" when the data cannot settle the question.

    `column` is the one left out that the verdict is mainly about, if any.
    """

    assumption: Assumption
    status: Status
    title: str
    text: Text
    column: Text = ""


def sentences(*texts: Text) -> Text:
    """Whole sentences, one after another. Empty ones are passed over."""
    return tuple(piece for text in texts if text for piece in (" ", text))[1:]


def has_only_factors(fit: Fit) -> bool:
    """Such a model cannot miss a curve, so its linearity is a matter of interactions alone."""
    return len(fit.design.factors) == len(fit.formula.predictors)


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


def named(*things: object) -> Text:
    """A list of names, each set as code."""
    slots = listing(f"{{n{i}}}" for i in range(len(things)))
    names = (thing.name if isinstance(thing, Name) else str(thing) for thing in things)
    return fill(slots, **{f"n{i}": Code(name) for i, name in enumerate(names)})


def rows_named(indices: Iterable[int]) -> str:
    return listing(index + 1 for index in indices)


def hint(name: str, test: Outcome) -> Text:
    """For a verdict of "ok" beside a test that a reader would take as significant."""
    if not test.p < USUAL:
        return ""
    message = _(
        "The {test} test gives {p}, but what it sees is small, or may come from chance or from"
        " another fault."
    )
    return fill(message, test=name, p=p_is(test.p))


def doubt(assumption: Assumption, title: str, finding: Text) -> Verdict:
    """For a departure that would matter, but whose p is only between 0.01 and 0.05."""
    caution = _("Among so many checks this may be chance, so look at the residual plots.")
    return Verdict(assumption, "neutral", title, sentences(finding, caution))


def excused(assumption: Assumption, title: str, outliers: list[int]) -> Verdict:
    message = ngettext(
        "This fails only because of row {rows}, and holds without it.",
        "This fails only because of rows {rows}, and holds without them.",
        len(outliers),
    )
    return Verdict(assumption, "neutral", title, fill(message, rows=rows_named(outliers)))
