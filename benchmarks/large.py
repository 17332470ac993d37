"""Files larger than memory, thousands of levels, and the memory they take.

It needs Linux, to read anonymous memory, and 2 GB of temporary disk. The Parquet files past the
first two are links to those, and all are in the system's cache, so the disk is not timed.
"""

import multiprocessing
import os
import re
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import polars as pl
import polars_ds as pds

import reta
from benchmarks import r
from benchmarks.tables import formula_of, numbers, predictors, with_factors
from benchmarks.timing import heading, race, shown
from reta.reader import files

BIGLM = """
input <- file("FILE", "r"); names <- strsplit(readLines(input, 1), ",")[[1]]; k <- NULL;
what <- setNames(rep(list(0), length(names)), names);
while (length((part <- scan(input, what, nmax = 2e5, sep = ",", quiet = TRUE))[[1]]))
k <- if (is.null(k)) biglm(FORMULA, as.data.frame(part)) else update(k, as.data.frame(part));
close(input); summary(k)$mat[2, 1]
""".replace("\n", " ")


def anonymous(pid="self"):
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


def measured(make, watching):
    """In a fresh process: the seconds to fit, and then to print the summary."""
    warnings.simplefilter("ignore")
    formula, data = make()
    reta.lm("y ~ x1", numbers(9, 1)).summary()
    watching.set()
    time.sleep(0.1)
    start = time.perf_counter()
    model = reta.lm(formula, data)
    fitted, clock = time.perf_counter(), time.time()
    str(model.summary())
    return fitted - start, time.perf_counter() - fitted, clock


def watch(name, make):
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(1, context) as pool:
        pid, watching = pool.submit(os.getpid).result(), manager.Event()
        job = pool.submit(measured, make, watching)
        watching.wait()
        before, seen = anonymous(pid), []
        while not job.done():
            seen.append((time.time(), anonymous(pid)))
            time.sleep(0.005)
    fit, summary, fitted_at = job.result()
    extra = max(size for when, size in seen if when < fitted_at) - before
    peak = max(size for _, size in seen)
    print(
        f"| {name} | {shown(fit)} | {shown(summary)} | {extra:.0f} MB | {peak:.0f} MB |", flush=True
    )


def in_memory(rows, width, levels):
    frame = with_factors(numbers(rows, width), **levels)
    return formula_of(frame), frame


def municipalities():
    frame = with_factors(numbers(2_000_000, 1), municipio=5570)
    state = pl.col("municipio").str.slice(10).cast(int) % 27
    return "y ~ x1 + estado + municipio", frame.with_columns(estado=pl.format("UF {}", state))


def on_disk(path):
    return formula_of(numbers(1, 10)), path


def from_csv(file):
    frame = numbers(2_000_000, 10)
    frame.write_csv(file, float_precision=6)
    formula, names = formula_of(frame), predictors(frame)

    def ours():
        return reta.lm(formula, file).summary().coefficients[1, 0]

    def polars_ds():
        report = pds.lin_reg_report(*names, target="y", add_bias=True)
        return pl.read_csv(file).select(report.alias("r")).unnest("r")["beta"][0]

    fixest = f"feols({formula}, fread('{file}'), vcov = 'iid')$coeftable[2, 1]"
    size = f"{file.stat().st_size / 1e6:.0f} MB CSV"
    race(
        f"{size}, against reading alone",
        ours,
        {"polars": lambda: pl.read_csv(file).clear().height or None},
    )
    race(f"{size}", ours, {"polars + polars-ds": polars_ds, "fread + fixest": r.timed(fixest)})
    usual, files.STREAM_BYTES = files.STREAM_BYTES, 0
    biglm = r.timed(BIGLM.replace("FILE", str(file)).replace("FORMULA", formula))
    race(f"{size}, streamed", ours, {"biglm": biglm})
    files.STREAM_BYTES = usual


def main():
    with tempfile.TemporaryDirectory() as folder:
        heading()
        from_csv(Path(folder, "data.csv"))
        print(
            "\n| Data | Fit | Printed summary | Extra memory to fit | Peak memory |\n"
            + "|---" * 5
            + "|"
        )
        for rows, width in [(10_000_000, 1), (2_000_000, 10), (100_000, 200)]:
            watch(f"{rows:,} × {width}, in memory", partial(in_memory, rows, width, {}))
        watch(
            "500,000 rows, 27 and 200 levels", partial(in_memory, 500_000, 3, {"a": 27, "b": 200})
        )
        watch("2,000,000 rows, 27 states and 5,570 municipalities", municipalities)
        paths = [Path(folder, f"{i:02}.parquet") for i in range(20)]
        for i, path in enumerate(paths):
            if i < 2:
                numbers(5_000_000, 10, seed=i).write_parquet(path)
                os.sync()
            else:
                path.hardlink_to(paths[i % 2])
            if i + 1 in (2, 6, 20):
                watch(f"{5 * (i + 1)}M × 10, Parquet", partial(on_disk, f"{folder}/*.parquet"))
