import importlib.util
import pickle
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import reta
from reta.document.formats.text import plain
from reta.messages import language

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")

_spec = importlib.util.spec_from_file_location(
    "check_rates", Path(__file__).parents[2] / "benchmarks" / "check_rates.py"
)
rates = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(rates)

# Anscombe (1973), The American Statistician 27, 17-21.
X = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
ANSCOMBE = [
    (X, [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]),
    (X, [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74]),
    (X, [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]),
    ([8] * 7 + [19, 8, 8, 8], [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.5, 5.56, 7.91, 6.89]),
]


def warned(check):
    return {v.assumption: plain(v.text) for v in check.verdicts if v.status == "warning"}


def verdict(check, assumption):
    (found,) = (v for v in check.verdicts if v.assumption == assumption)
    return found.status, plain(found.text)


@pytest.fixture
def draw():
    """Columns that have nothing to do with each other, and normal errors."""
    rng = np.random.default_rng(5)
    return rates.base(rng, 300), rng.normal(size=300)


def test_anscombe_gets_four_different_verdicts():
    one, two, three, four = (reta.lm("y ~ x", {"x": x, "y": y}).check() for x, y in ANSCOMBE)
    assert one.ok and not one.suggestions
    assert list(warned(two)) == ["linearity"]
    assert two.suggestions == ["y ~ x + I(x^2)"]
    assert list(warned(three)) == ["outliers", "influence"]
    assert "Row 3 " in warned(three)["outliers"]
    assert "from 0.4997 to 0.3454" in warned(three)["influence"]
    assert verdict(three, "normality") == (
        "neutral",
        "Row 3 upsets this check. Without it, there is no clear departure.",
    )
    assert list(warned(four)) == ["influence"]
    assert warned(four)["influence"].startswith("Row 8 has leverage 1")
    assert verdict(four, "linearity")[0] == "neutral"


def test_the_crabs_differ_by_species():
    check = reta.lm("BD ~ CL", reta.example("crabs")).check()
    assert not check.ok
    assert "BD ~ CL + especie" in check.suggestions
    assert "differ by especie" in warned(check)["omitted"]
    assert verdict(check, "independence")[0] == "neutral"
    assert "exploratory" in str(check)


def test_the_lessons_crabs_are_mended_by_species(shared):
    check = reta.lm("BD ~ CL", shared / "files" / "crabs.csv").check()
    assert check.suggestions[0] == "BD ~ CL + especie"
    assert "non-normality and correlated residuals disappear" in plain(
        check.step_blocks()[1].items[0]
    )


def test_the_grades_have_a_fragile_p_value():
    model = reta.lm("notas ~ faltas", reta.example("notas"))
    assert "p = 0.045, and 16 of the 25" in warned(model.check())["fragility"]
    assert "muda em 16 dos 25" in warned(model.check(lang="pt"))["fragility"]


def test_deletions_are_counted_as_refits_would():
    rng = np.random.default_rng(1)
    frame = pl.DataFrame({name: rng.normal(size=24) for name in ("x", "z", "e")})
    frame = frame.with_columns(w=pl.Series(rng.uniform(0.5, 2, 24)))
    for slope in np.linspace(0, 1, 101):
        frame = frame.with_columns(y=3 * pl.col("z") + slope * pl.col("x") + pl.col("e"))
        model = reta.lm("y ~ z + x", frame, weights="w")
        if model.summary().table["p"][2] < 0.05:
            break
    refits = (model.update(data=frame[:i].vstack(frame[i + 1 :])) for i in range(24))
    count = sum(each.summary().table["p"][2] > 0.05 for each in refits)
    assert f"{count} of the 24" in verdict(model.check(), "fragility")[1]


def test_a_slope_made_by_one_far_row_is_named():
    rng = np.random.default_rng(2)
    x, y = np.append(rng.normal(size=29), 60), np.append(rng.normal(size=29), 9)
    text = warned(reta.lm("y ~ x", {"x": x, "y": y}).check())["influence"]
    p = reta.lm("y ~ x", {"x": x[:-1], "y": y[:-1]}).summary().table["p"][1]
    assert "Row 30 drives" in text and f"p = {p:.2g} without it" in text


@pytest.mark.parametrize(("n", "runs"), [(30, 25), (300, 10), (30_000, 1)])
def test_a_correct_model_seldom_gets_a_warning_and_mostly_gets_nothing(n, runs):
    warning, nothing = np.mean(
        [rates.headline_rates(m, n, runs) for m in rates.CORRECT.values()], 0
    )
    assert warning <= 0.1 and nothing >= 0.55


@pytest.mark.parametrize("n", [15, 30, 100])
def test_a_fault_is_missed_little_more_often_than_by_the_test_aimed_at_it(n):
    """Over all the faults together. The benchmark has enough runs to judge each one."""
    cases = [(make, aimed) for _fault, aimed, make in rates.PLANTED.values() if aimed]
    by_check, by_test = np.mean([rates.miss_rates(*case, n, 10) for case in cases], axis=0)
    assert by_check <= by_test + 0.1


@pytest.mark.parametrize("name", rates.PLANTED)
def test_a_planted_fault_is_named(name):
    fault, _aimed, make = rates.PLANTED[name]
    assert rates.naming_rate(make, fault, 300, 5) == 1


@pytest.mark.parametrize("n", [300, 12_000])
@pytest.mark.parametrize("name", rates.SORTED)
def test_a_sorted_file_is_not_serial_correlation(name, n):
    for check in rates.checks(rates.SORTED[name], n, 2):
        assert check.table["p"][2] < 1e-6
        assert verdict(check, "independence")[0] == "neutral"


def test_a_file_sorted_by_the_response_within_groups(draw):
    d, e = draw
    check = reta.lm("y ~ x + g", rates.sorted_by(d | {"y": rates.line(d, e)}, "g", "y")).check()
    status, text = verdict(check, "independence")
    assert status == "neutral" and "sorted by y" in text


def test_a_slow_wave_is_not_taken_for_a_curve():
    _fault, _aimed, make = rates.PLANTED["Serial correlation of 0.7 about a trend"]
    assert rates.naming_rate(make, "linearity", 300, 20) <= 0.1


def test_many_rows_do_not_fail_everything():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, 200_000)
    e = rates.series(rng.standard_t(15, len(x)), 0.03) * (1 + 0.15 * x)
    check = reta.lm("y ~ x", {"x": x, "y": x + 0.5 * x**2 + e}).check()
    assert (check.table["p"] < 0.01).all()
    assert check.ok and not check.suggestions
    assert "random sample of 5000 of the 200000 rows" in " ".join(str(check).split())


def test_what_a_suggestion_reports_is_what_a_refit_gives(draw):
    d, e = draw
    y = np.where(np.arange(300) % 17 == 0, np.nan, d["x"] ** 2 / 5 + d["z"] + e)
    options = {"weights": "count", "subset": "g != 'c'"}
    model = reta.lm("y ~ x + offset(noise / 9)", d | {"y": y}, **options)
    check = model.check()
    assert len(check.suggestions) == 2
    for formula, item in zip(check.suggestions, check.step_blocks()[1].items, strict=True):
        refit = model.update(formula)
        assert refit.nobs == model.nobs
        assert f"from {model.sigma:.3g} to {refit.sigma:.3g}." in plain(item)


def test_a_column_with_gaps_is_named_but_not_suggested(draw):
    d, e = draw
    gappy = np.where(np.arange(300) == 7, np.nan, d["z"])
    check = reta.lm("y ~ x", d | {"y": d["x"] + d["z"] + e, "z": gappy}).check()
    assert "Adding z would leave out rows" in warned(check)["omitted"]
    assert check.suggestions == []


def test_a_log_is_not_suggested_if_a_row_outside_the_sample_forbids_it():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 9, 60_000)
    y = np.exp(0.4 * x + 0.3 * rng.normal(size=len(x)))
    assert reta.lm("y ~ x", {"x": x, "y": y}).check().suggestions[0] == "log(y) ~ x"
    y[-1] = -1
    assert not any("(y)" in f for f in reta.lm("y ~ x", {"x": x, "y": y}).check().suggestions)


def test_a_column_infinite_outside_the_sample_is_not_suggested():
    x, z, e = np.random.default_rng(0).normal(size=(3, 60_000))
    data = {"x": x, "y": x + z + e, "z": np.append(z[:-1], np.inf)}
    check = reta.lm("y ~ x", data).check()
    assert "omitted" in warned(check) and check.suggestions == []


def test_the_response_in_disguise_is_not_suggested(draw):
    d, e = draw
    y = np.sort(rates.line(d, e))
    disguises = {
        "logged": np.log(y),
        "passed": y > 22,
        "total": y + d["x"],
        "id": np.arange(1, 301),
        "name": [f"n{i}" for i in range(300)],
    }
    assert reta.lm("y ~ x", d | {"y": y} | disguises).check().suggestions == []


def test_groups_far_apart_and_groups_in_code_are_found(draw):
    d, e = draw
    apart = d | {"y": e + 50 * (d["site"] == "north")}
    assert "y ~ x + site" in reta.lm("y ~ x", apart).check().suggestions
    code = np.arange(300) % 3 + 1
    coded = d | {"código do lote": code, "y": e + 2 * (code == 2)}
    assert reta.lm("y ~ x", coded).check().suggestions == ["y ~ x + factor(`código do lote`)"]


def test_collinearity_by_design_is_no_fault(draw):
    d, e = draw
    d |= {"year": 2000 + d["x"], "copy": d["z"] + 0.05 * d["noise"], "y": d["z"] + e}
    by_design = reta.lm("y ~ year * z + I(year^2)", d).check()
    assert verdict(by_design, "collinearity")[0] == "ok"
    check = reta.lm("y ~ z + copy + x", d).check()
    assert "z and copy" in warned(check)["collinearity"].replace("copy and z", "z and copy")
    assert check.suggestions in (["y ~ z + x"], ["y ~ copy + x"])


def test_a_binary_response_is_pointed_to_logistic_regression(draw):
    d, e = draw
    assert "Logistic" in warned(reta.lm("y ~ x", d | {"y": (e > 0) * 1}).check())["normality"]


@pytest.mark.parametrize("y", [[2, 4, 6, 8], [3, 3, 3, 3], [1, 5]])
def test_an_exact_fit_cannot_be_judged(y):
    check = reta.lm("y ~ x", {"x": range(1, len(y) + 1), "y": y}).check()
    assert [(v.assumption, v.status) for v in check.verdicts] == [("residuals", "neutral")]
    assert not check.ok and check.table["p"].is_nan().all()
    assert "cannot be checked" in str(check)


@pytest.mark.parametrize("rows", [3, 4, 6, 40])
@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ 0", "y ~ 0 + x", "y ~ x", "y ~ site"])
def test_the_smallest_models_read_well(draw, formula, rows):
    d, e = draw
    data = d | {"y": rates.line(d, e), "site": np.resize(["n", "s"], 300)}
    check = reta.lm(formula, pl.DataFrame(data).head(rows)).check()
    text = " ".join(plain(v.text) for v in check.verdicts)
    assert text and not {"NA", "nan", "inf"} & set(text.replace(")", " ").split())


def test_a_check_keeps_its_language_and_pickles():
    check = reta.lm("BD ~ CL", reta.example("crabs")).check(lang="pt")
    with language("en"):
        text = str(pickle.loads(pickle.dumps(check)))
    assert "Variáveis omitidas" in text and "exploratória" in text and "Estatística" in text
    assert check.table["test"][0] == "shapiro_wilk"


def test_a_suggestion_tells_the_faults_it_leaves_from_those_it_uncovers(draw):
    d, e = draw
    x, skewed = d["x"], np.exp(e)
    check = reta.lm("y ~ x", {"x": x, "y": (x - 5) ** 2 + 0.1 * skewed * (1 + 3 * (x > 5))}).check()
    step = plain(check.step_blocks()[1].items[0])
    for name, key in [("unequal variance", "variance"), ("non-normality", "normality")]:
        pattern = "However, signs of" if verdict(check, key)[0] == "ok" else "Clear signs of"
        assert re.search(f"{pattern} [^.]*{name}", step)
    assert "allow for how many tests were made" in " ".join(str(check).split())


def test_a_model_of_factors_is_judged_on_additivity():
    a, b = np.resize([0, 1], 80), np.resize([0, 0, 1, 1], 80)
    data = {"a": a, "b": b, "y": 4 * a * b + np.random.default_rng(0).normal(size=80)}
    check = reta.lm("y ~ factor(a) + factor(b)", data).check()
    assert (check.verdicts[0].title, check.verdicts[0].status) == ("Additivity", "warning")
    assert "signs of non-additivity" in " ".join(str(check).split())


def test_a_row_with_two_values_swapped_is_not_a_curve_or_a_missing_column():
    rng = np.random.default_rng(3)
    height, other = rng.normal(170, 9, 200), rng.normal(size=200)
    weight = height - 105 + 5 * rng.gamma(3, size=200) / 3**0.5
    height[11], weight[11], other[11] = 57, 166, 30
    check = reta.lm("weight ~ height", {"weight": weight, "height": height, "z": other}).check()
    assert "Row 12 upsets" in verdict(check, "linearity")[1]
    assert "omitted" not in warned(check)
    assert not any("^2" in formula or "z" in formula for formula in check.suggestions)
