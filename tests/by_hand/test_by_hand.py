"""The worksheet is read as a student reads it: from the printed text, with a calculator."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext

import numpy as np
import polars as pl
import pytest

import reta
from reta.document import Equation, Table
from reta.document.formats.text import plain
from reta.document.maths import row
from reta.document.maths.text import linear

RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")


def typed(text):
    """Printed arithmetic as Python, with every number a Decimal."""
    text = re.sub(r" × 10([⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+)", lambda m: "e" + m[1].translate(RAISED), text)
    text = re.sub(r"[0-9][0-9.,]*(e-?[0-9]+)?", lambda m: f"D('{m[0].replace(',', '.')}')", text)
    text = re.sub(r"√(D\('[^']*'\))", r"√(\1)", text)
    return text.replace("√", "sqrt").replace("·", "*").replace("−", "-").replace("²", "**2")


def calculated(text):
    with localcontext(Context(prec=60)):
        return eval(typed(text), {"D": Decimal, "sqrt": Decimal.sqrt})


def sides(document):
    equations = (block for block in document.blocks if isinstance(block, Equation))
    return [[linear(row(side)) for side in equation.sides] for equation in equations]


def steps(document):
    """Each (symbol, substitution, result) whose substitution has only numbers."""
    return [
        (each[0], each[2], each[3])
        for each in sides(document)
        if len(each) == 4 and not any(map(str.isalpha, each[2]))
    ]


def assert_redone(document):
    assert len(steps(document)) >= 3
    for symbol, substitution, result in steps(document):
        if result.strip() == "≈ 0":
            assert abs(calculated(substitution)) < 1e-6, substitution
            continue
        printed, redone = calculated(result), calculated(substitution)
        if printed:
            redone = redone.quantize(printed, ROUND_HALF_UP, Context(prec=60))
        assert redone == printed, (symbol, substitution, result)


def results(document):
    return {symbol: float(calculated(result)) for symbol, _, result in steps(document)}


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
    assert [text[:7] for text in slopes] == ["−0,2851"] * 2
    assert round(results(document)["β̂₀"], 4) == 7.5612
    assert "SQTot = SQMod + SQRes" in str(document)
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
    assert [int(plain(cell)) for cell in table.total[1:]] == [x.sum(), y.sum(), x @ y, x @ x]


def test_timestamps_skip_the_formula_that_cancels():
    document = reta.lm("y ~ x", made(1, shift=1.7e9)).by_hand()
    assert_redone(document)
    assert "cancel more digits" in " ".join(str(document).split())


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
    assert said in " ".join(str(document).split())


def test_a_wide_model_states_the_limit_and_keeps_the_other_steps():
    model = reta.lm("y ~ factor(round(x))", made(0, n=300))
    document = model.by_hand()
    assert_redone(document)
    assert "up to 10 coefficients" in " ".join(str(document).split())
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
