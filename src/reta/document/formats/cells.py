"""A Document as alternating prose and Python: what a .qmd and an .ipynb share."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reta.document import blocks as b
from reta.document.characters import one_line, printable


class CodeCell(NamedTuple):
    """A cell of Python for the reader to run."""

    code: str
    alt: str  # describes the figure that the code draws, if any


def cells(blocks: Sequence[b.Block]) -> Iterator[CodeCell | list[b.Block]]:
    """The code of each Live block, and the runs of blocks between, cut again at each heading."""
    prose: list[b.Block] = []
    for block in blocks:
        if prose and isinstance(block, b.Live | b.Heading):
            yield prose
            prose = []
        if isinstance(block, b.Live):
            yield CodeCell(_inert(block.code), _alt(block))
        else:
            prose.append(block)
    if prose:
        yield prose


def _alt(block: b.Live) -> str:
    """Quarto and nbconvert paste this into Markdown and HTML, so it has no mark of either."""
    said = " ".join(each.alt for each in b.static(block.blocks) if isinstance(each, b.Figure))
    return re.sub(r"""[\\`'"<>&{}$]+""", " ", one_line(said))


def metadata(text: str) -> str:
    """A title or author with an invisible sign inside each half of any shortcode.

    Quarto looks for shortcodes in these after undoing every escape.
    """
    return re.sub(r"(?<=\{)(?=<)|(?<=>)(?=\})", "\N{WORD JOINER}", text)


def _inert(code: str) -> str:
    """`code` with the same meaning to Python, and none to Quarto.

    Quarto finds shortcodes, fences and inline code anywhere. In Python they can stand only inside a
    string, where an escape spells the same character.
    """
    marks = r"(?<=\{\{)<|`(?=\s*\{|``|(?:r|python) )"
    return re.sub(marks, lambda found: f"\\x{ord(found[0]):02x}", printable(code).strip("\n"))
