"""The report that is written by default: how long it is, and whom it speaks to."""

import datetime
import io
import re
import shutil
import subprocess
from base64 import b64decode

import numpy as np
import polars as pl
import pytest
from PIL import Image
from report.cases import TABLE
from report.reading import page, rows, sections, text_of

import reta

QUESTION = "Em uma semana normal, quantas horas você dedica aos estudos fora da sala de aula?"
INSTRUCTION = (
    r"\b([Ll]ook|[Cc]heck that|Report|[Uu]se|[Ww]rite|Correct|Follow|Drag|Examine|[Yy]our?"
    r"|[Ee]xamine|[Vv]erifique|Apresente|[Ee]screva|Corrija|Siga|Arraste|[Pp]rocure|você)\b|\w\(\)"
)


def faulty():
    """A curve, growing spread, skew, an outlier, missing values and rows left out."""
    random, x = np.random.default_rng(1), np.linspace(1, 9, 120)
    y = np.exp(x / 2 + random.normal(0, 0.3, 120))
    y[[5, 60]], y[119] = np.nan, 400
    table = {"Horas de estudo por semana": x, "Nota final na disciplina": y}
    formula = "`Nota final na disciplina` ~ `Horas de estudo por semana`"
    return reta.lm(formula, table, subset=x > 1.5), {"Horas de estudo por semana": [2, 5, 12]}


LINES = {
    "grades": lambda: (reta.lm("notas ~ faltas", reta.example("notas")), {"faltas": 5}),
    "crabs": lambda: (reta.lm("BD ~ CL", reta.example("caranguejos")), {"CL": [20, 30]}),
    "four points": lambda: (reta.lm("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 3, 7, 8]}), None),
    "faulty": faulty,
}


def handed_in(name, path, lang):
    model, at = LINES[name]()
    return model.report(path, lang, author="Ana Souza", student=20240113, date="today", at=at)


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def pages(pdf):
    facts = subprocess.check_output([program("pdfinfo"), pdf], encoding="utf-8")
    assert re.search(r"Page size: +59\d\.?\d* x 84\d", facts)
    return int(re.search(r"Pages: +(\d+)", facts)[1])


@pytest.mark.parametrize("lang", ["en", "pt"])
@pytest.mark.parametrize("name", LINES)
def test_a_line_takes_three_pages_at_most_and_instructs_no_one(visit, tmp_path, name, lang):
    assert pages(handed_in(name, tmp_path / "a.pdf", lang)) <= 3
    report = handed_in(name, tmp_path / "a.html", lang)
    visit(report.read_text("utf-8")).pdf(path=tmp_path / "printed.pdf", prefer_css_page_size=True)
    assert pages(tmp_path / "printed.pdf") <= 3
    assert re.findall(INSTRUCTION, text_of(report)) == []


def test_it_takes_three_pages_at_most_in_word(tmp_path):
    office, home = program("soffice"), f"-env:UserInstallation={(tmp_path / 'home').as_uri()}"
    cases = [(name, lang) for name in ("grades", "faulty") for lang in ("en", "pt")]
    files = [handed_in(name, tmp_path / f"{name}-{lang}.docx", lang) for name, lang in cases]
    command = [office, home, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, *files]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    assert max(pages(file.with_suffix(".pdf")) for file in files) <= 3


def test_it_has_only_the_checks_that_need_a_word_and_no_prediction_band(grades, tmp_path):
    found = sections(report := grades.report(tmp_path / "a.html"))
    assert list(found) == [
        *("Conclusion", "The fit", "The equation and its meaning", "Coefficients"),
        *("Analysis of variance", "Diagnostics"),
    ]
    doubts = [item[0].text for item in page(report).iter("li")]
    assert doubts == [f"{v.title}." for v in grades.check().verdicts if v.status != "ok"]
    assert "prediction interval" not in found["The fit"]
    assert "prediction interval" in str(grades.section("plot", interval="both"))


def test_a_named_section_joins_the_default_ones_whole(grades, tmp_path):
    found = sections(grades.report(tmp_path / "a.md", sections="padrão, diagnóstico, código"))
    assert list(found)[-2:] == ["Diagnostics", "The code"]
    assert "vcov" in found["Diagnostics"] and "Each t is" not in found["Coefficients"]


@pytest.mark.parametrize("ending", [".html", ".pdf", ".docx", ".md", ".tex", ".qmd", ".ipynb"])
def test_the_student_and_the_date_are_in_every_format(grades, tmp_path, ending):
    given = {"student": 123, "date": datetime.date(2026, 3, 9), "sections": "anova"}
    said = text_of(grades.report(tmp_path / f"a{ending}", "pt", **given))
    assert "Matrícula: 123" in said and "09/03/2026" in said


def test_the_command_predicts_and_names_things_in_the_users_words(command, tmp_path):
    given = ["--at", "faltas=5;20", "--date", "May 2026", "--label", "notas=Nota final"]
    given += ["--unit", "faltas=aulas", "--lang", "pt", "-o", path := tmp_path / "a.md"]
    assert command("report", "example:notas", "notas ~ faltas", *given).code == 0
    found = rows(path)
    assert ["5", "6,135", "de 5,173 a 7,097", "de 1,359 a 10,911"] in found  # as in R
    assert {"Intercepto", "faltas (aulas)", "Observações"} <= {row[0] for row in found}
    for said in ("May 2026", "resposta: Nota final", "Desvio-padrão residual", "extrapolação"):
        assert said in text_of(path)


def test_the_python_spells_out_a_table_of_dates_to_predict_at():
    days = [datetime.date(2024, 1, day) for day in range(1, 9)]
    model = reta.lm("y ~ day", {"day": days, "y": [1, 3, 2, 5, 4, 7, 9, 8]})
    script = model.script(at=pl.DataFrame({"day": days[2:3]}))
    assert "prediction_table({'day': ['2024-01-03']}, 'confidence')" in script


def test_labels_and_units_reach_the_axes(grades):
    words = {"labels": {"notas": "Grade"}, "units": {"faltas": "classes"}}
    (axes,) = grades.section("plot", **words).blocks[0].blocks[0].draw().axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("faltas (classes)", "Grade")


def test_rows_left_out_by_hand_are_named_and_the_code_leaves_them_out(tmp_path):
    TABLE.write_csv(tmp_path / "t.csv")
    model = reta.lm("y ~ x", tmp_path / "t.csv", subset=~np.isin(np.arange(40), [2, 6]))
    assert ["Left out by choice", "2", "3 and 7"] in rows(model.report(tmp_path / "a.md"))
    assert "reta.read(" in model.script() and "subset = -c(3, 7)" in model.script("r")


@pytest.mark.parametrize(
    ("y", "status", "advice"),
    [
        ([1, 2.5, 3.1], "neutral", "too few residuals"),
        (np.random.default_rng(3).normal(size=60), "ok", "no relation was established"),
        (np.random.default_rng(3).normal(np.arange(60)), "ok", "may be used to predict"),
    ],
)
def test_only_a_checked_relation_is_said_to_predict(y, status, advice):
    model = reta.lm("y ~ x", {"x": np.arange(len(y)), "y": y})
    assert model.section("conclusion").blocks[0].status == model.check().status == status
    assert advice in " ".join(str(model.section("next")).split())


def test_a_line_from_sums_has_the_sections_that_need_no_rows(tmp_path):
    model = reta.from_sums(n=14, x=43, y=572, xx=157.42, xy=1697.8, yy=23530)
    found = sections(model.report(tmp_path / "a.md", at={"x": 3}))
    assert "were not checked" in found["Conclusion"] and "41.024" in found["Prediction"]
    with pytest.raises(reta.ModelError, match="no section plot"):
        model.section("plot")


def test_on_a_phone_nothing_scrolls_sideways_and_figures_can_be_read(visit, tmp_path):
    model = reta.lm(f"y ~ `{QUESTION}`", TABLE.rename({"x": QUESTION}))
    report = model.report(tmp_path / "a.html", "pt", sections="all")
    phone = visit(report.read_text("utf-8"), viewport={"width": 390, "height": 800})
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    shown = phone.eval_on_selector_all("img", "all => all.map(i => [i.currentSrc, i.clientWidth])")
    assert len(shown) == 3
    for source, pixels in shown:
        inches = Image.open(io.BytesIO(b64decode(source.partition(",")[2]))).width / 200
        assert 8.5 / 72 * pixels / inches > 11  # the height of a tick's label
