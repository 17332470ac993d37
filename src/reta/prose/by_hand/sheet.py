"""A worksheet whose every substitution, redone as printed, gives the printed result.

A step's rule is written once. Applied to symbols it is the formula, applied to rounded numbers it
is the substitution, and applied to decimals it checks that those numbers have enough digits.

Every result is the model's own, rounded. By default a result carries as many digits as the later
steps take from it. With a number of digits asked for, every result has that many, and only a
substitution shows the further digits that it needs, as a calculator's memory would hold them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from decimal import Context, Decimal, DecimalException, localcontext
from functools import lru_cache
from typing import Any, TypeAlias

from reta.document import Block, Equation
from reta.document.maths import Math, num, row, sqrt

_USUAL_DIGITS = 6
MOST_DIGITS = 15  # all that a float is sure to hold
_SHORT = 10  # a number that ends within this many digits is never rounded

Rule: TypeAlias = Callable[..., Any]


_asked: ContextVar[int | None] = ContextVar("digits", default=None)


@contextmanager
def rounding_to(digits: int | None) -> Iterator[None]:
    """Worksheets made within show this many significant digits, or by default enough."""
    token = _asked.set(digits)
    try:
        yield
    finally:
        _asked.reset(token)


def asked_digits() -> int | None:
    return _asked.get()


def least_digits() -> int:
    return _asked.get() or _USUAL_DIGITS


@dataclass(eq=False)
class Quantity:
    """A figure of the model under its symbol, which is never shown with fewer than `least` digits.

    One that `is_data`, or a plain sum of the data, is not rounded while it is short.
    """

    symbol: Math
    value: float
    least: int = field(default_factory=least_digits)
    is_data: bool = False
    taken: int = 0  # the most digits that a later step takes from it

    @property
    def digits(self) -> int:
        return self.least if asked_digits() else max(self.least, self.taken)

    def to(self, digits: int) -> Decimal:
        return rounded(self.value, max(digits, self.least), self.is_data or not asked_digits())

    @property
    def shown(self) -> Math:
        return written(self.to(self.digits))


def given(symbol: Math, value: float) -> Quantity:
    """A figure that the exercise states, which keeps every digit."""
    return Quantity(symbol, float(value), MOST_DIGITS, is_data=True)


def told_apart(first: Quantity, second: Quantity, gap_digits: int = 1) -> None:
    """Give both enough digits for their difference to show `gap_digits` of its own."""
    if gap := abs(first.value - second.value):
        for each in (first, second):
            needed = Decimal(each.value).adjusted() - Decimal(gap).adjusted() + gap_digits
            each.least = min(max(each.least, needed), MOST_DIGITS)


def root(value: Math | Decimal) -> Math | Decimal:
    """The square root, for use in a rule."""
    return sqrt(value) if isinstance(value, Math) else value.sqrt()


def is_short(value: float) -> bool:
    """Whether `value` is a decimal of a few digits, but for a float's rounding."""
    return float(f"{value:.{_SHORT}g}") == float(f"{value:.14g}")


@lru_cache(maxsize=1024)  # the search for the fewest digits asks for the same ones many times
def rounded(value: float, digits: int, keeps_short: bool = True) -> Decimal:
    """`value` to at least `digits` significant digits, with its whole part if that is short."""
    whole = Decimal(value).adjusted() + 1
    digits = max(digits, whole if whole <= _SHORT else 0)
    if keeps_short and is_short(value):
        digits = max(digits, _SHORT)
    return Decimal(f"{value + 0.0:.{digits - 1}e}")


def written(value: Decimal) -> Math:
    value = value.normalize(Context(prec=MOST_DIGITS + 2))
    if not value or -5 < value.adjusted() < max(_SHORT, len(value.as_tuple().digits)):
        return num(f"{value:f}")
    return num(f"{value:e}")


@dataclass(frozen=True)
class Step:
    """A line of working: `result` by `rule` from `inputs`.

    `formula` replaces the rule applied to their symbols.
    """

    result: Quantity
    rule: Rule
    inputs: Sequence[Quantity]
    formula: Math | None = None

    def digits_for(self, target: Decimal) -> list[int] | None:
        """The fewest digits of each input that give `target`, or None if a float has too few."""
        for most in range(least_digits(), MOST_DIGITS + 1):
            digits = [most] * len(self.inputs)
            if self._gives(target, digits):
                for index in range(len(digits)):
                    while digits[index] > least_digits():
                        fewer = [count - (i == index) for i, count in enumerate(digits)]
                        if not self._gives(target, fewer):
                            break
                        digits = fewer
                return digits
        return None

    def _numbers(self, digits: Sequence[int]) -> list[Decimal]:
        return [q.to(count) for q, count in zip(self.inputs, digits, strict=True)]

    def _gives(self, target: Decimal, digits: Sequence[int]) -> bool:
        with localcontext(Context(prec=60)):
            try:
                redone: Decimal = self.rule(*self._numbers(digits))
            except DecimalException:  # too few digits can leave 0/0
                return False
            # Short of a half, so that no rule for rounding ties matters.
            place = int(target.as_tuple().exponent)
            if target.adjusted() < _SHORT:  # written in full, so every whole digit counts
                place = min(place, 0)
            half = Decimal("0.499").scaleb(place) if target else 0
            return abs(redone - target) <= half

    def _targets(self, digits: int) -> list[Decimal]:
        """The result, and the same with one more digit, for a result that falls on a tie."""
        first = self.result.to(digits)
        return [first, self.result.to(min(len(first.as_tuple().digits) + 1, MOST_DIGITS))]

    def equation(self) -> Equation:
        """The step written out. It asks its inputs for the digits it took from them."""
        value, wanted = self.result.value, self.result.digits
        targets = self._targets(wanted)
        targets += [Decimal(f"{value:.{count}e}") for count in range(wanted - 2, 2, -1)]
        for target in targets:
            if (digits := self.digits_for(target)) is not None:
                result = written(target)
                break
        else:
            digits = [MOST_DIGITS if value else _SHORT] * len(self.inputs)
            result = row("≈", self.result.shown)
        for quantity, count in zip(self.inputs, digits, strict=True):
            quantity.taken = max(quantity.taken, count)
        formula = self.formula or self.rule(*(quantity.symbol for quantity in self.inputs))
        substitution = self.rule(*map(written, self._numbers(digits)))
        return Equation([self.result.symbol, formula, substitution, result])

    @property
    def can_be_redone(self) -> bool:
        """Whether any printed digits give the result. They do not where nearly all cancel."""
        value = self.result.value  # rounded inputs can only come near a zero, which ≈ says
        return not value or any(map(self.digits_for, self._targets(least_digits())))


Item: TypeAlias = Block | Step | Callable[[], Block]
"""A function stands for a block that shows quantities, whose digits are known only at the end."""


def worked(items: Sequence[Item]) -> list[Block]:
    """The blocks of a worksheet, written from the last step back to the first.

    That way each figure is derived with as many digits as the steps after it use.
    """
    backwards = [item.equation() if isinstance(item, Step) else item for item in reversed(items)]
    return [item() if callable(item) else item for item in reversed(backwards)]


def stated(quantity: Quantity, *formulas: Math) -> Item:
    """A figure that is read from a table, so there is nothing to substitute."""
    return lambda: Equation([quantity.symbol, *formulas, quantity.shown])
