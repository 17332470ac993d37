"""A model with absorbed factors, as in `y ~ x | firm + year`.

Its estimate is that of the listed terms within the factors. A question is answered only if it is
known to be right on that, and any other is refused, with the formula that would answer it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NoReturn

from reta import notes
from reta.estimate import Estimate
from reta.formula.syntax import Call, Name
from reta.kinds.linear import LinearKind
from reta.messages import ModelError, _
from reta.tables.absorbed import AbsorbedSummary
from reta.tables.summary import Errors

_ANSWERED = ("vcov", "type", "drop1", "test")


@dataclass(frozen=True, eq=False)
class AbsorbedKind(LinearKind):
    """A model fitted by `lm` with factors after a `|`."""

    def refuse(self, question: str) -> NoReturn:
        formula = self.estimate.formula
        text = {Name(name) for name in self.estimate.design.roles}
        factors = [v if v in text else Call("factor", (v,), (None,)) for v in formula.absorbed]
        terms = " + ".join(map(str, [*factors, *formula.labels, *formula.offsets]))
        message = _(
            "{question} is not available for a model with absorbed factors. If they have few enough"
            " levels, fit {formula}, which is the same model."
        )
        listed = f"{formula.response} ~ {terms}"
        raise ModelError(message.format(question=question, formula=listed))

    def plain(self, question: str) -> Estimate:
        return self.estimate if question in _ANSWERED else self.refuse(question)

    def without_rows(self) -> AbsorbedKind:
        return AbsorbedKind(notes.without_rows(self.estimate))

    def summary(self, errors: Errors | None = None) -> AbsorbedSummary:
        return AbsorbedSummary(self.estimate, errors)

    def check(self) -> NoReturn:
        self.refuse("check")

    def worked_steps(self) -> NoReturn:
        self.refuse("by_hand")

    def plot_fit(self, options: Any, ax: Any = None) -> NoReturn:
        self.refuse("plot_fit")

    def abline(self, ax: Any, style: Any) -> NoReturn:
        self.refuse("abline")


def kind_of(estimate: Estimate) -> LinearKind:
    return AbsorbedKind(estimate) if estimate.formula.absorbed else LinearKind(estimate)
