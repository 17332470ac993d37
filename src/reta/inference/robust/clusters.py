"""Clustered covariances, one-way and two-way (Cameron, Gelbach and Miller 2011), in one pass."""

from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np

from reta.data.columns import Batch, Floats, Ints, is_missing
from reta.design.block import Block
from reta.design.design import Design
from reta.design.sample import blocks_of
from reta.fit import Fit
from reta.inference.groups import Keys, distinct, grouped
from reta.inference.robust.sandwich import Sandwich, coded_scores, score_factors
from reta.messages import DataError, ModelError, _
from reta.solve.rows import Evaluator

MOST_SUMS = 100_000_000
_BATCH_VALUES = 2**21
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
    columns = tuple(dict.fromkeys([*fit.design.columns, *names]))
    task = partial(_batch_scores, fit.design, fit.evaluator, names)
    # A batch gives a sum for each of its clusters, so it must be long.
    found = fit.source.reduce(columns, task, _merge, max(_BATCH_VALUES // len(columns), 8192))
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


def _batch_scores(
    design: Design, evaluator: Evaluator, names: tuple[str, ...], batch: Batch
) -> list[_Scores]:
    blocks = list(blocks_of(design, (), batch))
    groupings = _groupings(names, batch, blocks)
    tables: list[Floats] = []
    coded, start = [], 0
    for block in blocks:
        rows, own = evaluator(block), slice(start, start := start + len(block))
        working, values = rows.working, score_factors(rows)
        tables = tables or [np.zeros((len(working.dense), len(k) or 1)) for k, _g in groupings]
        for row in np.flatnonzero(evaluator.places < rows.solution.basis.width).tolist():
            scores = working.dense[row] * values
            for table, (_keys, group) in zip(tables, groupings, strict=True):
                np.add.at(table[row], group[own], scores)
        if working.coded:
            coded.append(coded_scores(working.coded, values))
    return [
        _checked(keys, table[:, : len(keys)], _summed(len(keys), group, coded))
        for table, (keys, group) in zip(tables, groupings, strict=True)
    ]


def _groupings(
    names: tuple[str, ...], batch: Batch, blocks: list[Block]
) -> list[tuple[Keys, Ints]]:
    """The clusters of each column, then of both. A row of weight zero adds nothing to the first."""
    columns, places, used = [batch.columns[name] for name in names], None, None
    size = sum(map(len, blocks))
    if not all(block.weights is None or block.weights.all() for block in blocks):
        used = np.concatenate([np.asarray(block.weights) > 0 for block in blocks])
    if size < batch.size or used is not None:
        places = np.concatenate([block.index for block in blocks]) - batch.start
        places = places if used is None else places[used]
        columns = [column[places] for column in columns]
    for name, column in zip(names, columns, strict=True):
        if (gaps := is_missing(column)).any():
            message = _(
                "{name} is missing in row {row}, so that row has no cluster. Fill it in, or fit the"
                " model without such rows."
            )
            first = gaps.argmax() if places is None else places[gaps.argmax()]
            raise DataError(message.format(name=name, row=batch.start + first + 1))
    ways = [[column] for column in columns]
    if len(columns) > 1:
        ways.append(columns)
    found = [grouped(way, len(columns[0])) for way in ways]
    if used is not None:
        for i, (keys, group) in enumerate(found):
            found[i] = keys, np.zeros(size, np.intp)
            found[i][1][used] = group
    return found


def _summed(count: int, group: Ints, parts: list[Any]) -> Any:
    """The rows of some sparse matrices, stacked and added by group. None if there are none."""
    if not parts:
        return None
    from scipy.sparse import csr_array, vstack

    places = group, np.arange(len(group))
    members = csr_array((np.ones(len(group)), places), (count or 1, len(group)))
    return (members @ vstack(parts, format="csr"))[:count]


def _checked(keys: Keys, dense: Floats, coded: Any) -> _Scores:
    if dense.size + (0 if coded is None else coded.nnz) > MOST_SUMS:
        message = _(
            "There are so many clusters that their sums would pass the limit of {limit} numbers."
            ' Use larger clusters, or vcov="HC1" if nearly every row is its own.'
        )
        raise ModelError(message.format(limit=MOST_SUMS))
    return _Scores(keys, dense, coded)


def _merge(first: list[_Scores], second: list[_Scores]) -> list[_Scores]:
    merged = []
    for a, b in zip(first, second, strict=True):
        keys, group = distinct(np.append(a.keys, b.keys))
        dense = np.zeros((len(a.dense), len(keys)))
        for total, one, other in zip(dense, a.dense, b.dense, strict=True):
            total[group[: len(one)]] = one
            np.add.at(total, group[len(one) :], other)
        coded = _summed(len(keys), group, [] if a.coded is None else [a.coded, b.coded])
        merged.append(_checked(keys, dense, coded))
    return merged
