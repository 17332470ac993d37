"""A model from an exercise's sums answers as the model of the rows does, or says what it lacks."""

import pickle
import re
from decimal import Decimal

import numpy as np
import pytest
from by_hand.worksheets import assert_redone, words

import reta
from reta.cli.entry import main

X, Y = np.array([1.5, 2, 4, 5.5, 7, 9]), np.array([8.1, 7.2, 6.6, 4, 4.4, 1.9])
RAW = {"n": 6, "x": 29, "y": 32.2, "xx": 182.5, "xy": 122.85, "yy": 199.98}
DX, DY = X - X.mean(), Y - Y.mean()
MEANS = {"mean_x": X.mean(), "mean_y": Y.mean()}
CENTRED = {**MEANS, "sxx": DX @ DX, "sxy": DX @ DY, "syy": DY @ DY}
SPREADS = {**MEANS, "sd_x": X.std(ddof=1), "sd_y": Y.std(ddof=1), "r": np.corrcoef(X, Y)[0, 1]}


def without(sums, *names):
    return {name: value for name, value in sums.items() if name not in names}


@pytest.mark.parametrize(
    "sums",
    [
        RAW,
        {"n": 6, **CENTRED},
        {"n": 6, **SPREADS},
        {**without(RAW, "x", "y"), **MEANS},
        {**without(RAW, "xy", "yy"), "r": SPREADS["r"], "syy": DY @ DY},
    ],
)
def test_every_form_answers_as_the_rows_do(sums, tmp_path):
    rows, made = reta.lm(X, Y), reta.from_sums(**sums)
    for model in (
        made,
        reta.load(made.save(tmp_path / "m.reta")),
        pickle.loads(pickle.dumps(made)),
    ):
        for ask in (
            lambda m: m.summary().coefficients,
            lambda m: m.vcov,
            lambda m: m.aic,
            lambda m: m.anova(type=2)["sum_sq"].to_numpy(),
            lambda m: m.test("b0 + 2 * x = 7").t,
            lambda m: m.predict({"x": [2, 8]}, "prediction").select("fit", "lwr").to_numpy(),
        ):
            assert ask(model) == pytest.approx(ask(rows), rel=1e-11)
        assert str(reta.cor(model)) == str(reta.cor("y ~ x", rows.data))
        assert str(model.anova()) == str(rows.anova())
        assert_redone(model.by_hand(at=3))


def test_raw_sums_lose_no_digit_to_cancellation():
    x = [Decimal("1000000.1") + Decimal(i) / 10 for i in range(5)]
    y = [Decimal(each) + 10**7 for each in ("0.1", "0.3", "0.2", "0.5", "0.4")]
    xx, xy, yy = (sum(map(Decimal.__mul__, *pair)) for pair in ((x, x), (x, y), (y, y)))
    model = reta.from_sums(n=5, x=sum(x), y=sum(y), xx=xx, xy=xy, yy=str(yy))
    assert (model.coef["x"], model.r_squared) == pytest.approx((0.8, 0.64), rel=1e-15)


@pytest.mark.parametrize("lang", ["en", "pt"])
@pytest.mark.parametrize("sums", [RAW, without(RAW, "yy"), SPREADS])
def test_no_sentence_states_a_range_or_an_unknown_figure(sums, lang):
    model = reta.from_sums(**sums)
    with reta.language(lang):
        said = [model, model.summary(), model.explain(), model.by_hand(at=1000), model.equation]
        text = " ".join(map(words, [*said, model.document(), model.predict({"x": 1000})]))
    assert not re.search(r"\b(nan|NaN|NA|inf|Inf)\b|∞|check\(\)|outside the|fora d", text)


@pytest.mark.parametrize(
    ("sums", "missing"),
    [
        (without(RAW, "yy"), r"yy \(Σy²\)"),
        ({"n": 6, **without(CENTRED, "syy")}, "need syy"),
        (without(CENTRED, "syy"), "need n and syy"),
        (CENTRED, "need n,"),
        (SPREADS, "need n,"),
    ],
)
def test_too_few_sums_give_the_line_and_name_what_the_rest_needs(sums, missing, tmp_path):
    rows, model = reta.lm(X, Y), reta.load(reta.from_sums(**sums).save(tmp_path / "m.reta"))
    assert np.asarray(model.coef) == pytest.approx(np.asarray(rows.coef))
    assert model.predict({"x": 3})["fit"][0] == pytest.approx(rows.predict({"x": 3})["fit"][0])
    if missing == "need n,":
        assert model.r_squared == pytest.approx(rows.r_squared)
    for result in (model.summary(), model.by_hand(), model.explain()):
        assert re.search(missing, words(result))
    for ask in (
        *(model.anova, model.confint, model.drop1),
        *(lambda: model.sigma, lambda: model.se, lambda: model.aic, lambda: model.p_value),
        lambda: model.test("x = 1"),
        lambda: model.by_hand(test="x = 1"),
        lambda: model.predict({"x": 3}, "confidence"),
    ):
        with pytest.raises(reta.ModelError, match=missing):
            ask()


@pytest.mark.parametrize(
    ("sums", "said"),
    [
        (RAW | {"xy": 100}, r"r = -1\.64"),
        (RAW | {"xx": 42.3}, "x a negative variance.*as sxx"),
        (RAW | {"yy": 27}, "y a negative variance"),
        (RAW | {"n": 2.5}, "whole number"),
        (RAW | {"x": "1.234,5"}, "no thousands mark"),
        (RAW | {"x": [1, 2]}, "one number"),
        (RAW | {"yy": "1,999"}, "1999 or 1.999"),
        (RAW | {"yy": "1e999999"}, "too large"),
        (RAW | {"mean_x": 4.8}, "x and mean_x"),
        (RAW | {"meanx": 4.8}, "Did you mean mean_x"),
        (RAW | {"formula": "y ~ x - 1"}, "one straight line"),
        (without(RAW, "xy", "n"), r"n and xy \(Σxy\)"),
        (without(SPREADS, "sd_y"), "needs sd_y"),
        (SPREADS | {"r": 1.2}, "r = 1.2 is impossible"),
        (SPREADS | {"sd_x": -1}, "sd_x cannot be negative"),
        (SPREADS | {"sd_x": 0}, "x is the same"),
        (SPREADS | {"n": 2}, "must be 1 or -1"),
    ],
)
def test_impossible_sums_are_named(sums, said):
    with pytest.raises(reta.RetaError, match=said):
        reta.from_sums(**sums)


def test_a_question_about_rows_says_that_there_are_none():
    model = reta.from_sums(**RAW)
    for ask in (model.residuals, model.check, model.predict, lambda: model.summary("HC1")):
        with pytest.raises(reta.ModelError, match="made from their sums"):
            ask()


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("fit|n=6|x=29|y=32,2|xx=182,5|xy=122,85|yy=199,98", "-0.7744"),
        ("fit|n=6, x=29, y=32.2, xx=182.5, xy=122.85", "also need yy"),
        ("explain|n=6; x=29; y=32,2; xx=182,5; xy=122,85|nota final ~ faltas", "nota final falls"),
        ("test|n=6|x=29|y=32.2|xx=182.5|xy=122.85|yy=199.98|x=0|--alternative|less", "x < 0"),
        ("cor|n=30|mean_x=170|mean_y=68|sd_x=9|sd_y=11|r=0.6", "t = 3.9686, df = 28"),
        ("predict|mean_x=170|mean_y=68|sd_x=9|sd_y=11|r=0.6|--at|x=185", "79"),
        ("by-hand|example:notas|notas ~ faltas|--test|b1 > -1|--at|faltas=4|--digits|3", "= 5.31"),
    ],
)
def test_the_command(line, shown, capsys):
    with pytest.raises(SystemExit) as exit:
        main(line.split("|"))
    assert exit.value.code == 0
    assert shown in words(capsys.readouterr().out)
