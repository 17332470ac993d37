"""A Document as one HTML file that works offline and is allowed to load nothing."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import TYPE_CHECKING

from reta.document import blocks as b
from reta.document.formats import finder, html, paper
from reta.document.formats.assets import asset
from reta.document.formats.text import plain
from reta.messages import _, language

if TYPE_CHECKING:
    from reta.document.shown import Document


def render(document: Document, attach: Callable[[bytes], str]) -> str:
    blocks = list(b.unwrapped(document.blocks))
    interactive = any(isinstance(block, b.LineFinder) for block in blocks)
    sheets = ["blocks.css", "copy.css", "page.css", *(["finder.css"] if interactive else [])]
    style = " ".join(map(html.style, sheets))
    script = asset("copy.js") + (asset("finder.js") if interactive else "")
    # Only these exact bytes may style the page or run in it.
    policy = (
        f"default-src 'none'; img-src data:; style-src {_allowed(style)}; "
        f"script-src {_allowed(script)}; base-uri 'none'; form-action 'none'"
    )
    body = [_placed(block, index) for index, block in enumerate(blocks)]
    if (place := document.place_of_contents(blocks)) is not None:
        body.insert(place, _contents(b.sections(blocks)))
    lines = [
        "<!doctype html>",
        f'<html lang="{document.locale}">',
        '<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{html.attribute(document.title or 'reta')}</title>",
        '<link rel="icon" href="data:,">',
        f"<style>{style}</style>",
        '</head>\n<body>\n<main class="reta">',
        (opening := html.opening(document, "h1")) and f"<header>{opening}</header>",
        *body,
        "</main>",
        f"<script>{script}</script>",
        "</body>\n</html>\n",
    ]
    return "\n".join(filter(None, lines))


def fragment(document: Document, narrow: bool | None) -> str:
    """The blocks with no style, script or id, for a page that loads the files of `assets/`.

    It needs blocks.css, copy.css and copy.js, and for a movable line finder.css and finder.js,
    whose `retaFinders(node)` starts those in a node that is inserted later.
    """
    with language(document.lang):
        body = "\n".join(_interactive(block, 2, narrow) for block in b.unwrapped(document.blocks))
    opening = html.opening(document, "h2")
    return f'<div class="reta" lang="{document.locale}">{opening}\n{body}\n</div>'


def _allowed(source: str) -> str:
    digest = b64encode(sha256(source.encode("utf-8")).digest()).decode("ascii")
    return f"'sha256-{digest}'"


def _interactive(block: b.Static | b.LineFinder, depth: int, narrow: bool | None) -> str:
    if isinstance(block, b.LineFinder):
        return finder.markup(block)
    markup = html.markup(block, depth, narrow)
    match block:
        case b.Table():
            label = _("Copy the table")
        case b.CodeBlock():
            label = _("Copy the code")
        case b.Equation([_statement]):
            label = _("Copy the equation")
        case _:
            return markup
    # Its words come from the style sheet, so that they are never part of what is copied.
    before, after = _("Copy"), _("Copied")
    words = f'aria-label="{label}" data-copy="{before}" data-copied="{after}"'
    button = f'<button type="button" class="reta-copy" {words}></button>'
    return f'<div class="reta-copyable">{markup}{button}</div>'


def _placed(block: b.Static | b.LineFinder, index: int) -> str:
    markup = _interactive(block, 1, None)
    if isinstance(block, b.Table):
        parts = list(paper.sized(block))
        if any(part.scale < 1 for part in parts) or len(parts) > 1:
            # On screen a wide table scrolls; on paper it is cut into parts that fit.
            printed = "".join(html.markup(part.table, depth=1) for part in parts)
            return f'<div class="on-screen">{markup}</div><div class="on-paper">{printed}</div>'
    return markup.replace(">", f' id="s{index}">', 1) if isinstance(block, b.Heading) else markup


def _contents(sections: Mapping[int, b.Heading]) -> str:
    links = "".join(
        f'<li><a href="#s{index}">{html.inline(plain(heading.text))}</a></li>'
        for index, heading in sections.items()
    )
    title = _("Contents")
    return f'<nav aria-label="{title}">{html.element("p", title)}<ol>{links}</ol></nav>'
