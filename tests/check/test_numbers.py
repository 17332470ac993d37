"""The pieces of the formal tests, against closed forms and dense arithmetic."""

from functools import reduce

import numpy as np
import polars as pl
import pytest
from scipy import integrate, linalg, stats

import reta
from reta.inference.diagnostics import sample_fit, serial
from reta.inference.diagnostics.diagnosis import diagnose
from reta.inference.sampling import sample_rows


@pytest.mark.parametrize(
    ("a", "b", "ratio"), [(1, 1, 0.3), (50, 47, 1.1), (7, 90, 1), (96, 1, 1), (48, 49, 0.01)]
)
def test_a_quadratic_form_of_two_weights_is_an_f_ratio(a, b, ratio):
    found = serial._below_zero(np.r_[np.ones(a), -ratio * np.ones(b)])
    assert found == pytest.approx(stats.f.cdf(ratio * b / a, a, b), rel=1e-9, abs=0)


def test_the_largest_exact_durbin_watson_agrees_with_imhofs_integral():
    """At this size lmtest's own series is wrong in the fifth digit."""
    x, y = np.random.default_rng(0).normal(size=(2, 99))
    _test, statistic, p = reta.lm("y ~ x", {"x": x, "y": y}).check().table.row(2)
    steps = np.diff(linalg.null_space(np.array([np.ones(99), x])), axis=0)
    weights = np.linalg.eigvalsh(steps.T @ steps) - statistic

    def imhof(u):
        return (
            np.sin(np.arctan(weights * u).sum() / 2) / u / np.prod(1 + (weights * u) ** 2) ** 0.25
        )

    assert p == pytest.approx(0.5 - integrate.quad(imhof, 0, 10)[0] / np.pi, abs=1e-9)


@pytest.mark.parametrize("cuts", [[0, 1, 1, 2, 3, 9], [5, 6, 19, 20], [2, 18]])
def test_steps_merge_across_empty_and_single_row_blocks(cuts):
    values = np.random.default_rng(0).normal(size=(3, 20))
    whole = serial.Differences.of(values)
    merged = reduce(
        serial.Differences.merge, map(serial.Differences.of, np.split(values, cuts, axis=1))
    )
    for name in ("gram", "total", "bends", "head", "tail"):
        np.testing.assert_allclose(getattr(merged, name), getattr(whole, name), rtol=1e-12)


def test_probes_give_nearly_the_exact_durbin_watson_p(monkeypatch):
    rng = np.random.default_rng(0)
    g = np.sort(rng.integers(0, 100, 20_000))
    fit = reta.lm("y ~ factor(g)", {"g": g, "y": rng.normal(size=len(g))})._fit
    exact = serial.serial_of(fit).test
    monkeypatch.setattr(serial, "_MOST_WORK", 0)
    probed = serial.serial_of(fit).test
    assert probed.statistic == pytest.approx(exact.statistic)
    assert probed.p != exact.p and probed.p == pytest.approx(exact.p, abs=0.005)


@pytest.fixture(scope="module")
def large():
    rng = np.random.default_rng(0)
    x, g = rng.uniform(1, 5, 140_000), rng.choice(list("abcdefghijkl"), 140_000)
    y = 9 + x + (g == "b") + rng.normal(size=len(x))
    y[100_000] += 9
    return pl.DataFrame({"x": x, "g": g, "y": y})


def test_many_blocks_agree_with_dense_arithmetic(large):
    model = reta.lm("y ~ x + g", large)
    e, fitted, n = model.residuals(), model.fitted(), large.height
    design = np.column_stack([large["x"], large.select("g").to_dummies().to_numpy()])

    def rss(columns, y):
        return np.linalg.lstsq(columns, y)[1][0]

    powers = np.column_stack([design, (fitted - 12) ** 2, (fitted - 12) ** 3])
    expected = [
        n * (1 - rss(design, e**2) / (n * np.var(e**2))),
        np.sum(np.diff(e) ** 2) / e.dot(e),
        (e.dot(e) / rss(powers, e) - 1) * (n - 15) / 2,
        model.influence()["stud_residual"].max(),
    ]
    check = model.check()
    np.testing.assert_allclose(check.table["statistic"][1:5], expected, rtol=1e-7)
    assert "Row 100001 " in str(check)


def test_a_stream_gives_the_same_check(large):
    from reta.data.stream import LazyStream, StreamSource

    held, streamed = (
        reta.lm("y ~ x", data).check() for data in (large, StreamSource(LazyStream(large.lazy())))
    )
    assert streamed.suggestions == held.suggestions == ["y ~ x + g"]
    assert str(streamed) == str(held)


@pytest.mark.parametrize(("x_scale", "y_scale", "shift"), [(1e-120, 1e140, 0), (1, 1, 1e7)])
def test_units_do_not_change_the_tests(x_scale, y_scale, shift):
    x, e = np.random.default_rng(0).normal(size=(2, 50))
    y = x + 0.3 * x**2 + e
    plain = reta.lm("y ~ x", {"x": x, "y": y}).check()
    other = reta.lm("y ~ x", {"x": x * x_scale + shift, "y": y * y_scale + shift}).check()
    np.testing.assert_allclose(other.table["p"], plain.table["p"], rtol=1e-5)
    assert [v.status for v in other.verdicts] == [v.status for v in plain.verdicts]


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("formula", ["y ~ x + h + g", "y ~ factor(k) + log(x) + offset(w)"])
def test_absorbing_a_large_factor_in_the_sample_changes_no_verdict(monkeypatch, formula, weights):
    rng, n = np.random.default_rng(0), 9000
    k, x, z = rng.integers(0, 400, n), rng.uniform(1, 3, n), rng.normal(size=n)
    y = x**3 + z + rng.normal(size=400)[k] + rng.normal(size=n)
    data = {"y": y, "x": x, "z": z, "w": rng.uniform(0.5, 2, n), "h": rng.choice([*"abc"], n)}
    data |= {"k": k} if "k" in formula else {"g": k.astype(str)}
    model = reta.lm(formula, data, weights=weights)
    monkeypatch.setattr(sample_fit, "_refit_cost", lambda design, rows: 2.0)
    fit = model._kind.estimate
    rows = sample_rows(fit, 5000, fit.design.columns)
    assert sample_fit.sample_fit(fit, rows, {}).fit.design.absorbed
    absorbed = diagnose(fit)
    monkeypatch.setattr(sample_fit, "additive_factors", lambda design: {})
    listed = diagnose(fit)
    assert [each.candidate for each in absorbed.remedies] == [r.candidate for r in listed.remedies]
    assert {each.candidate.kind for each in absorbed.remedies} > {"number"}
    ours, theirs = ([*d.assessment.shape.terms, *d.omitted.terms] for d in (absorbed, listed))
    for one, other in zip(ours, theirs, strict=True):
        assert (one.candidate, one.df, one.grade) == (other.candidate, other.df, other.grade)
        assert (one.share, one.cautious_p) == pytest.approx((other.share, other.cautious_p), 1e-7)
