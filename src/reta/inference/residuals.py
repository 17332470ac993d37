"""The residuals as a summary shows them."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from reta.data.columns import Floats
from reta.data.quantiles import quantiles
from reta.design.sample import blocks_of
from reta.fit import Fit

T = TypeVar("T")
_FEW = 1_000_000  # residuals that are simply sorted


def residual_quartiles(fit: Fit) -> Floats:
    """The exact five-number summary of the weighted residuals, in bounded memory."""

    def scan(task: Callable[[Floats], T], merge: Callable[[T, T], T], /) -> T:
        return fit.reduce(lambda rows: task(rows.weighted_residuals), merge)

    rows = fit.solution.counts.rows
    return quantiles(scan, [0, 0.25, 0.5, 0.75, 1], rows, _sample(fit) if rows > _FEW else None)


def _sample(fit: Fit) -> Floats | None:
    from reta.data.stream import StreamSource

    source, design = fit.source, fit.design
    batch = source.random_rows(design.columns) if isinstance(source, StreamSource) else None
    if batch is None:
        return None
    blocks = blocks_of(design, (), batch)
    return np.concatenate([fit.evaluator(block).weighted_residuals for block in blocks])
