"""Set RETA_UPDATE_SNAPSHOTS=1 to rewrite the snapshots, and then read what changed."""

import os
import re
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import reta
from reta.document import Document
from reta.document.formats.text import render
from reta.equation.linear import plain_equation
from reta.messages import language
from reta.prose.explain.explanation import conclusion, explain
from reta.prose.explain.options import ExplainOptions

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


@pytest.fixture(scope="module")
def crabs():
    frame = reta.example("crabs")
    return frame.with_columns(
        dia=pl.Series([date(2020, 1, 1) + timedelta(days=9 * i) for i in range(frame.height)]),
        grande=pl.col("FL") > 15,
        porte=sum(pl.col("FL") > edge for edge in (13, 18)).replace_strict(dict(enumerate("abc"))),
        micra=pl.col("CL") * 1000,
        dobro=pl.col("CL") * 2,
    )


CASES = [
    ("BD ~ CL", {}),
    ("BD ~ 1", {}),
    ("grande ~ RW", {}),
    ("log10(BD) ~ CL + sexo", {}),
    ("BD ~ log2(CL)", {}),
    ("log(BD) ~ log(CL) * sexo", {}),
    ("sqrt(BD) ~ scale(CL) + grande + I(RW > 12)", {}),
    ("BD ~ porte", {"contrasts": "sum"}),
    ("BD ~ ordered(porte)", {}),
    ("BD ~ porte * I(CL - 30)", {"contrasts": "helmert"}),
    ("BD ~ sexo * especie", {}),
    ("BD ~ CL * RW", {}),
    ("BD ~ sexo / CL", {}),
    ("RW ~ CL + I(CL^2)", {}),
    ("BD ~ ns(CL, 3)", {}),
    ("BD ~ poly(CL, 2) * sexo", {}),
    ("BD ~ dia + micra", {}),
    ("BD ~ 0 + CL", {"weights": "1 / CL"}),
    ("BD ~ 0 + especie", {}),
    ("log(BD) ~ especie + offset(log(CL))", {}),
    ("BD ~ CL + dobro + RW", {}),
    ("BD ~ factor(round(CW))", {}),
]


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_snapshots(crabs, lang):
    texts = []
    for formula, options in CASES:
        fit = reta.lm(formula, crabs, **options)._fit
        with language(lang):
            found = explain(fit, ExplainOptions())
            blocks = found.terms + replace(found, cautions=[], advice=[]).strength_blocks()
            texts.append(render(Document(blocks, title=f"{formula} {options or ''}"), 100))
    text, path = "\n\n\n".join(texts) + "\n", Path(__file__).with_name(f"snapshot_{lang}.txt")
    if os.environ.get("RETA_UPDATE_SNAPSHOTS"):
        path.write_text(text, "utf-8")
    assert text == path.read_text("utf-8")
    assert not re.search(r"\b(causes?|causam?|effect|efeito|nan|inf)\b", text)


def said(model, lang="en", **options):
    return " ".join(str(model.explain(lang, **options)).split())


def has(text, pattern, *values):
    """Whether the pattern is there with each # as a value, rounded to the digits printed."""
    figure = r"(−?[0-9]+(?:\.[0-9]+)?)"
    for found in re.finditer(figure.join(map(re.escape, pattern.split("#"))), text):
        printed = [each.replace("−", "-") for each in found.groups()]
        places = [len(each.partition(".")[2]) for each in printed]
        if printed == [f"{value:.{n}f}" for value, n in zip(values, places, strict=True)]:
            return True
    return False


def at(model, **values):
    return model.predict({name: [value] for name, value in values.items()})["fit"][0]


def test_the_second_lesson():
    text = said(reta.lm("notas ~ faltas", reta.example("notas")), "pt")
    assert "Para faltas = 0, a média estimada de notas é 7,56." in text
    assert "redução estimada de 0,285 na média de notas" in text
    assert "extrapolação" in text


@pytest.mark.parametrize("base", [2, 10, 3, 0.5])
def test_a_logarithms_base_does_not_change_the_reading(crabs, base):
    natural = reta.lm("log(BD) ~ log(CL) + sexo", crabs)
    start = at(natural, CL=30, sexo="F")
    rise, fall = (
        100 * np.expm1(at(natural, CL=cl, sexo=sex) - start) for cl, sex in [(30.3, "F"), (30, "M")]
    )
    text = said(reta.lm(f"log(BD, {base}) ~ log(CL, base = {base}) + sexo", crabs))
    assert has(text, "1% in CL goes with an estimated rise of #% in the geometric mean", rise)
    assert has(text, f"#% {'lower' if fall < 0 else 'higher'} than with sexo = F", abs(fall))


@pytest.mark.parametrize("contrasts", ["treatment", "sum", "helmert", "poly"])
def test_each_groups_slope_is_that_of_the_predictions(crabs, contrasts):
    model = reta.lm("BD ~ CL * porte", crabs, contrasts=contrasts)
    for level in "abc":
        slope = at(model, CL=31, porte=level) - at(model, CL=30, porte=level)
        start = f"porte = {level}: Each increase of 1 unit in CL goes with an estimated rise of"
        assert has(said(model), f"{start} # ", slope)


def test_a_polynomial_reads_the_same_however_it_is_written(crabs):
    formulas = ["RW ~ CL + I(CL^2)", "RW ~ poly(CL, 2)", "RW ~ poly(CL, 2, raw = TRUE)"]
    texts = {said(reta.lm(f, crabs)).split("•", 1)[1].split("Strength")[0] for f in formulas}
    assert len(texts) == 1
    x = np.arange(10.0)
    model = reta.lm("y ~ poly(x, 2)", {"x": x, "y": 9 - (x - 3.25) ** 2})
    assert "maximum at x = 3.25" in said(model)


def test_the_interval_is_confints_at_the_level_asked(crabs):
    model = reta.lm("BD ~ CL", crabs)
    low, high = model.confint(level=0.9).table.row(1)[-2:]
    assert has(said(model, level=0.9), "90% confidence interval runs from # to #", low, high)


def test_units_and_labels_need_no_agreement(crabs):
    model = reta.lm("BD ~ CL + RW", crabs)
    units = {"BD": "R$", "CL": "anos", "RW": "%"}
    text = said(model, "pt", units=units, labels={"CL": "idade"})
    assert "1 unidade em idade (anos) está associado a um acréscimo estimado de R$ 0," in text
    assert "1 p.p. em RW (%)" in text
    with pytest.raises(reta.RetaError, match="Did you mean especie"):
        model.explain(units={"especei": "mm"})


def test_a_large_p_is_not_read_as_no_relation():
    model = reta.lm("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [2, 1, 4, 1, 3]})
    assert "does not show that there is none" in conclusion(model._fit, ExplainOptions())[0]
    assert "positive" not in said(model)


@pytest.mark.parametrize("y", [[2, 7], [5, 5, 5], [2, 4, 6]])
def test_a_perfect_fit_has_no_intervals(y):
    text = said(reta.lm("y ~ x", {"x": list(range(len(y))), "y": y}))
    assert "no intervals or tests" in text
    assert "confidence interval" not in text


def test_hundreds_of_levels_stay_short():
    rng = np.random.default_rng(0)
    data = {"g": [f"m{i % 600}" for i in range(3000)], "y": rng.normal(size=3000)}
    text = said(reta.lm("y ~ g", data))
    assert "of 599 estimates" in text
    assert len(text) < 3500


def test_the_plain_equation_keeps_the_digits_that_years_need_and_is_cut(crabs):
    model = reta.lm("BD ~ I(CL + 20000)", crabs)
    intercept, slope = re.findall(r"[0-9.]+", plain_equation(model._fit))[:2]
    assert float(slope) * 20030 - float(intercept) == pytest.approx(at(model, CL=30), abs=0.05)
    text = plain_equation(reta.lm("BD ~ CL * RW * FL * CW", crabs)._fit)
    assert text.endswith("⋯")
    assert len(text) <= 70


def test_a_line_through_the_origin_does_not_give_the_sign_of_the_relation():
    falling = {"x": [10, 11, 12, 13], "y": [24, 23, 21, 20]}
    assert "positive" not in said(reta.lm("y ~ 0 + x", falling))
    assert "negative" in conclusion(reta.lm("y ~ x", falling)._fit, ExplainOptions())[1]


def test_the_conclusion_says_which_of_two_groups_is_higher(crabs):
    sentences = conclusion(
        reta.lm("FL ~ especie", crabs)._fit, ExplainOptions(labels={"FL": "lobe size"})
    )
    assert "With especie = laranja, the estimated mean of lobe size is 3.05 higher" in sentences[1]


@pytest.mark.parametrize(
    ("slopes", "expected"),
    [
        ([1, 2, 3], "The relation with x is positive at every level of g."),
        ([-1, -2, -3], "The relation with x is negative at every level of g."),
        ([1, 0, -3], "is positive for g = a. The relation with x is negative for g = c."),
    ],
)
@pytest.mark.parametrize("contrasts", ["treatment", "sum"])
def test_a_slope_that_differs_by_group_has_its_sign_in_each(slopes, expected, contrasts):
    x, noise = np.repeat(np.arange(10.0), 6), np.tile([0.5, -0.5], 30)
    data = {"x": x, "g": np.resize(["a", "b", "c"], 60), "y": np.resize(slopes, 60) * x + noise}
    assert expected in said(reta.lm("y ~ g * x", data, contrasts=contrasts))


def test_an_estimate_goes_to_the_second_digit_of_its_standard_error():
    x = np.arange(200.0)
    model = reta.lm("y ~ x", {"x": x, "y": 1.04653 * x + np.resize([6.2, -6.2, -6.2, 6.2], 200)})
    assert model.summary().coefficients[1, 1] == pytest.approx(0.0076, abs=5e-5)
    text = said(model)
    assert "1.0465 · x" in text
    assert "rise of 1.0465 in the mean of y" in text
    assert "runs from 1.0315 to 1.0616" in text


@pytest.fixture(scope="module")
def doses():
    rng = np.random.default_rng(4)
    x, z, d = rng.uniform(1, 9, 60), rng.uniform(2, 5, 60).round(1), np.resize([0, 1], 60)
    y = 50 + x * (1 + z - 12 * d) + rng.normal(size=60)
    return {"x": x, "z": z, "d": d, "dose": np.resize([0.5, 1, 2], 60), "y": y}


@pytest.mark.parametrize("formula", ["y ~ x * d", "y ~ d * x"])
def test_a_column_of_zeros_and_ones_is_two_groups_in_an_interaction_too(doses, formula):
    model = reta.lm(formula, doses)
    first, second = (at(model, x=3, d=d) - at(model, x=2, d=d) for d in (0, 1))
    text = said(model)
    assert has(text, "is # lower than with d = 0", first - second)
    assert has(
        text, "d = 1: Each increase of 1 unit in x goes with an estimated fall of #", -second
    )
    assert "x is positive for d = 0. The relation with x is negative for d = 1." in text
    assert "1 unit in d" not in text


@pytest.mark.parametrize("z", ["z", "log2(z)", "scale(z)", "I(3 - z)"])
def test_a_slope_that_depends_on_a_number_is_given_at_both_its_ends(doses, z):
    model = reta.lm(f"y ~ x * {z}", doses, subset="d == 0")
    text, seen = said(model), doses["z"][::2]
    for end in seen.min(), seen.max():
        slope = at(model, x=3, z=end) - at(model, x=2, z=end)
        start = f"z = {end:g}: Each increase of 1 unit in x goes with an estimated rise of"
        assert has(text, f"{start} # ", slope)
    assert "x is positive over the observed range of z." in text


def test_a_difference_of_differences_has_its_direction(doses):
    model = reta.lm("y ~ factor(d) * factor(dose)", doses)
    low, high = (at(model, d=1, dose=dose) - at(model, d=0, dose=dose) for dose in (0.5, 2.0))
    change = f"{abs(high - low):.3g} {'higher' if high > low else 'lower'}"
    start = "With dose = 2, the estimated difference in the mean of y (d = 1 minus d = 0) is"
    assert f"{start} {change} than with dose = 0.5." in said(model)


def test_levels_made_from_numbers_take_the_decimal_comma(doses):
    text = said(reta.lm("y ~ 0 + factor(dose)", doses), "pt")
    assert "[dose = 0,5]" in text and "Para dose = 0,5, a média" in text
    assert "0.5" not in text


def test_the_equation_says_how_to_put_numbers_into_it(crabs):
    assert "natural logarithm" in said(reta.lm("BD ~ log(CL)", crabs))
    assert "natural logarithm" not in said(reta.lm("BD ~ log10(CL)", crabs))
    assert "days since 1 January 1970" in said(reta.lm("BD ~ dia", crabs))
    assert "not plain powers" in said(reta.lm("BD ~ poly(CL, 2)", crabs))
    assert "not plain powers" not in said(reta.lm("BD ~ poly(CL, 2, raw = TRUE)", crabs))


@pytest.mark.parametrize(("lang", "test"), [("en", "F(1, 23) = 4.48,"), ("pt", "F(1; 23) = 4,48;")])
def test_the_f_test_stays_on_one_line_in_each_languages_marks(lang, test):
    document = reta.lm("notas ~ faltas", reta.example("notas")).explain(lang)
    assert all(test in render(document, columns) for columns in range(40, 89))


@pytest.fixture(scope="module")
def panel():
    rng = np.random.default_rng(7)
    firm, x, z = np.repeat(np.arange(12), 10), rng.integers(1, 30, 120), rng.uniform(2, 9, 120)
    g = np.resize(["a", "b", "c"], 120)
    noise = rng.normal(size=120) * (1 + x / 10) + rng.normal(size=12)[firm]
    y = 40 + 3 * x - (0.1 + 0.02 * (g == "b")) * x**2 - z + noise
    return pl.DataFrame({"firm": firm, "x": x, "z": z, "g": g, "y": y, "sex": 1 + firm % 2})


@pytest.mark.parametrize("errors", [{"vcov": "HC3"}, {"cluster": "firm"}, {"lags": 2}])
def test_every_interval_and_test_takes_the_errors_asked_for(panel, errors):
    model = reta.lm("y ~ z + g", panel)
    text, summary = said(model, level=0.8, **errors), model.summary(**errors)
    low, high = model.confint(level=0.8, **errors).table.row(0)[-2:]
    assert has(text, "80% confidence interval runs from # to #.", low, high)
    df = 11 if "cluster" in errors else 116
    assert has(text, f"(F(3, {df}) = #,", summary.f_statistic)
    assert has(text, f"(F(2, {df}) = #,", model.test(["gb = 0", "gc = 0"], **errors).table["f"][-1])
    assert has(text, "(p = #)", summary.coefficients[3, 3])
    assert "Standard errors: " in text
    assert "classical" not in text
    assert "classical standard errors" in said(model)


def test_too_few_clusters_give_no_test_of_the_whole_model(panel):
    assert "no test of the whole model" in said(reta.lm("y ~ x + z + g", panel), cluster="sex")


def test_the_command_takes_the_errors_and_the_level(panel, tmp_path, capsys):
    from reta.cli.entry import main

    panel.write_csv(path := tmp_path / "panel.csv")
    with pytest.raises(SystemExit, match="0"):
        main(["explain", str(path), "y ~ z", "--cluster", "firm", "--level", "0.9", "--lang", "en"])
    expected = said(reta.lm("y ~ z", panel), cluster="firm", level=0.9)
    assert " ".join(capsys.readouterr().out.split()) == expected


def test_a_falls_interval_is_one_of_falls(panel):
    model = reta.lm("y ~ x + I(x^2) + z", panel)
    low, high = model.confint().table.row(3)[-2:]
    assert has(said(model), "for this fall runs from # to #", -high, -low)
    model = reta.lm("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [3, 1, 4, 1, 2]})
    low, high = model.confint().table.row(1)[-2:]
    assert has(said(model), "from a fall of # to a rise of #", -low, high)


@pytest.mark.parametrize("curve", ["(x + I(x^2))", "(I(x - 50) + I((x - 50)^2))", "poly(x, 2)"])
def test_each_group_has_its_curve_and_the_interaction_one_test(panel, curve):
    model = reta.lm(f"y ~ z + g * {curve}", panel)
    text = said(model)
    f = reta.anova(reta.lm("y ~ z + g + x + I(x^2)", panel), model).table["f"][-1]
    assert has(text, "between x and g is significant (F(4, 110) = #,", f)
    for level in "abc":
        heights = [at(model, x=x, g=level, z=panel["z"].mean()) for x in (1, 15, 29)]
        c, b, a = np.polyfit([1, 15, 29], heights, 2)
        pattern = f"g = {level}: y = # + # · x − # · x². The fitted curve has its maximum at x = #."
        assert has(text, pattern, a, b, -c, -b / (2 * c))
        assert has(text, f"{level} 15 to 29 # ", heights[2] - heights[1])


def test_a_nesting_factor_is_not_credited_with_the_slopes_within_it(panel):
    assert "the terms with g" in said(reta.lm("y ~ g * z", panel))
    assert "the terms with g" not in said(reta.lm("y ~ g / z", panel))


def test_a_turn_is_claimed_only_where_the_slope_changes_sign(panel):
    doubt = "do not establish that the relation itself changes direction"
    assert doubt not in said(reta.lm("y ~ x + I(x^2)", panel))
    x = np.arange(12.0)
    levelling = {"x": x, "y": 10 - (x - 10.5) ** 2 / 10 + np.resize([1, -1, -1, 1], 12)}
    assert doubt in said(reta.lm("y ~ x + I(x^2)", levelling))


@pytest.mark.parametrize(
    ("column", "typed"),
    [
        (pl.col("x") ** 2, "I(x^2)"),
        (pl.col("x") ** 2 / 100, "I(x^2)"),
        (pl.col("x").log().round(7), "log(x)"),
        (pl.col("x") * pl.col("z"), "x:z"),
    ],
)
def test_a_column_computed_from_others_is_read_with_them(panel, column, typed, tmp_path):
    def figures(text):
        return re.findall(r"estimated [^.]*\.[0-9]+", text.split("Intercept")[1])

    model = reta.lm("y ~ w + x + z", panel.with_columns(w=column))
    text = said(model)
    assert "In these data, w equals" in text
    assert " in w " not in text
    assert {*figures(text)} == {*figures(said(reta.lm(f"y ~ x + z + {typed}", panel)))} != set()
    model.save(tmp_path / "m.reta")
    assert said(reta.load(tmp_path / "m.reta")) == text


def test_a_rounded_logarithm_is_found_and_a_close_relative_is_not(panel):
    data = panel.with_columns(lz=pl.col("z").log().round(2), w=pl.col("x") ** 2 + 9 * pl.col("z"))
    assert list(reta.lm("y ~ x + w + z + lz", data)._fit.derived) == ["lz"]
    cells = pl.DataFrame(np.indices((2, 3, 4)).reshape(3, -1).T, ["a", "b", "c"], orient="row")
    assert not reta.lm("y ~ a + b + c", cells.with_columns(y=panel["y"][:24]))._fit.derived


def test_a_column_computed_from_a_computed_one_is_traced_to_the_source(panel):
    data = panel.with_columns(sq=pl.col("x") ** 2, sqz=pl.col("x") ** 2 * pl.col("z"))
    model = reta.lm("y ~ sq + x + z + sqz", data)
    assert {name: str(f) for name, f in model._fit.derived.items()} == {
        "sq": "x^2",
        "sqz": "(x^2) * z",
    }
    assert "Each increase" not in said(model)


def test_differences_from_a_baseline_say_that_they_are_not_adjusted(panel):
    assert "not adjusted for multiple comparisons" in said(reta.lm("y ~ g", panel))
    assert "within the interaction" in said(reta.lm("y ~ g * factor(sex)", panel))
    assert "not adjusted" not in said(reta.lm("y ~ factor(sex)", panel))


def test_a_logged_response_says_what_is_on_which_scale(panel):
    text = said(reta.lm("log(y) ~ poly(x, 2) + log(z)", panel))
    assert "standard deviation are on the scale of log(y)" in text
    assert "the curve is log(y) = " in text
    assert "height of the equation for log(y)" in text


def test_groups_typed_as_numbers_are_not_given_a_slope_in_silence(panel):
    model = reta.lm("y ~ sex", panel)
    gap = at(model, sex=2) - at(model, sex=1)
    assert has(said(model), "With sex = 2, the estimated mean of y is # ", abs(gap))
    assert "correlation" not in said(model)
    blocks = panel.rename({"firm": "bloco"}).with_columns(pl.col("bloco") + 1)
    assert "write factor(bloco)" in said(reta.lm("y ~ bloco + z", blocks))


def test_a_collinear_slope_says_so(panel):
    model = reta.lm("y ~ x + w + z", panel.with_columns(w=pl.col("x") + np.resize([1, -1], 120)))
    text = said(model)
    vif = 1 / (
        1
        - reta.lm(
            "x ~ w + z", panel.with_columns(w=pl.col("x") + np.resize([1, -1], 120))
        ).r_squared
    )
    assert has(text, "x hardly varies apart from the other predictors (VIF = #)", vif)
    assert "z hardly" not in text


def test_no_sign_is_claimed_beside_an_overall_test_that_finds_nothing():
    cells = np.indices((2,) * 4).reshape(4, -1) * 3.0
    y = 0.42 * cells[0] + np.where(cells.sum(0) % 2, 1, -1)
    model = reta.lm(
        "y ~ a + b + c + d",
        {**dict(zip("abcd", cells, strict=True)), "y": 1.0 * y + 0.04 * cells[0]},
    )
    assert model.summary().coefficients[1, 3] < 0.05 < model.summary().p_value
    assert "is positive" not in said(model)


def test_a_line_through_a_parabola_claims_only_an_average():
    x = np.arange(11.0)
    text = said(reta.lm("y ~ x", {"x": x, "y": 9 - (x - 7) ** 2 / 8}))
    assert "positive: on average" in text
    assert "A curve or one extreme observation can give the same r" in text
    assert "most of the variation in y: 67" in text


def test_an_intercept_outside_many_ranges_lists_three(crabs):
    text = said(reta.lm("BD ~ FL + RW + CL + CW", crabs))
    assert text.count("runs from", text.index("outside the data"), text.index("extrapolation")) == 3
    assert "1 more" not in text


def test_portuguese_joins_a_preposition_to_a_labels_article(panel):
    labels = {"y": "o ganho", "z": "a dose", "g": "a ração"}
    for model in (reta.lm("y ~ z + g", panel), reta.curve("y ~ z", panel, "power", method="nls")):
        text = said(model, "pt", labels=labels)
        assert "na dose está associado" in text
        assert "média do ganho" in text
        assert not re.search(r"\b(de|em|a|por) [oa] (ganho|dose|ração)|\ba ração =", text)


def test_portuguese_is_singular_below_two():
    data = {"x": [0.1, 0.2, 0.4, 0.5], "y": [1, 3, 2, 5]}
    assert "0,1 unidade em x" in said(reta.lm("y ~ x", data), "pt")
    assert "0.1 units in x" in said(reta.lm("y ~ x", data))


def test_a_model_from_sums_claims_no_range():
    text = said(reta.from_sums(n=14, x=43, y=572, xx=157.42, xy=1697.8, yy=23530))
    assert "Each increase of 1 unit in x goes with an estimated fall of 2.33" in text
    assert "The range of x is not known" in text
    assert "check()" not in text


@pytest.mark.parametrize("curve", ["poly(z, 2)", "ns(z, df = 3)"])
def test_a_number_that_interacts_with_a_basis_has_its_slope_at_the_mean(curve):
    x, z, e = np.random.default_rng(0).uniform(1, 9, (3, 60))
    model = reta.lm(f"y ~ x * {curve}", {"x": x, "z": z, "y": x * z + e})
    low, high = model.predict({"x": [3, 4], "z": [z.mean()] * 2})["fit"]
    text = " ".join(str(model.explain()).split())
    assert "the slope varies with z, held here at the mean" in text
    assert f"1 unit in x goes with an estimated rise of {high - low:.2f} in" in text


def test_a_label_loses_its_article_where_it_would_not_be_contracted():
    dose = np.tile([0, 10, 20, 30], 4)
    data = {"dose": dose, "y": dose * (40 - dose) + np.random.default_rng(0).normal(size=16)}
    model, labels = reta.lm("y ~ factor(dose)", data), {"y": "o ganho", "dose": "a dose"}
    with language("pt"):
        for result in model.means("dose", labels=labels), model.trend("dose", labels=labels):
            text = " ".join(str(result).split())
            assert "de ganho" in text and not re.search(r"\b(o ganho|a dose)", text)


def test_a_unit_that_is_already_in_the_name_is_not_repeated():
    data = {"g": list("aabbcc"), "Peso (kg)": [1, 2, 4, 5, 7, 9]}
    text = str(reta.lm("`Peso (kg)` ~ g", data).means("g", units={"Peso (kg)": "kg"}))
    assert "Peso (kg)" in text and "(kg) (kg)" not in text
