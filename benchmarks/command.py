"""Each verb of the command from a cold process, beside a script that does the same job."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.tables import numbers, with_factors
from benchmarks.timing import heading, race

LINE = "CW ~ CL"
PYTHON = """
import sys, pandas, statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm
m = smf.ols("CW ~ CL", pandas.read_csv(sys.argv[1], sep=";", decimal=",")).fit()
print(m.summary(), anova_lm(m))
"""
R = "d <- data.table::fread(commandArgs(TRUE), dec = ','); m <- lm(CW ~ CL, d)"
R += "; summary(m); anova(m)"


def process(*arguments):
    return lambda: subprocess.run(arguments, capture_output=True, check=True) and None


def table(rows):
    frame = with_factors(numbers(rows, 2) + 9, g=4).rename({"y": "CW", "x1": "CL", "x2": "FL"})
    return frame.with_columns(dose=pl.int_range(rows) % 5 * 25)


def verbs(file):
    return {
        "describe": [],
        **{verb: [LINE] for verb in ("cor", "check", "explain", "by-hand", "validate")},
        "compare": [LINE, "CW ~ CL + FL"],
        "step": ["CW ~ ."],
        "means": ["CW ~ g"],
        "trend": ["CW ~ g + factor(dose)", "dose"],
        "calibrate": [LINE, "-y", "13"],
        "predict": [LINE, file, "-o", file.with_name("out.csv")],
        "plot": [LINE, "-o", file.with_name("out.png")],
        "report": [LINE, "-o", file.with_name("out.html")],
    }


def main():
    heading()
    command = [sys.executable, "-m", "reta"]
    race("import reta", process(sys.executable, "-c", "import reta"), {})
    race("reta --help", process(*command, "--help"), {})
    floor = process(sys.executable, "-c", "import numpy, polars, scipy.special")
    race("Importing numpy, polars and scipy.special", floor, {})
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "data.csv")
        for label, rows in {"200": 200, "1M": 1_000_000}.items():
            table(rows).write_csv(file, separator=";", decimal_comma=True, float_precision=4)
            peers = {
                "pandas + statsmodels": process(sys.executable, "-c", PYTHON, file),
                "R": process("Rscript", "-e", R, file) if shutil.which("Rscript") else None,
            }
            race(f"{label}: fit", process(*command, "fit", file, LINE), peers)
            for verb, more in verbs(file).items():
                race(f"{label}: {verb}", process(*command, verb, file, *more), {})
            size = Path(folder, "out.html").stat().st_size
            print(f"| {label}: the report's size | {size / 1e6:.2f} MB | | | |")
