"""What an expression evaluates to, and R's operators on those values."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, TypeAlias

import numpy as np

from reta.data.collation import collation_key
from reta.data.columns import (
    Factor,
    Floats,
    LongIntegers,
    as_level,
    is_missing,
    logical,
    remainders_of,
    split_number,
    with_remainders,
)
from reta.messages import _


@dataclass(frozen=True, slots=True)
class Matrix:
    """Several numeric columns from one term. With `powers`, they are x, x², ... of the one held."""

    columns: tuple[Floats, ...]
    suffixes: tuple[str, ...]
    powers: bool = False


class LongInteger(float):
    """A constant past 2⁵³, with what rounding took away."""

    remainder = 0


def number_of(value: float, remainder: int) -> float:
    if remainder:
        value = LongInteger(value)
        value.remainder = remainder
    return value


Scalar: TypeAlias = float | str | bool
Value: TypeAlias = Floats | Factor | Matrix | Scalar | tuple[Scalar, ...] | None


class Misuse(Exception):
    """A function got a value it cannot take. Whoever evaluates adds the expression's name."""


def as_number(value: Value) -> Floats:
    """`value` for arithmetic: a column, or a 0-dimensional array for a constant."""
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, Factor) and value.role == "logical":
        return value.lookup([0.0, 1.0])
    if isinstance(value, Matrix) and len(value.suffixes) == 1:
        return value.columns[0]
    if isinstance(value, LongInteger):
        return with_remainders(np.array(float(value)), np.array(float(value.remainder)))
    if isinstance(value, float | bool):
        return np.array(float(value))
    if isinstance(value, Factor | str):
        raise Misuse(_("A number is needed here, not text."))
    raise Misuse(_("A single column or number is needed here."))


def constants(value: Value) -> tuple[Scalar, ...]:
    """The entries of `c(...)`, or a lone constant as one entry."""
    if isinstance(value, tuple):
        return value
    if isinstance(value, float | str | bool):
        return (value,)
    raise Misuse(_("A fixed value is needed here, such as 2 or c(1, 2), not a column."))


def numbers(value: Value) -> Floats:
    return np.array([as_number(each) for each in constants(value)])


def switch(value: Value) -> bool:
    """An option that is TRUE or FALSE, for which R also takes 1 and 0."""
    if not isinstance(value, bool | float) or np.isnan(value):
        raise Misuse(_("TRUE or FALSE is needed here."))
    return bool(value)


def whole(value: Value, least: int, most: int) -> int:
    count, *more = numbers(value)
    if more or not least <= count <= most or count % 1:
        message = _("A whole number from {least} to {most} is needed here.")
        raise Misuse(message.format(least=least, most=most))
    return int(count)


def is_na(value: Value) -> bool:
    return isinstance(value, float) and bool(np.isnan(value))


def label(value: Scalar) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, LongInteger):
        return as_level(value, value.remainder)
    return value if isinstance(value, str) else as_level(value)


def plain(result: Any) -> Value:
    """A result with no rows is a constant again."""
    if isinstance(result, Factor):
        return result if result.codes.ndim else [False, True, np.nan][int(result.codes)]
    return float(result) if np.ndim(result) == 0 else np.asarray(result)


def days(text: str) -> float:
    """An ISO date, or a date and time, as days since 1970. A time with no zone is taken as UTC."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        message = _('"{text}" is neither a number nor a date written as 2024-12-31.')
        raise Misuse(message.format(text=text)) from None
    return (moment - datetime(1970, 1, 1, tzinfo=UTC if moment.tzinfo else None)) / timedelta(
        days=1
    )


def date_text(value: float) -> str:
    """The reverse of `days`, to the second. As in R, midnight has no time."""
    moment = np.datetime64(round(value * 86_400), "s")
    return str(moment).replace("T", " ").removesuffix(" 00:00:00")


def _comparable(value: Value) -> Floats:
    """Next to a number, text is a number in quotes or a date."""
    if not isinstance(value, str):
        return as_number(value)
    try:
        return as_number(number_of(*split_number(value)))
    except ValueError:
        return np.array(days(value))


def _exact(values: Floats) -> Any:
    """Long integers as complex numbers, which NumPy orders by the float, then the remainder."""
    remainders = remainders_of(values)
    return values + 1j * remainders if isinstance(remainders, np.ndarray) else values


def _is_category(value: Value) -> bool:
    return isinstance(value, Factor) and value.role != "logical"


def as_factor(value: Value) -> Factor:
    """Any column or constant as categories. Numbers that print alike are one level, as in R."""
    if isinstance(value, Factor):
        return value
    if isinstance(value, str | bool):
        return Factor(np.zeros((), np.intp), (label(value),))
    values = _exact(as_number(value))
    distinct = np.unique(values)
    distinct = distinct[~np.isnan(distinct)]
    codes = np.where(np.isnan(values), -1, np.searchsorted(distinct, values))
    found = Factor(codes, tuple(as_level(each.real, each.imag) for each in distinct.tolist()))
    levels = tuple(dict.fromkeys(found.levels))
    return Factor(found.positions(levels), levels, "number", "factor")


def _ranks(left: Value, right: Value, ordering: bool) -> tuple[Floats, Floats]:
    """Two sets of categories as numbers that compare as the categories do."""
    a, b = as_factor(left), as_factor(right)
    levels = tuple(dict.fromkeys(a.levels + b.levels))
    ruler = a if _is_category(left) else b
    if ordering and ruler.order == "declared":
        if strangers := [level for level in levels if level not in ruler.levels]:
            raise Misuse(_('There is no level "{level}".').format(level=strangers[0]))
        levels = ruler.levels
    elif ordering and "number" in (a.order, b.order):
        raise Misuse(_("Categories cannot be compared in size with a number."))
    elif ordering:
        levels = tuple(sorted(levels, key=collation_key))
    place = {level: float(i) for i, level in enumerate(levels)}
    return a.lookup([place[x] for x in a.levels]), b.lookup([place[x] for x in b.levels])


def _comparison(test: Callable[[Floats, Floats], Any]) -> Callable[[Value, Value], Value]:
    def compare(left: Value, right: Value) -> Value:
        sides = (left, right)
        some_text = any(isinstance(side, str) for side in sides)
        no_number = all(isinstance(side, Factor | str) for side in sides)
        if any(map(_is_category, sides)) or (some_text and no_number):
            a, b = _ranks(left, right, ordering=test not in (operator.eq, operator.ne))
        else:
            a, b = _exact(_comparable(left)), _exact(_comparable(right))
        return plain(logical(test(a, b), np.isnan(a) | np.isnan(b)))

    return compare


def _connective(decisive: bool) -> Callable[[Value, Value], Value]:
    """R's & and |: one decisive side settles the answer even when the other is missing."""

    def connect(left: Value, right: Value) -> Value:
        a, b = as_number(left), as_number(right)
        settled = (abs(a) > 0) | (abs(b) > 0) if decisive else (a == 0) | (b == 0)
        return plain(logical(settled == decisive, ~settled & (np.isnan(a) | np.isnan(b))))

    return connect


def _arithmetic(function: Callable[[Floats, Floats], Any]) -> Callable[[Value, Value], Value]:
    def calculate(left: Value, right: Value) -> Value:
        if isinstance(left, tuple) and isinstance(right, float):
            return tuple(function(numbers(left), as_number(right)).tolist())
        if isinstance(right, tuple) and isinstance(left, float):
            return tuple(function(as_number(left), numbers(right)).tolist())
        return plain(function(as_number(left), as_number(right)))

    return calculate


def _difference(a: Floats, b: Floats) -> Any:
    lost = remainders_of(a) - remainders_of(b)
    return a - b + lost if isinstance(a, LongIntegers) or isinstance(b, LongIntegers) else a - b


def _modulo(a: Floats, b: Floats) -> Any:
    return (a % b + a.remainders) % b if isinstance(a, LongIntegers) else a % b


def _power(base: Floats, exponent: Floats) -> Any:
    return base ** (float(exponent) if exponent.ndim == 0 else exponent)


def _is_in(left: Value, right: Value) -> Value:
    """Never missing: a missing value is in the set only if NA is."""
    choices = [choice for choice in constants(right) if not is_na(choice)]
    if isinstance(left, Factor) and (_is_category(left) or str in map(type, choices)):
        wanted = set(map(label, choices))
        values = left.lookup([level in wanted for level in left.levels])
        found = values == 1
    else:
        values = as_number(left)
        found = np.isin(_exact(values), [_exact(_comparable(choice)) for choice in choices])
    return plain(logical(found | (np.isnan(values) & any(map(is_na, constants(right))))))


def _sequence(left: Value, right: Value) -> Value:
    if not (isinstance(left, float) and isinstance(right, float) and abs(right - left) < 1e6):
        raise Misuse(_("Inside a function, : makes a short run of numbers, as in 1:5."))
    step = 1 if right >= left else -1
    return tuple(left + step * i for i in range(int(abs(right - left)) + 1))


def unary(sign: str, value: Value) -> Value:
    if sign == "!":
        truth = as_number(value)
        return plain(logical(truth == 0, is_missing(truth)))
    if isinstance(value, LongInteger):
        return number_of(-value, -value.remainder) if sign == "-" else value
    return OPERATORS["*"](value, -1.0 if sign == "-" else 1.0)


OPERATORS: dict[str, Callable[[Value, Value], Value]] = {
    "+": _arithmetic(np.add),
    "-": _arithmetic(_difference),
    "*": _arithmetic(np.multiply),
    "/": _arithmetic(np.divide),
    "^": _arithmetic(_power),
    "%%": _arithmetic(_modulo),
    "%/%": _arithmetic(np.floor_divide),
    "==": _comparison(operator.eq),
    "!=": _comparison(operator.ne),
    "<": _comparison(operator.lt),
    ">": _comparison(operator.gt),
    "<=": _comparison(operator.le),
    ">=": _comparison(operator.ge),
    "&": _connective(decisive=False),
    "|": _connective(decisive=True),
    "%in%": _is_in,
    ":": _sequence,
}
