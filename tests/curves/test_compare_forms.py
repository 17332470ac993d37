import numpy as np
import pytest

import reta

TRUTHS = {
    "linear": lambda x: 20 + 3 * x,
    "power": lambda x: 20 * x**0.5,
    "exponential": lambda x: 10 * np.exp(0.25 * x),
    "polynomial": lambda x: 40 - 8 * x + x**2,
}


def drawn(form, errors, seed, n=100):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0.5, 10, n)
    mean, noise = TRUTHS[form](x), rng.normal(size=n)
    return {"x": x, "y": mean + noise if errors == "add" else mean * np.exp(0.05 * noise)}


@pytest.mark.parametrize(
    ("form", "errors"),
    [*((form, "add") for form in TRUTHS), ("power", "multiply"), ("exponential", "multiply")],
)
def test_the_true_form_wins(form, errors):
    best = [reta.compare_forms("y ~ x", drawn(form, errors, seed)).best for seed in range(20)]
    assert sum(curve.form == form for curve in best) >= 18
    if form in ("power", "exponential"):
        assert sum(curve.method == {"add": "nls", "multiply": "log"}[errors] for curve in best) > 15


def test_in_small_samples_a_parabola_seldom_beats_a_true_line():
    fits = [reta.compare_forms("y ~ x", drawn("linear", "add", seed, 6)) for seed in range(100)]
    assert sum(each.best.form == "polynomial" for each in fits) <= 10


def test_every_figure_is_on_the_scale_of_y():
    data = drawn("exponential", "multiply", 0)
    found = reta.compare_forms("y ~ x", data, method="log", degree=3)
    assert found.best is found.curves["exponential"]
    assert found.tied == []
    for row in found.table.iter_rows(named=True):
        curve = found.curves[row["form"]]
        left = np.sum((data["y"] - curve.fitted()) ** 2)
        assert row["r_squared"] == pytest.approx(1 - left / np.var(data["y"]) / 100)
        assert row["sigma"] == pytest.approx(np.sqrt(left / (100 - row["parameters"])))
        assert row["delta_aic"] == pytest.approx(curve.aic - found.best.aic)
    rescaled = reta.compare_forms("I(1000 * y) ~ x", data, method="log", degree=3)
    assert rescaled["delta_aic"].to_list() == pytest.approx(found["delta_aic"].to_list())


def test_a_zero_grade_rules_out_the_logarithms():
    found = reta.compare_forms("notas ~ faltas", reta.example("notas"))
    assert found["form"].to_list() == ["linear", "polynomial", "power", "exponential"]
    assert found["aic"].is_null().to_list() == [False, False, True, True]
    assert "power and exponential: notas is 0 in row 18" in str(found)
    assert found.best.coef[:] == pytest.approx([7.5612, -0.2852], abs=1e-4)


def test_forms_that_cannot_be_told_apart_are_named():
    found = reta.compare_forms("notas ~ faltas", reta.example("notas"), method="nls")
    assert (found.tied, found.ruled_out) == (["exponential", "power", "polynomial"], {})
    assert "cannot tell it apart from: exponential and power" in " ".join(str(found).split())


def test_the_best_of_no_relation_is_not_passed_off_as_one():
    data = {"x": np.arange(1.0, 21), "y": np.tile([5.0, 6, 6, 5], 5)}
    assert "flat line" in " ".join(str(reta.compare_forms("y ~ x", data)).split())


@pytest.mark.filterwarnings("ignore:The fit is perfect")
def test_among_exact_fits_the_simplest_wins():
    x = np.arange(1.0, 9)
    for y, forms in [(0.3 * x, ["linear", "power"]), (0.3 * x**2, ["power"])]:
        found = reta.compare_forms("y ~ x", {"x": x, "y": y})
        assert [found.best.form, *found.tied] == [*forms, "polynomial"]
        assert "nan" not in str(found)


def test_a_form_needs_more_rows_than_parameters():
    found = reta.compare_forms("y ~ x", {"x": [1, 2, 3], "y": [2, 3, 7]})
    assert list(found.ruled_out) == ["polynomial"]
    with pytest.raises(reta.DataError, match="more than 2 rows"):
        reta.compare_forms("y ~ x", {"x": [1, 2], "y": [2, 3]})
