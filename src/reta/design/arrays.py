"""Two arrays in place of a formula and its data, as R's `plot(x, y)` and `cor(x, y)` take them."""

from collections.abc import Mapping, Sized
from typing import Any

from reta.formula.syntax import Name
from reta.messages import FormulaError, _


def not_a_formula() -> FormulaError:
    return FormulaError(_('The formula comes first, in quotes, and then the data: "y ~ x", data.'))


def _is_array(values: Any) -> bool:
    is_table = isinstance(values, Mapping) or hasattr(values, "columns")
    return isinstance(values, Sized) and not (is_table or isinstance(values, str))


def named_arrays(x: Any, y: Any) -> tuple[Name, Name, dict[str, Any]]:
    """Their names, which are their own if they are series, and the data that holds them."""
    if not all(map(_is_array, (x, y))):
        raise not_a_formula()
    first, second = (str(getattr(values, "name", None) or "") for values in (x, y))
    if not (first and second) or first == second:
        first, second = "x", "y"
    return Name(first), Name(second), {first: x, second: y}
