"""What the workers make of a person's choices and corrections, with no server."""

import io
from datetime import date

import polars as pl
import pytest

import reta
from reta.app.choice import ModelChoice
from reta.app.limits import PageError
from reta.app.visitors import VisitorTable
from reta.app.work.analysis import PageAnalysis
from reta.app.work.downloads import download
from reta.app.work.screens import screen
from reta.app.work.tables import TableSupply
from reta.app.work.wording import for_the_page, typed_number

pytestmark = pytest.mark.filterwarnings("ignore::reta.RetaWarning")
CRABS = VisitorTable("crabs", example="caranguejos")


def analysis(query, table=CRABS, content=b""):
    return PageAnalysis(table, ModelChoice.of(query), TableSupply(lambda: content, 10**6))


@pytest.mark.parametrize(
    ("query", "formula"),
    [
        ("y=CW&x=CL&log=CW&log=CL", "log(CW) ~ log(CL)"),
        ("y=CW&x=CL&x=sexo&form=quadratic&interaction=on", "CW ~ (CL + I(CL^2)) * sexo"),
        ("y=CW&x=sexo&x=especie&block=especie&log=sexo", "CW ~ especie + sexo"),
        ("y=CW&x=CL&x=FL&form=power", "CW ~ CL + FL"),
        ("y=CW&x=CW&x=gone", ""),
        ("y=sexo&x=CL", ""),
    ],
)
def test_the_controls_make_a_formula_that_leads_back_to_them(query, formula):
    assert analysis(query).formula == formula
    typed = analysis(ModelChoice(formula=formula).query())
    assert (typed.formula, typed.choice.formula) == (formula, "")


def test_a_dot_is_spelled_out_and_a_slip_keeps_the_controls():
    assert analysis("formula=cw ~ . - BD").predictors == ["especie", "sexo", "FL", "RW", "CL"]
    shown = screen(analysis("y=CW&x=CL&formula=CWW ~ CL"), "result", False)
    assert (shown["choice"].y, shown["error"].beside) == ("CW", "formula")


def test_a_huge_model_is_refused_before_it_is_fitted(monkeypatch):
    monkeypatch.setattr(reta, "lm", None)
    own = analysis("formula=CW ~ poly(CL, 9) * poly(FL, 9) * ns(RW, df=9)")
    assert "over 500 coefficients" in str(screen(own, "result", False)["error"])


def test_a_correction_changes_its_cell_and_nothing_else():
    frame = pl.DataFrame(
        {
            "x": [1.234, 2.345, 0.1 + 0.2],
            "code": ["001", "002", "010"],
            "dose": pl.Series(["low", "high", "low"], dtype=pl.Enum(["low", "high"])),
            "day": [date(2024, 1, 2), None, date(2024, 3, 4)],
            "y": [1, 2, 3],
        }
    )
    frame.write_parquet(content := io.BytesIO())
    corrections = (1, "y", "2.5"), (2, "dose", "none"), (3, "x", "7")
    table = VisitorTable("a.parquet", "kinds", corrections=corrections)
    found = analysis("", table, content.getvalue()).data.frame
    assert found.select("x", "code", "day").head(3).equals(frame.select("x", "code", "day"))
    assert found["y"].to_list() == [1, 2.5, 3, None]
    assert found["dose"].dtype == pl.Enum(["low", "high", "none"])
    assert found.row(3) == (7, None, None, None, None)


def test_the_corrected_table_holds_no_formula_for_a_spreadsheet(tmp_path):
    table = VisitorTable("a.csv", "formulas", corrections=((0, "y", "-5"),))
    own = analysis("format=csv", table, b"g,y\n=1+1,1\n@a,2\n-b,3\n")
    name, content = download(own, tmp_path)
    assert (name, content.decode("utf-8-sig").split()) == (
        "a-corrected.csv",
        ["g;y", "'=1+1;-5", "'@a;2", "'-b;3"],
    )


def test_a_prediction_that_failed_does_not_cost_the_report(tmp_path):
    own = analysis("y=CW&x=CL&log=CL&at:CL=-1&format=py")
    assert screen(own, "predict", False)["error"].beside == "view"
    assert b"log(CL)" in download(own, tmp_path)[1]


def test_a_typed_number_is_never_guessed():
    with reta.language("pt"):
        assert [typed_number(t, "") for t in ("1,500", "1.5", "0.125", "−2")] == [
            1.5,
            1.5,
            0.125,
            -2,
        ]
        for text in ("1.500", "1.500,2", "inf", "1e999", "1_0"):
            with pytest.raises(PageError):
                typed_number(text, "")
    assert typed_number("1.500", "") == 1.5
    with pytest.raises(PageError, match=r"1500 or 1\.500"):
        typed_number("1,500", "")


def test_advice_for_python_is_left_out_of_a_message():
    message = 'x = 2 is odd. Use na="2". Correct it. Or use subset.'
    assert for_the_page(message) == "x = 2 is odd. Correct it."
