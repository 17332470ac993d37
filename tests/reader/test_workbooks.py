"""A sheet's cells, merged ranges and hidden rows, in each format of workbook."""

import io
import re
import struct
import zipfile
from datetime import datetime

import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from reta.messages import ReadError
from reta.reader.opening.cells import CellRange, column_letters, column_number
from reta.reader.opening.origin import origins
from reta.reader.opening.workbook import Workbook
from reta.reader.spelling import DURATION, STORED

SHEET = "xl/worksheets/sheet1.xml"


def opened(content):
    return Workbook(origins(io.BytesIO(content))[0])


def placed(sheet):
    """Each filled cell's text, by its name."""
    return {
        f"{column_letters(column)}{row}": text
        for row, texts in zip(sheet.rows, sheet.cells.rows(), strict=True)
        for column, text in zip(sheet.columns, texts, strict=True)
        if text
    }


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def xlsx(fill, **options):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, **options}) as book:
        fill(book, book.add_worksheet("a"))
    return buffer.getvalue()


def edited(content, edit):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return zipped(members | {SHEET: edit(members[SHEET])})


def sample_xlsx(stray=False, **options):
    def fill(book, sheet):
        sheet.merge_range("B2:C2", "título & <b>")
        sheet.write_row("B3", [1 / 3, 7, True])
        sheet.write("B5", datetime(2024, 3, 15), book.add_format({"num_format": "dd/mm/yyyy"}))
        sheet.write("C5", 1.5, book.add_format({"num_format": "[h]:mm"}))
        sheet.write_formula("D5", "=1/0", None, "#DIV/0!")
        sheet.set_row(2, options={"hidden": True})
        for row in (2, 3, 5, 6):  # formatted, but empty
            sheet.write_row(row, 4, [None] * 3, book.add_format({"bold": True}))
        if stray:
            sheet.write("XFD1048576", " ")
        book.add_worksheet("vazia")
        book.add_worksheet("oculta").write("A1", 1)
        book.worksheets()[-1].hide()

    return xlsx(fill, **options)


def sample_xls():
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("a")
    sheet.write_merge(1, 1, 1, 2, "título & <b>")
    for column, value in enumerate([1 / 3, 7, True], 1):
        sheet.write(2, column, value)
    sheet.write(4, 1, datetime(2024, 3, 15), xlwt.easyxf(num_format_str="dd/mm/yyyy"))
    sheet.write(4, 2, 1.5, xlwt.easyxf(num_format_str="[h]:mm"))
    sheet.row(4).set_cell_error(3, 7)
    sheet.row(2).hidden = True
    sheet.write(65_535, 255, " ")
    book.add_sheet("vazia")
    (hidden := book.add_sheet("oculta")).write(0, 0, 1)
    hidden.visibility = 1
    book.save(buffer)
    return buffer.getvalue()


def ods(tables):
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("o", "t", "x", "s"))
    style = '<s:style s:name="h"><s:table-properties t:display="false"/></s:style>'
    return zipped({"content.xml": f"<o:body {spaces}>{style}{tables}</o:body>"})


def sample_ods():
    return ods("""<t:table t:name="a"><t:table-row><t:table-cell/></t:table-row>
    <t:table-row><t:table-cell/><t:table-cell t:number-columns-spanned="2">
        <o:annotation><x:p>a comment</x:p></o:annotation>
        <x:p>título<x:s/><x:span>&amp;</x:span> &lt;b></x:p></t:table-cell></t:table-row>
    <t:table-row t:visibility="filter"><t:table-cell/>
        <t:table-cell o:value-type="float" o:value="0.3333333333333333"><x:p>0,3</x:p>
        </t:table-cell>
        <t:table-cell o:value="7"/><t:table-cell o:boolean-value="true"/></t:table-row>
    <t:table-row/>
    <t:table-row><t:table-cell/><t:table-cell o:date-value="2024-03-15T00:00:00"/>
        <t:table-cell o:time-value="PT36H00M00S"/>
        <t:table-cell o:value-type="string" x:value-type="error"/></t:table-row>
    <t:table-row t:number-rows-repeated="1048570"><t:table-cell t:number-columns-repeated="16384"/>
    </t:table-row>
    <t:table-row><t:table-cell t:number-columns-repeated="16383"/>
        <t:table-cell><x:p><x:s/></x:p></t:table-cell></t:table-row></t:table>
    <t:table t:name="vazia"/>
    <t:table t:name="oculta" t:style-name="h"><t:table-row><t:table-cell o:value="1"/></t:table-row>
    </t:table>""")


def with_prefix(xml):
    return re.sub(rb"<(/?)(\w)", rb"<\1x:\2", xml).replace(b"xmlns=", b"xmlns:x=")


def without_places(xml):
    return re.sub(rb'<c r="[CD]\d"', b"<c", xml).replace(b'<row r="3"', b"<row")


SAMPLES = {
    "xlsx": sample_xlsx,
    "from 1904": lambda: sample_xlsx(date_1904=True),
    "a stray cell": lambda: sample_xlsx(stray=True),
    "a new error": lambda: edited(sample_xlsx(), lambda xml: xml.replace(b"#DIV/0!", b"#SPILL!")),
    "prefixed tags": lambda: edited(sample_xlsx(stray=True), with_prefix),
    "implied places": lambda: edited(sample_xlsx(), without_places),
    "xls": sample_xls,
    "ods": sample_ods,
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_every_format_gives_the_same_cells(kind):
    book = opened(SAMPLES[kind]())
    assert (book.names, book.visible()) == (["a", "vazia", "oculta"], ["a"])
    sheet = book.sheet("a")
    assert placed(sheet) == {
        "B2": "título & <b>",
        "B3": f"{STORED}{1 / 3}",
        "C3": "7",
        "D3": "true",
        "B5": "2024-03-15",
        "C5": f"{DURATION}1.5",
        "D5": "#N/A",
    }
    assert (sheet.merged, sheet.hidden_rows) == ((CellRange(2, 2, 2, 3),), {3})
    assert placed(book.sheet("vazia")) == {}


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        st.tuples(st.integers(1, 2**20), st.integers(1, 2**14)), st.integers(-99, 99), max_size=12
    )
)
def test_cells_keep_their_places_however_far_apart(cells):
    expected = {f"{column_letters(c)}{r}": str(value) for (r, c), value in cells.items()}
    content = xlsx(lambda book, sheet: sheet.write("A1", 1))
    rows = "".join(
        f'<row r="{r}"><c r="{column_letters(c)}{r}"><v>{cells[r, c]}</v></c></row>'
        for r, c in sorted(cells)
    )
    content = edited(content, lambda xml: re.sub(rb"<row.*</row>", rows.encode(), xml))
    assert placed(opened(content).sheet("a")) == expected


def test_columns_have_letters():
    assert [column_letters(n) for n in (1, 26, 27, 16_384)] == ["A", "Z", "AA", "XFD"]
    assert column_number("xfd") == 16_384


def test_early_dates_are_not_durations():
    def fill(book, sheet):
        date = book.add_format({"num_format": "dd/mm/yyyy hh:mm"})
        sheet.write_column("A1", [datetime(1901, 1, 1), datetime(1902, 1, 1)], date)
        sheet.write_column("B1", [datetime(year, 1, 1, 12) for year in (1901, 1950, 2000)], date)
        sheet.write_column("C1", [0, 0.75], book.add_format({"num_format": "hh:mm"}))

    first = opened(xlsx(fill)).sheet("a").cells.row(0)
    assert first == ("1901-01-01", "1901-01-01 12:00:00", f"{DURATION}0.0")


def test_cells_that_would_fill_the_memory_are_refused():
    def diagonal(_book, sheet):
        for at in range(3000):
            sheet.write(at, at, 1)

    repeated = ods(
        '<t:table t:name="a"><t:table-row t:number-rows-repeated="1000000">'
        '<t:table-cell t:number-columns-repeated="1000" o:value="1"/></t:table-row></t:table>'
    )
    for content in (xlsx(diagonal), repeated, xlsb(stray=True)):
        with pytest.raises(ReadError, match="too much to read"):
            opened(content).sheet("a")


def xlsb(stray=False):
    def record(kind, data=b""):
        head = bytes([kind]) if kind < 128 else bytes([kind % 128 + 128, kind // 128])
        return head + bytes([len(data)]) + data

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def row(number, column, value, flags=0):
        header = record(0, struct.pack("<IIHBBBI", number - 1, 0, 300, 0, flags, 0, 0))
        return header + record(5, struct.pack("<IId", column - 1, 0, value))

    rows = row(2, 2, 1.5) + row(3, 3, 7, 0x10) + (row(2**20, 2**14, 0) if stray else b"")
    sheet = record(129) + record(148, struct.pack("<4I", 1, 2, 1, 2)) + record(145) + rows
    sheet += record(146) + record(176, struct.pack("<4I", 1, 1, 1, 2)) + record(130)
    book = record(156, bytes(8) + text("r1") + text("a")) + record(144) + record(132)
    links = '<Relationships><Relationship Id="r1" Target="worksheets/s.bin"/></Relationships>'
    root = links.replace("worksheets/s.bin", "xl/workbook.bin").replace(
        "Id=",
        'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"'
        " Id=",
    )
    members = {"xl/workbook.bin": book, "xl/_rels/workbook.bin.rels": links, "_rels/.rels": root}
    return zipped(members | {"xl/worksheets/s.bin": sheet})


def test_xlsb():
    book = opened(xlsb())
    sheet = book.sheet(*book.visible())
    assert placed(sheet) == {"B2": f"{STORED}1.5", "C3": "7"}
    assert (sheet.merged, sheet.hidden_rows) == ((CellRange(2, 2, 2, 3),), {3})


@pytest.mark.parametrize(
    "content",
    [
        lambda: edited(sample_xlsx(), lambda xml: xml[: xml.index(b"<v>7")]),
        lambda: zipped({"xl/workbook.xml": "<"}),
        lambda: zipped({"content.xml": "<a>"}),
        lambda: sample_xls()[:1500],
    ],
)
def test_a_damaged_workbook_is_called_so(content):
    with pytest.raises(ReadError, match="damaged"):
        opened(content()).sheet("a")
