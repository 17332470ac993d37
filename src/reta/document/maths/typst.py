"""Formulas as Typst maths. Names and numbers are string literals, so none is ever code."""

from collections.abc import Sequence

from reta.document.maths.layout import continues, lines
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
)

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})
# The empty word gives the + that follows something to be added to, and so its usual spacing.
_INDENT = 'quad word(#"")'


def quoted(text: str) -> str:
    """Printable `text` as a string literal."""
    return f'"{text.translate(_ESCAPES)}"'


def source(math: Math) -> str:
    """`math` without its dollar signs."""
    match math:
        case Atom():
            return _atom(math)
        case MathRow(items):
            # A space would be typeset beside text; a comment only parts the tokens.
            return "/**/".join(map(source, items))
        case Fraction(top, bottom):
            return f"frac({source(top)}, {source(bottom)})"
        case Root(body):
            return f"sqrt({source(body)})"
        case Script(base, below, above):
            return _attached(source(base), below, above)
        case Accent(base, mark):
            bar = "macron" if is_kind(base, "symbol", "bold") else "overline"
            return f"{'hat' if mark == 'hat' else bar}({source(base)})"
        case Sum(body, below, above):
            return f"{_attached('sum', below, above)}{source(body)}"
        case Fenced(body, pair):
            return f"lr(\\{pair[0]}{source(body)}\\{pair[1]})"
        case MathMatrix(rows):
            cells = "; ".join(", ".join(map(source, cells)) for cells in rows)
            return f'mat(delim: "[", align: #right, column-gap: #1em, {cells})'
    raise TypeError(math)


def displayed(sides: Sequence[Operand]) -> str:
    """The inside of a displayed equation."""
    return " \\\n".join(
        f"{source(left)}&{_INDENT * continues(right)}{source(right)}"
        for left, right in lines(sides)
    )


def _atom(atom: Atom) -> str:
    match atom.kind:
        case "name" | "number":
            return f"word(#{quoted(atom.text)})"
        case "bold":
            return f"bold(upright({atom.text}))"
        case "space":
            return "thin"
        case "comma":
            return f"\\{atom.text}"
        case "sign":
            return f'class("unary", {atom.text})'
    return atom.text


def _attached(base: str, below: Math | None, above: Math | None) -> str:
    scripts = (("b", below), ("t", above))
    given = "".join(f", {side}: {source(script)}" for side, script in scripts if script is not None)
    return f"attach({base}{given})"
