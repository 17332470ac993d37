"""F tests between models, after checking on the rows themselves that the test is valid."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from reta.data.columns import Floats
from reta.estimate import Estimate
from reta.fit import Fit
from reta.inference.distributions import f_p_value
from reta.inference.submodel import Submodel, norm
from reta.messages import ModelError, _
from reta.solve.rows import Rows

Mismatch = Literal["response", "rows", "weights"]
_SAME = 1e-12  # values that differ by this share are one number, computed in two ways
_MANY_ROWS = 20_000


@dataclass(frozen=True)
class Pairing:
    """Two fits, row against row. The rest means something only when there is no `mismatch`."""

    mismatch: Mismatch | None
    distance: float = math.nan  # between their weighted fitted values
    is_nested: bool = False


def pairing(first: Estimate, second: Estimate) -> Pairing:
    """At most one pass over both. Rows of weight zero count as absent.

    If the smaller model lies within the larger, so does the difference of their fitted values,
    which is then orthogonal to the larger's residuals. That holds however the terms are spelled.
    """
    other_response = first.formula.response != second.formula.response
    if first.nobs != second.nobs:
        return Pairing("response" if other_response else "rows")
    small, large = sorted([first, second], key=lambda fit: fit.solution.parameters)
    fits = [each for each in (small, large) if isinstance(each, Fit)]
    has_rows = len(fits) == 2
    is_cheaper = large.nobs >= _MANY_ROWS + 10 * len(large.design.names) ** 2
    if (is_cheaper or not has_rows) and (distance := _distance_within(small, large)) is not None:
        return Pairing(None, distance, is_nested=True)
    if not has_rows:
        is_same = _agree(_response_sums(small), _response_sums(large))
        if not is_same or other_response:
            return Pairing("response" if other_response else "rows")
        return Pairing(None)
    return _row_by_row(*fits)


def _row_by_row(small: Fit, large: Fit) -> Pairing:
    other_response = small.formula.response != large.formula.response
    size = math.hypot(norm(small.solution.effects), small.solution.residual_norm) or 1.0
    # A frame that was filtered beforehand numbers the same rows differently.
    numbered_alike = small.source.nrows == large.source.nrows
    squares = product = 0.0
    for a, b in _in_step(small.map(_facts), large.map(_facts)):
        if not _agree(a[1], b[1]):
            return Pairing("response" if other_response else "rows")
        if numbered_alike and not np.array_equal(a[0], b[0]):
            return Pairing("rows")
        if not _agree(a[2], b[2]):
            return Pairing("weights")
        gap = (a[3] - b[3]) / size
        squares += float(gap @ gap)
        product += float(gap @ (b[3] / size))
    distance, left = math.sqrt(squares), large.solution.residual_norm / size
    rounding = 1e-8 * distance * left + 1e-13 * (distance + left)
    return Pairing(None, distance * size, abs(product) <= rounding)


def _distance_within(small: Estimate, large: Estimate) -> float | None:
    """With no pass, if `small` is just what the cross-products of `large` give for its columns."""
    names, a, b = large.design.names, small.solution, large.solution
    if not set(small.design.names) <= set(names):
        return None
    if len({(f.response, f.offsets, f.absorbed) for f in (small.formula, large.formula)}) > 1:
        return None
    columns = [names.index(name) for name in small.design.names]
    part = Submodel.whole(large).only(np.isin(np.arange(len(names)), columns))
    own = [a.rank, a.counts.weight, a.counts.log_weight, a.residual_norm, *a.raw_norms]
    implied = [part.rank, b.counts.weight, b.counts.log_weight, part.residual_norm()]
    is_same = _agree(np.array(own), np.array([*implied, *b.raw_norms[columns]]))
    return norm(part.leftover) if is_same else None


def _response_sums(fit: Estimate) -> Floats:
    """What two fits of one response to the same rows share: the weights, and the norm of y."""
    solution, counts = fit.solution, fit.solution.counts
    own = solution.triangle @ np.nan_to_num(solution.coef)
    size = math.hypot(norm(own), solution.residual_norm)
    return np.array([counts.weight, counts.log_weight, size])


def _facts(rows: Rows) -> Floats:
    """The number, response, weight and weighted residual of each row."""
    block = rows.block
    weights = np.ones(len(block)) if block.weights is None else block.weights
    facts = np.array([block.index, block.y, weights, rows.weighted_residuals])
    return facts if weights.all() else facts[:, weights > 0]


def _in_step(first: Iterator[Floats], second: Iterator[Floats]) -> Iterator[tuple[Floats, Floats]]:
    """Equal runs of columns from two streams that are cut in different places."""
    b = next(second)
    for a in first:
        while a.shape[1]:
            while not b.shape[1]:
                b = next(second)
            count = min(a.shape[1], b.shape[1])
            yield a[:, :count], b[:, :count]
            a, b = a[:, count:], b[:, count:]


def _agree(a: Floats, b: Floats) -> bool:
    return np.array_equal(a, b) or np.allclose(a, b, _SAME, 0)


@dataclass(frozen=True)
class NestedTests:
    """`df_residual` and `rss` are by model, and the rest by step from one model to the next."""

    df_residual: list[int]
    rss: Floats
    df: list[int]
    sum_sq: Floats
    f: Floats
    p: Floats


def nested_tests(fits: Sequence[Estimate]) -> NestedTests:
    """As in R, every F has the residual variance of the largest model as its denominator."""
    distances = []
    for place, (first, second) in enumerate(pairwise(fits), 1):
        found = pairing(first, second)
        if not found.is_nested:
            if found.mismatch is None:  # only the rows could show that they are nested after all
                first.with_rows(), second.with_rows()
            raise _refusal(found.mismatch, place, first, second)
        distances.append(found.distance)
    df_residual = [fit.df_residual for fit in fits]
    df, largest = -np.diff(df_residual), min(fits, key=lambda fit: fit.df_residual)
    with np.errstate(all="ignore"):
        rss = np.square([fit.solution.residual_norm for fit in fits])
        sum_sq = np.where(df == 0, 0.0, np.sign(df) * np.square(distances))
        f = np.where(df == 0, np.nan, np.square(np.array(distances) / largest.sigma) / np.abs(df))
    p = f_p_value(f, np.abs(df), largest.df_residual)
    return NestedTests(df_residual, rss, df.tolist(), sum_sq, f, p)


def _refusal(
    mismatch: Mismatch | None, place: int, first: Estimate, second: Estimate
) -> ModelError:
    if mismatch == "response":
        message = _(
            "Models {a} and {b} have different responses, {first} and {second}, so their sums of"
            " squares cannot be compared. Fit both to the same response."
        )
    elif mismatch == "rows" and first.nobs != second.nobs:
        message = _(
            "Models {a} and {b} were fitted to different rows: {rows} and {other_rows} of them."
            " Missing values are the usual cause. Fit both to the rows that are complete for both."
        )
    elif mismatch == "rows":
        message = _(
            "Models {a} and {b} were fitted to different rows, though each has {rows}. Fit both to"
            " the same rows of the same data, in the same order."
        )
    elif mismatch == "weights":
        message = _(
            "Models {a} and {b} have different weights, so their sums of squares cannot be"
            " compared. Fit both with the same weights."
        )
    else:
        message = _(
            "Models {a} and {b} are not nested: neither is a special case of the other, so the F"
            " test does not apply. Compare their AIC with reta.compare."
        )
    responses = {"first": first.formula.response, "second": second.formula.response}
    counts = {"rows": first.nobs, "other_rows": second.nobs}
    return ModelError(message.format(a=place, b=place + 1, **responses, **counts))
