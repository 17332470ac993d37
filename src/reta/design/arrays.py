"""Two arrays in place of a formula and its data, as R's `plot(x, y)` and `cor(x, y)` take them."""

from typing import Any

from reta.design.request import not_a_formula
from reta.formula.syntax import Name


def named_arrays(x: Any, y: Any) -> tuple[Name, Name, dict[str, Any]]:
    """Their names, which are their own if they are series, and the data that holds them."""
    if y is None or isinstance(y, str) or hasattr(x, "columns") or hasattr(y, "columns"):
        raise not_a_formula()
    first, second = (str(getattr(values, "name", None) or "") for values in (x, y))
    if not (first and second) or first == second:
        first, second = "x", "y"
    return Name(first), Name(second), {first: x, second: y}
