"""One student's data, drawn from the original by the seed and the student alone.

Python promises the same `random()` from the same integer in every version, which NumPy does not
for its distributions, so every draw here is made from that one call.
"""

import hmac
import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from statistics import NormalDist
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from reta.assignment.original import OriginalData, fit_of
from reta.data.columns import Floats
from reta.data.opening import source_of
from reta.fit import Fit
from reta.inference.coefficients import estimates
from reta.inference.goodness import goodness
from reta.inference.prediction import predictions, stacked
from reta.messages import DataError, RetaError, _

MOST_ROWS = 200
_LEAST_DF = 3
_SIGNIFICANCE = 0.01  # so the relation shows at either of the usual levels
_LEAST_NOISE = 0.01  # the share of the response's variance that is error, in the population
_LEAST_RESIDUAL = 0.002  # that share in a student's own rows
_QUIETER = 0.93  # what is left of the noise after each draw that fails
_DRAWS = 400
_NORMAL = NormalDist()

Uniform: TypeAlias = Callable[[], float]


@dataclass(frozen=True)
class StudentData:
    """The rounded rows that a student sees, their fit, and a point inside them to predict at."""

    frame: pl.DataFrame
    fit: Fit
    point: dict[str, list[Any]]


def row_count(original: OriginalData, rows: int | None) -> int:
    """By default few enough for a calculator, and the same number in every group."""
    width, cells = len(original.fit.design.names), len(original.cells)
    if rows is None:
        rows = max(10, 2 * width + 4)
        return math.ceil(rows / cells) * cells if cells <= 2 * rows else rows
    if not isinstance(rows, int | np.integer) or not width + _LEAST_DF <= rows <= MOST_ROWS:
        message = _("For this model, rows must be from {least} to {most}, not {value!r}.")
        raise DataError(message.format(least=width + _LEAST_DF, most=MOST_ROWS, value=rows))
    return int(rows)


def student_data(original: OriginalData, rows: int, seed: str, identity: str) -> StudentData:
    """The first draw that shows the relation. Each failure makes the next a little less noisy."""
    digest = hmac.digest(seed.encode(), identity.encode(), "sha256")
    uniform = Random(int.from_bytes(digest)).random
    explained, left = _variances(original)
    share = left / (explained + left)
    for attempt in range(_DRAWS):
        frame = _predictors(original, rows, uniform)
        noise = max(share * _QUIETER**attempt, _LEAST_NOISE)
        try:
            frame = frame.with_columns(_response(original, frame, noise, uniform))
            fit = fit_of(original.fit.formula.text, frame)
        except RetaError:  # as with 1/x at zero, or a factor left with one level
            continue
        if fit.nobs == rows and _shows_relation(fit, original.fit):
            return StudentData(frame, fit, _point(original, frame, uniform))
    message = _(
        "No data with {rows} rows could be made that show this relation without being perfect."
        " Ask for more rows, or use a simpler formula."
    )
    raise DataError(message.format(rows=rows))


def _variances(original: OriginalData) -> tuple[float, float]:
    """That of the fitted values, and that of the residuals."""
    left = original.fit.solution.residual_norm**2 / original.fit.nobs
    return max(float(original.modelled.var()) - left, 1e-6 * left), left


def _shuffled(items: list[Any], uniform: Uniform) -> list[Any]:
    return sorted(items, key=lambda _item: uniform())


def _predictors(original: OriginalData, count: int, uniform: Uniform) -> pl.DataFrame:
    """Rows spread evenly over the groups and along the first predictor, then each number moved.

    A number moves among its neighbours in rank, so the columns keep their shape and go together as
    in the original.
    """
    cells, chosen = _shuffled(original.cells, uniform)[:count], []
    for place, cell in enumerate(cells):
        own = len(range(place, count, len(cells)))
        chosen += [cell[int((part + uniform()) * len(cell) / own)] for part in range(own)]
    chosen = _shuffled(chosen, uniform)
    moved = []
    for name, (ordered, ranks) in original.continuous.items():
        reach = max(1, len(ordered) / 50)
        at = [ranks[row] + reach * (2 * uniform() - 1) for row in chosen]
        moved.append(_rounded(original, name, np.interp(at, range(len(ordered)), ordered)))
    return original.frame.select(pl.nth(range(len(original.predictors))))[chosen].with_columns(
        moved
    )


def _rounded(original: OriginalData, name: str, values: Floats) -> pl.Series:
    rounded = [original.scales[name].nearest(value) for value in values.tolist()]
    return pl.Series(name, rounded).cast(original.frame[name].dtype)


def _response(
    original: OriginalData, frame: pl.DataFrame, noise: float, uniform: Uniform
) -> pl.Series:
    """The original's equation plus a normal error, cut off at the ends of the original's range.

    The equation is stretched about the mean so that, whatever the share of `noise`, the response
    keeps its variance.
    """
    explained, left = _variances(original)
    means = stacked(predictions(original.fit, source_of(frame), quiet=True))["fit"].to_numpy()
    if original.fit.formula.intercept:
        centre = original.modelled.mean()
        means = centre + (means - centre) * math.sqrt((1 - noise) * (explained + left) / explained)
    modelled, own = original.inverse
    low, high, sigma = modelled[0], modelled[-1], math.sqrt(noise * (explained + left))
    values = []
    for mean in np.clip(np.nan_to_num(means), low, high).tolist():
        start, end = (_NORMAL.cdf((each - mean) / sigma) for each in (low, high))
        share = min(max(start + uniform() * (end - start), 1e-9), 1 - 1e-9)
        values.append(mean + sigma * _NORMAL.inv_cdf(share))
    return _rounded(original, original.response, np.interp(values, modelled, own))


def _shows_relation(fit: Fit, original: Fit) -> bool:
    """Significant, not perfect, and with the sign of each slope that the original leaves sure of.

    A lone slope always keeps its sign.
    """
    if fit.design.names != original.design.names or not fit.solution.kept.all():
        return False
    good, variance = goodness(fit), fit.gather(lambda rows: rows.block.y).var()
    if not (variance and good.p_value < _SIGNIFICANCE):
        return False
    # Small whole numbers can fall exactly on a limit, where the last bit must not decide.
    if round(fit.solution.residual_norm**2 / fit.nobs / variance, 9) < _LEAST_RESIDUAL:
        return False
    slopes = slice(int(fit.formula.intercept), None)
    before, after = estimates(original), estimates(fit)
    is_sure = ~(before.p[slopes] >= 0.05) | (good.df_model == 1)
    agrees = np.sign(before.estimate[slopes]) * after.t[slopes] > 1e-6
    return bool(agrees[is_sure].all())


def _point(original: OriginalData, frame: pl.DataFrame, uniform: Uniform) -> dict[str, list[Any]]:
    """Between two of the student's rows, so never an extrapolation, and new if it can be."""
    rows = frame.select(pl.nth(range(len(original.predictors)))).rows(named=True)
    for _attempt in range(20):
        first, second = _shuffled(rows, uniform)[:2]
        point, share = dict(first), 0.25 + uniform() / 2
        for name in original.numbers.keys() & point.keys():
            if not original.fit.derived:
                between = first[name] + share * (second[name] - first[name])
                point[name] = _rounded(original, name, np.array([between])).item()
        if point not in rows:
            break
    return {name: [value] for name, value in point.items()}
