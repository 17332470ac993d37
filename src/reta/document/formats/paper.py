"""Fitting wide things on a page that cannot scroll: what PDF, Word and LaTeX share.

Widths are counted in digits of the body text.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from reta.document.blocks import Block, Heading, Paragraph, Static, Table, static
from reta.document.characters import breakable, one_line, printable, width
from reta.document.formats.text import plain
from reta.document.inline import Code, Strong, Text, pieces
from reta.document.maths.layout import extent

_LINE = 86
"""The digits of a table that fit across the page."""
_GAP = 2.4
"""The space between two columns."""
_SMALLEST = 0.75
_PROSE = 18
_CODE_LINE = 84


@dataclass(frozen=True)
class SizedTable:
    """A table with its font `scale`, and each column's share of the page's width, gap included."""

    table: Table
    scale: float
    shares: Sequence[float]
    wrapped: Sequence[bool]


def sized(table: Table) -> Iterator[SizedTable]:
    """`table` made to fit: text wraps, then the font shrinks, then columns move to a further part.

    Like R, each part repeats the first column.
    """
    natural, least = [], []
    for side, title, *cells in zip(table.align, table.header, *table.body, strict=True):
        body = max(map(_extent, cells), default=0)
        heading = _extent(Strong(title))
        word = max(_extent(cell, longest_word=True) for cell in (Strong(title), *cells))
        natural.append(max(body, heading) + _GAP)
        unbroken = min(body, _PROSE) if side == "l" or body > 2 * _PROSE else body
        least.append(max(unbroken, min(word, _LINE / 2)) + _GAP)
    groups: list[list[int]] = [[0]]
    for column in range(1, len(least)):
        if sum(least[index] for index in (*groups[-1], column)) > _LINE / _SMALLEST:
            groups.append([0])
        groups[-1].append(column)
    for group in groups:
        needed, wanted = (sum(widths[index] for index in group) for widths in (least, natural))
        room = max(_LINE, needed)
        given = min(1, (room - needed) / (wanted - needed)) if wanted > needed else 1
        part = Table(
            [table.header[index] for index in group],
            [[_signed(row[index]) for index in group] for row in table.rows],
            "".join(table.align[index] for index in group),
            table.caption if group is groups[0] else "",
            [_signed(table.total[index]) for index in group] if table.total else (),
            table.note if group is groups[-1] else "",
        )
        shares = [(least[i] + given * (natural[i] - least[i])) / room for i in group]
        yield SizedTable(
            part, _LINE / room, shares, [given < 1 and natural[i] > least[i] for i in group]
        )


def with_ties(blocks: Iterable[Block]) -> Iterator[tuple[Static, bool]]:
    """Each block, and whether it is a paragraph that must stay on the page of what it introduces.

    It does if it ends in a colon, or if it alone stands between a heading and its other contents.
    """
    parts = static(blocks)
    for before, block, after in zip([None, *parts], parts, [*parts[1:], None], strict=False):
        is_lead = isinstance(before, Heading) and (
            after.level > before.level
            if isinstance(after, Heading)
            else not isinstance(after, Paragraph | None)
        )
        yield block, isinstance(block, Paragraph) and (is_lead or plain(block.text).endswith(":"))


def verbatim(text: str) -> tuple[list[str], float]:
    """The lines of code or console output, and the font scale that keeps most of them whole."""
    rows = printable(text).strip("\n").expandtabs(4).split("\n")
    return rows, max(_SMALLEST, _CODE_LINE / max(_CODE_LINE, *map(width, rows)))


def _signed(cell: Text) -> Text:
    """A negative number with a true minus, which a printed hyphen is too faint to stand for."""
    negative = isinstance(cell, str) and re.fullmatch(r"-[0-9][0-9.,]*(e[-+][0-9]+)?\**", cell)
    return f"−{negative[0][1:]}" if negative else cell


def _extent(text: Text, *, longest_word: bool = False) -> float:
    sizes: list[float] = []
    for piece in pieces(text):
        if isinstance(piece, str):
            words = (
                " ".join(breakable(one_line(piece))).split() if longest_word else [one_line(piece)]
            )
            sizes += (width(word) + 0.4 * sum(map(str.isupper, word)) for word in words)
        elif isinstance(piece, Strong | Code):
            sizes.append(1.1 * _extent(piece.text, longest_word=longest_word))
        else:
            sizes.append(extent(piece))
    return max(sizes, default=0) if longest_word else sum(sizes)
