"""A worksheet whose every substitution, redone as printed, gives the printed result.

A step's rule is written once. Applied to symbols it is the formula, applied to rounded numbers it
is the substitution, and applied to decimals it checks that those numbers have enough digits.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal, DecimalException, localcontext
from functools import lru_cache
from typing import Any, TypeAlias

from reta.document import Block, Equation
from reta.document.maths import Math, num, row, sqrt

LEAST_DIGITS = 6
MOST_DIGITS = 15  # all that a float is sure to hold
_SHORT = 10  # a number that ends within this many digits is never rounded

Rule: TypeAlias = Callable[..., Any]


@dataclass(eq=False)
class Quantity:
    """A figure of the model. `digits` grows to the most that any later step takes from it."""

    symbol: Math
    value: float
    digits: int = LEAST_DIGITS

    @property
    def shown(self) -> Math:
        return written(rounded(self.value, self.digits))


def root(value: Math | Decimal) -> Math | Decimal:
    """The square root, for use in a rule."""
    return sqrt(value) if isinstance(value, Math) else value.sqrt()


def is_short(value: float) -> bool:
    """Whether `value` is a decimal of a few digits, but for a float's rounding."""
    return float(f"{value:.{_SHORT}g}") == float(f"{value:.14g}")


@lru_cache(maxsize=1024)  # the search for the fewest digits asks for the same ones many times
def rounded(value: float, digits: int) -> Decimal:
    """`value` to at least `digits` significant digits, with its whole part if that is short."""
    whole = Decimal(value).adjusted() + 1
    digits = max(digits, _SHORT if is_short(value) else whole if whole <= _SHORT else 0)
    return Decimal(f"{value + 0.0:.{digits - 1}e}")


def written(value: Decimal) -> Math:
    value = value.normalize(Context(prec=MOST_DIGITS + 2))
    if not value or -5 < value.adjusted() < max(_SHORT, len(value.as_tuple().digits)):
        return num(f"{value:f}")
    return num(f"{value:e}")


@dataclass(frozen=True)
class Step:
    """`result` by `rule` from `inputs`. `formula` replaces the rule applied to their symbols."""

    result: Quantity
    rule: Rule
    inputs: Sequence[Quantity]
    formula: Math | None = None

    def digits_for(self, target: Decimal) -> list[int] | None:
        """The fewest digits of each input that give `target`, or None if a float has too few."""
        for most in range(LEAST_DIGITS, MOST_DIGITS + 1):
            digits = [most] * len(self.inputs)
            if self._gives(target, digits):
                for index in range(len(digits)):
                    while digits[index] > LEAST_DIGITS:
                        fewer = [count - (i == index) for i, count in enumerate(digits)]
                        if not self._gives(target, fewer):
                            break
                        digits = fewer
                return digits
        return None

    def _numbers(self, digits: Sequence[int]) -> list[Decimal]:
        return [rounded(q.value, count) for q, count in zip(self.inputs, digits, strict=True)]

    def _gives(self, target: Decimal, digits: Sequence[int]) -> bool:
        with localcontext(Context(prec=60)):
            try:
                redone: Decimal = self.rule(*self._numbers(digits))
            except DecimalException:  # too few digits can leave 0/0
                return False
            # Short of a half, so that no rule for rounding ties matters.
            half = Decimal("0.499").scaleb(int(target.as_tuple().exponent)) if target else 0
            return abs(redone - target) <= half

    def equation(self) -> Equation:
        """The step written out. It asks its inputs for the digits it took from them."""
        value, wanted = self.result.value, self.result.digits
        targets = [rounded(value, count) for count in (wanted, min(wanted + 1, MOST_DIGITS))]
        targets += [Decimal(f"{value:.{count}e}") for count in range(wanted - 2, 2, -1)]
        for target in targets:
            if (digits := self.digits_for(target)) is not None:
                result = written(target)
                break
        else:
            digits = [MOST_DIGITS if value else _SHORT] * len(self.inputs)
            result = row("≈", self.result.shown)
        for quantity, count in zip(self.inputs, digits, strict=True):
            quantity.digits = max(quantity.digits, count)
        formula = self.formula or self.rule(*(quantity.symbol for quantity in self.inputs))
        substitution = self.rule(*map(written, self._numbers(digits)))
        return Equation([self.result.symbol, formula, substitution, result])

    @property
    def can_be_redone(self) -> bool:
        """Whether any printed digits give the result. They do not where nearly all cancel."""
        counts = (LEAST_DIGITS, LEAST_DIGITS + 1)
        value = self.result.value  # rounded inputs can only come near a zero, which ≈ says
        return not value or any(self.digits_for(rounded(value, count)) for count in counts)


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
