"""A predictor's value as its column had it. A model holds a date as the days since 1970."""

from datetime import datetime, timedelta

from reta.estimate import Estimate
from reta.formula.syntax import Expr, Name, columns_of, unwrapped
from reta.messages import _, number


def is_dated(fit: Estimate, variable: Expr) -> bool:
    inner = unwrapped(variable)
    return isinstance(inner, Name) and fit.times.get(inner.name) in ("date", "datetime")


def value_text(fit: Estimate, variable: Expr, value: float, digits: int = 4) -> str:
    """A number to so many `digits`, or a day, as the current language writes them."""
    if not (is_dated(fit, variable) and -7e5 < value < 2.9e6):
        return number(value, digits)
    has_hours = fit.times[columns_of(variable)[0]] == "datetime" and value % 1
    at = datetime(1970, 1, 1) + timedelta(value + 1e-8 if has_hours else round(value))
    day = _("{year}-{month}-{day}").format(year=at.year, month=f"{at:%m}", day=f"{at:%d}")
    return f"{day} {at:%H:%M}" if has_hours else day
