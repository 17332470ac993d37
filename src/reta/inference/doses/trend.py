"""A quantitative factor's sum of squares, split into polynomial parts.

The contrasts are orthogonal under the covariance of the adjusted means. So each part is what its
power adds to the lower ones, whatever the spacing, the replication or the covariates, and in a
balanced trial they are the textbook's orthogonal polynomials.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral

import numpy as np

from reta.data.columns import Floats
from reta.inference.combination import Combination, WaldTest
from reta.inference.doses.curve import ROUNDING, DoseCurve, powers
from reta.inference.doses.study import DoseStudy, Group
from reta.inference.submodel import norm
from reta.messages import ModelError, _

PARTS = ("linear", "quadratic", "cubic", "quartic", "quintic")
DEVIATIONS = "deviations"


@dataclass(frozen=True, eq=False)
class GroupTrend:
    """One group's means at the `doses` that it has. `asked` is the degree, if one was chosen."""

    group: Group
    doses: Floats
    means: Combination
    asked: int | None
    alpha: float

    @cached_property
    def _factored(self) -> tuple[Floats, Floats]:
        """A contrast of the means for each degree, and the triangle that turns them into powers."""
        whitening = np.linalg.inv(np.linalg.qr(self.means.directions.T).R.T)
        basis = powers(self.doses, *self._ends, min(len(self.doses) - 1, len(PARTS)))
        q, triangle = np.linalg.qr(whitening @ basis, "complete")
        return q.T @ whitening, triangle

    @property
    def _ends(self) -> tuple[float, float]:
        return float(self.doses.min()), float(self.doses.max())

    def _test(self, first: int, last: int) -> WaldTest:
        test = self.means.combined(self._factored[0][first : last + 1]).joint()
        if self._effects[first - 1 : last].any():
            return test
        return replace(test, sum_sq=0.0, f=0 * test.f)

    @cached_property
    def _effects(self) -> Floats:
        """Of each degree from the first. Where the means lie on a polynomial, the rest are zero."""
        effects = self.means.combined(self._factored[0][1:]).value
        return np.where(np.abs(effects) < ROUNDING * norm(effects), 0.0, effects)

    @property
    def split(self) -> int:
        """The highest degree that has a part of its own."""
        return min(self.asked or 2, len(self.doses) - 1)

    @cached_property
    def whole(self) -> WaldTest:
        return self._test(1, len(self.doses))

    @cached_property
    def parts(self) -> dict[str, WaldTest]:
        found = {PARTS[power - 1]: self._test(power, power) for power in range(1, self.split + 1)}
        if self.split < len(self.doses) - 1:
            found[DEVIATIONS] = self._test(self.split + 1, len(self.doses))
        return found

    @cached_property
    def degree(self) -> int:
        """The one asked for, or else the highest whose part is significant, which may be 0."""
        if self.asked:
            return self.split
        # A part that cannot be tested is kept, for nothing says that it is absent.
        tests = enumerate((self.parts[name] for name in PARTS[: self.split]), 1)
        kept = (n for n, test in tests if test.sum_sq and not test.p >= self.alpha)
        return max(kept, default=0)

    def curve_of(self, degree: int) -> DoseCurve:
        contrasts, triangle = self._factored
        own = slice(degree + 1)
        weights = np.asarray(np.linalg.solve(triangle[own, own], contrasts[own]))
        return DoseCurve(self.means.combined(weights), *self._ends)

    @cached_property
    def curve(self) -> DoseCurve:
        return self.curve_of(self.degree)

    @cached_property
    def r_squared(self) -> float:
        """The equation's share of the dose's sum of squares."""
        total = norm(self._effects)
        return (norm(self._effects[: self.degree]) / total) ** 2 if total else math.nan


def trends(study: DoseStudy, degree: object) -> list[GroupTrend]:
    """A group is left out if fewer than two of its means can be estimated."""
    doses = _doses(study)
    asked, order, found = _checked_degree(degree, study.name, len(doses)), np.argsort(doses), []
    for group in study.groups:
        means = study.at(order.astype(np.float64), group)
        if (kept := np.flatnonzero(means.estimable)).size > 1:
            means = means.combined(np.eye(len(doses))[kept])
            if np.linalg.matrix_rank(means.directions) == len(kept):
                found.append(GroupTrend(group, doses[order][kept], means, asked, study.alpha))
    if not found:
        message = _(
            "The means of {name} cannot be estimated, because some combinations of levels have no"
            " observation. Leave their interaction out of the formula, or name the other factor in"
            " by."
        )
        raise ModelError(message.format(name=study.name))
    return found


def _doses(study: DoseStudy) -> Floats:
    if not study.dose.levels:
        message = _(
            "{name} is a number in this model, and a trend splits a factor. Write factor({term}) in"
            " place of every term in {name}. For the maximum or minimum of a quadratic, use optimum"
            " (--optimum in the command)."
        )
        raise ModelError(message.format(name=study.name, term=study.dose.expr))
    return study.amounts


def _checked_degree(degree: object, name: str, count: int) -> int | None:
    if degree is None:
        return None
    most = min(count - 1, len(PARTS))
    if isinstance(degree, bool) or not isinstance(degree, Integral) or not 1 <= int(degree) <= most:
        message = _(
            "With the {count} levels of {name}, degree must be a whole number from 1 to {most}, not"
            " {degree!r}."
        )
        raise ModelError(message.format(count=count, name=name, most=most, degree=degree))
    return int(degree)
