"""Every held-out error against a fit that is made again from the other rows."""

import pickle

import numpy as np
import polars as pl
import pytest
from batching import Pieces
from numpy.testing import assert_allclose

import reta
from reta.data.stream import StreamSource

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


def table(n=60, seed=1):
    rng, rows = np.random.default_rng(seed), np.arange(n)
    x, z, u = rng.uniform(1, 9, n), rng.normal(size=n), rng.normal(size=n)
    columns = {"x": x, "z": z, "u": u, "v": rng.normal(size=n), "twice": 2 * x}
    return pl.DataFrame(
        {
            "y": 5 + x**1.3 + z / 4 + rng.normal(size=n),
            **columns,
            "g": [f"g{row % 3}" for row in rows],
            "rare": ["a" if row == 0 else "z" if row == 7 else f"m{row % 2}" for row in rows],
            "many": [f"m{int(row**0.75)}" for row in rows],
            "w": np.where(rows % 7 == 3, 0.0, 1 + rows % 3),
            "gaps": np.where(rows % 5, x, np.nan),
            "year": 2000 + x,
            "near": z + 1e-6 * u,
            "wild": np.where(rows == 11, 1e9, z),
            "spike": (rows == 4) * 1.0,
        }
    )


DATA = table()


def refitted(found, data, fit):
    """Each row's prediction by `fit` of the other folds, or NaN if it gives none."""
    rows, expected = found.rows, {}
    folds = rows["fold"] if "fold" in rows.columns else rows["row"]
    for fold in folds.unique():
        model = fit(data[(rows["row"].filter(folds != fold) - 1).to_numpy()])
        for row in rows["row"].filter(folds == fold):
            try:
                expected[row] = model.predict(data[row - 1])["fit"].to_numpy()[0]
            except reta.DataError:  # a level that the fit never saw
                expected[row] = np.nan
    return np.array([expected[row] for row in rows["row"]])


@pytest.mark.parametrize("folds", [5, "loo"])
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x", {}),
        ("y ~ 1", {}),
        ("y ~ 0 + x + offset(z)", {}),
        ("y ~ gaps * g", {"weights": "w", "subset": "x > 2"}),
        ("y ~ x + rare", {}),
        ("y ~ x * rare", {"contrasts": "sum"}),
        ("y ~ z + many", {"weights": "1 / x"}),
        ("y ~ x + twice + rare", {}),
        ("y ~ year + I(year^2) + I(year^3) + I(year^4)", {}),
        ("y ~ z + near", {}),
        ("y ~ x + wild", {}),
        ("y ~ x + spike", {}),
    ],
)
def test_errors_are_those_of_refitting(formula, options, folds):
    found = reta.lm(formula, DATA, **options).validate(folds)
    expected = refitted(found, DATA, lambda rows: reta.lm(formula, rows, **options))
    assert_allclose(found.rows["fit"].to_numpy(), expected, rtol=1e-8)
    assert found["n"][0] == np.isfinite(expected).sum()


@pytest.mark.parametrize("folds", [4, "loo"])
def test_the_scores_follow_from_the_rows(folds):
    found = reta.lm("y ~ x + z", DATA, weights="w").validate(folds)
    rows = found.rows
    w, y, errors = DATA["w"].to_numpy()[rows["row"] - 1], rows["y"].to_numpy(), rows["error"]
    fold = rows["row" if folds == "loo" else "fold"].to_numpy()
    by_mean = y - [np.average(y[fold != own], weights=w[fold != own]) for own in fold]
    total = np.average((y - np.average(y, weights=w)) ** 2, weights=w)
    mse = np.average(errors**2, weights=w)
    expected = {
        "rmse": mse**0.5,
        "mae": np.average(errors.abs(), weights=w),
        "r_squared": 1 - mse / total,
        "n": np.count_nonzero(DATA["w"]),
        "rmse_mean": np.average(by_mean**2, weights=w) ** 0.5,
        "mae_mean": np.average(abs(by_mean), weights=w),
    }
    assert found.table.row(0, named=True) == pytest.approx(expected, rel=1e-12)


def test_folds_are_even_and_follow_the_seed():
    model = reta.lm("y ~ gaps", DATA)
    first, again, other = (model.validate(seed=seed).rows["fold"] for seed in (1, 1, 2))
    assert sorted(first.value_counts()["count"]) == [4] * 2 + [5] * 8
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize("formula", ["y ~ x + z + g", "y ~ gaps + many", "y ~ x + wild"])
def test_many_rows_in_a_stream_take_two_passes(formula):
    data = table(70_000).with_columns(pl.col("many").str.slice(0, 3))
    pieces = Pieces(data, 9001)
    model = reta.lm(formula, StreamSource(pieces))
    before, found = pieces.passes, model.validate()
    assert pieces.passes - before == 2 or "wild" in formula  # whose fold is fitted again
    rows = found.rows
    assert rows.select("row", "fold").equals(reta.lm(formula, data).validate().rows[:, :2])
    for fold in 1, rows.filter(row=12)["fold"][0]:
        train, test = (
            data[rows.filter((pl.col("fold") == fold) == own)["row"] - 1] for own in (False, True)
        )
        expected = reta.lm(formula, train).predict(test)["fit"]
        assert_allclose(rows.filter(fold=fold)["fit"], expected, rtol=1e-9)


@pytest.mark.parametrize("folds", [5, "loo"])
@pytest.mark.parametrize(
    ("form", "method"),
    [("polynomial", None), ("power", "log"), ("exponential", "log"), ("power", "nls")],
)
def test_a_curve_is_judged_on_y(form, method, folds):
    data = DATA.head(20)
    found = reta.curve("y ~ x", data, form, method=method).validate(folds)
    expected = refitted(found, data, lambda rows: reta.curve("y ~ x", rows, form, method=method))
    assert_allclose(found.rows["fit"], expected, rtol=1e-9)
    assert found.rmse == pytest.approx(np.mean((data["y"].to_numpy() - expected) ** 2) ** 0.5)


def test_a_logged_response_is_judged_on_either_scale():
    model, curve = reta.lm("log10(y) ~ x", DATA), reta.curve("y ~ x", DATA, "exponential")
    assert_allclose(model.validate(back="median").table, curve.validate().table)
    assert "units of log10(y)" in " ".join(str(model.validate()).split())


@pytest.mark.parametrize(
    ("formula", "select"),
    [
        ("y ~ x + z + u + v + g", lambda m: m.step()),
        ("y ~ 1", lambda m: m.step("forward", "bic", scope="~ x * g + z + u")),
        ("y ~ x + z + u + v", lambda m: m.step().step("forward", scope="~ . + g + I(x^2)")),
    ],
)
def test_selection_is_repeated_in_each_fold(formula, select):
    chosen = pickle.loads(pickle.dumps(select(reta.lm(formula, DATA, weights="1 / x"))))
    found = chosen.validate(6)
    expected = refitted(found, DATA, lambda rows: select(reta.lm(formula, rows, weights="1 / x")))
    assert_allclose(found.rows["fit"], expected, rtol=1e-10)
    assert "selected again" in str(found)


def test_selecting_among_noise_is_not_flattered():
    rng = np.random.default_rng(0)
    noise = {name: rng.normal(size=50) for name in ["y", *(f"x{i}" for i in range(25))]}
    chosen = reta.lm("y ~ .", noise).step()
    assert chosen.validate().r_squared < 0 < reta.lm(chosen.formula, noise).validate().r_squared


def test_new_rows_with_a_live_or_a_saved_model(tmp_path):
    new, model = table(25, seed=2), reta.lm("y ~ gaps + g", DATA, subset="x > 2")
    errors = (new["y"] - model.predict(new)["fit"]).drop_nulls()
    y = new.filter(pl.col("gaps").is_not_nan())["y"]
    mean = DATA.filter(pl.col("gaps").is_not_nan(), pl.col("x") > 2)["y"].mean()
    new.rename({"y": "Y"}).fill_nan(None).write_csv(tmp_path / "new.csv")
    for each in model, reta.load(model.save(tmp_path / "m.reta")):
        found = each.validate(new=tmp_path / "new.csv")
        assert found.rmse == pytest.approx((errors**2).mean() ** 0.5)
        assert found.r_squared == pytest.approx(1 - (errors**2).mean() / y.var(0))
        assert found["mae_mean"][0] == pytest.approx((y - mean).abs().mean())


def test_a_row_of_totals_in_a_test_file_is_not_judged(tmp_path):
    new, model = table(25, seed=2).select("g", pl.col("x", "y").round(2)), reta.lm("y ~ x", DATA)
    total = f"Total,{new['x'].sum():.2f},{new['y'].sum():.2f}\n"
    (tmp_path / "new.csv").write_text(new.write_csv() + total)
    assert_allclose(model.validate(new=tmp_path / "new.csv").table, model.validate(new=new).table)


def test_a_perfect_fit_can_still_miss_new_rows():
    model = reta.lm("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]})
    assert model.validate().rmse == 0
    assert model.validate(new={"x": [5, 6], "y": [13, 9]}).mae == pytest.approx(3)


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_extreme_units(size):
    usual = reta.lm("y ~ x", DATA).validate()
    found = reta.lm("y ~ x", DATA.with_columns(pl.col("y") * size)).validate()
    assert (found.rmse / size, found.r_squared) == pytest.approx((usual.rmse, usual.r_squared))


@pytest.mark.filterwarnings("default::reta.RetaWarning")
def test_rows_that_cannot_be_predicted_are_counted():
    with pytest.warns(reta.RetaWarning, match="could not be predicted.*: 2"):
        reta.lm("y ~ x + rare", DATA).validate()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.validate(1), "from 2 to 60"),
        (lambda m: m.validate(0.8), "not 0.8"),
        (lambda m: m.validate(DATA), "New rows go in new="),
        (lambda m: m.validate(5, new=DATA), "not both"),
        (lambda m: m.validate(seed="a"), "seed must"),
        (lambda m: m.validate(back="median"), "y is not one"),
        (lambda m: m.validate(new={"x": [1]}), "no column y"),
        (lambda m: m.validate(new={"x": [1.0], "y": [np.nan]}), "No new row"),
        (lambda m: m.update(data=DATA.head(2)).validate(), "for every observation"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(reta.RetaError, match=message):
        call(reta.lm("y ~ x", DATA))
