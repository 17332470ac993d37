"""Install reta as a stranger would, with no extra, and use it outside the checkout.

    python tools/check_wheel.py [REQUIREMENT]

Without a requirement, such as a git URL, it builds a wheel and installs that.
"""

import json
import os
import subprocess
import sys
import tempfile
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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch), next(iter(sys.argv[1:]), None))
    print(f"The installed package works on Python {sys.version.split()[0]}.")
