"""Time the reader beside polars given the right options. Two million rows make about 200 MB."""

import gzip
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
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
    days = pl.date(2000, 1, 1) + pl.duration(days=pl.int_range(pl.len()) % 9000)
    yield "a column of dates", frame.with_columns(x0=days), {}
    yield "a column of identifiers", frame.with_columns(x0=pl.format("id{}", pl.row_index())), {}
    wide = np.random.default_rng(0).normal(size=(frame.height // 500, 5000)).round(6)
    yield "5,000 columns", pl.DataFrame(wide), {}


def saved(path, rows):
    """Write each file in turn, and give its name and the options that polars needs."""
    frame = table(rows)
    for name, written, options in cases(frame):
        written.write_csv(path, **options)
        yield name, options | {"try_parse_dates": pl.Date in written.dtypes}
    frame = frame.with_columns(x0=pl.lit("São Paulo"))
    frame.write_csv(path, quote_style="non_numeric")
    yield "quoted text", {}
    path.write_text(frame.write_csv(), "latin-1")
    yield "Latin-1", {"encoding": "latin-1"}
    path.write_bytes(gzip.compress(frame.head(rows // 4).write_csv().encode(), 1))
    yield "gzip, a quarter of the rows", {}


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


def others(folder, rows):
    """Small files, other formats, and a few columns of a wide file."""
    small = table(200)
    small.write_csv(csv := folder / "small.csv")
    small.write_excel(xlsx := folder / "small.xlsx")
    coded = small.to_pandas().assign(x0=pd.Categorical(["b", "a"] * 100))
    coded.to_feather(feather := folder / "small.feather")
    table(rows).write_parquet(parquet := folder / "long.parquet")
    values = np.random.default_rng(0).normal(size=(rows // 20, 200)).round(6)
    pl.DataFrame(values).write_csv(wide := folder / "wide.csv")
    three = ["column_1", "column_50", "column_100"]
    yield "200 rows, CSV", partial(pl.read_csv, csv), partial(files.read_table, csv)
    yield "200 rows, xlsx", partial(pl.read_excel, xlsx), partial(files.read_table, xlsx)
    yield "200 rows, Feather", partial(pl.read_ipc, feather), partial(files.read_table, feather)
    yield "Parquet, streamed", partial(pl.read_parquet, parquet), partial(stream, parquet)
    few = partial(files.open_files, wide, columns=three.__contains__)
    yield "3 of 200 columns", partial(pl.read_csv, wide, columns=three), few


def main(rows=2_000_000):
    print(f"{'file':40}{'MB':>5}{'polars':>9}{'reta':>9}{'ratio':>7}{'CPU':>7}{'streamed':>10}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, options in saved(path, rows):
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
        for name, *works in others(Path(folder), rows):
            theirs, ours = 1000 * best_times(*works)[:, 0]
            print(f"{name:45}{theirs:7.1f}ms{ours:7.1f}ms{ours / theirs:7.2f}")
