"""The page as a person uses it. The lessons' figures are those that R prints in them."""

import html
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from axe_playwright_python.sync_playwright import Axe

import reta

CRABS = reta.example_path("caranguejos").read_bytes()
YIELDS = {"A": [10, 12, 11, 13], "B": [14, 17, 15, 16], "C": [11, 12, 13, 12]}


@pytest.fixture(scope="module")
def link(started):
    with started() as printed:
        yield printed


def text_of(download):
    path = Path(download.path())
    if download.suggested_filename.endswith(".docx"):
        markup = zipfile.ZipFile(path).read("word/document.xml").decode()
    else:
        markup = path.read_text("utf-8")
    return html.unescape(re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]*>", "", markup))


def has(text, *parts):
    assert [part for part in parts if part not in text] == [], text


def run_script(person, folder):
    script = folder / "script.py"
    person.download("py").save_as(script)
    done = subprocess.run([sys.executable, "-Xutf8", script], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def test_browser_does_the_crabs_lesson_and_its_exercise(arrive, link):
    person = arrive(link, "pt-BR")
    person.bring("crabs.csv", CRABS)
    has(person.text, "Observações: 156. Colunas: 7.", "ponto e vírgula", "16,1")
    person.fit("CW", "CL")
    assert person.formula == "CW ~ CL"
    has(person.text, "1,187", "1,0975", "0,008698", "0,7827", "0,9904", "15919", "9752,55")
    has(person.page.get_attribute(".plot img", "alt"), "1,187", "1,0975")
    person.click("#printout summary")
    has(person.text, "1.186950", "1.097451", "-1.7762", "on 154 degrees of freedom")
    before = person.page.get_attribute(".plot img", "src")
    person.click("#intercept-on")
    assert person.page.get_attribute(".plot img", "src") != before
    person.click("#tab-hand")
    has(person.text, "1,09745", "1,18695")

    person.click("#tab-result")
    person.choose("y", "BD")
    rows = reta.example("caranguejos").select("CL", "BD").drop_nulls().to_numpy().T
    slope, r_squared = np.polyfit(*rows, 1)[0], np.corrcoef(rows)[0, 1] ** 2
    figures = [f"{value:.3f}".replace(".", ",") for value in (slope, r_squared)]
    has(person.text, "relação é positiva", "154", *figures)
    person.click("#tab-check")
    assert person.page.locator("#part-residuals img").count() >= 2
    person.click(".onward a")
    person.page.fill("#author", "Ana Souza")
    report = person.download("html")
    assert report.suggested_filename == "crabs-relatorio.html"
    has(text_of(report), "BD ~ CL", "Ana Souza", *figures)
    assert Path(person.download("pdf").path()).read_bytes().startswith(b"%PDF")


def test_browser_does_the_grades_lesson_from_a_workbook(arrive, link, tmp_path):
    book = tmp_path / "turma.xlsx"
    with xlsxwriter.Workbook(book) as workbook:
        workbook.add_worksheet("Outra").write_column(0, 0, ["a", *range(40)])
        sheet = workbook.add_worksheet("Notas")
        sheet.write(0, 0, "Notas e faltas da turma")
        for at, row in enumerate([("notas", "faltas"), *reta.example("notas").rows()], 2):
            sheet.write_row(at, 0, row)
    person = arrive(link)
    person.bring(book.name, book.read_bytes())
    if "Observations: 25" not in person.text:
        person.click("button:has-text('Notas')")
    has(person.text, "Observations: 25", "above the table")
    person.click("#column-2")
    person.page.fill("#label", "absences")
    person.enter("#unit", "classes")
    person.fit("notas")
    has(person.text, "7.561", "0.2852", "absences", "classes")

    person.click("#tab-predict")
    person.enter("#at-1", "ten")
    has(person.page.inner_text("#problem"), "“ten” is not a number")
    person.enter("#at-1", "10")
    has(person.text, "4.709", "prediction interval")
    person.click("#tab-test")
    person.choose("alternative", "less")
    person.enter("#null", "0")
    one_sided = reta.lm("notas ~ faltas", reta.example("notas")).p_value / 2
    has(person.text, f"{one_sided:.4f}")
    person.click("#tab-line")
    start = person.text
    person.page.locator(".reta [tabindex='0']").first.press("ArrowUp")
    assert person.text != start

    person.click(".onward a")
    has(text_of(person.download("docx")), "7.561", "0.2852", "absences", "4.709")
    has(text_of(person.download("R")), "lm(notas ~ faltas")
    has(run_script(person, tmp_path), "7.5612", "-0.2852")


def test_browser_does_a_block_trial(arrive, link):
    lines = [f"{k};{name};{y}" for name, ys in YIELDS.items() for k, y in enumerate(ys, 1)]
    person = arrive(link, "pt-BR")
    person.bring("ensaio.csv", "\n".join(["faixa;variedade;prod", *lines]).encode())
    person.fit("prod", "variedade", "faixa")
    person.click("text=Tratar faixa como categorias")
    assert person.formula == "prod ~ factor(faixa) + variedade"
    person.choose("block", "faixa")
    assert person.formula == "prod ~ factor(faixa) + variedade"
    # By hand: the total is 50, varieties take 38 and blocks 8, so F = (38 / 2) / (4 / 6).
    has(person.text, "F(2; 6) = 28,5", "Tukey")
    person.click("#tab-means")
    assert re.search(r"B 15,50* a .* C 12,0* b .* A 11,50* b", person.text), person.text
    person.choose("method", "dunnett")
    person.choose("control", "C")
    has(person.text, "Dunnett")
    person.click(".onward a")
    has(text_of(person.download("html")), "28,5", "15,5", "Dunnett")


def test_browser_follows_a_suggestion_leaves_out_a_point_and_keeps_it_all(arrive, link):
    person = arrive(link)
    person.click("[value=caranguejos]")
    person.click(".suggestion")
    assert person.formula == "CW ~ CL + especie"
    assert person.page.is_checked("#x-especie")
    has(person.text, "The model before this one: CW ~ CL", "198.3")
    person.click("text=Go back to it")
    assert person.formula == "CW ~ CL"

    x, y, *_row = max(json.loads(person.page.get_attribute(".fit", "data-points")))
    box = person.page.locator(".plot img").bounding_box()
    person.page.click(".plot img", position={"x": x * box["width"], "y": y * box["height"]})
    person.click(".picked a")
    longest = reta.example("caranguejos")["CL"].arg_max() + 1
    has(person.text, f"Put back {longest}", "F(1, 153)")
    person.page.reload()
    person.wait()
    has(person.text, "F(1, 153)")
    person.click(".onward a")
    assert re.search(rf"155 of the 156.{{,200}}{longest}", text_of(person.download("html")), re.S)
    person.page.go_back()
    person.page.go_back()
    person.page.get_by_text("F(1, 154) =").wait_for()

    person.enter("#formula", "CW ~ CL + peso")
    has(person.page.inner_text("#controls #problem"), "peso")
    assert person.formula == "CW ~ CL + peso"
    person.enter("#formula", "log(CW) ~ log(CL)")
    assert person.page.is_checked("#log-CL")
    person.choose("errors", "HC3")
    robust = reta.lm("log(CW) ~ log(CL)", reta.example("caranguejos")).summary("HC3").table
    has(person.text, "HC3", f"{robust['t'][1]:.3f}"[:-2])
    person.page.context.set_offline(True)
    person.click("#tab-check")
    has(person.text, "reta is not answering", "log(CW)")


def test_browser_corrects_a_cell_by_keyboard_and_the_script_redoes_it(arrive, link, tmp_path):
    person = arrive(link)
    rows = [f"{x};{2 * x + x % 2},5" for x in range(1, 13)]
    rows[1], rows[4] = "2;4,5x", "-999;11,5"
    person.bring("peso.csv", "\n".join(["x;y", *rows]).encode())
    has(person.text, '"4,5x"', "-999")
    assert "na=" not in person.text
    person.page.focus("#cell-1-1")
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        person.page.keyboard.press(key)
    person.enter("#value", "4,5")
    assert person.page.evaluate("document.activeElement.id") == "cell-2-2"
    person.fit("y")
    has(person.text, "One question before the result", "-999")
    person.click("text=It means a missing value")
    x = np.delete(np.arange(1, 13), 4)
    slope = f"{np.polyfit(x, 2 * x + x % 2 + 0.5, 1)[0]:.3f}"
    has(person.text, slope, "F(1, 9)")
    person.click(".onward a")
    table = person.download("csv")
    table.save_as(tmp_path / table.suggested_filename)
    has(run_script(person, tmp_path), slope[:-1], "on 9 degrees of freedom")


def test_browser_takes_typed_rows_and_sums_and_keeps_them_through_mistakes(arrive, link):
    person = arrive(link, "pt-BR", 360)
    person.click("#way-type")
    for at, text in enumerate(["1", "2,5", "2", "4,5", "3", "7", "4", "8"], 2):
        person.page.locator("#grid input").nth(at).fill(text)
    person.page.reload()
    person.click("button.primary")
    person.fit("y")
    has(person.text, "0,75", "1,9")

    person.click(".brand")
    person.click("#way-sums")
    for name, text in {"n": "14", "x": "43", "y": "572", "xx": "1", "xy": "1697,8"}.items():
        person.page.fill(f"#sum-{name}", text)
    person.enter("#sum-yy", "23530")
    assert person.page.locator("form #problem").is_visible()
    person.enter("#sum-xx", "157,42")
    has(person.text, "48,01", "2,33")


def test_browser_shows_names_and_cells_as_text(arrive, link):
    odd = "<img src=x onerror=boom()>"
    lines = [f"{x},{x * x % 7},<b>{x % 2}</b>{{{{7*7}}}}" for x in range(12)]
    person = arrive(link)
    person.bring(f"{odd}.csv", "\n".join([f"{odd},y,g", *lines]).encode())
    has(person.text, f"{odd}.csv", "<b>1</b>{{7*7}}")
    person.fit("y", odd, "g")
    for tab in ("result", "predict", "test", "means", "hand"):
        person.click(f"#tab-{tab}")
        assert person.page.locator("main :is(b, img[src=x])").count() == 0
        has(person.text, odd)


@pytest.mark.parametrize(
    ("lang", "width", "scheme"), [("pt-BR", 360, "light"), ("en-US", 1280, "dark")]
)
def test_browser_finds_every_screen_accessible_and_no_wider_than_the_window(
    arrive, link, lang, width, scheme
):
    person, axe, faults = arrive(link, lang, width, color_scheme=scheme), Axe(), []
    steps = [
        *("#way-paste", "#way-type", "#way-sums", "#way-", "[value=caranguejos]", "#tab-line"),
        *("#tab-predict", "#tab-test", "#tab-hand", "#tab-check", ".suggestion", "#tab-means"),
        *(".onward a", ".steps a", "#column-3"),
    ]
    for step in steps:
        person.click(step)
        for each in axe.run(person.page).response["violations"]:
            if each["impact"] in ("serious", "critical"):
                faults.append((step, each["id"], each["nodes"][0]["html"][:150]))
        if person.page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((step, "too wide"))
    assert faults == []
