"""Stepwise selection by an information criterion, on one fixed set of rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from reta.data.columns import Mask
from reta.design.request import changed_request, outside_dot
from reta.fit import Fit, fit
from reta.formula.parser import parse_formula
from reta.formula.spaced import with_backticks
from reta.formula.syntax import Expr
from reta.formula.terms import Formula, formula_of, updated
from reta.inference.submodel import Submodel, columns_in, criterion, norm
from reta.messages import ModelError, _

Key: TypeAlias = frozenset[Expr]  # a term, whatever the order of its variables
Terms: TypeAlias = dict[Key, str]  # with their labels
# A move's sign, term, label and change in rank, the norm of what it moves, and the residual norm.
_Outcome: TypeAlias = tuple[str, Key, str, int, float, float]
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
    names = model.source.names
    right = parse_formula(with_backticks(text if "~" in text else f"~ {text}", names))[1]
    if not model.formula.terms:
        return _terms(
            formula_of(f"{model.formula.response} ~ {right}", names, outside_dot(model.source))
        )
    return _terms(formula_of(updated(model.formula, f". ~ {right}", names), names))


class Search:
    """With no `scope` the model is the largest, and a forward search starts from `keep`.

    One fit of the largest model usually answers every question, and then no row is read again.
    """

    def __init__(self, model: Fit, direction: str, scope: str | None, keep: str | None) -> None:
        self.model, self.direction = model, direction
        self.own, self.kept = _terms(model.formula), _scope(model, keep)
        present = self.own | self.kept
        self.start = self.kept if direction == "forward" and scope is None else present
        self.largest = _scope(model, None if direction == "backward" else scope)
        self.largest |= {key: label for key, label in present.items() if key not in self.largest}
        variables = [*model.formula.variables, *(v for key in self.largest for v in key)]
        self.required = tuple(dict.fromkeys([*model.design.request.required, *variables]))
        self.full = model  # which lends `_refit` what it has learned
        if self.largest.keys() != self.own.keys():
            self.full = self._refit(self.largest)
        self.whole = Submodel.whole(self.full)
        # When no margin is absent, a term has the same columns in every model within reach.
        absent = self._absent_margins(self.largest) | self._absent_margins(self.start)
        self.is_regular = not absent

    def _absent_margins(self, terms: Terms) -> set[Key]:
        """The terms without one of their factors, where the empty term is the intercept."""
        margins = {key - {v} for key in terms for v in key if v in self.full.design.factors}
        return margins - {*terms, *([frozenset()] if self.model.formula.intercept else [])}

    def _in_order(self, terms: Terms) -> Terms:
        """In the order and under the labels that their formula gives them."""
        if all(len(key) == 1 for key in terms):
            return terms
        text = self.model.formula.spelled(terms.values())
        return _terms(formula_of(text, self.model.source.names))

    def _refit(self, terms: Terms) -> Fit:
        old, text = self.model.design.request, self.model.formula.spelled(terms.values())
        request, source = changed_request(old, self.model.source, text, None, {})
        return fit(replace(request, required=self.required), source, self.full.design.learned)

    def _within(self, terms: Terms, further: Terms) -> tuple[Submodel, dict[Key, Mask]]:
        """The model of `terms`, inside a fit that has `further` too, and each term's columns."""
        outer = self.full if self.is_regular else self._refit(terms | further)
        whole = self.whole if self.is_regular else Submodel.whole(outer)
        places = {frozenset(term): i for i, term in enumerate(outer.formula.terms)}
        members = columns_in(outer, [places[key] for key in terms])
        members[: int(outer.formula.intercept)] = True
        return whole.only(members), {key: columns_in(outer, [places[key]]) for key in places}

    def _drops(self, terms: Terms, here: Submodel, columns: dict[Key, Mask]) -> Iterator[_Outcome]:
        higher = [key for key in terms if len(key) > 1]
        for key, label in terms.items():
            if key not in self.kept and not any(key < other for other in higher):
                change = here.dropping(columns[key])
                left = here.residual_norm(here.leftover + change.vector)
                yield "-", key, label, -change.df, norm(change.vector), left

    def _adds(self, terms: Terms, here: Submodel, columns: dict[Key, Mask]) -> Iterator[_Outcome]:
        out = {key: label for key, label in self.largest.items() if key not in terms}
        further = {k: v for k, v in out.items() if len(k) == 1 or not any(o < k for o in out)}
        if not self.is_regular and any(self._absent_margins(terms)):
            # Adding x to g + g:x recodes g:x, so only a fit of its own can judge each candidate.
            before = here.residual_norm()
            for key, label in further.items():
                new = self._refit(terms | {key: label}).solution
                gain = math.sqrt(abs(before - new.residual_norm) * (before + new.residual_norm))
                yield "+", key, label, new.rank - here.rank, gain, new.residual_norm
            return
        if further and not self.is_regular:
            here, columns = self._within(terms, further)
        for key, label in further.items():
            change = here.adding(columns[key])
            left = here.residual_norm(here.leftover - change.vector)
            yield "+", key, label, change.df, norm(change.vector), left

    def _stage(self, terms: Terms, arrival: Move | None, penalty: float) -> Stage:
        here, columns = self._within(terms, {})
        nobs, own = self.full.nobs, here.residual_norm()
        outcomes: list[_Outcome] = [("", frozenset(), "", 0, math.nan, own)]
        if own and self.direction != "forward":
            outcomes += self._drops(terms, here, columns)
        if own and self.direction != "backward":
            outcomes += self._adds(terms, here, columns)
        moves = []
        for sign, key, label, df, size, left in outcomes:
            if df or sign != "+":
                score = criterion(nobs, left, here.rank + df, penalty)
                moves.append(Move(sign, key, label, abs(df), size * size, left * left, score))
        formula = self.model.formula
        is_typed = arrival is None and terms.keys() == self.own.keys()
        text = formula.dotless if is_typed else formula.spelled(terms.values())
        return Stage(text, arrival, nobs - here.rank, own * own, moves[0].criterion, _ranked(moves))

    def run(self, penalty: float) -> tuple[Fit, list[Stage]]:
        """The chosen model, and the path to it. `penalty` is the price of a coefficient."""
        terms = self._in_order(self.start)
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
            changed = self._in_order(changed)
            stage = self._stage(changed, best, penalty)
            if frozenset(changed) in seen or stage.criterion > path[-1].criterion + _TIE:
                break
            terms = changed
            seen.add(frozenset(terms))
            path.append(stage)
        is_same = [*terms] == [*self.own] and self.full.nobs == self.model.nobs
        return self.model if is_same and len(path) == 1 else self._refit(terms), path


def _ranked(moves: Sequence[Move]) -> tuple[Move, ...]:
    """As in R, the last term that is wholly aliased goes at once, and a tie goes to the first."""
    if idle := [move for move in moves if move.sign and not move.df]:
        return (idle[-1],)
    ranked = sorted(moves, key=lambda move: move.criterion)
    best = next(move for move in moves if move.criterion <= ranked[0].criterion + _TIE)
    return (best, *(move for move in ranked if move is not best))
