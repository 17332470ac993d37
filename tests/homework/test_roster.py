import io
import unicodedata
import warnings

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import reta
from reta.assignment.roster import Student, students_of

NAMED = [("Ana Silva", ""), ("João Souza", "")]
NUMBERED = [("Ana Silva", "00123"), ("João Souza", "20456")]
MAILED = [("Ana Silva", "a@x.br"), ("João Souza", "j@x.br")]


def listed(given):
    if isinstance(given, str):
        given = io.BytesIO(given.encode())
    return [(student.name, student.number) for student in students_of(given)]


def only(*names):
    return [(name, "") for name in names]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ana Silva\nJoão Souza\n", NAMED),
        ("\ufeffNome\r\n\r\n Ana  Silva \r\nJoão\xa0Souza", NAMED),
        (unicodedata.normalize("NFD", "Aluno(a)\rAna Silva\rJoão Souza"), NAMED),
        ("Nº;Nome do(a) aluno(a);Nota\n1;Ana Silva;7,5\n2;João Souza;8,0\n", NAMED),
        ("1\tAna Silva\n2\tJoão Souza\n", NAMED),
        ("1. Ana Silva\n2) João Souza\n", NAMED),
        ("Turma;Nome\nA;Ana Silva\nTurma;Nome\nA;João Souza\n", NAMED),
        ("UFXX\nProf.;Rui\n\nN°;Matrícula;Nome\n1;00123;Ana Silva\n2;20456;João Souza", NUMBERED),
        ("Turma A, 2026\nAlunos\nNome\nAna Silva\nJoão Souza", NAMED),
        ("00123;Ana Silva\n20456;João Souza\n", NUMBERED),
        ("1,Ana Silva,00123\n2,João Souza,20456\n", NUMBERED),
        ("RA,Quem\n00123,Ana Silva\n20456,João Souza\n", NUMBERED),
        ("student_id,student_name\n00123,Ana Silva\n20456,João Souza\n", NUMBERED),
        ("id,name\n1,Ana\n2,Ana\n", [("Ana", "1"), ("Ana", "2")]),
        ("Nome;RA\nAna Silva;00123\nJoão Souza;20456\nANA SILVA;123", NUMBERED),
        (
            'Nome,Sobrenome,"Número de identificação","Endereço de email"\n'
            "Ana,Silva,00123,a@x.br\nJoão,Souza,20456,j@x.br\n",
            NUMBERED,
        ),
        ("Last Name,First Name,Email Address\nSilva,Ana,a@x.br\nSouza,João,j@x.br\n", MAILED),
        ("Nome;RA;E-mail\nAna Silva;00123;a@x.br\nJoão Souza;;j@x.br", [NUMBERED[0], MAILED[1]]),
        ("Silva, Ana\nSouza, João\n", only("Silva, Ana", "Souza, João")),
        ('Name\n"Silva, Ana"\nSouza, João\n', only("Silva, Ana", "Souza, João")),
        ("20201\n20202\n", [("", "20201"), ("", "20202")]),
        ("Matrícula\n20201\n20202\n", [("", "20201"), ("", "20202")]),
        ("Aluno\n1\n2\n", [("", "1"), ("", "2")]),
        ("Aluno A\nAluno B\n", only("Aluno A", "Aluno B")),
        ("Nome\nNA\nNull\n#1 Zé\n", only("NA", "Null", "#1 Zé")),
        ("Nome\nAna\n=SUM(1;2)\n", only("Ana", "=SUM(1;2)")),
        ('Ana\n"Zé" Lima\n', only("Ana", '"Zé" Lima')),
        ("Ana\nRa\nMat\n", only("Ana", "Ra", "Mat")),
        ("Nome\nA1\nA2\n", [("", "A1"), ("", "A2")]),
    ],
)
def test_a_list_as_people_save_it(text, expected):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert listed(text) == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_encodings_of_windows(encoding):
    text = "Matrícula\tNome\n00123\tAna Silva\n20456\tJoão Souza\n"
    assert listed(io.BytesIO(text.encode(encoding))) == NUMBERED


def test_a_workbook_with_a_cover_a_title_and_a_footer(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "turma.xlsx") as book:
        book.add_worksheet("Capa").write("A1", "Bioestatística")
        sheet = book.add_worksheet("Lista")
        sheet.merge_range("B1:D1", "Diário de classe")
        rows = [["Nº", "Matrícula", "Nome"], [1, "00123", "Ana Silva"], [2, 20456, "João Souza"]]
        for place, row in enumerate([*rows, ["", "Total", 2], ["Emitido em março"]], 3):
            sheet.write_row(place, 1, row)
    with pytest.warns(reta.RetaWarning) as notes:
        assert listed(tmp_path / "turma.xlsx") == NUMBERED
    assert '"Lista"' in str(notes[0].message)
    assert '"Total 2" and "Emitido em março"' in str(notes[1].message)


def test_lists_tables_and_a_count():
    names = [name for name, _number in NAMED]
    assert listed(names) == listed(pd.Series([*names, None])) == NAMED
    assert listed(pl.DataFrame({"quem": names})) == NAMED
    assert listed({"ra": ["00123", "20456"], "nome": names}) == NUMBERED
    assert listed(NUMBERED) == NUMBERED
    assert listed(2) == listed(range(1, 3)) == [("", "1"), ("", "2")]


def test_namesakes_without_numbers_are_numbered_and_named():
    with pytest.warns(reta.RetaWarning, match=r"Ana \(3\)"):
        assert listed(["Ana", "Ana (2)", "Ana", "ANA"]) == only("Ana", "Ana (2)", "Ana (3)", "ANA")
    with pytest.warns(reta.RetaWarning):
        assert listed("Nº;Nome\n7;Ana\n3;Ana\n") == only("Ana (2)", "Ana")


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("Nome;RA\nAna;1001\nBia;1001\n", "Ana and Bia have the same number"),
        ("Ana;Biologia\nBia;Física\n", "which column"),
        ('Nome;RA\n"Ana;1001\nBia;1002\n', "quotation mark"),
        ("Nome\n", "has 0 students"),
        ([], "has 0 students"),
        (10**9, "from 1 to 2000"),
    ],
)
def test_a_list_that_cannot_be_used_says_why(given, words):
    with pytest.raises(reta.DataError, match=words):
        listed(given)


@given(st.text(min_size=1) | st.sampled_from(["CON", "nul.txt", "../x", "a" * 999, "-rf", "."]))
def test_a_file_name_is_safe_on_any_system(name):
    stem = Student(name).stem
    assert len(stem.encode()) < 200
    assert all(letter.isalnum() or letter == "-" for letter in stem)
    assert stem[0] != "-"
    assert stem.upper() not in ("CON", "NUL", "PRN", "AUX")
