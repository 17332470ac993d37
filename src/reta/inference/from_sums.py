"""The estimate of a straight line, from given sums and no rows."""

import math
import re
from dataclasses import dataclass, fields
from typing import Any, NoReturn

import numpy as np

from reta.design.design import Design
from reta.design.learning import design_of
from reta.design.observed import Observed
from reta.design.request import request_of
from reta.estimate import Estimate
from reta.formula.syntax import Name
from reta.inference.given_sums import GivenSums
from reta.messages import FormulaError, ModelError, _
from reta.solve.basis import Basis
from reta.solve.products import Counts
from reta.solve.solution import Solution

_TERMS = re.compile(r"[+*:|^]|-\s*1$")


@dataclass(eq=False, repr=False, kw_only=True)
class EstimateFromSums(Estimate):
    """An estimate that never had rows. The range of its predictor is unknown, and so infinite.

    `line` is the same estimate with stand-ins for whatever the sums lack. It is for writing the
    coefficients and, where Syy is known, R²: nothing else may be read from it.
    """

    sums: GivenSums
    line: Estimate

    def with_rows(self) -> NoReturn:
        raise ModelError(
            _(
                "This needs the observations themselves, and this model was made from their sums."
                " If you have the data, fit it with reta.lm."
            )
        )


class _LineSolution(Solution):
    """A solution that lacks the residuals' size or the count of rows, and says so when asked."""

    def __init__(self, whole: Solution, sums: GivenSums) -> None:
        unknown = ["residual_norm", "counts"] if sums.n is None else ["residual_norm"]
        known = (field.name for field in fields(whole) if field.name not in unknown)
        vars(self).update({name: getattr(whole, name) for name in known}, sums=sums)

    def __getattr__(self, name: str) -> Any:
        if name in ("residual_norm", "counts"):
            raise ModelError(self.sums.lacking)
        raise AttributeError(name)


def estimate_from_sums(formula: str, sums: GivenSums) -> EstimateFromSums:
    design, x = _design(formula)
    solution = _solution(design, sums)
    observed = Observed({x: (-math.inf, math.inf)}, {}, {})
    line = Estimate(design, solution, observed, {}, None, {}, {})
    if sums.lacking:
        solution = _LineSolution(solution, sums)
    return EstimateFromSums(design, solution, observed, {}, None, {}, {}, sums=sums, line=line)


def _design(formula: str) -> tuple[Design, Name]:
    """The formula only names the two variables, so any text on either side is a name."""
    sides = [side.strip().strip("`") for side in str(formula).split("~")]
    if len(sides) != 2 or len({*sides} - {"", "."}) != 2 or any(map(_TERMS.search, sides)):
        message = _(
            'Sums describe one straight line, so the formula only names y and x, as in "grade ~'
            ' hours".'
        )
        raise FormulaError(message)
    y, x = map(Name, sides)
    request, source = request_of(f"{y} ~ {x}", {name: [0.0, 1.0] for name in sides})
    return design_of(request, source), x


def _solution(design: Design, sums: GivenSums) -> Solution:
    """Measured from their means, the two columns are orthogonal, and the factor is diagonal."""
    n, mean_x, slope = sums.n or 3, sums.mean_x, float(sums.slope)
    diagonal = np.sqrt([float(n), float(sums.sxx)])
    norms = np.sqrt([float(n), float(sums.sxx + n * mean_x**2)])
    shifts = 0.0, float(mean_x), float(sums.mean_y)
    return Solution(
        counts=Counts(n, 0, n, float(n), 0.0, 1.0, 1.0),
        kept=np.ones(2, np.bool_),
        coef=np.array([float(sums.intercept), slope]),
        spread=np.array([norms[1] / diagonal.prod(), 1 / diagonal[1]]),
        effects=np.array([0.0, slope * diagonal[1]]),
        residual_norm=math.sqrt(sums.residual_ss or 0),
        raw_norms=norms,
        limits=1e-7 * diagonal,
        basis=Basis(design.parts, 2, shifts),
        step=np.array([0.0, slope]),
        working_triangle=np.diag(diagonal),
        working_inverse=np.diag(1 / diagonal),
        null_direction=None,
    )
