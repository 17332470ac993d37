"""A paper's table, against the same numbers from fits of their own."""

import re

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import reta
from reta.document import tables

rng = np.random.default_rng(5)
DATA = pl.DataFrame(
    {
        "age": rng.uniform(20, 60, 90),
        "dose": np.where(np.arange(90) % 9, rng.normal(size=90), np.nan),
        "race": [1, 2, 3] * 30,
        "state": [f"s{row % 10}" for row in range(90)],
        "w": rng.uniform(1, 3, 90),
        "noise": rng.normal(size=90),
    }
).with_columns(y=pl.col("age") / 10 + pl.col("race") + pl.col("noise"))
MODEL = reta.lm("y ~ age + I(age^2) + dose + factor(race) + state", DATA, weights="w")


def cells(comparison):
    (table,) = tables(comparison)
    return [[cell.strip() for cell in row] for row in [table.header, *table.rows]]


def line(comparison, name):
    return next(row[1:] for row in cells(comparison) if row[0] == name)


@pytest.mark.parametrize("errors", [{}, {"vcov": "HC3"}])
def test_crude_estimates_use_the_adjusted_models_rows(errors):
    found = reta.compare(MODEL, crude=True, intervals=True, level=0.9, **errors).table
    for terms in "age + I(age^2)", "dose", "factor(race)":
        alone = reta.lm(f"y ~ {terms}", DATA.drop_nans(), weights="w")
        expected = alone.confint(0.9, **errors).table[1:]
        own = found.filter(pl.col("model") == "crude", pl.col("term").is_in([*expected["term"]]))
        assert_allclose(own["lwr", "upr"], expected["lwr", "upr"])
    assert_allclose(found.filter(model="(1)")["upr"], MODEL.confint(0.9, **errors)["upr"])


def test_standardized_coefficients_are_those_of_scaled_columns(tmp_path):
    model = reta.lm("y ~ age + dose", DATA)
    scaled = reta.lm("scale(y) ~ scale(age) + scale(dose)", DATA.drop_nans())
    for each in model, reta.load(model.save(tmp_path / "m.reta")):
        assert_allclose(reta.compare(each, standardized=True)["standardized"][1:], scaled.coef[1:])


def test_labels_reference_levels_and_intervals():
    wording = {"labels": {"race": "Race", "age": "Age", "y": "Score"}, "units": {"age": "years"}}
    levels = {"race": {1: "White", "2": "Black"}}
    found = reta.compare(MODEL, intervals=True, fold="state", level_labels=levels, **wording)
    names = ["Intercept", "Age (years)", "Age²", "dose", "Race", "White", "Black", "3", "state"]
    assert [row[0] for row in cells(found)[2:11]] == names
    assert line(found, "White") == ["Reference", ""]
    (_term, low, high), value = MODEL.confint().table.row(4), MODEL.coef[4]
    assert line(found, "Black")[0] == f"{value:.2f} ({low:.2f}, {high:.2f})"
    with reta.language("pt"):
        assert re.fullmatch(r"\d,\d\d \(\d,\d\d; \d,\d\d\)", line(found, "Black")[0])
    assert "factor(" not in str(found)


def test_a_folded_factor_has_its_joint_test():
    f = MODEL.drop1().table.filter(term="state")["f"][0]
    assert line(reta.compare(MODEL, fold="state"), "state")[0].startswith(f"F(9, 65) = {f:.2f}")
    f = MODEL.test("`factor(race)2` = 0", "`factor(race)3` = 0", vcov="HC1")["f"][-1]
    assert f"= {f:.2f}" in line(reta.compare(MODEL, fold="race", vcov="HC1"), "race")[0]
    crossed = reta.compare(reta.lm("y ~ age * state", DATA), fold="state")
    assert line(crossed, "state") == ["Included"]
    assert line(crossed, "age × state")[0].startswith("F(9, 70)")


def test_one_coefficient_of_two_models_shares_a_line():
    first, second = (
        reta.lm(f, DATA) for f in ("y ~ factor(race) * state", "y ~ state * factor(race)")
    )
    rows = cells(reta.compare(first, second, reference=True))[1:]
    assert all(row[1] == row[2] for row in rows)
    value = first.coef["factor(race)3:states4"]
    shown = next(row[1] for row in rows if row[0] == "3 × s4")
    assert float(shown.rstrip("*").replace("−", "-")) == pytest.approx(value, abs=0.05)


def test_other_contrasts_have_no_reference_level():
    found = reta.compare(reta.lm("y ~ factor(race)", DATA, contrasts="sum"), reference=True)
    assert "Reference" not in str(found)
    assert line(found, "2, less the mean")


def test_with_no_option_the_names_are_rs():
    assert line(reta.compare(MODEL), "factor(race)2")
    assert reta.compare(MODEL).table.columns == ["model", "term", "estimate", "se", "t", "p"]


def test_the_command(command, tmp_path):
    DATA.write_parquet(tmp_path / "d.parquet")
    typed = "--intervals --crude --standardized --fold state --level-label race:2=Black --weights w"
    run = command("compare", tmp_path / "d.parquet", MODEL.formula, *typed.split())
    options = {"intervals": True, "crude": True, "standardized": True, "fold": "state"}
    assert str(reta.compare(MODEL, **options, level_labels={"race": {2: "Black"}})) in run.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fold": "age"}, "not a factor"),
        ({"fold": "stat"}, "Did you mean state"),
        ({"level_labels": {"race": {4: "x"}}}, 'no level "4"'),
        ({"level_labels": {"race": "x"}}, "must look like"),
        ({"interval": True}, "not an option of the table"),
        ({"intervals": True, "level": 95}, "between 0 and 1"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(reta.RetaError, match=message):
        reta.compare(MODEL, **options)
