"""The verbs means and slopes."""

from functools import partial
from typing import Any

import click

from reta.cli import options
from reta.cli.inputs import Inputs, verb
from reta.cli.options import option
from reta.cli.results import answered, any_output, deliver
from reta.cli.values import at_option
from reta.messages import _


def verbs() -> list[click.Command]:
    means = _("Compare the means of treatments, with letters.")
    slopes = _("Compare the slopes of a predictor among groups.")
    return [
        verb("means", means, partial(compare, "means"), *_parameters(_("[FACTOR]..."))),
        verb("slopes", slopes, partial(compare, "slopes"), *_parameters(_("[PREDICTOR]"))),
    ]


def _parameters(subject: str) -> list[click.Parameter]:
    tests = _("tukey, scott-knott, dunnett, holm, bonferroni or none. Tukey unless given.")
    at = _("A predictor's value, as in x=10. Repeat it for more values.")
    return [
        *options.model(),
        click.Argument(["names"], nargs=-1, metavar=subject),
        option("--by", help=_("A factor to split by."), value=_("COLUMN"), multiple=True),
        option("--test", help=tests, value=_("NAME"), default="tukey"),
        option("--control", help=_("The level to compare the others with."), value=_("NAME")),
        at_option(at),
        option("--pairs", help=_("Show every difference, with its p-value."), is_flag=True),
        options.level(),
        *options.errors(),
        *options.wording(),
        any_output(),
    ]


def compare(
    question: str,
    inputs: Inputs,
    formula: str | None,
    names: tuple[str, ...],
    by: tuple[str, ...],
    at: dict[str, list[Any]],
    pairs: bool,
    errors: dict[str, Any],
    unit: dict[str, str],
    label: dict[str, str],
    output: str | None,
    **asked: Any,
) -> None:
    if formula is not None and "~" not in formula and inputs.is_saved:
        names = (formula, *names)
        formula = None
    of = names[0] if len(names) == 1 else names or None
    method = getattr(inputs.model(formula), question)
    held = {name: list(dict.fromkeys(values)) for name, values in at.items()}
    asked |= {"at": held, "units": unit, "labels": label, **errors}
    result = answered(partial(method, of, by or None, **asked), not (output or pairs))
    deliver(result, output, result.comparisons() if pairs else None)
