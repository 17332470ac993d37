"""The verb compare."""

from typing import Any

import click

import reta
from reta.cli import options
from reta.cli.inputs import Inputs, show, verb
from reta.cli.options import option
from reta.messages import RetaError, _


def verbs() -> list[click.Command]:
    return [
        verb(
            "compare",
            _("Put models in a paper's table, or with one formula alone rank the four forms."),
            compare,
            options.file(),
            click.Argument(["formulas"], nargs=-1, metavar=_("FORMULA...")),
            *options.fitting(),
            *options.curve()[1:],
            *options.errors(),
            *table_options(),
            options.level(),
            *options.wording(),
            options.document(),
        )
    ]


def table_options() -> list[click.Parameter]:
    """Each is named as the keyword of `reta.compare` that it gives."""
    flags = {
        "--intervals": _("Show confidence intervals and p-values."),
        "--crude": _("Add each predictor's estimate when it is fitted alone."),
        "--standardized": _("Add standardized coefficients."),
    }
    return [
        *(option(name, help=help, is_flag=True) for name, help in flags.items()),
        option("--reference/--no-reference", help=_("List the reference levels."), default=None),
        option("--fold", help=_("Give a factor one line."), value=_("COLUMN"), multiple=True),
        option(
            "--level-label",
            "level_labels",
            help=_("What to call a level, as in race:2=Black."),
            value=_("COLUMN:LEVEL=TEXT"),
            multiple=True,
            callback=_by_level,
        ),
    ]


def _by_level(_context: object, _option: object, typed: tuple[str, ...]) -> dict[str, Any]:
    found: dict[str, dict[str, str]] = {}
    for each in typed:
        column, _colon, rest = each.partition(":")
        level, _equals, text = rest.partition("=")
        if not text:
            raise click.BadParameter(_("{value} must look like race:2=Black.").format(value=each))
        found.setdefault(column, {})[level] = text
    return found


def compare(
    inputs: Inputs,
    formulas: tuple[str, ...],
    errors: dict[str, Any],
    output: str | None,
    level: float,
    unit: dict[str, str],
    label: dict[str, str],
    **table: Any,
) -> None:
    table |= {"units": unit, "labels": label}
    if inputs.is_saved or not formulas:  # what follows a saved model are others
        is_saved = [each.lower().endswith(".reta") for each in formulas]
        first = inputs.model(None if all(is_saved) else formulas[is_saved.index(False)])
        show(reta.compare(first, *map(reta.load, formulas), **errors, level=level, **table), output)
    elif len(formulas) == 1 and not (errors or any(table.values())):
        given = inputs.curve | inputs.fitting | inputs.reading
        show(reta.compare_forms(formulas[0], inputs.data, **given), output)
    elif inputs.curve:
        raise RetaError(
            _("--degree and --nls rank the forms of one formula, with no table option.")
        )
    else:
        show(reta.compare(*inputs.models(formulas), **errors, level=level, **table), output)
