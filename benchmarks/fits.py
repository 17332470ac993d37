"""From data in memory to coefficients, standard errors, p-values and R².

Each peer gets the input it is quickest with, unless the row names one. scikit-learn gives only
the coefficients. The number compared is the coefficient of x1.
"""

import numpy as np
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


def peers(frame, formula, given=None):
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
    r.load(frame)
    return {
        "polars-ds": polars_ds if is_plain else None,
        "scikit-learn": scikit_learn if is_plain else None,
        "statsmodels": statsmodels,
        "pyfixest": lambda: pyfixest.feols(formula, pandas, weights=weights).tidy().iloc[1, 0],
        "R lm": r.timed(f"coef(summary(lm({formula}, d{', weights = w' * bool(weights)})))[2, 1]"),
        "fixest": r.timed(
            f"feols({formula}, d, vcov = 'iid'{', weights = ~w' * bool(weights)})$coeftable[2, 1]"
        ),
    }


def case(name, frame, formula=None, given=None, tolerance=1e-6):
    formula = formula or formula_of(frame)
    options = {"weights": "w"} if "w" in frame.columns else {}
    work = ours(formula, frame if given is None else given, **options)
    race(name, work, peers(frame, formula, given), tolerance)


def main():
    heading()
    factors = with_factors(numbers(500_000, 3), state=27, city=200)
    large = {"10M × 1": (10_000_000, 1), "2M × 10": (2_000_000, 10), "100k × 200": (100_000, 200)}
    for name in [*large, "500k, factors of 27 and 200"]:
        frame = numbers(*large[name]) if name in large else factors
        case(name, frame)
        case(f"{name}, pandas", frame, given=frame.to_pandas())
        case(f"{name}, missing values", with_gaps(frame, 0.1 / frame.width))
        case(f"{name}, weights", with_weights(frame))

    r.load(factors)
    absorbed = r.timed("feols(y ~ x1 + x2 + x3 | state + city, d, vcov = 'iid')$coeftable[1, 1]")
    race("500k, the factors absorbed", ours(formula_of(factors), factors), {"fixest": absorbed})
    case("2M × 10, ill-conditioned", numbers(2_000_000, 10, 1 - 1e-8), tolerance=1e-3)
    case("2M × 10, correlated at 0.9", numbers(2_000_000, 10, 0.9))
    case("2M × 10, R² near 1", numbers(2_000_000, 10, noise=1e-4))
    frame = numbers(5_000_000, 4)
    narrow = frame.with_columns(pl.col("x1", "x2").cast(pl.Float32), pl.col("x3").cast(pl.Int32))
    case("5M × 4, float32 and integers", narrow)
    case("5M × 4, dict", frame, given={column.name: column.to_numpy() for column in frame})
    mixed = with_factors(numbers(1_000_000, 2), g=5)
    mixed = mixed.cast({"g": pl.Enum(mixed["g"].unique().sort())})
    case("1M, categorical interaction", mixed, "y ~ x1 * g + x2")
    for rows in (156, 100_000):
        frame = numbers(rows, 1 if rows < 200 else 5)
        case(f"{rows} rows", frame)
        case(f"{rows} rows, pandas", frame, given=frame.to_pandas())
    frame = numbers(156, 1)
    race(
        "156 rows, coefficients and errors only",
        lambda: np.asarray((m := reta.lm("y ~ x1", frame)).se).size and m.coef[1],
        peers(frame, "y ~ x1"),
    )
