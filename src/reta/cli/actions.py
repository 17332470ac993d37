"""What each verb does, through the library's public calls."""

import json
import math
import sys
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any

import reta
from reta.cli.inputs import Inputs, located
from reta.document import Shown
from reta.document.output import writing
from reta.messages import RetaError, _, listing, warn

_PICTURES = ("png", "svg", "pdf")
_HELD_ROWS = 2_000_000


def run(action: Callable[..., None], values: dict[str, Any]) -> None:
    with ExitStack() as stack:
        inputs = Inputs.taken_from(values, stack)
        if "vcov" in values:
            errors = {name: values.pop(name) for name in ("vcov", "cluster", "lags")}
            values["errors"] = {k: v for k, v in errors.items() if v not in (None, ())}
        action(inputs, **values)


def _show(inputs: Inputs, result: Shown, output: str | None) -> None:
    if output is None:
        print(result)
        return
    from reta.document import save

    _wrote(save(result.document(), output, protect=inputs.files))


def _wrote(path: object) -> None:
    print(_("Wrote {path}").format(path=path), file=sys.stderr)


def describe(inputs: Inputs) -> None:
    print(reta.describe(inputs.data, **inputs.reading))


def cor(inputs: Inputs, formula: str | None, method: str, level: float) -> None:
    print(
        reta.cor(
            formula, inputs.data, method=method, level=level, **inputs.fitting, **inputs.reading
        )
    )


def fit(inputs: Inputs, formula: str, as_json: bool, type: str, errors: dict[str, Any]) -> None:
    model = inputs.model(formula)
    if inputs.curve and (errors or type != "1"):
        raise RetaError(_("Robust errors and --type apply to a linear model, not with --form."))
    summary = model.summary(**errors)
    if as_json:
        print(json.dumps(_as_json(model, summary), indent=2, allow_nan=False))
    elif inputs.curve:
        print(summary)
    else:
        print(summary, model.anova(type=int(type)), sep="\n\n")


def _as_json(model: Any, summary: Any) -> dict[str, Any]:
    def finite(value: float | None) -> float | None:
        return value if value is not None and math.isfinite(value) else None

    table = summary.table
    result = {"formula": model.formula, "nobs": model.nobs, "df_residual": model.df_residual}
    for key, column in {"coef": "estimate", "se": "se", "t": "t", "p": "p"}.items():
        result[key] = dict(zip(table["term"], map(finite, table[column]), strict=True))
    for name in ("sigma", "r_squared", "adj_r_squared", "f_statistic", "p_value", "aic", "bic"):
        result[name] = finite(getattr(summary, name, getattr(model, name, None)))
    return result


def predict(
    inputs: Inputs,
    formula: str,
    new: str | None,
    new_option: str | None,
    interval: str | None,
    level: float,
    output: str | None,
) -> None:
    from reta.data.opening import source_of
    from reta.document import write_csv
    from reta.inference.prediction import beside

    model = inputs.model(formula)
    if (new := new or new_option) is None:
        rows = model._fit.source
    else:
        # What says how values are spelled carries over, but not where the first file's table is.
        spelling = {k: v for k, v in inputs.reading.items() if k in ("na", "dash", "dates")}
        rows = source_of(located(new), spelling)
        for note in rows.reading.notes() if rows.reading else ():
            warn(note)
    frames = beside(rows.frames(), model._predictions(rows, interval, level))
    inputs.guard(rows)
    target = None if output is None else writing(output, protect=inputs.files)
    with target or nullcontext(sys.stdout.buffer) as file:
        for count, frame in enumerate(frames):
            write_csv(frame, file, header=not count)
    if output is not None:
        _wrote(output)


def check(inputs: Inputs, formula: str, output: str | None) -> None:
    _show(inputs, inputs.model(formula).check(), output)


def explain(
    inputs: Inputs, formula: str, unit: dict[str, str], label: dict[str, str], output: str | None
) -> None:
    _show(inputs, inputs.model(formula).explain(units=unit, labels=label), output)


def by_hand(inputs: Inputs, formula: str, output: str | None) -> None:
    _show(inputs, inputs.model(formula).by_hand(), output)


def plot(inputs: Inputs, formula: str, output: str, kind: str, **drawing: Any) -> None:
    ending = Path(output).suffix.lower()[1:]
    if ending not in _PICTURES:
        message = _("Cannot tell which format {path} should have. The known endings are {endings}.")
        raise RetaError(message.format(path=output, endings=listing(f".{e}" for e in _PICTURES)))
    from reta.plots import offscreen

    with offscreen():
        figure = _figure(inputs, formula, kind, **drawing)
    with writing(output, protect=inputs.files) as file:
        figure.savefig(file, format=ending, dpi=150)
    _wrote(output)


def _figure(
    inputs: Inputs,
    formula: str,
    kind: str,
    which: tuple[int, ...],
    residuals: bool,
    intercept: bool,
    **limits: Any,
) -> Any:
    if kind == "scatter":
        subset = inputs.fitting.get("subset")
        return reta.plot(formula, inputs.data, subset=subset, **limits, **inputs.reading).figure
    model = inputs.model(formula)
    if kind == "pairs":
        return reta.pairs(model._fit.source, model._fit.design.columns)
    if kind == "hist":
        from reta.inference.sampling import sample_rows

        if model.nobs <= _HELD_ROWS or inputs.curve:
            return reta.hist(model.residuals(), **limits).figure
        label = _("Residuals of a random sample of {count} rows").format(count=_HELD_ROWS)
        return reta.hist(
            sample_rows(model._fit, _HELD_ROWS).residuals, label=label, **limits
        ).figure
    if kind == "boxcox":
        return reta.Model(model._fit).boxcox().plot(**limits)
    if kind == "residuals" or which:
        return model.plot(*filter(None, [which]), **limits)
    return model.plot_fit(residuals=residuals, intercept=intercept, **limits)


def compare(
    inputs: Inputs, formulas: tuple[str, ...], errors: dict[str, Any], output: str | None
) -> None:
    if len(formulas) > 1:
        _show(inputs, reta.compare(*inputs.models(formulas), **errors), output)
    else:
        options = inputs.curve | inputs.fitting | inputs.reading
        forms = reta.compare_forms(formulas[0], inputs.data, **options)
        inputs.guard(forms.best._fit.source)
        _show(inputs, forms, output)


def report(
    inputs: Inputs,
    formulas: tuple[str, ...],
    output: str,
    unit: dict[str, str],
    label: dict[str, str],
    **options: Any,
) -> None:
    models = inputs.models(formulas)
    subject = models[0] if len(models) == 1 else reta.compare(*models)
    _wrote(subject.report(output, units=unit, labels=label, **options))
