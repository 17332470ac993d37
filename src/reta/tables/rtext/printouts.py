"""Whole printouts: a model, its summary and a hypothesis test."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Mapping
from math import isfinite, isnan

from reta.tables.rtext.layout import named_cells, named_vector
from reta.tables.rtext.numbers import (
    floats,
    format_number,
    format_numbers,
    format_pvalues,
    zap_small,
)
from reta.tables.rtext.tables import coefficient_table

_DIGITS = 4
_QUARTILES = ("Min", "1Q", "Median", "3Q", "Max")


def model_text(call: str, names: Iterable[str], coefficients: Iterable[float]) -> str:
    """R's print() of a linear model, from "Call:" to the last coefficient."""
    table = named_cells(names, format_numbers(coefficients, _DIGITS), gap=2)
    return f"Call:\n{call}\n\n" + (f"Coefficients:\n{table}" if table else "No coefficients")


def summary_text(
    *,
    call: str,
    residuals: Iterable[float] | None,
    names: Iterable[str],
    estimate: Iterable[float],
    se: Iterable[float],
    t: Iterable[float],
    p: Iterable[float],
    sigma: float,
    df_residual: int,
    r_squared: float,
    adj_r_squared: float,
    f_statistic: float,
    df_model: int,
    p_value: float,
    residual_labels: Iterable[str] = (),
    weighted: bool = False,
    n_missing: int = 0,
    df_f: int | None = None,
) -> str:
    """R's print() of summary(lm), from "Call:" to the F test.

    With more than 5 residual degrees of freedom, `residuals` holds their minimum, quartiles and
    maximum; with 1 to 5, every residual, named by `residual_labels`; with none it is not read.
    None leaves them out.
    `weighted` says that the weights differ between rows: R ignores equal ones. An aliased
    coefficient has a NaN estimate. With `df_model` 0 the R-squared and F lines are left out.
    `df_f` is the denominator of the F test, where that is not `df_residual`.
    """
    estimates = floats(estimate)
    aliased = sum(map(isnan, estimates))
    lines = ["Call:", call, "", "Weighted Residuals:" if weighted else "Residuals:"]
    if residuals is None:
        del lines[-2:]
    elif df_residual > 5:
        lines.append(_residuals(_QUARTILES, zap_small(floats(residuals), _DIGITS + 1)))
    elif df_residual > 0:
        lines.append(_residuals(residual_labels, residuals))
    else:
        rank = len(estimates) - aliased
        lines.append(f"ALL {rank} residuals are 0: no residual degrees of freedom!")
    if estimates:
        note = f" ({aliased} not defined because of singularities)" if aliased else ""
        lines += ["", f"Coefficients:{note}", coefficient_table(names, estimates, se, t, p)]
    else:
        lines += ["", "No Coefficients"]
    spread = format_number(float(f"{sigma:.{_DIGITS}g}"), nan="NaN")
    lines += ["", f"Residual standard error: {spread} on {df_residual} degrees of freedom"]
    if n_missing:
        rows = "observation" if n_missing == 1 else "observations"
        lines.append(f"  ({n_missing} {rows} deleted due to missingness)")
    if df_model:
        lines += [
            f"Multiple R-squared:  {_general(r_squared)},\t"
            f"Adjusted R-squared:  {_general(adj_r_squared)} ",
            f"F-statistic: {_general(f_statistic)} on {format_number(df_model)} and "
            f"{format_number(df_f or df_residual)} DF,  "
            f"p-value: {format_pvalues([p_value], _DIGITS)[0]}",
        ]
    return "\n".join(lines)


def htest(
    method: str,
    data_name: str,
    statistics: Mapping[str, float],
    parameters: Mapping[str, float],
    p_value: float,
    alternative: str | None = None,
    interval: Iterable[float] | None = None,
    level: float = 0.95,
    estimates: Mapping[str, float] | None = None,
) -> str:
    """R's print() of a test, from its tab-indented title on.

    `alternative` is the whole phrase, such as "true correlation is not equal to 0".
    """
    nan = "NA" if estimates and any(map(isnan, estimates.values())) else "NaN"
    results = [
        f"{name} = {format_number(value, 5, nan=nan)}"
        for name, value in (*statistics.items(), *parameters.items())
    ]
    p = format_pvalues([p_value], _DIGITS)[0]
    results.append(f"p-value {p}" if p.startswith("<") else f"p-value = {p}")
    lines = [f"\t{line}" for line in _wrap(method)]
    lines += ["", f"data:  {data_name}", *_wrap(", ".join(results))]
    if alternative is not None:
        lines.append(f"alternative hypothesis: {alternative}")
    if interval is not None:
        lines.append(f"{format_number(100 * level)} percent confidence interval:")
        lines.append(" " + " ".join(format_numbers(interval)))
    if estimates:
        lines += ["sample estimates:", named_vector(estimates, estimates.values())]
    return "\n".join(lines)


def _residuals(labels: Iterable[str], values: Iterable[float]) -> str:
    return named_cells(labels, format_numbers(values, _DIGITS, nan="NaN"))


def _general(value: float) -> str:
    """R's formatC(value, digits=4)."""
    text = f"{value:.{_DIGITS}g}" if isfinite(value) else format_number(value, nan="NaN")
    return text.rjust(_DIGITS + 1)


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(text, 71, break_long_words=False, break_on_hyphens=False)
