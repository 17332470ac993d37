"""The questions that a sheet can ask: their names, their order and their words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from reta.assignment.drawing import StudentData
from reta.data.collation import folded
from reta.document import Text, fill
from reta.document.maths import num, row, sym
from reta.equation.labels import ColumnLabels
from reta.fit import Fit
from reta.formula.syntax import columns_of
from reta.inference.hypotheses.restrictions import restrictions_of
from reta.inference.hypotheses.t_test import SIGNS
from reta.messages import ModelError, _, listing
from reta.prose.by_hand.decisions import percent
from reta.prose.by_hand.prediction import new_points
from reta.prose.by_hand.quantities import Quantities
from reta.prose.by_hand.questions import Questions
from reta.prose.by_hand.significance import left_side

# Each question, in the order of a sheet, with its name in Portuguese.
QUESTIONS = {
    "plot": "grafico",
    "line": "reta",
    "interpretation": "interpretacao",
    "residuals": "residuos",
    "variation": "variacao",
    "correlation": "correlacao",
    "errors": "erros",
    "tests": "testes",
    "intervals": "intervalos",
    "anova": "anova",
    "prediction": "predicao",
}
_USUAL = ("plot", "line", "interpretation", "variation", "tests", "prediction")


@dataclass(frozen=True)
class Exercise:
    """What every sheet of a class has in common."""

    names: tuple[str, ...]
    details: Questions
    title: str
    labels: ColumnLabels

    def details_for(self, data: StudentData) -> Questions:
        """With the student's own point, unless the lecturer chose one for all."""
        if "prediction" in self.names and self.details.at is None:
            return replace(self.details, at=data.point)
        return self.details


def question_names(asked: str | Sequence[str] | None, details: Questions, fit: Fit) -> list[str]:
    """The questions in order. A hypothesis or a point brings its question with it."""
    possible = [name for name in QUESTIONS if _applies(name, fit)]
    words = re.findall(r"[^\s,;]+", asked) if isinstance(asked, str) else asked
    chosen = set(_USUAL) if words is None else set()
    for word in words or ():
        key = folded(str(word))
        found = [name for name in possible if key in (name, QUESTIONS[name], "all", "todas")]
        if not found:
            message = _('"{name}" is not a question for this model. The questions are {names}.')
            raise ModelError(message.format(name=word, names=listing(possible, 20)))
        chosen.update(found)
    if details.hypotheses:
        chosen.add("tests")
    if details.at is not None:
        chosen.add("prediction")
    if not chosen:
        raise ModelError(
            _("Choose at least one question: {names}.").format(names=listing(possible, 20))
        )
    return [name for name in possible if name in chosen]


def is_line(fit: Fit) -> bool:
    return fit.formula.intercept and len(fit.design.names) == 2


def _applies(name: str, fit: Fit) -> bool:
    if name == "plot":
        return len(columns_of(*fit.formula.predictors)) == 1
    return name != "correlation" or is_line(fit)


def wording(name: str, exercise: Exercise, data: StudentData) -> Text:
    fit, details = data.fit, exercise.details_for(data)
    values: dict[str, Any] = {
        "y": exercise.labels.name(fit.formula.response, with_unit=False),
        "level": percent(details.level),
        "alpha": percent(1 - details.level),
        "r": sym("r"),
        "r2": sym("R") ** 2,
    }
    claims = [part for each in details.hypotheses for part in ("; ", _claim(fit, each))][1:]
    if name == "prediction":
        points = new_points(fit, list(range(len(fit.design.names))), details.at)
        values["point"] = "; ".join(point.label for point in points)
    return fill(_sentences(bool(claims))[name], claims=claims, **values)


def _claim(fit: Fit, hypothesis: str) -> Text:
    """In the model's own symbols: x = 1 would read as a value of x, and not of its slope."""
    found, figures = restrictions_of(fit, [hypothesis], None).upright(), Quantities(fit)
    relation = "=" if found.alternative == "two.sided" else SIGNS[found.alternative]
    pairs = zip(found.combination.matrix, np.ravel(found.combination.offset).tolist(), strict=True)
    claims: list[Text] = [
        row(left_side(figures, own), relation, num(-value, 15)) for own, value in pairs
    ]
    return reduce(lambda items, last: fill(_("{items} and {last}"), items=items, last=last), claims)


def _sentences(has_claims: bool) -> Mapping[str, str]:
    tests = _(
        "Test whether each coefficient is zero, at the {alpha} significance level. State the"
        " hypotheses, the statistic, the critical value and the decision."
    )
    if has_claims:
        tests = _(
            "Test at the {alpha} significance level: {claims}. State the hypotheses, the statistic,"
            " the critical value and the decision."
        )
    return {
        "plot": _("Plot the data, and say what relation they suggest."),
        "line": _("Estimate the coefficients by least squares, and write the fitted equation."),
        "interpretation": _("Say what each coefficient means in terms of the variables."),
        "residuals": _("Find the fitted values, the residuals and their sum of squares."),
        "variation": _(
            "Split the total sum of squares into the model's and the residuals'. Find the residual"
            " standard deviation and {r2}."
        ),
        "correlation": _(
            "Find the correlation coefficient, {r}, and test whether the correlation is zero, at"
            " the {alpha} significance level."
        ),
        "errors": _("Find the standard error of each coefficient."),
        "tests": tests,
        "intervals": _("Find the {level} confidence interval of each coefficient."),
        "anova": _(
            "Draw up the analysis of variance table, and do its F test at the {alpha} significance"
            " level."
        ),
        "prediction": _(
            "Predict {y} at {point}. Give the {level} confidence interval for the mean, and the"
            " {level} prediction interval for a new observation."
        ),
    }
