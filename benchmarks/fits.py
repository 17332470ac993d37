"""From data in memory to coefficients, standard errors, p-values and R².

Each peer gets the input it is quickest with, unless the row names one. scikit-learn gives only
the coefficients. The number compared is the coefficient of x1.
"""

import os

import polars as pl
import polars_ds as pds
import pyfixest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression

import reta
from benchmarks import r
from benchmarks.tables import formula_of, numbers, predictors, with_factors, with_gaps, with_weights
from benchmarks.timing import heading, race


def ours(formula, data, **options):
    return lambda: reta.lm(formula, data, **options).summary().coefficients[1, 0]


def peers(frame, formula, given, is_long):
    names, pandas = predictors(frame), frame.to_pandas()
    weights = "w" if "w" in frame.columns else None
    has_gaps = frame.null_count().sum_horizontal().item() > 0

    def polars_ds():
        data = frame if given is None else pl.DataFrame(given)
        data = data.drop_nulls() if has_gaps else data
        if weights:  # its own weights option fails on polars 2, so the rows are scaled for it
            root = pl.col("w").sqrt()
            data = data.select(pl.col(*names, "y") * root, root)
        columns = [*names, "w"] if weights else names
        report = pds.lin_reg_report(*columns, target="y", add_bias=not weights)
        return data.select(report.alias("r")).unnest("r")["beta"][0]

    def scikit_learn():
        data = pandas.dropna() if has_gaps else pandas
        return LinearRegression().fit(data[names], data["y"], weights and data["w"]).coef_[0]

    def statsmodels():
        w = {"weights": pandas["w"]} if weights else {}
        if is_plain:
            x = sm.add_constant(pandas[names], has_constant="add")
            fit = (sm.WLS if w else sm.OLS)(
                pandas["y"], x, missing="drop" if has_gaps else "none", **w
            )
        else:
            fit = (smf.wls if w else smf.ols)(formula, pandas, **w)
        fit = fit.fit()
        return (fit.params["x1"], fit.bse, fit.pvalues, fit.rsquared)[0]

    is_plain = formula == formula_of(frame) and all(t.is_numeric() for t in frame.dtypes)
    quickest = {"polars-ds": polars_ds, "scikit-learn": scikit_learn} if is_plain else {}
    if is_long and not os.environ.get("EVERY_PEER"):
        return quickest
    r.load(frame)
    return quickest | {
        "statsmodels": statsmodels,
        "pyfixest": lambda: pyfixest.feols(formula, pandas, weights=weights).tidy().iloc[1, 0],
        "R lm": r.timed(f"coef(summary(lm({formula}, d{', weights = w' * bool(weights)})))[2, 1]"),
        "fixest": r.timed(
            f"feols({formula}, d, vcov = 'iid'{', weights = ~w' * bool(weights)})$coeftable[2, 1]"
        ),
    }


def case(name, frame, formula=None, given=None, tolerance=1e-6, is_long=False):
    """A long case meets only the two quickest peers, unless EVERY_PEER is set."""
    formula = formula or formula_of(frame)
    options = {"weights": "w"} if "w" in frame.columns else {}
    work = ours(formula, frame if given is None else given, **options)
    race(name, work, peers(frame, formula, given, is_long), tolerance)


def absorbed(rows, **levels):
    frame = with_factors(numbers(rows, 2), **levels)
    formula = f"y ~ x1 + x2 | {' + '.join(levels)}"
    pandas, name = frame.to_pandas(), f"2M, absorbing {' and '.join(map(str, levels.values()))}"
    r.load(frame)
    others = {
        "fixest": r.timed(f"feols({formula}, d, vcov = 'iid')$coeftable[1, 1]"),
        "pyfixest": lambda: pyfixest.feols(formula, pandas, vcov="iid").tidy().iloc[0, 0],
    }
    race(name, lambda: reta.lm(formula, frame).summary().coefficients[0, 0], others)
    if sum(levels.values()) < 10_000:
        listed = ours(formula.replace("|", "+"), frame)
        race("The same with +, every level listed", listed, {"fixest": others["fixest"]})


def main():
    heading()
    for name, size in {"8M × 1": (8_000_000, 1), "1.5M × 12": (1_500_000, 12)}.items():
        frame = numbers(*size)
        case(name, frame)
        case(f"{name}, pandas", frame, given=frame.to_pandas(), is_long=True)
        case(f"{name}, missing values", with_gaps(frame, 0.1 / frame.width), is_long=True)
        case(f"{name}, weights", with_weights(frame), is_long=True)
    case("1.5M × 12, R² near 1", numbers(1_500_000, 12, noise=1e-4), is_long=True)
    close = numbers(1_500_000, 12, noise=1e-4).with_columns(pl.col("y") + 5)
    case("The same, with no coefficient near zero", close, is_long=True)
    ill = numbers(1_500_000, 12, 1 - 1e-8)
    case("1.5M × 12, ill-conditioned", ill, tolerance=1e-3, is_long=True)
    case("400k × 50", numbers(400_000, 50))
    case("120k × 160", frame := numbers(120_000, 160))
    case("120k × 160, missing values", with_gaps(frame, 0.1 / frame.width), is_long=True)
    case("500k, factors of 27 and 200", with_factors(numbers(500_000, 3), state=27, city=200))
    absorbed(2_000_000, city=5570)
    absorbed(2_000_000, firm=100_000, year=12)
    absorbed(2_000_000, firm=1_000_000, year=12)

    frame = numbers(5_000_000, 4)
    narrow = frame.with_columns(pl.col("x1", "x2").cast(pl.Float32), pl.col("x3").cast(pl.Int32))
    case("5M × 4, float32 and integers", narrow, is_long=True)
    arrays = {column.name: column.to_numpy() for column in frame}
    case("5M × 4, dict", frame, given=arrays, is_long=True)
    mixed = with_factors(numbers(1_000_000, 2), g=5)
    mixed = mixed.cast({"g": pl.Enum(mixed["g"].unique().sort())})
    case("1M, categorical interaction", mixed, "y ~ x1 * g + x2")
    for rows, width in [(100_000, 5), (20_000, 5), (5000, 5), (156, 1)]:
        frame = numbers(rows, width)
        case(f"{rows} × {width}", frame)
        case(f"{rows} × {width}, pandas", frame, given=frame.to_pandas())
