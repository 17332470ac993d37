"""Trends and optima: the textbooks' answers, their sentences, their refusals and their command."""

import json
import math
import re

import numpy as np
import polars as pl
import pytest

import reta

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


def trial(curve, doses=(0, 25, 50, 100, 150)):
    """Two groups in four blocks. The noise sums to zero in each cell, so the means are `curve`."""
    block, g, dose = (each.ravel() for each in np.meshgrid(range(4), range(2), doses))
    noise = np.random.default_rng(2).normal(size=(2, 4, len(doses)))
    y = curve(dose, g) + (noise - noise.mean(1, keepdims=True)).ravel()
    names = np.array(["p", "q"])
    return pl.DataFrame({"block": block.astype(str), "g": names[g], "dose": dose, "y": y})


HILL = trial(lambda x, g: 30 - (x - 80 - 20 * g) ** 2 / 500)
FACTOR, NUMBER = "y ~ block + g * factor(dose)", "y ~ block + g * (dose + I(dose^2))"


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("place", [0, 1])
def test_the_textbook_trials(shared, place):
    folder = shared / "experiments"
    r = json.loads((folder / "answers.json").read_text("utf-8"))["trends"][place]
    trend = reta.lm(r["formula"], folder / r["file"]).trend(r["dose"])
    assert trend["term"].to_list() == r["parts"]
    assert trend["sum_sq"].to_list() == pytest.approx(r["sum_sq"], rel=1e-10)
    assert trend["p"].to_list() == pytest.approx(r["p"], rel=1e-9)
    assert trend.r_squared == pytest.approx(r["r_squared_of_means"], rel=1e-10)
    optimum = reta.lm(r["quadratic"], folder / r["file"]).optimum(r["dose"])
    assert optimum.table.columns == [r["dose"], "lwr", "upr", "fit", "kind"]
    for found in (optimum, trend.optimum()):
        assert found[r["dose"]][0] == pytest.approx(r["optimum"], rel=1e-10)
    assert optimum.se[0] == pytest.approx(r["optimum_delta_se"], rel=1e-9)


def test_each_group_has_its_curve():
    trend = reta.lm(FACTOR, HILL).trend("dose", by="g")
    assert trend.table.columns == ["g", "term", "df", "sum_sq", "f", "p"]
    assert trend.degree == {"p": 2, "q": 2}
    assert trend.equation["q"] == "y = 10 + 0.4 · dose − 0.002 · dose²"
    assert trend.coef["p"] == pytest.approx([17.2, 0.32, -0.002])
    for optimum in (trend.optimum(), reta.lm(NUMBER, HILL).optimum("dose", "g")):
        assert optimum["dose"].to_list() == pytest.approx([80, 100])
        assert optimum["fit"].to_list() == pytest.approx([30, 30])
        assert not optimum.notes


@pytest.mark.parametrize(
    ("curve", "degree", "said"),
    [
        (lambda x, g: 9 + 0 * x, 0, "described by its mean, 9."),
        (lambda x, g: 9 + x / 20, 1, "rose linearly, by 0.05 for each unit of dose"),
        (lambda x, g: 90 - x / 20, 1, "fell linearly, by 0.05 for"),
        (lambda x, g: 5 + (x - 60) ** 2 / 400, 2, "minimum of y, 5, at dose = 60"),
        (lambda x, g: 90 - (x - 200) ** 2 / 500, 2, "within them the curve only rises"),
        (lambda x, g: 90 - (x + 50) ** 2 / 500, 2, "within them the curve only falls"),
        (lambda x, g: 9 + (x + 50) ** 2 / 500, 2, "within them the curve only rises"),
        (lambda x, g: 9 + 8 * (x == 50), 2, "A polynomial of degree 3 may do better"),
    ],
)
def test_the_sentences_follow_the_shape(curve, degree, said):
    trend = reta.lm("y ~ factor(dose)", trial(curve)).trend("dose")
    assert trend.degree == degree
    assert said in words(trend)


def test_an_uncertain_curvature_leaves_the_optimum_unbounded():
    model = reta.lm("y ~ poly(dose, 2)", trial(lambda x, g: 9 - (x - 70) ** 2 / 1e5))
    with pytest.warns(reta.RetaWarning, match="too uncertain to bound"):
        optimum = model.optimum("dose")
    assert optimum.table.row(0) == pytest.approx((70, -math.inf, math.inf, 9, "maximum"))


def test_the_limits_are_where_the_slope_is_just_significant():
    model = reta.lm("y ~ dose + I(dose^2)", HILL)
    for end in model.optimum("dose", level=0.9).table.select("lwr", "upr").row(0):
        assert model.test(f"dose + {2 * end} * I(dose^2) = 0").p == pytest.approx(0.1)


def test_a_group_is_judged_by_its_own_doses():
    data = HILL.filter((pl.col("g") == "p") | (pl.col("dose") <= 50))
    (note,) = reta.lm(NUMBER, data).optimum("dose", "g").notes
    assert note.startswith("g = q") and "from 0 to 50" in note
    trend = reta.lm(FACTOR, data).trend("dose", "g")
    assert trend.table.filter(g="q")["term"].to_list() == ["linear", "quadratic"]
    assert "were left out" in trend.notes[0]


def test_an_average_over_an_interaction_says_so():
    with pytest.warns(reta.RetaWarning, match='by="g"'):
        reta.lm(FACTOR, HILL).trend("dose")
    with pytest.warns(reta.RetaWarning, match='by="g"'):
        reta.lm(NUMBER, HILL).optimum("dose")


def test_calendar_years_keep_their_digits():
    data = trial(lambda x, g: 30 - (x - 2021.3) ** 2, range(2018, 2025))
    optimum = reta.lm("y ~ dose + I(dose^2)", data).optimum("dose")
    assert optimum["dose"][0] == pytest.approx(2021.3, rel=1e-11)
    assert "dose = 2021.3" in words(optimum)
    terms = re.findall(r"(− ?)?([\d.]+)", optimum.equation)
    printed = [float(size) * (-1 if sign else 1) for sign, size in terms]
    assert np.polyval(printed[::-1], 2021.3) == pytest.approx(30, abs=0.1)


def test_a_polynomial_curve_has_an_optimum():
    assert reta.curve("y ~ dose", HILL, "polynomial").optimum("dose")["dose"][0] == pytest.approx(
        90
    )


def test_a_column_may_have_the_name_of_a_result():
    model = reta.lm("y ~ p * factor(fit)", HILL.rename({"g": "p", "dose": "fit"}))
    assert model.trend("fit", "p").table.columns[0] == "p_"
    assert model.trend("fit", "p").optimum()["fit_"].to_list() == pytest.approx([80, 100])


@pytest.mark.parametrize(
    ("levels", "doses"),
    [
        (["0", "12,5 kg/ha", "100 kg/ha", "50 kg/ha"], [0, 12.5, 50, 100]),
        (["0.0cwt", "0.2cwt", "0.4cwt", "0.6cwt"], [0, 0.2, 0.4, 0.6]),
        (["0 g", "500 g", "1 kg", "2 kg"], None),
        (["0 kg", "500 kg", "1.000 kg", "2.000 kg"], None),
        (["T1", "T2", "T3", "T4"], None),
        (["0-10", "10-20", "20-40", "40-60"], None),
    ],
)
def test_levels_may_carry_one_unit(levels, doses):
    model = reta.lm("y ~ dose", {"dose": levels * 2, "y": [1, 4, 2, 8, 2, 3, 5, 7]})
    if doses:
        assert model.trend("dose").means["dose"].to_list() == doses
    else:
        with pytest.raises(reta.ModelError, match="plain numbers"):
            model.trend("dose")


def test_no_rows_are_needed(tmp_path):
    for formula, question in ((FACTOR, "trend"), (NUMBER, "optimum")):
        model = reta.lm(formula, HILL)
        saved = reta.load(model.save(tmp_path / "m.reta"))
        before, after = (getattr(each, question)("dose", "g") for each in (model, saved))
        assert str(after) == str(before)
        assert "<img" in after.to_html() or "<svg" in after.to_html()


@pytest.mark.parametrize(
    ("formula", "call", "advice"),
    [
        (FACTOR, lambda m: m.trend("dosis"), "Did you mean dose"),
        (NUMBER, lambda m: m.trend("dose"), r"Write factor\(dose\)"),
        (FACTOR, lambda m: m.optimum("dose"), r"write dose \+ I\(dose\^2\)"),
        (FACTOR, lambda m: m.trend("g"), "levels that are numbers"),
        (FACTOR, lambda m: m.trend("dose", degree=5), "from 1 to 4"),
        (FACTOR, lambda m: m.trend("dose", by="dose"), "Take it out of by"),
        ("y ~ factor(block) + dose", lambda m: m.trend("block", "dose"), r"factor\(dose\)"),
        ("y ~ block * g * factor(dose)", lambda m: m.trend("dose"), "a row for each replicate"),
        ("y ~ dose", lambda m: m.optimum("dose"), "straight line"),
        ("y ~ poly(dose, 3)", lambda m: m.optimum("dose"), "not a quadratic"),
        ("y ~ ns(dose, 2)", lambda m: m.optimum("dose"), "not a quadratic"),
        ("y ~ dose + sqrt(dose)", lambda m: m.optimum("dose"), "not a quadratic"),
        (NUMBER, lambda m: m.update(subset="dose < 30").optimum("dose"), "three doses"),
        (FACTOR, lambda m: m.update(subset="dose < 30").trend("dose").optimum(), "three levels"),
    ],
)
def test_each_refusal_says_what_to_write(formula, call, advice):
    with pytest.raises(reta.ModelError, match=advice):
        call(reta.lm(formula, HILL))


def test_portuguese_with_labels_and_units():
    names = {"labels": {"y": "produção"}, "units": {"dose": "kg/ha"}}
    trend = reta.lm(FACTOR, HILL).trend("dose", "g", lang="pt", **names)
    assert "O valor máximo estimado de produção é 30, com dose = 80 kg/ha." in words(trend)
    assert trend.equation["q"] == "y = 10 + 0,4 · dose − 0,002 · dose²"
    with reta.offscreen():
        (axes,) = trend.plot().axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("dose (kg/ha)", "produção")
    assert axes.lines[1].get_ydata() == pytest.approx(trend.means["mean"][:5].to_list())


def test_the_command(command, tmp_path):
    HILL.write_csv(file := tmp_path / "d.csv")
    assert "Cubic" in command("trend", file, FACTOR, "dose", "--by", "g", "--degree", 3).out
    command("fit", file, NUMBER, "--save", saved := tmp_path / "m.reta")
    for model in ([file, FACTOR], [file, NUMBER], [saved]):
        command("trend", *model, "dose", "--by", "g", "--optimum", "-o", tmp_path / "o.csv")
        assert pl.read_csv(tmp_path / "o.csv")["dose"].to_list() == pytest.approx([80, 100])
        (tmp_path / "o.csv").unlink()
    assert "Name the dose" in command("trend", file, FACTOR).err
    assert "--optimum" in command("trend", file, NUMBER, "dose").err


def test_means_that_lie_on_a_parabola_show_no_rounding_error():
    data = {"x": [0, 0, 1, 1, 2, 2, 3, 3], "y": [0.1, 0.3, 1.1, 1.3, 4.1, 4.3, 9.1, 9.3]}
    trend = reta.lm("y ~ factor(x)", data).trend("x")
    assert trend.table.filter(pl.col("term") == "deviations")["sum_sq"].item() == 0
    assert " = 0.2 + 0 · x + 1 · x²" in words(trend)
    assert "100.0% of the variation" in words(trend)
    assert "at x = 0. " in words(trend)
