"""A Document as Markdown that GitHub, Jupyter, Pandoc and Quarto all read alike."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from reta.document import blocks as b
from reta.document.characters import one_line, padded, printable, width
from reta.document.inline import Code, Inline, Strong, Text, pieces
from reta.document.maths import Math, latex
from reta.document.pictures import Picture
from reta.messages import language

if TYPE_CHECKING:
    from reta.document.shown import Document

Link = Callable[[Picture], str]
# Entities rather than backslashes where a reader scans the raw text before parsing it: MathJax for
# \[ and $, Quarto for {{< and `{python}, and Jupyter for HTML.
_ESCAPES = {
    **{mark: "\\" + mark for mark in "*_#|~^"},
    **{mark: f"&#{ord(mark)};" for mark in "`[]{}@"},
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    # MathJax reads the page again once it is HTML, but never pairs delimiters across elements.
    **{mark: f"<span>&#{ord(mark)};</span>" for mark in "$\\"},
}
_SPECIAL = re.compile(r"(?<![^\W_])_|_(?![^\W_])|<(?! )|(?<! )>|^>|&(?! )|[*#|~^\\`\[\]{}@$]")


def fragment(document: Document) -> str:
    with language(document.lang):
        return whole(document, embedded)


def render(document: Document, attach: Callable[[bytes], str]) -> str:
    return whole(document, lambda image: attach(image.png)) + "\n"


def embedded(image: Picture) -> str:
    return image.uri


def whole(document: Document, link: Link) -> str:
    return _joined([opening(document.title, document.byline), blocks(document.blocks, link)])


def opening(title: str, author: str) -> str:
    return _joined([title and f"# {inline(title)}", line(author)])


def blocks(parts: Iterable[b.Block], link: Link) -> str:
    return _joined(_block(block, link) for block in b.static(parts))


def inline(text: Text, *, cell: bool = False) -> str:
    written = ""
    parts = list(pieces(text))
    for previous, piece in pairwise(["", *parts]):
        part = _piece(piece, cell, alone=len(parts) == 1)
        # A closing $ before a digit is no closing $, and doubled marks mean something else.
        if isinstance(previous, Math) and part[:1].isdigit():
            part = f"&#{ord(part[0])};{part[1:]}"
        elif not isinstance(piece, str) and isinstance(previous, Math | Code | Strong):
            part = "<!-- -->" * (part[:1] == written[-1:]) + part
        written += part
    return written


def fenced(text: str, info: str) -> str:
    """A code block, fenced with more backticks than any run inside it."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    lines = printable(text).strip("\n")
    return f"{fence}{info}\n{lines}\n{fence}"


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _escaped(text: str) -> str:
    text = _SPECIAL.sub(lambda found: _ESCAPES[found[0]], one_line(text))
    # Pandoc would turn these into dashes, and GitHub these into links and emoji.
    return re.sub(r"(?<=-)-|:(?=//|\w+:)|(?<=www)\.", r"\\\g<0>", text)


def _tight(maths: str) -> str:
    """Pandoc puts a space after a decimal comma unless the number is text."""
    return re.sub(r"(\d+)\{,\}(\d+)", r"\\text{\1,\2}", maths)


def _piece(piece: Inline, cell: bool, alone: bool) -> str:
    if isinstance(piece, str):
        return _escaped(piece)
    if isinstance(piece, Strong):
        inside = inline(piece.text, cell=cell)
        # Between a letter and punctuation, ** is not emphasis.
        starred = alone or (inside[:1] + inside[-1:]).isalnum()
        bold = r"\1**\2**" if starred else r"\1<strong>\2</strong>"
        return re.sub(r"^(\s*)(.*\S)", bold, inside)
    if isinstance(piece, Math):
        return f"${_tight(latex.source(piece))}$"
    text = one_line(piece.text)
    if re.search(r"[`{]|^(r|python) ", text) or (cell and "|" in text):
        return f"<code>{_escaped(text)}</code>"
    return f"`{text}`"


def line(text: Text) -> str:
    """Text that opens a line, where it could be taken for a list, a quote, a rule or a div."""
    words = inline(text).strip()
    words = re.sub(r"^(\(?(?:\d+|[a-zA-Z]|[ivxlcIVXLC]+))([.)])(?= |$)", r"\1\\\2", words)
    return re.sub(r"^[-+=:%>]|^(Table)(:)", lambda m: f"{m[0][:-1]}&#{ord(m[0][-1])};", words)


def _block(block: b.Static, link: Link) -> str:
    match block:
        case b.Heading(text, level):
            return f"{'#' * (level + 1)} {inline(text)}"
        case b.Paragraph(text):
            return line(text)
        case b.Bullets(items):
            return "\n".join(f"- {line(item)}" for item in items)
        case b.Callout():
            mark = {"ok": "✓ ", "warning": "⚠ ", "neutral": ""}[block.status]
            inside = mark + _joined([inline(Strong(block.title)), blocks(block.blocks, link)])
            return "\n".join(f"> {line}".rstrip() for line in inside.split("\n"))
        case b.Equation(sides):
            return f"$$\n{_tight(latex.displayed(sides))}\n$$"
        case b.Table():
            return _joined([line(block.caption), _table(block), line(block.note)])
        case b.Preformatted(text):
            return _code(text, "text")
        case b.CodeBlock(text, name):
            return _code(text, name)
        case b.Figure():
            # The closing space keeps Pandoc from showing the alt text as a second caption.
            alt = re.sub("</?span>", "", _escaped(block.alt))
            image = f"![{alt}]({link(block.picture)})&#32;"
            return _joined([image, line(block.caption)])


def _code(text: str, name: str) -> str:
    # Quarto expands shortcodes, and runs inline code and cells, even inside a fenced block.
    if not re.search(r"\{\{<|`\s*\{", text):
        return fenced(text, name)
    lines = printable(text).strip("\n")
    return "<pre>" + re.sub(r"[&<>{`$\n]", lambda found: f"&#{ord(found[0])};", lines) + "</pre>"


def _table(table: b.Table) -> str:
    total = [[Strong(cell) for cell in table.total]] if table.total else []
    rows: list[Sequence[Text]] = [table.header, *table.rows, *total]
    cells = [[inline(cell, cell=True) for cell in row] for row in rows]
    # Pandoc shares a page among the columns as the dashes do, so prose may not take them all.
    widths = [min(30, max(3, *map(width, column))) for column in zip(*cells, strict=True)]
    rule = [
        f"{':' if side in 'lc' else '-'}{'-' * (room - 2)}{':' if side in 'rc' else '-'}"
        for room, side in zip(widths, table.align, strict=True)
    ]
    lines = (map(padded, row, widths, table.align) for row in [cells[0], rule, *cells[1:]])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
