"""The functions of a formula that depend on the data as a whole.

Each takes its first argument as an `Argument`, learns what it needs, and returns either a constant
or the row-by-row function that is then frozen for fitting and for prediction.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from reta.data.columns import Factor, Floats, as_character
from reta.formula.argument import Argument
from reta.formula.curves import bs, ns, poly
from reta.formula.values import Misuse, Value, as_factor, as_number, constants, label, numbers
from reta.messages import _

Learned: TypeAlias = float | Callable[[Value], Value]


def _mean(x: Argument, na_rm: Value = True) -> Learned:
    return x.moments()[1]


def _sd(x: Argument, na_rm: Value = True) -> Learned:
    count, _mean, spread = x.moments()
    return spread / math.sqrt(count - 1) if count > 1 else math.nan


def _median(x: Argument, na_rm: Value = True) -> Learned:
    return float(x.quantiles([0.5], x.range())[0])


def _scale(x: Argument, center: Value = True, scale: Value = True) -> Learned:
    count, mean, spread = x.moments()
    middle = mean if center is True else float(numbers(center)[0])
    unit = 1.0 if scale is False else float(numbers(scale)[0])
    if scale is True:  # the root mean square about the centre, which need not be the mean
        unit = math.hypot(spread, (mean - middle) * math.sqrt(count)) / math.sqrt(max(count - 1, 1))
    if unit == 0:
        raise Misuse(_("Its values do not vary, so they cannot be scaled."))
    return partial(_standardize, middle, unit)


def _standardize(middle: float, unit: float, x: Value) -> Value:
    return (as_number(x) - middle) / unit


def _factor(
    x: Argument, levels: Value = None, labels: Value = None, ordered: Value = None
) -> Learned:
    is_ordered = None if ordered is None else ordered is True
    if levels is None and labels is None:
        return partial(_declare, is_ordered, None, None)
    old = x.levels().in_order() if levels is None else tuple(map(label, constants(levels)))
    new = old if labels is None else tuple(map(label, constants(labels)))
    if len(set(old)) < len(old):
        raise Misuse(_("A level is listed twice."))
    if len(new) == 1 < len(old):
        new = tuple(f"{new[0]}{i}" for i in range(1, len(old) + 1))
    _require_labels(len(new), len(old))
    return partial(_declare, is_ordered, old, new)


def _require_labels(given: int, needed: int) -> None:
    if given != needed:
        message = _("There are {needed} levels but {given} labels. Give one label for each level.")
        raise Misuse(message.format(given=given, needed=needed))


def _declare(
    ordered: bool | None, old: tuple[str, ...] | None, new: tuple[str, ...] | None, x: Value
) -> Factor:
    factor = as_factor(x)
    if ordered is None:
        ordered = factor.role == "ordered"
    if old is not None and new is not None:
        distinct = tuple(dict.fromkeys(new))  # levels given one label become one level
        factor = Factor(
            Factor(factor.positions(old), new).positions(distinct), distinct, "declared"
        )
    return replace(factor, role="ordered" if ordered else "factor")


def _as_numeric(x: Argument) -> Learned:
    seen = x.peek()
    if isinstance(seen, Factor) and seen.role in ("factor", "ordered"):
        return partial(_level_numbers, x.levels().in_order(keep_unused=True))
    return _spelled_numbers


def _level_numbers(levels: tuple[str, ...], x: Value) -> Value:
    return Factor(as_factor(x).positions(levels), levels).lookup(np.arange(1.0, len(levels) + 1))


def _spelled_numbers(x: Value) -> Value:
    if not isinstance(x, Factor) or x.role == "logical":
        return as_number(x)
    values = np.full(len(x.levels), np.nan)
    for i in np.unique(x.codes[x.codes >= 0]):
        try:
            values[i] = float(x.levels[i])
        except ValueError:
            message = _(
                '"{text}" is not a number. To number the categories 1, 2, 3 and so on, write'
                " as.numeric(factor(x))."
            )
            raise Misuse(message.format(text=x.levels[i])) from None
    return x.lookup(values)


def _cut(
    x: Argument,
    breaks: Value,
    labels: Value = None,
    include_lowest: Value = False,
    right: Value = True,
    dig_lab: Value = 3.0,
    ordered_result: Value = False,
) -> Learned:
    edges = np.sort(numbers(breaks))
    if len(edges) == 1 and 2 <= edges[0] <= 10_000:
        low, high = x.range()
        margin = (high - low or abs(low) or 1.0) / 1000  # so that both extremes fall inside
        edges = np.linspace(low, high, int(edges[0]) + 1)
        edges[[0, -1]] = low - margin, high + margin
    if len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise Misuse(_("Give two or more intervals, or a list of different break points."))
    closed, lowest = right is True, include_lowest is True
    if labels is None or labels is False:
        names = _interval_names(edges, int(numbers(dig_lab)[0]), closed, lowest)
    else:
        names = tuple(map(label, constants(labels)))
        _require_labels(len(names), len(edges) - 1)
    role = None if labels is False else ordered_result is True
    return partial(_intervals, edges, names, closed, lowest, role)


def _interval_names(edges: Floats, digits: int, right: bool, lowest: bool) -> tuple[str, ...]:
    for precision in range(digits, max(digits, 17) + 1):
        ends = [f"{e + 0.0:.{precision}g}" if np.isfinite(e) else as_character(e) for e in edges]
        if len(set(ends)) == len(ends):
            break
    if (ends[0], ends[-1]) == ("-Inf", "Inf"):  # R pads the two to one width
        ends[-1] = " Inf"
    names = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(ends)]
    if lowest:
        end = 0 if right else -1
        names[end] = f"[{names[end][1:-1]}]"
    return tuple(names)


def _intervals(
    edges: Floats, names: tuple[str, ...], right: bool, lowest: bool, ordered: bool | None, x: Value
) -> Value:
    values = as_number(x)
    codes = np.searchsorted(edges, values, "left" if right else "right") - 1
    if lowest:
        codes[values == edges[0 if right else -1]] = 0 if right else len(names) - 1
    codes[codes >= len(names)] = -1
    if ordered is None:
        return np.where(codes < 0, np.nan, codes + 1.0)
    return _declare(ordered, names, names, Factor(codes, names))


LEARNERS: dict[str, Callable[..., Learned]] = {
    "mean": _mean,
    "sd": _sd,
    "median": _median,
    "min": lambda x, *, na_rm=True: x.range()[0],
    "max": lambda x, *, na_rm=True: x.range()[1],
    "scale": _scale,
    "factor": _factor,
    "as.factor": lambda x: _factor(x),
    "ordered": lambda x, levels=None, labels=None: _factor(x, levels, labels, True),
    "as.ordered": lambda x: _factor(x, ordered=True),
    "as.numeric": _as_numeric,
    "cut": _cut,
    "poly": poly,
    "ns": ns,
    "bs": bs,
}
