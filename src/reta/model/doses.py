"""The methods that describe the response to a dose."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from reta.kinds.linear import LinearKind
from reta.messages import language, warn
from reta.model.numbers import ModelNumbers

if TYPE_CHECKING:
    from reta.equation.labels import Words
    from reta.kinds.errors import ErrorModel
    from reta.prose.doses.optimum import Optimum
    from reta.prose.doses.result import DoseResult
    from reta.prose.doses.sentences import DoseWording
    from reta.prose.doses.trend import Trend

Found = TypeVar("Found", bound="DoseResult")


class ModelDoses(ModelNumbers):
    """The methods of a `Model` that describe the response to a dose."""

    def trend(
        self,
        dose: str,
        by: str | Sequence[str] | None = None,
        degree: int | None = None,
        *,
        level: float = 0.95,
        vcov: str | None = None,
        cluster: Any = None,
        lags: int | None = None,
        labels: Words = None,
        units: Words = None,
        lang: str | None = None,
    ) -> Trend:
        """Split a factor whose levels are numbers into polynomial parts, within each level of `by`.

        The parts and the equation go up to `degree`. Without it the parts go up to the quadratic,
        and the equation to the highest that is significant. The errors are as in `summary`.
        """
        from reta.inference.doses.trend import trends
        from reta.kinds.errors import error_model
        from reta.prose.doses.trend import Trend

        with language(lang):
            errors = error_model(self._kind, "trend", vcov, cluster, lags)
            words = _wording(errors, dose, by, level, labels, units)
            return _announced(Trend(words, trends(words.study, degree)))

    def optimum(
        self,
        dose: str,
        by: str | Sequence[str] | None = None,
        *,
        level: float = 0.95,
        vcov: str | None = None,
        cluster: Any = None,
        lags: int | None = None,
        labels: Words = None,
        units: Words = None,
        lang: str | None = None,
    ) -> Optimum:
        """The maximum or minimum of a quadratic in the number `dose`, within each level of `by`.

        Its interval is Fieller's, and is infinite if the curvature is too uncertain to bound it.
        """
        from reta.inference.doses.optimum import quadratics
        from reta.kinds.errors import error_model
        from reta.prose.doses.optimum import Optimum

        with language(lang):
            kind = self._kind
            if kind.curve is not None and kind.curve.form == "polynomial":
                kind = LinearKind(kind.estimate)
            errors = error_model(kind, "optimum", vcov, cluster, lags)
            words = _wording(errors, dose, by, level, labels, units)
            return _announced(Optimum(words, quadratics(words.study)))


def _wording(
    errors: ErrorModel, dose: str, by: object, level: float, labels: Words, units: Words
) -> DoseWording:
    from reta.equation.labels import ColumnLabels
    from reta.inference.doses.study import DoseStudy
    from reta.prose.doses.sentences import DoseWording

    study = DoseStudy.of(errors.fit, errors.sandwich, dose, by, level)
    return DoseWording(study, ColumnLabels.of(errors.fit.column_names, labels, units), errors.label)


def _announced(result: Found) -> Found:
    for note in result.notes:
        warn(note)
    return result
