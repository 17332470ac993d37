"""The verb step."""

from typing import Any

import click

from reta.cli import options
from reta.cli.inputs import Inputs, verb, wrote
from reta.cli.options import choice, option
from reta.messages import _


def verbs() -> list[click.Command]:
    return [
        verb(
            "step",
            _("Add and drop terms while the AIC or BIC falls."),
            step,
            *options.model(),
            *search_options(),
            option("--save", help=_("Save the model, without its rows."), value=_("FILE")),
            options.document(),
        )
    ]


def search_options() -> list[click.Parameter]:
    """Each is named as the argument of `Model.step` that it gives."""
    return [
        choice("--direction", ["both", "backward", "forward"], _("The moves: both unless given.")),
        choice("--criterion", ["aic", "bic"], _("What ranks the models: aic unless given.")),
        option("--scope", help=_('The largest model, as in "~ a + b * c".'), value=_("FORMULA")),
        option("--keep", help=_('The terms that must stay, as in "~ a".'), value=_("FORMULA")),
    ]


def step(
    inputs: Inputs, formula: str | None, save: str | None, output: str | None, **search: Any
) -> None:
    model = inputs.model(formula).step(**{k: v for k, v in search.items() if v is not None})
    assert model.selection is not None
    if save is not None:
        wrote(model.save(save))
    if output is None:
        print(model.selection, model.summary(), sep="\n\n")
        click.echo(_("Note: {message}").format(message=_warning()), err=True)
    else:
        wrote(model.selection.save_as(output))


def _warning() -> str:
    return _(
        "The p-values and intervals of a model chosen from the data look better than they are."
    )
