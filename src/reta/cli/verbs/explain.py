"""The verb explain."""

from typing import Any

import click

from reta.cli import options
from reta.cli.inputs import Inputs, show, verb
from reta.messages import _


def verbs() -> list[click.Command]:
    help = _("Say what the model means.")
    chosen = *options.wording(), *options.errors(), options.level(), options.document()
    return [verb("explain", help, explain, *options.any_model(), *chosen)]


def explain(
    inputs: Inputs,
    formula: str | None,
    unit: dict[str, str],
    label: dict[str, str],
    errors: dict[str, Any],
    level: float,
    output: str | None,
) -> None:
    show(inputs.model(formula).explain(units=unit, labels=label, level=level, **errors), output)
