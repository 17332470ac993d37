import json
import re
import warnings
import zipfile
from html import unescape
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import reta
from reta.assignment import pages
from reta.assignment.columns import ColumnScale
from reta.assignment.drawing import row_count, student_data
from reta.assignment.original import OriginalData, fit_of

HERE = Path(__file__).parent
SEED = "a seed for the tests"
NOTAS, CRABS = reta.example("notas"), reta.example("caranguejos")


def made(folder, students=("Ana", "Bia"), formula="notas ~ faltas", data=NOTAS, **options):
    options = {"seed": SEED, "questions": "line", **options}
    return reta.homework(formula, data, students, folder, **options)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_data_never_change_and_their_key_is_rs(tmp_path):
    asked = {"questions": "all", "test": "faltas < -0.1", "at": 6, "level": 0.9}
    work = made(tmp_path, ["João"], **asked)
    [written] = work.students.glob("*.csv")
    assert written.read_text() == (HERE / "r_student.csv").read_text()
    answers = json.loads((HERE / "r_key.json").read_text())
    row = work.table.row(0, named=True)
    assert {name: row[name] for name in answers} == pytest.approx(answers, rel=1e-11)
    assert row["rejects_h1"] == (answers["p_h1"] < 0.1)
    sheet = pl.read_excel(work.answers).row(0, named=True)
    assert sheet["2. b1 (faltas)"] == pytest.approx(answers["b1"], rel=1e-9)
    [solution] = work.solutions.iterdir()
    assert f"{-answers['b1']:.4g}" in solution.read_text(encoding="utf-8")


def test_data_depend_on_the_seed_and_the_student_alone(tmp_path):
    first = made(tmp_path / "a", ["Ana", "Bia", "Caio"])
    other = made(tmp_path / "b", ["Zé", "Caio", "Ana"], questions="anova", level=0.99, lang="pt")
    assert first.data[0].equals(other.data[2])
    assert first.data[2].equals(other.data[1])
    assert not first.data[0].equals(first.data[1])
    assert not first.data[0].equals(made(tmp_path / "c", seed=SEED + "!").data[0])


def test_a_number_outlasts_a_corrected_name(tmp_path):
    before = made(tmp_path / "a", {"nome": ["JOAO", "JOAO"], "ra": ["00123", "00124"]})
    after = made(tmp_path / "b", {"nome": ["João"], "ra": [124]})
    assert after.data[0].equals(before.data[1])
    assert not after.data[0].equals(before.data[0])


def test_the_default_seed_is_secret_and_makes_the_class_again(tmp_path):
    first, second = (made(tmp_path / name, seed=None) for name in "ab")
    assert not first.data[0].equals(second.data[0])
    assert made(tmp_path / "a", seed=None).table.equals(first.table)
    assert made(tmp_path / "c", seed=first.seed).table.equals(first.table)
    assert not any(first.seed.encode() in content for content in files(first.students).values())
    with pytest.warns(reta.RetaWarning, match="guess"):
        made(tmp_path / "d", seed=2026)


def test_students_get_no_answer(tmp_path):
    work = made(tmp_path, questions="line,tests,prediction")
    assert sorted(path.suffix for path in files(work.students)) == [".csv"] * 2 + [".html"] * 2
    for row in work.table.rows(named=True):
        text = (work.students / f"{row['file']}.html").read_text(encoding="utf-8")
        assert f"{abs(row['b1']):.4g}" not in text
        assert f"faltas = {row['at_faltas']}." in text
    for inside in (work.students, work.students / "new" / "class"):
        with pytest.raises(reta.RetaError, match="go to students"):
            made(inside)


@pytest.mark.parametrize(
    ("formula", "data", "rows"),
    [
        ("notas ~ faltas", NOTAS, None),
        ("notas ~ faltas", NOTAS, 5),
        ("faltas ~ notas", NOTAS, 30),
        ("log(CW) ~ log(CL)", CRABS, None),
        ("I(1 / CW) ~ CL + I(CL^2)", CRABS, None),
        ("RW ~ CL * sexo + especie", CRABS, None),
        ("BD ~ 0 + CL", CRABS, None),
        ("y ~ x", pl.DataFrame({"x": range(1, 9), "y": range(300, 2700, 300)}), None),
    ],
)
def test_data_look_like_the_original_and_show_its_relation(formula, data, rows):
    original = OriginalData.of(fit_of(formula, data))
    with warnings.catch_warnings(action="ignore"):
        slope = list(reta.lm(formula, data).coef.values())[-1]
    for student in range(15):
        own = student_data(original, row_count(original, rows), SEED, str(student))
        model = reta.lm(formula, own.frame)
        assert model.p_value < 0.01
        assert model.sigma > 0
        assert model.r_squared < 0.999 or "0 +" in formula
        assert rows in (None, model.nobs)
        if len(own.frame.columns) == 2 and "^" not in formula:
            assert list(model.coef.values())[-1] * slope > 0
        for column in own.frame:
            source = data[column.name]
            assert column.dtype == source.dtype
            if column.dtype.is_numeric():
                assert source.min() <= column.min() <= column.max() <= source.max()
                assert column.equals(column.round(3 if column.name == "notas" else 1))
                at = own.point.get(column.name, [column.min()])[0]
                assert column.min() <= at <= column.max()
            else:
                assert set(column) == set(source)


def test_doses_stay_the_doses_and_are_balanced(tmp_path):
    data = {"dose": [0, 30, 100] * 3, "y": [2.0, 4.5, 8.0, 3.5, 5.0, 9.5, 1.5, 3.0, 7.0]}
    for place, formula in enumerate(["y ~ dose", "y ~ factor(dose)"]):
        [frame] = made(tmp_path / str(place), 1, formula, data, rows=12).data
        assert sorted(frame["dose"]) == [0] * 4 + [30] * 4 + [100] * 4
        assert (frame["y"] % 0.5 == 0).all()


@pytest.mark.parametrize(
    ("values", "near", "expected"),
    [
        ([1.1, 2.2, 0.1 + 0.2, 4.9], 1.26, 1.3),
        ([1500, 2000, 3500], 2740, 2500),
        ([0.0002, 0.0013, 0.0007], 1, 0.0013),
        ([1234567.89, 2.5], 77.777, 77.78),
        ([*range(1, 20), 16 / 3], 7.4, 7),
        (np.pi * np.arange(1, 10), 7.777777, 7.78),
        ([-2.5, 0, 1.5], -0.1, 0),
    ],
)
def test_the_rounding_of_a_column(values, near, expected):
    assert ColumnScale.of(np.array(values, float)).nearest(near) == expected


def test_names_stay_text(tmp_path):
    names = ["../x", "CON", "=cmd()", "<b>", "a" * 400, "a" * 401, "Ana", "ANA", "C:\\n", "{x}"]
    work = made(tmp_path / "class", names)
    assert [path.name for path in tmp_path.iterdir()] == ["class"]
    assert len({path.name.casefold() for path in work.students.iterdir()}) == 2 * len(names)
    assert pl.read_excel(work.answers)["Student"].to_list() == names
    assert b"<f>" not in zipfile.ZipFile(work.answers).read("xl/worksheets/sheet1.xml")
    for name, stem in work.table.select("student", "file").rows():
        page = (work.students / f"{stem}.html").read_text(encoding="utf-8")
        assert name in unescape(page.replace("<wbr>", ""))
        assert "<b>" not in page


def test_a_second_run_only_adds(tmp_path):
    first = made(tmp_path, seed=None)
    before = files(tmp_path)
    assert made(tmp_path, seed=None).answers == first.answers
    assert files(tmp_path) == before
    for path in before:
        if path.suffix != ".json":
            path.write_bytes(b"edited")
    before = files(tmp_path)
    second = made(tmp_path, ["Caio", "Ana"], seed=None)
    after = files(tmp_path)
    assert before.items() <= after.items()
    assert len(after) == len(before) + 4
    assert second.answers.name == "answers-2.xlsx"
    assert second.data[1].equals(first.data[0])


@pytest.mark.parametrize(
    "change", [{"rows": 12}, {"seed": SEED * 2}, {"data": NOTAS.head(24)}, {"lang": "pt"}]
)
def test_other_homework_may_not_share_the_folder(tmp_path, change):
    made(tmp_path)
    before = files(tmp_path)
    with pytest.raises(reta.RetaError, match=f"(in|em) {next(iter(change))}\\."):
        made(tmp_path, **change)
    assert files(tmp_path) == before


def test_sheets_with_no_record_are_not_added_to(tmp_path):
    made(tmp_path)
    (tmp_path / "lecturer" / "reta.json").unlink()
    with pytest.raises(reta.RetaError, match="missing or damaged"):
        made(tmp_path)


@pytest.mark.parametrize("is_new", [True, False])
@pytest.mark.parametrize(("owner", "step"), [(pages, "solution"), (Path, "rename")])
def test_a_failure_leaves_nothing(tmp_path, monkeypatch, is_new, owner, step):
    folder, real, calls = tmp_path / "a" / "b", getattr(owner, step), []
    if not is_new:
        made(folder)

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise OSError(28, "No space left on device")
        return real(*arguments)

    before = set(tmp_path.rglob("*"))
    monkeypatch.setattr(owner, step, failing)
    with pytest.raises(reta.RetaError, match="No space"):
        made(folder, 4)
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("CW ~ 1", {}, "one column on the left"),
        ("I(CW / CL) ~ BD", {}, "one column on the left"),
        ("I((CW - 35)^2) ~ BD", {}, "only rise or only fall"),
        ("CW ~ poly(CL, 2)", {}, "Write the powers"),
        ("CW ~ CL * BD * FL * RW", {}, "16 coefficients"),
        ("CW ~ CL + I(2 * CL)", {}, "adds nothing"),
        ("CW ~ CL", {"rows": 4}, "from 5 to 200"),
        ("CW ~ CL", {"weights": "BD"}, "no weights"),
        ("CW ~ CL", {"format": "qmd"}, "html, pdf"),
        ("CW ~ CL", {"test": "BD = 1"}, "BD"),
        ("CW ~ CL + BD", {"questions": "correlation"}, "not a question for this model"),
    ],
)
@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
def test_refusals(tmp_path, formula, options, words):
    with pytest.raises(reta.RetaError, match=words):
        made(tmp_path / "class", 1, formula, CRABS, **options)
    assert not list(tmp_path.iterdir())


def test_an_extrapolation_is_noted_once(tmp_path):
    with pytest.warns(reta.RetaWarning) as notes:
        made(tmp_path, at={"Faltas": [14]}, students=8)
    assert ["extrapolation" in str(note.message) for note in notes] == [True]


@pytest.mark.parametrize("lang", ["en", "pt"])
@pytest.mark.parametrize(("rows", "questions"), [(60, None), (40, "all")])
def test_a_sheet_is_one_page(tmp_path, lang, rows, questions):
    options = {"rows": rows, "questions": questions, "format": "pdf", "lang": lang}
    with warnings.catch_warnings(action="error", category=reta.RetaWarning):
        [sheet] = made(tmp_path, 1, "CW ~ CL", CRABS, **options).students.glob("*.pdf")
    assert re.findall(rb"/Type\s*/Pages\s*/Count (\d+)", sheet.read_bytes()) == [b"1"]


def test_the_command(tmp_path, command):
    (roster := tmp_path / "turma.csv").write_text("Nome\nAna\nJoão\n", encoding="cp1252")
    arguments = "homework", "example:caranguejos", "BD ~ CL", "--students", roster, "--lang", "pt"
    more = (
        "--questions",
        "reta,predição",
        "--at",
        "CL=30,5",
        "--test",
        "CL >= 0.5",
        "--format",
        "md",
    )
    done = command(*arguments, *more, "-o", tmp_path / "lista")
    assert (done.code, done.err) == (0, "")
    assert "gabarito.xlsx" in done.out
    [sheet] = (tmp_path / "lista" / "alunos").glob("João-*.md")
    text = re.sub(r"[\\{} ]", "", sheet.read_text(encoding="utf-8"))
    assert "CL=30,5" in text
    assert "beta_1<text0,5" in text
