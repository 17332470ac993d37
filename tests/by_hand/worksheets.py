"""A worksheet read as a student reads it: from the printed text, with a calculator."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext

from reta.document import Equation
from reta.document.maths import row
from reta.document.maths.text import linear

RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")


def typed(text):
    """Printed arithmetic as Python, with every number a Decimal."""
    text = re.sub(r" × 10([⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+)", lambda m: "e" + m[1].translate(RAISED), text)
    text = re.sub(r"[0-9][0-9.,]*(e-?[0-9]+)?", lambda m: f"D('{m[0].replace(',', '.')}')", text)
    text = re.sub(r"√(D\('[^']*'\))", r"√(\1)", text)
    return text.replace("√", "sqrt").replace("·", "*").replace("−", "-").replace("²", "**2")


def calculated(text):
    with localcontext(Context(prec=60)):
        return eval(typed(text), {"D": Decimal, "sqrt": Decimal.sqrt})


def sides(document):
    equations = (block for block in document.blocks if isinstance(block, Equation))
    return [[linear(row(side)) for side in equation.sides] for equation in equations]


def steps(document):
    """Each (symbol, substitution, result) whose substitution has only numbers."""
    return [
        (each[0], each[2], each[3])
        for each in sides(document)
        if len(each) == 4 and not any(map(str.isalpha, each[2]))
    ]


def assert_redone(document):
    assert len(steps(document)) >= 3
    for symbol, substitution, result in steps(document):
        if result.strip() == "≈ 0":
            assert abs(calculated(substitution)) < 1e-6, substitution
            continue
        printed, redone = calculated(result), calculated(substitution)
        if printed:
            redone = redone.quantize(printed, ROUND_HALF_UP, Context(prec=60))
        assert redone == printed, (symbol, substitution, result)


def results(document):
    return {symbol: float(calculated(result)) for symbol, _, result in steps(document)}


def words(document):
    return " ".join(str(document).split())


def each_result(document, symbol):
    """Every figure that is worked or stated under `symbol`, in order."""
    found = (each[-1] for each in sides(document) if re.fullmatch(symbol, each[0]))
    return [float(calculated(result)) for result in found]
