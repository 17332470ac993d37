"""Numbers as text, character for character as R 4.5 prints them in a console 80 columns wide.

Everything here takes plain floats, lists or NumPy arrays and returns text with no trailing newline.
NaN stands for R's NA, except where R itself would have computed NaN.
"""

from reta.tables.rtext.layout import matrix, named_vector, wrapped
from reta.tables.rtext.numbers import format_number, format_numbers, format_pvalues, stars
from reta.tables.rtext.printouts import htest, model_text, summary_text
from reta.tables.rtext.tables import anova_table, coefficient_table

__all__ = [
    "anova_table",
    "coefficient_table",
    "format_number",
    "format_numbers",
    "format_pvalues",
    "htest",
    "matrix",
    "model_text",
    "named_vector",
    "stars",
    "summary_text",
    "wrapped",
]
