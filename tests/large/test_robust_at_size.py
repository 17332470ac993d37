"""Robust errors with many levels or clusters, against their textbook formulas."""

import numpy as np
import polars as pl
import pytest
from batching import streamed

import reta

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")
ROWS = 5000


def fitted(levels, batch):
    """The model, the rows that it uses, and each one's influence on the coefficients."""
    rng = np.random.default_rng(levels)
    x, y, w = rng.gamma(2, size=(3, ROWS))
    x[::17], w[::13] = np.nan, 0
    whole = rng.integers(-700, 700, ROWS)
    data = pl.DataFrame({"y": y, "x": x, "w": w, "g": np.arange(ROWS) % levels, "whole": whole})
    data = data.with_columns(halves=whole / 2, text=pl.col("whole").cast(str), far=whole * 10**9)
    model = reta.lm("y ~ x + factor(g)", streamed(data, batch), weights="w")
    used = data.filter(pl.col("x").is_not_nan(), pl.col("w") > 0)
    y, x, w, g = used[:, :4].to_numpy().T
    matrix = np.column_stack([np.ones(len(x)), x, g[:, None] == np.arange(1, levels)])
    solver = np.linalg.solve(matrix.T * w @ matrix, matrix.T * w)
    return model, used, solver * (y - matrix @ (solver @ y))


@pytest.mark.parametrize(("levels", "lags"), [(3, 11), (30, 6), (200, 0), (200, 4)])
@pytest.mark.parametrize("batch", [1666, ROWS])
def test_newey_west(levels, lags, batch):
    model, _used, effects = fitted(levels, batch)
    variances = (effects**2).sum(1)
    for lag in range(1, lags + 1):
        variances += 2 * (1 - lag / (lags + 1)) * (effects[:, lag:] * effects[:, :-lag]).sum(1)
    np.testing.assert_allclose(model.summary("NW", lags=lags)["se"], variances**0.5, rtol=1e-9)


@pytest.mark.parametrize("levels", [3, 30])
@pytest.mark.parametrize("column", ["whole", "halves", "text", "far"])
def test_clusters_however_they_are_named(levels, column):
    model, used, effects = fitted(levels, 1666)
    names, group = np.unique(used["whole"], return_inverse=True)
    sums = np.array([np.bincount(group, row) for row in effects])
    variances = (sums**2).sum(1) * len(names) / (len(names) - 1)
    found = model.summary("HC0", cluster=column)["se"]
    np.testing.assert_allclose(found, variances**0.5, rtol=1e-9)
