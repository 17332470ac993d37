"""The range of each input, read only when a column looks aliased or too large to square."""

import numpy as np

from reta.data.columns import Floats, Ints
from reta.design.block import Block
from reta.design.design import Design
from reta.design.sample import Sample
from reta.solve.basis import inputs_of

AS_IN_R = 1e-7  # a column with less than this share of its norm left over is aliased in R
ROUNDING = 1e-14  # and one with less than this holds only rounding error


def extents_of(sample: Sample) -> Floats:
    """The least and greatest value of each base, of the response, and of the weights."""
    ends = sample.reduce(_ends, lambda a, b: np.maximum(a, b))
    return np.asarray(ends * [-1, 1])


def _ends(block: Block) -> Floats:
    numbers, y, given = inputs_of(block, None)
    weights = np.ones(len(y)) if given is None else given
    columns = [*numbers, y, weights]
    if len(y) and not weights.all():
        columns = [column[weights > 0] for column in columns]
    return np.array([(-c.min(initial=np.inf), c.max(initial=-np.inf)) for c in columns])


def exponents_of(extents: Floats) -> Ints:
    """Powers of two that bring every input near 1. That of the weights is even, to have a root."""
    exponents: Ints = np.frexp(np.abs(extents).max(1))[1].astype(np.intp)
    exponents[-1] -= exponents[-1] % 2
    return exponents


def alias_shares(design: Design, extents: Floats | None) -> Floats:
    """The share of its norm that each column must keep, after the earlier ones, not to be aliased.

    It is R's, unless the column could never keep that much. A variable that covers a share ρ of its
    magnitude leaves at most about ρᵏ/4ᵏ⁻¹ in its k-th power (Chebyshev), so a timestamp or a high
    power is held to a thousandth of that instead. Until the extents are known, every numeric column
    is given the benefit of the doubt.
    """
    shares = np.full(len(design.names), AS_IN_R)
    if extents is None:
        shares[design.parts.numeric_columns] = ROUNDING
        return shares
    size = np.abs(extents).max(1)
    cover = (extents[:, 1] / 2 - extents[:, 0] / 2) / np.where(size > 0, size / 2, 1.0)
    for part in design.parts:
        if part.monomial:
            reach = np.minimum(cover[list(part.monomial)], 1).prod() / 4 ** (len(part.monomial) - 1)
            shares[list(part.columns)] = min(max(reach / 1000, ROUNDING), AS_IN_R)
    return shares
