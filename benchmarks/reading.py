"""Time the reader beside polars given the right options. Two million rows make about 200 MB."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from reta.reader import files

REPEATS = 7


def table(rows):
    random = np.random.default_rng(0)
    return pl.DataFrame({f"x{at}": (10 * random.normal(size=rows)).round(6) for at in range(11)})


def cases(frame):
    """Each file's name, its table, and the options that write and read it."""
    brazilian = {"separator": ";", "decimal_comma": True}
    towns = pl.Series(["São Paulo", "Belém", "Recife"]).gather(np.arange(frame.height) % 3)
    row = pl.int_range(pl.len()) % 50
    gaps = [pl.when(row != at).then(name) for at, name in enumerate(frame.columns)]
    money = "R$ " + pl.col("x0").cast(pl.String).str.replace(".", ",", literal=True)
    yield "decimal points", frame, {}
    yield "decimal commas", frame, brazilian
    yield "a column of text", frame.with_columns(x0=towns), brazilian
    yield "empty cells", frame.select(gaps), {}
    yield "empty rows, which polars keeps", frame.select(pl.when(row > 0).then(pl.all())), {}
    yield "a column of R$, left as text by polars", frame.with_columns(x0=money), brazilian
    wide = np.random.default_rng(0).normal(size=(frame.height // 500, 5000)).round(6)
    yield "5,000 columns", pl.DataFrame(wide), {}


def best_times(*works):
    """The least wall and CPU time of each, run in turns so that all meet the same noise."""
    times = np.empty((REPEATS, len(works), 2))
    for repeat in range(REPEATS):
        for at, work in enumerate(works):
            start = time.perf_counter(), time.process_time()
            work()
            times[repeat, at] = time.perf_counter() - start[0], time.process_time() - start[1]
    return times.min(axis=0)


def stream(path):
    opened = files.stream_files(path, files.ReadOptions(), bool)
    for _frame in opened.frames(list(opened.schema)):
        pass


def main(rows=2_000_000):
    print(f"{'file':40}{'MB':>5}{'polars':>9}{'reta':>9}{'ratio':>7}{'CPU':>7}{'streamed':>10}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, frame, options in cases(table(rows)):
            frame.write_csv(path, **options)
            theirs, ours, streamed = best_times(
                partial(pl.read_csv, path, **options),
                partial(files.read_table, path),
                partial(stream, path),
            )
            wall, cpu = ours / theirs
            print(
                f"{name:40}{path.stat().st_size / 1e6:5.0f}{theirs[0]:8.2f}s{ours[0]:8.2f}s"
                f"{wall:7.2f}{cpu:7.2f}{streamed[0] / theirs[0]:10.2f}"
            )
