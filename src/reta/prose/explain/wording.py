"""How variables, amounts and intervals are put into a sentence."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reta.document import Block, Paragraph, f_name
from reta.document.maths import num
from reta.document.maths.text import linear
from reta.equation.labels import ColumnLabels, without_article
from reta.equation.linear import level_text, net_response, p_maths, without_factor
from reta.estimate import Estimate
from reta.formula.syntax import Call, Chain, Expr, Name, Parens, unwrapped
from reta.inference.combination import WaldTest
from reta.inference.distributions import checked_confidence
from reta.inference.interpretation.effects import Effect, TermEffects
from reta.inference.interpretation.rounding import digits_for
from reta.inference.interpretation.transformations import Transformation, logarithm
from reta.inference.times import is_dated, value_text
from reta.messages import _, current_language, listing, ngettext
from reta.prose.explain.options import ExplainOptions

_DAYS_A_YEAR = 365.25
_CONTRACTED = {"de": "d", "em": "n", "por": "pel", "a": "a"}


def figure(value: float, digits: int = 3, se: float = math.nan) -> str:
    """An estimate, which has an `se`, gets the digits that it calls for, final zeros included."""
    if not math.isfinite(value):
        return "∞" if value > 0 else "−∞"
    digits = digits_for(value, se, digits)
    if se > 0 and 1e-4 <= abs(value) < 1e15:
        places = digits - 1 - math.floor(math.log10(abs(value)))
        return linear(num(f"{value:.{max(places, 0)}f}"))
    return linear(num(value, digits))


def percentage(logarithm: float, se: float = math.nan, *, signed: bool = True) -> str:
    """The change that multiplies by e to this power. A fall of 99.97% is not one of 100%."""
    with np.errstate(over="ignore", invalid="ignore"):
        change, se = 100 * float(np.expm1(logarithm)), 100 * float(np.exp(logarithm) * se)
    return figure(change if signed else abs(change), 6 if logarithm < -5 else 3, se) + "%"


def plural_count(text: str) -> int:
    """The number that a word agrees with. Portuguese is singular below two, as in 1,5 dia."""
    is_singular = re.fullmatch(r"−?(1|[01],\d+)", text)
    return 1 if is_singular else 2


def contracted(text: str, labels: Iterable[str]) -> str:
    """In Portuguese, `do ganho` for `de o ganho`, where a label starts with an article."""
    if current_language() != "pt":
        return text
    for label in labels:
        if found := re.fullmatch(r"([oa]s?)( \w\w.*)", label, re.IGNORECASE):
            for preposition, start in _CONTRACTED.items():
                joined = (start + found[1].lower()).replace("aa", "à") + found[2]
                pattern = rf"(?<!\w){preposition} {re.escape(label)}(?!\w)"
                text = joined.join(re.split(pattern, text))
    return text


def f_test_text(test: WaldTest) -> str:
    degrees = f_name(test.df, round(test.df_residual))
    statistic = f"{degrees} = {figure(round(test.f, 14))}"
    return _("{statistic}, {p}").format(statistic=statistic, p=p_text(test.p))


def share(value: float, times: int = 1) -> str:
    """An R² or a correlation, or a multiple of it, never rounded up to a perfect fit."""
    value = round(value, 14)
    digits = 3 if value >= 1 else max(3, min(12, 1 - math.floor(math.log10(1 - value))))
    return figure(times * value, digits)


def range_digits(low: float, high: float) -> int:
    """The digits that tell apart values within a range, however far it is from zero."""
    if not math.isfinite(high - low):
        return 4
    span, size = high - low or 1, max(abs(low), abs(high)) or 1
    return max(4, 2 + math.floor(math.log10(size)) - math.floor(math.log10(span)))


def paragraph(said: list[str]) -> list[Block]:
    """The sentences as one paragraph, or no block if there are none."""
    return [Paragraph(" ".join(said))] if said else []


def days_text(days: float, se: float = math.nan) -> str:
    count = figure(days, se=se)
    return ngettext("{count} day", "{count} days", plural_count(count)).format(count=count)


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
        given = ColumnLabels.of(fit.column_names, options.labels, options.units)
        effects = TermEffects(fit, checked_confidence(options.level), options.sandwich)
        return cls(effects, given.units, given.labels)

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

    def title(self, variable: Expr) -> str:
        """The label without an article, for a heading or a condition such as `dose = 2`."""
        return without_article(self.label(variable))

    def predictor(self, variable: Expr) -> str:
        """The label of what a variable is computed from: `x` for `log(x)`."""
        numeric = self.effects.transformations
        return self.label(numeric[variable].subject if variable in numeric else variable)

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

    def difference(self, subject: Expr | None, value: float, se: float = math.nan) -> str:
        if self.unit(subject) == "%":  # "2%" would be read as a relative change
            return _("{amount} p.p.").format(amount=figure(value, se=se))
        return self.quantity(subject, figure(value, se=se))

    def is_time(self, subject: Expr | None) -> bool:
        return isinstance(subject, Name) and subject.name in self.fit.times

    def value(
        self, subject: Expr | None, value: float, digits: int = 4, se: float = math.nan
    ) -> str:
        """A value of the subject. Dates are held as days since 1970."""
        if subject and is_dated(self.fit, subject):
            return value_text(self.fit, subject, value, digits)
        return self.quantity(subject, figure(value, digits, se))

    def level_name(self, variable: Expr, place: int) -> str:
        """A factor's level at this place, or the value in a column of two codes."""
        factor = self.fit.design.factors.get(variable)
        return (
            level_text(variable, factor.levels[place])
            if factor
            else figure(self.effects.code(variable, place))
        )

    def level(self, variable: Expr, place: int) -> str:
        """`sexo = M`, or a comparison as itself when it is true."""
        level = self.level_name(variable, place)
        if not isinstance(unwrapped(variable), Chain):
            return f"{self.title(variable)} = {level}"
        condition = self.label(variable)
        return condition if level == "TRUE" else f"({condition}) = {level}"

    def step(self, scale: Transformation, slope: float) -> tuple[str, float]:
        """A readable increase in the subject, and how much it adds to the variable.

        `slope` is the variable's coefficient: one too small to read is given per 10, 100 or more.
        """
        if scale.kind == "log":
            return "1%", scale.slope * math.log(1.01)
        span = (scale.high - scale.low or 1.0) if math.isfinite(scale.low) else 2.0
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
        message = ngettext("{count} unit", "{count} units", plural_count(figure(size)))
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

    @property
    def modelled(self) -> str:
        """The response on the scale it was fitted on, which is the one R² and σ refer to."""
        return linear(net_response(self.fit)) if self.is_ratio else self.y

    def change(self, value: float, se: float = math.nan, *, signed: bool = True) -> str:
        """A difference on the model's scale, in the response's unit or as a percentage."""
        if self.is_ratio:
            return percentage(value * self.log_base, se * abs(self.log_base), signed=signed)
        value = value if signed else abs(value)
        if self.is_time(self.response):
            return days_text(value, se)
        return self.difference(self.response, value, se)

    def _unlogged(self, value: float, se: float) -> tuple[float, float]:
        with np.errstate(over="ignore"):
            value = float(np.exp(value * self.log_base))
        return value, value * se * abs(self.log_base)

    def ratio(self, value: float, se: float = math.nan) -> str:
        """A difference on the log scale, as a factor."""
        value, se = self._unlogged(value, se)
        return figure(value, 3 if se > 0 else 6, se)

    def height(self, value: float, se: float = math.nan) -> str:
        """A mean on the model's scale, as a mean or geometric mean of the response."""
        if self.is_ratio:
            value, se = self._unlogged(value, se)
        return self.value(self.response, value, 3, se)

    def ends(self, effect: Effect) -> tuple[float, float]:
        return (effect.high, effect.low) if self.log_base < 0 else (effect.low, effect.high)

    def setting(self, variables: list[Expr]) -> tuple[list[str], list[str]]:
        """These variables at zero or baseline, as conditions, and sentences that qualify them."""
        conditions, averaged, outside, notes = [], [], [], []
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
            conditions.append(f"{self.title(subject)} = {self.value(subject, zero, digits)}")
            if not math.isfinite(scale.low):
                message = _("The range of {name} is not known, so this may be an extrapolation.")
                notes.append(message.format(name=self.label(subject)))
            elif not scale.low <= zero <= scale.high:
                low, high = (self.value(subject, end, digits) for end in (scale.low, scale.high))
                message = _("{name} runs from {low} to {high}")
                outside.append(message.format(name=self.title(subject), low=low, high=high))
        if averaged:
            message = _("This is an average over the levels of {names}, each with equal weight.")
            notes.append(message.format(names=listing(averaged)))
        if outside:
            message = _(
                "That point is outside the data, where {ranges}, so an estimate there is an"
                " extrapolation and may have no practical meaning."
            )
            notes.append(message.format(ranges=listing(list(dict.fromkeys(outside))[:3])))
        return list(dict.fromkeys(conditions)), notes


def _is_word(unit: str) -> bool:
    """Whether a unit is unlike kg, m² or km/h, which read the same after any number."""
    return unit == "%" or (len(unit) > 2 and unit.replace(" ", "").isalpha())
