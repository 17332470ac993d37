"""Least squares on Y for a·exp(rate·u), where u is x for an exponential and log x for a power.

For a given rate the best a is A/B, with A = Σ w·y·f and B = Σ w·f², and it explains A²/B of Σ w·y²
(variable projection: Golub and Pereyra 1973). So the search is in one dimension, needs no starting
value, and tries every rate, which finds the best of several local solutions.

One pass reduces the rows to Taylor moments in narrow bins of u, from which A and B follow to full
precision for any rate. Here u is scaled to s, from 0 to 1, and the rate to t. A steep curve sees
only the rows near one end, so the bins shrink geometrically towards both.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from reta.data.columns import Floats

_OCTAVES, _PER_OCTAVE, _ORDER = 32, 32, 8  # a bin is ±1.1% wide, and 0.011⁸ is 2e-16
_POWERS = np.arange(_ORDER)
_SIDE = (_OCTAVES - 1) * _PER_OCTAVE + 1
_NEAR = 2 ** ((np.arange(_SIDE) + 0.5) / _PER_OCTAVE - _OCTAVES)
_CENTRES = np.concatenate([_NEAR, 1 - _NEAR])
_TRIED = np.sinh(np.linspace(-20, 20, 401))
_ROUNDING = 1e-10  # the share of A²/B below which a difference in it is not relied on


def moments(s: Floats, y: Floats, weights: Floats | None) -> Floats:
    """Σ w·y·δʲ and Σ w·δʲ by j and bin, where δ is s less the bin's centre. These add."""
    near = np.clip(np.minimum(s, 1 - s), 2.0**-_OCTAVES, 0.5)
    bins = ((np.log2(near) + _OCTAVES) * _PER_OCTAVE).astype(np.intp) + _SIDE * (s > 0.5)
    delta = s - _CENTRES[bins]
    term = np.ones(len(s)) if weights is None else weights.copy()
    sums = np.empty((2, _ORDER + 1, len(_CENTRES)))
    for j in range(_ORDER + 1):
        sums[0, j] = np.bincount(bins, term * y, len(_CENTRES))
        sums[1, j] = np.bincount(bins, term, len(_CENTRES))
        term *= delta
    return sums


@dataclass(frozen=True)
class Bins:
    """The merged `moments` of the bins that hold a row. f is 1 at the end that it rises to."""

    centres: Floats
    sums: Floats

    @classmethod
    def of(cls, sums: Floats) -> "Bins":
        filled = sums[1, 0] > 0
        return cls(_CENTRES[filled], sums[:, :, filled])

    def _series(self, tables: Floats, t: ArrayLike) -> tuple[Floats, Floats]:
        """Σ f times the first table's values, and Σ f² times the second's."""
        rate = np.asarray(t, np.float64)[..., None]
        taylor = np.cumprod(np.where(_POWERS, rate / np.maximum(_POWERS, 1), 1), -1)
        # Past this the squares would be subnormal, which is slow, and they add nothing.
        heights = np.exp(np.maximum(rate * (self.centres - (rate > 0)), -345))
        first = np.vecdot(heights @ tables[0, :_ORDER].T, taylor)
        heights *= heights
        return first, np.vecdot(heights @ tables[1, :_ORDER].T, taylor * 2.0**_POWERS)

    def projection(self, t: ArrayLike) -> tuple[Floats, Floats]:
        """A/√B, and √B."""
        along, squares = self._series(self.sums, t)
        return along / (norm := np.sqrt(squares)), norm

    def explained(self, t: ArrayLike) -> Floats:
        return np.abs(self.projection(t)[0])

    def slope(self, t: float) -> float:
        """Has the sign of the derivative of A²/B."""
        times_s = (self.centres - (t > 0)) * self.sums[:, :-1] + self.sums[:, 1:]
        a, b = np.divide(self._series(times_s, t), self._series(self.sums, t))
        return float(a - b)

    def best(self, least: float) -> float | None:
        """The best t above `least`, or None if the fit only improves as t goes to its limit."""
        from scipy.optimize import brentq

        tried = np.append(max(least, _TRIED[0]), _TRIED[max(least, _TRIED[0]) < _TRIED])
        heights = self.explained(tried)
        peaks = (heights[1:-1] >= heights[:-2]) & (heights[1:-1] >= heights[2:])
        peaks &= heights[1:-1] > max(0.9 * heights.max(), heights[[0, -1]].max() * (1 + 1e-13))
        found = [
            brentq(self.slope, low, high, xtol=1e-17, disp=False)
            for low, high in zip(tried[:-2][peaks], tried[2:][peaks], strict=True)
            if self.slope(low) > 0 > self.slope(high)
        ]
        return max(found, key=lambda t: float(self.explained(t)), default=None)


@dataclass(frozen=True)
class Shape:
    """The solution's shape: (x/anchor)^rate or exp(rate·(x − anchor)), at most 1 over the data."""

    is_power: bool
    ends: tuple[float, float]  # the x where s is 0 and where it is 1
    t: float

    @cached_property
    def span(self) -> float:
        low, high = self.ends
        return math.log(high / low) if self.is_power else high - low

    @property
    def rate(self) -> float:
        return self.t / self.span

    @property
    def anchor(self) -> float:
        return self.ends[int(self.t > 0)]

    @property
    def origin(self) -> float:
        """How far u is, at the anchor, from where the curve equals b0."""
        return math.log(self.anchor) if self.is_power else self.anchor

    def tangent(self, x: Floats) -> Floats:
        """Two rows: the function, and its derivative in the rate."""
        distance = np.log(x / self.anchor) if self.is_power else x - self.anchor
        value = np.exp(self.rate * distance)
        return np.array([value, np.where(value == 0, 0, value * distance)])


@dataclass(frozen=True)
class TabulatedShape(Shape):
    """A shape without its bins, from which a small table's rows could be read back.

    It keeps the profile intervals at the usual levels instead.
    """

    profiles: Mapping[float, Floats | None]


@dataclass(frozen=True)
class Growth(Shape):
    """A shape with the sums that give the fit at any other rate."""

    bins: Bins
    least: float  # the lowest t allowed

    def best_b0(self, b1: float) -> tuple[float, float]:
        """The best b0 for another b1, and what the two add to the least residual sum."""
        t = b1 * self.span
        along, norm = self.bins.projection(t)
        with np.errstate(all="ignore"):
            added = self.bins.explained(self.t) ** 2 - along**2
            return self._b0(float(along / norm), t), float(added)

    def _b0(self, height: float, t: float) -> float:
        """From the curve's height at the end that it rises to."""
        other = replace(self, t=t)
        return float(height * np.exp(-other.rate * other.origin))

    def profile(self, margin: float) -> Floats | None:
        """The least b0 and b1, and the greatest, that add at most `margin`² to the residual sum.

        None for a fit so close that this is lost in rounding, where Wald's interval is the same.
        """
        top = float(self.bins.explained(self.t))
        if not (allowed := (margin / top) ** 2) > _ROUNDING:
            return None

        def room(t: ArrayLike) -> Floats:
            return allowed + (self.bins.explained(t) / top) ** 2 - 1

        def b0(t: float, sign: int) -> float:
            along, norm = self.bins.projection(t)
            a = (along + sign * top * math.sqrt(max(float(room(t)), 0))) / norm
            return self._b0(float(a), t)

        tried = _TRIED[self.least <= _TRIED]
        low = _edge(room, self.t, tried[tried < self.t][::-1], self.least)
        high = _edge(room, self.t, tried[tried > self.t], math.inf)
        with np.errstate(all="ignore"):
            ends = [_extreme(b0, low, high, sign) for sign in (-1, 1)]
        return np.array([ends, [low / self.span, high / self.span]]).T


def _edge(
    room: Callable[[ArrayLike], Floats], start: float, outwards: Floats, limit: float
) -> float:
    """Where `room` first turns negative on the way out from `start`."""
    from scipy.optimize import brentq

    path = np.append(start, outwards)
    if not (beyond := np.flatnonzero(room(path) < 0)).size:
        return limit
    inside, outside = path[beyond[0] - 1], path[beyond[0]]
    return float(brentq(lambda t: float(room(t)), inside, outside, xtol=1e-17, disp=False))


def _extreme(b0: Callable[[float, int], float], low: float, high: float, sign: int) -> float:
    """The greatest b0 along the region's upper edge, or the least along its lower one."""
    from scipy.optimize import minimize_scalar

    if not math.isfinite(high - low):
        return math.nan

    def lowered(angle: float) -> float:  # an edge is vertical at its ends in t, smooth in this
        return -sign * b0(low + (high - low) * math.sin(angle) ** 2, sign)

    angles = np.linspace(0, math.pi / 2, 33)
    best = int(np.argmin([lowered(angle) for angle in angles]))
    bounds = angles[max(best - 1, 0)], angles[min(best + 1, 32)]
    return -sign * float(minimize_scalar(lowered, bounds=bounds, options={"xatol": 1e-9}).fun)
