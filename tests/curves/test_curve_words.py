import math
import re

import numpy as np
import pytest
from matplotlib.figure import Figure

import reta
from reta.plots import offscreen

CRABS = reta.example("crabs")
EVERY_WAY = [
    ("linear", None),
    ("polynomial", None),
    *((form, method) for form in ("power", "exponential") for method in ("log", "nls")),
]
X = np.arange(1.0, 21)
WOBBLE = np.exp(0.01 * np.tile([1, -1, -1, 1], 5))


def words(shown):
    return " ".join(str(shown).split())


@pytest.mark.parametrize("lang", ["en", "pt"])
@pytest.mark.parametrize(("form", "method"), EVERY_WAY)
def test_every_view_works_and_hides_the_tangent_plane(form, method, lang):
    m = reta.curve("BD ~ CL", CRABS, form, method=method)
    with reta.language(lang), offscreen():
        for shown in (m, m.summary(), m.confint(), m.anova(), m.check(), m.by_hand(), m.explain()):
            assert "b0" in str(shown) or "BD" in str(shown)
            assert not re.search(r"ifelse|\bnan\b|\{\w+\}", f"{shown}{shown.document()}")
        assert isinstance(m.plot_fit(), Figure)
        assert len(m.plot().axes) == 4


@pytest.mark.parametrize("method", ["log", "nls"])
def test_an_exponential_reads_as_a_rate(method):
    data = {"t": X, "mass": 80 * 0.5 ** (X / 4) * WOBBLE}
    m = reta.curve("mass ~ t", data, "exponential", method=method)
    text = words(m.explain(units={"t": "h"}, labels={"t": "time"}))
    assert re.search(r"Each increase of 1 h in time goes with [a-z ]+ −?15\.9\d+% in the", text)
    assert re.search(r"mass halves with each increase of (3\.9\d|4) h in time", text)
    assert "outside the data" in text
    assert ("geometric mean" in text) == ("spreadsheet" in text) == (method == "log")


@pytest.mark.parametrize("method", ["log", "nls"])
def test_a_power_reads_as_a_ratio_in_portuguese(method):
    m = reta.curve("y ~ x", {"x": X, "y": 3 * X**2 * WOBBLE}, "potência", method=method)
    text = words(m.explain(lang="pt"))
    assert re.search(r"2,0[01]\d+%", text)
    assert re.search(r"x dobra, o de y fica multiplicado por (3,9\d|4|4,0\d)\.", text)


@pytest.mark.parametrize("method", ["log", "nls"])
def test_a_large_p_value_is_not_read_as_no_relation(method):
    m = reta.curve("y ~ x", {"x": X, "y": WOBBLE}, "exponential", method=method)
    text = words(m.explain())
    assert "does not show that there is none" in text
    assert "doubles" not in text
    assert "halves" not in text


@pytest.mark.parametrize("method", ["log", "nls"])
def test_the_printed_equation_predicts_in_calendar_years(method):
    data = {"year": X + 2000, "y": 5 * np.exp(0.123456789 * X) * WOBBLE}
    m = reta.curve("y ~ year", data, "exponential", method=method)
    plain = m.equation.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")).replace(" × 10", "e")
    b0, b1 = map(float, re.fullmatch(r"y = (\S+) · e\^\((\S+) · year\)", plain).groups())
    assert b0 * np.exp(b1 * data["year"]) == pytest.approx(m.fitted(), rel=1e-3)


def test_the_worksheet_goes_to_the_line_and_back():
    m = reta.curve("BD ~ CL", CRABS, "power")
    text = words(m.by_hand())
    assert "log(BD) = log(b₀) + b₁ · log(CL)" in text
    exponent, b0 = re.search(r"b₀ = e\^β̂₀ = e\^−(\S+) = (\S+)", text).groups()
    assert math.exp(-float(exponent)) == pytest.approx(float(b0), abs=5e-7)
    assert float(b0) == pytest.approx(m.coef["b0"], abs=5e-7)


def test_the_trials_of_an_nls_worksheet_are_true_sums():
    m = reta.curve("BD ~ CL", CRABS, "power", method="nls")
    (table,) = [block for block in m.by_hand().blocks if hasattr(block, "rows")]
    x, y = CRABS["CL"].to_numpy(), CRABS["BD"].to_numpy()
    assert len(table.rows) == 5
    for b1, b0, rss in np.array(table.rows, float):
        assert np.sum((y - b0 * x**b1) ** 2) == pytest.approx(rss, rel=1e-3)


def test_check_finds_the_wrong_form_and_names_a_parameter():
    wrong = reta.curve("BD ~ CL", CRABS, "exponential", method="nls").check()
    assert (wrong.verdicts[0].assumption, wrong.verdicts[0].status) == ("linearity", "warning")
    assert wrong.suggestions == []
    y = np.exp(0.2 * X) * WOBBLE * np.where(X == 20, 1.5, 1)
    text = words(reta.curve("y ~ x", {"x": X, "y": y}, "exponential", method="nls").check())
    assert "Row 20 drives the fit" in text
    assert "exp(0." not in text


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("method", ["log", "nls"])
@pytest.mark.parametrize(
    "data",
    [
        {"x": [1, 2], "y": [3, 12]},
        {"x": X, "y": 2 * np.exp(X / 4)},
        {"x": X, "y": [5] * 20},
        {"x": X + 19_000, "y": np.exp(X / 4) * WOBBLE},
        {"x": X + 19_000, "y": np.exp(-X / 4) * WOBBLE},
        {"x": X * 1e-6, "y": 1e100 * np.exp(X / 4) * WOBBLE},
    ],
)
def test_awkward_fits_can_be_put_in_words(data, method):
    for form in ("power", "exponential"):
        m = reta.curve("y ~ x", data, form, method=method)
        for shown in (m.explain(), m.by_hand(), m.check(), m.summary().document()):
            assert not re.search(r"\b(nan|inf)\b", str(shown))


@pytest.mark.parametrize(
    ("b0", "b1", "sign"), [(3, 2, "positive"), (3, -1, "negative"), (-3, 2, "negative")]
)
def test_a_curve_by_least_squares_gives_its_direction(b0, b1, sign):
    m = reta.curve("y ~ x", {"x": X, "y": b0 * X ** float(b1) * WOBBLE}, "power", method="nls")
    assert f"The relation is {sign}" in words(m.explain())
