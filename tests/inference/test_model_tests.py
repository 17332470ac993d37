"""Nested models, types II and III, drop1, hypotheses, lack of fit and variance inflation."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import reta


def test_the_textbook_cases(tiny):
    larger_first = reta.anova(reta.lm("y ~ x + u", tiny), reta.lm("y ~ x", tiny))
    assert str(larger_first).endswith("2      6 7.4762 -1   -0.2619 0.1815 0.6878")
    assert_allclose(
        reta.lm("y ~ x * g", tiny).anova(type=2)["f"][:3], [35.561, 1.3943, 0.9878], 1e-4
    )
    assert_allclose(reta.lm("y ~ x + u", tiny).vif()["vif"], 36 / 11)
    assert reta.lm("y ~ x + u", tiny).step().formula == "y ~ x"


def test_other_rows_are_refused_though_they_are_as_many(data):
    place = pl.int_range(pl.len())
    holed = data.with_columns(
        y=pl.when(place < 2).then(30.0).otherwise("y"),
        x=pl.when(place != 0).then("x"),
        z=pl.when(place != 1).then("z"),
    )
    with pytest.raises(reta.ModelError, match="different rows, though each has"):
        reta.anova(reta.lm("y ~ x", holed), reta.lm("y ~ z + u", holed))
    with pytest.raises(reta.ModelError, match="different rows, though each has 50"):
        reta.anova(reta.lm("y ~ x", data[:50]), reta.lm("y ~ x + u", data[50:100]))
    with pytest.raises(reta.ModelError, match="Missing values are the usual cause"):
        reta.anova(reta.lm("y ~ u", holed), reta.lm("y ~ u + x", holed))


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("log(y) ~ x + z", {}, r"different responses, y and log\(y\)"),
        ("y ~ x + z", {"weights": "w"}, "different weights"),
        ("y ~ z", {}, "not nested"),
        ("y ~ z + g", {}, "not nested"),
        ("y ~ 0 + x + z", {}, "not nested"),
        ("y ~ x + z + offset(v)", {}, "not nested"),
    ],
)
def test_other_invalid_comparisons(data, formula, options, words):
    with pytest.raises(reta.ModelError, match=words):
        reta.lm("y ~ x", data).anova(reta.lm(formula, data, **options))


@pytest.mark.parametrize(
    ("small", "large", "df"),
    [
        ("y ~ dose", "y ~ factor(dose)", 3),
        ("y ~ x", "y ~ poly(x, 3)", 2),
        ("y ~ total", "y ~ x + z", 1),
        ("y ~ offset(x)", "y ~ x", 1),
        ("y ~ 1", "y ~ 0 + g", 2),
        ("y ~ poly(u, 6)", "y ~ poly(u, 9, raw = TRUE)", 3),
        ("I(y + 1e9) ~ x", "I(y + 1e9) ~ 0 + g + x", 2),
        ("I(y + 1e6 * x) ~ 0 + z", "I(y + 1e6 * x) ~ x + z", 2),
        ("y ~ g * x", "y ~ g / x", 0),
    ],
)
def test_nesting_is_seen_however_it_is_spelled(data, small, large, df):
    assert reta.anova(reta.lm(small, data), reta.lm(large, data))["df"][1] == df


def test_a_stray_term_is_noticed_among_many_rows():
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 300_000))
    data = {"y": 50 + b + noise, "a": a, "b": b, "c": c}
    with pytest.raises(reta.ModelError, match="not nested"):
        reta.anova(reta.lm("y ~ a", data), reta.lm("y ~ b + c", data))


def test_rows_dropped_beforehand_are_the_same_rows(data):
    holed = data.with_columns(data["z"].scatter(3, None))
    assert (
        reta.anova(reta.lm("y ~ x", holed.drop_nulls()), reta.lm("y ~ x + z", holed))["df"][1] == 1
    )


@pytest.mark.parametrize("contrasts", ["treatment", "helmert", "poly", {"g": "sum"}])
def test_type_three_ignores_the_contrasts(data, contrasts):
    found, expected = (reta.lm("y ~ g * h * x", data, contrasts=c) for c in (contrasts, "sum"))
    assert_allclose(found.anova(type=3)["sum_sq"], expected.anova(type="III")["sum_sq"], 1e-10)


def test_a_tiny_sum_of_squares_keeps_its_digits_beside_a_huge_one(data):
    model = reta.lm("I(y + 1e6 * x) ~ v + x + g", data)
    assert model.drop1()["f"][1] == pytest.approx(model.summary()["t"][1] ** 2, rel=1e-7)


def test_ill_conditioned_columns_are_not_taken_as_aliased(data):
    model = reta.lm("y ~ " + " + ".join(f"I(u^{k})" for k in range(1, 9)), data)
    assert model.drop1()["df"][1:].to_list() == [1] * 8
    assert_allclose(model.drop1()["f"][1:], model.summary()["t"][1:] ** 2, 1e-8)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (["g"], ["gb = 0", "gc = 0"]),
        (["gb = gc = 0"], ["gb", "gc"]),
        ([["gb", "gc"]], ["gb", "gc"]),
        (["(gb + gc) / 2 == 1"], ["gb + gc = 2"]),
        (["2 x − x:gb * 3 = -(1)"], ["2 * x - 3 * x:gb = -1"]),
        (["I(x ^ 2) = `x`"], ["I(x^2) - x"]),
        (["x = 2"], ["x = 2.0"]),
        (["`2` = 2"], ["0.5 * `2` = 1"]),
    ],
)
def test_ways_to_write_a_hypothesis(data, typed, meant):
    model = reta.lm("y ~ x * g + I(x^2) + `2`", data.rename({"z": "2"}))
    assert model.test(*typed).f == pytest.approx(model.test(*meant).f, rel=1e-10)


def test_levels_with_spaces_and_signs_can_be_named(data):
    towns = {"a": "Assis", "b": "São Paulo", "c": "São Paulo - Sul"}
    model = reta.lm("y ~ g", data.with_columns(pl.col("g").replace(towns)))
    expected = reta.lm("y ~ g", data).test("gc - gb = 1").f
    assert model.test("gSão Paulo - Sul - gSão Paulo = 1").f == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize(
    ("hypotheses", "words"),
    [
        ([], "as text"),
        (["x * z = 1"], "not linear"),
        (["1 / x = 1"], "not linear"),
        (["dosee = 0"], "Did you mean dose"),
        (["x = 1,5"], "character 6"),
        (["0 < x < 1"], "character 7"),
        (["x > 0", "z = 0"], "one-sided test is of one"),
        (["x = x"], "says nothing"),
        (["x = 1", "2 * x = 3"], "repeats or contradicts"),
        (["total = 0"], "NA cannot be tested: total"),
        (["(" * 5000], "cannot be read"),
    ],
)
def test_bad_hypotheses(data, hypotheses, words):
    with pytest.raises(reta.ModelError, match=words):
        reta.lm("y ~ x + z + total + dose", data).test(*hypotheses)


def test_pure_error_of_equal_replicates_is_exactly_zero():
    test = reta.lm("y ~ x", {"x": [1, 2, 3] * 3, "y": [0.1, 0.7, 0.9] * 3}).lack_of_fit()
    assert (test["sum_sq"][1], test.f, test.p) == (0, np.inf, 0)


def test_lack_of_fit_prints_its_three_rows():
    model = reta.lm("y ~ x", {"x": [1, 1, 2, 2, 3, 3], "y": [0, 2, 3, 5, 3, 5]})
    assert str(model.lack_of_fit()).splitlines()[3:] == [
        "            Df Sum Sq Mean Sq F value Pr(>F)",
        "Lack of fit  1      3    3.00     1.5 0.3081",
        "Pure error   3      6    2.00               ",
        "Residuals    4      9    2.25               ",
    ]


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize(
    ("formula", "ask", "words"),
    [
        ("y ~ x + z + total", lambda m: m.vif(), "infinite.*total"),
        ("y ~ g", lambda m: m.vif(), "two or more"),
        ("y ~ x + z + total", lambda m: m.anova(type=3), "Use type=2"),
        ("y ~ x", lambda m: m.anova(type=4), "1, 2 or 3"),
        ("y ~ x + z", lambda m: m.lack_of_fit(), "No two rows"),
        ("y ~ g", lambda m: m.lack_of_fit(), "cannot lack fit"),
    ],
)
def test_refusals(data, formula, ask, words):
    with pytest.raises(reta.ModelError, match=words):
        ask(reta.lm(formula, data))


def test_nested_models_of_many_rows_read_none_and_still_see_one_changed():
    rng = np.random.default_rng(5)
    x, z, w = rng.uniform(1, 2, (3, 30_000))
    data = {"x": x, "z": z, "w": w, "y": x + z / 20 + rng.normal(size=30_000)}
    small, large = (reta.lm(formula, data, weights="w") for formula in ("y ~ x", "y ~ x + z"))
    others = [
        reta.lm("y ~ x", data | {name: np.append(data[name][:-1], 1.5)}, weights="w")
        for name in ("y", "w")
    ]
    for other, words in zip(others, ["different rows", "different weights"], strict=True):
        with pytest.raises(reta.ModelError, match=words):
            other.anova(large)
    x[0] = 9  # a pass would now be refused
    assert small.anova(large)["f"][1] == pytest.approx(large.anova()["f"][1], rel=1e-11)


@pytest.mark.parametrize("formula", ["y ~ g + x * a", "y ~ a * b + x + g", "y ~ g"])
def test_type_three_beside_a_factor_in_no_interaction(formula):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 900))
    sizes = {"g": 40, "a": 3, "b": 2}
    data = {"x": x, "y": y + 1} | {k: rng.integers(0, n, 900).astype(str) for k, n in sizes.items()}
    summed = reta.lm(formula, data, contrasts="sum")
    found = reta.lm(formula, data).anova(type=3)
    expected = [summed.test(term)["f"][1] for term in found["term"][:-1]]
    np.testing.assert_allclose(found["f"][:-1], expected, 1e-9)
