"""The symbols of a worksheet, and the model's own figures under them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reta.data.columns import Floats
from reta.document.maths import Math, bar, hat, name, sym, total
from reta.fit import Fit
from reta.inference.goodness import explained_norm
from reta.inference.interpretation.rounding import readable_coef
from reta.inference.interpretation.tally import Tally
from reta.messages import pgettext
from reta.prose.by_hand.sheet import Quantity

X, Y, W, E = (sym(letter)["i"] for letter in "xywe")
FITTED = hat("y")["i"]


@dataclass(frozen=True)
class Figures:
    """`columns` are those of the model matrix that have a coefficient."""

    fit: Fit
    columns: list[int]
    rows: Tally

    @property
    def is_weighted(self) -> bool:
        return self.fit.design.request.weights is not None

    @property
    def has_intercept(self) -> bool:
        return self.fit.formula.intercept

    @property
    def indices(self) -> range:
        """The subscript of each coefficient. Only an intercept is β₀."""
        first = int(not self.has_intercept)
        return range(first, first + len(self.columns))

    def weighted(self, term: Math) -> Math:
        return W @ term if self.is_weighted else term

    def sum_of(self, term: Math, value: float) -> Quantity:
        return Quantity(total(self.weighted(term)), float(value))

    @cached_property
    def n(self) -> Quantity:
        return Quantity(sym("n"), self.fit.nobs)

    @cached_property
    def weight(self) -> Quantity:
        """What a sum is divided by to give a mean."""
        return Quantity(total(W), float(self.rows.sums[0, 0])) if self.is_weighted else self.n

    @cached_property
    def sum_y(self) -> Quantity:
        return self.sum_of(Y, self.rows.sums[0, -1])

    @cached_property
    def mean_y(self) -> Quantity:
        return Quantity(bar("y"), self.sum_y.value / self.weight.value)

    @cached_property
    def coefficients(self) -> list[Quantity]:
        values = readable_coef(self.fit)[self.columns].tolist()
        return [Quantity(hat("β")[j], b) for j, b in zip(self.indices, values, strict=True)]

    @cached_property
    def residual_ss(self) -> Quantity:
        return Quantity(name(pgettext("symbol", "SSRes")), self.fit.solution.residual_norm**2)

    @cached_property
    def model_ss(self) -> Quantity:
        explained = explained_norm(self.fit)
        is_noise = explained < 1e-14 * self.fit.solution.residual_norm
        return Quantity(name(pgettext("symbol", "SSMod")), 0.0 if is_noise else explained**2)

    @cached_property
    def total_ss(self) -> Quantity:
        value = self.model_ss.value + self.residual_ss.value
        return Quantity(name(pgettext("symbol", "SSTot")), value)

    @cached_property
    def sigma(self) -> Quantity:
        return Quantity(hat("σ"), self.fit.sigma)

    @property
    def total_term(self) -> Math:
        """A row's part of the total sum of squares."""
        return (Y - bar("y")) ** 2 if self.has_intercept else Y**2

    @property
    def y_deviations(self) -> Floats:
        return deviations(self.rows.y, self.mean_y.value if self.has_intercept else 0.0)


def deviations(values: Floats, centre: Floats | float) -> Floats:
    """`values` less `centre`, with zero for what is only the centre's last digit."""
    differences = values - centre
    return np.where(np.abs(differences) <= 1e-15 * np.abs(centre), 0.0, differences)
