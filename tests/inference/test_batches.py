"""Nothing depends on where the batches of a source end."""

import numpy as np
import polars as pl
import pytest
from batching import streamed
from inference.cases import awkward
from polars.testing import assert_frame_equal

import reta

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")
# The first batches have no usable row, and later ones have few of the clusters.
DATA = awkward(4, 150).sort(pl.col("y").is_not_null(), "town")


def tables(data, other):
    model = reta.lm("y ~ dose * h + k + offset(z)", data, weights="w0")
    larger = reta.lm("y ~ dose * h + k + x + offset(z)", other, weights="w0")
    errors = [
        {"vcov": "HC3"},
        {"lags": 0},
        {"lags": 2},
        {"lags": 60},
        {"cluster": "town"},
        {"cluster": ["town", "firm"]},
    ]
    results = [
        *(model.summary(**each) for each in errors),
        model.test("k", lags=5),
        model.anova(larger),
        model.anova(type=3),
        model.lack_of_fit(),
        model.step(scope="~ . + x + u").selection,
        reta.compare(model, larger, vcov="HC1"),
        reta.cor("y ~ I(year + 1e9)", data, subset="x > 0"),
        reta.cor("y ~ u + v", data),
        reta.cor("y ~ u + v", data, method="spearman"),
    ]
    return [result.table for result in results]


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        assert_frame_equal(one, other, rel_tol=1e-10, abs_tol=1e-13)


@pytest.mark.parametrize("rows", [2, 17, 100])
def test_a_stream_gives_the_answers_of_memory(rows):
    assert_same(tables(streamed(DATA, rows), streamed(DATA, 41)), tables(DATA, DATA))


def test_dask_gives_the_answers_of_memory():
    import dask.dataframe as dd

    frame = dd.from_pandas(DATA.to_pandas(), 3)
    assert_same(tables(frame, frame), tables(DATA, DATA))


def test_a_trending_column_keeps_its_digits_across_batches():
    rng = np.random.default_rng(0)
    time, y = np.arange(50_000.0), np.arange(50_000.0) + 3e4 * rng.normal(size=50_000)
    found = reta.cor("y ~ time", streamed(pl.DataFrame({"time": time + 1.7e12, "y": y}), 999))
    assert found.r == pytest.approx(np.corrcoef(time, y)[0, 1], rel=1e-13)
