"""Formulas as LaTeX that pdfLaTeX, MathJax, KaTeX and Pandoc all read alike."""

import re
import unicodedata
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
    items_of,
)

_GREEK = "αβγδζηθικλμνξπρστυχψωΓΔΘΛΞΠΣΦΨΩ"
COMMANDS = {
    **{
        letter: "\\" + (word.title() if letter.isupper() else word.lower()).replace("amd", "ambd")
        for letter in _GREEK
        for word in unicodedata.name(letter).split()[-1:]
    },
    "ε": r"\varepsilon",
    "φ": r"\varphi",
    "∂": r"\partial",
    "∞": r"\infty",
    "…": r"\ldots",
    "⋯": r"\cdots",
    "⋮": r"\vdots",
    "⋱": r"\ddots",
    "≈": r"\approx",
    "≠": r"\neq",
    "≤": r"\leq",
    "≥": r"\geq",
    "∼": r"\sim",
    "⇒": r"\Rightarrow",
    "→": r"\to",
    "±": r"\pm",
    "·": r"\cdot",
    "×": r"\times",
    "−": "-",
}
# The engines disagree on escapes inside \text, so these characters are set outside it, in forms
# that hold nothing a Markdown reader would take for the end of the formula, a cell or a tag.
_OUTSIDE_TEXT = {
    **{letter: "\\" + letter for letter in "#$%&_{}"},
    "\\": r"\backslash",
    "^": r"\hat{\;}",
    "~": r"\sim",
    "|": r"\vert",
    "`": r"\grave{\;}",
    "<": r"\mathord< ",
    ">": r"\mathord> ",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "*": r"\ast",
    '"': "''",
    **COMMANDS,
}


def source(math: Math) -> str:
    """`math` without its dollar signs."""
    match math:
        case Atom():
            return _atom(math)
        case MathRow(items):
            return " ".join(map(source, items))
        case Fraction(top, bottom):
            return rf"\frac{{{source(top)}}}{{{source(bottom)}}}"
        case Root(body):
            return rf"\sqrt{{{source(body)}}}"
        case Script(base, below, above):
            return source(base) + _scripts(below, above)
        case Accent(base, mark):
            wide = {"hat": "widehat", "bar": "overline"}[mark]
            return rf"\{mark if is_kind(base, 'symbol', 'bold') else wide}{{{source(base)}}}"
        case Sum(body, below, above):
            return rf"\sum{_scripts(below, above)} {source(body)}"
        case Fenced(body, "||"):
            return rf"\left\vert {source(body)} \right\vert"
        case Fenced(body, pair):
            if all(isinstance(item, Atom | Script | Accent) for item in items_of(body)):
                return f"({source(body)})" if pair == "()" else rf"\lbrack {source(body)} \rbrack"
            return rf"\left{pair[0]} {source(body)} \right{pair[1]}"
        case MathMatrix(rows):
            cells = r" \\ ".join(" & ".join(map(source, cells)) for cells in rows)
            return rf"\left[ \begin{{array}}{{{'r' * len(rows[0])}}} {cells} \end{{array}} \right]"
    raise TypeError(math)


def displayed(sides: Sequence[Operand]) -> str:
    """The inside of a displayed equation."""
    broken = lines(sides)
    if len(broken) == 1:
        return " ".join(map(source, broken[0])).strip()
    indent = {True: r"\quad ", False: ""}
    rows = (f"{source(left)} &{indent[continues(right)]}{source(right)}" for left, right in broken)
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def _atom(atom: Atom) -> str:
    text = COMMANDS.get(atom.text, atom.text)
    match atom.kind:
        case "name":
            return _name(atom.text)
        case "number":
            return text.replace(",", "{,}")
        case "bold":
            return rf"\mathbf{{{text}}}" if atom.text.isascii() else rf"\boldsymbol{{{text}}}"
        case "space":
            return r"\,"
    return text if text.isascii() else _name(text)


def _name(text: str) -> str:
    runs = re.split(f"([{re.escape(''.join(_OUTSIDE_TEXT))}])", text)
    parts = [
        f"{{{_OUTSIDE_TEXT[run]}}}" if index % 2 else rf"\text{{{run}}}"
        for index, run in enumerate(runs)
        if run
    ]
    return parts[0] if len(parts) == 1 else f"{{{''.join(parts)}}}"


def _scripts(below: Math | None, above: Math | None) -> str:
    scripts = (("_", below), ("^", above))
    return "".join(f"{sign}{{{source(script)}}}" for sign, script in scripts if script is not None)
