"""The Box-Cox profile, and which power of the response to use."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from reta.document import Code, Document, Paragraph, Text, fill
from reta.fit import Fit
from reta.formula.syntax import Chain, Unary
from reta.inference.boxcox import PowerLikelihood, profile
from reta.inference.variants import rewritten
from reta.messages import _, language, localized, number
from reta.tables.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Tukey's ladder, the easiest to read first.
_LADDER = {
    1: "{}",
    0: "log({})",
    0.5: "sqrt({})",
    -1: "I(1/{})",
    2: "I({}^2)",
    -0.5: "I(1/sqrt({}))",
    -2: "I(1/{}^2)",
}
_NEAR = 0.1  # a power this close to the best one does practically the same


class BoxCox(Result):
    """The Box-Cox profile of a model.

    `best` and `interval` are exact, not read off the table's grid, but stay within its range.
    `power` is the one recommended, and `formula` the model that has it.
    """

    def __init__(self, fit: Fit, found: PowerLikelihood, level: float) -> None:
        self._model, self._profile = fit.formula, found
        self.best, self.interval, self.level = found.best, found.interval, level
        low, high = found.interval
        fitting = [p for p in _LADDER if low <= p <= high or abs(p - found.best) <= _NEAR]
        self.power = float(fitting[0] if fitting else round(found.best, 2))
        response = self._model.response
        base = f"({response})" if isinstance(response, Chain | Unary) else response
        template = _LADDER.get(self.power, f"I({{}}^{self.power:g})")
        changed = template.format(base if template.startswith("I(") else response)
        self.formula = rewritten(self._model, {response: changed})

    @cached_property
    def table(self) -> pl.DataFrame:
        return pl.DataFrame({"lambda": self._profile.lambdas, "loglik": self._profile.loglik})

    def recommendation(self) -> Text:
        """One or two sentences, in the current language."""
        lambdas, (low, high) = self._profile.lambdas, self.interval
        if self.power == 1 and low <= 1 <= high:
            message = _("The interval includes 1, so the data give no reason to transform {name}.")
        elif self.power == 1:
            message = _("The best power is so near 1 that transforming {name} would change little.")
        elif min(self.best - lambdas.min(), lambdas.max() - self.best) < 1e-9:
            message = _(
                "The likelihood is still rising at the last power tried. Give a wider range in"
                " lambdas, and look at the residuals: a power so far out often points to an outlier"
                " or a missing term."
            )
        elif self.power == 0:
            message = _("The logarithm, which is the power 0, suits these data. Try {formula}.")
        elif self.power in _LADDER:
            message = _("The simple power {power} suits these data. Try {formula}.")
        else:
            message = _("No simple power is near the best one. Try {formula}.")
        name = Code(str(self._model.response))
        return fill(message, name=name, power=number(self.power), formula=Code(self.formula))

    def document(self) -> Document:
        low, high = self.interval
        places = 2 if high - low > 0.05 else 4
        best, low_end, high_end = (localized(f"{v:z.{places}f}") for v in (self.best, low, high))
        message = _(
            "Box-Cox: the power of {name} that fits best is λ = {best}, with a {level}% interval"
            " from {low} to {high}."
        )
        name, level = Code(str(self._model.response)), number(100 * self.level)
        text = fill(message, name=name, best=best, level=level, low=low_end, high=high_end)
        notes = []
        lambdas = self._profile.lambdas
        if low <= lambdas.min() or high >= lambdas.max():
            notes.append(_("The interval is cut short at the end of the powers tried."))
        if not self._model.intercept:
            notes.append(
                _(
                    "Box-Cox assumes a constant in the model. If this one has none, add the"
                    " intercept before relying on the result."
                )
            )
        return Document([*map(Paragraph, [text, self.recommendation(), *notes])])

    def plot(
        self,
        ax: "Axes | None" = None,
        xlim: tuple[float, float] | None = None,
        ylim: tuple[float, float] | None = None,
        lang: str | None = None,
    ) -> "Figure":
        """The profile, with the best power and its interval."""
        from reta.plots import boxcox_plot

        found = self._profile
        with language(lang):
            return boxcox_plot(
                found.lambdas, found.loglik, self.best, self.interval, self.level, ax, xlim, ylim
            )


def boxcox(fit: Fit, lambdas: Sequence[float] | None, level: float) -> BoxCox:
    return BoxCox(fit, profile(fit, lambdas, level), level)
