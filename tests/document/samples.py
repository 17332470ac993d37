"""Documents that the tests of every format share."""

import numpy as np
import polars as pl

from reta import document as d
from reta.document.maths import bar, hat, matrix, name, num, parens, row, sqrt, sym, total
from reta.messages import language, number

X = np.array([12, 14, 13, 8, 7, 9, 6, 5, 9, 2, 4, 3, 4, 4, 3, 2, 6, 7, 4, 2, 2, 6, 5, 3, 5.0])
Y = np.round(7.5 - 0.29 * X + np.random.default_rng(5).normal(0, 1.6, len(X)), 1)
SLOPE, INTERCEPT = np.polyfit(X, Y, 1)

AWKWARD = [
    "<script>alert(1)</script>",
    "</script></style><img src=x onerror=alert(1)>",
    "a \"b\" 'c'",
    "`code` ``` `{python} 6*7`",
    '#panic("x") # b',
    "R$ por US$ 5",
    "_a_ b_c **d** ~e~ ^f^",
    r"\input{x} \\ \(y\) \end{verbatim}",
    "a|b & 5% &amp;",
    "{x} }{ {{< meta title >}}",
    "[a](b) ![c](d) @ref <b>",
    "=1+1",
    "- item -- x // y /* z",
    "1. one",
    "::: div",
    "two\nlines\n\n```{python}\n6*7\n```",
    "bell\a esc\x1b[31m nul\0",
    "ação β ≤ m²",
]


def scatter():
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.3, 3.8), layout="constrained")
    axes = figure.subplots()
    axes.scatter(X, Y)
    axes.axline((0, INTERCEPT), slope=SLOPE, color="#D55E00")
    axes.set(xlabel="faltas", ylabel="notas")
    return figure


def everywhere(text):
    """`text` in every place that takes text."""
    return d.Document(
        [
            d.Heading(text),
            d.Paragraph(text),
            d.Paragraph([d.Strong(text), " ", d.Code(text), " ", name(text) ** 2]),
            d.Bullets([text]),
            d.Callout(text, "warning", title=text),
            d.Equation([hat(name(text)), num(1.5) * name(text) / sym("x")[name(text)]]),
            d.Table([text, "n"], [[d.Code(text), name(text)]], caption=text, note=text),
            d.Preformatted(text),
            d.CodeBlock(text, "r"),
        ],
        title=text,
        author=text,
    )


@language("pt")
def report():
    x, y, n, big_x = sym("x")["i"], sym("y")["i"], sym("n"), sym("X", bold=True)
    b0, b1, span = hat("β")[0], hat("β")[1], (row("i", "=", 1), n)
    sx, sy, sxy, sxx = (num(value, 7) for value in (X.sum(), Y.sum(), X @ Y, X @ X))
    coefficients = pl.DataFrame(
        {
            "term": ["(Intercept)", "faltas"],
            "estimate": [INTERCEPT, SLOPE],
            "se": [0.90612, 0.13471],
            "t": [8.3447, -2.1171],
            "p": [2e-8, 0.04527],
        }
    )
    columns = (X, Y, X * Y, X * X)
    long_sum = num(-1250.75, 7)
    for value, term in enumerate(["metragem", "loc [centro]", "loc [praia]", "ano", "garagem"] * 2):
        long_sum += num(31.4159 * (value + 1), 6) * name(term)
    conclusion = [
        ["Há uma relação ", d.Strong("negativa"), " (", row("p", "=", 0.045), ")."],
        d.fill("A reta explica {r2} da variação de {y}.", r2="16%", y=d.Code("notas")),
    ]
    blocks = [
        d.Live("import math"),
        d.Callout([d.Bullets(conclusion)], title="Conclusão"),
        d.Heading("O modelo ajustado"),
        d.Paragraph(
            d.fill(
                "Quem não falta tem nota média {b0}. Cada falta a mais vem acompanhada, em média, "
                "de uma nota menor, o que descreve uma associação e não prova uma causa; {r2}.",
                b0=row(b0, "=", INTERCEPT),
                r2=row(sym("R") ** 2, "=", 0.163),
            )
        ),
        d.Equation([hat(name("notas")), num(INTERCEPT) - num(-SLOPE) * name("faltas")]),
        d.Live("math.sqrt(1764)", [d.Figure(scatter, "Notas contra faltas.", "A reta ajustada.")]),
        d.table_of(
            coefficients,
            header={"term": "Termo", "estimate": "Estimativa", "se": "Erro padrão", "t": sym("t")},
            caption="Coeficientes do modelo",
            note="Testes bilaterais, com 23 graus de liberdade.",
        ),
        d.LineFinder(X, Y, "faltas", "notas", INTERCEPT, SLOPE),
        d.Heading("Os resíduos"),
        d.Callout("Os resíduos são compatíveis com a distribuição normal.", "ok", "Normalidade"),
        d.Callout(
            "Sem qualquer uma de 16 linhas, a relação deixa de ser significativa.", "warning"
        ),
        d.Table(
            ["Suposição", "Leitura", "p"],
            [["Variância constante", "A dispersão é parecida ao longo da reta. " * 3, "0,4120"]],
            "llr",
        ),
        d.Heading("As contas, à mão"),
        d.Heading("As somas", 2),
        d.Table(
            [sym("i"), x, y, x @ y, x**2],
            [[str(i + 1), *(number(column[i]) for column in columns)] for i in range(4)],
            total=["Soma", *(number(column.sum(), 6) for column in columns)],
        ),
        d.Heading(["O coeficiente angular, ", b1], 2),
        d.Equation(
            [
                b1,
                (total(x @ y, *span) - total(x) @ total(y) / n) / (total(x**2) - total(x) ** 2 / n),
                (sxy - sx * sy / 25) / (sxx - sx**2 / 25),
                row("≈", num(SLOPE, 6)),
            ]
        ),
        d.Equation([b0, bar("y") - b1 @ bar("x"), Y.mean() - num(SLOPE) * X.mean(), INTERCEPT]),
        d.Equation([hat("σ"), sqrt(total((y - hat("y")["i"]) ** 2, *span) / (n - 2)), 2.2e-8]),
        d.Equation([parens(sym("t"), pair="||"), (sym("a") / 2) ** 2 + bar(name("notas"))]),
        d.Heading("Em forma de matriz", 3),
        d.Equation(
            [
                hat(sym("β", bold=True)),
                (big_x ** name("T") @ big_x) ** -1 @ big_x ** name("T") @ sym("y", bold=True),
                matrix([[25, sx], [sx, sxx]]) ** -1 @ matrix([[sy], [sxy]]),
                matrix([[INTERCEPT], [SLOPE]]),
            ]
        ),
        d.Equation([hat(name("aluguel")), long_sum]),
        d.Equation([big_x, matrix([[num(-1234.5678 * j, 8) for j in range(1, 10)]] * 3)]),
        d.Heading("Para reproduzir"),
        d.CodeBlock('import reta\n\nm = reta.lm("notas ~ faltas", "notas.csv")\nm.summary()'),
        d.Preformatted(
            "            Estimate Std. Error t value Pr(>|t|)\n"
            "faltas       -0.2852     0.1347  -2.117   0.0453 *\n---\n"
            "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
        ),
    ]
    return d.Document(blocks, title="Regressão linear: notas e faltas", author="Turma de 2025")


@language("en")
def oversized():
    """Everything that is too long or too wide for a page."""
    long_name = "monthly_household_income_per_capita_in_constant_2015_reais_after_taxes"
    rng = np.random.default_rng(1)
    wide = {"term": ["(Intercept)", "area"], **{f"dfb.x{j}": rng.normal(size=2) for j in range(18)}}
    long = pl.DataFrame({"row": range(1, 71), "fitted": rng.normal(50, 9, 70)})
    blocks = [
        d.Heading(["Long names: ", d.Code(long_name)]),
        d.Paragraph(["Each unit of ", d.Code(long_name * 2), " goes with more rent, as follows:"]),
        d.Equation([hat(name("rent")), 12.5 + 0.31 * name(long_name) - 2 * name(long_name)]),
        d.Table(
            ["Term", "Estimate", "Standard error", "Lower 95% limit", "Upper 95% limit", "p"],
            [[d.Code(long_name), "-1234.567", "12.345", "-1300.123", "-1200.456", "< 0.0001"]] * 2,
        ),
        d.table_of(pl.DataFrame(wide), caption="A wide table", note="Its note."),
        d.LineFinder(1.7e9 + X * 1e4, Y * 1e-6, long_name, long_name, *_line(1.7e9 + X * 1e4)),
        d.Callout([d.Paragraph("In a callout:"), d.Equation([sym("r"), -0.4])], "ok", "Nested"),
        d.table_of(long, caption="A long table"),
        d.CodeBlock(f'm = reta.lm("rent ~ {long_name} + {long_name}", data)'),
    ]
    return d.Document(blocks, title=f"Linear regression of rent on {long_name}", author="Class")


def _line(x):
    return np.polyfit(x, Y * 1e-6, 1)[::-1]


def awkward():
    """Every awkward text in every place, each with a cell that has it in a string literal."""
    blocks = [
        block
        for text in AWKWARD
        for block in (*everywhere(text).blocks, d.Live(f"names.append({text!r})"))
    ]
    everything = " ".join(AWKWARD)
    return d.Document([d.Live("names = []"), *blocks], title=everything, author=everything)
