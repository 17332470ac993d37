"""Ten exercises, entered as they are set. The worked answers are R's, from exercises.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from by_hand.worksheets import assert_redone, each_result

import reta

ANSWERS = json.loads(Path(__file__).with_name("exercises.json").read_text("utf-8"))
REGIONS = """
    Região;Mortalidade infantil;Analfabetismo (%)
    Norte;35,6;12,7
    Nordeste;59,0;29,4
    Sudeste;25,2;8,6
    Sul;22,5;8,3
    Centro-Oeste;25,41;12,4
"""
STUDY = "Horas de estudo\t2\t3\t5\t6\t8\t9\nNota final\t4,5\t5\t6,5\t6\t8,5\t9"
GROWTH = "x y\n0 32\n1 47\n2 65\n3 92\n4 132\n5 190"
SALES = "y, a, b\n21,1,3\n26,2,2\n27,2,5\n34,4,3\n33,3,7\n41,5,6\n40,5,4\n48,7,6"
# The model, the hypothesis, where to predict, and the level.
EXERCISES = {
    "raw_sums": (
        lambda: reta.from_sums(n=14, x=43, y=572, xx=157.42, xy=1697.8, yy=23530),
        *("x < -2", {"x": 3.7}, 0.95),
    ),
    "more_sums": (
        lambda: reta.from_sums(n=10, x="14,2", y="49,6", xx="26,3", xy="91,73", yy="333,86"),
        *("x = 0", {"x": 2}, 0.95),
    ),
    "centred_sums": (
        lambda: reta.from_sums(n=12, mean_x=6.5, mean_y=41.25, sxx=143, sxy=-286.4, syy=702.3),
        *("b0 > 50", {"x": 10}, 0.9),
    ),
    "deviations": (
        lambda: reta.from_sums(
            "peso ~ altura", n=30, mean_x=170, mean_y=68, sd_x=9, sd_y=11, r=0.6
        ),
        *("altura = 1", {"altura": 182}, 0.99),
    ),
    "two_lists": (lambda: reta.lm([1, 2, 3, 4], [1, 3, 7, 10]), "x > 0", {"x": 2.5}, 0.95),
    "pasted": (
        lambda: reta.lm("Analfabetismo (%) ~ Mortalidade infantil", REGIONS),
        *("Mortalidade infantil = 0.5", {"Mortalidade infantil": 40}, 0.95),
    ),
    "two_rows": (
        lambda: reta.lm("Nota final ~ Horas de estudo", STUDY),
        *("Horas de estudo <= 0.5", {"Horas de estudo": 7}, 0.95),
    ),
    "years": (
        lambda: reta.lm(range(2015, 2022), [112, 118, 121, 131, 133, 142, 144]),
        *("x < 6", {"x": 2023}, 0.95),
    ),
    "growth": (lambda: reta.curve("y ~ x", GROWTH, "exponential"), "b1 = 0.35", {"x": 3.5}, 0.95),
    "two_predictors": (lambda: reta.lm("y ~ a + b", SALES), "a > b", {"a": 4, "b": 5}, 0.95),
}
pytestmark = pytest.mark.filterwarnings("ignore:.*(extrapolation|turned upright)")


@pytest.mark.parametrize("digits", [None, 4])
@pytest.mark.parametrize("name", EXERCISES)
def test_the_worked_answers_are_rs(name, digits):
    (make, test, at, level), r = EXERCISES[name], ANSWERS[name]
    document = make().by_hand(test=test, at=at, level=level, digits=digits)
    assert_redone(document)

    def agrees(printed, expected):
        assert printed == pytest.approx(expected, rel=5.1 * 10.0 ** -(digits or 6))

    for j, (b, se) in enumerate(zip(r["coef"], r["se"], strict=True)):
        symbol = "β̂" + "₀₁₂"[j]
        agrees(each_result(document, symbol), [b])
        agrees(each_result(document, rf"SE\({symbol}\)"), [se])
    for symbol, key in {"σ̂": "sigma", "R²": "r_squared", "F": "f", "F_.*": "f_critical"}.items():
        agrees(each_result(document, symbol)[0], r[key])
    of_r = [] if r["r"] is None else [r["r_t"]]
    agrees(each_result(document, "t"), [*of_r, r["t"]])
    agrees(abs(each_result(document, "−?t_.*")[len(of_r)]), r["critical"])
    agrees(each_result(document, "r")[-1:], [r["r"]] if of_r else [])
    ends, count = each_result(document, "Lower|Upper"), len(r["confint"])
    agrees(ends[:count], r["confint"])
    if name == "growth":
        agrees(each_result(document, r"exp\(.*"), [r["fit"], *r["mean"], *r["new"]])
    else:
        agrees(each_result(document, "y\u0302₀"), [r["fit"]])
        agrees(ends[count:], [*r["mean"], *r["new"]])


@pytest.mark.parametrize("name", [name for name in EXERCISES if name != "growth"])
def test_the_models_own_answers_are_rs(name):
    (make, test, at, level), r = EXERCISES[name], ANSWERS[name]
    model = make()
    found = model.test(test, level=level)
    margin = r["critical"] * r["test_se"]
    lower = -np.inf if found.alternative == "less" else r["estimate"] - margin
    upper = np.inf if found.alternative == "greater" else r["estimate"] + margin
    row = found.table.select("estimate", "se", "t", "p", "lwr", "upr").row(1)
    assert row == pytest.approx((r["estimate"], r["test_se"], r["t"], r["p"], lower, upper), 1e-9)
    assert np.asarray(model.confint(level)).ravel() == pytest.approx(r["confint"], 1e-9)
    assert model.f_statistic == pytest.approx(r["f"], 1e-9)
    for kind, key in {"confidence": "mean", "prediction": "new"}.items():
        predicted = model.predict(at, kind, level).select("fit", "lwr", "upr").row(0)
        assert predicted == pytest.approx((r["fit"], *r[key]), 1e-9)
