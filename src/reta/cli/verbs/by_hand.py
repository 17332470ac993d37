"""The verbs by-hand and test, which answer an exercise's questions."""

from typing import Any

import click

from reta.cli import options
from reta.cli.inputs import Inputs, show, verb
from reta.cli.options import option
from reta.cli.values import at_option
from reta.messages import _


def verbs() -> list[click.Command]:
    sides = ["two.sided", "less", "greater"]
    hypothesis = _('Work the test of a hypothesis, such as "x = 1" or "x > 1".')
    alternative = option(
        "--alternative", help=_("The side of the alternative."), value=f"[{'|'.join(sides)}]"
    )
    return [
        verb(
            "by-hand",
            _("Work the calculation step by step."),
            by_hand,
            *options.any_model(),
            option("--test", help=hypothesis, value=_("HYPOTHESIS"), multiple=True),
            alternative,
            at_option(_("Work the prediction at a value, as in x=50.")),
            options.level(),
            option("--digits", help=_("Round to N significant digits."), value="N", type=int),
            options.document(),
        ),
        verb(
            "test",
            _('Test hypotheses on the coefficients, such as "x = 1".'),
            test,
            *options.model(),
            click.Argument(["hypotheses"], nargs=-1, metavar=_("HYPOTHESIS...")),
            alternative,
            options.level(),
            *options.errors(),
            options.document(),
        ),
    ]


def by_hand(inputs: Inputs, formula: str | None, output: str | None, at: Any, **asked: Any) -> None:
    show(inputs.model(formula).by_hand(at=at or None, **asked), output)


def test(
    inputs: Inputs,
    formula: str | None,
    hypotheses: tuple[str, ...],
    errors: dict[str, Any],
    output: str | None,
    **asked: Any,
) -> None:
    if formula is not None and "~" not in formula:  # a saved model and sums need no formula
        hypotheses = (formula, *hypotheses)
        formula = None
    model = inputs.model(formula)
    if not hypotheses:
        message = _('The hypothesis is missing. Write it last, in quotes: "x = 1".')
        raise click.UsageError(message)
    show(model.test(*hypotheses, **asked, **errors).document(), output)
