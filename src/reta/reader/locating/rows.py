"""A line of a text file or a row of a sheet, as those that find the table see it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from reta.reader.remarks import Cell
from reta.reader.spelling import COMMENT, kind_of

Kinds = dict[int, str]  # the positions that hold numbers or dates


@dataclass(frozen=True)
class Record:
    """The trimmed cells of one line."""

    line: int
    cells: Sequence[str]
    quoted: bool = False  # whether its line starts with a quote

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def extent(self) -> int:
        """How many cells it has, not counting empty ones at its end."""
        return next((at for at in range(len(self.cells), 0, -1) if self.cells[at - 1]), 0)

    @cached_property
    def kinds(self) -> list[str | None]:
        return list(map(kind_of, self.cells))

    @property
    def is_comment(self) -> bool:
        return bool(re.match(COMMENT, self.cell(0)))

    def is_aside(self, sep: str | None) -> bool:
        """Whether it is a comment even among rows of data, where "#" may start a value."""
        spaced = re.match(r"#+(?: (?!\d+$)|$)", self.cell(0))
        return self.is_comment and (len(self.filled) == 1 or sep == " " or bool(spaced))

    def is_complete(self, kinds: Kinds, fields: int) -> bool:
        """Whether it has the fields of an observation, whatever it starts with."""
        fitting, other = self.tally(kinds)
        has_values = fitting > 0 if kinds else len(self.filled) == fields > 1
        return has_values and not other and len(self.cells) >= fields >= self.extent

    @property
    def text(self) -> str:
        return " ".join(self.filled)

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""

    def tally(self, kinds: Kinds) -> tuple[int, int]:
        """In the columns of numbers and dates: how many cells belong, and how many do not."""
        own, size = self.kinds, len(self.cells)
        fitting = other = 0
        for at, kind in kinds.items():
            if at < size and own[at]:
                fitting += own[at] == kind
                other += own[at] != kind
        return fitting, other

    def strays(self, kinds: Kinds) -> list[str]:
        """Its words in the columns of numbers and dates."""
        return [self.cells[at] for at in kinds if self.kinds[at : at + 1] == ["word"]]

    def quote(self, file: str) -> Cell:
        return Cell(file, self.line, self.text)
