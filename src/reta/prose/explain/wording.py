"""How variables, amounts and intervals are put into a sentence."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np

from reta.data.names import find_column
from reta.document import Block, Paragraph
from reta.document.maths import num
from reta.document.maths.text import linear
from reta.equation.linear import level_text, net_response, p_maths, without_factor
from reta.estimate import Estimate
from reta.formula.syntax import Call, Chain, Expr, Name, Parens, unwrapped
from reta.inference.distributions import checked_level
from reta.inference.interpretation.effects import Effect, TermEffects
from reta.inference.interpretation.transformations import Transformation, logarithm
from reta.messages import DataError, _, listing, ngettext
from reta.prose.explain.options import ExplainOptions

_DAYS_A_YEAR = 365.25


def figure(value: float, digits: int = 3) -> str:
    return linear(num(value, digits)) if math.isfinite(value) else "∞"


def share(value: float, times: int = 1) -> str:
    """An R² or a correlation, or a multiple of it, never rounded up to a perfect fit."""
    value = round(value, 14)
    digits = 3 if value >= 1 else max(3, min(12, 1 - math.floor(math.log10(1 - value))))
    return figure(times * value, digits)


def range_digits(low: float, high: float) -> int:
    """The digits that tell apart values within a range, however far it is from zero."""
    span, size = high - low or 1, max(abs(low), abs(high)) or 1
    return max(4, 2 + math.floor(math.log10(size)) - math.floor(math.log10(span)))


def paragraph(said: list[str]) -> list[Block]:
    """The sentences as one paragraph, or no block if there are none."""
    return [Paragraph(" ".join(said))] if said else []


def days_text(days: float) -> str:
    count = figure(days)
    message = ngettext("{count} day", "{count} days", 1 if count.lstrip("−") == "1" else 2)
    return message.format(count=count)


def p_text(p: float) -> str:
    return linear(p_maths(p))


@dataclass(frozen=True)
class Wording:
    """The names and figures of one model, as its sentences write them."""

    effects: TermEffects
    units: Mapping[str, str]
    labels: Mapping[str, str]

    @classmethod
    def of(cls, fit: Estimate, options: ExplainOptions) -> "Wording":
        units, labels = options.units, options.labels
        if not (isinstance(units, Mapping) and isinstance(labels, Mapping)):
            raise DataError(_("units and labels must each be a dict from a column's name to text."))
        by_column = (
            {find_column(str(key), fit.column_names): str(text) for key, text in given.items()}
            for given in (units, labels)
        )
        return cls(TermEffects(fit, checked_level(options.level), options.sandwich), *by_column)

    @property
    def fit(self) -> Estimate:
        return self.effects.fit

    @property
    def confidence(self) -> str:
        return figure(100 * self.effects.level, 6) + "%"

    @property
    def alpha(self) -> str:
        return figure(100 * (1 - self.effects.level), 6) + "%"

    def is_significant(self, p: float) -> bool:
        return p < 1 - self.effects.level

    def unit(self, subject: Expr | None) -> str:
        return self.units.get(subject.name, "") if isinstance(subject, Name) else ""

    def label(self, variable: Expr) -> str:
        subject = without_factor(variable)
        if isinstance(subject, Name):
            return self.labels.get(subject.name, subject.name)
        return str(subject)

    def named(self, subject: Expr) -> str:
        """The label, with any unit that is a word, which could not agree with every number."""
        unit = self.unit(subject)
        return f"{self.label(subject)} ({unit})" if _is_word(unit) else self.label(subject)

    def quantity(self, subject: Expr | None, text: str) -> str:
        """`text` with the subject's unit, if that is a symbol."""
        unit = self.unit(subject)
        if not unit or _is_word(unit):
            return text
        return f"{unit} {text}" if unit[-1] in "$€£" else f"{text} {unit}"

    def difference(self, subject: Expr | None, value: float, digits: int = 3) -> str:
        if self.unit(subject) == "%":  # "2%" would be read as a relative change
            return _("{amount} p.p.").format(amount=figure(value, digits))
        return self.quantity(subject, figure(value, digits))

    def _time(self, subject: Expr | None) -> str | None:
        return self.fit.times.get(subject.name) if isinstance(subject, Name) else None

    def is_time(self, subject: Expr | None) -> bool:
        return self._time(subject) is not None

    def value(self, subject: Expr | None, value: float, digits: int = 4) -> str:
        """A value of the subject. Dates are held as days since 1970."""
        if self._time(subject) in ("date", "datetime") and -7e5 < value < 2.9e6:
            moment = datetime(1970, 1, 1) + timedelta(seconds=round(value * 86400))
            day = _("{year}-{month}-{day}").format(
                year=moment.year, month=f"{moment.month:02}", day=f"{moment.day:02}"
            )
            is_day = self._time(subject) == "date" or not value % 1
            return day if is_day else f"{day} {moment:%H:%M}"
        return self.quantity(subject, figure(value, digits))

    def level(self, variable: Expr, place: int) -> str:
        """`sexo = M`, or a comparison as itself when it is true."""
        level = level_text(variable, self.fit.design.factors[variable].levels[place])
        if not isinstance(unwrapped(variable), Chain):
            return f"{self.label(variable)} = {level}"
        condition = self.label(variable)
        return condition if level == "TRUE" else f"({condition}) = {level}"

    def step(self, scale: Transformation, slope: float) -> tuple[str, float]:
        """A readable increase in the subject, and how much it adds to the variable.

        `slope` is the variable's coefficient: one too small to read is given per 10, 100 or more.
        """
        if scale.kind == "log":
            return "1%", scale.slope * math.log(1.01)
        span = scale.high - scale.low or 1.0
        if self.is_time(scale.subject):
            steps = [(_("1 year"), _DAYS_A_YEAR), (_("1 day"), 1.0), (_("1 hour"), 1 / 24)]
            minute = _("1 minute"), 1 / 1440
            text, days = next((each for each in steps if span >= 2 * each[1]), minute)
            return text, scale.slope * days
        widest, per_unit = math.floor(math.log10(span / 2)), abs(slope * scale.slope)
        power = widest if span < 1 else 0
        if widest > 0 and 0 < per_unit < (0.001 if self.is_ratio else 0.01):
            power = min(widest, math.ceil(math.log10((0.01 if self.is_ratio else 0.1) / per_unit)))
        size, unit = 10.0**power, self.unit(scale.subject)
        if unit == "%" or (unit and not _is_word(unit)):
            return self.difference(scale.subject, size), scale.slope * size
        message = ngettext("{count} unit", "{count} units", 1 if size == 1 else 2)
        return message.format(count=figure(size)), scale.slope * size

    @cached_property
    def _response(self) -> tuple[Expr | None, float]:
        """What the readings are about, and ln(base) if the model is of its logarithm, else 0."""
        formula = self.fit.formula
        logged = logarithm(self.fit, formula.response)
        if not formula.offsets:
            return logged or (unwrapped(formula.response), 0.0)
        offset, *others = formula.offsets
        exposure = isinstance(offset, Call) and logarithm(self.fit, offset.arguments[0])
        if logged and exposure and not others and logged[1] == exposure[1]:
            sides = (Parens(s) if isinstance(s, Chain) else s for s in (logged[0], exposure[0]))
            return Chain(tuple(sides), ("/",)), logged[1]
        return None, 0.0

    @property
    def is_ratio(self) -> bool:
        """Whether the response is logged, so that differences are ratios of geometric means."""
        return bool(self._response[1])

    @property
    def log_base(self) -> float:
        return self._response[1]

    @property
    def response(self) -> Expr | None:
        return self._response[0]

    @property
    def y(self) -> str:
        return self.named(self.response) if self.response else linear(net_response(self.fit))

    def rises(self, effect: Effect) -> bool:
        return effect.value * (self.log_base or 1) >= 0

    def _change(self, value: float) -> float:
        with np.errstate(over="ignore"):
            return float(100 * np.expm1(value * self.log_base)) if self.is_ratio else value

    def change(self, value: float, digits: int = 3, *, signed: bool = True) -> str:
        """A difference on the model's scale, in the response's unit or as a percentage."""
        change = self._change(value) if signed else abs(self._change(value))
        if self.is_ratio:  # a fall of 99.97% is not one of 100%
            return figure(change, max(digits, 6 * (value * self.log_base < -5))) + "%"
        if self.is_time(self.response):
            return days_text(change)
        return self.difference(self.response, change, digits)

    def ratio(self, value: float, digits: int = 3) -> str:
        """A factor, with that many digits of its distance from 1."""
        zeros = -math.floor(math.log10(abs(value * self.log_base) or 1))
        return self.height(value, unit=False, digits=min(digits - 1 + max(zeros, 1), 15))

    def height(self, value: float, digits: int = 3, *, unit: bool = True) -> str:
        """A mean on the model's scale, as a mean or geometric mean of the response."""
        if self.is_ratio:
            with np.errstate(over="ignore"):
                value = float(np.exp(value * self.log_base))
        return self.value(self.response if unit else None, value, digits)

    def ends(self, effect: Effect) -> tuple[float, float]:
        return (effect.high, effect.low) if self.log_base < 0 else (effect.low, effect.high)

    def told_apart(self, effect: Effect, write: Callable[[float, int], str]) -> list[str]:
        """An estimate and the ends of its interval, with the digits it takes to tell them apart."""
        digits = self.digits(effect, write)
        return [write(value, digits) for value in (effect.value, *self.ends(effect))]

    @staticmethod
    def digits(effect: Effect, write: Callable[[float, int], str]) -> int:
        values = effect.low, effect.value, effect.high
        tried = range(3, 12) if effect.low < effect.high else ()
        return next((d for d in tried if len({write(value, d) for value in values}) == 3), 3)

    def interval(self, effect: Effect, *, as_ratio: bool = False) -> list[str]:
        """The sentences on how sure a difference is: none where there is no error to go by."""
        if math.isnan(effect.p):
            return []
        _value, low, high = self.told_apart(effect, self.ratio if as_ratio else self.change)
        # A fall was told by its size, so the sentence says that these ends have signs.
        is_fall = not (as_ratio or self.rises(effect))
        if self.is_significant(effect.p) and not is_fall:
            message = _("The {level} confidence interval runs from {low} to {high} ({p}).")
        elif self.is_significant(effect.p):
            message = _(
                "The {level} confidence interval for the difference runs from {low} to {high}"
                " ({p})."
            )
        elif as_ratio:
            message = _(
                "The {level} confidence interval runs from {low} to {high} ({p}), so the data leave"
                " the direction open."
            )
        else:
            message = _(
                "The {level} confidence interval for the difference runs from {low} to {high}"
                " ({p}), so the data leave its direction open."
            )
        return [message.format(level=self.confidence, low=low, high=high, p=p_text(effect.p))]

    def setting(self, variables: list[Expr]) -> tuple[list[str], list[str]]:
        """These variables at zero or baseline, as conditions, and sentences that qualify them."""
        conditions, averaged, outside = [], [], []
        for variable in variables:
            if factor := self.fit.design.factors.get(variable):
                if factor.contrasts == "treatment":
                    conditions.append(self.level(variable, 0))
                else:
                    averaged.append(self.label(variable))
                continue
            scale = self.effects.transformations[variable]
            subject, zero = scale.subject, scale.zero or 0.0
            digits = range_digits(scale.low, scale.high)
            conditions.append(f"{self.label(subject)} = {self.value(subject, zero, digits)}")
            if not scale.low <= zero <= scale.high:
                low, high = (self.value(subject, end, digits) for end in (scale.low, scale.high))
                message = _("{name} runs from {low} to {high}")
                outside.append(message.format(name=self.label(subject), low=low, high=high))
        notes = []
        if averaged:
            message = _("This is an average over the levels of {names}, each with equal weight.")
            notes.append(message.format(names=listing(averaged)))
        if outside:
            message = _(
                "That point is outside the data, where {ranges}, so an estimate there is an"
                " extrapolation and may have no practical meaning."
            )
            notes.append(message.format(ranges=listing(dict.fromkeys(outside), 3)))
        return list(dict.fromkeys(conditions)), notes


def _is_word(unit: str) -> bool:
    """Whether a unit is unlike kg, m² or km/h, which read the same after any number."""
    return unit == "%" or (len(unit) > 2 and unit.replace(" ", "").isalpha())
