"""The coefficient of variation, as it is written under a table."""

import math

from reta.document import fixed
from reta.equation.labels import UNLABELLED
from reta.estimate import Estimate
from reta.formula.syntax import Name
from reta.inference.robust.sandwich import Sandwich
from reta.inference.strata.covariance import StrataSandwich
from reta.inference.variation import variation
from reta.messages import ModelError, _


def stratum_name(name: str) -> str:
    """As a document calls it."""
    return _("Within plots") if name == "Within" else name.replace("`", "")


def variations(fit: Estimate, sigmas: dict[str, float]) -> dict[str, float]:
    try:
        return {name: variation(fit, sigma) for name, sigma in sigmas.items()}
    except ModelError:  # with an offset, the response's mean was lost with the rows
        return dict.fromkeys(sigmas, math.nan)


def cv_text(fit: Estimate, sandwich: Sandwich | None = None) -> str:
    """`CV = 14.83%`, or one for each stratum. Empty where it is undefined or needs lost rows."""
    sigmas = {"CV": fit.sigma}
    if isinstance(sandwich, StrataSandwich):
        sigmas = {f"CV ({stratum_name(each.name)})": each.sigma for each in sandwich.strata}
    values = variations(fit, sigmas)
    text = "; ".join(f"{k} = {fixed(v, 2)}%" for k, v in values.items() if math.isfinite(v))
    if not text or isinstance(response := fit.formula.response, Name):
        return text
    return _("{cv}, on the scale of {name}").format(cv=text, name=UNLABELLED.name(response))
