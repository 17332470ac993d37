"""Correct digits on NIST's reference regressions, in the worst coefficient or standard error.

The data and NIST's certified values are looked for beside the project, as the tests do.
"""

import json
import math
from fractions import Fraction
from pathlib import Path

import statsmodels.formula.api as smf

import reta
from benchmarks import r

NIST = Path(__file__).resolve().parents[2] / "shared" / "data" / "nist"


def digits(found, certified):
    """A value that is missing, as when a term is dropped, has none."""
    if any(value is None or math.isnan(value) for value in found):
        return "drops a term"
    exact = map(Fraction, certified)
    errors = [abs(Fraction(a) - b) / (abs(b) or 1) for a, b in zip(found, exact, strict=True)]
    return f"{max(-math.log10(max(*errors, 1e-15)), 0):.1f}"


def main():
    if not NIST.is_dir():
        print(f"NIST's data is not in {NIST}.")
        return
    print("| Set | reta | R | statsmodels |\n|---|--:|--:|--:|")
    for name, known in json.loads((NIST / "certified.json").read_text()).items():
        if "coef" not in known:
            continue
        file, formula, values = NIST / f"{name}.csv", known["formula"], known["coef"] + known["se"]
        ours = reta.lm(formula, file)
        pandas = reta.read(file).to_pandas().astype(float)
        theirs = smf.ols(formula.replace("^", "**"), pandas).fit()
        both = "c(coef(m), sqrt(diag(vcov(m))))"
        fitted = r.timed(f'm <- lm({formula}, read.csv("{file.as_posix()}")); 0', once=True)
        in_r = fitted and [r.timed(f"{both}[{i + 1}]", once=True)[1] for i in range(len(values))]
        found = [*ours.coef.values(), *ours.se.values()], in_r, [*theirs.params, *theirs.bse]
        print(f"| {name} |", *(f"{digits(each, values) if each else ''} |" for each in found))
