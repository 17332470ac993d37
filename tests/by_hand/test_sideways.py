"""A table printed in rows gives the same columns as one printed upright."""

import pytest

import reta

UPRIGHT = {"Horas de estudo": [1, 2, 3, 10], "Nota": [2.5, 3, 4, 6.25]}


@pytest.mark.parametrize(
    "text",
    [
        "Horas de estudo 1 2 3 10\nNota 2,5 3 4 6,25",
        "\n    Horas de estudo   1    2  3  10\n    Nota              2.5  3  4  6.25\n    ",
        "Horas de estudo\t1\t2\t3\t10\r\nNota\t2,5\t3\t4\t6,25\r\n",
        "Horas de estudo;1;2;3;10\nNota;2,5;3;4;6,25",
        "Horas de estudo,1,2,3,10\nNota,2.5,3,4,6.25",
        '"Horas de estudo",1,2,3,10\nNota,"2,5",3,4,"6,25"',
        "Horas de estudo: 1, 2, 3, 10\nNota: 2.5, 3, 4, 6.25",
        "Horas de estudo = 1; 2; 3; 10\nNota = 2,5; 3; 4; 6,25",
        "| Horas de estudo | 1 | 2 | 3 | 10 |\n|--|--|--|--|--|\n| Nota | 2,5 | 3 | 4 | 6,25 |",
    ],
)
def test_each_way_of_typing_it(text, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode())
    for data in (text, tmp_path / "t.csv"):
        with pytest.warns(reta.RetaWarning, match="turned upright"):
            assert reta.read(data).to_dict(as_series=False) == UPRIGHT


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
def test_a_sheet(tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for line, (name, values) in enumerate(UPRIGHT.items()):
            sheet.write_row(line + 1, 1, [name, *values])
    assert reta.read(tmp_path / "t.xlsx").to_dict(as_series=False) == UPRIGHT


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize(
    ("text", "options", "first"),
    [
        ("UF;2019;2020;2021;2022\nPR;1;2;3;4\nSC;2;3;4;6", {}, ["UF", "2019"]),
        ("Ano;2019;2020;2021;2022\nPR;1;2;3;4\nSC;2;3;4;6", {}, ["Ano", "PR"]),
        ("x 1 2 3\ny 2 3 5", {}, ["x", "y"]),
        ("x;1;2;3;4\ny;2;3;;6", {}, ["x", "y"]),
        ("x;1;2;3;4\ny;2;3;4;6", {"header": True}, ["x", "1"]),
        ("x;a;b;c;d\ny;2;3;4;6", {}, ["x", "a"]),
        ("a;1;2\nb;2;3\nc;5;1\nd;0;0", {}, ["V1", "V2"]),
    ],
)
def test_only_a_table_on_its_side_is_turned(text, options, first):
    assert reta.read(text, **options).columns[:2] == first
