"""`reta app`: its first page, a changed model as a browser shows it, and a class of 60 at once."""

import http.client
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

import reta
from benchmarks.tables import numbers

VISITORS, EVERY, ROUNDS = 60, 30, 3
MODELS = [
    *("y=CW&x=CL", "y=BD&x=CL", "y=CW&x=CL&x=especie", "y=CW&x=CL&form=power"),
    *("y=FL&x=RW&form=quadratic", "y=CW&x=CL&x=sexo&interaction=on", "y=BD&x=CL&x=FL&x=RW"),
]
# From a click until the frame after the new numbers, and after the new figure, are in the page.
CHANGE = """async (selector) => {
  const [old, start] = [document.querySelector("#page"), performance.now()];
  const until = async (isDone) => {
    while (!isDone()) await new Promise(requestAnimationFrame);
    return performance.now() - start;
  };
  document.querySelector(selector).click();
  const numbers = await until(() => !old.isConnected);
  const drawn = "#part-figure:not([aria-busy]) img";
  const figure = await until(() => document.querySelector(drawn)?.complete);
  await until(() => !document.querySelector("[aria-busy]"));
  return [numbers, figure];
}"""


@contextmanager
def served(*arguments):
    command = [sys.executable, "-m", "reta", "app", "--no-browser", "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            link = re.search(rb"http://\S+", process.stdout.readline())[0].decode()
            yield link, psutil.Process(process.pid)
        finally:
            process.terminate()


class Caller:
    """A visitor's requests, as the page's script makes them."""

    def __init__(self, link):
        address, self.cookie = urlsplit(link), ""
        self.host = address.netloc
        self.get(f"/?{address.query}")

    def get(self, path, body=None, kind=""):
        line = http.client.HTTPConnection(self.host)
        headers = {"Cookie": self.cookie, "Accept-Encoding": "gzip", "Content-Type": kind}
        line.request("POST" if body else "GET", path, body, headers)
        answer = line.getresponse()
        answer.read()
        line.close()
        self.cookie = answer.getheader("set-cookie", self.cookie).partition(";")[0]
        assert answer.status < 400, (path, answer.status)
        return self.get(answer.getheader("location")) if answer.status == 303 else path

    def bring(self, content):
        head = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
        return self.get(
            "/", head + content + b"\r\n--cut--\r\n", "multipart/form-data; boundary=cut"
        )


def first_page():
    times = []
    for _run in range(5):
        start = time.perf_counter()
        with served() as (link, _server):
            Caller(link)
            times.append(time.perf_counter() - start)
    print(f"First page: {statistics.median(times):.2f} s after the command (median of 5)")


def changes(browser, label, file, y, x, clicks):
    with served(str(file)) as (link, _server):
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.goto(link)
        page.goto(f"{page.url}/result?y={y}&x={x}")
        page.wait_for_selector("#part-verdict:not([aria-busy])")
        time.sleep(3)  # a person reads the result, and the workers finish starting
        times = [page.evaluate(CHANGE, selector) for selector in clicks * 2]
        page.close()
    for what, each in zip(("numbers", "figure"), zip(*times, strict=True), strict=True):
        print(f"{label}, {what}: median {statistics.median(each):.0f} ms, worst {max(each):.0f} ms")


def one_person():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        clicks = ["#log-CW", "#x-especie", "#log-CL", "#x-especie", "#form-quadratic", "#form-"]
        changes(browser, "156 rows", reta.example_path("caranguejos"), "CW", "CL", clicks)
        (numbers(1_000_000, 2) + 20).write_csv(big := Path(folder, "big.csv"), float_precision=4)
        clicks = ["#log-x1", "#x-x2", "#log-x1", "#x-x2", "#form-quadratic", "#form-"]
        changes(browser, "1,000,000 rows", big, "y", "x1", clicks)


def student(link, seed):
    rng, caller, times = random.Random(seed), Caller(link), []
    time.sleep(rng.uniform(0, EVERY))
    table = caller.bring(reta.example_path("caranguejos").read_bytes())
    for left in reversed(range(ROUNDS)):
        start, model = time.perf_counter(), rng.choice(MODELS)
        for path in ("result", "part/figure", "part/verdict"):
            caller.get(f"{table}/{path}?{model}")
        times.append(time.perf_counter() - start)
        time.sleep(max(EVERY - times[-1], 0) if left else 0)
    return times


def a_class():
    with served("--share", "--host", "127.0.0.1") as (link, server):
        peak, done = 0, threading.Event()

        def watch():
            nonlocal peak
            while not done.wait(0.5):
                with suppress(psutil.Error):
                    used = [p.memory_full_info() for p in [server, *server.children(True)]]
                    peak = max(peak, sum(getattr(each, "pss", each.rss) for each in used))

        time.sleep(5)  # the class scans the code
        threading.Thread(target=watch, daemon=True).start()
        with ThreadPoolExecutor(VISITORS) as threads:
            each = threads.map(student, [link] * VISITORS, range(VISITORS))
            times = [one for own in each for one in own]
        done.set()
    print(
        f"{VISITORS} visitors, {len(times)} changes, until numbers, figure and verdict have come:"
        f" median {statistics.median(times):.2f} s, 95% within"
        f" {statistics.quantiles(times, n=20)[-1]:.2f} s; peak memory {peak / 1e6:.0f} MB"
    )


def main():
    first_page()
    one_person()
    a_class()
