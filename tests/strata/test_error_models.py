"""A model with Error(): the textbook's answers, what it refuses, and how it is kept."""

import inspect
import json
import pickle
from itertools import product

import numpy as np
import polars as pl
import pytest
from batching import streamed

import reta

SPLIT = "y ~ block + a * factor(dose) + Error(block:a)"


def trial():
    rows = list(product(["I", "II", "III"], ["p", "q", "r"], [0, 10, 20, 40]))
    data = pl.DataFrame(rows, ["block", "a", "dose"], orient="row")
    rng, dose = np.random.default_rng(4), data["dose"].to_numpy()
    y = 20 + np.repeat(rng.normal(size=9), 4) * 3 + dose - dose**2 / 50 + rng.normal(size=36)
    return data.with_columns(y=y, x=rng.normal(size=36), plot=np.repeat(np.arange(9), 4))


DATA = trial()


@pytest.fixture
def model():
    return reta.lm(SPLIT, DATA)


def same_tests(first, second):
    one, other = (each.anova().table.select("df", "sum_sq", "p") for each in (first, second))
    np.testing.assert_allclose(one.to_numpy(), other.to_numpy(), rtol=1e-10)


def test_the_textbook_split_plot(shared):
    folder = shared / "experiments"
    r = json.loads((folder / "answers.json").read_text("utf-8"))["means"][-1]
    model = reta.lm(r["formula"], folder / r["file"])
    table = model.anova().table
    assert table["df"].to_list() == r["anova_df"]
    assert table["sum_sq"].to_list() == pytest.approx(r["anova_sum_sq"], rel=1e-10)
    assert table["p"].drop_nulls().to_list() == pytest.approx(r["anova_p"], rel=1e-9)
    assert table["p"][4] == pytest.approx(0.029, abs=5e-4)
    pairs = model.means(r["of"], r["by"]).pairs
    assert pairs["se"].to_list() == pytest.approx(r["pair_se"], rel=1e-10)
    assert pairs["df"].to_list() == pytest.approx(r["pair_df"], rel=1e-10)


def test_each_stratum_has_its_cv(model):
    anova = model.anova()
    squares = anova.table.filter(term="Residuals")["mean_sq"].to_numpy()
    assert list(anova.cv) == ["block:a", "Within"]
    assert list(anova.cv.values()) == pytest.approx(100 * np.sqrt(squares) / DATA["y"].mean())
    assert str(model).endswith(str(anova))
    assert "Error(block:a)" in str(model) and "CV (Within)" in str(anova)


def test_a_coefficient_takes_the_combined_error(model):
    """That of `aq` is the difference of two whole-plot levels at one dose."""
    whole, sub = model.anova().table.filter(term="Residuals")["mean_sq"]
    assert model.se["aq"] == pytest.approx(np.sqrt(2 * (whole + 3 * sub) / 12))
    assert model.se["factor(dose)10"] == pytest.approx(np.sqrt(2 * sub / 3))
    assert np.sqrt(model.vcov.diagonal()) == pytest.approx(np.asarray(model.se))
    pair = model.means("a", "dose", "none").pairs.row(0, named=True)
    ends = model.confint().table.filter(term="aq").row(0)[1:]
    assert ends == pytest.approx((-pair["upr"], -pair["lwr"]))


@pytest.mark.parametrize("error", ["plot", "factor(plot)", "interaction(block, a)", "A:Block"])
def test_plots_may_be_named_in_any_way(model, error):
    same_tests(reta.lm(f"y ~ Error({error}) + block + a * factor(dose)", DATA), model)


def test_fixed_blocks_may_have_a_stratum_of_their_own(model):
    other = reta.lm("y ~ block + a * factor(dose) + Error(block/a)", DATA)
    assert not other.notes
    for name in ("se", "df"):
        assert other.means("a", "dose")[name].to_list() == pytest.approx(
            model.means("a", "dose")[name].to_list()
        )


def test_strips_need_not_name_fixed_blocks():
    short = reta.lm("y ~ block + a * factor(dose) + Error(block:a + block:dose)", DATA)
    long = reta.lm("y ~ block + a * factor(dose) + Error(block/(a + dose))", DATA)
    assert np.asarray(short.se)[3:] == pytest.approx(np.asarray(long.se)[3:])


def test_a_term_may_span_two_strata(model):
    table = reta.lm("y ~ block + interaction(a, dose) + Error(block:a)", DATA).anova().table
    assert table["df"].to_list() == [2, 2, 4, 9, 18]
    assert table["p"][1] == pytest.approx(model.anova()["p"][1])


def test_unreplicated_plots_give_no_test():
    with pytest.warns(reta.RetaWarning, match="a cannot be tested"):
        model = reta.lm("y ~ a + factor(dose) + Error(plot)", DATA.head(12))
    assert model.anova()["p"][0] is None
    assert np.isnan(model.se["aq"]) and model.se["factor(dose)10"] > 0


def test_streams_and_files_give_the_same_table(model, tmp_path):
    same_tests(reta.lm(SPLIT, streamed(DATA, 7)), model)
    DATA.write_csv(tmp_path / "d.csv")
    same_tests(reta.lm("y ~ block + a * factor(dose) + Error(plot)", tmp_path / "d.csv"), model)


def test_a_huge_mean_costs_no_digits(model):
    moved = DATA.with_columns(pl.col("y").round(0) + 1e12)
    same_tests(reta.lm(SPLIT, moved), reta.lm(SPLIT, DATA.with_columns(pl.col("y").round(0))))


NOT_SIXTH = pl.int_range(36) != 5


@pytest.mark.parametrize(
    ("data", "cell"),
    [
        (DATA.filter(NOT_SIXTH), "no complete observation has block = I, a = q and dose = 10"),
        (DATA.with_columns(pl.when(NOT_SIXTH).then("y")), "has block = I, a = q and dose = 10"),
        (pl.concat([DATA, DATA[5]]), "block = I, a = q and dose = 10 has 2 observations"),
        (DATA.filter(pl.col("plot") != 4), "no complete observation has block = II and a = q"),
    ],
)
def test_an_unbalanced_design_names_its_cell(data, cell):
    with pytest.raises(reta.DataError, match=cell):
        reta.lm(SPLIT, data)


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("y ~ x + a + Error(plot)", "x varies both among"),
        ("y ~ a * dose + Error(plot/dose)", r"write factor\(dose\) inside Error"),
        ("y ~ a * factor(dose) + Error(block:a + block:dose)", "plots of two sizes"),
        ("y ~ 0 + a + Error(plot)", "needs its intercept"),
        ("y ~ a + Error(plot) + Error(block)", "one Error"),
        ("y ~ a * Error(plot)", "one Error"),
        ("y ~ a + Error(block, a)", "one Error"),
        ("y ~ a + Error(1)", "names the plots"),
        ("y ~ a + Error(plto)", "Did you mean plot"),
        ("y ~ block * a * factor(dose) + Error(plot)", "No degrees of freedom"),
    ],
)
def test_refused_formulas(formula, reason):
    with pytest.raises(reta.RetaError, match=reason):
        reta.lm(formula, DATA)


@pytest.mark.parametrize("call", [reta.curve, reta.compare_forms, reta.cor, reta.plot])
def test_only_lm_takes_error(call):
    with pytest.raises(reta.FormulaError, match="Error"):
        call("y ~ dose + Error(plot)", DATA)


ANSWERED = {
    *("report", "section", "script"),
    *("formula", "equation", "notes", "nobs", "data", "coef", "se", "vcov", "selection"),
    *(
        "summary",
        "anova",
        "confint",
        "means",
        "slopes",
        "trend",
        "optimum",
        "plot",
        "check",
        "update",
    ),
    *(
        "fitted",
        "residuals",
        "augment",
        "predict",
        "prediction_table",
        "write_predictions",
        "save",
        "document",
    ),
    *("to_html", "to_markdown", "to_latex", "save_as"),
}
ARGUMENTS = {"test": ["aq = 0"], "calibrate": [[20]], "report": ["report.md"]}


def test_whatever_is_not_known_to_be_right_is_refused(model, tmp_path, monkeypatch):
    """A new method must refuse a model with Error(), or be tested with one and listed here."""
    monkeypatch.chdir(tmp_path)
    for name in sorted({name for name in dir(model) if name[0] != "_"} - ANSWERED):
        with pytest.raises(reta.ModelError, match=r"Error\(\)"):
            member = getattr(model, name)
            assert inspect.ismethod(member), name
            member(*ARGUMENTS.get(name, []))


@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.predict(DATA, "confidence"),
        lambda m: m.predict(interval="prediction"),
        lambda m: m.prediction_table(DATA, "confidence"),
        lambda m: m.update("log(y) ~ .").predict(back="mean"),
        lambda m: m.summary("HC3"),
        lambda m: m.confint(cluster="plot"),
        lambda m: m.means("a", vcov="HC1"),
        lambda m: m.trend("dose", vcov="HC1"),
        lambda m: m.anova(type=2),
        lambda m: m.anova(m),
        lambda m: reta.anova(reta.lm("y ~ a", DATA), m),
        lambda m: reta.compare(m),
        lambda m: m.update(weights="plot + 1"),
    ],
)
def test_options_that_need_one_residual_are_refused(model, call):
    with pytest.raises(reta.ModelError, match=r"Error\(\)"):
        call(model)


def test_values_are_those_of_the_fixed_terms(model):
    plain = reta.lm("y ~ block + a * factor(dose)", DATA)
    assert model.predict(DATA.select("block", "a", "dose")).equals(plain.predict(DATA))
    assert model.fitted() + model.residuals() == pytest.approx(DATA["y"].to_numpy())


def test_the_smallest_plots_have_a_model_of_their_own():
    model = reta.lm("y ~ a * factor(dose) + Error(plot/dose)", DATA)
    formula = "y ~ a + factor(dose) + a:factor(dose) + factor(plot)"
    assert model._kind.subplot_formula() == formula
    assert model._kind.subplot_fit().sigma ** 2 == pytest.approx(model.anova()["mean_sq"][-1])


def test_check_judges_the_residuals_of_the_smallest_plots(model):
    found, subplots = model.check(), reta.lm("y ~ block * a + a * factor(dose)", DATA).check()
    assert [each.title for each in found.verdicts] == ["Equal variance", "Normality", "Outliers"]
    assert found["p"][0] == pytest.approx(subplots["p"][0])
    assert not found.suggestions and "Durbin" not in str(found)
    spoiled = DATA.with_columns(pl.col("y") + 30 * ~NOT_SIXTH)
    assert "row 6" in str(model.update(data=spoiled).check())


def test_names_may_have_spaces(model):
    data = DATA.rename({"a": "tipo de solo", "y": "Error (mm)"})
    spaced = reta.lm("Error (mm) ~ block + tipo de solo * factor(dose) + Error(plot)", data)
    same_tests(spaced, model)
    same_tests(spaced.update(". ~ . + Error(block:tipo de solo)"), model)
    assert reta.lm("Error (mm) ~ tipo de solo", data).df_residual == 33


def test_update_keeps_changes_and_drops_the_term(model):
    assert model.update("log(y) ~ .").formula.endswith("a:factor(dose) + Error(block:a)")
    assert model.update(subset="block != 'I'").anova()["df"].to_list() == [1, 2, 2, 3, 6, 9]
    assert model.update(". ~ . + Error(plot)").formula.endswith("(dose) + Error(plot)")
    plain = model.update(". ~ . - Error(block:a)")
    assert plain.df_residual == 22
    same_tests(plain.update(". ~ . + Error(block:a)"), model)


@pytest.mark.parametrize("error", ["block:a", "block/(a + dose)"])
def test_it_is_saved_and_pickled(error, tmp_path):
    model = reta.lm(f"y ~ block + a * factor(dose) + Error({error})", DATA)
    for other in (reta.load(model.save(tmp_path / "m.reta")), pickle.loads(pickle.dumps(model))):
        assert (other.formula, str(other)) == (model.formula, str(model))
        assert other.means("a", "dose").pairs.equals(model.means("a", "dose").pairs)
        assert str(other.trend("dose", "a")) == str(model.trend("dose", "a"))
        assert other.predict(DATA).equals(model.predict(DATA))
        same_tests(other.update(data=DATA), model)
        with pytest.raises(reta.ModelError, match="Error"):
            other.drop1()


def test_the_command(model, command, tmp_path):
    DATA.write_csv(file := tmp_path / "d.csv")
    assert command("fit", file, SPLIT).out == f"{model.anova()}\n"
    found = json.loads(command("fit", file, SPLIT, "--json").out)
    assert [row["p"] for row in found["anova"]] == pytest.approx(model.anova()["p"].to_list())
    assert found["cv"] == pytest.approx(model.anova().cv) and "sigma" not in found
    for options in (["--type", "2"], ["--type", "3", "--json"], ["--vcov", "HC3"]):
        refused = command("fit", file, SPLIT, *options)
        assert refused.code and "Error()" in refused.err and not refused.out


@pytest.mark.filterwarnings("ignore:A column that is a combination")
def test_groups_may_have_unequal_numbers_of_subjects():
    rng, subject = np.random.default_rng(5), np.repeat(np.arange(9), 3)
    data = pl.DataFrame(
        {
            "subject": [f"s{each}" for each in subject],
            "group": np.repeat(list("aaaabbbcc"), 3),
            "sex": np.repeat(list("fffmfmmfm"), 3),
            "time": ["t1", "t2", "t3"] * 9,
            "y": rng.normal(size=9)[subject] * 3 + rng.normal(size=27),
        }
    )
    model = reta.lm("y ~ group * time + Error(subject)", data)
    between = reta.lm("y ~ group", data.group_by("subject", "group").agg(pl.mean("y")))
    within = reta.lm("y ~ subject + group * time", data)
    expected = [between.anova().table["p"][0], *within.anova().table["p"][1:3]]
    assert model.anova().table["p"].drop_nulls().to_list() == pytest.approx(expected)
    found, expected = (each.means("group").table.select("mean", "se") for each in (model, between))
    assert found.to_numpy() == pytest.approx(expected.to_numpy())
    with pytest.raises(reta.DataError, match="balanced"):  # the tests would depend on their order
        model.update(". ~ . + sex")
