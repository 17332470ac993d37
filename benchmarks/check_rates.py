"""How often check() raises a false alarm, and how often it names a planted fault."""

import numpy as np

import reta


def base(rng, n):
    """Two predictors and a factor, and three columns that have nothing to do with the response."""
    return {
        "x": rng.uniform(1, 10, n),
        "z": rng.normal(size=n),
        "g": rng.permutation(np.resize(["a", "b", "c"], n)),
        "noise": rng.normal(size=n),
        "count": rng.poisson(20, n),
        "site": rng.permutation(np.resize(["north", "south"], n)),
    }


def line(d, e):
    return 20 + 0.5 * d["x"] + e


def sorted_by(d, *names):
    order = np.lexsort([d[name] for name in reversed(names)])
    return {name: values[order] for name, values in d.items()}


def series(e, rho):
    e = e.copy()
    for i in range(1, len(e)):
        e[i] += rho * e[i - 1]
    return e


def several(d, e):
    return line(d, e) + d["z"] + (d["g"] == "b")


def moved(values, to):
    return np.append(values[:-1], to)


# Each takes the columns and standard normal errors, and gives the arguments of lm.
CORRECT = {
    "One predictor": lambda d, e: ("y ~ x", d | {"y": line(d, e)}),
    "A weak slope": lambda d, e: ("y ~ z", d | {"y": 20 + 2 * d["z"] / len(e) ** 0.5 + e}),
    "Two predictors and a factor": lambda d, e: ("y ~ x + z + g", d | {"y": several(d, e)}),
    "A skewed predictor": lambda d, e: ("y ~ v", d | {"v": (v := np.exp(d["z"])), "y": 20 + v + e}),
    "Three groups": lambda d, e: ("y ~ g", d | {"y": 20 + (d["g"] == "b") + e}),
    "A parabola": lambda d, e: ("y ~ x + I(x^2)", d | {"y": line(d, e) + 0.2 * d["x"] ** 2}),
    "Weights": lambda d, e: ("y ~ x", d | {"y": line(d, e * d["x"] / 4)}, "1 / x^2"),
    "Sorted by group and x": lambda d, e: (
        "y ~ x + z + g",
        sorted_by(d | {"y": several(d, e)}, "g", "x"),
    ),
    "Sorted by the response": lambda d, e: ("y ~ x", sorted_by(d | {"y": line(d, e)}, "y")),
}

# The verdict that must warn, or the formula that must be suggested.
PLANTED = {
    "Curve: 0.08 (x − 5.5)²": (
        "linearity",
        lambda d, e: ("y ~ x", d | {"y": line(d, e) + 0.08 * (d["x"] - 5.5) ** 2}),
    ),
    "Interaction: 0.15 x·z": (
        "linearity",
        lambda d, e: ("y ~ x + z", d | {"y": line(d, e) + 0.15 * d["x"] * d["z"]}),
    ),
    "A needed log: y = exp(0.25 x + 0.3 e)": (
        "log(y) ~ x",
        lambda d, e: ("y ~ x", d | {"y": np.exp(0.25 * d["x"] + 0.3 * e)}),
    ),
    "A group left out: a shift of 1": (
        "y ~ x + site",
        lambda d, e: ("y ~ x", d | {"y": line(d, e) + (d["site"] == "north")}),
    ),
    "A number left out: 0.5 z": (
        "y ~ x + z",
        lambda d, e: ("y ~ x", d | {"y": line(d, e) + 0.5 * d["z"]}),
    ),
    "Spread that triples along x": (
        "variance",
        lambda d, e: ("y ~ x", d | {"y": line(d, e * (1 + (d["x"] - 1) / 4.5))}),
    ),
    "Spread twice as wide in one group": (
        "variance",
        lambda d, e: ("y ~ x + g", d | {"y": line(d, e * (1 + (d["g"] == "b")))}),
    ),
    "Skewed errors: exp(0.4 e)": (
        "normality",
        lambda d, e: ("y ~ x", d | {"y": line(d, np.exp(0.4 * e))}),
    ),
    "Heavy tails: sinh(e)": ("normality", lambda d, e: ("y ~ x", d | {"y": line(d, np.sinh(e))})),
    "Serial correlation of 0.3": (
        "independence",
        lambda d, e: ("y ~ x", d | {"y": line(d, series(e, 0.3))}),
    ),
    "Serial correlation of 0.7 about a trend": (
        "independence",
        lambda d, e: ("y ~ t", d | {"t": (t := np.arange(len(e))), "y": t / 50 + series(e, 0.7)}),
    ),
    "An outlier at 6": ("outliers", lambda d, e: ("y ~ x", d | {"y": line(d, moved(e, 6))})),
    "A row at x = 40, 5 off the line": (
        "influence",
        lambda d, e: ("y ~ x", (d := d | {"x": moved(d["x"], 40)}) | {"y": line(d, moved(e, 5))}),
    ),
    "Predictors correlated at 0.97": (
        "collinearity",
        lambda d, e: ("y ~ x + v", d | {"v": d["x"] + 0.65 * d["z"], "y": line(d, e)}),
    ),
}

# A term is missing and the file is sorted by it, but the errors are independent.
SORTED = {
    "A curve, sorted by x": lambda d, e: (
        "y ~ x",
        sorted_by(d | {"y": line(d, e) + 0.2 * (d["x"] - 5.5) ** 2}, "x"),
    ),
    "A group left out, sorted by it": lambda d, e: (
        "y ~ x",
        sorted_by(d | {"y": line(d, e) + 2 * (d["site"] == "north")}, "site"),
    ),
}


def checks(make, n, runs):
    for seed in range(runs):
        rng = np.random.default_rng([n, seed])
        formula, data, *weights = make(base(rng, n), rng.normal(size=n))
        yield reta.lm(formula, data, weights=next(iter(weights), None)).check()


def names(check, fault):
    warned = [each.assumption for each in check.verdicts if each.status == "warning"]
    return fault in warned or fault in check.suggestions


def alarm_rate(make, n, runs):
    """Any warning or any suggestion counts."""
    return np.mean([not each.ok or bool(each.suggestions) for each in checks(make, n, runs)])


def naming_rate(make, fault, n, runs):
    return np.mean([names(each, fault) for each in checks(make, n, runs)])


def show(*cells):
    print("|", " | ".join(c if isinstance(c, str) else f"{c:.1%}" for c in cells), "|", flush=True)


def main(runs=500):
    """A fifth as many runs at the largest size."""
    sizes = {30: runs, 300: runs, 30_000: runs // 5}
    show("Correct model", *(f"n = {n:,}" for n in sizes))
    show("---", *["--:"] * len(sizes))
    for title, make in CORRECT.items():
        show(title, *(alarm_rate(make, n, count) for n, count in sizes.items()))
    for heading, cases in (
        ("Planted fault", PLANTED),
        ("Sorted file", {title: ("independence", make) for title, make in SORTED.items()}),
    ):
        print()
        show(heading, "Named by", "n = 30", "n = 300")
        show("---", "---", "--:", "--:")
        for title, (fault, make) in cases.items():
            show(title, f"`{fault}`", *(naming_rate(make, fault, n, runs) for n in (30, 300)))
