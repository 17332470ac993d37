"""Formulas as Unicode text, linear so that they can be typed into a calculator."""

from collections.abc import Sequence
from itertools import groupby

from reta.document.characters import padded, width
from reta.document.maths.layout import continues, is_matrix, lines
from reta.document.maths.tree import (
    Accent,
    Atom,
    Fenced,
    Fraction,
    Math,
    MathMatrix,
    MathRow,
    Operand,
    Root,
    Script,
    Sum,
    is_kind,
    is_operator,
    items_of,
)
from reta.messages import _

_BELOW = dict(zip("0123456789+−=()ijkn", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₙ", strict=True))
_ABOVE = dict(zip("0123456789+−=()inT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱⁿᵀ", strict=True))
ACCENTS = {"hat": "\N{COMBINING CIRCUMFLEX ACCENT}", "bar": "\N{COMBINING MACRON}"}


def linear(math: Math) -> str:
    """`math` on one line."""
    match math:
        case Atom("relation" | "binary", text):
            return f" {text} "
        case Atom("comma", text):
            return f"{text} "
        case Atom(_, text):
            return text
        case MathRow(items):
            # Beside another factor, 1/n Σx could be read as 1/(n Σx).
            product = any(is_kind(item, "space") for item in items)
            return "".join(
                f"({linear(item)})" if product and isinstance(item, Fraction) else linear(item)
                for item in items
            )
        case Fraction(top, bottom):
            return f"{_grouped(top)} / {_grouped(bottom)}"
        case Root(body):
            return f"√({linear(body)})" if isinstance(body, Script | Sum) else f"√{_grouped(body)}"
        case Script(base, below, above):
            return linear(base) + _scripts(below, above)
        case Accent(base, mark):
            return _accented(linear(base), mark)
        case Sum(body, below, above):
            limits = _scripts(below, above)
            return f"Σ{limits}{' ' if limits else ''}{linear(body)}"
        case Fenced(body, pair):
            return pair[0] + linear(body) + pair[1]
        case MathMatrix(rows):
            return "[" + "; ".join("  ".join(map(linear, cells)) for cells in rows) + "]"
    raise TypeError(math)


def displayed(sides: Sequence[Operand], columns: int) -> list[str]:
    """An equation as lines aligned on their relations, with matrices laid out in full."""
    broken = lines(sides, columns, lambda math: width(_box(math)[0]))
    indent = " " * width(_box(broken[0][0])[0])
    shown: list[str] = []
    for before, after in broken:
        start = _box(before) if before.items else [indent + "  " * continues(after)]
        box = _beside([start, _box(after)])
        shown += ["", *box] if shown and len(box) > 1 else box
    return [line.rstrip() for line in shown]


def _grouped(math: Math) -> str:
    items = items_of(math)
    call = len(items) == 2 and is_kind(items[0], "name") and isinstance(items[1], Fenced)
    single = len(items) == 1 and not isinstance(items[0], Fraction)
    negative = len(items) == 2 and is_kind(items[0], "sign") and not is_operator(items[1])
    simple = call or single or (negative and isinstance(items[1], Atom))
    return linear(math) if simple else f"({linear(math)})"


def _scripts(below: Math | None, above: Math | None) -> str:
    text = ""
    for script, small, sign in ((below, _BELOW, "_"), (above, _ABOVE, "^")):
        if script is not None:
            letters = linear(script).replace(" ", "")
            if all(letter in small for letter in letters):
                text += "".join(small[letter] for letter in letters)
            else:
                text += sign + _grouped(script)
    return text


def _accented(text: str, mark: str) -> str:
    """A terminal has no wide hat, and a narrow one would misspell a word, so it is said instead."""
    if width(text) == 1:
        return text + ACCENTS[mark]
    if mark == "bar":
        return "".join(letter + "\N{COMBINING OVERLINE}" for letter in text)
    return _("fitted({name})").format(name=text)


def _box(math: Math) -> list[str]:
    """`math` as lines of equal width; only a matrix needs more than one."""
    boxes: list[list[str]] = []
    for tall, run in groupby(items_of(math), is_matrix):
        items = tuple(run)
        boxes += map(_matrix, items) if tall else [[linear(MathRow(items))]]
    return _beside(boxes) if boxes else [""]


def _matrix(math: Math) -> list[str]:
    if isinstance(math, Script):
        box, script = _matrix(math.base), _scripts(math.below, math.above)
        return [box[0] + script, *(line + " " * width(script) for line in box[1:])]
    assert isinstance(math, MathMatrix)
    cells = [[linear(cell) for cell in cells] for cells in math.rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    edges = ["⎡⎤", *["⎢⎥"] * (len(cells) - 2), "⎣⎦"]
    return [
        f"{edge[0]} {'  '.join(map(padded, texts, widths, 'r' * len(texts)))} {edge[1]}"
        for edge, texts in zip(edges, cells, strict=True)
    ]


def _beside(boxes: list[list[str]]) -> list[str]:
    height = max(map(len, boxes))
    joined = [""] * height
    for box in boxes:
        top = (height - 1) // 2 - (len(box) - 1) // 2
        for index in range(height):
            inside = top <= index < top + len(box)
            joined[index] += box[index - top] if inside else " " * width(box[0])
    return joined
