"""A Document as LaTeX: a fragment to paste, or a whole article for pdfLaTeX, XeLaTeX or LuaLaTeX.

Nothing is set verbatim, because a user's text could end a verbatim environment.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from reta.document import blocks as b
from reta.document.characters import breakable, one_line
from reta.document.formats import paper
from reta.document.formats.assets import asset
from reta.document.inline import Code, Strong, Text, pieces
from reta.document.maths import latex as maths
from reta.document.maths import layout
from reta.document.pictures import TEXT_INCHES
from reta.messages import language

if TYPE_CHECKING:
    from reta.document.shown import Document

Attach = Callable[[bytes], str]
_ESCAPES = str.maketrans(
    {
        **{mark: "\\" + mark for mark in "#$%&_{}"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After \\ or \item, a bare bracket or star would be read as an option.
        "`": r"\textasciigrave{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        '"': '{"}',
        **{letter: f"${command}$" for letter, command in maths.COMMANDS.items()},
    }
)
_SIZES = {1: "", 0.9: r"\small", 0.8: r"\footnotesize", 0.7: r"\scriptsize", 0: r"\tiny"}


def fragment(document: Document) -> str:
    with language(document.lang):
        title = document.title and rf"\section*{{{_inline(document.title)}}}"
        return _joined([title, _inline(document.byline), _blocks(document.blocks, None)])


def render(document: Document, attach: Attach) -> str:
    author = rf"\parbox{{0.9\linewidth}}{{\centering {_inline(document.byline)}}}"
    opening = rf"\title{{{_inline(document.title)}}}\author{{{author}}}\date{{}}"
    body = _joined(
        [
            opening + r"\maketitle" if document.title or document.byline else "",
            _blocks(document.blocks, attach),
        ]
    )
    # pdfLaTeX stops at a character it has no font for, so there it gets a stand-in.
    foreign = sorted(set(re.findall("[^\0-\u017e–—‘’“”•€]|[ĦħĸĿŀŉŦŧ]", body)))
    stand_ins = "".join(
        f"  \\DeclareUnicodeCharacter{{{ord(letter):04X}}}{{{_stand_in(letter)}}}\n"
        for letter in foreign
    )
    preamble = asset("preamble.tex").replace("\\else\n", f"{stand_ins}\\else\n")
    return f"{preamble}\n\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


def _stand_in(letter: str) -> str:
    kind, usual = unicodedata.decomposition(letter), unicodedata.normalize("NFKC", letter)
    command = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}.get(kind.split(" ")[0])
    if usual.isascii() or usual in maths.COMMANDS:
        return f"{command or ''}{{{usual.translate(_ESCAPES)}}}"
    return f"[U+{ord(letter):04X}]"


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _escaped(text: str) -> str:
    """`text` with its commands made harmless, and its -- and '' kept from becoming one sign."""
    text = unicodedata.normalize("NFC", text).translate(_ESCAPES)
    return re.sub(r"([-',])(?=\1)", r"\1{}", text)


def _inline(text: Text) -> str:
    return "".join(
        r"\allowbreak{}".join(map(_escaped, breakable(one_line(piece))))
        if isinstance(piece, str)
        else rf"\textbf{{{_inline(piece.text)}}}"
        if isinstance(piece, Strong)
        else rf"\texttt{{{_inline(piece.text)}}}"
        if isinstance(piece, Code)
        else rf"\({maths.source(piece)}\)"
        for piece in pieces(text)
    )


def _size(scale: float) -> str:
    return next(command for least, command in _SIZES.items() if scale >= least)


def _environment(name: str, inside: str, argument: str = "") -> str:
    return f"\\begin{{{name}}}{argument}\n{inside}\n\\end{{{name}}}"


def _blocks(blocks: Iterable[b.Block], attach: Attach | None) -> str:
    written = _joined(_block(block, attach) for block in b.static(blocks))
    # After an empty line, a displayed equation would bring an empty paragraph with it.
    return re.sub(r"\n\n(?=\\\[|\\begin\{align)", "\n", written)


def _block(block: b.Static, attach: Attach | None) -> str:
    match block:
        case b.Heading(text, level):
            return rf"\{'sub' * (level - 1)}section*{{{_inline(text)}}}"
        case b.Paragraph(text):
            return _inline(text)
        case b.Bullets(items):
            lines = "\n".join(rf"\item {_inline(item)}" for item in items)
            return lines and _environment("itemize", lines)
        case b.Callout():
            mark = {"ok": r"$\surd$", "warning": r"\textbf{!}", "neutral": ""}[block.status]
            inside = _joined([_inline(Strong(block.title)), _blocks(block.blocks, attach)])
            return _environment("quote", rf"\item[{mark}] {inside}")
        case b.Equation(sides):
            source = maths.displayed(sides)
            # Unlike aligned, align* can run on to the next page.
            lines, aligned = re.subn(r"(?m)^\\(begin|end)\{aligned\}$", r"\\\1{align*}", source)
            equation = lines if aligned else rf"\[ {source} \]"
            size = _size(layout.scale(sides))
            return f"{{{size}\n{equation}\n}}" if size else equation
        case b.Table():
            return _joined(_table(part, long=attach is not None) for part in paper.sized(block))
        case b.Preformatted(text) | b.CodeBlock(text):
            rows, scale = paper.verbatim(text)
            lines = "\\\\\n".join(r"\mbox{}" + _code(row) for row in rows)
            return _environment("flushleft", lines, rf"\ttfamily{_size(0.85 * scale)}")
        case b.Figure():
            if attach is None:
                return ""
            image = block.picture
            width = rf"{image.inches / TEXT_INCHES:.2f}\linewidth"
            graphic = rf"\includegraphics[width={width}]{{{attach(image.png)}}}"
            return _environment("center", graphic + _aside(block.caption, "\\\\*\n{}"))


def _code(line: str) -> str:
    spaced = re.sub(r"^ | (?= )", "~", r"\allowbreak{}".join(map(_escaped, breakable(line))))
    return spaced.replace(" ", r"\ ").replace("'", r"\textquotesingle{}")


def _aside(text: Text, place: str) -> str:
    words = _inline(text)
    return words and place.format(rf"{{\small {words}}}")


def _table(part: paper.SizedTable, *, long: bool) -> str:
    table = part.table

    def row(cells: Sequence[Text]) -> str:
        written = (
            # A paragraph column justifies its text unless each cell says otherwise.
            {"l": r"\raggedright ", "c": r"\centering ", "r": r"\raggedleft "}[side] * wrapped
            + _inline(cell)
            for cell, side, wrapped in zip(cells, table.align, part.wrapped, strict=True)
        )
        return " & ".join(written) + (r" \tabularnewline" if part.wrapped[-1] else r" \\")

    columns = "".join(
        rf"p{{\dimexpr {share:.3f}\linewidth - 2\tabcolsep}}" if wrapped else side
        for side, share, wrapped in zip(table.align, part.shares, part.wrapped, strict=True)
    )
    long = long and len(table.rows) > 14
    lines = [
        r"\toprule",
        row(table.header),
        r"\midrule" + r"\endhead" * long,
        *map(row, table.rows),
        *([r"\midrule", row(table.total)] if table.total else []),
        r"\bottomrule",
    ]
    grid = _environment("longtable" if long else "tabular", "\n".join(lines), f"{{{columns}}}")
    if size := _size(0.9 * part.scale if part.scale < 1 or sum(part.shares) > 0.85 else 1):
        grid = f"{{{size}\\setlength{{\\tabcolsep}}{{0.55em}}\n{grid}}}"
    caption = _aside(table.caption, "{}\\par\\nopagebreak\\smallskip\n")
    note = _aside(table.note, "\\par\\nopagebreak\\smallskip\n{}")
    return _environment("center", caption + grid + note)
