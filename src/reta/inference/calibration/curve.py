"""A fitted function of one column, inverted on the stretch where it only rises or only falls."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats, Mask
from reta.estimate import Estimate
from reta.formula.syntax import Name
from reta.inference.grid import Predictor, ReferenceGrid
from reta.inference.sampling import taken
from reta.messages import ModelError, _, number

_ROUNDING = 1e-12  # a step back of this share of the signal is no turn
_LARGEST = 1e280  # one row nearer to overflow would spoil all those of its block


@dataclass(frozen=True)
class CalibrationCurve:
    """The signal at each x, on the model's scale. `knots` reach far past the standards."""

    grid: ReferenceGrid
    x: Name
    standards: tuple[float, float]
    sign: float  # of the slope
    knots: Floats
    heights: Floats  # the signal at the knots times `sign`, so that it rises

    @classmethod
    def of(cls, model: Estimate) -> "CalibrationCurve":
        grid = ReferenceGrid(model, tied=model.derived)
        x, *others = grid.predictors or (None,)
        if others or x is None or x.levels or not isinstance(x.expr, Name):
            message = _(
                "A calibration is a model of the reading against one numeric column, as in"
                " absorbance ~ concentration, and {formula} is not one."
            )
            raise ModelError(message.format(formula=model.formula))
        (low, high), standards = grid.span(x), model.observed.ranges[x.expr]
        away = (high - low) * np.geomspace(1e-3, 1e15, 500)
        to_zero = np.geomspace(1, 1e-250, 500) * (low if low > 0 else high)
        knots = np.unique([*np.linspace(low, high, 257), *low - away, *high + away, *to_zero, 0])
        heights = _evaluated(grid, x.expr, knots)[0]
        first, last = np.searchsorted(knots, [low, high])
        rise, size = heights[last] - heights[first], np.abs(heights[[first, last]]).max()
        sign = math.copysign(1, rise)
        with np.errstate(all="ignore"):
            slack = _ROUNDING * np.fmax(np.abs(heights[1:]), size)
            turns = np.flatnonzero(~(sign * np.diff(heights) >= -slack))
        if len(inside := turns[(turns >= first) & (turns < last)]):
            turn = inside[0] if inside[0] > first else inside[-1] + 1
            message = _(
                "The curve turns near {name} = {value}, among the standards, so one reading could"
                " mean two values. Use the standards on one side of it, or another form."
            )
            raise ModelError(message.format(name=x.expr, value=number(knots[turn], 3)))
        if not abs(rise) > _ROUNDING * size:
            message = _("The fitted reading does not change with {name}, so it cannot measure it.")
            raise ModelError(message.format(name=x.expr))
        kept = slice(
            turns[turns < first].max(initial=-1) + 1,
            turns[turns >= last].min(initial=len(knots)) + 1,
        )
        rising = np.maximum.accumulate(sign * heights[kept])
        return cls(grid, x.expr, standards, sign, knots[kept], rising)

    def at(self, x: Floats) -> tuple[Floats, Floats]:
        """The signal, and its variance over σ². NaN where the model is undefined."""
        signal, variance = _evaluated(self.grid, self.x, x.ravel())
        return signal.reshape(x.shape), variance.reshape(x.shape)

    def inverse(self, signal: Floats) -> Floats:
        """NaN for a signal that the stretch never reaches."""
        above = np.searchsorted(self.heights, self.sign * signal).clip(1, len(self.knots) - 1)
        ends = self.knots[above - 1], self.knots[above]
        x = _bisected(lambda x: self.sign * (self.at(x)[0] - signal) >= 0, *ends)
        is_reached = (self.heights[0] <= self.sign * signal) & (
            self.sign * signal <= self.heights[-1]
        )
        return np.where(is_reached, x, np.nan)

    def slope(self, x: Floats) -> Floats:
        """By a five-point difference, which is exact up to the fourth degree."""
        room = np.minimum(x - self.knots[0], self.knots[-1] - x)
        span = self.standards[1] - self.standards[0]
        step = 1e-3 * np.minimum(room, span if math.isfinite(span) else np.abs(x) + 1)
        far_left, left, right, far_right = (self.at(x + k * step)[0] for k in (-2, -1, 1, 2))
        with np.errstate(all="ignore"):
            return np.asarray((8 * (right - left) - (far_right - far_left)) / (12 * step))

    def band_end(self, is_outside: Callable[[Floats], Mask], x: Floats, step: Floats) -> Floats:
        """From x in the direction of `step`, where `is_outside` starts to hold, or else ±∞."""
        inner, outer, is_open = x, x, np.isfinite(x) & (np.abs(step) > 0)
        is_unbounded = np.zeros(len(x), np.bool_)
        while is_open.any():
            further = (x + step).clip(self.knots[0], self.knots[-1])
            inner, outer = np.where(is_open, [outer, further], [inner, outer])
            is_open &= ~is_outside(outer)
            is_unbounded |= is_open & np.isin(outer, self.knots[[0, -1]])
            is_open &= ~is_unbounded
            step = step * 1.3
        return np.where(
            is_unbounded, np.copysign(np.inf, step), _bisected(is_outside, inner, outer)
        )


def _evaluated(grid: ReferenceGrid, name: Name, x: Floats) -> tuple[Floats, Floats]:
    found = np.full((2, len(x)), np.nan)
    with np.errstate(all="ignore"):
        block = grid.block({Predictor(name): x}, len(x))
        sizes = np.abs([np.zeros(len(block)), *block.numbers]).max(0)
        block = taken(block, np.flatnonzero(sizes < _LARGEST))
        rows = grid.fit.evaluator(block)
        found[:, block.index] = np.where(
            rows.estimable(), [rows.predicted(), rows.unscaled_variance], np.nan
        )
    found[~np.isfinite(found)] = np.nan
    return found[0], found[1]


def _bisected(holds: Callable[[Floats], Mask], fails_at: Floats, holds_at: Floats) -> Floats:
    """`holds` takes a row of points for each cut. A few readings get several halvings in a call."""
    halvings = 6 if len(fails_at) <= 20 else 3 if len(fails_at) <= 200 else 1
    shares, each = np.arange(1, 2**halvings)[:, None] / 2**halvings, np.arange(len(fails_at))
    for _call in range(54 // halvings):
        cuts = fails_at + (holds_at - fails_at) * shares
        first = np.vstack([holds(cuts), np.ones(len(each), np.bool_)]).argmax(0)
        fails_at, holds_at = np.vstack([fails_at, cuts, holds_at])[[first, first + 1], each]
    return holds_at
