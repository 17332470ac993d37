"""What is drawn is the model: lines and bands against `predict`, points against the data."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose

import reta
from reta.plots import add_curve


def lines(ax, style="-"):
    return [line for line in ax.lines if line.get_linestyle() == style and line.get_lw() > 0.85]


def points(ax, group=0):
    return np.asarray(ax.collections[group].get_offsets())


def words(figure):
    return " ".join(text.get_text() for text in figure.findobj(pyplot.Text)).replace("\n", " ")


def test_the_line_bands_and_equation(grades):
    ax = grades.plot_fit(interval="both", level=0.9).axes[0]
    x, y = lines(ax)[0].get_data()
    wide = grades.predict({"faltas": x}, "prediction", 0.9)
    near = grades.predict({"faltas": x}, "confidence", 0.9)
    assert (x[0], x[-1]) == (2, 14)
    assert_allclose(y, wide["fit"])
    assert_allclose([line.get_ydata() for line in lines(ax, "--")], [wide["lwr"], wide["upr"]])
    outline = ax.collections[1].get_paths()[0].vertices
    assert_allclose(np.unique(outline[:, 1]), np.unique([near["lwr"], near["upr"]]))
    equation = r"$\widehat{\text{notas}}$ = 7.561 − 0.2852 · faltas"
    assert ax.get_title().split("     ") == [equation, "R² = 0.163"]


def test_the_default_has_the_confidence_band_alone(grades):
    figure = grades.plot_fit()
    assert "95% confidence interval" in words(figure)
    assert "prediction" not in words(figure)
    assert not lines(figure.axes[0], "--")


@pytest.mark.parametrize(
    ("response", "start"),
    [
        ("y", r"$\hat{\text{y}}$ = "),
        ("log(y)", r"log($\hat{\text{y}}$) = "),
        ("`pH_ação 2.0`", r"$\widehat{\text{pH_ação 2.0}}$ = "),
        ("I(y / z)", "ŷ = "),
        ("`a name too long for any hat`", "ŷ = "),
    ],
)
def test_the_response_wears_a_hat(table, response, start):
    data = table.with_columns(
        table["x"].alias("R$"),
        table["y"].alias("pH_ação 2.0"),
        table["y"].alias("a name too long for any hat"),
    )
    figure = reta.lm(f"{response} ~ `R$`", data).plot_fit()
    figure.draw_without_rendering()
    assert figure.axes[0].get_title().startswith(start)


def test_labels_and_units_reach_the_axes_and_the_key(table):
    wording = {"labels": {"Y": "Yield", "x": "Dose", "g": "Soil"}, "units": {"y": "t", "x": "kg"}}
    figure = reta.lm("y ~ x * g", table).plot_fit(**wording)
    assert (figure.axes[0].get_xlabel(), figure.axes[0].get_ylabel()) == ("Dose (kg)", "Yield (t)")
    assert "Soil = b" in words(figure)
    (ax,) = reta.lm("log(y) ~ I(x^2)", table).plot_fit(**wording).axes
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Dose²", "log(Yield (t))")
    assert (
        reta.curve("y ~ x", table, "power").plot_fit(**wording).axes[0].get_xlabel() == "Dose (kg)"
    )
    (ax,) = reta.lm("y ~ x", table).plot(1, **wording).axes
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Fitted values of Yield (t)", "Residuals (t)")
    with pytest.raises(reta.DataError, match="no column dose"):
        reta.lm("y ~ x", table).plot_fit(labels={"dose": "Dose"})


def test_the_panel_of_one_predictor(table):
    model = reta.lm("y ~ log(x) + z + factor(k)", table)
    for name, among_all in zip(["x", "Z", "k"], model.plot_fit().axes, strict=True):
        (alone,) = model.plot_fit(name).axes
        assert alone.get_xlabel() == among_all.get_xlabel()
        assert_allclose(points(alone), points(among_all))
    assert reta.lm("y ~ x * g", table).plot_fit("g").axes[0].get_xlabel() == "g"
    for each in model, reta.curve("y ~ x", table, "power"):
        with pytest.raises(reta.ModelError, match="w is not a predictor"):
            each.plot_fit("w")


def test_residual_segments_and_the_intercept(grades):
    figure = grades.plot_fit(interval=None, residuals=True, intercept=True)
    ax = figure.axes[0]
    segments = np.array(ax.collections[-1].get_segments())
    assert_allclose(segments[:, 1, 1] - segments[:, 0, 1], grades.residuals())
    assert_allclose(ax.lines[-1].get_xydata(), [[0, grades.coef[0]]])
    assert "Intercept: 7.561" in words(figure)
    assert ax.get_xlim()[0] < 0


def test_each_group_has_a_line_over_its_own_rows(crabs):
    model = reta.lm("BD ~ CL * especie", crabs)
    ax = model.plot_fit().axes[0]
    for line, species in zip(lines(ax), ["azul", "laranja"], strict=True):
        x, y = line.get_data()
        own = crabs.filter(especie=species)["CL"]
        assert (x[0], x[-1]) == (own.min(), own.max())
        assert_allclose(y, model.predict({"CL": x, "especie": species})["fit"])


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize(
    "right", ["log(x)", "poly(x, 3)", "x + I(x^2)", "0 + x", "x + I(x > 4)", "x + offset(2 * x)"]
)
def test_a_function_of_one_column_is_a_curve_over_that_column(table, right):
    model = reta.lm(f"y ~ {right}", table)
    (ax,) = model.plot_fit().axes
    x, y = lines(ax)[0].get_data()
    assert_allclose(points(ax), table.select("x", "y"))
    assert_allclose(y, model.predict({"x": x})["fit"])


@pytest.mark.parametrize("formula", ["log(y) ~ log(x)", "sqrt(y) ~ I(x^2)", "y ~ I(x * z)"])
def test_a_model_that_is_straight_on_its_own_scale_is_drawn_there(table, formula):
    model = reta.lm(formula, table)
    for ax in model.plot_fit().axes[0], reta.abline(model, reta.plot(formula, table)):
        x, y = lines(ax)[0].get_data()
        assert_allclose(y, model.coef[0] + model.coef[1] * x)
        assert_allclose(np.polyfit(*points(ax).T, 1)[::-1], model.coef)


def test_effect_panels_hold_partial_residuals(table):
    model = reta.lm("y ~ log(x) + z + factor(k) + offset(w)", table)
    figure = model.plot_fit()
    assert [ax.get_xlabel() for ax in figure.axes] == ["x", "z", "k"]
    held = {name: np.quantile(table[name], 0.5, method="lower") for name in ("x", "z", "w")}
    for ax, name in zip(figure.axes, ["x", "z", "k"], strict=True):
        line = model.predict({**held, "k": 4, name: table[name]})["fit"].to_numpy()
        assert_allclose(points(ax)[:, 1], line + model.residuals())


def test_an_interaction_of_two_numbers_has_a_line_at_three_values(table):
    slopes = [
        np.polyfit(*line.get_data(), 1)[0]
        for line in lines(reta.lm("y ~ x * z", table).plot_fit().axes[0])
    ]
    coef = reta.lm("y ~ x * z", table).coef
    stops = np.quantile(table["z"], [0.1, 0.5, 0.9], method="nearest")
    assert_allclose(slopes, coef["x"] + coef["x:z"] * stops)


def test_a_factor_shows_each_level_s_mean(table):
    ax = reta.lm("y ~ g", table).plot_fit().axes[0]
    means = table.group_by("g").agg(pl.mean("y")).sort("g")["y"]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["a", "b", "c"]
    assert_allclose(np.array(ax.collections[1].get_segments())[:, 0, 1], means)


def test_the_prediction_band_follows_weights_that_follow_x(table):
    model = reta.lm("y ~ x", table, weights="1 / x")
    x, upper = lines(model.plot_fit(interval="both").axes[0], "--")[1].get_data()
    assert_allclose(upper, model.predict({"x": x, "w": 1 / x}, "prediction", weights="w")["upr"])


def test_other_weights_are_named_and_rows_of_weight_zero_are_not_drawn(table):
    figure = reta.lm("y ~ x", table, weights="w").plot_fit(interval="both")
    assert "for a row of weight 2." in words(figure)
    assert len(points(figure.axes[0])) == 45


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
def test_aliased_predictors_get_no_panel_and_a_wide_model_shows_its_largest(table):
    model = reta.lm("y ~ x + z + twice", table.with_columns(twice=2 * pl.col("x")))
    assert [ax.get_xlabel() for ax in model.plot_fit().axes] == ["x", "z"]
    x = np.random.default_rng(0).normal(size=(14, 900))
    data = {"y": np.arange(14) ** 2 @ x + np.sin(x[0] * 99)} | {f"v{i}": x[i] for i in range(14)}
    figure = reta.lm("y ~ .", data).plot_fit()
    assert [ax.get_xlabel() for ax in figure.axes][-9:] == [f"v{i}" for i in range(5, 14)]
    assert "Of 14 predictors, the 12" in words(figure)


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
@pytest.mark.parametrize("y", [[1, 3], [2, 4, 6], [5, 5, 5]])
def test_fits_with_no_error_draw(y):
    model = reta.lm("y ~ x", {"x": range(len(y)), "y": y})
    assert_allclose(lines(model.plot_fit().axes[0])[0].get_ydata()[[0, -1]], [y[0], y[-1]])
    figure = model.plot()
    figure.draw_without_rendering()
    assert words(figure).count("every residual is zero") == 3


def test_dates_are_written_as_dates():
    days = [date(2024, 3, 1) + timedelta(i) for i in range(20)]
    model = reta.lm("y ~ day", {"day": days, "y": np.sin(np.arange(20))})
    for lang, first in ("pt", "01/03/2024"), ("en", "2024-03-01"):
        ax = model.plot_fit(lang=lang, xlim=(days[0], "2024-03-20")).axes[0]
        assert ax.get_xticklabels()[0].get_text() == first


def test_abline_spans_the_plot_and_leaves_its_limits(crabs):
    model = reta.lm("CW ~ CL", crabs)
    ax = reta.plot("CW ~ CL", crabs, xlim=(0, 50), ylim=(0, 55))
    reta.hist(model.residuals())
    assert reta.abline(model, c="k") is ax
    assert_allclose(ax.lines[0].get_xydata()[0], [0, model.coef[0]])
    assert (ax.get_xlim(), ax.get_ylim(), ax.lines[0].get_color()) == ((0, 50), (0, 55), "k")


def test_abline_undoes_a_logarithm_and_refuses_other_variables(table):
    model = reta.lm("log(y) ~ log(x)", table)
    ax = reta.abline(model, reta.plot("y ~ x", table, xlim=(-1, 9)))
    x, y = ax.lines[0].get_data()
    assert_allclose(y, np.exp(model.coef[0]) * x ** model.coef[1])
    with pytest.raises(reta.RetaError, match="shows y ~ x, but the model is of x ~ y"):
        reta.abline(reta.lm("x ~ y", table), ax)
    with pytest.raises(reta.RetaError, match="plot_fit"):
        reta.abline(reta.lm("y ~ x + z", table), ax)


def test_a_subset_s_lines_keep_their_groups_colours(table):
    ax = reta.plot("y ~ x + g", table)
    reta.abline(reta.lm("y ~ x + g", table, subset="g != 'a'"))
    for line, dots in zip(ax.lines, ax.collections[1:], strict=True):
        assert pyplot.matplotlib.colors.same_color(line.get_color(), dots.get_facecolor()[0, :3])


@pytest.mark.parametrize("form", ["power", "exponential", "polynomial"])
def test_curves(table, form):
    curve = reta.curve("y ~ x", table, form)
    ax = curve.plot_fit(interval="both").axes[0]
    x, y = lines(ax)[0].get_data()
    expected = curve.predict({"x": x}, "prediction")
    assert_allclose(points(ax), table.select("x", "y"))
    assert_allclose([y, lines(ax, "--")[0].get_ydata()], [expected["fit"], expected["lwr"]])
    added = add_curve(curve._kind.curve, reta.plot("y ~ x", table, xlim=x[[0, -1]]), {}).lines[0]
    assert_allclose(added.get_ydata(), y)


def test_forms_and_box_cox_name_what_they_draw(table):
    assert words(reta.compare_forms("y ~ x", table).plot()).count("R² = ") == 4
    profile = reta.lm("y ~ x", table).boxcox()
    assert profile.plot().axes[0].lines[1].get_xdata()[0] == profile.best


def test_pairs_use_the_rows_that_have_both(table):
    data = table.with_columns(pl.when(pl.col("w") > 0).then("z"))
    figure = reta.pairs(data, ["x", "y", "z"])
    assert [len(points(ax)) for ax in figure.axes if ax.collections] == [60, 45, 45]
    assert f"r = {np.corrcoef(table['x'], table['y'])[0, 1]:.2f}" in words(figure)


@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
def test_a_group_with_no_rows_gets_no_line(crabs):
    data = crabs.filter((pl.col("especie") == "azul") | (pl.col("sexo") == "F"))
    model = reta.lm("BD ~ CL + especie * sexo", data)
    assert len(reta.abline(model, reta.plot("BD ~ CL", data)).lines) == 3
    assert len(lines(model.plot_fit().axes[0])) == 3


def test_cook_s_contours_are_where_the_distance_is_a_half_and_one(grades):
    found = []
    for line in grades.plot(5).axes[0].lines[2:]:
        leverage, residual = line.get_data()
        found.append(residual**2 * leverage / (2 * (1 - leverage)))
    assert_allclose(found, np.broadcast_to([[0.5], [0.5], [1], [1]], np.shape(found)))


def test_a_balanced_design_shows_levels_for_leverage(table):
    ax = reta.lm("y ~ g", table).plot(5).axes[0]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["a", "b", "c"]


def test_the_words_of_a_pairs_plot_are_whole_apart_and_inside_it():
    rng = np.random.default_rng(0)
    names = ["Temperatura Máxima (C)", "Precipitação", "Armed.Forces", "Consumo (litros)", *"abc"]
    data = {name: rng.uniform(0, 10.0**size, 50) for size, name in enumerate(names)}
    figure = reta.pairs(data, lang="pt")
    figure.draw_without_rendering()
    axes = [axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis) if axis.get_visible()]
    assert {" ".join(axis.label.get_text().split()) for axis in axes} == {*names}
    texts = [axis.label for axis in axes]
    for axis in axes:
        low, high = axis.get_view_interval()
        texts += [t.label1 for t in axis.get_major_ticks() if low <= t.get_loc() <= high]
    boxes = [text.get_window_extent() for text in texts if text.get_text()]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)


def test_levels_made_from_numbers_take_the_decimal_comma(table):
    (ax,) = reta.lm("y ~ factor(k / 8)", table).plot_fit(lang="pt").axes
    assert [label.get_text() for label in ax.get_xticklabels()] == ["0,5", "0,75", "1"]


def test_a_long_histogram_counts_every_block_and_has_the_normal_curve():
    values = np.random.default_rng(0).normal(1e6, 2, 100_000).round(1)
    ax = reta.hist(np.append(values, np.nan), bins=20)
    edges = np.linspace(values.min(), values.max(), 21)
    upto = [np.sum(values <= edge) for edge in edges[1:]]
    assert [bar.get_height() for bar in ax.patches] == np.diff(upto, prepend=0).tolist()
    peak = len(values) * (edges[1] - edges[0]) / (values.std(ddof=1) * np.sqrt(2 * np.pi))
    assert ax.lines[-1].get_ydata().max() == pytest.approx(peak)


def test_a_column_of_zeros_and_ones_splits_a_panel_but_is_not_split(table):
    data = table.with_columns(d=pl.Series(np.arange(60) < 4).cast(pl.Int8))
    figure = reta.lm("y ~ x * d", data).plot_fit(interval=None)
    assert [len(ax.lines) for ax in figure.axes] == [2, 1]
