"""Every public call on awkward models: an answer, or else a refusal that is listed here.

Each model gets a fifth of the calls. With RETA_FULL_GRID=1 it gets them all, in both languages,
and its figures are rendered.
"""

import datetime as dt
import io
import os
import pickle
import re
import warnings
from functools import partial

import numpy as np
import polars as pl
import pytest
from batching import streamed

import reta
from reta.messages import language
from reta.plots import offscreen

FULL = bool(os.environ.get("RETA_FULL_GRID"))


def table(n=60):
    rng = np.random.default_rng(3)
    x, z = rng.uniform(1, 9, n).round(1), rng.normal(size=n)
    y = 4 + x + z / 2 + rng.normal(size=n) / 2
    rows = np.arange(n)
    return pl.DataFrame(
        {
            "y": y,
            "x": x,
            "z": z,
            "g": [f"g{row % 3}" for row in rows],
            "h": [f"h{row % 4 // 2}" for row in rows],
            "many": [f"m{row % 300}" for row in rows],
            "dose": rows // 12 * 10,
            "w": np.where(rows % 7, 1 + rows % 3, 0),
            "gaps": np.where(rows % 5, x, np.nan),
            "twice": 2 * x,
            "exact": 1 + 2 * x,
            "same": np.full(n, 5.0),
            "alone": (rows == 4) * 1.0,
            "yes": z > 0,
            "day": [dt.date(2020, 1, 1) + dt.timedelta(int(30 * value)) for value in x],
            "R$ {y}": y,
            "$x^{<b>$": x,
            "{0} <g>": [("$a", "{b}", "<c>$")[row % 3] for row in rows],
            "huge_y": y * 1e200,
            "huge_x": x * 1e200,
            "tiny_y": y * 1e-200,
            "tiny_x": x * 1e-200,
        }
    )


DATA = table()
# Those of one predictor serve as curves too.
LINES = {
    "zero weights": ("y ~ x", DATA, {"weights": "w"}),
    "subset": ("y ~ x", DATA, {"subset": "g != 'g1'"}),
    "missing": ("y ~ gaps", DATA, {}),
    "n = p": ("y ~ x", DATA.head(2), {}),
    "three rows": ("y ~ x", DATA.head(3), {}),
    "perfect": ("exact ~ x", DATA, {}),
    "constant x": ("y ~ same", DATA, {}),
    "constant y": ("same ~ x", DATA, {}),
    "logical": ("y ~ yes", DATA, {}),
    "logical y": ("yes ~ x", DATA, {}),
    "date": ("y ~ day", DATA, {}),
    "odd names": ("`R$ {y}` ~ `$x^{<b>$`", DATA, {}),
    "huge": ("huge_y ~ huge_x", DATA, {}),
    "huge y": ("huge_y ~ x", DATA, {}),
    "tiny": ("tiny_y ~ tiny_x", DATA, {}),
    "tiny x": ("y ~ tiny_x", DATA, {}),
    "stream": ("y ~ gaps", streamed(DATA, 17), {"weights": "w", "subset": "x > 2"}),
}
MODELS = LINES | {
    "weighted groups": ("y ~ gaps * g + z", DATA, {"weights": "w"}),
    "offset": ("y ~ x + g + offset(z)", DATA, {}),
    "offset alone": ("y ~ offset(z)", DATA, {}),
    "aliased": ("y ~ x + twice + z + same", DATA, {}),
    "empty cell": ("y ~ g * h", DATA, {"subset": "!(g == 'g1' & h == 'h1')"}),
    "no intercept": ("y ~ 0 + x", DATA, {}),
    "cell means": ("y ~ 0 + g + x", DATA, {}),
    "intercept only": ("y ~ 1", DATA, {}),
    "nothing": ("y ~ 0", DATA, {}),
    "one row": ("y ~ x", DATA.head(1), {}),
    "n < p": ("y ~ x + z + g", DATA.head(3), {}),
    "perfect plane": ("exact ~ x + z + g", DATA, {}),
    "leverage 1": ("y ~ x + alone", DATA, {}),
    "logical and date": ("log(y) ~ day * yes", DATA, {}),
    "odd levels": ("`R$ {y}` ~ `$x^{<b>$` * `{0} <g>`", DATA, {}),
    "300 levels": ("y ~ x + many", table(700), {}),
    "huge plane": ("huge_y ~ huge_x + x:z + g", DATA, {}),
    "tiny plane": ("tiny_y ~ x * g", DATA, {}),
    "curved": ("sqrt(y) ~ poly(x, 2) + ns(z, 3) + ordered(g)", DATA, {"contrasts": "sum"}),
    "streamed groups": ("y ~ gaps + g * h", streamed(DATA, 17), {"weights": "w"}),
    "doses": ("log(y) ~ h * factor(dose) + z", DATA, {"weights": "w"}),
    "quadratics": ("y ~ g * (x + I(x^2))", DATA, {}),
    "split plot": ("y ~ factor(dose) * h + Error(g:dose)", DATA, {}),
    "absorbed": ("log(y) ~ gaps * h | g + dose", DATA, {"weights": "w"}),
    "saved": ("log(y) ~ g * factor(dose) + poly(x, 2)", DATA, {}),
    "sums": ("y ~ x", DATA, {}),
}
FORMS = {"power": "log", "exponential": "nls", "polynomial": None}

SHARED_CALLS = {
    "summary": lambda m, d: m.summary(),
    "confint": lambda m, d: m.confint(),
    "anova": lambda m, d: m.anova(),
    "predict": lambda m, d: m.predict(DATA.head(3), "prediction"),
    "explain": lambda m, d: m.explain(),
    "by_hand": lambda m, d: m.by_hand(),
    "check": lambda m, d: m.check(),
    "plot": lambda m, d: m.plot("all" if FULL else 5),
    "plot_fit": lambda m, d: m.plot_fit(),
    "marked": lambda m, d: m.plot_fit(residuals=True, intercept=True),
    "abline": lambda m, d: reta.abline(m, reta.plot(m.formula, d)).figure,
    "hist": lambda m, d: reta.hist(m.residuals()).figure,
    "at": lambda m, d: m.prediction_table(DATA[1:3], "confidence"),
    "calibrate": lambda m, d: m.calibrate([7, 100]),
    "validate": lambda m, d: m.validate(),
    "new rows": lambda m, d: m.validate(new=DATA),
    "intervals": lambda m, d: reta.compare(m, intervals=True),
}
MODEL_CALLS = SHARED_CALLS | {
    "HC3": lambda m, d: m.summary("HC3"),
    "NW": lambda m, d: m.summary("NW"),
    "clustered": lambda m, d: m.summary(cluster=["g", "h"]),
    "type 2": lambda m, d: m.anova(type=2),
    "type 3": lambda m, d: m.anova(type=3),
    "drop1": lambda m, d: m.drop1(),
    "nested": lambda m, d: m.anova(m.update(". ~ . + I(z^2)")),
    "test": lambda m, d: m.test([*m.coef, "x"][-min(len(m.coef) + 1, 2)]),
    "lack_of_fit": lambda m, d: m.lack_of_fit(),
    "vif": lambda m, d: m.vif(),
    "step": lambda m, d: m.step(scope="~ . + h").selection,
    "compare": lambda m, d: reta.compare(m, m.update(". ~ . + h"), vcov="HC1"),
    "influence": lambda m, d: m.influence(),
    "boxcox": lambda m, d: m.boxcox().plot(),
    "cor": lambda m, d: reta.cor(m.formula, d),
    "spearman": lambda m, d: reta.cor(m.formula, d, method="spearman"),
    "forms": lambda m, d: reta.compare_forms(m.formula, d),
    "forms plot": lambda m, d: reta.compare_forms(m.formula, d).plot(),
    "pairs": lambda m, d: reta.pairs(d, m._typed.design.columns[:3], by="g"),
    "loo": lambda m, d: m.validate("loo"),
    "crude": lambda m, d: reta.compare(m, crude=True, standardized=True),
    "worked": lambda m, d: m.by_hand(at=DATA[1], digits=3, alternative="less"),
}
# These are for the models that have such a term.
TERM_CALLS = {
    "means": (r"\bg\b|<g>|many|yes|dose", lambda m, d: m.means(factors(m)[0], factors(m)[1:2])),
    "dunnett": (r" g\b", lambda m, d: m.means("g", test="dunnett", vcov="HC1")),
    "slopes": (r"x\b|gaps|day", lambda m, d: m.slopes(next(iter(m._typed.ranges)), factors(m))),
    "trend": (r"dose", lambda m, d: m.trend("dose", factors(m)[:1])),
    "optimum": (r"x\^2|poly", lambda m, d: m.optimum("x", factors(m)[:1])),
    "fold": (r" g\b|many", lambda m, d: reta.compare(m, fold=factors(m)[0])),
}

COR = "cor|spearman"
NO_SLOPE = "intercept only|nothing"
EXACT = "n = p|one row|n < p"
NUMBERS = "weighted groups|aliased|n < p|perfect plane|leverage 1|huge plane|curved"  # two or more
PANELS = f"{NUMBERS}|offset|offset alone|300 levels|doses"
BY_GROUP = "cell means|logical and date|odd levels|tiny plane|streamed groups|quadratics"
ON_ROWS = (
    "check|plot|plot_fit|marked|abline|hist|validate|loo|HC3|NW|clustered|nested|lack_of_fit|step"
    "|compare|influence|boxcox|crude|dunnett"
)
# The cases, and the calls that they refuse, as patterns. A curve's case ends in its form.
REFUSALS = [
    # Not for this kind of model
    ("saved", f"{ON_ROWS}|by_hand|worked"),
    ("sums", ON_ROWS),
    ("split plot", "(?!(summary|confint|anova|check|plot|hist|means|trend)$).*"),
    ("absorbed", "by_hand|worked|check|plot_fit|marked|abline|calibrate|validate|loo|new rows"),
    ("absorbed", "lack_of_fit|vif|step|boxcox|crude|means|dunnett|slopes|trend|fold"),
    # Not for such a formula
    ("|".join(LINES) + f"|{NO_SLOPE}|offset alone|no intercept|one row|sums", "vif"),
    (f"{PANELS}|{BY_GROUP}|{NO_SLOPE}|empty cell|no intercept|absorbed|saved", "forms.*"),
    (f"{NUMBERS}|{BY_GROUP}|{NO_SLOPE}|logical|offset|empty cell|300 levels|doses", "calibrate"),
    ("saved", "calibrate"),
    (f"{PANELS}|{NO_SLOPE}|logical|empty cell", "marked"),
    (PANELS, "abline"),
    (f"(?!aliased|leverage)({PANELS}|{BY_GROUP}|{NO_SLOPE})|empty cell|absorbed|saved", COR),
    (f"{NO_SLOPE}|subset|empty cell|cell means|tiny plane|quadratics|saved|300 levels", "pairs"),
    ("logical|logical y|logical and date|odd levels", "pairs"),
    ("logical", "forms.*"),
    ("logical (power|exponential|polynomial)|logical y power", "curve"),
    ("no intercept|cell means|nothing", "crude"),
    ("offset|offset alone|logical y", "boxcox"),
    ("nothing", "by_hand|worked|test"),
    (f"{NO_SLOPE}|offset alone", "step"),  # with no term, the dot is every column of the data
    # No residual, or no pure error
    (EXACT, "validate|loo|means|dunnett|slopes|step|boxcox|lack_of_fit"),
    ("n = p|one row", f"clustered|compare|{COR}|forms.*"),
    ("perfect|constant y|perfect plane", "boxcox|step"),
    ("n = p (power|exponential)|three rows polynomial", "validate"),
    ("n = p polynomial", "curve"),
    (f"(?!leverage)({NUMBERS})|three rows|doses", "lack_of_fit"),
    ("constant x|logical|offset alone|empty cell|intercept only", "lack_of_fit"),
    # An aliased coefficient, or a curve that is flat or turns
    ("constant x|aliased|one row|n < p", "type 3|test"),
    ("aliased|empty cell|n < p", "vif"),
    ("empty cell", "type 3"),
    ("constant x", "forms.*"),
    ("constant x .*", "curve"),
    ("constant x|one row|constant y power", "marked"),
    ("constant .*|one row|logical y polynomial", "calibrate"),
    ("one row", "worked"),
    # Squares beyond the range of a float
    ("(huge|tiny)( x| y| plane)?|huge y polynomial", "by_hand|worked"),
    ("huge|tiny|tiny x", "forms.*"),
    ("(huge|tiny|tiny x) polynomial", "curve"),
]


def factors(model):
    return sorted(map(str, model._typed.design.factors), key=lambda name: "dose" in name)


def shown(result):
    """Show a result in each way it has, and return the words that a person would read."""
    if hasattr(result, "savefig"):
        if FULL:
            result.savefig(io.BytesIO(), dpi=40)
        return ""
    if isinstance(result, pl.DataFrame):
        return ""
    assert str(result).strip()
    assert "<b>" not in result.to_html()
    result.to_latex()
    return re.sub(r"data:[^)]*", "", result.to_markdown())


def is_refused(case, name):
    return any(re.fullmatch(cases, case) and re.fullmatch(calls, name) for cases, calls in REFUSALS)


def check_call(call, model, data, expected):
    try:
        text = shown(call(model, data))
    except reta.RetaError as refusal:
        text = str(refusal)
        assert expected, text
    else:
        assert not expected, "it was answered"
    assert not re.search(r"\bnan\b|\binf\b|\bNone\b|np\.float|\d{25}", text), text


def try_calls(case, model, data, calls, turn):
    faults, model = [], pickle.loads(pickle.dumps(model))
    for place, (name, call) in enumerate(calls.items(), turn):
        for lang in ("en", "pt") if FULL else {0: ["en"], 5: ["pt"]}.get(place % 10, []):
            with offscreen(), language(lang), warnings.catch_warnings():
                warnings.simplefilter("error")
                warnings.simplefilter("ignore", reta.RetaWarning)
                try:
                    check_call(call, model, data, is_refused(case, name))
                except Exception as fault:
                    fault.add_note(f"in {name}")
                    faults.append(fault)
    if faults:
        raise ExceptionGroup("calls failed", faults)


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("case", MODELS)
def test_models(case, tmp_path):
    formula, data, options = MODELS[case]
    model = reta.lm(formula, data, **options)
    if case == "saved":
        model = reta.load(model.save(tmp_path / "model.reta"))
    elif case == "sums":
        model = reta.from_sums(n=60, mean_x=5, mean_y=9, sd_x=2, sd_y=2.5, r=0.9)
    terms = formula.partition("~")[2]
    calls = {name: call for name, (term, call) in TERM_CALLS.items() if re.search(term, terms)}
    try_calls(case, model, data, MODEL_CALLS | calls, list(MODELS).index(case))


@pytest.mark.filterwarnings("ignore::reta.RetaWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("case", LINES)
def test_curves(case):
    formula, data, options = LINES[case]
    turn = list(LINES).index(case)
    for form in FORMS if FULL else [list(FORMS)[turn % 3]]:
        fit = partial(reta.curve, formula, data, form, method=FORMS[form], **options)
        if is_refused(f"{case} {form}", "curve"):
            with pytest.raises(reta.RetaError):
                fit()
        else:
            try_calls(f"{case} {form}", fit(), data, SHARED_CALLS, turn)
