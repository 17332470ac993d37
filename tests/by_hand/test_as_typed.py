"""Names with spaces, two lists, and the habits of someone who has used R."""

import numpy as np
import polars as pl
import pytest

import reta

RNG = np.random.default_rng(0)
NAMES = ["Nota final", "Horas de estudo", "Horas", "Peso (kg)", "2020", "a-b", "Caixa d'água"]
DATA = {name: RNG.uniform(1, 9, 20) for name in NAMES}
DATA["Tipo de aula"] = ["Horas de estudo", "livre"] * 10


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Nota final ~ Horas de estudo + Horas", "`Nota final` ~ `Horas de estudo` + Horas"),
        ("nota  FINAL~log(horas de estudo)", "`Nota final` ~ log(`Horas de estudo`)"),
        ("Peso (kg) ~ a-b + I(Caixa d'agua^2)", "`Peso (kg)` ~ `a-b` + I(`Caixa d'água`^2)"),
        ("Peso(kg) ~ Horas - 1", "`Peso (kg)` ~ Horas - 1"),
        ("Nota final ~ I(Horas - 2020) + `2020`", "`Nota final` ~ I(Horas - 2020) + `2020`"),
        ("Nota final ~ . - Horas de estudo", "`Nota final` ~ . - `Horas de estudo`"),
        (
            "Nota final ~ Horas * (Tipo de aula == 'Horas de estudo')",
            "`Nota final` ~ Horas * (`Tipo de aula` == 'Horas de estudo')",
        ),
    ],
)
def test_a_name_needs_no_backticks(typed, meant, tmp_path):
    pl.DataFrame(DATA).write_csv(tmp_path / "d.csv")
    for data in (DATA, tmp_path / "d.csv"):
        assert reta.lm(typed, data).formula == reta.lm(meant, DATA).formula


def test_a_large_file_is_asked_for_the_columns_that_are_named(tmp_path):
    path = tmp_path / "large.parquet"
    pl.DataFrame({name: RNG.normal(size=150_000) for name in NAMES}).write_parquet(path)
    assert reta.lm("Peso (kg) ~ Horas de estudo", path, subset="Nota final < 99").nobs == 150_000


def test_a_formula_that_means_something_in_r_keeps_that_meaning():
    data = {name: RNG.uniform(1, 9, 9) for name in ("y z", "a", "b", "a + b", "log(a)")}
    assert list(reta.lm("y z ~ a + b", data).coef)[1:] == ["a", "b"]
    assert list(reta.lm("y z ~ log(a)", data).coef)[1:] == ["log(a)"]


def test_names_need_none_wherever_they_are_typed():
    options = {"weights": "1 / Peso (kg)", "subset": "Horas de estudo > 2"}
    model = reta.lm("Nota final ~ Horas de estudo", DATA, **options)
    assert model.nobs == (DATA["Horas de estudo"] > 2).sum()
    larger = model.update(". ~ . + Tipo de aula", contrasts={"tipo de aula": "sum"})
    assert larger.test("Tipo de aula").p == pytest.approx(larger.summary()["p"][2])
    assert "Peso (kg)" in model.step("forward", scope="Peso (kg)", keep="Peso (kg)").formula
    assert reta.cor("Nota final ~ Horas de estudo", DATA).r == reta.cor(DATA).table[1, 1]
    assert larger.test("Horas de estudo = 1").estimate == larger.coef[1]


def test_a_misspelt_name_is_offered_whole_and_without_backticks():
    with pytest.raises(reta.DataError, match=r"Horas de estudio\. Did you mean Horas de estudo\?"):
        reta.lm("Nota final ~ Horas de estudio", DATA)
    with pytest.raises(reta.FormulaError, match="operator such as") as error:
        reta.lm("Horas ~ Horas Horas", DATA)
    assert "`" not in str(error.value)


def test_two_lists_are_x_and_y():
    assert dict(reta.lm([1, 2, 3, 4], [1, 3, 7, 10]).coef) == pytest.approx(
        {"(Intercept)": -2.5, "x": 3.1}
    )
    frame = pl.DataFrame(DATA)
    assert reta.lm(frame["Horas"], frame["Nota final"]).formula == "`Nota final` ~ Horas"
    with pytest.raises(reta.FormulaError, match="formula comes first"):
        reta.lm(DATA, "Nota final ~ Horas")


def test_the_lessons_crabs():
    model = reta.lm("CW ~ CL", reta.example("caranguejos"))
    assert model.nobs == 156
    assert np.asarray(model.coef) == pytest.approx([1.186950, 1.097451], abs=5e-7)


def test_habits_from_r():
    model = reta.lm([1, 2, 3, 4], [1, 3, 7, 10])
    assert model.coef() == model.coef
    assert (model.fitted + model.residuals).tolist() == pytest.approx([1, 3, 7, 10])
    assert repr(model.residuals) == repr(model.residuals())
    assert model.fitted.values[0] == model.fitted[0] == pytest.approx(0.6)
    assert sum(model.residuals**2) == pytest.approx(0.7)
    with pytest.raises(AttributeError, match=r"it is model\.coef\."):
        _ = model.coefficients


def test_a_guessed_line():
    with reta.offscreen():
        ax = reta.plot("notas ~ faltas", reta.example("notas"))
        limits = ax.axis()
        for drawn in (reta.abline(8, -0.3, ax=ax), reta.abline(a=8, b=-0.3, ax=ax, label="guess")):
            x, y = drawn.lines[-1].get_data()
            assert y == pytest.approx(8 - 0.3 * x)
        assert set(reta.abline(h=5, ax=ax).lines[-1].get_ydata()) == {5}
        assert ax.axis() == limits
        with pytest.warns(reta.RetaWarning, match="intercept comes first"):
            reta.abline(-0.3, 80, ax=ax)
        with pytest.raises(reta.RetaError, match="an intercept and a slope"):
            reta.abline(8, ax=ax)
