"""The code that closes a report gives the report's numbers."""

import contextlib
import json
import os
import re
import shutil
import warnings

import numpy as np
import polars as pl
import pytest
from report import running
from report.cases import CASES, ORDERED, PLAIN, TABLE

import reta

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")


def reported(folder, make):
    with contextlib.chdir(folder), warnings.catch_warnings():
        warnings.simplefilter("ignore", reta.RetaWarning)
        model = make()
    return model, model.report(folder / "report.md", sections="code")


def assert_same_in_r(model, report):
    (own,), wanted, tolerance = running.from_r(report), running.numbers(model), 1e-7
    if getattr(model, "method", "") == "log":  # R has log b0, and sigma on the log scale
        wanted[[0, 2, 4]] = np.log(wanted[0]), wanted[2] / wanted[0], model.sigma_log
    elif getattr(model, "method", "") == "nls":  # R stops at a relative offset of 1e-5
        tolerance = 1e-3
    np.testing.assert_allclose(own, wanted, rtol=tolerance, atol=0)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    return {name: reported(tmp_path_factory.mktemp("case"), make) for name, make in CASES.items()}


@pytest.fixture(scope="module")
def run_in_r(reports):
    if not running.has_r("car", "emmeans", "multcomp", "multcompView"):
        pytest.skip("R lacks a package that the scripts use")
    for _model, report in reports.values():
        if "Run the Python code first" in report.read_text(encoding="utf-8"):
            running.in_python(report)
    running.run_r([report for _model, report in reports.values()])


@pytest.mark.parametrize("name", CASES)
def test_python_gives_the_same_numbers(reports, name):
    model, report = reports[name]
    (again,) = running.in_python(report, whole=name in ("example", "power"))
    assert list(again.coef) == list(model.coef)
    np.testing.assert_allclose(running.numbers(again), running.numbers(model), rtol=1e-12)


@needs_r
@pytest.mark.parametrize("name", CASES)
def test_r_gives_the_same_numbers(reports, run_in_r, name):
    assert_same_in_r(*reports[name])


def test_r_reads_plain_files_itself_and_no_others(reports):
    def is_read(report):
        code = running.scripts(report)["r"]
        return "list2DF" not in code and "report-data.csv" not in code

    assert {name for name, (_model, report) in reports.items() if is_read(report)} == PLAIN


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("inches and quotes", "so the R code lists its values"),
        ("several files", "Run the Python code first"),
        ("a frame edited after reading", "so the code lists them"),
    ],
)
def test_what_the_code_cannot_do_is_said(reports, name, said):
    assert said in reports[name][1].read_text(encoding="utf-8")


def test_a_plain_file_takes_one_line_of_r(tmp_path):
    TABLE.write_csv(tmp_path / "t.csv", separator=";", decimal_comma=True)
    report = reta.lm("y ~ x", tmp_path / "t.csv").report(tmp_path / "r.md", "pt", sections="código")
    assert running.scripts(report)["r"].startswith(
        'dados <- read.csv2("t.csv")\n\nmodelo <- lm(y ~ x, data = dados)\n'
    )


def test_real_files(shared, tmp_path):
    made = []
    for name, facts in json.loads((shared / "files" / "expected.json").read_bytes()).items():
        if "expect" not in facts:
            (folder := tmp_path / str(len(made))).mkdir()
            shutil.copyfile(shared / "files" / name, folder / name)
            made.append(reported(folder, lambda f=facts, n=name: reta.lm(f["formula"], n)))
    for model, report in made:
        assert running.in_python(report)[0].coef == model.coef
    if shutil.which("Rscript"):
        running.run_r([report for _model, report in made])
        for model, report in made:
            assert_same_in_r(model, report)


def test_a_large_table_in_memory_is_read_from_the_copy_that_the_report_asks_for(tmp_path):
    table = pl.concat([ORDERED] * 30)
    model = reta.lm("y ~ z + g + ok + day", table)
    report = model.report(tmp_path / "big.md", sections="code")
    assert "save them as a plain CSV file named `big-data.csv`" in report.read_text("utf-8")
    assert os.listdir(tmp_path) == ["big.md"]  # noqa: PTH208
    table.write_csv(tmp_path / "big-data.csv")
    assert running.in_python(report)[0].coef == model.coef
    if shutil.which("Rscript"):
        running.run_r([report])
        assert_same_in_r(model, report)


@pytest.mark.parametrize(
    "errors",
    [{"vcov": "hc3"}, {"cluster": "k + g"}, {"cluster": ["k"], "vcov": "HC0"}, {"lags": 2}],
)
def test_a_comparison_repeats_its_robust_errors(tmp_path, errors):
    TABLE.write_csv(tmp_path / "t.csv")
    models = [reta.lm(formula, tmp_path / "t.csv") for formula in ("y ~ x", "y ~ x + big")]
    report = reta.compare(*models, **errors).report(tmp_path / "r.md", sections="code")
    code = running.scripts(report)["python"]
    assert code.count("reta.read") == 1
    assert all(f"{key}={value!r}" in code for key, value in errors.items())
    assert [each.coef for each in running.in_python(report)] == [each.coef for each in models]
    if running.has_r("sandwich", "lmtest"):
        running.run_r([report])
        assert len(running.from_r(report)) == 2
        printed = (tmp_path / "printed.txt").read_text("utf-8").split("t test of coefficients")[1]
        se = float(re.search(r"(?m)^x +\S+ +(\S+)", printed)[1])
        assert se == pytest.approx(models[0].summary(**errors)["se"][1], rel=1e-4)


def test_models_of_different_data_each_get_theirs(tmp_path):
    models = [reta.lm("y ~ x", TABLE[:20]), reta.lm("y ~ x", TABLE[20:])]
    report = reta.compare(*models).report(tmp_path / "r.md", sections="code")
    assert [each.coef for each in running.in_python(report)] == [each.coef for each in models]
