"""Models side by side, as a paper prints them."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

import polars as pl

from reta.document import Document, Table, Text, fixed
from reta.estimate import Estimate
from reta.inference.coefficients import Estimates
from reta.inference.goodness import Goodness
from reta.inference.hypotheses.nested import pairing
from reta.messages import _, number
from reta.tables.result import Result
from reta.tables.rtext import stars
from reta.tables.summary import Errors


class Compared(Protocol):
    """What the table needs of a model of any kind."""

    @property
    def typed(self) -> Estimate: ...
    @property
    def estimates(self) -> Estimates: ...
    @property
    def goodness(self) -> Goodness: ...
    @property
    def sigma(self) -> float: ...
    @property
    def label(self) -> str: ...
    def information(self, penalty: float) -> float: ...


Kind = TypeVar("Kind", bound=Compared)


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
    ) -> None:
        self.kinds, self.names, self.errors = list(kinds), list(names), errors
        self.error_options = error_options
        self._estimates = [
            kind.estimates if own is None else own.estimates
            for kind, own in zip(kinds, errors, strict=True)
        ]
        first, *others = (kind.typed for kind in kinds)
        self.is_comparable = not any(pairing(first, other).mismatch for other in others)

    @cached_property
    def table(self) -> pl.DataFrame:
        schema = dict.fromkeys(["model", "term"], pl.String)
        numbers = dict.fromkeys(["estimate", "se", "t", "p"], pl.Float64)
        rows = [
            (name, *row)
            for name, each in zip(self.names, self._estimates, strict=True)
            for row in zip(each.names, each.estimate, each.se, each.t, each.p, strict=True)
        ]
        return pl.DataFrame(rows, {**schema, **numbers}, orient="row")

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
        responses = [kind.typed.formula.response_name for kind in self.kinds]
        rows: list[Sequence[Text]] = [[_("Response"), *responses]]
        if any(kind.label != str(kind.typed.formula) for kind in self.kinds):
            rows.append([_("Model"), *(kind.label for kind in self.kinds)])
        rows += [*self._coefficient_rows(), *self._measure_rows()]
        notes = [_("Standard errors in parentheses. * p < 0.05; ** p < 0.01; *** p < 0.001.")]
        labels = [errors.label for errors in self.errors if errors]
        if len(set(labels)) > 1:
            labels = [f"{name}: {label}" for name, label in zip(self.names, labels, strict=True)]
        notes += dict.fromkeys(labels)
        if not self.is_comparable:
            notes.append(incomparable())
        align = "l" + "c" * len(self.kinds)
        return Document([Table(["", *self.names], rows, align, note=" ".join(notes))])

    def _coefficient_rows(self) -> list[list[str]]:
        cells: dict[str, dict[str, tuple[float, float, float]]] = {}
        for model, term, estimate, se, _t, p in self.table.rows():
            cells.setdefault(term, {})[model] = estimate, se, p
        rows = []
        for term in sorted(cells, key=lambda term: term != "(Intercept)"):
            write = _writer([value for cell in cells[term].values() for value in cell[:2]])
            above, below = [term], [""]
            for name in self.names:
                estimate, se, p = cells[term].get(name, (None, math.nan, math.nan))
                above.append("" if estimate is None else write(estimate) + _stars(p))
                below.append("" if estimate is None or math.isnan(estimate) else f"({write(se)})")
            rows += [above, below]
        return rows

    def _measure_rows(self) -> list[list[str]]:
        measures = self.measures
        tests = zip(measures["f"], measures["p"], strict=True)
        rows = [
            [_("Rows"), *map(str, measures["nobs"])],
            ["R²", *(fixed(value, 3) for value in measures["r_squared"])],
            [_("Adjusted R²"), *(fixed(value, 3) for value in measures["adj_r_squared"])],
            [
                _("Residual std. error"),
                *map(_writer(measures["sigma"].to_list()), measures["sigma"]),
            ],
            ["F", *("" if math.isnan(f) else fixed(f, 2) + _stars(p) for f, p in tests)],
        ]
        for name in ("aic", "bic") if self.is_comparable else ():
            rows.append([name.upper(), *(fixed(value, 1) for value in measures[name])])
        return rows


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
