"""Trends against R's nested models and emmeans, and optima against its coefficients."""

import json
import os
import shutil

import numpy as np
import pytest
from doses.trials import RECORDED, ask_r
from strata.designs import close, read_cases

import reta

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


def check(case):
    def fitted(terms):
        formula = f"y ~ {case['others']} + {'g * ' if case['by'] else ''}({terms})"
        return reta.lm(formula, case["data"], weights="w")

    def joined(key):
        return np.concatenate([np.ravel(each[key]) for each in case["r"]["trends"]])

    trend = fitted("factor(dose)").trend("dose", case["by"], case["degree"], vcov=case["vcov"])
    close(trend.table.select("df", "sum_sq", "f", "p"), joined("parts"))
    close(trend.means.select("mean", "se"), joined("means"))
    close(trend.means["fit"], joined("fit"))
    close([*trend.r_squared.values()] if case["by"] else trend.r_squared, joined("r_squared"))

    for terms in ("dose + I(dose^2)", "poly(dose, 2)"):
        optimum = fitted(terms).optimum("dose", case["by"], vcov=case["vcov"])
        numbers = np.column_stack([optimum.table.select("dose", "lwr", "upr", "fit"), optimum.se])
        numbers[np.isinf(numbers)] = np.nan
        close(numbers, [each["numbers"] for each in case["r"]["optima"]])
        assert optimum["kind"].to_list() == [each["kind"] for each in case["r"]["optima"]]


@pytest.mark.parametrize("case", read_cases(RECORDED))
def test_recorded_answers(case):
    check(case)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_random_doses_against_live_r(tmp_path):
    for case in ask_r(tmp_path, seed=2024, count=int(os.environ.get("RETA_R_MODELS", "15"))):
        try:
            check(case)
        except Exception as error:
            error.add_note(json.dumps(case))
            raise
