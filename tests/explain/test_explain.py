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
            blocks = found.terms + replace(found, cautions=[]).strength_blocks()
            texts.append(render(Document(blocks, title=f"{formula} {options or ''}"), 100))
    text, path = "\n\n\n".join(texts) + "\n", Path(__file__).with_name(f"snapshot_{lang}.txt")
    if os.environ.get("RETA_UPDATE_SNAPSHOTS"):
        path.write_text(text, "utf-8")
    assert text == path.read_text("utf-8")
    assert not re.search(r"\b(causes?|causam?|effect|efeito|nan|inf)\b", text)


def said(model, lang="en", **options):
    return " ".join(str(model.explain(lang, **options)).split())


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
    assert f"1% in CL goes with an estimated rise of {rise:.3g}% in the geometric mean" in text
    assert f"{abs(fall):.3g}% {'lower' if fall < 0 else 'higher'} than with sexo = F" in text


@pytest.mark.parametrize("contrasts", ["treatment", "sum", "helmert", "poly"])
def test_each_groups_slope_is_that_of_the_predictions(crabs, contrasts):
    model = reta.lm("BD ~ CL * porte", crabs, contrasts=contrasts)
    for level in "abc":
        slope = at(model, CL=31, porte=level) - at(model, CL=30, porte=level)
        start = f"porte = {level}: Each increase of 1 unit in CL goes with an estimated rise of"
        assert f"{start} {slope:.3g} " in said(model)


def test_a_polynomial_reads_the_same_however_it_is_written(crabs):
    formulas = ["RW ~ CL + I(CL^2)", "RW ~ poly(CL, 2)", "RW ~ poly(CL, 2, raw = TRUE)"]
    texts = {said(reta.lm(f, crabs)).split("plot_fit().")[1].split("Strength")[0] for f in formulas}
    assert len(texts) == 1
    x = np.arange(10.0)
    model = reta.lm("y ~ poly(x, 2)", {"x": x, "y": 9 - (x - 3.25) ** 2})
    assert "maximum at x = 3.25" in said(model)


def test_the_interval_is_confints_at_the_level_asked(crabs):
    model = reta.lm("BD ~ CL", crabs)
    low, high = model.confint(level=0.9).table.row(1)[-2:]
    assert f"90% confidence interval runs from {low:.3g} to {high:.3g}" in said(model, level=0.9)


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
        reta.lm("BD ~ especie", crabs)._fit, ExplainOptions(labels={"BD": "depth"})
    )
    assert "With especie = laranja, the estimated mean of depth is 2.89 higher" in sentences[1]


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


def test_a_precise_slope_has_the_digits_that_tell_it_from_its_interval():
    x = np.arange(200.0)
    model = reta.lm("y ~ x", {"x": x, "y": 10.0123 * x + np.resize([1, -1, -1, 1], 200)})
    assert (
        "rise of 10.012 in the mean of y. The 95% confidence interval runs from 10.01 to 10.015"
        in said(model)
    )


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
    assert f"is {first - second:.3g} lower than with d = 0" in text
    assert (
        f"d = 1: Each increase of 1 unit in x goes with an estimated fall of {-second:.3g}" in text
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
        assert f"{start} {slope:.3g} " in text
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
