"""One Document, shown in a terminal or a notebook and saved in many formats.

    from reta.document import Code, Document, Equation, Heading, Paragraph, fill
    from reta.document.maths import bar, hat, num, sym

    slope, intercept = hat("β")[1], hat("β")[0]
    document = Document([
        Heading(_("The intercept")),
        Paragraph(fill(_("The slope of {x} is {slope}."), x=Code(x_name), slope=slope)),
        Equation([intercept, bar("y") - slope @ bar("x"), 6 - num(-0.285) * 5.4, 7.539]),
    ])
    print(document)
    save(document, "steps.pdf")

A `str` is always literal text, in every format, so callers never escape anything. Build a document
inside `language(lang)`: it remembers that language for its figures and its own few words.
"""

from reta.document.blocks import (
    Block,
    Bullets,
    Callout,
    CodeBlock,
    Equation,
    Figure,
    Heading,
    LineFinder,
    Live,
    Paragraph,
    Preformatted,
    Sums,
    Table,
)
from reta.document.frames import f_name, fixed, p_value, table_of, write_csv
from reta.document.inline import Code, Strong, Text, fill
from reta.document.maths import Math
from reta.document.saving import drafting, save
from reta.document.shown import Document, Shown, tables

__all__ = [
    "Block",
    "Bullets",
    "Callout",
    "Code",
    "CodeBlock",
    "Document",
    "Equation",
    "Figure",
    "Heading",
    "LineFinder",
    "Live",
    "Math",
    "Paragraph",
    "Preformatted",
    "Shown",
    "Strong",
    "Sums",
    "Table",
    "Text",
    "drafting",
    "f_name",
    "fill",
    "fixed",
    "p_value",
    "save",
    "table_of",
    "tables",
    "write_csv",
]
