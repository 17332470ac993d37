import math

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import reta

EVERY_WAY = [
    ("linear", None),
    ("polynomial", None),
    *((form, method) for form in ("power", "exponential") for method in ("log", "nls")),
]
every_way = pytest.mark.parametrize(("form", "method"), EVERY_WAY)


def growing(n=40, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(1, 10, n)
    return {"x": x, "y": 3 * np.exp(0.3 * x + rng.normal(0, 0.1, n))}


def nls(x, y, form="exponential", **options):
    return reta.curve("y ~ x", {"x": x, "y": y}, form, method="nls", **options)


@every_way
@pytest.mark.parametrize(
    ("x", "of"),
    [
        ("x", np.asarray),
        ("I(x * x)", np.square),
        ("I(x + 3)", lambda x: x + 3),
        ("sqrt(x)", np.sqrt),
    ],
)
def test_bands_are_the_predictions(form, method, x, of):
    data = growing()
    m = reta.curve(f"y ~ {x}", data, form, method=method)
    curve = m._kind.curve
    xs = of(np.asarray(data["x"], float))
    band = curve.bands(xs, 0.9)
    assert_allclose(band.fit, m.fitted(), rtol=1e-11)
    assert curve.x_range == (xs.min(), xs.max())
    for interval in ("confidence", "prediction"):
        for new in (data, None):
            ends = m.predict(new, interval, 0.9).select("lwr", "upr").to_numpy().T
            assert_allclose(getattr(band, interval), ends, rtol=1e-10)
    heavy = m.predict(data, "prediction", weights=4.0).select("lwr", "upr").to_numpy().T
    assert_allclose(curve.bands(xs, weight=4.0).prediction, heavy, rtol=1e-10)


def test_nls_prediction_errors_are_those_of_the_delta_method():
    m, x = nls(**growing()), np.array([2.0, 8.0])
    b0, b1 = m.coef[:]
    gradient = np.array([np.exp(b1 * x), b0 * x * np.exp(b1 * x)])
    expected = np.sqrt(np.diag(gradient.T @ m.vcov @ gradient))
    assert_allclose(m.predict({"x": x}, "confidence")["se_fit"], expected)


@every_way
def test_missing_subset_and_zero_weights_leave_rows_out(form, method):
    clean = growing()
    data = pl.DataFrame(
        {
            "x": [*clean["x"], None, 4.0, 30.0, -1.0],
            "y": [*clean["y"], 1.0, None, 7.0, 0.0],
            "w": [1.0] * 42 + [0.0, 1.0],
        }
    )
    m = reta.curve("y ~ x", data, form, method=method, weights="w", subset="x > 0")
    plain = reta.curve("y ~ x", clean, form, method=method)
    assert (m.nobs, len(m.fitted())) == (40, 41)
    for name in ("coef", "se", "sigma", "r_squared", "aic"):
        assert_allclose(getattr(m, name), getattr(plain, name), rtol=1e-10)


@every_way
def test_a_stream_gives_the_answer_of_memory(form, method):
    frame = pl.DataFrame(growing(300_000)).sort("x")
    whole, streamed = (reta.curve("y ~ x", d, form, method=method) for d in (frame, frame.lazy()))
    assert_allclose(streamed.coef, whole.coef, rtol=1e-10)
    assert_allclose(streamed.sigma**2 * streamed.df_residual, np.sum(streamed.residuals() ** 2))


@pytest.mark.parametrize("method", ["log", "nls"])
@pytest.mark.parametrize(
    ("shift", "x_unit", "y_unit"), [(2000, 1, 1), (0, 1e-9, 1e200), (0, 1e12, 1e-200)]
)
def test_the_origin_and_units_change_nothing(method, shift, x_unit, y_unit):
    data = growing()
    moved = {"x": data["x"] * x_unit + shift, "y": data["y"] * y_unit}
    m, plain = (reta.curve("y ~ x", d, "exponential", method=method) for d in (moved, data))
    b0, b1 = plain.coef[:]
    assert_allclose(m.coef, [b0 * y_unit * math.exp(-b1 * shift), b1 / x_unit], rtol=1e-9)
    assert_allclose(np.asarray(m.confint())[1] * x_unit, np.asarray(plain.confint())[1], rtol=1e-9)
    assert 0 < m.confint()["lwr"][0] < m.coef["b0"] < m.confint()["upr"][0]
    assert_allclose(m.fitted() / y_unit, plain.fitted(), rtol=1e-10)
    assert_allclose([m.r_squared, m.sigma / y_unit], [plain.r_squared, plain.sigma], rtol=1e-10)


@pytest.mark.parametrize("method", ["log", "nls"])
def test_with_dates_b0_underflows_and_the_rest_is_right(method):
    days = np.arange(19_000, 19_060)
    y = np.exp(0.1 * (days - 19_000) + 0.01 * np.sin(days))
    data = pl.DataFrame({"day": pl.Series(days, dtype=pl.Int32).cast(pl.Date), "y": y})
    with pytest.warns(reta.RetaWarning, match="10⁻⁸.* too extreme"):
        m = reta.curve("y ~ day", data, "exponential", method=method)
    assert_allclose(m.predict(data)["fit"], y, rtol=0.03)


def test_a_polynomial_in_calendar_years_keeps_its_digits():
    data = growing()
    years = {"x": data["x"] + 2000, "y": data["y"]}
    m, plain = (reta.curve("y ~ x", d, "polynomial", degree=4) for d in (years, data))
    assert_allclose(
        m._kind.curve.bands(years["x"]).confidence, plain._kind.curve.bands(data["x"]).confidence
    )


@pytest.mark.parametrize("seed", range(30))
def test_nls_finds_the_global_minimum(seed):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(0, rng.uniform(0.2, 3), 25)
    s = (x - x.min()) / np.ptp(x)
    y = rng.choice([-1, 1]) * np.exp(rng.normal(0, 4) * (s - 0.5)) + rng.normal(0, 0.7, 25)
    t = np.sinh(np.linspace(-20, 20, 20_001))[:, None]
    shapes = np.exp(t * (s - (t > 0)))
    sums = y @ y - (shapes @ y) ** 2 / (shapes**2).sum(1)
    if sums.min() > min(sums[0], sums[-1]) - 1e-9:
        with pytest.raises(reta.DataError, match="turns into a step"):
            nls(s, y)
    else:
        assert np.sum(nls(s, y).residuals() ** 2) <= sums.min() + 1e-9


@pytest.mark.filterwarnings("ignore:The fit is perfect")
@pytest.mark.parametrize("method", ["log", "nls"])
def test_exact_curves_are_recovered(method):
    x = np.arange(1.0, 12)
    for form, y in {"power": 2.5 * x**-1.7, "exponential": 2.5 * np.exp(-1.7 * x)}.items():
        m = reta.curve("y ~ x", {"x": x, "y": y}, form, method=method)
        assert_allclose(m.coef, [2.5, -1.7], rtol=1e-13)
        assert_allclose(m.confint(), [[2.5, 2.5], [-1.7, -1.7]], rtol=1e-12)
        assert m.r_squared == pytest.approx(1)


@pytest.mark.parametrize("method", ["log", "nls"])
def test_two_rows_and_a_constant_response_are_announced(method):
    with pytest.warns(reta.RetaWarning, match="as many coefficients as rows"):
        m = reta.curve("y ~ x", {"x": [1, 2], "y": [3, 12]}, "power", method=method)
    assert_allclose(m.coef, [3, 2])
    assert np.isnan([m.sigma, *m.se[:], *np.ravel(m.confint())]).all()
    with pytest.warns(reta.RetaWarning, match="same in every row"):
        m = reta.curve("y ~ x", {"x": [1, 2, 4], "y": [5, 5, 5]}, "exponential", method=method)
    assert_allclose(m.coef, [5, 0], atol=1e-14)
    assert math.isnan(m.r_squared)


def test_an_interval_that_the_data_do_not_close_is_infinite():
    ends = np.asarray(nls([1, 2, 3, 4, 5], [0.5, -0.4, 0.3, 1.0, 6.0]).confint())
    assert 0 < ends[1, 0] < ends[1, 1] == math.inf
    assert np.isnan(ends[0]).all()


@every_way
def test_prediction_keeps_missing_rows_and_warns_outside_the_data(form, method):
    m = reta.curve("y ~ x", growing(), form, method=method)
    with pytest.warns(reta.RetaWarning, match="Row 3 has x = 40.*extrapolation") as caught:
        found = reta.predict(m, {"x": [2, None, 40]}, interval="prediction")
    assert found.columns == ["fit", "lwr", "upr", "se_fit"]
    assert found["fit"].is_null().to_list() == [False, True, False]
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("typed", "form"),
    [("Potência", "power"), ("exponencial", "exponential"), ("polinomial", "polynomial")],
)
def test_forms_have_portuguese_names(typed, form):
    assert reta.curve("y ~ x", growing(), typed).form == form


def test_nested_polynomials_compare_and_nls_curves_do_not():
    data = growing()
    line, parabola = reta.curve("y ~ x", data), reta.curve("y ~ x", data, "polynomial")
    assert line.anova(parabola).table["f"][-1] == pytest.approx(parabola.anova().table["f"][1])
    with pytest.raises(reta.ModelError, match="compare_forms"):
        line.anova(nls(**data))


@pytest.mark.parametrize(
    ("formula", "options", "says"),
    [
        ("y ~ x", {"form": "logistic"}, "form must be"),
        ("y ~ x", {"form": "power", "method": "ml"}, "method must be"),
        ("y ~ x", {"method": "log"}, "only for the power"),
        ("y ~ x", {"degree": 3}, "degree is only for"),
        ("y ~ x", {"form": "polynomial", "degree": 2.5}, "whole number from 2"),
        ("y ~ x", {"form": "polynomial", "degree": 4}, "too few, or too close"),
        ("y ~ x + zero", {}, "one predictor"),
        ("y ~ x:zero", {}, "one predictor"),
        ("y ~ x - 1", {}, "one predictor"),
        ("y ~ g", {}, "one number in each row"),
        ("y ~ poly(x, 2)", {}, "one number in each row"),
        ("y ~ same", {}, "same is the same in every row"),
        ("zero ~ x", {"form": "exponential"}, "zero is 0 in row 2.*nls"),
        ("y ~ zero", {"form": "power"}, "zero is 0 in row 2.*nls"),
        ("y ~ I(x - 3)", {"form": "power", "method": "nls"}, "is -2 in row 1.*negative"),
        ("step ~ x", {"form": "exponential", "method": "nls"}, "turns into a step"),
        ("I(0 * y) ~ x", {"form": "exponential", "method": "nls"}, "No value of b1"),
        ("y ~ step", {"form": "power", "method": "nls"}, "vary too little"),
    ],
)
def test_refusals_name_the_cause(formula, options, says):
    data = {"x": [1, 2, 3, 4], "y": [2, 3, 5, 9], "zero": [1, 0, 2, 3], "g": list("abab")}
    data |= {"same": [2] * 4, "step": [0, 0, 0, 5]}
    with pytest.raises(reta.RetaError, match=says):
        reta.curve(formula, data, **options)
