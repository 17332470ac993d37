"""Spreadsheets, typed formats, and the places bytes come from."""

import bz2
import gzip
import io
import lzma
import sys
import threading
import zipfile
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from reta.messages import ReadError
from reta.reader.files import read_table
from reta.reader.opening import download
from reta.reader.options import ReadOptions

CSV = "região;x\nSul;1,5\nNorte;2\n".encode("cp1252")
ROWS = [("Sul", 1.5), ("Norte", 2)]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 1, row)
    return path


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


def test_a_sheet_is_searched_like_text_and_keeps_every_digit(tmp_path):
    rows = [
        [],
        ["Tabela 1"],
        [],
        ["dia", "x", "y", "ok", "z"],
        [date(2024, 1, 2), 1 / 3, 183.105, True, 1],
        ["03/01/2024", "2,5", 1.234e-12, False, "2a"],
        [],
        [date(2024, 1, 4), "-", 2, True, 3],
        ["Total", 2.83, 185.1],
        ["Fonte: IBGE"],
    ]
    table = read_table(workbook(tmp_path / "a.xlsx", dados=rows))
    assert table.frame.rows() == [
        (date(2024, 1, 2), 1 / 3, 183.105, True, "1"),
        (date(2024, 1, 3), 2.5, 1.234e-12, False, "2a"),
        (date(2024, 1, 4), None, 2, True, "3"),
    ]
    assert "line 6 " in table.reading.problem("z")
    assert (table.reading.skip, table.reading.line(2)) == (3, 8)


def test_the_first_sheet_with_a_table_is_read_unless_another_is_asked_for(tmp_path):
    sheets = {"capa": [["Leia-me"], ["Dados de aula"]], "vazia": []}
    sheets |= {"um": [["x", "y"], [1, 2]], "dois": [["x", "y"], [3, 4]]}
    path = workbook(tmp_path / "a.xlsx", **sheets)
    table = read_table(path)
    assert (table.reading.sheet, table.frame.rows()) == ("um", [(1, 2)])
    assert '"dois"' in table.reading.notes()[0]
    for sheet in ("Dois", 4, "4"):
        assert read_table(path, ReadOptions(sheet=sheet)).frame.rows() == [(3, 4)]
    with pytest.raises(ReadError, match=r"no sheet 'tres'.*'dois'"):
        read_table(path, ReadOptions(sheet="tres"))
    with pytest.raises(ReadError, match="no table"):
        read_table(path, ReadOptions(sheet="vazia"))


def test_a_sheet_with_a_title_is_read_quietly(tmp_path, caplog):
    read_table(workbook(tmp_path / "a.xlsx", a=[["Título"], ["x", "y"], [1, 2]]))
    assert not caplog.records


def test_a_workbook_with_another_ending_a_stray_cell_and_durations(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xls") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["km", "tempo"])
        sheet.write_column("A2", [5, 10, 300])
        sheet.write_column("B2", [1 / 48, 1 / 24, 1.5], book.add_format({"num_format": "[h]:mm"}))
        for each in (sheet, book.add_worksheet()):
            each.write("XFD1048576", " ")
    times = read_table(tmp_path / "a.xls").frame["tempo"].to_list()
    assert times == [timedelta(hours=hours) for hours in (0.5, 1, 36)]


def test_ods(save):
    def row(*cells):
        kinds = {str: 'string" office:string-value', float: 'float" office:value'}
        tags = (f'<table:table-cell office:value-type="{kinds[type(c)]}="{c}"/>' for c in cells)
        return f"<table:table-row>{''.join(tags)}</table:table-row>"

    rows = row("região", "x") + row("Sul", 1.5) + row("Norte", 2.0)
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest_xml": "<manifest/>",
        "content_xml": f'<body><table:table table:name="a">{rows}</table:table></body>',
    }
    assert read_table(save(zipped(**members), "a.ods")).frame.rows() == ROWS


@pytest.mark.parametrize("writer", ["write_parquet", "write_ipc", "write_ipc_stream"])
def test_typed_formats_keep_their_types(tmp_path, writer):
    levels = pl.Series(["b", "a"], dtype=pl.Enum(["b", "a"]))
    frame = pl.DataFrame({"g": levels, "^x.*$": [1.5, -9.0], "code": ["01", "02"]})
    getattr(frame, writer)(tmp_path / "a[1].bin")
    assert read_table(tmp_path / "a[1].bin").frame.equals(frame)
    assert read_table(tmp_path / "a[1].bin", ReadOptions(na=-9)).frame.row(1) == ("a", None, "02")


@pytest.mark.parametrize("writer", ["write_sav", "write_dta"])
def test_value_labels_become_levels_in_the_order_of_their_codes(tmp_path, writer):
    frame = pd.DataFrame({"nivel": [2, 1, 2], "idade": [30, 99, 41], "nome": ["a ", "", "b"]})
    labels = {"nivel": {1: "baixo", 2: "alto"}, "idade": {99: "não sabe"}}
    getattr(pyreadstat, writer)(frame, str(tmp_path / "a"), variable_value_labels=labels)
    table = read_table(tmp_path / "a")
    assert table.frame.schema["nivel"] == pl.Enum(["baixo", "alto"])
    assert table.frame.rows() == [("alto", 30, "a"), ("baixo", 99, None), ("alto", 41, "b")]
    assert "não sabe" in table.reading.column_notes("idade")[0]


def test_sas_transport_and_the_missing_extra(tmp_path, monkeypatch):
    pyreadstat.write_xport(pd.DataFrame({"x": [1.5, 2.0]}), str(tmp_path / "a.xpt"))
    assert read_table(tmp_path / "a.xpt").frame["x"].to_list() == [1.5, 2]
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(ReadError, match="stats-files"):
        read_table(tmp_path / "a.xpt")


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, lambda data: zipped(a_csv=data)]
)
def test_compressed_text_whole_and_cut_short(save, pack):
    assert read_table(save(pack(CSV))).frame.rows() == ROWS
    with pytest.raises(ReadError, match="cut short"):
        read_table(save(pack(CSV)[:-12]))


def test_other_damaged_files(save, tmp_path):
    buffer = io.BytesIO()
    pl.DataFrame({"x": range(99)}).write_parquet(buffer)
    sheet = workbook(tmp_path / "a.xlsx", a=[["x"], [1]]).read_bytes()
    for content in (buffer.getvalue()[:-20], sheet[:-200], b"\xd0\xcf\x11\xe0" + bytes(600)):
        with pytest.raises(ReadError, match="damaged"):
            read_table(save(content))


def test_standard_input_and_file_objects(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV)))
    for where in ("-", io.BytesIO(CSV)):
        table = read_table(where)
        assert (table.frame.rows(), table.reading.paths) == (ROWS, ())


def test_a_missing_file_suggests_its_neighbour(save, tmp_path):
    with pytest.raises(ReadError, match="no data files"):
        read_table(tmp_path)
    with pytest.raises(ReadError, match="There is no file"):
        read_table(tmp_path / "*.csv")
    save(CSV, "notas.csv")
    with pytest.raises(ReadError, match=r"Did you mean .*notas.csv"):
        read_table(tmp_path / "nota.csv")


def test_a_url(monkeypatch):
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/lento":
                finished.wait(5)
                return
            self.send_response(404 if self.path == "/nada" else 200)
            self.send_header("Content-Length", str(len(CSV) + 9 * (self.path == "/curto")))
            self.end_headers()
            self.wfile.write(CSV)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            assert read_table(f"{url}/preços da região.csv").frame.rows() == ROWS
            for path, reason in [("nada", "404"), ("curto", "Incomplete"), ("lento", "timed out")]:
                monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.2 if path == "lento" else 5)
                with pytest.raises(ReadError, match=reason):
                    read_table(f"{url}/{path}")
        finally:
            finished.set()
            server.shutdown()
