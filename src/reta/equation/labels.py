"""The user's names and units for the columns, as an axis or a table shows them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reta.data.names import find_column
from reta.document.maths.text import linear
from reta.equation.linear import variable_maths, without_factor
from reta.formula.syntax import Call, Expr, Name, columns_of, unwrapped
from reta.messages import DataError, _, current_language

Words = Mapping[str, str] | None


def without_article(label: str) -> str:
    """`o ganho` reads well only where its article is joined to the preposition before it."""
    article = "[oa]s?" if current_language() == "pt" else "the"
    return re.sub(rf"(?i)^{article} (?=\w\w)", "", label)


@dataclass(frozen=True)
class ColumnLabels:
    """The label and the unit of each column that was given one."""

    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Sequence[str], labels: Words, units: Words) -> "ColumnLabels":
        """A name that is not among `columns` is refused, as in a formula."""
        given = [{} if each is None else each for each in (labels, units)]
        if not all(isinstance(each, Mapping) for each in given):
            raise DataError(_("units and labels must each be a dict from a column's name to text."))
        return cls(
            *({find_column(str(k), columns): str(v) for k, v in each.items()} for each in given)
        )

    def unit(self, variable: Expr) -> str:
        inner = unwrapped(variable)
        return self.units.get(inner.name, "") if isinstance(inner, Name) else ""

    def name(self, variable: Expr, with_unit: bool = True) -> str:
        """`Weight (kg)`, `log(Weight (kg))` or `Dose²`. A factor loses its `factor()`."""
        inner = without_factor(variable)
        argument = inner.arguments[0] if isinstance(inner, Call) and inner.arguments else inner
        own = {column: without_article(label) for column, label in self.labels.items()}
        names = {column: own.get(column, column) for column in columns_of(inner)}
        if with_unit and (unit := self.unit(argument)):
            column = columns_of(argument)[0]
            names[column] = f"{names[column].removesuffix(f' ({unit})')} ({unit})"
        if isinstance(inner, Name):
            return names[inner.name]
        text = linear(variable_maths(inner)).replace(" == ", " = ")
        if not names:
            return text
        columns = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        pattern = rf"(?<![\w.])`?({columns})`?(?![^\W⁰¹²³⁴⁵⁶⁷⁸⁹]|[.(])"
        return re.sub(pattern, lambda found: names[found[1]], text)


UNLABELLED = ColumnLabels()
