"""Saving a Document in the format that its file name asks for."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from reta.document.output import PathLike, expanded, writing
from reta.messages import RetaError, _, language, listing

if TYPE_CHECKING:
    from reta.document.shown import Document

# Each of these modules has render(document, attach), which returns the file's contents and hands
# any file that goes beside it to attach(contents), which returns its relative path.
_FORMATS = {
    ".html": "page",
    ".pdf": "pdf",
    ".docx": "word",
    ".md": "markdown",
    ".tex": "latex",
    ".qmd": "quarto",
    ".ipynb": "notebook",
}
_EXTRAS = {".pdf": ("typst", "typst"), ".docx": ("docx", "python-docx")}


def save(document: Document, path: PathLike, force: bool = False) -> Path:
    """Write `document` as .html, .pdf, .docx, .md, .tex, .qmd or .ipynb, and return the path.

    Figures go beside a .md as `NAME-figure-1.png` and so on, and beside a .tex or .qmd as
    `NAME-tex-figure-1.png`. Nothing is written over a file of data, nor over an
    existing .qmd or .ipynb without `force`.
    """
    with language(document.lang), drafting(path, force) as write:
        write(document)
    return expanded(path)


@contextmanager
def drafting(path: PathLike, force: bool) -> Iterator[Callable[[Document], None]]:
    """`save` for a document that is slow to make: what cannot be written is refused on entry."""
    path = expanded(path)
    figures: list[str] = []
    with ExitStack() as files:
        render = import_module(f"reta.document.formats.{_format(path)}").render

        def attach(png: bytes) -> str:
            figures.append(f"{_figure_stem(path)}-figure-{len(figures) + 1}.png")
            files.enter_context(writing(path.with_name(figures[-1]))).write(png)
            return figures[-1]

        def write(document: Document) -> None:
            contents = render(document, attach)
            file.write(contents.encode("utf-8") if isinstance(contents, str) else contents)

        file = files.enter_context(writing(path, force=force))
        yield write


def _figure_stem(path: Path) -> str:
    """A name that needs no escaping in a link, and that no other report in the folder shares."""
    stem = re.sub(r"[^\w-]+", "-", path.stem)
    mark = "" if stem == path.stem else f"-{crc32(os.fsencode(path.stem)):08x}"
    return stem + mark + path.suffix.replace(".md", "").replace(".", "-")


def _format(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in _FORMATS:
        message = _("Cannot tell which format {path} should have. The known endings are {endings}.")
        raise RetaError(message.format(path=path, endings=listing(_FORMATS)))
    if suffix in _EXTRAS and find_spec(_EXTRAS[suffix][0]) is None:
        message = _("Writing {ending} files needs one more package. Run: pip install {package}")
        raise RetaError(message.format(ending=suffix, package=_EXTRAS[suffix][1]))
    return _FORMATS[suffix]
