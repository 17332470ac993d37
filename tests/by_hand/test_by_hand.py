"""Every line of a worksheet can be redone, and gives the figures of the model."""

import re
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from by_hand.worksheets import assert_redone, calculated, each_result, results, sides, steps, words

import reta
from reta.document import Document, Table
from reta.document.formats.text import plain
from reta.prose.by_hand.questions import Questions
from reta.prose.by_hand.steps import answers


def made(seed, n=24, shift=0.0, x_unit=1.0, y_unit=1.0, noise=1.0, places=None):
    rng = np.random.default_rng(seed)
    x, z = rng.uniform(1, 20, n), rng.normal(size=n)
    y = 40 + rng.normal() * x + noise * (z + rng.normal(size=n))
    if places is not None:
        x, y, z = x.round(), y.round(places), z.round(places)
    return {
        "x": (x + shift) * x_unit,
        "y": y * y_unit,
        "z": z,
        "twice": 2 * (x + shift) * x_unit,
        "w": rng.integers(0, 5, n) / 2,
        "g": ["a", "b", "c"] * (n // 3),
    }


KINDS = {
    "typed": {"places": 1},
    "full precision": {},
    "years": {"shift": 2000, "places": 2},
    "tiny x": {"x_unit": 1e-9},
    "huge y": {"y_unit": 1e14},
    "huge x, tiny y": {"x_unit": 1e20, "y_unit": 1e-20},
    "R² near 1": {"noise": 1e-5},
    "long": {"n": 9000, "places": 2},
}
MODELS = [
    ("y ~ x", {}),
    ("y ~ x", {"weights": "w"}),
    ("y ~ 0 + x", {"weights": "w"}),
    ("y ~ 1", {}),
    ("log(y) ~ sqrt(x) + offset(z)", {}),
    ("y ~ x + twice", {"subset": "z > -1"}),
    ("y ~ x + z", {"weights": "w"}),
    ("y ~ g + z", {"contrasts": "sum"}),
    ("y ~ 0 + g + x", {}),
]


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("formula", "options"), MODELS)
def test_each_substitution_gives_its_result_and_the_models_own(kind, formula, options):
    for seed, lang in enumerate(["en", "pt"]):
        model = reta.lm(formula, made(seed, **KINDS[kind]), **options)
        document = model.by_hand(lang)
        assert_redone(document)
        found, coef = dict(sorted(results(document).items())), np.asarray(model.coef)
        printed = [value for symbol, value in found.items() if symbol.startswith("β̂")]
        assert printed == pytest.approx(coef[~np.isnan(coef)], rel=1e-5, abs=0)
        errors = [value for symbol, value in found.items() if symbol.startswith(("SE", "EP"))]
        assert errors == pytest.approx(np.asarray(model.se)[~np.isnan(coef)], rel=1e-5, abs=0)
        assert found["σ̂"] == pytest.approx(model.sigma, rel=1e-5, abs=0)
        if formula != "y ~ 1":
            assert found["R²"] == pytest.approx(model.r_squared, rel=1e-5)
            assert found["F"] == pytest.approx(model.f_statistic, rel=1e-5)


def test_the_lessons_figures_and_terms():
    document = reta.lm("notas ~ faltas", reta.example("notas")).by_hand("pt")
    slopes = [result for symbol, _, result in steps(document) if symbol == "β̂₁"]
    assert [text[:7] for text in slopes] == ["−0,2851"]
    assert round(results(document)["β̂₀"], 4) == 7.5612
    assert "SQRes = Σeᵢ² = SQTot − SQMod" in str(document)
    assert r"\frac" in document.to_latex()
    assert "<math" in document.to_html()


def test_rows_with_a_missing_value_are_left_out_of_every_sum(shared):
    document = reta.lm("BD ~ CL", shared / "files" / "crabs.csv").by_hand()
    assert_redone(document)
    assert round(results(document)["β̂₁"], 5) == 0.47010
    assert "n = 154" in str(document)


def test_a_long_table_is_cut_and_its_totals_cover_every_row(tmp_path):
    x = np.arange(200_000) % 97
    frame = pl.DataFrame({"x": x, "y": (x * 7) % 31})
    frame.write_parquet(tmp_path / "long.parquet")
    document = reta.lm("y ~ x", pl.scan_parquet(tmp_path / "long.parquet")).by_hand()
    table = next(block for block in document.blocks if isinstance(block, Table))
    assert [plain(line[0]) for line in table.rows] == [*"12345678⋮", "199999", "200000"]
    y = frame["y"].to_numpy()
    assert [int(plain(cell)) for cell in table.total[1:]] == [x.sum(), y.sum(), x @ y, x @ x, y @ y]


def test_timestamps_skip_the_formula_that_cancels():
    document = reta.lm("y ~ x", made(1, shift=1.7e9)).by_hand()
    assert_redone(document)
    assert "cancel more digits" in words(document)


def test_the_printed_matrix_inverts_to_the_printed_inverse():
    document = reta.lm("y ~ x + z", made(3, shift=2000)).by_hand()
    gram, inverse = (
        np.array([[float(calculated(c)) for c in line.split("  ")] for line in text.split("; ")])
        for text in (each[-1][1:-1] for each in sides(document) if each[0] in ("XᵀX", "C"))
    )
    assert np.linalg.inv(gram) == pytest.approx(inverse, rel=1e-7)


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize(
    ("data", "said"),
    [
        ({"x": [1, 3], "y": [2, 7]}, "as many coefficients as rows"),
        ({"x": [1, 2, 3], "y": [0.1, 0.2, 0.3]}, "Every residual is zero"),
        ({"x": [1, 2, 3], "y": [5, 5, 5]}, "Every residual is zero"),
        ({"x": [1, 2, 3], "y": [1, 2, 1]}, "Why t² equals F"),
        ({"x": [2, 2, 2], "y": [1, 2, 4]}, "are left out: x"),
    ],
)
def test_degenerate_data(data, said):
    document = reta.lm("y ~ x", data).by_hand()
    assert_redone(document)
    assert said in words(document)


def test_a_wide_model_states_the_limit_and_keeps_the_other_steps():
    model = reta.lm("y ~ factor(round(x))", made(0, n=300))
    document = model.by_hand()
    assert_redone(document)
    assert "up to 10 coefficients" in words(document)
    assert results(document)["F"] == pytest.approx(model.f_statistic, rel=1e-5)


def test_numbers_that_cannot_be_squared_are_refused():
    with pytest.raises(reta.RetaError, match="Change their units"):
        reta.lm("y ~ x", made(0, x_unit=1e200)).by_hand()


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x + z", "y ~ 0 + x"])
def test_textbook_numbers_with_their_ties_and_exact_zeros(formula):
    rng = np.random.default_rng(0)
    for _each in range(60):
        n, unit = rng.integers(3, 7), rng.choice([1, 10])
        data = {name: rng.integers(1, 5, n) / unit for name in "xyz"}
        document = reta.lm(formula, data).by_hand()
        assert not re.search("cancel|× 10⁻[¹²³][⁰¹²³⁴⁵⁶⁷⁸⁹]", str(document)), data
        assert_redone(document)


def test_a_negative_term_is_subtracted_without_nested_parentheses():
    data = {"x": [1, 2, 3, 4, 6], "z": [1, 0, 2, 1, 5], "y": [20, 19, 11, 12, -4]}
    substitutions = {
        symbol: text for symbol, text, _ in steps(reta.lm("y ~ x + z", data).by_hand())
    }
    assert re.fullmatch(r"[0-9.]+ − [0-9.]+ · 1 − [0-9.]+ · 1", substitutions["y\u0302₁"])


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("digits", [1, 3, 4, 9])
@pytest.mark.parametrize(("formula", "options"), MODELS)
def test_with_digits_every_step_adds_up_to_the_models_own_figure(digits, formula, options):
    model = reta.lm(formula, made(digits, places=1, shift=2000 * (digits == 4)), **options)
    at = {"x": 2005 if digits == 4 else 7.5, "z": 0.3, "g": "b"}
    at["twice"] = 2 * at["x"]
    document = model.by_hand(at=at, digits=digits, level=0.9)
    assert_redone(document)
    found = (model.predict(at, kind, 0.9) for kind in ("confidence", "prediction"))
    ends = np.vstack(
        [model.confint(0.9), *(each.select("lwr", "upr").to_numpy() for each in found)]
    )
    printed = np.array([each_result(document, "Lower"), each_result(document, "Upper")]).T
    assert printed == pytest.approx(ends[~np.isnan(ends[:, 0])], rel=0.51 * 10.0 ** (1 - digits))
    table = [block for block in document.blocks if isinstance(block, Table)][-1]
    if formula != "y ~ 1":
        model_ss, left, whole = (calculated(plain(line[2])) for line in table.body)
        assert abs(model_ss + left - whole) <= Decimal("0.5").scaleb(whole.as_tuple().exponent)


def test_digits_round_the_results_and_not_the_data():
    document = reta.lm("notas ~ faltas", reta.example("notas")).by_hand(digits=3)
    found = results(document)
    assert [found[symbol] for symbol in ("β̂₀", "β̂₁", "σ̂", "F")] == [7.56, -0.285, 2.26, 4.48]
    assert "9.549" in str(document)
    assert "1012.896" in str(document)  # Σy², whole


@pytest.mark.parametrize("digits", [None, 2])
@pytest.mark.parametrize(
    ("test", "alternative", "said"),
    [
        ("faltas = 0", None, r"≠ 0 .* \|t\| = 2\.1\d* > 2\.0\d*, H₀ is rejected"),
        ("faltas < 0", None, r"< 0 .* t = −2\.1\d* < −1\.7\d*, H₀ is rejected"),
        ("b1 >= 0", None, r"< 0 .* t = −2\.1\d* < −1\.7\d*, H₀ is rejected"),
        ("0 > β₁", None, r"< 0 .* t = −2\.1\d* < −1\.7\d*, H₀ is rejected"),
        ("faltas = 0", "greater", r"> 0 .* t = −2\.1\d* < 1\.7\d*, H₀ is not rejected"),
        ("faltas = -0.2", "menor", r"< −0\.2 .* t = −0\.63\d* > −1\.7\d*, H₀ is not rejected"),
        ("faltas > -1", None, r"> −1 .* t = 5\.3\d* > 1\.7\d*, H₀ is rejected"),
    ],
)
def test_each_side_has_its_critical_value_and_decision(test, alternative, said, digits):
    fit = reta.lm("notas ~ faltas", reta.example("notas"))._estimate
    blocks = answers(fit, Questions(test, alternative, digits=digits), ["tests"])["tests"]
    assert re.search("H₁: β₁ " + said, words(Document(blocks)))


def test_an_answer_comes_with_those_it_rests_on():
    fit = reta.lm("notas ~ faltas", reta.example("notas"))._estimate
    assert list(answers(fit, Questions(), ["correlation"])) == ["line", "correlation"]
    found = answers(fit, Questions(at=4), ["prediction"])
    assert list(found) == ["line", "variation", "prediction"]


def test_combinations_and_joint_hypotheses_are_worked():
    model = reta.lm("y ~ x + z + g", made(5))
    document = model.by_hand(test=["2 * x - z = 1", "g"])
    assert_redone(document)
    assert each_result(document, "t") == pytest.approx([model.test("2 * x - z = 1").t], rel=1e-5)
    assert each_result(document, "F")[0] == pytest.approx(model.test("g").f, rel=1e-5)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"digits": 0}, "from 1 to 12"),
        ({"level": 95}, "between 0 and 1"),
        ({"alternative": "up"}, "two.sided"),
        ({"test": "x > 1", "alternative": "less"}, "different tests"),
        ({"test": 1}, "as text"),
        ({"at": 3}, "by name: x and z"),
        ({"at": {"x": 1}}, "Give one for z"),
        ({"at": {"x": 5, "z": float("nan")}}, "no prediction"),
        ({"at": {"x": range(30), "z": 0}}, "1 to 20 points"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(options, said):
    with pytest.raises(reta.RetaError, match=said):
        reta.lm("y ~ x + z", made(0)).by_hand(**options)


def test_a_result_on_a_tie_shows_one_more_digit():
    document = reta.lm([1918, 1919, 1920, 1921], [3, 5, 4, 8]).by_hand(digits=2)
    assert_redone(document)
    assert each_result(document, "x\u0304") == [1919.5]
