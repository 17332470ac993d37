"""Calibration against R's answers from calibration.R, and against the closed forms for a line."""

import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import reta

X = np.repeat([0.5, 1, 2, 4, 6, 9], 2)
Y = np.array([1.9, 2.2, 3.4, 3.1, 6.0, 6.5, 11.1, 11.9, 17.2, 15.8, 22.6, 24.3])
DATA = pl.DataFrame({"x": X, "y": Y, "w": 1 / (0.1 + 0.05 * X) ** 2, "g": ["a", "b"] * 6})
IN_R = pl.read_csv(Path(__file__).with_name("calibration.csv"))
ENDS = ["x", "se", "lwr", "upr"]
MODELS = [
    ("line", lambda: reta.lm("y ~ x", DATA)),
    ("line", lambda: reta.curve("y ~ x", DATA)),
    ("by x", lambda: reta.lm("y ~ x", DATA, weights="1 / x^2")),
    ("by column", lambda: reta.lm("y ~ x", DATA, weights="w")),
    ("origin", lambda: reta.lm("y ~ 0 + x", DATA)),
    ("quadratic", lambda: reta.lm("y ~ x + I(x^2)", DATA)),
    ("quadratic", lambda: reta.lm("y ~ poly(x, 2)", DATA)),
    ("quadratic", lambda: reta.curve("y ~ x", DATA, "polynomial")),
    ("power", lambda: reta.curve("y ~ x", DATA, "power")),
    ("power", lambda: reta.lm("log10(y) ~ log2(x)", DATA)),
    ("exponential", lambda: reta.curve("y ~ x", DATA, "exponential")),
    ("nls", lambda: reta.curve("y ~ x", DATA, "power", method="nls")),
]


@pytest.mark.parametrize(("case", "fit"), MODELS)
def test_against_r_live_and_saved(case, fit, tmp_path):
    model, expected = fit(), IN_R.filter(case=case)
    saved = [] if case == "by column" else [reta.load(model.save(tmp_path / "m.reta"))]
    for each in model, *saved:
        found = each.calibrate(expected["y"], expected["m"]).table
        # R's nls stops early, and takes its derivatives by differences.
        assert_allclose(found[ENDS], expected[ENDS], rtol=1e-6 if case == "nls" else 1e-9)


def test_the_closed_forms_of_a_line():
    b, a = np.polyfit(X, Y, 1)
    s, sxx, t = np.std(Y - a - b * X, ddof=2), 12 * X.var(), stats.t.ppf(0.95, 10)
    x = (20 - a) / b
    se = s / b * math.sqrt(1 / 2 + 1 / 12 + (20 - Y.mean()) ** 2 / (b**2 * sxx))
    g, away = (t * s / b) ** 2 / sxx, x - X.mean()
    half = t * s / b * math.sqrt(away**2 / sxx + (1 - g) * (1 / 2 + 1 / 12))
    fieller = [X.mean() + (away + side * half) / (1 - g) for side in (-1, 1)]
    for sign in 1, -1:
        model = reta.lm("y ~ x", {"x": X, "y": sign * Y})
        found, wald = (
            model.calibrate(sign * 20, 2, level=0.9, interval=each)
            for each in ("inversion", "wald")
        )
        assert_allclose(found.table[ENDS].row(0), [x, se, *fieller], rtol=1e-11)
        assert_allclose(wald.table[ENDS].row(0), [x, se, x - t * se, x + t * se], rtol=1e-11)
        assert (found.lod, found.loq) == pytest.approx((3.3 * s / b, 10 * s / b), rel=1e-11)
    assert "ICH Q2" in " ".join(str(found).split())


def test_the_shared_calibration(shared):
    """The values come from R, by the formulas of `test_the_closed_forms_of_a_line`."""
    found = reta.lm("y ~ x", shared / "experiments" / "calibration.csv").calibrate([15, 90])
    assert_allclose(
        found.table["x", "se"],
        [[6.09381007305, 1.57687813762], [43.9398308343, 1.57698493352]],
        rtol=1e-9,
    )


def test_limits_of_weighted_and_curved_models():
    model = reta.lm("y ~ x", DATA, weights="1 / x^2")
    assert model.calibrate().lod == pytest.approx(3.3 * model.sigma * 0.5 / model.coef["x"])
    model = reta.lm("y ~ x + I(x^2)", DATA)
    loq = model.calibrate().loq
    assert model.coef[1] * loq + model.coef[2] * loq**2 == pytest.approx(10 * model.sigma)
    found = reta.curve("y ~ x", DATA, "power").calibrate()
    assert math.isnan(found.lod)
    assert "no limit of detection" in str(found)


@pytest.mark.parametrize(("x", "y"), [(1e-9, 1e6), (1e7, 1e-8)])
def test_any_units(x, y):
    found = reta.lm("y ~ x + I(x^2)", {"x": X * x, "y": Y * y}).calibrate([7 * y, 18 * y], [1, 3])
    assert_allclose(found.table[ENDS] / x, IN_R.filter(case="quadratic")[ENDS], rtol=1e-9)


def test_readings_outside_the_standards_or_beyond_the_curve():
    model = reta.lm("y ~ x + I(x^2)", DATA)
    with pytest.warns(reta.RetaWarning) as said:
        found = model.calibrate([30, None, 500, 10])
    assert "never reaches these readings, so they have no x: 500." in str(said[0].message)
    assert "from 0.5 to 9, where the curve may not hold: 30." in str(said[1].message)
    assert found["x"].is_null().to_list() == [False, True, True, False]
    top = model.coef[0] - model.coef[1] ** 2 / (4 * model.coef[2])
    with pytest.warns(reta.RetaWarning) as said:
        assert model.calibrate(0.97 * top)["upr"][0] == math.inf
    assert "no finite interval" in str(said[1].message)


def test_a_slope_that_could_be_zero_has_no_interval():
    model = reta.lm("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [2, 5, 1, 6, 4]})
    with pytest.warns(reta.RetaWarning, match="no finite interval"):
        assert model.calibrate(4).table["lwr", "upr"].row(0) == (-math.inf, math.inf)
    with pytest.warns(reta.RetaWarning, match="could be zero"):
        model.calibrate(4, interval="wald")


def test_weights_that_a_saved_model_cannot_know(tmp_path):
    model = reta.lm("y ~ x", DATA, weights="w")
    saved = reta.load(model.save(tmp_path / "m.reta"))
    with pytest.warns(reta.RetaWarning, match="weight of these readings is not known"):
        assert saved.calibrate(7)["se"][0] is None
    assert_allclose(saved.calibrate(7, weights=20).table, model.calibrate(7, 2, weights=10).table)


def test_readings_from_a_file(tmp_path):
    (tmp_path / "new.csv").write_text("sample;Y\nA;7,5\nTotal;18\n")
    model = reta.lm("y ~ x", DATA)
    assert model.calibrate(tmp_path / "new.csv").table.equals(model.calibrate([7.5, 18]).table)


def test_the_figure_carries_each_reading_to_its_x():
    found = reta.curve("y ~ x", DATA, "power").calibrate([7], units={"x": "mg/L"})
    with reta.offscreen():
        (ax,) = found.plot().axes
    assert ax.get_xlabel() == "x (mg/L)"
    assert_allclose(ax.collections[0].get_offsets(), np.c_[X, Y])
    assert_allclose(ax.lines[-1].get_xydata()[1], [found["x"][0], 7])


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("y ~ x + g", [7], "one numeric column"),
        ("y ~ g", [7], "one numeric column"),
        ("y ~ 1", [7], "one numeric column"),
        ("I((x - 4)^2 + y / 100) ~ x + I(x^2)", [7], "turns near x = 3.9"),
        ("y ~ x", [["a"]], "list of numbers"),
        ("y ~ x", [[7, 8], [1, 2, 3]], "one for each reading"),
        ("y ~ x", [7, 0], "positive"),
        ("y ~ x", [7, 1.5], "whole"),
    ],
)
def test_mistakes(formula, arguments, message):
    with pytest.raises(reta.RetaError, match=message):
        reta.lm(formula, DATA).calibrate(*arguments)


SIGNALS = {"x": [1, 2, 3, 4, 5, 6], "y": [4.1, 8.8, 16.3, 24.6, 36.5, 48.7]}


@pytest.mark.parametrize(
    ("formula", "forward"), [("sqrt(y) ~ x", np.sqrt), ("I(1/y) ~ I(1/x)", np.reciprocal)]
)
def test_readings_are_of_the_column_whatever_its_transformation(formula, forward):
    model = reta.lm(formula, SIGNALS)
    plain = model.update("t ~ .", SIGNALS | {"t": forward(SIGNALS["y"])})
    found, expected = model.calibrate({"y": [9.0]}), plain.calibrate(forward(9.0))
    assert_allclose(found.table.row(0), (9, *expected.table.row(0)[1:]))
    assert found.plot().axes[0].get_ylabel() == "y"


def test_an_exponential_that_nears_overflow_far_from_the_standards():
    x = np.linspace(1, 8.8, 12)
    for rate in np.linspace(0.1, 0.3, 15):
        y = 4 * np.exp(rate * x) + np.resize([0.1, -0.1], 12)
        curve = reta.curve("y ~ x", {"x": x, "y": y}, "exponential", method="nls")
        b0, b1 = curve.coef.values()
        assert_allclose(curve.calibrate(7).table["x"], math.log(7 / b0) / b1)


def test_a_date_is_shown_as_one_and_has_no_blank():
    days = np.datetime64("2024-03-01") + np.array([0, 10, 20, 30])
    found = reta.lm("y ~ day", {"day": days, "y": [1, 2.1, 3.1, 4]}).calibrate(2.55)
    assert "2024-03-16" in str(found)
    assert math.isnan(found.lod)
    assert "detection" not in str(found)
