"""Each row's error, from a fit that did not see it.

A fold's fit is solved from the other folds' cross-products, in the working columns of the whole
fit, and one row's from its leverage (Allen 1974). Where either would lose digits, the other rows
are fitted again.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, chain
from typing import Any

import numpy as np

from reta.data.columns import Batch, Floats, Ints, Mask
from reta.data.source import Source
from reta.design.block import Block
from reta.design.design import Design
from reta.design.parts import Part
from reta.design.sample import Sample, blocks_of
from reta.estimate import Estimate
from reta.fit import Fit
from reta.formula.syntax import columns_of
from reta.inference.prediction import column_for, columns_as_fitted
from reta.inference.unlogging import LoggedResponse
from reta.inference.validation.folds import Folds, FoldSource
from reta.messages import ModelError, RetaError, _
from reta.solve import products
from reta.solve.attempt import MANY_VALUES, Attempt
from reta.solve.basis import Basis
from reta.solve.rows import Evaluator, Rows
from reta.solve.solution import Solution
from reta.solve.working import Coded, Working, working_of

_MOST_LEVERAGE = 0.999  # past it, 1 − h has lost three digits


@dataclass(frozen=True)
class HeldOut:
    """Rows of positive weight, on the model's scale. An error is NaN where nothing predicts it."""

    rows: range | Ints
    fold: Ints | None
    y: Floats
    errors: Floats
    weights: Floats | None

    @classmethod
    def of(
        cls, block: Block, errors: Floats, fold: Ints | None, chosen: Mask | None = None
    ) -> "HeldOut":
        if block.weights is not None and not block.weights.all():
            chosen = block.weights > 0 if chosen is None else chosen & (block.weights > 0)
        whole = cls(block.rows, fold, block.y, errors, block.weights)
        return whole if chosen is None else whole[chosen]

    def __getitem__(self, chosen: Mask) -> "HeldOut":
        fold, weights = (
            each if each is None else each[chosen] for each in (self.fold, self.weights)
        )
        return HeldOut(self.index[chosen], fold, self.y[chosen], self.errors[chosen], weights)  # type: ignore[arg-type]

    @property
    def index(self) -> Ints:
        rows = self.rows
        return np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows


Task = Callable[[HeldOut], Any]
Visit = Callable[[Task], Iterator[Any]]  # runs a task on each block of some held-out rows
Refit = Callable[[Source], Fit]  # from a `FoldSource`


def _visit(sample: Sample, hold_out: Callable[[Block], HeldOut], task: Task) -> Iterator[Any]:
    return sample.map(partial(_then, hold_out, task))


def _then(hold_out: Callable[[Block], HeldOut], task: Task, block: Block) -> Any:
    return task(hold_out(block))


def _errors(rows: Rows) -> Floats:
    """A perfect fit's residuals are set to zero, but these rows are not its own."""
    errors = rows.residuals if rows.solution.residual_norm else rows.block.y - rows.predicted()
    return np.where(rows.estimable(), errors, np.nan)


def by_refitting(source: Source, folds: Folds, fold: int, refit: Refit) -> tuple[Fit, Visit]:
    """One fold, from a fit of all the others."""
    try:
        trained = refit(FoldSource(source, folds, fold, True))
    except RetaError as error:
        message = _("With some rows held out, the model cannot be fitted to the rest. {reason}")
        raise ModelError(message.format(reason=error)) from error
    design, hold_out = trained.design, partial(_of_fold, trained.evaluator, fold)
    held = FoldSource(source, folds, fold, False)
    return trained, lambda task: _visit(Sample(design, held), hold_out, task)


def _of_fold(evaluator: Evaluator, fold: int | None, block: Block) -> HeldOut:
    folds = None if fold is None else np.full(len(block), fold)
    return HeldOut.of(block, _errors(evaluator(block)), folds)


def by_cross_products(
    fit: Fit, folds: Folds, refit: Refit, logged: LoggedResponse | None
) -> tuple[list[Visit], Floats]:
    """Two passes, however many folds. The first also gives each fold's Σw and Σw·y."""
    whole = fit.solution
    *tables, sums = fit.sample.reduce(partial(_fold_tables, whole.basis, folds, logged), _add_folds)
    # The others are added, for taking a fold from the total would cancel digits.
    before = accumulate(tables[:-1], products.add)
    *after, but_first = accumulate(tables[:0:-1], products.add)
    rests = chain([but_first], map(products.add, reversed(after), before), before)
    found = [_solution(whole, each) for each in rests]
    is_solved = np.array([each is not None for each in found])
    steps, directions = np.zeros((2, whole.basis.width, folds.count))
    for fold, each in enumerate(found):
        if each is not None:
            steps[:, fold], directions[:, fold] = each
    residual = fit.evaluator.lay_out(-steps)
    residual[0][-1] = 1
    null = fit.evaluator.lay_out(directions) if directions.any() else None
    hold_out = partial(_of_folds, whole.basis, folds, residual, null, is_solved)
    others = np.flatnonzero(~is_solved).tolist()
    refitted = (by_refitting(fit.source, folds, fold, refit)[1] for fold in others)
    return [partial(_visit, fit.sample, hold_out), *refitted], np.array(sums)


def _fold_tables(
    basis: Basis, folds: Folds, logged: LoggedResponse | None, block: Block
) -> list[products.Tables]:
    working = working_of(basis, block)
    y, weights = block.y if logged is None else logged.antilog(block.y), block.weights
    found, sums = [], []
    for own in folds.members(block.rows):
        coded = [Coded(c.part, c.cell[own], values_at(c.value, own)) for c in working.coded]
        part = Working(
            working.dense.take(own, 1, mode="clip"), coded, values_at(working.weights, own)
        )
        found.append(products.tables_of(part, part.weights))
        sums.append(weighted_sums(y.take(own, mode="clip"), values_at(weights, own)))
    return [*found, sums]


def weighted_sums(y: Floats, weights: Floats | None) -> Floats:
    return np.array((len(y), y.sum()) if weights is None else (weights.sum(), weights.dot(y)))


def values_at(values: Floats | None, places: Ints) -> Floats | None:
    return None if values is None else values[places]


def _add_folds(a: list[products.Tables], b: list[products.Tables]) -> list[products.Tables]:
    return [*map(products.add, a, b)]


def _solution(whole: Solution, tables: products.Tables) -> tuple[Floats, Floats] | None:
    """The working coefficients and the null direction, or None if only the rows can settle them."""
    basis = whole.basis
    # What the whole fit found aliased stays so: no column keeps twice its norm.
    shares = np.divide(
        whole.limits, whole.raw_norms, out=np.full(basis.width, 2.0), where=whole.kept
    )
    attempt = Attempt(basis, products.assemble(basis, tables), whole.counts, shares)
    is_settled = (attempt.factor.kept | attempt.aliased).all()
    if not is_settled or attempt.weakness.max(initial=0) > 10 * MANY_VALUES.weakness:
        return None
    direction = Solution.of(attempt).null_direction if attempt.rank < whole.rank else None
    return attempt.step, np.zeros(basis.width) if direction is None else direction


def _of_folds(
    basis: Basis,
    folds: Folds,
    residual: list[Floats],
    null: list[Floats] | None,
    is_solved: Mask,
    block: Block,
) -> HeldOut:
    working, fold = working_of(basis, block), folds.of(block.rows)
    errors = _by_fold(working, residual, fold)
    if exponent := basis.column_exponents[-1]:
        errors = np.ldexp(errors, exponent)
    if null is not None:
        errors[np.abs(_by_fold(working, null, fold)) > 1] = np.nan
    return HeldOut.of(block, errors, fold, None if is_solved.all() else is_solved[fold])


def _by_fold(working: Working, laid_out: list[Floats], fold: Ints) -> Floats:
    """Each row times the coefficients of its own fold."""
    dense, size = laid_out[0], len(fold)
    if dense.shape[1] <= len(dense):  # BLAS does every fold sooner than NumPy picks one
        total = dense.T.dot(working.dense).take(fold * size + np.arange(size), mode="clip")
    else:
        total, term = np.zeros(size), np.empty(size)
        for coefficients, row in zip(dense, working.dense, strict=True):
            if (coefficients == 1).all():  # the response
                total += row
            else:
                total += np.multiply(coefficients.take(fold, out=term, mode="clip"), row, out=term)
    for coded, table in zip(working.coded, laid_out[1:], strict=True):
        total += coded.scaled(table.take(coded.cell * table.shape[1] + fold, mode="clip"))
    return np.asarray(total)


def by_low_leverage(fit: Fit) -> Visit:
    """Leave-one-out in one pass, which leaves unpredicted the rows whose h is near 1."""
    nothing = np.empty(0, np.intp)
    return partial(_visit, fit.sample, partial(_left_out, fit.evaluator, nothing))


def by_leverage(fit: Fit, refit: Refit) -> list[Visit]:
    """Leave-one-out: e / (1 − h), but for the few rows whose h is too near 1."""
    coded = [part for part in fit.design.parts if part.codings]
    found = [*fit.map(partial(_high_leverage, coded))]
    rows, is_one, *cells = map(np.concatenate, zip(*found, strict=True))
    is_alone = np.zeros(len(rows), np.bool_)
    if is_one.any():
        sizes = fit.sample.reduce(partial(_cell_sizes, coded), products.add)
        factors = [[coding.factor for coding in part.codings] for part in coded]
        for own, size, cell in zip(factors, sizes, cells, strict=True):
            is_alone |= is_one & (size[cell] <= factors.count(own))
    # A cell with no more rows than coefficients cannot spare one, which needs no fit to show.
    folds = Folds.of_rows(rows[~is_alone])
    refitted = (by_refitting(fit.source, folds, each, refit)[1] for each in range(folds.count))
    hold_out = partial(_left_out, fit.evaluator, rows[~is_alone])
    return [partial(_visit, fit.sample, hold_out), *refitted]


def _high_leverage(coded: list[Part], rows: Rows) -> list[Any]:
    block, high = rows.block, np.flatnonzero(rows.leverage > _MOST_LEVERAGE)
    cells = [part.cell_of([codes[high] for codes in block.codes]) for part in coded]
    return [block.index[high], rows.leverage[high] == 1, *cells]


def _cell_sizes(coded: list[Part], block: Block) -> products.Tables:
    used = None if block.weights is None else block.weights > 0
    return [np.bincount(part.cell_of(block.codes), used, part.cells) for part in coded]


def _left_out(evaluator: Evaluator, refitted: Ints, block: Block) -> HeldOut:
    rows = evaluator(block)
    errors = rows.residuals / np.where(rows.leverage > _MOST_LEVERAGE, math.nan, 1 - rows.leverage)
    return HeldOut.of(
        block, errors, None, ~np.isin(block.index, refitted) if len(refitted) else None
    )


def on_new_rows(model: Estimate, new: Source) -> tuple[Visit, bool]:
    """And whether they are weighted, which they are if they have the columns of the weights."""
    old, bare = model.design.request, model.design.for_prediction()
    has_weights = old.weights is not None and {*columns_of(old.weights)} <= {*new.names}
    request = replace(old, subset=None, weights=old.weights if has_weights else None)
    inputs = dict.fromkeys([*bare.inputs, old.formula.response, *filter(None, [request.weights])])
    design = replace(bare, request=request, inputs=tuple(inputs), predicting=False)
    spelled = {name: column_for(name, new) for name in design.columns}

    def visit(task: Task) -> Iterator[Any]:
        each = partial(_of_batch, design, spelled, model.evaluator, task)
        return chain.from_iterable(new.map([*dict.fromkeys(spelled.values())], each))

    return visit, has_weights


def _of_batch(
    design: Design, spelled: Mapping[str, str], evaluator: Evaluator, task: Task, batch: Batch
) -> list[Any]:
    blocks = blocks_of(design, (), columns_as_fitted(design, spelled, batch))
    return [task(_of_fold(evaluator, None, block)) for block in blocks]
