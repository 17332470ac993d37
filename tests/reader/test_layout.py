"""Finding the table among whatever else a file holds."""

import pytest

from reta.messages import ReadError

TABLE = {"g": ["A", "B", "C", "D"], "x": [1.5, 2.25, 3.0, 4.5], "y": [10, 20, 35, 40]}
ROWS = "A;1,5;10\nB;2,25;20\nC;3;35\nD;4,5;40\n"
CLEAN = "g;x;y\n" + ROWS
COMMAS = CLEAN.replace(",", ".").replace(";", ",")
BLANKS = CLEAN.replace(";", " ")

SAVED = {
    "commas": COMMAS,
    "tabs": CLEAN.replace(";", "\t"),
    "bars": CLEAN.replace(";", "|"),
    "blanks and decimal commas": BLANKS,
    "aligned": "  g     x   y\n  A   1.5  10\n  B  2.25  20 \n  C     3  35\n  D\t4.5  40\n",
    "aligned with tabs": "g\tx\t\ty\nA\t1,5\t\t10\nB\t2,25\t20\nC\t3\t\t35\nD\t4,5\t\t40\n",
    "space after separator": COMMAS.replace(",", ", "),
    "space before quotes": 'g, x, y\n"A", "1,5", 10\n"B", "2,25", 20\n"C", 3, 35\n"D", "4,5", 40',
    "old Mac": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "sep line": "sep=;\n" + CLEAN,
    "comments": '# Notas; 2024, turma "A\n## x: horas\n' + CLEAN.replace("C;", "# pausa\nC;"),
    "title": "Notas da turma, 2024\n\n" + CLEAN,
    "padded title": "Notas da turma;;\n;;\n" + CLEAN,
    "title with commas": "Notas, turma A, manhã, 2024\n" + COMMAS,
    "title as wide as the table": "Notas, turma A, manhã\n\n" + COMMAS,
    "title above blanks": "Notas da turma de 2024\nSegundo semestre\n" + BLANKS,
    "export details": "Autor,Ana\nLinhas,4\nGerado em,2024-01-31\n\n" + COMMAS,
    "padded details": "Ano:;2024;\nEscola:;Central;\n" + CLEAN,
    "groups above names": ";Medidas;\n" + CLEAN,
    "merged groups above names": "Aluno;Medidas;Medidas\n" + CLEAN,
    "stub in the upper tier": "g;Medidas;\n;x;y\n" + ROWS,
    "stacked": '"Tabela 1"\n"g";"Ano"\n"g";"2020"\n' + CLEAN,
    "units": "g;x;y\n;(h);(kg)\n" + ROWS,
    "commented header": "# " + COMMAS,
    "commented header and blanks": "# " + BLANKS,
    "row names": '"g" "x" "y"\n"1" "A" 1,5 10\n"2" "B" 2,25 20\n"5" "C" 3 35\n"7" "D" 4,5 40\n',
    "row names and semicolons": "g;x;y\nr;A;1,5;10\ns;B;2,25;20\nt;C;3;35\nu;D;4,5;40\n",
    "index": ",g,x,y\n0,A,1.5,10\n1,B,2.25,20\n2,C,3,35\n3,D,4.5,40\n",
    "empty rows": "\n\n" + CLEAN.replace("C;", "\n;;\n   \nC;") + ";;\n\n",
    "empty columns": "".join(f";{line};;\n" for line in CLEAN.splitlines()),
    "separator ends the rows": "g;x;y\n" + ROWS.replace("\n", ";\n"),
    "separator ends the header": "g;x;y;\n" + ROWS,
    "source": CLEAN + "\nFonte: IBGE, 2020\nNotas:\n1 - Dados preliminares.\n",
    "padded source": CLEAN + "Fonte: IBGE;;\nDados sujeitos a revisão;;\n",
    "source as wide as the table": COMMAS + "Fonte: IBGE, Censo, 2020\n",
    "source below blanks": BLANKS + "Fonte: IBGE 2020\n",
    "total": CLEAN + "Total;11,25;105\n",
    "total, mean and source": CLEAN + "TOTAL GERAL;11,25;105\nMédia;2,81;26,25\nFonte: nós\n",
    "statistics": CLEAN + "\nMédia;2,8;26,3\nDesvio padrão;1,28;13,8\nMáximo;4,5;40\n",
    "a total with a name": CLEAN + "Total Sudeste;11,25;105\n",
    "sums with no label": CLEAN + ";11,25;105\n",
    "the country first": "g;x;y\nBrasil;11,25;105\n" + ROWS,
    "code fence": "```csv\n" + COMMAS + "```\n",
    "markdown": "| g | x | y |\n|---|--:|---|\n"
    + "".join(f"| {line.replace(';', ' | ')} |\n" for line in ROWS.splitlines()),
    "TabNet's end mark": CLEAN + "Total;11,25;105\n&\n",
    "the Banco Central's source": CLEAN + "Fonte;IBGE;BCB-Demab\n",
    "pandas' margins": CLEAN + "All;11,25;105\n",
    "results below an empty line": CLEAN + ";;\nCorrelação;0,96;\nInclinação;10,4;\n",
    "a long preamble": "".join(f"Dado {n}: -1.5\n" for n in range(7)) + "\n" + CLEAN,
    "title with a word for each column": "Notas da turma\n" + BLANKS,
    "descriptions above names": "Grupo;Horas de estudo;Nota\n" + CLEAN,
    "descriptions below names": "g;x;y\nGrupo;Horas?;Nota?\nid1;id2;id3\n" + ROWS,
    "pandas' named index": ";média;média\n;x;y\ng;;\n" + ROWS,
    "tabs and spaces": "g x y\nA\t1,5 10\nB 2,25\t20\nC\t3\t35\nD\t4,5 40\n",
    "a closing remark below blanks": BLANKS + "(4 rows were affected)\n",
    "ruled": "+---+---+---+\n|g|x|y|\n|-|:-:|-|\n"
    + "".join(f"|{line.replace(';', '|')}|\n" for line in ROWS.splitlines())
    + "+---+---+---+\n",
    "dashes for units": "g;x;y\n;-;-\n" + ROWS,
    "a zero byte": CLEAN.replace("A;", "A\0;"),
    "a legend of symbols": CLEAN + ";;\nSpecial value;;\n:;not available;\n",
    "end of file mark": CLEAN + "\x1a",
}


@pytest.mark.parametrize("way", SAVED)
def test_the_same_table_however_it_was_saved(read, way):
    assert read(SAVED[way]).frame.to_dict(as_series=False) == TABLE


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("peso\n1,5\n2,5\n3\n", {"peso": [1.5, 2.5, 3]}),
        ("peso total\n1.5\n2.5\n", {"peso total": [1.5, 2.5]}),
        ("Fios, 2024\n\nL,l\n1,2\n3,4\n", {"L": [1, 3], "l": [2, 4]}),
        ("a b c\nu 1 v\nv 2 u\nFonte: IBGE, 2020\n", {"a": [*"uv"], "b": [1, 2], "c": [*"vu"]}),
        ("a\tb\n#N/D\t1\n#N/D\t2\nFonte: IBGE, 2020\n", {"a": [None, None], "b": [1, 2]}),
        ("a b\nu 1,234.5\nv 2,000.5\n", {"a": [*"uv"], "b": [1234.5, 2000.5]}),
        ("*,^a$\nu,1.5\nv,.\n", {"*": [*"uv"], "^a$": [1.5, None]}),
        ("x,y\n1,5\n2,6\n", {"x": [1, 2], "y": [5, 6]}),
        ("a b,n\nTurma 1,7\nTurma 2,8\n", {"a b": ["Turma 1", "Turma 2"], "n": [7, 8]}),
        ("a, kg;b, m\n70,5;1,8\n60,2;1,7\n", {"a, kg": [70.5, 60.2], "b, m": [1.8, 1.7]}),
        ("t,n\na;b,1\nc;d,2\n", {"t": ["a;b", "c;d"], "n": [1, 2]}),
        ("a,b\nsim,não\nnão,sim\n", {"a": ["sim", "não"], "b": ["não", "sim"]}),
        ("UF;2019;2020\nAC;5;6\nBA;7;8\n", {"UF": ["AC", "BA"], "2019": [5, 7], "2020": [6, 8]}),
        ("g;0;50;100\nA;1,5;2,5;3,5\n", {"g": ["A"], "0": [1.5], "50": [2.5], "100": [3.5]}),
        ("Ana,1990\nRui,1750\n", {"V1": ["Ana", "Rui"], "V2": [1990, 1750]}),
        ("A,NA\nB,2\n", {"V1": ["A", "B"], "V2": [None, 2]}),
        ("y,n\ny,1\ny,2\nz,3\n", {"y": [*"yyz"], "n": [1, 2, 3]}),
        ("id;n\nObs: 1;5\nObs: 2;6\n", {"id": ["Obs: 1", "Obs: 2"], "n": [5, 6]}),
        ("id,n\n# 1,5\n# 2,6\n", {"id": ["# 1", "# 2"], "n": [5, 6]}),
        ("# de salas;n\n1;5\n2;6\n", {"# de salas": [1, 2], "n": [5, 6]}),
        ("t (s) x (m)\n1 2,5\n2 4\n", {"t (s)": [1, 2], "x (m)": [2.5, 4]}),
        (
            "a b  n\nSão Paulo  1\nRio de Janeiro  2\n",
            {"a b": ["São Paulo", "Rio de Janeiro"], "n": [1, 2]},
        ),
        ("cidade\nSão Paulo\nRio de Janeiro\n", {"cidade": ["São Paulo", "Rio de Janeiro"]}),
        ('"x"\n"1" 1.5\n"2" 2.5\n', {"x": [1.5, 2.5]}),
        ('"","g","h"\n"1","a","c"\n"2","b","d"\n', {"g": [*"ab"], "h": [*"cd"]}),
        ('"t" "n"\n"1" "o \\"tal\\" 1" 5\n"2" "b" 6\n', {"t": ['o "tal" 1', "b"], "n": [5, 6]}),
        (
            "UF;Ano\nUF;2019;;2020\nUF;H;M;H\nAC;1;2;3\nBA;5;6;7\n",
            {"UF": ["AC", "BA"], "2019 H": [1, 5], "M": [2, 6], "2020 H": [3, 7]},
        ),
        ("n,cores\n1,a;b\n2,a;c\n3,b;c\n", {"n": [1, 2, 3], "cores": ["a;b", "a;c", "b;c"]}),
        ("Pesos, em kg\n\npeso\n1,5\n2,5\n", {"peso": [1.5, 2.5]}),
        ("g t n\nA (u) 5\nB (v) 6\n", {"g": [*"AB"], "t": ["(u)", "(v)"], "n": [5, 6]}),
        ("i;t;n\n1;leve;5\n2;Total;6\n", {"i": [1, 2], "t": ["leve", "Total"], "n": [5, 6]}),
        ("0,1\n0.5,1.5\n2.5,3.5\n", {"0": [0.5, 2.5], "1": [1.5, 3.5]}),
        (
            "Quadro 3\nY = peso\n\n1 2.5 4\n2 3.5 9\n",
            {"V1": [1, 2], "V2": [2.5, 3.5], "V3": [4, 9]},
        ),
        ("g,x\nA,1\nB,2\nFonte Boa,\n", {"g": ["A", "B", "Fonte Boa"], "x": [1, 2, None]}),
        ("a,b\nu,v\nObs: k,l\n", {"a": ["u", "Obs: k"], "b": ["v", "l"]}),
        (",y\n10,1.5\n20,2.5\n50,4\n", {"V1": [10, 20, 50], "y": [1.5, 2.5, 4]}),
        ("1,2\n3,4\n", {"V1": [1, 3], "V2": [2, 4]}),
        ("1,5 2,5\n3,5 4\n", {"V1": [1.5, 3.5], "V2": [2.5, 4]}),
        ("A;1\nB;2\n", {"V1": ["A", "B"], "V2": [1, 2]}),
        ("#;x\n1;5\n2;6\n", {"#": [1, 2], "x": [5, 6]}),
        ("tag,n\n#a,1\n#b,2\n", {"tag": ["#a", "#b"], "n": [1, 2]}),
        (",x\nAC,1\nBA,2\n", {"V1": ["AC", "BA"], "x": [1, 2]}),
        ("x;y\n-;-\n1;2\n3;\n", {"x": [None, 1, 3], "y": [None, 2, None]}),
        ("g;y\nA;\nB;2\nC;\n", {"g": ["A", "B", "C"], "y": [None, 2, None]}),
        ('"peso\n(kg)",n\n1,2\n', {"peso (kg)": [1], "n": [2]}),
        ('t,n\nprego 5",1\n"a\nb",2\n', {"t": ['prego 5"', "a\nb"], "n": [1, 2]}),
        (
            "UF;2019;;2020;\n;H;M;H;M\nAC;1;2;3;4\nBA;5;6;7;8\n",
            {"UF": ["AC", "BA"], "2019 H": [1, 5], "2019 M": [2, 6], "2020 H": [3, 7]}
            | {"2020 M": [4, 8]},
        ),
    ],
)
def test_tables_that_look_like_others(read, text, table):
    assert read(text).frame.to_dict(as_series=False) == table


@pytest.mark.parametrize("label", ["Média", "Brasil", "Total Energies", "Nota", "Máximo", ""])
def test_a_last_row_that_sums_up_nothing_is_data(read, label):
    assert read(CLEAN + f"{label};7;1\n").frame["y"].to_list() == [10, 20, 35, 40, 1]


@pytest.mark.parametrize(
    "row", ["Ana Maria da Silva dos Santos;;", "Ana Maria da Silva;faltou;faltou", "E;<0,1;<0,5"]
)
def test_a_first_or_last_row_with_no_number_is_data(read, row):
    label = row.split(";")[0]
    assert read(f"{CLEAN}{row}\n").frame["g"].to_list() == [*"ABCD", label]
    assert read(f"g;x;y\n{row}\n{ROWS}").frame["g"].to_list() == [label, *"ABCD"]


@pytest.mark.parametrize("rows", ["N;7;1\n", "Média;7;1\n", "E;1a;2\n", "E;falta;1\nF;falta;2\n"])
def test_an_empty_line_above_the_last_rows_does_not_lose_them(read, rows):
    assert read(f"{CLEAN}\n{rows}").frame.height == 4 + rows.count("\n")


def test_workings_below_an_empty_line_are_left_out(read):
    table = read("x;y\n1;2\n2;4\n3;5\n4;9\n\nSxx;5\nSxy;11\n")
    assert table.frame.height == 4 and "Sxx" in table.reading.notes()[0]


def test_a_level_that_only_the_last_rows_have_is_data(read):
    assert read("poda;y\nLeve;1\nLeve;2\nTotal;5\nTotal;6\n").frame.height == 4


def test_eurostats_details_and_years(read):
    details = "Dataset:;Unemployment;\n;;\nTime frequency;;Annual\nUnit;;Percentage\n;;\n"
    frame = read(
        details + "TIME;2019;2020\nBelgium;5.5;5.8\nBulgaria;:;6.1\nCzechia;2.1;2.6\n"
    ).frame
    assert frame.columns == ["TIME", "2019", "2020"] and frame.row(1) == ("Bulgaria", None, 6.1)


def test_a_legend_above_aligned_columns(read):
    legend = (
        "Quadro 2\n\nY = Nota de uma prova\n    onde: 1 se passou\n  = 0 senao\nmedia, BR, 1990\n\n"
    )
    assert read(legend + BLANKS).frame.to_dict(as_series=False) == TABLE
    table = read(legend + "X  --- Y\n1 6 3 2 5\n2 9 7 5 1\n3 1 4 8 8\n")
    assert table.frame.shape == (3, 5) and "no header" in table.reading.notes()[0]


def test_several_lines_may_leave_out_their_empty_ends(read):
    table = read("x;y;obs\n1;2\n3;4;refazer\n5;6\n")
    assert table.frame.rows() == [(1, 2, None), (3, 4, "refazer"), (5, 6, None)]
    assert "from line 2 on" in table.reading.notes()[0]


def test_labels_given_once_are_pointed_out(read):
    assert "merged" in read("g;y\nA;1\n;2\nB;3\n;4\n").reading.notes()[0]
    assert read("g;y\nA;1\n;2\nA;3\n;4\n").reading.notes() == []


def test_a_typo_in_the_first_or_last_row_is_not_taken_for_a_title_or_a_note(read):
    assert "line 2 " in read("x;y\n1a;2\n3;4\n5;6\n").reading.problem("x")
    assert "line 2 " in read("g;y\nA;2a\nB;4\nC;6\n").reading.problem("y")
    assert "line 4 " in read("g;y\nA;2\nB;4\nAna;6a\n").reading.problem("y")


def test_rows_know_their_lines(read):
    reading = read('Título\n\nt;n\na;1\n\n"b\nb";2\nc;3\n').reading
    assert (reading.skip, [reading.line(row) for row in range(3)]) == (2, [4, 6, 8])


def test_options_overrule_the_search(read):
    assert read("a;b\n" + CLEAN, skip=1).frame.to_dict(as_series=False) == TABLE
    assert read("1;2\n3;4\n", header=True).frame.to_dict(as_series=False) == {"1": [3], "2": [4]}
    assert read("a;b\nc;d\n", header=False).frame.rows() == [("a", "b"), ("c", "d")]
    assert read("a:b\n1:2\n", sep=":").frame.rows() == [(1, 2)]
    assert "header=True" in read("1;2\n3;4\n").reading.notes()[0]


def test_a_repeated_name_blocks_only_itself(read):
    reading = read("x,y,x\n1,2,3\n4,5,6\n").reading
    assert reading.names == ("x", "y", "x.1")
    assert "more than one column named x" in reading.problem("x")
    assert reading.problem("y") is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1.5,2\n2.5,3,7\n3.5,4\n", "Line 3 .* 3 fields where the table has 2"),
        ("x,y\n1,5,2\n2,5,3\n3,5,4\n", "Line 2 .* 3 fields where the table has 2"),
        ("x,y\n1,5,2,5\n2,5,3,1\n", "Line 2 .* 4 fields where the table has 2"),
        ("nome nota\nAna Lima 7\nRui 8\nZé 9\n", "Line 2 .* 3 fields"),
        ("x y z\n1 2 3\n4 6\n7 8 9\n", "Line 3 .* only 2 of"),
        ("x,y,z\n1,2\n4,5,6\n7,8,9\n", "Line 2 .* only one with fewer"),
        ("x,peso, kg\n1,2\n4,5\n", "Line 2 .* only 2 of"),
        ("x y z\n1 2 3\n4 6\n7 9\n1 2 3\n3 2 1\n", "Line 3 .* only 2 of"),
        (CLEAN + "Tabela 2\n" + CLEAN, "Line 6 .* another table"),
        (CLEAN + "E;5", "Line 6 .* cut short"),
        ('g,y\nA,1\n"B,2\nC,3\n', "Line 3 .* never closed"),
        ('g,y\n"A",1\n"B,2\n"C",3\n"D",4\n', "Line 3 .* never closed"),
        ("x,y\n", "no rows"),
        ("", "is empty"),
        ("\n \n", "no table"),
        (bytes(range(256)) * 4, "not text"),
        ("<!DOCTYPE html><html>", "HTML"),
    ],
)
def test_a_broken_file_names_the_cause(read, text, message):
    with pytest.raises(ReadError, match=message):
        read(text)


@pytest.mark.parametrize("level", ["", "UF;"])
def test_a_single_year_below_the_header_is_no_row_though_codes_come_first(read, level):
    names, gap = ("Nível;", ";") if level else ("", "")
    rows = "".join(f"{level}{row}\n" for row in ["11;Rondônia;1815", "12;Acre;906", "13;Pará;8777"])
    assert read(f"{names}Cód.;Estado;Ano\n{gap};;2021\n{rows}").frame.height == 3


def test_an_index_that_pandas_saved_twice_is_still_an_index(read):
    table = read(",Unnamed: 0,x\n0,4,1.5\n1,7,2.5\n2,9,4.5\n")
    assert table.reading.index_columns == ("Unnamed: 0",)


@pytest.mark.parametrize(
    "content",
    [
        "| x | y |\n|---|---|\n| 1 | 2 |\n| 2.5 | 4.5 |\n| 3.5 | 6 |",
        "x    y\n------\n1    2\n2.5  4.5\n3.5  6\n",
        ",x,y\n\n,1,2\n,2.5,4.5\n,3.5,6\n",
    ],
)
def test_a_first_row_of_1_and_2_below_a_rule_is_no_header(read, content):
    assert read(content).frame.to_dict(as_series=False) == {"x": [1, 2.5, 3.5], "y": [2, 4.5, 6]}


@pytest.mark.parametrize(
    "content",
    [
        "Tabela 2\ng y\nRui 1971\nAna 8.5\nBia 24\n",
        "g y\n------\nRui 1971\nAna 8.5\nBia 24\n",
        "g,y\n------\nRui,1971\nAna,8.5\nBia,24\n(1) Dados de 2019, 2020\n",
        "g y\nRui 1971\nAna 8.5\nBia 24\n* em 2010 reais\n",
    ],
)
def test_captions_rules_and_footnotes_are_no_rows(read, content):
    assert read(content).frame.to_dict(as_series=False) == {
        "g": ["Rui", "Ana", "Bia"],
        "y": [1971, 8.5, 24],
    }


def test_sentences_with_a_year_do_not_outvote_a_short_table(read):
    table = read(
        "Dados do ensaio de 2019\nx y\n\n6.2 9\n8.9 18\n1.8 25\n\n* valores em 2010 reais\n"
    )
    assert table.frame.to_dict(as_series=False) == {"x": [6.2, 8.9, 1.8], "y": [9, 18, 25]}
