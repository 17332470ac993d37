"""Each kind of model in the tables, figures and verbs that were written for another."""

import warnings

import numpy as np
import polars as pl
import pytest

import reta

ROWS = np.arange(24)
TRIAL = pl.DataFrame(
    {
        "the block": [f"b{row // 8}" for row in ROWS],
        "a": [f"a{row // 4 % 2}" for row in ROWS],
        "x": ROWS % 4 * 10.0,
        "day": np.datetime64("2024-03-01") + ROWS % 4 * 10,
        "y": 30 - (ROWS % 4 - 1.5) ** 2 + np.random.default_rng(1).normal(size=24) / 9,
    }
)


def test_a_table_of_models_shows_the_absorbed_factors():
    table = reta.compare(reta.lm("y ~ x", TRIAL), reta.lm("y ~ x | the block", TRIAL))
    assert ["the block (fixed effects)", "", "Included"] in map(
        list, table.document().blocks[0].rows
    )


def test_sums_have_a_slope_and_no_optimum():
    model = reta.from_sums(n=10, mean_x=5, mean_y=20, sxx=82.5, sxy=165, syy=400)
    assert model.slopes().table.select("slope", "se").row(0) == pytest.approx((2, model.se["x"]))
    with pytest.raises(reta.ModelError, match="straight line"):
        model.optimum("x")


@pytest.mark.parametrize("call", ["means", "trend"])
def test_a_significance_given_as_the_level_is_refused(call):
    with pytest.raises(reta.ModelError, match=r"significance of 0\.05, give 0\.95"):
        getattr(reta.lm("y ~ factor(x)", TRIAL), call)("x", level=0.05)


@pytest.mark.parametrize("term", ["x^2", "log(x)"])
def test_a_column_computed_from_x_moves_with_it(term):
    data = TRIAL.with_columns(x=pl.col("x") + 40, y=pl.col("y") + pl.col("x") / 2)
    data = data.with_columns(made=pl.col("x") ** 2 if term == "x^2" else pl.col("x").log())
    calls = [lambda m: m.slopes(), lambda m: m.slopes("x", at={"x": 45}), lambda m: m.calibrate(36)]
    for call in [*calls, lambda m: m.optimum("x")] if term == "x^2" else calls:
        with warnings.catch_warnings(action="ignore", category=reta.RetaWarning):
            found, expected = (
                call(reta.lm(f"y ~ x + {each}", data)).table.select(pl.col(pl.Float64)).row(0)
                for each in ("made", f"I({term})")
            )
        assert found == pytest.approx(expected)


def test_the_cv_names_its_stratum_and_its_scale():
    model = reta.lm("log(y) ~ the block + a * factor(x) + Error(the block:a)", TRIAL)
    text = " ".join(str(model.means("x")).split())
    assert "CV (the block:a) =" in text
    assert "%, on the scale of log(y)" in text


def test_the_figure_of_an_optimum_shows_dates():
    figure = reta.lm("y ~ poly(day, 2)", TRIAL).optimum("day").plot()
    assert "Maximum at 2024-03-16" in [text.get_text() for text in figure.legends[0].texts]


def test_a_prediction_names_every_value_that_it_lacks():
    with pytest.raises(reta.DataError, match="Give one for the block and a too"):
        reta.lm("y ~ the block + a + x", TRIAL).predict({"x": 5})


def test_a_prediction_and_its_limits_share_their_decimals():
    table = reta.lm([1, 2, 3, 4], [1, 3, 7, 10]).prediction_table({"x": 4}, "prediction")
    (row,) = table.document().blocks[0].rows
    assert len({len(cell.partition(".")[2]) for cell in row[1:]}) == 1


def test_the_command_compares_saved_models(command, tmp_path):
    models = [reta.lm(formula, TRIAL) for formula in ("y ~ x", "y ~ x + a")]
    paths = [model.save(tmp_path / f"{place}.reta") for place, model in enumerate(models)]
    for count in (1, 2):
        expected = reta.compare(*models[:count], intervals=True)
        assert command("compare", *paths[:count], "--intervals").out == f"{expected}\n"
    assert "takes no formula" in command("compare", paths[0], "y ~ x").err
