"""A model's coefficients under sum-to-zero contrasts, without fitting it again.

Both codings describe the same function of the factors, so their coefficients follow from one
another wherever the two are made to agree: at one combination of levels for each column.
"""

from dataclasses import replace

import numpy as np

from reta.data.columns import Floats, Ints
from reta.design.block import Block
from reta.design.design import Design
from reta.design.parts import Categorical, Part, lay_out
from reta.inference.grid import part_rows
from reta.inference.variants import additive_factors

_PROBES = 32  # further combinations of levels, at which the two must then agree as well


def to_sum_contrasts(design: Design) -> Floats | None:
    """The matrix that turns the coefficients into those of sum-to-zero contrasts.

    None if the contrasts change the model itself, as when an interaction lacks one of its margins.
    A factor in no interaction keeps its own coefficients, whose test is the same under any coding,
    and only gives its mean to the intercept.
    """
    variables = {
        variable: replace(kind, contrasts="sum") if isinstance(kind, Categorical) else kind
        for variable, kind in design.variables.items()
    }
    recoded = lay_out(design.formula, variables)[0]
    sizes = [len(factor.levels) for factor in design.factors.values()]
    probes = np.random.default_rng(0).integers(sizes, size=(_PROBES, len(sizes)))
    matrix = np.zeros((len(design.names), len(design.names)))
    alone = {span.start for span in additive_factors(design).values()}
    for part in (part for part in design.parts if part.columns[0] in alone):
        (coding,) = part.codings
        matrix[0, part.columns] = coding.to_columns(np.full(coding.levels, 1 / coding.levels), 0)
        matrix[part.columns, part.columns] = 1
    for monomial in {part.monomial for part in design.parts}:
        old, new = (
            [p for p in parts if p.monomial == monomial and p.columns[0] not in alone]
            for parts in (design.parts, recoded)
        )
        codes = np.vstack([*(_own_levels(part, len(sizes)) for part in old), probes])
        ones = np.ones(len(codes))
        block = Block(
            range(len(codes)), 0, np.empty((0, len(codes))), list(codes.T), ones, None, None, {}
        )
        before, after = (
            np.hstack([part_rows(replace(part, monomial=()), block) for part in parts])
            for parts in (old, new)
        )
        try:
            change = np.linalg.solve(after[:-_PROBES], before[:-_PROBES])
        except np.linalg.LinAlgError:
            return None
        if not np.allclose(after[-_PROBES:] @ change, before[-_PROBES:], 0, 1e-8):
            return None
        columns = [column for part in old for column in part.columns]
        matrix[np.ix_(columns, columns)] = change
    return matrix


def _own_levels(part: Part, factors: int) -> Ints:
    """For each column, the levels whose treatment dummy it would be. Other factors are at 0."""
    codes = np.zeros((len(part.columns), factors), np.intp)
    rest = np.arange(len(part.columns))
    for coding in part.codings:
        rest, own = np.divmod(rest, coding.width)
        codes[:, coding.factor] = own + coding.levels - coding.width
    return codes
