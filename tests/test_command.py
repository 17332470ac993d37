import io
import json
import os
import subprocess
import sys

import polars as pl
import pytest

import reta

GRADES = ("example:notas", "notas ~ faltas")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "dados.csv"
    path.write_bytes(
        "preço;área;zona\n1,5;1;a\n3,25;2;b\n4;3;a\nNA;4;b\n7,5;5;b\n8;6;a\n".encode("cp1252")
    )
    return path


def test_fit_prints_the_summary_and_the_anova(command):
    model = reta.lm("notas ~ faltas", reta.example("notas"))
    assert command("fit", *GRADES).out == f"{model.summary()}\n\n{model.anova()}\n"


def test_json_has_null_where_aliased_and_notes_go_to_stderr(command, file):
    done = command("fit", file, "preco ~ area + I(2 * area)", "--json")
    result = json.loads(done.out)
    assert (result["nobs"], result["coef"]["I(2 * área)"], result["se"]["I(2 * área)"]) == (
        5,
        None,
        None,
    )
    assert result["coef"]["área"] == reta.lm("preço ~ área", file).coef["área"]
    assert done.err.startswith("Note: A column that is a combination")


def test_fitting_options_reach_the_library(command):
    options = [
        "--weights",
        "1/CL",
        "--subset",
        "FL > 10",
        "--contrasts",
        "sexo=sum",
        "--vcov",
        "HC1",
    ]
    result = json.loads(command("fit", "example:crabs", "CW ~ CL + sexo", "--json", *options).out)
    crabs, chosen = reta.example("crabs"), {"weights": "1/CL", "subset": "FL > 10"}
    model = reta.lm("CW ~ CL + sexo", crabs, contrasts={"sexo": "sum"}, **chosen)
    assert result["se"] == dict(model.summary("HC1").table.select("term", "se").rows())


def test_reading_options_reach_the_reader(command, file):
    assert "V3" in command("describe", file, "--no-header", "--skip", 1).out
    assert json.loads(command("fit", file, "preço ~ área", "--json", "--na", "8").out)["nobs"] == 4


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["describe", "example:crabs"], "2 levels: azul, laranja"),
        (["cor", *GRADES], "Pearson's product-moment correlation"),
        (["cor", "example:crabs", "--method", "spearman"], "BD"),
        (["fit", "example:crabs", "CW ~ CL * sexo", "--type", 2], "Type II"),
        (["fit", "example:crabs", "CW ~ CL", "--form", "power", "--nls"], "b1"),
        (["fit", "example:crabs", "CW ~ CL", "--cluster", "FL"], "FL"),
        (["check", "example:crabs", "BD ~ CL"], "BD ~ CL + especie"),
        (["explain", *GRADES, "--lang", "pt", "--unit", "notas=pontos"], "pontos"),
        (["--lang=pt", "by-hand", *GRADES], "SQTot"),
        (["compare", "example:crabs", "BD ~ CL", "BD ~ CL + especie"], "especielaranja"),
        (["compare", *GRADES, "--nls", "--degree", 3], "xponential"),
        (["--help", "--lang", "pt"], "Mostra esta ajuda"),
        (["--version"], reta.__version__),
    ],
)
def test_each_verb(command, arguments, expected):
    done = command(*arguments)
    assert done.code == 0
    assert expected in done.out


def test_predict_writes_every_new_row_and_keeps_text_as_text(command, tmp_path):
    (new := tmp_path / "new.csv").write_text("nome;faltas\n=1+1;3,5\nBia;\nCaio;40\n")
    done = command("predict", *GRADES, new, "--interval", "prediction")
    table = pl.read_csv(io.StringIO(done.out))
    assert table.columns == ["nome", "faltas", "fit", "lwr", "upr", "se_fit"]
    assert table["nome"][0] == "'=1+1"
    assert table["fit"].round(2).to_list() == [6.56, None, -3.85]
    assert "extrapolation" in done.err


@pytest.mark.parametrize("kind", ["fit", "residuals", "scatter", "hist", "boxcox", "pairs"])
def test_each_kind_of_plot(command, tmp_path, kind):
    done = command("plot", "example:crabs", "CW ~ CL", "--kind", kind, "-o", tmp_path / "a.svg")
    assert done.code == 0
    assert "<svg" in (tmp_path / "a.svg").read_text("utf-8")


def test_a_failure_leaves_no_output_and_an_input_is_never_replaced(command, file, tmp_path):
    (new := tmp_path / "new.csv").write_text("zona\na\nz\n")
    before = file.read_bytes(), new.read_bytes()
    assert command("predict", file, "preço ~ zona", new, "-o", tmp_path / "out.csv").code == 1
    for target in (file, new):
        assert "is an input file" in command("predict", file, "preço ~ zona", new, "-o", target).err
    assert (file.read_bytes(), new.read_bytes()) == before
    assert sorted(tmp_path.iterdir()) == [file, new]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["fit", "nothing.csv", "y ~ x"], "nothing.csv"),
        (["fit", "example:notas", "notas ~ falta"], "Did you mean faltas?"),
        (["fit", "example:notas", "notas ~ falta", "--lang", "pt"], "Você quis dizer faltas?"),
        (["fit", "example:notas", "--lang", "pt"], "Falta a fórmula"),
        (["fit", *GRADES, "--lang", "xx"], "Unknown language"),
        (["fit", *GRADES, "--degree", 3], "need --form"),
        (["plot", *GRADES, "-o", "a.gif"], ".png, .svg and .pdf"),
    ],
)
def test_a_mistake_gets_a_sentence(command, arguments, expected):
    done = command(*arguments)
    assert done.code != 0
    assert not done.out
    assert expected in done.err


def test_standard_input_and_a_windows_console():
    done = subprocess.run(
        [sys.executable, "-m", "reta", "by-hand", "-", "preço ~ x", "--lang", "pt"],
        input="preço,x\n1,1\n3,2\n4,3\n9,4\n".encode(),
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    text = done.stdout.decode("cp1252")
    assert "preço" in text
    assert "beta" in text
    assert "\\u" not in text


def test_an_interruption_in_mid_output_leaves_no_file(command, tmp_path, monkeypatch):
    def interrupted(frame, file, **options):
        file.write(b"part of the output")
        raise KeyboardInterrupt

    monkeypatch.setattr("reta.document.write_csv", interrupted)
    ended = command("predict", "example:notas", "notas ~ faltas", "-o", tmp_path / "out.csv")
    assert (ended.code, ended.err.strip()) == (1, "Aborted!")
    assert list(tmp_path.iterdir()) == []


def test_robust_errors_say_where_they_do_not_reach(command, tmp_path):
    ran = command("fit", *GRADES, "--vcov", "HC3", "--save", tmp_path / "m.reta")
    assert "saved model has the classical errors" in ran.err
    assert ran.out.rstrip().endswith("uses the classical errors, not the robust ones.")
    assert "classical" not in command("fit", *GRADES).out


def test_a_report_keeps_every_author(command, tmp_path):
    command("report", *GRADES, "--author", "Ana", "--author", "Bia", "-o", tmp_path / "r.md")
    assert "Ana and Bia" in (tmp_path / "r.md").read_text("utf-8")
