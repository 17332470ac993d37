"""The verb plot."""

from typing import Any

import click

import reta
from reta.cli import options
from reta.cli.inputs import Inputs, verb, wrote
from reta.cli.options import choice, option
from reta.messages import RetaError, _

_KINDS = ["fit", "residuals", "scatter", "hist", "boxcox", "pairs"]
_BANDS = ["confidence", "prediction", "both", "none"]


def verbs() -> list[click.Command]:
    return [
        verb(
            "plot",
            _("Draw the fit, its residuals or the data."),
            plot,
            *options.any_model(),
            options.output(_("The .png, .svg or .pdf file to write."), required=True),
            choice("--kind", _KINDS, _("What to draw: the fit unless given."), "fit"),
            option("--which", help=_("A residual panel, 1 to 6."), type=int, multiple=True),
            option("--predictor", help=_("Draw only this predictor's panel."), value=_("COLUMN")),
            choice("--interval", _BANDS, _("The bands: confidence unless given."), "confidence"),
            options.level(),
            *options.wording(),
            option("--residuals", help=_("Draw each residual as a segment."), is_flag=True),
            option("--intercept", help=_("Extend to x = 0 and mark it."), is_flag=True),
            option("--xlim", help=_("The ends of the x axis."), value="A B", type=(float, float)),
            option("--ylim", help=_("The ends of the y axis."), value="A B", type=(float, float)),
        )
    ]


def plot(inputs: Inputs, formula: str | None, output: str, kind: str, **drawing: Any) -> None:
    with reta.offscreen():
        figure = _figure(inputs, formula, kind, **drawing)
    wrote(reta.save_figure(figure, output))


def _figure(
    inputs: Inputs,
    formula: str | None,
    kind: str,
    which: tuple[int, ...],
    unit: dict[str, str],
    label: dict[str, str],
    xlim: Any,
    ylim: Any,
    **of_fit: Any,
) -> Any:
    limits = {"xlim": xlim, "ylim": ylim}
    if (unit or label) and kind not in ("fit", "residuals"):
        raise RetaError(_("--label and --unit go with --kind fit or --kind residuals."))
    if kind == "scatter" and formula is not None:
        subset = inputs.fitting.get("subset")
        return reta.plot(formula, inputs.data, subset=subset, **limits, **inputs.reading)
    model = inputs.model(formula)
    if kind == "pairs":
        return reta.pairs(model)
    if kind == "hist":
        return reta.hist(model, **limits)
    if kind == "boxcox":
        return model.boxcox().plot(**limits)
    if kind == "residuals" or which:
        return model.plot(*filter(None, [which]), labels=label, units=unit, **limits)
    return model.plot_fit(labels=label, units=unit, **of_fit, **limits)
