"""The scale of a prediction, the rows of its file, and the verbs that predict and judge."""

import io
import math
import warnings

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import reta

CRABS = reta.example("crabs")
AT = {"CL": [20.0, None, 40.0]}


def words(text):
    return " ".join(str(text).split())


def test_a_logged_prediction_names_its_scale_without_a_warning():
    with warnings.catch_warnings(action="error"):
        found = reta.lm("log(CW) ~ CL", CRABS).predict(AT)
    assert isinstance(found, pl.DataFrame)
    assert found.columns == ["fit"]
    for shown in str(found), repr(found), found._repr_html_():
        assert "values of log(CW), not of CW" in shown
    assert type(reta.lm("CW ~ CL", CRABS).predict(AT)) is pl.DataFrame


@pytest.mark.parametrize(
    ("response", "undo"),
    [
        ("log(CW)", np.exp),
        ("log10(CW)", lambda v: 10**v),
        ("log1p(CW)", np.expm1),
        ("log(2 + CW)", lambda v: np.exp(v) - 2),
    ],
)
def test_back_to_the_median(response, undo):
    model = reta.lm(f"{response} ~ CL", CRABS)
    logs, found = (model.predict(AT, "prediction", back=back) for back in (None, "median"))
    assert_allclose(found[:, :3], undo(logs[:, :3].to_numpy()))
    slope = (undo(logs["fit"][0] + 1e-6) - undo(logs["fit"][0] - 1e-6)) / 2e-6
    assert found["se_fit"][0] == pytest.approx(logs["se_fit"][0] * slope)
    assert found["fit"][1] is None
    assert "median of CW" in str(found)


def test_back_to_the_mean(tmp_path):
    model = reta.lm("log(CW) ~ CL", CRABS)
    median, smearing = (
        model.predict(AT, "prediction", back="median"),
        np.exp(model.residuals()).mean(),
    )
    for each in model, reta.curve("CW ~ CL", CRABS, "exponential"):
        mean = each.predict(AT, "prediction", back="mean")
        assert_allclose(mean["fit"], median["fit"] * smearing, rtol=1e-12)
        assert_allclose(mean["lwr", "upr"], median["lwr", "upr"])
        assert "mean of CW" in str(mean)
    saved = reta.load(model.save(tmp_path / "m.reta")).predict(AT, back="mean")
    assert_allclose(saved["fit"], median["fit"] * math.exp(model.sigma**2 / 2), rtol=1e-12)
    assert "errors as normal" in str(saved)
    with pytest.raises(reta.ModelError, match="own variance"):
        model.update(weights="CL").predict(AT, back="mean")
    with pytest.raises(reta.ModelError, match="CW is not one"):
        reta.lm("CW ~ CL", CRABS).predict(AT, back="mean")


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
def test_each_row_of_a_file_gets_a_prediction(tmp_path):
    model = reta.lm("CW ~ CL", CRABS)
    rows = "firm,CL,staff\nA,11,3\nB,12,5\nC,,\nD,7,9\nE,5,4\nTotal,35,21\n"
    (tmp_path / "new.csv").write_text(rows)
    expected = model.predict({"CL": [11, 12, None, 7, 5, 35]})
    assert model.predict(tmp_path / "new.csv").equals(expected)
    written = io.BytesIO()
    model.write_predictions(written, tmp_path / "new.csv")
    assert pl.read_csv(written.getvalue())["firm"].to_list() == [*"ABCDE", "Total"]


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
def test_a_file_is_read_as_the_models_own_was(tmp_path):
    old = "day;x;y\n01/13/2024;1,5;3\n01/20/2024;?;4\n02/15/2024;2,25;9\n03/25/2024;4,0;8\n"
    (tmp_path / "old.csv").write_text(old + "04/30/2024;3,5;12\n")
    (tmp_path / "new.csv").write_text("day;x\n02/03/2024;1,250\n03/04/2024;?\n")
    model = reta.lm("y ~ day + x", tmp_path / "old.csv", na="?")
    expected = model.predict({"day": ["2024-02-03", "2024-03-04"], "x": [1.25, None]})
    for each in model, reta.load(model.save(tmp_path / "m.reta")):
        assert each.predict(tmp_path / "new.csv").equals(expected)


def test_one_pandas_row():
    pandas = pytest.importorskip("pandas")
    model = reta.lm("CW ~ CL + especie", CRABS)
    row = pandas.DataFrame(CRABS.to_dict(as_series=False)).iloc[3]
    assert model.predict(row)["fit"].to_list() == pytest.approx([model.fitted()[3]])


@pytest.mark.parametrize(
    ("lang", "typed", "values"),
    [
        ("en", ["CL=20"], [20]),
        ("en", ["CL=20,30.5", "CL=4e1"], [20, 30.5, 40]),
        ("pt", ["CL=20,5"], [20.5]),
        ("pt", ["cl = 20,5; 30.25"], [20.5, 30.25]),
        ("pt", ["CL=20, 30"], [20, 30]),
        ("pt", ["CL=1.020,5"], [1020.5]),
    ],
)
def test_values_on_the_command_line(command, tmp_path, lang, typed, values):
    at = [word for each in typed for word in ("--at", each)]
    run = command(
        "predict", "example:crabs", "CW ~ CL", *at, "--lang", lang, "-o", tmp_path / "p.csv"
    )
    assert run.code == 0, run.err
    found, (a, b) = reta.read(tmp_path / "p.csv"), reta.lm("CW ~ CL", CRABS).coef.values()
    assert_allclose(found, [[x, a + b * x] for x in values])


def test_values_are_shown_beside_the_prediction_of_a_saved_model(command, tmp_path):
    model = reta.lm("CW ~ CL + especie", CRABS)
    at = "--at", "CL=20;30,5", "--at", "especie=azul,laranja", "--interval", "prediction"
    run = command("predict", model.save(tmp_path / "m.reta"), *at, "--lang", "pt")
    fit, low, high, _se = model.predict({"CL": 30.5, "especie": "azul"}, "prediction").row(0)
    assert f"30.5 azul {fit:.3f} {low:.3f} {high:.3f}".replace(".", ",") in words(run.out)
    assert run.out.count("laranja") == 2
    assert "intervalo de predição de 95%" in words(run.out)


@pytest.mark.parametrize(
    ("lang", "typed", "message"),
    [
        ("pt", "CL=1.500", "mais de uma maneira"),
        ("pt", "CL=1,2,3", "mais de uma maneira"),
        ("en", "CL=1,500", "more than one way"),
        ("en", "50", "must look like x=50"),
        ("en", "CL=long", 'the text "long"'),
        ("en", "RW=5", "no column CL"),
    ],
)
def test_values_that_are_refused(command, lang, typed, message):
    run = command("predict", "example:crabs", "CW ~ CL", "--at", typed, "--lang", lang)
    assert run.code
    assert message in run.err


def test_the_command_says_which_scale_its_csv_is_on(command):
    assert "values of log(CW)" in command("predict", "example:crabs", "log(CW) ~ CL").err
    run = command("predict", "example:crabs", "log(CW) ~ CL", "--back", "median")
    assert "median of CW" in run.err


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_the_verbs_print_what_the_library_does(command, tmp_path, lang):
    model, wide = reta.lm("CW ~ CL", CRABS), reta.lm("CW ~ CL + RW + FL", CRABS)
    with reta.language(lang):
        expected = {
            ("calibrate", "CW ~ CL", "-y", "30;40", "--replicates", "2"): model.calibrate(
                [30, 40], 2
            ),
            ("validate", "CW ~ CL", "--folds", "loo"): model.validate("loo"),
            ("validate", "CW ~ CL", "--new", "example:crabs"): model.validate(new=CRABS),
            ("validate", wide.formula, "--step", "--folds", "3"): wide.step().validate(3),
            ("step", wide.formula, "--criterion", "bic"): wide.step(criterion="bic").selection,
        }
        for (verb, *rest), result in expected.items():
            assert str(result) in command(verb, "example:crabs", *rest, "--lang", lang).out
    for verb in "calibrate", "validate":
        command(verb, "example:crabs", "CW ~ CL", "-o", tmp_path / f"{verb}.svg", "--lang", lang)
        assert "<svg" in (tmp_path / f"{verb}.svg").read_text(encoding="utf-8")
