"""Linear regression with R's answers, from the file you have, in Portuguese or English.

    import reta
    model = reta.lm("notas ~ faltas", reta.example("notas"))
    print(model.summary())

Each name is imported on first use, so `import reta` loads no other library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reta.api import (
        abline,
        anova,
        coef,
        compare,
        confint,
        cor,
        describe,
        example,
        fitted,
        hist,
        on_cluster,
        pairs,
        plot,
        predict,
        read,
        residuals,
        save_figure,
        summary,
    )
    from reta.assignment.homework import homework
    from reta.data.examples.bundled import example_path
    from reta.messages import (
        DataError,
        FormulaError,
        ModelError,
        ReadError,
        RetaError,
        RetaWarning,
        language,
    )
    from reta.model.curve import Curve, compare_forms, curve
    from reta.model.linear import Model, lm
    from reta.model.loading import load
    from reta.model.sums import from_sums
    from reta.plots.display import offscreen

__version__ = "0.1.0"
__all__ = [
    "Curve",
    "DataError",
    "FormulaError",
    "Model",
    "ModelError",
    "ReadError",
    "RetaError",
    "RetaWarning",
    "abline",
    "anova",
    "coef",
    "compare",
    "compare_forms",
    "confint",
    "cor",
    "curve",
    "describe",
    "example",
    "example_path",
    "fitted",
    "from_sums",
    "hist",
    "homework",
    "language",
    "lm",
    "load",
    "offscreen",
    "on_cluster",
    "pairs",
    "plot",
    "predict",
    "read",
    "residuals",
    "save_figure",
    "summary",
]
_HOMES = {
    **dict.fromkeys(__all__, "api"),
    **{name: "messages" for name in __all__ if name.endswith(("Error", "Warning", "language"))},
    **dict.fromkeys(["Curve", "compare_forms", "curve"], "model.curve"),
    **dict.fromkeys(["Model", "lm"], "model.linear"),
    "from_sums": "model.sums",
    "homework": "assignment.homework",
    "load": "model.loading",
    "example_path": "data.examples.bundled",
    "offscreen": "plots.display",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'reta' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"reta.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
