"""Seeded, unbalanced dose trials, and R's answers to them.

To renew `recorded.jsonl`, run `python -m doses.trials` in tests/.
"""

import tempfile
from pathlib import Path

import numpy as np
from strata.designs import answered, write_cases

HERE = Path(__file__).parent
RECORDED = HERE / "recorded.jsonl"


def random_case(rng):
    """Unequally spaced doses in blocks, with plots lost, a covariate and perhaps weights."""
    doses = np.sort(rng.choice(30, rng.integers(4, 7), replace=False)) * rng.choice([0.5, 10])
    block, g, dose = (each.ravel() for each in np.meshgrid(range(3), range(2), doses))
    kept = (block < 2) | (rng.random(len(dose)) < 0.6)
    x, u = rng.normal(size=len(dose)), (dose - doses.mean()) / np.ptp(doses)
    bend = rng.choice([-20, -4, 0, 15])
    y = 30 + block + x + (3 + 4 * g) * u + bend * u**2 + rng.normal(size=len(u)) * (1 + u / 2)
    data = {
        "block": np.char.add("k", block.astype(str)),
        "g": np.array(["p", "q"])[g],
        "dose": dose,
        "x": x.round(2),
        "w": rng.uniform(0.5, 2, len(u)).round(1) if rng.random() < 0.3 else np.ones(len(u)),
        "y": y.round(2),
    }
    return {
        "data": {name: values[kept].tolist() for name, values in data.items()},
        "others": str(rng.choice(["1", "block", "block + x"])),
        "by": "g" if rng.random() < 0.5 else None,
        "degree": int(rng.integers(1, 4)),
        "vcov": [None, None, "HC1", "HC3"][rng.integers(4)],
    }


def ask_r(folder, seed, count):
    rng = np.random.default_rng(seed)
    return answered(HERE / "answers.R", folder, [random_case(rng) for _ in range(count)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_cases(RECORDED, ask_r(Path(scratch), seed=1, count=24))
