import os
import re
from pathlib import Path

import pytest
from document.samples import scatter

import reta
from reta import document as d
from reta.document import saving
from reta.document.output import writing
from reta.messages import RetaError

NOTE = d.Document([d.Paragraph("New.")])
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and free file names")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("ending", [".html", ".pdf", ".docx", ".md", ".tex", ".qmd"])
def test_a_failure_halfway_leaves_the_folder_as_it_was(tmp_path, ending):
    def interrupted():
        raise KeyboardInterrupt

    path = (tmp_path / "report").with_suffix(ending)
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        d.save(d.Document([d.Figure(scatter, ""), d.Figure(interrupted, "")]), path, force=True)
    assert contents(tmp_path) == {path.name: b"old"}


@pytest.mark.parametrize("name", ["a.qmd", "a.ipynb", "A.QMD"])
def test_a_file_the_user_may_have_edited_needs_force(tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(RetaError, match="--force"):
        d.save(NOTE, tmp_path / name)
    assert contents(tmp_path) == {name: b"mine"}
    assert b"New." in d.save(NOTE, tmp_path / name, force=True).read_bytes()


@posix_only
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_never_written_over_under_any_name(tmp_path, link):
    data = tmp_path / "data.md"
    data.write_bytes(b"x,y\n1,2\n")
    reta.read(data)
    link(data, tmp_path / "other.md")
    link(data, tmp_path / "report-figure-1.png")
    for name in ("data.md", "other.md", "report.md"):
        with pytest.raises(RetaError, match="input file"):
            d.save(d.Document([d.Figure(scatter, "")]), tmp_path / name, True)
    assert list(contents(tmp_path).values()) == [b"x,y\n1,2\n"] * 3


@posix_only
def test_replacing_keeps_the_link_and_the_permissions(tmp_path):
    private = tmp_path / "private.md"
    private.touch(0o600)
    (tmp_path / "link.md").symlink_to(private)
    d.save(NOTE, tmp_path / "link.md")
    assert (private.read_bytes(), private.stat().st_mode & 0o777) == (b"New.\n", 0o600)


@posix_only
@pytest.mark.parametrize("stem", ["<script>", "a \"b\" 'c'", "`#$_%", "=1 (x)\n{y}", "-ação.v2"])
def test_figures_are_found_whatever_the_file_is_called(tmp_path, stem):
    links = {".md": r"!\[\]\((.*)\)", ".qmd": r"!\[\]\((.*)\)", ".tex": r"linewidth\]\{(.*)\}"}
    for ending, link in links.items():
        path = d.save(d.Document([d.Figure(scatter, "")]), tmp_path / (stem + ending))
        figure = re.search(link, path.read_text(encoding="utf-8"))[1]
        assert re.fullmatch(r"[\w-]+\.png", figure)
        assert (tmp_path / figure).read_bytes().startswith(b"\x89PNG")


def test_reports_with_similar_names_keep_their_own_figures(tmp_path):
    names = ["a b.md", "a-b.md", "a-b.tex", "a-b.qmd", "a.b.md", "a-2e-b.md"]
    for name in names:
        d.save(d.Document([d.Figure(scatter, "")]), tmp_path / name)
    assert len(list(tmp_path.glob("*.png"))) == len(names)


def test_the_home_folder_is_understood(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert d.save(NOTE, "~/note.md") == tmp_path / "note.md"
    assert contents(tmp_path) == {"note.md": b"New.\n"}


def test_mistakes_are_explained(tmp_path, monkeypatch):
    with pytest.raises(RetaError, match=r"known endings are \.html"):
        d.save(NOTE, tmp_path / "report.odt")
    with pytest.raises(RetaError, match="does not exist"):
        d.save(NOTE, tmp_path / "absent" / "report.html")
    with pytest.raises(RetaError, match="is a folder"), writing(tmp_path):
        pass
    monkeypatch.setattr(saving, "find_spec", lambda _name: None)
    with pytest.raises(RetaError, match="pip install python-docx"):
        d.save(NOTE, tmp_path / "report.docx")
    assert contents(tmp_path) == {}


def test_an_error_about_another_file_is_not_blamed_on_the_output(tmp_path):
    with pytest.raises(FileNotFoundError), writing(tmp_path / "out.csv"):
        Path(tmp_path, "absent.csv").read_bytes()
