"""Means and slopes as a user meets them: tables, words, figures, refusals and the command."""

import re
import warnings
from itertools import product

import numpy as np
import polars as pl
import pytest
from batching import streamed
from scipy import stats

import reta

pytestmark = pytest.mark.filterwarnings("error::reta.RetaWarning")


def trial():
    """Three varieties at two doses in four blocks. Only C responds to the dose."""
    rng = np.random.default_rng(1)
    block, variety, dose = zip(*product(["I", "II", "III", "IV"], "ABC", [0, 50]), strict=True)
    y = np.tile([20, 20, 14, 14, 14, 26], 4) + rng.normal(size=24).round(1)
    x = rng.uniform(1, 9, 24).round(1)
    return pl.DataFrame({"block": block, "variety": variety, "dose": dose, "x": x, "y": y})


DATA = trial()
FORMULA = "y ~ block + variety * factor(dose)"
MODEL = reta.lm(FORMULA, DATA)
CELLS = DATA.group_by("dose", "variety").agg(pl.col("y").mean()).sort("dose", "variety")


def words(result):
    return " ".join(str(result).split())


def quietly(call, *arguments, **options):
    with warnings.catch_warnings(action="ignore", category=reta.RetaWarning):
        return call(*arguments, **options)


def test_a_two_way_table_has_letters_both_ways():
    found = MODEL.means("variety", by="dose")
    assert found.table.columns == ["variety", "dose", "mean", "se", "df", "lwr", "upr", "letters"]
    assert found.pairs.columns == [
        "dose",
        "first",
        "second",
        "estimate",
        "se",
        "df",
        "lwr",
        "upr",
        "p",
    ]
    assert found["mean"].to_list() == pytest.approx(CELLS["y"].to_list())
    assert found["letters"].to_list() == ["a", "b", "b", "b", "c", "a"]
    (table,) = found.blocks().table
    assert [row[2::2] for row in table.rows] == [["aA", "bA"], ["bA", "cA"], ["bB", "aA"]]
    assert found.msd == pytest.approx(stats.studentized_range.isf(0.05, 3, 15) * MODEL.sigma / 2)
    assert f"CV = {MODEL.cv:.2f}%" in table.note


def test_slices_split_the_factor_and_its_interaction():
    slices = MODEL.means("variety", by="dose").slices
    between = CELLS.group_by("dose", maintain_order=True).agg(pl.col("y").var() * 4)["y"]
    assert slices["f"].to_list() == pytest.approx((between / MODEL.sigma**2).to_list())
    assert slices["p"].to_list() == pytest.approx(stats.f.sf(slices["f"], 2, 15))
    assert slices["sum_sq"].sum() == pytest.approx(MODEL.anova()["sum_sq"].gather([1, 3]).sum())


def test_slices_of_a_split_plot_use_the_right_errors(tmp_path):
    model = reta.lm(f"{FORMULA} + Error(block:variety)", DATA)
    whole, within = model.anova().table.filter(pl.col("term") == "Residuals")["mean_sq"]
    combined = model.means("variety", by="dose").slices
    assert combined["f"].to_list() == pytest.approx(combined["mean_sq"] / ((whole + within) / 2))
    df = (whole + within) ** 2 / (whole**2 / 6 + within**2 / 9)
    assert combined["df_residual"].to_list() == pytest.approx([df, df])
    saved = reta.load(model.save(tmp_path / "m.reta"))
    assert str(saved.means("variety", "dose")) == str(model.means("variety", "dose"))
    inner = model.means("dose", by="variety").slices
    assert inner["f"].to_list() == pytest.approx(inner["mean_sq"] / within)
    assert inner["df_residual"].to_list() == pytest.approx([9, 9, 9])


def test_the_error_of_a_mean_in_a_strip_plot():
    """Its variance is the sum of the three components over the number of blocks."""
    model = reta.lm(f"{FORMULA} + Error(block:variety + block:factor(dose))", DATA)
    rows, columns, cells = model.anova().table.filter(pl.col("term") == "Residuals")["mean_sq"]
    variance = ((rows - cells) / 2 + (columns - cells) / 3 + cells) / 4
    assert model.means("variety", "dose")["se"].to_list() == pytest.approx([variance**0.5] * 6)


def test_a_main_effect_under_an_interaction_says_so():
    with pytest.warns(reta.RetaWarning, match='variety × dose is significant.*by="dose"'):
        found = MODEL.means("variety")
    assert found.notes[0] in words(found)
    assert not MODEL.means("block").notes
    assert not MODEL.means("variety", at={"dose": 50}).notes
    assert not MODEL.means(["variety", "dose"]).notes


@pytest.mark.parametrize("error", ["", " + Error(block:variety)"])
def test_the_interaction_is_tested_as_the_anova_tests_it(error):
    data = DATA.with_columns(y="x") if error else DATA.with_columns(y="x")[3:]
    model = reta.lm(FORMULA + error, data)
    p = model.anova()["p"][-2]
    with pytest.warns(reta.RetaWarning, match=f"p = {p:.4f}"):
        model.means("variety", level=1 - p - 1e-6)
    assert not model.means("variety", level=1 - p + 1e-6).notes


def test_what_cannot_be_estimated_has_no_number():
    model = quietly(reta.lm, FORMULA, DATA, subset="!(variety == 'B' & dose == 50)")
    with pytest.warns(reta.RetaWarning, match="No estimate can be given for B / 50"):
        found = model.means("variety", by="dose")
    assert found.table.row(4) == ("B", "50", *[None] * 6)
    assert found.slices["df"].to_list() == [2, 1]
    assert words(found).count("This leaves out the levels that cannot be compared.") == 1
    assert found.pairs["p"].is_null().to_list() == [False] * 3 + [True, False, True]
    blocks = quietly(model.means, "block")
    assert blocks["mean"].null_count() == 4
    assert blocks.pairs["p"].null_count() == 0


def test_against_a_control():
    found = MODEL.means("variety", "dose", "dunnett", control="b")
    assert found["letters"].to_list() == ["*", "", "", "*", "", "*"]
    assert found.pairs.select("first", "second").rows() == [("A", "B"), ("C", "B")] * 2
    assert "Above the control: A. Not significantly different from it: C." in words(found)
    holm = MODEL.means("dose", "variety", "holm", control=50.0)
    assert holm.pairs["second"].to_list() == ["50"] * 3
    with pytest.warns(reta.RetaWarning, match="the first level, I, was taken"):
        MODEL.means("block", test="dunnett")


def test_more_groups_than_letters():
    data = {
        "g": [f"g{i // 2:02}" for i in range(60)],
        "y": [-9 * (i // 2) + i % 2 for i in range(60)],
    }
    for test in ("tukey", "holm"):
        letters = reta.lm("y ~ g", data).means(test=test)["letters"].to_list()
        assert letters[24:] == ["y", "z", "a1", "b1", "c1", "d1"]


@pytest.mark.parametrize(
    ("response", "forward"),
    [
        ("log(y, 3)", lambda y: np.log(y) / np.log(3)),
        ("log1p(y)", np.log1p),
        ("sqrt(y + 0.5)", lambda y: np.sqrt(y + 0.5)),
        ("I(1 / y)", lambda y: 1 / y),
        ("I(-100 / sqrt(y))", lambda y: -100 / np.sqrt(y)),
        ("I(y^2)", np.square),
        ("I((y^0.3 - 1) / 0.3)", lambda y: (y**0.3 - 1) / 0.3),
        ("I(asin(sqrt(y / 100)) * 180 / pi)", lambda y: np.degrees(np.arcsin(np.sqrt(y / 100)))),
        ("log(y / (100 - y))", lambda y: np.log(y / (100 - y))),
        ("log(50 - y)", lambda y: np.log(50 - y)),
    ],
)
def test_back_to_the_original_scale(response, forward):
    found = reta.lm(f"{response} ~ variety * factor(dose)", DATA).means("variety", "dose")
    data = DATA.with_columns(z=forward(DATA["y"].to_numpy()))
    plain = reta.lm("z ~ variety * factor(dose)", data).means("variety", "dose")
    mean, se, lwr, upr = (found[name].to_numpy() for name in ("mean", "se", "lwr", "upr"))
    assert forward(mean) == pytest.approx(plain["mean"])
    assert np.sort([forward(lwr), forward(upr)], 0) == pytest.approx(
        plain["lwr", "upr"].to_numpy().T
    )
    rate = np.abs(forward(mean + 1e-5) - forward(mean - 1e-5)) / 2e-5
    assert se * rate == pytest.approx(plain["se"])
    assert found.pairs["p"].to_list() == pytest.approx(plain.pairs["p"])
    assert found["letters"][5] == "a"


@pytest.mark.parametrize("response", ["I(y / 1000)", "I((y - 17)^2)", "I(1 / (-y))", "scale(y)"])
def test_a_response_that_is_not_taken_back(response):
    model = reta.lm(f"{response} ~ variety", DATA)
    assert model.means()["mean"].to_list() == pytest.approx(model.fitted()[:6:2])


def test_after_a_logarithm_pairs_are_also_ratios():
    found = reta.lm("log10(y) ~ variety", DATA).means()
    assert found.pairs["ratio"][0] == pytest.approx(found["mean"][0] / found["mean"][1])
    assert "geometric means" in words(found)


def test_chosen_values_are_predictions():
    model = reta.lm("y ~ variety * (x + I(x^2))", DATA)
    found = model.means("variety", by="x", at={"x": [2, 7.5]})
    new = found.table.select("variety", pl.col("x").cast(float))
    assert found["lwr"].to_list() == pytest.approx(model.predict(new, "confidence")["lwr"])
    with pytest.warns(reta.RetaWarning, match="extrapolation"):
        model.means("variety", at={"x": 30})


def test_a_number_that_is_also_a_factor_keeps_its_levels():
    found = quietly(
        quietly(reta.lm, "y ~ dose * variety + factor(dose)", DATA).means, "variety", "dose"
    )
    assert found["mean"].to_list() == pytest.approx(CELLS["y"].to_list())


def test_a_date_that_is_also_a_factor_keeps_its_days():
    data = DATA.with_columns(day=(pl.col("dose") + 19000).cast(pl.Date))
    found = quietly(reta.lm, "y ~ day * variety + factor(day)", data).means("variety", "day")
    assert found["mean"].to_list() == pytest.approx(CELLS["y"].to_list())
    assert found["day"][0] == "2022-01-08"


def test_a_nested_factor_brings_its_parent():
    data = DATA.with_columns(plot=pl.col("variety") + pl.col("block")).filter(
        pl.col("plot") != "AI"
    )
    model = quietly(reta.lm, "y ~ variety + plot", data)
    found = model.means("plot").table
    assert found.columns[:2] == ["plot", "variety"]
    assert found.height == 11
    expected = found.group_by("variety", maintain_order=True).agg(pl.col("mean").mean())["mean"]
    assert model.means("variety")["mean"].to_list() == pytest.approx(expected)
    assert "write Error(variety:plot)" in words(model.means("variety"))


def test_slopes_of_curves_are_derivatives():
    model = reta.lm("y ~ variety / (log(x) + I(x^3))", DATA)
    logs, cubes = np.asarray(model.coef)[3:].reshape(2, 3)
    for at, x in [(None, DATA["x"].mean()), ({"x": 2}, 2)]:
        found = model.slopes("x", by="variety", at=at)
        assert found["slope"].to_list() == pytest.approx(logs / x + 3 * cubes * x * x, rel=1e-9)
    whole = reta.lm("y ~ variety / log(x)", DATA)
    found = whole.slopes("log(x)", by="variety")
    assert found["slope"].to_list() == pytest.approx(whole.coef[3:])
    assert found.slices["p"].to_list() == pytest.approx(whole.summary()["p"][3:])


def test_parallel_slopes_are_not_compared():
    found = reta.lm("y ~ variety + x", DATA).slopes("x", by="variety")
    assert found["letters"].null_count() == 3
    assert "write x * variety" in words(found)


def test_a_saved_model_and_a_stream_give_the_same(tmp_path):
    formula = "log(y) ~ block + variety * dose + sqrt(x)"
    model = reta.lm(formula, DATA)
    saved = reta.load(model.save(tmp_path / "m.reta"))
    for other in (saved, reta.lm(formula, streamed(DATA, 5))):
        assert str(quietly(other.means, "variety")) == str(quietly(model.means, "variety"))
        assert str(other.slopes("dose", "variety")) == str(model.slopes("dose", "variety"))
    with pytest.raises(reta.ModelError, match="needs the rows"):
        saved.means("variety", vcov="HC3")


def test_the_words_in_both_languages():
    options = {"at": {"dose": 0}, "labels": {"y": "yield"}, "units": {"y": "t/ha", "dose": "kg"}}
    found = MODEL.means("variety", **options)
    top = f"{found['mean'][0]:.2f}"
    assert f"that of A ({top} t/ha), which differs from all the others by Tukey's" in words(found)
    assert "Means of yield (t/ha) by variety" in words(found)
    assert "The estimates are for dose = 0 kg." in words(found)
    text = words(MODEL.means("variety", test="Scott Knott", lang="pt", **options))
    assert f"forma 2 grupos. O superior contém A ({top.replace('.', ',')} t/ha)." in text


def test_the_figure_has_each_mean_with_its_letters():
    found = MODEL.means("variety", by="dose")
    with reta.offscreen():
        (ax,) = found.plot().axes
    assert [text.get_text() for text in ax.texts] == ["aA", "bA", "bB", "bA", "cA", "aA"]
    assert [text.xy[1] for text in ax.texts] == found["upr"].to_list()
    assert ax.lines[2].get_ydata().tolist() == found["mean"].gather([2, 5]).to_list()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MODEL.means("varity"), "Did you mean variety?"),
        (lambda: MODEL.means("zzz"), "Its predictors are block, variety and dose"),
        (lambda: MODEL.means("x"), "x is not in the model. Add it"),
        (lambda: MODEL.means("y"), "y is the response"),
        (lambda: MODEL.means(), "Name the factor"),
        (lambda: MODEL.means(3), "in quotes"),
        (lambda: MODEL.means("dose", by="dose"), "Take it out of by"),
        (lambda: MODEL.means("dose", test="duncan"), "The choices are tukey"),
        (lambda: MODEL.means("dose", level=95), "between 0 and 1"),
        (lambda: MODEL.means("dose", control=0), 'write test="dunnett"'),
        (lambda: MODEL.means("dose", test="dunnett", control=5), "Its levels are 0 and 50"),
        (lambda: MODEL.slopes("dose"), "dose is a factor"),
        (lambda: MODEL.update("y ~ dose").means("dose"), "write factor(dose)"),
        (lambda: MODEL.update("y ~ variety + x").means(at={"x": "much"}), "must give it a number"),
        (lambda: quietly(MODEL.update, ". ~ .^3").means("dose"), "no residual degrees of freedom"),
    ],
)
def test_refusals_say_what_to_write(call, message):
    with pytest.raises(reta.ModelError, match=re.escape(message)):
        call()


def test_names_as_people_type_them():
    expected = MODEL.means(["variety", "dose"]).table
    for typed in ("variety:dose", "Variety * factor(dose)", "~ variety + dose", "variety,dose"):
        assert MODEL.means(typed).table.equals(expected)
    clashing = reta.lm("y ~ mean + `a:b`", DATA.rename({"variety": "mean", "block": "a:b"}))
    assert clashing.means("mean", by="a:b").table.columns[:3] == ["mean_", "a:b", "mean"]


@pytest.mark.filterwarnings("default::reta.RetaWarning")
def test_the_command(command, tmp_path):
    DATA.write_csv(file := tmp_path / "trial.csv")
    ran = command("means", file, FORMULA, "variety")
    assert (ran.out, ran.err) == (f"{quietly(MODEL.means, 'variety')}\n", "")
    sliced = ["variety", "--by", "dose"]
    saved = MODEL.save(tmp_path / "m.reta")
    assert command("means", saved, *sliced).out == f"{MODEL.means('variety', 'dose')}\n"
    for name in ("a.png", "a.docx", "a.csv"):
        assert command("means", saved, *sliced, "--pairs", "-o", tmp_path / name).code == 0
    assert pl.read_csv(tmp_path / "a.csv")["p"].equals(MODEL.means("variety", "dose").pairs["p"])
    ran = command("slopes", file, "y ~ poly(x, 2)", "x", "--at", "x=2.5", "--at", "x=4")
    assert ran.out == f"{reta.lm('y ~ poly(x, 2)', DATA).slopes('x', at={'x': [2.5, 4]})}\n"
