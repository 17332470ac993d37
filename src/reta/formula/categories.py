"""The functions of a formula that make categories, or numbers of them. Each is a learner."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from typing import Literal

import numpy as np

from reta.data.columns import Factor, Floats, Ints, as_character
from reta.formula.argument import Argument, Learned
from reta.formula.terms import MAX_COLUMNS, too_wide
from reta.formula.values import (
    Misuse,
    Value,
    as_factor,
    as_number,
    constants,
    date_text,
    label,
    numbers,
    switch,
    whole,
)
from reta.messages import _, listing

Names = tuple[str, ...]


def factor(
    x: Argument, levels: Value = None, labels: Value = None, *, ordered: Value = None
) -> Learned:
    is_ordered = None if ordered is None else switch(ordered)
    is_date = x.is_date
    if levels is None and labels is None:
        return partial(declared_levels, is_ordered, is_date, None, None)
    if levels is None:
        found = x.levels().in_order()
        old = tuple(_date_label(float(v)) for v in found) if is_date else found
    else:
        old = tuple(map(_date_label if is_date else label, constants(levels)))
    new = old if labels is None else tuple(map(label, constants(labels)))
    if len(set(old)) < len(old):
        raise Misuse(_("A level is listed twice."))
    if len(new) == 1 < len(old):
        new = tuple(f"{new[0]}{i}" for i in range(1, len(old) + 1))
    _require_labels(len(new), len(old))
    return partial(declared_levels, is_ordered, is_date, old, new, is_complete=levels is None)


def _date_label(value: float | str | bool) -> str:
    return date_text(value) if isinstance(value, float) and math.isfinite(value) else label(value)


def _require_labels(given: int, needed: int) -> None:
    if given != needed:
        message = _("There are {needed} levels but {given} labels. Give one label for each level.")
        raise Misuse(message.format(given=given, needed=needed))


def _categories(is_date: bool, x: Value) -> Factor:
    found = as_factor(x)
    if not is_date:
        return found
    return _merged(found.codes, tuple(_date_label(float(v)) for v in found.levels), "text")


def _merged(codes: Ints, labels: Names, order: Literal["text", "declared"]) -> Factor:
    """Levels that were given one label become one level."""
    distinct = tuple(dict.fromkeys(labels))
    return Factor(Factor(codes, labels).positions(distinct), distinct, order, "factor")


def declared_levels(
    ordered: bool | None,
    is_date: bool,
    old: Names | None,
    new: Names | None,
    x: Value,
    is_complete: bool = False,
) -> Factor:
    found = _categories(is_date, x)
    if ordered is None:
        ordered = found.role == "ordered"
    if old is not None and new is not None:
        codes = _among(old, found) if is_complete else found.positions(old)
        found = _merged(codes, new, "declared")
    return replace(found, role="ordered" if ordered else "factor")


def _strangers(levels: Names, found: Factor) -> Names:
    """The levels that some row holds, other than `levels`."""
    if set(found.levels) <= set(levels):
        return ()
    codes = found.codes[(found.positions(levels) < 0) & (found.codes >= 0)]
    return tuple(found.levels[code] for code in np.unique(codes))


def _among(levels: Names, found: Factor) -> Ints:
    """The codes against the levels that the fit learned, which new data must keep to."""
    if unseen := _strangers(levels, found):
        if len(levels) > MAX_COLUMNS:  # then not all were learned
            raise too_wide()
        message = _('The model was not fitted with the level "{level}". Its levels are {levels}.')
        raise Misuse(message.format(level=unseen[0], levels=listing(levels)))
    return found.positions(levels)


def as_text(x: Argument) -> Learned:
    return partial(text_levels, x.is_date)


def text_levels(is_date: bool, x: Value) -> Factor:
    found = _categories(is_date, x)
    return Factor(found.codes, found.levels)


def relevel(x: Argument, ref: Value) -> Learned:
    """As in R, a number is a level's position, and text is its name."""
    levels, first = x.levels().in_order(keep_unused=True), constants(ref)[0]
    if isinstance(first, float):
        if first not in range(1, len(levels) + 1):
            message = _(
                'A number is a position, from 1 to {count}. To name a level, write ref = "{level}".'
            )
            raise Misuse(message.format(count=len(levels), level=label(first)))
        first = levels[int(first) - 1]
    if label(first) not in levels:
        message = _('There is no level "{level}" to put first. The levels are {levels}.')
        raise Misuse(message.format(level=label(first), levels=listing(levels)))
    return partial(reordered_levels, tuple(dict.fromkeys([label(first), *levels])))


def reordered_levels(levels: Names, x: Value) -> Factor:
    found = as_factor(x)
    levels += _strangers(levels, found)  # kept, for a prediction to name them and their row
    role: Literal["ordered", "factor"] = "ordered" if found.role == "ordered" else "factor"
    return Factor(found.positions(levels), levels, "declared", role)


def interaction(x: Argument, *more: Argument, drop: Value = False, sep: Value = ".") -> Learned:
    """Every combination of levels, the first factor's varying fastest."""
    levels = [each.levels().in_order() for each in (x, *more) if isinstance(each, Argument)]
    if len(levels) <= len(more):
        raise Misuse(_("A column is needed here, not a fixed value."))
    if math.prod(map(len, levels)) > 100 * MAX_COLUMNS:
        raise too_wide()
    join = label(constants(sep)[0]).join
    return partial(
        crossed_levels, levels, tuple(join(cell[::-1]) for cell in product(*levels[::-1]))
    )


def crossed_levels(levels: list[Names], names: Names, *values: Value) -> Factor:
    codes = [_among(own, as_factor(x)) for own, x in zip(levels, values, strict=True)]
    cells = np.ravel_multi_index(codes, [len(own) for own in levels], mode="clip", order="F")
    return _merged(np.where(np.min(codes, axis=0) < 0, -1, cells), names, "declared")


def as_numeric(x: Argument) -> Callable[[Value], Value]:
    seen = x.peek()
    if isinstance(seen, Factor) and seen.role in ("factor", "ordered"):
        return partial(level_numbers, x.levels().in_order(keep_unused=True))
    return spelled_numbers


def as_integer(x: Argument) -> Learned:
    return partial(truncated, as_numeric(x))


def truncated(convert: Callable[[Value], Value], x: Value) -> Value:
    return np.trunc(as_number(convert(x)))


def level_numbers(levels: tuple[str, ...], x: Value) -> Value:
    return Factor(_among(levels, as_factor(x)), levels).lookup(np.arange(1.0, len(levels) + 1))


def spelled_numbers(x: Value) -> Value:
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


def cut(
    x: Argument,
    breaks: Value,
    labels: Value = None,
    include_lowest: Value = False,
    right: Value = None,
    dig_lab: Value = 3.0,
    ordered_result: Value = False,
) -> Learned:
    edges = np.sort(numbers(breaks))
    if len(edges) == 1 and 2 <= edges[0] <= 10_000:
        low, high = x.range()
        margin = (high - low or abs(low) or 1.0) / 1000  # so that both extremes fall inside
        edges = np.linspace(low, high, int(edges[0]) + 1)
        edges[[0, -1]] = low - margin, high + margin
        if x.is_date and not (low % 1 or high % 1):  # whole days fall in the same intervals
            edges = np.unique([low, *np.ceil(edges[1:])])
    if len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise Misuse(_("Give two or more intervals, or a list of different break points."))
    # R's intervals of dates begin at their break, and are named after it.
    closed, lowest = not x.is_date if right is None else switch(right), switch(include_lowest)
    if labels is None and x.is_date:
        names = tuple(map(_date_label, edges[:-1].tolist()))
    elif labels is None or labels is False:
        names = _interval_names(edges, whole(dig_lab, 1, 22), closed, lowest)
    else:
        names = tuple(map(label, constants(labels)))
        _require_labels(len(names), len(edges) - 1)
    role = None if labels is False else switch(ordered_result)
    return partial(interval_levels, edges, names, closed, lowest, role)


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


def interval_levels(
    edges: Floats, names: tuple[str, ...], right: bool, lowest: bool, ordered: bool | None, x: Value
) -> Value:
    values = as_number(x)
    codes = np.searchsorted(edges, values, "left" if right else "right") - 1
    if lowest:
        codes[values == edges[0 if right else -1]] = 0 if right else len(names) - 1
    codes[codes >= len(names)] = -1
    if ordered is None:
        return np.where(codes < 0, np.nan, codes + 1.0)
    return replace(_merged(codes, names, "declared"), role="ordered" if ordered else "factor")
