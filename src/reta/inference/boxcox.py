"""The profile likelihood of a power of the response, by Box and Cox (1964), JRSS B 26, 211-252."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.polynomial import Chebyshev

from reta.data.columns import Floats
from reta.fit import Fit
from reta.inference.directions import Directions
from reta.inference.distributions import checked_level
from reta.messages import ModelError, _, number
from reta.solve import products
from reta.solve.rows import Rows

_MOST_POWERS = 1000
_LARGEST_POWER = 20
_NODES = 13  # powers fitted in each refinement
_MOST_PASSES = 5
_FEW_DIGITS = 1e-5


@dataclass(frozen=True)
class PowerLikelihood:
    """The log-likelihood of each power of the response, its maximum and an interval.

    An end of `interval` that lies beyond the powers asked for is cut at the last of them.
    """

    lambdas: Floats
    loglik: Floats
    best: float
    interval: tuple[float, float]


def profile(fit: Fit, lambdas: Sequence[float] | None, level: float) -> PowerLikelihood:
    from scipy.special import chdtri

    drop = float(chdtri(1, 1 - checked_level(level))) / 2
    grid = np.arange(-20, 21) / 10 if lambdas is None else _checked(lambdas)
    loglik = partial(_loglik, fit, _mean_log(fit))
    values = loglik(grid)
    if not np.isfinite(values).all():
        raise ModelError(_("These powers of the response are too large to compute. Try smaller."))
    powers, first = np.unique(grid, return_index=True)
    return PowerLikelihood(grid, values, *_peak(loglik, powers, values[first], drop, fit.nobs))


def _checked(lambdas: Sequence[float]) -> Floats:
    try:
        grid = np.array(lambdas, np.float64)
    except (TypeError, ValueError):
        grid = np.empty(0)
    is_list = grid.ndim == 1 and len(grid) <= _MOST_POWERS and len(np.unique(grid)) > 1
    if not (is_list and (np.abs(grid) <= _LARGEST_POWER).all()):
        message = _("lambdas must be a list of 2 to {most} numbers between -{limit} and {limit}.")
        raise ModelError(message.format(most=_MOST_POWERS, limit=_LARGEST_POWER))
    return grid


def _mean_log(fit: Fit) -> float:
    """The logarithm of the geometric mean of a response that can be transformed."""
    if fit.formula.offsets:
        message = _(
            "An offset is on the scale of the response, so the response cannot be transformed."
            " Subtract the offset from it, or make the offset a predictor."
        )
        raise ModelError(message)
    if not fit.sigma > 0:
        raise ModelError(_("The model fits every row exactly, so no power can do better."))
    total, flawed = fit.reduce(_logs, lambda a, b: (a[0] + b[0], a[1] or b[1]))
    if flawed:
        message = _(
            "Box-Cox needs a positive response, but {name} is {value} in row {row}. Add a constant,"
            " as in I(y + 1), or leave such rows out with subset."
        )
        row, value = flawed
        raise ModelError(message.format(name=fit.formula.response, value=number(value), row=row))
    return total / fit.nobs


def _response(rows: Rows) -> Floats:
    """A row of weight zero plays no part, whatever its value."""
    block = rows.block
    return block.y if block.weights is None else np.where(block.weights > 0, block.y, 1.0)


def _logs(rows: Rows) -> tuple[float, tuple[int, float] | None]:
    y = _response(rows)
    if (flawed := np.flatnonzero(y <= 0)).size:
        return 0.0, (int(rows.block.index[flawed[0]]) + 1, float(y[flawed[0]]))
    return float(np.log(y).sum()), None


def _loglik(fit: Fit, mean_log: float, lambdas: Floats) -> Floats:
    """−n/2 · log RSS of ((y/ẏ)^λ − 1)/λ, with ẏ the geometric mean: MASS's choice of constant."""
    inverse = fit.solution.working_inverse
    with np.errstate(all="ignore"):
        total, projected = fit.reduce(partial(_sums, mean_log, lambdas, None), products.add)
        along = projected @ inverse
        left = total - np.sum(along**2, axis=1)
        if (near := left < _FEW_DIGITS * total).any():
            # The subtraction cancelled, so make it row by row instead.
            taken = [Directions.of(fit.evaluator, each[:, None]) for each in along[near]]
            again = partial(_sums, mean_log, lambdas[near], taken)
            total, projected = fit.reduce(again, products.add)
            left[near] = total - np.sum((projected @ inverse) ** 2, axis=1)
        # An exact fit would have an infinite likelihood, so its rounding stands in for its error.
        left = np.maximum(left, 1e-32 * np.sum(along**2, axis=1))
        return np.asarray(-fit.nobs / 2 * np.log(left))


def _sums(
    mean_log: float, lambdas: Floats, taken: list[Directions] | None, rows: Rows
) -> products.Tables:
    logs, weights = np.log(_response(rows)) - mean_log, rows.block.weights
    root = None if weights is None else np.sqrt(weights)
    total, projected = np.empty(len(lambdas)), np.empty((len(lambdas), len(rows.solution.kept)))
    for i, power in enumerate(lambdas):
        z = np.expm1(power * logs) / power if power else logs
        if root is not None:
            z = z * root
        if taken is not None:
            z = z - taken[i].at(rows)[0]
        total[i], projected[i] = z.dot(z), rows.project(z)[0]
    return [total, projected]


def _peak(
    loglik: Callable[[Floats], Floats], powers: Floats, values: Floats, drop: float, n: int
) -> tuple[float, tuple[float, float]]:
    """The maximum and where the profile is `drop` below it, found between the powers asked for.

    The residual sum of squares is smooth in λ even where its logarithm is a spike, so a polynomial
    through a few more powers finds both, usually in one pass.
    """
    rise = math.expm1(2 * drop / n)
    for _pass in range(_MOST_PASSES):
        inside = np.flatnonzero(values >= values.max() - drop)
        low, high = powers[max(inside[0] - 1, 0)], powers[min(inside[-1] + 1, len(powers) - 1)]
        powers = low + (high - low) * (1 - np.cos(np.linspace(0, math.pi, _NODES))) / 2
        values = loglik(powers)
        rss = np.exp(np.minimum(2 * (values.max() - values) / n, 100))
        curve = Chebyshev.fit(powers, rss, _NODES - 1)
        if np.abs(curve.coef[-2:]).max() < 1e-6 * rise or high - low < 1e-6:
            break
    best = min([low, high, *_roots(curve.deriv(), low, high)], key=curve)
    if curve(best) < 1e-12 * rss.max():  # an exact fit, whose interval is a point
        return float(best), (float(best), float(best))
    ends = _roots(curve - curve(best) * (1 + rise), low, high)
    below, above = [e for e in ends if e <= best], [e for e in ends if e >= best]
    return float(best), (float(max(below, default=low)), float(min(above, default=high)))


def _roots(curve: Chebyshev, low: float, high: float) -> list[float]:
    roots = map(complex, np.asarray(curve.roots(), np.complex128))
    return [r.real for r in roots if abs(r.imag) < 1e-12 and low <= r.real <= high]
