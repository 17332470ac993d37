"""A curve is a model like any other, and both stand on the grid and the linear combination."""

import numpy as np
import polars as pl
import pytest
from batching import streamed
from numpy.testing import assert_allclose

import reta
from reta.inference.combination import Combination

CRABS = reta.example("crabs")
RNG = np.random.default_rng(5)
DOSES = pl.DataFrame({"x": np.repeat([1.0, 2, 4, 8, 16], 4)}).with_columns(
    y=3 * pl.col("x") ** 0.7 * np.exp(RNG.normal(0, 0.1, 20))
)


def test_a_curve_and_a_model_stand_side_by_side():
    line, power = reta.lm("BD ~ CL", CRABS), reta.curve("BD ~ CL", CRABS, "power")
    found = reta.compare(line, power)
    assert isinstance(power, reta.Model)
    assert found.is_comparable
    assert found.measures["aic"].to_list() == [line.aic, power.aic]
    assert found.measures["r_squared"].to_list() == [line.r_squared, power.r_squared]
    assert found.table.filter(model="(2)")["estimate"].to_list() == list(power.coef.values())
    assert "BD ~ CL (power)" in str(found)


def test_a_model_is_tested_against_a_curve_in_either_order():
    line, cubic = reta.lm("BD ~ CL", CRABS), reta.curve("BD ~ CL", CRABS, "polynomial", degree=3)
    expected = line.anova(reta.lm("BD ~ poly(CL, 3)", CRABS))["f"][1]
    assert line.anova(cubic)["f"][1] == pytest.approx(expected, rel=1e-10)
    assert cubic.anova(line)["f"][1] == pytest.approx(expected, rel=1e-10)
    with pytest.raises(reta.ModelError, match="different responses"):
        line.anova(reta.curve("BD ~ CL", CRABS, "power"))


@pytest.mark.parametrize("method", ["log", "nls"])
def test_a_curves_lack_of_fit_is_against_the_means_at_each_x(method):
    curve = reta.curve("y ~ x", DOSES, "power", method=method)
    scale = np.log if method == "log" else np.asarray
    y = scale(DOSES["y"].to_numpy())
    pure = ((y.reshape(5, 4) - y.reshape(5, 4).mean(1)[:, None]) ** 2).sum()
    lack = ((y - scale(curve.fitted())) ** 2).sum() - pure
    assert curve.lack_of_fit()["f"].drop_nulls().drop_nans()[-1] == pytest.approx(
        (lack / 3) / (pure / 15)
    )


def test_a_curve_keeps_its_form_and_its_scale():
    curve = reta.curve("BD ~ CL", CRABS, "power")
    changed = curve.update("CW ~ .")
    assert dict(changed.coef) == dict(reta.curve("CW ~ CL", CRABS, "power").coef)
    table = curve.augment()
    assert_allclose(table["fitted"] + table["residual"], CRABS["BD"])
    assert_allclose(table["fitted"], curve.coef["b0"] * CRABS["CL"] ** curve.coef["b1"])
    for call in (curve.drop1, curve.vif, curve.step, lambda: curve.summary("HC3")):
        with pytest.raises(reta.ModelError, match=r"linear model log\(BD\) ~ log\(CL\)"):
            call()


def test_notes_are_data_and_warnings_show_them():
    with pytest.warns(reta.RetaWarning) as caught:
        model = reta.lm("BD ~ CL + I(2 * CL)", CRABS)
    assert model.notes == [str(each.message) for each in caught]
    with reta.language("pt"):
        assert "coeficiente" in model.notes[0]
    assert reta.lm("BD ~ CL", CRABS).notes == []


@pytest.mark.parametrize("rows", [50, 20_000])
@pytest.mark.parametrize("given", [lambda d: d, lambda d: streamed(d, d.height // 7)])
def test_ranges_and_means_are_of_the_rows_used(rows, given):
    x, z, y = RNG.uniform(1, 9, (3, rows))
    data = pl.DataFrame({"x": x, "z": z, "y": np.where(x < 2, np.nan, y), "w": (z < 8) * x})
    for weights, used in [(None, x >= 2), ("w", (x >= 2) & (z < 8))]:
        fit = reta.lm("y ~ x + log(z)", given(data), weights=weights)._estimate
        for name, values in {"x": x[used], "z": z[used]}.items():
            assert fit.ranges[name] == (values.min(), values.max())
            assert fit.mean(name) == pytest.approx(values.mean(), rel=1e-13)


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("unit", [1e-150, 1e-9, 1, 1e9, 1e150])
def test_what_is_estimable_does_not_depend_on_the_units(unit):
    x, z, y = RNG.normal(5, size=(3, 30))
    fit = reta.lm("y ~ a + b + z", {"a": x * unit, "b": 2 * x * unit, "z": z, "y": y})._estimate
    rows = np.array(
        [[0, 1, 0, 0], [0, 0, 1, 0], [0, 1, 2, 0], [0, 0, 0, 1], [1, unit, 2 * unit, 3]]
    )
    for size in (1e-20, 1, 1e20):
        assert Combination(fit, rows * size).estimable.tolist() == [False, False, True, True, True]


@pytest.mark.parametrize(
    "formula",
    ["a * b * x", "a / b", "0 + a + b + a:x", "a + b:x + I(x^2)", "a:x + a:b", "a * c + b"],
)
def test_type_three_is_the_same_under_any_contrasts(formula):
    data = {
        name: RNG.choice([*"pqrstuvwxyz"[:k]], 400) for name, k in {"a": 3, "b": 4, "c": 11}.items()
    }
    data |= {"x": RNG.normal(2000, size=400), "y": RNG.normal(size=400)}
    found, expected = (reta.lm(f"y ~ {formula}", data, contrasts=c) for c in (None, "sum"))
    assert_allclose(found.anova(type=3)["sum_sq"], expected.anova(type=3)["sum_sq"], rtol=1e-9)
