import json
import os
import re
import subprocess
from math import inf, nan
from pathlib import Path

import numpy as np
import pytest
from report.running import has_r

from reta.tables import rtext

HERE = Path(__file__).parent


def read_cases(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def printed(case):
    return getattr(rtext, case["name"])(**case["arguments"])


CASES = read_cases(HERE / "answers.jsonl")


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_text_is_what_r_printed(case):
    assert printed(case) == case["text"]


def nudged(value, factor):
    if isinstance(value, dict):
        return {k: v if k in ("p", "Pr(>F)") else nudged(v, factor) for k, v in value.items()}
    if isinstance(value, list):
        return [nudged(each, factor) for each in value]
    return value * factor if isinstance(value, float) else value


def may_differ(case):
    """At a decimal tie the least change alters the text. Exponents of three digits are extreme."""
    up, down = (printed(nudged(case, 1 + step)) for step in (1e-15, -1e-15))
    return up != down or re.search(r"e[-+]\d{3}", str(case["text"]))


def test_text_is_what_live_r_prints(tmp_path):
    if not has_r("car", "lmtest", "jsonlite"):
        pytest.skip("R is not installed, or lacks car, lmtest or jsonlite")
    path = tmp_path / "answers.jsonl"
    command = ["Rscript", HERE / "answers.R", path, "100", "2"]
    subprocess.run(command, check=True, env=os.environ | {"LC_ALL": "C.UTF-8"})
    cases = read_cases(path)
    assert len(cases) > 1000
    different = [case for case in cases if printed(case) != case["text"]]
    assert len(different) < 0.01 * len(cases)
    assert [case for case in different if not may_differ(case)] == []


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (100000, 7, "1e+05"),
        (123456, 4, "123456"),
        (99997, 4, "99997"),
        (0.0001, 7, "1e-04"),
        (-0.0, 7, "0"),
        (-inf, 7, "-Inf"),
        (5e-324, 7, "4.940656e-324"),
        (1.7976931348623157e308, 4, "1.798e+308"),
    ],
)
def test_edges_of_one_number(value, digits, text):
    assert rtext.format_number(value, digits) == text


def test_a_column_leaves_room_for_rounding_up_to_ten():
    assert rtext.format_numbers([9.9999, 0.0123], 3) == [" 9.9999", " 0.0123"]


@pytest.mark.parametrize(
    ("others", "digits", "text"),
    [
        ([], 3, "<2e-16"),
        ([], 4, "< 2.2e-16"),
        ([0.123456789], 4, "<2e-16"),
        ([0.123456789], 5, "< 2e-16"),
        ([0.123456789], 7, "< 2.2e-16"),
        ([1.2345678e-5], 5, "< 2.22e-16"),
    ],
)
def test_the_bound_on_a_tiny_p_value_fits_its_column(others, digits, text):
    assert rtext.format_pvalues([0, *others], digits)[0] == text


def test_stars_include_their_upper_limit():
    p_values = [0, 0.001, 0.0011, 0.01, 0.05, 0.1, 0.11, nan]
    assert [rtext.stars(p) for p in p_values] == ["***", "***", "**", "**", "*", ".", "", ""]


def test_arrays_print_as_lists_do():
    rows = np.array([[0.6232639, 1.750636], [1.0802683, 1.114634]])
    assert rtext.matrix(np.array(["(Intercept)", "CL"]), ["2.5 %", "97.5 %"], rows) == (
        "                2.5 %   97.5 %\n"
        "(Intercept) 0.6232639 1.750636\n"
        "CL          1.0802683 1.114634"
    )


def test_undefined_intervals_show_nan():
    text = rtext.matrix(["x"], ["2.5 %", "97.5 %"], [[nan, nan]], nan="NaN")
    assert text == "  2.5 % 97.5 %\nx   NaN    NaN"


def test_anova_without_residual_degrees_of_freedom_tells_nan_from_blank():
    columns = {
        "Df": [1, 0],
        "Sum Sq": [2, 0],
        "Mean Sq": [2, nan],
        "F value": [nan, nan],
        "Pr(>F)": [nan, nan],
    }
    assert rtext.anova_table(["x", "Residuals"], columns) == (
        "          Df Sum Sq Mean Sq F value Pr(>F)\n"
        "x          1      2       2     NaN    NaN\n"
        "Residuals  0      0     NaN               "
    )


def test_undefined_errors_do_not_take_the_width_of_the_estimates():
    text = rtext.coefficient_table(["x"], [-3.877e-293], [nan], [nan], [nan])
    assert text.splitlines()[0] == "     Estimate Std. Error t value Pr(>|t|)"


def test_a_table_of_a_step():
    columns = {
        "Df": [nan, 1, 1],
        "Sum of Sq": [nan, 85.72, 275.686],
        "RSS": [183.52, 269.24, 459.21],
        "AIC": [63.891, 74.156, 91.241],
    }
    assert rtext.anova_table(["<none>", "- qsec", "- wt"], columns) == (
        "       Df Sum of Sq    RSS    AIC\n"
        "<none>              183.52 63.891\n"
        "- qsec  1     85.72 269.24 74.156\n"
        "- wt    1    275.69 459.21 91.241"
    )
