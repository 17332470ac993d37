"""The verb explain."""

import click

from reta.cli import options
from reta.cli.inputs import Inputs, show, verb
from reta.messages import _


def verbs() -> list[click.Command]:
    help = _("Say what the model means.")
    return [
        verb("explain", help, explain, *options.any_model(), *options.wording(), options.document())
    ]


def explain(
    inputs: Inputs,
    formula: str | None,
    unit: dict[str, str],
    label: dict[str, str],
    output: str | None,
) -> None:
    show(inputs.model(formula).explain(units=unit, labels=label), output)
