"""The verb homework."""

from pathlib import Path
from typing import Any

import click

import reta
from reta.cli import options
from reta.cli.inputs import Inputs, verb
from reta.cli.options import option
from reta.cli.values import at_option
from reta.messages import _


def verbs() -> list[click.Command]:
    students = _("A file with the students' names, or how many students there are.")
    questions = _(
        "The questions, with commas, or all: plot, line, interpretation, residuals, variation,"
        " correlation, errors, tests, intervals, anova, prediction."
    )
    hypothesis = _('Ask for the test of a hypothesis, such as "x = 1" or "x > 1".')
    seed = _("Make the same data again. Unless given, a secret seed is drawn and kept.")
    formats = ["html", "pdf", "docx", "md", "tex"]
    digits = _("Round to N significant digits.")
    return [
        verb(
            "homework",
            _("Give each student their own data, questions and solution."),
            homework,
            options.file(),
            click.Argument(["formula"], metavar=_("FORMULA")),
            option("--students", help=students, value=_("FILE"), required=True),
            option(
                "-o", "--output", help=_("The folder to write."), value=_("FOLDER"), required=True
            ),
            option(
                "--rows", help=_("How many observations each student gets."), value="N", type=int
            ),
            option("--questions", help=questions, value="A,B"),
            option("--test", help=hypothesis, value=_("HYPOTHESIS"), multiple=True),
            at_option(_("Ask everyone to predict at this value, as in x=50.")),
            options.level(),
            option("--digits", help=digits, value="N", type=int, default=4),
            option("--seed", help=seed, value=_("TEXT")),
            options.choice(
                "--format",
                formats,
                _("The format of the sheets and solutions, html unless given."),
                "html",
            ),
            option("--title", help=_("The title of the sheets."), value=_("TEXT")),
            *options.wording(),
            options.subset(),
        )
    ]


def homework(
    inputs: Inputs,
    formula: str,
    students: str,
    output: str,
    at: Any,
    unit: dict[str, str],
    label: dict[str, str],
    **given: Any,
) -> None:
    is_count = students.isdecimal() and not Path(students).exists()
    given |= {"at": at or None, "units": unit, "labels": label, **inputs.fitting, **inputs.reading}
    print(
        reta.homework(
            formula, inputs.data, int(students) if is_count else students, output, **given
        )
    )
