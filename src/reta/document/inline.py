"""What a sentence is made of."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from reta.document.maths import Math


@dataclass(frozen=True)
class Strong:
    """Bold text."""

    text: "Text"


@dataclass(frozen=True)
class Code:
    """A name, formula or call in a fixed-width font."""

    text: str


Inline: TypeAlias = str | Strong | Code | Math
Text: TypeAlias = "Inline | Sequence[Text]"
"""A literal string, one inline piece, or any sequence of these, joined with nothing between."""


def fill(sentence: str, /, **values: "Text | int") -> tuple[Text, ...]:
    """`str.format` for inline pieces: `fill(_("Add {x}."), x=Code(name))`.

    Only `sentence` is searched for placeholders, so the values may hold braces.
    """
    parts = re.split(r"\{(\w+)\}", sentence)
    filled = (values[part] if index % 2 else part for index, part in enumerate(parts))
    return tuple(str(part) if isinstance(part, int) else part for part in filled if part != "")


def pieces(text: Text) -> Iterator[Inline]:
    """The non-empty inline pieces of `text`, in order, with neighbouring strings joined."""
    words = ""
    for piece in _flattened(text):
        if isinstance(piece, str):
            words += piece
        elif not isinstance(piece, Strong | Code) or piece.text:
            yield from (words, piece) if words else (piece,)
            words = ""
    if words:
        yield words


def _flattened(text: Text) -> Iterator[Inline]:
    if isinstance(text, str | Strong | Code | Math):
        yield text
    else:
        for part in text:
            yield from _flattened(part)
