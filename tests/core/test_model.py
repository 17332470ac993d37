import math
import re
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import reta


@pytest.fixture(scope="module")
def grades():
    return reta.lm("notas ~ faltas", reta.example("notas"))


@pytest.fixture(scope="module")
def crabs():
    return reta.example("crabs")


def test_the_grades_lesson(grades):
    assert list(grades.coef.values()) == pytest.approx([7.5612, -0.2852], abs=5e-5)
    assert grades.p_value == pytest.approx(0.045, abs=5e-4)


def printouts(path):
    """Each command in one of R's transcripts, with what it printed."""
    parts = re.split(r"^> (.*)\n", path.read_text("utf-8"), flags=re.MULTILINE)
    return {call: text.strip("\n") for call, text in zip(parts[1::2], parts[2::2], strict=True)}


def after_call(result):
    return str(result).split("\n\n", 1)[1]


def test_the_crab_lesson_prints_as_in_r(shared):
    r, file = printouts(shared / "r-printouts" / "crabs.txt"), shared / "files" / "crabs.csv"
    model, exercise = reta.lm("CW ~ CL", file), reta.lm("BD ~ CL", file)
    assert after_call(model) == after_call(r["mod"])
    assert after_call(model.summary()) == after_call(r["summary(mod)"])
    assert after_call(exercise.summary()) == after_call(r["summary(ex)"])
    assert str(model.anova()) == r["anova(mod)"]
    assert str(model.confint()) == r["confint(mod)"]


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
def test_the_tiny_table_on_which_other_tools_go_wrong(shared):
    r, file = printouts(shared / "r-printouts" / "tiny.txt"), shared / "tiny.csv"
    for formula in ("y ~ x + g", "y ~ g/cid"):
        assert str(reta.lm(formula, file).anova()) == r[f"anova(lm({formula}, d))"]
    for formula in ("y ~ x + I(x^2)", "y ~ cid", "y ~ scale(m)"):
        assert repr(reta.lm(formula, file).coef) == r[f"coef(lm({formula}, d))"]
    weighted = reta.lm("y ~ x", file, weights="w").summary()
    assert after_call(weighted) == after_call(r["summary(lm(y ~ x, d, weights = w))"])
    aliased = reta.lm("y ~ x + z", file).summary()
    assert after_call(aliased) == after_call(r["summary(lm(y ~ x + z, d))"])
    assert reta.lm("y ~ 0 + x", file).r_squared == pytest.approx(0.9803922)
    assert reta.lm("y ~ 0 + g", file).r_squared == pytest.approx(0.8788265)
    assert reta.lm("y ~ x", file).aic == pytest.approx(28.16127)
    assert reta.lm("y ~ x", file, weights="u").influence()["cooks"][6] == pytest.approx(1.069986)


def test_what_the_lesson_takes_out_by_index(grades):
    summary, anova = reta.summary(grades), reta.anova(grades)
    assert math.sqrt(anova["sum_sq"][1] / anova["df"][1]) == pytest.approx(summary.sigma)
    assert summary.coefficients[1, 2] ** 2 == pytest.approx(anova["f"][0])
    assert anova["term"].to_list() == ["faltas", "Residuals"]
    np.testing.assert_allclose(summary.cov_unscaled * summary.sigma**2, grades.vcov)
    np.testing.assert_allclose(
        reta.fitted(grades) + reta.residuals(grades), reta.example("notas")["notas"], atol=1e-14
    )


def test_coefficients_by_name_and_position_are_read_only(grades):
    coef = reta.coef(grades)
    assert coef["faltas"] == coef[1] == coef[-1] == np.asarray(coef)[1]
    np.asarray(coef)[1] = 0
    assert grades.coef[1] != 0
    with pytest.raises(KeyError, match="Did you mean faltas"):
        coef["falta"]


def test_results_export_their_tables(grades, tmp_path):
    summary = grades.summary()
    summary.to_csv(tmp_path / "table.csv")
    assert pl.read_csv(tmp_path / "table.csv").equals(summary.table)
    for result in (grades, summary, grades.anova(), grades.confint()):
        assert "faltas" in result._repr_html_()
        assert "tabular" in result.to_latex() or "longtable" in result.to_latex()


def test_prediction_keeps_every_row(grades):
    table = grades.predict({"faltas": [2, None, 3]}, interval="confidence")
    assert table.columns == ["fit", "lwr", "upr", "se_fit"]
    assert table["fit"].is_null().to_list() == [False, True, False]


def test_prediction_outside_the_range_says_so(grades):
    with pytest.warns(reta.RetaWarning, match="Row 2 has faltas = 40, outside .* 2 to 14"):
        assert grades.predict({"faltas": [5, 40]})["fit"][1] == pytest.approx(-3.85, abs=0.005)


def test_prediction_reuses_what_terms_learned(crabs):
    model = reta.lm("CW ~ poly(CL, 2) + scale(FL) + ns(RW, 3) + I(BD - mean(BD)) + sexo", crabs)
    np.testing.assert_allclose(model.predict(crabs[:3])["fit"], model.fitted()[:3], rtol=1e-13)
    one = model.predict(crabs.row(0, named=True))
    assert one["fit"][0] == pytest.approx(model.fitted()[0], rel=1e-13)


def test_an_unseen_level_is_named(crabs):
    with pytest.raises(reta.DataError, match='Row 2 has the level "X" of sexo'):
        reta.lm("CW ~ sexo", crabs).predict({"sexo": ["F", "X"]})


@pytest.mark.filterwarnings("ignore:.*is NA:reta.RetaWarning", "ignore:No row has")
def test_a_prediction_that_needs_an_aliased_coefficient_is_null(crabs):
    model = reta.lm("CW ~ CL + twice", crabs.with_columns(twice=2 * pl.col("CL")))
    with pytest.warns(reta.RetaWarning, match="could not determine: 1. The first are 2"):
        table = model.predict({"CL": [30, 30], "twice": [60, 61]}, "confidence")
    assert table["fit"].is_null().to_list() == table["lwr"].is_null().to_list() == [False, True]
    model = reta.lm("CW ~ sexo * especie", crabs, subset="sexo == 'F' | especie == 'azul'")
    with pytest.warns(reta.RetaWarning, match="could not determine"):
        table = model.predict({"sexo": ["M", "M"], "especie": ["azul", "laranja"]})
    assert table["fit"].is_null().to_list() == [False, True]


def test_a_row_of_leverage_one_is_named():
    model = reta.lm("y ~ g", {"y": [1, 2, 4, 3, 9], "g": list("aaaab")})
    with pytest.warns(reta.RetaWarning, match="Rows of leverage 1: 5"):
        row = model.influence().row(4, named=True)
    assert row["hat"] == 1
    assert np.isnan([row["cooks"], row["std_residual"], row["dffits"], row["covratio"]]).all()


def test_update_keeps_what_it_is_not_told_to_change(crabs):
    options = {"weights": crabs["RW"], "subset": "CL > 20", "contrasts": {"sexo": "sum"}}
    model = reta.lm("CW ~ CL + sexo", crabs, **options)
    expected = reta.lm("log(CW) ~ sexo + FL", crabs, **options)
    assert dict(model.update("log(.) ~ . - CL + FL").coef) == dict(expected.coef)
    assert model.update(". ~ . - sexo", subset=None).nobs == 200
    with pytest.raises(reta.DataError, match="weights was an array"):
        model.update(data=crabs.head(150))


def test_describe_counts_missing_values_and_levels():
    table = reta.describe({"x": [1.0, None, 5.0], "g": ["a", "b", "a"]}).table
    assert table.rows() == [
        ("x", "number", 1, 1, 3, 5, None),
        ("g", "text", 0, None, None, None, 2),
    ]


def test_importing_and_asking_for_help_load_nothing_heavy():
    script = (
        "import sys, reta, reta.cli.entry\n"
        "try: reta.cli.entry.main(['fit', '--help'])\n"
        "except SystemExit: print({'numpy', 'polars', 'scipy', 'matplotlib'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.endswith("set()\n")
