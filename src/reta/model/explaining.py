"""A model's meaning in words."""

from collections.abc import Mapping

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
    ) -> Document:
        """The equation and each coefficient in words. `units` and `labels` are by column."""
        with language(lang):
            found = self._kind.explanation(units or {}, labels or {}, level)
            return found.document(self.formula)
