"""The guards and limits, against a server of this test's own, on loopback."""

import gzip
import html
import http.client
import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
import uvicorn
from wine import skip_under_wine

import reta
from reta.app.guard import Site
from reta.app.limits import MB, AppLimits
from reta.app.server import application

NOTAS = reta.example_path("notas").read_bytes()
# Slow, though within the limit on coefficients.
SLOW = urlencode({"formula": "y ~ factor(g) * x"})
MANY = "\n".join(["y,x,g", *(f"{k % 89},{k % 83},{k % 240}" for k in range(200_000))]).encode()


class Caller:
    """A browser with no script: it keeps its cookie and follows redirections."""

    def __init__(self, link, enters=True):
        self.address, self.cookie = urlsplit(link), ""
        if enters:
            self.get(f"{self.address.path}?{self.address.query}")

    @property
    def name(self):
        return re.split("[=.]", self.cookie)[1]

    def get(self, path, body=None, **headers):
        line = http.client.HTTPConnection(self.address.netloc, timeout=60)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        line.request(
            "GET" if body is None else "POST", path, body, {"Cookie": self.cookie} | headers
        )
        answer = line.getresponse()
        self.cookie = (answer.getheader("set-cookie") or self.cookie).partition(";")[0]
        text = html.unescape(answer.read().decode(errors="replace"))
        line.close()
        if answer.status == 303:
            return self.get(answer.getheader("location"))
        return SimpleNamespace(status=answer.status, text=text, path=path, headers=answer.headers)

    def post(self, path, headers=None, **fields):
        kind = "application/x-www-form-urlencoded"
        return self.get(path, urlencode(fields), Content_Type=kind, **headers or {})

    def bring(self, content, name="data.csv"):
        head = f'--cut\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        body = head.encode() + content + b"\r\n--cut--\r\n"
        return self.get("/", body, Content_Type="multipart/form-data; boundary=cut")


@contextmanager
def serving(**limits):
    listener = socket.create_server(("127.0.0.1", 0))
    site = Site("secret", listener.getsockname()[1], replace(AppLimits.shared(), **limits), "en")
    server = uvicorn.Server(uvicorn.Config(application(site), log_level="error", ws="none"))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        Caller(site.link())
        yield SimpleNamespace(link=site.link(), **server.lifespan.state)
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def app():
    with serving(upload=3 * MB, stored=4 * MB, cells=1_000_000, workers=2) as running:
        yield running


def test_the_token_is_needed_and_a_cookie_cannot_be_made_up(app):
    stranger = Caller(app.link, enters=False)
    assert stranger.get("/").status == stranger.get("/?token=segr%C3%A9do").status == 403
    assert stranger.post("/", example="notas").status == 403
    stranger.cookie = Caller(app.link).cookie.replace("=", "=0")
    assert stranger.get("/").status == 403
    page = Caller(app.link).get("/")
    assert page.status == 200
    assert "secret" not in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "other.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"},
    ],
)
def test_another_site_is_refused_even_with_the_cookie(app, header):
    caller = Caller(app.link)
    assert caller.get("/", **header).status == 403
    assert caller.post("/", header, example="notas").status == 403


def test_a_visitors_data_are_theirs_alone_and_can_be_erased(app):
    owner, other = Caller(app.link), Caller(app.link)
    table = owner.bring(NOTAS, "turma-b.csv").path
    other.bring(NOTAS)
    for path in (table, f"{table}/result?y=notas", f"{table}/file?y=notas&format=R"):
        assert (owner.get(path).status, other.get(path).status) == (200, 404)
    assert "turma-b" in owner.get("/").text
    assert "turma-b" not in other.get("/").text
    visitor = app.visitors.find(owner.name)
    files = [each.file for each in visitor.tables.values()]
    assert list(map(visitor.files.read, files)) == [NOTAS]
    owner.post("/erase")
    assert owner.get(table).status == 404
    assert list(map(visitor.files.read, files)) == [b""]


def test_no_text_is_taken_for_a_path_or_an_address(app, tmp_path):
    private = tmp_path / "private.csv"
    private.write_text("hidden,y\n1,2\n2,5\n3,7\n")
    saved = reta.lm("y ~ hidden", private).save(tmp_path / "model.reta")
    caller = Caller(app.link)
    table = caller.bring(NOTAS).path
    for name in map(str, (private, saved, f"{tmp_path}/*.csv", app.link)):
        asked = dict.fromkeys(["at:faltas", "weights", "errors", "format", "before"], name)
        answers = [
            caller.post("/", text=name),
            caller.post("/", text=f"{name}\n{name}"),
            caller.post("/", example=name),
            caller.post("/", file=name),
            caller.bring(name.encode(), name),
            caller.post(table, answer=name),
            caller.post(table, range=name),
            caller.get(f"{table}/result?{urlencode({'formula': name})}"),
            *(caller.get(f"{table}/predict?y=notas&{urlencode([own])}") for own in asked.items()),
            caller.get(f"{table}/file?y=notas&{urlencode({'format': name})}"),
        ]
        assert [each.path for each in answers if each.status >= 500] == []
        assert not any(re.search(r"(?<!\")hidden", each.text) for each in answers)
    assert caller.get("/static/../guard.py").status == 404


def test_each_limit_on_size_has_its_refusal(app):
    caller = Caller(app.link)
    assert "over 3 MB" in caller.get("/", b"", Content_Length=str(4 * MB)).text
    assert caller.post("/", text="a,b").status == 422
    assert caller.get("/", iter([b"example=notas"])).status == 411
    wide = ",".join(f"c{k}" for k in range(501)) + ("\n" + ",".join("1" * 501)) * 3
    assert "up to 500 columns" in caller.bring(wide.encode()).text
    assert "1 million cells" in caller.bring(gzip.compress(b"a,b\n" + b"1,2\n" * 600_000)).text
    assert "unpacks to more" in caller.bring(gzip.compress(b"1,2\n" * 30_000_000, 1)).text
    table = caller.bring(MANY).path
    huge = urlencode({"formula": "y ~ factor(g) * factor(x)"})
    assert "over 500 coefficients" in caller.get(f"{table}/result?{huge}").text
    assert "characters long" in caller.get(f"{table}/result?formula=y~{'x%2B' * 1500}x").text
    assert "would pass 4 MB" in caller.bring(MANY).text


def test_a_broken_file_or_a_dead_worker_costs_only_that_request(app):
    victim, other = Caller(app.link), Caller(app.link)
    assert 'class="problem"' in victim.bring(b"ARROW1\0\0" + bytes(range(256)) * 4).text
    table, fine = victim.bring(MANY).path, other.bring(NOTAS).path
    idle = app.pool._idle
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(victim.get, f"{table}/file?{SLOW}&format=pdf")
        while len(idle) == len(app.pool.workers):
            time.sleep(0.002)
        busy = psutil.Process(next(w for w in app.pool.workers if w not in idle).process.pid)
        busy.suspend()
        assert "7.561" in other.get(f"{fine}/result?y=notas").text
        busy.kill()
        assert "broke off" in waiting.result().text
    assert "Observations: 200000" in victim.get(table).text


@pytest.mark.parametrize(
    ("limit", "said"), [({"seconds": 0.05}, "took more than"), ({"memory": MB}, "more memory")]
)
def test_work_past_a_limit_is_stopped_and_the_data_stay(app, limit, said, monkeypatch):
    caller = Caller(app.link)
    table = caller.bring(MANY).path
    with monkeypatch.context() as patch:
        patch.setattr(app.pool, "limits", replace(app.site.limits, **limit))
        assert said in caller.get(f"{table}/file?{SLOW}&format=pdf").text
    assert "Observations: 200000" in caller.get(table).text


def test_idle_data_are_dropped_and_nothing_outlives_the_server():
    with serving(idle=0.4, workers=1) as app:
        caller = Caller(app.link)
        page = caller.post("/", example="notas")
        assert "7.561" in page.text
        time.sleep(1)
        assert "left idle" in caller.get(page.path).text
    assert not app.visitors.folder.exists()


def test_a_shared_page_has_its_code_and_offers_the_file_to_all(started, tmp_path):
    skip_under_wine("Wine cannot tell a worker's own memory from its libraries'")
    (file := tmp_path / "aula 3.csv").write_bytes(NOTAS)
    with started(str(file), "--share", "--host", "127.0.0.1") as link:
        first, second = Caller(link), Caller(link)
        invitation = first.get("/class").text
        assert link in invitation
        assert "data:image/svg+xml" in invitation
        assert "not encrypted" in invitation
        assert re.search("aula 3.csv.*after 4 hours", second.get("/").text, re.DOTALL)
        own = first.get("/offered").path
        assert "Corrections: 1" in first.post(f"{own}?row=1&column=notas", value="10").text
        assert "7.561" in second.get(f"{second.get('/offered').path}/result?y=notas").text
    assert file.read_bytes() == NOTAS


def test_the_command_names_what_is_wrong(command):
    assert "no file missing.csv" in command("app", "missing.csv").err
    assert "needs --share" in command("app", "--host", "127.0.0.1").err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another port" in command("app", "--port", taken.getsockname()[1]).err
