"""The algebra of Wilkinson and Rogers (1973): a tree becomes terms, in R's order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from reta.data.names import find_column
from reta.formula.parser import parse_expression, parse_formula
from reta.formula.syntax import (
    DOT,
    Call,
    Chain,
    Constant,
    Expr,
    Name,
    Number,
    Parens,
    Unary,
    columns_of,
    substitute,
)
from reta.messages import FormulaError, _

MAX_COLUMNS = 10_000
_MAX_PRODUCTS = 2_000_000  # pairs of terms one operator may try, most of which may be repeats

Term = tuple[Expr, ...]  # the variables that are multiplied together
_Terms = dict[frozenset[int], None]  # an ordered set of terms, each a set of variable numbers


@dataclass(frozen=True)
class Formula:
    """A formula whose names are columns of the data, and whose dot and operators are expanded."""

    text: str  # as typed, in R's spacing
    response: Expr
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[Expr, ...] = ()
    variables: tuple[Expr, ...] = ()  # all on the right side, those of removed terms included
    crossed_alone: tuple[tuple[Expr, Expr], ...] = field(default=(), repr=False)  # each x and x^2
    repeats_response: bool = field(default=False, repr=False)
    dotless: str = field(default="", repr=False)  # the text with the dot's columns written out
    absorbed: tuple[Expr, ...] = ()  # the factors after a |, which stand in for the intercept

    def __str__(self) -> str:
        return self.text

    def __hash__(self) -> int:
        return hash(self.text)

    @property
    def response_name(self) -> str:
        """As R's tables name it: a lone column needs no backticks there."""
        return self.response.name if isinstance(self.response, Name) else str(self.response)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(":".join(map(str, term)) for term in self.terms)

    @cached_property
    def predictors(self) -> tuple[Expr, ...]:
        """The variables that some term uses, in the order they were typed."""
        used = {variable for term in self.terms for variable in term}
        return tuple(variable for variable in self.variables if variable in used)

    def spelled(self, labels: Iterable[str] | None = None) -> str:
        """The formula term by term, as R's `update` writes it; with other terms if given."""
        right = " + ".join([*(self.labels if labels is None else labels), *map(str, self.offsets)])
        if self.absorbed:
            return f"{self.response} ~ {right or 1} | {' + '.join(map(str, self.absorbed))}"
        return f"{self.response} ~ {right or 1}{'' if self.intercept else ' - 1'}"


def too_wide() -> FormulaError:
    message = _(
        "The model would have more than {limit} columns, which is the limit. Use fewer"
        " interactions, or absorb a factor of many levels, as in y ~ x | firm."
    )
    return FormulaError(message.format(limit=MAX_COLUMNS))


def _not_a_term(expr: Expr) -> FormulaError:
    message = _("{term} cannot be a term. Arithmetic goes inside I(), as in I({example}).")
    return FormulaError(message.format(term=expr, example=expr if columns_of(expr) else "2 * x"))


class _Expansion:
    """The state of expanding one side of a formula into terms."""

    def __init__(self, response: Expr, others: Sequence[str]) -> None:
        self.numbers: dict[Expr, int] = {response: 0}
        self.others = others
        self.intercept = True
        self.crossed_alone: list[tuple[Expr, Expr]] = []

    def expand(self, expr: Expr, adding: bool = True) -> _Terms:
        match expr:
            case Parens(inner) | Unary("+", inner):
                return self.expand(inner, adding)
            case Unary("-", inner):
                self.expand(inner, not adding)
                return {}
            case Number(value) if value in (0, 1):
                self.intercept = adding == bool(value)
                return {}
            case Name("."):
                return {self.single(Name(name)): None for name in self.others}
            case Chain((base, exponent), ("^",)):
                return self.power(expr, self.expand(base, adding), exponent)
            case Chain(operands, operators) if {*operators} <= {"+", "-", "*", "/", ":", "%in%"}:
                terms = self.expand(operands[0], adding)
                for operator, operand in zip(operators, operands[1:], strict=True):
                    if not terms and operator in ("*", "/"):  # R would drop 1/x without a word
                        raise _not_a_term(expr)
                    right = self.expand(operand, adding != (operator == "-"))
                    terms = _combine(operator, terms, right)
                return terms
        if not columns_of(expr):
            raise _not_a_term(expr)
        if isinstance(expr, Chain) and expr.operators[0] == "|":
            message = _(
                "reta has no random effects, so ({term}) cannot be a term. Add a grouping column"
                " with +, or absorb it after one | at the end, as in y ~ x | group. For a logical"
                " or, write I({term})."
            )
            raise FormulaError(message.format(term=expr))
        return {self.single(expr): None}

    def single(self, variable: Expr) -> frozenset[int]:
        return frozenset([self.numbers.setdefault(variable, len(self.numbers))])

    def power(self, whole: Expr, base: _Terms, exponent: Expr) -> _Terms:
        if not isinstance(exponent, Number) or exponent.value < 1 or exponent.value % 1:
            message = _("Outside I(), ^ crosses terms. For a power, write I({term}).")
            raise FormulaError(message.format(term=whole))
        if len(base) == 1 and exponent.value > 1:
            variables = list(self.numbers)
            self.crossed_alone += [(variables[i], whole) for i in next(iter(base))]
        terms = base
        for _step in range(min(int(exponent.value), len(base)) - 1):
            terms = _cross(base, terms)
        return terms


def _cross(left: _Terms, right: _Terms) -> _Terms:
    if len(left) * len(right) > _MAX_PRODUCTS:
        raise too_wide()
    terms: _Terms = {}
    for a in left:
        terms.update((a | b, None) for b in right)
        if len(terms) > MAX_COLUMNS:
            raise too_wide()
    return terms


def _combine(operator: str, left: _Terms, right: _Terms) -> _Terms:
    if operator == ":":
        return _cross(left, right)
    if operator == "%in%":
        return _cross(left, {frozenset().union(*right): None})
    if operator == "-":
        return {term: None for term in left if term not in right}
    if operator == "*":
        right = right | _cross(left, right)
    elif operator == "/":
        right = _cross({frozenset().union(*left): None}, right)
    left.update(right)  # in place, so that a long sum takes linear time
    if len(left) > MAX_COLUMNS:
        raise too_wide()
    return left


def resolve(expr: Expr, names: Sequence[str]) -> Expr:
    """`expr` with each name spelled as its column is. A column hides a constant of its name."""

    def column(node: Name) -> Expr:
        if node == DOT:
            return node
        if node.name in ("pi", "T", "F") and node.name not in names:
            return Constant(node.name)
        return Name(find_column(node.name, names))

    return substitute(expr, column)


def expression(text: str, names: Sequence[str]) -> Expr:
    """A column's name as it is, however odd, or an expression over the columns."""
    return Name(text) if text in names else resolve(parse_expression(text), names)


@lru_cache(256)
def formula_of(text: str, names: tuple[str, ...], hidden: tuple[str, ...] = ()) -> Formula:
    """Read `text` against the columns `names`. The dot leaves out the `hidden` ones."""
    left, right = parse_formula(text)
    if left is None or "." in columns_of(left):
        raise FormulaError(_("The formula needs a response before the ~, as in y ~ x."))
    response, right = resolve(left, names), resolve(right, names)
    listed, after = _split(right)
    absorbed = () if after is None else _absorbed(after, response)
    taken = {*columns_of(response, *absorbed), *hidden}
    expansion = _Expansion(response, [name for name in names if name not in taken])
    found = expansion.expand(listed)
    variables = list(expansion.numbers)
    offsets = {i for i, v in enumerate(variables) if isinstance(v, Call) and v.function == "offset"}
    kept = [term for term in found if term != {0} and not term & offsets]
    terms = tuple(tuple(variables[i] for i in sorted(term)) for term in sorted(kept, key=len))
    return Formula(
        f"{response} ~ {right}",
        response,
        terms,
        expansion.intercept and not absorbed,
        tuple(variables[i] for i in sorted(offsets)),
        tuple(variables if any(0 in term for term in kept) else variables[1:]),
        tuple(expansion.crossed_alone),
        frozenset([0]) in found,
        f"{response} ~ {_joined(_without_dot(listed, expansion.others), after)}",
        absorbed,
    )


def _split(right: Expr) -> tuple[Expr, Expr | None]:
    """What stands before and after the |, if there is one."""
    match right:
        case Chain((listed, after), ("|",)):
            return listed, after
    return right, None


def _joined(listed: Expr, after: Expr | None) -> Expr:
    return listed if after is None else Chain((listed, after), ("|",))


def _absorbed(after: Expr, response: Expr) -> tuple[Expr, ...]:
    """Each is a factor whatever its values, so it needs no factor() around it."""
    expansion = _Expansion(response, [])
    listed = after.operands if isinstance(after, Chain) else ()
    is_crossed = any(isinstance(e, Chain) and "^" in e.operators for e in (after, *listed))
    terms, variables = {} if is_crossed else expansion.expand(after), list(expansion.numbers)
    if is_crossed or DOT.name in columns_of(after) or any(len(t) > 1 or 0 in t for t in terms):
        message = _(
            "After the |, list the factors to absorb, as in y ~ x | firm + year, not {text}. For"
            " each combination of two, write interaction(a, b)."
        )
        raise FormulaError(message.format(text=after))
    found = []
    for (place,) in terms:
        match variables[place]:
            case Call("factor" | "as.factor", (inner,), _) | inner:
                found.append(inner)
    return tuple(dict.fromkeys(found))


def _without_dot(right: Expr, others: Sequence[str]) -> Expr:
    """As in R, the columns are in parentheses unless they begin a sum."""
    if DOT.name not in columns_of(right) or not others:
        return right
    columns = Chain(tuple(map(Name, others)), ("+",) * (len(others) - 1))
    if right == DOT:
        return columns
    if isinstance(right, Chain) and right.operands[0] == DOT and right.operators[0] == "+":
        right = Chain((columns, *right.operands[1:]), right.operators)
    grouped = Parens(columns) if len(others) > 1 else columns
    return substitute(right, lambda node: grouped if node == DOT else node)


def updated(old: Formula, change: str, names: tuple[str, ...]) -> str:
    """The formula that `. ~ . + z` makes of `old`."""
    left, right = parse_formula(change)
    previous, absorbed = _split(parse_formula(old.spelled())[1])
    response = substitute(left or DOT, lambda node: old.response if node == DOT else node)
    listed, after = _split(right)
    if after is not None:
        absorbed = substitute(
            after, lambda node: (absorbed or Number(1.0)) if node == DOT else node
        )
    elif DOT.name not in columns_of(listed):
        absorbed = None
    right = _joined(substitute(listed, lambda n: Parens(previous) if n == DOT else n), absorbed)
    return formula_of(f"{response} ~ {right}", names).spelled()
