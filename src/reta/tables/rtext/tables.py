"""Tables of estimates and tests, with their significance stars."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import floor, isfinite, isnan, log10

from reta.tables.rtext.layout import grid
from reta.tables.rtext.numbers import (
    floats,
    format_numbers,
    format_pvalues,
    stars,
    zap_small,
)

LEGEND = "---\nSignif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
_STATISTICS = ("F", "F value")
_UNTESTED = ("Residuals", "Pure error")


def coefficient_table(
    names: Iterable[str],
    estimate: Iterable[float],
    se: Iterable[float],
    t: Iterable[float],
    p: Iterable[float],
    digits: int = 4,
) -> str:
    """The table of summary(lm) and, with digits=5, of lmtest's coeftest.

    A row whose estimate is NaN is aliased and shows NA; any other NaN shows as NaN.
    """
    estimates, p_values = floats(estimate), floats(p)
    count = len(estimates)
    both = _estimate_cells(estimates + floats(se), digits)
    columns = [
        both[:count],
        both[count:],
        _statistic_cells(floats(t), digits, nan="NaN"),
        format_pvalues(p_values, digits - 1, nan="NaN"),
    ]
    for row, value in enumerate(estimates):
        if isnan(value):
            for cells in columns:
                cells[row] = "NA"
    return _starred(names, ["Estimate", "Std. Error", "t value", "Pr(>|t|)"], columns, p_values)


def anova_table(
    row_names: Iterable[str], columns: Mapping[str, Iterable[float]], digits: int = 5
) -> str:
    """R's print() of an analysis of variance, without its heading lines.

    The keys of `columns` are R's headings, which decide how each column is rounded. NaN is left
    blank, except for a test or mean square that came out as 0/0, which shows as NaN.
    """
    names = list(row_names)
    table = {heading: floats(values) for heading, values in columns.items()}
    p_values: list[float] = []
    printed = []
    for heading, values in table.items():
        if heading.startswith("Pr("):
            p_values = values
            cells = format_pvalues(values, digits - 1)
        elif heading in _STATISTICS:
            cells = _statistic_cells(values, digits)
        else:
            cells = format_numbers(zap_small(values, digits), digits)
        for row, value in enumerate(values):
            if isnan(value):
                cells[row] = "NaN" if _is_undefined(table, heading, row, names[row]) else ""
        printed.append(cells)
    return _starred(names, list(table), printed, p_values)


def _is_undefined(table: dict[str, list[float]], heading: str, row: int, name: str) -> bool:
    """Whether a missing cell was computed as 0/0, as against not applying to its row."""
    if heading == "Mean Sq":
        return True
    is_test = heading in _STATISTICS or heading.startswith("Pr(")
    if not is_test or name in _UNTESTED or "Df" not in table or not abs(table["Df"][row]) > 0:
        return False
    # Between models, a test is also left out when the larger model fits worse.
    return "Res.Df" not in table or 0 in table["Res.Df"] or 0 in table.get("RSS", ())


def _estimate_cells(values: list[float], digits: int) -> list[str]:
    """Estimates and standard errors share the decimals that the smallest of them needs."""
    smallest = min((abs(x) for x in values if x and isfinite(x)), default=1.0)
    decimals = max(1, digits - 1 - floor(log10(smallest)))
    cells = format_numbers([round(x, decimals) for x in values], digits)
    return ["NaN" if isnan(x) else cell for x, cell in zip(values, cells, strict=True)]


def _statistic_cells(values: list[float], digits: int, nan: str = "NA") -> list[str]:
    return format_numbers([round(x, digits - 1) for x in values], digits, nan=nan)


def _starred(
    names: Iterable[str], headings: list[str], columns: list[list[str]], p_values: list[float]
) -> str:
    if not any(p < 0.1 for p in p_values):
        return grid(names, headings, columns)
    codes = [stars(p) for p in p_values]
    width = max(map(len, codes))
    codes = [code.ljust(width) for code in codes]
    return f"{grid(names, [*headings, ''], [*columns, codes])}\n{LEGEND}"
