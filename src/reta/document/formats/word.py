"""A Document as a Word file, with named styles, real tables and equations that can be edited.

python-docx keeps the package and its pictures. It has no calls for maths, borders or shading, and
is slow cell by cell, so the body is written as WordprocessingML.
"""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any
from xml.sax.saxutils import escape

import docx
from docx.document import Document as WordFile
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Inches

from reta.document import blocks as b
from reta.document.characters import one_line
from reta.document.formats import paper
from reta.document.formats.assets import asset
from reta.document.inline import Code, Strong, Text, pieces
from reta.document.maths import layout, omml
from reta.document.maths.tree import MathRow, Operand

if TYPE_CHECKING:
    from reta.document.shown import Document

_TEXT_WIDTH = 9070  # A4 less its margins, in twentieths of a point.
_DIGIT = 118
_SIDES = {"l": "left", "c": "center", "r": "right"}
_HUES = {
    "ok": ("008C64", "E8F5F1"),
    "warning": ("CD6E00", "FBF2E8"),
    "neutral": ("467DBE", "EEF3F9"),
}
# LibreOffice drops a character style's font inside a table, so it is given twice.
_MONO = '<w:rStyle w:val="Code"/><w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>'
_KEEP = "<w:keepNext/>"
# Word joins two tables that touch, and a cell must end in a paragraph.
_GAP = '<w:p><w:pPr><w:pStyle w:val="Gap"/></w:pPr></w:p>'


def render(document: Document, attach: Callable[[bytes], str]) -> bytes:
    word = _blank(document)
    opening = _paragraph(document.title, "Title") + _paragraph(document.byline, "Subtitle")
    page = word.element.body.sectPr
    for element in _parsed(opening + _blocks(document.blocks, word)):
        # Child by child, since lxml takes quadratic time to move a long table whole.
        page.addprevious(moved := page.makeelement(element.tag))
        moved.extend(list(element))
    for index, drawing in enumerate(word.element.body.iter(qn("wp:docPr")), 1):
        drawing.set("id", str(index))
    file = io.BytesIO()
    word.save(file)
    return file.getvalue()


def _parsed(xml: str) -> list[Any]:
    return list(parse_xml(f"<w:body {nsdecls('w', 'm')}>{xml}</w:body>"))


def _blank(document: Document) -> WordFile:
    word = docx.Document()
    word.styles.element[:] = _parsed(asset("styles.xml").replace("{locale}", document.locale))
    section = word.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = Cm(2.5)
    section.top_margin = section.bottom_margin = Cm(2)
    footer = section.footer.paragraphs[0]._p
    footer.extend(_parsed('<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))
    for setting in word.settings.element.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")
    about = word.core_properties
    about.title, about.author = one_line(document.title)[:255], one_line(document.author)[:255]
    about.comments, about.language = "", document.locale
    about.created = about.modified = datetime.now(UTC)
    return word


def _run(text: str, look: str = "") -> str:
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def _size(points: float | None) -> str:
    return f'<w:sz w:val="{int(2 * points)}"/>' if points else ""


def _runs(text: Text, points: float | None = None, bold: str = "") -> str:
    return "".join(
        _run(one_line(piece), bold + _size(points))
        if isinstance(piece, str)
        else _runs(piece.text, points, "<w:b/>")
        if isinstance(piece, Strong)
        else _run(one_line(piece.text), _MONO + bold + _size(points and 0.9 * points))
        if isinstance(piece, Code)
        else omml.formula(piece, points)
        for piece in pieces(text)
    )


def _styled(runs: str, style: str, look: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{look}</w:pPr>{runs}</w:p>'


def _paragraph(text: Text, style: str, look: str = "") -> str:
    """A paragraph, or nothing when there is no text."""
    runs = _runs(text)
    return runs and _styled(runs, style, look)


def _blocks(blocks: Iterable[b.Block], word: WordFile) -> str:
    return "".join(_block(block, is_tied, word) for block, is_tied in paper.with_ties(blocks))


def _block(block: b.Static, is_tied: bool, word: WordFile) -> str:
    match block:
        case b.Heading(text, level):
            return _paragraph(text, f"Heading{level}")
        case b.Paragraph(text):
            return _paragraph(text, "Normal", _KEEP if is_tied else "")
        case b.Bullets(items):
            return "".join(_paragraph(item, "ListBullet") for item in items)
        case b.Callout():
            return _callout(block, word)
        case b.Equation(sides):
            return _equation(sides)
        case b.Table():
            return "".join(map(_table, paper.sized(block)))
        case b.Preformatted(text) | b.CodeBlock(text):
            rows, scale = paper.verbatim(text)
            runs = (_run(row, _size(8.5 * scale)) for row in rows)
            return _styled("<w:r><w:br/></w:r>".join(runs), "SourceCode") + _GAP
        case b.Figure():
            image = block.picture
            drawing = word.part.new_pic_inline(io.BytesIO(image.png), Inches(image.inches))
            drawing.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
            drawing.docPr.set("descr", one_line(block.alt))
            caption = _paragraph(block.caption, "Caption")
            run = f"<w:r><w:drawing>{drawing.xml}</w:drawing></w:r>"
            return _styled(run, "Figure", _KEEP if caption else "") + caption


def _equation(sides: Sequence[Operand]) -> str:
    """A paragraph for each line: Word and LibreOffice share no way to align within a formula."""
    scale, lines = layout.scale(sides), layout.lines(sides)
    written = ""
    for index, (left, right) in enumerate(lines):
        hanging = layout.extent(lines[0][0]) + 0.5 + 2 * layout.continues(right) if index else 0
        indent = round(_DIGIT * (3 * (scale == 1) + hanging * scale))
        math = omml.formula(MathRow(left.items + right.items), 11 * scale if scale < 1 else None)
        flush = '<m:oMathParaPr><m:jc m:val="left"/></m:oMathParaPr>'
        look = f'{_KEEP * (index < len(lines) - 1)}<w:ind w:left="{indent}"/>'
        written += _styled(f"<m:oMathPara>{flush}{math}</m:oMathPara>", "Equation", look)
    return written


def _grid(style: str, widths: Sequence[int], rows: str, look: str = "") -> str:
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl><w:tblPr><w:tblStyle w:val="{style}"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f'<w:tblLayout w:type="fixed"/>{look}</w:tblPr><w:tblGrid>{columns}</w:tblGrid>'
        f"{rows}</w:tbl>"
    )


def _cell(inside: str, width: int, look: str = "") -> str:
    return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{look}</w:tcPr>{inside}</w:tc>'


def _callout(block: b.Callout, word: WordFile) -> str:
    hue, tint = _HUES[block.status]
    shade = f'<w:shd w:val="clear" w:color="auto" w:fill="{tint}"/>'
    edge = f'<w:tcBorders><w:left w:val="single" w:sz="24" w:color="{hue}"/></w:tcBorders>'
    mark = _styled(_run(block.mark, f'<w:b/><w:color w:val="{hue}"/>'), "Normal")
    body = _paragraph(Strong(block.title), "Normal") + _blocks(block.blocks, word)
    widths = (420, _TEXT_WIDTH - 420)
    cells = _cell(mark, widths[0], edge + shade) + _cell(body or _GAP, widths[1], shade)
    row = f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{cells}</w:tr>"
    return _grid("Callout", widths, row) + _GAP


def _table(part: paper.SizedTable) -> str:
    table = part.table
    widths = [round(share * _TEXT_WIDTH) for share in part.shares]
    points = 9.5 * part.scale if part.scale < 1 else None
    rows = []
    for index, cells in enumerate([table.header, *table.body]):
        # A short table stays on one page, and a long one keeps its header with its first row.
        last = index == len(table.body)
        is_tied = bool(table.note) if last else index == 0 or len(table.body) <= 14
        keep = _KEEP if is_tied else ""
        inside = "".join(
            _cell(
                # Word centres a formula that is alone in its paragraph.
                _styled(
                    _runs(cell, points) + _run("\N{ZERO WIDTH SPACE}") * _only_maths(cell),
                    "TableText",
                    f'{keep}<w:jc w:val="{_SIDES[side]}"/>',
                ),
                width,
                '<w:vAlign w:val="bottom"/>' * (index == 0),
            )
            for cell, side, width in zip(cells, table.align, widths, strict=True)
        )
        repeated = "<w:tblHeader/>" * (index == 0)
        rows.append(f"<w:tr><w:trPr><w:cantSplit/>{repeated}</w:trPr>{inside}</w:tr>")
    total = int(bool(table.total))
    look = f'<w:tblLook w:val="{0x620 + 0x40 * total:04X}" w:firstRow="1" w:lastRow="{total}"/>'
    return (
        _paragraph(table.caption, "TableCaption")
        + _grid("Ruled", widths, "".join(rows), look)
        + (_paragraph(table.note, "Caption") or _GAP)
    )


def _only_maths(text: Text) -> bool:
    return {isinstance(piece, str | Strong | Code) for piece in pieces(text)} == {False}
