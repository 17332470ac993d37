"""Numbers to 1e-9, and printouts to the character, against R, car, sandwich and lmtest."""

import os
import re
import shutil

import numpy as np
import polars as pl
import pytest
from inference.cases import RECORDED, answered, ask_r

import reta

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


def close(found, expected):
    """R takes a sum of squares as a difference, so a tiny one has its column's rounding."""
    found, expected = np.array(found, float), np.array(expected, float)
    np.testing.assert_allclose(found, expected.reshape(found.shape), rtol=1e-9, atol=1e-11)


def same_text(found, expected):
    """R shows rounding noise as the sum of squares of a term with no degrees of freedom."""
    if not re.search(r" 0 +-?[\d.]+e-1\d", expected):
        assert found == expected


def agrees(result, expected, *columns):
    if expected == "refused":
        with pytest.raises(reta.ModelError):
            result()
        return
    result = result()
    close(result.table.select(c for c in columns if c in result.table.columns), expected["numbers"])
    same_text(str(result).split("\nStandard errors:")[0], expected["text"])


def check_correlation(case, r, data):
    options = {key: case.get(key) for key in ("method", "level", "subset")}
    found = reta.cor(case["cor"], data, **options)
    if hasattr(found, "pairs"):
        close(found, r["numbers"])
    else:
        close([found.r, found.statistic, found.p, *(found.interval or ())], r["numbers"])
    assert str(found) == r["text"]


def check_errors(model, errors, r, hypotheses):
    summary = model.summary(**errors)
    table = summary.table.filter(pl.col("estimate").is_not_nan())
    if r in ("leverage", "degenerate"):  # R has only NaN or rounding noise to offer
        classical = np.array([model.se[term] for term in table["term"]])
        assert not (table["se"].to_numpy() > 1e-3 * classical).all()
        return
    close(table.drop("term"), r["numbers"])
    if r["f"][0] is not None:
        close([summary.f_statistic, summary.p_value], r["f"])
        if hypotheses:
            test = r["test"]
            agrees(lambda: model.test(*hypotheses, **errors), test, "df_residual", "df", "f", "p")


def check_step(model, how, r):
    chosen = model.step(**how)
    steps = chosen.selection
    assert steps["step"].to_list() == r["steps"]
    close(steps.table.drop("step", "formula"), r["numbers"])
    close(chosen.coef, r["coef"])
    if len(r["steps"]) > 1:
        assert chosen.formula == r["formula"]
    if how["criterion"] == "aic":
        # R leaves a second blank line where it drops an aliased term without a table.
        same_text(str(steps), r["text"])


def check(folder, case, r):
    data = pl.read_csv(folder / f"{case['data']}.csv")
    check_correlation(case, r["cor"], data)
    if "formula" not in case:
        return
    options = {key: case[key] for key in ("weights", "subset", "contrasts")}
    model = reta.lm(case["formula"], data, **options)
    between = "df_residual", "rss", "df", "sum_sq", "f", "p"
    if r["type2"] != "refused":  # car fails on some aliased models with no intercept
        agrees(lambda: model.anova(type=2), r["type2"], "sum_sq", "df", "f", "p")
    agrees(lambda: model.anova(type=3), r["type3"], "sum_sq", "df", "f", "p")
    agrees(model.drop1, r["drop1"], "df", "sum_sq", "rss", "aic", "f", "p")
    is_general = r["vif"] != "refused" and "GVIF" in r["vif"]["text"]
    agrees(model.vif, r["vif"], "vif", *(["df", "adjusted"] if is_general else []))
    if r["hypotheses"]:
        agrees(lambda: model.test(*r["hypotheses"]), r["test"], *between)
    for errors, expected in zip(case["errors"], r["errors"], strict=True):
        check_errors(model, errors, expected, r["hypotheses"])

    if r["lack_of_fit"] == "refused" and re.search(r"\+ dose|~ dose|poly\(dose", case["formula"]):
        # No replicates, but a repeated dose: the test is against the dose as a factor.
        larger = model.update(re.sub(r"poly\(dose, 2\)|dose", "factor(dose)", case["formula"]))
        close([model.lack_of_fit().f], [model.anova(larger).table["f"][1]])
    elif r["lack_of_fit"] == "refused":
        agrees(model.lack_of_fit, "refused")
    else:
        lack, pure, _total = model.lack_of_fit().table.select("df", "sum_sq", "f", "p").rows()
        close([*pure[:2], *lack], r["lack_of_fit"]["numbers"])

    used = set(re.findall(r"\w+", case["formula"])) & set(data.columns)
    complete = " & ".join([*(f"{name} == {name}" for name in used), case["subset"] or "TRUE"])
    models = [reta.lm(text, data, **{**options, "subset": complete}) for text in case["nested"]]
    agrees(lambda: reta.anova(*models), r["nested"], *between)
    check_step(model, case["step"], r["step"])


@pytest.mark.parametrize(
    ("case", "r"), [pytest.param(*pair, id=pair[0].get("formula")) for pair in answered(RECORDED)]
)
def test_recorded_answers(case, r):
    check(RECORDED, case, r)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_random_models_against_live_r(tmp_path):
    count = int(os.environ.get("RETA_R_MODELS", "15"))
    ask_r(tmp_path, seed=2024, count=count, tables=count // 10 + 2)
    for case, r in answered(tmp_path):
        try:
            check(tmp_path, case, r)
        except Exception as error:
            error.add_note(str(case))
            raise
