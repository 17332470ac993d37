"""Seeded tables to time on. The response is y, and x1 is the first predictor."""

import numpy as np
import polars as pl


def numbers(rows, width, correlation=0.0, noise=1.0, seed=0):
    rng = np.random.default_rng(seed)
    common = rng.normal(size=rows) * correlation**0.5
    columns = {
        f"x{i}": i + common + rng.gamma(2, 0.7, rows) * (1 - correlation) ** 0.5
        for i in range(1, width + 1)
    }
    y = sum(columns.values()) / width**0.5 + noise * rng.normal(size=rows)
    return pl.DataFrame({"y": y, **columns})


def with_factors(frame, **levels):
    rng = np.random.default_rng(1)
    for name, count in levels.items():
        codes = rng.integers(0, count, frame.height)
        labels = pl.Series(name, [f"{name} {i}" for i in range(count)]).gather(codes)
        frame = frame.with_columns(labels, y=pl.col("y") + rng.normal(size=count)[codes])
    return frame


def with_gaps(frame, share=0.01):
    rng = np.random.default_rng(2)
    return frame.select(
        pl.when(pl.Series(rng.random(frame.height) > share)).then(name).alias(name)
        for name in frame.columns
    )


def with_weights(frame):
    return frame.with_columns(w=np.random.default_rng(3).uniform(0.5, 2, frame.height))


def predictors(frame):
    return [name for name in frame.columns if name not in ("y", "w")]


def formula_of(frame):
    return "y ~ " + " + ".join(predictors(frame))
