"""A polynomial in the dose, and the vertex of a quadratic with Fieller's (1954) interval."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike

from reta.data.columns import Floats
from reta.inference.combination import Combination
from reta.inference.distributions import t_critical

ROUNDING = 1e-14  # a part this far below the whole is only its rounding error


@dataclass(frozen=True)
class Vertex:
    """The dose where a quadratic turns. An interval that the data cannot bound is infinite."""

    dose: float
    se: float  # by the delta method
    lwr: float
    upr: float
    fit: float
    kind: str | None  # "maximum" or "minimum", and None if there is no turn to find


NO_VERTEX = Vertex(math.nan, math.nan, math.nan, math.nan, math.nan, None)


def powers(doses: ArrayLike, low: float, high: float, degree: int) -> Floats:
    """Those of the dose once it is moved to run from −1 to 1, where they lose no digits."""
    centred = (np.atleast_1d(doses) - (low / 2 + high / 2)) / (high / 2 - low / 2)
    return np.vander(centred, degree + 1, increasing=True)


@dataclass(frozen=True, eq=False)
class DoseCurve:
    """A polynomial over the doses from `low` to `high`, with a row of `terms` for each power."""

    terms: Combination
    low: float
    high: float

    @property
    def degree(self) -> int:
        return len(self.terms.matrix) - 1

    def at(self, doses: ArrayLike) -> Combination:
        return self.terms.combined(powers(doses, self.low, self.high, self.degree))

    @cached_property
    def coef(self) -> Floats:
        """Those of 1, x, x² and so on."""
        raw = Polynomial(self.terms.value, domain=[self.low, self.high]).convert().coef
        sizes = np.abs(raw) * max(-self.low, self.high) ** np.arange(len(raw))
        raw[sizes < ROUNDING * sizes.max()] = 0
        return np.pad(raw, (0, self.degree + 1 - len(raw)))

    def vertex(self, level: float) -> Vertex:
        """The interval holds each dose at which the slope does not differ from zero."""
        _constant, slope, bend = self.terms.value.tolist()
        if not (self.terms.estimable.all() and abs(bend) > 1e-12 * abs(self.terms.value).max()):
            return NO_VERTEX
        turn, half = -slope / (2 * bend), self.high / 2 - self.low / 2
        # The slope at the turn, and its rate of change, both over that rate: 0 and 1.
        ratios = self.terms.combined(np.array([[0, 1, 2 * turn], [0, 0, 2]]) / (2 * bend))
        tests = ratios.t_tests()
        spread = t_critical(level, tests.df[0]) ** 2 * ratios.covariance
        dose, ends = self.low + half * (turn + 1), [-math.inf, math.inf]
        if abs(dose) < ROUNDING * half:
            dose = 0.0
        if np.isnan(tests.se).any():
            ends = [math.nan, math.nan]
        elif (room := 1 - spread[1, 1]) > 0:
            reach = math.sqrt(max(spread[0, 1] ** 2 + room * spread[0, 0], 0))
            ends = [float(dose + half * (spread[0, 1] + each) / room) for each in (-reach, reach)]
        fit, kind = float(self.at(dose).value[0]), "maximum" if bend < 0 else "minimum"
        return Vertex(dose, float(half * tests.se[0]), ends[0], ends[1], fit, kind)
