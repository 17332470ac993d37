import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import reta
from reta.inference.correlation import pairs


def test_the_lessons_correlation():
    assert str(reta.cor("notas ~ faltas", reta.example("notas"))).splitlines()[2:7] == [
        "data:  notas and faltas",
        "t = -2.1177, df = 23, p-value = 0.04522",
        "alternative hypothesis: true correlation is not equal to 0",
        "95 percent confidence interval:",
        " -0.68909264 -0.01049405",
    ]


def test_data_alone_gives_the_matrix_of_its_numbers(data):
    found = reta.cor(data.select("x", "g", "z", term="u"))
    assert found.table.columns == ["term_", "x", "z", "term"]
    assert_allclose(found, np.corrcoef(data.select("x", "z", "u").to_numpy().T))
    assert found.pairs["p"][0] == pytest.approx(reta.cor(data["x"], data["z"].to_list()).p)


@pytest.mark.parametrize("formula", ["I(y * 1e200) ~ I(dose * 1e-200)", "y ~ I(dose + 1e12)"])
def test_units_and_origins_do_not_matter(data, formula):
    assert reta.cor(formula, data).r == pytest.approx(reta.cor("y ~ dose", data).r, rel=1e-12)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_a_constant_has_no_correlation(method):
    data = {"x": [0.1] * 5 + [7], "y": [1, 3, 2, 5, 4, None]}
    with pytest.warns(reta.RetaWarning, match="does not vary"):
        assert np.isnan(reta.cor("y ~ x", data, method=method).r)


def test_a_perfect_correlation(data):
    found = reta.cor("x ~ I(3 - x / 7)", data)
    assert (found.r, found.p, found.interval) == (-1, 0, (-1, -1))


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ g", {}, "g is not one column of numbers"),
        ("y ~ x * z", {}, r"joined by \+"),
        ("y ~ x^2", {}, r"I\(x\^2\)"),
        ("~ x", {}, "two different"),
        ("y ~ log(x)", {}, "undefined in row"),
        ("y ~ x", {"subset": "x > 99"}, "there are 0"),
        ("y ~ x", {"method": "kendall"}, "not 'kendall'"),
        ("y ~ x", {"level": 95}, "between 0 and 1"),
    ],
)
def test_bad_correlations(data, formula, options, words):
    with pytest.raises(reta.RetaError, match=words):
        reta.cor(formula, data, **options)


def test_ranking_has_a_limit(data, monkeypatch):
    monkeypatch.setattr(pairs, "MOST_RANKED", 100)
    with pytest.raises(reta.DataError, match="up to 100 values"):
        reta.cor("y ~ x", data, method="spearman")


def test_a_comparison_as_a_paper_prints_it():
    notas = reta.example("notas")
    found = reta.compare(
        reta.lm("notas ~ 1", notas), reta.lm("notas ~ faltas", notas), names=["A", "B"]
    )
    lines = [line.split() for line in str(found).splitlines()]
    assert lines[0] == ["A", "B"]
    assert lines[3][2] == "7.561***"
    assert lines[5:8] == [["faltas", "-0.285*"], ["(0.135)"], ["Rows", "25", "25"]]
    assert ["R²", "0.000", "0.163"] in lines


def test_a_comparison_holds_each_models_own_numbers(data):
    models = reta.lm("y ~ x", data), reta.lm("y ~ g + x", data)
    found = reta.compare(*models, cluster="town")
    second = found.table.filter(model="(2)").drop("model")
    assert second.equals(models[1].summary(cluster="town").table)
    assert found.measures["aic"].to_list() == [model.aic for model in models]
    assert "clustered by town" in found.to_latex()


def test_models_of_different_responses_get_no_aic(data):
    with pytest.warns(reta.RetaWarning, match="AIC and BIC are left out"):
        found = reta.compare(reta.lm("y ~ x", data), reta.lm("log(y) ~ x", data))
    assert found.measures["aic"].is_null().all()
    assert "\nAIC " not in str(found)


def test_names_must_match_the_models(data):
    with pytest.raises(reta.ModelError, match="each of the 2 models"):
        reta.compare(*[reta.lm("y ~ x", data)] * 2, names=["a", "a"])


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_every_result_shows_users_names_as_text(data, lang):
    data = data.select("y", "g", pl.col("dose").alias("<b>"))
    model = reta.lm("y ~ `<b>` * g", data)
    results = [
        model.anova(model.update(". ~ g")),
        model.anova(type=2),
        model.anova(type=3),
        model.drop1(),
        model.test("gb", vcov="HC1"),
        model.lack_of_fit(),
        model.vif(),
        model.step().selection,
        reta.compare(model),
        reta.cor("y ~ `<b>`", data),
        reta.cor(data),
    ]
    with reta.language(lang):
        for page in (result.to_html() for result in results):
            assert "&lt;b&gt;" in page
            assert "<b>" not in page


@pytest.mark.parametrize("has_gaps", [False, True])
def test_many_variables_in_several_batches(has_gaps):
    rng = np.random.default_rng(0)
    values = 1e6 + rng.normal(size=(9000, 150)) + np.linspace(0, 50, 9000)[:, None]
    if has_gaps:
        values[rng.integers(0, 9000, 300), rng.integers(0, 150, 300)] = np.nan
    frame = pl.DataFrame(values)
    np.testing.assert_allclose(reta.cor(frame), (frame - 1e6).to_pandas().corr(), 1e-12)
