"""Curves against R's nls and lm. answers.R made the data and the answers."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from scipy.special import stdtrit

import reta

ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text(encoding="utf-8"))
pytestmark = pytest.mark.filterwarnings("ignore:The model is weighted")


@pytest.mark.parametrize("name", ANSWERS["nls"])
def test_least_squares_on_y_agrees_with_nls(name):
    r = ANSWERS["nls"][name]
    m = reta.curve("y ~ x", r["data"], r["form"], method="nls", weights="w")
    # R stops at a relative offset of 1e-7, and takes its derivatives by differences.
    assert_allclose(m.summary().coefficients[:, :3], np.array(r["table"])[:, :3], rtol=2e-6)
    assert_allclose(m.summary().table["p"], np.array(r["table"])[:, 3], rtol=1e-4)
    assert_allclose(m.vcov, r["vcov"], rtol=2e-6)
    assert_allclose([m.sigma, m.aic, m.df_residual], [r["sigma"], r["aic"], r["df"]], rtol=1e-12)
    assert_allclose(m.fitted(), r["fitted"], rtol=2e-6, atol=1e-12)
    assert_allclose(m.fitted() + m.residuals(), r["data"]["y"], atol=1e-12)
    assert_allclose(m.predict({"x": r["new"]})["fit"], r["fit"], rtol=2e-6, atol=1e-12)
    # R interpolates its profile. The next test holds the ends to their definition.
    widths = np.diff(r["confint"])
    assert_allclose(m.confint() / widths, r["confint"] / widths, rtol=0, atol=1e-4)


@pytest.mark.parametrize("name", ANSWERS["nls"])
def test_at_each_end_of_a_profile_interval_the_sum_has_grown_by_t_squared(name):
    r = ANSWERS["nls"][name]
    m = reta.curve("y ~ x", r["data"], r["form"], method="nls", weights="w")
    x, y, w = (np.array(r["data"][column]) for column in "xyw")

    def rss(b1, b0=None):
        f = x**b1 if r["form"] == "power" else np.exp(b1 * x)
        return w @ (y - ((w * f) @ y / (w @ f**2) if b0 is None else b0) * f) ** 2

    b0_ends, b1_ends = np.asarray(m.confint(0.9))
    sums = [minimize_scalar(rss, tuple(b1_ends), args=(b0,)).fun for b0 in b0_ends]
    grown = np.array([*sums, *map(rss, b1_ends)]) / r["sigma"] ** 2 - r["df"]
    assert_allclose(grown, stdtrit(r["df"], 0.95) ** 2, rtol=1e-9)


@pytest.mark.parametrize("form", ANSWERS["lm"])
def test_linearised_forms_agree_with_lm(form):
    r = ANSWERS["lm"][form]
    m = reta.curve(
        "y ~ x", r["data"], form, degree=3 if form == "polynomial" else None, weights="w"
    )
    y, w = np.array(r["data"]["y"]), np.array(r["data"]["w"])
    table, ends, aic, back = np.array(r["table"]), np.array(r["confint"]), r["aic"], np.asarray
    if form in ("power", "exponential"):
        assert_allclose([m.sigma_log, m.r_squared_log], [r["sigma"], r["r_squared"]])
        table[0, :2] = np.exp(table[0, 0]) * np.array([1, table[0, 1]])
        ends[0], aic, back = np.exp(ends[0]), aic + 2 * np.log(y).sum(), np.exp
    residuals = y - back(r["fitted"])
    left, total = w @ residuals**2, w @ (y - np.average(y, weights=w)) ** 2
    assert list(m.coef) == [f"b{i}" for i in range(len(table))]
    assert_allclose(m.summary().coefficients, table, rtol=1e-10)
    assert_allclose(np.sqrt(np.diag(m.vcov)), m.se, rtol=1e-12)
    assert_allclose(m.confint(), ends, rtol=1e-10)
    assert_allclose(m.fitted(), back(r["fitted"]), rtol=1e-12)
    assert_allclose(m.residuals(), residuals, rtol=1e-9)
    assert_allclose(m.anova().table["f"][:-1], r["f"], rtol=1e-10)
    expected = [aic, 1 - left / total, np.sqrt(left / m.df_residual)]
    assert_allclose([m.aic, m.r_squared, m.sigma], expected, rtol=1e-12)
    for interval in ("confidence", "prediction"):
        found = m.predict({"x": r["new"]}, interval).select("fit", "lwr", "upr")
        assert_allclose(found, back(r[interval]), rtol=1e-10)
