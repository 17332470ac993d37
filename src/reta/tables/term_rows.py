"""The rows of a table of models: which coefficient goes where, and under what name."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from reta.data.columns import as_level
from reta.data.names import find_column
from reta.design.design import Design
from reta.design.parts import Categorical, Numeric
from reta.document.maths import name as math_name
from reta.document.maths.text import linear
from reta.equation.labels import ColumnLabels
from reta.equation.linear import level_text
from reta.estimate import Estimate
from reta.formula.syntax import Call, Expr, columns_of
from reta.messages import DataError, _, listing, pgettext
from reta.tables.table_options import TableOptions

REFERENCE = -1  # in place of a column, for the level that the others are compared with
_INDENT = "\N{NO-BREAK SPACE}" * 3


@dataclass(frozen=True)
class TermRow:
    """One line of a model: a coefficient, a reference level, a folded term, or a heading."""

    term: Hashable  # the same for one term in any model
    key: Hashable  # and this for one line of it
    name: str
    column: int | None = None
    folded: int | None = None  # the term's place in the formula


@dataclass
class RowNames:
    """Names the lines of any of some models, in the user's words."""

    labels: ColumnLabels
    folded: set[str]
    has_reference: bool
    levels: dict[tuple[str, str], str] = field(default_factory=dict)

    @classmethod
    def of(cls, models: Sequence[Estimate], options: TableOptions) -> "RowNames":
        columns = [*dict.fromkeys(name for model in models for name in model.column_names)]
        factors: dict[str, dict[str, None]] = {}
        for model in models:
            for variable, factor in model.design.factors.items():
                for column in columns_of(variable):
                    factors.setdefault(column, {}).update(dict.fromkeys(factor.levels))

        def factor_named(name: object) -> str:
            typed = [v for m in models for v in m.design.factors if str(v) == name]
            column = columns_of(typed[0])[0] if typed else find_column(str(name), columns)
            if column not in factors:
                raise DataError(_("{name} is not a factor in these models.").format(name=name))
            return column

        labels = ColumnLabels.of(columns, options.labels, options.units)
        found = cls(labels, {*map(factor_named, options.folded)}, options.reference is not False)
        for name, words in (options.level_labels or {}).items():
            column = factor_named(name)
            for level, word in words.items():
                if (text := _level_text(level)) not in factors[column]:
                    message = _('{name} has no level "{level}". Its levels are {levels}.')
                    known = listing(factors[column])
                    raise DataError(message.format(name=name, level=level, levels=known))
                found.levels[column, text] = str(word)
        return found

    def rows(self, design: Design) -> Iterator[TermRow]:
        if design.formula.intercept:
            yield TermRow("(Intercept)", "", _("Intercept"), 0)
        for place in range(len(design.spans)):
            yield from self._of_term(design, place)

    def _of_term(self, design: Design, place: int) -> Iterator[TermRow]:
        term, span = design.formula.terms[place], design.spans[place]
        key, factors = frozenset(term), [v for v in term if v in design.factors]
        title = " × ".join(map(self.labels.name, term))
        if self.folded & {*columns_of(*factors)}:
            yield TermRow(key, "", title, folded=place)
            return
        codings = next(part.codings for part in design.parts if span.start in part.columns)
        kinds = dict(zip(factors, (coding.kind for coding in codings), strict=True))
        choices = [self._names(v, design.variables[v], kinds.get(v, "")) for v in term]
        if factors:
            yield TermRow(key, None, title)
        if len(term) == 1 and self.has_reference and [*kinds.values()] == ["treatment"]:
            first, name = self._names(term[0], design.variables[term[0]], "full")[0]
            yield TermRow(key, frozenset([first]), _INDENT + name, REFERENCE)
        for column, backwards in zip(span, product(*choices[::-1]), strict=True):
            keys, names = zip(*backwards[::-1], strict=True)
            if factors:  # the heading has named whatever is a single column
                parts = zip(term, names, choices, strict=True)
                names = tuple(name for v, name, own in parts if v in factors or len(own) > 1)
            indent = _INDENT if factors else ""
            yield TermRow(key, frozenset(keys), indent + " × ".join(names), column)

    def _names(
        self, variable: Expr, kind: Numeric | Categorical, coding: str
    ) -> Sequence[tuple[Hashable, str]]:
        """A key and a name for each column of a variable."""
        if isinstance(kind, Numeric):
            names = self._numeric(variable, kind)
            return [((variable, place), name) for place, name in enumerate(names)]
        column, count = columns_of(variable)[0], len(kind.levels)
        plain = {"TRUE": pgettext("level", "Yes"), "FALSE": pgettext("level", "No")}
        words = [
            self.levels.get((column, level)) or plain.get(level) or level_text(variable, level)
            for level in kind.levels
        ]
        if coding in ("full", "treatment"):
            found = zip(((variable, level) for level in kind.levels), words, strict=True)
            return [*found][coding == "treatment" :]
        if coding == "poly":
            names = [_("trend of degree {degree}").format(degree=k) for k in range(1, count)]
        elif coding == "sum":
            names = [_("{level}, less the mean").format(level=word) for word in words[:-1]]
        else:
            names = [_("Helmert contrast of {level}").format(level=word) for word in words[1:]]
        return [((variable, coding, place), name) for place, name in enumerate(names)]

    def _numeric(self, variable: Expr, kind: Numeric) -> list[str]:
        count = len(kind.suffixes)
        if count == 1 or not isinstance(variable, Call):
            return [self.labels.name(variable)] * count
        x, numbers = self.labels.name(variable.arguments[0], with_unit=False), range(1, count + 1)
        if len(kind.monomials[-1]) > 1:
            return [linear(math_name(x) ** k) if k > 1 else x for k in numbers]
        orthogonal = _("{name}, orthogonal polynomial of degree {number}")
        message = orthogonal if variable.name == "poly" else _("{name}, spline term {number}")
        return [message.format(name=x, number=k) for k in numbers]


def plain_rows(names: Sequence[str]) -> list[TermRow]:
    """Each coefficient under its own name."""
    words = {"(Intercept)": pgettext("table of models", "(Intercept)")}
    return [TermRow(name, "", words.get(name, name), column) for column, name in enumerate(names)]


def _level_text(level: object) -> str:
    if isinstance(level, bool):
        return str(level).upper()
    return as_level(level) if isinstance(level, float) else str(level)
