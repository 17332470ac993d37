"""Single rows that stand out or decide a result, by deletion formulas: nothing is refitted."""

import math
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats, Ints
from reta.fit import Fit
from reta.inference.coefficients import estimates
from reta.inference.diagnostics.outcome import ALARM, USUAL, Grade, Outcome, graded
from reta.inference.directions import Directions
from reta.inference.distributions import t_critical, t_p_value
from reta.inference.influence import Deletion, coefficient_directions
from reta.solve.rows import Rows

NAMED = 8  # rows kept for each list
NOTABLE_COOKS = 0.5
_LARGE_COOKS = 1.0  # leaving the row out moves the fit past its 50% confidence region
_HUGE_COOKS = 4.0  # and past the 95% one
_LARGE_SHARE = 0.01  # of the residual sum of squares, in one row
_VERY_FAR = 6  # a studentized residual that deserves a look among any number of rows
_FAR_FROM_SIGNIFICANT = 0.2
_NEGLIGIBLE = 0.05  # a relative change in a coefficient
_FOLLOWED = 8  # coefficients whose p is nearest to 0.05


@dataclass(frozen=True)
class RankedRow:
    """A row that was picked for being extreme."""

    size: float  # what the row was picked by
    index: int  # from 0
    standardized: float
    studentized: float


@dataclass(frozen=True)
class DeletionLimits:
    """The limits that each row's deletion measures are compared with."""

    outlying: float  # the studentized residual past which a row is an outlier
    columns: Ints  # the coefficients whose significance is followed
    directions: Directions
    scores: Floats  # their t statistics
    critical: float  # of t, once a row is left out

    @classmethod
    def of(cls, fit: Fit) -> "DeletionLimits":
        solution, found, df = fit.solution, estimates(fit), max(fit.df_residual - 1, 1)
        alone = [s.start for s in fit.design.spans if len(s) == 1 and solution.kept[s.start]]
        critical = t_critical(1 - USUAL, df)
        alone.sort(key=lambda column: abs(abs(found.t[column]) - critical))
        columns = np.array(alone[:_FOLLOWED], np.intp)
        directions = coefficient_directions(fit, columns)
        outlying = t_critical(1 - ALARM / fit.nobs, df)
        return cls(outlying, columns, directions, found.t[columns], critical)


@dataclass(frozen=True)
class ExtremeRows:
    """The rows that stand out in a run of blocks. Lists are cut short, and counts are not."""

    farthest: list[RankedRow]
    outliers: int
    strongest: list[RankedRow]  # by Cook's distance
    pull: Floats  # the strongest row of the working X, times e/(1 − h)
    alone: list[int]  # rows of leverage 1
    alone_count: int
    flips: Ints  # for each followed coefficient, the deletions that take p across 0.05
    shifts: Floats  # the largest change in its |t| among those
    shifters: Ints  # and the row that makes it

    def merge(self, other: "ExtremeRows") -> "ExtremeRows":
        strongest = _largest(self.strongest + other.strongest)
        return ExtremeRows(
            _largest(self.farthest + other.farthest),
            self.outliers + other.outliers,
            strongest,
            self.pull if strongest[:1] == self.strongest[:1] else other.pull,
            (self.alone + other.alone)[:NAMED],
            self.alone_count + other.alone_count,
            self.flips + other.flips,
            np.maximum(self.shifts, other.shifts),
            np.where(self.shifts >= other.shifts, self.shifters, other.shifters),
        )


def _largest(rows: list[RankedRow]) -> list[RankedRow]:
    return sorted(rows, key=lambda row: -row.size)[:NAMED]


def extremes_of(limits: DeletionLimits, rows: Rows) -> ExtremeRows:
    deletion, index = Deletion(rows), rows.block.index
    studentized, standardized, slack = deletion.studentized, deletion.standardized, deletion.slack

    def top(sizes: Floats) -> list[RankedRow]:
        sizes = np.where(np.isnan(sizes), -1, sizes)
        places = np.argpartition(sizes, -NAMED)[-NAMED:] if len(sizes) > NAMED else index.argsort()
        chosen = (i for i in np.sort(places) if sizes[i] >= 0)
        return _largest(
            [
                RankedRow(float(sizes[i]), int(index[i]), standardized[i], studentized[i])
                for i in chosen
            ]
        )

    strongest, pull = top(deletion.cooks), np.zeros(len(index))
    for row in strongest[:1]:
        place = np.searchsorted(index, row.index)
        pull[place] = rows.weighted_residuals[place] / slack[place]
    alone = index[rows.leverage == 1]
    df, scores = rows.solution.counts.used - rows.solution.rank, limits.scores[:, None]
    after = _t_without(scores, limits.directions.at(rows) / np.sqrt(slack), standardized, df)
    is_significant = t_p_value(scores, df) < USUAL
    flipped = np.where(is_significant, after < limits.critical, after > limits.critical)
    shifts = np.where(flipped, np.abs(after - np.abs(scores)), -1.0)
    return ExtremeRows(
        top(np.abs(standardized)),
        int(np.count_nonzero(np.abs(studentized) > limits.outlying)),
        strongest,
        rows.project(pull)[0],
        alone[:NAMED].tolist(),
        len(alone),
        np.count_nonzero(flipped, axis=1),
        shifts.max(axis=1, initial=-1),
        index[shifts.argmax(axis=1)] if len(index) else np.zeros(len(shifts), np.intp),
    )


def _t_without(t: Floats, reach: Floats, standardized: Floats, df: int) -> Floats:
    """A coefficient's |t| without a row that moves it by `reach` × `standardized` errors."""
    variance = np.maximum(df - standardized**2, 1e-30) / max(df - 1, 1)
    return np.asarray(np.abs(t - reach * standardized) / np.sqrt(variance * (1 + reach * reach)))


@dataclass(frozen=True)
class Outliers:
    """The rows that lie farthest from the fit of the others."""

    test: Outcome  # the largest studentized residual, with Bonferroni's p
    farthest: int | None
    rows: list[int]  # the farthest of those past the alarm level
    count: int
    share: float  # of the residual sum of squares, that leaving out the farthest removes

    @property
    def is_gross(self) -> bool:
        """Whether one row outweighs all the others."""
        return self.grade == "fault" and self.count == 1 and self.share > 0.5

    @property
    def is_large(self) -> bool:
        return self.share >= _LARGE_SHARE

    @property
    def grade(self) -> Grade:
        grade = graded(self.test.p, self.is_large)
        return "doubt" if grade == "small" and abs(self.test.statistic) > _VERY_FAR else grade


def outliers(fit: Fit, extremes: ExtremeRows) -> Outliers:
    if fit.df_residual < 2 or not extremes.farthest:
        return Outliers(Outcome(), None, [], 0, 0.0)
    first = extremes.farthest[0]
    p = float(t_p_value(first.studentized, fit.df_residual - 1))
    test = Outcome(float(first.studentized), min(p * (fit.nobs - extremes.alone_count), 1.0))
    rows = [row.index for row in extremes.farthest[: extremes.outliers]]
    return Outliers(test, first.index, rows, extremes.outliers, first.size**2 / fit.df_residual)


@dataclass(frozen=True)
class Influence:
    """The row of largest Cook's distance, and the coefficient that it moves most."""

    row: int
    cooks: float
    name: str
    estimate: float
    without: float
    significance: tuple[float, float] | None  # the coefficient's p, with the row and without
    others: list[int]  # further rows past _LARGE_COOKS
    p: float  # of its studentized residual

    @property
    def is_decisive(self) -> bool:
        return self.significance is not None and _is_reversal(*self.significance)

    @property
    def grade(self) -> Grade:
        """Under a correct model, a row of high leverage often passes the first limit by chance."""
        if self.cooks <= _LARGE_COOKS:
            return "doubt" if self.cooks > NOTABLE_COOKS and self.p < ALARM else "clear"
        if abs(self.without - self.estimate) < _NEGLIGIBLE * abs(self.estimate):
            return "doubt"  # in a very close fit, a change of many standard errors is still slight
        is_huge = self.cooks > _HUGE_COOKS and (self.p < USUAL or self.is_decisive)
        return "fault" if is_huge or self.p < ALARM / 2 else "doubt"


def _is_reversal(*p: float) -> bool:
    """Whether two p-values lead to opposite conclusions, and one of them is not borderline."""
    return min(p) < USUAL <= max(p) and (min(p) < ALARM or max(p) > _FAR_FROM_SIGNIFICANT)


def influence(fit: Fit, extremes: ExtremeRows) -> Influence | None:
    solution, df = fit.solution, fit.df_residual
    if not solution.rank or not extremes.strongest or df < 2:
        return None
    change = solution.root @ (extremes.pull @ solution.working_inverse)
    moved = np.where(solution.kept, np.abs(change) / solution.spread, -math.inf)
    moved[: int(fit.formula.intercept)] = -1  # only if there is no slope to speak of
    column, (first, *others) = int(np.argmax(moved)), extremes.strongest
    t, standardized = estimates(fit).t[column], np.array(first.standardized or math.nan)
    reach = change[column] / solution.spread[column] / fit.sigma / standardized
    return Influence(
        first.index,
        first.size,
        fit.design.names[column],
        float(solution.coef[column]),
        float(solution.coef[column] - change[column]),
        (float(t_p_value(t, df)), float(t_p_value(_t_without(t, reach, standardized, df), df - 1))),
        [row.index for row in others if row.size > _LARGE_COOKS],
        float(t_p_value(first.studentized, df - 1)),
    )


@dataclass(frozen=True)
class Sensitivity:
    """A coefficient whose p crosses 0.05 in `flips` of the single-row deletions."""

    name: str
    p: float
    flips: int
    row: int  # the deletion that takes it farthest
    p_without: float

    @property
    def is_reversal(self) -> bool:
        return _is_reversal(self.p, self.p_without)


def sensitivities(fit: Fit, limits: DeletionLimits, extremes: ExtremeRows) -> list[Sensitivity]:
    p, names = t_p_value(limits.scores, fit.df_residual), fit.design.names
    after = np.abs(limits.scores) + np.where(p < USUAL, -extremes.shifts, extremes.shifts)
    without, flips, rows = t_p_value(after, fit.df_residual - 1), extremes.flips, extremes.shifters
    found = [
        Sensitivity(names[column], float(p[i]), int(flips[i]), int(rows[i]), float(without[i]))
        for i, column in enumerate(limits.columns)
        if flips[i]
    ]
    return sorted(found, key=lambda each: (not each.is_reversal, -each.flips))
