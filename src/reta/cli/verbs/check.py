"""The verb check."""

import click

from reta.cli import options
from reta.cli.inputs import Inputs, show, verb
from reta.messages import _


def verbs() -> list[click.Command]:
    help = _("Judge the assumptions, and suggest next steps.")
    return [verb("check", help, check, *options.any_model(), options.document())]


def check(inputs: Inputs, formula: str | None, output: str | None) -> None:
    show(inputs.model(formula).check(), output)
