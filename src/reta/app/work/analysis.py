"""From a table and a choice to the library's model."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

import reta
from reta.app.choice import CURVES, ModelChoice, mentioned
from reta.app.limits import MOST_COEFFICIENTS, MOST_FORMULA, PageError
from reta.app.visitors import VisitorTable
from reta.app.work import tables
from reta.app.work.wording import beside
from reta.messages import _, quoted

_FACTOR = r"\b(?:as\.)?(?:factor|ordered|C)\({name}[,)]"
_DOT = re.compile(r"(?<![\w.])\.(?![\w.])")
_DEGREE = re.compile(r"\b(?:poly|ns|bs)\([^,]+, *(?:degree|df)? *=? *([0-9]+)")
_KEPT_MODELS = 2

# A screen's parts come as separate requests for one model, which is fitted once.
recent_models: dict[str, reta.Model] = {}


@dataclass
class PageAnalysis:
    """One request's table and model. Each is made only if it is asked for."""

    table: VisitorTable
    given: ModelChoice
    supply: tables.TableSupply

    @cached_property
    def data(self) -> tables.ReadTable:
        return tables.read(self.table, self.supply)

    @cached_property
    def columns(self) -> list[str]:
        return list(self.table.variables) if self.table.sums else self.data.frame.columns

    @cached_property
    def numbers(self) -> list[str]:
        """The columns that are quantities."""
        if self.table.sums:
            return self.columns
        return [name for name in self.data.numbers if name not in self.table.categories]

    @cached_property
    def choice(self) -> ModelChoice:
        """The choice as the controls show it."""
        if self.table.sums:
            return ModelChoice(self.columns[0], tuple(self.columns[1:]), asked=self.given.asked)
        given, coded = self.given, self.table.categories
        if len(given.formula) + len(given.weights) > MOST_FORMULA:
            return replace(given, y="", x=())
        out = tuple(row for row in given.out if re.fullmatch("[1-9][0-9]{0,8}", row))
        given = replace(given, out=tuple(r for r in out if int(r) <= self.data.frame.height))
        typed = given.formula.strip()
        clicked = replace(given, formula="").within(self.columns, self.numbers)
        if typed in ("", clicked.written(self.numbers, coded)):
            return clicked
        near = given.following(typed, self.columns, self.numbers, coded)
        return near if near.y else replace(near, y=clicked.y, x=clicked.x)  # it may be a slip

    @cached_property
    def formula(self) -> str:
        return self.choice.written(self.numbers, self.table.categories)

    @cached_property
    def model(self) -> reta.Model:
        if self.table.sums:
            return reta.from_sums(**self.table.sums)
        key = repr((tables.reading_key(self.table), self.formula, self.choice.form, self.fitting))
        if key not in recent_models:
            while len(recent_models) >= _KEPT_MODELS:
                del recent_models[next(iter(recent_models))]
            recent_models[key] = self._fitted()
        return recent_models[key]

    def _fitted(self) -> reta.Model:
        choice, frame = self.choice, self.data.frame
        if not self.formula:
            raise PageError(_("Choose the response and a predictor first."))
        if len(self.formula) + len(choice.weights) > MOST_FORMULA:
            message = _("The formula is over {count} characters long.")
            raise PageError(message.format(count=MOST_FORMULA), "formula")
        self._refuse_open_questions(f"{self.formula} {choice.weights}")
        self._refuse_size(sum(map(self._width, self.formula.partition("~")[2].split("+"))))
        with beside("formula" if choice.formula else ""):
            if choice.form in CURVES and not choice.formula:
                return reta.curve(self.formula, frame, choice.form, **self.fitting)
            model = reta.lm(self.formula, frame, **self.fitting)
            if _DOT.search(model.formula):  # this spells out the columns that it stands for
                model = model.update()
        self._refuse_open_questions(model.formula)  # now with the dot and every name spelled out
        self._refuse_size(len(model.coef))
        return model

    @property
    def fitting(self) -> dict[str, Any]:
        out = ", ".join(sorted(self.choice.out, key=int))
        return {"weights": self.choice.weights or None, "subset": f"-c({out})" if out else None}

    def _refuse_open_questions(self, formula: str) -> None:
        used = mentioned(formula, self.columns)
        for question in self.data.questions:
            if question.stops and question.column in used:
                raise PageError(question.text, f"question:{question.column}")

    def _width(self, term: str) -> int:
        """About how many coefficients a term will have, to refuse a huge model at once."""
        levels = (max(self.data.count_of_levels(name) - 2, 1) for name in self._factors(term))
        return math.prod([*levels, *map(int, _DEGREE.findall(term))])

    def _refuse_size(self, coefficients: int) -> None:
        if coefficients > MOST_COEFFICIENTS:
            message = _(
                "This model has over {most} coefficients, which is more than the page takes. Leave"
                " out a column that has many categories, such as a name or a code."
            )
            raise PageError(message.format(most=MOST_COEFFICIENTS))

    def _factors(self, terms: str) -> list[str]:
        return [
            name
            for name in mentioned(terms, self.columns)
            if re.search(_FACTOR.format(name=re.escape(quoted(name))), terms)
            or not (self.table.sums or name in self.data.numbers or self._is_time(name))
        ]

    def _is_time(self, name: str) -> bool:
        return self.data.frame.schema[name].is_temporal()

    def is_date(self, name: str) -> bool:
        return not self.table.sums and self.data.frame.schema[name] in (pl.Date, pl.Datetime)

    @cached_property
    def response(self) -> str:
        return next(iter(mentioned(self.model.formula.partition("~")[0], self.columns)), "")

    @cached_property
    def predictors(self) -> list[str]:
        return mentioned(self.model.formula.partition("~")[2], self.columns)

    @cached_property
    def factors(self) -> list[str]:
        return self._factors(self.model.formula.partition("~")[2])

    @cached_property
    def treatments(self) -> list[str]:
        return [name for name in self.factors if name != self.choice.block]

    @cached_property
    def words(self) -> dict[str, Any]:
        """The `labels` and `units` of the columns that the model uses."""
        used = mentioned(self.model.formula, self.columns)
        said = {"labels": self.table.labels, "units": self.table.units}
        return {key: {c: own[c] for c in used if own.get(c)} for key, own in said.items()}

    @cached_property
    def errors(self) -> dict[str, Any]:
        """The `vcov` or `cluster` that was chosen."""
        kind, _colon, column = self.choice.errors.partition(":")
        if isinstance(self.model, reta.Curve):
            return {}
        if kind == "cluster" and column in self.columns:
            return {"cluster": quoted(column)}
        return {"vcov": kind} if kind in ("HC3", "NW") else {}

    @cached_property
    def reporting(self) -> dict[str, Any]:
        """The options of the report and of each of its sections."""
        is_trial = self.choice.block and (self.treatments or self.choice.form)
        treatments = self.treatments or list(self.choice.x)
        return {**self.words, **self.errors, **({"treatment": treatments} if is_trial else {})}

    def section(self, name: str) -> Any:
        return self.model.section(name, **self.reporting)

    def earlier(self) -> "PageAnalysis":
        return PageAnalysis(self.table, ModelChoice.of(self.given.before), self.supply)
