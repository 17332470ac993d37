"""The residuals as a summary shows them."""

from collections.abc import Callable
from typing import TypeVar

from reta.data.columns import Floats
from reta.data.quantiles import quantiles
from reta.fit import Fit

T = TypeVar("T")


def residual_quartiles(fit: Fit) -> Floats:
    """The exact five-number summary of the weighted residuals, in bounded memory."""

    def scan(task: Callable[[Floats], T], merge: Callable[[T, T], T], /) -> T:
        return fit.reduce(lambda rows: task(rows.weighted_residuals), merge)

    return quantiles(scan, [0, 0.25, 0.5, 0.75, 1], fit.solution.counts.rows)
