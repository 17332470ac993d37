"""Each verb of the command from a cold process, beside a script that does the same job."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import reta
from benchmarks.tables import numbers
from benchmarks.timing import heading, race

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


def main():
    heading()
    command = [sys.executable, "-m", "reta"]
    race("import reta", process(sys.executable, "-c", "import reta"), {})
    race("reta --help", process(*command, "--help"), {})
    floor = process(sys.executable, "-c", "import numpy, polars, scipy.special")
    race("Importing numpy, polars and scipy.special", floor, {})
    tables = {"200": reta.example("crabs")}
    for label, rows in {"100k": 100_000, "1M": 1_000_000, "5M": 5_000_000}.items():
        tables[label] = (numbers(rows, 2) + 9).rename({"y": "CW", "x1": "CL", "x2": "FL"})
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "data.csv")
        for label, frame in tables.items():
            frame.write_csv(file, separator=";", decimal_comma=True, float_precision=4)
            peers = {
                "pandas + statsmodels": process(sys.executable, "-c", PYTHON, file),
                "R": process("Rscript", "-e", R, file) if shutil.which("Rscript") else None,
            }
            race(f"{label}: fit", process(*command, "fit", file, "CW ~ CL"), peers)
            race(f"{label}: describe", process(*command, "describe", file), {})
            verbs = {verb: [] for verb in ("cor", "check", "explain", "by-hand")}
            verbs["compare"] = ["CW ~ CL + FL"]
            verbs["predict"] = [file, "-o", Path(folder, "out.csv")]
            verbs["plot"] = ["-o", Path(folder, "out.png")]
            verbs["report"] = ["-o", Path(folder, "out.html")]
            for verb, more in verbs.items():
                race(f"{label}: {verb}", process(*command, verb, file, "CW ~ CL", *more), {})
            size = Path(folder, "out.html").stat().st_size
            print(f"| {label}: the report's size | {size / 1e6:.2f} MB | | | |")
