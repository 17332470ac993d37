"""The arguments of `means` and `slopes`, checked against a model."""

from collections.abc import Sequence
from dataclasses import dataclass

from reta.estimate import Estimate
from reta.inference.distributions import checked_confidence
from reta.inference.grid import Predictor, ReferenceGrid
from reta.inference.means import choices
from reta.inference.means.choices import plain_name
from reta.inference.means.family import procedure_of
from reta.inference.means.marginal import Marginal
from reta.inference.robust.sandwich import Sandwich
from reta.messages import ModelError, _, listing


@dataclass(frozen=True)
class MeansRequest:
    """The arguments of `means`, as they were typed."""

    of: object
    by: object
    test: object
    level: float
    control: object
    at: object

    def answered(self, fit: Estimate, sandwich: Sandwich | None) -> Marginal:
        grid = ReferenceGrid(fit)
        of, by = (choices.find_predictors(grid, names) for names in (self.of, self.by))
        factors = [each for each in grid.predictors if each.levels and each not in by]
        if not (of or factors):
            message = _(
                "The model has no factor to compare. If a column of numbers names treatments or"
                " groups, write it as factor(column) in the formula."
            )
            raise ModelError(message)
        if not of and len(factors) > 1:
            message = _("Name the factor whose means to compare. The model has {names}.")
            raise ModelError(message.format(names=listing(map(plain_name, factors))))
        return self._marginal(grid, sandwich, of or factors, by, None)

    def _marginal(
        self,
        grid: ReferenceGrid,
        sandwich: Sandwich | None,
        of: Sequence[Predictor],
        by: Sequence[Predictor],
        along: Predictor | None,
    ) -> Marginal:
        """A nested factor brings with it those that it is nested in."""
        fit, procedure = grid.fit, procedure_of(self.test)
        if both := [each for each in of if each in by]:
            message = _("{name} cannot be compared within its own levels. Take it out of by.")
            raise ModelError(message.format(name=plain_name(both[0])))
        if self.control is not None and procedure in ("tukey", "scott-knott"):
            message = _(
                'To compare each treatment with a control, write test="dunnett" (--test dunnett in'
                " the command)."
            )
            raise ModelError(message)
        at, by = choices.values_at(grid, self.at), [*by, *_parents(grid, by, of)]
        implied = _parents(grid, [*of, *by], [])
        compared, within = (
            tuple(choices.grouping_of(grid, each, at.get(each)) for each in side)
            for side in ([*of, *implied], by)
        )
        if not fit.df_residual:
            message = _(
                "The model has no residual degrees of freedom, so there is no error to compare"
                " with. With one observation for each combination of levels, leave the interaction"
                " out, as in y ~ a + b. With one for each treatment, replicates are needed."
            )
            raise ModelError(message)
        asked = procedure, checked_confidence(self.level), self.control, along, len(implied)
        return Marginal(grid, sandwich, compared, within, at, *asked)


class SlopesRequest(MeansRequest):
    """The arguments of `slopes`, where the levels of `by` are what is compared."""

    def answered(self, fit: Estimate, sandwich: Sandwich | None) -> Marginal:
        grid = choices.grid_for_slope(fit, self.of)
        numbers = [e for e in grid.predictors if not e.levels and grid.coded_values(e) is None]
        if self.of is None:
            numbers = [each for each in numbers if plain_name(each) not in fit.derived]
        if self.of is None and len(numbers) != 1:
            message = _('Name the number whose slope to take, as in slopes("x", by="group").')
            raise ModelError(message)
        along = numbers[0] if self.of is None else choices.find_predictor(grid, self.of)
        if along not in numbers:
            message = _(
                "{name} is a factor in this model, so it has no slope. Compare its levels with"
                " means or, if they are quantities, write it in the formula as a number."
            )
            raise ModelError(message.format(name=plain_name(along)))
        grid = grid.along(along)
        by = choices.find_predictors(grid, self.by)
        if self.by is None and len(choices.values_at(grid, self.at).get(along, ())) > 1:
            by = [along]
        return self._marginal(grid, sandwich, by, [], along)


def _parents(
    grid: ReferenceGrid, factors: Sequence[Predictor], besides: Sequence[Predictor]
) -> list[Predictor]:
    nests = [grid.nests[each] for each in factors if each in grid.nests]
    parents = dict.fromkeys(grid.factor(parent) for nest in nests for parent in nest.parents)
    return [each for each in parents if each not in factors and each not in besides]
