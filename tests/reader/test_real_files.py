"""Files from Brazilian courses and public sources, against R's answers."""

import json
import re
import warnings

import numpy as np
import polars as pl
import pytest

import reta
from reta.messages import ReadError
from reta.reader import files
from reta.reader.files import open_files, read_table
from reta.reader.locating import blocks
from reta.reader.options import ReadOptions


def expected(shared):
    return json.loads((shared / "files" / "expected.json").read_text(encoding="utf-8"))


def column(frame, term):
    """The column of the model matrix that R calls `term`."""
    if term.strip("`") in frame.columns:
        return frame[term.strip("`")].cast(pl.Float64)
    if ":" in term:
        left, right = term.split(":")
        return column(frame, left) * column(frame, right)
    if call := re.fullmatch(r"log\((.*)\)", term):
        return column(frame, call[1]).log()
    if call := re.fullmatch(r"factor\((.*)\)(.*)", term):
        return (frame[call[1]] == int(call[2])).cast(pl.Float64)
    name = max((name for name in frame.columns if term.startswith(name)), key=len)
    return (frame[name] == term.removeprefix(name)).cast(pl.Float64)


def check(frame, formula, answer):
    terms = [formula.split(" ~ ")[0], *list(answer["coef"])[1:]]
    data = pl.DataFrame({term: column(frame, term) for term in terms}).drop_nulls().to_numpy()
    x = np.column_stack([np.ones(len(data)), data[:, 1:]])
    assert len(data) == answer["n"], formula
    coef = np.linalg.lstsq(x, data[:, 0])[0]
    np.testing.assert_allclose(coef, list(answer["coef"].values()), rtol=1e-8, err_msg=formula)


@pytest.mark.parametrize("way", ["whole", "in blocks", "streamed"])
def test_each_file_gives_the_answer_of_r(shared, way, monkeypatch):
    if way != "whole":
        monkeypatch.setattr(blocks, "EDGE_BYTES", 6000)
        monkeypatch.setattr(blocks, "BLOCK_BYTES", 30_000)
    if way == "streamed":
        monkeypatch.setattr(files, "STREAM_BYTES", 0)
    for name, answer in expected(shared).items():
        if "expect" not in answer:
            found = open_files(shared / "files" / name)
            if isinstance(found, files.FileStream):
                frame = pl.concat(frame for frame, _ in found.frames(list(found.schema)))
            else:
                frame = found.frame
            assert frame.height == found.reading.rows == answer["rows"], name
            check(frame, answer["formula"], answer)


def test_the_malformed_file_names_its_line(shared):
    with pytest.raises(ReadError, match="Line 7 "):
        read_table(shared / "files" / "Tabela16.6.csv")


def test_the_option_overrules_the_legend(shared):
    answer = expected(shared)["sidra_1612.csv"]
    table = read_table(shared / "files" / "sidra_1612.csv", ReadOptions(dash="missing"))
    check(table.frame, answer["formula"], answer["dash_as_missing"])


def test_no_file_that_was_once_misread_gives_a_wrong_fit(shared):
    folder = shared / "misread"
    answers = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    with pytest.raises(reta.RetaError, match="swaps the day"):
        reta.lm(
            answers.pop("half_converted_dates.xlsx")["formula"],
            folder / "half_converted_dates.xlsx",
        )
    del answers["repeated_labels.sav"]
    assert read_table(folder / "repeated_labels.sav").frame["e"].n_unique() == 5
    for name, answer in answers.items():
        with warnings.catch_warnings(action="ignore"):
            model = reta.lm(answer["formula"], folder / name)
        assert model.nobs == answer["n"], name
        assert dict(model.coef) == pytest.approx(answer["coef"], rel=1e-8), name
