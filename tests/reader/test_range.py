"""The user can say where the table is, every refusal says how, and no line goes unlisted."""

import re

import pytest

import reta
from reta.messages import ReadError
from reta.reader.files import read_table
from reta.reader.options import ReadOptions

ROWS = [("A", 1.5, 10), ("B", 2.25, 21), ("C", 3.5, 35)]
TABLE = "g;x;y\nA;1,5;10\nB;2,25;21\nC;3,5;35\n"


@pytest.mark.parametrize("area", ["3:6", "A3:C6", "$a$3:$c$6"])
def test_a_range_picks_one_table_of_several(read, area):
    table = read("h;z\nu;7\n" + TABLE + "k;w;v;t\n1;2;3;4\n", range=area)
    assert table.frame.rows() == ROWS
    assert [lines[1:4] for lines in table.reading.left_out] == [(1, 2, "range"), (7, None, "range")]


def test_a_range_has_open_sides_and_columns(read):
    assert read("1;2;3\n" + TABLE, range="2:").frame.rows() == ROWS
    assert read(TABLE, range="A:B").frame.rows() == [row[:2] for row in ROWS]
    assert read(TABLE, range="B1:C3").frame.rows() == [row[1:] for row in ROWS[:2]]


def test_a_range_ends_a_long_file(save, streamed):
    path = save("x;y\n" + "".join(f"{n};{n % 7}\n" for n in range(2000)) + "a;b;c\n")
    for table in (streamed(path, range="1:1501"), read_table(path, ReadOptions(range="1:1501"))):
        assert table.frame["x"].to_list() == list(range(1500))


@pytest.mark.parametrize("area", ["", "3", "5:2", "C1:A4", "0:4", "1-4", 7])
def test_a_bad_range_is_named(area):
    with pytest.raises(ReadError, match="range must be"):
        ReadOptions(range=area)


@pytest.mark.parametrize(
    "content",
    [
        TABLE + "Tabela 2\n" + TABLE,
        TABLE + "D;1;2;3\nE;4;5\n",
        TABLE + "D;1\n",
        "a;b;c\n7;2;9;4;5\n" + TABLE,
        TABLE + "\nFV;GL;SQ\nTrat;3;12,5\nRes;8;\n",
        TABLE + "\nh;u;v\nD;7;8\nE;9;3\nF;1;2\nG;5;5\nH;2;9\n",
        TABLE + "h;u;v\nD;7;8\nE;9;3\nF;1;2\n",
        "g;x;y\nA;1,5;10\nB;2,25;21\nC;3,5;35\nD;Sxx;5\n",
    ],
)
def test_the_range_that_a_refusal_offers_works(save, content):
    path = save(content)
    with pytest.raises(reta.RetaError) as refusal:
        reta.lm("y ~ x", path)
    offered = re.search(r'range="(.*?)"', str(refusal.value))[1]
    assert read_table(path, ReadOptions(range=offered)).frame.rows() == ROWS


def test_rows_above_a_later_header_are_not_lost(read):
    with pytest.raises(ReadError, match=r'range="1:3" .* range="5:"'):
        read("g;x;y\nA;1;2\nB;3;4\n\nh;u;v\nC;5;6\nD;7;9\nE;2;2\n")


@pytest.mark.parametrize("label", ["# de visitas", "#", "Obs: choveu", "Fonte: Nova", "Nota: dez"])
@pytest.mark.parametrize("at", [1, 2, 4])
def test_a_complete_row_is_data_whatever_it_starts_with(read, label, at):
    lines = TABLE.splitlines()
    lines.insert(at, f"{label};7;8")
    assert read("\n".join(lines)).frame.row(at - 1) == (label, 7, 8)


def test_describe_lists_every_line_left_out(save):
    content = "Safra\n\ng;x;y\n;(h);(kg)\nA;1,5;10\n# pausa\nB;2,25;21\nC;3,7;35\n"
    path = save(content + "Total;7,45;66\nFonte: nós\n")
    assert [(lines.first, lines.why) for lines in read_table(path).reading.left_out] == [
        (1, "title"),
        (4, "header"),
        (6, "comment"),
        (9, "total"),
        (10, "footer"),
    ]
    shown = str(reta.describe(path))
    assert all(text in shown for text in ("Safra", "(h) (kg)", "# pausa", "7,45", "Fonte: nós"))
    many = save("".join(f"# nota {n}\n" for n in range(30)) + TABLE)
    assert "13-30" in str(reta.describe(many))
