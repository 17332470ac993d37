"""The Python in the README and the manual runs, and the links between pages lead somewhere."""

import re

import matplotlib as mpl
import pytest
from catalogue import ROOT

import reta
from reta.cli.command import command

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_code_runs(page, tmp_path, monkeypatch):
    mpl.use("agg")
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page):
        exec(compile(block, page.name, "exec"), names)
    assert "reta" in names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_has_every_public_name_and_option():
    words = set(re.findall(r"[\w-]+", (ROOT / "docs/reference.md").read_text("utf-8")))
    verbs = command().commands
    options = [p.opts[0] for verb in verbs.values() for p in verb.params if p.opts[0][0] == "-"]
    methods = [name for name in dir(reta.Curve) if name[0] != "_" and name != "document"]
    assert {*reta.__all__, *methods, *verbs, *options} - words == set()
