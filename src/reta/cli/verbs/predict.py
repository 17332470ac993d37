"""The verb predict."""

import sys
from typing import Any

import click

from reta.cli import options
from reta.cli.inputs import Inputs, located, show, verb, wrote
from reta.cli.options import choice, option
from reta.cli.values import at_option
from reta.messages import RetaError, _

_DOCUMENTS = (".html", ".pdf", ".docx", ".md", ".tex")


def verbs() -> list[click.Command]:
    return [
        verb(
            "predict",
            _("Predict at values that you type, or for the rows of a file, as CSV."),
            predict,
            *options.any_model(),
            click.Argument(["new"], required=False, metavar=_("[NEW_FILE]")),
            option("--new", "new_option", help=_("The rows to predict for."), value=_("FILE")),
            at_option(_('Values to predict at, as in x=50 or "x=50;60".')),
            choice("--interval", ["confidence", "prediction"], _("Add an interval.")),
            options.level(),
            choice("--back", ["median", "mean"], _("Return to the scale of y after a log.")),
            options.output(_("Write the CSV to a file.")),
        )
    ]


def predict(
    inputs: Inputs,
    formula: str | None,
    new: str | None,
    new_option: str | None,
    at: dict[str, list[Any]],
    output: str | None,
    **asked: Any,
) -> None:
    new, reading = new or new_option, {}
    if inputs.is_saved or formula is None:
        # There is no formula and no first file, so what follows is about the new rows.
        formula, new, reading = None, new or formula, inputs.reading
    if at and new:
        raise RetaError(_("Give either --at or a file of new rows, not both."))
    model, rows = inputs.model(formula), at or (new and located(new))
    if formula is None and rows is None:
        raise RetaError(_("This model has no rows. Say what to predict for with --at or --new."))
    if at and (output is None or output.lower().endswith(_DOCUMENTS)):
        show(model.prediction_table(at, **asked), output)
        return
    model.write_predictions(output or sys.stdout.buffer, rows, **asked, **reading)
    if output is not None:
        wrote(output)
