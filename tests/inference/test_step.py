import math

import numpy as np
import polars as pl
import pytest
from batching import streamed
from inference.cases import awkward
from numpy.testing import assert_allclose

import reta


def test_forward_with_no_scope_builds_up_to_the_models_own_terms(data):
    chosen = reta.lm("y ~ v + z + g * x", data).step("forward")
    expected = reta.lm("y ~ 1", data).step("forward", scope="v + z + g * x")
    assert chosen.selection["formula"][0] == "y ~ 1"
    assert chosen.formula == expected.formula != "y ~ 1"


def test_the_dot_is_every_column_when_the_model_has_no_terms(data):
    chosen = reta.lm("y ~ 1", data.select("y", "x", "g", "firm")).step(scope="~ .", criterion="BIC")
    assert chosen.formula == "y ~ x"
    assert "+ firm" in str(chosen.selection)
    assert "BIC=" in str(chosen.selection)


def test_kept_terms_and_their_margins_stay(data):
    chosen = reta.lm("y ~ x + firm * v + w", data).step(criterion="bic", keep="~ firm:v")
    assert chosen.formula == "y ~ x + firm + v + firm:v"


def test_every_model_uses_the_rows_complete_for_all_candidates():
    data = awkward(4, 130)
    complete = data.drop_nulls(["y", "v", "u"])
    with pytest.warns(reta.RetaWarning, match=f"{len(complete)} complete rows"):
        chosen = reta.lm("y ~ x", data).step(scope="~ . + v + u + g", criterion="bic")
    assert "v" not in chosen.formula
    assert_allclose(chosen.coef, reta.lm(chosen.formula, complete).coef)
    assert reta.lm("y ~ x + g + v", data).step(criterion="bic").nobs == len(
        data.drop_nulls(["y", "v"])
    )


def test_weights_subset_and_contrasts_carry_over(data):
    options = {"weights": data["w"].to_numpy(), "subset": (data["x"] < 1.5).to_numpy()}
    model = reta.lm("y ~ x + g + k", data, contrasts={"g": "sum", "k": "sum"}, **options)
    chosen = model.step(criterion="bic", keep="g")
    assert dict(chosen.coef) == pytest.approx(
        dict(reta.lm("y ~ x + g", data, contrasts="sum", **options).coef)
    )


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("formula", ["y ~ g + g:x", "y ~ g:h + z", "y ~ 0 + g + h", "y ~ g + x"])
def test_each_step_has_the_criterion_of_its_own_formula(data, formula):
    steps, n = reta.lm(formula, data).step(scope="~ . + (x + u + h + g)^2").selection, len(data)
    refitted = [reta.lm(text, data).aic for text in steps["formula"]]
    assert_allclose(steps["aic"] + n * math.log(2 * math.pi) + n + 2, refitted, 1e-11)
    assert len(refitted) > 1
    assert (np.diff(refitted) < 1e-7).all()


def test_the_search_reads_no_rows(data):
    source = streamed(data.select("y", "x", "z", "u", "v", "w", "dose", "firm", "year"), 50)
    model = reta.lm("y ~ .", source)
    passes = source._stream.passes
    assert len(model.step().selection.table) > 3
    assert source._stream.passes - passes <= passes  # the fit of the chosen model


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
def test_forward_with_more_candidates_than_rows():
    columns = np.random.default_rng(0).normal(size=(31, 20))
    data = pl.DataFrame(columns[1:].T).with_columns(y=9 * columns[3] + columns[0])
    model = reta.lm("y ~ .", data)
    with pytest.raises(reta.ModelError, match="fits every row exactly"):
        model.step()
    assert model.step("forward", "bic").selection["step"][1] == "+ column_2"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"direction": "up"}, "not 'up'"),
        ({"criterion": "cp"}, "not 'cp'"),
        ({"scope": ["x"]}, "formulas in quotes"),
        ({"scope": "~ dosee"}, "Did you mean dose"),
        ({"direction": "forward"}, "no term to add"),
    ],
)
def test_bad_options(data, options, words):
    with pytest.raises(reta.RetaError, match=words):
        reta.lm("y ~ 1", data).step(**options)
