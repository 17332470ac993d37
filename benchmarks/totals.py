"""How often the search for totals fires on honest tables, and how often it finds planted ones."""

from collections import Counter

import numpy as np

from reta.reader.locating.figures import Figures
from reta.reader.locating.summaries import find_summaries

SIZES = (3, 4, 5, 6, 8, 12, 20, 50, 200)


def kinds(random):
    """Each draws a table of n rows and k columns."""

    def sizes(n, k):
        people = 500 * (1 + random.pareto(1, (n, 1)))
        return (people * random.lognormal(0, 0.2, (n, k))).round()

    def doses(n, k):
        x = np.arange(n)[:, None] * random.choice([1, 2.5, 10])
        return np.hstack([x, (x * random.uniform(1, 3) + random.normal(0, 0.3, (n, k))).round(1)])

    return {
        "zeros and ones": lambda n, k: random.integers(0, 2, (n, k)),
        "small integers, -3 to 3": lambda n, k: random.integers(-3, 4, (n, k)),
        "Likert scales": lambda n, k: random.integers(1, 6, (n, k)),
        "counts": lambda n, k: random.negative_binomial(1, 0.2, (n, k)),
        "measurements": lambda n, k: random.normal(50, 10, (n, k)).round(1),
        "deviations from zero": lambda n, k: random.normal(0, 1, (n, k)).round(2),
        "round salaries": lambda n, k: random.lognormal(8, 0.8, (n, k)).round(-2),
        "skewed populations": sizes,
        "the same, largest first": lambda n, k: -np.sort(-sizes(n, k), axis=0),
        "doses in order": doses,
    }


def outcome(values, last=None):
    """The number of rows left, or None for a stop. `last` labels a closing row of sums."""
    if last:
        values = np.vstack([values, values.sum(axis=0).round(8)])
    size = len(values)
    labels, unmarked = np.zeros(size, np.int64), np.zeros((3, size), np.bool_)
    labels[-1] = last == "Total"
    counts = np.ones(values.shape, np.int64)
    found = find_summaries(
        Figures(values.astype(float), counts, np.arange(size), labels, *unmarked)
    )
    if not found:
        return size
    return np.setdiff1d(range(found.end or size), found.rows).size if found.is_decisive else None


def main(tables=500):
    random = np.random.default_rng(0)
    print(f"{tables} tables of each kind, of 3 to 200 rows and 1 to 6 columns of numbers.")
    print(f"{'':26}{'honest':^16}{'sums named Total':^24}{'sums under any name':^24}")
    print(f"{'':26}{'lost':>8}{'stopped':>8}" + f"{'left out':>9}{'stopped':>8}{'kept':>7}" * 2)
    for name, draw in kinds(random).items():
        seen = Counter()
        for number in range(tables):
            n = random.choice(SIZES)
            values = draw(n, random.integers(1, 7))
            for last in (None, "Total", "Sul") if number % 5 == 0 else (None,):
                seen[last, {n: "clean", None: "stopped"}.get(outcome(values, last), "other")] += 1
        line = f"{name:26}{seen[None, 'other']:8}{seen[None, 'stopped']:8}"
        for last in ("Total", "Sul"):
            shares = (5 * seen[last, way] / tables for way in ("clean", "stopped", "other"))
            line += "{:9.0%}{:8.0%}{:7.0%}".format(*shares)
        print(line, flush=True)


if __name__ == "__main__":
    main()
