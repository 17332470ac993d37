"""The verb report."""

from dataclasses import replace
from typing import Any

import click

import reta
from reta.cli import options
from reta.cli.inputs import Inputs, verb, wrote
from reta.cli.options import choice, option
from reta.cli.values import at_option, numbers_option
from reta.cli.verbs.compare import table_options
from reta.messages import _


def verbs() -> list[click.Command]:
    sections = _("The sections, with commas: all, default or their names.")
    bands = ["confidence", "prediction", "both", "none"]
    return [
        verb(
            "report",
            _("Write a report. With several formulas, it compares them."),
            report,
            *options.several_models(),
            *options.curve(),
            options.output(_("A .html, .pdf, .docx, .md, .tex, .qmd or .ipynb file."), True),
            option("--title", help=_("The title of the report."), value=_("TEXT")),
            option("--author", help=_("Its author."), value=_("TEXT"), multiple=True),
            option("--student", help=_("The author's student number."), value=_("TEXT")),
            option("--date", help=_("Its date, or the word today."), value=_("TEXT")),
            option("--sections", help=sections, value="A,B"),
            at_option(_("Add a prediction at these values, as in x=50.")),
            choice("--interval", bands, _("The bands of the figure.")),
            options.level(),
            *options.errors(),
            *options.wording(),
            *_analyses(),
            option("--table", help=_("Add a paper's table of the estimates."), is_flag=True),
            *table_options(),
            option("--force", help=_("Replace an existing .qmd or .ipynb."), is_flag=True),
        )
    ]


def _analyses() -> list[click.Parameter]:
    column = _("COLUMN")
    tests = _("tukey, scott-knott, dunnett, holm, bonferroni or none. Tukey unless given.")
    return [
        option(
            "--treatment", help=_("A treatment of the experiment."), value=column, multiple=True
        ),
        option("--by", help=_("A factor to split by."), value=column, multiple=True),
        option("--test", help=tests, value=_("NAME")),
        option("--control", help=_("The level to compare the others with."), value=_("NAME")),
        option("--means", help=_("Add the means of a factor."), value=column, multiple=True),
        option("--slopes", help=_("Add the slopes of a predictor."), value=column),
        option("--trend", help=_("Add the polynomial regression on a dose."), value=column),
        option("--optimum", help=_("Add the optimum of a dose."), value=column),
        numbers_option("--calibrate", help=_("Add the calibration of these readings.")),
        numbers_option("--replicates", help=_("How many readings each is the mean of.")),
        option("--validate", help=_("Add a cross-validation, by folds or loo."), value="N|loo"),
    ]


def report(
    inputs: Inputs,
    formulas: tuple[str, ...],
    output: str,
    errors: dict[str, Any],
    unit: dict[str, str],
    label: dict[str, str],
    replicates: list[float],
    **values: Any,
) -> None:
    given = {name: value for name, value in values.items() if value not in (None, (), [], {})}
    names = [str(each.name) for each in table_options()]
    table = {name: given.pop(name) for name in names if name in given}
    if table := {name: value for name, value in table.items() if value or name == "reference"}:
        given["table"] = table
    if replicates:
        given["calibrate"] = {"readings": given.get("calibrate"), "replicates": replicates}
    if given.get("validate", "").isdecimal():
        given["validate"] = int(given["validate"])
    if inputs.curve.keys() == {"degree"}:  # with no form, it is that of a dose
        given, inputs = given | inputs.curve, replace(inputs, curve={})
    models = inputs.models(formulas)
    subject = models[0] if len(models) == 1 else reta.compare(*models)
    wrote(subject.report(output, units=unit, labels=label, **given, **errors))
