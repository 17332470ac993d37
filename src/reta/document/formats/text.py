"""A Document as plain text, wrapped for the terminal."""

from __future__ import annotations

import re
import shutil
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

from reta.document import blocks as b
from reta.document.characters import one_line, padded, printable, width
from reta.document.inline import Code, Strong, Text, pieces
from reta.document.maths import text as maths
from reta.messages import _, language

if TYPE_CHECKING:
    from reta.document.shown import Document

_WIDEST = 88
# one_line() lets no NUL through, so it can stand for a space at which a line must not break.
_TIE = "\0"
_TIED = re.compile(r" [<=>×] (?=[-−]?\d)|\bF\(\d+[,;] ")  # as in p < 0.0001 and F(1, 23)


def render(document: Document, columns: int | None = None) -> str:
    columns = columns or max(40, min(shutil.get_terminal_size().columns, _WIDEST))
    opening = _underlined(document.title, "=", columns) + _wrapped(document.byline, columns)
    with language(document.lang):
        body = _blocks(document.blocks, columns)
    return "\n".join([*opening, "", *body] if opening else body)


def plain(text: Text, tie: str = " ") -> str:
    """`text` on one line with no markup, and `tie` for the spaces in short formulas and code."""
    words = []
    for piece in pieces(text):
        if isinstance(piece, str):
            words.append(_TIED.sub(lambda found: found[0].replace(" ", tie), one_line(piece)))
        elif isinstance(piece, Strong):
            words.append(plain(piece.text, tie))
        else:
            word = one_line(piece.text) if isinstance(piece, Code) else maths.linear(piece)
            words.append(word.replace(" ", tie) if len(word) < 32 else word)
    return "".join(words)


def _blocks(blocks: Iterable[b.Block], columns: int) -> list[str]:
    shown = filter(None, (_block(block, columns) for block in b.static(blocks)))
    return [line for lines in shown for line in ("", *lines)][1:]


def _block(block: b.Static, columns: int) -> list[str]:
    match block:
        case b.Heading(text, level):
            return _underlined(text, {1: "─", 2: "╌", 3: ""}[level], columns)
        case b.Paragraph(text):
            return _wrapped(text, columns)
        case b.Bullets(items):
            return [line for item in items for line in _marked("•", _wrapped(item, columns - 2))]
        case b.Callout():
            lines = _wrapped(block.title, columns - 2) + _blocks(block.blocks, columns - 2)
            return _marked(block.mark, lines)
        case b.Equation(sides):
            return [f"    {line}".rstrip() for line in maths.displayed(sides, columns - 4)]
        case b.Table():
            table = _table(block, columns)
            return _wrapped(block.caption, columns) + table + _wrapped(block.note, columns)
        case b.Preformatted(text):
            return printable(text).strip("\n").split("\n")
        case b.CodeBlock(text):
            return textwrap.indent(printable(text).strip("\n"), "    ").split("\n")
        case b.Figure():
            label = _("[Figure: {description}]").format(description=block.alt)
            return _wrapped(label, columns) + _wrapped(block.caption, columns)


def _wrapped(text: Text, columns: int) -> list[str]:
    lines = textwrap.wrap(
        plain(text, _TIE), columns, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace(_TIE, " ") for line in lines]


def _underlined(text: Text, rule: str, columns: int) -> list[str]:
    lines = _wrapped(text, columns)
    return [*lines, rule * max(map(width, lines))] if lines and rule else lines


def _marked(mark: str, lines: list[str]) -> list[str]:
    return [f"{' ' if index else mark} {line}".rstrip() for index, line in enumerate(lines)]


def _table(table: b.Table, columns: int) -> list[str]:
    rows = [table.header, *table.body]
    flat = [[plain(cell) for cell in row] for row in rows]
    widths = [max(map(width, cells)) for cells in zip(*flat, strict=True)]
    # Columns of prose give way, widest first, until the table fits; numbers are never wrapped.
    narrowest = {
        index: max([16, *(width(word) for row in rows for word in plain(row[index], _TIE).split())])
        for index, side in enumerate(table.align)
        if side == "l"
    }
    for _column in range(sum(widths) + 2 * (len(widths) - 1) - columns):
        if roomy := [index for index, least in narrowest.items() if widths[index] > least]:
            widths[max(roomy, key=widths.__getitem__)] -= 1

    def lines(row: Iterable[Text], texts: list[str]) -> list[str]:
        cells = [
            [text] if width(text) <= room else _wrapped(cell, room)
            for cell, text, room in zip(row, texts, widths, strict=True)
        ]
        height = max(map(len, cells))
        filled = zip(*(cell + [""] * (height - len(cell)) for cell in cells), strict=True)
        return ["  ".join(map(padded, texts, widths, table.align)).rstrip() for texts in filled]

    rule, shown = "  ".join("─" * room for room in widths), [*map(lines, rows, flat)]
    if table.total:
        shown.insert(-1, [rule])
    return [*shown[0], rule, *(line for row in shown[1:] for line in row)]
