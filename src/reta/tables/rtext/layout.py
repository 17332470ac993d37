"""Cells into lines: vectors and matrices, aligned and wrapped at the console's width."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence

from reta.tables.rtext.numbers import format_numbers

WIDTH = 80
_PIECE = r'(?s)(?:`(?:\\.|[^`])*`|"(?:\\.|[^"])*"|.)+?(?:(?<= [-+*&|<>] )|(?<=[<>=!]= )|(?<=, )|\Z)'
_ESCAPES = dict(zip("\\\a\b\f\n\r\t\v", (f"\\{c}" for c in "\\abfnrtv"), strict=True))


def named_vector(names: Iterable[str], values: Iterable[float], digits: int = 7) -> str:
    """R's print() of a named numeric vector."""
    return named_cells(names, format_numbers(values, digits)) or "named numeric(0)"


def matrix(
    row_names: Iterable[str],
    column_names: Iterable[str],
    rows: Iterable[Iterable[float]],
    digits: int = 7,
    *,
    nan: str = "NA",
) -> str:
    """R's print() of a numeric matrix: each column has its own format.

    R shows NaN, not NA, for the intervals of a model with no residual degrees of freedom.
    """
    headings = list(column_names)
    columns = list(zip(*rows, strict=True)) or [()] * len(headings)
    return grid(
        row_names, headings, [format_numbers(column, digits, nan=nan) for column in columns]
    )


def wrapped(formula: str) -> str:
    """As R breaks a long formula: at the first operator or comma past 60 bytes of the line."""
    text, used = "", 0
    for piece in re.findall(_PIECE, formula):
        if used > 60:
            text, used = text + "\n    ", 4
        text, used = text + piece, used + len(piece.encode())
    return text


def named_cells(names: Iterable[str], cells: Sequence[str], gap: int = 1) -> str:
    """Names above their cells, all of one width, as many to a line as fit."""
    if not cells:
        return ""
    labels = [_label(name) for name in names]
    width = max(*(size for _, size in labels), *map(len, cells))
    space = " " * gap
    above = [" " * (width - size) + text + space for text, size in labels]
    below = [cell.rjust(width) + space for cell in cells]
    step = max(1, WIDTH // (width + gap))
    return "\n".join(
        "".join(line[start : start + step])
        for start in range(0, len(cells), step)
        for line in (above, below)
    )


def grid(row_names: Iterable[str], headings: Iterable[str], columns: Iterable[list[str]]) -> str:
    """Right-aligned columns; those that do not fit go to a new block, which repeats the names."""
    labels = [("", 0), *map(_label, row_names)]
    margin = max(size for _, size in labels)
    stub = [text + " " * (margin - size) for text, size in labels]
    blocks = [[stub]]
    used = margin
    for (heading, size), cells in zip(map(_label, headings), columns, strict=True):
        width = 1 + max(size, max(map(len, cells), default=0))
        if used + width >= WIDTH and len(blocks[-1]) > 1:
            blocks.append([stub])
            used = margin
        used += width
        blocks[-1].append([" " * (width - size) + heading, *[c.rjust(width) for c in cells]])
    return "\n".join("".join(line) for block in blocks for line in zip(*block, strict=True))


def _label(name: str) -> tuple[str, int]:
    """A name as R shows it, and the console columns it takes."""
    if name.isascii() and name.isprintable() and "\\" not in name:
        return name, len(name)
    text = "".join(map(_escape, name))
    return text, sum(map(_columns, text))


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if unicodedata.category(character) not in ("Cc", "Zl", "Zp"):
        return character
    code = ord(character)
    return f"\\{code:03o}" if code < 128 else f"\\u{code:04x}"


def _columns(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf") and character != "\N{SOFT HYPHEN}":
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
