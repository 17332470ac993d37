"""The verb fit."""

import json
import math
from typing import Any

import click

from reta.cli import options
from reta.cli.inputs import Inputs, verb, wrote
from reta.cli.options import choice, option
from reta.messages import RetaError, _, warn


def verbs() -> list[click.Command]:
    return [
        verb(
            "fit",
            _("Print the summary and the analysis of variance."),
            fit,
            *options.any_model(),
            option("--json", "as_json", help=_("Print one JSON object."), is_flag=True),
            choice("--type", ["1", "2", "3"], _("The type of the sums of squares."), "1"),
            *options.errors(),
            option("--save", help=_("Save the model, without its rows."), value=_("FILE")),
        )
    ]


def fit(
    inputs: Inputs,
    formula: str | None,
    as_json: bool,
    type: str,
    errors: dict[str, Any],
    save: str | None,
) -> None:
    model = inputs.model(formula)
    is_curve = hasattr(model, "form")
    if is_curve and (errors or type != "1"):
        raise RetaError(_("Robust errors and --type apply to a linear model, not with --form."))
    summary: Any = model.summary(**errors)
    if _has_strata(summary):
        summary = model.anova(type=int(type))
    if save is not None:  # first, for a pipe may close while the tables are printed
        wrote(model.save(save))
        if errors:
            warn(_("The saved model has the classical errors, because robust ones need the rows."))
    if as_json:
        print(json.dumps(_as_json(model, summary), indent=2, allow_nan=False))
    elif is_curve or "se" not in summary.table.columns:  # strata, or too few sums for more
        print(summary)
    else:
        print(summary, model.anova(type=int(type)), sep="\n\n")
        if errors:
            print(_("This analysis of variance uses the classical errors, not the robust ones."))


def _has_strata(summary: Any) -> bool:
    return "stratum" in summary.table.columns


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _as_json(model: Any, summary: Any) -> dict[str, Any]:
    table = summary.table
    if _has_strata(summary):
        named = {"coef": model.coef, "se": model.se, "cv": summary.cv}
        return {
            "formula": model.formula,
            "nobs": model.nobs,
            **{key: {k: _finite(v) for k, v in values.items()} for key, values in named.items()},
            "anova": [{k: _finite(v) for k, v in row.items()} for row in table.to_dicts()],
        }
    sigma = model.sigma  # first, for a model from too few sums says here what it lacks
    result = {"formula": model.formula, "nobs": model.nobs, "df_residual": model.df_residual}
    for key, column in {"coef": "estimate", "se": "se", "t": "t", "p": "p"}.items():
        result[key] = dict(zip(table["term"], map(_finite, table[column]), strict=True))
    result["sigma"] = _finite(sigma)
    for name in ("r_squared", "adj_r_squared", "f_statistic", "p_value", "aic", "bic"):
        result[name] = _finite(getattr(summary, name, getattr(model, name)))
    return result
