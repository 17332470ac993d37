"""The robust standard errors of fitted values."""

import numpy as np

from reta.data.columns import Floats
from reta.design.block import Block
from reta.estimate import Estimate
from reta.inference.combination import Combination
from reta.inference.grid import part_rows
from reta.inference.robust.sandwich import Sandwich


def fitted_errors(fit: Estimate, block: Block, sandwich: Sandwich) -> Floats:
    """One for each row of `block`, whose model matrix is formed: it is for a few rows."""
    rows = np.zeros((len(block), len(fit.design.names)))
    for part in fit.design.parts:
        rows[:, list(part.columns)] = part_rows(part, block)
    return Combination(fit, rows, 0.0, sandwich).se
