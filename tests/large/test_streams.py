import pickle
from functools import reduce

import numpy as np
import polars as pl
import pytest
from batching import Pieces, streamed
from large.awkward import FORMULAS, assert_same_fit, awkward

import reta
from reta.data import opening, quantiles
from reta.data.stream import StreamSource
from reta.reader import files

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")


@pytest.fixture
def streaming(monkeypatch):
    monkeypatch.setattr(files, "STREAM_BYTES", 0)
    monkeypatch.setattr(opening, "_COLLECTED_VALUES", 100)


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("rows", [97, 2500])
def test_any_batch_size_and_row_order(formula, rows):
    data = awkward()
    expected = reta.lm(formula, data, weights="w")
    for ordered in (data, data.sort("year", "city"), data.sort("y", descending=True)):
        assert_same_fit(reta.lm(formula, streamed(ordered, rows), weights="w"), expected)


def test_a_plain_model_takes_one_pass():
    pieces = Pieces(awkward(), 1000)
    reta.lm("y ~ x + year", StreamSource(pieces))
    assert pieces.passes == 1


def saved(data, folder, kind):
    if kind == "lazy":
        return data.lazy()
    for i, part in enumerate(data.iter_slices(2500)):
        if kind == "parquet":
            part.write_parquet(folder / f"{i}.parquet")
        else:
            text = part.write_csv(separator=";", decimal_comma=True)
            (folder / f"{i}.csv").write_bytes(text.encode("cp1252"))
    return folder if kind == "parquet" else str(folder / "*.csv")


@pytest.mark.parametrize("kind", ["lazy", "parquet", "csv"])
def test_files_and_lazy_frames_stream_to_the_same_answers(kind, tmp_path, streaming):
    data = awkward()
    model, expected = reta.lm(FORMULAS[0], saved(data, tmp_path, kind)), reta.lm(FORMULAS[0], data)
    assert isinstance(model._fit.source, StreamSource)
    model = pickle.loads(pickle.dumps(model))
    assert_same_fit(model, expected)
    np.testing.assert_allclose(model.residuals(), expected.residuals(), atol=1e-11)
    assert str(model.anova()) == str(expected.anova())
    np.testing.assert_allclose(
        model.summary().residual_quartiles, expected.summary().residual_quartiles, atol=1e-11
    )


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_a_file_that_changes_gives_an_error(kind, tmp_path, streaming):
    model = reta.lm("y ~ x", saved(awkward(), tmp_path, kind))
    saved(awkward().with_columns(pl.col("x") + 1), tmp_path, kind)
    with pytest.raises(reta.RetaError, match="changed"):
        model.residuals()


def test_a_lazy_frame_whose_file_changes_gives_an_error(tmp_path, streaming):
    awkward().write_csv(tmp_path / "a.csv")
    model = reta.lm("y ~ x", pl.scan_csv(tmp_path / "a.csv"))
    awkward().with_columns(pl.col("x") + 1).write_csv(tmp_path / "a.csv")
    with pytest.raises(reta.RetaError, match="x has changed"):
        model.residuals()


def test_columns_of_a_large_file_are_read_when_first_needed(tmp_path, monkeypatch):
    monkeypatch.setattr("reta.data.files._SMALL_FILE", 0)
    awkward().write_csv(tmp_path / "a.csv")
    first, second = (reta.lm("y ~ x", tmp_path / "a.csv") for _ in range(2))
    assert_same_fit(first.update(". ~ . + city"), reta.lm("y ~ x + city", awkward()))
    awkward(50).write_csv(tmp_path / "a.csv")
    assert len(second.residuals()) == second.nobs
    with pytest.raises(reta.ReadError, match="has changed"):
        second.update(". ~ . + city")


def test_a_bad_value_in_the_last_batch_gives_its_row():
    data = awkward().with_columns(u=pl.Series([1.0] * 5999 + [0.0]))
    with pytest.raises(reta.DataError, match="row 6000"):
        reta.lm("x ~ log(u)", streamed(data, 500))


@pytest.mark.parametrize("held", [40, 4000])
def test_quartiles_are_exact_in_bounded_memory(monkeypatch, held):
    monkeypatch.setattr(quantiles, "HELD", held)
    for formula in ("y ~ x", "year ~ state"):
        model = reta.lm(formula, streamed(awkward(), 700))
        expected = np.quantile(model.residuals(), [0, 0.25, 0.5, 0.75, 1])
        np.testing.assert_allclose(model.summary().residual_quartiles, expected, rtol=1e-15)


def test_many_levels_against_a_dense_solution():
    rng = np.random.default_rng(0)
    rows, city, other = 9000, np.arange(9000) % 800, rng.integers(0, 700, 9000)
    x, y = rng.normal(size=(2, rows))
    data = {"y": y, "x": x, "state": city % 27, "city": city, "other": other}
    model = reta.lm("y ~ x + factor(state) + factor(city) + factor(other)", data)
    kept = ~np.isnan(model.coef)
    # The last city of each state is aliased, except in the state of the baseline city.
    aliased = [f"factor(city){c}" for c in range(773, 800) if c % 27]
    assert np.array(list(model.coef))[~kept].tolist() == aliased
    dummies = [codes[:, None] == np.unique(codes)[1:] for codes in (city % 27, city, other)]
    matrix = np.column_stack([np.ones(rows), x, *dummies])[:, kept]
    inverse = np.linalg.inv(matrix.T @ matrix)
    np.testing.assert_allclose(np.asarray(model.coef)[kept], inverse @ (matrix.T @ y), atol=1e-8)
    np.testing.assert_allclose(np.asarray(model.se)[kept], model.sigma * inverse.diagonal() ** 0.5)
    se_fit = model.predict(interval="confidence")["se_fit"].to_numpy()
    np.testing.assert_allclose((se_fit / model.sigma) ** 2, ((matrix @ inverse) * matrix).sum(1))


def test_scaling_a_column_that_barely_varies_does_not_depend_on_the_batches():
    data = awkward().with_columns(pl.col("x") * 1e-7 + 1)
    for rows in (29, 1000):
        model = reta.lm("y ~ 0 + scale(x):year", streamed(data, rows))
        assert_same_fit(model, reta.lm("y ~ 0 + scale(x):year", data))


def test_the_few_columns_used_of_a_large_text_file_are_parsed_once(tmp_path, monkeypatch):
    data = awkward().with_columns(remark=pl.lit("long " * 60))
    data.write_csv(path := tmp_path / "a.csv")
    monkeypatch.setattr(files, "STREAM_BYTES", path.stat().st_size // 2)
    model = reta.lm("y ~ x + city", path)
    assert isinstance(model._fit.source, StreamSource)
    copy = pickle.loads(pickle.dumps(model))
    data.head(9).write_csv(path)
    expected = reta.lm("y ~ x + city", data).residuals()
    np.testing.assert_allclose(model.residuals(), expected, atol=1e-11)
    for reads_again in (copy.residuals, model.augment):
        with pytest.raises(reta.ReadError, match="changed"):
            reads_again()


@pytest.mark.parametrize("formula", ["y ~ x", "year ~ state"])
def test_quartiles_take_one_pass_even_over_sorted_rows(monkeypatch, formula):
    monkeypatch.setattr("reta.inference.residuals._FEW", 0)
    monkeypatch.setattr("reta.data.random_rows.MOST_VALUES", 4000)
    monkeypatch.setattr(quantiles, "HELD", 50_000)
    pieces = Pieces(awkward(90_000).sort("y"), 7000)
    model = reta.lm(formula, StreamSource(pieces))
    before = pieces.passes
    found = model.summary().residual_quartiles
    assert pieces.passes == before + 1
    expected = np.quantile(model.residuals(), [0, 0.25, 0.5, 0.75, 1])
    np.testing.assert_allclose(found, expected, rtol=1e-15)


@pytest.mark.parametrize("seed", range(30))
def test_quantiles_are_exact_whatever_the_sample(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=rng.integers(1, 3000)).round(seed % 4)
    sample = rng.choice(values, rng.integers(1, 2000)) + (seed % 3 == 0) * rng.normal()
    shares = [0, 0.25, 0.5, 0.75, 1]

    def scan(task, merge):
        return reduce(merge, map(task, np.array_split(values, 7)))

    found = quantiles.quantiles(scan, shares, len(values), sample)
    np.testing.assert_allclose(found, np.quantile(values, shares), atol=1e-15)
