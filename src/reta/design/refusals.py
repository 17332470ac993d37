"""Data and formulas that would give a meaningless model, each with its cause and cure."""

import operator
import re
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from reta.data.columns import Batch, Factor, Ints, is_missing
from reta.data.source import Source
from reta.design.frame import columns_in
from reta.design.groups import Groups
from reta.design.request import Request
from reta.formula.evaluate import Knowledge, evaluate
from reta.formula.syntax import Call, Expr, Name, columns_of, walk
from reta.formula.terms import MAX_COLUMNS
from reta.formula.values import Matrix, Value
from reta.messages import DataError, FormulaError, _, listing

_MOST_MEANS = 250_000_000
_AS_CATEGORIES = ("factor", "as.factor", "ordered", "as.ordered")
_NUMBER = re.compile(r"\s*(R?\$\s*)?[-+−]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?\s*%?\s*")


def check_reading(source: Source, head: Batch, exprs: Sequence[Expr]) -> None:
    """A column that the reader could not type is of use only as categories, asked for by name."""
    if source.reading is None:
        return
    for name in columns_of(*exprs):
        if problem := source.reading.problem(name):
            nodes = [node for expr in exprs for node in walk(expr)]
            as_categories = [n for n in nodes if isinstance(n, Call) and n.name in _AS_CATEGORIES]
            excused = sum(call.arguments[:1] == (Name(name),) for call in as_categories)
            if not isinstance(column := head.columns[name], Factor):
                raise DataError(problem)
            if excused < nodes.count(Name(name)):
                cure = _("To use it as categories, write factor({name}).").format(name=Name(name))
                repeats = len(column.levels) <= min(20, head.size / 3)
                raise DataError(f"{problem} {cure}" if repeats else problem)


def check_variables(request: Request, seen: Mapping[Expr, Value]) -> None:
    """`seen` has each variable's value on the first rows."""
    formula = request.formula
    response = seen[formula.response]
    if isinstance(response, Factor) and response.role != "logical":
        if not response.levels:
            raise _all_missing(formula.response)
        odd = [level for level in response.levels if not _NUMBER.fullmatch(level)]
        message = _(
            'The response {name} holds text, such as "{example}", and a linear model needs numbers.'
            " Choose a numeric column, or convert this one."
        )
        example = next(iter(odd or response.levels), "")
        raise DataError(message.format(name=formula.response, example=example))
    if isinstance(response, Matrix) and len(response.suffixes) > 1:
        raise FormulaError(_("reta fits one response at a time. Fit a model for each."))
    weights = None if request.weights is None else seen[request.weights]
    if isinstance(weights, Factor) and weights.role != "logical":
        raise DataError(_("The weights {name} must be numbers.").format(name=request.weights))
    for variable, power in formula.crossed_alone:
        if variable in seen and not isinstance(seen[variable], Factor):
            message = _(
                "In a formula, {power} means just {name}, because ^ crosses terms. For the power,"
                " write I({power})."
            )
            raise FormulaError(message.format(name=variable, power=power))


def check_levels(
    variable: Expr, levels: tuple[str, ...], counts: tuple[int, ...], is_text: bool
) -> None:
    rows = sum(counts)
    if len(levels) == 1:
        message = _(
            '{name} has only the level "{level}" in the rows used, so there is nothing to compare.'
            " Take it out of the formula."
        )
        raise DataError(message.format(name=variable, level=levels[0]))
    if is_text and isinstance(variable, Name):
        _check_not_numbers(variable, levels, counts)
    if len(levels) > MAX_COLUMNS:
        message = _(
            "{name} has more than {limit} levels, and a model may have {limit} columns. If it"
            " identifies rows, take it out of the formula. To allow for it without listing its"
            " levels, absorb it, as in y ~ x | {column}."
        )
        column = Name(columns_of(variable)[0])
        raise DataError(message.format(name=variable, limit=MAX_COLUMNS, column=column))
    if len(levels) == rows >= 5 or (rows >= 50 and len(levels) > 0.9 * rows):
        message = _(
            "{name} has {levels} different values in {rows} rows, so it identifies rows rather than"
            " groups them. Take it out of the formula, as in y ~ . - {name}."
        )
        raise DataError(message.format(name=variable, levels=len(levels), rows=rows))


def check_absorbed(absorbed: Sequence[Groups], dense_columns: int) -> None:
    largest, *others = absorbed
    if sum(map(len, others)) > MAX_COLUMNS:
        message = _(
            "One absorbed factor may have any number of levels, and the others {limit} in all. Here"
            " {counts}. Take one out, or group its levels."
        )
        counts = listing(
            _("{name} has {count}").format(name=g.variable, count=len(g)) for g in absorbed
        )
        raise DataError(message.format(limit=MAX_COLUMNS, counts=counts))
    if len(largest) * dense_columns > _MOST_MEANS:
        message = _(
            "The means of {columns} columns in the {count} levels of {name} would pass the limit of"
            " {limit} numbers. Use fewer numeric terms."
        )
        sizes = {"columns": dense_columns, "count": len(largest), "limit": _MOST_MEANS}
        raise DataError(message.format(name=largest.variable, **sizes))


def _check_not_numbers(variable: Name, levels: tuple[str, ...], counts: tuple[int, ...]) -> None:
    """Measurements that arrived as text must not be fitted as categories. Whole codes may."""
    numbers = [level for level in levels if _NUMBER.fullmatch(level)]
    if len(numbers) < max(3, 0.8 * len(levels)):
        return
    odd = [level for level in levels if not _NUMBER.fullmatch(level)]
    if odd and len(numbers) >= 5:
        message = _(
            '{name} holds numbers, but also the text "{example}". Correct that value or make it'
            " missing. To use the column as categories, write factor({name})."
        )
        raise DataError(message.format(name=variable, example=odd[0]))
    fractions = [level for level in numbers if not level.strip().isdigit()]
    if not odd and (fractions or len(levels) > max(12, sum(counts) / 2)):
        message = _(
            '{name} holds numbers stored as text, such as "{example}". Convert the column, or read'
            " its file with reta.read. To use it as categories, write factor({name})."
        )
        raise DataError(message.format(name=variable, example=(fractions or numbers)[0]))


def no_rows(request: Request, source: Source, learned: Knowledge) -> DataError:
    """Why no row can be used."""
    formula = request.formula
    exprs = [formula.response, *formula.variables, *formula.absorbed, *request.required]
    exprs += filter(None, [request.weights, request.subset])
    task = partial(_count_present, exprs, request.subset, learned)
    rows, chosen, *present = source.reduce(columns_of(*exprs), task, operator.add)
    if not rows:
        return DataError(_("The data has no rows."))
    if empty := [expr for expr, count in zip(exprs, present, strict=True) if not count]:
        return _all_missing(empty[0])
    if not chosen:
        message = _("No row meets the condition {subset}. Check its spelling and its values.")
        return DataError(message.format(subset=request.subset))
    gaps = sorted(zip(present, map(str, exprs), strict=True))
    message = _(
        "No row is complete: each lacks at least one of the model's variables. The missing values"
        " are in {counts}. Take the emptiest variable out of the model."
    )
    counts = listing(f"{name} ({rows - count})" for count, name in gaps if count < rows)
    return DataError(message.format(counts=counts))


def _all_missing(expr: Expr) -> DataError:
    message = _("{name} is missing in every row. Take it out of the model, or check the data.")
    return DataError(message.format(name=expr))


def _count_present(
    exprs: list[Expr], subset: Expr | None, learned: Knowledge, batch: Batch
) -> Ints:
    columns = [columns_in(expr, evaluate(expr, batch, learned), batch.size)[0] for expr in exprs]
    last = columns[-1]
    chosen = batch.size
    if subset is not None and isinstance(last, Factor):
        chosen = int(np.count_nonzero(last.codes == 1))
    return np.array([batch.size, chosen, *(np.count_nonzero(~is_missing(c)) for c in columns)])
