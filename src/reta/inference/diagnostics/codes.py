"""Tell numbers that only label groups, as blocks 1, 2 and 3 do, from numbers that measure.

The values alone cannot settle it, since doses too may be 1, 2 and 3. So the column's name has the
first word, in Portuguese or English. Every fit asks, so the cheapest questions come first.
"""

import math
import re
from functools import lru_cache
from typing import Literal

import numpy as np

from reta.data.collation import folded
from reta.data.columns import Floats
from reta.design.parts import Numeric
from reta.fit import Fit
from reta.formula.syntax import Name, columns_of

Role = Literal["quantity", "block", "unit", "label"]

_WORDS: dict[Role, str] = {
    "quantity": r"[xtz]|dos(e|is|ag).*|conc.*|temp.*|time|age|idade|year|ano|month|mes"
    r"|week|semana|day|dia|hour|hora|min|minut.*|size|tamanho|count|qtde?|quant.*"
    r"|score|escore|nota|rate|taxa|dist.*|depth|prof|weight|peso|height|altura|area|mean|media"
    r"|nitrog.*|fosforo|phosphorus|potassi(o|um)|calcario|gesso|lamina|irrigat?.*|espacamento"
    r"|spacing|dens.*|press(ao|ure)|veloc.*|speed|preco|price|experi[ea]nc.*|volume|carga|load"
    r"|kg|mg|g[lm]|ml|cm|mm|ha|pct|ppm",
    "block": r"bl|blk|bloc[ok]?|bloque|rep|rept|repet.*|replic.*|row(pos)?|col(pos|umn|una)?|linha",
    "unit": r"id|subj(ect)?|sujeito|indiv.*|patient|paciente|participante?|person|pessoa|animal"
    r"|student|aluno|school|escola|firm|empresa|plot|parcela|plant|planta|tree|arvore|cluster",
    "label": r"trt|trat|tratami?ento|treat|treatment|entry|cult|cultivar|varied(ade)?|variety|gen"
    r"|geno(tipo|type)?|clone|hibrido|hybrid|linhagem|progenie|grupo|group|lote|batch|local|site"
    r"|cod|code|codigo|race|raca|diet|dieta|especie|species|regiao|region|tipo|type|categor.*",
}


@lru_cache(1024)
def role_of(name: str) -> Role | None:
    """What a column's name says that it is. `plot_size` is a quantity, and `plotNo` a unit."""
    if re.fullmatch(r"[NPK]|P2O5|K2O", name):  # nutrients
        return "quantity"
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    words = [folded(word) for word in re.findall(r"[^\W\d_]+", spaced)]
    for role, pattern in _WORDS.items():
        if any(re.fullmatch(f"({pattern})(e?s)?", word) for word in words):
            return role
    return None


def are_codes(name: str, values: Floats) -> bool:
    """Repeated whole numbers under a label's name, or else 1, 2, 3… each about equally often.

    Two values are never codes, for a line through two means is the same model as a factor.
    """
    if not len(values) or values[0] % 1 or (role := role_of(name)) == "quantity":
        return False
    if (role is None and values.min() != 1) or (values != np.rint(values)).any():
        return False
    levels, counts = np.unique(values, return_counts=True)
    if not 2 < len(levels) <= len(values) / 1.5:
        return False
    if math.gcd(*map(int, np.diff(levels))) > 1:  # treatments named by their dose: 0, 50, 100
        return False
    is_balanced = levels[-1] == len(levels) and counts.min() >= max(counts.max() - 1, 2)
    return role is not None or bool(is_balanced)


def coded_predictors(fit: Fit) -> list[Name]:
    """Those that look like codes in the first rows. One with a square or a log is a quantity."""
    found = [
        variable
        for variable, kind in fit.design.variables.items()
        if isinstance(variable, Name) and isinstance(kind, Numeric)
        if are_codes(variable.name, fit.sample.first().numbers[kind.monomials[0][0]])
    ]
    if not found:
        return found
    in_functions = columns_of(*(v for v in fit.formula.predictors if not isinstance(v, Name)))
    return [variable for variable in found if variable.name not in in_functions]
