"""Lay out the columns of the model matrix in R's order, under R's names.

Every column is a monomial in some numeric bases, times one coded column of each of some factors.
Keeping x³ as a power of x, rather than as rounded numbers, is what lets the solver form it exactly.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TypeAlias

import numpy as np

from reta.data.columns import Floats, Ints
from reta.design.coding import Coding
from reta.formula.curves import MAX_DEGREE
from reta.formula.syntax import Chain, Expr, Number, columns_of, unwrapped
from reta.formula.terms import MAX_COLUMNS, Formula, too_wide

Monomial: TypeAlias = tuple[int, ...]  # the bases multiplied together, repeated for a power
_DENSE_WIDTH = 8  # past this many columns, grouped sums are quicker than dummies


@dataclass(frozen=True, slots=True)
class Numeric:
    """A variable that is one or more numeric columns."""

    monomials: tuple[Monomial, ...]
    suffixes: tuple[str, ...] = ("",)


@dataclass(frozen=True, slots=True)
class Categorical:
    """A variable that is a factor. `counts` are the rows used at each level."""

    place: int  # in a block's codes
    levels: tuple[str, ...]
    counts: tuple[int, ...]
    contrasts: str


@dataclass(frozen=True, slots=True)
class Part:
    """The columns of a term that share a monomial. The first coding varies fastest."""

    monomial: Monomial
    codings: tuple[Coding, ...]
    columns: tuple[int, ...]

    @property
    def is_dense(self) -> bool:
        return len(self.columns) <= _DENSE_WIDTH

    @property
    def has_indicators(self) -> bool:
        """Whether each column is one cell's, so that no two have a row in common."""
        return all(coding.is_indicator for coding in self.codings)

    @property
    def cells(self) -> int:
        """How many combinations of levels there are."""
        return math.prod(coding.levels for coding in self.codings)

    def cell_of(self, codes: list[Ints]) -> Ints:
        cell = codes[self.codings[-1].factor]
        for coding in self.codings[-2::-1]:
            cell = cell * coding.levels + codes[coding.factor]
        return cell

    def to_columns(self, by_cell: Floats) -> Floats:
        """Along the first axis, sums by cell become sums weighted by each column."""
        table = by_cell.reshape(*(coding.levels for coding in self.codings[::-1]), -1)
        for axis, coding in enumerate(self.codings[::-1]):
            table = coding.to_columns(table, axis)
        return table.reshape(len(self.columns), -1)

    def to_cells(self, by_column: Floats) -> Floats:
        """Along the first axis, coefficients of the columns become their value in each cell."""
        table = by_column.reshape(*(coding.width for coding in self.codings[::-1]), -1)
        for axis, coding in enumerate(self.codings[::-1]):
            table = coding.to_levels(table, axis)
        return table.reshape(self.cells, -1)

    def dummies(self, codes: list[Ints]) -> Floats:
        """The coded columns without the monomial, one to a row."""
        first, *others = (c.matrix.take(codes[c.factor], axis=1) for c in self.codings)
        for other in others:
            first = (other[:, None] * first).reshape(len(other) * len(first), -1)
        return np.asarray(first)


class Parts(tuple[Part, ...]):
    """The parts of a model matrix in order, with what follows from them whatever the data."""

    @cached_property
    def dense_columns(self) -> list[int]:
        return [column for part in self if part.is_dense for column in part.columns]

    @cached_property
    def is_in_order(self) -> bool:
        """Whether the dense columns are all the columns, left to right."""
        return self.dense_columns == list(range(sum(len(part.columns) for part in self)))

    @cached_property
    def coded(self) -> list[Part]:
        """Those of many columns, which are never laid out as dummies."""
        return [part for part in self if not part.is_dense]

    @cached_property
    def numeric_columns(self) -> Ints:
        """Those that are more than coded levels."""
        return np.array([c for part in self if part.monomial for c in part.columns], np.intp)

    @cached_property
    def product_columns(self) -> list[int]:
        """Those that multiply numbers together."""
        return [column for part in self if len(part.monomial) > 1 for column in part.columns]

    @cached_property
    def runs(self) -> list[tuple[int, int]]:
        """Where each run of parts starts, and its length. A run of several is consecutive bases."""
        runs: list[tuple[int, int]] = []
        for place, part in enumerate(self):
            before = self[place - 1]
            follows = len(part.monomial) == 1 and before.monomial == (part.monomial[0] - 1,)
            if place and follows and not (part.codings or before.codings):
                runs[-1] = runs[-1][0], runs[-1][1] + 1
            else:
                runs.append((place, 1))
        return runs

    @cached_property
    def is_plain(self) -> bool:
        """Whether the columns are an intercept and then the bases, in order."""
        monomials = [(), *((base,) for base in range(len(self) - 1))]
        return [(part.monomial, part.codings) for part in self] == [(m, ()) for m in monomials]

    @cached_property
    def parents(self) -> tuple[Part | None, ...]:
        """For each part, and lastly the response, the earlier part that can absorb its shift."""
        plain: dict[object, Part] = {}
        parents: list[Part | None] = []
        for part in self:
            parents.append(plain.get(part.codings) if part.monomial else None)
            if not part.monomial:
                plain[part.codings] = part
        return *parents, plain.get(())

    @cached_property
    def links(self) -> Ints:
        """Three rows: each column that has a parent, the parent's column, and its part's place."""
        own = [*(part.columns for part in self), (sum(len(part.columns) for part in self),)]
        found = [
            (column, above, place)
            for place, (columns, parent) in enumerate(zip(own, self.parents, strict=True))
            if parent is not None
            for column, above in zip(columns, parent.columns, strict=True)
        ]
        return np.array(found, np.intp).reshape(-1, 3).T.copy()


def monomial_of(monomial: Monomial, numbers: Floats) -> Floats:
    value: Floats = numbers[monomial[0]]
    for base in monomial[1:]:
        value = value * numbers[base]
    return value


def factors_of(expr: Expr) -> list[Expr]:
    """What is multiplied in `I(x^2 * z)`: x, x and z. Anything else is its own only factor."""
    match unwrapped(expr):
        case Chain((base, Number(power)), ("^",)) if power in range(1, MAX_DEGREE + 1):
            found = factors_of(base) * int(power)
        case Chain(operands, signs) if {*signs} == {"*"} and all(map(columns_of, operands)):
            found = [each for operand in operands for each in factors_of(operand)]
        case inner:
            return [inner]
    return found if len(found) <= 2 * MAX_DEGREE else [expr]


def lay_out(
    formula: Formula, variables: Mapping[Expr, Numeric | Categorical]
) -> tuple[Parts, tuple[str, ...], tuple[range, ...]]:
    """The parts, the name of each column, and the columns of each term."""
    parts = [Part((), (), (0,))] if formula.intercept else []
    names = ["(Intercept)"] if formula.intercept else []
    spans = []
    for term, codings in zip(formula.terms, _codings(formula, variables), strict=True):
        kinds = [variables[variable] for variable in term]
        choices = [
            kind.suffixes if isinstance(kind, Numeric) else codings[variable].suffixes(kind.levels)
            for variable, kind in zip(term, kinds, strict=True)
        ]
        start = len(names)
        if start + math.prod(map(len, choices)) > MAX_COLUMNS:
            raise too_wide()
        labels = [str(variable) for variable in term]
        groups: dict[tuple[Monomial, ...], list[int]] = {}
        for backwards in product(*(range(len(each)) for each in choices[::-1])):
            chosen = list(zip(labels, kinds, choices, backwards[::-1], strict=True))
            key = tuple(k.monomials[i] for _, k, _, i in chosen if isinstance(k, Numeric))
            groups.setdefault(key, []).append(len(names))
            names.append(":".join(label + suffixes[i] for label, _, suffixes, i in chosen))
        for key, columns in groups.items():
            parts.append(Part(tuple(sorted(sum(key, ()))), tuple(codings.values()), tuple(columns)))
        spans.append(range(start, len(names)))
    return Parts(parts), _distinct(names), tuple(spans)


def _distinct(names: list[str]) -> tuple[str, ...]:
    """Level 2 of q and a column q2 have one name in R. Here the second becomes q2.1."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += ".1"
        taken[name] = None
    return tuple(taken)


def _codings(
    formula: Formula, variables: Mapping[Expr, Numeric | Categorical]
) -> Iterator[dict[Expr, Coding]]:
    """A factor gets contrasts when an earlier term covers the rest of its term, else all dummies.

    This is the rule of Chambers and Hastie (1992), section 2.4.1. With no intercept, the first
    factor gets all its dummies.
    """
    earlier: set[frozenset[Expr]] = {frozenset()}
    needs_constant = not (formula.intercept or formula.absorbed)
    for term in formula.terms:
        codings = {}
        for variable in term:
            if isinstance(factor := variables[variable], Categorical):
                rest = frozenset(term) - {variable}
                covered = rest in earlier or any(rest <= other for other in earlier)
                kind = factor.contrasts if covered and not needs_constant else "full"
                codings[variable] = Coding(factor.place, len(factor.levels), kind)
                needs_constant = False
        earlier.add(frozenset(term))
        yield codings
