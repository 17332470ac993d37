"""The response to a dose, in the words of a results section."""

import math
from dataclasses import dataclass

from reta.document import fixed
from reta.equation.labels import ColumnLabels
from reta.equation.linear import date_notation, level_text, without_factor
from reta.inference.combination import WaldTest
from reta.inference.doses.curve import Vertex
from reta.inference.doses.study import DoseStudy, Group
from reta.inference.doses.trend import DEVIATIONS, PARTS, GroupTrend
from reta.inference.grid import Predictor
from reta.inference.means.choices import plain_name
from reta.inference.times import is_dated, value_text
from reta.messages import _, listing, number
from reta.prose.explain.wording import figure, p_text, range_digits
from reta.tables.means_names import degrees


def part_names() -> dict[str, str]:
    """The rows of a trend's table, in the current language."""
    names = _("Linear"), _("Quadratic"), _("Cubic"), _("Quartic"), _("Quintic")
    return {**dict(zip(PARTS, names, strict=True)), DEVIATIONS: _("Deviations from regression")}


def _test(test: WaldTest) -> str:
    name = _("F({model}, {residual})").format(model=test.df, residual=degrees(test.df_residual))
    return f"{name} = {fixed(test.f, 2)}; {p_text(test.p)}"


def amount(value: float, digits: int = 4) -> str:
    return "NA" if math.isnan(value) else figure(value, digits)


@dataclass(frozen=True)
class DoseWording:
    """The sentences about one study. `errors` names the standard errors, unless classical."""

    study: DoseStudy
    columns: ColumnLabels
    errors: str

    def _label(self, predictor: Predictor) -> str:
        return self.columns.name(predictor.expr, with_unit=False)

    @property
    def x(self) -> str:
        return self._label(self.study.dose)

    @property
    def y(self) -> str:
        return self.columns.name(self.study.fit.formula.response, with_unit=False)

    @property
    def by(self) -> list[str]:
        return [self._label(each.predictor) for each in self.study.by]

    @property
    def axes(self) -> tuple[str, str]:
        name = self.columns.name
        return name(self.study.dose.expr), name(self.study.fit.formula.response)

    def plain_dose(self, value: float) -> str:
        fit, dose = self.study.fit, self.study.dose.expr
        if is_dated(fit, dose) and math.isfinite(value):
            return value_text(fit, dose, round(value))
        return amount(value, range_digits(*self.study.ends))

    def _dose(self, value: float) -> str:
        unit = self.columns.unit(without_factor(self.study.dose.expr))
        return f"{self.plain_dose(value)} {unit}".rstrip()

    def _amount(self, value: float) -> str:
        return f"{amount(value)} {self.columns.unit(self.study.fit.formula.response)}".rstrip()

    def levels(self, group: Group) -> list[str]:
        pairs = zip(self.study.by, self.study.levels(group), strict=True)
        return [level_text(each.predictor.expr, level) for each, level in pairs]

    def group(self, group: Group) -> str:
        pairs = zip(self.by, self.levels(group), strict=True)
        return "; ".join(f"{name} = {level}" for name, level in pairs)

    def trend(self, found: GroupTrend) -> list[str]:
        """The response's shape, how well the equation follows the means, and what it misses."""
        said = [self._shape(found)]
        if found.degree == len(found.doses) - 1:
            message = _(
                "With only {count} levels the equation passes through every mean, so its R² of 1"
                " says nothing of the fit."
            )
            said.append(message.format(count=len(found.doses)))
        elif found.degree and math.isfinite(found.r_squared):
            message = _(
                "The equation accounts for {percent}% of the variation among the means (R² = {r})."
            )
            places = 6 if 0.9995 <= found.r_squared < 1 else 3
            percent, r = fixed(100 * found.r_squared, places - 2), fixed(found.r_squared, places)
            said.append(message.format(percent=percent, r=r))
        left = found.parts.get(DEVIATIONS)
        if left and left.p < found.alpha:
            message = _(
                "The deviations from regression are significant ({test}), so the means vary in a"
                " way that the equation misses."
            )
            said.append(message.format(test=_test(left)))
            if found.split < min(len(found.doses) - 2, len(PARTS)):
                said.append(
                    _("A polynomial of degree {n} may do better.").format(n=found.split + 1)
                )
        return said

    def _shape(self, found: GroupTrend) -> str:
        words = {"x": self.x, "y": self.y, "n": found.degree or found.split}
        words["alpha"] = number(100 * found.alpha)
        if not found.degree:
            message = _(
                "No polynomial in {x} up to degree {n} was significant at the {alpha}% level, so"
                " {y} is described by its mean, {mean}."
            )
            return message.format(mean=self._amount(found.curve.coef[0]), **words)
        test = found.parts[PARTS[found.degree - 1]]
        if math.isnan(test.p):
            return _("The term of degree {n} cannot be tested, for lack of an error.").format(
                **words
            )
        slope = found.curve.coef[1]
        if test.p >= found.alpha:
            message = _(
                "The term of degree {n} in {x} was not significant at the {alpha}% level ({test}),"
                " so the data do not support this equation over a simpler one."
            )
        elif found.degree == 1 and slope > 0:
            message = _("The mean of {y} rose linearly, by {rate} for each unit of {x} ({test}).")
        elif found.degree == 1:
            message = _("The mean of {y} fell linearly, by {rate} for each unit of {x} ({test}).")
        elif found.degree == 2:
            message = _("The response of {y} to {x} was quadratic ({test}).")
        else:
            message = _("The response of {y} to {x} followed a polynomial of degree {n} ({test}).")
        return message.format(test=_test(test), rate=self._amount(abs(slope)), **words)

    def optimum(self, vertex: Vertex, tried: tuple[float, float]) -> list[str]:
        """Where the curve turns, how well that is known, and whether the doses reach it."""
        if vertex.kind is None:
            return [_("No curvature can be estimated, so there is no maximum or minimum to give.")]
        if vertex.kind == "maximum":
            message = _("The curve reaches its maximum of {y}, {fit}, at {x} = {dose}.")
        else:
            message = _("The curve reaches its minimum of {y}, {fit}, at {x} = {dose}.")
        turn = {"fit": self._amount(vertex.fit), "dose": self._dose(vertex.dose)}
        said = [message.format(x=self.x, y=self.y, **turn), self._interval(vertex)]
        ends = {"low": self.plain_dose(tried[0]), "high": self._dose(tried[1])}
        if not tried[0] <= vertex.dose <= tried[1]:
            if (vertex.kind == "maximum") == (vertex.dose > tried[1]):
                message = _(
                    "That point lies outside the values tried, from {low} to {high}, so it is an"
                    " extrapolation: within them the curve only rises."
                )
            else:
                message = _(
                    "That point lies outside the values tried, from {low} to {high}, so it is an"
                    " extrapolation: within them the curve only falls."
                )
            said.append(message.format(**ends))
        elif math.isfinite(vertex.lwr) and (vertex.lwr < tried[0] or vertex.upr > tried[1]):
            message = _("The interval goes beyond the values tried, from {low} to {high}.")
            said.append(message.format(**ends))
        return said

    def _interval(self, vertex: Vertex) -> str:
        percent = number(100 * self.study.level, 6)
        if math.isnan(vertex.lwr):
            return _("No interval can be given for that point, for lack of an error.")
        if math.isinf(vertex.lwr):
            message = _(
                "The curvature is too uncertain to bound that point: its {percent}% confidence"
                " interval is unbounded, and the curve may not turn at all."
            )
            return message.format(percent=percent)
        message = _("The {percent}% confidence interval of that point runs from {low} to {high}.")
        low, high = self.plain_dose(vertex.lwr), self._dose(vertex.upr)
        return message.format(percent=percent, low=low, high=high)

    def held(self) -> list[str]:
        """Where the other numbers are held, and how dates are counted."""
        values = [f"{self._label(each)} = {amount(at)}" for each, at in self.study.held.items()]
        said = [_("The results are for {values}.").format(values=listing(values))] if values else []
        return [*said, *date_notation(self.study.fit)]

    def cautions(self) -> list[str]:
        """Each significant interaction that the curves average over."""
        said = []
        for hidden in self.study.interactions:
            others = [plain_name(each) for each in hidden.others]
            if all(each.levels for each in hidden.others):
                message = _(
                    "The effect of {x} depends on {others} ({p}), so an average curve may mislead."
                    ' Ask for a curve at each level, with by="{by}".'
                )
            else:
                message = _(
                    "The effect of {x} depends on {others} ({p}), so the curve would differ at"
                    " other values."
                )
            by = ":".join([*(each.name for each in self.study.by), *others])
            names = listing(map(self._label, hidden.others))
            said.append(message.format(x=self.x, others=names, p=p_text(hidden.p), by=by))
        return list(dict.fromkeys(said))
