"""A Document as HTML: the fragment that notebooks show, and the blocks of the saved page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from reta.document import blocks as b
from reta.document.characters import breakable, one_line, printable
from reta.document.formats.assets import asset
from reta.document.formats.text import plain
from reta.document.inline import Code, Strong, Text, pieces
from reta.document.maths import mathml
from reta.document.maths.mathml import escaped
from reta.document.pictures import PHONE_INCHES, Picture
from reta.messages import _, language

if TYPE_CHECKING:
    from reta.document.shown import Document

_PHONE = "screen and (max-width: 34em)"


def fragment(document: Document) -> str:
    # A notebook has its own title and sections, so the headings start lower than on a page.
    with language(document.lang):
        body = opening(document, "h3") + _blocks(b.static(document.blocks), depth=3)
    # The ignore classes keep MathJax from typesetting text that lies between two dollar signs.
    return (
        f'<div class="reta tex2jax_ignore mathjax_ignore" lang="{document.locale}">\n'
        f"<style>{style('blocks.css')}</style>\n{body}\n</div>"
    )


def style(name: str) -> str:
    return " ".join(re.sub(r"/\*.*?\*/", "", asset(name), flags=re.DOTALL).split())


def opening(document: Document, tag: str) -> str:
    return element(tag, document.title) + element("p", document.byline, "reta-author")


def attribute(text: Text) -> str:
    return escaped(plain(text))


def inline(text: Text) -> str:
    written = "".join(
        "<wbr>".join(map(escaped, breakable(one_line(piece))))
        if isinstance(piece, str)
        else f"<strong>{inline(piece.text)}</strong>"
        if isinstance(piece, Strong)
        else f"<code>{inline(piece.text)}</code>"
        if isinstance(piece, Code)
        else mathml.inline(piece)
        for piece in pieces(text)
    )
    # Browsers would break a line between a formula and its punctuation, or inside "p = 0.04".
    formula = "<math (?:(?!</math>).)*</math>"
    touching = rf"\({formula}[).,;:%]*|{formula}[).,;:%]+|\b(?:p|r|R²) (?:=|&lt;) −?[0-9][0-9.,]*"
    touching += r"|\bF\([0-9]+[,;] [0-9.,]+\)"
    return re.sub(touching, r'<span class="reta-tied">\g<0></span>', written)


def element(tag: str, text: Text, kind: str = "") -> str:
    """An element around `text`, or nothing when there is no text."""
    inside, attribute = inline(text), f' class="{kind}"' if kind else ""
    return f"<{tag}{attribute}>{inside}</{tag}>" if inside else ""


def _blocks(blocks: Iterable[b.Static], depth: int) -> str:
    return "\n".join(markup(block, depth) for block in blocks)


def markup(block: b.Static, depth: int, narrow: bool | None = False) -> str:
    """`block` as HTML, with its headings `depth` levels down.

    A figure is drawn for a `narrow` screen or a wide one, or with None for both.
    """
    match block:
        case b.Heading(text, level):
            return element(f"h{depth + level}", text)
        case b.Paragraph(text):
            return element("p", text)
        case b.Bullets(items):
            return f"<ul>{''.join(element('li', item) for item in items)}</ul>"
        case b.Callout():
            label = {"ok": _("All is well"), "warning": _("Take care"), "neutral": _("Take note")}
            return (
                f'<div class="reta-callout reta-{block.status}" role="note">'
                f'<span class="reta-mark" role="img" aria-label="{label[block.status]}">'
                f"{block.mark}</span><div>{element('p', block.title, 'reta-title')}"
                f"{_blocks(b.static(block.blocks), depth)}</div></div>"
            )
        case b.Equation(sides):
            return mathml.displayed(sides)
        case b.Table():
            return _table(block)
        case b.Preformatted(text):
            return f"<pre>{_verbatim(text)}</pre>"
        case b.CodeBlock(text, name):
            return f'<pre><code class="language-{escaped(name)}">{_verbatim(text)}</code></pre>'
        case b.Figure():
            picture = block.phone_picture if narrow else block.picture
            image = f'<img {_source("src", picture)} alt="{attribute(block.alt)}">'
            if narrow is None and picture.inches > PHONE_INCHES:
                source = _source("srcset", block.phone_picture)
                image = f'<picture><source media="{_PHONE}" {source}>{image}</picture>'
            return f"<figure>{image}{element('figcaption', block.caption)}</figure>"


def _source(name: str, image: Picture) -> str:
    pixels = round(image.inches * 110)
    return f'{name}="{image.uri}" width="{pixels}" height="{round(pixels * image.aspect)}"'


def _verbatim(text: str) -> str:
    return escaped(printable(text).strip("\n"))


def _table(table: b.Table) -> str:
    def row(cells: Sequence[Text], tag: str = "td", extra: str = "") -> str:
        # A browser that copies a table passes over the empty cells at the start of a row.
        inside = "".join(
            f'<{tag}{extra} class="reta-{side}">{inline(cell) or "&nbsp;"}</{tag}>'
            for cell, side in zip(cells, table.align, strict=True)
        )
        return f"<tr>{inside}</tr>"

    header = row(table.header, "th", ' scope="col"')
    total = f"<tfoot>{row(table.total)}</tfoot>" if table.total else ""
    label = f' aria-label="{attribute(table.caption)}"' if table.caption else ""
    # The caption stays outside the part that scrolls on a phone.
    return (
        f'<figure class="reta-table">{element("figcaption", table.caption)}'
        f'<div class="reta-scroll"><table data-quarto-disable-processing="true"{label}>'
        f"<thead>{header}</thead><tbody>{''.join(map(row, table.rows))}</tbody>{total}</table>"
        f"</div>{element('p', table.note, 'reta-note')}</figure>"
    )
