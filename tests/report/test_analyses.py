"""Reports on experiments, with robust errors and with added analyses, and the code for each."""

import contextlib
import io
import re

import numpy as np
import polars as pl
import pytest
from report import running
from report.reading import page, rows, sections, text_of

import reta
from reta.plots import offscreen


def trial():
    """Three varieties at four doses in four blocks, with a whole-plot error and a covariate."""
    random = np.random.default_rng(7)
    block, variety, dose = (a.ravel() for a in np.meshgrid(range(4), range(3), [0, 30, 60, 120]))
    curve, noise = 0.2 * dose - 0.0013 * dose**2, random.normal(size=(3, 48))
    stand = (20 + 3 * noise[1] + variety).round(1)
    y = 30 + block + 2 * variety + curve + noise[0] + 0.3 * stand
    crossed = y + 0.05 * dose * variety + random.normal(size=(4, 3))[block, variety]
    names = {"block": block + 1, "variety": np.array(["A", "B", "C"])[variety], "dose": dose}
    unit = {"stand": stand, "farm": np.arange(48) % 12}
    return pl.DataFrame({**names, **unit, "y": y.round(2), "z": crossed.round(2)})


TRIAL = trial()
BLOCKS = "y ~ factor(block) + variety + factor(dose)"
SPLIT = "z ~ factor(block) + variety * factor(dose) + Error(block:variety)"
QUADRATIC = "y ~ factor(block) + variety * (dose + I(dose^2))"
SLOPES = {"slopes": {"of": "stand", "by": "variety"}, "at": {"stand": [20, 25], "variety": "B"}}
# Each has a formula, the rows used, and the report's options.
CASES = {
    "blocks": (BLOCKS, 48, {}),
    "unbalanced": (BLOCKS, 45, {"test": "holm", "level": 0.9}),
    "split plot": (SPLIT, 48, {}),
    "quadratic": (QUADRATIC + " + stand", 46, {}),
    "robust": ("z ~ stand * variety", 48, {"vcov": "HC3", "means": "variety", **SLOPES}),
    "clustered": ("z ~ stand * variety", 48, {"cluster": "farm", "level": 0.99}),
    "logged": ("log(z) ~ stand * variety", 48, {"validate": 4, **SLOPES}),
    "calibrated": ("y ~ stand", 48, {"calibrate": [40, 44], "validate": "loo"}),
}


def reported(name, folder, ending=".md", **more):
    formula, count, options = CASES[name]
    TRIAL[:count].write_csv(folder / "trial.csv")
    model = reta.lm(formula, folder / "trial.csv")
    return model, model.report(folder / f"report{ending}", **options | more)


def test_a_block_trial_reads_as_a_results_section(tmp_path):
    model, report = reported("blocks", tmp_path)
    found, means = sections(report), model.means("variety").table
    assert list(found) == [
        *("Conclusion", "Analysis of variance", "Assumptions"),
        *("Comparison of means", "Polynomial regression"),
    ]
    assert f"CV = {model.cv:.2f}%" in found["Analysis of variance"]
    assert "Levene" in found["Assumptions"]
    for level, letters in means["variety", "letters"].rows():
        assert [level, letters] in [row[:3:2] for row in rows(report)]
    best = model.trend("dose").optimum().table["dose"][0]
    assert f"has its maximum at dose = {best:.4g}" in found["Conclusion"]
    assert re.search(r"C \([\d.]+\) has the highest mean and A", found["Conclusion"])
    assert "block (" not in found["Conclusion"]


def test_a_significant_interaction_is_sliced_in_its_own_strata(tmp_path):
    _model, report = reported("split plot", tmp_path, sections="all")
    found = sections(report)
    assert "interaction between variety and dose is significant" in found["Conclusion"]
    assert "varies significantly" not in found["Conclusion"]
    assert "CV (block:variety)" in found["Analysis of variance"]
    assert "variety within dose = 30" in found["Comparison of means"]
    assert "variety = B" in found["Polynomial regression"]


def test_means_are_taken_over_the_doses_tried_so_that_they_agree_with_the_f_test(tmp_path):
    model = reta.lm(QUADRATIC, TRIAL)
    found = rows(model.report(tmp_path / "a.md"))
    for level, mean in TRIAL.group_by("variety").agg(pl.mean("y")).rows():
        assert float(next(row[1] for row in found if row[0] == level)) == pytest.approx(
            mean, abs=0.01
        )


@pytest.mark.parametrize(
    ("formula", "title"),
    [
        ("y ~ variety", "Comparison of means"),
        ("y ~ factor(farm %% 3 + 1)", "Comparison of means"),
        ("y ~ factor(block) + stand + variety", "Comparison of means"),
        ("y ~ dose + I(dose^2)", "The curve and its optimum"),
        ("y ~ factor(block) + dose", "Slopes"),
        ("y ~ stand + variety", "Diagnostics"),
        ("y ~ block + stand", "Diagnostics"),
    ],
)
def test_the_predictors_decide_what_a_report_ends_with(tmp_path, formula, title):
    assert list(sections(reta.lm(formula, TRIAL).report(tmp_path / "a.ipynb")))[-1] == title


def test_the_command_names_the_treatment_and_the_test(command, tmp_path):
    TRIAL.write_csv(data := tmp_path / "trial.csv")
    given = ["--treatment", "variety", "--by", "dose", "--test", "scott-knott"]
    given += ["--validate", "4", "--crude", "-o", path := tmp_path / "a.md"]
    assert command("report", data, "z ~ variety * factor(dose)", *given).code == 0
    found = sections(path)
    assert "Scott-Knott" in found["Comparison of means"] and "Polynomial regression" not in found
    assert "in 4 folds" in found["Validation"] and "Crude (95% CI)" in found["Table of estimates"]


@pytest.mark.parametrize(
    ("formula", "options", "said"),
    [
        (BLOCKS, {"treatment": "varety"}, "Did you mean variety"),
        (BLOCKS, {"test": "duncan"}, "duncan"),
        ("y ~ stand", {"test": "tukey"}, "Nothing in this report takes the option test"),
        ("y ~ stand", {"trend": True}, "Name the dose"),
        ("y ~ stand", {"sections": "prediction"}, "Say where to predict"),
        ("y ~ stand", {"table": "yes"}, "table is True or a dict"),
        ("y ~ stand", {"level": 95}, "level"),
        (SPLIT, {"sections": "coefficients"}, "no section coefficients"),
        (SPLIT, {"vcov": "HC3"}, r"Error\(\)"),
    ],
)
def test_an_option_that_does_not_suit_the_model_is_refused(tmp_path, formula, options, said):
    with pytest.raises(reta.RetaError, match=said):
        reta.lm(formula, TRIAL).report(tmp_path / "a.md", **options)
    assert list(tmp_path.iterdir()) == []


def test_terms_are_adjusted_only_where_their_order_matters():
    assert "(type I)" in str(reta.lm(BLOCKS, TRIAL).section("anova"))
    model = reta.lm(BLOCKS, TRIAL[:45])
    said = str(model.section("anova"))
    assert "Type II tests" in said
    assert all(f"{value:.2f}" in said for value in model.anova(type=2)["sum_sq"])


def test_a_joint_test_does_not_depend_on_the_origin_of_the_dose():
    moved = TRIAL[:45].with_columns(pl.col("dose") - 50)
    first, second = (reta.lm(QUADRATIC, each) for each in (TRIAL[:45], moved))
    for errors in ({}, {"vcov": "HC1"}):
        tests = [each.anova(type=2, joint=True, **errors)["f"][:-1] for each in (first, second)]
        np.testing.assert_allclose(*tests, rtol=1e-9)
    nested = reta.anova(first.update("y ~ factor(block) + variety + dose + I(dose^2)"), first)
    assert first.anova(type=2, joint=True)["f"][3] == pytest.approx(nested["f"][1])


def test_robust_errors_and_the_level_reach_every_sentence_and_table(tmp_path):
    model = reta.lm("z ~ stand", TRIAL)
    report = model.report(tmp_path / "a.md", cluster="farm", level=0.9)
    t = model.summary(cluster="farm")["t"][1]
    coefficient, test = (row for row in rows(report) if row[0] == "stand")
    assert float(coefficient[3]) == pytest.approx(t, rel=1e-3)
    assert float(test[2]) == pytest.approx(t * t, rel=1e-3)
    said = text_of(report)
    assert "At the 10% level" in said and "F(1, 11)" in said and "90% confidence" in said
    assert "F(1, 46)" not in said and "95%" not in said


def test_the_band_and_the_prediction_take_the_robust_errors():
    model, at = reta.lm("z ~ stand", TRIAL), TRIAL["stand"].min()
    wanted = model.test(f"(Intercept) + {at} * stand = 0", cluster="farm").table
    found = model.prediction_table({"stand": at}, "confidence", cluster="farm").table
    ends = [wanted["lwr"][-1], wanted["upr"][-1]]
    assert [found["lwr"][0], found["upr"][0]] == pytest.approx(ends)
    with offscreen():
        (axes,) = model.plot_fit(cluster="farm").axes
    paths = [path.vertices for each in axes.collections for path in each.get_paths()]
    heights = np.concatenate([v[np.isclose(v[:, 0], at), 1] for v in paths])
    assert [heights.min(), heights.max()] == pytest.approx(ends)
    with pytest.raises(reta.ModelError, match="no robust form"):
        model.plot_fit(interval="both", vcov="HC3")


def test_a_comparison_takes_the_options_of_its_table_and_of_its_report(tmp_path):
    models = [reta.lm(formula, TRIAL) for formula in ("y ~ stand", "y ~ stand + variety")]
    comparison = reta.compare(*models, intervals=True, labels={"stand": "Plants"})
    found = sections(comparison.report(tmp_path / "a.md", vcov="HC1", means="variety"))
    assert all(each in found["Coefficients"] for each in ("95% CI", "Plants", "HC1"))
    assert all("HC1" in found[key] for key in ("Analysis of variance", "Comparison of means"))


def figures(text):
    """The numbers with a decimal point in `text`, each with half a unit of its last place."""
    found = re.findall(r"(?<![\w.])(\d+\.(\d+))(?:e([-+]\d+))?", text)
    return [(float(f"{n}e{e or 0}"), 0.5 * 10.0 ** (int(e or 0) - len(d))) for n, d, e in found]


def missing(report, printed):
    """The numbers in the report's tables that a script did not print, sums of squares apart."""
    found, lost, title = figures(printed), [], ""
    for element in page(report):
        title = element.text if element.tag == "h2" else title
        if element.tag != "table" or title == "Assumptions":
            continue
        for name, *cells in zip(
            *([c.text_content() for c in row] for row in element.iter("tr")), strict=True
        ):
            is_extra = re.search("(?i)sq", name) or (title, name) == ("Calibration", "Std. error")
            for value, half in [] if is_extra else figures(" ".join(cells).replace("< 0.0001", "")):
                if not any(abs(value - other) <= 1.001 * (half + own) for other, own in found):
                    lost.append((title, name, value))
    return lost


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folders = {name: tmp_path_factory.mktemp("analysis") for name in CASES}
    return {n: reported(n, folder, sections="default,code")[1] for n, folder in folders.items()}


@pytest.mark.parametrize("name", CASES)
def test_the_python_prints_the_reports_tables(reports, name):
    code = re.sub(r"(?ms)^print\(model\w*\.check.*", "", running.scripts(reports[name])["python"])
    printed = io.StringIO()
    with contextlib.chdir(reports[name].parent), contextlib.redirect_stdout(printed):
        exec(code, {})
    assert missing(reports[name], printed.getvalue()) == []


def test_the_r_prints_the_reports_estimates_and_tests(reports):
    if not running.has_r("emmeans", "multcomp", "multcompView", "car", "sandwich", "lmtest"):
        pytest.skip("R or one of its packages is not installed")
    running.run_r(list(reports.values()))
    for name, report in reports.items():
        running.from_r(report)
        printed = report.with_name("printed.txt").read_text("utf-8")
        assert (name, missing(report, printed)) == (name, [])
