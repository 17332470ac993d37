"""The verb report."""

from typing import Any

import click

import reta
from reta.cli import options
from reta.cli.inputs import Inputs, verb, wrote
from reta.cli.options import option
from reta.messages import _


def verbs() -> list[click.Command]:
    return [
        verb(
            "report",
            _("Write a whole report. With several formulas, it compares them."),
            report,
            *options.several_models(),
            *options.curve(),
            options.output(_("A .html, .pdf, .docx, .md, .tex, .qmd or .ipynb file."), True),
            option("--title", help=_("The title of the report."), value=_("TEXT")),
            option("--author", help=_("Its author."), value=_("TEXT")),
            option("--sections", help=_("The sections to keep, with commas."), value="A,B"),
            *options.wording(),
            option("--force", help=_("Replace an existing .qmd or .ipynb."), is_flag=True),
        )
    ]


def report(
    inputs: Inputs,
    formulas: tuple[str, ...],
    output: str,
    unit: dict[str, str],
    label: dict[str, str],
    **given: Any,
) -> None:
    models = inputs.models(formulas)
    subject = models[0] if len(models) == 1 else reta.compare(*models)
    wrote(subject.report(output, units=unit, labels=label, **given))
