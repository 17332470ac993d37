import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtri

import reta
from reta.data import opening
from reta.inference.plot_data.cloud import cloud_of
from reta.inference.plot_data.panels import NORMAL, residual_data

ROWS = 150_000


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(2)
    x, z = rng.normal(size=(2, ROWS))
    y = x + z + rng.standard_t(5, ROWS)
    y[123_456] = 70
    return pl.DataFrame({"x": x, "z": z, "y": y, "g": np.where(np.arange(ROWS) < 9e4, "b", "a")})


def test_a_cloud_counts_every_row_in_its_own_cell_however_it_was_merged(data):
    order = np.argsort(data["x"].to_numpy())  # so that the grid has to grow
    x, y = data["x"].to_numpy()[order] ** 3, data["y"].to_numpy()[order]
    whole = cloud_of(x, y, order).thinned()
    merged = cloud_of(x[:0], y[:0], order[:0])
    for part in np.array_split(np.arange(ROWS), 37):
        merged = merged.merge(cloud_of(x[part], y[part], order[part]))
        assert len(merged.x) <= 50_000
    merged = merged.thinned()
    assert merged.rows == ROWS
    np.testing.assert_array_equal(merged.count, whole.count)
    np.testing.assert_array_equal(merged.y, data["y"].to_numpy()[merged.index])


def test_density_replaces_dots_and_the_extreme_row_stays_one(data):
    for ax in reta.plot("y ~ x", data), reta.lm("y ~ x", data).plot_fit().axes[0]:
        dots = np.asarray(ax.collections[0].get_offsets())
        assert (len(ax.images), len(dots) < 2000) == (1, True)
        assert [data["x"][123_456], 70] in dots.tolist()


def test_a_narrow_window_brings_the_dots_back(data):
    ax = reta.plot("y ~ x", data, xlim=(2, 3))
    assert len(ax.collections[0].get_offsets()) == data["x"].is_between(2, 3).sum()


def test_labels_and_quantiles_are_those_of_all_rows(data):
    model = reta.lm("y ~ x + g", data)
    influence = model.influence()
    labels = [text.get_text() for text in model.plot(5).axes[0].texts if text.get_bbox_patch()]
    assert labels == influence.sort("cooks", descending=True)["row"].cast(str)[:3].to_list()
    cloud = residual_data(model._fit, [NORMAL], (None, None)).panels[0].cloud
    scores = ndtri((np.arange(ROWS) + 0.5) / ROWS)
    exact = np.interp(cloud.x, scores, np.sort(influence["std_residual"]))
    assert_allclose(cloud.y, exact, atol=2e-3)
    assert_allclose(cloud.x[[0, -1]], scores[[0, -1]])


def test_a_stream_draws_the_same_picture_and_says_what_is_sampled(data, monkeypatch):
    monkeypatch.setattr(opening, "_COLLECTED_VALUES", 1000)
    models = [reta.lm("y ~ x * g + z", each) for each in (data, data.lazy())]
    for draw in reta.Model.plot, reta.Model.plot_fit:
        memory, stream = map(draw, models)
        for one, other in zip(memory.axes, stream.axes, strict=True):
            for a, b in zip(one.images, other.images, strict=True):
                assert_allclose(a.get_array(), b.get_array())
        notes = " ".join(text.get_text() for text in stream.texts).replace("\n", " ")
        assert "random sample of 10,000" in notes
