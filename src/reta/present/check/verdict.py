"""A verdict, and the small pieces that its sentences share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from reta.inference.diagnostics.outcome import USUAL, Outcome
from reta.messages import _, listing, localized, number
from reta.present.document import Code, Text, fill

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
    """`status` is "neutral" when the data cannot settle the question."""

    assumption: Assumption
    status: Status
    title: str
    text: Text


def sentences(*texts: Text) -> Text:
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


def named(*things: object) -> Code:
    return Code(listing(things))


def rows_named(indices: Iterable[int]) -> str:
    return listing(index + 1 for index in indices)


def hint(name: str, test: Outcome) -> Text:
    """For a verdict of "ok" beside a test that a reader would take as significant."""
    if not test.p < USUAL:
        return ""
    message = _(
        "The {test} test gives {p}, so look at the residual plots: the departure is either small or"
        " not beyond what so many checks turn up by chance."
    )
    return fill(message, test=name, p=p_is(test.p))


def excused(assumption: Assumption, title: str, outliers: Iterable[int]) -> Verdict:
    message = _(
        "This fails only because of the outliers, and holds without them. Settle those rows first:"
        " {rows}."
    )
    return Verdict(assumption, "neutral", title, fill(message, rows=rows_named(outliers)))
