"""Calls as people bring them from R. The figures and names are R 4.5's."""

from datetime import date, datetime

import numpy as np
import pytest

import reta

DATA = {
    "y": [1.0, 3.0, 2.0, 5.0, 4.0, 8.0],
    "x": [1, 2, 3, 4, 5, 6],
    "code": [4, 6, 8, 4, 6, 8],
    "g": list("aabbcc"),
    "day": [date(2021, 3, 1), date(2021, 4, 1), date(2020, 12, 31)] * 2,
    "moment": [datetime(2020, 1, 1), datetime(2020, 1, 1, 10, 20)] * 3,
}


@pytest.mark.parametrize(
    ("term", "levels"),
    [
        ("factor(day)", ["2021-03-01", "2021-04-01"]),
        ("as.character(day)", ["2021-03-01", "2021-04-01"]),
        ("factor(moment)", ["2020-01-01 10:20:00"]),
        ('relevel(factor(day), "2021-04-01")', ["2020-12-31", "2021-03-01"]),
        ('factor(day, labels = c("p", "q", "r"))', ["q", "r"]),
        ('cut(day, as.Date(c("2020-01-01", "2021-03-01", "2022-01-01")))', ["2021-03-01"]),
    ],
)
def test_dates_as_categories_keep_their_spelling(term, levels):
    model = reta.lm(f"y ~ {term}", DATA)
    assert list(model.coef)[1:] == [term + level for level in levels]
    as_text = {name: list(map(str, DATA[name])) for name in ("day", "moment")}
    assert model.predict(as_text)["fit"].to_numpy() == pytest.approx(model.fitted())


def test_an_interval_of_dates_begins_at_its_break():
    model = reta.lm('y ~ cut(day, as.Date(c("2020-01-01", "2021-03-01", "2022-01-01")))', DATA)
    assert np.asarray(model.coef) == pytest.approx([5, -1.75])


@pytest.mark.parametrize(
    "term",
    ["relevel(g, 'b')", "factor(g, labels = 1:3)", "as.numeric(factor(g))", "interaction(g)"],
)
def test_an_unseen_level_is_named_whatever_wraps_it(term):
    with pytest.raises(reta.RetaError, match='"z"'):
        reta.lm(f"y ~ {term}", DATA).predict({"g": ["a", "z"]})


@pytest.mark.parametrize("fit", [reta.lm, reta.curve])
def test_predict_ignores_no_argument(fit):
    model = fit("y ~ x", DATA)
    assert model.predict(newdata={"x": [2]}).equals(model.predict({"x": [2]}))
    for option in ({"data": DATA}, {"weights": 2}):
        with pytest.raises(reta.ModelError, match="no new data was given"):
            model.predict(**option)


@pytest.mark.parametrize("weights", ["1 / x", "w", [0.5, 0.25]])
def test_prediction_weights_are_given_as_in_the_fit(weights):
    model = reta.lm("y ~ x", DATA, weights="1 / x")
    found = model.predict({"x": [2, 4], "w": [0.5, 0.25]}, "prediction", weights=weights)
    assert found["upr"].to_list() == pytest.approx([5.05397486, 8.41442852])


def test_arguments_that_cannot_apply_are_refused():
    small, large = reta.lm("y ~ x", DATA), reta.lm("y ~ x + code", DATA)
    with pytest.raises(reta.ModelError, match="not for comparing models"):
        small.anova(large, type=2)
    with pytest.raises(reta.FormulaError, match="The formula comes first"):
        small.update(DATA)


@pytest.mark.parametrize(
    ("right", "shown"),
    [(".", "x + code"), (". + I(x^2)", "x + code + I(x^2)"), (". - x", "(x + code) - x")],
)
def test_tables_write_the_dot_out(right, shown):
    data = {name: DATA[name] for name in ("y", "x", "code")}
    model = reta.lm(f"y ~ {right}", data)
    for table in (model.drop1(), model.step().selection, reta.lm("y ~ 1", data).anova(model)):
        assert f"y ~ {shown}\n" in str(table)


def test_a_long_formula_breaks_where_r_breaks_it():
    terms = " + ".join(f"I(x > {k})" for k in range(1, 8))
    first = "y ~ I(x > 1) + I(x > 2) + I(x > 3) + I(x > 4) + I(x > 5) + I(x > "
    table = reta.lm(f"y ~ {terms}", {"x": range(16), "y": np.sin(range(16))}).drop1()
    assert f"{first}\n    6) + I(x > 7)\n" in str(table)


def test_codes_with_a_word_among_them_can_be_categories(tmp_path):
    cylinders = [3, 4, 5, 6, 8] * 8 + ["rotary"]
    path = tmp_path / "cars.csv"
    path.write_text("y,cyl\n" + "".join(f"{i % 7},{c}\n" for i, c in enumerate(cylinders)))
    with pytest.raises(reta.DataError, match=r"write factor\(cyl\)"):
        reta.lm("y ~ cyl", path)
    assert list(reta.lm("y ~ factor(cyl)", path).coef)[-1] == "factor(cyl)rotary"
