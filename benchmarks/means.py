"""Means with Tukey's letters in a trial of four blocks, beside emmeans with `cld`.

Both start from a fitted model. The answer compared is the highest mean.
"""

import numpy as np
import polars as pl

import reta
from benchmarks import r
from benchmarks.timing import heading, race

EMMEANS = 'max(multcomp::cld(emmeans::emmeans(m, "t"), Letters = paste0("g", 1:999))$emmean)'


def trial(treatments, lost=0.0):
    rng = np.random.default_rng(treatments)
    codes = np.tile(np.arange(treatments), 4)
    y = 20 + rng.normal(0, 1.5, treatments)[codes] + rng.normal(size=len(codes))
    blocks = np.repeat(["I", "II", "III", "IV"], treatments)
    frame = pl.DataFrame({"y": y, "block": blocks, "t": [f"t{code:03}" for code in codes]})
    return frame.filter(rng.random(len(codes)) >= lost)


def main():
    heading()
    for treatments, lost in [(8, 0), (100, 0), (500, 0), (500, 0.2)]:
        frame, peers = trial(treatments, lost), {}
        model = reta.lm("y ~ block + t", frame)
        if treatments <= 100:
            r.load(frame)
            r.timed("m <- lm(y ~ block + t, d); loadNamespace('multcomp'); 0", once=True)
            peers["emmeans"] = r.timed(EMMEANS, once=treatments > 8)
        name = f"{treatments} treatments" + (", a fifth of the plots lost" if lost else "")
        race(name, lambda model=model: model.means("t")["mean"].max(), peers)
