"""What a real browser pastes after a table, an equation or some code is copied."""

import lxml.html
import pytest
from document.samples import INTERCEPT, SLOPE, X, Y

import reta
from reta import document as d
from reta.document.formats.assets import asset
from reta.document.maths import hat, name, num, row

CELLS = [
    ["", "(1)", "(2)"],
    ["CL", "0.46***", "-0.44***"],
    ["", "(0.01)", "(0.02)"],
    ["especie", "", "1.29"],
    ["", "", "(0.07)"],
    ["RW", "0.3", ""],
]
CODE = "if x:\n\n    print('<b>')"
EQUATION = d.Equation([row(hat("y"), "=", num(7.5) - num(0.25) * name("faltas"))])
DOCUMENT = d.Document(
    [d.Paragraph("Before."), d.Table(CELLS[0], CELLS[1:]), EQUATION, d.CodeBlock(CODE)], lang="en"
)


def pasted(page):
    """The plain and the rich text that another program would be given."""
    page.evaluate(
        """() => {
            const box = document.body.appendChild(document.createElement("textarea"));
            box.addEventListener("paste", ({ clipboardData: data }) => {
                window.pasted = [data.getData("text/plain"), data.getData("text/html")];
            });
            box.focus();
        }"""
    )
    page.keyboard.press("ControlOrMeta+V")
    return page.evaluate("window.pasted")


def select(page, selector):
    page.locator(selector).first.evaluate("node => getSelection().selectAllChildren(node)")
    page.keyboard.press("ControlOrMeta+C")


def drag_over_the_table(page):
    first, last = (page.locator("th, td").nth(at).bounding_box() for at in (0, -1))
    page.mouse.move(first["x"] + 3, first["y"] + 9)
    page.mouse.down()
    page.mouse.move(last["x"] + last["width"] - 3, last["y"] + 9, steps=3)
    page.mouse.up()
    page.keyboard.press("ControlOrMeta+C")


def assert_table_pastes(page, cells=CELLS):
    plain, rich = pasted(page)
    lines = [line.split("\t") for line in plain.splitlines() if "\t" in line]
    assert [[cell.strip() for cell in line] for line in lines] == cells
    found = lxml.html.fromstring(rich).iter("tr")
    assert [[cell.text_content().strip() for cell in line] for line in found] == cells


@pytest.mark.parametrize(
    "copy",
    [
        lambda page: page.get_by_role("button", name="Copy the table").click(),
        lambda page: select(page, "table"),
        lambda page: select(page, "body"),
        drag_over_the_table,
    ],
)
def test_a_table_pastes_as_it_is_shown(visit, copy):
    copy(page := visit(DOCUMENT))
    assert_table_pastes(page)


def test_a_table_in_a_notebook_pastes_whole_with_no_script(visit):
    select(page := visit('<meta charset="utf-8">' + DOCUMENT.to_html()), "table")
    assert_table_pastes(page)


def test_a_cell_does_not_become_a_formula_in_a_spreadsheet(visit):
    page = visit(d.Document([d.Table(["=1+1", "<b>"], [["-x+1", "-1.5"]])]))
    page.get_by_role("button").click()
    plain, rich = pasted(page)
    assert plain == "'=1+1\t<b>\n'-x+1\t-1.5"
    cells = list(lxml.html.fromstring(rich).iter("th", "td"))
    assert [cell.text for cell in cells] == ["=1+1", "<b>", "-x+1", "-1.5"]
    assert ["mso-number-format" in cell.get("style") for cell in cells] == [True] * 3 + [False]


def test_an_equation_pastes_on_one_line_and_code_as_it_is(visit):
    page, text = visit(DOCUMENT), "y\N{COMBINING CIRCUMFLEX ACCENT} = 7.5 − 0.25 · faltas"
    page.get_by_role("button", name="Copy the equation").click()
    assert pasted(page)[0] == text
    page.get_by_role("button", name="Copy the code").click()
    assert pasted(page)[0] == CODE
    select(page := visit(DOCUMENT), ".reta-equation math")
    assert pasted(page)[0] == text
    select(page := visit(DOCUMENT), "main")
    assert f"\n{text}\n{CODE}" in pasted(page)[0]


def test_no_button_shows_where_it_could_not_work(visit):
    assert visit(DOCUMENT, java_script_enabled=False).locator("button:visible").count() == 0
    (page := visit(DOCUMENT)).emulate_media(media="print")
    assert page.locator("button:visible").count() == 0


def test_a_fragment_inserted_later_works_under_a_strict_policy(visit):
    finder = d.LineFinder(X, Y, "faltas", "notas", INTERCEPT, SLOPE)
    page = visit(d.Document([finder]))  # its policy allows the assets and nothing else
    assert asset("finder.js") in page.content()
    page.locator("main").evaluate(
        "(main, markup) => { main.innerHTML = markup; retaFinders(main); }",
        d.Document([*DOCUMENT.blocks, finder]).to_html(style=False),
    )
    page.get_by_text("Show the least-squares line").click()
    page.locator(".finder-found").wait_for()
    page.get_by_role("button", name="Copy the table").click()
    assert_table_pastes(page)


@pytest.mark.parametrize(
    "column",
    [
        "Domicílios_com_densidade_acima_de_2_por_dormitório",
        "Em uma semana normal, quantas horas você dedica aos estudos fora da sala de aula?",
    ],
)
def test_a_long_name_in_the_worked_steps_does_not_widen_a_phone(visit, column):
    model = reta.lm(f"`{column}` ~ `{column} 2`", {column: Y, f"{column} 2": X})
    page = visit(model.by_hand("pt"), viewport={"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    ends = page.eval_on_selector_all(
        "li math", "all => all.map(each => each.getBoundingClientRect().right)"
    )
    assert max(ends) < 390
