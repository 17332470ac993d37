import io
import re
import subprocess
import sys
from dataclasses import dataclass

import docx
import nbformat
import numpy as np
import polars as pl
import pytest
from document.samples import oversized, report
from nbclient import NotebookClient
from PIL import Image

from reta import document as d
from reta.document.formats import paper
from reta.document.maths import bar, hat, latex, layout, matrix, name, num, sqrt, sym, text
from reta.document.maths import total as sigma
from reta.document.maths.tree import MathMatrix
from reta.messages import current_language, language

ENDINGS = ["html", "pdf", "docx", "md", "tex", "qmd", "ipynb"]
x, y = sym("x"), sym("y")


@pytest.mark.parametrize(
    ("math", "linear", "tex"),
    [
        (x - (y - 1), "x − (y − 1)", "x - (y - 1)"),
        (2 * num(-3), "2 · (−3)", r"2 \cdot (- 3)"),
        (num(-3) ** 2, "(−3)²", "(- 3)^{2}"),
        (1 / (2 * x), "1 / (2 · x)", r"\frac{1}{2 \cdot x}"),
        ((x / 2) ** 2, "(x / 2)²", r"\left( \frac{x}{2} \right)^{2}"),
        (sigma(x["i"] - bar(x)), "Σ(xᵢ − x̄)", r"\sum (x_{i} - \bar{x})"),
        (sqrt(x + 1), "√(x + 1)", r"\sqrt{x + 1}"),
        (hat("β")[1], "β̂₁", r"\hat{\beta}_{1}"),
        (num(2.5e-8), "2.5 × 10⁻⁸", r"2.5 \times 10^{- 8}"),
        (name("R$"), "R$", r"{\text{R}{\$}}"),
    ],
)
def test_formulas_get_the_parentheses_their_meaning_needs(math, linear, tex):
    assert (text.linear(math), latex.source(math)) == (linear, tex)


def test_a_wide_matrix_is_cut_into_bands_that_lose_no_number():
    cells = [[num(1000.5 + 10 * i + j, 8) for j in range(20)] for i in range(2)]
    lines = layout.lines([x, matrix(cells) ** -1 @ matrix([[1], [2]])])
    assert all(sum(map(layout.extent, line)) <= layout.PAGE for line in lines)
    items = [getattr(item, "base", item) for _left, right in lines for item in right.items]
    first_rows = [cell for item in items if isinstance(item, MathMatrix) for cell in item.rows[0]]
    assert [cell for cell in first_rows if cell != sym("⋯")] == [*cells[0], num(1)]


def test_a_wide_table_is_cut_into_parts_that_repeat_the_first_column():
    header = ["term", *(f"x{j}" for j in range(30))]
    parts = list(paper.sized(d.Table(header, [["a", *["123.456"] * 30]], caption="Once")))
    assert [name for part in parts for name in part.table.header[1:]] == header[1:]
    assert {part.table.header[0] for part in parts} == {"term"}
    assert [part.table.caption for part in parts] == ["Once", "", ""]
    assert all(sum(part.shares) <= 1 + 1e-9 and part.scale >= 0.75 for part in parts)


def test_a_frame_becomes_a_table_in_the_current_language():
    frame = pl.DataFrame({"term": ["a", "b"], "estimate": [12.34567, None], "p": [1e-9, np.nan]})
    with language("pt"):
        table = d.table_of(frame)
    assert table.rows == [("a", "12,35", "< 0,0001"), ("b", "", "NA")]
    assert d.Document([table]).to_latex().splitlines()[1:6] == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"term & estimate & p \\",
        r"\midrule",
        r"a & 12,35 & \textless{} 0,0001 \\",
    ]


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_format_takes_empty_and_oversized_content(tmp_path, ending):
    empty = [
        d.Heading(""),
        d.Paragraph(""),
        d.Bullets([]),
        d.Callout(""),
        d.Table(["a"], []),
        d.CodeBlock(""),
        d.Equation([1]),
        d.Live(""),
    ]
    for document in (d.Document([]), d.Document(empty), oversized()):
        assert d.save(document, tmp_path / f"a.{ending}", force=True).stat().st_size > 0
        assert isinstance(str(document), str)


def test_word_has_real_headings_tables_equations_and_alt_text(tmp_path):
    word = docx.Document(d.save(report(), tmp_path / "report.docx"))
    headings = [p.text for p in word.paragraphs if p.style.name == "Heading 1"]
    assert headings == ["O modelo ajustado", "Os resíduos", "As contas, à mão", "Para reproduzir"]
    coefficients = next(table for table in word.tables if table.style.name == "Ruled")
    assert [cell.text for cell in coefficients.rows[2].cells][:2] == ["faltas", "−0,3174"]
    for part in ("f", "nary", "rad", "m", "acc", "sSubSup"):
        assert word.element.xpath(f"//m:oMathPara//m:{part}")
    assert word.element.xpath("//wp:docPr/@descr") == ["Notas contra faltas."]
    assert word.styles.element.xpath("//w:lang/@w:val") == ["pt-BR"]
    used = set(word.element.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val"))
    assert used <= {style.style_id for style in word.styles}


def test_a_figure_is_drawn_once_for_both_formats_of_a_notebook():
    from matplotlib.figure import Figure

    drawn = []
    document = d.Document([d.Figure(lambda: drawn.append(1) or Figure((1, 1)), "Empty")])
    assert all("image/png" in each for each in document._repr_mimebundle_().values())
    assert len(drawn) == 1


def test_the_notebook_is_valid_and_runs_and_shows_a_document_once(tmp_path):
    shown = (
        "from matplotlib.figure import Figure\n"
        "from reta import document as d\n"
        "calls = []\n"
        "def draw():\n"
        "    calls.append(1)\n"
        "    return Figure(figsize=(1, 1))\n"
        "d.Document([d.Paragraph('R$ per US$'), d.Figure(draw, 'A plot.')])"
    )
    document = d.Document([*report().blocks, d.Live(shown), d.Live("len(calls)")])
    notebook = nbformat.read(d.save(document, tmp_path / "report.ipynb"), as_version=4)
    nbformat.validate(notebook)
    NotebookClient(notebook, timeout=60).execute()
    setup, [root], [rich], [calls] = (c.outputs for c in notebook.cells if c.cell_type == "code")
    assert (setup, root.data["text/plain"], calls.data["text/plain"]) == ([], "42.0", "1")
    assert rich.data["text/plain"].startswith("R$ per US$")
    assert rich.data["text/html"].count("<img") == 1
    assert rich.data["text/markdown"].count("![A plot.]") == 1


def test_a_dataclass_that_is_shown_prints_as_its_document():
    @dataclass(frozen=True)
    class Result(d.Shown):
        value: int

        def document(self):
            return d.Document([d.Paragraph(d.fill("It is {value}.", value=self.value))])

    assert repr(Result(3)) == "It is 3."


def test_figures_are_drawn_in_the_documents_language_and_only_when_shown(tmp_path):
    from matplotlib.figure import Figure

    spoken = []

    def draw():
        spoken.append(current_language())
        return Figure(figsize=(1, 1))

    document = d.Document([d.Figure(draw, "A plot.")], lang="pt")
    assert (str(document), spoken) == ("[Figura: A plot.]", [])
    d.save(document, tmp_path / "a.html")
    assert spoken == ["pt"]


def test_a_crowded_figure_stays_light_on_a_white_ground():
    from matplotlib.figure import Figure

    figure, rng = Figure(figsize=(6.3, 6.3)), np.random.default_rng(0)
    for axes in figure.subplots(2, 2).flat:
        axes.scatter(*rng.uniform(size=(2, 4000)), s=8, alpha=0.4)
    png = d.Figure(lambda: figure, "").picture.png
    assert len(png) < 3e6 / 6 * 3 / 4
    assert Image.open(io.BytesIO(png)).convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_importing_documents_loads_no_heavy_library():
    code = (
        "import sys, reta.document\n"
        "print({'matplotlib', 'PIL', 'typst', 'docx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_paragraph_that_introduces_something_is_tied_to_it():
    section, part, text = d.Heading("A"), d.Heading("a", 2), d.Paragraph("Text.")

    def is_tied(*blocks):
        return [tied for _block, tied in paper.with_ties(blocks)][1]

    assert is_tied(section, text, d.Callout("x")) and is_tied(section, text, part)
    assert is_tied(text, d.Paragraph("As follows:"), text)
    assert not any(is_tied(part, text, *after) for after in ([], [text], [part], [section]))


def test_a_figure_that_code_draws_keeps_its_description(tmp_path):
    figure = d.Figure(print, 'Preço "a" {{< b >}} `c`\ncontra x.')
    document = d.Document([d.Live("m.plot()", [figure]), d.Live("m.anova()")])
    words = ["Preço", "a", "b", "c", "contra", "x."]
    notebook = nbformat.read(d.save(document, tmp_path / "a.ipynb"), as_version=4)
    assert [cell.metadata.get("alt", "").split() for cell in notebook.cells] == [words, []]
    (alt,) = re.findall(
        '#[|] fig-alt: "(.*)"', d.save(document, tmp_path / "a.qmd").read_text("utf-8")
    )
    assert alt.split() == words
