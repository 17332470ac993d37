"""A long table is copied a batch at a time and worked on in place, with no effect on any answer."""

import gc
import threading
import time

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reta
from reta.data.columns import remainders_of
from reta.data.convert import cut, store
from reta.solve.products import gram_of
from reta.threads import ordered_map

ROWS = 12_000
TYPES = {
    pl.Float64: st.floats(),
    pl.Float32: st.floats(width=32),
    pl.Int8: st.integers(-128, 127),
    pl.UInt16: st.integers(0, 2**16 - 1),
    pl.Int64: st.integers(-(2**63), 2**63 - 1),
    pl.UInt64: st.integers(0, 2**64 - 1),
    pl.Int128: st.integers(-(2**100), 2**100),
}


@given(st.sampled_from(list(TYPES)), st.data())
def test_any_rows_of_sliced_chunks_with_nulls(dtype, data):
    chunks, values = [], []
    for own in data.draw(st.lists(st.lists(st.none() | TYPES[dtype], max_size=30), min_size=1)):
        skipped = data.draw(st.integers(0, len(own)))
        chunks.append(pl.Series("x", own, dtype).slice(skipped))
        values += own[skipped:]
    stored = store("x", pl.concat(chunks, rechunk=False))
    start, stop = sorted(data.draw(st.tuples(*[st.integers(0, len(values))] * 2)))
    column, wanted = cut(stored, start, stop), values[start:stop]
    np.testing.assert_array_equal(column, [np.nan if v is None else float(v) for v in wanted])
    if dtype.is_integer():
        lost = [0 if v is None else v - int(float(v)) for v in wanted]
        np.testing.assert_array_equal(np.broadcast_to(remainders_of(column), len(lost)), lost)


def test_a_stored_column_outlives_its_series():
    stored = store("x", pl.Series([None, *range(1, 100_000)], dtype=pl.Float64))
    gc.collect()
    others = [pl.Series(np.full(100_000, 7.0)) + 1 for _ in range(20)]
    assert np.nansum(cut(stored, 0, len(others[0]))) == 99_999 * 50_000


def table(share, noise=1.0):
    rng = np.random.default_rng(0)
    x, z, u, w = rng.gamma(2, size=(4, ROWS)) + np.array([[100], [3], [0], [0]])
    y = 2 * x - z + noise * rng.normal(size=ROWS)
    columns = {"y": y, "x": x, "z": z, "u": u, "w": w * (w > 0.2), "k": rng.integers(0, 30, ROWS)}
    frame = pl.DataFrame(columns).with_columns(g="g" + (pl.col("k") % 4).cast(pl.String))
    present = {name: pl.Series(rng.random(ROWS) >= share / 7) for name in frame.columns}
    return frame.select(pl.when(rows).then(name) for name, rows in present.items())


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("noise", [1, 1e-7])
@pytest.mark.parametrize("share", [0, 0.1, 0.9])
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x", {}),
        ("y ~ x + z + u", {}),
        ("y ~ x + z + I(x + u / 1e5)", {}),
        ("y ~ x + z", {"weights": "w"}),
        ("y ~ x + z", {"weights": "x"}),
        ("y ~ x + z", {"subset": "u > 0.4"}),
        ("y ~ x + z - u", {}),
        ("y ~ x + offset(-z)", {}),
        ("y ~ 0 + x + z", {}),
        ("y ~ x + z + log(u) + x:z", {}),
        ("y ~ x + g + z + factor(k)", {}),
        ("y ~ x + z | k", {}),
    ],
)
def test_batches_with_gaps_give_what_one_small_block_does(
    formula, options, share, noise, monkeypatch
):
    frame = table(share, noise)
    before = frame.to_dict(as_series=False)
    with monkeypatch.context() as patch:
        patch.setattr("reta.design.sample._block_rows", lambda _: 2500)
        patch.setattr("reta.solve.solver._PILOT_ROWS", 128)
        found = reta.lm(formula, frame, **options)
        residuals = found.residuals()
    monkeypatch.setattr("reta.data.memory.COPIED_ROWS", ROWS)
    expected = reta.lm(formula, frame, **options)
    assert found._estimate.solution.counts.missing == expected._estimate.solution.counts.missing
    assert found._estimate.observed.ranges == expected._estimate.observed.ranges
    assert found._estimate.observed.sums == pytest.approx(expected._estimate.observed.sums)
    np.testing.assert_allclose(found.summary()["t"], expected.summary()["t"], 1e-10, 1e-10)
    np.testing.assert_allclose(residuals, expected.residuals(), atol=1e-9 * found.sigma)
    assert frame.to_dict(as_series=False) == before


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("x", np.inf, "x is infinite in row 11991"),
        ("y", -np.inf, "y is infinite in row 11991"),
        ("u", -1.0, "undefined in row 11991"),
        ("w", -1.0, "weight in row 11991"),
    ],
)
def test_an_error_names_the_first_row_used_though_rows_have_moved(name, value, message):
    data = {column.name: column.to_numpy().copy() for column in table(0).drop("g")}
    data["z"][:50] = np.nan
    data[name][[3, 11_990, 11_999]] = value
    data["z"][11_000] = np.nan
    with pytest.raises(reta.DataError, match=message):
        reta.lm("y ~ x + z + log(u)", data, weights="w")


@pytest.mark.parametrize("width", range(1, 18))
@pytest.mark.parametrize("least", [None, 0, -1])
def test_cross_products_of_any_width(width, least):
    rng = np.random.default_rng(width)
    dense, weights = rng.normal(size=(width, 1500)), rng.uniform(least or 0, 1, 1500)
    weights = None if least is None else weights
    expected = np.einsum("ik,jk->ij", dense if weights is None else dense * weights, dense)
    np.testing.assert_allclose(gram_of(dense, weights), expected, atol=1e-10)


def test_threads_give_results_and_errors_in_order_and_then_end():
    def task(item):
        time.sleep(0.02 * (item == 5))
        if item in (5, 6):
            raise ValueError(item)
        return item

    found = []
    with pytest.raises(ValueError, match="5"):
        found.extend(ordered_map(task, range(40)))
    assert found == [0, 1, 2, 3, 4]
    assert not [thread for thread in threading.enumerate() if thread.name == "reta"]
