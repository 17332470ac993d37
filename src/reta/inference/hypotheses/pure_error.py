"""Split the residuals into lack of fit and the pure error among rows with equal predictors.

A block trial has no two such rows. Its error is that of the model with the dose as a factor.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from reta.data.columns import Factor, Floats
from reta.fit import Fit
from reta.formula.syntax import columns_of
from reta.inference.distributions import f_p_value
from reta.inference.groups import Keys, distinct, keys_of
from reta.inference.hypotheses.sequential import TermTests
from reta.inference.sampling import sample_rows
from reta.inference.variants import variant, with_factors
from reta.messages import ModelError, _
from reta.solve.rows import Rows

MOST_SETTINGS = 10_000_000
_MOST_DOSES = 200


@dataclass(frozen=True)
class _Settings:
    """The residuals' weight and mean at each setting, and their squares about those means."""

    keys: Keys
    weights: Floats
    means: Floats
    within: float


def _pooled(keys: Keys, weights: Floats, means: Floats, within: float = 0.0) -> _Settings:
    keys, group = distinct(keys)
    if len(keys) > MOST_SETTINGS:
        message = _(
            "The predictors take more than {limit} different combinations of values, which is the"
            " limit for the lack-of-fit test. check() tests the model's shape at any size."
        )
        raise ModelError(message.format(limit=MOST_SETTINGS))
    one_of_each = np.empty(len(keys))
    one_of_each[group] = means
    gaps = means - one_of_each[group]  # exactly zero among equal values
    totals = np.bincount(group, weights).astype(np.float64)
    shifts = np.bincount(group, weights * gaps) / totals
    within += float(weights @ (gaps - shifts[group]) ** 2)
    return _Settings(keys, totals, one_of_each + shifts, within)


def _settings(names: tuple[str, ...], scale: float, rows: Rows) -> _Settings:
    block = rows.block
    keys = keys_of([block.columns[name] for name in names], len(block))
    weights = np.ones(len(block)) if block.weights is None else block.weights
    used = weights > 0
    return _pooled(keys[used], weights[used], rows.residuals[used] / scale)


def _merge(a: _Settings, b: _Settings) -> _Settings:
    joined = np.append(a.keys, b.keys), np.append(a.weights, b.weights), np.append(a.means, b.means)
    return _pooled(*joined, a.within + b.within)


def pure_error(fit: Fit) -> tuple[TermTests, str | None]:
    """Rows for lack of fit, pure error and their total. Replicates agree in every column used.

    If there are none, also the formula whose residuals stand for the pure error.
    """
    names, scale = columns_of(*fit.formula.predictors), fit.solution.residual_norm or 1.0
    found = fit.reduce(partial(_settings, names, scale), _merge, names)
    lack, within = float(found.weights @ found.means**2), found.within
    against, df_pure = None, fit.nobs - len(found.keys)
    if not df_pure:
        larger = _with_doses_as_factors(fit, names)
        against, df_pure = str(larger.formula), larger.df_residual
        within = (larger.solution.residual_norm / scale) ** 2
        lack = max(lack - within, 0)
    df = fit.df_residual - df_pure, df_pure, fit.df_residual
    if df[0] <= 0:
        message = _(
            "The model has a coefficient for each different combination of the predictors, so it"
            " cannot lack fit and there is nothing to test."
        )
        raise ModelError(message)
    shares = np.array([lack, within if within > 1e-28 else 0.0, bool(fit.solution.residual_norm)])
    with np.errstate(all="ignore"):
        f = np.array([shares[0] / df[0] / (shares[1] / df[1]), math.nan, math.nan])
        sum_sq = shares * np.square(scale)
    terms = "Lack of fit", "Pure error", "Residuals"
    return TermTests(terms, df, sum_sq, sum_sq / df, f, f_p_value(f, df[0], df[1])), against


def _with_doses_as_factors(fit: Fit, names: tuple[str, ...]) -> Fit:
    """A dose is a number whose values are mostly repeated. Other covariates stay as they are."""
    doses = set()
    for name, column in sample_rows(fit, 20 * _MOST_DOSES, names).columns.items():
        if not isinstance(column, Factor):
            counts = np.unique(column, return_counts=True)[1]
            if 2 < len(counts) <= _MOST_DOSES and np.quantile(counts, 0.2, method="higher") > 1:
                doses.add(name)
    larger = variant(fit, with_factors(fit.design, doses)) if doses else None
    if larger is None or larger.df_residual == fit.df_residual:
        message = _(
            "No two rows have the same values of the predictors, so there is no pure error to test"
            " the lack of fit against. check() tests the model's shape without repeated rows."
        )
        raise ModelError(message)
    return larger
