"""What every result has: a polars table, and ways to show and export it."""

import io
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, overload

import numpy as np
import polars as pl

from reta.data.columns import Floats
from reta.document import Shown
from reta.document.output import PathLike
from reta.messages import RetaError, _, nearest
from reta.tables.rtext import named_vector


class Result(Shown):
    """Prints as R does, shows as HTML in a notebook, and is indexed as its table is."""

    @property
    @abstractmethod
    def table(self) -> pl.DataFrame:
        """The numbers, under column names that never change with the language."""

    def __getitem__(self, key: Any) -> Any:
        return self.table[key]

    def to_csv(self, path: PathLike | None = None) -> str:
        """The table as CSV at full precision, also written to `path` if one is given."""
        from reta.document import write_csv
        from reta.document.output import writing

        contents = io.BytesIO()
        write_csv(self.table, contents)
        if path is not None:
            with writing(path) as file:
                file.write(contents.getvalue())
        return contents.getvalue().decode()


class UnknownCoefficient(RetaError, KeyError):
    """The error for a name that is no coefficient's. As a mapping's, it is a KeyError too."""

    __str__ = RetaError.__str__


class Named(Mapping[str, float]):
    """A number for each coefficient: by name, by position, or all at once with `np.asarray`."""

    __slots__ = ("_names", "_values")

    def __init__(self, names: tuple[str, ...], values: Floats) -> None:
        self._names, self._values = names, values

    @overload
    def __getitem__(self, key: str | int) -> float: ...
    @overload
    def __getitem__(self, key: slice) -> Floats: ...
    def __getitem__(self, key: str | int | slice) -> float | Floats:
        if isinstance(key, slice):
            return self._values[key].copy()
        if not isinstance(key, str):
            return float(self._values[key])
        if key not in self._names:
            guess = nearest(key, self._names) or next(iter(self._names), "")
            message = _("There is no coefficient {name}. Did you mean {guess}?")
            raise UnknownCoefficient(message.format(name=key, guess=guess))
        return float(self._values[self._names.index(key)])

    def __call__(self) -> "Named":
        """`model.coef()` is an easy slip for R's `coef(model)`."""
        return self

    def __contains__(self, key: object) -> bool:
        return key in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self._values, dtype)

    def __repr__(self) -> str:
        return named_vector(self._names, self._values)
