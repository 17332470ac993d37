"""The functions of a formula that depend on the data as a whole.

Each takes its first argument as an `Argument`, learns what it needs, and returns either a constant
or the row-by-row function that is then frozen for fitting and for prediction.
"""

import math
from collections.abc import Callable
from functools import partial

from reta.formula import categories, curves
from reta.formula.argument import Argument, Learned
from reta.formula.categories import (
    as_integer,
    as_numeric,
    as_text,
    cut,
    factor,
    interaction,
    relevel,
)
from reta.formula.curves import bs, ns, poly
from reta.formula.values import Misuse, Value, as_number, numbers
from reta.messages import _


def _sd(x: Argument, na_rm: Value = True) -> float:
    count, _mean, spread = x.moments()
    return spread / math.sqrt(count - 1) if count > 1 else math.nan


def _quantile(
    x: Argument, probs: Value = (0.0, 0.25, 0.5, 0.75, 1.0), na_rm: Value = True
) -> Learned:
    if not all(0 <= p <= 1 for p in numbers(probs)):
        raise Misuse(_("The probabilities must be between 0 and 1."))
    found: list[float] = x.quantiles(numbers(probs).tolist(), x.range()).tolist()
    return found[0] if len(found) == 1 else tuple(found)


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


SUMMARIES: dict[str, Callable[..., Learned]] = {
    "mean": lambda x, *, na_rm=True: x.moments()[1],
    "sum": lambda x, *, na_rm=True: math.prod(x.moments()[:2]),
    "sd": _sd,
    "var": lambda x, *, na_rm=True: _sd(x) * _sd(x),
    "median": lambda x, *, na_rm=True: _quantile(x, 0.5),
    "quantile": _quantile,
    "min": lambda x, *, na_rm=True: x.range()[0],
    "max": lambda x, *, na_rm=True: x.range()[1],
    "range": lambda x, *, na_rm=True: x.range(),
}
LEARNERS: dict[str, Callable[..., Learned]] = {
    **SUMMARIES,
    "scale": _scale,
    "factor": factor,
    "as.factor": lambda x: factor(x),
    "ordered": lambda x, levels=None, labels=None: factor(x, levels, labels, ordered=True),
    "as.ordered": lambda x: factor(x, ordered=True),
    "relevel": relevel,
    "interaction": interaction,
    "as.character": as_text,
    "as.numeric": as_numeric,
    "as.double": as_numeric,
    "as.integer": as_integer,
    "cut": cut,
    "poly": poly,
    "ns": ns,
    "bs": bs,
}
# The row-by-row functions that the learners freeze, under their names in a saved model.
FROZEN: dict[str, Callable[..., Value]] = {
    "scale": _standardize,
    "factor": categories.declared_levels,
    "as_text": categories.text_levels,
    "relevel": categories.reordered_levels,
    "interaction": categories.crossed_levels,
    "as_integer": categories.truncated,
    "level_numbers": categories.level_numbers,
    "spelled_numbers": categories.spelled_numbers,
    "cut": categories.interval_levels,
    "powers": curves.raw_powers,
    "orthogonal_polynomials": curves.orthogonal_polynomials,
    "polynomial_surface": curves.polynomial_surface,
    "spline": curves.spline_basis,
}
