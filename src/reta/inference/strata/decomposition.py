"""The analysis of variance by strata of a design with orthogonal block structure (Nelder 1965).

In such a design least squares gives the right estimates whatever the variance of each size of plot.
So the fixed terms are fitted as usual, and their effects and residuals are then shared out among
the strata by class means alone. No column is made for a plot or a subject.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from reta.data.columns import Batch, Factor, Floats, Ints
from reta.design.frame import columns_in
from reta.fit import Fit
from reta.formula.evaluate import Knowledge, evaluate
from reta.formula.syntax import Expr, Name, columns_of
from reta.formula.terms import Formula
from reta.formula.values import as_factor
from reta.inference.strata.covariance import StrataSandwich, Stratum
from reta.inference.strata.partitions import Partition, check_balance, closure
from reta.inference.submodel import norm
from reta.messages import ModelError, _
from reta.solve.rows import Rows

WITHIN = "Within"
MOST_VALUES = 50_000_000  # rows times coefficients
_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class _Space:
    """The differences among the classes of a partition that no coarser one explains."""

    partition: Partition
    dimension: int
    projector: Floats  # on this space, in the coordinates of the effects
    residual_norm: float

    @property
    def df(self) -> int:
        return self.dimension - round(float(self.projector.trace()))


def stratified(fit: Fit, error: Formula) -> StrataSandwich:
    """The strata of the terms of `error`, in their order, and then that of single rows."""
    _check_model(fit, error)
    q, residuals, factors = _gathered(fit, error.predictors)
    plots = {
        label: Partition.of([_name(v) for v in term], factors)
        for label, term in zip(error.labels, error.terms, strict=True)
    }
    treatments = _treatments(fit, factors)
    if not _is_orthogonal([*plots.values()], treatments):
        alone = (Partition.of([name], factors) for name in factors)
        check_balance([*plots.values(), *alone, *treatments], factors)
    plots[WITHIN] = Partition(np.arange(fit.nobs))
    whole = Partition(np.zeros(fit.nobs, np.intp))
    spaces = _spaces(closure([whole, *plots.values()]), q, residuals)
    _check_terms(fit, spaces)
    members = _members(plots, spaces[1:])
    errors = {name: plots[name] for name, own in members.items() if any(s.df for s in own)}
    if not errors:
        raise no_residual()
    shares = _shares(errors, members, spaces)
    strata = tuple(_stratum(fit, name, own, shares.get(name)) for name, own in members.items())
    untested = [s.projector for name, own in members.items() if name not in errors for s in own]
    return StrataSandwich.of(strata, np.sum(untested, axis=0) if untested else None, fit.sigma)


def no_residual() -> ModelError:
    message = _(
        "No degrees of freedom are left for the residual, so nothing can be tested. Give a row for"
        " each replicate and not their means, or leave the highest interaction out of the formula."
    )
    return ModelError(message)


def _check_model(fit: Fit, error: Formula) -> None:
    if fit.design.request.weights is not None or not fit.formula.intercept:
        raise ModelError(_("A model with Error() needs its intercept, and takes no weights."))
    for variable in error.predictors:
        if isinstance(variable, Name) and variable.name in fit.ranges:
            message = _(
                "{name} labels plots in Error(), but is a quantity in the rest of the formula. If"
                " its numbers are only labels, write factor({name}) in both places. If it is a"
                " dose or a time, write factor({name}) inside Error() alone."
            )
            raise ModelError(message.format(name=variable))
    if fit.nobs * len(fit.design.names) > MOST_VALUES:
        message = _(
            "With Error(), observations times coefficients may be at most {limit}. For data this"
            " large, leave Error() out and use clustered errors, with cluster."
        )
        raise ModelError(message.format(limit=MOST_VALUES))


def _name(variable: Expr) -> str:
    """`block` and `factor(block)` are one factor."""
    column = Name(columns_of(variable)[0])
    is_plain = str(variable) in (str(column), f"factor({column})", f"as.factor({column})")
    return column.name if is_plain else str(variable)


def _gathered(fit: Fit, plots: Sequence[Expr]) -> tuple[Floats, Floats, dict[str, Factor]]:
    """Q, the residuals, and every factor of the model or of Error()."""
    task = partial(_piece, plots, fit.design.learned)
    qs, residuals, codes, labels = zip(*fit.map(task, columns_of(*plots)), strict=True)
    factors = {}
    for variable, pieces in zip(plots, zip(*labels, strict=True), strict=True):
        levels = tuple(dict.fromkeys(level for piece in pieces for level in piece.levels))
        joined = np.concatenate([piece.positions(levels) for piece in pieces])
        factors[_name(variable)] = Factor(joined, levels)
    for variable, kind in fit.design.factors.items():
        joined = np.concatenate([each[kind.place] for each in codes])
        factors[_name(variable)] = Factor(joined, kind.levels)
    return np.concatenate(qs), np.concatenate(residuals), factors


def _piece(
    plots: Sequence[Expr], learned: Knowledge, rows: Rows
) -> tuple[Floats, Floats, list[Ints], list[Factor]]:
    size = len(rows.block)
    batch = Batch(0, size, rows.block.columns)
    labels = [as_factor(columns_in(v, evaluate(v, batch, learned), size)[0]) for v in plots]
    return rows.q().T, rows.residuals, rows.block.codes, labels


def _treatments(fit: Fit, factors: Mapping[str, Factor]) -> list[Partition]:
    """The factors of each fixed term together, and each of them alone."""
    terms = [[_name(v) for v in term if v in fit.design.factors] for term in fit.formula.terms]
    distinct = dict.fromkeys([*((name,) for term in terms for name in term), *map(tuple, terms)])
    return [Partition.of(names, factors) for names in distinct if names]


def _is_orthogonal(plots: Sequence[Partition], treatments: Sequence[Partition]) -> bool:
    """The plots of one size must be alike, but one treatment may have more of them than another."""
    are_alike = not any(np.ptp(each.sizes) for each in closure(plots))
    return are_alike and all(a.is_orthogonal(b) for a, b in combinations([*plots, *treatments], 2))


def _spaces(partitions: Sequence[Partition], q: Floats, residuals: Floats) -> list[_Space]:
    """Coarser partitions come first, so each takes its class means out of what they left."""
    found: list[_Space] = []
    size = norm(residuals)
    for partition in partitions:
        means = partition.sums(residuals) / partition.sizes
        residuals = residuals - means[partition.codes]
        own = norm(means * np.sqrt(partition.sizes))
        scaled = partition.sums(q) / np.sqrt(partition.sizes)[:, None]
        coarser = [each for each in found if partition.refines(each.partition)]
        projector = scaled.T @ scaled - sum(each.projector for each in coarser)
        dimension = len(partition) - sum(each.dimension for each in coarser)
        space = _Space(partition, dimension, projector, own)
        is_rounding = not space.df or own <= 1e-13 * size
        found.append(replace(space, residual_norm=0.0) if is_rounding else space)
    return found


def _check_terms(fit: Fit, spaces: Sequence[_Space]) -> None:
    """Each contrast of a term must lie wholly in one stratum."""
    for label, span in zip(fit.formula.labels, fit.design.spans, strict=True):
        own = slice(span.start, span.stop)
        blocks = (space.projector[own, own] for space in spaces)
        if any(np.abs(block @ block - block).max() > _TOLERANCE for block in blocks):
            message = _(
                "{term} varies both among the plots of Error() and within them, so no one error"
                " tests it. Leave it out, or add the main effects that it lacks. A covariate"
                " measured on each subplot needs a mixed model, in another program."
            )
            raise ModelError(message.format(term=label))


def _members(plots: Mapping[str, Partition], spaces: Sequence[_Space]) -> dict[str, list[_Space]]:
    """Each space goes to its own term of Error(), or else to the first that spans it."""
    members: dict[str, list[_Space]] = {name: [] for name in plots}
    for space in spaces:
        spanning = [name for name, each in plots.items() if each.refines(space.partition)]
        own = [name for name in spanning if len(plots[name]) == len(space.partition)]
        members[[*own, *spanning][0]].append(space)
    return {name: own for name, own in members.items() if any(each.dimension for each in own)}


def _shares(
    errors: Mapping[str, Partition], members: Mapping[str, list[_Space]], spaces: Sequence[_Space]
) -> dict[str, Floats]:
    """What each mean square multiplies in the covariance of the effects.

    The variance of a space sums a component for each size of plot that refines it. Plots whose
    stratum has no residual, as blocks that are also a term, are fixed and add none.
    """

    def components(partition: Partition) -> list[bool]:
        return [each.refines(partition) for each in errors.values()]

    for name, partition in errors.items():
        if any(s.df and components(s.partition) != components(partition) for s in members[name]):
            message = _(
                "The residual of {name} would mix plots of two sizes. Name the blocks too, as in"
                " Error(block/(a + b))."
            )
            raise ModelError(message.format(name=name))
    expected = np.array([components(each) for each in errors.values()], np.float64)
    weights = np.array([components(each.partition) for each in spaces]) @ np.linalg.inv(expected)
    shares = np.tensordot(weights.T.round(), [each.projector for each in spaces], 1)
    return dict(zip(errors, shares, strict=True))


def _stratum(fit: Fit, name: str, spaces: Sequence[_Space], share: Floats | None) -> Stratum:
    projector, terms = np.sum([each.projector for each in spaces], axis=0), []
    for label, span in zip(fit.formula.labels, fit.design.spans, strict=True):
        own = slice(span.start, span.stop)
        if df := round(projector[own, own].trace()):
            terms.append((label, df, norm(projector[own, own] @ fit.solution.effects[own])))
    residual = norm(np.array([each.residual_norm for each in spaces]))
    return Stratum(name, tuple(terms), sum(each.df for each in spaces), residual, share)
