import json
import math
from fractions import Fraction
from unittest import mock

import numpy as np
import polars as pl
import pytest
from batching import streamed
from core.rational import exact_fit
from hypothesis import given, settings
from hypothesis import strategies as st

import reta
from reta.design.sample import Sample
from reta.solve import solver

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


def assert_exact(model, columns, y, weights=None, digits=11):
    coef, se = map(np.array, exact_fit(columns, y, weights))
    error = np.abs(np.asarray(model.coef) - coef) / np.maximum(np.abs(coef), se)
    assert error.max() <= 10.0**-digits
    np.testing.assert_allclose(np.asarray(model.se), se, rtol=10.0**-digits)


def powers(x, degree):
    return [[Fraction(float(value)) ** k for value in x] for k in range(degree + 1)]


@settings(max_examples=60)
@given(
    seed=st.integers(0, 2**32),
    rows=st.integers(20, 90),
    batch=st.sampled_from([None, 3, 16, 50]),
    centre=st.sampled_from([0, 50, 2000, 1e6]),
    scale=st.sampled_from([1, 1e-8, 1e12]),
    closeness=st.sampled_from([1, 1e-2, 1e-5]),
    noise=st.sampled_from([1e3, 1, 1e-4, 1e-8]),
    weighted=st.booleans(),
    intercept=st.booleans(),
)
def test_eleven_digits_against_exact_arithmetic(
    seed, rows, batch, centre, scale, closeness, noise, weighted, intercept
):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    z = (x + closeness * rng.normal(size=rows)) * scale
    x += centre
    group = np.arange(rows) % 3
    y = 2 + (x - centre) + z / scale + group + noise * rng.normal(size=rows)
    w = rng.choice([0.25, 1.7, 300], rows) if weighted else None
    data = pl.DataFrame({"y": y, "x": x, "z": z, "g": group, "w": w})
    model = reta.lm(
        f"y ~ {int(intercept)} + x + z + I(g == 1) + I(g == 2)".replace("I(g", "as.numeric(g"),
        data if batch is None else streamed(data, batch),
        weights="w" if weighted else None,
    )
    columns = [[1] * rows] * intercept + [x, z, 1.0 * (group == 1), 1.0 * (group == 2)]
    assert_exact(model, columns, y, w)


@settings(max_examples=25)
@given(
    seed=st.integers(0, 2**32),
    degree=st.integers(2, 9),
    centre=st.sampled_from([0, 3, 10]),
    batch=st.sampled_from([None, 7]),
)
def test_raw_polynomials_keep_every_term(seed, degree, centre, batch):
    rng = np.random.default_rng(seed)
    x = centre + rng.uniform(-2, 2, 40)
    data = pl.DataFrame({"x": x, "y": np.sin(x) + rng.normal(0, 0.01, 40)})
    source = data if batch is None else streamed(data, batch)
    model = reta.lm(f"y ~ poly(x, {degree}, raw = TRUE)", source)
    assert_exact(model, powers(x, degree), data["y"])


@pytest.mark.parametrize("batch", [None, 11])
@pytest.mark.parametrize("formula", ["y ~ g * x", "y ~ g/x", "y ~ 0 + g + g:x"])
def test_many_levels_with_a_slope_each_in_calendar_years(formula, batch):
    rng = np.random.default_rng(1)
    group, x = np.arange(60) % 10, 2000 + rng.uniform(0, 3, 60)
    y = group + (x - 2000) * group + rng.normal(0, 1e-3, 60)
    data = pl.DataFrame({"y": y, "x": x, "g": [f"g{i}" for i in group]})
    model = reta.lm(formula, data if batch is None else streamed(data, batch))

    def column(name):
        parts = [x if p == "x" else 1.0 * (group == int(p[2:])) for p in name.split(":")]
        return np.prod(parts, axis=0)

    columns = [np.ones(60) if name == "(Intercept)" else column(name) for name in model.coef]
    assert_exact(model, columns, y)


def test_many_rows_keep_eleven_digits():
    rng = np.random.default_rng(2)
    x = rng.integers(10**6, 10**6 + 1000, 400)
    z, y = x + rng.integers(0, 2, 400), 3 * x + rng.integers(0, 5, 400)
    copies = 1000
    order = rng.permutation(400 * copies) % 400
    model = reta.lm("y ~ x + z", {"x": x[order] / 7, "z": z[order] / 7, "y": y[order] / 7})
    coef, se = exact_fit([[1] * 400, x / 7, z / 7], y / 7)
    np.testing.assert_allclose(np.asarray(model.coef), coef, rtol=1e-11)
    shrink = math.sqrt(397 / (400 * copies - 3))
    np.testing.assert_allclose(np.asarray(model.se), np.array(se) * shrink, rtol=1e-11)


Y = [2.1, 3.9, 6.2, 7.8, 10.3, 11.9, 14.2, 15.8, 18.1, 20.4]


def test_a_timestamp_is_not_aliased():
    x = [1e9 + i for i in range(1, 11)]
    assert_exact(reta.lm("y ~ x", {"x": x, "y": Y}), powers(x, 1), Y, digits=13)


def test_a_cubic_in_calendar_years():
    x = list(range(2011, 2021))
    model = reta.lm("y ~ x + I(x^2) + I(x^3)", {"x": x, "y": Y})
    assert_exact(model, powers(x, 3), Y, digits=13)


@pytest.mark.parametrize(
    ("x_unit", "y_unit", "w_unit"),
    [(1e200, 1, 1), (1e-200, 1, 1), (1e200, 1e200, 1), (1, 1e-200, 1), (1, 1, 1e-250)],
)
def test_extreme_units(x_unit, y_unit, w_unit):
    x, y, w = np.arange(1, 11) * x_unit, np.array(Y) * y_unit, np.arange(1, 11) * w_unit
    model = reta.lm("y ~ x", {"x": x, "y": y}, weights=w)
    assert_exact(model, powers(x, 1), y, w, digits=13)
    plain = reta.lm("y ~ x", {"x": range(1, 11), "y": Y}, weights=range(1, 11))
    assert model.f_statistic == pytest.approx(plain.f_statistic, rel=1e-12)
    np.testing.assert_allclose(model.residuals() / y_unit, plain.residuals(), rtol=1e-10)
    np.testing.assert_allclose(model.influence()["cooks"], plain.influence()["cooks"], rtol=1e-10)


@pytest.mark.parametrize("digits", [8, 10, 12, 15, 17])
@pytest.mark.parametrize("rows", [12, 20_000])
def test_a_sum_typed_to_eight_digits_is_aliased(digits, rows):
    rng = np.random.default_rng(3)
    a, b, c, y = rng.normal(10, 2, (4, rows))
    typed = [float(f"{value:.{digits}g}") for value in a + b]
    model = reta.lm("y ~ a + b + s + c", {"a": a, "b": b, "s": typed, "c": c, "y": y})
    reduced = reta.lm("y ~ a + b + c", {"a": a, "b": b, "c": c, "y": y})
    assert math.isnan(model.coef["s"])
    for name in reduced.coef:
        assert model.coef[name] == pytest.approx(reduced.coef[name], abs=1e-12)


def correct_digits(value, certified):
    error = abs(Fraction(value) - Fraction(certified)) / (abs(Fraction(certified)) or 1)
    return -math.log10(error) if error else math.inf


def nist(shared, name):
    certified = json.loads((shared / "nist" / "certified.json").read_text())[name]
    return reta.lm(certified["formula"], shared / "nist" / f"{name}.csv"), certified


@pytest.mark.parametrize(
    "name",
    ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
    + [f"Wampler{i}" for i in range(1, 6)],
)
def test_nist_regressions(shared, name):
    model, certified = nist(shared, name)
    ours, theirs = [*model.coef.values(), *model.se.values()], certified["coef"] + certified["se"]
    assert min(correct_digits(a, b) for a, b in zip(ours, theirs, strict=True)) >= 13


@pytest.mark.parametrize(
    ("name", "possible"),
    [("SiRstv", 13.1), ("AtmWtAg", 10.2)]
    + [(f"SmLs0{i + 1}", [15, 10.2, 4.2][i // 3]) for i in range(9)],
)
def test_nist_analyses_of_variance(shared, name, possible):
    model, certified = nist(shared, name)
    assert correct_digits(model.anova()["f"][0], certified["f"]) >= possible - 0.3


# Wampler (1970), JASA 65, 549-565: errors orthogonal to every power of 0..20 up to the fifth.
HALF = [759, -2048, 2048, -2048, 2523, -2048, 2048, -2048, 1838, -2048]
ERRORS = [*HALF, 2048, *reversed(HALF)]


@pytest.mark.parametrize(("ratio", "size"), [(1, 0), ("1/10", 0), (1, 1), (1, 100), (1, 10_000)])
def test_wamplers_five_polynomials_from_their_formulas(ratio, size):
    coef = [Fraction(ratio) ** k for k in range(6)]
    y = [sum(b * x**k for k, b in enumerate(coef)) + size * e for x, e in enumerate(ERRORS)]
    se = exact_fit(powers(range(21), 5), ERRORS)[1]
    formula = "y ~ x + I(x^2) + I(x^3) + I(x^4) + I(x^5)"
    model = reta.lm(formula, {"x": range(21), "y": list(map(float, y))})
    ours, exact = [*model.coef.values(), *model.se.values()], [*coef, *(size * s for s in se)]
    assert min(map(correct_digits, ours, exact)) >= 13


@pytest.mark.parametrize("pairs", [10, 100, 1000])
@pytest.mark.parametrize(("constant", "possible"), [(1, 15), (10**6, 10.2), (10**12, 4.2)])
def test_simon_and_lesages_nine_layouts_from_their_formulas(pairs, constant, possible):
    """Each group is its mean, then pairs of values a tenth below and above. F is a group's size."""
    tenths = [[m, *[m - 1, m + 1] * pairs] for m in (4, 3, 5, 3, 5, 3, 5, 3, 5)]
    y = [float(f"{constant}.{tenth}") for group in tenths for tenth in group]
    size = 2 * pairs + 1
    model = reta.lm("y ~ factor(g)", {"y": y, "g": np.repeat(range(9), size)})
    assert correct_digits(model.anova()["f"][0], size) >= possible - 0.3


def test_a_tenth_degree_polynomial_as_badly_conditioned_as_filips():
    x = np.random.default_rng(0).uniform(-8.8, -3.1, 82)
    y = 0.85 + 0.06 * np.tanh(x + 6.3) + np.random.default_rng(1).normal(0, 0.003, 82)
    model = reta.lm("y ~ poly(x, 10, raw = TRUE)", {"x": x, "y": y})
    assert_exact(model, powers(x, 10), y, digits=13)


@pytest.mark.parametrize("spare", [0, 12])
def test_a_column_found_aliased_only_on_a_later_pass_keeps_no_share_of_the_fit(spare):
    """Weak columns magnify rounding, which at first passes for a further dimension."""
    rank = 20
    for seed in range(25):
        rng = np.random.default_rng(seed)
        left, right = (np.linalg.qr(rng.normal(size=(n, rank)))[0] for n in (rank + spare, rank))
        kept = left * np.logspace(0, -rng.uniform(3, 5), rank) @ right.T
        x, y = np.hstack([kept, left @ rng.normal(size=(rank, 4))]), rng.normal(size=rank + spare)
        data = {"y": y} | {f"x{i}": column for i, column in enumerate(x.T)}
        coef = np.asarray(reta.lm("y ~ 0 + .", data).coef)
        assert np.isnan(coef[rank:]).all()
        np.testing.assert_allclose(kept @ coef[:rank], left @ (left.T @ y), atol=1e-9)


@pytest.mark.parametrize("groups", [3, 12])
@pytest.mark.parametrize("control", [0.0, 1e-11])
def test_a_dose_that_is_zero_or_next_to_it_in_one_group(groups, control, monkeypatch):
    """Centred, that group's column is not small, and its own size is lost in the subtraction."""
    passes, once = [], solver._cross_products
    monkeypatch.setattr(solver, "_cross_products", lambda *a: passes.append(1) or once(*a))
    for seed in range(20):
        rng = np.random.default_rng(seed)
        g = np.arange(4 * groups) % groups
        dose = np.where(g == 1, control, 1) * (np.arange(len(g)) // groups + rng.random())
        y = rng.normal(size=len(g))
        passes.clear()
        model = reta.lm("y ~ g * dose", {"y": y, "g": [f"{i:02}" for i in g], "dose": dose})
        slope = exact_fit([np.ones(4), dose[g == 1]], y[g == 1])[0][1] if control else np.nan
        np.testing.assert_allclose(model.coef["dose"] + model.coef["g01:dose"], slope, 1e-11)
        assert len(passes) <= 4


def test_close_columns_of_a_few_values_repeated_over_many_rows():
    """Their rounding drifts one way along the sums, so the first pass is worse than it looks."""
    rng, rows = np.random.default_rng(0), 80_000
    x = rng.choice([-1.1, 0.3, 0.9], rows)
    z, y = (x + rng.choice([-size, size], rows) for size in (0.014, 0.03))
    distinct, counts = np.unique([x, z, y], axis=1, return_counts=True)
    coef = exact_fit([np.ones(len(counts)), *distinct[:2]], distinct[2], counts)[0]
    model = reta.lm("y ~ x + z", {"x": x, "z": z, "y": y})
    error = np.abs(np.asarray(model.coef) - coef) / np.maximum(np.abs(coef), np.asarray(model.se))
    assert error.max() <= 1e-11


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("terms", ["x + fixed + g + z", "0 + g + x", "g", "h + x:g", "z + g + h"])
def test_a_factor_of_many_levels_is_eliminated_as_any_columns_are(terms, monkeypatch):
    rng = np.random.default_rng(2)
    g = rng.integers(500, size=4000)
    x, z, y = rng.normal(size=(3, 4000)) + np.array([[2000], [0], [9]])
    data = {"x": x, "z": z, "y": y, "fixed": np.sin(g), "g": [f"g{i}" for i in g]}
    data["h"] = [f"h{i % 11}" for i in g]
    quick = reta.lm(f"y ~ {terms}", data, weights="1 + z^2")
    assert len(quick._estimate.solution.basis.dummies) > 384
    monkeypatch.setattr("reta.solve.basis.Basis.dummies", range(0))
    plain = reta.lm(f"y ~ {terms}", data, weights="1 + z^2")
    np.testing.assert_allclose(quick.summary()["t"], plain.summary()["t"], 1e-9, 1e-10)
    np.testing.assert_allclose(quick.anova(type=2)["sum_sq"], plain.anova(type=2)["sum_sq"], 1e-10)
    np.testing.assert_allclose(quick.influence()["hat"], plain.influence()["hat"], 1e-10)


@pytest.mark.parametrize(("noise", "depth"), [(3e-3, 0), (5e-4, 0), (4e-6, 1)])
@pytest.mark.parametrize("weights", [None, "w"])
def test_a_close_fit_of_many_rows_takes_one_pass_and_keeps_its_digits(noise, depth, weights):
    """The rows repeat, so that their rounding errors cannot average out."""
    rng, copies = np.random.default_rng(4), 2000
    x, z, w = rng.gamma(2, size=(3, 40)) + np.array([[2000], [3], [0]])
    y = 7 + 0.3 * x - 1.1 * z + noise * rng.normal(size=40)
    data = {name: np.tile(v, copies) for name, v in {"x": x, "z": z, "y": y, "w": w}.items()}
    with mock.patch.object(Sample, "sums", autospec=True, side_effect=Sample.sums) as passes:
        model = reta.lm("y ~ x + z", data, weights=weights)
    assert passes.call_count == 1
    assert passes.call_args.args[1].args[0].derived.depth == depth
    coef, se = exact_fit([np.ones(40), x, z], y, w if weights else None)
    np.testing.assert_allclose(model.coef, coef, 1e-11)
    np.testing.assert_allclose(model.se, np.array(se) * math.sqrt(37 / (40 * copies - 3)), 1e-11)


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("later", ["noisy", "huge", "zero coefficient"])
def test_first_rows_that_mislead_the_pilot_fit_do_no_harm(later, monkeypatch):
    rng = np.random.default_rng(5)
    x, z, e = rng.normal(size=(3, 70_000))
    y = 2 * x + (later != "zero coefficient") * z + 1e-4 * e
    y[5000:] += {"noisy": 9.0, "huge": 1e160, "zero coefficient": 0.0}[later] * e[5000:]
    found = reta.lm("y ~ x + z", {"x": x, "z": z, "y": y})
    monkeypatch.setattr(solver, "_pilot", lambda *_: None)
    expected = reta.lm("y ~ x + z", {"x": x, "z": z, "y": y})
    np.testing.assert_allclose(found.summary()["t"], expected.summary()["t"], 1e-11, 1e-11)
    assert found.r_squared == pytest.approx(expected.r_squared, rel=1e-11)
