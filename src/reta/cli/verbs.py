"""The verbs and their help. Nothing heavy is imported until one of them runs."""

from importlib import import_module
from typing import Any

import click

from reta import __version__
from reta.cli import options
from reta.cli.options import choice, option
from reta.messages import _


def command() -> click.Group:
    about = _(
        "Linear regression with R's answers, from the file you have.\n\n"
        "\b\nTry:\n"
        "  reta describe example:crabs\n"
        '  reta fit example:crabs "CW ~ CL"\n'
        '  reta report example:crabs "BD ~ CL" -o crabs.html\n\n'
        "FILE is a text table, a spreadsheet, Parquet, SPSS, Stata or SAS; a folder or glob of"
        " them; a URL; - for standard input; or example:notas or example:crabs."
    )
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    group = click.Group("reta", _verbs(), params=[options.language()], help=about)
    group.context_settings = settings
    group.options_metavar, group.subcommand_metavar = _("[OPTIONS]"), _("VERB FILE FORMULA")
    version = click.version_option(__version__, message="reta %(version)s", help=_("The version."))
    return version(group)


def _verb(name: str, help: str, *parameters: click.Parameter) -> click.Command:
    def run(**values: Any) -> None:
        actions = import_module("reta.cli.actions")
        actions.run(getattr(actions, name.replace("-", "_")), values)

    everything = [*parameters, *options.reading()]
    return click.Command(
        name, None, run, everything, help, short_help=help, options_metavar=_("[OPTIONS]")
    )


def _verbs() -> list[click.Command]:
    model = [*options.file_and_formula(), *options.fitting()]
    any_form = [*model, *options.curve()]
    document = options.output(_("Write to a .html, .pdf, .docx, .md or .tex file."))
    as_json = option("--json", "as_json", help=_("Print one JSON object."), is_flag=True)
    plots = ["fit", "residuals", "scatter", "hist", "boxcox", "pairs"]
    return [
        _verb("describe", _("Show the columns, and how the file was read."), options.file()),
        _verb(
            "cor",
            _("Test a correlation, or show a matrix of them."),
            options.file(),
            click.Argument(["formula"], required=False, metavar=_("[FORMULA]")),
            choice("--method", ["pearson", "spearman"], _("Pearson unless given."), "pearson"),
            options.level(),
            options.subset(),
        ),
        _verb(
            "fit",
            _("Print the summary and the analysis of variance."),
            *any_form,
            as_json,
            choice("--type", ["1", "2", "3"], _("The type of the sums of squares."), "1"),
            *options.errors(),
        ),
        _verb(
            "predict",
            _("Predict for the rows of another file, as CSV."),
            *any_form,
            click.Argument(["new"], required=False, metavar=_("[NEW_FILE]")),
            option("--new", "new_option", help=_("The rows to predict for."), value=_("FILE")),
            choice("--interval", ["confidence", "prediction"], _("Add an interval.")),
            options.level(),
            options.output(_("Write the CSV to a file.")),
        ),
        _verb("check", _("Judge the assumptions, and suggest next steps."), *any_form, document),
        _verb("explain", _("Say what the model means."), *any_form, *options.wording(), document),
        _verb("by-hand", _("Work the calculation step by step."), *any_form, document),
        _verb(
            "plot",
            _("Draw the fit, its residuals or the data."),
            *any_form,
            options.output(_("The .png, .svg or .pdf file to write."), required=True),
            choice("--kind", plots, _("What to draw: the fit unless given."), "fit"),
            option("--which", help=_("A residual panel, 1 to 6."), type=int, multiple=True),
            option("--residuals", help=_("Draw each residual as a segment."), is_flag=True),
            option("--intercept", help=_("Extend to x = 0 and mark it."), is_flag=True),
            option("--xlim", help=_("The ends of the x axis."), value="A B", type=(float, float)),
            option("--ylim", help=_("The ends of the y axis."), value="A B", type=(float, float)),
        ),
        _verb(
            "compare",
            _("Put models side by side, or with one formula rank the four forms."),
            options.file(),
            click.Argument(["formulas"], nargs=-1, required=True, metavar=_("FORMULA...")),
            *options.fitting(),
            *options.curve()[1:],
            *options.errors(),
            document,
        ),
        _verb(
            "report",
            _("Write a whole report. With several formulas, it compares them."),
            options.file(),
            click.Argument(["formulas"], nargs=-1, required=True, metavar=_("FORMULA...")),
            *options.fitting(),
            *options.curve(),
            options.output(_("A .html, .pdf, .docx, .md, .tex, .qmd or .ipynb file."), True),
            option("--title", help=_("The title of the report."), value=_("TEXT")),
            option("--author", help=_("Its author."), value=_("TEXT")),
            option("--sections", help=_("The sections to keep, with commas."), value="A,B"),
            *options.wording(),
            option("--force", help=_("Replace an existing .qmd or .ipynb."), is_flag=True),
        ),
    ]
