"""Tables by strata against R's aov, and their errors and degrees of freedom against emmeans."""

import json
import os
import shutil

import numpy as np
import polars as pl
import pytest
from strata.designs import RECORDED, ask_r, close, read_cases

import reta

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


def close_where_known(found, expected):
    """emmeans gives up on some errors and df when a stratum has no residual, as fixed blocks'."""
    found, expected = np.array(found, float), np.array(expected, float)
    assert np.isfinite(found).all()
    close(found[~np.isnan(expected)], expected[~np.isnan(expected)])


def check(case):
    doses = [pl.col(name).cast(pl.String) for name in "ab" if name in case["data"]]
    data, r = pl.DataFrame(case["data"]), case["r"]
    data = data.with_columns(
        each.cast(pl.Enum(data.select(each).to_series().unique().cast(int).sort().cast(str)))
        for each in doses
    )
    model = reta.lm(case["formula"], data)
    close(model.anova().table.select("df", "sum_sq", "f", "p"), r["anova"])
    assert str(model.anova()).rpartition("\n\nCV")[0] == r["text"]
    for family in r["families"]:
        means = model.means(family["of"], family["by"], "none")
        close_where_known(means.table.select("mean", "se", "df"), family["means"])
        close_where_known(means.pairs.select("estimate", "se", "df"), family["pairs"])
    for trend in r["trends"]:
        table = model.trend("b", trend["by"]).table
        close_where_known(
            table.filter(pl.col("term") != "deviations").select("f", "p"), trend["tests"]
        )


@pytest.mark.parametrize("case", read_cases(RECORDED), ids=lambda case: case["formula"])
def test_recorded_answers(case):
    check(case)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_random_strata_against_live_r(tmp_path):
    for case in ask_r(tmp_path, seed=2024, count=int(os.environ.get("RETA_R_MODELS", "15"))):
        try:
            check(case)
        except Exception as error:
            error.add_note(json.dumps(case))
            raise
