"""A result that has a table, a document and a figure, on its way to the terminal or a file."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import reta
from reta.cli import options
from reta.cli.inputs import show, wrote
from reta.messages import _


def any_output() -> click.Option:
    return options.output(
        _("Write a .html, .pdf, .docx, .md or .tex document, a .csv table or a .png or .svg.")
    )


def answered(call: Callable[[], Any], prints_notes: bool) -> Any:
    """The result of `call`, without the warnings that its printout will repeat."""
    with warnings.catch_warnings(record=True) as caught:
        result = call()
    for each in caught:
        if not (prints_notes and str(each.message) in result.notes):
            warnings.showwarning(each.message, each.category, each.filename, each.lineno)
    return result


def deliver(result: Any, output: str | None, shown: Any = None) -> None:
    """The ending of `output` chooses the form. `shown` stands for the result but in its figure."""
    ending, shown = Path(output or "").suffix.lower(), result if shown is None else shown
    if output and ending in (".png", ".svg"):
        with reta.offscreen():
            wrote(reta.save_figure(result.plot(), output))
    elif ending == ".csv":
        shown.to_csv(output)
        wrote(output)
    else:
        show(shown, output)
