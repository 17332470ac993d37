"""Names, numbers and printouts agree with R's: from committed answers, and live where R is."""

import json
import os
import shutil
from functools import partial

import numpy as np
import pytest
from oracle.ask import ANSWERS, ask_r
from oracle.cases import data_of, fixed_cases, random_case

import reta

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


def fit(case):
    options = {key: case[key] for key in ("weights", "subset", "contrasts") if key in case}
    return reta.lm(case["formula"], data_of(case), **options)


def agree_to(tolerance, ours, theirs, what, unit=0.0):
    """Relative to the value, or of `unit` where the value is a difference that may be near zero."""
    ours, theirs = np.array(ours, float), np.array(theirs, float)
    assert ours.shape == theirs.shape, what
    same = np.abs(ours - theirs) <= tolerance * np.fmax(np.abs(theirs), unit)
    assert (same | (~np.isfinite(ours) & np.isnan(theirs))).all(), (what, ours, theirs)


def compare_numbers(case, model, r):
    # Past a condition number of a million, R itself is more than 1e-9 from the exact solution for
    # its own model matrix. core/test_accuracy.py judges reta against exact arithmetic there.
    condition = r.get("condition", 1)
    agree = partial(agree_to, 1e-9 if condition < 1e6 else 1e-14 * condition)
    assert list(model.coef) == r["names"]
    assert (model.nobs, model.df_residual) == (r["nobs"], r["df"])
    agree(model.coef, r["coef"], "coef", np.array(r["se"], float))
    agree(model.se, r["se"], "se")
    agree(model.fitted()[:4], r["fitted"], "fitted", 1)
    agree(model.residuals()[:4], r["residuals"], "residuals", 1)
    for name in ("sigma", "r_squared", "adj_r_squared", "aic", "bic"):
        agree(getattr(model, name), r[name], name, 1e-3)
    table = model.anova().table
    assert table["term"].to_list() == r["terms"]
    for name in ("sum_sq", "f", "p"):
        agree(table[name], r[name], name, 1e-3 * (name != "p"))
    if "influence" in r:
        table = model.influence().head(4)
        defined = table["hat"].to_numpy() < 1
        for name, values in r["influence"].items():
            ours = table[table.columns[-1] if name == "dfbetas" else name].to_numpy()
            agree(ours[defined], np.array(values, float)[defined], name, 1)
    if "predict" in r:
        new = data_of(case)[[row - 1 for row in r["predict"]["rows"]]]
        table = model.predict(new, interval="prediction")
        for name in ("fit", "upr", "se_fit"):
            agree(table[name], r["predict"][name], name, 1)


COMMITTED = list(zip(fixed_cases(), ANSWERS.read_text("utf-8").splitlines(), strict=True))


@pytest.mark.parametrize(("case", "line"), COMMITTED, ids=[c["formula"] for c, _ in COMMITTED])
def test_committed_answers(case, line):
    model, r = fit(case), json.loads(line)
    compare_numbers(case, model, r)
    assert str(model.summary()).split("\n\n", 1)[1] == r["summary"]
    assert str(model.anova()) == r["anova"]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_random_models_against_live_r():
    cases = [random_case(seed) for seed in range(int(os.environ.get("RETA_R_MODELS", 100)))]
    differences = []
    for case, line in zip(cases, ask_r(cases).splitlines(), strict=True):
        r = json.loads(line)
        try:
            if "error" in r:
                with pytest.raises(reta.RetaError):
                    fit(case)
            else:
                compare_numbers(case, fit(case), r)
        except (AssertionError, reta.RetaError, pytest.fail.Exception) as difference:
            differences.append(f"{case} {r.get('condition')}: {str(difference)[:300]}")
    assert not differences, "\n".join(differences)
