"""Formulas as Office Math (ECMA-376, part 1, 22.1), which Word's equation editor can edit."""

from xml.sax.saxutils import escape

from reta.document.maths.text import ACCENTS
from reta.document.maths.tree import (
    Accent,
    Atom,
    Fenced,
    Fraction,
    Math,
    MathMatrix,
    MathRow,
    Root,
    Script,
    Sum,
    is_kind,
    items_of,
)

_STYLES = {"symbol": "", "bold": '<m:sty m:val="b"/>'}
# LibreOffice puts a name between quotes in its own formula language without escaping it.
_LOOKALIKES = str.maketrans({'"': "”", "\\": "∖"})


def formula(math: Math, points: float | None = None) -> str:
    """An `oMath` element, in the size of the text around it unless `points` is given."""
    size = f'<w:sz w:val="{int(2 * points)}"/>' if points else ""
    font = f'<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/>{size}</w:rPr>'
    # LibreOffice marks an operator with nothing before it as an error.
    if any(is_kind(item, "relation", "binary") for item in items_of(math)[:1]):
        math = MathRow((Atom("name", "\N{ZERO WIDTH SPACE}"), *items_of(math)))
    return f"<m:oMath>{_node(math).replace('<w:rPr/>', font)}</m:oMath>"


def _node(math: Math) -> str:
    match math:
        case Atom(kind, text):
            # As normal text, a name is never read as an operator, nor a decimal comma as a list's.
            literal = kind in ("name", "number", "space")
            style = "<m:nor/>" if literal else _STYLES.get(kind, '<m:sty m:val="p"/>')
            text = "\N{THIN SPACE}" if kind == "space" else escape(text.translate(_LOOKALIKES))
            return (
                f'<m:r><m:rPr>{style}</m:rPr><w:rPr/><m:t xml:space="preserve">{text}</m:t></m:r>'
            )
        case MathRow(items):
            return "".join(map(_node, items))
        case Fraction(top, bottom):
            return _element("f", {}, num=top, den=bottom)
        case Root(body):
            return _element("rad", {"degHide": "1"}, deg=None, e=body)
        case Script(base, None, above):
            return _element("sSup", {}, e=base, sup=above)
        case Script(base, below, None):
            return _element("sSub", {}, e=base, sub=below)
        case Script(base, below, above):
            return _element("sSubSup", {}, e=base, sub=below, sup=above)
        case Accent(base, "bar") if not is_kind(base, "symbol", "bold"):
            return _element("bar", {"pos": "top"}, e=base)
        case Accent(base, mark):
            return _element("acc", {"chr": ACCENTS[mark]}, e=base)
        case Sum(body, below, above):
            hidden = {"subHide": str(int(below is None)), "supHide": str(int(above is None))}
            sign = {"chr": "∑", "limLoc": "undOvr", **hidden}
            return _element("nary", sign, sub=below, sup=above, e=body)
        case Fenced(body, pair):
            return _fenced(_node(body), pair)
        case MathMatrix(rows):
            columns = _properties("mc", {"count": str(len(rows[0])), "mcJc": "right"})
            cells = ("".join(f"<m:e>{_node(cell)}</m:e>" for cell in cells) for cells in rows)
            lines = "".join(f"<m:mr>{line}</m:mr>" for line in cells)
            layout = f"<m:mPr><m:mcs><m:mc>{columns}</m:mc></m:mcs></m:mPr>"
            return _fenced(f"<m:m>{layout}{lines}</m:m>", "[]")
    raise TypeError(math)


def _fenced(inside: str, pair: str) -> str:
    fences = _properties("d", {"begChr": pair[0], "endChr": pair[1]})
    return f"<m:d>{fences}<m:e>{inside}</m:e></m:d>"


def _properties(tag: str, values: dict[str, str]) -> str:
    inside = "".join(f'<m:{name} m:val="{value}"/>' for name, value in values.items())
    return f"<m:{tag}Pr>{inside}</m:{tag}Pr>" if inside else ""


def _element(tag: str, properties: dict[str, str], **parts: Math | None) -> str:
    inside = "".join(
        f"<m:{name}>{'' if part is None else _node(part)}</m:{name}>"
        for name, part in parts.items()
    )
    return f"<m:{tag}>{_properties(tag, properties)}{inside}</m:{tag}>"
