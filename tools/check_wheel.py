"""Install reta as a stranger would, with no extra and then with `app`, outside the checkout.

    python tools/check_wheel.py [REQUIREMENT]

Without a requirement, such as a git URL, it builds a wheel and installs that. With
`--page` it only checks that the reta installed in this Python serves its page.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def check(folder: Path, requirement: str | None) -> None:
    venv.create(folder / "env", with_pip=True)
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")

    def run(program: str, *arguments: object, encoding: str = "utf-8") -> str:
        return subprocess.run(
            [programs / program, *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"PYTHONIOENCODING": encoding, "PIP_DISABLE_PIP_VERSION_CHECK": "1"},
            stdout=subprocess.PIPE,
            encoding=encoding,
            check=True,
        ).stdout

    if requirement is None:
        run("python", "-m", "pip", "wheel", "--no-deps", ROOT)
        requirement = str(next(folder.glob("reta-*.whl")))
    run("python", "-m", "pip", "install", requirement)
    installed = {p["name"] for p in json.loads(run("python", "-m", "pip", "list", "--format=json"))}
    assert not installed & {"pandas", "pyarrow"}, installed

    grades = ["example:notas", "notas ~ faltas"]
    fitted = json.loads(run("reta", "fit", *grades, "--json"))
    assert round(fitted["coef"]["faltas"], 4) == -0.2852, fitted
    assert "Analysis of Variance" in run(
        "python", "-m", "reta", "fit", "example:crabs", "CW ~ sexo"
    )
    assert "Opções" in run("reta", "--help", "--lang", "pt", encoding="cp1252")
    for verb in ("explain", "by-hand"):
        assert "7,56" in run("reta", verb, *grades, "--lang", "pt", encoding="cp1252")
    run("reta", "report", "example:crabs", "BD ~ CL", "-o", "relatório.html", "--lang", "pt")
    assert "especie" in (folder / "relatório.html").read_text("utf-8")
    run("python", "-c", "import reta; assert reta.example('crabs').height == 200")

    source = requirement if "://" in requirement else Path(requirement).resolve().as_uri()
    run("python", "-m", "pip", "install", f"reta[app] @ {source}")
    run("python", Path(__file__).resolve(), "--page")


def check_page() -> None:
    """From the printed address to a figure and a report, with every file that the page loads."""
    command = [sys.executable, "-m", "reta", "app", "--no-browser", "--port", "0", "--lang", "pt"]
    cookies, direct = urllib.request.HTTPCookieProcessor(), urllib.request.ProxyHandler({})
    browser = urllib.request.build_opener(cookies, direct)
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            link = re.findall(rb"http://\S+", server.stdout.readline())[0].decode()
            site = link.partition("/?")[0]
            page = browser.open(link).read().decode()
            for path in [*re.findall('"(/static/[^"]+)"', page), "/static/drafts.js"]:
                kind = browser.open(site + path).headers.get_content_type()
                assert kind.endswith(("css", "javascript", "svg+xml")), (path, kind)
            table = browser.open(f"{site}/?way=paste", b"text=x;y%0A1;2,5%0A2;4,5%0A3;7%0A4;8").url
            assert "0,75" in browser.open(f"{table}/result?y=y").read().decode()
            assert b"image/png" in browser.open(f"{table}/part/figure?y=y").read()
            for ending, start in {"pdf": b"%PDF", "docx": b"PK"}.items():
                assert browser.open(f"{table}/file?y=y&format={ending}").read().startswith(start)
        finally:
            server.terminate()


if __name__ == "__main__":
    if sys.argv[1:] == ["--page"]:
        check_page()
    else:
        with tempfile.TemporaryDirectory() as scratch:
            check(Path(scratch), next(iter(sys.argv[1:]), None))
    print(f"The installed package works on Python {sys.version.split()[0]}.")
