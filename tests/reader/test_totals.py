"""Rows that sum up others are known by their arithmetic."""

import io
from contextlib import nullcontext, suppress
from functools import partial
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

from reta.messages import ReadError
from reta.reader import files
from reta.reader.end_totals import is_total_of_the_rest
from reta.reader.files import open_files, read_table
from reta.reader.locating import blocks, figures, totals


def draw(size, seed=0):
    return np.random.default_rng(seed).uniform(10, 99, (size, 2)).round(1)


def line(label, values):
    return ",".join([label, *(f"{value:.10g}" for value in values)])


def rows(values, start=0):
    return [line(f"m{start + at}", row) for at, row in enumerate(values)]


def text(lines):
    return "\n".join(["g,x,y", *lines]) + "\n"


def grouped(values, label, above=False, statistic=np.sum, groups=3):
    lines, start = [], 0
    for group in np.array_split(values, groups):
        summary = [line(label or f"região {start}", statistic(group, axis=0).round(3))]
        lines += summary + rows(group, start) if above else rows(group, start) + summary
        start += len(group)
    return lines


def tiers(v):
    parts = [line(f"região {at}", part.sum(0)) for at, part in enumerate([v[::2], v[1::2]])]
    return [line("País", v.sum(0)), *parts, *rows(v)]


PLANTED = {
    "any label": lambda v: [*rows(v), line("Estado de SP", v.sum(0))],
    "no label": lambda v: [*rows(v), line("", v.sum(0))],
    "first": lambda v: [line("Mundo", v.sum(0)), *rows(v)],
    "in the middle": lambda v: [*rows(v[:7]), line("Mundo", v.sum(0)), *rows(v[7:], 7)],
    "then a mean": lambda v: [*rows(v), line("Total", v.sum(0)), line("Média", v.mean(0).round(2))],
    "both ends": lambda v: [line("País", v.sum(0)), *rows(v), line("Média", v.mean(0).round(2))],
    "a mean alone": lambda v: [*rows(v), line("Média", v.mean(0).round(2))],
    "an unnamed mean": lambda v: [*rows(v), line("Turma", v.mean(0).round(7))],
    "a deviation": lambda v: [*rows(v), line("S", v.sum(0)), line("s", v.std(0, ddof=1).round(3))],
    "a sum and a mean": lambda v: [*rows(v), line("Brasil", [v[:, 0].sum(), v[:, 1].mean()])],
    "a sum and a rate": lambda v: [*rows(v), line("Brasil", [v[:, 0].sum(), 51.7])],
    "rounded": lambda v: [*rows(v), line("Total 2023", v.sum(0) + 0.1)],
    "subtotals": lambda v: [*grouped(v, "Subtotal"), line("Total", v.sum(0))],
    "unnamed subtotals": lambda v: grouped(v, ""),
    "many subtotals": lambda v: grouped(v, "", groups=len(v) // 3),
    "regions above states": lambda v: [line("País", v.sum(0)), *grouped(v, "", above=True)],
    "regions, then states": tiers,
    "group means": lambda v: grouped(v, "Média", statistic=np.mean),
    "a stray working": lambda v: [*rows(v), line("Total", v.sum(0)), ",,128.7"],
    "an ANOVA below": lambda v: [*rows(v), line("T", v.sum(0)), "", "FV,GL,SQ", "Trat,,380.1"],
}


@pytest.mark.parametrize("way", PLANTED)
@pytest.mark.parametrize("how", ["short", "in blocks", "streamed", "condensed"])
def test_summaries_are_left_out_with_a_note(save, request, monkeypatch, way, how):
    values = draw(12 if how == "short" else 900)
    path, read = save(text(PLANTED[way](values))), read_table
    if how != "short":
        streamed = request.getfixturevalue("streamed")
        read = read_table if how == "in blocks" else streamed
    if how == "condensed" and way != "a deviation":
        monkeypatch.setattr(totals, "_HELD_ROWS", 100)
        monkeypatch.setattr(figures, "_LARGEST", 5)
    if way == "group means" and how in ("streamed", "condensed"):  # nothing shows until the end
        with pytest.raises(ReadError, match=r'Line 302 .*totals="drop"'):
            read(path)
        read = partial(read, totals="drop")
    table = read(path)
    assert table.frame["g"].to_list() == [f"m{at}" for at in range(len(values))]
    np.testing.assert_array_equal(table.frame["x", "y"].to_numpy(), values)
    assert "left out" in table.reading.notes()[0]
    assert len(table.reading.left_out) == len(list(filter(None, PLANTED[way](values)))) - len(
        values
    )


def test_the_rows_do_not_depend_on_the_columns_asked_for(save, small_blocks):
    path = save(text(PLANTED["a sum and a rate"](draw(900))))
    assert open_files(path, columns="y".__eq__).frame.height == 900


def test_a_total_may_have_its_label_among_numbers(read, small_blocks):
    values = draw(900)
    lines = [line(str(at), row) for at, row in enumerate(values)]
    table = read(text([*lines, line("Total", values.sum(0))]))
    assert table.frame["g"].to_list() == list(range(900)) and not table.reading.problems


def test_sums_are_known_in_brazilian_spelling(read):
    table = read(
        "g;n;v\nA;1.200;R$ 1.000,50\nB;850;R$ 20,25\nC;3.417;R$ 7,10\nSP;5.467;R$ 1.027,85"
    )
    assert table.frame["n"].to_list() == [1200, 850, 3417]


def test_each_of_several_files_loses_its_own_total(save, tmp_path):
    for seed in (1, 2):
        save(text(PLANTED["any label"](draw(12, seed))), f"{seed}.csv")
    assert read_table(tmp_path).frame.height == 24


def test_weak_evidence_stops_and_either_option_settles_it(read):
    content = "x;y\n1;2\n2;4\n3;6\n4;9\n10;21\n"
    with pytest.raises(ReadError, match=r'Line 6 .*totals="drop".*totals="keep"'):
        read(content)
    assert [read(content, totals=way).frame.height for way in ("drop", "keep")] == [4, 5]


def test_a_total_that_does_not_add_up_stops(read):
    values = draw(12)
    with pytest.raises(ReadError, match="Line 14 "):
        read(text([*rows(values), line("Total", values[:10].sum(0))]))


def test_full_rows_below_a_total_stop_with_the_range_that_works(read):
    values = draw(12)
    content = text([*rows(values), line("Total", values.sum(0)), "FC,12.5,3.25"])
    with pytest.raises(ReadError, match='range="1:13"'):
        read(content)
    assert read(content, range="1:13").frame.height == 12
    assert read(content, totals="drop").frame.height == 13


def test_a_firm_named_total_is_kept_with_a_note(read):
    table = read(text([*rows(draw(12)), "Total,55.5,41.2"]))
    assert table.frame.height == 13 and "was kept" in table.reading.notes()[0]
    assert read(text([*rows(draw(12)), "Total,55.5,41.2"]), totals="drop").frame.height == 12


def test_brasil_among_its_neighbours_is_a_country(read):
    lands = "Argentina,45,2780 Bolívia,12,1098 Brasil,214,8515 Chile,19,756 Colômbia,51,1141"
    assert (
        read(text(f"{lands} Peru,33,1285 Venezuela,28,916 Outros,28,865".split())).frame.height == 8
    )


def test_keep_gives_every_row(read):
    assert read(text(PLANTED["subtotals"](draw(12))), totals="keep").frame.height == 16


@pytest.mark.parametrize(
    "values",
    [
        [(2**n, 3 * 2**n) for n in range(25)],
        [(0, 0.1), (10, 2.1), (20, 4.0), (30, 6.2)],
        [(0.25, 150), (0.4, 150), (0.25, 170), (0.4, 170), (0.325, 160)],
        [(2_219_580, 1_417_301), (115_363, 70_211), (2_000_000, 1_301_002), (102_701, 61_900)],
        [(a, b) for a in (0, 1) for b in (0, 1)] * 5,
    ],
    ids=["doubling", "calibration", "centre point", "a capital", "factorial"],
)
def test_honest_patterns_are_data(read, values):
    table = read(text(rows(values)))
    assert table.frame.height == len(values) and not table.reading.notes()


def test_a_level_named_like_a_statistic_is_data(read):
    lines = [line("Média" if 8 <= at < 16 else "Alta", row) for at, row in enumerate(draw(24))]
    assert read(text(lines)).frame.height == 24


def test_a_round_number_near_a_mean_of_long_ones_is_data(read):
    values = np.random.default_rng(0).normal(4, 1, (30, 2))
    assert read(text([*rows(values), "Trix,4,4"])).frame.height == 31


def test_no_honest_row_is_lost(read):
    random, stops = np.random.default_rng(1), 0
    for _table in range(150):
        shape = (random.integers(3, 12), 2)
        likert, counts = random.integers(1, 6, shape), random.poisson(2, shape)
        values = [likert, counts, (100 * random.pareto(1, shape)).round()][random.integers(3)]
        try:
            assert read(text(rows(values))).frame.height == len(values)
        except ReadError:
            stops += 1
    assert stops <= 2


@pytest.mark.parametrize(
    ("row", "others", "expected"),
    [
        ([1258.3, 1008.5], draw(20) * [1258.3, 1008.5] / draw(20).sum(0), True),
        ([61, 3.2], np.tile([3.05, 3.3], (20, 1)), False),
        ([306112.9, 50.1], np.tile([306112.9 / 5570, 49], (5570, 1)), True),
        ([6, 12], np.array([[1, 2], [2, 4], [3, 6]]), False),
        ([0, 0], np.zeros((9, 2)), False),
    ],
)
def test_a_total_is_known_from_column_sums(row, others, expected):
    assert is_total_of_the_rest(row, others.sum(0) + row, len(others) + 1) is expected


@settings(max_examples=80, phases=[Phase.generate])
@given(
    size=st.integers(9, 40) | st.integers(300, 1500),
    seed=st.integers(0, 10**6),
    way=st.sampled_from([*PLANTED, None]),
    title=st.sampled_from(["", "Tabela 1\n", "Safra, 2024\n\n", "# fonte: nós\n"]),
    footer=st.sampled_from(["", "Fonte: IBGE, 2020\n", "\nNotas:\n1 - Dados preliminares.\n"]),
    brazilian=st.booleans(),
    stream_bytes=st.sampled_from([0, 10**9]),
)
def test_planted_rows_give_the_clean_table_or_a_refusal(
    size, seed, way, title, footer, brazilian, stream_bytes
):
    values = draw(size, seed)
    body = text(PLANTED[way](values) if way else rows(values))
    content = title + (body.translate(str.maketrans(",.", ";,")) if brazilian else body) + footer
    note(content[:300] + "..." + content[-300:])
    with (
        patch.multiple(blocks, EDGE_BYTES=1000, BLOCK_BYTES=5000),
        patch.object(files, "STREAM_BYTES", stream_bytes),
        suppress(ReadError) if way else nullcontext(),
    ):
        found = open_files(io.BytesIO(content.encode()))
        if isinstance(found, files.FileStream):
            frame = pl.concat(frame for frame, _share in found.frames(["x", "y"]))
        else:
            frame = found.frame["x", "y"]
        np.testing.assert_array_equal(frame.to_numpy(), values)


@pytest.mark.parametrize(
    "lines",
    [
        "a,2,1 b,4,3 c,1,5 d,3,2 Sul,10,11",
        "jan,10,10 fev,25,35 mar,31,66 abr,12,78 mai,40,118 Ano,118,118",
        "a,7,8 b,5,6 c,9,9 d,4,7 e,6,3 Turma,6.2,6.6",
        "a,7,8 b,5,6 c,9,9 d,4,7 e,6,3 Média,6.5,6.9",
        "a,71,82 b,55,64 c,93,90 d,48,77 e,66,39 Sul,351,371",
    ],
    ids=["Likert", "one column", "finer decimals", "a weighted mean", "values withheld"],
)
def test_a_last_row_with_little_evidence_stops(read, lines):
    with pytest.raises(ReadError, match=f"Line {len(lines.split()) + 1} "):
        read(text(lines.split()))
    assert read(text(lines.split()), totals="drop").frame.height == len(lines.split()) - 1


def test_a_mean_of_unrounded_values_is_left_out(read):
    values = np.random.default_rng(0).normal(50, 10, (30, 2))
    assert read(text([*rows(values.round(1)), line("Média", values.mean(0))])).frame.height == 30


def test_no_row_is_lost_to_a_running_sum_that_passes_the_total(read):
    for seed in range(30):
        values = np.random.default_rng(seed).normal(1, 10, (200, 2)).round(1)
        lines = [line("País", values.sum(0)), *grouped(values, "", above=True, groups=5)]
        with suppress(ReadError):
            assert read(text(lines)).frame.height == 200
