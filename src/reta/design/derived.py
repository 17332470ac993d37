"""Columns that the user computed from others in the model: a power, a logarithm or a product.

They are told by their values in the first block of rows, whatever their names, and may have been
rounded. Cross-products would not do: with whole numbers, sums often agree by chance.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from reta.data.columns import Floats
from reta.design.parts import Numeric
from reta.design.sample import Sample
from reta.formula.syntax import (
    Call,
    Chain,
    Expr,
    Name,
    Number,
    Parens,
    columns_of,
    substitute,
    unwrapped,
)

_MOST_COLUMNS = 60
_SPACED_ROWS = 200
_LEAST_ROWS = 5
_ROUNDING = 0.005  # of a column's range
_LOGS = {"log": np.log, "log10": np.log10, "log2": np.log2}


def derived_columns(sample: Sample) -> dict[str, Expr]:
    """Each such column, and its formula in columns that are not derived."""
    design = sample.design
    bases = {
        inner.name: kind.monomials[0][0]
        for variable, kind in design.variables.items()
        if isinstance(kind, Numeric) and isinstance(inner := unwrapped(variable), Name)
    }
    names, places = list(bases)[:_MOST_COLUMNS], list(bases.values())[:_MOST_COLUMNS]
    if len(names) < 2 or len(sample.first()) < _LEAST_ROWS:
        return {}
    rows = _thinned(sample.first().numbers[places])
    values, found = dict(zip(names, rows, strict=True)), dict[str, Expr]()
    for name, formula in _matches(names, rows):
        sources = columns_of(formula)
        least = 3 if len(sources) == 1 else 2  # any function of two values is a straight line
        if name in found or any(len(np.unique(values[c])) < least for c in (name, *sources)):
            continue
        if name not in columns_of(formula := written_out(formula, found)):
            found = {key: written_out(each, {name: formula}) for key, each in found.items()}
            found[name] = formula
    return found


def written_out(expr: Expr, derived: Mapping[str, Expr]) -> Expr:
    """`expr` with each derived column replaced by its formula."""
    return substitute(expr, lambda x: Parens(derived[x.name]) if x.name in derived else x)


def _thinned(rows: Floats) -> Floats:
    """Evenly spaced observations, and those at each column's extremes. A column to a row."""
    if rows.shape[1] <= _SPACED_ROWS:
        return rows
    spaced = np.linspace(0, rows.shape[1] - 1, _SPACED_ROWS).astype(np.intp)
    return rows[:, np.unique([*spaced, *rows.argmin(1), *rows.argmax(1)])]


@np.errstate(all="ignore")
def _matches(names: list[str], rows: Floats) -> list[tuple[str, Expr]]:
    """Each column and formula that agree but for a power of ten, the last columns first."""
    columns = list(zip(map(Name, names), rows, strict=True))
    candidates: dict[Expr, Floats] = {}
    for x, values in columns:
        candidates |= {Chain((x, Number(k)), ("^",)): values**k for k in (2.0, 3.0, 4.0)}
        candidates |= {Call(name, (x,), (None,)): log(values) for name, log in _LOGS.items()}
        candidates[Chain((Number(1.0), x), ("/",))] = 1 / values
    candidates |= {Chain((x, z), ("*",)): a * b for (x, a), (z, b) in combinations(columns, 2)}
    formulas, table = list(candidates), np.array(list(candidates.values()))
    sizes, found = np.abs(table).max(1), []
    for column, values in columns[::-1]:
        size = np.abs(values).max()
        times = 10 ** np.round(np.log10(size / sizes))
        near, allowed = np.arange(len(table)), _ROUNDING * np.ptp(values)
        for some in (slice(2), slice(None)):  # two observations rule out nearly every candidate
            gaps = np.abs(times[near, None] * table[near, some] - values[some])
            near = near[gaps.max(1) <= allowed]
        for place in near:
            formula = formulas[place]
            if times[place] != 1:
                formula = Chain((Number(float(times[place])), formula), ("*",))
            if column.name not in columns_of(formula):
                found.append((column.name, formula))
    return found
