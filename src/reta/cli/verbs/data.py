"""The verbs that look at the data without a model: describe and cor."""

import click

import reta
from reta.cli import options
from reta.cli.inputs import Inputs, verb
from reta.messages import _


def verbs() -> list[click.Command]:
    return [
        verb(
            "describe", _("Show the columns, and how the file was read."), describe, options.file()
        ),
        verb(
            "cor",
            _("Test a correlation, or show a matrix of them."),
            cor,
            options.file(),
            click.Argument(["formula"], required=False, metavar=_("[FORMULA]")),
            options.choice(
                "--method", ["pearson", "spearman"], _("Pearson unless given."), "pearson"
            ),
            options.level(),
            options.subset(),
        ),
    ]


def describe(inputs: Inputs) -> None:
    print(reta.describe(inputs.data, **inputs.reading))


def cor(inputs: Inputs, formula: str | None, method: str, level: float) -> None:
    if inputs.sums:
        print(reta.cor(inputs.model(formula), method=method, level=level))
        return
    given = inputs.fitting | inputs.reading
    print(reta.cor(formula, inputs.data, method=method, level=level, **given))
