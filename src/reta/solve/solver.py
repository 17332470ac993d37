"""Solve in as few passes as the data allows: one, unless digits would be lost."""

import math
import operator
from contextlib import ExitStack
from functools import partial

import numpy as np

from reta.data.columns import Floats
from reta.design.refusals import no_rows
from reta.design.sample import Sample
from reta.messages import DataError, _
from reta.messages.progress import Progress
from reta.solve import products
from reta.solve.absorption import Absorption, absorb
from reta.solve.attempt import FEW_VALUES, MANY_VALUES, Attempt
from reta.solve.basis import Basis, shifted_basis
from reta.solve.extents import AS_IN_R, alias_shares, exponents_of, extents_of
from reta.solve.solution import Solution
from reta.threads import single_threaded_blas

_MOST_PASSES = 40
_WIDE = 600  # columns beside the largest factor, from which factorising is worth BLAS's threads
_FEW = 20_000  # values in the model matrix
_PILOT_ROWS = 1024
_SAFE = 1e120  # sums of squares stay within this and its inverse, to leave room for products


def solve(sample: Sample) -> Solution:
    width = len(sample.design.names)
    if sample.is_small and width < 32:
        return _solve(sample)
    levels = (len(part.columns) for part in sample.design.parts.coded if part.has_indicators)
    with ExitStack() as stack:
        if width > _WIDE:
            stack.enter_context(Progress())  # the factorisation can outlast the passes
        if width - max(levels, default=0) <= _WIDE:
            stack.enter_context(single_threaded_blas())  # idle threads would spin through a pass
        return _solve(sample)


def _solve(sample: Sample) -> Solution:
    design = sample.design
    with np.errstate(all="ignore"):
        basis = shifted_basis(sample)
        basis = _pilot(sample, basis) or basis
    counts, gram, absorbed = _cross_products(sample, basis)
    if not counts.rows:
        raise no_rows(design.request, sample.source, design.learned)
    if not counts.used:
        raise DataError(_("Every weight is zero, so there is nothing to fit."))

    extents = None
    if not _is_safe(gram):
        extents, had_pilot = extents_of(sample), basis.derived is not None
        basis = shifted_basis(sample, exponents_of(extents))
        _check_range(design.names, basis)
        if np.abs([*basis.column_exponents, *exponents_of(extents)]).max() < 64 and not had_pilot:
            basis = shifted_basis(sample)  # only a column of zeros
        else:
            counts, gram, absorbed = _cross_products(sample, basis)

    few = sample.is_small and counts.rows * basis.width <= _FEW
    tolerance = FEW_VALUES if few else MANY_VALUES
    exact = tolerance.exact and not (design.absorbed or design.parts.coded)
    shares = alias_shares(design, extents)
    attempt = Attempt(basis, gram, counts, shares, absorbed)
    if extents is None and attempt.has_suspect(AS_IN_R):
        shares = alias_shares(design, extents_of(sample))
        del attempt  # with thousands of columns, this and `gram` are hundreds of megabytes each
        attempt = Attempt(basis, gram, counts, shares, absorbed)

    last = math.inf, b""
    for _pass in range(_MOST_PASSES):
        weak, shortfall = attempt.weak_columns(tolerance)
        state = attempt.factor.kept.tobytes() + attempt.aliased.tobytes()
        # T is itself rounded to floats, so past some point another pass gains nothing.
        stuck = state == last[1] and shortfall > last[0] / 4 and (shortfall < math.inf or _pass > 8)
        if shortfall <= 1 or stuck:
            break
        last = shortfall, state
        basis = attempt.refined(weak, exact)
        del attempt
        if basis.derives_only_response and not (exact or absorbed):
            sums = sample.sums(partial(products.response_sums, basis), operator.add)
            gram[basis.width] = gram[:, basis.width] = sums
        else:
            del gram
            counts, gram, absorbed = _cross_products(sample, basis)
        attempt = Attempt(basis, gram, counts, shares, absorbed)
    return Solution.of(attempt)


def _pilot(sample: Sample, basis: Basis) -> Basis | None:
    """A fit to the first rows, where it costs next to nothing beside a pass over them all."""
    if (sample.source.nrows or math.inf) < 64 * _PILOT_ROWS:
        return None
    first = next(sample.first().pieces(_PILOT_ROWS))
    is_dense = not (basis.parts.coded or basis.absorbed)
    if not is_dense or not 0 < basis.width < len(first) / 16:
        return None
    counts, tables = products.reduce_block(basis, first)
    gram = products.assemble(basis, tables)
    if counts.used < 8 * basis.width or not _is_safe(gram):
        return None
    return Attempt(basis, gram, counts, np.full(basis.width, AS_IN_R)).as_pilot(MANY_VALUES)


def _is_safe(gram: Floats) -> bool:
    return all(1 / _SAFE < square < _SAFE for square in gram.diagonal().tolist())


def _cross_products(
    sample: Sample, basis: Basis
) -> tuple[products.Counts, Floats, tuple[Floats, Absorption] | None]:
    counts, tables = sample.sums(partial(products.reduce_block, basis), products.merge)
    if not basis.absorbed:
        return counts, products.assemble(basis, tables), None
    with np.errstate(all="ignore"):  # an overflow shows in the result, and the solver then rescales
        gram, explained, absorption = absorb(basis, tables)
    return counts, gram, (explained, absorption)


def _check_range(names: tuple[str, ...], basis: Basis) -> None:
    *columns, response = basis.column_exponents.tolist()
    for name, exponent in zip(names, columns, strict=True):
        if abs(exponent) > 1030 or abs(response - exponent) > 1015:
            message = _(
                "{name} or its coefficient is beyond the range of a computer's numbers. Change the"
                " units of the variables."
            )
            raise DataError(message.format(name=name))
