"""Models that between them use every field of the saved format.

Run as a script, it writes the files of the current version of the format, and what each answered.
The files of a released version are never written again.
"""

import datetime as dt
import json
import warnings
from pathlib import Path

import numpy as np
import polars as pl

import reta
from reta.saved.archive import VERSION

ROWS = np.arange(48)
X = 1 + ROWS * 7 % 23 / 2
DATA = pl.DataFrame(
    {
        "y": 3 + X + np.sin(ROWS * 1.7) + ROWS % 3,
        "x": X,
        "z": np.cos(ROWS * 0.9),
        "twice": 2 * X,
        "year": 2000 + X,
        "huge": X * 1e200,
        "w": np.where(ROWS % 11, 1 + ROWS % 3, 0),
        "gaps": np.where(ROWS % 5, X, np.nan),
        "g": [("baixo", "médio", "alto")[row % 3] for row in ROWS],
        "h": [f"h{row % 4 // 2}" for row in ROWS],
        "many": [f"m{row % 12}" for row in ROWS],
        "digits": [str(row % 7) for row in ROWS],
        "dose": ROWS % 4 * 50,
        "yes": ROWS % 5 > 1,
        "day": [dt.date(2020, 1, 1) + dt.timedelta(int(30 * value)) for value in X],
        "secret": [f"CPF-{row}-{row}" for row in ROWS],
    }
)
NEW = DATA[[1, 2, 8, 19]].drop("y", "secret")
MODELS = {
    "line": lambda: reta.lm("y ~ x", DATA),
    "curves": lambda: reta.lm("log(y) ~ poly(x, 3) + ns(z, 3) + bs(dose, 3) + offset(z / 9)", DATA),
    "surface": lambda: reta.lm("y ~ poly(x, z, degree = 2) + scale(dose) + I(x > median(x))", DATA),
    "factors": lambda: reta.lm(
        "y ~ relevel(g, 'médio') * x + factor(dose) + cut(z, 3) + yes",
        DATA,
        contrasts={"dose": "sum"},
    ),
    "recoded": lambda: reta.lm(
        "y ~ interaction(g, h) + as.integer(digits) + as.numeric(factor(many)) + as.character(yes)"
        " + as.numeric(x) + I(h == 'h1'):z",
        DATA,
    ),
    "weighted": lambda: reta.lm("y ~ gaps + many + day", DATA, weights="w", subset="z > -0.99"),
    "aliased": lambda: reta.lm("y ~ x + twice + g * h", DATA, subset="g != 'alto' | h != 'h1'"),
    "ill-conditioned": lambda: reta.lm("y ~ poly(year, 5, raw = TRUE) + ordered(h)", DATA),
    "rescaled": lambda: reta.lm("y ~ huge", DATA),
    "empty": lambda: reta.lm("y ~ 0", DATA),
    "absorbed": lambda: reta.lm("y ~ x + z | dose + g", DATA, weights="w"),
    "absorbed beside many": lambda: reta.lm("y ~ year + I(year^2) + many | digits", DATA),
    "straight": lambda: reta.curve("y ~ x", DATA),
    "polynomial": lambda: reta.curve("y ~ x", DATA, "polynomial", degree=3),
    "power": lambda: reta.curve("y ~ x", DATA, "power"),
    "exponential": lambda: reta.curve("y ~ x", DATA, "exponential", method="nls", weights="w"),
}
# These answer fewer questions.
SPECIAL = {
    "strata": lambda: reta.lm("y ~ g * h + Error(many)", DATA),
    "sums": lambda: reta.from_sums(n=14, x=43, y=572, xx=157.42, xy=1697.8, yy=23530),
}


def answers(model):
    if "Error(" in model.formula:
        means = model.means("h", by="g").pairs.select("estimate", "se", "df")
        return {"anova": model.anova()["sum_sq"].to_list(), "pairs": means.to_numpy().tolist()}
    with warnings.catch_warnings(action="ignore", category=reta.RetaWarning):
        predicted = model.predict(NEW, "prediction")
    return {
        "coef": np.asarray(model.coef).tolist(),
        "intervals": np.asarray(model.confint()).tolist(),
        "predicted": predicted.to_numpy().tolist(),
        "anova": model.anova()["sum_sq"].to_list(),
        "measures": [model.sigma, model.r_squared, model.aic, model.nobs],
    }


if __name__ == "__main__":
    folder = Path(__file__).with_name(f"version{VERSION}")
    folder.mkdir(exist_ok=True)
    with (folder / "answers.jsonl").open("w") as file:
        for name, fitted in (MODELS | SPECIAL).items():
            model = fitted()
            model.save(folder / f"{name}.reta")
            print(json.dumps({"name": name, **answers(model)}), file=file)
