"""Every public call at three sizes, beside the R and statsmodels calls that do the same work.

R and statsmodels compute residuals and keep the model matrix while they fit, and reta does not. So
a row marked "+ fit" includes the fit on every side. The others start from a fitted model.
"""

import io
import tempfile
import time
from functools import partial
from pathlib import Path

import matplotlib as mpl
import numpy as np
import polars as pl
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats import diagnostic, stattools

import reta
from benchmarks import r
from benchmarks.tables import formula_of, numbers, with_factors
from benchmarks.timing import best, heading, race, shown

FORMULA = "y ~ x1 + x2 + x3 + g"


def drawn(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=100)


def r_drawn(code):
    return f"png(tempfile(), 630, 500); {code}; dev.off(); NULL"


def text(result):
    str(result)


def tested(fit):
    """The first standard error, after the t and F tests that reta's summary makes too."""
    return np.hstack([fit.bse, fit.pvalues, fit.f_pvalue])[0]


def their_checks(fit):
    residuals, influence = fit.resid.to_numpy(), fit.get_influence()
    stats.shapiro(residuals[:5000])
    stattools.durbin_watson(residuals)
    diagnostic.linear_reset(fit, use_f=True)
    influence.resid_studentized_internal.max()
    return diagnostic.het_breuschpagan(residuals, fit.model.exog)[0]


def table(rows):
    frame = with_factors(numbers(rows, 3, 0.3), g=4)
    dose = np.random.default_rng(4).integers(0, 5, rows) * 25.0
    y = pl.col("y") + dose / 30 - dose**2 / 4000
    return frame.with_columns(with_factors(frame, a=2, c=40)["c"], k=dose, y=y)


def calls(frame):
    """Each call's name, then reta's, R's and statsmodels' way of making it."""
    pandas = frame.to_pandas()

    def fit():
        return reta.lm(FORMULA, frame)

    def theirs():
        return smf.ols(FORMULA, pandas).fit()

    m, s, lm = fit(), theirs(), f"lm({FORMULA}, d)"
    small, their_small = m.update(". ~ . - g"), smf.ols("y ~ x1 + x2 + x3", pandas).fit()
    r.timed(f"m <- {lm}; small <- update(m, . ~ . - g); 0", once=True)
    yield (
        "summary, printed + fit",
        lambda: text(fit().summary()),
        f"quietly(summary({lm}))",
        lambda: text(theirs().summary()),
    )
    yield "anova + fit", lambda: fit().anova()["f"][-2], f"anova({lm})$F[4]", None
    yield (
        "residuals + fit",
        lambda: fit().residuals()[0],
        f"residuals({lm})",
        lambda: theirs().resid[0],
    )
    yield (
        "confint + fit",
        lambda: np.asarray(fit().confint())[0, 0],
        f"confint({lm})",
        lambda: theirs().conf_int().iloc[0, 0],
    )
    yield (
        "augment + fit",
        lambda: fit().augment()["fitted"][0],
        f"k <- {lm}; cbind(d, f = fitted(k), r = residuals(k))$f",
        None,
    )
    yield "update", lambda: m.update(". ~ . - g").sigma, "sigma(update(m, . ~ . - g))", None
    yield (
        "anova, type II",
        lambda: m.anova(type=2)["f"][0],
        "Anova(m)$F",
        lambda: sm.stats.anova_lm(s, typ=2)["F"]["x1"],
    )
    yield (
        "anova, nested",
        lambda: small.anova(m)["f"][1],
        "anova(small, m)$F[2]",
        lambda: sm.stats.anova_lm(their_small, s)["F"][1],
    )
    yield "drop1", lambda: m.drop1()["f"][1], "drop1(m, test = 'F')$F[2]", None
    yield (
        "test",
        lambda: m.test("x1 = x2")["f"][-1],
        "linearHypothesis(m, 'x1 = x2')$F[2]",
        lambda: s.f_test("x1 = x2").fvalue,
    )
    yield "vif", lambda: m.vif()["vif"][0], "vif(m)", None
    yield "step", lambda: m.step().sigma, "sigma(step(m, trace = 0))", None
    yield (
        "predict, intervals",
        lambda: m.predict(frame, "prediction")["upr"][0],
        "predict(m, d, interval = 'prediction')[1, 3]",
        lambda: s.get_prediction(pandas).conf_int(obs=True)[0, 1],
    )
    yield (
        "influence",
        lambda: m.influence()["cooks"][0],
        "influence.measures(m)$infmat[1, 'cook.d']",
        None,
    )
    yield (
        "HC3",
        lambda: m.summary("HC3")["se"][0],
        "sqrt(vcovHC(m)[1, 1])",
        lambda: tested(s.model.fit(cov_type="HC3")),
    )
    yield (
        "clustered",
        lambda: m.summary(cluster="c")["se"][0],
        "sqrt(vcovCL(m, ~c)[1, 1])",
        lambda: tested(s.get_robustcov_results("cluster", groups=pandas["c"].factorize()[0])),
    )
    yield (
        "Newey-West",
        lambda: m.summary("NW", lags=4)["se"][0],
        "sqrt(NeweyWest(m, 4, prewhite = FALSE)[1, 1])",
        lambda: tested(s.get_robustcov_results("HAC", maxlags=4)),
    )
    tests = "shapiro.test(head(residuals(m), 5000)); dwtest(m); resettest(m); outlierTest(m)"
    tests += "; bptest(m)$statistic"
    yield (
        "check, its table",
        lambda: m.check().table["statistic"][1],
        tests,
        lambda: their_checks(s),
    )
    yield "check, with verdicts", lambda: text(m.check()), None, None
    yield (
        "boxcox",
        lambda: text(m.update("exp(y/9) ~ .").boxcox()),
        "boxcox(update(m, exp(y/9) ~ .), plotit = FALSE); NULL",
        None,
    )
    yield (
        "lack_of_fit",
        lambda: text(reta.lm("y ~ k", frame).lack_of_fit()),
        "quietly(anova(lm(y ~ k, d), lm(y ~ factor(k), d)))",
        None,
    )
    yield (
        "cor",
        lambda: reta.cor("y ~ x1", frame).r,
        "cor.test(d$y, d$x1)$estimate",
        lambda: stats.pearsonr(pandas["y"], pandas["x1"])[0],
    )
    yield (
        "cor, Spearman",
        lambda: reta.cor("y ~ x1", frame, method="spearman").r,
        "cor.test(d$y, d$x1, method = 'spearman')$estimate",
        lambda: stats.spearmanr(pandas["y"], pandas["x1"])[0],
    )
    yield (
        "describe",
        lambda: text(reta.describe(frame)),
        "quietly(summary(d))",
        lambda: text(pandas.describe(include="all")),
    )
    yield (
        "curve, nls",
        lambda: reta.curve("y ~ x1", frame, "exponential", method="nls").sigma,
        "sigma(nls(y ~ a * exp(b * x1), d, list(a = 3, b = 0.1)))",
        None,
    )
    yield "compare_forms", lambda: text(reta.compare_forms("y ~ x1", frame)), None, None
    yield "compare", lambda: text(reta.compare(small, m)), None, None
    yield "explain", lambda: text(m.explain()), None, None
    yield "by_hand", lambda: text(m.by_hand()), None, None
    yield from experiments(frame)
    yield "validate, ten folds", lambda: text(m.validate(10)), None, None
    yield (
        "validate, leave-one-out + fit",
        lambda: fit().validate("loo").rmse,
        f"sqrt(mean(rstandard({lm}, type = 'predictive')^2))",
        lambda: np.mean(theirs().get_influence().resid_press ** 2) ** 0.5,
    )
    can_draw = frame.height <= 100_000  # R takes minutes to draw more points
    yield (
        "plot, scatter",
        lambda: drawn(reta.plot("y ~ x1", frame).figure),
        r_drawn("plot(y ~ x1, d)") if can_draw else None,
        None,
    )
    yield (
        "plot, residuals",
        lambda: drawn(m.plot()),
        r_drawn("par(mfrow = c(2, 2)); plot(m)") if can_draw else None,
        None,
    )
    yield (
        "plot_fit",
        lambda: drawn(m.plot_fit()),
        r_drawn("par(mfrow = c(2, 2)); termplot(m, terms = 1:3, partial.resid = TRUE, se = TRUE)")
        if can_draw
        else None,
        None,
    )
    yield (
        "hist",
        lambda: drawn(reta.hist(m.residuals()).figure),
        r_drawn("hist(residuals(m))"),
        None,
    )
    with tempfile.TemporaryDirectory() as folder:
        yield "report", lambda: text(m.report(Path(folder, "a.html"))), None, None
        if frame.height <= 100_000:  # R saves the rows too
            file = Path(folder, "a.reta")
            yield "save", lambda: text(m.save(file)), "saveRDS(m, f <- tempfile())", None
            yield "load", lambda: reta.load(file).sigma, "sigma(readRDS(f))", None


def experiments(frame):
    formulas = "y ~ g + factor(k)", "y ~ g * x1", "y ~ g + k + I(k^2)", "y ~ x1"
    doses, slopes, quadratic, line = (reta.lm(formula, frame) for formula in formulas)
    models = "md <- lm({}, d); ms <- lm({}, d); mq <- lm({}, d)".format(*formulas)
    r.timed(f"{models}; loadNamespace('emmeans'); 0", once=True)
    yield (
        "means, with pairs",
        lambda: doses.means("g").pairs["se"][0],
        "summary(pairs(emmeans::emmeans(md, 'g')))$SE",
        None,
    )
    yield (
        "slopes",
        lambda: slopes.slopes("x1", by="g")["se"].max(),
        "max(summary(emmeans::emtrends(ms, 'g', 'x1'))$SE)",
        None,
    )
    yield (
        "trend",
        lambda: text(doses.trend("k")),
        "quietly(emmeans::contrast(emmeans::emmeans(md, 'k'), 'poly'))",
        None,
    )
    yield (
        "optimum",
        lambda: quadratic.optimum("k")["k"][0],
        "deltaMethod(mq, '-b4 / (2 * b5)', parameterNames = paste0('b', 0:5))$Estimate",
        None,
    )
    yield "calibrate", lambda: text(line.calibrate([4, 5])), None, None


def other_inputs(frame, label):
    """The calls that take data, from each other kind of table, beside what a pandas user has."""
    pandas, m = frame.to_pandas(), reta.lm(FORMULA, frame)
    s = smf.ols(FORMULA, pandas).fit()
    works = {
        "summary, printed + fit": (
            lambda data: text(reta.lm(FORMULA, data).summary()),
            lambda: text(smf.ols(FORMULA, pandas).fit().summary()),
        ),
        "predict": (lambda data: m.predict(data)["fit"][0], lambda: s.predict(pandas)[0]),
        "cor": (lambda data: reta.cor("y ~ x1", data).r, lambda: pandas["y"].corr(pandas["x1"])),
        "describe": (
            lambda data: text(reta.describe(data)),
            lambda: text(pandas.describe(include="all")),
        ),
    }
    tables = {"pandas": pandas, "a dict": {column.name: column.to_numpy() for column in frame}}
    for name, (ours, theirs) in works.items():
        peers = {"Python": best(theirs)}
        for kind, data in tables.items():
            race(f"{label}, {kind}: {name}", partial(ours, data), peers)


def many_clusters(rows, clusters):
    firms = np.random.default_rng(5).integers(0, clusters, rows)
    r.load(frame := numbers(rows, 3).with_columns(c=firms))
    race(
        f"{rows:,} rows, {clusters:,} clusters: clustered + fit",
        lambda: reta.lm("y ~ x1 + x2 + x3", frame).summary(cluster="c")["se"][0],
        {"fixest": r.timed("se(feols(y ~ x1 + x2 + x3, d, cluster = ~c))")},
    )


def many_levels(rows, levels):
    """Each call is timed once on a new fit, since later calls would reuse what it computed."""
    frame = with_factors(numbers(rows, 2), h=4, g=levels)
    with tempfile.TemporaryDirectory() as folder:
        works = {
            "report": lambda m: m.report(Path(folder, "a.html")),
            "check": lambda m: m.check(),
            "explain": lambda m: m.explain(),
            "drop1": lambda m: m.drop1(),
            "anova, type III": lambda m: m.anova(type=3),
            "means": lambda m: m.means("h"),
            "predict, intervals": lambda m: m.predict(frame.head(), "prediction"),
            "clustered": lambda m: m.summary(cluster="g"),
            "HC3": lambda m: m.summary("HC3"),
        }
        for name, work in works.items():
            model = reta.lm("y ~ x1 + x2 + h + g", frame)
            start = time.perf_counter()
            text(work(model))
            took = shown(time.perf_counter() - start)
            print(f"| {rows:,} rows, {levels:,} levels: {name} | {took} | | | |", flush=True)
            del model


def main():
    mpl.use("agg")
    heading()
    for rows, label in {150: "150", 100_000: "100k", 1_000_000: "1M"}.items():
        frame = table(rows)
        r.load(frame)
        for name, ours, in_r, in_python in calls(frame):
            race(f"{label}: {name}", ours, {"R": r.timed(in_r), "Python": in_python})
        if rows != 100_000:
            other_inputs(frame, label)

    sums = {"n": 14, "x": 43, "y": 572, "xx": 157.42, "xy": 1697.8, "yy": 23530}
    race("from_sums, printed", lambda: text(reta.from_sums(**sums).summary()), {})
    many_levels(2_000_000, 5570)
    many_clusters(5_000_000, 50)
    many_clusters(5_000_000, 250_000)
    frame = numbers(10_000, 2000, 0.3)
    peers = {"NumPy": lambda: np.corrcoef(frame.to_numpy().T)[0, 1]}
    race("10k × 2,000: cor", lambda: np.asarray(reta.cor(frame))[0, 1], peers)

    frame = numbers(1_000_000, 10)
    m, pandas = reta.lm(formula_of(frame), frame), frame.to_pandas()
    s = sm.OLS(pandas["y"], x := sm.add_constant(pandas.iloc[:, 1:])).fit()
    r.load(frame)
    r.timed("m <- lm(y ~ ., d); 0", once=True)
    influence = r.timed("influence.measures(m)$infmat[1, 'cook.d']")
    race("1M × 10: influence", lambda: m.influence()["cooks"][0], {"R": influence})
    peers = {
        "R": r.timed("sqrt(vcovHC(m)[1, 1])"),
        "Python": lambda: s.model.fit(cov_type="HC3").bse.iloc[0],
    }
    race("1M × 10: HC3", lambda: m.summary("HC3")["se"][0], peers)
    peers = {
        "R": r.timed("predict(m, d, interval = 'prediction')[1, 3]"),
        "Python": lambda: s.get_prediction(x).conf_int(obs=True)[0, 1],
    }
    race("1M × 10: predict, intervals", lambda: m.predict(frame, "prediction")["upr"][0], peers)

    useful = sum(pl.col(f"x{i}") for i in range(1, 11)) / 3
    frame = numbers(10_000, 40).with_columns(y=useful + numbers(10_000, 1, seed=9)["y"])
    r.load(frame)
    step = r.timed("sigma(step(lm(y ~ ., d), trace = 0))", once=True)
    race("10k × 40: step + fit", lambda: reta.lm("y ~ .", frame).step().sigma, {"R": step})
