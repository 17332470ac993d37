"""The condition that gives a script the rows of a fit."""

from reta.fit import Fit
from reta.formula.syntax import Call, Chain, Expr, Name, Parens, Unary, columns_of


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
