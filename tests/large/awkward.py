"""A table that is hard on a fit in pieces."""

import numpy as np
import polars as pl

FORMULAS = [
    "y ~ year + I(year^2) + x + near + state + city + twice",
    "y ~ poly(x, 3) + scale(near) + ns(year, 4) + cut(x, 3) + state",
    "y ~ city * year + I(x > median(x))",
]


def awkward(rows=6000):
    """Ill-conditioned, with aliased columns, gaps, and a level first seen in the last rows."""
    rng = np.random.default_rng(7)
    city = rng.integers(0, 14, rows)
    city[-4:] = 14
    year, x = rng.integers(2000, 2025, rows), rng.normal(size=rows)
    y = city + (year - 2010) ** 2 / 50 + x + rng.normal(0, 0.01, rows)
    y[rng.random(rows) < 0.02] = np.nan
    frame = pl.DataFrame(
        {
            "y": y,
            "year": year,
            "x": x,
            "near": x + rng.normal(0, 1e-4, rows),
            "twice": 2 * x,
            "city": [f"São {chr(97 + c)}" for c in city],
            "state": [["b", "Á", "C"][c % 3] for c in city],
            "w": rng.choice([0, 1, 2.5], rows, p=[0.1, 0.5, 0.4]),
        }
    )
    return frame.fill_nan(None)


def assert_same_fit(model, expected):
    assert list(model.coef) == list(expected.coef)
    coef, se = np.asarray(expected.coef), np.asarray(expected.se)
    assert np.array_equal(np.isnan(model.coef), np.isnan(coef))
    assert np.nanmax(np.abs(np.asarray(model.coef) - coef) / np.fmax(np.abs(coef), se)) < 1e-11
    np.testing.assert_allclose(np.asarray(model.se), se, rtol=1e-11)
    assert model.nobs == expected.nobs
