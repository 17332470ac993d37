"""The verb by-hand."""

import click

from reta.cli import options
from reta.cli.inputs import Inputs, show, verb
from reta.messages import _


def verbs() -> list[click.Command]:
    help = _("Work the calculation step by step.")
    return [verb("by-hand", help, by_hand, *options.any_model(), options.document())]


def by_hand(inputs: Inputs, formula: str | None, output: str | None) -> None:
    show(inputs.model(formula).by_hand(), output)
