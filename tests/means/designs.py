"""Random experiments, and emmeans' answers for them.

To renew the committed sample: PYTHONPATH=tests python -m means.designs
"""

import json
import os
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

ANSWERS = Path(__file__).with_name("answers.jsonl")
SAMPLE = 87

# The right side of a formula, then some choices of the factors compared and of `by`.
DESIGNS = [
    ("a", "a|"),
    ("block + a", "a|"),
    ("block + a + x", "a|"),
    ("block + a * b", "a| a|b b|a a,b|"),
    ("block + a + b", "a| a|b a,b|"),
    ("a * b * c", "a| a|b,c a,b|c"),
    ("a * factor(dose)", "dose| dose|a a|dose"),
    ("a * x + b", "a| b|"),
    ("a + poly(x, 2) + log(z)", "a|"),
    ("a * (x + I(x^2)) + z:x", "a|"),
    ("a * treated + x", "a|"),
    ("a + log(price) + b", "a|"),
    ("0 + a + b + x", "a| b|"),
    ("a + b + offset(log(z))", "a|"),
    ("a / b", "a| b|a"),
    ("a / within + x", "a| within|a"),
    ("a + within + b", "a| b|"),
    ("b / block + a * b", "a| a|b b|"),
    ("a / within / c", "a|"),
    ("block + a * wet", "a|wet wet|"),
    ("a:b", "a| a|b"),
]
SLOPES = [
    ("a * x", "a|"),
    ("block + a * b * x", "a| a,b|"),
    ("a + a:x + z", "a|"),
    ("b + a * x * z", "a|"),
]
SPLIT = [
    ("block + a * b + Error(block:a)", "a| b| a|b b|a a,b|"),
    ("a * b + Error(plot)", "a| b| a|b b|a"),
    ("block + a * b * c + Error(block:a / b)", "a|c c|a b|a b|c a|b,c"),
    ("block + a * b + Error(block:a + block:b)", "a| a|b b|a"),
]
RESPONSES = ["y"] * 6 + ["log(y)", "sqrt(y)", "log10(y)", "log(y + 1)"]
TESTS = ["tukey"] * 4 + ["holm", "bonferroni", "none", "dunnett"]


def random_case(seed):
    rng = np.random.default_rng([seed, 0])

    def pick(choices):
        return choices[rng.integers(len(choices))]

    everything = DESIGNS + SLOPES + SPLIT
    design = everything[seed % len(everything)]
    of, by = (side.split(",") if side else [] for side in pick(design[1].split()).split("|"))
    response = "y" if design in SLOPES else pick(RESPONSES)
    case = {"seed": seed, "formula": f"{response} ~ {design[0]}", "of": of, "by": by}
    case |= {"test": pick(TESTS), "level": pick([0.95, 0.95, 0.9, 0.99]), "lost": 0}
    if design in SLOPES:
        case["slope"] = "x"
    if design not in SPLIT:
        case["lost"] = pick([0, 0.1, 0.3])
        case |= pick([{}, {}, {}, {"weights": "w"}])
        case |= pick([{}, {}, {}, {"contrasts": "sum"}, {"contrasts": "helmert"}])
        case |= pick([{}, {}, {}, {}, {"vcov": "HC1"}, {"cluster": "farm"}])
    if case["test"] == "dunnett" and (len(of) > 1 or "within" in of):
        case["test"] = "tukey"
    return case


def data_of(case):
    rng = np.random.default_rng([case["seed"], 1])
    sizes = {"block": rng.integers(3, 6), "a": rng.integers(2, 6), "b": rng.integers(2, 4), "c": 2}
    codes = dict(zip(sizes, np.array([*product(*map(range, sizes.values()))]).T, strict=True))
    size = len(codes["a"])
    columns = {name: [f"{name}{code}" for code in own] for name, own in codes.items()}
    within = codes["a"] * 10 + codes["b"] % (2 + codes["a"] % 2)
    plot = codes["block"] * 10 + codes["a"]
    x = rng.uniform(1, 9, size).round(2)
    y = 20 + x * (1 + codes["a"] / 5) + rng.normal(0, 1.5, size) + rng.normal(0, 1, 99)[plot]
    y += rng.normal(0, 1, (9, 9))[codes["a"], codes["b"]] + rng.normal(0, 1, 9)[codes["block"]]
    frame = pl.DataFrame(
        columns
        | {
            "y": y.round(3),
            "x": x,
            "z": rng.uniform(1, 3, size).round(2),
            "w": rng.integers(1, 5, size) * 1.0,
            "dose": np.array([0, 7.5, 30])[codes["b"]],
            "treated": 1.0 * (rng.random(size) < 0.4),
            "price": np.where(rng.random(size) < 0.3, 2.0, 5.0),
            "wet": codes["c"] > 0,
            "within": [f"w{code:02}" for code in within],
            "plot": [f"p{code:02}" for code in plot],
            "farm": [f"f{code}" for code in rng.integers(0, 14, size)],
        }
    )
    kept = rng.random(size) >= case["lost"]
    if case["lost"] > 0.2 and rng.random() < 0.5:
        kept &= (codes["a"] != 1) | (codes["b"] != 0)
    return frame.filter(kept)


def ask_r(cases):
    lines = (json.dumps(case | {"data": data_of(case).to_dict(as_series=False)}) for case in cases)
    return subprocess.run(
        ["Rscript", Path(__file__).with_name("answers.R")],
        input="\n".join(lines) + "\n",
        env=os.environ | {"LANG": "C.UTF-8"},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout


if __name__ == "__main__":
    ANSWERS.write_text(ask_r(map(random_case, range(SAMPLE))), encoding="utf-8")
