"""How a model stands up to its assumptions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from reta.messages import language
from reta.messages.progress import Progress
from reta.model.numbers import ModelNumbers
from reta.tables.result import Result

if TYPE_CHECKING:
    from reta.prose.check.result import Check
    from reta.tables.boxcox import BoxCox


class ModelDiagnostics(ModelNumbers):
    """The methods of a `Model` that look for faults. A curve's are on the scale of its fit."""

    def check(self, lang: str | None = None) -> Check:
        """A verdict on each assumption, with next steps that were tried on the data."""
        with language(lang), Progress():
            return self._kind.check()

    def influence(self) -> pl.DataFrame:
        """Leverage, scaled residuals, Cook's distance, DFFITS, COVRATIO and DFBETAS by row."""
        from reta.inference.influence import influence

        return influence(self._fit)

    def lack_of_fit(self) -> Result:
        """The test of the model's shape against the pure error among repeated rows."""
        from reta.tables.lack_of_fit import lack_of_fit

        return lack_of_fit(self._fit)

    def vif(self) -> Result:
        """Variance inflation by term, generalised for a term of several columns."""
        from reta.tables.vif import vif

        return vif(self._kind.plain("vif"))

    def boxcox(self, lambdas: Sequence[float] | None = None, level: float = 0.95) -> BoxCox:
        """The profile likelihood of a power of the response."""
        from reta.tables.boxcox import boxcox

        return boxcox(self._kind.typed.with_rows(), lambdas, level)
