"""A Document as a PDF, typeset by Typst.

The source is all in Typst's code mode, where text can only be a string literal: no markup is ever
parsed, so nothing a user wrote can become a command, a package import or a file to read.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from reta.document import blocks as b
from reta.document.characters import breakable, one_line
from reta.document.formats import paper
from reta.document.formats.assets import asset
from reta.document.inline import Code, Strong, Text, pieces
from reta.document.maths import typst as maths
from reta.document.maths.typst import quoted
from reta.messages import _

if TYPE_CHECKING:
    from reta.document.shown import Document

_SIDES = {"l": "left", "c": "center", "r": "right"}


def render(document: Document, attach: Callable[[bytes], str]) -> bytes:
    import typst

    images: list[bytes] = []
    blocks = b.static(document.blocks)
    arguments = [
        *(quoted(one_line(text)) for text in (document.title, document.author, document.lang)),
        *(_inline(text, "none") for text in (document.title, document.byline)),
        _blocks(blocks, images, document.place_of_contents(blocks)),
    ]
    source = f"{asset('page.typ')}\n#report({', '.join(arguments)})"
    with TemporaryDirectory(prefix="reta-") as folder:
        for index, png in enumerate(images, 1):
            Path(folder, f"{index}.png").write_bytes(png)
        main = Path(folder, "main.typ")
        main.write_text(source, encoding="utf-8")
        pdf = typst.compile(str(main), root=folder)
    assert isinstance(pdf, bytes)
    return pdf


def _array(items: Iterable[str]) -> str:
    return f"({''.join(f'{item},' for item in items)})"


def _inline(text: Text, empty: str = "[]") -> str:
    parts = [
        "; box(); ".join(map(quoted, breakable(one_line(piece))))
        if isinstance(piece, str)
        else f"strong({_inline(piece.text)})"
        if isinstance(piece, Strong)
        else f"mono({_inline(piece.text)})"
        if isinstance(piece, Code)
        else f"${maths.source(piece)}$"
        for piece in pieces(text)
    ]
    return f"{{{'; '.join(parts)}}}" if parts else empty


def _blocks(blocks: Iterable[b.Block], images: list[bytes], contents: int | None = None) -> str:
    parts = [_block(block, is_tied, images) for block, is_tied in paper.with_ties(blocks)]
    if contents is not None:
        parts.insert(contents, f"contents({quoted(_('Contents'))})")
    return "\n".join(["{[]", *parts, "}"])


def _block(block: b.Static, is_tied: bool, images: list[bytes]) -> str:
    match block:
        case b.Heading(text, level):
            return f"heading(level: {level}, {_inline(text)})"
        case b.Paragraph(text):
            return f"block(sticky: {str(is_tied).lower()}, par({_inline(text)}))"
        case b.Bullets(items):
            return f"list(tight: false, ..{_array(map(_inline, items))})"
        case b.Callout():
            title, body = _inline(block.title, "none"), _blocks(block.blocks, images)
            return f"callout({quoted(block.status)}, {quoted(block.mark)}, {title}, {body})"
        case b.Equation(sides):
            return f"fitted($ {maths.displayed(sides)} $)"
        case b.Table():
            return "\n".join(map(_table, paper.sized(block)))
        case b.Preformatted(text) | b.CodeBlock(text):
            rows, scale = paper.verbatim(text)
            name = quoted(block.language) if isinstance(block, b.CodeBlock) else "none"
            lines = quoted("\n".join(rows))
            return f"verbatim({scale:.3f}, raw(block: true, lang: {name}, {lines}))"
        case b.Figure():
            image = block.picture
            images.append(image.png)
            alt, caption = quoted(one_line(block.alt)), _inline(block.caption, "none")
            return f'picture("{len(images)}.png", {image.inches:.3f}in, {alt}, {caption})'


def _table(part: paper.SizedTable) -> str:
    table = part.table
    columns = zip(part.shares, part.wrapped, strict=True)
    arguments = [
        f"{part.scale:.3f}",
        _array(f"{share:.3f}fr" if wrapped else "auto" for share, wrapped in columns),
        _array(_SIDES[side] for side in table.align),
        _inline(table.caption, "none"),
        _inline(table.note, "none"),
        _array(map(_inline, table.header)),
        _array(_array(map(_inline, row)) for row in table.rows),
        _array(map(_inline, table.total)),
    ]
    return f"ruled({', '.join(arguments)})"
