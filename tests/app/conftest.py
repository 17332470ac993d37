import os
import re
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from browsing import browser

__all__ = ["browser"]

BUSY = "#progress span:not(:empty), [aria-busy]:not(details:not([open]) *)"


@pytest.fixture(scope="session")
def started():
    """Run `reta app` as a person would, and give the first link that it prints."""

    @contextmanager
    def start(*arguments):
        command = [sys.executable, "-m", "reta", "app", "--no-browser", "--port", "0", *arguments]
        plain = {name: value for name, value in os.environ.items() if name != "RETA_LANG"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=plain) as process:
            try:
                yield re.search(rb"http://\S+", process.stdout.readline())[0].decode()
            finally:
                workers = psutil.Process(process.pid).children(recursive=True)
                process.terminate()
        assert not [each for each in psutil.wait_procs(workers, 10)[1] if each.status() != "zombie"]

    return start


class Person:
    """Someone at the page, who waits for each step to finish."""

    def __init__(self, page):
        self.page = page

    def wait(self):
        self.page.locator("body").filter(has_not=self.page.locator(BUSY)).wait_for()

    def click(self, selector):
        self.page.locator(selector).first.click()
        self.wait()

    def choose(self, name, value):
        self.page.select_option(f"[name='{name}']:not([type=hidden])", value)
        self.wait()

    def enter(self, selector, text):
        self.page.fill(selector, text)
        self.page.press(selector, "Enter")
        self.wait()

    def bring(self, name, content):
        self.page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": content})
        self.wait()

    def fit(self, y, *predictors):
        self.click(".heading .primary")
        self.choose("y", y)
        for name in predictors:
            self.click(f"[name=x][value='{name}']")

    def download(self, ending):
        with self.page.expect_download() as coming:
            self.page.click(f"[name=format][value={ending}]")
        self.wait()
        return coming.value

    @property
    def text(self):
        return " ".join(self.page.inner_text("main").split())

    @property
    def formula(self):
        return self.page.input_value("#formula")


@pytest.fixture
def arrive(browser):
    """Open a link in a new browser. The test fails if a script fails or anything else is asked."""
    contexts, problems = [], []

    def open_page(link, lang="en-US", width=1280, **options):
        size = {"width": width, "height": 800}
        contexts.append(browser.new_context(locale=lang, viewport=size, **options))
        page, own = contexts[-1].new_page(), (link.partition("/?")[0], "data:", "blob:")
        page.set_default_timeout(60_000)
        page.on("request", lambda asked: asked.url.startswith(own) or problems.append(asked.url))
        page.on("response", lambda answer: answer.status < 500 or problems.append(answer.url))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("console", lambda said: "Content Security" in said.text and problems.append(said))
        page.goto(link)
        return Person(page)

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
