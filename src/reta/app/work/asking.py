"""The questions that a person puts to a model: a prediction, a test, means, the calculation."""

import warnings
from contextlib import suppress
from datetime import date
from typing import Any

import reta
from reta.app.choice import mentioned
from reta.app.limits import PageError
from reta.app.work.analysis import PageAnalysis
from reta.app.work.wording import for_the_page, markup, typed_number
from reta.messages import ModelError, RetaError, RetaWarning, _, number

Values = dict[str, Any]
_LEVELS = {"90": 0.90, "95": 0.95, "99": 0.99}
_ALTERNATIVES = ("two.sided", "less", "greater")
_TESTS = ("tukey", "scott-knott", "dunnett", "holm", "bonferroni", "none")
_MOST_OPTIONS = 500


def _level(analysis: PageAnalysis) -> float:
    return _LEVELS.get(analysis.given.asked.get("level", ""), 0.95)


def _one_of(analysis: PageAnalysis, name: str, options: Any, usual: Any = None) -> Any:
    """Only what the page offered goes on to the library."""
    value = analysis.given.asked.get(name)
    return value if value in options else usual


def _levels(analysis: PageAnalysis, name: str) -> dict[str, Any]:
    """Each category by the way it is written."""
    values = analysis.data.frame[name].drop_nulls().unique().sort().head(_MOST_OPTIONS)
    return {
        number(value, 15) if isinstance(value, float) else str(value): value for value in values
    }


def _inputs(analysis: PageAnalysis) -> list[str]:
    weights = mentioned(analysis.choice.weights, analysis.columns)
    return list(dict.fromkeys([*analysis.predictors, *weights]))


def point(analysis: PageAnalysis) -> dict[str, Any] | None:
    """The values typed for a prediction, or None until there is one for each predictor."""
    typed = {name: analysis.given.asked.get(f"at:{name}", "").strip() for name in _inputs(analysis)}
    if not all(typed.values()):
        return None
    values: dict[str, Any] = {}
    for name, text in typed.items():
        if name in analysis.factors:
            values[name] = _levels(analysis, name).get(text, text)
        elif analysis.is_date(name):
            try:
                values[name] = date.fromisoformat(text)
            except ValueError:
                raise PageError(_("Choose a date."), f"at:{name}") from None
        else:
            values[name] = typed_number(text, f"at:{name}")
    return values


def _field(analysis: PageAnalysis, name: str) -> Values:
    if name in analysis.factors:
        return {"name": name, "levels": list(_levels(analysis, name))}
    field: Values = {"name": name, "is_date": analysis.is_date(name)}
    if not analysis.table.sums and name in analysis.data.numbers:
        column: Any = analysis.data.frame[name]
        field["range"] = [number(end, 6) for end in (column.min(), column.max())]
    return field


def predict(analysis: PageAnalysis, found: Values, _narrow: bool) -> None:
    model, level = analysis.model, _level(analysis)
    found["is_classical"] = bool(analysis.errors)
    found["fields"] = [_field(analysis, name) for name in _inputs(analysis)]
    if (at := point(analysis)) is None:
        return
    options = {**analysis.words, "weights": analysis.choice.weights or None}
    if model.formula.startswith("log("):
        options["back"] = "median"
    with warnings.catch_warnings(record=True) as cautions:
        warnings.simplefilter("always", RetaWarning)
        try:
            tables = [
                model.prediction_table(at, kind, level, **options)
                for kind in ("prediction", "confidence")
            ]
        except ModelError:  # some models have no interval
            tables = [model.prediction_table(at, **options)]
    said = (for_the_page(each.message) for each in cautions if each.category is RetaWarning)
    found["answers"], found["cautions"] = list(map(markup, tables)), list(dict.fromkeys(said))


def hypothesis(analysis: PageAnalysis) -> dict[str, Any]:
    """The `test` and `alternative` that were asked for, if any were."""
    if (name := _one_of(analysis, "coefficient", list(analysis.model.coef.keys()))) is None:
        return {}
    value = typed_number(analysis.given.asked.get("null", "0"), "null")
    alternative = _one_of(analysis, "alternative", _ALTERNATIVES)
    return {"test": f"{name} = {value:.15g}", "alternative": alternative}


def test(analysis: PageAnalysis, found: Values, _narrow: bool) -> None:
    model, level = analysis.model, _level(analysis)
    found["coefficients"] = list(model.coef.keys())
    found["intervals"] = markup(model.confint(level, **analysis.errors))
    if asked := hypothesis(analysis):
        found["answer"] = markup(
            model.test(asked.pop("test"), level=level, **asked, **analysis.errors)
        )


def comparison_of_means(analysis: PageAnalysis) -> dict[str, Any]:
    of = _one_of(analysis, "of", analysis.treatments, analysis.treatments[-1])  # blocks come first
    by = _one_of(analysis, "by", [name for name in analysis.treatments if name != of])
    test, levels = _one_of(analysis, "method", _TESTS, "tukey"), _levels(analysis, of)
    control = levels[_one_of(analysis, "control", levels, next(iter(levels)))]
    return {"of": of, "by": by, "test": test, "control": control if test == "dunnett" else None}


def means(analysis: PageAnalysis, found: Values, narrow: bool) -> None:
    if not analysis.treatments:
        return
    model, asked = analysis.model, comparison_of_means(analysis)
    levels = _levels(analysis, asked["of"])
    shared: dict[str, Any] = {"level": _level(analysis), **analysis.words, **analysis.errors}
    found |= {"asked": asked, "levels": list(levels)}
    result = model.means(**asked, **shared)
    found["answer"], found["pairs"] = markup(result, narrow), ""
    if len(result.pairs):
        found["pairs"] = markup(result.comparisons())
    if asked["of"] in analysis.data.numbers:
        with suppress(ModelError):
            found["trend"] = markup(model.trend(asked["of"], asked["by"], **shared), narrow)
    quantities = [name for name in analysis.predictors if name not in analysis.factors]
    if len(quantities) == 1 and ("*" in model.formula or ":" in model.formula):
        with suppress(ModelError):
            found["slopes"] = markup(model.slopes(quantities[0], asked["of"], **shared), narrow)


def by_hand(analysis: PageAnalysis, found: Values, _narrow: bool) -> None:
    """With the test and the prediction that were asked for on their own screens."""
    level = _level(analysis)
    try:
        steps = analysis.model.by_hand(at=point(analysis), level=level, **hypothesis(analysis))
    except RetaError:  # their own screens say what is wrong with them
        steps = analysis.model.by_hand(level=level)
    found["answer"], found["is_classical"] = markup(steps), bool(analysis.errors)


def for_report(analysis: PageAnalysis) -> dict[str, Any]:
    """The prediction and the comparison of means that were made on the page, as its options."""
    options: dict[str, Any] = {"level": _level(analysis), **analysis.reporting}
    with suppress(RetaError):  # what failed on its own screen must not cost the report
        if at := point(analysis):
            analysis.model.predict(at)
            options["at"] = at
    if analysis.treatments and "of" in analysis.given.asked:
        options["means"] = {
            key: v for key, v in comparison_of_means(analysis).items() if v is not None
        }
    return options


def compared(analysis: PageAnalysis) -> Any:
    models = analysis.earlier().model, analysis.model
    return reta.compare(*models, names=[_("Before"), _("Now")], **analysis.errors)
