"""A correlation with its test, or a matrix of them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from reta.data.columns import Factor, Floats
from reta.data.source import Source
from reta.design.arrays import named_arrays
from reta.design.refusals import check_reading, check_variables
from reta.design.request import request_of
from reta.document import Code, Document, Table, Text, fill, fixed, table_of
from reta.formula.evaluate import evaluate, learn
from reta.formula.parser import parse_formula
from reta.formula.spaced import with_backticks
from reta.formula.syntax import DOT, Name, columns_of, walk
from reta.formula.values import Matrix, Value
from reta.inference.correlation.pairs import Correlations, Variables, pearson, spearman
from reta.inference.distributions import checked_level
from reta.messages import DataError, FormulaError, ModelError, _, listing, number, warn
from reta.notes import announce_file
from reta.tables import rtext
from reta.tables.result import Result


def _pairs(names: Sequence[str], found: Correlations, level: float) -> pl.DataFrame:
    """A row for each two variables. Spearman's has no interval."""
    pairs = np.triu_indices(len(names), 1)
    is_pearson = found.tied is None
    ends = [pl.Series(end[pairs], nan_to_null=True) for end in found.interval(level)]
    return pl.DataFrame(
        {
            "x": [names[i] for i in pairs[0].tolist()],
            "y": [names[j] for j in pairs[1].tolist()],
            "r": found.r[pairs],
            "n": found.n[pairs].astype(np.int64),
            "statistic": (found.t if is_pearson else found.s)[pairs],
            "p": found.p[pairs],
            "lwr": ends[0] if is_pearson else ends[0].clear(len(ends[0])),
            "upr": ends[1] if is_pearson else ends[1].clear(len(ends[1])),
        }
    )


class Correlation(Result):
    """R's `cor.test`. `statistic` is Pearson's t, or Spearman's S, which has no interval."""

    def __init__(
        self, names: Sequence[str], found: Correlations, method: str, level: float
    ) -> None:
        self._names, self._found, self.method, self.level = names, found, method, level
        self.r, self.n = float(found.r[0, 1]), int(found.n[0, 1])
        self.statistic = float((found.t if method == "pearson" else found.s)[0, 1])
        self.p, self.df = float(found.p[0, 1]), self.n - 2

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        low, high = (float(end[0, 1]) for end in self._found.interval(self.level))
        return None if self.method == "spearman" or np.isnan(low) else (low, high)

    @cached_property
    def table(self) -> pl.DataFrame:
        return _pairs(self._names, self._found, self.level)

    def __float__(self) -> float:
        return self.r

    def __str__(self) -> str:
        if self.method == "pearson":
            title, null, name = "Pearson's product-moment correlation", "correlation", "cor"
            test = {"t": self.statistic}, {"df": self.df}
        else:
            title, null, name = "Spearman's rank correlation rho", "rho", "rho"
            test = {"S": self.statistic}, {}
        alternative, data = f"true {null} is not equal to 0", " and ".join(self._names)
        return rtext.htest(
            title, data, *test, self.p, alternative, self.interval, self.level, {name: self.r}
        )

    def document(self) -> Document:
        header: dict[str, Text] = {"n": _("Rows"), "r": "ρ", "statistic": "S"}
        title = _("Spearman's correlation between {x} and {y}")
        if self.method == "pearson":
            title = _("Pearson's correlation between {x} and {y}")
            low, high = (f"{number(50 * (1 + sign * self.level))}%" for sign in (-1, 1))
            header |= {"r": "r", "statistic": f"t({self.df})", "lwr": low, "upr": high}
        ends = ["lwr", "upr"] if self.interval else []
        table = self.table.select("r", *ends, "statistic", "p", "n")
        caption = fill(title, x=Code(self._names[0]), y=Code(self._names[1]))
        return Document([table_of(table, header=header, caption=caption)])


class CorrelationMatrix(Result):
    """R's `cor(use = "pairwise")`. `np.asarray` gives the matrix, and `pairs` each test."""

    def __init__(
        self, names: Sequence[str], found: Correlations, method: str, level: float
    ) -> None:
        self.names, self._found, self.method, self.level = list(names), found, method, level

    @cached_property
    def table(self) -> pl.DataFrame:
        first = "term"
        while first in self.names:
            first += "_"
        return pl.DataFrame(
            {first: self.names, **dict(zip(self.names, self._found.r, strict=True))}
        )

    @cached_property
    def pairs(self) -> pl.DataFrame:
        return _pairs(self.names, self._found, self.level)

    def __array__(self, dtype: None = None, copy: bool | None = None) -> Floats:
        return np.array(self._found.r, dtype)

    def __str__(self) -> str:
        return rtext.matrix(self.names, self.names, self._found.r)

    def document(self) -> Document:
        rows = [
            [name, *(fixed(r, 3) for r in row)]
            for name, row in zip(self.names, self._found.r.tolist(), strict=True)
        ]
        counts = self.pairs["n"].to_list()
        if min(counts) == max(counts):
            note = _("Rows used: {most}.")
        else:
            note = _("Each pair uses the rows that have both values: from {least} to {most}.")
        is_pearson = self.method == "pearson"
        caption = _("Pearson's correlations") if is_pearson else _("Spearman's correlations")
        note = note.format(least=min(counts), most=max(counts))
        return Document([Table(["", *self.names], rows, caption=caption, note=note)])


def _is_number(value: Value) -> bool:
    if isinstance(value, Matrix):
        return len(value.suffixes) == 1
    return not isinstance(value, Factor) or value.role == "logical"


def _variables(
    formula: str, data: Any, subset: Any, reading: Mapping[str, Any]
) -> tuple[Variables, Source]:
    """The dot stands for the other columns that hold numbers."""
    whole = f"0 {formula}" if formula.lstrip().startswith("~") else formula
    request, source = request_of(whole, data, None, subset, None, reading)
    left, right = parse_formula(with_backticks(formula, source.names))
    terms = request.formula.terms
    if request.formula.offsets or request.formula.absorbed or any(len(term) > 1 for term in terms):
        raise FormulaError(_("A correlation takes variables joined by +, as in ~ a + b + c."))
    exprs = [*([request.formula.response] if left else []), *(term[0] for term in terms)]
    everything = [*exprs, *filter(None, [request.subset])]
    head, learned = source.head(columns_of(*everything)), learn(everything, source)
    seen = {expr: evaluate(expr, head, learned) for expr in exprs}
    if DOT in walk(right):
        typed = {request.formula.response, *map(Name, columns_of(right))}
        exprs = [expr for expr in exprs if expr in typed or _is_number(seen[expr])]
    check_reading(source, head, exprs)
    for expr in exprs:
        if not _is_number(seen[expr]):
            message = _("{name} is not one column of numbers, so it has no correlation.")
            raise DataError(message.format(name=expr))
    check_variables(request, {request.formula.response: 0.0, **seen})
    if len(exprs) < 2:
        raise DataError(_("A correlation needs two different numeric variables, as in y ~ x."))
    return Variables(tuple(exprs), request.subset, learned), source


def correlation(
    formula: Any, data: Any, method: str, level: float, subset: Any, reading: Mapping[str, Any]
) -> Correlation | CorrelationMatrix:
    """With no `formula`, the matrix of every numeric column. Two arrays serve as in R's `cor`."""
    if (kind := str(method).lower()) not in ("pearson", "spearman"):
        message = _('method is "pearson" or "spearman", not {method!r}.')
        raise ModelError(message.format(method=method))
    checked_level(level)
    if not (formula is None or isinstance(formula, str)):
        x, y, data = named_arrays(formula, data)
        formula = f"{x} ~ {y}"
    variables, source = _variables(formula or "~ .", data, subset, reading)
    found = (pearson if kind == "pearson" else spearman)(variables, source)
    names = [expr.name if isinstance(expr, Name) else str(expr) for expr in variables.exprs]
    announce_file(source, data)
    if (read := source.reading) is not None:
        for note in (note for name in variables.columns for note in read.column_notes(name)):
            warn(note)
    is_pair = formula is not None and len(names) == 2
    if is_pair and found.n[0, 1] < 3:
        message = _("A correlation test needs 3 rows that have both values, and there are {count}.")
        raise DataError(message.format(count=int(found.n[0, 1])))
    if (undefined := np.isnan(found.r)).any():
        flat = undefined.diagonal() if undefined.diagonal().any() else undefined.any(0)
        message = _(
            "A variable that does not vary in the rows used has no correlation, which is shown as"
            " NA: {names}."
        )
        warn(message.format(names=listing(np.array(names)[flat])))
    return (Correlation if is_pair else CorrelationMatrix)(names, found, kind, level)
