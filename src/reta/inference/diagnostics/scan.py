"""One pass over every row, for everything in a check that is exact at any size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reta.data.columns import Column, Factor, Floats
from reta.fit import Fit
from reta.inference.diagnostics import auxiliary, serial, unusual
from reta.inference.diagnostics.outcome import Outcome
from reta.solve import products
from reta.solve.rows import Rows


@dataclass(frozen=True)
class Scan:
    breusch_pagan: Outcome
    serial: serial.Serial
    reset: auxiliary.Reset
    outliers: unusual.Outliers
    influence: unusual.Influence | None
    fragilities: list[unusual.Fragility]
    alone: list[int]  # the first few rows of leverage 1
    alone_count: int
    lowest: dict[str, float]  # each column's least value, or NaN if missing or infinite in a row


@dataclass(frozen=True)
class _Sums:
    variance: products.Tables
    powers: products.Tables
    steps: serial.Steps
    tally: unusual.Tally
    lowest: Floats

    def merge(self, other: "_Sums") -> "_Sums":
        return _Sums(
            products.add(self.variance, other.variance),
            products.add(self.powers, other.powers),
            self.steps.merge(other.steps),
            self.tally.merge(other.tally),
            np.minimum(self.lowest, other.lowest),
        )


def scan(fit: Fit, columns: Sequence[str]) -> Scan:
    powers, probes, watch = auxiliary.Powers.of(fit), serial.probes_for(fit), unusual.Watch.of(fit)
    sums = fit.reduce(partial(_sums, powers, probes, watch), _Sums.merge, columns)
    return Scan(
        auxiliary.breusch_pagan(fit, sums.variance),
        serial.durbin_watson(fit, sums.steps, probes is not None),
        auxiliary.reset(fit, powers, sums.powers),
        unusual.outliers(fit, sums.tally),
        unusual.influence(fit, sums.tally),
        unusual.fragilities(fit, watch, sums.tally),
        sums.tally.alone,
        sums.tally.alone_count,
        dict(zip(columns, sums.lowest.tolist(), strict=True)),
    )


def _sums(
    powers: auxiliary.Powers, probes: Floats | None, watch: unusual.Watch, rows: Rows
) -> _Sums:
    return _Sums(
        auxiliary.variance_sums(rows),
        powers.sums(rows),
        serial.steps_of(probes, rows),
        unusual.tally_of(watch, rows),
        np.array([_lowest(column) for column in rows.block.columns.values()]),
    )


def _lowest(column: Column) -> float:
    if isinstance(column, Factor):
        return np.nan if column.codes.min(initial=0) < 0 else 0.0
    return float(column.min(initial=np.inf)) if np.isfinite(column).all() else np.nan
