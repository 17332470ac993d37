"""What each screen about a model shows. Every sentence and number is the library's."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import reta
from reta.app.work import asking
from reta.app.work.analysis import PageAnalysis
from reta.app.work.figure import fit_figure
from reta.app.work.overview import shown_questions
from reta.app.work.wording import markup, page_error
from reta.messages import ModelError, RetaError, number, quoted

Values = dict[str, Any]
_MOST_CODES = 20
_MOST_INFLUENTIAL = 5
_MOST_RANKED_ROWS = 100_000


def controls(analysis: PageAnalysis) -> Values:
    return {
        "choice": analysis.choice,
        "formula": analysis.formula,
        "columns": analysis.columns,
        "numbers": analysis.numbers,
        "codes": [name for name in analysis.choice.x if _may_be_codes(analysis, name)],
        "weights": _weights(analysis),
        "questions": [] if analysis.table.sums else shown_questions(analysis),
        "fitted": False,
    }


def _may_be_codes(analysis: PageAnalysis, name: str) -> bool:
    """Whether a column of numbers was marked as categories, or repeats a few values as they do."""
    if analysis.table.sums or analysis.choice.formula or name not in analysis.data.numbers:
        return False
    most = min(_MOST_CODES, analysis.data.frame.height // 3)
    return name in analysis.table.categories or analysis.data.count_of_levels(name) <= most


def _weights(analysis: PageAnalysis) -> list[str]:
    """A column that is not in the model, or the inverse of a predictor or of its square."""
    choice, offered = analysis.choice, list[str]()
    for name in analysis.numbers:
        if name in choice.x:
            offered += [f"1/{quoted(name)}", f"1/{quoted(name)}^2"]
        elif name not in (choice.y, choice.block):
            offered.append(quoted(name))
    return list(dict.fromkeys(filter(None, [*offered, choice.weights])))


def screen(analysis: PageAnalysis, view: str, narrow: bool) -> Values:
    """A refusal comes back as `error`, with the controls that can mend it."""
    found = controls(analysis)
    if not analysis.formula:
        return found
    try:
        model = analysis.model
        used = [analysis.response, *analysis.predictors]
        found |= {
            "fitted": True,
            "questions": [each for each in found["questions"] if each["column"] in used],
            "treatments": analysis.treatments,
            "is_simple": len(analysis.predictors) == 1 and not analysis.factors,
            "is_curve": isinstance(model, reta.Curve),
            "is_line": len(model.coef) == 2 and not isinstance(model, reta.Curve),
        }
        if analysis.choice.formula:  # the library has spelled out its dot and its names
            coded = analysis.table.categories
            near = analysis.choice.following(
                model.formula, analysis.columns, analysis.numbers, coded
            )
            found["choice"] = replace(near, formula=analysis.choice.formula)
        _VIEWS[view](analysis, found, narrow)
    except RetaError as error:
        found["error"] = page_error(error, "view" if found["fitted"] else "")
    return found


def _sections(analysis: PageAnalysis, *names: str) -> Values:
    """Those that this kind of model has."""
    found = {}
    for name in names:
        with suppress(ModelError):
            if (document := analysis.section(name)).blocks:
                found[name] = markup(document)
    return found


def _result(analysis: PageAnalysis, found: Values, _narrow: bool) -> None:
    model = analysis.model
    found["printout"] = str(model.summary(**analysis.errors))  # first, as it may refuse the errors
    found["sections"] = _sections(analysis, "finding", "equation", "coefficients", "anova", "rows")
    with suppress(ModelError):
        found["printout"] += f"\n\n{model.anova()}"
    if analysis.choice.before:
        with suppress(RetaError):  # the table may have changed since
            found["comparison"] = _comparison(analysis)


def _comparison(analysis: PageAnalysis) -> Values:
    table = asking.compared(analysis)
    earlier, now = table.models
    found = {"formula": earlier.formula, "count": earlier.nobs, "table": markup(table), "test": ""}
    with suppress(RetaError):  # only nested models of the same rows have one
        if earlier.df_residual != now.df_residual and not analysis.errors:
            found["test"] = markup(earlier.anova(now))
    return found


def _check(analysis: PageAnalysis, found: Values, _narrow: bool) -> None:
    check, choice = analysis.model.check(), analysis.choice
    found["influential"] = []
    with suppress(ModelError):
        if analysis.model.nobs <= _MOST_RANKED_ROWS:
            rows = analysis.model.influence().select("row", "cooks").fill_nan(None).drop_nulls()
            most = rows.sort("cooks", descending=True).head(_MOST_INFLUENTIAL).iter_rows()
            found["influential"] = [(str(row), number(cooks, 2)) for row, cooks in most]
    found["check"], found["height"] = markup(check), analysis.data.frame.height
    found["suggestions"] = [(each, choice.then(formula=each)) for each in check.suggestions]
    calls = {'vcov="HC3"': "HC3", 'vcov="NW"': "NW"}
    calls |= {f'cluster="{quoted(name)}"': f"cluster:{name}" for name in analysis.columns}
    advice = "" if found["is_curve"] else found["check"].striptags()
    found["advised"] = [errors for call, errors in calls.items() if call in advice]


def _line(analysis: PageAnalysis, found: Values, _narrow: bool) -> None:
    found["sections"] = _sections(analysis, "line")


def _report(analysis: PageAnalysis, found: Values, _narrow: bool) -> None:
    found["scripts"] = {}
    for language in ("python", "r"):
        with suppress(ModelError):
            found["scripts"][language] = analysis.model.script(
                language, **asking.for_report(analysis)
            )


_VIEWS: dict[str, Callable[[PageAnalysis, Values, bool], None]] = {
    "result": _result,
    "check": _check,
    "predict": asking.predict,
    "test": asking.test,
    "means": asking.means,
    "hand": asking.by_hand,
    "line": _line,
    "report": _report,
}


def part(analysis: PageAnalysis, name: str, narrow: bool) -> Values:
    """What takes long enough to follow the rest of its screen."""
    model, choice = analysis.model, analysis.choice
    found: Values = {"choice": choice, "markup": ""}
    if name == "figure":
        return found | fit_figure(analysis, narrow)
    if name == "verdict":
        with suppress(ModelError):
            found["markup"] = markup(analysis.section("verdict"))
            suggested = model.check().suggestions[:1]
            found["suggestions"] = [(each, choice.then(formula=each)) for each in suggested]
    elif name == "residuals":
        found["markup"] = markup(analysis.section("panels"), narrow)
    elif name == "forms":
        formula = " ~ ".join(map(quoted, [analysis.response, *analysis.predictors]))
        forms = reta.compare_forms(formula, analysis.data.frame, **analysis.fitting)
        found["markup"] = markup(forms, narrow)
    else:
        for dose in analysis.predictors:
            if re.search(rf"I\({re.escape(quoted(dose))}\^2\)", model.formula):
                with suppress(ModelError):
                    found["markup"] += markup(
                        model.optimum(dose, **analysis.words, **analysis.errors), narrow
                    )
    return found
