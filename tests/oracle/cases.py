"""The models that are compared with R: a fixed list, and a seeded generator of more."""

import random
from datetime import date, timedelta

import polars as pl

CITIES = ["a", "A", "Água", "bauru", "Curitiba"]
SIZES = ["small", "medium", "large", "unused"]

FORMULAS = """
y ~ x
y ~ 1
y ~ 0
y ~ x - 1
y ~ 0 + g
y ~ 0 + x + g
y ~ 0 + x:g + h
y ~ 0 + g * h
y ~ x + z + u
y ~ g + x
y ~ x * g
y ~ g * x * h
y ~ x:g
y ~ g/x
y ~ h/g
y ~ g:h
y ~ x + z %in% g
y ~ (x + z + h)^2
y ~ (x + z + u)^3 - x:z
y ~ x * z - x
y ~ (x + z):(g + h)
y ~ . - many - day - w - g - m - f
y ~ many
y ~ x * many
y ~ many + g + x
y ~ 0 + many + x
y ~ many:x
y ~ many * h
y ~ f
y ~ b
y ~ b * x
y ~ 0 + b
y ~ m + x
m ~ x + g
y ~ x + m - m
y ~ x + I(2 * x) + z
y ~ x + z + I(x + z) + u
y ~ g + I(g == "Água")
y ~ x + I(x^2) + I(x^3)
y ~ I(x * z) + I(-x^2) + I(2^-u)
y ~ I(x > 0) + I(z <= 0 & u > 2)
y ~ I((x + 1)/u) + I(k %% 3) + I(k %/% 2)
log(u) ~ log(u + k) + sqrt(k) + abs(x)
I(y/u) ~ log2(u) + log10(k) + log1p(u) + exp(x)
y ~ log(u, base = 3) + sin(x) + cos(2 * pi * z) + tan(x/9)
I(y > 0) ~ x
y ~ factor(k)
y ~ as.factor(k) * x
y ~ factor(k, levels = c(3, 1, 2, 4, 5))
y ~ factor(h, levels = c("M", "F"), labels = c("man", "woman"))
y ~ factor(k, levels = c(1, 2, 3))
y ~ relevel(factor(g), ref = "bauru")
y ~ relevel(f, "large") + x
y ~ ordered(k)
y ~ ordered(f) * x
y ~ ordered(many)
y ~ as.numeric(f) + as.numeric(b)
y ~ cut(x, 3)
y ~ cut(u, c(0, 2, 4, Inf)) + cut(x, c(-Inf, 0, Inf))
y ~ cut(u, breaks = c(1, 2, 3, 4), right = FALSE)
y ~ ifelse(x > 0, z, 0) + ifelse(k > 2, "high", "low")
y ~ pmin(x, 0) + pmax(x - 0.5, 0, z)
y ~ I(g %in% c("a", "bauru")) + I(k %in% 2:3)
y ~ poly(x, 3)
y ~ poly(x, 1) + poly(z, 2) * h
y ~ poly(x, 3, raw = TRUE)
y ~ poly(x, 2):poly(z, 2)
y ~ scale(x) + scale(m)
scale(y) ~ scale(x, scale = FALSE) * g
y ~ ns(x, 3)
y ~ ns(u, knots = c(2, 3)) + h
y ~ bs(x, df = 5)
y ~ bs(u, degree = 2, knots = 3) * h
y ~ I(x - mean(x)) + I(z/sd(z)) + I(u > median(u))
y ~ I((x - min(x))/(max(x) - min(x)))
y ~ x + offset(z)
y ~ offset(log(u)) + offset(2 * z) + g
y ~ 0 + x + offset(z)
y ~ day + x
y ~ `área total` * h + Sepal.Length
`área total` ~ log(Sepal.Length)
""".strip().splitlines()

WITH_OPTIONS = [
    {"formula": "y ~ x + g", "weights": "u"},
    {"formula": "y ~ x * h", "weights": "w"},
    {"formula": "y ~ 0 + x", "weights": "1/u^2"},
    {"formula": "y ~ many + x + offset(z)", "weights": "w"},
    {"formula": "y ~ x", "weights": "abs(m)"},
    {"formula": "y ~ x + g", "subset": 'g != "a" & k > 1'},
    {"formula": "y ~ poly(x, 2)", "subset": "m > -0.5"},
    {"formula": "y ~ g * h", "contrasts": {"g": "sum", "h": "helmert"}},
    {"formula": "y ~ x * f", "contrasts": {"f": "poly"}},
    {"formula": "y ~ many * x + g", "contrasts": {"many": "sum", "g": "helmert"}},
    {"formula": "y ~ ordered(k)", "contrasts": {"ordered(k)": "treatment"}},
    *({"formula": "y ~ x", "rows": rows} for rows in (2, 3, 5, 7, 8)),
    {"formula": "y ~ x + z + u + k", "rows": 3},
    {"formula": "y ~ m", "weights": "w", "rows": 8},
]

# The spellings of textbooks and forums.
IDIOMS = [
    *(
        {"formula": formula}
        for formula in """
y ~ I(x^2L) + poly(z, 2L) + I(u*1e3) + I(k * 0.50) + I(h=='M')
y ~ poly(x, 2, raw = 1) + cut(u, 3, right = 0) + base::log(k)
y ~ poly(x, z, degree = 2)
y ~ poly(x, z, u, degree = 2, raw = TRUE) + h
y ~ relevel(factor(k - 1), ref = 2) + relevel(f, 3)
y ~ relevel(relevel(factor(k), "3"), "5")
y ~ interaction(h, b) + x
y ~ interaction(f, k > 2, gaps, drop = TRUE, sep = "_")
y ~ cut(x, quantile(x), include.lowest = TRUE)
y ~ cut(u, seq(0, 5, by = 1.25)) + cut(z, quantile(z, seq(0, 1, length.out = 3)))
y ~ ns(x, knots = quantile(x, c(1, 2)/3), Boundary.knots = range(x))
y ~ I(x/var(x)) + I(u/sum(u)) + c(scale(z)) + as.integer(u) + as.integer(f)
y ~ asinh(x) + qlogis(u/6) + is.finite(m)
y ~ round(round(u * 20)/20, 1) + round(x, 2) + round(`área total`, -1)
y ~ I(gaps %in% c("p", NA)) + I(m %in% NA) + I(b %in% 1)
y ~ cut(day, as.Date(c("1970-01-01", "1972-01-01", "1974-01-01", "1976-01-01")))
""".strip().splitlines()
    ),
    {"formula": "y ~ x", "subset": "11:50"},
    {"formula": "y ~ m + g", "subset": "-c(6, 16)"},
    {"formula": "y ~ x", "subset": "x < quantile(x, 0.9)"},
]

_NUMBERS = [
    "x",
    "z",
    "u",
    "k",
    "m",
    "day",
    "log(u)",
    "sqrt(u)",
    "I(x^2)",
    "I(x*z)",
    "poly(z,2)",
    "poly(u,2,raw=TRUE)",
    "scale(z)",
    "ns(x,2)",
    "bs(u,4)",
    "pmax(z,0)",
    "I(x+z)",
    "exp(x/2)",
    "`área\x00total`",
    "as.numeric(f)",
]
_FACTORS = [
    "g",
    "h",
    "f",
    "b",
    "many",
    "gaps",
    "factor(k)",
    "ordered(f)",
    "cut(u,2)",
    "I(x>0)",
    "relevel(f,'medium')",
]


def fixed_cases():
    cases = [{"formula": formula} for formula in FORMULAS] + WITH_OPTIONS + IDIOMS
    return [{"seed": seed, "rows": 60} | case for seed, case in enumerate(cases)]


def random_case(seed):
    draw = random.Random(f"model {seed}")
    names = draw.sample(_NUMBERS, draw.randint(1, 3)) + draw.sample(_FACTORS, draw.randint(0, 3))
    names = [name.replace("\0", " ") for name in names]

    def piece():
        a, b, c = (draw.choice(names) for _ in range(3))
        shapes = [a, a, a, f"{a}:{b}", f"{a}*{b}", f"{a}/{b}", f"{a} %in% {b}", f"({a} + {b}):{c}"]
        return draw.choice(shapes + [f"({a} + {b} + {c})^2"] * (len({a, b, c}) > 1))

    right = " + ".join(piece() for _ in range(draw.randint(1, 3)))
    right += draw.choice(["", "", "", "", " - 1", " + 0", " + offset(z)", f" - {names[0]}"])
    case = {"formula": f"{draw.choice(['y', 'y', 'log(abs(y))'])} ~ {right}"}
    case |= {"seed": seed, "rows": draw.choice([40, 80, 150])}
    if draw.random() < 0.3:
        case["weights"] = draw.choice(["w", "u", "1/k"])
    if draw.random() < 0.2:
        case["subset"] = draw.choice(["k != 2", "m > -1", "g != 'A'"])
    return case


def data_of(case):
    """Rounded as typed data is, with missing cells, rare levels and weights of zero."""
    draw, rows = random.Random(f"data {case['seed']}"), range(case["rows"])

    def normal():
        return [round(draw.gauss(0, 1), 3) for _ in rows]

    def among(values, weights=None):
        return draw.choices(values, weights, k=len(rows))

    x, z, g = normal(), normal(), among(CITIES, [3, 3, 3, 3, 1])
    columns = {
        # With few decimals a group's mean can fall on a tie, which noise then rounds either way.
        "y": [round(draw.gauss(1 + x[i] - z[i] / 2 + len(g[i]) / 4, 1), 9) for i in rows],
        "x": x,
        "z": z,
        "u": [round(draw.uniform(0.5, 5), 3) for _ in rows],
        "k": among(range(1, 6)),
        "m": [value if draw.random() > 0.1 else None for value in normal()],
        "w": among([0.0, 0.5, 1.0, 2.0, 3.5], [1, 3, 3, 3, 3]),
        "g": g,
        "h": among("FM"),
        "many": among([f"m{i}" for i in range(1, 12)]),
        "f": pl.Series(among(SIZES[:3]), dtype=pl.Enum(SIZES)),
        "b": among([True, False]),
        "day": [date(1970, 1, 1) + timedelta(draw.randrange(2000)) for _ in rows],
        "área total": [round(draw.uniform(20, 200), 1) for _ in rows],
        "Sepal.Length": [round(draw.uniform(4, 8), 1) for _ in rows],
    }
    if "gaps" in case["formula"]:
        columns["gaps"] = among(["p", "q", "r", None], [4, 4, 1, 1])
    return pl.DataFrame(columns)
