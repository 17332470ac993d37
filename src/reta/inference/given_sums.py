"""The summary figures that an exercise gives in place of its data, and the line that they fix.

Raw sums cancel: Σx² − (Σx)²/n may keep few of its terms' digits. So the decimals are taken as they
were typed, and the arithmetic is in fractions.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Context, Decimal, InvalidOperation
from fractions import Fraction
from typing import Any

from reta.messages import DataError, _, current_language, listing, nearest, number

# Each thing that a line needs, and the three ways in which exercises give it.
WAYS = {
    "mean_x": ("x", "mean_x"),
    "mean_y": ("y", "mean_y"),
    "sxx": ("xx", "sxx", "sd_x"),
    "sxy": ("xy", "sxy", "r"),
    "syy": ("yy", "syy", "sd_y"),
}
_RAW = ("x", "y", "xx", "xy", "yy")
NAMES = ("n", *_RAW, "mean_x", "mean_y", "sxx", "sxy", "syy", "sd_x", "sd_y", "r")
_SYMBOLS = {"x": "Σx", "y": "Σy", "xx": "Σx²", "xy": "Σxy", "yy": "Σy²"}
_MOST_EXPONENT, _MOST_DIGITS = 70, 60
_MAY_BE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class GivenSums:
    """What was given, and the means and centred sums that follow from it.

    With standard deviations and no n, the centred sums are known only up to a common factor, which
    the line and r do not depend on.
    """

    given: Mapping[str, Decimal]
    n: int | None
    mean_x: Fraction
    mean_y: Fraction
    sxx: Fraction
    sxy: Fraction
    syy: Fraction | None
    residual_ss: Fraction | None

    @property
    def slope(self) -> Fraction:
        return self.sxy / self.sxx

    @property
    def intercept(self) -> Fraction:
        return self.mean_y - self.slope * self.mean_x

    @property
    def lacking(self) -> str | None:
        """A sentence on what the tests need and was not given, if anything."""
        if self.syy is None:
            names = ["n"] if self.n is None else []
            message = _(
                "These sums give the line and its predictions. Standard errors, tests, intervals"
                " and R² also need {names}."
            )
            return message.format(names=listing([*names, _called("syy", self.given)]))
        if self.n is None:
            return _(
                "These sums give the line, its predictions and R². Standard errors, tests and"
                " intervals also need n, the number of observations."
            )
        return None


def given_sums(typed: Mapping[str, Any]) -> GivenSums:
    """Check the figures, which are numbers or text under any of `NAMES`."""
    given = _decimals({name: value for name, value in typed.items() if value is not None})
    _require_a_line(given)
    v = {name: Fraction(value) for name, value in given.items()}
    n = v.get("n", Fraction(2))
    mean_x, mean_y = (v[f"mean_{a}"] if f"mean_{a}" in v else v[a] / n for a in "xy")
    sxx = _centred(v, "x", mean_x, n)
    if not sxx:
        raise DataError(_("By these sums x is the same in every observation, so it has no slope."))
    syy = _centred(v, "y", mean_y, n) if given.keys() & WAYS["syy"] else None
    left: Fraction | None
    if "r" in v and syy is not None:
        sxy, left = v["r"] * _root(sxx * syy), syy * (1 - v["r"] ** 2)
    else:
        sxy = v["sxy"] if "sxy" in v else v["xy"] - n * mean_x * mean_y
        left = None if syy is None else _residual_ss(v, sxx, sxy, syy)
    if v.get("n") == 2 and left:
        raise DataError(_("These sums are impossible: with n = 2 the correlation must be 1 or -1."))
    return GivenSums(given, int(n) if "n" in v else None, mean_x, mean_y, sxx, sxy, syy, left)


def _decimals(typed: Mapping[str, Any]) -> dict[str, Decimal]:
    for name in typed.keys() - set(NAMES):
        if guess := nearest(name, NAMES):
            message = _("There is no sum called {name}. Did you mean {guess}?")
        else:
            message = _("There is no sum called {name}. The names are {names}.")
        raise DataError(message.format(name=name, guess=guess, names=listing(NAMES, len(NAMES))))
    _refuse_thousands({name: text for name, text in typed.items() if isinstance(text, str)})
    given = {name: _decimal(name, typed[name]) for name in NAMES if name in typed}
    if (n := given.get("n")) is not None and (n < 2 or n != int(n)):
        message = _("n counts the observations, so it is a whole number of 2 or more, not {value}.")
        raise DataError(message.format(value=typed["n"]))
    if "r" in given and abs(given["r"]) > 1:
        message = _("A correlation is between -1 and 1, so r = {value} is impossible.")
        raise DataError(message.format(value=typed["r"]))
    for name in ("xx", "sxx", "sd_x", "yy", "syy", "sd_y"):
        if name in given and given[name] < 0:
            message = _("{name} cannot be negative, but it is {value}.")
            raise DataError(message.format(name=name, value=typed[name]))
    return given


def _decimal(name: str, value: Any) -> Decimal:
    """A float's shortest digits are those that were typed."""
    try:
        found = Decimal(str(value).replace(",", ".").replace("−", "-"))
    except InvalidOperation:
        found = Decimal("NaN")
    if not found.is_finite():
        message = _("{name} must be one number, with no thousands mark, not {value!r}.")
        raise DataError(message.format(name=name, value=value))
    if found and abs(found.adjusted()) > _MOST_EXPONENT:
        message = _("{name} is too large or too small to work with. Change the units.")
        raise DataError(message.format(name=name))
    return Context(prec=_MOST_DIGITS).plus(found or Decimal(0))


def _refuse_thousands(texts: Mapping[str, str]) -> None:
    """23.530 is ambiguous to a Brazilian, unless another figure shows the point to be decimal."""
    foreign, own = ".," if current_language() == "pt" else ",."
    marked = {name: text.strip() for name, text in texts.items() if foreign in text}
    if marked and all(map(_MAY_BE_THOUSANDS.fullmatch, marked.values())):
        name, text = next(iter(marked.items()))
        message = _("{name} = {text} can be read in two ways. Write {whole} or {decimal}.")
        whole, decimal = text.replace(foreign, ""), text.replace(foreign, own)
        raise DataError(message.format(name=name, text=text, whole=whole, decimal=decimal))


def _require_a_line(given: Mapping[str, Decimal]) -> None:
    for ways in WAYS.values():
        if len(twice := [name for name in ways if name in given]) > 1:
            message = _("{names} each follow from the other, so give only one.")
            raise DataError(message.format(names=listing(twice)))
    needed = [need for need in WAYS if need != "syy" or "r" in given]
    missing = [_called(need, given) for need in needed if not given.keys() & WAYS[need]]
    sums_of_squares, deviations = {"sxx", "sxy", "syy"}, {"sd_x", "sd_y"}
    mixes_scales = given.keys() & sums_of_squares and given.keys() & deviations
    if "n" not in given and (given.keys() & _RAW or mixes_scales):
        missing.insert(0, "n")
    if missing:
        message = _("The line cannot be found from these sums. It also needs {names}.")
        raise DataError(message.format(names=listing(missing)))


def _called(need: str, given: Mapping[str, Decimal]) -> str:
    """The name of something missing, in the form in which the rest was given."""
    ways = WAYS[need]
    if given.keys() & {"sd_x", "sd_y", "r"}:
        return ways[-1]
    if given.keys() & {"sxx", "sxy", "syy"} and not (len(ways) == 2 and given.keys() & {"x", "y"}):
        return ways[1]
    return f"{ways[0]} ({_SYMBOLS[ways[0]]})"


def _centred(v: Mapping[str, Fraction], a: str, mean: Fraction, n: Fraction) -> Fraction:
    """Sxx or Syy."""
    if f"sd_{a}" in v:
        return (n - 1) * v[f"sd_{a}"] ** 2
    if f"s{a}{a}" in v:
        return v[f"s{a}{a}"]
    if (value := v[a + a] - n * mean**2) < 0:
        message = _(
            "These sums are impossible: they give {name} a negative variance, for {squares} ="
            " {value} is less than n times the squared mean, {least}. If {value} is already about"
            " the mean, give it as {centred}."
        )
        figures = {"value": number(float(v[a + a]), 10), "least": number(float(n * mean**2), 10)}
        names = {"name": a, "squares": _SYMBOLS[a + a], "centred": f"s{a}{a}"}
        raise DataError(message.format(**figures, **names))
    return value


def _residual_ss(
    v: Mapping[str, Fraction], sxx: Fraction, sxy: Fraction, syy: Fraction
) -> Fraction:
    left = syy - sxy**2 / sxx
    # Sums that a program made of points on a line are wrong in their 16th digit.
    size = v.get("yy", syy) + (sxy / sxx) ** 2 * v.get("xx", sxx)
    if left >= -size / 10**15:
        return max(left, Fraction(0))
    if not syy:
        raise DataError(_("These sums are impossible: y does not vary, so Sxy must be zero."))
    message = _(
        "These sums are impossible: they give r = {r}, and a correlation is between -1 and 1. One"
        " of them is mistyped, or was rounded too much."
    )
    r = float(sxy / _root(sxx * syy))
    digits = next((count for count in range(4, 17) if abs(float(f"{r:.{count}g}")) > 1), 17)
    raise DataError(message.format(r=number(r, digits)))


def _root(value: Fraction) -> Fraction:
    context = Context(prec=_MOST_DIGITS)
    return Fraction(context.sqrt(context.divide(value.numerator, value.denominator)))
