"""A model's calculation by hand."""

from reta.document import Document
from reta.messages import _, language
from reta.model.numbers import ModelNumbers


class ModelSteps(ModelNumbers):
    """The part of a `Model` that writes its calculation by hand."""

    def by_hand(self, lang: str | None = None) -> Document:
        """The calculation step by step, with the data's own numbers."""
        with language(lang):
            title = _("Step by step: {formula}").format(formula=self.formula)
            return Document(self._kind.worked_steps(), title=title, contents_first=True)
