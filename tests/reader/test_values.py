"""Numbers, missing values, text and dates."""

import json
import math
import pickle
from datetime import date, datetime

import polars as pl
import pytest

from reta.messages import ReadError, language
from reta.reader.files import open_files, read_table
from reta.reader.options import ReadOptions


@pytest.fixture
def column(read):
    """Read cells as column x, beside one whose cells are all `other`."""

    def column(cells, sep=";", other="1", **options):
        lines = [f'"{cell}"' if sep in cell else cell for cell in cells]
        return read(f"o{sep}x\n" + "".join(f"{other}{sep}{x}\n" for x in lines), **options)

    return column


@pytest.mark.parametrize(
    ("cells", "how", "values"),
    [
        (["1.234,5", "12", "1.000.000"], {}, [1234.5, 12, 1e6]),
        (["1,234.5", "2,000"], {"sep": ","}, [1234.5, 2000]),
        (["1\u00a0234,5", "2 000"], {}, [1234.5, 2000]),
        (["R$ 1.234,50", "-R$ 2,00", "R$\u00a0-3,00"], {}, [1234.5, -2, -3]),
        (["R$ 2,50", " R$ -   "], {}, [2.5, 0]),
        ([*"00011122", "3 ou mais"], {}, [*"00011122", "3 ou mais"]),
        (["São\u00a0Paulo", "São  Paulo"], {}, ["São Paulo"] * 2),
        ([f"{h:02}00 UTC" for h in range(24)], {}, [f"{h:02}00 UTC" for h in range(24)]),
        (["−1,5", "+2", ",5", "1,5E-3"], {}, [-1.5, 2, 0.5, 0.0015]),
        (["12,5%", "3 %"], {}, [12.5, 3]),
        (["Inf", "-inf", "1e3", "NaN"], {}, [math.inf, -math.inf, 1000, None]),
        (["9007199254740993", "1"], {}, [9007199254740993, 1]),
        (["98765432109876543210", "1"], {}, [98765432109876543210, 1]),
        (["183.105", "850"], {"other": "1,5"}, [183105, 850]),
        (["21.455", "8"], {"other": "1.5"}, [21.455, 8]),
        (["21.455", "0.947"], {"other": "1,5"}, [21.455, 0.947]),
        (["21.455", "1.753"], {"sep": ","}, [21.455, 1.753]),
        (["21,455", "1,753"], {}, [21.455, 1.753]),
        (["1.234", "5"], {"dec": "."}, [1.234, 5]),
        (["1.234", "5"], {"dec": ","}, [1234, 5]),
        (["1.234", "5,5"], {"thousands": "."}, [1234, 5.5]),
        (["1.234", "5"], {"thousands": "", "other": "1,5"}, [1.234, 5]),
        (["1", "", "NA", "n/a", "#N/D", "#DIV/0!", ".", "...", " "], {}, [1] + [None] * 8),
        (["1,5", "-999", "-999,0", "falta"], {"na": [-999, "falta"]}, [1.5, None, None, None]),
        (["1", "-"], {}, [1, None]),
        (["1", "-"], {"dash": "zero"}, [1, 0]),
        (["F", "T", "F"], {}, ["F", "T", "F"]),
        (["-", "+", "-"], {}, ["-", "+", "-"]),
        (["TRUE", "false", "Verdadeiro", "NA"], {}, [True, False, True, None]),
        ([" pm\u00a0", "Jose\u0301", "NA", "", "nd"], {}, ["pm", "José", None, None, "nd"]),
        (["10", "20", "zero"] * 2, {}, ["10", "20", "zero"] * 2),
        (["2024-01-31", "2024/2/1", "3 de março de 2024"], {}, [(1, 31), (2, 1), (3, 3)]),
        (["31/01/2024", "01/02/2024"], {"sep": ","}, [(1, 31), (2, 1)]),
        (["1/31/2024", "1/2/2024"], {"sep": ","}, [(1, 31), (1, 2)]),
        (["01.02.2024", "-"], {}, [(2, 1), None]),
        (["01/02/2024"], {"dates": "mdy"}, [(1, 2)]),
    ],
)
def test_cells_become_values(column, cells, how, values):
    table = column(cells, **how)
    assert table.reading.problem("x") is None
    expected = [date(2024, *value) if isinstance(value, tuple) else value for value in values]
    assert table.frame["x"].to_list() == expected


def test_times_are_kept_and_zones_go_to_utc(column):
    cells = ["2024-01-31T10:30:15.5", "31/01/2024 9:05", "2024-02-01", "2024-01-31T10:00:00-03:00"]
    assert column(cells).frame["x"].to_list() == [
        datetime(2024, 1, 31, 10, 30, 15, 500_000),
        datetime(2024, 1, 31, 9, 5),
        datetime(2024, 2, 1),
        datetime(2024, 1, 31, 13),
    ]


@pytest.mark.parametrize(
    ("cells", "how", "words"),
    [
        (["1,5", "12,3a", "2"], {}, ["Column x", "line 3 ", '"12,3a"']),
        (["1,5", "2,5", "3.5"], {}, ["line 4 ", '"3.5"']),
        (["1,5", "1,,5", "2"], {}, ["line 3 "]),
        (["1", "2", "(3)"], {}, ["line 4 "]),
        (["1", "2", "2024-01-03"], {}, ["line 4 "]),
        (["1,5", *"23456"] + ["faltou"] * 9, {}, ['na="faltou"']),
        (["1.234", "5"], {}, ["1234", 'dec="."', 'thousands="."']),
        (["1.234", "5"], {"sep": "\t"}, ['dec="."']),
        (["1.200", "850"], {"sep": ","}, ['thousands="."']),
        (["1,200", "850"], {}, ['thousands=","']),
        (["R$ 1.234", "R$ 2.500"], {"sep": ","}, ['thousands="."']),
        (["250.000", "320.000"], {"sep": ","}, ['thousands="."']),
        ([f"{n},5 kg" for n in range(5)], {}, ["unit"]),
        (["1,234", "5"], {"sep": ","}, ['dec=","', 'thousands=","']),
        (["8,5", "9.125"], {}, ["line 3 ", 'thousands="."']),
        (["12%", "0,15"], {}, ['"0,15"', "proportion"]),
        (["1.5"], {"dec": ","}, ["line 2 "]),
        ([f"{n},5 kg" for n in range(20)], {}, ["unit", "line 2 "]),
        (["01/02/2024", "01/03/2024"], {"sep": ","}, ['dates="dmy"', 'dates="mdy"']),
        (["31/01/2024", "13/01/2024", "01/31/2024"], {}, ["line 4 "]),
        (["31/01/2024", "30/02/2024"], {}, ["line 3 "]),
        (["31/01/55"], {}, ["four digits"]),
    ],
)
def test_a_doubtful_column_stays_text_and_says_why(column, cells, how, words):
    table = column(cells, **how)
    assert table.frame["x"].to_list() == cells
    assert [word for word in words if word not in table.reading.problem("x")] == []
    assert table.reading.problem("o") is None


def test_times_after_noon(column):
    cells = ["1/31/2024 1:05 PM", "1/31/2024 12:00:30 AM"]
    moments = [datetime(2024, 1, 31, 13, 5), datetime(2024, 1, 31, 0, 0, 30)]
    assert column(cells).frame["x"].to_list() == moments


def test_a_legend_gives_meaning_to_dashes_and_crosses(read):
    rows = "g;n\nA;-\nB;X\nC;3\nD;4\n"
    legend = 'Legenda\n"-";"Zero absoluto, não resultante de cálculo"\n"X";"Valor inibido"\n'
    assert read(rows + legend).frame["n"].to_list() == [0, None, 3, 4]
    table = read(rows.replace("X", "2") + "Nota: 1 - Valores iguais a zero foram omitidos\n")
    assert table.frame["n"].to_list() == [None, 2, 3, 4]
    assert 'dash="zero"' in table.reading.column_notes("n")[0]


@pytest.mark.parametrize("twin", ["não sei", "Nao sei", "Não  sei.", "Ｎão sei"])
def test_levels_that_look_alike_are_pointed_out(column, twin):
    (note,) = column(["Não sei", twin, "A+", "A-"]).reading.column_notes("x")
    assert '"Não sei"' in note and "A+" not in note


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(save, encoding):
    path = save("região;preço\nSão Paulo – capital;1,5\nPará;2\n", encoding=encoding)
    frame = read_table(path).frame
    assert frame.to_dict(as_series=False) == {
        "região": ["São Paulo – capital", "Pará"],
        "preço": [1.5, 2],
    }


def test_the_encoding_can_be_given_and_a_wrong_one_names_the_line(save):
    path = save("g;n\nA;1\nPará;2\n", encoding="cp850")
    assert read_table(path, ReadOptions(encoding="cp850")).frame["g"][1] == "Pará"
    for wrong in ("utf-8", "ascii"):
        with pytest.raises(ReadError, match=f"Line 3 .* {wrong}"):
            read_table(path, ReadOptions(encoding=wrong))


def test_a_reading_pickles_and_speaks_the_language_of_the_moment(save):
    path = save("Título\ng;x;y\nA;1.000,5;1\nB;-;2a\nC;2;3\n", encoding="cp1252")
    table = read_table(path)
    assert table.frame.dtypes == [pl.String, pl.Float64, pl.String]
    reading = pickle.loads(pickle.dumps(table.reading))
    assert reading.paths == (path,)
    assert reading.decisions() == [
        ("Format", "text"),
        ("Encoding", "cp1252"),
        ("Separator", "semicolon"),
        ("Decimal mark", "comma"),
        ("Thousands mark", "point"),
        ("Lines skipped above", "1"),
        ("Read as missing", '"-"'),
    ]
    with language("pt"):
        assert "linha 4 " in reading.problem("y")


@pytest.mark.parametrize(
    "option",
    [{"sep": ";;"}, {"dec": ";"}, {"encoding": "x"}, {"skip": -1}, {"sheet": 0}, {"dates": "ymd"}],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ReadError, match=next(iter(option))):
        ReadOptions(**option)


def test_a_column_is_not_overruled_by_another(column):
    assert column(["R$ 1.200", "R$ 850"], other="2022.1").frame["x"].to_list() == [1200, 850]
    assert "thousands" in column(["1.200", "850"], other="2022.1").reading.problem("x")


def test_a_file_is_not_overruled_by_another(save, tmp_path):
    save("g;x\nA;R$ 1.200\nB;R$ 850\n", "a.csv")
    save("g;x\nC;12.5\nD;7\n", "b.csv")
    assert "a.csv" in read_table(tmp_path).reading.problem("x")
    save("g;x\nC;1.012,5\nD;7\n", "b.csv")
    assert read_table(tmp_path).frame["x"].to_list() == [1200, 850, 1012.5, 7]


def test_a_rule_does_not_depend_on_the_columns_read(save, small_blocks):
    lines = [f"{'0,5' if n == 800 else n},1.{n:03}".replace("0,5", '"0,5"') for n in range(900)]
    path = save("\n".join(["o,x", *lines]))
    assert open_files(path, columns="x".__eq__).frame["x"].equals(read_table(path).frame["x"])


@pytest.mark.parametrize("code", ["-9999,0", "-999,99", "-99", "999", "99999"])
def test_a_far_code_stops_a_model_until_the_user_decides(column, code):
    cells, number = ["1,5", "12,5", code, "7"], float(code.replace(",", "."))
    problem = column(cells).reading.problem("x")
    assert "line 4 " in problem and f"na={number:g}" in problem and "not_na" in problem
    for option, value in [("na", None), ("not_na", number)]:
        table = column(cells, **{option: number})
        assert (table.frame["x"][2], table.reading.problem("x")) == (value, None)


@pytest.mark.parametrize("cells", [["80", "99", "95"], ["-120", "-99", "4"], ["250", "999", "700"]])
def test_nines_among_their_like_are_numbers(column, cells):
    assert column(cells).reading.problems == {}


def test_a_late_code_stops_a_stream_and_a_stored_one_a_model(save, streamed, tmp_path):
    path = save("x;y\n" + "".join(f"{-9999 if n == 700 else n % 40};1\n" for n in range(900)))
    with pytest.raises(ReadError, match=r"-9999 \(line 702 "):
        streamed(path)
    assert streamed(path, not_na=-9999).frame.height == 900
    pl.DataFrame({"x": [1.5, -999.9, 3]}, {"x": pl.Float32}).write_parquet(tmp_path / "a")
    assert "-999.9 " in read_table(tmp_path / "a").reading.problem("x")


@pytest.mark.parametrize(
    "said", ["# (-99.99 = no data)", "Missing values are coded as -99.99", "Valor ausente: -99,99"]
)
def test_a_declared_code_is_missing(read, said):
    content = f"{said}\n\ng;x\nA;-150.5\nB;-99.99\nC;3.5\n"
    table = read(content)
    assert table.frame["x"].to_list() == [-150.5, None, 3.5]
    assert "as the file says" in table.reading.column_notes("x")[0]
    assert read(content, not_na=-99.99).frame["x"][1] == -99.99


def test_none_is_never_missing_in_silence(column):
    assert 'na="None"' in column(["1", "None", "2"]).reading.problem("x")
    assert column(["1", "None", "2"], na="None").frame["x"].to_list() == [1, None, 2]
    assert "None" in column(["1,5", "None", "2"]).reading.column_notes("x")[0]


def test_eurostats_colon_is_missing(column):
    assert column(["1.5", ":", ": c", "2"], sep="\t").frame["x"].to_list() == [1.5, None, None, 2]


@pytest.mark.parametrize(
    ("first", "options", "second", "values"),
    [
        (["1/31/2024"], {}, ["01/02/2024"], [date(2024, 1, 2)]),
        (["1/31/2024"], {}, ["13/02/2024"], [date(2024, 2, 13)]),
        (["1.200,5"], {}, ["1.300"], [1300]),
        (["1.25"], {}, ["1.300"], [1.3]),
        (["1.200,5"], {}, ["1.300", "0.25"], [1.3, 0.25]),
        (["1", "-", "falta"], {"dash": "zero", "na": "falta"}, ["-", "falta", "2"], [0, None, 2]),
    ],
)
def test_a_second_file_is_spelled_like_the_first_unless_it_shows_otherwise(
    column, first, options, second, values
):
    spelling = json.loads(json.dumps(column(first, **options).reading.spelling()))
    assert column(second, _spelling=spelling).frame["x"].to_list() == values


def test_an_option_outranks_the_first_file(column):
    spelling = column(["1/31/2024"]).reading.spelling()
    assert column(["01/02/2024"], _spelling=spelling, dates="dmy").frame["x"][0] == date(2024, 2, 1)


@pytest.mark.parametrize("name", ["", "Unnamed: 0"])
def test_an_unnamed_index_is_no_predictor(read, name):
    assert read(f"{name},x\n7,1.5\n2,2.5\n40,1\n").frame.columns == ["x"]
    for labels in (["AC", "BA", "SP"], [2001, 2002, 2003]):
        table = read(f"{name},x\n" + "".join(f"{label},1.5\n" for label in labels))
        assert table.reading.index_columns == (table.frame.columns[0],)


@pytest.mark.parametrize(
    "codes", ["-32768", "-3.4028235e+38", "1e+20", "-8888", "98 99", "-9998 -9999", "-99.9", "88"]
)
def test_the_codes_of_surveys_and_instruments_stop_a_model(read, codes):
    content = "x,y\n" + "".join(f"1,{y}\n" for y in f"-2 1.5 {codes} 3 9 11".split())
    assert "far from its other values" in read(content).reading.problem("y")
    table = read(content, na=codes.split())
    assert not table.reading.problems and table.frame["y"].max() == 11
    assert not read(content, not_na=codes.split()).reading.problems


@pytest.mark.parametrize("digits", [20, 44])
def test_whole_numbers_of_any_length_stay_distinct(read, digits):
    keys = [10 ** (digits - 1) + n for n in range(4)]
    table = read("key,y\n" + "".join(f"{key},1.5\n" for key in keys))
    assert list(map(int, table.frame["key"])) == keys


def test_zones_as_databases_write_them(read):
    times = ["09:00:00-03", "12:00:00+00", "12:00:00 UTC", "14:00:00 +0200"]
    table = read("t,y\n" + "".join(f"2024-03-10 {time},1\n" for time in times))
    assert table.frame["t"].dt.hour().to_list() == [12] * 4


def test_a_final_zero_beside_a_whole_number_is_no_decimal_by_custom(read):
    table = read("t;n\n2022.1;1.200\n2022.2;85\n2023.1;2.350\n2023.2;40\n")
    assert 'thousands="."' in table.reading.problem("n")


def test_eurostats_flags_are_not_part_of_its_numbers(read):
    table = read(
        "unit,geo\\time\t2019 \t2020 \nPC,AT\t4.8 \t6.0 b\nPC,BE\t: @C\t6.3 ep\nPC,CY\t7.1 \t: "
    )
    assert table.frame["2019", "2020"].rows() == [(4.8, 6.0), (None, 6.3), (7.1, None)]
