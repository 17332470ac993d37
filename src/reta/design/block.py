"""The usable rows of a batch, as numbers and codes. No model matrix is built."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reta.data.columns import Column, Floats, Ints, equal_runs


@dataclass(slots=True)
class Block:
    """Some usable rows, as the numbers and codes that the design's columns are made of."""

    rows: range | Ints  # each row's 0-based number in the source
    missing: int  # rows left out for a missing value
    numbers: Floats  # a row for each of the design's bases
    codes: list[Ints]  # one for each of its factors
    y: Floats  # the response, before any offset is taken from it
    offset: Floats | None
    weights: Floats | None
    columns: dict[str, Column]  # further columns of the data that were asked for
    ranges: tuple[list[float], list[float]] | None = None  # lows and highs: the bases', then y's
    # If they may be overwritten: a spare row, `numbers`, `y` and perhaps another spare. It may be
    # longer than the block.
    scratch: Floats | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def index(self) -> Ints:
        rows = self.rows
        return np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows

    def pieces(self, most: int) -> Iterator["Block"]:
        """Equal runs of at most `most` rows, and always at least one."""
        if len(self) <= most:
            yield self
            return
        for cut in equal_runs(len(self), most):
            yield Block(
                self.rows[cut],
                0 if cut.start else self.missing,
                self.numbers[:, cut],
                [codes[cut] for codes in self.codes],
                self.y[cut],
                None if self.offset is None else self.offset[cut],
                None if self.weights is None else self.weights[cut],
                {name: column[cut] for name, column in self.columns.items()},
            )
