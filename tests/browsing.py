"""A real browser, for the tests of pages."""

import shutil

import pytest

from reta.document import save

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a document's page. The test fails if it asks for anything else or logs a problem."""
    path, pages, problems = tmp_path / "page.html", [], []

    def on_request(request):
        if request.url != path.as_uri() and not request.url.startswith("data:"):
            problems.append(request.url)

    def open_page(document, **options):
        if isinstance(document, str):
            path.write_text(document, encoding="utf-8")
        else:
            save(document, path)
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("request", on_request)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []
