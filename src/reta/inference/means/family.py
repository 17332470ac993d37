"""The comparisons among one family of means: adjusted p-values, intervals, letters and F."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from scipy.special import stdtrit

from reta.data.collation import folded
from reta.data.columns import Floats, Ints, Mask
from reta.inference.combination import Combination, TTests, WaldTest
from reta.inference.means.largest import LargestT, among_correlated, among_pairs
from reta.inference.means.letters import letters_of
from reta.inference.means.scott_knott import clusters
from reta.messages import ModelError, _, listing

Procedure = Literal["tukey", "scott-knott", "dunnett", "holm", "bonferroni", "none"]
_SPELLINGS: dict[str, Procedure] = {name.replace("-", ""): name for name in get_args(Procedure)}
_SPELLINGS |= {"sk": "scott-knott", "hsd": "tukey"}
_SPELLINGS |= dict.fromkeys(("unadjusted", "lsd", "t", "nenhum"), "none")


def procedure_of(test: object) -> Procedure:
    if procedure := _SPELLINGS.get("".join(filter(str.isalnum, folded(str(test))))):
        return procedure
    message = _("There is no test {test!r}. The choices are {choices}.")
    raise ModelError(message.format(test=test, choices=listing(get_args(Procedure))))


@dataclass(frozen=True, eq=False)
class Family:
    """Means that are compared with each other, or each with the one at the place `control`.

    With `sign` −1 the lowest is lettered first, as for the means of 1/y.
    """

    means: Combination
    procedure: Procedure
    alpha: float
    control: int | None = None
    sign: int = 1

    def __len__(self) -> int:
        return len(self.means.matrix)

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """The places of the first and second of each pair."""
        if self.control is None:
            first, second = np.triu_indices(len(self), 1)
            return first, second
        return np.delete(np.arange(len(self)), self.control), np.full(len(self) - 1, self.control)

    def _less(self, reference: int, others: Ints) -> Combination:
        unit = np.eye(len(self))
        return self.means.combined(unit[others] - unit[reference])

    @cached_property
    def differences(self) -> TTests:
        if self.control is None:
            return self.means.differences()
        return self._less(self.control, self.pairs[0]).t_tests()

    @cached_property
    def tested(self) -> Mask:
        """The pairs that can be tested. Only those count in an adjustment."""
        return np.isfinite(self.differences.t)

    @property
    def lacks_errors(self) -> bool:
        """Whether a difference is estimated but has no error, unless the model makes it zero."""
        return bool((np.abs(self.differences.value[~self.tested]) > 0).any())

    @cached_property
    def _largest(self) -> LargestT | None:
        """None where each p comes from Student's t alone."""
        first, second = (places[self.tested] for places in self.pairs)
        if len(first) < 2 or self.procedure not in ("tukey", "dunnett"):
            return None
        if self.control is None:
            return among_pairs(int(np.count_nonzero(np.bincount(np.append(first, second)))))
        se = self.differences.se[self.tested]
        rows = (np.eye(len(self))[first] - np.eye(len(self))[self.control]) / se[:, None]
        return among_correlated(self.means.combined(rows).covariance)

    @cached_property
    def _by_df(self) -> list[tuple[float, Ints]]:
        """The tested pairs, grouped by their degrees of freedom."""
        places = np.flatnonzero(self.tested)
        df = self.differences.df[places].round(8)
        return [(float(each), places[df == each]) for each in np.unique(df)]

    @cached_property
    def p(self) -> Floats:
        found, count = np.full(len(self.tested), np.nan), np.count_nonzero(self.tested)
        if self._largest is not None:
            for df, places in self._by_df:
                found[places] = self._largest.p(self.differences.t[places], df)
        elif self.procedure == "holm":
            order = np.argsort(self.differences.p)[:count]
            found[order] = np.maximum.accumulate(
                self.differences.p[order] * np.arange(count, 0, -1)
            )
        elif self.procedure != "scott-knott":
            found = self.differences.p * (count if self.procedure == "bonferroni" else 1)
        return np.asarray(np.minimum(found, 1))

    @cached_property
    def margins(self) -> Floats:
        """Half of each difference's interval. Holm's procedure has none, and takes Bonferroni's."""
        critical = np.full(len(self.tested), np.nan)
        count = 1 if self.procedure == "none" else np.count_nonzero(self.tested)
        for df, places in self._by_df:
            if self._largest is not None:
                critical[places] = self._largest.critical(self.alpha, df)
            elif self.procedure != "scott-knott":
                critical[places] = -stdtrit(df, self.alpha / (2 * count))
        return np.asarray(critical * self.differences.se)

    @property
    def least_difference(self) -> float:
        """The minimum significant difference: NaN unless one number decides every pair."""
        margins = self.margins[self.tested]
        if self.procedure == "holm" or not len(margins):
            return math.nan
        return float(margins[0]) if np.ptp(margins) <= 1e-7 * margins[0] else math.nan

    def _square(self, by_pair: Floats | Mask) -> Floats:
        square = np.zeros((len(self), len(self)))
        square[self.pairs] = by_pair
        return square + square.T

    @cached_property
    def ranking(self) -> Ints:
        """The places of the means that can be estimated, from the highest."""
        places = np.flatnonzero(self.means.estimable)
        values = self.sign * self.means.value[places]
        return places[np.argsort(-values, kind="stable")]

    @cached_property
    def letters(self) -> dict[int, tuple[int, ...]]:
        """By the place of each mean that has any: one must be tested against all the others."""
        if self.control is not None:
            return {}
        order = self.ranking
        untested = self._square(~self.tested)[np.ix_(order, order)] > 0
        while untested.any():
            rest = np.arange(len(order)) != untested.sum(0).argmax()
            order, untested = order[rest], untested[np.ix_(rest, rest)]
        if len(order) < 2:
            return {}
        among = np.ix_(order, order)
        if self.procedure == "scott-knott":
            se, df = (self._square(e)[among] for e in (self.differences.se, self.differences.df))
            groups = clusters(self.sign * self.means.value[order], se, df, self.alpha)
            return {place: (group,) for place, group in zip(order.tolist(), groups, strict=True)}
        found = letters_of(self._square(self.p)[among] < self.alpha)
        return dict(zip(order.tolist(), found, strict=True))

    @cached_property
    def equality(self) -> WaldTest | None:
        """The F test that the means are equal, as far as their differences can be estimated."""
        first, second = np.triu_indices(len(self), 1)
        every = self.differences if self.control is None else self.means.differences()
        estimable = np.flatnonzero(np.isfinite(every.value))
        # Each mean less the first one that it can be compared with spans all the differences.
        later, earliest = np.unique(second[estimable], return_index=True)
        unit = np.eye(len(self))
        return joint_test(self.means.combined(unit[later] - unit[first[estimable[earliest]]]))


def joint_test(rows: Combination) -> WaldTest | None:
    """The test that estimable combinations are zero, less those that follow from the others."""
    sizes = np.hypot.reduce(rows.directions, 1, initial=0)
    if not (used := np.flatnonzero(sizes > 0)).size:
        return None
    from scipy.linalg import qr

    triangle, order = qr((rows.directions[used] / sizes[used, None]).T, mode="r", pivoting=True)
    independent = used[order[: np.count_nonzero(np.abs(triangle.diagonal()) > 1e-8)]]
    return rows.combined(np.eye(len(sizes))[independent]).joint()
