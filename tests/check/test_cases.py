"""Small cases whose right verdict any textbook gives, each standing for its kind."""

import re

import numpy as np
import polars as pl
import pytest
from scipy import stats

import reta
from reta.document.formats.text import plain
from reta.inference.diagnostics.codes import role_of

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


def said(check, assumption, status="warning"):
    (found,) = (v for v in check.verdicts if v.assumption == assumption)
    assert found.status == status, plain(found.text)
    return plain(found.text)


def words(result):
    return " ".join(str(result).split())


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def trial(levels, effects, blocks=4, name="dose", seed=0):
    """Complete blocks, typed as numbers."""
    block, place = np.divmod(np.arange(blocks * len(levels)), len(levels))
    y = 30 + np.take([0, 3, -2, 1, 2], block) + np.take(effects, place) + noise(len(block), seed)
    return {"bloco": block + 1, name: np.take(levels, place), "y": y}


def test_each_status_has_its_headline():
    x = np.random.default_rng(1).uniform(0, 10, 40)
    checks = [
        reta.lm("y ~ x", {"x": x, "y": x + bend * (x - 5) ** 2 + noise(40, 7)}).check()
        for bend in (0, 0.04, 0.12)
    ]
    assert [(c.status, c.ok, plain(c.headline())) for c in checks] == [
        ("ok", True, "The checks found no clear problem with y ~ x."),
        ("neutral", True, "Something in y ~ x deserves a look: a curve along x."),
        ("warning", False, "The checks found a problem with y ~ x: a curve along x."),
    ]


@pytest.mark.parametrize("n", range(3, 10))
def test_a_few_rows_are_never_given_the_all_clear(n):
    for seed in range(5):
        check = reta.lm("y ~ x", {"x": noise(n, seed), "y": noise(n, seed + 9)}).check()
        assert check.status != "ok" and "no clear problem" not in plain(check.headline())


def test_one_row_that_makes_the_slope_is_a_warning():
    data = {"x": [1, 2, 3, 4, 5, 6, 7, 20], "y": [3, 5, 2, 6, 3, 5, 4, 15]}
    text = said(reta.lm("y ~ x", data).check(), "influence")
    assert "Row 8 drives the fit (Cook's distance 10.9)" in text
    assert "p = 0.0014 with that row, and p = 0.64 without it" in text


def test_a_row_that_moves_the_fit_and_lies_off_it_deserves_a_look_below_cooks_limit():
    x, e = np.append(np.linspace(0, 10, 39), 12), np.append(noise(39, 1), 3.2)
    model = reta.lm("y ~ x", {"x": x, "y": x + e})
    assert 0.5 < model.influence()["cooks"].max() < 1
    assert "Row 40" in said(model.check(), "influence", "neutral")


def test_six_points_are_plainly_curved_and_every_number_is_a_plain_one():
    model = reta.lm("y ~ x", {"x": range(1, 7), "y": [1.2, 3.8, 9.5, 15.1, 26, 35.2]})
    check, square, e = model.check(), model.update("y ~ x + I(x^2)"), model.residuals()
    share, p = 1 - (square.sigma / model.sigma) ** 2, model.anova(square).table["p"][1]
    assert f"by {share:.0%} (F test, p = {p:.2g})" in said(check, "linearity")
    assert f"{np.corrcoef(e[1:], e[:-1])[0, 1]:.2f}" == "0.17"
    assert "correlation of 0.17 (one-sided" in said(check, "independence", "neutral")
    assert "y ~ x + I(x^2)" in check.suggestions and "^3" not in str(check)


def test_negative_correlation_is_tested_on_both_sides():
    e = noise(61)
    check = reta.lm("y ~ x", {"x": noise(60, 1), "y": e[1:] - 0.8 * e[:-1]}).check()
    (text,) = (plain(v.text) for v in check.verdicts if v.assumption == "independence")
    assert f"two-sided Durbin-Watson test, p = {2 * (1 - check.table['p'][2]):.2g}" in text


@pytest.mark.parametrize("name", ["cult", "A"])
def test_treatments_typed_as_numbers_need_factor_first(name):
    model = reta.lm(
        f"y ~ bloco + {name}", trial(range(1, 9), [0, 5, -3, 4, -4, 2, 6, -1], name=name)
    )
    check = model.check()
    assert "look like codes" in said(check, "linearity")
    assert check.suggestions == [f"y ~ factor(bloco) + factor({name})"]
    assert [note.split()[0] for note in model.notes] == ["bloco", name]


def test_codes_deserve_a_look_even_when_they_have_no_effect():
    check = reta.lm("y ~ trat", {"trat": [1, 2, 3, 4] * 8, "y": noise(32, 2)}).check()
    assert check.status == "neutral" and check.suggestions == ["y ~ factor(trat)"]


@pytest.mark.parametrize(
    ("name", "values", "formula"),
    [
        ("dose", [1, 2, 3, 4] * 3, "y ~ dose"),
        ("N", [0, 1, 2, 3] * 3, "y ~ N"),
        ("N", [1, 2, 3, 4] * 3, "y ~ N"),
        ("lâmina", [1, 2, 3, 4] * 3, "y ~ lâmina"),
        ("P2O5", [25, 50, 75, 100] * 3, "y ~ P2O5"),
        ("trat", [0, 50, 100, 200] * 3, "y ~ trat"),
        ("semanas", [1, 2, 3, 4] * 3, "y ~ semanas"),
        ("x", [1, 2, 3, 4] * 3, "y ~ x"),
        ("filhos", [1] * 6 + [2] * 4 + [3] * 2, "y ~ filhos"),
        ("grupo", [1, 2] * 6, "y ~ grupo"),
        ("grupo", [1.5, 2, 3] * 4, "y ~ grupo"),
        ("A", [1, 2, 3, 4] * 3, "y ~ A + I(A^2)"),
        ("bloco", [1, 2, 3, 4] * 3, "y ~ factor(bloco)"),
    ],
)
def test_quantities_are_not_codes(name, values, formula):
    assert not reta.lm(formula, {name: values, "y": noise(12)}).notes


def test_a_name_is_read_word_by_word():
    names = ["Repetição", "plotNo", "plot_size", "Tratamento 2", "idade", "acidez"]
    assert [*map(role_of, names)] == ["block", "unit", "quantity", "label", "quantity", None]


def test_whole_numbers_with_arbitrary_effects_get_a_factor_and_no_polynomial():
    kind = np.random.default_rng(0).integers(0, 8, 60)
    y = np.take([0, 5, -3, 4, -4, 2, 6, -1], kind) + noise(60)
    assert reta.lm("y ~ k", {"k": kind, "y": y}).check().suggestions == ["y ~ factor(k)"]


def test_a_dose_gets_its_curve_on_top_of_the_blocks():
    data = trial([0, 25, 50, 75, 100], [0, 6, 8, 6, 0])
    assert reta.lm("y ~ bloco + dose", data).check().suggestions == [
        "y ~ factor(bloco) + dose",
        "y ~ factor(bloco) + dose + I(dose^2)",
    ]


def test_replicates_show_a_lack_of_fit_that_no_low_curve_does():
    x = np.tile([0.0, 10, 20, 30, 40, 50], 5)
    y = 2 * x + np.tile([0, 2, -2, 2, -2, 0], 5) + noise(30) * (0.4 + x / 50)
    model = reta.lm("y ~ x", {"x": x, "y": y})
    assert model.lack_of_fit().p < 1e-4
    assert "lack-of-fit test, p < 0.001" in said(model.check(), "linearity")


def test_unequal_replicates_are_seldom_taken_for_lack_of_fit():
    x, spread = np.repeat([0.0, 10, 20, 30, 40], [8, 8, 8, 8, 4]), np.repeat([1, 6], [32, 4])
    models = [reta.lm("y ~ x", {"x": x, "y": x + spread * noise(36, s)}) for s in range(40)]
    classical = sum(model.lack_of_fit().p < 0.01 for model in models)
    assert sum(model.check().verdicts[0].status == "warning" for model in models) < classical / 2


def test_chance_ties_are_not_replicates():
    x = np.random.default_rng(0).integers(50, 110, 32).astype(float)
    check = reta.lm("y ~ x", {"x": x, "y": (x - 70) ** 2 / 20 + noise(32)}).check()
    assert check.suggestions == ["y ~ x + I(x^2)"]


@pytest.mark.parametrize(
    ("formula", "against"),
    [
        ("y ~ factor(bloco) + dose + I(dose^2)", "y ~ factor(bloco) + factor(dose)"),
        ("y ~ factor(bloco) + sqrt(dose) + stand", "y ~ factor(bloco) + factor(dose) + stand"),
    ],
)
def test_lack_of_fit_in_blocks_is_against_the_dose_as_a_factor(formula, against):
    data = trial([0, 25, 50, 75, 100], [0, 6, 5, 7, 3]) | {
        "stand": noise(20, 1),
        "w": 3 + noise(20, 2),
    }
    model = reta.lm(formula, data, weights="w")
    test, nested = model.lack_of_fit(), model.anova(model.update(against)).table
    assert (test.f, test.p) == pytest.approx((nested["f"][1], nested["p"][1]), rel=1e-10)
    assert f"Against: {against}\n" in str(test) and against in words(test.document())


def test_lack_of_fit_of_a_textbooks_block_trial(shared):
    path = shared / "experiments" / "PimentelTb12.2.1.txt"
    test = reta.lm("prod ~ factor(bloco) + P2O5 + I(P2O5^2)", path).lack_of_fit()
    assert test.p == pytest.approx(0.01854854686495)


def test_lack_of_fit_is_refused_when_the_dose_is_already_a_factor():
    with pytest.raises(reta.ModelError, match="No two rows"):
        reta.lm("y ~ factor(bloco) + factor(dose)", trial([0, 1, 2], [0, 1, 3])).lack_of_fit()


def test_a_line_forced_through_the_origin_needs_its_intercept():
    x = np.random.default_rng(0).uniform(2, 14, 25)
    check = reta.lm("y ~ x - 1", {"x": x, "y": 9 - 0.3 * x + noise(25)}).check()
    assert "no intercept" in said(check, "linearity") and check.suggestions == ["y ~ x"]


@pytest.mark.parametrize("wobble", [0, 0.02, 0.06])
def test_exponential_growth_needs_a_log_and_no_cubic(wobble):
    x = np.arange(1, 8)
    check = reta.lm("y ~ x", {"x": x, "y": 3 * 2.0**x * np.exp(wobble * noise(7))}).check()
    assert check.suggestions[0] == "log(y) ~ x" and "^3" not in str(check)


def test_a_gentle_curve_gets_a_square_before_an_inverse():
    x = np.arange(58.0, 73)
    check = reta.lm("y ~ x", {"x": x, "y": 1 / (0.0185 - x / 5900) + 0.3 * noise(15)}).check()
    assert check.suggestions[0] == "y ~ x + I(x^2)"


def test_counts_with_zeros_get_a_square_root():
    group = np.repeat(list("abcdef"), 25)
    y = np.random.default_rng(0).poisson(np.repeat([1.5, 3, 5, 14, 20, 40], 25))
    assert reta.lm("y ~ g", {"g": group, "y": y}).check().suggestions == ["sqrt(y + 0.5) ~ g"]


def repeated(units, each, label=lambda unit: unit):
    unit = np.repeat(np.arange(units), each)
    x, y = noise(units, 1)[unit], 2 * noise(units, 2)[unit] + noise(len(unit), 3)
    return pl.DataFrame({"cow": [label(u) for u in unit.tolist()], "x": x, "y": x + y})


@pytest.mark.parametrize(
    "data",
    [
        repeated(20, 5, "c{}".format),
        repeated(20, 5, lambda unit: 1000 + 37 * unit),
        repeated(20, 5, "c{}".format).sample(fraction=1, shuffle=True, seed=0),
        repeated(400, 3, "c{}".format),
        repeated(30_000, 4, "c{}".format),
    ],
    ids=["text", "numbers", "shuffled", "many units", "large"],
)
def test_repeated_rows_of_one_unit_need_clusters(data):
    check = reta.lm("y ~ x", data).check()
    text = said(check, "independence")
    assert 'm.summary(cluster="cow") in Python, --cluster cow in the reta command' in text
    assert "NW" not in text and check.verdicts[0].status != "warning"
    assert not any("cow" in formula for formula in check.suggestions)


def test_units_are_found_beneath_a_missing_curve():
    age, tree = np.tile([3.0, 5, 10, 15, 20, 25], 14), np.repeat(np.arange(14) * 2 + 301, 6)
    y = 4 * age - 0.1 * age**2 + np.repeat(noise(14), 6) + 0.6 * noise(84, 1)
    check = reta.lm("y ~ age", {"age": age, "seed": tree, "y": y}).check()
    assert 'cluster="seed"' in said(check, "independence")


def test_a_series_gets_newey_west_in_each_language_even_with_a_column_of_years():
    t, e = np.arange(96), np.convolve(noise(107, 4), 0.8 ** np.arange(12), "valid")
    check = reta.lm("y ~ t", {"t": t, "year": t // 12, "y": t / 9 + e}).check()
    text = said(check, "independence")
    assert 'm.summary(vcov="NW") in Python' in text and "sandwich::NeweyWest(m)) in R" in text


def test_a_designed_order_is_not_a_series_when_a_log_removes_the_correlation():
    a, b, c = np.indices((3, 3, 3)).reshape(3, -1) - 1.0
    data = {"a": a, "b": b, "c": c, "y": np.exp(0.8 * a - 0.6 * b - 0.4 * c + 0.15 * noise(27))}
    check = reta.lm("y ~ a + b + c", data).check()
    assert check.table["p"][2] < 0.005 and check.suggestions[0] == "log(y) ~ a + b + c"
    assert "NW" not in said(check, "independence", "neutral")


@pytest.mark.parametrize(
    ("spreads", "pattern"),
    [
        ([1, 2.5, 5], "grows as"),
        ([5, 2.5, 1], "shrinks as"),
        ([1, 5, 1.5], "rises and then falls as"),
        ([5, 1, 4], "falls and then rises as"),
    ],
)
def test_the_spread_is_described_as_it_is(spreads, pattern):
    x = np.arange(90.0)
    model = reta.lm("y ~ x", {"x": x, "y": x + np.repeat(spreads, 30) * noise(90) - 99})
    text = said(model.check(), "variance")
    assert f"The spread of the residuals {pattern} x grows" in text
    parts = re.findall(r"([\d.]+) for values from (\d+) to (\d+)", text)
    assert len(parts) >= 2
    for sd, low, high in parts:
        assert sd == f"{np.std(model.residuals()[int(low) : int(high) + 1], ddof=1):.3g}"


def test_the_grades_spread_rises_and_then_falls():
    check = reta.lm("notas ~ faltas", reta.example("notas")).check()
    assert "rises and then falls as faltas grows" in said(check, "variance")


def test_one_factor_has_levene_and_bartlett_and_no_reset():
    y = noise(45) * np.repeat([1, 5, 1], 15) + np.repeat([0, 1, 2], 15)
    check = reta.lm("y ~ g", {"g": np.repeat(list("abc"), 15), "y": y}).check()
    p = dict(check.table.select("test", "p").rows())
    assert p["levene"] == pytest.approx(stats.levene(*y.reshape(3, -1)).pvalue)
    assert p["bartlett"] == pytest.approx(stats.bartlett(*y.reshape(3, -1)).pvalue)
    assert np.isnan(p["reset"]) and "RESET" not in str(check)
    assert f"{np.std(y[15:30], ddof=1):.3g} in b" in said(check, "variance")


@pytest.mark.parametrize("formula", ["y ~ factor(bloco) + v", "y ~ v + factor(bloco)"])
def test_in_blocks_the_variances_of_the_treatments_are_compared(formula):
    model = reta.lm(formula, trial(list("abc"), [0, 1, 2], blocks=5, name="v"))
    expected = stats.bartlett(*model.residuals().reshape(5, 3).T).pvalue
    assert model.check().table["p"][-1] == pytest.approx(expected)
    assert "compare the residuals by v." in words(model.check())


def test_a_dummy_has_no_curve_to_miss():
    check = reta.lm("y ~ d", {"d": [0, 1] * 20, "y": noise(40, 1)}).check()
    assert "linearity" not in [v.assumption for v in check.verdicts]


def test_outliers_that_hide_one_another_are_not_a_curve():
    x = np.append(np.linspace(-4, 8, 25), [9.2, 9.4, 11.4])
    y = 2 + 0.75 * x + 0.6 * noise(28) - 5.5 * (x > 9)
    model = reta.lm("y ~ x", {"x": x, "y": y})
    check, rest = model.check(), model.update(subset="x < 9")
    assert check.table["p"][4] > 0.05 and check.suggestions == []
    text = said(check, "outliers")
    assert text.startswith("Rows 26, 27 and 28") and f"to {rest.sigma:.3g}." in text


def test_the_far_end_of_a_curve_is_not_a_group_of_outliers():
    x = np.arange(19.0)
    check = reta.lm("y ~ x", {"x": x, "y": (x / 10) ** 9 + 0.01 * noise(19) - 1}).check()
    assert "a curve along x" in plain(check.headline()) and "hide one another" not in words(check)


def test_a_tick_beside_a_tiny_p_or_a_far_row_gives_its_reason():
    x, e = np.random.default_rng(0).uniform(size=20_000), noise(20_000)
    e[7] = 4.5
    check = reta.lm("y ~ x", {"x": x, "y": x + x**2 + e * (1 + 0.15 * x) / 1.07}).check()
    assert check.status == "ok" and (check.table["p"][[1, 3]] < 1e-4).all()
    for assumption in ("linearity", "variance"):
        assert "too small to matter" in said(check, assumption, "ok")
    assert re.search("studentized residual is -?4.*chance", said(check, "outliers", "ok"))


def test_a_very_far_row_deserves_a_look_among_any_number():
    e = np.append(noise(50_000), 9)
    check = reta.lm("y ~ x", {"x": noise(len(e), 1), "y": e}).check()
    assert check.status == "neutral" and "row 50001" in plain(check.headline())


def test_a_nonlinear_curve_is_not_advised_errors_that_it_lacks():
    x = np.linspace(1, 20, 80)
    data = {"x": x, "y": np.exp(0.2 * x + 0.2 * noise(80))}
    assert "vcov" not in said(
        reta.curve("y ~ x", data, "exponential", method="nls").check(), "variance"
    )


@pytest.mark.parametrize("spreads", [[1, 2, 3], [1, 1.9, 1]])
def test_glejsers_p_is_that_of_a_plain_regression(spreads):
    x = np.arange(60.0) + noise(60, 1) / 9
    model = reta.lm("y ~ x", {"x": x, "y": x + np.repeat(spreads, 20) * noise(60, 4) - 99})
    data = {"s": model.influence()["std_residual"].abs(), "x": x, "rank": stats.rankdata(x)}
    plain_test = reta.lm("s ~ rank" if spreads[2] > 1 else "s ~ cut(x, 3)", data)
    assert f"Glejser's test, p = {plain_test.anova().table['p'][0]:.2g})" in words(model.check())


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_a_statement_is_the_text_without_its_advice(lang):
    check = reta.lm("notas ~ faltas", reta.example("notas")).check(lang=lang)
    for each in check.verdicts:
        text, statement = plain(each.text), plain(each.statement)
        assert text.startswith(statement) and statement.endswith(".") and "vcov" not in statement
        assert (text == statement) == (each.status == "ok")


def test_a_row_that_barely_moves_a_very_close_fit_only_deserves_a_look():
    x = np.array([1.0, 3, 5, 6, 7, 9, 14])
    y = 2 * x + 0.03 * noise(7) - 0.5 * (x == 14)
    model = reta.lm("y ~ x", {"x": x, "y": y})
    assert model.influence()["cooks"].max() > 4
    assert "Row 7 drives" in said(model.check(), "influence", "neutral")


def test_the_ends_of_a_curve_are_not_blamed_for_its_influence():
    check = reta.lm("y ~ x", {"x": range(6), "y": [-2, -4.5, -9, -17, -24, -37]}).check()
    text = said(check, "influence", "neutral")
    assert "correct the model first" in text and "recorded" not in text
    assert "The test allows for the fit" in said(check, "independence", "neutral")


def test_a_number_left_out_is_a_warning_only_if_it_moves_a_coefficient():
    x, z = noise(80, 1), noise(80, 2)
    apart = reta.lm("y ~ x", {"x": x, "z": z, "y": x + z + noise(80)}).check()
    assert "vary with z" in said(apart, "omitted", "neutral") and "y ~ x + z" in apart.suggestions
    model = reta.lm("y ~ x", {"x": x, "z": x + z, "y": z + 0.5 * noise(80)})
    before, after = model.coef["x"], model.update("y ~ x + z").coef["x"]
    assert f"of x from {before:.4g} to {after:.4g}." in said(model.check(), "omitted")


def test_a_curve_is_found_behind_one_far_row():
    x = np.arange(18.0)
    y = x + 0.006 * x**2 + 0.04 * noise(18) + 0.9 * (x == 10)
    model = reta.lm("y ~ x", {"x": x, "y": y})
    rest = model.update(subset="x != 10")
    share = 1 - (rest.update("y ~ x + I(x^2)").sigma / rest.sigma) ** 2
    assert model.anova(model.update("y ~ x + I(x^2)")).table["p"][1] > 0.05
    text = said(model.check(), "linearity")
    assert text.startswith("Row 11 hides") and f"by {share:.0%}" in text
    assert "y ~ x + I(x^2)" in model.check().suggestions


@pytest.mark.parametrize("side", [1, -1])
def test_a_sharp_bend_in_the_last_rows_is_not_a_group_of_outliers(side):
    x = np.append(np.linspace(0, 9, 27), [9.8, 10, 10.2])
    y = x + 12 * np.maximum(x - 9, 0) + 0.3 * noise(30)
    check = reta.lm("y ~ x", {"x": side * x, "y": y}).check()
    assert "a curve along x" in plain(check.headline()) and "hide one another" not in words(check)


def test_units_are_found_when_a_few_of_their_numbers_have_a_letter(tmp_path):
    data = repeated(240, 4, lambda unit: f"{unit}a" if unit == 200 else str(unit))
    data.rename({"cow": "subject"}).write_csv(tmp_path / "data.csv")
    check = reta.lm("y ~ x", tmp_path / "data.csv").check()
    assert 'cluster="subject"' in said(check, "independence")


def test_a_short_series_for_each_unit_needs_clusters_even_if_their_means_agree():
    wave = np.sin(np.arange(12) * np.pi / 6 + 3 * noise(8)[:, None]).ravel()
    data = {"paciente": np.repeat(range(8), 12), "x": noise(96, 1), "y": wave + noise(96, 2) / 4}
    text = said(reta.lm("y ~ x", data).check(), "independence")
    assert 'cluster="paciente"' in text and "NW" not in text


def test_a_measurement_that_comes_back_to_its_values_does_not_name_units():
    size = np.repeat(np.tile([1, 2, 4, 8, 16, 32], 3), np.arange(18) % 5 + 4)
    data = {"channels": size, "x": noise(len(size), 1), "y": np.log(size) + noise(len(size))}
    assert "cluster" not in words(reta.lm("y ~ x", data).check())


def test_the_one_row_off_an_exact_line_has_an_infinite_residual():
    check = reta.lm("y ~ x", {"x": range(8), "y": [0, 1, 2, 3, 4, 9, 6, 7]}).check()
    assert "Row 6 is the only one" in said(check, "outliers") and " inf " not in words(check)
