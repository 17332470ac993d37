"""How a model was arrived at, so that it can be arrived at again from other rows."""

import math
from dataclasses import dataclass

from reta.design.request import Request
from reta.fit import Fit
from reta.inference.selection import Search, Stage


@dataclass(frozen=True)
class SearchOptions:
    """The arguments of one call of `step`."""

    direction: str
    criterion: str
    scope: str | None
    keep: str | None

    def run(self, start: Fit) -> tuple[Fit, list[Stage]]:
        search = Search(start, self.direction, self.scope, self.keep)
        return search.run(2 if self.criterion == "aic" else math.log(search.full.nobs))


@dataclass(frozen=True)
class Procedure:
    """A first model, and the stepwise searches that followed it."""

    start: Request
    searches: tuple[SearchOptions, ...] = ()
