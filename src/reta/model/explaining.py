"""A model's meaning in words."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from reta.document import Document
from reta.messages import language
from reta.model.numbers import ModelNumbers


class ModelExplanation(ModelNumbers):
    """The part of a `Model` that writes its meaning in words."""

    def explain(
        self,
        lang: str | None = None,
        *,
        units: Mapping[str, str] | None = None,
        labels: Mapping[str, str] | None = None,
        level: float = 0.95,
        vcov: str | None = None,
        cluster: Any = None,
        lags: int | None = None,
    ) -> Document:
        """The equation and each coefficient in words. `units` and `labels` are by column.

        `vcov`, `cluster` and `lags` choose the errors of every interval and test, as in `summary`.
        """
        from reta.kinds.errors import error_model
        from reta.prose.explain.options import ExplainOptions

        with language(lang):
            options = ExplainOptions(units or {}, labels or {}, level)
            if any(each is not None for each in (vcov, cluster, lags)):
                errors = error_model(self._kind, "vcov", vcov, cluster, lags)
                options = replace(options, sandwich=errors.sandwich, errors=errors.label)
            return self._kind.explanation(options).document(self.formula)
