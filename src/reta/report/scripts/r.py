"""The R that reads the data and fits the same models."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from reta.data.collation import collation_key
from reta.data.columns import is_missing
from reta.design.request import outside_dot
from reta.equation.curves import exponent_digits
from reta.fit import Fit
from reta.formula.argument import Argument
from reta.formula.evaluate import evaluate
from reta.formula.learners import SUMMARIES
from reta.formula.parser import parse_formula
from reta.formula.syntax import Call, Chain, Expr, Name, Parens, columns_of, unwrapped, walk
from reta.formula.terms import resolve
from reta.inference.curves.curve import CurveFit
from reta.report.lines import WIDTH, enclosed, paragraphs
from reta.report.scripts import r_syntax as r
from reta.report.scripts.datasets import Dataset
from reta.report.scripts.r_reading import from_copy, from_file, from_values
from reta.report.scripts.rows import left_out, subset_of
from reta.report.subject import Subject

_MOST_LEVELS_LISTED = 30
_R_TOLERANCE = 1e-7  # lm() drops a column with less than this share left by the earlier ones
_POLY_WITH_GAPS = """\
poly <- function(x, ...) {
    known <- stats::poly(x[!is.na(x)], ...)
    stats::poly(x, ..., coefs = attr(known, "coefs"))
}"""


@dataclass(frozen=True)
class RTable:
    """A data frame in R. `needs_copy` says that it comes from the copy which Python writes."""

    lines: list[str]
    needs_copy: bool
    is_listed: bool
    factors: frozenset[str]
    incomplete: frozenset[str]


def table_of(dataset: Dataset, fits: Sequence[Fit]) -> RTable:
    variable, lines = dataset.variable, from_file(dataset, _multiplied(fits))
    listed = dataset.listed if lines is None else None
    needs_copy = lines is None and listed is None
    if lines is None:
        lines = from_copy(dataset) if listed is None else from_values(variable, listed)
    levels = dict(_levels(dataset, fits))
    for name, order in levels.items():
        column = f"{variable}${r.name(name)}"
        lines.append(enclosed(f"{column} <- factor(", [column, f"levels = {r.vector(order, 4)}"]))
    return RTable(
        lines, needs_copy, listed is not None, frozenset(levels), _incomplete(dataset, fits)
    )


def _expressions(fits: Sequence[Fit]) -> list[Expr]:
    found = []
    for fit in fits:
        given = filter(None, [fit.design.request.weights, subset_of(fit)])
        found += [fit.formula.response, *fit.formula.variables, *given]
    return [node for expr in found for node in walk(expr)]


def _calls(fits: Sequence[Fit], *functions: str) -> list[Call]:
    return [e for e in _expressions(fits) if isinstance(e, Call) and e.name in functions]


def _multiplied(fits: Sequence[Fit]) -> tuple[str, ...]:
    chains = [each for each in _expressions(fits) if isinstance(each, Chain)]
    return columns_of(
        *(c for c in chains if "*" in c.operators and len([*filter(columns_of, c.operands)]) > 1)
    )


def _incomplete(dataset: Dataset, fits: Sequence[Fit]) -> frozenset[str]:
    """Of the columns that a function sums up, those with a missing value."""
    names = columns_of(*_calls(fits, "poly", *SUMMARIES))
    if not names:
        return frozenset()
    gaps = dataset.source.map(names, lambda b: [n for n in names if is_missing(b.columns[n]).any()])
    return frozenset(name for found in gaps for name in found)


def _levels(dataset: Dataset, fits: Sequence[Fit]) -> Iterator[tuple[str, Sequence[str]]]:
    """R's own order of text depends on the machine, so a short list of levels is spelled out."""
    predictors = columns_of(*(variable for fit in fits for variable in fit.design.factors))
    for name, kind in dataset.types.items():
        if isinstance(kind, pl.Enum):
            yield name, kind.categories.to_list()
        elif kind == pl.String and name in predictors:
            column = Argument(dataset.source, (name,), partial(evaluate, Name(name), learned={}))
            if len(levels := column.levels().in_order()) <= _MOST_LEVELS_LISTED:
                yield name, levels


def setup(
    subjects: Sequence[Subject], datasets: Sequence[Dataset], tables: Mapping[Dataset, RTable]
) -> str:
    """Up to the fitted models."""
    fits, opening = [subject.typed for subject in subjects], []
    if _calls(fits, "ns", "bs"):
        opening.append("library(splines)")
    if any(_is_sorted_by_r(fit, tables[d]) for fit, d in zip(fits, datasets, strict=True)):
        opening.append('icuSetCollate(locale = "pt_BR")')
    gaps = {name for table in tables.values() for name in table.incomplete}
    if gaps.intersection(columns_of(*_calls(fits, "poly"))):
        opening.append(_POLY_WITH_GAPS)
    models = [_fitting(s, d, tables[d]) for s, d in zip(subjects, datasets, strict=True)]
    return paragraphs(opening, *(table.lines for table in tables.values()), models)


def _is_sorted_by_r(fit: Fit, table: RTable) -> bool:
    """Whether R is left to order levels that a locale could order in another way."""
    for variable, factor in fit.design.factors.items():
        functions = {node.name for node in walk(variable) if isinstance(node, Call)}
        texts = [
            n for n in columns_of(variable) if fit.source.dtype(n) in (pl.String, pl.Categorical)
        ]
        is_open = functions & {"ifelse", "as.character"} or not table.factors.issuperset(texts)
        if is_open and sorted(factor.levels) != sorted(factor.levels, key=collation_key):
            return True
    return False


def translator(fit: Fit, dataset: Dataset, table: RTable) -> r.Translator:
    taken = {*columns_of(fit.formula.response), *outside_dot(fit.source)}
    dot = tuple(name for name in dataset.columns if name not in taken)
    return r.Translator(dataset.types, table.factors, table.incomplete, dot)


def _fitting(subject: Subject, dataset: Dataset, table: RTable) -> str:
    fit, curve = subject.fit, subject.curve
    spelled = translator(fit, dataset, table)
    given = {"weights": fit.design.request.weights, "subset": subset_of(fit)}
    options = [f"data = {dataset.variable}"]
    if rows := left_out(fit):
        del given["subset"]
        options.append(enclosed("subset = -c(", map(str, rows), ")", 4))
    options += [f"{key} = {spelled(value)}" for key, value in given.items() if value is not None]
    if curve is not None and curve.method == "nls":
        return enclosed(f"{subject.variable} <- nls(", _nonlinear(curve, spelled, options))
    if fit.design.request.contrasts:
        kinds = (
            f'{r.text(v.name if isinstance(v, Name) else spelled(v))} = "contr.{factor.contrasts}"'
            for v, factor in fit.design.factors.items()
        )
        options.append(enclosed("contrasts = list(", kinds, ")", 4))
    if subject.plots is not None:
        return _by_strata(subject, subject.plots, dataset, spelled, options)
    if (share := least_share(fit)) < 2 * _R_TOLERANCE:
        options.append(f"tol = 1e{int(np.log10(share)) - 2}")
    return enclosed(f"{subject.variable} <- lm(", [_formula(fit, spelled), *options])


def _by_strata(
    subject: Subject, plots: Expr, dataset: Dataset, spelled: r.Translator, options: list[str]
) -> str:
    """aov wants plots that are factors, and emmeans wants contrasts that sum to zero."""
    numbers = {
        n for n in columns_of(plots) if not isinstance(dataset.types[n], pl.String | pl.Enum)
    }

    def factored(expr: Expr) -> Expr:
        match expr:
            case Name(name) if name in numbers:
                return Call("factor", (expr,), (None,))
            case Chain(operands, signs) if {*signs} == {":"}:  # or aov finds the plots singular
                return Call("interaction", operands, (None,) * len(operands))
            case Chain(operands, signs):
                return Chain(tuple(map(factored, operands)), signs)
            case Parens(inner):
                return Parens(factored(inner))
        return expr

    formula = f"{_formula(subject.fit, spelled)} +\n        Error({spelled(factored(plots))})"
    lines = [
        'usual <- options(contrasts = c("contr.sum", "contr.poly"))',
        enclosed(f"{subject.variable} <- aov(", [formula, *options]),
        "options(usual)",
        enclosed(f"{subject.checked} <- lm(", [_formula(subject.residual_fit, spelled), *options]),
    ]
    return "\n".join(lines)


def least_share(fit: Fit) -> float:
    """The smallest part of any column that the earlier ones do not account for."""
    solution = fit.solution
    shares = np.abs(np.diag(solution.triangle))[solution.kept] / solution.raw_norms[solution.kept]
    return float(shares.min(initial=1.0))


def _formula(fit: Fit, spelled: r.Translator) -> str:
    right = resolve(parse_formula(str(fit.formula))[1], fit.source.names)
    pieces = [f"{spelled(fit.formula.response)} ~", spelled(right)]
    if isinstance(right, Chain) and {*right.operators} <= {"+", "-"}:
        signs = [f" {sign}" for sign in right.operators]
        pieces[1:] = [spelled(t) + s for t, s in zip(right.operands, [*signs, ""], strict=True)]
    lines = pieces[:1]
    for piece in pieces[1:]:
        if len(lines[-1]) + len(piece) + 6 <= WIDTH:
            lines[-1] += f" {piece}"
        else:
            lines.append(f"        {piece}")
    return "\n".join(lines)


def _nonlinear(curve: CurveFit, spelled: r.Translator, options: list[str]) -> list[str]:
    """R starts from rounded estimates, and must find the other digits itself."""
    is_taken = any(name in spelled.types for name in curve.names)
    b0, b1 = (f"{name}_" if is_taken else name for name in curve.names)
    x = spelled(unwrapped(curve.x))
    x = x if isinstance(unwrapped(curve.x), Name | Call) else f"({x})"
    shape = f"{b0} * {x}^{b1}" if curve.form == "power" else f"{b0} * exp({b1} * {x})"
    first, second = curve.parameters.tolist()
    start = f"start = list({b0} = {first:.3g}, {b1} = {second:.{exponent_digits(curve)}g})"
    # R's test of convergence divides by the residuals.
    is_exact = curve.residual_norm < 1e-6 * curve.total_norm
    control = ["control = list(scaleOffset = 1)"] if is_exact else []
    return [f"{spelled(curve.y)} ~ {shape}", *options, start, *control]
