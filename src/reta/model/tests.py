"""A model's tables of tests and intervals."""

from typing import Any

from reta.messages import ModelError, _
from reta.messages.progress import Progress
from reta.model.numbers import ModelNumbers, kinds_of
from reta.tables.result import Result
from reta.tables.summary import Errors, Intervals, Summary


class ModelTests(ModelNumbers):
    """The methods of a `Model` that test its terms. Only robust errors read the rows."""

    def _errors(self, vcov: str | None, cluster: Any, lags: int | None) -> Errors | None:
        if vcov is None and cluster is None and lags is None:
            return None
        from reta.tables.errors import errors_of

        with Progress():
            return errors_of(self._kind.plain("vcov").with_rows(), vcov, cluster, lags)

    def summary(
        self, vcov: str | None = None, *, cluster: Any = None, lags: int | None = None
    ) -> Summary:
        """The coefficient table and the measures of fit.

        `vcov` is "HC0" to "HC3" for robust errors, or "NW" for Newey-West's, with `lags`.
        `cluster` names the column of clusters, or two.
        """
        summary: Summary = self._kind.summary(self._errors(vcov, cluster, lags))
        return summary

    def confint(
        self,
        level: float = 0.95,
        *,
        vcov: str | None = None,
        cluster: Any = None,
        lags: int | None = None,
    ) -> Intervals:
        """An interval for each coefficient. The other options are those of `summary`.

        A curve fitted with "nls" has profile intervals, as in R.
        """
        errors = self._errors(vcov, cluster, lags)
        return Intervals(errors.estimates if errors else self._kind.estimates, level)

    def anova(
        self,
        *others: ModelNumbers,
        type: int | str = 1,
        joint: bool = False,
        vcov: str | None = None,
        cluster: Any = None,
        lags: int | None = None,
    ) -> Result:
        """The analysis of variance, of `type` 1, 2 or 3; or with `others`, of nested models.

        With `type=2`, `joint` tests the terms in the same columns together, such as x and x², and
        `vcov`, `cluster` and `lags` give Wald tests with the errors of `summary`.
        """
        is_sequential = str(type).upper() in ("1", "I")
        if others and not is_sequential:
            raise ModelError(_("type is for the terms of one model, not for comparing models."))
        if joint or any(each is not None for each in (vcov, cluster, lags)):
            from reta.tables.adjusted import adjusted_anova

            estimate = self._kind.plain("joint" if joint else "vcov")
            return adjusted_anova(estimate, type, joint, (vcov, cluster, lags))
        if others:
            from reta.tables.nested import nested_anova

            return nested_anova([kind.nestable() for kind in kinds_of([self, *others])])
        if is_sequential:
            return self._kind.anova()
        from reta.tables.marginal import marginal_anova

        return marginal_anova(self._kind.plain("type"), type)

    def drop1(self) -> Result:
        """The F test and AIC of dropping each term that no other term contains."""
        from reta.tables.marginal import drop1

        return drop1(self._kind.plain("drop1"))

    def test(
        self,
        *hypotheses: str,
        alternative: str | None = None,
        level: float = 0.95,
        vcov: str | None = None,
        cluster: Any = None,
        lags: int | None = None,
    ) -> Result:
        """The joint F test of linear hypotheses on the coefficients, such as `"a = b"`.

        One hypothesis also gets its estimate, t and interval at `level`. Its `alternative` is
        "two.sided", "less" or "greater"; or write the alternative itself, as in `"x > 1"`.
        """
        from reta.inference.hypotheses.restrictions import restrictions_of
        from reta.tables.hypothesis import hypothesis_test

        if len(hypotheses) == 1 and isinstance(hypotheses[0], list | tuple):
            hypotheses = hypotheses[0]
        found = restrictions_of(self._kind.plain("test"), hypotheses, alternative)
        return hypothesis_test(found, level, vcov, cluster, lags)
