"""A polars column of numbers that has nulls or several chunks, read where it lies.

polars fills nulls at several times the cost of a copy, and in threads of its own. So the values and
the bitmap of nulls are taken through Arrow's C interface.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reta.data.columns import Floats

# For each byte of a bitmap, what its eight values are multiplied by.
_FACTORS = np.where(np.arange(256)[:, None] >> np.arange(8) & 1, 1.0, np.nan)


class Chunks:
    """Views of each chunk's values, which are arbitrary where the column is null."""

    def __init__(self, series: pl.Series) -> None:
        from nanoarrow import c_array_stream

        self.dtype = np.dtype(str(series.dtype).lower())
        self._values: list[NDArray[Any]] = []
        self._validity: list[tuple[NDArray[np.uint8], int] | None] = []  # bits, and the first one
        for chunk in filter(len, c_array_stream(series)):
            view, first, stop = chunk.view(), chunk.offset, chunk.offset + len(chunk)
            self._values.append(np.frombuffer(view.buffer(1), self.dtype)[first:stop])
            valid = np.frombuffer(view.buffer(0), np.uint8)[first // 8 :]
            self._validity.append((valid, first % 8) if len(valid) else None)
        self._starts = [0, *accumulate(map(len, self._values))]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        """The values in their own type."""
        parts = [self._values[chunk][a:b] for chunk, a, b in self._spans(rows.start, rows.stop)]
        return np.concatenate(parts)

    @np.errstate(invalid="ignore")
    def copy_to(self, out: Floats, start: int) -> None:
        """Fill `out` with the rows from `start` on, with NaN for null."""
        for chunk, a, b in self._spans(start, start + len(out)):
            own, out = out[: b - a], out[b - a :]
            values, validity = self._values[chunk][a:b], self._validity[chunk]
            if validity is None:
                own[:] = values
                continue
            first = validity[1] + a
            factors = _FACTORS.take(validity[0][first // 8 : (first + b - a + 7) // 8], 0)
            np.multiply(values, factors.ravel()[first % 8 : first % 8 + b - a], out=own)

    def _spans(self, start: int, stop: int) -> Iterator[tuple[int, int, int]]:
        """Each chunk that holds some of these rows, and where they start and stop in it."""
        chunk, starts = bisect_right(self._starts, start) - 1, self._starts
        while start < stop:
            end = min(stop, starts[chunk + 1])
            yield chunk, start - starts[chunk], end - starts[chunk]
            chunk, start = chunk + 1, end
