"""The note that a fit gives when a predictor looks like codes."""

from reta.fit import Fit
from reta.inference.diagnostics.codes import coded_predictors
from reta.messages import _


def code_notes(fit: Fit) -> list[str]:
    return [
        _(
            "{name} looks like codes for groups, but was fitted as a quantity, with one slope. If"
            " its numbers are only labels, write factor({name}) in the formula."
        ).format(name=name)
        for name in coded_predictors(fit)
    ]
