"""Formulas as small trees, written with Python's operators and typeset by every format.

    x, y, n = sym("x"), sym("y"), sym("n")
    total((x["i"] - bar(x)) @ (y["i"] - bar(y))) / total((x["i"] - bar(x)) ** 2)
    row(hat(name("notas")), "=", num(7.5612, 3) - num(0.2852, 3) * name("faltas"))

| Python           | Shows                     | Python               | Shows                  |
|------------------|---------------------------|----------------------|------------------------|
| `a + b`, `a - b` | sum, difference           | `a / b`              | a fraction             |
| `a * b`          | a · b                     | `a ** 2`, `a["i"]`   | superscript, subscript |
| `a @ b`          | ab, side by side          | `row(a, "<", b)`     | anything in a line     |
| `name("log")(a)` | log(a)                    | `x ** name("T")`     | a transpose            |

Parentheses appear where the meaning needs them, around negative numbers too. Wherever a formula is
expected, a Python number stands for `num(number)`, an operator such as "=" or "≈" for itself, one
letter for `sym(letter)` and other text for `name(text)`. Always wrap a user's text in `name`.
"""

from reta.document.maths.tree import (
    Math,
    Operand,
    bar,
    hat,
    matrix,
    name,
    num,
    parens,
    row,
    sqrt,
    sym,
    total,
)

__all__ = [
    "Math",
    "Operand",
    "bar",
    "hat",
    "matrix",
    "name",
    "num",
    "parens",
    "row",
    "sqrt",
    "sym",
    "total",
]
