"""Long integers, decimals and zoned times reach the fit as the values they are."""

import pickle
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import reta
from reta.data.convert import cut, store

IDENTIFIERS = {
    "numpy": np.array,
    "unsigned": lambda ids: np.array([i + 2**63 for i in ids], np.uint64),
    "negative": lambda ids: [-i for i in ids],
    "128 bits": lambda ids: [i + 2**70 for i in ids],
    "sixteen digits": lambda ids: [i - 2**60 + 10**15 for i in ids],
    "some short": lambda ids: [i if i % 2 else i - 2**60 for i in ids],
    "nullable": lambda ids: pd.Series(ids, dtype="Int64"),
    "polars": pl.Series,
    "decimal": lambda ids: [Decimal(i) for i in ids],
    "polars decimal": lambda ids: pl.Series(ids).cast(pl.Decimal(30, 0)),
}


def panel(rows):
    rng = np.random.default_rng(1)
    short = np.arange(rows) * 40 // rows
    y = rng.normal(size=rows) + short % 3
    y[5] = np.nan
    return {"y": y, "x": rng.normal(size=rows), "short": short, "id": (short + 2**60).tolist()}


@pytest.mark.parametrize("rows", [200, 9000])
@pytest.mark.parametrize("kind", IDENTIFIERS)
def test_long_identifiers_stay_distinct(kind, rows):
    data = panel(rows)
    data["id"] = IDENTIFIERS[kind](data["id"])
    model = pickle.loads(pickle.dumps(reta.lm("y ~ x", data)))
    expected = model.summary(cluster="short").table["se"].to_list()
    for cluster in ("id", data["id"]):
        assert model.summary(cluster=cluster).table["se"].to_list() == pytest.approx(expected)
    effects = reta.lm("y ~ x + factor(id)", data)
    assert effects.coef["x"] == pytest.approx(reta.lm("y ~ x + factor(short)", data).coef["x"])
    assert len(effects.coef) == 41


def test_long_identifiers_from_a_file_with_gaps_name_their_levels_in_order(tmp_path):
    frame = pl.DataFrame(panel(200), nan_to_null=True)
    frame[7, "id"] = None
    frame.write_csv(tmp_path / "a.csv")
    model = reta.lm("y ~ factor(id)", tmp_path / "a.csv")
    assert list(model.coef)[1:] == [f"factor(id){2**60 + i}" for i in range(1, 40)]
    assert model.predict({"id": [2**60 + 3]})["fit"][0] == pytest.approx(frame["y"][15:20].mean())


@pytest.mark.parametrize(
    ("subset", "groups"),
    [
        (f'id == "{2**60 + 3}"', 1),
        (f"id == {2**60 + 3}", 1),
        (f"id > {2**60 + 29}", 10),
        (f"id - {2**60 + 1} >= 36", 3),
        (f"id %in% c({2**60 + 3}, {2**60 + 4})", 2),
        ("id %% 2 == 0", 20),
    ],
)
def test_long_identifiers_in_subset(subset, groups):
    model = reta.lm("y ~ x", panel(200), subset=subset)
    assert model.nobs == model.update(". ~ 1").nobs == 5 * groups


@pytest.mark.parametrize("wrap", [list, pd.Series, np.array])
@pytest.mark.parametrize(
    "values",
    [
        [Decimal(1) / 3, Decimal("1e30"), Decimal("-2.5e-20"), None],
        [Decimal("0." + "3" * 50), Decimal("1e50"), Decimal("NaN")],
        [1, Decimal("2.5"), 0.25, Decimal("Infinity")],
        [Decimal(2), Decimal("2.5")],
        [1, 10**40],
    ],
)
def test_a_decimal_never_turns_missing(wrap, values):
    expected = [np.nan if value is None else float(value) for value in values]
    np.testing.assert_array_equal(cut(store("x", wrap(values)), 0, len(values)), expected)


def test_wide_decimals_from_arrow():
    values = pa.array([Decimal("1.5"), Decimal("1e45")], pa.decimal256(60, 2))
    assert cut(store("x", values), 0, 2).tolist() == [1.5, 1e45]


@pytest.mark.parametrize("kind", ["list", "pandas", "polars", "arrow", "parquet", "offsets"])
def test_times_across_a_clock_change_are_instants(kind, tmp_path):
    hours = np.arange(8.0)
    instants = [datetime(2018, 11, 4, tzinfo=UTC) + timedelta(hours=h) for h in hours]
    local = [instant.astimezone(ZoneInfo("America/Sao_Paulo")) for instant in instants]
    frame = pd.DataFrame({"t": local, "y": hours / 24})
    frame.to_parquet(tmp_path / "a.parquet")
    data = {
        "list": {"t": local, "y": hours / 24},
        "pandas": frame,
        "polars": pl.from_pandas(frame),
        "arrow": pa.Table.from_pandas(frame),
        "parquet": tmp_path / "a.parquet",
        "offsets": {"t": [datetime.fromisoformat(t.isoformat()) for t in local], "y": hours / 24},
    }[kind]
    model = reta.lm("y ~ t", data)
    assert model.coef["t"] == pytest.approx(1)
    assert model.predict({"t": "2018-11-04T01:00-02:00"})["fit"][0] == pytest.approx(3 / 24)
