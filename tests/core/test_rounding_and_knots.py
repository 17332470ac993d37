"""What R 4.5 was seen to give for round() at a tie, and for knots among many equal values."""

import numpy as np
import pytest

import reta
from reta.formula.rounding import rounded


@pytest.mark.parametrize(
    ("values", "decimals", "wanted"),
    [
        ([0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 1.15], 1, [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 1.1]),
        ([2.675, 0.285, 1.005, 0.125, 0.135, -0.135], 2, [2.67, 0.28, 1.0, 0.12, 0.14, -0.14]),
        ([0.5, -1.5, 2.5], 0, [0, -2, 2]),
        ([15, 25, -149.9], -1, [20, 20, -150]),
        ([1e300, np.inf, np.nan], 22, [1e300, np.inf, np.nan]),
    ],
)
def test_round(values, decimals, wanted):
    np.testing.assert_array_equal(rounded(np.array(values), decimals), wanted)


@pytest.mark.parametrize(
    ("x", "knots"),
    [
        ([*[0] * 45, *range(1, 11), *[16] * 45], (2, 14.25)),
        ([*[0] * 45, *range(1, 11), *[16] * 45], (0.6875, 5.5, 14.6875)),
        ([*[0] * 60, *range(1, 41)], (1.90625, 1.90625, 15.25)),
    ],
)
def test_a_knot_on_the_boundary_moves_inwards(x, knots):
    data = {"x": x, "y": np.random.default_rng(1).normal(size=len(x))}
    found = reta.lm(f"y ~ ns(x, {len(knots) + 1})", data)
    given = reta.lm(f"y ~ ns(x, knots = c{knots})", data)
    np.testing.assert_allclose(np.asarray(found.coef), np.asarray(given.coef), rtol=1e-9)
