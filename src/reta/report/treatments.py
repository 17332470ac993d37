"""Which predictors of a model are an experiment's treatments, judged by their names and values."""

import re
from dataclasses import dataclass, replace

import numpy as np

from reta.data.collation import folded
from reta.data.columns import Floats, Ints
from reta.estimate import Estimate
from reta.fit import Fit
from reta.formula.syntax import Name, columns_of
from reta.inference.diagnostics.codes import are_codes, role_of
from reta.inference.grid import Predictor, ReferenceGrid
from reta.inference.means.choices import find_predictors, plain_name
from reta.inference.sampling import sample_rows

_MOST_LEVELS = 200  # a longer table of means is given only on request
_MOST_DOSES = 12
_ROWS_SEEN = 5000


@dataclass(frozen=True)
class Treatment:
    """A predictor under study, by the name that `means` and `trend` know it by."""

    name: str
    columns: frozenset[str]
    is_factor: bool
    is_dose: bool
    doses: tuple[float, ...] = ()  # those tried, of a dose that is a number


def named_treatments(fit: Estimate, names: object) -> list[Treatment]:
    predictors = find_predictors(ReferenceGrid(fit), names)
    return [_treatment(each, not each.levels or _has_doses(each)) for each in predictors]


def treatment_factors(fit: Estimate) -> list[Treatment]:
    """Every factor but the blocks."""
    predictors = ReferenceGrid(fit).predictors
    return [_treatment(each, False) for each in predictors if each.levels and not _is_block(each)]


def treatments(fit: Fit, has_strata: bool) -> list[Treatment]:
    """None unless the model reads as an experiment.

    It does if every predictor is a factor or a dose. With blocks it may have covariates too.
    """
    columns = columns_of(*fit.formula.predictors)
    is_open = fit.design.factors or any(map(_is_named_dose, columns))
    if not (is_open and fit.sigma > 0) or fit.formula.offsets:
        return []
    predictors = ReferenceGrid(fit).predictors
    others = [each for each in predictors if not _is_block(each)] or list(predictors)
    if any(len(each.levels) > _MOST_LEVELS for each in others):
        return []
    is_designed = has_strata or any(
        each not in others and role_of(plain_name(each)) == "block" for each in predictors
    )
    block = sample_rows(fit, _ROWS_SEEN, columns).rows.block
    found = []
    for each in others:
        values, counts = np.unique(each.of(block), return_counts=True)
        is_planned = is_designed or _is_named_dose(plain_name(each))
        if each.levels:
            is_balanced = counts.min() >= counts.max() - 1
            found.append(_treatment(each, _has_doses(each) and (is_planned or is_balanced)))
        elif is_planned and _is_replicated(counts) and _is_quantity(fit, each, each.of(block)):
            found.append(replace(_treatment(each, True), doses=tuple(values.tolist())))
        elif not is_designed:
            return []
    return found


def _treatment(predictor: Predictor, is_dose: bool) -> Treatment:
    columns = frozenset(columns_of(predictor.expr))
    return Treatment(plain_name(predictor), columns, bool(predictor.levels), bool(is_dose))


def _is_block(predictor: Predictor) -> bool:
    return bool(predictor.levels) and role_of(plain_name(predictor)) in ("block", "unit")


def _is_named_dose(name: str) -> bool:
    return bool(re.search(r"(?<![a-z])dos(e|is|ag)", folded(name)))


def _is_replicated(counts: Ints) -> bool:
    return bool(2 < len(counts) <= _MOST_DOSES and counts.min() > 1)


def _is_quantity(fit: Fit, predictor: Predictor, values: Floats) -> bool:
    """Codes that were fitted as a number are a mistake, which `check` names."""
    name = plain_name(predictor)
    is_bare = all(isinstance(v, Name) for v in fit.formula.predictors if name in columns_of(v))
    return not (is_bare and are_codes(name, values))


def _has_doses(factor: Predictor) -> bool:
    """Whether the levels are three or more numbers that measure something."""
    try:
        doses = np.array(factor.levels, np.float64)
    except ValueError:
        return False
    name = plain_name(factor)
    if len(np.unique(doses)) < max(len(doses), 3) or not np.isfinite(doses).all():
        return False
    return role_of(name) in (None, "quantity") and not are_codes(name, np.repeat(doses, 2))
