"""Names, addresses and archives, and files that change or must not."""

import gzip
import io
import os
import pickle
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import pytest
import trustme

import reta
from reta.document import write_csv
from reta.messages import language
from reta.reader.opening import inputs, origin

CSV = b"x,y\n1,2.5\n2,2.9\n3,4.2\n4,4.4\n6,7.1\n"
PAGES = {
    "/a.csv": CSV,
    "/blob.csv": b"\n\n<!DOCTYPE html>\n<html><body>x,y</body></html>",
    "/lfs.csv": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n",
}


def test_brackets_are_literal_and_lock_files_are_passed_over(tmp_path):
    (folder := tmp_path / "aula [2]").mkdir()
    (folder / "notas1.csv").write_bytes(CSV)
    (folder / "~$notas1.csv").write_bytes(b"\x05maria")
    with pytest.raises(reta.RetaError, match="There is no file"):
        reta.read(folder / "notas[1].csv")
    assert reta.read(folder / "*.csv").height == reta.read(folder).height == 5
    (folder / "notas[1].csv").write_bytes(b"x,y\n1,2\n")
    assert reta.read(folder / "notas[1].csv").height == reta.read(folder / "*[1].csv").height == 1


def test_a_pasted_table():
    text = """
        região\tx\ty
        Sul\t1,5\t2
        Norte\t2,5\t4
    """
    assert reta.read(text).rows() == [("Sul", 1.5, 2), ("Norte", 2.5, 4)]
    assert reta.lm("y ~ 1", text).nobs == 2


def test_a_file_that_unpacks_a_hundredfold_is_refused(save, monkeypatch):
    monkeypatch.setattr(origin, "_HARMLESS_BYTES", 100_000)
    with pytest.raises(reta.RetaError, match="more than 100 times"):
        reta.read(save(gzip.compress(b"x,y\n" + b"1,2\n" * 500_000)))
    (found,) = origin.origins(save(gzip.compress(b"x,y\n" + b"1,2\n" * 5000)))
    assert found.unpacked_size == pytest.approx(20_004, abs=1)


def test_only_a_change_of_contents_is_a_change(save):
    (found,) = origin.origins(path := save(CSV))
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns and os.name == "posix":
        path.chmod(0o600)
    found.check_unchanged()
    path.write_bytes(CSV.replace(b"7.1", b"9.9"))
    if os.name == "posix":
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(reta.RetaError, match="has changed"):
        found.check_unchanged()


@contextmanager
def serving(context=None):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(PAGES[self.path])

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http{'s' if context else ''}://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_a_url_is_downloaded_once(tmp_path):
    with serving() as (url, asked):
        model = reta.lm("y ~ x", f"{url}/a.csv")
        model.update(". ~ . + I(x^2)").predict()
        page = model.report(tmp_path / "a.md", sections=["data", "code"]).read_text("utf-8")
    assert asked == ["/a.csv"]
    assert f"{url}/a.csv" in page


def test_what_is_not_the_data_is_named():
    with serving() as (url, _asked):
        for name, said in [("blob.csv", "web page.*Raw"), ("lfs.csv", "Git LFS pointer")]:
            with pytest.raises(reta.RetaError, match=said):
                reta.read(f"{url}/{name}")


def test_a_certificate_that_cannot_be_verified():
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with serving(context) as (url, asked), pytest.raises(reta.RetaError, match="certificate could"):
        reta.read(f"{url}/a.csv")
    assert not asked


def from_open_file(path):
    with path.open("rb") as file:
        return reta.lm("y ~ x", file).summary()


def from_edited_file(path):
    summary = reta.lm("y ~ x", path).summary()
    path.with_name("new").write_bytes(CSV)
    path.with_name("new").replace(path)
    return summary


def from_another_process(path):
    saved = pickle.dumps(reta.lm("y ~ x", path))
    inputs._read.clear()
    return pickle.loads(saved).summary()


@pytest.mark.parametrize(
    "result",
    [
        lambda path: reta.lm("y ~ x", path).summary(),
        lambda path: reta.lm("y ~ x", path.parent).anova(),
        lambda path: reta.lm("y ~ x", reta.read(path).filter(pl.col("x") > 1)).summary(),
        reta.cor,
        from_open_file,
        from_edited_file,
        from_another_process,
    ],
)
def test_no_result_replaces_its_data(save, result, monkeypatch):
    found = result(path := save(CSV))
    monkeypatch.chdir(path.parent)
    with pytest.raises(reta.RetaError, match="input file"):
        found.to_csv(path.name)
    assert path.read_bytes() == CSV
    path.unlink()
    found.to_csv(path)
    found.to_csv(path)


def test_a_table_that_reta_wrote_may_be_read_and_written_again_until_it_is_analysed(save):
    summary, path = reta.lm("y ~ x", save(CSV)).summary(), save(CSV).with_name("out.csv")
    for _round in range(2):
        summary.to_csv(path)
        assert reta.read(path).height == 2
    with pytest.raises(reta.RetaError, match="input file"):
        reta.lm("estimate ~ 1", path).summary().to_csv(path)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a device that is always full")
def test_a_full_disk_is_a_sentence(save):
    path = save(CSV)
    with pytest.raises(reta.RetaError, match="disk is full"):
        reta.lm("y ~ x", path).summary().to_csv("/dev/full")
    for verb in ("fit", "predict"):
        with Path("/dev/full").open("wb") as full:
            command = [sys.executable, "-m", "reta", verb, path, "y ~ x"]
            done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
        assert done.returncode == 1
        assert done.stderr.endswith("the disk is full. Free some space.\n")


def test_a_csv_for_excel_in_brazil_reads_back(save):
    frame = pl.DataFrame({"região": ["=a;b", "Sul"], "x": [1.5, -1e-9]})
    buffer = io.BytesIO()
    with language("pt"):
        write_csv(frame, buffer, for_spreadsheet=True)
    assert buffer.getvalue().decode() == '\ufeffregião;x\n"\'=a;b";1,5\nSul;-1e-9\n'
    assert reta.read(save(buffer.getvalue()))["x"].equals(frame["x"])
    write_csv(pl.DataFrame({"t": [timedelta(hours=36)]}), buffer := io.BytesIO())
    assert buffer.getvalue() == b"t\n1.5\n"
