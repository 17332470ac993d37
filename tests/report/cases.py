"""Models whose closing code must give their numbers. Each writes what it needs in the folder."""

import datetime as dt
import gzip
from pathlib import Path

import numpy as np
import polars as pl

import reta

RANDOM = np.random.default_rng(6)
N = 40
X = RANDOM.uniform(1, 9, N).round(2)
TABLE = pl.DataFrame(
    {
        "y": (3 * X**1.3 * RANDOM.lognormal(0, 0.1, N)).round(3),
        "x": X,
        "z": [None if at in (3, 17) else round(z, 2) for at, z in enumerate(RANDOM.normal(size=N))],
        "g": np.resize(["Média", "alta", "Baixa", "Ótima"], N),
        "k": RANDOM.choice([4, 6, 8], N),
        "w": np.resize([1.0, 2, 0, 0.5, 3], N),
        "big": RANDOM.integers(60_000, 90_000, N),
        "ok": RANDOM.random(N) > 0.5,
        "month": [dt.date(2024, 1 + at % 3, 1) for at in range(N)],
        "day": [dt.date(2024, 1, 1) + dt.timedelta(7 * at) for at in range(N)],
    }
)
ORDERED = TABLE.with_columns(pl.col("g").cast(pl.Enum(["Baixa", "Média", "alta", "Ótima", "none"])))
NASTY = ['<script>"x"</script>', "a`b\\ # $y_1'", "=1+1); stop('ran')", "m² {x}"]
UNTIDY = ["a ", "a", "e\u0301", "é"]
CASES = {}
PLAIN = {"gzip", "hundreds of levels", "step", "one column"}  # R reads these files itself


def case(name):
    return lambda make: CASES.setdefault(name, make)


def on_table(name, formula, fit=reta.lm, **options):
    PLAIN.add(name)

    @case(name)
    def make():
        TABLE.write_csv("table.csv")
        return fit(formula, "table.csv", **options)


def on_text(name, text, formula="y ~ x", encoding="utf-8", **options):
    @case(name)
    def make():
        Path("in.csv").write_bytes(text.encode(encoding))
        return reta.lm(formula, "in.csv", **options)


def lines(row, count=12):
    return "".join(row(at, x, y) + "\n" for at, (y, x) in enumerate(TABLE["y", "x"].rows()[:count]))


def comma(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


on_table("loose names", "Y ~ X * G")
on_table("dot", "y ~ . - z - day - big")
on_table("weights and subset", "y ~ x + g", weights="w / x", subset="g != 'alta' & z > -1")
on_table("contrasts", "y ~ g + factor(k) + ok", contrasts={"g": "sum", "k": "helmert"})
on_table("all contrasts", "y ~ g * x", contrasts="sum")
on_table("splines", "y ~ ns(x, 3) + splines::bs(z, df = 4)")
on_table("gaps in learners", "y ~ poly(z, 2) + I((x - mean(z))^2) + scale(x)")
on_table("summaries of gaps", "y ~ I(z > quantile(z, 0.3)) + I(x / var(z, na.rm = FALSE))")
on_table("dates as levels", "y ~ relevel(factor(month), '2024-02-01')")
on_table("cut dates", "y ~ cut(day, as.Date(c('2024-01-01', '2024-04-01', '2025-01-01')))")
on_table("interaction", "y ~ interaction(g, ok)")
on_table("relevel", "y ~ relevel(g, 'Média') + relevel(factor(k), ref = 2)")
on_table("text in functions", "y ~ ifelse(x > 5, g, 'Zero') + as.numeric(factor(g))")
on_table("text in order", "y ~ g + cut(x, 3)", subset="g > 'alta'")
on_table("dates", "y ~ poly(day, 2)", subset="day >= '2024-02-01' & k != '4'")
on_table("whole numbers that overflow", "y ~ I(big * big * k)")
on_table("offset, no intercept", "log(y) ~ 0 + g + offset(log(x))")
on_table("aliased", "y ~ x + I(2 * x)")
on_table("badly scaled", "y ~ I(x + 1e8)")
on_table("mean alone", "y ~ 1")
on_table("power", "y ~ x", reta.curve, form="power")
on_table("polynomial", "y ~ x", reta.curve, form="polynomial", degree=3, subset="k > 4")
on_table("power by nls", "y ~ x", reta.curve, form="power", method="nls", weights="1 / x")
on_table("exponential by nls", "y ~ I(x + 100)", reta.curve, form="exponential", method="nls")

MONEY = lines(lambda at, x, y: f"{'AÉ'[at % 2]};{comma(x)}%;R$ {comma(y * 900)}")
on_text(
    "money",
    f"Relatório\n\ngrupo;taxa média;preço\n{MONEY}\nFonte: O'Brien #1\n",
    "preco ~ `taxa media` + grupo",
    "cp1252",
)
on_text(
    "utf-16",
    "y\tx\tç\n" + lines(lambda at, x, y: f"{y}\t{x}\t{'aã'[at % 2]}"),
    "y ~ x + ç",
    "utf-16",
)
on_text("no header", lines(lambda at, x, y: f" {x}   {y}"), "V2 ~ V1")
on_text("one column", "y\n" + lines(lambda at, x, y: str(y)), "y ~ 1")
on_text("units", "x,y\n(cm),(kg)\n" + lines(lambda at, x, y: f"{x},{y}"))
on_text(
    "asides",
    "x,y\n" + lines(lambda at, x, y: f"{x},{y}" + {2: "\n# é", 5: "\n\n,"}.get(at, "")),
    encoding="cp1252",
)
on_text("lines in a cell", "n,x,y\n" + lines(lambda at, x, y: f'"a\n""b""",{x},{y}') + "Total,,\n")
on_text("inches", "n,x,y\n" + lines(lambda at, x, y: f'{at}" pipe,{x},{y}'))
on_text("inches and quotes", "n,x,y\n" + lines(lambda at, x, y: f'{at}" pipe,"{x}",{y}'))
on_text(
    "missing words",
    "x,y,g\n"
    + lines(
        lambda at, x, y: f"{ {1: 'ND', 4: '-999.0'}.get(at, x) },{y},{['ND', 'b', 'b', ''][at % 4]}"
    ),
    "y ~ x + g",
    na=-999,
)
on_text(
    "dashes",
    "x;y\n" + lines(lambda at, x, y: f"{'-' if at == 2 else comma(x)};−{comma(y)}"),
    dash="zero",
)
on_text("levels T and F", "g,y\n" + lines(lambda at, x, y: f"{'TF'[at % 2]},{y}"), "y ~ g")
on_text(
    "verdadeiro",
    "g;y\n" + lines(lambda at, x, y: f"{['VERDADEIRO', 'falso'][at % 2]};{comma(y)}"),
    "y ~ g",
)
on_text(
    "padded levels",
    "g, y\n" + lines(lambda at, x, y: f'"{UNTIDY[at % 4]}", {y}'),
    "y ~ g",
)
on_text(
    "day first", "x;y\n" + lines(lambda at, x, y: f"{2 * at + 1:02}/03/2024 10:{at:02};{comma(y)}")
)
on_text("row names", '"x" "y"\n' + lines(lambda at, x, y: f'"r{at}" {x} {y}'))


def plain(name, *arguments):
    PLAIN.add(name)
    on_text(name, *arguments)


SAVED_BY_EXCEL = "região;x;peso (kg)\r\n" + lines(
    lambda at, x, y: f"{['Sul', 'São José', ''][at % 3]};{comma(x)};{comma(y)}\r"
)
plain("cp1252", SAVED_BY_EXCEL, "`peso (kg)` ~ x + região", "cp1252")
plain("byte order mark", SAVED_BY_EXCEL, "`peso (kg)` ~ x + região", "utf-8-sig")
plain("tabs", "x\ty\n" + lines(lambda at, x, y: f"{comma(x)}\t{comma(y)}") + "\n")
plain(
    "written by R",
    '"","x","y","g"\n' + lines(lambda at, x, y: f'"{at}",{x if at else "NA"},{y},"d\'{at % 2}, #"'),
    "y ~ x + g",
)
on_text("an unnamed column", ",x 1,y\n" + lines(lambda at, x, y: f"{at},{x},{y}"), "y ~ `x 1`")
on_text("total", "n,x,y\n" + lines(lambda at, x, y: f"a,{x},{y}") + "Total,60,300\n", totals="drop")
on_text("thousands", "x;y\n" + lines(lambda at, x, y: f"{at + 1}.250;{comma(y)}"))
on_text("backslashes", "n,x,y\n" + lines(lambda at, x, y: f'"a\\",{x},{y}'))
on_text(
    "a copy with times",
    "x;y;g\n" + lines(lambda at, x, y: f"13/03/2024 10:{at:02};{comma(y)};{'aé'[at % 2]}") * 80,
    "y ~ I(x - 19795) + g",
)


@case("a copy of stored types")
def _():
    clock = pl.time(pl.col("k"), pl.col("big") % 60).alias("clock")
    pl.concat([ORDERED] * 30).with_columns(
        pl.col("x").cast(pl.Float32), clock, wait=pl.duration(seconds="big")
    ).write_parquet("table.parquet")
    return reta.lm("y ~ x + g + ok + day + clock + wait", "table.parquet")


def nasty_table():
    levels = np.resize(NASTY, N)
    return pl.DataFrame(dict(zip(NASTY, [TABLE["y"], X, levels, TABLE["big"]], strict=True)))


def nasty_model(data):
    y, x, g, _w = ("`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`" for name in NASTY)
    return reta.lm(f"{y} ~ {x} + {g}", data, weights=NASTY[3], contrasts={NASTY[2]: "sum"})


@case("nasty names in a file")
def _():
    nasty_table().write_csv("it's `a` #1.csv")
    return nasty_model("it's `a` #1.csv")


@case("nasty names in memory")
def _():
    return nasty_model(nasty_table())


@case("hundreds of levels")
def _():
    towns = [f"{'aÁbB'[at % 4]}{at % 200}" for at in range(600)]
    pl.DataFrame({"y": RANDOM.normal(size=600), "town": towns}).write_csv("towns.csv")
    return reta.lm("y ~ town", "towns.csv")


@case("memory")
def _():
    return reta.lm("y ~ z + g + ok + day", ORDERED, subset="g > 'Baixa'")


@case("arrays as weights and subset")
def _():
    TABLE["y", "x", "k"].write_csv("table.csv")
    return reta.lm("y ~ .", "table.csv", weights=X, subset=X > 2)


@case("a frame edited after reading")
def _():
    TABLE.write_csv("table.csv")
    frame = reta.read("table.csv")
    frame[0, "y"] = 100.0
    return reta.lm("y ~ x", frame)


@case("example")
def _():
    return reta.lm("notas ~ faltas", reta.example("notas"))


@case("step")
def _():
    TABLE.write_csv("table.csv")
    chosen = reta.lm("log(y) ~ log(x) + z", "table.csv").step(criterion="bic")
    assert chosen.nobs == N - 2 and len(chosen.coef) == 2
    return chosen


@case("gzip")
def _():
    Path("table.csv.gz").write_bytes(gzip.compress(TABLE.write_csv().encode()))
    return reta.lm("y ~ x", "table.csv.gz")


@case("several files")
def _():
    Path("parts").mkdir()
    for at in range(8):
        TABLE.write_csv(f"parts/{at}.csv")
    return reta.lm("y ~ z + g + ok + day", "parts/*.csv")


@case("sheet")
def _():
    import xlsxwriter

    with xlsxwriter.Workbook("book.xlsx") as book:
        book.add_worksheet("capa").write("A1", "Relatório")
        TABLE.write_excel(book, "dados '24", position="C4")
    return reta.lm("y ~ z + g + ok + day", "book.xlsx")


@case("parquet")
def _():
    ORDERED.write_parquet("table.parquet")
    return reta.lm("y ~ z + g + ok + day + k", "table.parquet")


@case("spss")
def _():
    import pyreadstat

    labels = {"k": {4: "quatro", 6: "seis", 8: "oito"}}
    pyreadstat.write_sav(
        TABLE["y", "z", "k", "g"].to_pandas(), "t.sav", variable_value_labels=labels
    )
    return reta.lm("y ~ z + k + g", "t.sav")
