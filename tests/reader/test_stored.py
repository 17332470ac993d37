"""What Parquet, Arrow, SPSS and Stata files declare about their columns."""

import io

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pyreadstat
import pytest

import reta
from reta.reader import files

LEVELS = ["low", "mid", "high"]
FRAME = pd.DataFrame(
    {
        "y": [5.0, 1, 9, 4, 2, 7, 3, 8],
        "g": pd.Categorical(["mid", "high", "low", "mid", "high", "low", "mid", None], LEVELS),
    }
)
WRITERS = {
    "parquet": lambda frame, path: frame.to_parquet(path, row_group_size=3),
    "feather": lambda frame, path: pa.feather.write_feather(frame, path),
}


@pytest.fixture(params=[False, True], ids=["held", "streamed"])
def size(request, monkeypatch):
    if request.param:
        monkeypatch.setattr(files, "STREAM_BYTES", 0)


@pytest.mark.parametrize("writer", WRITERS)
def test_categories_keep_their_order_and_an_index_is_no_predictor(writer, size, tmp_path):
    path, expected = tmp_path / "a", dict(reta.lm("y ~ g", FRAME).coef)
    assert list(expected) == ["(Intercept)", "gmid", "ghigh"]
    for name in (None, "firm"):
        frame = FRAME.set_axis(pd.Index([9, 3, 1, 4, 7, 12, 5, 2], name=name))
        WRITERS[writer](frame, path)
        for data in (path, reta.read(path), pa.Table.from_pandas(frame)):
            assert dict(reta.lm("y ~ .", data).coef) == pytest.approx(expected)
    assert "firm" in reta.lm("y ~ . + firm", path).coef


@pytest.mark.parametrize("writer", WRITERS)
def test_numbers_declared_as_categories_stay_categories(writer, size, tmp_path):
    frame = FRAME.assign(g=FRAME["g"].cat.rename_categories([5, 10, 20]))
    WRITERS[writer](frame, tmp_path / "a")
    assert list(reta.lm("y ~ g", tmp_path / "a").coef) == ["(Intercept)", "g10", "g20"]


@pytest.mark.parametrize("writer", WRITERS)
def test_categories_that_are_booleans_or_dates(writer, tmp_path):
    for values in ([True, False], pd.to_datetime(["2024-01-01", "2023-01-01"])):
        WRITERS[writer](pd.DataFrame({"g": pd.Categorical(values)}), tmp_path / "a")
        assert reta.read(tmp_path / "a")["g"].to_list() == list(values)


def test_categories_without_pandas_and_those_that_declare_no_order(tmp_path):
    def coded(*levels):
        return pa.table({"g": pa.DictionaryArray.from_arrays([1, 0], list(levels))})

    path = tmp_path / "a.parquet"
    pq.write_table(coded("z", "a"), path)
    assert reta.read(path)["g"].dtype == pl.Enum(["z", "a"])
    assert reta.read(path, na="z")["g"].to_list() == ["a", None]
    pq.write_table(coded("b", "z"), tmp_path / "b.parquet")
    assert reta.read(tmp_path)["g"].to_list() == ["a", "z", "z", "b"]
    with pq.ParquetWriter(path, coded("z", "a").schema) as writer:
        writer.write_table(coded("z", "a"))
        writer.write_table(coded("c", "b"))
    assert reta.read(path)["g"].to_list() == ["a", "z", "b", "c"]
    pl.DataFrame({"g": ["z", "a"]}).cast(pl.Categorical).write_parquet(path)
    assert reta.read(path)["g"].dtype == pl.String


@pytest.mark.parametrize("writer", ["write_sav", "write_dta"])
def test_codes_that_share_a_label_stay_distinct(writer, tmp_path):
    labels = {"e": {1: "discordo", 2: ".", 3: ".", 4: "neutro", 5: "concordo"}}
    frame = pd.DataFrame({"e": [5, 3, 2, 1]})
    getattr(pyreadstat, writer)(frame, str(tmp_path / "a"), variable_value_labels=labels)
    column = reta.read(tmp_path / "a")["e"]
    assert column.dtype == pl.Enum(["discordo", ". (2)", ". (3)", "neutro", "concordo"])
    assert column.to_list() == ["concordo", ". (3)", ". (2)", "discordo"]


def test_codes_that_the_file_declares_missing(tmp_path):
    path, labels = str(tmp_path / "a"), {1: "sim", 2: "não"}
    pyreadstat.write_sav(
        pd.DataFrame({"g": [2, 9, 1], "x": [1.5, -2, 999], "t": ["a", "b", "?"]}),
        path,
        variable_value_labels={"g": labels | {9: "não sabe"}},
        missing_ranges={"g": [9], "x": [999, {"lo": -9, "hi": -1}], "t": ["?"]},
    )
    assert reta.read(path).rows() == [("não", 1.5, "a"), (None, None, "b"), ("sim", None, None)]
    assert reta.read(path)["g"].dtype == pl.Enum(["sim", "não"])
    pyreadstat.write_dta(
        pd.DataFrame({"g": [2, "a", 1]}),
        path,
        variable_value_labels={"g": labels | {"a": "não sabe"}},
        missing_user_values={"g": ["a"]},
    )
    assert reta.read(path)["g"].to_list() == ["não", None, "sim"]


@pytest.mark.parametrize("writer", ["write_sav", "write_dta"])
def test_the_option_encoding(writer, tmp_path):
    path = tmp_path / "a"
    getattr(pyreadstat, writer)(pd.DataFrame({"t": ["S#o Paulo"]}), str(path))
    path.write_bytes(path.read_bytes().replace(b"S#o", "São".encode("latin-1")))
    with pytest.raises(reta.RetaError, match="encoding="):
        reta.read(path)
    for encoding in ("latin-1", "cp1252"):
        assert reta.read(path, encoding=encoding).item() == "São Paulo"


def test_damaged_categories_do_not_abort_python(save):
    file = io.BytesIO()
    pd.DataFrame({"g": pd.Categorical(["b", "a"] * 20), "y": range(40)}).to_feather(file)
    content = bytearray(file.getvalue())
    content[content.index(b"\x04\x22\x4d\x18") - 2] = 127  # the length that LZ4 unpacks to
    with pytest.raises(reta.RetaError, match="damaged"):
        reta.read(save(bytes(content), "dados.feather"))
