"""What a report says, and in which order."""

import re

import numpy as np
import polars as pl
import pytest
from batching import streamed
from report.cases import TABLE
from report.reading import page, rows, sections, text_of

import reta
from reta.data.stream import StreamSource
from reta.reader import files

HEADINGS = {
    "en": [
        "Conclusion",
        "The data",
        "The fit",
        "The equation and its meaning",
        "Coefficients",
        "Analysis of variance",
        "Diagnostics",
        "Next steps",
        "The calculation, step by step",
        "The code",
    ],
    "pt": [
        "Conclusão",
        "Os dados",
        "O ajuste",
        "A equação e sua interpretação",
        "Coeficientes",
        "Análise de variância",
        "Diagnóstico",
        "Próximos passos",
        "Os cálculos, passo a passo",
        "O código",
    ],
}
WORDS = "conclusion,data,equation,coefficients,anova,next,steps,code"  # the sections with no figure


@pytest.fixture
def written(tmp_path):
    def write(subject, chosen="all", **options):
        return subject.report(tmp_path / "report.html", sections=chosen, **options)

    return write


@pytest.fixture(scope="module")
def of_grades(grades, tmp_path_factory):
    return grades.report(tmp_path_factory.mktemp("grades") / "report.html", sections="all")


def test_the_conclusion_comes_first_and_answers_the_four_questions(of_grades):
    found = sections(of_grades)
    assert list(found) == HEADINGS["en"]
    for answer in (
        "a significant relation between notas and faltas (F(1, 23) = 4.48",
        "The relation is negative",
        "little of the variation in notas: 16.3%",
        "Do the residuals agree with the model?",
        "a conclusion about faltas that one row can reverse",
    ):
        assert answer in found["Conclusion"]


def test_what_one_section_has_said_another_does_not(of_grades):
    assert text_of(of_grades).count("The relation is negative") == 1
    assert not re.search(
        r"Observations used|check\(\)", sections(of_grades)["The equation and its meaning"]
    )


def test_the_tables_have_the_numbers_that_r_prints(of_grades):
    found = rows(of_grades)
    assert ["faltas", "-0.2852", "0.1347", "-2.118", "0.0452"] in found
    assert ["faltas", "1", "22.94", "22.937", "4.485", "0.0452"] in found


def test_each_figure_is_described_and_each_residual_plot_is_taught(of_grades):
    fit, histogram, panels = (image.get("alt") for image in page(of_grades).iter("img"))
    assert "notas against faltas" in fit and "7.561" in fit
    assert "with a median of 0.15" in histogram
    assert panels.startswith("Four plots of the residuals of notas")
    said = sections(of_grades)
    assert "Find the line yourself" in said["The fit"]
    for name in ("Histogram", "vs fitted", "Q-Q", "Scale-location", "vs leverage"):
        assert f"{name}. " in said["Diagnostics"]


def test_the_command_answers_the_exercise_in_portuguese(command, crabs, tmp_path):
    crabs.write_csv(data := tmp_path / "crabs.csv", separator=";", decimal_comma=True)
    ran = command(
        "report",
        data,
        "BD ~ CL",
        "-o",
        path := tmp_path / "a.html",
        "--lang",
        "pt",
        "--sections",
        "tudo",
    )
    assert (ran.code, ran.out) == (0, "") and str(path) in ran.err
    found = sections(path)
    assert list(found) == HEADINGS["pt"]
    for answer in ("relação significativa", "é positiva", "R² = 0,967", "BD ~ CL + especie"):
        assert answer in found["Conclusão"]
    assert "omissão de especie" in found["Conclusão"]
    assert "separador: ponto e vírgula" in found["Os dados"]
    assert "BD ~ CL + especie" in found["Próximos passos"]
    assert tmp_path.name not in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        (lambda x, e: x + e, "found no clear problem"),
        (lambda x, e: x**2 + e, "a curve along x"),
        (lambda x, e: x + e + 30 * (np.arange(len(x)) == 7), "an outlier in row 8"),
        (lambda x, e: e, "not enough to establish a relation"),
        (lambda x, e: 2 * x, "passes through every point"),
    ],
)
def test_the_conclusion_follows_the_data(written, response, answer):
    random = np.random.default_rng(1)
    x = random.uniform(1, 9, 80).round(2)
    model = reta.lm("y ~ x", {"x": x, "y": response(x, random.normal(size=80))})
    assert answer in text_of(written(model, "conclusion"))


def test_many_faults_are_named_in_a_warning(written):
    x = np.linspace(1, 9, 300)
    y = np.exp(x / 2 + np.random.default_rng(1).normal(0, 0.4, 300))
    report = written(reta.lm("y ~ x", {"x": x, "y": y}), "conclusion")
    assert "The checks found problems with y ~ x: a curve along x, " in text_of(report)
    assert page(report).find_class("reta-warning")
    assert text_of(report).endswith("The most promising alternative is log(y) ~ x.")


def test_the_data_section_says_how_the_file_was_read(written, tmp_path):
    table = TABLE.select("y", "x", preço="big").write_csv(separator=";", decimal_comma=True)
    (path := tmp_path / "survey.csv").write_bytes(f"Pesquisa de preços\n\n{table}".encode("cp1252"))
    report = written(reta.lm("y ~ preço", path), "data")
    for decision in ("survey.csv", "1252", "semicolon", "decimal mark: comma", "skipped above: 2"):
        assert decision in text_of(report)
    assert [row[0] for row in rows(report)] == ["Column", "y", "preço"]
    assert "The fit uses all 40 observations." in text_of(report)


@pytest.mark.parametrize("source", [lambda t: t, lambda t: streamed(t, 3)], ids=["whole", "pieces"])
def test_every_row_left_out_is_named_with_its_reason(written, source):
    table = pl.DataFrame(
        {
            "y": [None, 2, None, 4, 6, 5, 9, 7, 8, 12, None, 11],
            "x": [1, 2, None, 4, 5, 6, 7, 8, 99, 10, 11, 3],
            "w": [1, 1, 1, 0, 1, 2, 1, 1, 1, 1, 1, 1],
            "keep": [1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 0, 1],
        }
    )
    model = reta.lm("y ~ cut(x, c(0, 5, 20))", source(table), weights="w", subset="keep == 1")
    report = written(model, "data")
    assert "The fit uses 6 of the 12 observations." in text_of(report)
    assert rows(report)[-5:] == [
        ["Does not meet keep == 1", "2", "2 and 11"],
        ["No value in y", "2", "1 and 3"],
        ["No value in x", "1", "3"],
        ["A term has no value", "1", "9"],
        ["Weight of zero", "1", "4"],
    ]
    assert "counted under each" in text_of(report)


def test_of_many_rows_left_out_the_first_are_named(written):
    model = reta.lm("y ~ x", {"x": range(40), "y": [None] * 25 + TABLE["y"][25:].to_list()})
    assert rows(written(model, "data"))[-1][1:] == [
        "25",
        "1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 15 more",
    ]


def test_a_streamed_file_gives_the_report_of_one_in_memory(written, tmp_path, monkeypatch):
    TABLE.write_csv(path := tmp_path / "table.csv")
    expected = sections(written(reta.lm("y ~ z + g", path)))
    monkeypatch.setattr(files, "STREAM_BYTES", 0)
    model = reta.lm("y ~ z + g", path)
    assert isinstance(model._fit.source, StreamSource)
    found = sections(written(model))
    assert "reta.read" not in found.pop("The code")
    assert found == {title: expected[title] for title in HEADINGS["en"][:-1]}


def test_a_model_with_factors_has_a_line_for_each_term_and_no_line_to_find(written, crabs):
    report = written(reta.lm("BD ~ CL * especie + RW", crabs), "plot,coefficients,anova")
    terms = [row[0] for row in rows(report)]
    assert terms[1:6] == ["(Intercept)", "CL", "especielaranja", "RW", "CL:especielaranja"]
    assert terms[-5:] == ["CL", "especie", "RW", "CL:especie", "Residuals"]
    assert "Type II tests" in text_of(report)
    assert "finder" not in report.read_text(encoding="utf-8")


def test_a_factor_of_many_levels_is_cut_short_and_says_so(written):
    random = np.random.default_rng(2)
    table = {"y": random.normal(size=300), "g": np.resize([f"t{i}" for i in range(100)], 300)}
    report = written(reta.lm("y ~ g", table), "coefficients")
    assert sum(row[0].startswith("gt") for row in rows(report)) == 10
    assert "89 more" in text_of(report)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"form": "power"}, "power"),
        ({"form": "exponential", "method": "nls"}, "exponential"),
        ({"form": "polynomial", "degree": 3}, "degree 3"),
    ],
)
def test_a_curve_is_reported_and_set_beside_the_other_forms(written, options, said):
    curve = reta.curve("y ~ x", TABLE, **options)
    report = written(curve, "all" if said == "power" else WORDS)
    assert said in page(report).find(".//h1").text_content()
    assert "significant relation between y and x" in sections(report)["Conclusion"]
    assert "The four forms side by side" in sections(report)["Next steps"]
    assert "does clearly better" not in text_of(report)
    estimates = {row[0]: row[1] for row in rows(report)[::-1] if row[0] in curve.coef}
    assert {name: float(text) for name, text in estimates.items()} == pytest.approx(
        dict(curve.coef), rel=5e-3
    )
    assert "Find the line yourself" not in text_of(report)


def test_a_comparison_names_the_preferred_model_and_goes_on_with_it(command, tmp_path):
    formulas = "BD ~ CL", "BD ~ CL + especie"
    command(
        "report", "example:crabs", *formulas, "-o", path := tmp_path / "a.html", "--sections", "all"
    )
    found = sections(path)
    assert list(found) == HEADINGS["en"]
    assert "Model (2) is preferred: its AIC is the lowest" in found["Conclusion"]
    assert all("Model (2): BD ~ CL + especie" in found[key] for key in ("The fit", "Diagnostics"))
    assert ["\xa0", "(1)", "(2)"] in rows(path)
    assert "Comparison of nested models" in found["Analysis of variance"]


def test_a_near_tie_goes_to_the_simpler_model(written):
    random = np.random.default_rng(5)
    x, z, e = random.normal(size=(3, 50))
    e -= np.c_[np.ones(50), x, z] @ np.linalg.lstsq(np.c_[np.ones(50), x, z], e)[0]
    table = {"x": x, "z": z, "y": x + 0.25 * e.std() / z.std() * z + e}
    large, small = reta.lm("y ~ x + z", table), reta.lm("y ~ x", table)
    assert 0 < small.aic - large.aic < 2
    report = written(reta.compare(large, small, names=["large", "small"]), "conclusion")
    assert "Model small is preferred: model large has the lowest AIC" in text_of(report)


def test_models_of_different_rows_are_not_ranked(written):
    models = reta.lm("y ~ x", TABLE), reta.lm("y ~ x + z", TABLE)
    found = sections(written(reta.compare(*models), WORDS))
    assert "cannot be ranked" in found["Conclusion"]
    assert (
        "all 40 observations" in found["The data"]
        and "38 of the 40 observations" in found["The data"]
    )
    assert found["Analysis of variance"].count("Residuals") == 2
