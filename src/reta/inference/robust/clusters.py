"""Clustered covariances, one-way and two-way (Cameron, Gelbach and Miller 2011), in one pass."""

from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np

from reta.data.columns import Floats, Ints, is_missing
from reta.fit import Fit
from reta.inference.groups import Keys, grouped
from reta.inference.robust.sandwich import Sandwich, scaled_residuals
from reta.messages import DataError, ModelError, _
from reta.solve.rows import Rows

MOST_SUMS = 100_000_000
_IDLE = 1e-22  # a cell's share of the meat, whose entries are near 1


@dataclass(frozen=True)
class _Scores:
    """Each cluster's sum of residual × column. A factor's cells are sparse, as most are empty."""

    keys: Keys
    dense: Floats  # a row for each dense column, and a column for each cluster
    coded: Any  # None, or a sparse matrix with a row for each cluster and a column for each cell


def clustered(fit: Fit, names: tuple[str, ...], adjust: bool) -> tuple[Sandwich, list[int]]:
    """The covariance, and how many clusters each column has.

    Each grouping's part is scaled by G / (G − 1), and with `adjust` all by (n − 1) / (n − p). With
    two columns, the part of their intersections is taken away, having been counted twice.
    """
    found = fit.reduce(partial(_block_scores, names), _merge, names)
    counts = [len(scores.keys) for scores in found]
    for name, count in zip(names, counts, strict=False):
        if count < 2:
            message = _("{name} has one value in the rows used. Clustering needs two or more.")
            raise ModelError(message.format(name=name))
    found, inverse = _without_idle_cells(found, fit.evaluator.inverse)
    scale = (fit.nobs - 1) / max(fit.df_residual, 1) if adjust else 1
    factors = [scale * sign * g / (g - 1) for sign, g in zip((1, 1, -1), counts, strict=False)]
    if sum(counts) < len(inverse):  # the rank is at most that of the clusters, or of the columns
        basis = np.vstack([_effects(scores, inverse) for scores in found])
        meat = np.diag(np.repeat(factors, counts))
    else:
        parts = (factor * _gram(scores) for factor, scores in zip(factors, found, strict=True))
        basis, meat = inverse, reduce(np.add, parts)
    df = min(counts) - 1
    if 2 * len(basis) < basis.shape[1]:
        return Sandwich(meat, df, basis=basis), counts[: len(names)]
    return Sandwich(basis.T @ (meat @ basis), df), counts[: len(names)]


def _without_idle_cells(
    found: list[_Scores], inverse: list[Floats]
) -> tuple[list[_Scores], Floats]:
    """Leave out each cell whose scores are only rounding, and its row of R⁻¹.

    A fixed effect's residuals sum to zero, so it has no score when it lies within one cluster.
    """
    dense, *tables = inverse
    if not tables:
        return found, dense
    coded = tables[0] if len(tables) == 1 else np.vstack(tables)
    squares = sum(scores.coded.power(2).sum(0) for scores in found)
    live = np.flatnonzero(squares * np.einsum("ij,ij->i", coded, coded) > _IDLE)
    return [replace(s, coded=s.coded[:, live]) for s in found], np.vstack([dense, coded[live]])


def _effects(scores: _Scores, inverse: Floats) -> Floats:
    """Each cluster's sum of residual × Q."""
    width = len(scores.dense)
    effects = scores.dense.T @ inverse[:width]
    return effects if scores.coded is None else effects + scores.coded @ inverse[width:]


def _gram(scores: _Scores) -> Floats:
    dense, coded = scores.dense, scores.coded
    if coded is None:
        return dense @ dense.T
    across = coded.T @ dense.T
    return np.block([[dense @ dense.T, across.T], [across, (coded.T @ coded).toarray()]])


def _block_scores(names: tuple[str, ...], rows: Rows) -> list[_Scores]:
    block, working = rows.block, rows.working
    values = scaled_residuals(rows)
    used = slice(None) if block.weights is None else np.flatnonzero(block.weights)
    if working.weights is not None:
        values = values * np.sqrt(working.weights)
    columns = [block.columns[name][used] for name in names]
    for name, column in zip(names, columns, strict=True):
        if (gaps := is_missing(column)).any():
            message = _(
                "{name} is missing in row {row}, so that row has no cluster. Fill it in, or fit the"
                " model without such rows."
            )
            raise DataError(message.format(name=name, row=block.index[used][gaps][0] + 1))
    dense, coded = (working.dense * values)[:, used], None
    if working.coded:
        from scipy.sparse import csr_array, hstack

        starts = np.arange(len(block) + 1)
        parts: list[Any] = [
            ((one.scaled(values), one.cell, starts), (len(block), one.part.cells))
            for one in working.coded
        ]
        coded = hstack([csr_array(*part) for part in parts], format="csr")[used]
    groupings = [[column] for column in columns] + [columns] * (len(columns) > 1)
    return [_summed(*grouped(each, dense.shape[1]), dense, coded) for each in groupings]


def _summed(distinct: Keys, group: Ints, dense: Floats, coded: Any) -> _Scores:
    sums = np.array([np.bincount(group, row) for row in dense], np.float64)
    if coded is not None:
        from scipy.sparse import csr_array

        places = group, np.arange(len(group))
        coded = csr_array((np.ones(len(group)), places), (len(distinct), len(group))) @ coded
    if sums.size + (0 if coded is None else coded.nnz) > MOST_SUMS:
        message = _(
            "There are so many clusters that their sums would pass the limit of {limit} numbers."
            ' Use larger clusters, or vcov="HC1" if nearly every row is its own.'
        )
        raise ModelError(message.format(limit=MOST_SUMS))
    return _Scores(distinct, sums, coded)


def _merge(first: list[_Scores], second: list[_Scores]) -> list[_Scores]:
    merged = []
    for a, b in zip(first, second, strict=True):
        coded = None
        if a.coded is not None:
            from scipy.sparse import vstack

            coded = vstack([a.coded, b.coded], format="csr")
        groups = np.unique(np.append(a.keys, b.keys), return_inverse=True)
        merged.append(_summed(*groups, np.hstack([a.dense, b.dense]), coded))
    return merged
