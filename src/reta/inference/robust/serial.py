"""The covariance of Newey and West (1987), for errors that are correlated along the rows."""

from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from reta.data.columns import Floats
from reta.fit import Fit
from reta.inference.robust.sandwich import Sandwich, coded_scores, score_factors
from reta.solve import products
from reta.solve.rows import Rows

_PIECE_VALUES = 2**22


def usual_lags(nobs: int) -> int:
    """The rule of Newey and West (1994)."""
    return min(int(4 * (nobs / 100) ** (2 / 9)), nobs - 1)


def newey_west(fit: Fit, lags: int) -> Sandwich:
    """Bartlett weights over the rows in their order, with no prewhitening or adjustment.

    Two rows l apart share lags + 1 − l windows of lags + 1 rows, so the weighted sum of their
    products is the sum of each window's total times itself, in one pass whatever the lags.
    """
    run = fit.reduce(partial(_runs, lags), partial(_joined, lags))
    inverse = np.concatenate(fit.evaluator.inverse)
    return Sandwich(inverse.T @ run.products @ inverse / (lags + 1), fit.df_residual)


@dataclass(frozen=True)
class _Run:
    """Consecutive rows: their products, and the scores of those near enough to either end."""

    products: Floats
    head: Floats
    tail: Floats


def _runs(lags: int, rows: Rows) -> _Run:
    width, band = sum(map(len, rows.evaluator.inverse)), 2 * lags + 1
    is_sparse = bool(rows.evaluator.parts) and width > 8 * band + 100
    most = max(_PIECE_VALUES // (band if is_sparse else width), 1)
    runs = (_run(lags, is_sparse, rows.evaluator(piece)) for piece in rows.block.pieces(most))
    return reduce(partial(_joined, lags), runs)


def _run(lags: int, is_sparse: bool, rows: Rows) -> _Run:
    working, values, weights = rows.working, score_factors(rows), rows.block.weights
    used = slice(None) if weights is None else np.flatnonzero(weights)
    scores = (working.dense * values)[:, used]
    if working.coded:
        coded = coded_scores(working.coded, values)[used]
        if is_sparse and coded.shape[0] > lags:
            return _sparse_run(lags, scores, coded)
        scores = np.vstack([scores, coded.T.toarray()])
    size = scores.shape[1]
    reach = min(lags, size)  # every longer window adds only the run's whole total
    inside = products.gram_of(_window_sums(scores, reach + 1))
    if lags > reach:
        whole = scores.sum(1)
        inside += (lags - reach) * np.outer(whole, whole)
    return _Run(inside, scores[:, :reach].copy(), scores[:, size - reach :].copy())


def _sparse_run(lags: int, dense: Floats, coded: Any) -> _Run:
    """With many levels, a row's few neighbours meet only a few cells."""
    from scipy.sparse import csr_array, dia_array, hstack

    scores = hstack([csr_array(dense.T), coded], format="csr")
    size, apart = dense.shape[1], np.arange(-lags, lags + 1)
    shared = np.outer(lags + 1.0 - np.abs(apart), np.ones(size))
    inside = scores.T @ (dia_array((shared, apart), (size, size)).tocsr() @ scores)
    return _Run(inside.toarray(), scores[:lags].T.toarray(), scores[size - lags :].T.toarray())


def _window_sums(scores: Floats, window: int) -> Floats:
    """The total of every window that holds a row, by doubling: NumPy's running sums are slow."""
    sums, length = scores, 1
    for bit in f"{window:b}"[1:]:
        sums, length = _overlapped(sums, sums, length), 2 * length
        if bit == "1":
            sums, length = _overlapped(scores, sums, 1), length + 1
    return sums


def _overlapped(first: Floats, second: Floats, shift: int) -> Floats:
    """The sum of the two, with `second` moved `shift` places on."""
    size = first.shape[1]
    both = np.empty((len(first), shift + second.shape[1]))
    both[:, :shift] = first[:, :shift]
    np.add(first[:, shift:], second[:, : size - shift], out=both[:, shift:size])
    both[:, size:] = second[:, size - shift :]
    return both


def _joined(lags: int, a: _Run, b: _Run) -> _Run:
    """A window across the join has the last k rows of `a` and the first lags + 1 − k of `b`."""
    before, after = (
        np.pad(ends, [(0, 0), (0, lags - ends.shape[1])]).cumsum(1)
        for ends in (a.tail[:, ::-1], b.head)
    )
    across = before @ after[:, ::-1].T
    head, tail = np.hstack([a.head, b.head]), np.hstack([a.tail, b.tail])
    inside = a.products + b.products + across + across.T
    return _Run(inside, head[:, :lags], tail[:, max(tail.shape[1] - lags, 0) :])
