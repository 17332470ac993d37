"""The Error() term of a formula. Only `lm` takes it out, so every other reader refuses it."""

import re
from dataclasses import dataclass

from reta.formula.parser import parse_formula
from reta.formula.syntax import Call, Chain, Expr, Number, columns_of, walk
from reta.formula.terms import Formula, formula_of
from reta.messages import FormulaError, _


@dataclass(frozen=True)
class SplitFormula:
    """A formula as its fixed part, and what Error() holds."""

    fixed: str
    plots: Expr | None = None
    keeps_old: bool = False  # in an update: the right side has a dot, and names no Error()

    @property
    def reading(self) -> str:
        """A formula that names every column to be read."""
        return self.fixed if self.plots is None else f"{self.fixed} + ({self.plots})"


def _is_error(node: Expr) -> bool:
    return isinstance(node, Call) and node.function == "Error"


def has_error_term(text: object) -> bool:
    """Whether it may have one. It cannot be parsed before the columns' names are known."""
    return isinstance(text, str) and re.search(r"\bError\s*\(", text) is not None


def split_formula(text: str) -> SplitFormula:
    left, right = parse_formula(text)
    terms = [("+", right)]
    if isinstance(right, Chain) and {*right.operators} <= {"+", "-"}:
        terms = list(zip(("+", *right.operators), right.operands, strict=True))
    errors = [(sign, term) for sign, term in terms if _is_error(term)]
    added = [term for sign, term in errors if sign == "+" and isinstance(term, Call)]
    count = sum(_is_error(node) for side in (left or Number(1), right) for node in walk(side))
    if count > len(errors) or len(added) > 1 or any(each.keywords != (None,) for each in added):
        message = _(
            "A formula takes one Error() term, added to the others, as in"
            " y ~ block + a * b + Error(block:a)."
        )
        raise FormulaError(message)
    rest = " ".join(f"{sign} {term}" for sign, term in terms if not _is_error(term))
    fixed = f"{left or ''} ~ {rest.removeprefix('+ ') or 1}"
    plots = added[0].arguments[0] if added else None
    return SplitFormula(fixed, plots, not errors and "." in columns_of(right))


def error_terms(plots: Expr, response: Expr, names: tuple[str, ...]) -> Formula:
    """What Error() holds, as the right side of a formula: a term for each size of plot."""
    found = None if "." in columns_of(plots) else formula_of(f"{response} ~ {plots}", names)
    if found is None or not found.terms or found.offsets or not found.intercept:
        raise FormulaError(
            _("Error() names the plots or subjects, as in Error(block:a) or Error(subject/time).")
        )
    return found
