"""A call of one of the model's methods, which gives both a result and the Python that redoes it."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import numpy as np

from reta.report.lines import enclosed

_MOST_ROWS = 50  # of a table that code spells out


@dataclass(frozen=True, eq=False)
class MethodCall:
    """`model.method(*arguments, **keywords)`."""

    method: str
    arguments: tuple[Any, ...] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)

    def on(self, model: object) -> Any:
        return getattr(model, self.method)(*self.arguments, **self.keywords)

    def without(self, *names: str) -> "MethodCall":
        return replace(self, keywords={k: v for k, v in self.keywords.items() if k not in names})

    @property
    def is_literal(self) -> bool:
        """Whether code can spell every argument, as it cannot a long table."""
        try:
            ast.literal_eval(repr(_plain([self.arguments, self.keywords])))
        except (ValueError, SyntaxError):
            return False
        return True

    def code(self, variable: str, opening: str = "", closing: str = "") -> str:
        given = [*map(repr, _plain(self.arguments)), *keywords(self.keywords)]
        return enclosed(f"{opening}{variable}.{self.method}(", given, f"){closing}")


def keywords(options: Mapping[str, Any]) -> list[str]:
    """Users' text enters code only through `repr`."""
    return [f"{key}={_plain(value)!r}" for key, value in options.items()]


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [*map(_plain, value)]
    if hasattr(value, "columns") and len(getattr(value, "shape", ())) == 2:
        is_small = isinstance(value.shape[0], int) and value.shape[0] <= _MOST_ROWS
        return {name: _plain(value[name]) for name in value.columns} if is_small else object()
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if hasattr(value, "to_list"):
        return _plain(value.to_list())
    return value.isoformat() if isinstance(value, date) else value
