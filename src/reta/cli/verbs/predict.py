"""The verb predict."""

import sys

import click

from reta.cli import options
from reta.cli.inputs import Inputs, located, verb, wrote
from reta.cli.options import choice, option
from reta.messages import RetaError, _


def verbs() -> list[click.Command]:
    return [
        verb(
            "predict",
            _("Predict for the rows of another file, as CSV."),
            predict,
            *options.any_model(),
            click.Argument(["new"], required=False, metavar=_("[NEW_FILE]")),
            option("--new", "new_option", help=_("The rows to predict for."), value=_("FILE")),
            choice("--interval", ["confidence", "prediction"], _("Add an interval.")),
            options.level(),
            options.output(_("Write the CSV to a file.")),
        )
    ]


def predict(
    inputs: Inputs,
    formula: str | None,
    new: str | None,
    new_option: str | None,
    interval: str | None,
    level: float,
    output: str | None,
) -> None:
    new, reading = new or new_option, {}
    if inputs.is_saved or formula is None:
        # There is no formula and no first file, so what follows is about the new rows.
        formula, new, reading = None, new or formula, inputs.reading
    model, rows = inputs.model(formula), new and located(new)
    if formula is None and rows is None:
        raise RetaError(_("A saved model has no rows. Give those to predict for with --new."))
    model.write_predictions(output or sys.stdout.buffer, rows, interval, level, **reading)
    if output is not None:
        wrote(output)
