"""Tail areas and critical values. `scipy.special` imports far quicker than `scipy.stats`."""

import numpy as np
from numpy.typing import ArrayLike

from reta.data.columns import Floats
from reta.messages import ModelError, _


def t_p_value(t: ArrayLike, df: float) -> Floats:
    """Two-sided."""
    from scipy.special import stdtr

    return np.asarray(2 * stdtr(df, -np.abs(t)))


def f_p_value(f: ArrayLike, df: ArrayLike, df_residual: float) -> Floats:
    from scipy.special import fdtrc

    return np.asarray(fdtrc(np.asarray(df, np.float64), df_residual, np.asarray(f, np.float64)))


def t_critical(level: float, df: float) -> float:
    """How many standard errors make half of an interval."""
    from scipy.special import stdtrit

    return float(-stdtrit(df, (1 - checked_level(level)) / 2))


def checked_level(level: float) -> float:
    if not (isinstance(level, int | float) and 0 < level < 1):
        message = _("The level must be between 0 and 1, as in 0.95, not {level!r}.")
        raise ModelError(message.format(level=level))
    return level


def checked_confidence(level: float) -> float:
    """A `level` that also sets the tests, where 0.05 would silently find differences everywhere."""
    if checked_level(level) < 0.5:
        message = _(
            "level is the confidence. For tests at a significance of {alpha}, give {level}."
        )
        raise ModelError(message.format(alpha=f"{level:g}", level=f"{1 - level:g}"))
    return level
