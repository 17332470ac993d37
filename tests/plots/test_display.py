"""Languages, names, pyplot and notebooks."""

import gc
import io
import weakref

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot

import reta
from reta.plots import offscreen
from reta.plots.display import MOST_OPEN


def svg_of(figure):
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure.savefig(file := io.StringIO(), format="svg")
    return file.getvalue()


def test_a_figure_keeps_its_language_when_drawn_later(grades):
    portuguese, english = svg_of(grades.plot(lang="pt")), svg_of(grades.plot(lang="en"))
    assert all(text in portuguese for text in (">Valores ajustados<", ">1,5<"))
    assert all(text in english for text in (">Fitted values<", ">1.5<"))


@pytest.mark.parametrize(
    ("limits", "ticks"),
    [
        ((0, 2e6), ["0", "1\u2009000\u2009000", "2\u2009000\u2009000"]),
        ((-3e-7, 0), ["−3,0×10⁻⁷", "−1,5×10⁻⁷", "0"]),
        ((2019, 2020), ["2019,0", "2019,5", "2020,0"]),
    ],
)
def test_ticks_stand_alone(table, limits, ticks):
    ax = reta.plot("y ~ x", table, lang="pt")
    assert ax.xaxis.get_major_formatter().format_ticks(np.linspace(*limits, 3).tolist()) == ticks


def test_dollars_stay_text(table):
    data = table.rename({"y": "R$ por US$", "x": r"$\oops$", "g": "_g"})
    data = data.with_columns(_g="$" + data["_g"] + "_^$")
    drawn = svg_of(reta.lm(r"`R$ por US$` ~ `$\\oops$` * `_g` + z", data).plot_fit())
    assert all(f">{t}<" in drawn for t in ("R$ por US$", r"$\oops$", "$a_^$", "_g = $b_^$"))


def test_long_names_stay_inside_the_figure(table):
    y, x = "Preço médio do aluguel, em reais por mês " * 2, "ÁREA ÚTIL CONSTRUÍDA DO IMÓVEL " * 3
    data = table.rename({"y": y, "x": x}).with_columns(g="São João del-Rei, região " + table["g"])
    figures = [reta.lm(f"`{y}` ~ `{x}` * g{z}", data).plot_fit() for z in ("", " + z")]
    for figure in [*figures, reta.pairs(data, [y, x, "z"], by="g")]:
        figure.draw_without_rendering()
        labels = [t for ax in figure.axes for t in (ax.title, ax.xaxis.label, ax.yaxis.label)]
        for text in [*filter(pyplot.Text.get_text, labels), *figure.texts, *figure.legends]:
            assert figure.bbox.padded(1).count_contains(text.get_window_extent().get_points()) == 2


def test_no_global_style_changes(grades):
    before = dict(mpl.rcParams)
    for figure in grades.plot(lang="pt"), grades.plot_fit():
        svg_of(figure)
    assert dict(mpl.rcParams) == before


def test_a_loop_keeps_only_the_latest_figures_and_none_of_the_user_s_is_closed():
    own = pyplot.figure()
    figures = [reta.hist([1, 2, 4]).figure for _ in range(MOST_OPEN + 3)]
    assert [pyplot.figure(n) for n in pyplot.get_fignums()].count(own) == 1
    assert len(pyplot.get_fignums()) == MOST_OPEN + 1
    assert "Frequency" in svg_of(figures[0])


def test_offscreen_figures_are_held_by_nothing(crabs):
    with offscreen():
        figure = weakref.ref(
            reta.abline(reta.lm("CW ~ CL", crabs), reta.plot("CW ~ CL", crabs)).figure
        )
    gc.collect()
    assert (figure(), pyplot.get_fignums()) == (None, [])


def test_the_user_s_own_axes_are_used(grades):
    figure, axes = pyplot.subplots(2, 3)
    assert grades.plot(ax=axes, xlim=(0, 9)) is grades.plot_fit(ax=axes[1, 2]) is figure
    assert [ax.get_xlim() for ax in axes.flat[:4]] == [(0, 9)] * 4
    assert len(pyplot.get_fignums()) == 1


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda m, d: m.plot(7), "from 1 to 6"),
        (lambda m, d: m.plot(ax=pyplot.gca()), "has 4 panels, but ax holds 1"),
        (lambda m, d: m.plot_fit(ax="left"), "not str"),
        (lambda m, d: m.plot_fit(xlim=5), "xlim must be two"),
        (lambda m, d: m.plot_fit(interval="wide"), "interval must be"),
        (lambda m, d: m.plot_fit(level=95), "between 0 and 1"),
        (lambda m, d: reta.lm("y ~ x + z", d).plot_fit(intercept=True), "one numeric predictor"),
        (lambda m, d: reta.plot("y ~ x + z", d), "has x and z"),
        (lambda m, d: reta.hist(d["g"]), "needs numbers"),
        (lambda m, d: reta.hist([1, 2], bins=10**9), "from 1 to 1000"),
        (lambda m, d: reta.pairs(d, ["x", "g"]), 'by="g"'),
        (lambda m, d: reta.pairs(d, ["x"]), "from 2 to 10"),
    ],
)
def test_refusals(grades, table, call, words):
    with pytest.raises(reta.RetaError, match=words):
        call(grades, table)


def test_a_notebook_shows_each_figure_once():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    cells = {
        'import reta; d = reta.example("notas"); m = reta.lm("notas ~ faltas", d)': 0,
        "m.plot_fit()": 1,
        "figure = m.plot_fit()": 1,
        "figure": 1,
        'ax = reta.plot("notas ~ faltas", d)\nreta.abline(m, ax)': 1,
        'reta.plot("notas ~ faltas", d)': 1,
        "reta.abline(m)": 1,
        "reta.abline(m, ax); reta.abline(m, ax);": 1,
        "import matplotlib.pyplot as plt\nm.plot_fit(ax=plt.subplots()[1])": 1,
        "m.plot_fit(); plt.show()": 1,
        "for _ in range(12): reta.hist([1, 2, 4])": 12,
        "assert not plt.get_fignums()": 0,
    }
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.NotebookClient(book, timeout=120).execute()
    shown = [["image/png" in out.get("data", {}) for out in cell.outputs] for cell in book.cells]
    assert shown == [[True] * count for count in cells.values()]
