"""Means, slopes and their pairs agree with emmeans: from committed answers, and live where R is."""

import json
import os
import shutil
from itertools import combinations

import numpy as np
import pytest
from means.designs import ANSWERS, SAMPLE, ask_r, data_of, random_case

import reta

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


def agree(ours, theirs, what, relative=1e-8, absolute=1e-9):
    ours, theirs = np.array(ours, float), np.array(theirs, float)
    np.testing.assert_allclose(ours, theirs, relative, absolute, err_msg=what)


def compare(case, r):
    def given(*names):
        return {name: case[name] for name in names if name in case}

    assert "error" not in r, r
    model = reta.lm(case["formula"], data_of(case), **given("weights", "contrasts"))
    options = given("test", "level", "vcov", "cluster")
    if "slope" in case:
        found = model.slopes(case["slope"], case["of"], **options)
    else:
        found = model.means(case["of"], case["by"], **options)
    table, pairs = found.table, found.pairs
    assert {name: table[name].to_list() for name in r["levels"]} == r["levels"]
    mean, se, df, lwr, upr = np.array(r["means"], float)
    # A robust error that no residual bears on is R's rounding error, and reta gives none.
    lacks_error = np.isfinite(mean) & ~(se > 1e-6)
    se[lacks_error] = lwr[lacks_error] = upr[lacks_error] = np.nan
    for name, values in zip(table.columns[-6:-1], (mean, se, df, lwr, upr), strict=True):
        # In a strip plot, emmeans' error of a mean is not the textbook's, which test_means.py has.
        if name == "mean" or "block:b" not in case["formula"]:
            agree(table[name], values, name)
    if lacks_error.any():
        return
    for name in ("estimate", "se", "df"):
        agree(pairs[name], r["pairs"][name], f"pairs' {name}")
    if case["test"] == "tukey" and np.isnan(mean).all():
        return  # for sets that are not connected, reta adjusts for all the means and emmeans fewer
    known = np.isfinite(np.array(r["pairs"]["p"], float)) | (case["test"] != "dunnett")
    agree(pairs["p"].filter(known), np.array(r["pairs"]["p"], float)[known], "p", 0, 1e-4)
    if "upr" in r["pairs"]:  # qtukey is documented to four decimal places
        margins = np.array(r["pairs"]["upr"], float) - np.array(r["pairs"]["estimate"], float)
        agree(pairs["upr"] - pairs["estimate"], margins, "margins", 1e-4)
        letters_agree_with_pairs(case, table, pairs)


def letters_agree_with_pairs(case, table, pairs):
    families = table.partition_by(case["by"]) if case["by"] else [table]
    letters = [pair for family in families for pair in combinations(family["letters"], 2)]
    for (first, second), p in zip(letters, pairs["p"], strict=True):
        if first and second:
            assert bool({*first} & {*second}) == (p >= 1 - case["level"])


@pytest.mark.parametrize("seed", range(SAMPLE))
def test_the_committed_sample(seed):
    compare(random_case(seed), json.loads(ANSWERS.read_text("utf-8").splitlines()[seed]))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_random_designs_against_live_r():
    count = int(os.environ.get("RETA_R_MODELS", 60))
    cases = [random_case(seed) for seed in range(SAMPLE, SAMPLE + count)]
    differences = []
    for case, line in zip(cases, ask_r(cases).splitlines(), strict=True):
        try:
            compare(case, json.loads(line))
        except (AssertionError, reta.RetaError) as difference:
            differences.append(f"{case}: {str(difference)[:500]}")
    assert not differences, "\n".join(differences)
