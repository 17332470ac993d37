"""Saving a Document in the format that its file name asks for."""

from collections.abc import Iterable
from contextlib import ExitStack
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from reta.messages import RetaError, _, language, listing
from reta.present.document.shown import Document
from reta.present.output import PathLike, writing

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


def save(
    document: Document, path: PathLike, force: bool = False, protect: Iterable[PathLike] = ()
) -> Path:
    """Write `document` as .html, .pdf, .docx, .md, .tex, .qmd or .ipynb, and return the path.

    Figures go beside a .md or .tex, as `NAME-figure-1.png` and so on. Nothing is written over the
    input files in `protect`, nor over an existing .qmd or .ipynb without `force`.
    """
    path, protect = Path(path), tuple(protect)
    figures: list[str] = []
    with language(document.lang), ExitStack() as files:
        render = import_module(f"reta.present.document.formats.{_format(path)}").render

        def attach(png: bytes) -> str:
            # Only characters that need no escaping in a Markdown link or in \includegraphics.
            stem = "".join(c if c.isalnum() or c in "-_" else f"-{ord(c):x}-" for c in path.stem)
            figures.append(f"{stem.replace('-20-', '-')}-figure-{len(figures) + 1}.png")
            files.enter_context(writing(path.with_name(figures[-1]), protect=protect)).write(png)
            return figures[-1]

        file = files.enter_context(writing(path, force=force, protect=protect))
        contents = render(document, attach)
        file.write(contents.encode("utf-8") if isinstance(contents, str) else contents)
    return path


def _format(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in _FORMATS:
        message = _("Cannot tell which format {path} should have. The known endings are {endings}.")
        raise RetaError(message.format(path=path, endings=listing(_FORMATS)))
    if suffix in _EXTRAS and find_spec(_EXTRAS[suffix][0]) is None:
        message = _("Writing {ending} files needs one more package. Run: pip install {package}")
        raise RetaError(message.format(ending=suffix, package=_EXTRAS[suffix][1]))
    return _FORMATS[suffix]
