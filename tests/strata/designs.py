"""Seeded designs with Error(), and R's answers to them. Run this file to renew `recorded.jsonl`."""

import json
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
RECORDED = HERE / "recorded.jsonl"
# The right side, and the factors that are crossed to lay the design out.
LAYOUTS = [
    ("block + a * b + Error(block:a)", "block a b"),
    ("a * b + Error(block/a)", "block a b"),
    ("block + a * b + Error(block/a)", "block a b"),
    ("a * b + Error(block:a)", "block a b"),
    ("a * b + Error(block/(a + b))", "block a b"),
    ("block + a * b + Error(block/(a + b))", "block a b"),
    ("a * b + Error(block/(a * b))", "block a b"),
    ("a * b + Error(subject/b)", "block a b"),
    ("a * b + Error(subject)", "block a b"),
    ("b + Error(block/b)", "block b"),
    ("a * b * c + Error(block/a/b)", "block a b c"),
    ("block + a * b * c + Error(block:a/b)", "block a b c"),
    ("block + a * b * c + Error(block:a:c)", "block a b c"),
    ("block + a * b * c + Error(block:a)", "block a b c"),
    ("a * b * c + Error(subject/(b * c))", "block a b c"),
    ("a * b + Error(block/a/b)", "block a b c"),  # c is then a sample within each subplot
    ("a + b + Error(block/a)", "block a b"),
    ("age + a * b + Error(subject)", "block a b"),
]


def random_case(rng, right, crossed):
    """The levels of a and b are doses. The rows are in any order."""
    levels = {
        "block": [f"k{i}" for i in range(rng.integers(3, 5))],
        "a": sorted(rng.choice(20, rng.integers(2, 5), replace=False).tolist()),
        "b": sorted((5 * rng.choice(20, rng.integers(3, 6), replace=False)).tolist()),
        "c": ["p", "q"],
    }
    names = crossed.split()
    rows = list(product(*(levels[name] for name in names)))
    rng.shuffle(rows)
    data = {name: [row[place] for row in rows] for place, name in enumerate(names)}

    def by(*some):
        keys = [str(key) for key in zip(*(data[n] for n in some if n in data), strict=True)]
        return rng.normal(size=len(rows))[np.unique(keys, return_inverse=True)[1]]

    y = 50 + 2 * by("block") + 2 * by("block", "a") + by("block", "b") + 3 * by("b") + by("a", "b")
    data["y"] = (y + rng.normal(size=len(rows))).round(4).tolist()  # fewer digits make ties
    if "subject" in right:
        data["subject"] = [f"{k}-{a}" for k, a in zip(data["block"], data["a"], strict=True)]
        data["age"] = (30 + 5 * by("block", "a")).round(1).tolist()
    return {"formula": f"y ~ {right}", "data": data}


def close(found, expected):
    found, expected = np.array(found, float), np.array(expected, float)
    np.testing.assert_allclose(found, expected.reshape(found.shape), rtol=1e-8, atol=1e-10)


def write_cases(path, cases):
    lines = (json.dumps(case, separators=(",", ":")) + "\n" for case in cases)
    path.write_text("".join(lines), "utf-8")


def read_cases(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def answered(script, folder, cases):
    """Each case, with the answers of an R script under "r"."""
    asked, answers = folder / "cases.jsonl", folder / "answers.jsonl"
    write_cases(asked, cases)
    subprocess.run(["Rscript", script, asked, answers], check=True)
    return [case | {"r": r} for case, r in zip(cases, read_cases(answers), strict=True)]


def ask_r(folder, seed, count):
    rng = np.random.default_rng(seed)
    cases = [random_case(rng, *LAYOUTS[i % len(LAYOUTS)]) for i in range(count)]
    return answered(HERE / "answers.R", folder, cases)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_cases(RECORDED, ask_r(Path(scratch), seed=1, count=len(LAYOUTS)))
