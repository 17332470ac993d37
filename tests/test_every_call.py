"""Every public call on awkward models: an answer or a RetaError, never a crash or a NumPy warning.

Each model gets a third of the calls. With RETA_FULL_GRID=1 it gets them all, in both languages,
and its figures are rendered.
"""

import datetime as dt
import io
import os
import pickle
import re
import warnings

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
    "pairs": lambda m, d: reta.pairs(d, m._fit.design.columns[:3], by="g"),
}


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
    return result.to_markdown()


def try_calls(model, data, calls, turn):
    faults = []
    for place, (name, call) in enumerate(calls.items()):
        for lang in ("en", "pt") if FULL else ["pt"] * ((place + turn) % 3 == 0):
            with offscreen(), language(lang), warnings.catch_warnings():
                warnings.simplefilter("error")
                warnings.simplefilter("ignore", reta.RetaWarning)
                try:
                    text = shown(call(model, data))
                except reta.RetaError as refusal:
                    text = str(refusal)
                except Exception as error:
                    faults.append((name, error))
                    break
            if leak := re.search(r".*(\bnan\b|\binf\b|\bNone\b|np\.float|\d{25}).*", text):
                faults.append((name, AssertionError(leak[0])))
                break
    for name, fault in faults:
        fault.add_note(f"in {name}")
    if faults:
        raise ExceptionGroup("calls failed", [fault for _, fault in faults])


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("case", MODELS)
def test_models(case):
    formula, data, options = MODELS[case]
    model = pickle.loads(pickle.dumps(reta.lm(formula, data, **options)))
    try_calls(model, data, MODEL_CALLS, list(MODELS).index(case))


@pytest.mark.filterwarnings("ignore::reta.RetaWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("case", LINES)
def test_curves(case):
    formula, data, options = LINES[case]
    turn = list(LINES).index(case)
    for form in FORMS if FULL else [list(FORMS)[turn // 3 % 3]]:
        try:
            curve = reta.curve(formula, data, form, method=FORMS[form], **options)
        except reta.RetaError:
            continue
        try_calls(pickle.loads(pickle.dumps(curve)), data, SHARED_CALLS, turn)
