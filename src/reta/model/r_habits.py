"""What someone used to R types by habit: it works, or the error gives reta's word for it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from reta.data.columns import Floats
from reta.messages import _
from reta.model.numbers import ModelNumbers

Method = TypeVar("Method", bound=Callable[[Any], Floats])
_IN_RETA = {
    **dict.fromkeys(["coefficients", "coefs", "params"], "coef"),
    **dict.fromkeys(["resid", "residual"], "residuals()"),
    **dict.fromkeys(["fitted_values", "fittedvalues"], "fitted()"),
    **dict.fromkeys(["rsquared", "r2", "R2", "r"], "r_squared"),
    **dict.fromkeys(["rstandard", "rstudent", "hatvalues", "cooks_distance"], "influence()"),
    **dict.fromkeys(["call", "terms"], "formula"),
    **dict.fromkeys(["aov", "Anova"], "anova()"),
    "df": "df_residual",
    "AIC": "aic",
    "BIC": "bic",
    "logLik": "loglik",
    "fstatistic": "f_statistic",
    "linearHypothesis": "test()",
    "model": "data",
}


class ModelHabits(ModelNumbers):
    """The part of a `Model` that answers to R's names with reta's."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in _IN_RETA:
                return object.__getattribute__(self, name)  # raises the usual error
            message = _("A model has no {name}. In reta it is model.{own}.")
            raise AttributeError(message.format(name=name, own=_IN_RETA[name]))


class RowValues(NDArrayOperatorsMixin):
    """A method that gives a value for each row, and that stands for those values if not called."""

    def __init__(self, method: Callable[[], Floats]) -> None:
        self._method, self.__doc__, self.__name__ = method, method.__doc__, method.__name__

    def __call__(self) -> Floats:
        return self._method()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(self(), dtype)

    def __array_ufunc__(self, ufunc: Any, how: str, *inputs: Any, **options: Any) -> Any:
        arrays = (each() if isinstance(each, RowValues) else each for each in inputs)
        return getattr(ufunc, how)(*arrays, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self() if name == "values" else getattr(self(), name)  # R's fitted.values

    def __getitem__(self, key: Any) -> Any:
        return self()[key]

    def __iter__(self) -> Any:
        return iter(self())

    def __len__(self) -> int:
        return len(self())

    def __repr__(self) -> str:
        return repr(self())


class _RowMethod:
    """A descriptor that binds a method to a model as `RowValues`."""

    def __init__(self, method: Callable[[Any], Floats]) -> None:
        self._method = method

    def __get__(self, model: Any, _owner: type) -> Any:
        return self._method if model is None else RowValues(self._method.__get__(model))


def called_or_not(method: Method) -> Method:
    """Make `model.residuals`, as R's `model$residuals`, work like the call."""
    return cast(Method, _RowMethod(method))
