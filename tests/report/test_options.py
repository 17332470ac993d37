import pytest
from report.reading import page, sections, text_of

import reta


def test_title_author_sections_and_wording_reach_the_page(command, tmp_path):
    path = tmp_path / "a.html"
    options = ["--title", "Lista 3", "--author", "Turma B", "--sections", "equation, conclusion"]
    options += ["--label", "notas=the grade", "--unit", "notas=points"]
    assert command("report", "example:notas", "notas ~ faltas", "-o", path, *options).code == 0
    assert [each.text for each in page(path).find("header")] == ["Lista 3", "Turma B"]
    conclusion, equation = sections(path).values()
    assert "between the grade (points) and faltas" in conclusion
    assert "points" in equation


def test_the_title_is_the_formula_and_authors_are_listed(grades, tmp_path):
    path = grades.report(tmp_path / "a.html", "pt", author=["A", "B", "C"], sections="anova")
    header = [each.text for each in page(path).find("header")]
    assert header == ["Regressão linear: notas ~ faltas", "A, B e C"]


@pytest.mark.parametrize(
    "asked", ["code,data", "Código, DADOS", "codigo,dados,data", ["code", "dados"], ("data,code",)]
)
def test_sections_keep_their_order_and_are_named_in_either_language(grades, tmp_path, asked):
    assert list(sections(grades.report(tmp_path / "a.md", sections=asked))) == [
        "The data",
        "The code",
    ]


def test_without_a_conclusion_its_findings_stay_with_the_equation(grades, tmp_path):
    assert "relation is negative" in text_of(grades.report(tmp_path / "a.md", sections="equation"))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"sections": "data,results"}, "no section 'results'. The sections are conclusion, data"),
        ({"sections": "x", "lang": "pt"}, "As seções são conclusão, dados"),
        ({"sections": " , "}, "at least one section"),
        ({"sections": 3}, "no section '3'"),
        ({"titel": "x"}, "no option titel. Its options are title"),
        ({"labels": {"nota": "grade"}}, "nota"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(grades, tmp_path, options, said):
    with pytest.raises(reta.RetaError, match=said):
        grades.report(tmp_path / "a.html", **options)
    assert list(tmp_path.iterdir()) == []
