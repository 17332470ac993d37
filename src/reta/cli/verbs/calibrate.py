"""The verb calibrate."""

from typing import Any

import click

from reta.cli import options
from reta.cli.inputs import Inputs, located, verb
from reta.cli.options import choice, option
from reta.cli.results import answered, any_output, deliver
from reta.cli.values import numbers_option
from reta.messages import RetaError, _


def verbs() -> list[click.Command]:
    methods = _("The limits: by inversion of the prediction band unless given.")
    return [
        verb(
            "calibrate",
            _("Turn readings into concentrations, with the limits of detection."),
            calibrate,
            *options.any_model(),
            numbers_option("-y", "--readings", help=_('The readings, as in 15 or "15;90".')),
            option("--new", help=_("A file with a column of readings."), value=_("FILE")),
            numbers_option("--replicates", help=_("How many readings each is the mean of.")),
            numbers_option("--reading-weights", help=_("The weight of each reading.")),
            choice("--interval", ["inversion", "wald"], methods, "inversion"),
            options.level(),
            *options.wording(),
            any_output(),
        )
    ]


def calibrate(
    inputs: Inputs,
    formula: str | None,
    readings: list[float],
    new: str | None,
    replicates: list[float],
    reading_weights: list[float],
    unit: dict[str, str],
    label: dict[str, str],
    output: str | None,
    **interval: Any,
) -> None:
    if readings and new:
        raise RetaError(_("Give either --readings or --new, not both."))
    given = located(new) if new else readings
    more = {"weights": reading_weights or None, "labels": label, "units": unit, **interval}
    model = inputs.model(formula)
    deliver(
        answered(lambda: model.calibrate(given, replicates or 1, **more), output is None), output
    )
