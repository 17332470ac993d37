"""How often check() gives each headline, for correct models and for planted faults."""

import numpy as np

import reta

SIZES = (15, 30, 100)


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
    "Five doses, replicated": lambda d, e: (
        "y ~ x",
        (d := d | {"x": np.resize([0.0, 2, 4, 6, 8], len(e))}) | {"y": line(d, e)},
    ),
    "Blocks of five treatments": lambda d, e: (
        "y ~ factor(block) + factor(t)",
        d
        | {
            "block": (i := np.arange(len(e))) // 5 % 40,
            "t": i % 5,
            "y": 20 + i % 5 + i // 5 % 2 + e,
        },
    ),
    "Weights": lambda d, e: ("y ~ x", d | {"y": line(d, e * d["x"] / 4)}, "1 / x^2"),
    "Sorted by group and x": lambda d, e: (
        "y ~ x + z + g",
        sorted_by(d | {"y": several(d, e)}, "g", "x"),
    ),
    "Sorted by the response": lambda d, e: ("y ~ x", sorted_by(d | {"y": line(d, e)}, "y")),
}


def adding(formula):
    """The F test of the model against a larger one."""
    return lambda model, _check: model.anova(model.update(formula)).table["p"][1]


def formal(name):
    return lambda _model, check: check.table.filter(test=name)["p"].item()


# The verdict that must warn or the formula that must be suggested, and the single test aimed at it.
PLANTED = {
    "Curve: 0.08 (x − 5.5)²": (
        "linearity",
        adding("y ~ x + I(x^2)"),
        lambda d, e: ("y ~ x", d | {"y": line(d, e) + 0.08 * (d["x"] - 5.5) ** 2}),
    ),
    "Interaction: 0.15 x·z": (
        "linearity",
        adding("y ~ x * z"),
        lambda d, e: ("y ~ x + z", d | {"y": line(d, e) + 0.15 * d["x"] * d["z"]}),
    ),
    "A needed log: y = exp(0.25 x + 0.3 e)": (
        "log(y) ~ x",
        adding("y ~ x + I(x^2)"),
        lambda d, e: ("y ~ x", d | {"y": np.exp(0.25 * d["x"] + 0.3 * e)}),
    ),
    "Lack of fit among five doses": (
        "linearity",
        lambda model, _check: model.lack_of_fit().p,
        lambda d, e: (
            "y ~ x",
            (d := d | {"x": np.resize([0.0, 2, 4, 6, 8], len(e))})
            | {"y": line(d, e) + (d["x"] == 2)},
        ),
    ),
    "A group left out: a shift of 1": (
        "y ~ x + site",
        adding("y ~ x + site"),
        lambda d, e: ("y ~ x", d | {"y": line(d, e) + (d["site"] == "north")}),
    ),
    "A number left out: 0.5 z": (
        "y ~ x + z",
        adding("y ~ x + z"),
        lambda d, e: ("y ~ x", d | {"y": line(d, e) + 0.5 * d["z"]}),
    ),
    "Spread that triples along x": (
        "variance",
        formal("breusch_pagan"),
        lambda d, e: ("y ~ x", d | {"y": line(d, e * (1 + (d["x"] - 1) / 4.5))}),
    ),
    "Spread twice as wide in one group": (
        "variance",
        formal("bartlett"),
        lambda d, e: ("y ~ x + g", d | {"y": line(d, e * (1 + (d["g"] == "b")))}),
    ),
    "Skewed errors: exp(0.4 e)": (
        "normality",
        formal("shapiro_wilk"),
        lambda d, e: ("y ~ x", d | {"y": line(d, np.exp(0.4 * e))}),
    ),
    "Heavy tails: sinh(e)": (
        "normality",
        formal("shapiro_wilk"),
        lambda d, e: ("y ~ x", d | {"y": line(d, np.sinh(e))}),
    ),
    "Serial correlation of 0.3": (
        "independence",
        formal("durbin_watson"),
        lambda d, e: ("y ~ x", d | {"y": line(d, series(e, 0.3))}),
    ),
    "Serial correlation of 0.7 about a trend": (
        "independence",
        formal("durbin_watson"),
        lambda d, e: ("y ~ t", d | {"t": (t := np.arange(len(e))), "y": t / 50 + series(e, 0.7)}),
    ),
    "An outlier at 6": (
        "outliers",
        formal("outlier"),
        lambda d, e: ("y ~ x", d | {"y": line(d, moved(e, 6))}),
    ),
    "A row at x = 40, 5 off the line": (
        "influence",
        formal("outlier"),
        lambda d, e: ("y ~ x", (d := d | {"x": moved(d["x"], 40)}) | {"y": line(d, moved(e, 5))}),
    ),
    "Predictors correlated at 0.97": (
        "collinearity",
        None,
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


def models(make, n, runs):
    for seed in range(runs):
        rng = np.random.default_rng([n, seed])
        formula, data, *weights = make(base(rng, n), rng.normal(size=n))
        yield reta.lm(formula, data, weights=next(iter(weights), None))


def checks(make, n, runs):
    return (model.check() for model in models(make, n, runs))


def names(check, fault):
    warned = [each.assumption for each in check.verdicts if each.status == "warning"]
    return fault in warned or fault in check.suggestions


def naming_rate(make, fault, n, runs):
    return np.mean([names(each, fault) for each in checks(make, n, runs)])


def headline_rates(make, n, runs):
    """Of a warning, and of nothing found."""
    statuses = np.array([each.status for each in checks(make, n, runs)])
    return np.mean(statuses == "warning"), np.mean(statuses == "ok")


def miss_rates(make, aimed, n, runs):
    """How often check() finds nothing, and how often the aimed test at 5% does."""
    pairs = ((model, model.check()) for model in models(make, n, runs))
    return np.mean([(c.status == "ok", not aimed(m, c) < 0.05) for m, c in pairs], axis=0)


def show(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def pair(rates):
    return " / ".join(f"{100 * rate:.0f}" for rate in rates)


def heading(title, columns):
    print()
    show(title, *columns)
    show("---", *["--:"] * len(columns))


def main(runs=500):
    """A tenth as many runs at the largest size. Rates are percentages."""
    sizes = dict.fromkeys(SIZES, runs) | {30_000: runs // 10}
    heading("Correct model: warning / nothing found", [f"n = {n:,}" for n in sizes])
    for title, make in CORRECT.items():
        show(title, *(pair(headline_rates(make, n, count)) for n, count in sizes.items()))
    columns = [*(f"n = {n}" for n in SIZES), "Named at n = 300"]
    heading("Planted fault: nothing found by check() / by the aimed test", columns)
    for title, (fault, aimed, make) in PLANTED.items():
        missed = (pair(miss_rates(make, aimed, n, runs)) if aimed else "" for n in SIZES)
        show(title, *missed, pair([naming_rate(make, fault, 300, runs // 5)]))
    heading("Sorted file: taken for serial correlation", ["n = 30", "n = 300"])
    for title, make in SORTED.items():
        show(title, *(pair([naming_rate(make, "independence", n, runs // 5)]) for n in (30, 300)))
