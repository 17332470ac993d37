"""`from_sums`, which makes a Model of the sums that an exercise gives."""

from decimal import Decimal

from reta.inference.from_sums import estimate_from_sums
from reta.inference.given_sums import given_sums
from reta.kinds.sums import SumsKind
from reta.model.linear import Model


def from_sums(formula: str = "y ~ x", **sums: float | str | Decimal | None) -> Model:
    """A simple regression from its sums, in any of the three forms that exercises use:

        from_sums(n=14, x=43, y=572, xx=157.42, xy=1697.8, yy=23530)  # Σx, Σy, Σx², Σxy, Σy²
        from_sums(n=10, mean_x=5, mean_y=20, sxx=82.5, sxy=165, syy=400)
        from_sums(n=30, mean_x=170, mean_y=68, sd_x=9, sd_y=11, r=0.6)  # divisor n − 1

    The forms may be mixed, and `formula` names the two variables. Without `yy` (or `syy`), or
    without `n` where only means are given, there is still the line. The model has no rows.
    """
    estimate = estimate_from_sums(formula, given_sums(sums))
    model = Model(SumsKind(estimate))
    return model if estimate.sums.lacking else model._announced(None)
