"""The output of a verb whose result has both a table and a figure."""

import warnings
from collections.abc import Callable
from typing import Any

import click

import reta
from reta.cli import options
from reta.cli.inputs import show, wrote
from reta.messages import _


def table_or_figure() -> click.Option:
    return options.output(_("Write a document or a .csv, or draw a .png or .svg."))


def present(compute: Callable[[], Any], output: str | None) -> None:
    """Print a result, or write it, its table or its figure, as the ending of `output` says."""
    with warnings.catch_warnings(record=True) as caught:
        result = compute()
    for each in caught:
        if output or str(each.message) not in result.notes:  # the printout has its own notes
            warnings.showwarning(each.message, each.category, each.filename, each.lineno)
    if output and output.lower().endswith((".png", ".svg")):
        with reta.offscreen():
            wrote(reta.save_figure(result.plot(), output))
    elif output and output.lower().endswith(".csv"):
        result.to_csv(output)
        wrote(output)
    else:
        show(result, output)
