"""Where a displayed equation breaks into lines."""

from collections.abc import Callable, Sequence
from math import ceil

from reta.document.characters import width
from reta.document.maths.tree import (
    OPERATORS,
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
    formula,
    is_kind,
    is_operator,
    items_of,
    starts_term,
    sym,
)

PAGE = 72
"""The digits that fit across a printed page."""


def extent(math: Math | None) -> float:
    """Roughly how wide `math` is once typeset, in digits."""
    match math:
        case Atom("relation" | "binary", text):
            return 1.5 if text == "·" else 2.6
        case Atom(_, text):
            return width(text) + 0.4 * sum(map(str.isupper, text))
        case MathRow(items):
            return sum(map(extent, items))
        case Fraction(top, bottom):
            return max(extent(top), extent(bottom)) + 0.5
        case Root(body) | Fenced(body):
            return extent(body) + 2
        case Script(base, below, above):
            return extent(base) + 0.75 * max(extent(below), extent(above))
        case Accent(base):
            return extent(base)
        case Sum(body):
            return extent(body) + 3.3
        case MathMatrix(rows):
            return sum(max(map(extent, column)) + 2 for column in zip(*rows, strict=True)) + 1
    return 0


def chain(sides: Sequence[Operand]) -> tuple[Math, list[MathRow]]:
    """An equation's left side, and each later side with its relation in front."""
    left, *others = map(formula, sides)
    steps = [
        MathRow(items if is_kind(items[0], "relation") else (OPERATORS["="], *items))
        for items in map(items_of, others)
    ]
    items = items_of(left)
    for index, item in enumerate(items):
        if index and is_kind(item, "relation"):
            return MathRow(items[:index]), [MathRow(items[index:]), *steps]
    return left, steps


def terms(math: Math) -> list[MathRow]:
    """`math` cut before each relation, + and −, which is where a line may break."""
    groups: list[list[Math]] = []
    for item in items_of(math):
        if not groups or starts_term(item):
            groups.append([])
        groups[-1].append(item)
    return [MathRow(tuple(group)) for group in groups]


def unbroken(
    math: Math, limit: float = PAGE, measure: Callable[[Math], float] = extent
) -> list[MathRow]:
    """The terms of `math`, with any too wide for a line cut between or inside its matrices."""
    parts: list[MathRow] = []
    for term in terms(math):
        if measure(term) <= limit:
            parts.append(term)
            continue
        run: list[Math] = []
        for item in term.items:
            first, *others = _bands(item, limit, measure)
            crowded = is_matrix(item) and measure(MathRow((*run, first))) > limit
            if crowded and not all(map(is_operator, run)):
                parts.append(MathRow(tuple(run[:-1] if is_operator(run[-1]) else run)))
                run = [OPERATORS["·"]]
            run.append(first)
            for band in others:
                parts.append(MathRow(tuple(run)))
                run = [band]
        parts.append(MathRow(tuple(run)))
    return parts


def is_matrix(math: Math) -> bool:
    """Whether `math` is a matrix of several rows, or a power of one."""
    base = math.base if isinstance(math, Script) else math
    return isinstance(base, MathMatrix) and len(base.rows) > 1


def _bands(math: Math, limit: float, measure: Callable[[Math], float]) -> list[Math]:
    """A matrix wider than a line as runs of its columns, with ⋯ where each carries on."""
    if isinstance(math, Script):
        *others, last = _bands(math.base, limit, measure)
        return [*others, Script(last, math.below, math.above)]
    if not isinstance(math, MathMatrix) or measure(math) <= limit:
        return [math]
    columns, dots = len(math.rows[0]), (sym("⋯"),)
    step = ceil(columns / ceil(measure(math) / (limit - 14)))
    return [
        MathMatrix(
            tuple(
                dots * (start > 0) + cells[start : start + step] + dots * (start + step < columns)
                for cells in math.rows
            )
        )
        for start in range(0, columns, step)
    ]


def lines(
    sides: Sequence[Operand], limit: float = PAGE, measure: Callable[[Math], float] = extent
) -> list[tuple[MathRow, MathRow]]:
    """Lines about `limit` wide at most, each as what goes before and after the alignment point."""
    left, steps = chain(sides)
    before, nothing = MathRow(items_of(left)), MathRow(())
    whole = MathRow(tuple(item for step in steps for item in step.items))
    if measure(before) + measure(whole) <= limit:
        return [(before, whole)]
    widest = max(map(measure, unbroken(whole, limit, measure)), default=0)
    if not steps or measure(before) > max(8, min(limit / 3, limit - widest)):
        before, steps = nothing, [before, *steps]
    broken: list[MathRow] = []
    for step in steps:
        for index, term in enumerate(unbroken(step, limit, measure)):
            if index and measure(before) + measure(broken[-1]) + measure(term) + 4 <= limit:
                broken[-1] = MathRow(broken[-1].items + term.items)
            else:
                broken.append(term)
    return [(nothing if index else before, line) for index, line in enumerate(broken)]


def scale(sides: Sequence[Operand]) -> float:
    """How much an equation must shrink where it cannot break, as in a long fraction."""
    before, after = (max(map(extent, parts)) for parts in zip(*lines(sides), strict=True))
    return PAGE / max(PAGE, before + after - 6)


def continues(line: MathRow) -> bool:
    """Whether `line` carries on the side above it, and so is indented."""
    return any(is_kind(item, "binary") for item in line.items[:1])
