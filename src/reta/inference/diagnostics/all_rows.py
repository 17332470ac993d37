"""One pass over every row, for everything in a check that is exact at any size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reta.data.columns import Column, Factor, Floats
from reta.fit import Fit
from reta.inference.diagnostics import auxiliary, serial, unusual
from reta.inference.diagnostics.outcome import Outcome
from reta.inference.directions import Directions
from reta.solve import products
from reta.solve.rows import Rows


@dataclass(frozen=True)
class AllRows:
    """The tests and unusual rows that come from every row used."""

    breusch_pagan: Outcome
    serial: serial.Serial
    reset: auxiliary.Reset
    outliers: unusual.Outliers
    influence: unusual.Influence | None
    sensitivities: list[unusual.Sensitivity]
    alone: list[int]  # the first few rows of leverage 1
    alone_count: int
    lowest: dict[str, float]  # each column's least value, or NaN if missing or infinite in a row


@dataclass(frozen=True)
class _BlockSums:
    """What a run of blocks contributes to AllRows."""

    variance: products.Tables
    powers: products.Tables
    steps: serial.Differences
    extremes: unusual.ExtremeRows
    lowest: Floats

    def merge(self, other: "_BlockSums") -> "_BlockSums":
        return _BlockSums(
            products.add(self.variance, other.variance),
            products.add(self.powers, other.powers),
            self.steps.merge(other.steps),
            self.extremes.merge(other.extremes),
            np.minimum(self.lowest, other.lowest),
        )


def all_rows(fit: Fit, columns: Sequence[str]) -> AllRows:
    powers, probes, limits = (
        auxiliary.Powers.of(fit),
        serial.probes_for(fit),
        unusual.DeletionLimits.of(fit),
    )
    sums = fit.reduce(partial(_sums, powers, probes, limits), _BlockSums.merge, columns)
    return AllRows(
        auxiliary.breusch_pagan(fit, sums.variance),
        serial.durbin_watson(fit, sums.steps, probes is not None),
        auxiliary.reset(fit, powers, sums.powers),
        unusual.outliers(fit, sums.extremes),
        unusual.influence(fit, sums.extremes),
        unusual.sensitivities(fit, limits, sums.extremes),
        sums.extremes.alone,
        sums.extremes.alone_count,
        dict(zip(columns, sums.lowest.tolist(), strict=True)),
    )


def _sums(
    powers: auxiliary.Powers, probes: Directions | None, limits: unusual.DeletionLimits, rows: Rows
) -> _BlockSums:
    return _BlockSums(
        auxiliary.variance_sums(rows),
        powers.sums(rows),
        serial.differences_of(probes, rows),
        unusual.extremes_of(limits, rows),
        np.array([_lowest(column) for column in rows.block.columns.values()]),
    )


def _lowest(column: Column) -> float:
    if isinstance(column, Factor):
        return np.nan if column.codes.min(initial=0) < 0 else 0.0
    return float(column.min(initial=np.inf)) if np.isfinite(column).all() else np.nan
