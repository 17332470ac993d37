"""Whether the residuals are as spread out everywhere, after Levene (1960)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reta.data.columns import Floats, Ints
from reta.formula.syntax import Expr
from reta.inference.diagnostics.bench import Bench
from reta.inference.diagnostics.candidates import measured
from reta.inference.diagnostics.outcome import Grade, adjusted, graded
from reta.inference.distributions import f_p_value
from reta.inference.sampling import RowSample

_LARGE_RATIO = 1.4  # of standard deviations: twice the variance
_FEWEST = 3  # rows in a group
_MOST_GROUPS = 30


@dataclass(frozen=True)
class Spread:
    """Along the fitted values (`variable` is None) or a predictor, in thirds or by level."""

    variable: Expr | None
    widest: str | int  # a level, or which third from 0
    narrowest: str | int
    ratio: float
    is_bent: bool  # whether the middle third is well outside the other two
    p: float

    @property
    def grade(self) -> Grade:
        return graded(self.p, self.ratio >= _LARGE_RATIO)


def spread(bench: Bench, rows: RowSample) -> Spread | None:
    """The clearest change of spread, with p allowing for the number of places looked at."""
    slack = 1 - rows.leverage
    free = slack > 1e-8
    sizes = np.abs(rows.weighted_residuals[free] / bench.fit.sigma) / np.sqrt(slack[free])
    found = []
    for variable, codes, labels, scores in _groupings(bench, rows):
        trend = None if scores is None else scores[free]
        found += _compared(variable, sizes, codes[free], labels, trend)
    if not found:
        return None
    found = [replace(each, p=adjusted(each.p, len(found))) for each in found]
    return min(found, key=lambda each: (each.grade != "fault", each.p, -each.ratio))


def _groupings(
    bench: Bench, rows: RowSample
) -> Iterator[tuple[Expr | None, Ints, tuple[str | int, ...], Floats | None]]:
    design = bench.fit.design
    numbers = dict[Expr | None, Floats](measured(bench).items())
    few = {v: kind for v, kind in design.factors.items() if len(kind.levels) <= _MOST_GROUPS}
    if len(design.formula.predictors) > 1 or not (numbers or few):
        # Rounded, so that rows with equal predictors stay tied.
        fitted = (rows.fitted - rows.fitted[0]) / (np.ptp(rows.fitted) + bench.fit.sigma)
        numbers[None] = np.round(fitted, 9)
    for variable, values in numbers.items():
        ranks = _ranks(values)
        yield variable, (3 * ranks).astype(np.intp), (0, 1, 2), ranks
    for variable, factor in few.items():
        yield variable, rows.rows.block.codes[factor.place], factor.levels, None


def _ranks(values: Floats) -> Floats:
    """Between 0 and 1, with ties sharing their middle."""
    _values, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[place] / len(values))


def _compared(
    variable: Expr | None,
    sizes: Floats,
    codes: Ints,
    labels: tuple[str | int, ...],
    trend: Floats | None,
) -> list[Spread]:
    """The test between groups, and for thirds the test of a steady rise or fall too."""
    counts = np.bincount(codes, minlength=len(labels))
    groups = np.flatnonzero(counts >= _FEWEST)
    if len(groups) < 2:
        return []
    means = np.bincount(codes, sizes, len(labels))[groups] / counts[groups]
    kept = counts[codes] >= _FEWEST
    centred = sizes[kept] - sizes[kept].mean()
    if (total := centred.dot(centred)) < 1e-20 * sizes.dot(sizes):
        return []
    shares = [(counts[groups] @ (means - sizes[kept].mean()) ** 2 / total, len(groups) - 1)]
    if trend is not None and len(groups) > 2:
        shares.append(((trend - 0.5).dot(centred) ** 2 / (trend.var() * len(trend) * total), 1))
    ends = labels[groups[means.argmax()]], labels[groups[means.argmin()]]
    ratio = float(means.max() / max(means.min(), 1e-6 * means.max()))
    is_bent = len(means) == 3 and np.abs(np.diff(means)).min() > abs(means[2] - means[0])
    found = []
    for share, df in shares:
        left = len(centred) - df - 1
        p = f_p_value(share / max(1 - share, 1e-16) * left / df, df, left)
        found.append(Spread(variable, *ends, ratio, bool(is_bent), float(p)))
    return found
