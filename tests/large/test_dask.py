import operator
import os
import pickle
import threading
import time
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster
from large.awkward import FORMULAS, assert_same_fit, awkward
from large.watching import seen_while_waiting
from wine import skip_under_wine

import reta
from reta.data.workers.dask_frame import DaskSource

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


@pytest.fixture(scope="module")
def address():
    skip_under_wine("a Dask cluster waits for Windows' coarse clock, and Wine's is fine-grained")
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


def partitioned(data):
    """With empty partitions, the first among them, and categories that Dask does not know."""
    pandas = data.to_pandas()
    cuts = [(0, 0), (0, 2000), (2000, 2000), (2000, 5990), (5990, 6000)]
    frame = dd.from_map(lambda cut: pandas.iloc[cut[0] : cut[1]], cuts, meta=pandas.iloc[:0])
    return frame.astype({"city": "category", "state": "category"})


@pytest.mark.parametrize("formula", FORMULAS[1:])
def test_the_default_scheduler(formula):
    model = reta.lm(formula, partitioned(awkward()), weights="w")
    assert_same_fit(model, reta.lm(formula, awkward(), weights="w"))


def test_a_model_of_a_dask_frame_pickles():
    model = reta.lm("y ~ x", dd.from_pandas(awkward().to_pandas(), 3))
    assert np.array_equal(pickle.loads(pickle.dumps(model)).residuals(), model.residuals())


def test_two_worker_processes(address):
    expected = reta.lm(FORMULAS[0], awkward())
    with Client(address):
        model = reta.lm(FORMULAS[0], partitioned(awkward()))
        assert_same_fit(model, expected)
        assert str(model.summary()) == str(expected.summary())
        assert model.influence()["row"].equals(expected.influence()["row"])
        np.testing.assert_allclose(model.summary("HC3")["se"], expected.summary("HC3")["se"])


def test_an_error_on_a_worker_has_the_right_row_and_language(address):
    data = awkward().with_columns(u=pl.Series([1.0] * 5999 + [0.0]))
    with (
        Client(address),
        reta.language("pt"),
        pytest.raises(reta.DataError, match="observação 6000"),
    ):
        reta.lm("x ~ log(u)", partitioned(data))


def test_a_worker_killed_in_mid_fit_changes_nothing(address, tmp_path):
    marker = str(tmp_path / "killed")

    def die_once(partition):
        if len(partition) == 10 and not Path(marker).exists():
            Path(marker).touch()
            os._exit(1)
        return partition

    frame = partitioned(awkward())
    with Client(address):
        calm = reta.lm("y ~ x + city", frame)
        model = reta.lm("y ~ x + city", frame.map_partitions(die_once, meta=frame._meta))
    assert Path(marker).exists()
    assert dict(model.coef) == dict(calm.coef)


def test_partitions_that_change_give_an_error():
    frame = dd.from_pandas(awkward().to_pandas(), 2)
    rng = np.random.default_rng(0)
    noisy = frame.map_partitions(lambda p: p.assign(x=rng.normal(size=len(p))), meta=frame._meta)
    with pytest.raises(reta.DataError, match="x has changed"):
        reta.lm("y ~ x + city", noisy)


def test_the_command_fits_files_on_a_running_cluster(address, tmp_path, command):
    for i, part in enumerate(awkward().iter_slices(2500)):
        text = part.write_csv(separator=";", decimal_comma=True)
        (tmp_path / f"{i}.csv").write_bytes(text.encode("cp1252"))
    arguments = ["fit", tmp_path / "*.csv", "y ~ poly(x, 2) + city"]
    remote = command(*arguments, "--scheduler", address)
    assert (remote.code, remote.out) == (0, command(*arguments).out)


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_reduction_shows_the_share_of_partitions_done(is_remote, address, monkeypatch, tmp_path):
    released = tmp_path / "released"

    def partition(number):
        while number and not released.exists():
            time.sleep(0.01)
        return awkward(50).select("x").to_pandas()

    frame = dd.from_map(partition, [0, 1], meta=partition(0).iloc[:0])
    scheduler = Client(address) if is_remote else dask.config.set(num_workers=2)
    with scheduler, seen_while_waiting(monkeypatch, "Working  50%") as wait:
        threading.Thread(target=lambda: wait() or released.touch()).start()
        assert DaskSource(frame).reduce(["x"], lambda batch: batch.size, operator.add) == 100
