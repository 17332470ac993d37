"""The errors of a model with strata: a sum of their mean squares, on Satterthwaite's (1946) df."""

import math
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Floats
from reta.inference.robust.sandwich import Product, Sandwich, by_row

_NEGLIGIBLE = 1e-11  # a stratum's share of a variance that is only rounding error


@dataclass(frozen=True, eq=False)
class Stratum:
    """The differences among plots of one size: the terms that they estimate, and their residual."""

    name: str
    terms: tuple[tuple[str, int, float], ...]  # each one's label, df and root sum of squares
    df: int
    residual_norm: float
    share: Floats | None  # what its mean square multiplies in the effects' covariance, if it has df

    @property
    def sigma(self) -> float:
        return self.residual_norm / math.sqrt(self.df) if self.df else math.nan


@dataclass(frozen=True)
class StrataSandwich(Sandwich):
    """The covariance of the effects when plots of each size have their own error."""

    strata: tuple[Stratum, ...] = ()

    @classmethod
    def of(
        cls, strata: tuple[Stratum, ...], blind: Floats | None, sigma: float
    ) -> "StrataSandwich":
        """`sigma` is that of the pooled residual, which is the unit of every meat."""
        errors = [(each, each.share) for each in strata if each.share is not None]
        meat = np.sum([(each.sigma / (sigma or 1)) ** 2 * share for each, share in errors], axis=0)
        return cls(meat, min(each.df for each, _share in errors), blind, None, strata)

    def dfs(self, directions: Floats, product: Product = by_row) -> Floats:
        errors = [(each, each.share) for each in self.strata if each.share is not None]
        directions = directions / (np.nanmax(np.abs(directions), initial=0) or 1)
        shares = np.array([product(directions @ share, directions) for _each, share in errors])
        shares[np.abs(shares) <= _NEGLIGIBLE * np.abs(shares).sum(0)] = 0
        df, sigma = np.array([[each.df, each.sigma] for each, _share in errors]).T
        parts = shares * ((sigma / (sigma.max() or 1)) ** 2)[:, None]
        with np.errstate(all="ignore"):
            combined = parts.sum(0) ** 2 / (parts**2 / df[:, None]).sum(0)
        is_one = np.count_nonzero(shares, axis=0) == 1
        return np.asarray(np.where(is_one, df[np.abs(shares).argmax(0)], combined))

    def joint_df(self, directions: Floats) -> float:
        """The least among the uncorrelated contrasts. Those of a term or a slice all agree."""
        axes = np.linalg.eigh(self.between(directions)).eigenvectors
        return float(self.dfs(axes.T @ directions).min())
