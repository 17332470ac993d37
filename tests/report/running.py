"""Run the code that closes a report, in Python and in R, from the report's folder."""

import contextlib
import io
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
from markdown_it import MarkdownIt

from reta.plots import offscreen

# For each script: the coefficients, standard errors, sigma and rows of every model it leaves.
HARNESS = """
pdf(NULL)
for (script in commandArgs(TRUE)) {
  setwd(dirname(script))
  invisible(Sys.setlocale("LC_COLLATE", "C.UTF-8"))
  own <- new.env()
  found <- tryCatch({
    shown <- capture.output(suppressWarnings(source(script, own, print.eval = TRUE)))
    writeLines(shown, "printed.txt")
    fits <- mget(sort(ls(own, pattern = "^model")), own)
    fits <- Filter(function(m) !inherits(m, "aovlist"), fits)
    sapply(fits, function(m) paste(sprintf(
      "%.17g", suppressWarnings(c(coef(m), sqrt(diag(vcov(m))), sigma(m), nobs(m)))
    ), collapse = " "))
  }, error = function(e) paste("ERROR", conditionMessage(e)))
  writeLines(found, "found.txt")
}
"""


def scripts(report):
    tokens = MarkdownIt().parse(Path(report).read_text(encoding="utf-8"))
    return {token.info: token.content for token in tokens if token.type == "fence"}


def numbers(model):
    return np.array([*model.coef.values(), *model.se.values(), model.sigma, model.nobs])


def in_python(report, whole=False):
    """The models that the script leaves. Its checks and plots are run only if `whole`."""
    code, names = scripts(report)["python"], {}
    if not whole:
        code = re.sub(r"(?m)^(print\(model\w*\.check|model\w*\.plot).*", "", code)
    with contextlib.chdir(report.parent), contextlib.redirect_stdout(io.StringIO()), offscreen():
        exec(code, names)
    return [value for name, value in sorted(names.items()) if name.startswith("model")]


def has_r(*packages):
    loading = ["Rscript", "-e", "; ".join(f"library({name})" for name in packages)]
    return shutil.which("Rscript") and not subprocess.run(loading, capture_output=True).returncode


def run_r(reports):
    """One R process for all. Each report has a folder of its own."""
    paths = [report.with_suffix(".R") for report in reports]
    for report, path in zip(reports, paths, strict=True):
        path.write_text(scripts(report)["r"], encoding="utf-8")
    harness = paths[0].with_name("harness.R")
    harness.write_text(HARNESS)
    subprocess.run(["Rscript", harness, *paths], check=True)


def from_r(report):
    text = report.with_name("found.txt").read_text(encoding="utf-8")
    assert not text.startswith("ERROR"), f"{text}\n{scripts(report)['r']}"
    return [np.array(line.replace("NA", "nan").split(), float) for line in text.splitlines()]
