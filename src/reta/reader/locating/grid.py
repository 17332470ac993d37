"""What text files and sheets have in common: cells under a header, a piece at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reta.reader.locating.footer import Footer
from reta.reader.locating.layout import Layout
from reta.reader.locating.rows import Record
from reta.reader.opening.origin import Origin
from reta.reader.reading import LeftOut

# The columns wanted. A numeric type and its decimal mark invite the parser to try that first.
ColumnHints = Mapping[str, tuple[pl.DataType, str | None] | None]


@dataclass(frozen=True)
class Piece:
    """Consecutive rows of a table, and the line of each."""

    cells: pl.DataFrame  # text, except where the parser could read numbers as requested
    lines: NDArray[np.int64]
    done: float = 1.0
    encoding: str | None = None
    footer: Footer | None = None  # only the last piece of a file has one
    short: Sequence[int] = ()  # the lines that end before the last column
    comments: Sequence[LeftOut] = ()
    tail: Sequence[Record] = ()  # the last rows of a text file, with all their cells


class Grid(Protocol):
    """The table of one text file or sheet, not yet typed."""

    @property
    def origin(self) -> Origin: ...
    @property
    def layout(self) -> Layout: ...
    @property
    def sep(self) -> str | None: ...
    @property
    def sheet(self) -> str | None: ...
    @property
    def quotes_numbers(self) -> bool: ...

    def pieces(self) -> Iterator[Callable[[ColumnHints], Piece]]:
        """The work of splitting each piece, which any thread may do."""

    def at_once(self, hints: ColumnHints) -> Piece | None:
        """The whole table as one piece, if it is clean enough for that quicker way."""


@dataclass(frozen=True)
class HeldGrid:
    """A table that is all one piece: a sheet's, or that of a text which was on its side."""

    origin: Origin
    layout: Layout
    piece: Piece
    sheet: str | None = None
    sep: str | None = None
    quotes_numbers: bool = False

    def pieces(self) -> Iterator[Callable[[ColumnHints], Piece]]:
        cells = self.piece.cells
        yield lambda hints: replace(self.piece, cells=pl.DataFrame([cells[name] for name in hints]))

    def at_once(self, hints: ColumnHints) -> None:
        return None
