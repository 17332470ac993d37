"""Models side by side, as a paper prints them."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

import polars as pl

from reta.data.columns import Floats
from reta.document import Document, Table, f_name, fixed
from reta.estimate import Estimate
from reta.inference.adjustment import crude_fits, standardized, term_test
from reta.inference.coefficients import Estimates, estimates
from reta.inference.curves.curve import CurveFit
from reta.inference.goodness import Goodness
from reta.inference.hypotheses.nested import pairing
from reta.messages import ModelError, _, localized, number, pgettext
from reta.tables.errors import errors_of, sandwich_if_asked
from reta.tables.result import Result
from reta.tables.rtext import stars
from reta.tables.summary import Errors
from reta.tables.table_options import TableOptions
from reta.tables.term_rows import REFERENCE, RowNames, TermRow, plain_rows

_PLAIN = TableOptions()


class Compared(Protocol):
    """What the table needs of a model of any kind."""

    @property
    def typed(self) -> Estimate: ...
    @property
    def curve(self) -> CurveFit | None: ...
    @property
    def estimates(self) -> Estimates: ...
    @property
    def goodness(self) -> Goodness: ...
    @property
    def sigma(self) -> float: ...
    @property
    def label(self) -> str: ...
    def plain(self, question: str) -> Estimate: ...
    def information(self, penalty: float) -> float: ...


Kind = TypeVar("Kind", bound=Compared)


@dataclass(frozen=True)
class _Fitted:
    """One model's numbers. Every crude fit shares the table's first column."""

    column: str
    model: Estimate
    estimates: Estimates
    level: float
    kind: Compared | None = None  # a crude fit has none
    standardized: Floats | None = None

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        return self.estimates.interval(self.level)


@dataclass
class _Line:
    """A line of the table, and what each column has on it."""

    name: str
    cells: dict[str, tuple[_Fitted, TermRow]] = field(default_factory=dict)


class ModelTable(Result, Generic[Kind]):
    """Models side by side.

    `table` has a row for each coefficient of each model, and `measures` one for each model.
    `is_comparable` says that all share their response, rows and weights. If not, AIC and BIC would
    mislead, and are left out.
    """

    def __init__(
        self,
        kinds: Sequence[Kind],
        names: Sequence[str],
        errors: Sequence[Errors | None],
        error_options: dict[str, Any],
        options: TableOptions = _PLAIN,
    ) -> None:
        self.kinds, self.names, self.errors = list(kinds), list(names), errors
        self.error_options, self.options = error_options, options
        self._errors = [error_options.get(name) for name in ("vcov", "cluster", "lags")]
        self._row_names = RowNames.of([kind.typed for kind in kinds], options)
        self._fitted = self._crude() if options.crude else []
        for name, kind, own in zip(names, kinds, errors, strict=True):
            scaled = standardized(_centred(kind, "standardized")) if options.standardized else None
            found = kind.estimates if own is None else own.estimates
            self._fitted.append(_Fitted(name, kind.typed, found, options.level, kind, scaled))
        first, *others = (kind.typed for kind in kinds)
        self.is_comparable = not any(pairing(first, other).mismatch for other in others)

    def _crude(self) -> list[_Fitted]:
        if "crude" in self.names:
            raise ModelError(_('With crude=True, no model can be named "crude".'))
        found = []
        for each in crude_fits(_centred(self.kinds[-1], "crude").with_rows()):
            own = (
                errors_of(each, *self._errors).estimates if self.error_options else estimates(each)
            )
            found.append(_Fitted("crude", each, own, self.options.level))
        return found

    @cached_property
    def table(self) -> pl.DataFrame:
        frames = []
        for each in self._fitted:
            own = each.estimates
            columns = {"estimate": own.estimate, "se": own.se, "t": own.t, "p": own.p}
            if self.options.intervals:
                columns["lwr"], columns["upr"] = each.interval
            if each.standardized is not None:
                columns["standardized"] = each.standardized
            words = {"model": [each.column] * len(own.names), "term": own.names}
            frame = pl.DataFrame(words | columns, schema_overrides=dict.fromkeys(words, pl.String))
            frames.append(frame if each.kind else frame[1:])
        return pl.concat(frames, how="diagonal")

    @cached_property
    def measures(self) -> pl.DataFrame:
        rows = []
        for name, kind, errors in zip(self.names, self.kinds, self.errors, strict=True):
            whole, nobs = kind.goodness, kind.typed.nobs
            rows.append(
                {
                    "model": name,
                    "formula": kind.label,
                    "nobs": nobs,
                    "r_squared": whole.r_squared,
                    "adj_r_squared": whole.adj_r_squared,
                    "sigma": kind.sigma,
                    "f": (errors or whole).f_statistic,
                    "p": (errors or whole).p_value,
                    "aic": kind.information(2) if self.is_comparable else None,
                    "bic": kind.information(math.log(nobs)) if self.is_comparable else None,
                }
            )
        return pl.DataFrame(rows, schema_overrides=dict.fromkeys(["aic", "bic"], pl.Float64))

    def document(self) -> Document:
        columns = [*dict.fromkeys(each.column for each in self._fitted)]
        header = {column: self._header(column) for column in columns}

        def row(name: str, cells: dict[str, list[str]]) -> list[str]:
            filled = ([*cells.get(c, ()), "", "", ""][: len(header[c])] for c in columns)
            return [name, *(cell for each in filled for cell in each)]

        def of_models(name: str, values: Sequence[str]) -> list[str]:
            return row(name, {c: [value] for c, value in zip(self.names, values, strict=True)})

        rows = [of_models(_("Response"), [*map(self._response, self.kinds)])]
        if any(kind.label != str(kind.typed.formula) for kind in self.kinds):
            rows.append(of_models(_("Model"), [kind.label for kind in self.kinds]))
        for line in self._lines():
            above, below = self._cells(line)
            rows += [row(line.name, above), *([row("", below)] if below else [])]
        closing = [*self._absorbed_rows(), *self._measure_rows()]
        rows += [of_models(name, values) for name, *values in closing]
        titles = row("", header)
        return Document([Table(titles, rows, "l".ljust(len(titles), "c"), note=self._note())])

    def _header(self, column: str) -> list[str]:
        options, name = self.options, column
        is_crude = options.crude and column == "crude"
        if is_crude:
            name = pgettext("estimate", "Crude")
        elif self.names == ["(1)"] and options.given:
            name = pgettext("estimate", "Adjusted") if options.crude else _("Estimate")
        header = [name]
        if options.intervals:
            percent = number(100 * options.level, 6)
            header = [_("{name} ({percent}% CI)").format(name=name, percent=percent), "p"]
        return [*header, "β"] if options.standardized and not is_crude else header

    def _response(self, kind: Kind) -> str:
        formula = kind.typed.formula
        if self.options.given:
            return self._row_names.labels.name(formula.response)
        return formula.response_name

    def _lines(self) -> list[_Line]:
        """The models' terms in the order they first appear, and each term's lines together."""
        terms: dict[Hashable, dict[Hashable, _Line]] = {"(Intercept)": {}}
        for each in sorted(self._fitted, key=lambda each: each.kind is None):
            rows = plain_rows(each.estimates.names)
            if self.options.given and not (each.kind and each.kind.curve):
                rows = [*self._row_names.rows(each.model.design)]
            for row in rows if each.kind else rows[1:]:
                line = terms.setdefault(row.term, {}).setdefault(row.key, _Line(row.name))
                line.cells[each.column] = each, row
        return [line for lines in terms.values() for line in lines.values()]

    def _cells(self, line: _Line) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """Each column's cells on a line, and on a second one for the standard errors."""
        above: dict[str, list[str]] = {}
        below: dict[str, list[str]] = {}
        numbers = {}
        for column, (each, row) in line.cells.items():
            if row.folded is not None:
                above[column] = self._folded(each, row.folded)
            elif row.column == REFERENCE:
                above[column] = [pgettext("level", "Reference")]
            elif row.column is not None:
                numbers[column] = each, row.column
        sizes = [(e.estimates.estimate[at], e.estimates.se[at]) for e, at in numbers.values()]
        write = _writer([value for pair in sizes for value in pair])
        if self.options.given:
            with_limits = numbers.values() if self.options.intervals else ()
            limits = [end[at] for each, at in with_limits for end in each.interval]
            write = _paper_writer([se for _estimate, se in sizes], limits, write)
        for column, (each, at) in numbers.items():
            value, se, p = each.estimates.estimate[at], each.estimates.se[at], each.estimates.p[at]
            if not self.options.intervals:
                above[column] = [write(value) + _stars(p)]
                below[column] = ["" if math.isnan(value) else f"({write(se)})"]
            elif math.isnan(se):
                above[column] = [write(value), ""]
            else:
                low, high = (write(end[at]) for end in each.interval)
                text = _("{estimate} ({low}, {high})")
                above[column] = [text.format(estimate=write(value), low=low, high=high), _p(p)]
            if each.standardized is not None and not math.isnan(each.standardized[at]):
                above[column].append(_minus(fixed(each.standardized[at], 2)))
        return above, below

    def _folded(self, each: _Fitted, place: int) -> list[str]:
        model = each.kind.plain("fold") if each.kind else each.model
        sandwich = sandwich_if_asked(model, *self._errors)[0]
        if (test := term_test(model, place, sandwich)) is None:
            return [pgettext("a term in a model", "Included")]
        text = f"{f_name(test.df, round(test.df_residual))} = {fixed(test.f, 2)}"
        return [text, _p(test.p)] if self.options.intervals else [text + _stars(test.p)]

    def _absorbed_rows(self) -> list[list[str]]:
        """A line for each absorbed factor, which has no coefficient to show that it is there."""
        names = [[*map(self._row_names.labels.name, k.typed.formula.absorbed)] for k in self.kinds]
        included, title = pgettext("a term in a model", "Included"), _("{name} (fixed effects)")
        return [
            [title.format(name=name), *(included if name in own else "" for own in names)]
            for name in dict.fromkeys(name for own in names for name in own)
        ]

    def _measure_rows(self) -> list[list[str]]:
        measures, has_stars = self.measures, not self.options.intervals
        tests = zip(measures["f"], measures["p"], strict=True)
        rows = [
            [
                _("Observations") if self.options.given else pgettext("table of models", "Rows"),
                *map(str, measures["nobs"]),
            ],
            ["R²", *(fixed(value, 3) for value in measures["r_squared"])],
            [_("Adjusted R²"), *(fixed(value, 3) for value in measures["adj_r_squared"])],
            [
                pgettext("table of models", "Residual std. error"),
                *map(_writer(measures["sigma"].to_list()), measures["sigma"]),
            ],
        ]
        if has_stars:
            rows.append(
                ["F", *("" if math.isnan(f) else fixed(f, 2) + _stars(p) for f, p in tests)]
            )
        for name in ("aic", "bic") if self.is_comparable else ():
            rows.append([name.upper(), *(fixed(value, 1) for value in measures[name])])
        return rows

    def _note(self) -> str:
        options = self.options
        notes = [_("Standard errors in parentheses. * p < 0.05; ** p < 0.01; *** p < 0.001.")]
        if options.intervals:
            notes = [_("CI: confidence interval.")]
        if options.crude and len(self.names) == 1:
            notes.append(_("Crude: each predictor alone, on the same observations."))
        elif options.crude:
            message = _("Crude: each predictor of model {name} alone, on the same observations.")
            notes.append(message.format(name=self.names[-1]))
        if options.standardized:
            message = _(
                "β: the coefficient times the standard deviation of its term, over that of the"
                " response."
            )
            notes.append(message)
        if options.folded:
            notes.append(_("F tests all of a term's coefficients at once, given the other terms."))
        terms = (term for kind in self.kinds for term in kind.typed.formula.terms)
        if options.crude and any(len(term) > 1 for term in terms):
            message = _(
                "The adjusted coefficient of a predictor in an interaction holds only where its"
                " partner is coded as zero."
            )
            notes.append(message)
        if not options.intervals and self._absorbed_rows():
            notes.append(_("R² counts the fixed effects, and F tests the listed terms only."))
        labels = [errors.label for errors in self.errors if errors]
        if len(set(labels)) > 1:
            labels = [f"{name}: {label}" for name, label in zip(self.names, labels, strict=True)]
        notes += dict.fromkeys(labels)
        return " ".join(notes if self.is_comparable else [*notes, incomparable()])


def _centred(kind: Compared, option: str) -> Estimate:
    model = kind.plain(option)
    if not model.formula.intercept:
        message = _("{option} needs a model with an intercept, and {formula} has none.")
        raise ModelError(message.format(option=option, formula=model.formula))
    return model


def _p(p: float) -> str:
    if math.isnan(p):
        return ""
    return localized("<\N{NO-BREAK SPACE}0.001" if p < 0.001 else f"{p:.3f}")


def _minus(text: str) -> str:
    return text.replace("-", "−")


def _paper_writer(
    errors: Sequence[float], limits: Sequence[float], usual: Callable[[float], str]
) -> Callable[[float], str]:
    """To the second digit of the least error, or further if a limit would round to zero."""
    least = min((se for se in errors if 0 < se < math.inf), default=0)
    if least <= 1e-6:
        return lambda value: _minus(usual(value))
    first = max(1 - math.floor(math.log10(least)), 0)
    enough = (n for n in (first, first + 1) if all(round(end, n) for end in limits))
    places = next(enough, first + 2)
    return lambda value: _minus(fixed(value, places))


def _stars(p: float) -> str:
    return stars(p).strip(".")


def _writer(values: Sequence[float]) -> Callable[[float], str]:
    """Three decimals, or as many as give the smallest value two significant digits."""
    least = min((abs(value) for value in values if 0 < abs(value) < math.inf), default=1.0)
    largest = max((abs(value) for value in values if abs(value) < math.inf), default=1.0)
    size = math.floor(math.log10(max(least, largest / 1e4) or 1))
    if size < -6:
        return lambda value: number(value, 3)
    return lambda value: fixed(value, max(1 - size, min(3, max(3 - size, 0))))


def incomparable() -> str:
    return _(
        "The models differ in their response, rows or weights, so their measures of fit cannot be"
        " compared, and AIC and BIC are left out."
    )
