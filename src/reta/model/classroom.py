"""A model's calculation by hand."""

from collections.abc import Sequence
from typing import Any

from reta.document import Document
from reta.messages import _, language
from reta.model.r_habits import ModelHabits


class ModelSteps(ModelHabits):
    """The part of a `Model` that writes its calculation by hand."""

    def by_hand(
        self,
        lang: str | None = None,
        *,
        test: str | Sequence[str] | None = None,
        alternative: str | None = None,
        at: Any = None,
        level: float = 0.95,
        digits: int | None = None,
    ) -> Document:
        """The calculation step by step, with the data's own numbers, as it is marked.

        `test` is a hypothesis such as `"x = 1"` or `"x > 1"`, or a list of them, to work in place
        of each coefficient's test of zero; `alternative` is as in `test`. `at`, as in `{"x": 50}`,
        adds the prediction there and its two intervals. Tests are at a significance of 1 − `level`.
        `digits` rounds each result to that many significant digits.
        """
        from reta.prose.by_hand.questions import Questions
        from reta.prose.by_hand.steps import worked_steps
        from reta.prose.curves.by_hand import worked_steps as steps_of_curve

        with language(lang):
            questions, kind = Questions(test, alternative, at, level, digits), self._kind
            if kind.curve is None:
                blocks = worked_steps(kind.plain("by_hand"), questions)
            else:
                blocks = steps_of_curve(kind.curve, questions)
            title = _("Step by step: {formula}").format(formula=self.formula.replace("`", ""))
            return Document(blocks, title=title, contents_first=True)
