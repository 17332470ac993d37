"""Seeded models on awkward data, and R's answers to them. Run this file to renew `recorded/`."""

import json
import random
import subprocess
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

HERE = Path(__file__).parent
RECORDED = HERE / "recorded"
NUMBERS = ["x", "z", "u", "dose", "log(v)", "I(x^2)", "poly(dose, 2)", "sqrt(v)"]
FACTORS = ["g", "h", "k", "factor(year)"]
UNUSUAL = [["g", "g:x"], ["g:h", "z"], ["g", "g:h", "x"], ["x", "x:g", "u"]]  # a margin is absent


def awkward(seed, rows):
    """Missing cells, an empty cell of g by h, zero weights, a redundant column and replicates."""
    rng = np.random.default_rng(seed)
    g, h = rng.permutation(np.arange(rows) % 3), rng.integers(0, 2, rows)
    if seed % 3 == 0:
        h[g == 2] = 0
    x, z = rng.normal(size=(2, rows)).round(4)
    dose = rng.integers(1, 6, rows) * 2.5
    noise = rng.normal(size=rows) * (1 + np.abs(x))
    table = pl.DataFrame(
        {
            "y": (30 + x + 0.4 * z + g * (1 + 0.5 * x) + 0.1 * dose + h + noise).round(4),
            "x": x,
            "z": z,
            "total": (x + 2 * z).round(4),
            "u": (50 + 5 * z + rng.normal(size=rows) * 4).round(4),
            "v": rng.lognormal(size=rows).round(4) + 0.01,
            "dose": dose,
            "g": np.array(["a", "b", "c"])[g],
            "h": np.array(["p", "q"])[h],
            "k": [f"k{level:02}" for level in rng.permutation(np.arange(rows) % 11)],
            "year": 2001 + rng.permutation(np.arange(rows) % 4),
            "firm": rng.integers(0, 25, rows),
            "town": [f"t{level}" for level in rng.integers(0, 14, rows)],
            "w": rng.uniform(0.2, 3, rows).round(3),
            "w0": rng.uniform(0.2, 3, rows).round(3) * (rng.random(rows) > 0.1),
        }
    )
    holes = {name: pl.Series(rng.random(rows) > 0.04) for name in ("y", "u", "v", "h")}
    return table.with_columns(pl.when(kept).then(pl.col(name)) for name, kept in holes.items())


def right_side(rng):
    """Terms, each after its margins unless the draw says otherwise."""
    if rng.random() < 0.1:
        return rng.choice([*UNUSUAL, ["dose"]])
    mains = rng.sample(NUMBERS, rng.randint(0, 3)) + rng.sample(FACTORS, rng.randint(0, 2))
    mains = [term for term in mains if term != "dose" or "poly(dose, 2)" not in mains] or ["dose"]
    rng.shuffle(mains)
    if {"x", "z"} <= set(mains) and rng.random() < 0.6:
        mains.append("total")
    crossable = [term for term in mains if term in ("x", "z", "u", "dose", "g", "h")]
    pairs = [":".join(pair) for pair in combinations(crossable, 2)]
    if len(crossable) == 3 and rng.random() < 0.3:
        return [*mains, *pairs, ":".join(crossable)]
    return mains + rng.sample(pairs, min(len(pairs), rng.randint(0, 2)))


def random_case(rng, data):
    terms, response = right_side(rng), rng.choice(["y", "y", "log(y)"])
    tail = rng.choice([""] * 7 + [" - 1", " + offset(z/10)"])

    def formula(some):
        return f"{response} ~ {' + '.join(some) or 1}{tail}"

    nested = [formula(terms[:size]) for size in range(tail == " - 1", len(terms))]
    nested = [*sorted(rng.sample(nested, min(len(nested), 2)), key=len), formula(terms)]
    nested = nested * 2 if len(nested) == 1 else nested
    step = {"direction": rng.choice(["both", "backward", "forward"])}
    step["criterion"] = rng.choice(["aic", "aic", "bic"])
    if step["direction"] == "forward" or (step["direction"] == "both" and rng.random() < 0.5):
        step["scope"] = "~ . + " + rng.choice(["x * g + v", "(x + u + h)^2", "z + k + g * h"])
    if terms in UNUSUAL:  # R scores an addition to these against a model that was never fitted
        step = {"direction": "backward", "criterion": "aic"}
    if ":" not in terms[0] and rng.random() < 0.2:
        step["keep"] = f"~ {terms[0]}"
    clusters = rng.choice([["firm"], ["town"], ["firm", "town"]])
    return {
        "data": data,
        "formula": formula(terms),
        "weights": rng.choice([None, None, "w", "w0"]),
        "subset": rng.choice([None] * 5 + ["x > -1.2"]),
        "contrasts": rng.choice([None] * 4 + ["sum", "helmert"]),
        "choice": rng.randrange(100),
        "nested": nested[:: rng.choice([1, 1, -1])],
        "step": step,
        "errors": [
            {"vcov": rng.choice(["HC0", "HC1", "HC2", "HC3"])},
            rng.choice(
                [
                    {"vcov": "NW", "lags": rng.choice([None, 0, 1, 7])},
                    {"vcov": "HC0", "cluster": clusters},
                    {"cluster": clusters},
                ]
            ),
        ],
        **correlation_case(rng),
    }


def correlation_case(rng):
    variables = rng.sample(["y", "x", "u", "log(v)", "dose", "z", "w"], rng.choice([2, 2, 2, 4]))
    return {
        "cor": "~ " + " + ".join(variables),
        "method": rng.choice(["pearson", "spearman"]),
        "level": rng.choice([0.95, 0.9, 0.99]),
    }


def rank_cases(folder):
    """Spearman's p is counted, expanded or taken from Student's t, by the number of rows."""
    rng = np.random.default_rng(0)
    a = rng.permutation(1292)
    table = pl.DataFrame({"i": np.arange(1292), "a": a, "b": rng.permutation(1292)})
    table.with_columns(c=pl.col("a") % 97 * -2000 - pl.col("i")).write_csv(folder / "ranks.csv")
    return [
        {"data": "ranks", "cor": pair, "subset": f"i < {size}", "method": "spearman", "level": 0.95}
        for size in (3, 4, 6, 9, 10, 11, 30, 1289, 1290, 1291)
        for pair in ("~ a + b", "~ b + c")
    ]


def ask_r(folder, seed, count, tables):
    rng = random.Random(seed)
    for table in range(tables):
        awkward(seed + table, rng.randint(60, 140)).write_csv(folder / f"data{table}.csv")
    cases = [random_case(rng, f"data{rng.randrange(tables)}") for _ in range(count)]
    lines = [json.dumps(case) + "\n" for case in [*cases, *rank_cases(folder)]]
    (folder / "cases.jsonl").write_text("".join(lines), "utf-8")
    subprocess.run(["Rscript", HERE / "answers.R", folder], check=True)


def answered(folder):
    """Each case, with R's answers."""
    files = (folder / name for name in ("cases.jsonl", "answers.jsonl"))
    cases, answers = (map(json.loads, file.read_text("utf-8").splitlines()) for file in files)
    return list(zip(cases, answers, strict=True))


if __name__ == "__main__":
    RECORDED.mkdir(exist_ok=True)
    ask_r(RECORDED, seed=1, count=100, tables=4)
