import numpy as np
import polars as pl
import pytest

import reta
from reta.inference.sampling import sample_rows


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(1)
    n = 60_000
    x = rng.normal(size=n)
    y = np.where(np.arange(n) % 7 == 3, np.nan, x + rng.normal(size=n))
    group = np.array(["c", "b", "a"])[np.arange(n) * 3 // n]
    return pl.DataFrame({"x": x, "y": y, "w": np.arange(n) % 5, "g": group})


def test_a_small_fit_gives_every_row_of_positive_weight(data):
    model = reta.lm("y ~ x", data.head(50), weights="w")
    sample = sample_rows(model._fit, 100)
    influence = model.influence()
    assert sample.is_whole
    assert (sample.index + 1).tolist() == influence["row"].to_list()
    np.testing.assert_allclose(sample.leverage, influence["hat"])


def test_a_sample_is_uniform_ordered_and_true_to_its_rows(data):
    model = reta.lm("y ~ x", data, weights="w")
    sample = sample_rows(model._fit, 3000, ["g", "x"])
    rows = model.augment()[sample.index]
    assert (len(sample), sample.is_whole) == (3000, False)
    assert np.all(np.diff(sample.index) > 0)
    assert sample.weights.min() > 0
    np.testing.assert_allclose(sample.residuals, rows["residual"], atol=1e-12)
    np.testing.assert_array_equal(sample.columns["x"], rows["x"])
    group = sample.columns["g"]
    assert group.levels == ("a", "b", "c")
    assert [group.levels[code] for code in group.codes] == rows["g"].to_list()
    assert np.abs(np.bincount(sample.index // 6000) - 300).max() < 60


def test_the_rows_depend_on_the_seed_and_not_on_the_batches(data, monkeypatch):
    fit = reta.lm("y ~ x", data)._fit
    first = sample_rows(fit, 500).index
    monkeypatch.setattr("reta.design.sample.batch_rows", lambda _: 777)
    np.testing.assert_array_equal(sample_rows(fit, 500).index, first)
    assert set(sample_rows(fit, 100).index) < set(first)
    assert len(set(sample_rows(fit, 500, seed=1).index) & set(first)) < 30
