"""Pairwise differences and contrasts agree with the same rows written out."""

import numpy as np
import pytest

import reta
from reta.inference.grid import ReferenceGrid
from reta.kinds.errors import error_model


def cells(formula, vcov=None):
    rng = np.random.default_rng(1)
    a, b = np.tile(np.arange(4), 12), np.repeat(np.arange(3), 16)
    kept = ~((a >= 2) & (b == 0))  # two empty cells
    data = {"a": a[kept].astype(str), "b": b[kept].astype(str)}
    data |= {"x": 1e6 + rng.normal(size=40), "y": 5 + rng.normal(size=40)}
    errors = error_model(reta.lm(formula, data)._kind, "means", vcov)
    grid = ReferenceGrid(errors.fit)
    first, second = grid.predictors[:2]
    at = {first: np.tile(np.arange(4.0), 3), second: np.repeat(np.arange(3.0), 4)}
    return grid.at(at, errors.sandwich)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("vcov", [None, "HC3"])
@pytest.mark.parametrize("formula", ["y ~ a + b + x", "y ~ a * b + x"])
def test_differences_are_those_of_the_contrasts(formula, vcov):
    means = cells(formula, vcov)
    first, second = np.triu_indices(12, 1)
    slow = means.combined(np.eye(12)[first] - np.eye(12)[second]).t_tests()
    quick = means.differences()
    assert np.isnan(quick.value).sum() == (21 if "*" in formula else 0)
    for name in ("value", "se", "df", "p"):
        np.testing.assert_allclose(getattr(quick, name), getattr(slow, name), rtol=1e-8)


@pytest.mark.parametrize("formula", ["y ~ g", "y ~ 0 + g", "y ~ g + offset(x)"])
def test_cv_is_sigma_over_the_mean(formula):
    data = {"g": list("aabbb"), "x": [1.0, 2, 4, 3, 9], "y": [10.0, 12, 19, 23, 36]}
    model = reta.lm(formula, data)
    assert model.cv == pytest.approx(100 * model.sigma / 20)
