"""The examples in the README and the manual run, and the links between pages lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from catalogue import ROOT

import reta
from reta.cli.command import command as reta_command

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
PLOTS = "I,A,20\nI,B,14\nII,A,22\nII,B,15\nIII,A,19\nIII,B,15\n"
# The files that a page takes its reader to have.
OWN_FILES = {
    "trial.csv": "block,variety,harvest\n" + PLOTS,
    "ensaio.csv": "bloco,variedade,prod\n" + PLOTS,
    "class.csv": "Student ID,Name\n1041,First student\n1087,Second student\n",
}


def blocks(page):
    """The language and the text of each example, in order."""
    fenced = r"^```(python|bash|text)\n(.*?)^```"
    return re.findall(fenced, page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(block):
    """The arguments of each `reta` line, but for those that need a server."""
    for line in block.splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["reta"] and not {"app", "--scheduler", "VERB"} & set(words):
            yield words[1:]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_examples_run_and_print_what_is_shown(
    page, tmp_path, monkeypatch, command, capsysbinary
):
    monkeypatch.chdir(tmp_path)
    for name, text in OWN_FILES.items():
        Path(name).write_text(text)
    names, printed = {}, ""
    for language, block in blocks(page):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
            printed = capsysbinary.readouterr().out.decode()
        elif language == "bash":
            for arguments in commands(block):
                done = command(*arguments)
                assert not done.code, (arguments, done.err)
        else:
            assert [line for line in block.splitlines() if line not in printed] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_reference_has_every_public_name_and_option():
    words = set(re.findall(r"[\w-]+", (ROOT / "docs/reference.md").read_text("utf-8")))
    verbs = reta_command().commands
    options = [p.opts[0] for verb in verbs.values() for p in verb.params if p.opts[0][0] == "-"]
    methods = [name for name in dir(reta.Curve) if name[0] != "_" and name != "document"]
    assert {*reta.__all__, *methods, *verbs, *options} - words == set()
