"""The blocks a Document is made of. They hold content only: each format decides how they look."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias, cast

from reta.document.inline import Text
from reta.document.maths import Operand
from reta.document.pictures import PHONE_INCHES, TEXT_INCHES, Picture, picture_of

if TYPE_CHECKING:
    import matplotlib.figure


@dataclass(frozen=True)
class Heading:
    """A section (level 1), subsection (2) or minor heading (3), all below the document's title."""

    text: Text
    level: Literal[1, 2, 3] = 1


@dataclass(frozen=True)
class Paragraph:
    """Running text: `Paragraph("Plain.")` or `Paragraph(["See ", Code("m.plot()"), "."])`."""

    text: Text


@dataclass(frozen=True)
class Bullets:
    """A list with one bullet for each item."""

    items: Sequence[Text]


@dataclass(frozen=True)
class Callout:
    """A highlighted conclusion or verdict. `body` is one Text, or a list of blocks."""

    body: "Text | Sequence[Block]"
    status: Literal["ok", "warning", "neutral"] = "neutral"
    title: Text = ""

    @property
    def blocks(self) -> "list[Block]":
        parts = self.body if isinstance(self.body, list | tuple) else [self.body]
        blocks = [part for part in parts if isinstance(part, Block)]
        text = cast("list[Text]", [part for part in parts if not isinstance(part, Block)])
        return [Paragraph(text), *blocks] if any(text) else blocks

    @property
    def mark(self) -> str:
        """The sign that tells the status to a reader who sees no colour."""
        return {"ok": "✓", "warning": "!", "neutral": "»"}[self.status]


@dataclass(frozen=True)
class Equation:
    """Displayed maths: `Equation([symbol, formula, substitution, result])`, or a single side.

    The sides are joined by `=`, unless one starts with its own relation, as `row("≈", 3.14)` does.
    A short chain takes one line. A long one is aligned on its relations, and a long side is broken
    before a `+` or `−`.
    """

    sides: Sequence[Operand]


@dataclass(frozen=True)
class Table:
    """A table of formatted cells; `table_of` makes one from a polars frame.

    `align` has a letter for each column, `l`, `c` or `r`; by default the first column goes left and
    the others right. `total` is a last row set apart, and `note` goes underneath.
    """

    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    align: str = ""
    caption: Text = ""
    total: Sequence[Text] = ()
    note: Text = ""

    def __post_init__(self) -> None:
        columns = len(self.header)
        object.__setattr__(self, "align", self.align or "l".ljust(columns, "r"))
        if any(len(row) != columns for row in (self.align, *self.body)):
            raise ValueError(f"each row, and align, must have the header's {columns} columns")

    @property
    def body(self) -> Sequence[Sequence[Text]]:
        """Every row below the header."""
        return [*self.rows, self.total] if self.total else self.rows


@dataclass(frozen=True)
class Preformatted:
    """Console output, such as R-style tables, kept exactly as it is laid out."""

    text: str


@dataclass(frozen=True)
class CodeBlock:
    """Source code to read or copy. It is never executed: see `Live` for that."""

    text: str
    language: Literal["python", "r", "bash"] = "python"


@dataclass(frozen=True)
class Figure:
    """A plot. `draw` is called only by formats that show it, in the document's language.

    `alt` tells what the plot shows to someone who cannot see it, and stands for it in plain text.
    The figure keeps its size in inches, up to the 6.3 of a page's text. `height` is the share of
    its usual height that `draw` is asked for, through `figure_room`.
    """

    draw: "Callable[[], matplotlib.figure.Figure]"
    alt: str
    caption: Text = ""
    height: float = 1.0

    @cached_property
    def picture(self) -> Picture:
        """Drawn once, however many formats show it."""
        return picture_of(self.draw, TEXT_INCHES, self.height)

    @cached_property
    def phone_picture(self) -> Picture:
        """Laid out again for a narrow screen, where the whole would shrink its text too far."""
        return picture_of(self.draw, PHONE_INCHES, 0.75)


@dataclass(frozen=True)
class Sums:
    """The sums over all rows that give any line's sum of squared residuals, weighted or not.

    `sxx` is Σw(x − x_mean)², `residual_ss` that of the least-squares line, and `weight` is Σw, or
    None without weights.
    """

    rows: int
    x_mean: float
    sxx: float
    residual_ss: float
    weight: float | None = None


@dataclass(frozen=True)
class LineFinder:
    """The figure "Find the line yourself", for a simple regression with an intercept.

    It brings its own title and instructions, because only the saved HTML page shows it. When `x`
    and `y` are a sample (200 points are plenty) or the fit is weighted, give the exact `sums`.
    If `x_is_date`, x is in days since 1970.
    """

    x: Sequence[float]
    y: Sequence[float]
    x_name: str
    y_name: str
    intercept: float
    slope: float
    sums: Sums | None = None
    x_is_date: bool = False


@dataclass(frozen=True)
class Live:
    """Blocks together with the Python that produces them.

    `.qmd` and `.ipynb` get `code` as an executable cell; other formats get `blocks`. With no blocks
    it is a set-up cell. Write users' names into the code with `repr`.
    """

    code: str
    blocks: "Sequence[Block]" = ()


Static: TypeAlias = (
    Heading | Paragraph | Bullets | Callout | Equation | Table | Preformatted | CodeBlock | Figure
)
Block: TypeAlias = Static | LineFinder | Live


def unwrapped(blocks: Iterable[Block]) -> Iterator[Static | LineFinder]:
    """`blocks` with each Live replaced by what it shows."""
    for block in blocks:
        yield from unwrapped(block.blocks) if isinstance(block, Live) else [block]


def static(blocks: Iterable[Block]) -> list[Static]:
    """The blocks of a format that runs neither Python nor JavaScript."""
    return [block for block in unwrapped(blocks) if not isinstance(block, LineFinder)]


def sections(blocks: Iterable[Block]) -> dict[int, Heading]:
    """The top-level headings, by their position among `blocks`."""
    return {i: h for i, h in enumerate(blocks) if isinstance(h, Heading) and h.level == 1}
