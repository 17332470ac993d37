"""The committed answers come from answers.R, with R 4.5, lmtest, car and MASS."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import reta

HERE = Path(__file__).parent
DATA = pl.read_csv(HERE / "data.csv", null_values="NA", infer_schema_length=None)
CASES = [json.loads(line) for line in (HERE / "answers.jsonl").read_text("utf-8").splitlines()]

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


def label(case):
    return f"{case['formula']}, {case['rows']} rows, weights {case['weights']}"


def model(case):
    return reta.lm(case["formula"], DATA.head(case["rows"]), weights=case["weights"])


@pytest.mark.parametrize("case", CASES, ids=label)
def test_the_formal_tests(case):
    table = model(case).check().table
    names = ["shapiro_wilk", "breusch_pagan", "durbin_watson", "reset", "outlier"]
    if len(case["tests"]) > len(names):
        names += ["levene", "bartlett"]
    assert table.columns == ["test", "statistic", "p"]
    assert table["test"].to_list() == names
    statistic, p = np.array(case["tests"], float).T
    np.testing.assert_allclose(table["statistic"], statistic, rtol=1e-8, atol=1e-12)
    np.testing.assert_allclose(table["p"], p, rtol=1e-6)


@pytest.mark.parametrize("case", [case for case in CASES if "loglik" in case], ids=label)
def test_boxcox_profile(case):
    table = model(case).boxcox([-2, -0.7, 0, 0.5, 1, 2]).table
    assert table.columns == ["lambda", "loglik"]
    np.testing.assert_allclose(table["loglik"], case["loglik"], rtol=1e-9, atol=1e-9)
