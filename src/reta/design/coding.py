"""How a factor's levels become columns: contrasts, or one dummy for each level."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reta.data.columns import Floats
from reta.messages import DataError, _, listing

CONTRASTS = ("treatment", "sum", "helmert", "poly")


def contrast_kind(name: object) -> str:
    """One of CONTRASTS, from that name or R's, such as "contr.sum"."""
    kind = str(name).lower().removeprefix("contr.").replace("polynomial", "poly")
    if kind not in CONTRASTS:
        message = _("There are no {name!r} contrasts. The choices are {choices}.")
        raise DataError(message.format(name=name, choices=listing(CONTRASTS)))
    return kind


@dataclass(frozen=True)
class Coding:
    """The contrasts of one factor in one term."""

    factor: int  # its place in a block's codes
    levels: int
    kind: str  # one of CONTRASTS, or "full"

    @property
    def width(self) -> int:
        return self.levels - (self.kind != "full")

    @property
    def is_indicator(self) -> bool:
        """Whether each column is one level's dummy, so that no matrix is needed."""
        return self.kind in ("full", "treatment")

    def suffixes(self, levels: tuple[str, ...]) -> tuple[str, ...]:
        if self.is_indicator:
            return levels[-self.width :]
        if self.kind == "poly":
            return (".L", ".Q", ".C", *(f"^{k}" for k in range(4, self.levels)))[: self.width]
        return tuple(map(str, range(1, self.levels)))

    @cached_property
    def matrix(self) -> Floats:
        """A row for each column, with its value at each level."""
        if self.kind == "poly":
            return _orthonormal_polynomials(self.levels)
        if self.is_indicator:
            return np.eye(self.width, self.levels, self.levels - self.width)
        if self.kind == "sum":
            return np.column_stack([np.eye(self.width), -np.ones(self.width)])
        steps = np.arange(1.0, self.levels)[:, None]
        return steps * np.eye(self.width, self.levels, 1) - np.tri(self.width, self.levels)

    def to_columns(self, by_level: Floats, axis: int) -> Floats:
        """Sums over each level's rows, as sums weighted by each column."""
        moved = np.moveaxis(by_level, axis, -1)
        coded = moved[..., -self.width :] if self.is_indicator else moved @ self.matrix.T
        return np.moveaxis(coded, -1, axis)

    def to_levels(self, by_column: Floats, axis: int) -> Floats:
        """Coefficients of the columns, as their combined value at each level."""
        if self.is_indicator:
            padding = [(0, 0)] * by_column.ndim
            padding[axis] = (self.levels - self.width, 0)
            return np.pad(by_column, padding)
        return np.moveaxis(np.moveaxis(by_column, axis, -1) @ self.matrix, -1, axis)


def _orthonormal_polynomials(levels: int) -> Floats:
    """Arnoldi's iteration on equally spaced scores, which stays orthogonal at any degree."""
    scores = np.linspace(-1.0, 1.0, levels)
    rows = np.full((levels, levels), levels**-0.5)
    for degree in range(1, levels):
        row = scores * rows[degree - 1]
        for _twice in range(2):
            row -= (rows[:degree] @ row) @ rows[:degree]
        row = (row + (-1) ** degree * row[::-1]) / 2  # exactly odd or even
        rows[degree] = row / np.linalg.norm(row)
    return rows[1:]
