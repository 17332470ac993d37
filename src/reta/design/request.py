"""From the arguments of `lm` to a Request, and the Source it refers to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from reta.data.collation import folded
from reta.data.opening import source_of, with_column
from reta.data.source import Source
from reta.design.arrays import named_arrays, not_a_formula
from reta.design.coding import contrast_kind
from reta.formula.calls import check_functions
from reta.formula.evaluate import constant, learn
from reta.formula.parser import parse_formula
from reta.formula.spaced import has_dot, mentions, with_backticks
from reta.formula.syntax import DOT, Expr, Name, columns_of
from reta.formula.terms import Formula, expression, formula_of, updated
from reta.messages import DataError, FormulaError, _, quoted

HIDDEN = ("(weights)", "(subset)")  # the columns made of arrays given for those arguments


@dataclass(frozen=True)
class Request:
    """What the user asked to fit."""

    formula: Formula
    weights: Expr | None = None
    subset: Expr | None = None
    contrasts: tuple[tuple[Expr | None, str], ...] = ()  # None stands for every factor
    required: tuple[Expr, ...] = ()  # rows where one of these is missing are left out too


def request_of(
    formula: Any,
    data: Any,
    weights: Any = None,
    subset: Any = None,
    contrasts: Mapping[str, str] | str | None = None,
    reading: Mapping[str, Any] | None = None,
) -> tuple[Request, Source]:
    """In place of `formula` and `data` may come the values of x and those of y."""
    if not isinstance(formula, str):
        x, y, data = named_arrays(formula, data)
        formula = f"{y} ~ {x}"
    if "offset" in (reading or ()):
        raise FormulaError(_("Put the offset in the formula, as in y ~ x + offset(z)."))
    if reading and reading.keys() & {"vcov", "cluster"}:
        message = _('Robust errors are chosen after the fit, as in model.summary(cluster="firm").')
        raise DataError(message)
    source = source_for(formula, data, weights, subset, reading)
    formula = _checked(formula, source)
    by_weight, source = row_option("weights", weights, source)
    by_subset, source = row_option("subset", subset, source)
    if by_subset is not None and not columns_of(by_subset):
        by_subset, source = _numbered_rows(by_subset, source)
    chosen: tuple[tuple[Expr | None, str], ...] = ()
    if isinstance(contrasts, str):
        chosen = ((None, contrast_kind(contrasts)),)
    elif isinstance(contrasts, Mapping):
        chosen = tuple((expression_in(k, source), contrast_kind(v)) for k, v in contrasts.items())
    elif contrasts is not None:
        raise DataError(_('contrasts must look like {"group": "sum"}, or be one name for all.'))
    return Request(
        formula_of(formula, source.names, outside_dot(source)), by_weight, by_subset, chosen
    ), source


def source_for(
    formula: str, data: Any, weights: Any, subset: Any, reading: Mapping[str, Any] | None
) -> Source:
    """The data. Of a large file, the columns that the call may name are read first."""
    return source_of(data, reading, partial(_is_mentioned, _mentions(formula), weights, subset))


def outside_dot(source: Source) -> tuple[str, ...]:
    """The columns that the dot of `y ~ .` does not stand for."""
    return HIDDEN + source.index_columns


def _checked(formula: str, source: Source) -> str:
    """The formula as R would have it typed, once its syntax and functions are known to be right."""
    text = with_backticks(formula, source.names)
    _sides(text)
    return text


@lru_cache(64)
def _sides(formula: str) -> tuple[Expr, Expr]:
    left, right = parse_formula(formula)
    check_functions(left or DOT, right)
    return left or DOT, right


def expression_in(text: str, source: Source) -> Expr:
    """A column, or an expression over the columns, whose names need no backticks."""
    names = source.names
    return expression(text if text in names else with_backticks(text, names), names)


def row_option(option: str, value: Any, source: Source) -> tuple[Expr | None, Source]:
    """A column, an expression or an array, as an expression and the source that it refers to."""
    if value is None:
        return None, source
    if isinstance(value, str):
        return expression_in(value, source), source
    return Name(f"({option})"), with_column(source, f"({option})", value, option)


def _numbered_rows(subset: Expr, source: Source) -> tuple[Expr | None, Source]:
    """R's `1:30` keeps those rows, and `-c(6, 16)` all the others."""
    value = constant(subset, learn([subset], source))
    rows = value if isinstance(value, tuple) else (value,)
    if not all(isinstance(row, float) for row in rows) or source.nrows is None:
        return subset, source  # a condition, or refused as not being one
    numbers = np.array(rows)
    chosen = np.isin(np.arange(1, source.nrows + 1), abs(numbers))
    if chosen.sum() < len(numbers) or numbers.min() < 0 < numbers.max():
        message = _(
            "The row numbers in subset must be from 1 to {count}, each at most once. Make them all"
            " negative to leave those rows out."
        )
        raise DataError(message.format(count=source.nrows))
    return row_option("subset", chosen == (numbers[0] > 0), source)


def changed_request(
    old: Request, source: Source | None, formula: str, data: Any, changes: Mapping[str, Any]
) -> tuple[Request, Source]:
    """What `update` fits. Whatever `changes` does not name stays as it was."""
    if not isinstance(formula, str):
        raise not_a_formula()
    reading = dict(changes)
    weights = reading.pop("weights", old.weights and str(old.weights))
    subset = reading.pop("subset", old.subset and str(old.subset))
    contrasts = reading.pop("contrasts", None)
    for option, value in {"weights": weights, "subset": subset}.items():
        if data is not None and isinstance(value, str) and value == str(Name(f"({option})")):
            message = _("{option} was an array for the old data, so give it again for the new.")
            raise DataError(message.format(option=option))
    source = source_of(source if data is None else data, reading)
    text = updated(old.formula, _checked(formula, source), source.names)
    new, source = request_of(text, source, weights, subset, contrasts)
    if "contrasts" not in changes:
        used = {None, *new.formula.predictors, *map(Name, columns_of(*new.formula.predictors))}
        new = replace(new, contrasts=tuple(each for each in old.contrasts if each[0] in used))
    return new, source


def _is_mentioned(
    in_formula: Callable[[str], bool], weights: Any, subset: Any, column: str
) -> bool:
    """Whether the call might mean this column of a file. A few too many do no harm."""
    texts = (text for text in (weights, subset) if isinstance(text, str))
    return in_formula(column) or any(mentions(text, column) for text in texts)


@lru_cache(64)
def _mentions(formula: str) -> Callable[[str], bool]:
    """Text that cannot be parsed may yet be right, once the columns' names are known."""
    try:
        names = set(map(folded, columns_of(*_sides(formula))))
    except FormulaError:
        if "~" not in formula:
            raise
        return lambda column: has_dot(formula) or mentions(formula, column)
    return lambda column: (
        DOT.name in names
        or folded(column) in names
        or (quoted(column) != column and mentions(formula, column))
    )
