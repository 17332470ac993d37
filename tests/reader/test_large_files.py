"""Files read a block at a time give what they give when read whole."""

import gzip
import pickle
import threading

import polars as pl
import pytest

from reta.messages import ReadError
from reta.reader import files
from reta.reader.files import FileStream, open_files, read_table
from reta.reader.opening import stored
from reta.reader.options import ReadOptions

N = 900


def text(changes=(), row=lambda n: f"g{n % 3};{n},5;{n}", header="g;x;y", end="\n"):
    """Line 1 is the header. `changes` maps a line's number to what it has instead."""
    lines = [header, *map(row, range(N))]
    for line, content in dict(changes).items():
        lines[line - 1] = content
    return end.join(lines) + end


@pytest.fixture(params=["in memory", "streamed"])
def large(request, streamed):
    return streamed if request.param == "streamed" else read_table


CASES = {
    "clean": text(),
    "windows": text(end="\r\n"),
    "old Mac": text(end="\r"),
    "blanks": text().replace(";", "   "),
    "late accent": text({800: "São João;1,5;1"}).encode("cp1252"),
    "utf-16": text({800: "São João;1,5;1"}).encode("utf-16"),
    "gzip": gzip.compress(text().encode()),
    "late fraction": text({500: "a;1,5;2,5"}),
    "late thousands": text({500: "a;1.234,5;1.000"}),
    "late missing words": text({400: "a;...;-", 500: "NA;NA;NA", 600: "a;;#N/D"}),
    "late spaces": text({500: " g1 ; 1,5 ; 2 "}),
    "gaps": text({300: "", 400: ";;", 500: "  ", 600: "# pausa"}),
    "an empty row": text({400: ";;"}),
    "empty rows with quotes or spaces": text({400: '"";"";""', 800: " ; ; "}),
    "a late percentage": text({500: "a;1,5;5%"}),
    "a comment with every field": text({500: "# g1;1,5;2"}),
    "short lines": text(dict.fromkeys(range(400, 432), "a;1,5")),
    "mostly short lines": text({2: "a;1,5;1"}, lambda n: f"a;{n},5"),
    "late point": text({500: "a;1.234,5;1", 501: "a;2.000;1"}),
    "line breaks in quotes": text(row=lambda n: f'"g;\n{n % 3}a";{n},5;{n}'),
    "stray quotes": text({300: 'prego 5";1,5;1', 700: 'prego 3";1,5;1'}),
    "empty at first": text(row=lambda n: f"{'a' * (n > 600)};{n},5;{n if n > 700 else ''}"),
    "money": text(row=lambda n: f"a;R$ {n + 1}.000,50;{n}%"),
    "dates": text(row=lambda n: f"{1 + n // 40}/01/2024;{n},5;{n}"),
    "dates in other layouts": text(
        {300: "5 jan 2024;1,5;1", 500: "2024-1-5;1,5;1", 700: "NA;1,5;1"},
        lambda n: f"{13 + n % 9}/01/2024 10:{n % 60:02};{n},5;{n}",
    ),
    "gaps in columns of one rule": text(
        {400: "-;1,5;...", 500: "1;2,5;5%"}, lambda n: f"{n};1,5;{n}"
    ),
    "a row of NA": text({400: ";;", 500: "NA;NA;NA"}),
    "settled late": text({800: "a;1;2.000,5"}, lambda n: f"a;{n};1.{n:03}"),
    "footer": "Título\n" + text() + "Total;405000;404550\nFonte: IBGE\n" + ";;\n" * 3000,
    "legend": "Título\n" + text({3: "a;-;1", 500: "a;-;1"}) + "Nota:\n- Zero absoluto\n",
    "trailing separator": text(end=";\n"),
}


@pytest.mark.parametrize("case", CASES)
def test_blocks_change_nothing(save, case, request):
    path = save(CASES[case])
    whole = read_table(path)
    assert not whole.reading.problems and whole.frame.height >= N - 4
    for table in (request.getfixturevalue("streamed")(path), read_table(path)):
        assert table.frame.rows() == whole.frame.rows()
        assert table.reading.rows == whole.frame.height
        assert table.reading.notes() == whole.reading.notes()
        assert table.reading.column_notes("y") == whole.reading.column_notes("y")
        rows = range(whole.frame.height)
        assert list(map(table.reading.line, rows)) == list(map(whole.reading.line, rows))


@pytest.mark.parametrize("line", [500, N + 1])
@pytest.mark.parametrize("value", ["12,3a", "1.5"])
def test_a_late_typo_gives_its_file_and_line(save, streamed, line, value):
    path = save(text({line: f"a;{value};1"}))
    with pytest.raises(ReadError, match=f'line {line} of .*dados.csv has "{value}"'):
        streamed(path)
    table = read_table(path)
    assert f"line {line} " in table.reading.problem("x")
    assert table.frame["x"][0] == "0,5"
    stream = open_files(path, columns="y".__eq__)
    assert sum(frame.height for frame, _ in stream.frames(["y"])) == N


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize(
    "changes", [{500: "a;1;2;3"}, {500: "a;1"}, {500: "a;1;2;3", 501: "a;1"}, {500: "a;1;;3"}]
)
def test_a_ragged_line_is_found_whichever_columns_are_read(save, small_blocks, changes, quote):
    path = save(text(changes).replace("g1", f"{quote}g1{quote}"))
    for columns in (None, "g".__eq__, "x".__eq__):
        with pytest.raises(ReadError, match="Line 500 "):
            open_files(path, columns=columns)


def test_later_rows_overturn_a_guess_in_memory_and_stop_a_stream(save, streamed):
    path = save(text({800: "a;1,5;0.25"}, lambda n: f"a;{n},5;1.{n:03}"))
    assert read_table(path).frame["y"][1] == 1.001
    with pytest.raises(ReadError, match=r'"0.25" \(line 800 '):
        streamed(path)


def test_numbers_after_many_words_are_never_levels(save, streamed):
    path = save(text(row=lambda n: f"a;{n if n > 400 else 'faltou'};1"))
    assert "faltou" in read_table(path).reading.problem("x")
    with pytest.raises(ReadError, match="faltou"):
        streamed(path)


def test_a_late_number_with_a_point_is_not_taken_for_a_decimal(save, small_blocks):
    assert "line 500 " in read_table(save(text({500: "a;1.234;1"}))).reading.problem("x")


def test_a_late_line_end_of_another_kind(save, large):
    assert large(save(text({500: "a;1,5;1\rb;2,5;2"}))).frame.row(499) == ("b", 2.5, 2)


@pytest.mark.parametrize("value", ["Inf", "-Inf", "1,7e308"])
def test_a_late_vast_value_is_no_total(save, large, value):
    table = large(save(text({500: f"a;{value};1", 600: f"a;{value};1"})))
    assert (table.frame.height, table.frame["x"][498]) == (N, float(value.replace(",", ".")))


def test_names_that_polars_takes_for_patterns(save, large):
    frame = large(save(text(header="^g$;^a$;*"))).frame
    assert (frame.columns, frame.row(-1)) == (["^g$", "^a$", "*"], ("g2", N - 0.5, N - 1))


def test_identifiers_are_tidied_like_other_text(save):
    ids = [f"id{n}" for n in range(30_000)]
    written = [*ids, " id  a", "Sa\u0303o", "NA", "Infante", *ids]
    frame = read_table(save("g;x\n" + "".join(f"{name};1\n" for name in written))).frame
    assert frame["g"].to_list() == [*ids, "id a", "São", None, "Infante", *ids]


def test_a_date_declared_missing_is_missing_in_any_block(save, streamed):
    path = save(text({500: "1900-01-01;1,5;1"}, lambda n: f"2024-01-{1 + n % 28:02};{n},5;{n}"))
    for table in (streamed(path, na="1900-01-01"), read_table(path, ReadOptions(na="1900-01-01"))):
        assert table.frame["g"].is_null().arg_true().to_list() == [498]


def test_only_the_columns_asked_for_are_kept(save, small_blocks):
    table = open_files(save(text()), columns="x".__eq__)
    assert (table.frame.columns, table.reading.names) == (["x"], ("g", "x", "y"))


def test_a_column_not_asked_for_at_first_gets_its_true_type(save, streamed):
    stream = open_files(save(CASES["empty at first"]), columns="x".__eq__)
    assert pl.concat([frame for frame, _ in stream.frames(["g"])])["g"][-1] == "a"


def test_a_folder_or_glob_is_read_in_natural_order(save, tmp_path, large):
    save("y;g;x\n7;b;1,5\n", "parte10.csv")
    save(text(), "parte2.csv")
    save("", "_SUCCESS")
    for where in (tmp_path, str(tmp_path / "parte*.csv")):
        table = large(where)
        assert (table.frame.height, table.frame.row(-1)) == (N + 1, ("b", 1.5, 7))
        assert (table.reading.file(N)[-11:], table.reading.line(N)) == ("parte10.csv", 2)
    save("g;x;z\nb;1;2\n", "parte11.csv")
    with pytest.raises(ReadError, match=r"parte11.csv .* y and z"):
        large(tmp_path)


@pytest.fixture(params=["csv", "parquet"])
def stream(request, save, streamed, monkeypatch):
    monkeypatch.setattr(stored, "BATCH_CELLS", 400)
    path = save(text(row=lambda n: f"{'g' * 60};{n},5;{n}"))
    if request.param == "parquet":
        read_table(path).frame.write_parquet(path, row_group_size=250)
    return open_files(path)


def test_a_stream_pickles_and_reports_progress(stream):
    assert isinstance(stream, FileStream)
    frames, shares = zip(*pickle.loads(pickle.dumps(stream)).frames(["y", "x"]), strict=True)
    assert pl.concat(frames).rows() == [(n, n + 0.5) for n in range(N)]
    assert len(shares) > 3 and list(shares) == sorted(shares) and shares[-1] == 1


@pytest.mark.parametrize("during", [True, False])
def test_a_file_that_changes_is_an_error(stream, during):
    frames = stream.frames(["x"])
    if during:
        next(frames)
    with stream.reading.paths[0].open("ab") as file:
        file.write(b"a;1;2\n")
    with pytest.raises(ReadError, match="has changed"):
        list(frames)


def test_an_abandoned_pass_leaves_no_thread(stream):
    before = threading.active_count()
    frames = stream.frames(["x"])
    next(frames)
    frames.close()
    assert threading.active_count() == before


def test_parquet_files_must_agree_on_types(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "STREAM_BYTES", 0)
    pl.DataFrame({"x": [1]}).write_parquet(tmp_path / "a.parquet")
    pl.DataFrame({"x": [2.5]}).write_parquet(tmp_path / "b.parquet")
    assert [frame.item() for frame, _ in open_files(tmp_path).frames(["x"])] == [1, 2.5]
    pl.DataFrame({"x": ["3"]}).write_parquet(tmp_path / "c.parquet")
    with pytest.raises(ReadError, match=r"x is Int64 in .*a.parquet but String in .*c.parquet"):
        open_files(tmp_path)
