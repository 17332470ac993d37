"""A report in every format, from a user's file to theirs."""

import json
import re

import nbformat
import polars as pl
import pytest
from nbclient import NotebookClient
from report.cases import TABLE, X
from report.reading import ENDINGS, page, text_of, word_body

import reta
from reta import plots
from reta.document import saving

Y_NAME, X_NAME, GROUP = "<script>y()</script>", "=1+`x` $a$", '"g" #1_it\'s_'
LEVELS = ["$\\bad{$", "<b>*b*</b>"]
TITLE, AUTHOR = "</title><script>t()</script> #x $1$", '=cmd|" `a`_b_'


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def live_cells(path):
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".qmd":
        return re.findall(r"(?ms)^```\{python\}\n(.*?)\n```$", source)
    return ["".join(c["source"]) for c in json.loads(source)["cells"] if c["cell_type"] == "code"]


def run(cells, monkeypatch, folder):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("RETA_LANG", "en")  # the first cell sets it, and this puts it back
    names = {}
    with plots.offscreen():
        exec("\n".join(cells), names)
    return names


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    path = tmp_path_factory.mktemp("hostile") / "=it's #1_$a$ `b`.csv"
    pl.DataFrame({Y_NAME: TABLE["y"], X_NAME: X, GROUP: LEVELS * 20}).write_csv(path)
    y, x, g = ("`" + name.replace("`", "\\`") + "`" for name in (Y_NAME, X_NAME, GROUP))
    return path, reta.lm(f"{y} ~ {x} + {g}", path)


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_format_has_the_whole_report_and_keeps_names_as_text(hostile, ending, monkeypatch):
    data, model = hostile
    path = model.report(
        data.with_name(f"report{ending}"), title=TITLE, author=AUTHOR, sections="all"
    )
    text = "".join(text_of(path).split())
    places = [text.find(part) for part in ("Conclusion", "significantrelation", "reta.read(")]
    assert 0 <= places[0] < places[1] and places[2] >= 0
    if ending == ".tex":
        assert not re.search(r"(?<!\\)[%#]|\\bad", text)
        return
    names = [Y_NAME, X_NAME, GROUP, *LEVELS, data.name, *[TITLE, AUTHOR] * (ending != ".qmd")]
    assert [name for name in names if "".join(name.split()) not in text] == []
    if ending == ".docx":
        body = word_body(path)
        assert not list(body.iter("{*}instrText", "{*}fldSimple", "{*}hyperlink"))
        assert len(list(body.iter("{*}drawing"))) == 3 < len(list(body.iter("{*}oMath")))
    elif ending in (".qmd", ".ipynb"):
        assert run(live_cells(path), monkeypatch, path.parent)["model"].coef == model.coef
    elif ending == ".md":
        images = [image.get("src") for image in page(path).iter("img")]
        assert [(path.parent / name).read_bytes()[1:4] for name in images] == [b"PNG"] * 3
    if ending not in (".pdf", ".docx"):
        assert not list(page(path).iter("script", "b"))


def test_the_line_finder_keeps_names_out_of_its_script(hostile):
    data, model = hostile
    line = model.update(f". ~ . - `{GROUP}`").report(data.with_name("line.html"), sections="plot")
    (script,) = page(line).getroottree().iter("script")
    assert "y()" not in script.text and Y_NAME in page(line).find_class("finder")[0].text_content()


def test_exported_tables_keep_names_as_text(hostile):
    summary = hostile[1].summary()
    assert "<b>*b*</b>" not in summary.to_markdown() + summary.to_html()
    assert not re.search(r"(?<!\\)[%#]|\\bad", summary.to_latex())
    described = pl.read_csv(reta.describe(hostile[0]).to_csv().encode())
    assert described["column"].to_list() == [Y_NAME, f"'{X_NAME}", GROUP]


def test_the_notebook_runs_in_its_own_language_and_shows_each_figure_once(tmp_path):
    (tmp_path / "out").mkdir()
    reta.example("notas").write_csv(tmp_path / "turma.csv", separator=";", decimal_comma=True)
    path = reta.lm("notas ~ faltas", tmp_path / "turma.csv").report(
        tmp_path / "out/a.ipynb", "pt", sections="all"
    )
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": path.parent}}).execute()
    setup, *outputs = (cell.outputs for cell in notebook.cells if cell.cell_type == "code")
    assert setup == [] and all(len(each) == 1 for each in outputs)
    shown = [each.data for (each,) in outputs]
    assert sum("image/png" in each for each in shown) == 3
    assert any(
        "Erro-padrão" in (html := e.get("text/html", "")) and "0,2852" in html for e in shown
    )


def test_a_live_report_of_a_large_frame_brings_a_copy_and_replaces_none(tmp_path, monkeypatch):
    model = reta.lm("y ~ x + g", pl.concat([TABLE] * 30))
    (copy := tmp_path / "a-data.csv").write_bytes(b"mine")
    with pytest.raises(reta.RetaError, match=r"a-data\.csv, which already exists"):
        model.report(tmp_path / "a.qmd", sections="anova")
    assert contents(tmp_path) == {copy.name: b"mine"}
    path = model.report(tmp_path / "a.qmd", sections="anova", force=True)
    assert run(live_cells(path), monkeypatch, tmp_path)["model"].coef == pytest.approx(model.coef)


@pytest.mark.parametrize("ending", [".qmd", ".ipynb", ".html"])
def test_only_a_file_that_may_have_been_edited_needs_force(command, tmp_path, ending):
    (path := tmp_path / f"a{ending}").write_bytes(b"mine")
    arguments = "report", "example:notas", "notas ~ faltas", "--sections", "data", "-o", path
    ran = command(*arguments)
    if ending != ".html":
        assert ran.code == 1 and "--force" in ran.err
        assert contents(tmp_path) == {path.name: b"mine"}
        ran = command(*arguments, "--force")
    assert ran.code == 0 and "all 25 observations" in text_of(path)


@pytest.mark.parametrize(
    "make",
    [
        lambda path: reta.lm("y ~ x", path),
        lambda path: reta.lm("y ~ x", reta.read(path)),
        lambda path: reta.curve("y ~ x", path, form="power"),
        lambda path: reta.compare(reta.lm("y ~ x", TABLE), reta.lm("y ~ k", path)),
    ],
    ids=["file", "frame", "curve", "comparison"],
)
def test_the_input_is_never_written_over(tmp_path, make):
    TABLE.write_csv(path := tmp_path / "table.md")
    before = contents(tmp_path)
    with pytest.raises(reta.RetaError, match="is an input file"):
        make(path).report(path, force=True)
    assert contents(tmp_path) == before


def test_a_report_may_go_in_the_folder_that_holds_its_data(tmp_path):
    for name in "ab":
        TABLE.write_csv(tmp_path / f"{name}.csv")
    path = reta.lm("y ~ x", tmp_path).report(tmp_path / "a.html", sections="data,code")
    assert "all 80 observations" in text_of(path) and "reta.read(" in text_of(path)


def test_the_pdf_has_contents_that_give_the_pages(grades, tmp_path):
    path = grades.report(tmp_path / "a.pdf", sections="conclusion,data,steps,code")
    assert re.search(
        r"Contents Conclusion[ .]+1 The data[ .]+1 .* The code[ .]+[4-9] ", text_of(path)
    )


@pytest.mark.parametrize("ending", [".html", ".md"])
def test_an_interrupted_report_leaves_the_old_one(grades, tmp_path, monkeypatch, ending):
    def interrupted(*_arguments, **_options):
        raise KeyboardInterrupt

    (path := tmp_path / f"a{ending}").write_bytes(b"old")
    monkeypatch.setattr(plots, "residual_panels", interrupted)  # the last figure
    with pytest.raises(KeyboardInterrupt):
        grades.report(path)
    assert contents(tmp_path) == {path.name: b"old"}


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("a.pdf", "pip install typst"),
        ("a.docx", "pip install python-docx"),
        ("a.odt", "The known endings are .html"),
        ("absent/a.html", "does not exist"),
    ],
)
def test_what_cannot_be_written_is_explained_before_any_work(
    command, tmp_path, monkeypatch, name, said
):
    monkeypatch.setattr(saving, "find_spec", lambda _name: None)
    monkeypatch.delattr(
        "reta.kinds.linear.LinearKind.check"
    )  # so that starting the work would fail
    ran = command("report", "example:notas", "notas ~ faltas", "-o", tmp_path / name)
    assert ran.code == 1 and said in ran.err
    assert contents(tmp_path) == {}
