"""The methods that compare adjusted means and slopes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from reta.messages import language, warn
from reta.model.numbers import ModelNumbers

if TYPE_CHECKING:
    from reta.equation.labels import Words
    from reta.inference.means.request import MeansRequest
    from reta.prose.means.result import Means

Names = str | Sequence[str] | None


class ModelMeans(ModelNumbers):
    """The methods of a `Model` that compare adjusted means and slopes."""

    def means(
        self,
        of: Names = None,
        by: Names = None,
        test: str = "tukey",
        level: float = 0.95,
        control: Any = None,
        *,
        at: Mapping[str, Any] | None = None,
        vcov: str | None = None,
        cluster: Any = None,
        lags: int | None = None,
        labels: Words = None,
        units: Words = None,
        lang: str | None = None,
    ) -> Means:
        """The adjusted mean of each level of one factor or several, compared within each of `by`.

        `test` is "tukey", "scott-knott", "dunnett" (against `control`), "holm", "bonferroni" or
        "none". Other factors are averaged over and numbers held at their means, unless `at` gives
        their values. `vcov`, `cluster` and `lags` are as in `summary`.
        """
        from reta.inference.means.request import MeansRequest

        request = MeansRequest(of, by, test, level, control, at)
        return self._compared("means", request, (vcov, cluster, lags), labels, units, lang)

    def slopes(
        self,
        of: str | None = None,
        by: Names = None,
        test: str = "tukey",
        level: float = 0.95,
        control: Any = None,
        *,
        at: Mapping[str, Any] | None = None,
        vcov: str | None = None,
        cluster: Any = None,
        lags: int | None = None,
        labels: Words = None,
        units: Words = None,
        lang: str | None = None,
    ) -> Means:
        """The slope of a number in each level of `by`, compared as `means` are.

        That of a curve is taken at the number's mean, or where `at` says.
        """
        from reta.inference.means.request import SlopesRequest

        request = SlopesRequest(of, by, test, level, control, at)
        return self._compared("slopes", request, (vcov, cluster, lags), labels, units, lang)

    def _compared(
        self,
        question: str,
        request: MeansRequest,
        robust: tuple[str | None, Any, int | None],
        labels: Words,
        units: Words,
        lang: str | None,
    ) -> Means:
        from reta.equation.labels import ColumnLabels
        from reta.kinds.errors import error_model
        from reta.prose.means.result import Means
        from reta.tables.means_names import MeansNames

        with language(lang):
            errors = error_model(self._kind, question, *robust)
            columns = ColumnLabels.of(errors.fit.column_names, labels, units)
            names = MeansNames(request.answered(errors.fit, errors.sandwich), columns)
            result = Means(names, errors.label, any(each is not None for each in robust), lang)
            for note in result.notes:
                warn(note)
            return result
