import copy
import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_equal
from saved.models import DATA, MODELS, NEW, answers

import reta
from reta.formula.learners import FROZEN

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")
STORED = [
    (folder, json.loads(line))
    for folder in sorted(Path(__file__).parent.glob("version*"))
    for line in (folder / "answers.jsonl").read_text().splitlines()
]


def reloaded(model, folder):
    return reta.load(model.save(folder / "m.reta"))


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, entries):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_gives_the_same_answers_to_the_last_bit(name, tmp_path):
    model = MODELS[name]()
    loaded = reloaded(model, tmp_path)
    assert type(loaded) is type(model)
    assert_equal(answers(loaded), answers(model))
    assert str(loaded) == str(model)
    for lang in ("en", "pt"):
        with reta.language(lang):
            assert str(loaded.explain()) == str(model.explain())
            assert loaded.notes == model.notes
    before = [part for part in str(model.summary()).split("\n\n") if "Residuals:" not in part]
    assert str(loaded.summary()).split("\n\n") == before
    assert (tmp_path / "m.reta").stat().st_size < 12_000
    assert contents(loaded.save(tmp_path / "again.reta")) == contents(tmp_path / "m.reta")


@pytest.mark.parametrize(("folder", "expected"), STORED, ids=[each["name"] for _, each in STORED])
def test_every_released_version_still_opens(folder, expected):
    for key, found in answers(reta.load(folder / f"{expected['name']}.reta")).items():
        assert_allclose(found, expected[key], rtol=1e-11, err_msg=key)


def test_the_stored_models_use_every_function_of_the_format():
    text = b"".join(
        contents(folder / f"{each['name']}.reta")["model.json"] for folder, each in STORED
    )
    assert [name for name in FROZEN if f'"{name}"'.encode() not in text] == []


def test_tests_and_tables_need_no_rows(tmp_path):
    model, small = reta.lm("y ~ x * g + h * g + z", DATA), reta.lm("y ~ x + g", DATA)
    loaded, smaller = reloaded(model, tmp_path), reloaded(small, tmp_path)
    for call in (
        lambda m, s: m.anova(type=2),
        lambda m, s: m.anova(type=3),
        lambda m, s: m.drop1(),
        lambda m, s: m.vif(),
        lambda m, s: m.test("x = 1", "z"),
        lambda m, s: s.anova(m),
        lambda m, s: reta.compare(s, m),
    ):
        assert str(call(loaded, smaller)) == str(call(model, small))


def test_models_without_rows_are_comparable_only_if_their_data_agree(tmp_path):
    first, second = (reloaded(reta.lm(f, DATA), tmp_path) for f in ("y ~ x", "y ~ z"))
    assert reta.compare(first, second).is_comparable
    other = reloaded(reta.lm("y ~ z", DATA.with_columns(pl.col("y") + 1)), tmp_path)
    assert not reta.compare(first, other).is_comparable


@pytest.mark.parametrize("name", ["line", "exponential"])
@pytest.mark.parametrize(
    "call",
    [
        "fitted()",
        "residuals()",
        "predict()",
        "augment()",
        "influence()",
        "check()",
        "plot()",
        "plot_fit()",
        "boxcox()",
        "lack_of_fit()",
        "update()",
        "report(folder / 'r.html')",
    ],
)
def test_a_question_that_needs_rows_says_so(name, call, tmp_path):
    loaded = reloaded(MODELS[name](), tmp_path)
    with pytest.raises(reta.ModelError, match="needs the rows"):
        eval(f"model.{call}", {"model": loaded, "folder": tmp_path})


@pytest.mark.parametrize("name", ["weighted", "power"])
def test_a_loaded_model_is_fitted_again_to_data(name, tmp_path):
    model = MODELS[name]()
    again = reloaded(model, tmp_path).update(data=DATA)
    assert_equal(again.residuals(), model.residuals())


def test_a_curve_without_rows_has_profile_intervals_at_the_usual_levels_only(tmp_path):
    model = MODELS["exponential"]()
    loaded = reloaded(model, tmp_path)
    assert_equal(np.asarray(loaded.confint(0.99)), np.asarray(model.confint(0.99)))
    with pytest.raises(reta.ModelError, match=r"only at the levels 0\.8, 0\.9, 0\.95"):
        loaded.confint(0.93)


@pytest.mark.parametrize("name", ["line", "factors", "exponential"])
def test_no_row_is_saved(name, tmp_path):
    saved = b"".join(contents(MODELS[name]().save(tmp_path / "m.reta")).values())
    assert b"secret" not in saved
    assert b"CPF" not in saved
    for value in DATA["y"][1:]:  # the first is a round number
        assert repr(value).encode() not in saved
        assert np.float64(value).tobytes() not in saved


def test_predict_and_explain_outlive_the_data(tmp_path):
    rng = np.random.default_rng(1)
    x = rng.uniform(1, 2, 300_000)
    data = {"x": x, "z": rng.normal(size=len(x)), "y": 2 * x + rng.normal(size=len(x))}
    pl.DataFrame(data).write_parquet(tmp_path / "d.parquet")
    formula, new = "y ~ log(x) + I(x * z)", {"x": [1.5, 3], "z": 0}
    expected = reta.lm(formula, data)
    predicted, explained = expected.predict(new, "prediction"), str(expected.explain())
    models = reta.lm(formula, data), reta.lm(formula, pl.scan_parquet(tmp_path / "d.parquet"))
    x[:] = 0
    (tmp_path / "d.parquet").unlink()
    for model in models:
        with pytest.warns(reta.RetaWarning, match="x = 3, outside the observed range of 1"):
            assert_allclose(model.predict(new, "prediction"), predicted, rtol=1e-12)
        assert str(model.explain()) == explained
        assert_allclose(reloaded(model, tmp_path).predict(new), predicted[["fit"]], rtol=1e-12)


def test_a_large_table_stays_out_of_a_pickle_but_not_out_of_a_copy():
    rows = np.arange(100_000)
    data = pl.DataFrame({"id": [f"CPF{row}" for row in rows], "x": rows, "y": np.sin(rows)})
    model = reta.lm("y ~ x", data)
    pickled = pickle.dumps(model)
    assert len(pickled) < 10_000
    assert pickle.loads(pickled).predict({"x": 5}).equals(model.predict({"x": 5}))
    for clone in (copy.copy(model), copy.deepcopy(model)):
        assert len(clone.residuals()) == len(rows)


def test_the_file_of_new_rows_is_read_as_the_models_own_was(tmp_path):
    days = [f"{day:02}/01/2024" for day in range(5, 25)]
    lines = [f"{day};{place + place % 3},5" for place, day in enumerate(days)]
    (tmp_path / "d.csv").write_text("\n".join(["dia;y", *lines]))
    (tmp_path / "new.csv").write_text("dia\n06/01/2024\n07/01/2024\n")
    model = reta.lm("y ~ dia", tmp_path / "d.csv")
    assert_allclose(
        reloaded(model, tmp_path).predict(tmp_path / "new.csv")["fit"], model.fitted()[1:3]
    )


@settings(max_examples=60)
@given(st.data())
def test_a_damaged_file_is_refused_or_gives_the_right_answer(tmp_path_factory, data):
    whole = (Path(__file__).parent / "version1" / "line.reta").read_bytes()
    at = data.draw(st.integers(0, len(whole) - 1))
    changed = whole[:at] + bytes([whole[at] ^ data.draw(st.integers(1, 255))]) + whole[at + 1 :]
    path = tmp_path_factory.mktemp("damaged") / "m.reta"
    path.write_bytes(whole[:at])
    with pytest.raises(reta.ReadError, match=r"cut short|not a saved model"):
        reta.load(path)
    path.write_bytes(changed)
    try:
        loaded = reta.load(path)
    except reta.ReadError:
        return
    assert_allclose(answers(loaded)["predicted"], STORED[0][1]["predicted"], rtol=1e-11)


def test_other_files_are_named(tmp_path):
    entries = contents(MODELS["curves"]().save(tmp_path / "m.reta"))
    DATA.write_excel(tmp_path / "d.xlsx")
    (tmp_path / "p.reta").write_bytes(pickle.dumps(MODELS["line"]()))
    for name in ("d.xlsx", "p.reta"):
        with pytest.raises(reta.ReadError, match=f"{name} is not a saved model"):
            reta.load(tmp_path / name)
    with pytest.raises(reta.ReadError, match="Cannot open the saved model"):
        reta.load(tmp_path / "absent.reta")
    newer = json.dumps({"format": "reta model", "version": 99, "anything": "else"})
    with pytest.raises(reta.ReadError, match="newer reta, in version 99"):
        reta.load(rewritten(tmp_path / "newer.reta", {"model.json": newer}))
    renamed = entries["model.json"].replace(b'"orthogonal_polynomials"', b'"print"')
    objects = io.BytesIO()
    np.save(objects, np.array([[print]], object), allow_pickle=True)
    for change in ({"model.json": renamed}, {"1.npy": objects.getvalue()}):
        with pytest.raises(reta.ReadError, match="damaged"):
            reta.load(rewritten(tmp_path / "code.reta", entries | change))


def test_a_failed_save_keeps_the_old_file_and_the_data(tmp_path, monkeypatch):
    DATA.write_csv(tmp_path / "d.csv")
    model = reta.lm("y ~ x", tmp_path / "d.csv")
    before = model.save(tmp_path / "m.reta").read_bytes()
    with pytest.raises(reta.RetaError):
        model.save(tmp_path / "d.csv")
    monkeypatch.setattr(np, "save", lambda *_a, **_k: (_ for _ in ()).throw(KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        reta.lm("y ~ z", DATA).save(tmp_path / "m.reta")
    assert (tmp_path / "m.reta").read_bytes() == before
    assert {path.name for path in tmp_path.iterdir()} == {"d.csv", "m.reta"}


@pytest.mark.parametrize("form", [[], ["--form", "power"]])
def test_the_command_saves_and_then_needs_no_data(command, tmp_path, form):
    data, new, saved = tmp_path / "d.csv", tmp_path / "new.csv", tmp_path / "m.reta"
    DATA.write_csv(data)
    NEW.write_csv(new)
    assert command("fit", data, "y ~ x", *form, "--save", saved).code == 0
    expected = command(
        "predict", data, "y ~ x", *form, "--new", new, "--interval", "prediction"
    ).out
    explained = command("explain", data, "y ~ x", *form).out
    data.unlink()
    assert command("predict", saved, "--new", new, "--interval", "prediction").out == expected
    assert command("predict", saved, new, "--interval", "prediction").out == expected
    assert command("explain", saved).out == explained
    assert "--new" in command("predict", saved).err
    assert "needs the rows" in command("check", saved).err
    assert "takes no formula" in command("fit", saved, "y ~ z").err
    assert "already fitted" in command("fit", saved, "--weights", "w").err
