"""The fitted equation, as maths and as plain text."""

import math
import re
from collections.abc import Sequence

import numpy as np

from reta.data.columns import Floats
from reta.design.design import Design
from reta.design.parts import Numeric
from reta.document import p_value
from reta.document.maths import Math, hat, name, num, parens, row, sym
from reta.document.maths.text import linear
from reta.estimate import Estimate
from reta.formula.syntax import Call, Chain, Expr, Name, Number, columns_of, unwrapped
from reta.inference.goodness import explained_norm
from reta.inference.interpretation.rounding import digits_for, readable_coef
from reta.messages import _, localized

MOST_TERMS = 12


def equation(fit: Estimate, most: int = MOST_TERMS, se: Floats | None = None) -> Math:
    """`ŷ = b₀ + b₁ · x` in the data's own names, with ⋯ after the first `most` coefficients."""
    return row(_estimated(fit.formula.response), "=", right_side(fit, most, se))


def _estimated(response: Expr) -> Math:
    match unwrapped(response):
        case Call("log" | "log2" | "log10" | "sqrt" as function, (Name(text),), _):
            return name(function)(hat(name(text)))
    return hat(variable_maths(response))


def plain_equation(fit: Estimate, width: int = 70) -> str:
    """The equation on one line, with as many terms as fit in `width` and never fewer than two."""
    response = linear(variable_maths(fit.formula.response))
    texts = (f"{response} = {linear(right_side(fit, most))}" for most in range(MOST_TERMS, 1, -1))
    for text in texts:
        if len(text) <= width:
            break
    return text


def right_side(fit: Estimate, most: int = MOST_TERMS, se: Floats | None = None) -> Math:
    """The right side of the equation. Aliased columns are left out, and offsets come last.

    Each coefficient has the digits that its `se` calls for, by default the classical one.
    """
    se = fit.sigma * fit.solution.spread if se is None else se
    kept, digits = np.flatnonzero(fit.solution.kept).tolist(), coefficient_digits(fit)
    coef, terms = readable_coef(fit), []
    for column in kept[:most]:
        value = num(float(coef[column]), digits_for(coef[column], se[column], digits))
        is_intercept = fit.formula.intercept and column == 0
        terms.append(value if is_intercept else value * column_maths(fit.design, column))
    if len(kept) > most:
        terms.append(sym("⋯"))
    heights = [sym("α")[factor_maths(each)] for each in fit.formula.absorbed]
    return added([*heights, *terms, *map(factor_maths, fit.formula.offsets)])


def net_response(fit: Estimate) -> Math:
    """What the coefficients describe: the response less any offsets."""
    response = fit.formula.response
    if not fit.formula.offsets:
        return variable_maths(response)
    return added([factor_maths(response), *(-factor_maths(each) for each in fit.formula.offsets)])


def notation(fit: Estimate) -> list[str]:
    """What a reader needs to know to put numbers into the equation."""
    design, said = fit.design, []
    if any(coding.is_indicator for part in design.parts for coding in part.codings):
        said.append(_("A condition in square brackets is 1 where it holds and 0 elsewhere."))
    if re.search(r"\blog\(", str(fit.formula)):  # a calculator's log key is to base 10
        said.append(_("Unless a base is given, log is the natural logarithm, ln."))
    if any(_is_basis(variable, kind) for variable, kind in design.variables.items()):
        message = _(
            "A subscript picks one of the columns that poly() or a spline builds from the data."
            " Those are not plain powers, so use predict() to evaluate the equation."
        )
        said.append(message)
    return [*said, *date_notation(fit)]


def date_notation(fit: Estimate) -> list[str]:
    numeric = (v for v in fit.formula.predictors if v not in fit.design.factors)
    names = columns_of(*numeric, fit.formula.response)
    if any(fit.times.get(column) in ("date", "datetime") for column in names):
        return [_("In the equation, a date counts as the days since 1 January 1970.")]
    return []


def without_factor(variable: Expr) -> Expr:
    """`dose` for `factor(dose)`, where the levels beside it show that it is one."""
    match unwrapped(variable):
        case Call("factor" | "as.factor" | "ordered" | "relevel", (inner, *_), (None, *_)):
            return without_factor(inner)
        case other:
            return other


def level_text(variable: Expr, level: str) -> str:
    """A level made from a number takes the language's decimal mark. Text stays as it is."""
    is_number = not isinstance(variable, Name) and re.fullmatch(r"-?\d+\.\d+", level)
    return localized(level) if is_number else level


def p_maths(p: float) -> Math:
    """`p = 0.0450`, or `p < 0.0001`."""
    relation, _space, digits = p_value(p).rpartition(" ")
    return row("p", relation or "=", num(digits))


def added(terms: Sequence[Math]) -> Math:
    """A sum in which a negative term's own sign is the operator: a − b, never a + (−b)."""
    parts: list[Math | str] = []
    for term in terms:
        parts += [term] if not parts or linear(term).startswith("−") else ["+", term]
    return row(*parts) if parts else num(0)


def coefficient_digits(fit: Estimate, least: int = 4) -> int:
    """Enough digits for the printed equation to give the fitted values.

    With calendar years as x the terms nearly cancel, and four digits would predict nonsense. The
    rounding is kept below a 200th of the response's spread.
    """
    solution = fit.solution
    coef, norms = solution.coef[solution.kept], solution.raw_norms[solution.kept]
    spread = math.hypot(explained_norm(fit), solution.residual_norm)
    for digits in range(least, 15):
        rounding = np.array([float(f"{value:.{digits}g}") for value in coef]) - coef
        if not spread or np.abs(rounding * norms).max(initial=0) <= spread / 200:
            break
    return digits


def variable_maths(variable: Expr) -> Math:
    """A variable as a person writes it: no backticks, no `I()` or `offset()`, and raised powers."""
    match _bare(variable):
        case Name(text):
            return name(text)
        case Chain((base, Number(power)), ("^",)):
            return factor_maths(base) ** num(power, 15)
        case Call(function, (argument,), (None,)):
            return name(function)(variable_maths(argument))
        case other:
            return name(str(other))


def factor_maths(variable: Expr) -> Math:
    """The same, in parentheses where it could not otherwise stand in a product."""
    inner = _bare(variable)
    is_power = isinstance(inner, Chain) and inner.operators == ("^",)
    tight = is_power or isinstance(inner, Name | Call)
    return variable_maths(variable) if tight else parens(variable_maths(variable))


def _bare(variable: Expr) -> Expr:
    inner = unwrapped(variable)
    is_offset = isinstance(inner, Call) and inner.function == "offset"
    return unwrapped(inner.arguments[0]) if isinstance(inner, Call) and is_offset else inner


def column_maths(design: Design, column: int) -> Math:
    """A column of the model matrix. A level's dummy is `[sexo = M]`, which is 1 or 0."""
    if design.formula.intercept and column == 0:
        return num(1)
    term, span = next(
        (term, span)
        for term, span in zip(design.formula.terms, design.spans, strict=True)
        if column in span
    )
    codings = iter(next(part.codings for part in design.parts if column in part.columns))
    place, pieces = column - span.start, []
    for variable in term:  # the first variable's columns vary fastest
        kind = design.variables[variable]
        if isinstance(kind, Numeric):
            place, own = divmod(place, len(kind.suffixes))
            pieces.append(_numeric_column(variable, kind, own))
            continue
        coding = next(codings)
        place, own = divmod(place, coding.width)
        suffix = coding.suffixes(kind.levels)[own]
        if not coding.is_indicator:
            pieces.append(name(f"{variable}{suffix}"))
        elif suffix == "TRUE" and not isinstance(variable, Name):
            pieces.append(parens(variable_maths(variable), pair="[]"))
        else:
            subject, level = variable_maths(without_factor(variable)), level_text(variable, suffix)
            pieces.append(parens(subject, "=", name(level), pair="[]"))
    return row(*[each for piece in pieces for each in ("·", piece)][1:])


def _is_basis(variable: Expr, kind: object) -> bool:
    """Whether it has several columns that are not the powers of poly(x, k, raw = TRUE)."""
    if not isinstance(kind, Numeric) or len(kind.suffixes) == 1:
        return False
    return not isinstance(variable, Call) or len(kind.monomials[-1]) == 1


def _numeric_column(variable: Expr, kind: Numeric, own: int) -> Math:
    if _is_basis(variable, kind):
        return name(str(variable))[own + 1]
    if isinstance(variable, Call) and len(kind.suffixes) > 1:
        base = factor_maths(variable.arguments[0])
        return base ** (own + 1) if own else base
    return factor_maths(variable)
