"""The verb validate."""

from typing import Any

import click

from reta.cli import options
from reta.cli.inputs import Inputs, located, verb
from reta.cli.options import choice, option
from reta.cli.results import answered, any_output, deliver
from reta.cli.verbs.step import search_options
from reta.messages import _


def verbs() -> list[click.Command]:
    return [
        verb(
            "validate",
            _("Measure the error on rows that the fit has not seen."),
            validate,
            *options.any_model(),
            option("--folds", help=_("How many folds, 10 unless given, or loo."), value="N"),
            option("--seed", help=_("The seed of the folds."), value="N", type=int, default=0),
            option("--new", help=_("Test on the rows of this file instead."), value=_("FILE")),
            choice("--back", ["median"], _("Return to the scale of y after a log.")),
            option("--step", help=_("Select the terms, again in each fold."), is_flag=True),
            *search_options(),
            *options.wording(),
            any_output(),
        )
    ]


def validate(
    inputs: Inputs,
    formula: str | None,
    folds: str | None,
    seed: int,
    new: str | None,
    back: str | None,
    step: bool,
    unit: dict[str, str],
    label: dict[str, str],
    output: str | None,
    **search: Any,
) -> None:
    model, search = inputs.model(formula), {k: v for k, v in search.items() if v is not None}
    if step or search:
        model = model.step(**search)
    count = int(folds) if folds and folds.isdecimal() else folds
    reading = inputs.reading if inputs.is_saved and new else {}
    more = {"seed": seed, "back": back, "labels": label, "units": unit, **reading}
    deliver(
        answered(lambda: model.validate(count, new=new and located(new), **more), output is None),
        output,
    )
