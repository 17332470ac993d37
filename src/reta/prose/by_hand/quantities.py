"""The symbols of a worksheet, and the model's own figures under them."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from reta.data.columns import Floats
from reta.document.maths import Math, bar, hat, name, sym, total
from reta.estimate import Estimate
from reta.inference.given_sums import GivenSums
from reta.inference.goodness import explained_norm
from reta.inference.interpretation.rounding import readable_coef
from reta.inference.interpretation.row_sums import RowSums, row_sums
from reta.messages import pgettext
from reta.prose.by_hand.sheet import MOST_DIGITS, Quantity, asked_digits, given

X, Y, W, E = (sym(letter)["i"] for letter in "xywe")
FITTED = hat("y")["i"]
MOST_COEFFICIENTS = 10


@dataclass(frozen=True)
class LineSums:
    """The sums that the steps of a simple regression use. Through the origin, there is no mean."""

    sxx: Quantity
    sxy: Quantity
    mean_x: Quantity | None


def standard_error(symbol: Math) -> Math:
    return name(pgettext("symbol", "SE"))(symbol)


def centred(letters: str) -> Math:
    return sym("S")[name(letters)]


@dataclass(frozen=True)
class Quantities:
    """The figures that several steps of a worksheet share. `sums` were given in place of rows."""

    fit: Estimate
    sums: GivenSums | None = None

    @cached_property
    def columns(self) -> list[int]:
        """Those of the model matrix that have a coefficient."""
        return [int(column) for column in np.flatnonzero(self.fit.solution.kept)]

    @property
    def is_written_out(self) -> bool:
        return len(self.columns) <= MOST_COEFFICIENTS

    @cached_property
    def rows(self) -> RowSums:
        return row_sums(self.fit.with_rows(), self.columns if self.is_written_out else [])

    @cached_property
    def line(self) -> LineSums | None:
        """None unless there is one predictor."""
        if len(self.columns) - self.has_intercept != 1:
            return None
        if not self.has_intercept:
            sums = self.rows.sums
            return LineSums(self.sum_of(X**2, sums[1, 1]), self.sum_of(X @ Y, sums[1, 2]), None)
        if self.sums:
            mean, xx, xy = map(float, (self.sums.mean_x, self.sums.sxx, self.sums.sxy))
        else:
            # The slope's standard error is σ / √Sxx, so the model holds Sxx with all its digits.
            xx = float(self.fit.solution.spread[self.columns[1]]) ** -2
            mean, xy = self.rows.sums[0, 2] / self.weight.value, self.coefficients[1].value * xx
        sxx, sxy = self.known("sxx", centred("xx"), xx), self.known("sxy", centred("xy"), xy)
        return LineSums(sxx, sxy, self.known("mean_x", bar("x"), mean))

    def known(self, key: str, symbol: Math, value: float) -> Quantity:
        """A figure that an exercise may have given under `key`, and then keeps its digits."""
        if self.sums and key in self.sums.given:
            return given(symbol, float(self.sums.given[key]))
        return Quantity(symbol, float(value))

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
        return Quantity(total(self.weighted(term)), float(value), is_data=True)

    @cached_property
    def n(self) -> Quantity:
        return given(sym("n"), self.fit.nobs)

    @cached_property
    def weight(self) -> Quantity:
        """What a sum is divided by to give a mean."""
        if not self.is_weighted:
            return self.n
        return Quantity(total(W), float(self.rows.sums[0, 0]), is_data=True)

    @cached_property
    def sum_y(self) -> Quantity:
        return self.sum_of(Y, self.rows.sums[0, -1])

    @cached_property
    def mean_y(self) -> Quantity:
        value = float(self.sums.mean_y) if self.sums else self.sum_y.value / self.weight.value
        return self.known("mean_y", bar("y"), value)

    @cached_property
    def syy(self) -> Quantity:
        return self.known("syy", centred("yy"), self.total_ss.value)

    @cached_property
    def inverse(self) -> list[list[Quantity]]:
        """The entries of (XᵀX)⁻¹."""
        root = self.fit.solution.root[self.columns]
        values, sizes = root @ root.T, np.linalg.norm(root, axis=1)
        values = np.where(np.abs(values) <= 1e-13 * np.outer(sizes, sizes), 0.0, values)
        return [
            [
                Quantity(sym("c")[name(f"{j}{k}" if max(j, k) < 10 else f"{j},{k}")], value)
                for k, value in zip(self.indices, line, strict=True)
            ]
            for j, line in zip(self.indices, values.tolist(), strict=True)
        ]

    @cached_property
    def errors(self) -> list[Quantity]:
        """The standard error of each coefficient."""
        values = (self.fit.sigma * self.fit.solution.spread[self.columns]).tolist()
        pairs = zip(self.coefficients, values, strict=True)
        return [Quantity(standard_error(b.symbol), value) for b, value in pairs]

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

    def align_sums_of_squares(self) -> None:
        """With few digits asked for, give the three the decimal places at which they add up."""
        parts = self.model_ss, self.residual_ss, self.total_ss
        if not asked_digits() or not all(part.value for part in parts):
            return
        sizes = [Decimal(part.value).adjusted() for part in parts]
        for least in range(self.total_ss.least, MOST_DIGITS + 1):
            digits = [least - sizes[2] + size for size in sizes]
            model, left, whole = map(Quantity.to, parts, digits)
            if model + left == whole:
                for part, count in zip(parts, digits, strict=True):
                    part.least = max(part.least, count)
                return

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
