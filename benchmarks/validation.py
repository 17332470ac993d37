"""What cross-validation costs, in fits of the same model, and beside ten refits by the peers."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import reta
from benchmarks.tables import formula_of, numbers, with_factors
from benchmarks.timing import best, heading, race, shown


def cases(folder):
    for rows, width, label in [
        (150, 3, "150"),
        (100_000, 10, "100k"),
        (5_000_000, 1, "5M"),
        (1_000_000, 10, "1M"),
        (200_000, 100, "200k"),
    ]:
        yield f"{label} × {width}", numbers(rows, width)
    for levels in 50, 1000:
        yield f"1M × 3 + {levels} levels", with_factors(numbers(1_000_000, 3), g=levels)
    numbers(2_000_000, 10).write_parquet(path := Path(folder, "a.parquet"))
    yield "2M × 10, streamed Parquet", pl.scan_parquet(path)


def cost(name, data):
    formula = formula_of(data.head(1).lazy().collect())
    fit, model = best(lambda: reta.lm(formula, data))
    folds, loo = (best(lambda way=way: model.validate(way))[0] for way in (10, "loo"))
    print(f"| {name} | {shown(fit)} | {folds / fit:.1f} | {loo / fit:.1f} |", flush=True)


def against_scikit_learn():
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    frame = numbers(1_000_000, 10)
    formula, x, y = formula_of(frame), frame.drop("y").to_numpy(), frame["y"].to_numpy()
    folds = PredefinedSplit(reta.lm(formula, frame).validate().rows["fold"])

    def theirs():
        return np.mean((y - cross_val_predict(LinearRegression(), x, y, cv=folds)) ** 2) ** 0.5

    heading()
    ours = lambda: reta.lm(formula, frame).validate().rmse  # noqa: E731
    race("1M × 10: ten folds + fit", ours, {"scikit-learn": theirs})


def main():
    print("| Data | One fit | Ten folds, in fits | Leave-one-out, in fits |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, data in cases(folder):
            cost(name, data)
    print()
    against_scikit_learn()
