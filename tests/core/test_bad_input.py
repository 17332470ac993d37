import math
import string

import numpy as np
import pandas as pd
import pytest

import reta

DATA = {
    "y": [1.0, 3.0, 2.0, 5.0, 4.0, 7.0],
    "x": [1, 2, 3, 4, 5, 6],
    "zero": [1, 2, 0, 4, 5, 6],
    "huge": [1, 2, 3, math.inf, 5, 6],
    "signed": [1, -2, 3, 4, 5, 6],
    "group": list("aabbcc"),
    "one": ["a"] * 6,
    "id": list("uvwxyz"),
    "empty": [None] * 6,
    "early": [1, 2, 3, None, None, None],
    "late": [None, None, None, 1, 2, 3],
    "typo": ["1,5", "2,5", "12,3a", "4", "5", "6"],
    "spelled": ["1.5", "2.5", "1.5", "4.0", "2.5", "4.0"],
    "same": [3.3] * 6,
}


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ grup", {}, "no column grup. Did you mean group?"),
        ("y ~ x +* zero", {}, "  y ~ x +* zero\n         ^"),
        ("y ~ (x", {}, "( is never closed"),
        ("y x", {}, "is missing before x"),
        ("~ x", {}, "needs a response"),
        ("group ~ x", {}, 'response group holds text, such as "a"'),
        ("y ~ empty", {}, "empty is missing in every row"),
        ("empty ~ group", {}, "empty is missing in every row"),
        ("y ~ early + late", {}, "No row is complete"),
        ("y ~ huge", {}, "huge is infinite in row 4"),
        ("y ~ log(zero)", {}, "log(zero) is undefined in row 3, where zero = 0"),
        ("log(signed) ~ x", {}, "log(signed) is undefined in row 2, where signed = -2"),
        ("y ~ sqrt(signed)", {}, "sqrt(signed) is not a finite number in row 2"),
        ("y ~ poly(log(zero), 2)", {}, "undefined in row 3"),
        ("y ~ x", {"weights": "signed"}, "weight in row 2 is -2"),
        ("y ~ x", {"weights": "group"}, "weights group must be numbers"),
        ("y ~ x", {"weights": [1, 2]}, "weights has 2 values, but the data has 6"),
        ("y ~ x", {"weights": [0] * 6}, "Every weight is zero"),
        ("y ~ x", {"subset": "x > 9"}, "No row meets the condition x > 9"),
        ("y ~ x", {"subset": "x"}, "subset must be true or false"),
        ("y ~ x", {"weight": "x"}, "weight is not an option"),
        ("y ~ one", {}, 'one has only the level "a"'),
        ("y ~ id", {}, "identifies rows"),
        ("y ~ typo", {}, 'also the text "12,3a"'),
        ("y ~ spelled", {}, "numbers stored as text"),
        ("y ~ x + x^2", {}, "write I(x^2)"),
        ("y ~ (x - 1)^2", {}, "write I((x - 1)^2)"),
        ("y ~ 1/x", {}, "as in I(1/x)"),
        ("y ~ x", {"subset": "2 < x < 5"}, "Join two comparisons with &"),
        ("y ~ x", {"subset": "x > 2 && x < 5"}, "Write & for and"),
        ("y ~ x", {"subset": "group in ['a']"}, "write g %in% c("),
        ("y ~ x", {"subset": "0:3"}, "must be from 1 to 6"),
        ("y ~ x", {"subset": "c(1, 1, 2, 3)"}, "each at most once"),
        ("y ~ x", {"subset": "c(-1, 2, 3)"}, "Make them all negative"),
        ("y ~ x", {"offset": "zero"}, "Put the offset in the formula"),
        ("d$y ~ d$x", {}, "Name each column alone"),
        ("y ~ C(group, sum)", {}, 'contrasts={"g": "sum"}'),
        ("cbind(y, x) ~ zero", {}, "one response at a time"),
        ("y ~ lag(x)", {}, "Compute it as a column of the data first"),
        ("y ~ paste(group, one)", {}, "Did you mean interaction(g, h)?"),
        ("y ~ I(x - mean(x, 0.1))", {}, "The function is mean(x, na.rm)"),
        ("y ~ poly(x, 2, TRUE)", {}, "Name the options"),
        ("y ~ poly(x, 2, raw = 'yes')", {}, "TRUE or FALSE is needed"),
        ("y ~ round(x, NA)", {}, "A whole number from -22 to 22"),
        ("y ~ cut(x, 2, dig.lab = -1)", {}, "A whole number from 1 to 22"),
        ("y ~ cut(x, seq(0, 9, -1))", {}, "seq makes a short run"),
        ("y ~ I(x > quantile(x, 50))", {}, "between 0 and 1"),
        ("y ~ interaction(group, 2)", {}, "A column is needed here"),
        ("y ~ relevel(factor(2 * x), 12)", {}, 'write ref = "12"'),
        ("y ~ relevel(group, 'd')", {}, 'no level "d" to put first'),
        ("y ~ 2 * x", {}, "Arithmetic goes inside I()"),
        ("y ~ log(group)", {}, "A number is needed here, not text"),
        ("y ~ lg(x)", {}, "Did you mean log()"),
        ("y ~ __import__(x)", {}, "no function __import__()"),
        ("y ~ poly(x, 6)", {}, "needs more than 6 different values"),
        ("y ~ x + (1 | group)", {}, "no random effects"),
        ("y ~ group", {"contrasts": {"x": "sum"}}, "the model's factors are group"),
        ("y ~ group", {"contrasts": {"group": "odd"}}, "no 'odd' contrasts"),
        ("y ~ " + "(" * 101 + "x" + ")" * 101, {}, "more than 100 levels deep"),
    ],
)
def test_the_message_names_the_cause(formula, options, message):
    with pytest.raises(reta.RetaError) as raised:
        reta.lm(formula, DATA, **options)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": [1, 2], "y": [1]}, "y has 1 values, but x has 2"),
        ({"x": 1, "y": [1]}, "x must be a list"),
        ({"x": [], "y": []}, "no rows"),
        ({"x": [[1], [2]], "y": [1, 2]}, "A model can use numbers, dates and text"),
        ([1, 2], "not list"),
        (pd.DataFrame([[1, 2, 3]], columns=["x", "x", "y"]), "Two columns are called x"),
    ],
)
def test_data_that_is_no_table(data, message):
    with pytest.raises(reta.RetaError, match=message):
        reta.lm("y ~ x", data)


def test_too_many_columns_are_refused():
    letters = dict.fromkeys([*string.ascii_lowercase, "Y"], range(3))
    with pytest.raises(reta.FormulaError, match="more than 10000 columns"):
        reta.lm(f"Y ~ ({' + '.join(string.ascii_lowercase)})^26", letters)
    rows = np.arange(30_000)
    wide = {"y": rows, "a": rows % 150, "b": rows % 151, "c": rows // 2}
    with pytest.raises(reta.FormulaError, match="more than 10000 columns"):
        reta.lm("y ~ factor(a) * factor(b)", wide)
    with pytest.raises(reta.DataError, match="more than 10000 levels"):
        reta.lm("y ~ factor(c)", wide)


def test_a_bad_value_in_a_row_that_is_left_out_blocks_nothing():
    assert reta.lm("y ~ log(zero)", DATA, subset="zero > 0").nobs == 5
    assert reta.lm("y ~ huge + early", DATA | {"early": [1, 5, 2, None, 7, 1]}).nobs == 5


def test_a_constant_predictor():
    with pytest.warns(reta.RetaWarning, match="the same in every row used.*same"):
        model = reta.lm("y ~ same + x", DATA)
    assert math.isnan(model.coef["same"])
    assert model.coef["x"] == pytest.approx(reta.lm("y ~ x", DATA).coef["x"])


def test_as_many_coefficients_as_rows():
    with pytest.warns(reta.RetaWarning, match="as many coefficients as rows"):
        model = reta.lm("y ~ x", {"x": [1, 3], "y": [2, 8]})
    assert dict(model.coef) == {"(Intercept)": -1, "x": 3}
    assert np.isnan([model.sigma, *model.se.values(), model.p_value]).all()


def test_a_perfect_fit():
    with pytest.warns(reta.RetaWarning, match="The fit is perfect"):
        model = reta.lm("y ~ x", {"x": range(1, 9), "y": [0.1 * i for i in range(1, 9)]})
    assert dict(model.coef) == {"(Intercept)": 0, "x": pytest.approx(0.1, rel=1e-15)}
    assert (model.sigma, model.r_squared, model.p_value) == (0, 1, 0)
    assert not model.residuals().any()
    assert model.summary()["t"].is_nan().all()


def test_a_constant_response():
    with pytest.warns(reta.RetaWarning, match="same is the same in every row"):
        model = reta.lm("same ~ x", DATA)
    assert dict(model.coef) == {"(Intercept)": pytest.approx(3.3, rel=1e-15), "x": 0}
    assert math.isnan(model.r_squared)


def test_robust_errors_given_to_the_fit_are_sent_to_the_summary():
    with pytest.raises(reta.DataError, match=r"model\.summary\(cluster="):
        reta.lm("CW ~ CL", reta.example("crabs"), cluster="sp")
