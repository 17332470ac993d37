"""`y ~ x | firm` is the same model as `y ~ factor(firm) + x`, at any number of levels."""

import inspect
import pickle

import numpy as np
import polars as pl
import pytest
from batching import streamed
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import reta

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")
ERRORS = [{}, {"vcov": "HC1"}, {"vcov": "NW"}, {"cluster": "firm"}, {"cluster": ["many", "year"]}]


def panel(rows, firms, seed=0, between=1.0):
    rng = np.random.default_rng(seed)
    firm = rng.integers(firms, size=rows)
    height = between * rng.normal(size=firms)[firm]
    x, z = rng.normal(size=rows) + height, rng.gamma(2, size=rows) + 2000
    return pl.DataFrame(
        {
            "y": 2 * x - z + 3 * height + rng.normal(size=rows),
            "x": x,
            "z": z,
            "gaps": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
            "fixed": height,
            "firm": 7 * firm - 20,
            "name": [f"firm {each}" for each in firm],
            "state": [f"s{each % 3}" for each in firm],
            "year": rng.integers(2000, 2005, rows),
            "g": rng.choice([*"abc"], rows),
            "many": rng.choice([*"abcdefghijkl"], rows),
            "w": rng.choice([0, 0.5, 1, 30], rows),
        }
    )


def both(listed, absorbed, data, **options):
    dummies = " + ".join(f"factor({name})" for name in absorbed.split(" + "))
    plain = data if isinstance(data, pl.DataFrame) else data.collect()
    ours = reta.lm(f"y ~ {listed} | {absorbed}", data, **options)
    return ours, reta.lm(f"y ~ {dummies} + {listed}", plain, **options)


def assert_same(ours, dummies, data, errors=ERRORS):
    names, scale = list(ours.coef), dummies.sigma
    assert (ours.nobs, ours.df_residual) == (dummies.nobs, dummies.df_residual)
    for measure in ("sigma", "r_squared", "adj_r_squared", "aic", "bic"):
        assert_allclose(getattr(ours, measure), getattr(dummies, measure), 1e-10, 1e-13)
    for given_errors in errors:
        found = ours.summary(**given_errors).table
        expected = dummies.summary(**given_errors).table.filter(pl.col("term").is_in(names))
        assert_allclose(found["se"], expected["se"], 1e-8)
        assert_allclose(found["t"], expected["t"], 1e-8, 1e-9)
    used = data.filter(ours.augment()["fitted"].is_not_null())
    has_weight = (used["w"] > 0).to_numpy() | (len(used) == ours.nobs)
    assert_allclose(ours.residuals()[has_weight], dummies.residuals()[has_weight], 0, 1e-9 * scale)
    new = used.filter(has_weight).head(40)
    assert_allclose(ours.predict(new, "confidence"), dummies.predict(new, "confidence"), 1e-9)
    assert_allclose(ours.influence()["hat"], dummies.influence()["hat"], 1e-9)


@settings(max_examples=40)
@given(
    st.sampled_from(
        ["x", "x + z + gaps", "x * g", "fixed + x + many", "poly(z, 2) + x * many", "1"]
    ),
    st.sampled_from(["firm", "name + year", "year + firm + state", "year"]),
    st.sampled_from([1.0, 1e3]),
    st.sampled_from([None, "w"]),
    st.sampled_from([(400, 25), (5000, 60)]),
    st.integers(0, 99),
)
def test_it_equals_the_model_with_dummies(listed, absorbed, between, weights, size, seed):
    data = panel(*size, seed, between)
    assert_same(*both(listed, absorbed, data, weights=weights), data)


def test_singletons_and_the_errors_that_use_leverage():
    data = panel(300, 120)
    ours, dummies = both("x + g", "firm + year", data)
    assert_same(ours, dummies, data, [{"vcov": "HC2"}, {"vcov": "HC3"}])
    assert_allclose(ours.influence()["cooks"], dummies.influence()["cooks"], 1e-8)


@pytest.mark.parametrize("absorbed", ["firm + year", "name"])
def test_a_stream_and_dask_give_the_answers_of_memory(absorbed):
    import dask.dataframe as dd

    data = panel(900, 40, between=1e3)
    assert_same(*both("x + many", absorbed, streamed(data, 170), subset="gaps > -1"), data)
    ours = reta.lm(f"y ~ x + many | {absorbed}", dd.from_pandas(data.to_pandas(), 4))
    assert_allclose(ours.se, reta.lm(f"y ~ x + many | {absorbed}", data).se, 1e-10)


def test_more_levels_than_a_model_may_have_columns(tmp_path):
    data = panel(120_000, 50_000)
    within = data.select(pl.col("y", "x") - pl.col("y", "x").mean().over("firm"))
    slope = within["x"].dot(within["y"]) / within["x"].dot(within["x"])
    model = reta.lm("y ~ x | name", data)
    assert model.coef["x"] == pytest.approx(slope, rel=1e-12)
    assert model.df_residual == 120_000 - data["firm"].n_unique() - 1
    assert model.r_squared_within == pytest.approx(within.select(pl.corr("x", "y")).item() ** 2)
    sparse = reta.lm("y ~ x + many | firm + year + state", data)
    listed = reta.lm("y ~ factor(year) + x + many | name", data)
    assert sparse.df_residual == listed.df_residual
    assert_allclose(sparse.coef, np.asarray(listed.coef)[4:], 1e-9)
    for again in (reta.load(sparse.save(tmp_path / "m.reta")), pickle.loads(pickle.dumps(sparse))):
        assert_allclose(
            again.predict(data[:9], "confidence"), listed.predict(data[:9], "confidence")
        )
    with pytest.raises(reta.DataError, match=r"absorb it, as in y ~ x \| name"):
        reta.lm("y ~ x + name", data)
    with pytest.raises(reta.DataError, match="the others 10000 in all"):
        reta.lm("y ~ x | name + firm", data)


@pytest.mark.parametrize("between", [1e4, 1e7])  # past this, R too calls x aliased
def test_little_variation_within_the_levels_loses_no_digit(between):
    rng = np.random.default_rng(1)
    firm, (x, e) = np.arange(6000) // 4, rng.integers(-9, 9, (2, 6000)).astype(float)
    height = np.round(between * rng.normal(size=1500))[firm]  # whole numbers, so the sums are exact
    expected = reta.lm("y ~ x | firm", {"y": 3 * x + e, "x": x, "firm": firm})
    found = reta.lm("y ~ x | firm", {"y": 3 * x + e - height, "x": x + height, "firm": firm})
    assert_allclose([found.coef[0], found.se[0]], [expected.coef[0], expected.se[0]], 1e-13)


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_extreme_units(unit):
    data = panel(300, 20)
    expected = reta.lm("y ~ x | firm + year", data)
    found = reta.lm("y ~ x | firm + year", data.with_columns(pl.col("x", "y") * unit))
    assert_allclose([found.se[0], found.r_squared], [expected.se[0], expected.r_squared], 1e-11)


def test_identifiers_of_any_kind_stay_distinct():
    data = panel(400, 30)
    expected = reta.lm("y ~ x | firm", data)
    for column in (pl.col("firm") + 2**60, pl.col("firm") / 3, pl.col("firm") * 10**9):
        found = reta.lm("y ~ x | factor(id)", data.with_columns(id=column))
        assert found.df_residual == expected.df_residual
        assert_allclose(found.coef, expected.coef, 1e-12)


def test_no_prediction_where_the_data_cannot_give_one():
    data = panel(400, 30).with_columns(year=pl.col("year") + 10 * (pl.col("firm") > 50))
    model = reta.lm("y ~ x + fixed | firm + year", data, subset="firm != 1")
    assert np.isnan(model.coef["fixed"])
    assert "constant within the absorbed factors" in model.notes[-1]
    row = data.filter(pl.col("firm") == 8).head(1)
    changes = [{}, {"year": 2011}, {"firm": 1}, {"fixed": 99.0}]
    predicted = [model.predict({**row.to_dicts()[0], **each})["fit"][0] for each in changes]
    assert [each is None for each in predicted] == [False, True, True, True]
    with pytest.raises(reta.DataError, match='level "9" of firm'):
        model.predict(row.with_columns(firm=9))


def test_tests_of_the_listed_terms():
    data = panel(500, 30)
    ours, dummies = both("x * g + z", "firm + year", data)
    for call in (lambda m: m.anova(), lambda m: m.anova(type=2), lambda m: m.anova(type=3)):
        expected = call(dummies).table.filter(pl.col("term").is_in(call(ours)["term"].to_list()))
        assert_allclose(call(ours)["f"], expected["f"], 1e-9)
    assert_allclose(ours.drop1()["aic"], dummies.drop1()["aic"].gather([0, 3, 4]), 1e-11)
    assert ours.test("x = 2", "gb = gc").f == pytest.approx(dummies.test("x = 2", "gb = gc").f)
    smaller, fewer = both("x", "firm", data)
    assert smaller.anova(ours)["f"][1] == pytest.approx(fewer.anova(dummies)["f"][1])
    assert reta.compare(ours, dummies).is_comparable
    assert "Absorbed factors: firm (30 levels), year (5 levels)" in str(ours.summary())
    assert "within R²" in str(ours.explain())
    assert "no intercept" not in str(ours.explain())


def test_clustered_errors_are_fixests_with_every_level_counted():
    """From fixest 0.14.2, with ssc(K.fixef = "full") and with its default."""
    rows = np.arange(60)
    x = np.sin(rows)
    data = {"y": x + np.cos(rows * rows), "x": x, "firm": rows // 4, "year": rows % 4}
    model = reta.lm("y ~ x | firm + year", data)
    se, nested = model.summary(cluster="firm")["se"][0], 14
    assert se == pytest.approx(0.136057130389, rel=1e-9)
    assert se * (model.df_residual / (model.df_residual + nested)) ** 0.5 == pytest.approx(
        0.117471331274
    )
    assert model.r_squared_within == pytest.approx(0.487645449156, rel=1e-9)


def test_update_and_the_dot():
    data = panel(200, 9).select("y", "x", "z", "firm", "year")
    model = reta.lm("y ~ . | firm + year", data)
    assert list(model.coef) == ["x", "z"]
    changes = {
        ". ~ . - z": "y ~ x | firm + year",
        ". ~ . | . - year": "y ~ x + z | firm",
        ". ~ . | 1": "y ~ x + z",
        ". ~ x": "y ~ x",
    }
    assert {change: model.update(change).formula for change in changes} == changes
    assert reta.lm("y ~ x", data).update(". ~ . | firm").formula == "y ~ x | firm"


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("y ~ x | firm:year", "interaction"),
        ("y ~ x | g + firm^year", "interaction"),
        ("y ~ x + (1 | firm)", "no random effects"),
        ("y ~ x | firm | year", "one | at the end"),
        ("y ~ x | y", "list the factors"),
    ],
)
def test_other_uses_of_the_bar_are_explained(formula, said):
    with pytest.raises(reta.FormulaError) as refusal:
        reta.lm(formula, panel(50, 5))
    assert said in str(refusal.value)


def test_what_fits_no_model_does_not_pass_over_the_bar():
    for call in (reta.cor, reta.plot, reta.curve):
        with pytest.raises(reta.FormulaError):
            call("y ~ x | g", panel(50, 5))


def test_a_report_has_what_the_model_can_answer(tmp_path):
    model = reta.lm("y ~ x + g | firm", panel(40, 5))
    text = model.report(tmp_path / "r.md", sections="all", cluster="firm").read_text("utf-8")
    assert "which is the within R²" in text
    assert "assumptions were not checked" in text


def test_every_other_method_is_refused_with_the_formula_that_would_answer():
    answered = {"anova", "augment", "confint", "drop1", "explain", "fitted", "influence", "plot"}
    answered |= {"predict", "prediction_table", "write_predictions", "residuals", "save", "summary"}
    answered |= {"test", "update", "document", "save_as", "to_html", "to_latex", "to_markdown"}
    answered |= {"report", "section", "script"}
    arguments = {"calibrate": [[1.0]], "means": ["g"]}
    arguments |= {"slopes": ["x"], "trend": ["g"], "optimum": ["x"]}
    model = reta.lm("y ~ x + g | firm", panel(90, 5))
    for name, _function in inspect.getmembers(reta.Model, inspect.isfunction):
        if not name.startswith("_") and name not in answered:
            with pytest.raises(reta.ModelError, match=r"fit y ~ factor\(firm\) \+ x \+ g, which"):
                getattr(model, name)(*arguments.get(name, []))
