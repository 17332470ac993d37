"""The condition that gives a script the rows of a fit."""

import numpy as np

from reta.fit import Fit
from reta.formula.syntax import Call, Chain, Expr, Name, Parens, Unary, columns_of

GIVEN_SUBSET = "(subset)"  # the column of a subset that was given as values
_MOST_LISTED = 300


def left_out(fit: Fit) -> list[int]:
    """The rows, from 1, that a subset given as values leaves out, if code can list them instead."""
    if subset_of(fit) != Name(GIVEN_SUBSET) or fit.source.nrows is None:
        return []
    kept = fit.source.collect([GIVEN_SUBSET]).to_series().cast(bool).fill_null(False).to_numpy()
    rows = np.flatnonzero(~kept) + 1
    return rows.tolist() if len(rows) <= _MOST_LISTED else []


def subset_of(fit: Fit) -> Expr | None:
    """The fit's own subset. A model that `step` chose also keeps to the rows of its rivals."""
    request = fit.design.request
    dropped = [each for each in request.required if each not in fit.formula.variables]
    if not dropped or not fit.solution.counts.missing:
        return request.subset
    tested = dict.fromkeys(part for each in dropped for part in _testable(each))
    conditions: list[Expr] = [Parens(Unary("!", Call("is.na", (t,), (None,)))) for t in tested]
    conditions += [Parens(request.subset)] if request.subset else []
    return Chain(tuple(conditions), ("&",) * (len(conditions) - 1))


def _testable(variable: Expr) -> list[Expr]:
    """`is.na` takes one column, and these functions give several."""
    is_matrix = isinstance(variable, Call) and variable.function.endswith(("poly", "ns", "bs"))
    return list(map(Name, columns_of(variable))) if is_matrix else [variable]
