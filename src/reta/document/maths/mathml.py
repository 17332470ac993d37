"""Formulas as MathML Core, which browsers typeset with no script and no downloaded font."""

import unicodedata
from collections.abc import Sequence

from reta.document.maths.layout import chain, extent, lines, scale, terms, unbroken
from reta.document.maths.text import linear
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

_PHONE = 38
_LONG_NAME = 18
# Braces, backticks and dollars too: Quarto and MathJax look for their syntax inside HTML.
_ENTITIES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {mark: f"&#{ord(mark)};" for mark in "\"'{`$"}
)


def escaped(text: str) -> str:
    """`text` as it may stand in an element or an attribute."""
    return text.translate(_ENTITIES)


def inline(math: Math) -> str:
    """`math` within a line of text. Browsers break lines between formulas, never inside one."""
    parts = terms(math) if extent(math) > _PHONE / 2 else [math]
    return "<wbr>".join(f"<math{_as_text(part)}>{_node(part)}</math>" for part in parts)


def _as_text(math: Math) -> str:
    """What is copied. A browser would put each symbol on a line of its own."""
    return f' data-text="{escaped(linear(math))}"'


def displayed(sides: Sequence[Operand]) -> str:
    """An equation whose terms are separate formulas, so that the page's width breaks its lines."""
    left, steps = chain(sides)
    whole = MathRow(tuple(item for side in (left, *steps) for item in items_of(side)))
    if extent(whole) <= _PHONE:
        return f'<div class="reta-equation"{_as_text(whole)}>{_side(whole)}</div>'
    kinds = {
        "reta-wide": extent(left) + max(map(extent, steps), default=0) > _PHONE,
        "reta-stacked": not lines(sides)[0][0].items,
        "reta-small": scale(sides) < 1,
    }
    classes = " ".join(kind for kind, applies in kinds.items() if applies)
    right = "".join(map(_side, steps))
    return (
        f'<div class="reta-equation {classes}"{_as_text(whole)}>'
        f'{_side(left)}<div class="reta-steps">{right}</div></div>'
    )


def _side(math: Math) -> str:
    parts = (f'<math displaystyle="true">{_node(term)}</math>' for term in unbroken(math))
    return f'<div class="reta-side">{"<wbr>".join(parts)}</div>'


def _node(math: Math) -> str:
    match math:
        case Atom():
            return _atom(math)
        case MathRow(items):
            return f"<mrow>{''.join(map(_node, items))}</mrow>"
        case Fraction(top, bottom):
            return f"<mfrac>{_node(top)}{_node(bottom)}</mfrac>"
        case Root(body):
            return f"<msqrt>{_node(body)}</msqrt>"
        case Script(base, below, above):
            return _scripted(_node(base), below, above, "sub", "sup")
        case Accent(base, mark):
            # Few fonts can stretch an accent and some misplace a bar, so CSS draws those instead.
            drawn = mark == "bar" or not is_kind(base, "symbol", "bold")
            kind, sign = f' class="reta-{mark}"' if drawn else "", "ˆ" if mark == "hat" else "¯"
            return (
                f'<mover accent="true"{kind}>{_node(base)}<mo stretchy="false">{sign}</mo></mover>'
            )
        case Sum(body, below, above):
            sign = _scripted('<mo lspace="0">∑</mo>', below, above, "under", "over")
            return f"<mrow>{sign}{_node(body)}</mrow>"
        case Fenced(body, pair):
            tall = any(
                isinstance(item, Fraction | Sum | MathMatrix | Root) for item in items_of(body)
            )
            mo = f'<mo lspace="0" rspace="0" stretchy="{str(tall).lower()}">'
            return f"<mrow>{mo}{pair[0]}</mo>{_node(body)}{mo}{pair[1]}</mo></mrow>"
        case MathMatrix(rows):
            # The brackets are drawn in CSS: a font without maths tables cannot stretch them.
            cells = ("".join(f"<mtd>{_node(cell)}</mtd>" for cell in cells) for cells in rows)
            table = "".join(f"<mtr>{line}</mtr>" for line in cells)
            return f'<mrow class="reta-matrix"><mo>[</mo><mtable>{table}</mtable><mo>]</mo></mrow>'
    raise TypeError(math)


def _atom(atom: Atom) -> str:
    text = escaped(atom.text)
    match atom.kind:
        case "symbol":
            return f"<mi>{text}</mi>"
        case "bold":
            return f'<mi mathvariant="normal">{_bold(atom.text)}</mi>'
        case "name" if len(atom.text) > _LONG_NAME:  # MathML cannot wrap it, and HTML can
            return f'<mi mathvariant="normal"><span class="reta-name">{text}</span></mi>'
        case "name":
            return f'<mi mathvariant="normal">{text.replace(" ", "&#160;")}</mi>'
        case "number":
            return f"<mn>{text}</mn>"
        case "space":
            return '<mspace width="0.17em"></mspace>'
    return f'<mo form="{"prefix" if atom.kind == "sign" else "infix"}">{text}</mo>'


def _bold(letter: str) -> str:
    """Unicode's own bold letter, since MathML Core has no bold variant."""
    words = [w for w in unicodedata.name(letter).split() if w not in ("LATIN", "GREEK", "LETTER")]
    try:
        return unicodedata.lookup(" ".join(["MATHEMATICAL BOLD", *words]))
    except KeyError:
        return letter


def _scripted(base: str, below: Math | None, above: Math | None, low: str, high: str) -> str:
    tag = ("" if below is None else low) + ("" if above is None else high)
    scripts = "".join(_node(script) for script in (below, above) if script is not None)
    return f"<m{tag}>{base}{scripts}</m{tag}>" if tag else base
