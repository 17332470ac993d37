"""Stepwise selection by an information criterion, on one fixed set of rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from reta.data.columns import Mask
from reta.design.request import HIDDEN, changed_request
from reta.fit import Fit, fit
from reta.formula.parser import parse_formula
from reta.formula.syntax import Expr
from reta.formula.terms import Formula, formula_of, updated
from reta.inference.submodel import Submodel, columns_in, criterion, norm
from reta.messages import ModelError, _

Key: TypeAlias = frozenset[Expr]  # a term, whatever the order of its variables
Terms: TypeAlias = dict[Key, str]  # with their labels
_TIE = 1e-7  # in the criterion


@dataclass(frozen=True)
class Move:
    """Adding ("+") or dropping ("-") a term, or with no sign, staying put."""

    sign: str
    term: Key
    label: str
    df: int
    sum_sq: float
    rss: float
    criterion: float


@dataclass(frozen=True)
class Stage:
    """A model on the path, the move that led to it, and the moves weighed from it, best first."""

    formula: str
    arrival: Move | None
    df_residual: int
    rss: float
    criterion: float
    moves: tuple[Move, ...]


def _terms(formula: Formula) -> Terms:
    return dict(zip(map(frozenset, formula.terms), formula.labels, strict=True))


def _scope(model: Fit, text: str | None) -> Terms:
    """The dot is the model's own terms, as in R, or every other column if it has none."""
    if text is None:
        return {}
    right, names = parse_formula(text if "~" in text else f"~ {text}")[1], model.source.names
    if not model.formula.terms:
        return _terms(formula_of(f"{model.formula.response} ~ {right}", names, HIDDEN))
    return _terms(formula_of(updated(model.formula, f". ~ {right}", names), names))


class Search:
    """With no `scope` the model is the largest, and a forward search starts from `keep`."""

    def __init__(self, model: Fit, direction: str, scope: str | None, keep: str | None) -> None:
        self.model, self.direction = model, direction
        own, self.kept = _terms(model.formula), _scope(model, keep)
        self.start = self.kept if direction == "forward" and scope is None else self.kept | own
        self.start = {key: label for key, label in (own | self.kept).items() if key in self.start}
        self.largest = _scope(model, None if direction == "backward" else scope)
        self.largest |= {k: v for k, v in (own | self.kept).items() if k not in self.largest}
        variables = [*model.formula.variables, *(v for key in self.largest for v in key)]
        self.required = tuple(dict.fromkeys([*model.design.request.required, *variables]))
        self.known = model.design.learned
        self.full = model if self.largest.keys() == own.keys() else self.refit(self.largest)
        self.known = self.full.design.learned
        self.whole = Submodel.whole(self.full)
        # Then each term has the same columns in every model that the search can reach.
        self.is_regular = self._has_margins(self.largest) and self._has_margins(self.start)

    def _has_margins(self, terms: Terms) -> bool:
        margins = {key - {v} for key in terms for v in key if v in self.full.design.factors}
        return all(key in terms if key else self.model.formula.intercept for key in margins)

    def _formula(self, terms: Terms) -> Formula:
        return formula_of(self.model.formula.spelled(terms.values()), self.model.source.names)

    def refit(self, terms: Terms) -> Fit:
        old, text = self.model.design.request, self.model.formula.spelled(terms.values())
        request, source = changed_request(old, self.model.source, text, None, {})
        return fit(replace(request, required=self.required), source, self.known)

    def _within(self, terms: Terms, further: Terms) -> tuple[Submodel, dict[Key, Mask]]:
        """The model of `terms`, inside a fit that has `further` too, and each term's columns."""
        outer = self.full if self.is_regular else self.refit(terms | further)
        whole = self.whole if self.is_regular else Submodel.whole(outer)
        places = {frozenset(term): i for i, term in enumerate(outer.formula.terms)}
        members = columns_in(outer, [places[key] for key in terms])
        members[: int(outer.formula.intercept)] = True
        return whole.only(members), {key: columns_in(outer, [places[key]]) for key in places}

    def _stage(self, terms: Terms, arrival: Move | None, penalty: float) -> Stage:
        nobs = self.full.nobs
        here, columns = self._within(terms, {})

        def move(sign: str, key: Key, label: str, model: Submodel, columns: Mask) -> Move:
            change = model.adding(columns) if sign == "+" else model.dropping(columns)
            way = 1 if sign == "+" else -1
            left, size = (
                model.residual_norm(model.leftover - way * change.vector),
                norm(change.vector),
            )
            score = criterion(nobs, left, model.rank + way * change.df, penalty)
            return Move(sign, key, label, change.df, size * size, left * left, score)

        left = here.residual_norm()
        score = criterion(nobs, left, here.rank, penalty)
        moves = [Move("", frozenset(), "", 0, math.nan, left * left, score)]
        if left and self.direction != "forward":
            higher = [key for key in terms if len(key) > 1]
            free = (key for key in terms if key not in self.kept)
            tops = [key for key in free if not any(key < other for other in higher)]
            moves += [move("-", key, terms[key], here, columns[key]) for key in tops]
        if left and self.direction != "backward" and (further := self._addable(terms)):
            inner, columns = (here, columns) if self.is_regular else self._within(terms, further)
            added = [move("+", key, label, inner, columns[key]) for key, label in further.items()]
            moves += [each for each in added if each.df]
        text = self.model.formula.spelled(terms.values())
        return Stage(text, arrival, nobs - here.rank, left * left, score, _ranked(moves))

    def _addable(self, terms: Terms) -> Terms:
        out = {key: label for key, label in self.largest.items() if key not in terms}
        return {k: v for k, v in out.items() if len(k) == 1 or not any(o < k for o in out)}

    def run(self, penalty: float) -> tuple[Fit, list[Stage]]:
        terms = _terms(self._formula(self.start))
        path = [self._stage(terms, None, penalty)]
        if path[0].criterion == -math.inf:
            message = _(
                "The starting model fits every row exactly, so no criterion can rank it. Start from"
                ' fewer terms, or use direction="forward".'
            )
            raise ModelError(message)
        seen = {frozenset(terms)}
        while (best := path[-1].moves[0]).sign:
            changed = {key: label for key, label in terms.items() if key != best.term}
            if best.sign == "+":
                changed[best.term] = best.label
            changed = _in_order(changed) or _terms(self._formula(changed))
            stage = self._stage(changed, best, penalty)
            if frozenset(changed) in seen or stage.criterion > path[-1].criterion + _TIE:
                break
            terms = changed
            seen.add(frozenset(terms))
            path.append(stage)
        is_same = (
            self.full.nobs == self.model.nobs and terms.keys() == _terms(self.model.formula).keys()
        )
        return self.model if is_same else self.refit(terms), path


def _in_order(terms: Terms) -> Terms:
    """Main effects alone need no parsing to be ordered and labelled. Otherwise nothing."""
    return terms if all(len(key) == 1 for key in terms) else {}


def _ranked(moves: Sequence[Move]) -> tuple[Move, ...]:
    """As in R, the last term that is wholly aliased goes at once, and a tie goes to the first."""
    if idle := [move for move in moves if move.sign and not move.df]:
        return (idle[-1],)
    ranked = sorted(moves, key=lambda move: move.criterion)
    best = next(move for move in moves if move.criterion <= ranked[0].criterion + _TIE)
    return (best, *(move for move in ranked if move is not best))
