"""Single rows that stand out or decide a result, by deletion formulas: nothing is refitted."""

import math
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats, Ints
from reta.fit import Fit
from reta.inference.coefficients import estimates
from reta.inference.diagnostics.outcome import ALARM, USUAL, Grade, Outcome, adjusted, graded
from reta.inference.distributions import t_critical, t_p_value
from reta.inference.influence import Deletion
from reta.solve.rows import Rows

NAMED = 8  # rows kept for each list
_LARGE_COOKS = 1.0  # leaving the row out moves the fit past its 50% confidence region
_HUGE_COOKS = 4.0  # and past the 95% one
_LARGE_SHARE = 0.01  # of the residual sum of squares, in one row
_WATCHED = 8  # coefficients whose p is nearest to 0.05


@dataclass(frozen=True)
class Row:
    size: float  # what the row was picked by
    index: int  # from 0
    studentized: float


@dataclass(frozen=True)
class Watch:
    """What to look for in each block."""

    outlying: float  # the studentized residual past which a row is an outlier
    columns: Ints  # the coefficients whose significance is followed
    directions: Floats
    scores: Floats  # their t statistics
    critical: float  # of t, once a row is left out

    @classmethod
    def of(cls, fit: Fit) -> "Watch":
        solution, found, df = fit.solution, estimates(fit), max(fit.df_residual - 1, 1)
        alone = [s.start for s in fit.design.spans if len(s) == 1 and solution.kept[s.start]]
        critical = t_critical(1 - USUAL, df)
        alone.sort(key=lambda column: abs(abs(found.t[column]) - critical))
        columns = np.array(alone[:_WATCHED], np.intp)
        directions = (solution.root[columns] / solution.spread[columns, None]).T
        outlying = t_critical(1 - ALARM / fit.nobs, df)
        return cls(outlying, columns, directions, found.t[columns], critical)


@dataclass(frozen=True)
class Tally:
    """The rows that stand out in a run of blocks. Lists are cut short, and counts are not."""

    farthest: list[Row]
    outliers: int
    strongest: list[Row]  # by Cook's distance
    pull: Floats  # the strongest row of the working X, times e/(1 − h)
    alone: list[int]  # rows of leverage 1
    alone_count: int
    flips: Ints  # for each watched coefficient, the deletions that take p across 0.05
    flipper: Ints  # and the last row that does, or -1

    def merge(self, other: "Tally") -> "Tally":
        strongest = _largest(self.strongest + other.strongest)
        return Tally(
            _largest(self.farthest + other.farthest),
            self.outliers + other.outliers,
            strongest,
            self.pull if strongest[:1] == self.strongest[:1] else other.pull,
            (self.alone + other.alone)[:NAMED],
            self.alone_count + other.alone_count,
            self.flips + other.flips,
            np.maximum(self.flipper, other.flipper),
        )


def _largest(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: -row.size)[:NAMED]


def tally_of(watch: Watch, rows: Rows) -> Tally:
    deletion, index = Deletion(rows), rows.block.index
    studentized, standardized, slack = deletion.studentized, deletion.standardized, deletion.slack

    def top(sizes: Floats) -> list[Row]:
        sizes = np.where(np.isnan(sizes), -1, sizes)
        places = np.argpartition(sizes, -NAMED)[-NAMED:] if len(sizes) > NAMED else index.argsort()
        chosen = (i for i in np.sort(places) if sizes[i] >= 0)
        return _largest([Row(float(sizes[i]), int(index[i]), studentized[i]) for i in chosen])

    strongest, pull = top(deletion.cooks), np.zeros(len(index))
    for row in strongest[:1]:
        place = np.searchsorted(index, row.index)
        pull[place] = rows.weighted_residuals[place] / slack[place]
    alone = index[rows.leverage == 1]
    # Without row i, t = (t − d·r/√(1 − h)) / (s₍ᵢ₎/s · √(1 + d²/(1 − h))), where d = Q·direction.
    d = rows.q(watch.directions) / np.sqrt(slack)
    df = rows.solution.counts.used - rows.solution.rank
    bar = watch.critical**2 * (df - standardized**2) / max(df - 1, 1)
    margin = (watch.scores[:, None] - d * standardized) ** 2 - bar * (1 + d * d)
    side = np.where(t_p_value(watch.scores, df) < USUAL, 1, -1)
    flipped = margin * side[:, None] < 0
    return Tally(
        top(np.abs(standardized)),
        int(np.count_nonzero(np.abs(studentized) > watch.outlying)),
        strongest,
        rows.project(pull)[0],
        alone[:NAMED].tolist(),
        len(alone),
        np.count_nonzero(flipped, axis=1),
        np.array([index[each].max(initial=-1) for each in flipped], np.intp),
    )


@dataclass(frozen=True)
class Outliers:
    test: Outcome  # the largest studentized residual, with Bonferroni's p
    farthest: int | None
    rows: list[int]  # the farthest of those past the alarm level
    count: int
    share: float  # of the residual sum of squares, that leaving out the farthest removes

    @property
    def grade(self) -> Grade:
        return graded(self.test.p, self.share >= _LARGE_SHARE)


def outliers(fit: Fit, tally: Tally) -> Outliers:
    if fit.df_residual < 2 or not tally.farthest:
        return Outliers(Outcome(), None, [], 0, 0.0)
    first = tally.farthest[0]
    p = float(t_p_value(first.studentized, fit.df_residual - 1))
    test = Outcome(float(first.studentized), adjusted(p, fit.nobs - tally.alone_count))
    rows = [row.index for row in tally.farthest[: tally.outliers]]
    return Outliers(test, first.index, rows, tally.outliers, first.size**2 / fit.df_residual)


@dataclass(frozen=True)
class Influence:
    """The row of largest Cook's distance, and the coefficient that it moves most."""

    row: int
    cooks: float
    name: str
    estimate: float
    without: float
    others: list[int]  # further rows past _LARGE_COOKS
    p: float  # of its studentized residual

    @property
    def grade(self) -> Grade:
        """Under a correct model, a row of high leverage often passes the limit by chance."""
        if self.cooks <= _LARGE_COOKS:
            return "clear"
        level = USUAL if self.cooks > _HUGE_COOKS else ALARM
        return "fault" if self.p < level else "doubt"


def influence(fit: Fit, tally: Tally) -> Influence | None:
    solution = fit.solution
    if not solution.rank or not tally.strongest or fit.df_residual < 2:
        return None
    change = solution.root @ (tally.pull @ solution.working_inverse)
    moved = np.where(solution.kept, np.abs(change) / solution.spread, -math.inf)
    moved[: int(fit.formula.intercept)] = -1  # only if there is no slope to speak of
    column, (first, *others) = int(np.argmax(moved)), tally.strongest
    values = float(solution.coef[column]), float(solution.coef[column] - change[column])
    further = [row.index for row in others if row.size > _LARGE_COOKS]
    p = float(t_p_value(first.studentized, fit.df_residual - 1))
    return Influence(first.index, first.size, fit.design.names[column], *values, further, p)


@dataclass(frozen=True)
class Fragility:
    """A coefficient whose p crosses 0.05 in `flips` of the single-row deletions."""

    name: str
    p: float
    flips: int
    row: int  # one of them


def fragilities(fit: Fit, watch: Watch, tally: Tally) -> list[Fragility]:
    p, names = t_p_value(watch.scores, fit.df_residual), fit.design.names
    found = [
        Fragility(names[column], float(p[i]), int(tally.flips[i]), int(tally.flipper[i]))
        for i, column in enumerate(watch.columns)
        if tally.flips[i]
    ]
    return sorted(found, key=lambda each: -each.flips)
