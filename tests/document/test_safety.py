"""Whatever a column, level, title or author is called, it stays text in every format."""

import csv
import io
import json
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace

import lxml.etree
import lxml.html
import polars as pl
import pytest
import yaml
from document.samples import AWKWARD, awkward, everywhere, scatter
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reta import document as d
from reta.document.characters import one_line
from reta.document.maths import name

TOKENS = [*"\\`*_{}[]()<>#+-.!|$&~^:=@\"'%; \n\t1aé", "```", "{{<", ">}}", "{python}", "---", "1."]
texts = st.lists(st.sampled_from(TOKENS), min_size=1, max_size=8).map("".join)
each_awkward_text = pytest.mark.parametrize("text", AWKWARD)


def saved(document, folder, ending):
    return d.save(document, folder / f"document.{ending}", force=True)


def squeezed(text):
    return "".join(text.split())


def from_markdown(source):
    markup = MarkdownIt("gfm-like", {"linkify": False}).render(source)
    return lxml.html.fragment_fromstring(markup, create_parent="div")


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


@each_awkward_text
def test_a_terminal_gets_no_control_character(text):
    shown = str(everywhere(text))
    assert shown.replace("\n", "").isprintable()
    assert squeezed(one_line(text)) in squeezed(shown)


@each_awkward_text
def test_html_has_the_elements_of_a_harmless_name(text):
    def elements(name):
        figure = d.Document([*everywhere(name).blocks, d.Figure(tiny, name)], name, name)
        tree = lxml.html.fromstring(figure.to_html())
        assert tree.find("h3").text_content() == tree.find(".//img").get("alt") == one_line(name)
        assert "mathjax_ignore" in tree.classes
        wrapping = {("wbr",), ("span", "class")}  # of a long name
        return {(element.tag, *element.keys()) for element in tree.iter()} - wrapping

    assert elements(text) == elements("plain")


def tiny():
    from matplotlib.figure import Figure

    return Figure(figsize=(0.2, 0.2))


@settings(max_examples=400)
@given(texts)
@example("1) a")
@example(" >")
def test_markdown_reads_back_as_the_same_text(text):
    assert_markdown_is_text(text)


@each_awkward_text
def test_markdown_keeps_awkward_text(text):
    assert_markdown_is_text(text)


def assert_markdown_is_text(text):
    expected = squeezed(one_line(text))
    places = [
        d.Heading(text),
        d.Paragraph(text),
        d.Paragraph(d.Strong(text)),
        d.Paragraph(d.Code(text)),
        d.Bullets([text]),
        d.Callout(text),
        d.Table([""], [[text]]),
        d.Table([""], [[d.Code(text)]]),
        d.Preformatted(one_line(text)),
    ]
    for block in places:
        source = d.Document([block]).to_markdown()
        assert squeezed(from_markdown(source).text_content()) == expected, source
    glued = d.Paragraph(["a", d.Strong(text), "b", d.Code(text), d.Code(text), text])
    source = d.Document([glued]).to_markdown()
    assert squeezed(from_markdown(source).text_content()) == f"a{expected}b{expected * 3}", source
    assert not re.search(r"\{\{<|`\s*\{", everywhere(text).to_markdown())


@given(texts)
def test_a_name_cannot_end_a_formula_in_markdown(text):
    source = d.Document([d.Paragraph(name(text))]).to_markdown()
    inside = re.sub(r"\\[^a-z]", "", source[1:-1])
    assert not re.search(r"[$`|&%#]|<[^ ]", inside)
    assert inside.count("{") == inside.count("}")


def test_no_two_dollars_share_an_element_for_mathjax_to_pair():
    source = d.Document([d.Paragraph(r"R$ per US$ \(x\)")]).to_markdown()
    assert "$" not in source
    assert list(from_markdown(source).find("p").itertext())[1:4] == ["$", " per US", "$"]


def test_word_keeps_the_text_and_gains_no_field_or_link(tmp_path):
    with zipfile.ZipFile(saved(awkward(), tmp_path, "docx")) as package:
        body = lxml.etree.fromstring(package.read("word/document.xml"))
    paragraphs = ["".join(element.itertext()) for element in body.iter("{*}p")]
    assert all(paragraphs.count(one_line(text)) >= 7 for text in AWKWARD)
    assert not list(body.iter("{*}instrText", "{*}fldSimple", "{*}hyperlink"))


def test_the_pdf_prints_each_text_as_it_is(tmp_path):
    path = saved(awkward(), tmp_path, "pdf")
    command = [program("pdftotext"), "-raw", "-enc", "UTF-8", path, "-"]
    printed = squeezed(subprocess.check_output(command, encoding="utf-8"))
    assert [text for text in AWKWARD if printed.count(squeezed(one_line(text))) < 10] == []


def test_latex_has_no_command_of_the_users(tmp_path):
    source = saved(awkward(), tmp_path, "tex").read_text(encoding="utf-8")
    assert not re.search(r"\\input|\\end\{verbatim|(?<!\\)[%#]", source)


def test_latex_compiles(tmp_path):
    blocks = [
        *awkward().blocks,
        d.Paragraph("漢字 x₁ 1º ✓ ac\u0327a\u0303o"),
        d.Figure(scatter, ""),
    ]
    path = d.save(d.Document(blocks, "#1 & 50%"), tmp_path / "report.tex")
    command = [program("pdflatex"), "-no-shell-escape", "-interaction=nonstopmode", path.name]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]


def test_only_live_blocks_run_in_quarto_and_their_strings_keep_their_value(tmp_path):
    source = saved(awkward(), tmp_path, "qmd").read_text(encoding="utf-8")
    cell = re.compile(r"(?ms)^```\{python\}\n(.*?)\n```$")
    assert_cells_collect_the_names(cell.findall(source))
    assert not re.search(r"\{\{<|`\s*\{|`(r|python) ", cell.sub(r"\1", source))
    _nothing, front, _rest = re.split(r"(?m)^---$", source)
    settings = yaml.safe_load(front)
    assert list(settings) == ["title", "author", "lang", "toc", "jupyter", "format"]
    title = from_markdown(settings["title"]).text_content().strip()
    assert not re.search(r"\{\{<|>\}\}", title)
    assert title.replace("\N{WORD JOINER}", "") == one_line(awkward().title)


def test_only_live_blocks_run_in_a_notebook(tmp_path):
    cells = json.loads(saved(awkward(), tmp_path, "ipynb").read_bytes())["cells"]
    assert_cells_collect_the_names(["".join(c["source"]) for c in cells if "outputs" in c])


def assert_cells_collect_the_names(cells):
    assert len(cells) == 1 + len(AWKWARD)
    namespace = {}
    exec("\n".join(cells), namespace)
    assert namespace["names"] == AWKWARD


def test_quarto_renders_the_names_as_text(tmp_path):
    document = awkward()
    figures = [d.Figure(tiny, text) for text in AWKWARD]
    path = saved(replace(document, blocks=[*document.blocks, *figures]), tmp_path, "qmd")
    subprocess.run([program("quarto"), "render", path, "--no-execute"], check=True)
    page = lxml.html.fromstring(path.with_suffix(".html").read_text(encoding="utf-8"))
    main = page.find(".//main")

    def typed(text):
        return squeezed(text).translate(str.maketrans("“”‘’", "\"\"''", "\N{WORD JOINER}"))

    expected = [squeezed(one_line(text)) for text in AWKWARD]
    assert [typed(heading.text_content()) for heading in main.iter("h2")] == expected
    assert [typed(image.get("alt")) for image in main.iter("img")] == expected
    assert typed(main.find(".//h1").text_content()) == "".join(expected)
    assert [text for text in expected if typed(main.text_content()).count(text) < 13] == []
    assert not list(main.iter("script", "b"))
    assert not page.xpath("//*[@onerror] | //script[text()='alert(1)']")


def test_a_spreadsheet_runs_nothing_in_a_csv():
    values = ["=1+1", "+a", "-a", "@b", " =c", "\t=d", "-1.5", 'a,"b"\nc', None]
    frame = pl.DataFrame({"=x": values, "n": [-1.5] * 9}).with_columns(
        level=pl.col("=x").cast(pl.Categorical)
    )
    file = io.BytesIO()
    d.write_csv(frame, file)
    header, *rows = csv.reader(io.StringIO(file.getvalue().decode()))
    expected = [*(f"'{value}" for value in values[:6]), *values[6:8], ""]
    assert header == ["'=x", "n", "level"]
    assert rows == [[value, "-1.5", value] for value in expected]
