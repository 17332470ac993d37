"""A Document as Quarto Markdown, with an executable cell for each Live block."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

from reta.document import blocks as b
from reta.document.formats import markdown
from reta.document.formats.cells import CodeCell, cells, metadata

if TYPE_CHECKING:
    from reta.document.shown import Document

_CALLOUTS = {"ok": "tip", "warning": "warning", "neutral": "note"}


def render(document: Document, attach: Callable[[bytes], str]) -> str:
    parts = [_front_matter(document)]
    for cell in cells(document.blocks):
        if isinstance(cell, CodeCell):
            option = cell.alt and f"#| fig-alt: {json.dumps(cell.alt, ensure_ascii=False)}\n"
            parts.append(markdown.fenced(option + cell.code, "{python}"))
        else:
            parts += (_block(block, lambda image: attach(image.png)) for block in cell)
    return "\n\n".join(filter(None, parts)) + "\n"


def _front_matter(document: Document) -> str:
    contents = document.place_of_contents(document.blocks) is not None
    author = _setting(document.author)
    lines = [
        document.title and f"title: {_setting(document.title)}",
        f"subtitle: {_setting(' · '.join(document.details))}" if document.details else "",
        # Without its parts, Quarto would parse the name as BibTeX and stop at a stray brace.
        document.author and f'author:\n  name: {{literal: {author}, given: "", family: {author}}}',
        f"lang: {document.locale}",
        f"toc: {str(contents).lower()}",
        "jupyter: python3",
        "format:\n  html:\n    html-math-method: mathml",
        # Quarto gives a cell's figure a fixed width, which a narrow screen would crop.
        "    header-includes: '<style>.cell-output img { max-width: 100%; height: auto }</style>'",
    ]
    return "\n".join(["---", *filter(None, lines), "---"])


def _setting(text: str) -> str:
    """`text` as Markdown inside a JSON string, which is also a YAML string."""
    return json.dumps(markdown.line(metadata(text)), ensure_ascii=False)


def _block(block: b.Block, link: markdown.Link) -> str:
    if not isinstance(block, b.Callout):
        return markdown.blocks([block], link)
    # Quarto takes a callout's title from the heading that opens it.
    title = [b.Heading(block.title)] if block.title else []
    inside = markdown.blocks([*title, *block.blocks], link)
    return f'::: {{.callout-{_CALLOUTS[block.status]} appearance="simple"}}\n\n{inside}\n\n:::'
