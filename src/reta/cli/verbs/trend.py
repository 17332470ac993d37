"""The verb trend."""

from dataclasses import replace
from functools import partial
from typing import Any

import click

import reta
from reta.cli import options
from reta.cli.inputs import Inputs, verb
from reta.cli.options import option
from reta.cli.results import answered, any_output, deliver
from reta.messages import _


def verbs() -> list[click.Command]:
    degree = _("The degree of the equation. Without it, the highest significant up to 2.")
    return [
        verb(
            "trend",
            _("Split a dose into polynomial parts, and find its optimum."),
            trend,
            *options.model(),
            click.Argument(["dose"], required=False, metavar=_("DOSE")),
            option("--by", help=_("A factor to split by."), value=_("COLUMN"), multiple=True),
            option("--degree", help=degree, value="N", type=int),
            option("--optimum", help=_("Give a quadratic's maximum or minimum."), is_flag=True),
            options.level(),
            *options.errors(),
            *options.wording(),
            any_output(),
        )
    ]


def trend(
    inputs: Inputs,
    formula: str | None,
    dose: str | None,
    by: tuple[str, ...],
    optimum: bool,
    level: float,
    errors: dict[str, Any],
    unit: dict[str, str],
    label: dict[str, str],
    output: str | None,
) -> None:
    if inputs.is_saved and dose is None:
        formula, dose = None, formula
    if dose is None:
        message = _('Name the dose after the formula: reta trend FILE "y ~ factor(dose)" dose.')
        raise click.UsageError(message)
    degree = inputs.curve.get("degree")
    if optimum and degree not in (None, 2):
        raise click.UsageError(_("--optimum is that of a quadratic, so it takes no --degree."))
    model = replace(inputs, curve={}).model(formula)
    asked = {"by": by or None, "level": level, "units": unit, "labels": label, **errors}
    call = partial(_optimum, model) if optimum else partial(model.trend, degree=degree)
    deliver(answered(partial(call, dose, **asked), prints_notes=not output), output)


def _optimum(model: "reta.Model", dose: str, **asked: Any) -> Any:
    """The dose may be a number or a factor. If neither serves, the first reason is given."""
    try:
        return model.optimum(dose, **asked)
    except reta.ModelError as reason:
        try:
            return model.trend(dose, degree=2, **asked).optimum()
        except reta.ModelError:
            raise reason from None
