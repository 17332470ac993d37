import warnings

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import reta
from reta.inference.robust import clusters, sandwich

KINDS = [
    {"vcov": "HC0"},
    {"vcov": "HC1"},
    {"vcov": "HC3"},
    {"vcov": "NW"},
    {"cluster": "town"},
    {"cluster": ["town", "firm"]},
]


def se(model, **errors):
    return model.summary(**errors)["se"].to_numpy()


@pytest.mark.parametrize("errors", KINDS)
def test_errors_taken_in_strips_are_those_of_the_whole_covariance(data, errors, monkeypatch):
    model = reta.lm("y ~ x * v + factor(firm)", data)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", reta.RetaWarning)
        whole = se(model, **errors)
        monkeypatch.setattr(sandwich, "_STRIP", 2)
        in_strips = se(model, **errors)
    assert np.isfinite(whole[:3]).all()
    assert_allclose(in_strips, whole, 1e-12)


def test_hc3_uses_the_t_distribution(tiny):
    slope = reta.lm("y ~ x", tiny).summary("HC3").table.row(1, named=True)
    assert (round(slope["se"], 5), round(slope["p"], 7)) == (0.21968, 0.0009981)


@pytest.mark.parametrize("errors", KINDS)
def test_a_row_of_weight_zero_is_an_absent_row(data, errors):
    present = data.filter(pl.col("w0") > 0)
    models = (reta.lm("y ~ x + g", rows, weights="w0") for rows in (data, present))
    assert_allclose(*(se(model, **errors) for model in models), rtol=1e-11)


@pytest.mark.parametrize("errors", KINDS)
def test_units_and_origins_do_not_matter(data, errors):
    moved = data.with_columns(y=pl.col("y") * 1e200, dose=pl.col("dose") + 1e9)
    first, second = (reta.lm("y ~ dose + x", rows).summary(**errors) for rows in (data, moved))
    assert_allclose(second["t"][1:], first["t"][1:], rtol=1e-10)
    assert second.f_statistic == pytest.approx(first.f_statistic, rel=1e-10)


def test_a_row_of_leverage_one_spoils_only_its_own_coefficient(data):
    marked = data.with_columns(first=pl.int_range(pl.len()) == 0)
    with pytest.warns(reta.RetaWarning, match="Rows of leverage 1: 1."):
        summary = reta.lm("y ~ x + first", marked).summary("HC3")
    assert_allclose(summary["se"], [*se(reta.lm("y ~ x", data[1:]), vcov="HC3"), np.nan])
    assert np.isnan(summary.f_statistic)


def test_clustering_by_5570_municipalities():
    rng = np.random.default_rng(0)
    town, x = rng.permutation(np.arange(60_000) % 5570), rng.normal(size=60_000)
    y = x + rng.normal(size=5570)[town] + rng.normal(size=60_000)
    model = reta.lm("y ~ x", {"y": y, "x": x, "town": [f"m{each}" for each in town]})
    matrix = np.array([np.ones_like(x), x])
    scores = np.array([np.bincount(town, column * model.residuals()) for column in matrix])
    half = np.linalg.solve(matrix @ matrix.T, scores)
    expected = np.sqrt((half**2).sum(1) * 5570 / 5569 * 59_999 / 59_998)
    assert_allclose(se(model, cluster="town"), expected, rtol=1e-11)
    text = str(model.summary(cluster="town"))
    assert "on 1 and 5569 DF" in text
    assert "town (5570), with tests on 5569 degrees" in text


def test_ways_to_name_clusters(data):
    model = reta.lm("y ~ x", data)
    for cluster in ("~town", ["Town"], data["town"], data["town"].to_list()):
        assert_allclose(se(model, cluster=cluster), se(model, cluster="town"))
    assert_allclose(se(model, cluster="~ town + firm"), se(model, cluster=("firm", "town")))


def test_fewer_clusters_than_coefficients_leave_no_f(data):
    assert np.isnan(reta.lm("y ~ x + z + u", data).summary(cluster="g").f_statistic)


def test_a_variance_of_zero_is_not_passed_off_as_precision(data):
    with pytest.warns(reta.RetaWarning, match="zero or negative"):
        assert reta.lm("y ~ g", data).summary(cluster="g")["p"].is_nan().all()


def test_a_missing_cluster_is_named_unless_its_row_is_unused(data):
    holed = data.with_columns(data["town"].scatter(4, None))
    with pytest.raises(reta.DataError, match="town is missing in row 5"):
        reta.lm("y ~ x", holed).summary(cluster="town")
    weights = np.arange(len(data)) != 4
    found = se(reta.lm("y ~ x", holed, weights=weights * 1.0), cluster="town")
    assert_allclose(found, se(reta.lm("y ~ x", data.filter(weights)), cluster="town"))


def test_too_many_clusters_are_refused(data, monkeypatch):
    monkeypatch.setattr(clusters, "MOST_SUMS", 100)
    with pytest.raises(reta.ModelError, match="limit of 100"):
        reta.lm("y ~ x", data).summary(cluster="u")


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        ({"vcov": "HC9"}, "no vcov 'HC9'"),
        ({"vcov": "cluster"}, "need the column"),
        ({"vcov": "HC3", "cluster": "g"}, "With cluster"),
        ({"vcov": "HC1", "lags": 2}, "lags goes with"),
        ({"lags": -1}, "whole number"),
        ({"lags": 1.5}, "whole number"),
        ({"lags": 10**9}, "whole number"),
        ({"cluster": "twon"}, "Did you mean town"),
        ({"cluster": ["g", "k", "town"]}, "not 3"),
        ({"cluster": "h"}, "h has one value"),
        ({"cluster": [1, 2]}, "has 2 values"),
    ],
)
def test_bad_options(data, errors, words):
    with pytest.raises(reta.RetaError, match=words):
        reta.lm("y ~ x", data, subset="h == 'p'").summary(**errors)


@pytest.mark.parametrize("cluster", [["town"], ["state"], ["year"], ["state", "year"], ["pair"]])
def test_clusters_beside_many_fixed_effects(cluster):
    """Effects within the clusters, and clusters fewer than the columns, take short cuts."""
    rng, rows = np.random.default_rng(5), np.arange(480)
    x, y, w = rng.normal(size=480), rng.normal(size=480), rng.uniform(1, 3, 480)
    codes = {"town": rows // 8, "state": rows // 40, "year": rows % 8, "pair": rows % 240}
    model = reta.lm("y ~ x + factor(town)", {"x": x, "y": y, "w": w, **codes}, weights="w")
    design = np.column_stack([np.ones(480), x, np.eye(60)[codes["town"], 1:]])
    bread = np.linalg.inv(design.T * w @ design)
    scores = design * (w * model.residuals())[:, None] @ bread

    def part(groups):
        members = np.unique(groups)[:, None] == groups
        sums = members @ scores
        return (sums**2).sum(0) * len(sums) / (len(sums) - 1) * 479 / model.df_residual

    variances = sum(part(codes[name]) for name in cluster)
    if len(cluster) == 2:
        variances -= part(codes["state"] * 8 + codes["year"])
    positive = variances > 1e-12
    with warnings.catch_warnings(action="ignore", category=reta.RetaWarning):
        assert_allclose(se(model, cluster=cluster)[positive] ** 2, variances[positive], 1e-8)
    wald = model.test("x = 0", cluster=cluster).f
    assert wald == pytest.approx(model.coef["x"] ** 2 / variances[1], rel=1e-8)
