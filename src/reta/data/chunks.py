"""A polars column of numbers that has nulls or several chunks, read where it lies.

polars fills nulls at several times the cost of a copy, and in threads of its own. So the values and
the bitmap of nulls are taken through Arrow's C interface.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reta.data.columns import Floats

Bits: TypeAlias = NDArray[np.uint8]  # eight rows to a byte, the first in its lowest bit


class Chunks:
    """Views of each chunk's values, which are arbitrary where `present` has a zero."""

    def __init__(self, series: pl.Series) -> None:
        from nanoarrow import c_array_stream

        self.dtype = np.dtype(str(series.dtype).lower())
        chunks = [chunk.view() for chunk in c_array_stream(series) if len(chunk)]
        self._values = [
            np.frombuffer(each.buffer(1), self.dtype)[each.offset :][: each.length]
            for each in chunks
        ]
        self._starts = [0, *accumulate(map(len, self._values))]
        self.present = _joined_bitmaps(chunks) if series.null_count() else None

    def __len__(self) -> int:
        return self._starts[-1]

    def pieces(self, start: int, stop: int) -> list[NDArray[Any]]:
        """The values of these rows, in at least one piece."""
        starts = self._starts
        own = range(bisect_right(starts, start) - 1, bisect_left(starts, stop))
        found = [self._values[i][max(start - starts[i], 0) : stop - starts[i]] for i in own]
        return found or [np.empty(0, self.dtype)]


def _joined_bitmaps(chunks: list[Any]) -> Bits:
    bitmaps = [np.frombuffer(each.buffer(0), np.uint8) for each in chunks]
    if len(chunks) == 1 and not chunks[0].offset:
        return bitmaps[0]
    flags = [
        np.unpackbits(bits[each.offset // 8 :], bitorder="little")[each.offset % 8 :][: each.length]
        if len(bits)
        else np.ones(each.length, np.uint8)
        for each, bits in zip(chunks, bitmaps, strict=True)
    ]
    return np.packbits(np.concatenate(flags), bitorder="little")


def mark_nulls(numbers: Floats, present: Mapping[int, Bits], start: int) -> None:
    """Put NaN in some rows of `numbers`, which hold columns of the data from `start` on."""
    size, skipped = numbers.shape[1], start % 8
    bits = np.array([each[start // 8 : (start + size + 7) // 8] for each in present.values()])
    np.invert(bits, out=bits)
    bits[:, :1] &= 255 << skipped & 255
    bits[:, -1:] &= 255 >> -(start + size) % 8
    # Most bytes have no null, and are passed over eight rows at a time.
    found = np.flatnonzero(bits != 0)
    row, byte = np.divmod(found, bits.shape[1] or 1)
    firsts = (np.array([*present]) * size - skipped).take(row) + 8 * byte
    nulls = np.unpackbits(bits.take(found), bitorder="little").view(np.bool_).nonzero()[0]
    numbers.reshape(-1)[firsts.take(nulls >> 3) + (nulls & 7)] = np.nan
