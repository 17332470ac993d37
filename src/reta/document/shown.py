"""The Document, and the base class of everything that shows itself as one."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from reta.document.blocks import Block, Table, sections
from reta.messages import current_language
from reta.messages.console import printable

if TYPE_CHECKING:
    from pathlib import Path

    from reta.document.output import PathLike

_SECTIONS_FOR_CONTENTS = 4


class Shown(ABC):
    """A result that shows itself as plain text in a terminal and as rich output in a notebook.

    Define `document()`. Override `__str__` where the terminal should differ, as with R's layout.
    """

    @abstractmethod
    def document(self) -> "Document":
        """What to show."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # @dataclass writes its own __repr__ unless the class itself has one.
        if "__repr__" not in vars(cls):
            cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def __str__(self) -> str:
        """Printing never fails on a console that lacks a character."""
        from reta.document.formats import text

        return printable(text.render(self.document()), getattr(sys.stdout, "encoding", None))

    def __repr__(self) -> str:
        return str(self)

    def to_html(self, style: bool = True, narrow: bool | None = None) -> str:
        """An HTML fragment with its own scoped style, for light and dark pages alike.

        Without `style` it is the markup of a saved page, for one that loads reta's assets itself.
        Each figure is then drawn for a phone too, unless `narrow` says which screen it is for.
        """
        from reta.document.formats import html, page

        document = self.document()
        return html.fragment(document) if style else page.fragment(document, narrow)

    def to_markdown(self) -> str:
        """Markdown with pipe tables and `$` maths; any figure is embedded."""
        from reta.document.formats import markdown

        return markdown.fragment(self.document())

    def to_latex(self) -> str:
        """LaTeX to paste into a document that loads amsmath and booktabs, without figures."""
        from reta.document.formats import latex

        return latex.fragment(self.document())

    def save_as(self, path: "PathLike", force: bool = False) -> "Path":
        """Write a .html, .pdf, .docx, .md or .tex file, and return its path."""
        from reta.document.saving import save

        return save(self.document(), path, force)

    def _repr_html_(self) -> str:
        return self.to_html()

    def _repr_mimebundle_(self, **_kinds: object) -> dict[str, str]:
        """HTML for Jupyter and Markdown for Quarto, with each figure drawn only once."""
        document = self.document()
        return {"text/html": document.to_html(), "text/markdown": document.to_markdown()}


@dataclass(frozen=True)
class Document(Shown):
    """Blocks in reading order. To nest a document in another, splice in its `blocks`.

    `lang` is the language current when the document is made. A page's contents follow its first
    section, taken as a summary, unless `contents_first`. `details`, such as a date, go beside the
    author.
    """

    blocks: Sequence[Block]
    title: str = ""
    author: str = ""
    lang: str = field(default_factory=current_language)
    contents_first: bool = False
    has_contents: bool = True
    details: Sequence[str] = ()

    @property
    def byline(self) -> str:
        return " · ".join(filter(None, [self.author, *self.details]))

    def place_of_contents(self, blocks: Sequence[Block]) -> int | None:
        """Where a table of contents goes among `blocks`, if they are long enough to need one."""
        found = sections(blocks)
        if not self.has_contents or len(found) < _SECTIONS_FOR_CONTENTS:
            return None
        return 0 if self.contents_first else min(filter(None, found))

    @property
    def locale(self) -> str:
        """The language as the tag that browsers, Word and Quarto expect."""
        return "pt-BR" if self.lang == "pt" else "en"

    def document(self) -> "Document":
        return self


def tables(shown: Shown) -> list[Table]:
    return [block for block in shown.document().blocks if isinstance(block, Table)]
