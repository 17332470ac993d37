"""Finding the table on a sheet."""

from datetime import date, timedelta

import pytest
import xlsxwriter

from reta.reader.files import read_table
from reta.reader.options import ReadOptions

TABLE = [["g", "x", "y"], ["A", 1.5, 10], ["B", 2.25, 21], ["C", 3.7, 35], ["D", 0.4, 8]]
ROWS = list(map(tuple, TABLE[1:]))


@pytest.fixture
def sheet(tmp_path):
    """Read rows, after `change` has been made to their sheet and workbook."""

    def sheet(rows, change=lambda page, book: None, **options):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
            page = book.add_worksheet()
            for at, row in enumerate(rows):
                page.write_row(at, 0, row)
            change(page, book)
        return read_table(tmp_path / "a.xlsx", ReadOptions(**options))

    return sheet


def side_table(page, _book):
    for at, row in enumerate([["trat", "média"], ["A", 5.5], ["B", 7.5], ["C", 1.5]], 3):
        page.write_row(at, 4, row)


def test_a_table_beside_the_main_one_is_left_out_unless_asked_for(sheet):
    table = sheet(TABLE, side_table)
    assert table.frame.rows() == ROWS and "columns A to C" in table.reading.notes()[0]
    assert sheet(TABLE, side_table, range="E4:F6").frame.rows() == [("A", 5.5), ("B", 7.5)]


def test_an_empty_column_inside_a_table_parts_nothing(sheet):
    assert sheet([[*row[:2], None, row[2]] for row in TABLE]).frame.rows() == ROWS


def test_workings_below_a_total_are_left_out(sheet):
    below = [["Soma", 7.85, 74], ["I", 4], [], [None, "FV", "GL"], [None, "Trat", 3]]
    table = sheet([*TABLE, *below])
    assert table.frame.rows() == ROWS
    assert [lines.first for lines in table.reading.left_out] == [6, 7, 9, 10]


def test_statistics_labelled_in_a_column_of_their_own(sheet):
    rows = [[None, *row[1:]] for row in TABLE]
    table = sheet([*rows, ["n", 4, 4], ["G", 7.85, 74], ["m", 1.9625, 18.5], ["CV", 70.6]])
    assert table.frame.rows() == [row[1:] for row in ROWS]


def test_sidra_with_one_year_and_its_legend_on_another_sheet(sheet):
    def notes(_page, book):
        book.add_worksheet("Notas").write_row(2, 0, ["-", "Zero absoluto, não resultante de..."])

    rows = [["Tabela 1"], ["Município", "Ano"], [None, "2022"], ["Brasil", 11531]]
    rows += [["A", 7310], ["B", "-"], ["C", 4121], ["D", "..."], ["E", 100], ["Fonte: IBGE"]]
    assert sheet(rows, notes).frame["Ano"].to_list() == [7310, 0, 4121, None, 100]


def test_sidra_with_one_year_above_several_products(sheet):
    rows = [["Município", "Ano x Produto"], [None, "2022"], [None, "Arroz", "Milho"], *TABLE[1:]]
    frame = sheet(rows).frame
    assert (frame.columns, frame.rows()) == (["Município", "Arroz", "Milho"], ROWS)


def test_merged_cells_in_any_column_and_hidden_rows_are_pointed_out(sheet):
    def change(page, _book):
        page.merge_range("B2:B3", 1.5)
        page.set_row(4, options={"hidden": True})

    table = sheet(TABLE, change)
    merged, hidden = table.reading.notes()
    assert 'merged cells in "x"' in merged and "line 5" in hidden and table.frame.height == 4


def test_durations(sheet):
    def change(page, book):
        page.write_column(1, 1, [0.5, 1.25], book.add_format({"num_format": "[h]:mm"}))

    frame = sheet([["km", "t"], [5], [10]], change).frame
    assert frame["t"].to_list() == [timedelta(hours=12), timedelta(hours=30)]


def test_half_converted_dates_are_refused(sheet):
    days = [date(2021, 11, 3), date(2021, 12, 3), "13/03/2021", "14/03/2021"]
    assert "swaps" in sheet([["d", "y"], *([day, 1] for day in days)]).reading.problem("d")
    days[0] = date(2021, 2, 20)
    assert not sheet([["d", "y"], *([day, 1] for day in days)]).reading.problems
