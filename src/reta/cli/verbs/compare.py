"""The verb compare."""

from typing import Any

import click

import reta
from reta.cli import options
from reta.cli.inputs import Inputs, show, verb
from reta.messages import _


def verbs() -> list[click.Command]:
    return [
        verb(
            "compare",
            _("Put models side by side, or with one formula rank the four forms."),
            compare,
            *options.several_models(),
            *options.curve()[1:],
            *options.errors(),
            options.document(),
        )
    ]


def compare(
    inputs: Inputs, formulas: tuple[str, ...], errors: dict[str, Any], output: str | None
) -> None:
    if len(formulas) > 1:
        show(reta.compare(*inputs.models(formulas), **errors), output)
    else:
        given = inputs.curve | inputs.fitting | inputs.reading
        show(reta.compare_forms(formulas[0], inputs.data, **given), output)
