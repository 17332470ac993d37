"""Every kind of table gives one answer, which later changes to the table cannot alter."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from threadpoolctl import threadpool_info

import reta
from reta.data.opening import source_of

FORMULA = "y ~ x + n + g + flag + day"


def table(rows):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(
        {
            "y": rng.normal(size=rows),
            "x": rng.normal(size=rows).astype(np.float32),
            "n": rng.integers(0, 9, rows),
            "g": rng.choice(["b", "Água", "a"], rows),
            "flag": rng.random(rows) < 0.5,
            "day": np.datetime64("2020-01-01") + rng.integers(0, 900, rows).astype("m8[D]"),
        }
    )
    index = pl.int_range(rows)
    gaps = [pl.when(index != i).then(pl.col(name)) for i, name in enumerate(frame.columns)]
    return frame.select(gaps)


KINDS = {
    "lists": lambda frame: frame.to_dict(as_series=False),
    "records": lambda frame: frame.to_dicts(),
    "lists with pandas' NA": lambda frame: {
        name: [pd.NA if value is None else value for value in values]
        for name, values in frame.to_dict(as_series=False).items()
    },
    "arrays": lambda frame: {column.name: column.to_numpy() for column in frame},
    "arrow": lambda frame: frame.to_arrow(),
    "pandas": lambda frame: frame.to_pandas(),
    "pandas nullable": lambda frame: frame.to_pandas().convert_dtypes(),
    "pandas over arrow": lambda frame: frame.to_pandas(use_pyarrow_extension_array=True),
    "lazy": lambda frame: frame.lazy(),
    "chunks": lambda frame: pl.concat([frame[:7], frame[7:]], rechunk=False),
    "categorical": lambda frame: frame.cast({"g": pl.Categorical}),
}


@pytest.mark.parametrize("rows", [40, 9000])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_table(kind, rows):
    expected, model = reta.lm(FORMULA, table(rows)), reta.lm(FORMULA, KINDS[kind](table(rows)))
    assert model.nobs == rows - 6
    assert dict(model.coef) == pytest.approx(dict(expected.coef), rel=1e-11)
    assert model.augment()["residual"].null_count() == 6
    assert str(pickle.loads(pickle.dumps(model)).summary()) == str(expected.summary())


def test_a_declared_order_is_kept_and_unused_levels_are_dropped():
    order, values = ["z", "unused", "a", "m"], list("azmazm")
    y = [1.0, 2, 4, 3, 6, 5]
    declared = pd.DataFrame({"y": y, "g": pd.Categorical(values, order)})
    for data in (declared, pl.DataFrame({"y": y, "g": pl.Series(values, dtype=pl.Enum(order))})):
        assert list(reta.lm("y ~ g", data).coef) == ["(Intercept)", "ga", "gm"]


@pytest.mark.parametrize("rows", [30, 5000, 300_000])
@pytest.mark.parametrize("wrap", [dict, pl.DataFrame, lambda d: pd.DataFrame(d, copy=False)])
def test_changing_an_array_never_silently_changes_an_answer(rows, wrap):
    x, y, later = np.random.default_rng(1).normal(size=(3, rows))
    model = reta.lm("y ~ x", wrap({"x": x, "y": y, "later": later}))
    before, new = model.residuals(), model.predict({"x": [0.1]})
    untouched = reta.lm("y ~ x", wrap({"x": x, "y": y}))
    x[[3, -2]] = x[[-2, 3]]
    assert model.predict({"x": [0.1]}).equals(new)
    for ask in (untouched.residuals, lambda: untouched.augment()["residual"]):
        try:
            assert np.array_equal(ask(), before)
        except reta.DataError as error:
            assert "x has changed" in str(error)


def test_changing_a_frame_or_list_in_place_changes_nothing():
    frame, lists = table(50), table(50).to_dict(as_series=False)
    pandas = frame.to_pandas()
    models = [reta.lm(FORMULA, data) for data in (frame, lists, pandas)]
    before = models[0].residuals()
    frame[10, "y"] = lists["y"][10] = pandas.loc[10, "y"] = 99.0
    for model in models:
        np.testing.assert_allclose(model.residuals(), before, atol=1e-12)
        assert model.augment()["y"][10] != 99


def test_a_series_whose_index_is_in_another_order_is_refused():
    data = table(40).to_pandas().dropna()
    with pytest.raises(reta.DataError, match="index in another order"):
        reta.lm("y ~ x", data, weights=data["n"].sort_values())
    with pytest.raises(reta.DataError, match="x has the data's index"):
        reta.lm("y ~ x", {"y": data["y"], "x": data["x"].sort_values()})
    with pytest.raises(reta.DataError, match="cluster has the data's index"):
        reta.lm("y ~ x", data).summary(cluster=data["n"].sort_values())


def test_a_categorical_of_booleans_is_logical():
    data = table(40).to_pandas().dropna()
    data["high"] = (data["x"] > data["x"].median()).astype("category")
    assert list(reta.lm("y ~ high", data).coef) == ["(Intercept)", "highTRUE"]


def test_fits_in_several_threads_agree_and_leave_blas_as_it_was():
    data = table(200_000)
    expected = np.asarray(reta.lm(FORMULA, data).coef)
    threads = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
    with ThreadPoolExecutor(4) as pool:
        for model in pool.map(lambda _: reta.lm(FORMULA, data), range(8)):
            assert np.array_equal(model.coef, expected)
    assert threads.items() <= {p["filepath"]: p["num_threads"] for p in threadpool_info()}.items()


@pytest.mark.parametrize("rows", [30, 20_000])
@pytest.mark.parametrize("kind", ["arrays", "pandas", "chunks"])
def test_a_row_of_totals_is_found_at_either_end(kind, rows):
    body = table(rows).select("y", "x", "n", "g").cast({"x": pl.Float64})
    total = body.select(pl.col("y", "x", "n").sum(), g=pl.lit("all"))
    for parts, expected in [([body], []), ([total, body], [1]), ([body, total], [rows + 1])]:
        assert source_of(KINDS[kind](pl.concat(parts))).end_totals(body.columns) == expected


def test_a_total_is_spoken_of_only_if_it_is_fitted():
    data = {"y": [1.25, 2.5, 4.75, 3.13, 11.63], "x": [100, 221, 312, 455, 1088]}
    with pytest.warns(reta.RetaWarning, match="Row 5 of the data is the sum"):
        assert reta.lm("y ~ x", data).nobs == 5
    assert not reta.lm("y ~ x", data, subset="-5").notes


def test_one_row_of_pandas_can_be_predicted():
    frame = table(40).to_pandas()
    model = reta.lm(FORMULA, frame)
    assert model.predict(frame.iloc[20]).equals(model.predict(frame.iloc[[20]]))
    assert model.predict(frame.iloc[3])["fit"].to_list() == [None]


def test_a_frame_knows_how_it_was_read_and_its_copies_do_not(tmp_path):
    (tmp_path / "a.csv").write_text("x;y\n1,5;2\n2,5;3\n")
    frame = reta.read(tmp_path / "a.csv")
    assert source_of(frame).reading.dec == ","
    for other in (frame.reverse(), frame.clone(), pickle.loads(pickle.dumps(frame))):
        assert source_of(other).reading is None


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
def test_a_forked_worker_fits_or_says_to_use_spawn(tmp_path):
    script = """
import multiprocessing, numpy as np, pandas as pd, polars as pl, reta
rng = np.random.default_rng(0)
d = pd.DataFrame({"y": rng.random(2000), "g": rng.choice(list("abc"), 2000)})
d = d.assign(h=d["y"].gt(0.1).astype(int).sample(frac=1).astype("category").values)
d.to_csv("d.csv", index=False)
def refit(seed):
    try:
        data = d.sample(frac=1, replace=True, random_state=seed) if seed else "d.csv"
        return reta.lm("y ~ g + h", data).summary().table.height
    except reta.RetaError as error:
        return "spawn" in str(error)
for data in (pl.DataFrame(d.to_dict("list")), d, "d.csv"):
    reta.lm("y ~ g + h", data)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.map_async(refit, [1, 0]).get(30))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.decode().splitlines() == ["[4, 4]", "[4, 4]", "[4, True]"], (
        done.stderr.decode()
    )


def test_false_flags_from_matrix_products_are_not_shown():
    script = """
import numpy as np, reta.threads
for name in ("reta.solve.rows", "mine"):
    exec(compile("x @ x", name, "exec"), {"__name__": name, "x": np.full((2, 2), 1e200)})
"""
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "mine" in shown and "reta.solve" not in shown


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
def test_a_forked_worker_fits_a_long_frame_with_nulls(tmp_path):
    script = """
import multiprocessing, polars as pl, reta
row = pl.int_range(600_000)
d = pl.select(x=pl.when(row % 10 > 0).then(row.sin()), y=row.cos())
def refit():
    return reta.lm("y ~ x", d).nobs
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(refit).get(30))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.decode().strip() == "540000", done.stderr.decode()
